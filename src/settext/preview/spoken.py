"""A text's words as the player reads them, each traced to its markup."""

import unicodedata
from typing import NamedTuple

PICTURE = "◆"
APART = " / "
"""Stands between what is not read as one phrase, such as a line and its options."""

_START_LENGTH = 120


class Piece(NamedTuple):
    """Letters, and the markup that they come from. If the lengths are equal, they are in step."""

    text: str
    start: int
    end: int


class Words(NamedTuple):
    pieces: list[Piece]
    has_letters: bool
    """Whether there is more to it than inserted values, pictures and spaces."""

    @property
    def text(self) -> str:
        return "".join([piece.text for piece in self.pieces])

    @property
    def start(self) -> str:
        """As much as a list shows."""
        return " ".join(self.text.split())[:_START_LENGTH]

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


def set_apart(pieces: list[Piece], others: list[Piece]) -> None:
    if others:
        pieces += [Piece(APART, 0, 0), *others] if pieces else others


def gap_after(pieces: list[Piece]) -> str:
    """Return what the end of a line or box stands for: a space, in a script that has spaces."""
    letter = pieces[-1].text[-1:] if pieces else ""
    if not letter or (letter == "-" and pieces[-1].text[-2:-1].isalpha()):
        return ""
    is_wide = unicodedata.east_asian_width(letter) in "WF"
    return "" if is_wide and "HANGUL" not in unicodedata.name(letter, "") else " "
