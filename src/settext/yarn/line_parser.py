"""Reads a line's raw text into letters, values and markers, before any value is known."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import RunawayError, SetTextError, excerpt
from settext.core.source import Span
from settext.yarn.tree import Line

_ESCAPE = r"\\[\\{}\[\]:]"
_IN_TEXT = re.compile(rf"{_ESCAPE}|[\[{{:]")
_IN_NOMARKUP = re.compile(rf"{_ESCAPE}|\{{|\[\s*/\s*nomarkup\s*\]")
# Yarn Spinner takes a line's escapes off before it reads markup, so stories double these two.
_IN_PROPERTY = re.compile(rf'\\\\?["%]|{_ESCAPE}|[{{%]')
_VALUE = re.compile(r"\{([0-9]{1,6})\}")
_WITHOUT_MARKUP = re.compile(rf"{_ESCAPE}|{_VALUE.pattern}|[\[:]")
_CLOSING = re.compile(r"\[\s*/\s*(\w[\w-]*+)?\s*\]")
_OPENING = re.compile(r"\[\s*(\w[\w-]*+)")
_EQUALS = re.compile(r"\s*=\s*")
_PROPERTY_NAME = re.compile(r"\s*(\w[\w-]*+)\s*=\s*")
_QUOTED = re.compile(r'"((?:\\\\"|\\.|[^"\\])*+)"')
_BARE = re.compile(r'((?:\\.|[^\s"\\\[\]/=,])++)')
_END = re.compile(r"\s*(/?)\s*\]")


class MarkupError(SetTextError):
    code = "bad-markup"


class RawText(NamedTuple):
    """What a line or option says: with speaker, escapes, markup, and `{0}` for a value."""

    text: str
    span: Span
    """Where `text` starts."""
    anchors: tuple[tuple[int, int], ...] = ()
    """As a `Line` has them."""
    original: "RawText | None" = None
    """The line that this translates. It decides who speaks, and whether anyone does."""
    language: str | None = None
    """That of its words, where the dialogue is played in another."""

    @classmethod
    def of(cls, line: "Line | RawText") -> "RawText":
        return line if isinstance(line, RawText) else cls(line.text, line.span, line.anchors)

    def span_at(self, offset: int) -> Span:
        index = self._anchors_up_to(offset)
        in_text, in_file = self.anchors[index - 1] if index else (0, 0)
        return self.span.shifted(in_file + offset - in_text)

    def letters(self, start: int, end: int) -> Iterator["PlainText"]:
        """Yield a stretch of the text, cut so that each piece is in step with the file."""
        for index in range(self._anchors_up_to(start), self._anchors_up_to(end - 1)):
            if (cut := self.anchors[index][0]) > start:
                yield PlainText(self.text[start:cut], start)
                start = cut
        if start < end:
            yield PlainText(self.text[start:end], start)

    def error(self, cause: str, offset: int) -> MarkupError:
        return MarkupError(cause, self.span_at(offset).place)

    def _anchors_up_to(self, offset: int) -> int:
        return bisect_right(self.anchors, offset, key=lambda anchor: anchor[0])


class PlainText(NamedTuple):
    text: str
    start: int


class Colon(NamedTuple):
    """One that is not escaped, and so may end the speaker's name."""

    start: int


class Slot(NamedTuple):
    """Where a value goes."""

    number: int
    start: int
    end: int


class Percent(NamedTuple):
    """In a form of `select`, `plural` or `ordinal`, it stands for the value that chose the form."""

    start: int


class Property(NamedTuple):
    parts: tuple[PlainText | Slot | Percent, ...]
    start: int
    is_quoted: bool

    @property
    def slots(self) -> list[Slot]:
        return [part for part in self.parts if isinstance(part, Slot)]


class Marker(NamedTuple):
    """`[name]`, or `[name/]`. In `[name=1]`, the property has the marker's name."""

    name: str
    properties: dict[str, Property]
    start: int
    end: int
    closes_itself: bool
    is_in_ruby: bool


class Closer(NamedTuple):
    closed: tuple[Marker, ...]
    start: int


Piece = PlainText | Colon | Slot | Marker | Closer


def pieces_of(raw: RawText) -> list[Piece]:
    """Return the pieces in order, or raise a `MarkupError` at the first fault of syntax."""
    return _Scanner(raw).scan()


def pieces_as_written(raw: RawText) -> list[Piece]:
    """Return the pieces with every bracket as a letter. No colon after one names a speaker."""
    pieces: list[Piece] = []
    at, is_past_bracket = 0, False
    for found in _WITHOUT_MARKUP.finditer(raw.text):
        pieces += raw.letters(at, found.start())
        at, is_past_bracket = found.end(), is_past_bracket or found[0] == "["
        if found[1]:
            pieces.append(Slot(int(found[1]), *found.span()))
        elif found[0] == ":" and not is_past_bracket:
            pieces.append(Colon(found.start()))
        else:
            pieces.append(PlainText(found[0][-1], at - 1))
    return [*pieces, *raw.letters(at, len(raw.text))]


