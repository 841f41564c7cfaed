"""The tokenizer. Joining the `text` of a string's tokens gives the string back."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import RunawayError, UnclosedCommandError
from settext.core.source import Source, Span, new_tuple


class Text(NamedTuple):
    """Letters, spaces and line feeds."""

    text: str
    span: Span


class Bar(NamedTuple):
    """`||`, where the syntax reads it as a literal bar."""

    text: str
    span: Span


class CommandToken(NamedTuple):
    """A command as written, with both of its bars."""

    text: str
    span: Span

    @property
    def name(self) -> str:
        return self.text[1:-1].partition(",")[0]

    @property
    def arguments(self) -> list[str]:
        return self.text[1:-1].split(",")[1:]


Token = Text | Bar | CommandToken

FEED = Text("\n", Span(Source("\n"), pinned=True))
"""Stands for each break that a line breaker has added before the string runs."""

COMMAND = re.compile(r"(\|[^|]*\|)")
"""For text that need not be valid. A split keeps the commands, at the odd positions."""


def command_name(command: str) -> str:
    """Return the name as the table has it: `|Next ,-4|` gives `next`."""
    return command.strip("|").partition(",")[0].strip().lower()


def tokenize(text: str, span: Span | None = None, *, literal_bars: bool = False) -> list[Token]:
    """Split `text`, which starts at `span`, into text and commands."""
    span = span or Span(Source(text))
    if len(text) > limits.CHARACTERS:
        cause = f"this string has {len(text):,} characters; the limit is {limits.CHARACTERS:,}"
        raise RunawayError(cause, span.place)
    if "|" not in text:
        return [new_tuple(Text, (text, span))] if text else []
    pieces = text.split("|")
    if len(pieces) % 2 == 0:
        # Telling which bar is at fault takes the commands' names, which a `Binder` has.
        raise UnclosedCommandError("a bar has no partner", span.shifted(text.rindex("|")).place)
    tokens: list[Token] = []
    source, start, pinned = span
    kind: type[Token]
    in_turn = iter(pieces)
    for letters in in_turn:
        if letters:
            span = span if pinned else new_tuple(Span, (source, start, False))
            tokens.append(new_tuple(Text, (letters, span)))
            start += len(letters)
        if (command := next(in_turn, None)) is not None:
            span = span if pinned else new_tuple(Span, (source, start, False))
            kind = CommandToken if command or not literal_bars else Bar
            tokens.append(new_tuple(kind, (f"|{command}|", span)))
            start += len(command) + 2
    return tokens


def untokenize(tokens: Iterable[Token]) -> str:
    return "".join([token.text for token in tokens])
