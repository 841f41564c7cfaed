"""The words of a line or node as the player reads them, and where each stands in the markup."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from settext.bugfables.rules import GAME_DIALECT
from settext.core.errors import SetTextError
from settext.core.languages import UNSPACED_SIGN
from settext.core.source import LINE_END, Source
from settext.layout.passage import SPRITE_LETTER
from settext.markup.binding import BoundCommand
from settext.markup.commands import binder_for
from settext.markup.spec import Category
from settext.markup.tokens import Bar, CommandToken, command_name, tokenize
from settext.markup.values import FIT_DIALECT, Nested, Role
from settext.yarn import line_parser, tree
from settext.yarn.parser import parse

PICTURE = "◆"
APART = " / "
"""Stands between what is not read as one phrase, such as a line and its options."""

_START_LENGTH = 120
_UNSPACED = re.compile(UNSPACED_SIGN)
_TEXTS_KEPT = 1 << 16
"""A search reads every text of a game, at each key."""


class WordPiece(NamedTuple):
    """Letters, and the markup that they come from. If the lengths are equal, they are in step."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Words:
    pieces: list[WordPiece]
    has_letters: bool
    """Whether there is more to it than inserted values, pictures and spaces."""

    @cached_property
    def text(self) -> str:
        return "".join([piece.text for piece in self.pieces])

    @cached_property
    def start(self) -> str:
        return start_of(self.text)

    def range_of(self, start: int, end: int) -> tuple[int, int]:
        """Return where a stretch of `text` stands in the markup."""
        edges, at = list[int](), 0
        for text, first, last in self.pieces:
            if at < end and start < at + len(text) and first < last:
                if len(text) == last - first:
                    first, last = first + max(start - at, 0), min(last, first + end - at)
                edges += first, last
            at += len(text)
        return min(edges, default=0), max(edges, default=0)


def start_of(text: str) -> str:
    """Return as much as a list shows."""
    return " ".join(text.split())[:_START_LENGTH]


def readable(text: str) -> str:
    """Return a passage's text with a sign for each picture."""
    return text.replace(SPRITE_LETTER, PICTURE)


def _set_apart(pieces: list[WordPiece], others: list[WordPiece]) -> None:
    if others:
        pieces += [WordPiece(APART, 0, 0), *others] if pieces else others


def _gap_after(pieces: list[WordPiece]) -> str:
    """Return what the end of a line or box stands for: a space, in a script that has spaces."""
    letter = pieces[-1].text[-1:] if pieces else ""
    if not letter or (letter == "-" and pieces[-1].text[-2:-1].isalpha()):
        return ""
    return "" if _UNSPACED.match(letter) else " "


_BREAKS = ("line", "backline", "next", "blank", "prompt", "goto", "common")
_INSERTS = Category.VALUE, Category.CALL, Category.GRAMMAR
_FIELD_OR_PAGE_END = re.compile(r"@|\{|\}[^}|]*\}")

_BINDERS = binder_for(FIT_DIALECT), binder_for(GAME_DIALECT)


@lru_cache(maxsize=_TEXTS_KEPT)
def words_in_markup(markup: str, is_row: bool = False, margin: int = 0) -> Words:
    """Options and bubbles come after the rest. An inserted value stays as it is written."""
    try:
        tokens = tokenize(markup, literal_bars=True)
    except SetTextError:
        return Words([], False)
    pieces: list[WordPiece] = []
    asides: list[Words] = []
    has_letters = False
    for token in tokens:
        start = margin + token.span.start
        end = start + len(token.text)
        if not isinstance(token, CommandToken):
            text = "|" if isinstance(token, Bar) else token.text
            pieces += _in_fields(text, start) if is_row else [WordPiece(text, start, end)]
            has_letters = has_letters or bool(text.strip(" @"))
            continue
        spec, call = _BINDERS[0].commands.get(command_name(token.text)), _bound(token)
        action, category = spec and spec.action, call.category if call else spec and spec.category
        if action in _BREAKS and (gap := _gap_after(pieces)):
            pieces.append(WordPiece(gap, start, end))
        elif call and (letters := list(call.letters())):
            text, offset = letters[0] if action == "ruby" else letters[-1]
            pieces.append(WordPiece(text, start + offset, start + offset + len(text)))
            has_letters = True
        elif category is Category.PICTURE:
            pieces.append(WordPiece(PICTURE, start, end))
        elif category in _INSERTS:
            pieces.append(WordPiece(token.text, start, end))
        for part in call.references() if call else ():
            if isinstance(part, Nested) and part.role is not Role.CALL:
                asides.append(words_in_markup(part.text, margin=start + part.offset))
    for aside in asides:
        _set_apart(pieces, aside.pieces)
    return Words(pieces, has_letters or any(each.has_letters for each in asides))


