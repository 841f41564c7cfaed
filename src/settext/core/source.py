"""Where a string came from, so that every letter and fault can be traced to its file.

The smallest readers of text are here too: of lines, keys and numbers.
"""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

_FEED = re.compile(r"\r?\n")
IRREGULAR = re.compile(r"\r?\n|(?P<fold>\\[ \t]*\r?\n[ \t\r\n]*)|\\(?:x.{2}|u.{4}|U.{8}|.)")


class Stretch(NamedTuple):
    """From `offset` in the value up to the next stretch, each character takes one column."""

    offset: int
    lines_down: int
    """From the opening quote."""
    columns_in: int
    """From the opening quote on its own line, and from the margin on the others."""


@lru_cache(maxsize=64)
def stretches(quoted: str) -> list[Stretch]:
    """Map a valid string, given as its file spells it, from quote to quote."""
    quotes = 3 if quoted.startswith(('"""', "'''")) else 1
    # TOML drops a line end that follows the opening quotes.
    dropped = _FEED.match(quoted, quotes)
    position = dropped.end() if dropped else quotes
    offset, down, columns = (0, 1, 0) if dropped else (0, 0, quotes)
    found = [Stretch(offset, down, columns)]
    for match in (IRREGULAR if quoted[0] == '"' else _FEED).finditer(quoted, position):
        offset += match.start() - position + (match.lastgroup != "fold")
        if "\n" in match[0]:
            down += match[0].count("\n")
            columns = len(match[0].rpartition("\n")[2])
        else:
            columns += match.end() - position
        position = match.end()
        found.append(Stretch(offset, down, columns))
    return found


Key = int | str
"""What identifies a line, flag, variable or item: a number or, under `fit`, a name."""

NAME = re.compile(r"[^\W\d][\w.-]*")

new_tuple = tuple.__new__
"""Makes a named tuple from all its fields in a third of the time that calling it takes."""


class Markup(str):
    """A string whose commands run when it is inserted. Under `fit`, other values are text."""

    __slots__ = ()


class Place(NamedTuple):
    """A position in a file. Lines and columns count from 1."""

    path: str
    line: int | None = None
    column: int | None = None
    line_id: Key | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self[:3] if part is not None)


FilePosition = tuple[str, int, int]
"""A path, a line and a column."""


class Source(NamedTuple):
    """A string and where it starts in its file."""

    text: str
    path: str = "<text>"
    line: int = 1
    column: int = 1
    line_id: Key | None = None
    quoted: str = ""
    """A TOML string as its file spells it. It starts at its opening quote."""

    @property
    def position(self) -> FilePosition:
        """What tells one string from another. A common line is one, reached as -1 or as 0."""
        return self[1:4]

    def fields(self) -> list["Source"]:
        """Split a table's row at each `@`."""
        texts = self.text.split("@")
        columns = accumulate([len(text) + 1 for text in texts], initial=self.column)
        return [self._replace(text=it, column=at) for it, at in zip(texts, columns, strict=False)]

    def place(self, offset: int = 0) -> Place:
        """Return where a character of `text` stands."""
        if self.quoted:
            parts = stretches(self.quoted)
            start, down, columns = parts[bisect_right(parts, offset, key=lambda it: it.offset) - 1]
            column = (1 if down else self.column) + columns + offset - start
            return Place(self.path, self.line + down, column, self.line_id)
        feeds = _feeds_in(self.text)
        above = bisect_left(feeds, offset)
        column = offset - feeds[above - 1] if above else self.column + offset
        return new_tuple(Place, (self.path, self.line + above, column, self.line_id))

    def offset_of(self, place: Place) -> int | None:
        """Return the offset in `text` that stands at a place; None if the place is elsewhere."""
        if place.path != self.path or place.line is None or place.column is None:
            return None
        offset = bisect_left(
            range(len(self.text)), True, key=lambda at: self.place(at)[:3] >= place[:3]
        )
        return offset if self.place(offset)[:3] == place[:3] else None


@lru_cache(maxsize=8)
def _feeds_in(text: str) -> list[int]:
    return [feed.start() for feed in re.finditer("\n", text)] if "\n" in text else []


class Span(NamedTuple):
    """Where a piece of text starts in its source.

    Text that stands in no file, such as an inserted value, is `pinned` to the command that made it.
    """

    source: Source
    start: int = 0
    pinned: bool = False

    def shifted(self, offset: int) -> "Span":
        if self.pinned or not offset:
            return self
        return new_tuple(Span, (self.source, self.start + offset, False))

    def length_to(self, last: "Span") -> int | None:
        """Count the characters from here to another one, if both stand in one string."""
        is_straight = self.source == last.source and not (self.pinned or last.pinned)
        return last.start - self.start + 1 if is_straight and last.start >= self.start else None

    def pin(self) -> "Span":
        return new_tuple(Span, (self.source, self.start, True))

    @property
    def place(self) -> Place:
        return self.source.place(self.start)


def as_key(key: Key) -> Key:
    """Read `"5"` as `5`, since JSON, TOML and command lines can only spell keys as strings."""
    if isinstance(key, str) and key.isascii() and key.removeprefix("-").isdigit() and len(key) < 20:
        return int(key)
    return key


LINE_END = re.compile(r"\r\n?|\n")
"""As a text editor and Yarn see it."""


def split_lines(text: str) -> list[str]:
    """Return a line file's strings. A line's position is its id, so empty lines count."""
    *ended, last = text.split("\n")
    lines = [line.rstrip("\r") for line in ended]
    return [*lines, last.removesuffix("\r")] if last else lines


def split_rows(text: str) -> list[str]:
    """Return a text's lines as a text editor counts them, where a lone CR ends one too."""
    rows = LINE_END.split(text)
    return rows if rows[-1] else rows[:-1]


_INTEGER = re.compile(r"\s*[+-]?\d{1,30}\s*", re.ASCII)
_DECIMAL = re.compile(r"\s*[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?\s*", re.ASCII)
_LARGEST_DECIMAL = 3.4e38


def read_integer(text: str) -> int | None:
    return int(text) if _INTEGER.fullmatch(text) else None


def read_decimal(text: str) -> float | None:
    if _DECIMAL.fullmatch(text) and abs(number := float(text)) <= _LARGEST_DECIMAL:
        return number
    return None


def write_decimal(number: float) -> str:
    return f"{number:.7g}"
