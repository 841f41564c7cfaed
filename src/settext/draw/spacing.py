"""How many pixels a theme keeps between a frame's outer edge and its text."""

import math
from typing import NamedTuple

from PIL import Image

from settext.draw.pixel_frames import line_width
from settext.draw.theme import Frame, Theme

_PADDING_EMS = 1.0, 0.62
_LEAST_PADDING_EMS = 0.4, 0.2
_PIXEL_PADDING_EMS = 0.5, 0.25
_DRAWN_BORDER_EMS = 0.16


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

    @classmethod
    def of(cls, theme: Theme, em: float) -> "Spacing":
        border, (across, down), mark = _border(theme, em), inset(theme, em, 1), _mark(theme, em)
        least_down = down
        if theme.padding is None and not _has_thirds(theme):
            least_down = min(down, border[1] + max(round(em * (0.1 if theme.pixel else 0.2)), 1))
        end = max(across, border[0] + mark[0] + 3) if mark[0] else across
        return cls(border, across, end, down, least_down, mark)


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
