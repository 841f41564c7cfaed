"""The tokenizer. Joining the `text` of a string's tokens gives the string back."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import RunawayError, UnclosedCommandError
from settext.core.source import Source, Span, new_tuple


class Token(NamedTuple):
    """It holds the fields of its span, which halves what the garbage collector has to visit."""

    text: str
    source: Source
    start: int = 0
    pinned: bool = False

    @property
    def span(self) -> Span:
        return new_tuple(Span, self[1:])

    def letters(self, first: int, end: int) -> "Text":
        """Return a part of it as text."""
        text, source, start, pinned = self
        return new_tuple(
            Text, (text[first:end], source, start if pinned else start + first, pinned)
        )


class Text(Token):
    """Letters, spaces and line feeds."""

    __slots__ = ()


class Bar(Token):
    """`||`, where the syntax reads it as a literal bar."""

    __slots__ = ()


class CommandToken(Token):
    """A command as written, with both of its bars."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return self.text[1:-1].partition(",")[0]

    @property
    def arguments(self) -> list[str]:
        return self.text[1:-1].split(",")[1:]


FEED = Text("\n", Source("\n"), pinned=True)
"""Stands for each break that a line breaker has added before the string runs."""

REPLACED = ("|sstring,", "|menu,")
"""How the commands start whose texts the game's breaker puts in."""

COMMAND = re.compile(r"(\|[^|]*\|)")
"""For text that need not be valid. A split keeps the commands, at the odd positions."""


with_bars = lru_cache(maxsize=4096)("|{}|".format)
"""Equal commands share one string, which is then quicker to look up."""


def command_name(command: str) -> str:
    """Return the name as the table has it: `|Next ,-4|` gives `next`."""
    return command.strip("|").partition(",")[0].strip().lower()


def tokenize(text: str, span: Span | None = None, *, literal_bars: bool = False) -> list[Token]:
    """Split `text`, which starts at `span`, into text and commands."""
    source, start, pinned = span = span or Span(Source(text))
    if len(text) > limits.CHARACTERS:
        cause = f"this string has {len(text):,} characters; the limit is {limits.CHARACTERS:,}"
        raise RunawayError(cause, span.place)
    if "|" not in text:
        return [new_tuple(Text, (text, source, start, pinned))] if text else []
    pieces = text.split("|")
    if len(pieces) % 2 == 0:
        # Telling which bar is at fault takes the commands' names, which a `Binder` has.
        raise UnclosedCommandError("a bar has no partner", span.shifted(text.rindex("|")).place)
    tokens: list[Token] = []
    is_command = False
    for piece in pieces:
        if is_command:
            kind = CommandToken if piece or not literal_bars else Bar
            tokens.append(new_tuple(kind, (piece := with_bars(piece), source, start, pinned)))
        elif piece:
            tokens.append(new_tuple(Text, (piece, source, start, pinned)))
        if not pinned:
            start += len(piece)
        is_command = not is_command
    return tokens


def untokenize(tokens: Iterable[Token]) -> str:
    return "".join([token.text for token in tokens])
