"""Finds what is wrong with a Yarn story: in its logic, its markup, its letters and its commands."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from settext.check.findings import Finding
from settext.check.rules import RULES
from settext.check.rules.display import missing_glyph, unknown_color, unknown_expression
from settext.check.rules.stories import UNNAMED_NODE, UNREACHED_NODE
from settext.core.errors import (
    BadArgumentError,
    FileError,
    RunawayError,
    SetTextError,
    excerpt,
    suggestion,
)
from settext.core.files import read_text
from settext.core.source import Source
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
from settext.yarn.loading import reach_of
from settext.yarn.markup import (
    CHOICES,
    EXPRESSION,
    check_markup,
    speaker_in,
    speaker_length,
    style_changes,
)
from settext.yarn.parser import node_ranges
from settext.yarn.projects import stories_under
from settext.yarn.tags import value_of


def check_story(script: StoryScript, setup: Setup) -> Iterator[Finding]:
    story = script.story
    from_host = set(script.host_variables())
    yield from (_finding(it) for it in script.faults if it.variable not in from_host)
    yield from _unreached(script)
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


def _unreached(script: StoryScript) -> Iterator[Finding]:
    _require_entry_nodes(script)
    entries, story = script.entry_nodes(), script.written
    # A line that cannot be read may be a jump.
    if not entries or any(fault.code == faults.SYNTAX for fault in script.faults):
        return
    reached, is_computed = reach_of(story, entries)
    rule, group = (UNNAMED_NODE, "not named") if is_computed else (UNREACHED_NODE, "not reached")
    for title, (node, *_) in story.titles.items():
        if title not in reached:
            message = f"the node '{excerpt(title)}' is {group} from any entry node"
            yield Finding(node.span.place, rule, message, group, excerpt(title))


def _require_entry_nodes(script: StoryScript) -> None:
    """One `settext.toml` may serve several stories, so a title may be in another."""
    settings, titles = script.settings, list(script.written.titles)
    unmatched = [it for it in settings.check.get("entry_nodes", ()) if not _matches(titles, it)]
    for file in stories_under(Path(settings.path).parent) if unmatched and settings.path else ():
        with suppress(FileError):
            text = read_text(file, settings.encoding)
            titles += (title for title, *_ in node_ranges(Source(text)) if title)
    for name in unmatched:
        if not _matches(titles, name):
            cause = f"in entry_nodes, no node matches '{excerpt(name)}'{suggestion(name, titles)}"
            raise FileError(cause, settings.place("check.entry_nodes"))


def _matches(titles: list[str], pattern: str) -> bool:
    return any(fnmatchcase(title, pattern) for title in titles)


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
