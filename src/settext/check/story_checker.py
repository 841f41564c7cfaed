"""Checks a Yarn story: finds the faults that play would meet, and hands the story to the rules."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from settext.check.findings import Finding
from settext.check.rules import RULES
from settext.core.errors import (
    BadArgumentError,
    FileError,
    RunawayError,
    SetTextError,
    excerpt,
    suggestion,
)
from settext.core.files import read_text
from settext.core.source import Place, Source, Span, read_decimal
from settext.markup.setup import Setup
from settext.runtime.yarn_commands import declared_commands, event_of, marker_event, words_in
from settext.script.script import StoryScript
from settext.yarn import faults, markup, tree
from settext.yarn.definitions import Definition
from settext.yarn.line_parser import (
    CHOICES,
    Closer,
    Marker,
    Piece,
    PlainText,
    RawText,
    pieces_of,
    slots_in,
)
from settext.yarn.loading import read_story
from settext.yarn.machine import Order
from settext.yarn.parser import node_ranges
from settext.yarn.projects import stories_under
from settext.yarn.values import text_of

_ADVICE = "Correct the arguments, or the command's declaration in settext.toml or .ysls.json."


class CheckedLine:
    """A line or an option, with its markup read once for all the rules."""

    def __init__(self, line: tree.Line, is_option: bool, language: str) -> None:
        self.written, self.raw, self.is_option = line, RawText.of(line), is_option
        self.pieces: list[Piece] = []
        """There are none if its markup cannot be read."""
        self.fault: SetTextError | None = None
        try:
            self.pieces = pieces_of(self.raw)
            markup.check_markup(self.raw, language)
        except SetTextError as fault:
            self.fault = fault
        self.markers = [it for it in self.pieces if isinstance(it, Marker)]

    def place_at(self, offset: int) -> Place:
        return self.raw.span_at(offset).place

    @cached_property
    def speaker(self) -> str | None:
        """One that depends on a value is left to play."""
        with suppress(SetTextError):
            if self.fault or markup.speaker_length(self.pieces):  # Else there is no need to parse.
                return markup.speaker_in(self.raw)
        return None

    def letters(self) -> Iterator[tuple[str, Span]]:
        """Yield each text that can show, in readings and in a plural's forms too."""
        for piece in self.pieces:
            parts: list[object] = [piece]
            if isinstance(piece, Marker) and piece.name in (*CHOICES, "ruby"):
                forms = (form for name, form in piece.properties.items() if name != "value")
                parts = [part for form in forms for part in form.parts]
            for part in parts:
                if isinstance(part, PlainText):
                    yield part.text, self.raw.span_at(part.start)

    def values(self, *names: str) -> Iterator[tuple[str, Place]]:
        """Yield the value and place of each marker such as `[name=value]`, if it has no slot."""
        for it in (it for it in self.markers if it.name in names):
            if value := text_of(markup.fixed_properties(it, self.raw).get(it.name, "")):
                yield value, self.place_at(it.start)

    def lone_markers(self) -> Iterator[tuple[markup.Attribute, Place]]:
        """Yield each that encloses nothing, as play has it, if it has no slot."""
        for it, is_alone in self.sound_markers():
            if is_alone and not slots_in([it]):
                properties = markup.fixed_properties(it, self.raw)
                yield markup.Attribute(it.name, 0, 0, properties), self.place_at(it.start)

    def sound_markers(self) -> Iterator[tuple[Marker, bool]]:
        """Yield each and whether it encloses nothing, unless the line has a fault."""
        for it, after in pairwise([*self.pieces, None] if self.markers and not self.fault else ()):
            if isinstance(it, Marker):
                yield it, it.closes_itself or (isinstance(after, Closer) and it in after.closed)


class CheckedStory:
    """What a rule's `in_story` looks at."""

    def __init__(self, script: StoryScript, setup: Setup) -> None:
        self.script, self.settings = script, script.settings
        self.setup: Setup = setup
        self.written, self.host = script.written, script.definitions()
        self.commands = declared_commands(setup.declared_commands)
        self.nodes = list(self.written.nodes.values())
        options, language = tree.option_ids(self.written), setup.area.language
        lines = tree.all_of(tree.Line, self.nodes)
        self.lines = [CheckedLine(it, it.id in options, language) for it in lines]


def check_story(script: StoryScript, setup: Setup) -> Iterator[Finding]:
    story = CheckedStory(script, setup)
    _require_entry_nodes(script)
    for fault in (*_faults_of_reading(story), *_faults_of_play(story)):
        assert fault.place
        rule = RULES[faults.LIMIT if isinstance(fault, RunawayError) else fault.code]
        advice = _ADVICE if isinstance(fault, BadArgumentError) else ""
        yield Finding(fault.place, rule, fault.cause, tool_advice=advice)
    for rule in RULES.values():
        if rule.in_story:
            yield from rule.in_story(story)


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


def _faults_of_reading(story: CheckedStory) -> list[faults.StoryError]:
    script, found = story.script, story.script.faults
    # Play knows no `.ysls.json`, and the types that it gives change what else is inferred.
    if story.written.functions.keys() & story.host.functions:
        found = [it for it in found if it.is_fatal]
        found += read_story(*script.sources, functions=story.host.functions)[1]
    from_host = {f"${name}" for name in script.host_variables()}
    return [it for it in found if it.unknown not in from_host]


def _faults_of_play(story: CheckedStory) -> Iterator[SetTextError]:
    yield from (line.fault for line in story.lines if line.fault)
    markers = (it for line in story.lines if not line.is_option for it in line.lone_markers())
    for marker, place in markers:
        try:
            marker_event(marker, story.setup.declared_commands)
        except BadArgumentError as fault:
            yield fault.at(place)
    for command in tree.all_of(tree.Command, story.nodes):
        try:
            _try_command(command, story)
        except BadArgumentError as fault:
            yield fault.at(command.span.place)


def _try_command(command: tree.Command, story: CheckedStory) -> None:
    """A string can be any number of words, so a command that has one put in is left to play."""
    variables = story.written.declarations
    for value in tree.expressions_in(command):
        if not (isinstance(value, tree.Variable) and variables[value.name].type == tree.NUMBER):
            return
    order = Order(command, tuple(it if isinstance(it, str) else "1" for it in command.parts))
    event_of(order, story.commands)
    name, *arguments = words_in(order.text) or [""]
    if name in story.host.commands and name.lower() not in story.commands:
        _require_fit(name, arguments, story.host.commands[name])


def _require_fit(name: str, arguments: list[str], definition: Definition) -> None:
    if fault := definition.count_fault(len(arguments)):
        raise BadArgumentError(f"<<{excerpt(name)}>> {fault}")
    for word, it in zip(arguments, definition.parameters_for(len(arguments)), strict=False):
        if it.type == tree.NUMBER and read_decimal(word) is None:
            wanted = "a number"
        # Yarn Spinner takes a switch's own name for true.
        elif it.type == tree.BOOL and word.lower() not in ("true", "false", it.name.lower()):
            wanted = "true or false"
        else:
            continue
        cause = f"{excerpt(it.name)} must be {wanted}, not {excerpt(word)!r}"
        raise BadArgumentError(f"in <<{excerpt(name)}>>, {cause}")
