"""The pixels that a theme keeps around a box's text, and those that its portraits take."""

import math
from functools import lru_cache
from typing import NamedTuple

from PIL import Image

from settext.core.source import Key
from settext.draw.theme import Character, Frame, Theme

_PADDING_EMS = 1.0, 0.62
_LEAST_PADDING_EMS = 0.4, 0.2
_PIXEL_PADDING_EMS = 0.5, 0.25
_DRAWN_BORDER_EMS = 0.16

# Of portraits, in shares of the box.
_MOST_OF_WIDTH = 0.33
_MOST_OF_WIDTH_IN_PIXEL_ART = 0.5
_MOST_OF_HEIGHT = 1.6
_FLOATS_BELOW = 0.75


class Spacing(NamedTuple):
    border: tuple[int, int]
    """Across and down. It is that of the thickest frame, since a script can change frames."""
    start: int
    """On the side where lines start."""
    end: int
    """On the other side, where the "more" mark has its column."""
    down: int
    least_down: int
    """What `down` may shrink to, so that another line fits a given rectangle."""
    mark: tuple[int, int]
    gap: int
    """Between the border and a portrait."""

    @classmethod
    def of(cls, theme: Theme, em: float) -> "Spacing":
        border, (across, down), mark = _border(theme, em), inset(theme, em, 1), _mark(theme, em)
        least_down = down
        if theme.padding is None and not _has_thirds(theme):
            least_down = min(down, border[1] + max(round(em * (0.1 if theme.pixel else 0.2)), 1))
        end = max(across, border[0] + mark[0] + 3) if mark[0] else across
        gap = min(round((0.25 if theme.pixel else 0.4) * em), across - border[0])
        return cls(border, across, end, down, least_down, mark, gap)


def line_width(em: float) -> int:
    """Of the lines of pixel art."""
    return max(int(em / 12), 1)


def inset(theme: Theme, em: float, share: float) -> tuple[int, int]:
    """Return the border and this share of the padding, across and down."""
    sides = []
    for axis, border in enumerate(_border(theme, em)):
        if isinstance(theme.padding, tuple):
            sides.append(border + round(theme.padding[axis] * share))
        elif theme.pixel:
            sides.append(border + math.ceil(_PIXEL_PADDING_EMS[axis] * share * em))
        else:
            least = border + _LEAST_PADDING_EMS[axis] * share * em
            sides.append(round(max(_PADDING_EMS[axis] * share * em, least)))
    return sides[0], sides[1]


def tag_height(theme: Theme, em: float, is_on_grid: bool, frame: Frame | None) -> int:
    """Of a name plate or another small label, which may have a frame of its own."""
    height = round((1.35 if is_on_grid else 0.95) * em)
    return height + 2 * (border_of(frame, em, theme.pixel)[1] - is_on_grid) if frame else height


def overshoot(theme: Theme, em: float) -> int:
    """How far the stroke of a smooth frame lies outside its rectangle."""
    return 0 if theme.pixel else math.ceil(0.1 * em)


def border_of(frame: Frame, em: float, pixel: bool) -> tuple[int, int]:
    if isinstance(frame.borders, tuple):
        return max(frame.borders[::2]), max(frame.borders[1::2])
    side = 2 * line_width(em) if pixel else math.ceil(_DRAWN_BORDER_EMS * em)
    return side, side


def _border(theme: Theme, em: float) -> tuple[int, int]:
    frames = [theme.frame(number) for number in {0, *theme.frames}]
    across, down = zip(*(border_of(frame, em, theme.pixel) for frame in frames), strict=True)
    least = round(em) if theme.padding is not None and _has_thirds(theme) else 0
    return max(*across, least), max(*down, least)


def _has_thirds(theme: Theme) -> bool:
    """Whether a frame is an image with no `borders`, whose outer thirds are drawn an em wide."""
    frames = map(theme.frame, theme.frames)
    return any(frame.image is not None and frame.borders is None for frame in frames)


def _mark(theme: Theme, em: float) -> tuple[int, int]:
    if isinstance(theme.more_mark, Image.Image):
        return theme.more_mark.size
    side = max(round(0.62 * em), 1) | theme.pixel  # An odd width has a middle pixel for the tip.
    return (side, side) if theme.more_mark else (0, 0)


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

    def top(self, height: int, column: int, ceiling: int, floor: int) -> int:
        """Return where a picture starts: a figure stands on the floor, and the rest is centred."""
        tallest, space = round(self.height * column / self.width), floor - ceiling
        stands = tallest > space or (self.is_cut_out and tallest >= _FLOATS_BELOW * space)
        return floor - height - (0 if stands else (space - tallest) // 2)


@lru_cache(maxsize=4)
def portraits_in(theme: Theme) -> dict[Key, Portraits]:
    characters = theme.characters.items()
    return {speaker: Portraits.of(each) for speaker, each in characters if each.portraits}
