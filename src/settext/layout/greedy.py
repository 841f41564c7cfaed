"""First-fit breaking, on numbers alone."""

from collections.abc import Callable, Container
from typing import NamedTuple

from settext.layout.box import TOLERANCE
from settext.layout.measure import Fragments

MOST_BLANK_LINES = 30
"""That stand in a box as lines of their own. A taller gap is only room."""

Plan = list[list[int]]
"""For each box, the breaks at which its lines end."""


class Space(NamedTuple):
    """The size of every box, and how much of the first is taken before the text starts."""

    width: float
    height: int
    top: float = 0.0
    lines: int = 0


def blank_lines(gap: float) -> int:
    return min(int(gap + TOLERANCE), MOST_BLANK_LINES)


def greedy(fragments: Fragments, space: Space, sentence_ends: Callable[[], Container[int]]) -> Plan:
    """Fill each line. Cut a full box after its last sentence, if half of its lines stay."""
    width, height, top, lines = space
    last, gaps = len(fragments.rights) - 1, fragments.gaps
    plan: Plan = [[]]
    box = plan[0]
    starts: list[tuple[int, int]] = []
    start = 0
    while start < last:
        end = fragments.reach(start, width)
        gap = gaps.get(start, 0.0) if box else 0.0
        bottom = top + gap + fragments.height(start, end)
        number = lines + 1 + (blank_lines(gap) if gap else 0)
        if bottom <= height + TOLERANCE and number <= height:
            box.append(end)
            starts.append((start, number))
            start, top, lines = end, bottom, number
            continue
        if earliest := next((at + 1 for at, number in starts if 2 * number >= lines), 0):
            found = sentence_ends()
            start = next((at for at in range(start, earliest - 1, -1) if at in found), start)
            box[:] = [*(end for end in box if end < start), start]
        box, starts, top, lines = [], [], 0.0, 0
        plan.append(box)
    return plan
