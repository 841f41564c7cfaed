"""The bar that shows which part of a list is in view."""

from settext.draw import sprites
from settext.draw.context import Easel
from settext.draw.motion import Blits, Surface
from settext.draw.placing import Rect

_UP, _DOWN = 3, 1


def bar_width(em: float) -> int:
    """It is odd, so that arrows have a point."""
    return max(round(0.5 * em), 3) | 1


def paint_scrollbar(easel: Easel[Surface], rect: Rect, start: float, end: float) -> Blits[Surface]:
    """`start` and `end` are shares of the list. An arrow points to each side that has more."""
    side, pixel = min(rect.width, max(rect.height // 2, 1)), easel.theme.pixel
    x = rect.x + (rect.width - side) // 2
    blits = [
        (easel.art(sprites.pointer, side, easel.accent, turns, pixel), (x, y))
        for has_more, turns, y in ((start > 0, _UP, rect.y), (end < 1, _DOWN, rect.bottom - side))
        if has_more
    ]
    top, track = rect.y + side + 1, rect.height - 2 * side - 2
    if track < 2 * side:
        return blits
    length = max(round((end - start) * track), side)
    along = start / (start + 1 - end) if start else 0.0
    width = max(side // 3, 1) | 1
    x, y = x + (side - width) // 2, top + round(along * (track - length))
    if pixel:
        return blits + easel.filled(Rect(x, y, width, length), easel.accent)
    faint = (*easel.accent[:3], 50)
    return [
        *blits,
        (easel.art(sprites.pill, width, track, faint), (x, top)),
        (easel.art(sprites.pill, width, length, easel.accent), (x, y)),
    ]
