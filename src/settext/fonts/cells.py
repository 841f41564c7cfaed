"""The font of a terminal."""

from collections.abc import Sequence

from settext.fonts.font import Font, Sprite
from settext.fonts.segments import graphemes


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
