"""A box's text as the game's breaker sees it, so that any stretch of it can be broken anew.

The breaker takes each string that play enters on its own. It measures that string's letters and
what `sstring` and `menu` stand for, but not what other commands insert.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from settext.bugfables.organise_lines import organise
from settext.check.survey import Shown
from settext.check.walker import BreakerInput, Entered, Handover
from settext.core.source import Source, Span
from settext.layout.passage import Passage, Run
from settext.markup.binding import Binder
from settext.markup.setup import Setup
from settext.markup.tokens import REPLACED, CommandToken, Text, Token
from settext.markup.values import Nested

_NO_LIMIT = 99999.0
_LEAST_WINDOW = 200
_BREAKS_AGAIN = re.compile(r"\|(?:string|call),[^,]*,true[|,]")
_NOWHERE = Source("")
_LINE = CommandToken("|line|", _NOWHERE)

_Settings = tuple[CommandToken, ...]
"""The commands so far that still bear on the breaker: its size, and single break mode."""


class _String(NamedTuple):
    """A string's commands, and the settings before each and after the last."""

    commands: list[CommandToken]
    starts: list[int]
    settings: list[_Settings]


@lru_cache(maxsize=64)
def _string(text: str, start: int, opening: str, binder: Binder) -> _String:
    def commands_in(markup: str) -> list[CommandToken]:
        tokens = binder.tokenize(markup, Span(_NOWHERE, start))
        return [token for token in tokens if type(token) is CommandToken]

    first, commands = commands_in(opening), commands_in(text)
    latest: dict[object, CommandToken] = {}
    settings: list[_Settings] = [()]
    for command in first + commands:
        if "size" in command.name or command.name == "singlebreak":
            kind = command.name, command.arguments[:1] == ["multi"]
            latest.pop(kind, None)
            latest[kind] = command
        settings.append(tuple(latest.values()))
    return _String(commands, [each.span.start for each in commands], settings[len(first) :])


def _string_around(letter: Span, binder: Binder) -> _String:
    """Return the string that a bubble's letter is in, which may be a command's parameter."""
    string = _string(letter.source.text, 0, "", binder)
    while index := bisect_left(string.starts, letter.start):
        command = string.commands[index - 1]
        inner = [
            (part.text, start)
            for part in binder.bind(command).references()
            if isinstance(part, Nested)
            and 0 <= letter.start - (start := command.span.start + part.offset) < len(part.text)
        ]
        if not inner:
            break
        string = _string(*inner[0], "", binder)
    return string


class _Pass:
    """What the breaker is given of one string. Each token's span is its offset in the box."""

    def __init__(self, reading: BreakerInput, string: _String, start: int) -> None:
        self.reading, self.start = reading, start
        self.tokens: list[Token] = []
        self.ends: list[int] = []
        self.settings: list[_Settings] = []
        self.sees_insert = False
        self.unmoved: set[int] = set()
        """Where a break is lost, since it falls before the command that breaks the line again."""
        self.is_single = any(each.name == "singlebreak" for each in string.settings[-1])
        self.is_broken_twice = False
        """In single rendering, its own `singlebreak` sends it through again, breaks and all."""
        self._has_own_singlebreak = any(
            each.name == "singlebreak" and each not in string.settings[0]
            for each in string.settings[-1]
        )
        self._string = string
        self._next: int | None = None

    def reach(self, offset_in_string: int, at: int) -> None:
        """Take the commands before an offset. Those before the box count only as settings."""
        index = bisect_left(self._string.starts, offset_in_string)
        self._next = index if self._next is None else self._next
        while self._next < index:
            self._add(CommandToken, self._string.commands[self._next].text, at, at)
            self._next += 1

    def take_command(self, start: int, at: int, end: int) -> None:
        """Take the command that made a run, unless an earlier run came from it too."""
        self.reach(start, at)
        index = self._next or 0
        if self._string.starts[index : index + 1] == [start]:
            text = self._string.commands[index].text
            self.sees_insert = text.startswith(REPLACED)
            if _BREAKS_AGAIN.match(text):
                self.sees_insert = True
                self.unmoved.add(at)
            elif not self.sees_insert:
                self._add(CommandToken, text, at, end)
            self._next = index + 1

    def take_run(self, run: Run, at: int) -> None:
        if run.feed:
            self._add(CommandToken, _LINE.text, at, at + len(run.text))
        elif not run.sprite:
            self.is_broken_twice |= run.style.single and self._has_own_singlebreak
            self._add(Text, run.text, at, at + len(run.text))

    def _add(self, kind: type[Token], text: str, at: int, end: int) -> None:
        if not text.startswith(REPLACED):
            self.tokens.append(kind(text, _NOWHERE, at))
            self.ends.append(end)
            self.settings.append(self._string.settings[self._next or 0])


