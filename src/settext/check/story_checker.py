"""Finds what is wrong with a Yarn story: in its logic, its markup, its letters and its commands."""

from collections.abc import Iterator

from settext.check.findings import Finding
from settext.check.rules import RULES
from settext.check.rules.display import missing_glyph, unknown_color, unknown_expression
from settext.core.errors import BadArgumentError, RunawayError, SetTextError, excerpt
from settext.markup.setup import Setup
from settext.markup.spec import CommandSpec
from settext.runtime.yarn_commands import declared_commands, event_of
from settext.script.script import StoryScript
from settext.script.settings import Settings, cast_of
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
)
from settext.yarn.tags import value_of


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
                if settings.theme and cast_of(settings).expressions:
                    yield from _unknown_expressions(statement, settings)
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
                yield missing_glyph(letter, raw.span_at(offset).place, font.name)
            seen.add(letter)
    for text, start in _values(pieces, "color", "colour"):
        color = style_changes("color", {"color": text})["color"] if text[:1].isalpha() else None
        if isinstance(color, str):
            yield from unknown_color(color, raw.span_at(start).place, setup.script.settings)


def _unknown_expressions(line: tree.Line, settings: Settings) -> Iterator[Finding]:
    """A speaker or an expression that depends on a value is left to play."""
    tagged, raw = value_of("expression", line.tags), RawText.of(line)
    if not (tagged or EXPRESSION in line.text):
        return
    try:
        pieces = pieces_of(raw)
        speaker = None if list(slots_in(pieces[: speaker_length(pieces)])) else speaker_in(raw)
    except SetTextError:
        return
    if not speaker:
        return
    if tagged:
        yield from unknown_expression(speaker, tagged, line.span.place, settings)
    for name, start in _values(pieces, EXPRESSION):
        yield from unknown_expression(speaker, name, raw.span_at(start).place, settings)


def _values(pieces: list[Piece], *names: str) -> Iterator[tuple[str, int]]:
    """Yield the value and offset of each marker such as `[name=value]`, if it has no slot."""
    for marker in (it for it in pieces if isinstance(it, Marker) and it.name in names):
        if (given := marker.properties.get(marker.name)) and not given.slots:
            yield "".join(it.text for it in given.parts if isinstance(it, PlainText)), marker.start


def _shown(pieces: list[Piece]) -> Iterator[PlainText]:
    """Yield all that can show as letters, in readings and in each form of a plural too."""
    for piece in pieces:
        if isinstance(piece, PlainText):
            yield piece
        elif isinstance(piece, Marker) and piece.name in (*CHOICES, "ruby"):
            for name, given in piece.properties.items():
                if name != "value":
                    yield from (part for part in given.parts if isinstance(part, PlainText))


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
