"""Finds what is wrong with a Yarn story: in its logic, its markup, its letters and its commands."""

from collections.abc import Iterator

from settext.check.findings import Finding
from settext.check.rules import RULES
from settext.check.rules.display import (
    ExpressionUse,
    missing_glyph,
    unknown_color,
    unknown_expressions,
)
from settext.core.errors import BadArgumentError, RunawayError, SetTextError, excerpt
from settext.markup.spec import CommandSpec
from settext.runtime.setup import Setup
from settext.runtime.yarn_commands import declared_commands, event_of
from settext.yarn import faults, tree
from settext.yarn.line_parser import (
    Marker,
    MarkupError,
    Piece,
    PlainText,
    RawText,
    pieces_of,
    slots_in,
)
from settext.yarn.markup import (
    CHOICES,
    EXPRESSION,
    check_markup,
    speaker_in,
    speaker_length,
    style_changes,
    tagged_expression,
)
from settext.yarn.script import StoryScript


def check_story(script: StoryScript, setup: Setup) -> Iterator[Finding]:
    story = script.story
    titles = {node.span.place: excerpt(node.title) for node in story.nodes.values()}
    for finding in map(_finding, script.faults):
        if finding.rule.code == faults.UNREACHED_NODE:
            finding = finding._replace(group="not reached", item=titles[finding.place])
        yield finding
    for rule in RULES.values():
        yield from rule.in_story(script.written, script.settings) if rule.in_story else ()
    settings = script.settings
    commands = declared_commands(settings.options.get("commands", {}))
    for node in story.nodes.values():
        for statement in tree.walk(node.body):
            if isinstance(statement, tree.Line):
                yield from _in_line(RawText.of(statement), setup)
                if settings.theme:
                    yield from unknown_expressions(_expressions(statement), settings)
            elif isinstance(statement, tree.Command):
                yield from _in_command(statement, story, commands)


def _finding(fault: SetTextError) -> Finding:
    assert fault.place
    code = faults.LIMIT if isinstance(fault, RunawayError) else fault.code
    return Finding(fault.place, RULES[code], fault.cause)


def _in_line(raw: RawText, setup: Setup) -> Iterator[Finding]:
    try:
        check_markup(raw, setup.area.language)
    except (MarkupError, RunawayError) as fault:
        yield _finding(fault)
        return
    pieces, font, seen = pieces_of(raw), setup.area.font, set()
    for letters in _shown(pieces):
        for offset, letter in enumerate(letters.text, letters.start):
            if letter not in seen and not letter.isspace() and not font.can_draw(letter):
                place = raw.span_at(offset).place
                yield missing_glyph(letter, place, font.name)
            seen.add(letter)
    for marker in pieces:
        if isinstance(marker, Marker) and (name := _color_name(marker)):
            place = raw.span_at(marker.start).place
            yield from unknown_color(name, place, setup.script.settings)


def _expressions(line: tree.Line) -> Iterator[ExpressionUse]:
    """A speaker or an expression that depends on a value is left to play."""
    tagged, raw = tagged_expression(line.tags), RawText.of(line)
    if not (tagged or EXPRESSION in line.text):
        return
    try:
        pieces = pieces_of(raw)
        name = pieces[: speaker_length(pieces)]
        speaker = speaker_in(raw) if not list(slots_in(name)) else None
    except SetTextError:
        return
    if speaker and tagged:
        yield speaker, tagged, line.span.place
    for marker in pieces:
        if speaker and isinstance(marker, Marker) and marker.name == EXPRESSION:
            given = marker.properties.get(EXPRESSION)
            if given and not given.slots:
                text = "".join(part.text for part in given.parts if isinstance(part, PlainText))
                yield speaker, text, raw.span_at(marker.start).place


def _shown(pieces: list[Piece]) -> Iterator[PlainText]:
    """Yield all that can show as letters, in readings and in each form of a plural too."""
    for piece in pieces:
        if isinstance(piece, PlainText):
            yield piece
        elif isinstance(piece, Marker) and piece.name in (*CHOICES, "ruby"):
            for name, given in piece.properties.items():
                if name != "value":
                    yield from (part for part in given.parts if isinstance(part, PlainText))


def _color_name(marker: Marker) -> str | None:
    given = marker.properties.get(marker.name)
    if marker.name not in ("color", "colour") or not given or given.slots:
        return None
    text = "".join(part.text for part in given.parts if isinstance(part, PlainText))
    color = style_changes(marker.name, {marker.name: text})["color"] if text[:1].isalpha() else 0
    return color if isinstance(color, str) else None


def _in_command(
    command: tree.Command, story: tree.Story, declared: dict[str, CommandSpec]
) -> Iterator[Finding]:
    """A string can be any number of words, so a command that has one put in is left to play."""
    words = [part if isinstance(part, str) else _sample(part, story) for part in command.parts]
    try:
        if None not in words:
            event_of("".join(filter(None, words)), declared)
    except BadArgumentError as fault:
        advice = "Correct the arguments, or the command's declaration in settext.toml."
        yield Finding(command.span.place, RULES[fault.code], fault.cause, tool_advice=advice)


def _sample(value: tree.Expression, story: tree.Story) -> str | None:
    declared = story.declarations.get(value.name) if isinstance(value, tree.Variable) else None
    return "1" if declared and declared.type == tree.NUMBER else None
