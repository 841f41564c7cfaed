"""Rectangles, and where they fit on a screen. Numbers only."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

LARGEST_SIDE = 20_000
"""In pixels, of anything that is drawn."""

EDGE_EMS = 0.45
"""Between a panel and the screen's edge or another panel, for spikes and shadows."""

NOISE = 1e-3
"""Of a pixel, so that a whole number is not rounded up to the next."""

_SMALLEST_SCREEN_EMS = 3

Point = tuple[int, int]
Sides = tuple[int, int, int, int]
"""Left, top, right and bottom. A plain tuple is quicker to make than a `Rect`."""
_Row = TypeVar("_Row")


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom


def sides_of(rect: Rect) -> Sides:
    return rect.x, rect.y, rect.right, rect.bottom


def clamped(value: float, most: float = 1e6) -> float:
    """A script may ask for any size or place, and no library draws that far away."""
    return most if value > most else -most if value < -most else value


def whole_pixels(size: float) -> int:
    return math.ceil(clamped(size) - NOISE)


def within_margins(screen: Rect, em: float) -> Rect:
    """Return where panels may be. A minimised window counts as just large enough for one."""
    edge, least = round(EDGE_EMS * em), round(_SMALLEST_SCREEN_EMS * em)
    x, y, width, height = grown(screen, -edge, -edge)
    return Rect(x, y, max(width, least), max(height, least))


def grown(rect: Rect, across: int, down: int) -> Rect:
    """Return a rectangle with this much more on each side, or less."""
    return Rect(rect.x - across, rect.y - down, rect.width + 2 * across, rect.height + 2 * down)


def shared(a: Rect, b: Rect) -> Rect | None:
    """Return what two rectangles have in common."""
    x, y = max(a.x, b.x), max(a.y, b.y)
    width, height = min(a.right, b.right) - x, min(a.bottom, b.bottom) - y
    return Rect(x, y, width, height) if width > 0 and height > 0 else None


def reflected(part: Rect, whole: Rect) -> Rect:
    """Return where a part is once the whole is mirrored."""
    return part._replace(x=whole.x + whole.right - part.right)


def free_spaces(screen: Rect, taken: Iterable[Rect]) -> list[Rect]:
    """Return the largest rectangles of a screen that cover nothing. They overlap each other."""
    spaces = [screen]
    for rect in taken:
        parts = dict.fromkeys(part for space in spaces for part in _around(rect, space))
        spaces = [a for a in parts if not any(a != b and shared(a, b) == a for b in parts)]
    return spaces


def _around(rect: Rect, space: Rect) -> list[Rect]:
    if not shared(rect, space):
        return [space]
    sides = (
        space._replace(height=rect.y - space.y),
        space._replace(y=rect.bottom, height=space.bottom - rect.bottom),
        space._replace(width=rect.x - space.x),
        space._replace(x=rect.right, width=space.right - rect.right),
    )
    return [side for side in sides if side.width > 0 and side.height > 0]


def moved_into(rect: Rect, space: Rect) -> Rect:
    """Move a rectangle no further than it must. One that is too large keeps its top left in."""
    x = max(min(rect.x, space.right - rect.width), space.x)
    y = max(min(rect.y, space.bottom - rect.height), space.y)
    return Rect(x, y, rect.width, rect.height)


def fitting(rows: Iterable[_Row], height: Callable[[_Row], int], space: int) -> list[_Row]:
    """Return as many of these rows as a space holds, and at least one if there is one."""
    taken: list[_Row] = []
    for row in rows:
        space -= height(row)
        if space < 0 and taken:
            break
        taken.append(row)
    return taken
