"""Finds the bar that is missing from a string, or that is one too many.

Past such a bar, text reads as commands and commands as text, so the first thing that fails is
seldom the culprit. Each bar may open a command, close one or be stray; the reading that is least
far-fetched as a whole says which is at fault.
"""

import re
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from itertools import islice
from math import inf
from typing import NamedTuple

from settext.core.errors import UnclosedCommandError, excerpt
from settext.core.source import Source, Span
from settext.markup.kinds import nested
from settext.markup.tokens import CommandToken, command_name
from settext.markup.values import Argument, Role

_WORD = re.compile(r"\s*+([A-Za-z_]\w*+)")
_WORD_BEFORE_PARAMETERS = re.compile(r"(?<!\w)\w++(?=,\S|\Z)")
_LIKE_A_COMMAND = re.compile(r"[a-z_][a-z_0-9]*+(?:,\S.*)?", re.DOTALL)
_PLAIN_PARAMETERS = re.compile(r"(?:,(?:-?\d+(?:\.\d+)?|true|false|[\w@-]+))*")
_PROSE = re.compile(r"[^@=\s]*+\s")
_LONGEST_NAME = 40
_STARTS_TRIED = 8

# How far-fetched each reading of the piece between two bars is.
_SPACES_IN_COMMAND = 1
_BAD_PARAMETERS = 4
_UNKNOWN_NAME = 6
_PROSE_AS_COMMAND = 12
_NAME_AS_TEXT = 3
_PARAMETERS_AS_TEXT = 6
_LOST_BAR = 4
_DOUBTFUL_REMAINS = 2
_STRAY_BAR = 9


class _Fault(NamedTuple):
    offset: int
    cause: str

    def error(self, span: Span) -> UnclosedCommandError:
        return UnclosedCommandError(self.cause, span.shifted(self.offset).place)


class _Reading(NamedTuple):
    cost: float
    first_fault: _Fault | None = None

    def then(self, other: "_Reading") -> "_Reading":
        return _Reading(self.cost + other.cost, self.first_fault or other.first_fault)


def _likelier(first: _Reading, second: _Reading) -> _Reading:
    return first if first.cost <= second.cost else second


class BarReader:
    """`binds` says whether what stands between two bars is a valid command."""

    def __init__(
        self, names: Container[str], binds: Callable[[str], object], literal_bars: bool
    ) -> None:
        self.names, self.binds, self.literal_bars = names, binds, literal_bars
        # Every command of a string can fail, and each then asks about the whole string.
        self._first_fault_between = lru_cache(maxsize=8)(self._read)

    def fault_in(self, text: str, span: Span | None = None) -> UnclosedCommandError | None:
        """Return the first bar at fault; None if the bars are best taken as they are written."""
        fault = self._first_fault_between(text, 0, len(text), "|")
        return fault and fault.error(span or Span(Source(text)))

    def fault_behind(self, failed: CommandToken) -> UnclosedCommandError | None:
        """Return the bar that a command's failure comes from. Two lost bars leave an even count."""
        source, start, pinned = failed.span
        text, bar = source.text, source.text[start : start + 1]
        if pinned or bar not in ("|", "{"):
            return None
        low, high = (0, len(text)) if bar == "|" else _parameter_around(text, start)
        fault = self._first_fault_between(text, low, high, bar)
        is_cause = fault and low + fault.offset < start + len(failed.text)
        return fault.error(Span(source, low)) if fault and is_cause else None

    def _read(self, whole: str, low: int, high: int, bar: str) -> _Fault | None:
        text = whole[low:high]
        if bar == "{":
            text = nested(Argument(text, low), Role.BUBBLE).text
        # The best readings so far, by whether the last bar read has opened a command.
        outside, inside, offset = _Reading(0), _Reading(inf), 0
        for piece in text.split("|"):
            in_text = _likelier(
                outside.then(_Reading(self._as_text(piece))),
                inside.then(self._as_unclosed(piece, offset)),
            )
            closed = _likelier(
                inside.then(_Reading(self._as_command(piece))),
                outside.then(self._as_unopened(piece, offset)),
            )
            offset += len(piece) + 1
            stray = in_text.then(self._as_stray(text, offset - 1))
            outside, inside = _likelier(closed, stray), in_text
        return in_text.first_fault

    def _is_named(self, piece: str) -> bool:
        return command_name(piece) in self.names

    def _is_valid(self, piece: str) -> bool:
        return self._is_named(piece) and bool(self.binds(piece))

    def _as_command(self, piece: str) -> float:
        if self._is_valid(piece):
            return _SPACES_IN_COMMAND if _PROSE.match(piece) else 0
        if not piece and self.literal_bars:
            return 0
        if self._is_named(piece):
            return _BAD_PARAMETERS
        return _UNKNOWN_NAME if _LIKE_A_COMMAND.fullmatch(piece) else _PROSE_AS_COMMAND

    def _as_text(self, piece: str) -> float:
        if not self._is_named(piece):
            return 0
        name, comma, parameters = piece.partition(",")
        if parameters[:1].strip():
            return _PARAMETERS_AS_TEXT
        return 0 if comma or not name.islower() else _NAME_AS_TEXT

    def _as_unclosed(self, piece: str, offset: int) -> _Reading:
        """Read a piece as a command that runs on into text."""
        word = _WORD.match(piece)
        name = word and next(self._names_starting(word[1]), None)
        if not word or not name:
            return _Reading(inf)
        end = word.start(1) + len(name)
        parameters = _PLAIN_PARAMETERS.match(piece, end)
        command = piece[: parameters.end() if parameters else end]
        is_clear = len(command) > end or (name.islower() and self.binds(name))
        cause = f"the bar that opens '|{excerpt(command, 30)}' has no partner; close the command"
        return _Reading(_LOST_BAR + _DOUBTFUL_REMAINS * (not is_clear), _Fault(offset - 1, cause))

    def _names_starting(self, word: str) -> Iterator[str]:
        starts = (word[:length] for length in range(min(len(word), _LONGEST_NAME), 0, -1))
        return (start for start in starts if start.lower() in self.names)

    def _as_unopened(self, piece: str, offset: int) -> _Reading:
        """Read a piece as text that runs on into a command."""
        starts = (
            start
            for word in _WORD_BEFORE_PARAMETERS.finditer(piece)
            for start in range(max(word.start(), word.end() - _LONGEST_NAME), word.end())
            if piece[start : word.end()].lower() in self.names
        )
        for start in islice(starts, _STARTS_TRIED):
            if self.binds(command := piece[start:]):
                cause = f"the bar that closes '{excerpt(command, 30)}|' has no partner"
                fault = _Fault(offset + start, f"{cause}; put a bar before the command")
                return _Reading(_LOST_BAR + self._as_command(command), fault)
        return _Reading(inf)

    def _as_stray(self, text: str, offset: int) -> _Reading:
        after = text[offset + 1 : offset + 40].partition("|")[0]
        advice = "or write || for a literal bar" if self.literal_bars else "or remove it"
        cause = f"the bar that opens '|{excerpt(after, 30)}' has no partner; close it, {advice}"
        return _Reading(_STRAY_BAR, _Fault(offset, cause))


def _parameter_around(text: str, offset: int) -> tuple[int, int]:
    ends = [end for mark in ",|" if (end := text.find(mark, offset)) >= 0]
    return text.rfind(",", 0, offset) + 1, min(ends, default=len(text))
