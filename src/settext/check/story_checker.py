"""Finds what is wrong with a Yarn story: in its logic, its markup, its letters and its commands."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

from settext.check.findings import Finding
from settext.check.misspellings import misspellings, misspelt_tags
from settext.check.rules import RULES
from settext.check.rules.display import missing_glyph, not_in_theme, unknown_expression
from settext.check.rules.stories import BAD_TAG, UNNAMED_NODE, UNREACHED_NODE
from settext.core.errors import (
    BadArgumentError,
    FileError,
    RunawayError,
    SetTextError,
    excerpt,
    suggestion,
)
from settext.core.files import read_text
from settext.core.graphs import cycles
from settext.core.source import Source, Span, as_key, read_decimal
from settext.markup.setup import Setup
from settext.markup.spec import CommandSpec
from settext.runtime.yarn_commands import declared_commands, event_of, marker_event, words_in
from settext.script.script import StoryScript
from settext.script.settings import Settings, cast_of
from settext.yarn import faults, tree
from settext.yarn.definitions import Definition, Definitions
from settext.yarn.line_parser import (
    Closer,
    Marker,
    MarkupError,
    Piece,
    PlainText,
    RawText,
    pieces_of,
    slots_in,
)
from settext.yarn.loading import reach_of, read_story
from settext.yarn.markup import (
    CHOICES,
    EXPRESSION,
    STANDARD,
    check_markup,
    icon,
    mark_up,
    speaker_in,
    speaker_length,
    style_changes,
)
from settext.yarn.parser import node_ranges
from settext.yarn.projects import stories_under
from settext.yarn.tags import DEFAULT, FALLBACK, tags_of

_ADVICE = "Correct the arguments, or the command's declaration in settext.toml or .ysls.json."


def check_story(script: StoryScript, setup: Setup) -> Iterator[Finding]:
    story, settings, host = script.story, script.settings, script.definitions()
    found, from_host = script.faults, {f"${name}" for name in script.host_variables()}
    if story.functions.keys() & host.functions:
        found = [it for it in found if it.is_fatal]
        found += read_story(*script.sources, functions=host.functions)[1]
    yield from (_finding(it) for it in found if it.unknown not in from_host)
    yield from _unreached(script)
    yield from _rings(script.written)
    yield from misspellings(script.written, settings, host)
    for rule in RULES.values():
        yield from rule.in_story(script.written, settings) if rule.in_story else ()
    commands = declared_commands(settings.options.get("commands", {}))
    has_detours = any(
        isinstance(it, tree.Jump) and it.detour for it in tree.statements_of(story.nodes.values())
    )
    has_timeouts = any(line.tag("timeout") for line in story.lines.values())
    yield from misspelt_tags(story, has_timeouts)
    options = tree.option_ids(story)
    for node in story.nodes.values():
        yield from _unknown_frame(dict(node.headers).get("frame"), node.span, settings)
        yield from _idle_timeouts(node.body, has_detours)
        for statement in tree.walk(node.body):
            if isinstance(statement, tree.Line):
                is_option = statement.id in options
                yield from _in_line(RawText.of(statement), setup, is_option)
                if statement.tags:
                    yield from _in_tags(statement, story, settings, is_option)
                if settings.theme and cast_of(settings).expressions:
                    yield from _unknown_expressions(statement, settings)
            elif isinstance(statement, tree.Command):
                yield from _in_command(statement, story, commands, host)
        # In a story with no timed choice, `#default` may be a tag of the host's.
        yield from _idle_defaults(node.body) if has_timeouts else ()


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


def _rings(story: tree.Story) -> Iterator[Finding]:
    """Find nodes that jump round in a circle, with nothing on the way that player or host sees."""
    jumps = {}
    for title, (node, *_) in story.titles.items():
        match next((it for it in node.body if not isinstance(it, tree.Set)), None):
            case tree.Jump(tree.Literal(str(target)), span=span) if not node.when:
                jumps[title] = target, span
    for ring in cycles({title: target for title, (target, _) in jumps.items()}):
        way = excerpt(" to ".join([*ring, ring[0]]), 200)
        message = f"this only jumps round in a circle, from {way}"
        yield Finding(jumps[ring[0]][1].place, RULES["endless-loop"], message)


def _in_tags(
    line: tree.Line, story: tree.Story, settings: Settings, is_option: bool
) -> Iterator[Finding]:
    tags, place = tags_of(line, story), line.span.place
    yield from (Finding(place, BAD_TAG, it) for it in tags.faults)
    if tags.input and (is_option or tags.seconds):
        yield Finding(place, BAD_TAG, "#input cannot be on an option, or have a #timeout")
    yield from _unknown_frame(line.tag("frame"), line.span, settings)


def _unknown_frame(name: str | None, span: Span, settings: Settings) -> Iterator[Finding]:
    if name and isinstance(as_key(name), str):
        yield from not_in_theme("frame", name, span.place, settings)


def _idle_timeouts(block: tree.Block, may_offer: bool) -> Generator[Finding, None, bool]:
    """Go backwards, knowing whether options may come before another line does, and return that."""
    for statement in reversed(block):
        lines = [(statement, may_offer)] if isinstance(statement, tree.Line) else []
        in_branch = False
        for branch in tree.branches_of(statement):
            in_branch |= (inner := (yield from _idle_timeouts(branch.body, may_offer)))
            if isinstance(branch, tree.Item):
                lines.append((branch.line, inner and isinstance(statement, tree.LineGroup)))
        for line, is_followed in lines:
            if not is_followed and line.tag("timeout") is not None:
                yield Finding(
                    line.span.place, BAD_TAG, "#timeout is on no line that options follow"
                )
        if isinstance(statement, tree.Line | tree.Stop):
            may_offer &= isinstance(statement, tree.Line) and bool(statement.condition)
        else:
            may_offer |= in_branch or isinstance(statement, tree.Options | tree.Jump | tree.Return)
    return may_offer


def _idle_defaults(block: tree.Block) -> Iterator[Finding]:
    """Only a line just before options shows for certain that they are not timed."""
    for before, statement in zip((None, *block), block, strict=False):
        is_idle = isinstance(before, tree.Line) and not (before.condition or before.tag("timeout"))
        for branch in tree.branches_of(statement):
            yield from _idle_defaults(branch.body)
        taken: set[str] = set()
        for item in statement.items if isinstance(statement, tree.Options) else ():
            for tag in (it for it in (DEFAULT, FALLBACK) if it in item.line.tags):
                if is_idle or tag in taken:
                    lack = "needs a #timeout on the line before these options"
                    message = f"#{tag} {lack if is_idle else 'is on an earlier option already'}"
                    yield Finding(item.line.span.place, BAD_TAG, message)
                taken.update(() if item.line.condition else [tag])


def _in_line(raw: RawText, setup: Setup, is_option: bool) -> Iterator[Finding]:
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
            yield from not_in_theme("color", color, raw.span_at(start).place, setup.script.settings)
    events = {it.lower() for it in setup.declared_commands}
    for it, after in pairwise([*pieces, None]):
        if not isinstance(it, Marker) or it.name in CHOICES:
            continue
        is_silent = is_option or not (it.closes_itself or isinstance(after, Closer))
        if is_silent and it.name.lower() in events and it.name not in STANDARD:
            message = f"[{excerpt(it.name)}] sends no event around words or in an option"
            yield Finding(raw.span_at(it.start).place, BAD_TAG, message)
        elif it.closes_itself and not any(each.slots for each in it.properties.values()):
            yield from _in_marker(raw.text[it.start : it.end], raw.span_at(it.start), setup)


def _in_marker(text: str, span: Span, setup: Setup) -> Iterator[Finding]:
    for marker in mark_up(RawText(text, span), find_speaker=False).attributes:
        if marker.name == "icon" and isinstance(name := icon(marker.properties).name, str):
            yield from not_in_theme("icon", name, span.place, setup.script.settings)
        try:
            marker_event(marker, setup.declared_commands)
        except BadArgumentError as fault:
            yield Finding(span.place, RULES[fault.code], fault.cause, tool_advice=_ADVICE)


def _unknown_expressions(line: tree.Line, settings: Settings) -> Iterator[Finding]:
    """A speaker or an expression that depends on a value is left to play."""
    tagged, raw = line.tag("expression"), RawText.of(line)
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
    command: tree.Command, story: tree.Story, declared: dict[str, CommandSpec], host: Definitions
) -> Iterator[Finding]:
    """A string can be any number of words, so a command that has one put in is left to play."""
    words = [part if isinstance(part, str) else _sample(part, story) for part in command.parts]
    text = "" if None in words else "".join(filter(None, words))
    name, *arguments = words_in(text) or [""]
    try:
        event_of(text, declared)
        if name in host.commands and name.lower() not in declared:
            _require_fit(name, arguments, host.commands[name])
    except BadArgumentError as fault:
        yield Finding(command.span.place, RULES[fault.code], fault.cause, tool_advice=_ADVICE)


def _require_fit(name: str, arguments: list[str], definition: Definition) -> None:
    if fault := definition.count_fault(len(arguments)):
        raise BadArgumentError(f"<<{excerpt(name)}>> {fault}")
    for word, it in zip(arguments, definition.parameters_for(len(arguments)), strict=False):
        # Yarn Spinner takes a switch's own name for true.
        is_switch = word.lower() in ("true", "false", it.name.lower())
        if not {tree.BOOL: is_switch, tree.NUMBER: read_decimal(word) is not None}.get(
            it.type or "", True
        ):
            wanted = "a number" if it.type == tree.NUMBER else "true or false"
            cause = f"{excerpt(it.name)} must be {wanted}, not {excerpt(word)!r}"
            raise BadArgumentError(f"in <<{excerpt(name)}>>, {cause}")


def _sample(value: tree.Expression, story: tree.Story) -> str | None:
    declared = story.declarations.get(value.name) if isinstance(value, tree.Variable) else None
    return "1" if declared and declared.type == tree.NUMBER else None
