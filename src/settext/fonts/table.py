"""Fonts that are only widths: tables, and the cells of a terminal."""

import unicodedata
import zlib
from collections.abc import Mapping, Sequence

from settext.fonts.font import GAME_SPACE, Font, Sprite
from settext.fonts.segments import graphemes

GAME_FONT_SIZE = 100
"""The game's font size is unpublished; this one matches the scale of its letters."""


class WidthTable(Font):
    """Widths at size 1. Letters not listed are `default` wide or, if East Asian, `wide`."""

    def __init__(
        self,
        widths: Mapping[str, float],
        default: float = GAME_SPACE,
        *,
        wide: float | None = None,
        name: str | None = None,
    ) -> None:
        self.widths = dict(widths)
        self.default = default
        self.wide = wide
        digest = zlib.crc32(repr((sorted(self.widths.items()), default)).encode())
        self.name = name or f"width table {digest:08x}"

    def has(self, letter: str) -> bool:
        # With `wide`, the table stands in for a font whose letters we do not know.
        return letter in self.widths or self.wide is not None

    def letter_width(self, letter: str) -> float:
        width = self.widths.get(letter)
        if width is not None:
            return width
        return self.wide if self.wide is not None and _is_wide(letter) else self.default


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WFH"


def game_width(em_advance: float, font_size: int = GAME_FONT_SIZE) -> float:
    """Return the game's width at size 1 for a letter that advances this share of an em."""
    pixels = int(em_advance * font_size + 0.5)
    return (pixels * 0.75 - 2) / font_size


class Cells(Font):
    """Terminal cells: Latin 1, CJK 2, combining 0, icon or button 2.

    A real terminal cannot scale its letters; `scalable=False` lays text out accordingly.
    """

    name = "terminal cells"
    default_width = 48
    em = 2.0

    def __init__(self, *, scalable: bool = True) -> None:
        self.scalable = scalable

    @property
    def identity(self) -> str:
        return self.name if self.scalable else f"{self.name}, unscaled"

    def letter_width(self, letter: str) -> float:
        from wcwidth import wcswidth

        width = wcswidth(letter)
        # A control character is shown as a one-cell picture of itself.
        return 1 if width < 0 else width

    def advances(self, text: str) -> Sequence[float]:
        if text.isascii():
            return [1] * len(text)
        advances: list[float] = []
        for grapheme in graphemes(text):
            advances += [self.letter_width(grapheme)] + [0] * (len(grapheme) - 1)
        return advances

    def sprite_width(self, sprite: Sprite) -> float:
        return 2