def _bound(command: CommandToken) -> BoundCommand | None:
    """The words are the same under any rules that take the command."""
    for binder in _BINDERS:
        with suppress(SetTextError):
            return binder.bind(command)
    return None


def _in_fields(text: str, margin: int) -> list[WordPiece]:
    pieces, at = [], 0
    for found in _FIELD_OR_PAGE_END.finditer(text):
        pieces.append(WordPiece(text[at : found.start()], margin + at, margin + found.start()))
        pieces.append(WordPiece(APART, 0, 0))
        at = found.end()
    return [*pieces, WordPiece(text[at:], margin + at, margin + len(text))]


@lru_cache(maxsize=_TEXTS_KEPT)
def words_in_node(text: str) -> Words:
    """What cannot be read is left out."""
    margins = [0, *(found.end() for found in LINE_END.finditer(text))]
    pieces: list[WordPiece] = []
    with suppress(SetTextError):
        statements = [it for node in parse([Source(text)]).nodes for it in tree.walk(node.body)]
        groups = (each for each in statements if isinstance(each, tree.Options | tree.LineGroup))
        alternatives = {id(item.line) for group in groups for item in group.items}
        was_apart = False
        for line in (each for each in statements if isinstance(each, tree.Line)):
            row = line.span.source
            margin = margins[row.line - 1] + row.column - 1
            said = [WordPiece(it, margin + start, margin + end) for it, start, end in _pieces(line)]
            if (is_apart := id(line) in alternatives) or was_apart:
                _set_apart(pieces, said)
            else:
                pieces += [WordPiece(_gap_after(pieces), 0, 0), *said]
            was_apart = is_apart
    return Words(pieces, any(piece.text.strip() for piece in pieces))


def words_in_line(line: tree.Line) -> Words:
    return Words(list(_pieces(line)), True)


def _pieces(line: tree.Line) -> Iterator[WordPiece]:
    """Offsets count in the line of the file."""
    raw, row = line_parser.RawText.of(line), line.span.source.text
    for part in line_parser.pieces_in_play(raw):
        for each in _as_read(part):
            start = raw.span_at(each.start).start
            match each:
                case line_parser.PlainText("}") if row[start - 1] == "}":  # It needs no backslash.
                    yield WordPiece("}", start - 1, start)
                case line_parser.PlainText(letters) if not row.startswith(letters, start):
                    last = start + len(letters) - 1  # One such as `\#` ends them.
                    yield WordPiece(letters[:-1], start, last)
                    yield WordPiece(letters[-1], last, last + 2)
                case line_parser.PlainText(letters):
                    yield WordPiece(letters, start, start + len(letters))
                case line_parser.Colon() | line_parser.Percent():
                    yield WordPiece(row[start], start, start + 1)
                case line_parser.Slot(end=end):
                    yield WordPiece(row[start : (end := raw.span_at(end).start)], start, end)
                case line_parser.Marker("br" | "icon" | "button" as name, end=end):
                    yield WordPiece(" " if name == "br" else PICTURE, start, raw.span_at(end).start)


def _as_read(part: line_parser.Piece) -> Sequence[line_parser.Piece | line_parser.Percent]:
    """A marker that chooses among forms stands for its last."""
    if not (isinstance(part, line_parser.Marker) and part.name in line_parser.CHOICES):
        return [part]
    forms = [given for name, given in part.properties.items() if name != "value"]
    return forms[-1].parts if forms else []