class BreakerView:
    def __init__(self, shown: Shown, setup: Setup) -> None:
        self._setup = setup.for_text(shown.text) if shown.text else setup
        self.area = shown.pages[0].area
        self._passes: list[_Pass] = []
        self.handovers: list[tuple[int, Handover, bool]] = []
        """Each with its offset, and whether the breaker sees that command."""
        self.seen: list[bool] = []
        """Whether it would see a command that is inserted in each run."""
        self.passage = Passage.of(*self._read(shown))
        """Without the breaks that the breaker made."""
        self._starts = [each.start for each in self._passes]
        self._windows: dict[int, tuple[int, list[int]]] = {}

    def _read(self, shown: Shown) -> list[Run]:
        passage, binder = shown.passage, self._setup.binder
        if shown.reading:
            self._enter(shown.reading, 0)
        else:
            first = next(run for run in passage.runs if run.text)
            size = self._setup.style_for(shown.role).size_x
            reading = BreakerInput(first.span.source, self.area.width, size)
            self._passes.append(_Pass(reading, _string_around(first.span, binder), 0))
        runs: list[Run] = []
        marks, at = list(reversed(passage.marks)), 0
        for run, offset in zip(passage.runs, passage.starts, strict=False):
            while run.text and marks and marks[-1][0] <= offset:
                self._take_mark(marks.pop()[1], at)
            current = self._passes[-1]
            is_own = run.span.source == current.reading.line
            # In single break mode the breaker's own breaks are commands at the string's start.
            is_made = run.feed and is_own and not run.span.start and at > current.start
            if not run.text or (is_made and current.is_single):
                continue
            if is_own and run.span.pinned:
                current.take_command(run.span.start, at, at + len(run.text))
            elif is_own:
                current.reach(run.span.start, at)
            if current.sees_insert or (is_own and not run.span.pinned):
                current.take_run(run, at)
            current.sees_insert &= run.span.pinned or not is_own
            self.seen.append(is_own or current.sees_insert)
            runs.append(run)
            at += len(run.text)
        return runs

    def _enter(self, reading: BreakerInput, at: int) -> None:
        string = _string(reading.line.text, 0, reading.opening, self._setup.binder)
        self._passes.append(_Pass(reading, string, at))

    def _take_mark(self, mark: object, at: int) -> None:
        current = self._passes[-1]
        if type(mark) is Entered:
            self._enter(mark.reading, at)
        elif type(mark) is Handover:
            if is_own := mark.command.source == current.reading.line:
                current.take_command(mark.command.start, at, at)
            self.handovers.append((at, mark, is_own))

    def feeds(self, restart: int, start: int, end: int, ends_word: bool) -> Sequence[int]:
        """Return where the breaker breaks from `start` to before `end`.

        It last met an inserted break at `restart`. `ends_word` says that it meets another at `end`.
        """
        content = self.passage.content
        if ends_word and end < len(content) and content[end - 1] not in " \n":
            feeds = self._broken(restart, end)
        else:
            # What follows a word has no bearing on the breaks up to it, so one run serves many.
            known, feeds = self._windows.get(restart, (0, []))
            if known < end:
                reach = end + max(end - restart, _LEAST_WINDOW)
                known = content.find(" ", reach, reach + _LEAST_WINDOW) + 1 or reach
                feeds = self._broken(restart, known)
                self._windows[restart] = known, feeds
        return feeds[bisect_left(feeds, start) : bisect_left(feeds, end)]

    def next_feed(self, restart: int, start: int) -> tuple[int, ...]:
        """Return the breaker's first break from `start` on, if one is near."""
        return tuple(self.feeds(restart, start, start + _LEAST_WINDOW, False)[:1])

    def _broken(self, start: int, end: int) -> list[int]:
        first = bisect_right(self._starts, start) - 1
        passes = self._passes[first : bisect_left(self._starts, end)]
        return [feed for each in passes for feed in self._broken_in(each, start, end)]

    def _broken_in(self, given: _Pass, start: int, end: int) -> list[int]:
        first = bisect_right(given.ends, start) if start > given.start else 0
        tokens: list[Token] = []
        ends: dict[int, int] = {}
        for index in range(first, len(given.tokens)):
            token = given.tokens[index]
            if (at := token.start) >= end:
                break
            if type(token) is Text:
                token = Text(token.text[max(start - at, 0) : end - at], _NOWHERE, max(at, start))
            tokens.append(token)
            ends[id(token)] = given.ends[index]
        if not tokens:
            return []
        before = [*given.settings[first], *[_LINE] * (start > given.start)]
        setup, (_, limit, size, _) = self._setup, given.reading
        facts = limit or _NO_LIMIT, size, self.area.font, setup.game
        feeds, at = [], max(start, given.start)
        broken = organise(before + tokens, *facts, {}, setup.script)
        if given.is_broken_twice:
            broken = organise(broken, *facts, {}, setup.script)
        for token in broken:
            if token.pinned:
                feeds += [at] * (at not in given.unmoved)
            elif type(token) is Text:
                at = token.start + len(token.text)
            else:
                at = ends.get(id(token), at)
        return feeds