def slots_in(pieces: list[Piece]) -> list[Slot]:
    """Return every place of a value, also inside markers."""
    slots = []
    for piece in pieces:
        if isinstance(piece, Slot):
            slots.append(piece)
        elif isinstance(piece, Marker):
            slots += [slot for each in piece.properties.values() for slot in each.slots]
    return slots


class _Scanner:
    def __init__(self, raw: RawText) -> None:
        self.raw, self.text = raw, raw.text
        self.open: list[Marker] = []

    def scan(self) -> list[Piece]:
        pieces: list[Piece] = []
        at = 0
        while True:
            is_literal = self.open and self.open[-1].name == "nomarkup"
            found = (_IN_NOMARKUP if is_literal else _IN_TEXT).search(self.text, at)
            start = found.start() if found else len(self.text)
            pieces += self.raw.letters(at, start)
            if not found:
                break
            piece: Piece
            if found[0][0] == "\\":
                piece, at = PlainText(found[0][1], start + 1), found.end()
            elif found[0] == ":":
                piece, at = Colon(start), found.end()
            elif closing := _CLOSING.match(self.text, start):
                piece, at = self._close(closing[1], start), closing.end()
            else:
                piece = self._slot(start) if found[0] == "{" else self._marker(start)
                at = piece.end
            pieces.append(piece)
        if self.open:
            name = excerpt(self.open[0].name)
            cause = f"[{name}] is never closed; add [/{name}], or write \\[ for a bracket"
            raise self.raw.error(cause, self.open[0].start)
        return pieces

    def _slot(self, start: int) -> Slot:
        if not (found := _VALUE.match(self.text, start)):
            cause = "braces hold a value's number, as in {0}; write \\{ for a brace"
            raise self.raw.error(cause, start)
        return Slot(int(found[1]), start, found.end())

    def _close(self, name: str | None, start: int) -> Closer:
        if name is None:
            closed, self.open = tuple(self.open), []
            return Closer(closed, start)
        for index in reversed(range(len(self.open))):
            if self.open[index].name == name:
                return Closer((self.open.pop(index),), start)
        raise self.raw.error(f"[/{excerpt(name)}] closes nothing that is open", start)

    def _marker(self, start: int) -> Marker:
        if not (opening := _OPENING.match(self.text, start)):
            raise self.raw.error("markup needs a name after [; write \\[ for a bracket", start)
        name, at = opening[1], opening.end()
        properties: dict[str, Property] = {}
        if equals := _EQUALS.match(self.text, at):
            properties[name], at = self._property(name, equals.end())
        while not (end := _END.match(self.text, at)):
            if not (named := _PROPERTY_NAME.match(self.text, at)):
                cause = (
                    f"[{excerpt(name)} must go on with name=value, or end with ] or /]; "
                    "write \\[ for a bracket"
                )
                raise self.raw.error(cause, start)
            if named[1] in properties:
                raise self.raw.error(f"{excerpt(named[1])} is given twice", named.start(1))
            properties[named[1]], at = self._property(named[1], named.end())
        is_in_ruby = any(each.name == "ruby" for each in self.open)
        marker = Marker(name, properties, start, end.end(), bool(end[1]), is_in_ruby)
        if not marker.closes_itself:
            self.open.append(marker)
            if len(self.open) > limits.NESTING:
                cause = f"markup is nested more than {limits.NESTING} deep"
                raise RunawayError(cause, self.raw.span_at(start).place)
        return marker

    def _property(self, name: str, start: int) -> tuple[Property, int]:
        is_quoted = self.text.startswith('"', start)
        if not (value := (_QUOTED if is_quoted else _BARE).match(self.text, start)):
            lack = "a closing quote" if is_quoted else "a value"
            hint = "; write \\# for a #, which starts a tag" * (start == len(self.text))
            raise self.raw.error(f"{excerpt(name)}= lacks {lack}{hint}", start)
        parts: list[PlainText | Slot | Percent] = []
        at, end = value.span(1)
        while found := _IN_PROPERTY.search(self.text, at, end):
            parts += self.raw.letters(at, found.start())
            at = found.end()
            if found[0] == "{":
                parts.append(slot := self._slot(found.start()))
                at = slot.end
            elif found[0] == "%":
                parts.append(Percent(found.start()))
            else:
                parts.append(PlainText(found[0][-1], at - 1))
        parts += self.raw.letters(at, end)
        return Property(tuple(parts), start, is_quoted), value.end()
