"""Where things fit on a screen. Numbers only."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

LARGEST_SIDE = 20_000
"""In pixels, of anything that is drawn."""

EDGE_EMS = 0.45
"""Between a panel and the screen's edge or another panel, for spikes and shadows."""

_SMALLEST_SCREEN_EMS = 3

Point = tuple[int, int]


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


def free_rooms(screen: Rect, taken: Iterable[Rect]) -> list[Rect]:
    """Return the largest rectangles of a screen that cover nothing. They overlap each other."""
    rooms = [screen]
    for rect in taken:
        parts = dict.fromkeys(part for room in rooms for part in _around(rect, room))
        rooms = [a for a in parts if not any(a != b and shared(a, b) == a for b in parts)]
    return rooms


def _around(rect: Rect, room: Rect) -> list[Rect]:
    if not shared(rect, room):
        return [room]
    sides = (
        room._replace(height=rect.y - room.y),
        room._replace(y=rect.bottom, height=room.bottom - rect.bottom),
        room._replace(width=rect.x - room.x),
        room._replace(x=rect.right, width=room.right - rect.right),
    )
    return [side for side in sides if side.width > 0 and side.height > 0]


def moved_into(rect: Rect, room: Rect) -> Rect:
    """Move a rectangle no further than it must. One that is too large keeps its top left in."""
    x = max(min(rect.x, room.right - rect.width), room.x)
    y = max(min(rect.y, room.bottom - rect.height), room.y)
    return Rect(x, y, rect.width, rect.height)


def distance(a: Rect | Point, b: Rect | Point) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def window(heights: Sequence[int], first: int, room: int) -> range:
    """Return the rows that show whole from the first on. There is always one."""
    end, left = first + 1, room - heights[first]
    while end < len(heights) and heights[end] <= left:
        end, left = end + 1, left - heights[end]
    return range(first, end)


def first_above(heights: Sequence[int], last: int, room: int) -> int:
    """Return the first row of the fullest window that ends with this one."""
    first, left = last, room - heights[last]
    while first and heights[first - 1] <= left:
        first, left = first - 1, left - heights[first - 1]
    return first


def scrolled(heights: Sequence[int], first: int, chosen: int, wanted: range, room: int) -> int:
    """Return the first row to show. It changes only if the chosen row is out of view.

    Then as much of `wanted`, which are the rows around the chosen one, comes into view as can.
    """
    if chosen < first:
        first = max(wanted.start, first_above(heights, chosen, room))
    elif chosen >= window(heights, first, room).stop:
        first = min(first_above(heights, wanted.stop - 1, room), chosen)
    else:
        return first
    return min(first, first_above(heights, len(heights) - 1, room))
