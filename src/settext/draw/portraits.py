"""How large a character's portraits are drawn, and where they stand in the box."""

import math
from functools import lru_cache
from typing import NamedTuple

from PIL import Image

from settext.core.source import Key
from settext.draw.theme import Character, Theme

_MOST_OF_WIDTH = 0.33
_MOST_OF_WIDTH_IN_PIXEL_ART = 0.5
_MOST_OF_HEIGHT = 1.6
_FLOATS_BELOW = 0.75


class Portraits(NamedTuple):
    """One character's pictures. They share one column and one scale, so text never jumps."""

    images: dict[str, Image.Image]
    width: int
    height: int
    is_cut_out: bool
    """A figure on a clear ground may rise above the box. A plain rectangle looks wrong there."""

    @classmethod
    def of(cls, character: Character) -> "Portraits":
        pictures = character.portraits.items()
        images = {str(name): each for name, each in pictures if isinstance(each, Image.Image)}
        widths, heights = zip(*(each.size for each in images.values()), strict=True)
        is_cut_out = any(each.getchannel("A").histogram()[0] for each in images.values())
        return cls(images, max(widths), max(heights), is_cut_out)

    def column(self, text_width: float, inner_height: float, zoom: float | None) -> float:
        """Return their width in smooth art. Only a box that has a `zoom` enlarges them."""
        wanted = 1.0 if zoom is None else max(zoom, inner_height / self.height)
        tallest = inner_height * (_MOST_OF_HEIGHT if self.is_cut_out else 1)
        factor = min(wanted, tallest / self.height)
        return min(self.width * factor, _MOST_OF_WIDTH * text_width)

    def pixel_column(self, text_width: float) -> int:
        """Pixel art keeps its size. If it must shrink, it loses every other pixel, or more."""
        widest = max(_MOST_OF_WIDTH_IN_PIXEL_ART * text_width, 1)
        return max(self.width // math.ceil(self.width / widest), 1)

    def size(self, expression: str, column: int) -> tuple[int, int]:
        sides = self.images[expression].size
        width, height = (max(round(side * column / self.width), 1) for side in sides)
        return width, height

    def image(self, expression: str, column: int, pixel: bool) -> Image.Image:
        resampling = Image.Resampling.NEAREST if pixel else Image.Resampling.LANCZOS
        return self.images[expression].resize(self.size(expression, column), resampling)

    def top(self, height: int, column: int, ceiling: int, floor: int) -> int:
        """Return where a picture starts: a figure stands on the floor, and the rest is centred."""
        tallest, room = round(self.height * column / self.width), floor - ceiling
        stands = tallest > room or (self.is_cut_out and tallest >= _FLOATS_BELOW * room)
        return floor - height - (0 if stands else (room - tallest) // 2)


@lru_cache(maxsize=4)
def portraits_in(theme: Theme) -> dict[Key, Portraits]:
    characters = theme.characters.items()
    return {speaker: Portraits.of(each) for speaker, each in characters if each.portraits}
