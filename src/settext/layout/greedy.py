"""First-fit breaking, on numbers alone."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import NamedTuple

from settext.layout.box import TOLERANCE
from settext.layout.measure import Fragments

MOST_BLANK_LINES = 30
"""That stand in a box as lines of their own. A taller gap is only room."""

STEPS_PER_LINE = 40

Plan = list[list[int]]
"""For each box, the breaks at which its lines end."""


class Space(NamedTuple):
    """The size of every box, and how much of the first is taken before the text starts."""

    width: float
    height: int
    top: float = 0.0
    lines: int = 0
    slack: float = 0.0
    """How much taller than `height` its lines may be together."""
    steps: int = STEPS_PER_LINE
    """Heights are rounded up to this part of a line."""


def blank_lines(gap: float) -> int:
    return min(int(gap + TOLERANCE), MOST_BLANK_LINES)


def greedy(fragments: Fragments, space: Space, sentence_end: Callable[[int, int], int]) -> Plan:
    """Fill each line. Cut a full box after its last sentence, if half of its lines stay.

    `sentence_end` gives the last break in a range that ends a sentence, or else the range's.
    """
    _, _, lefts, rights, heights, gaps, _ = fragments
    width, height, top, lines, slack, _ = space
    last, room = len(rights) - 1, width + TOLERANCE
    box: list[int] = []
    plan = [box]
    # For each line of the box, blank ones too: the first break at which a cut would keep it.
    after_line = [1] * min(lines, height)
    start = 0
    while start < last:
        end = bisect_right(rights, lefts[start] + room, start + 2) - 1
        bottom, count = top + 1, 1
        if heights:
            gap = gaps.get(start, 0.0) if box else 0.0
            bottom, count = top + gap + max(heights[start:end]), 1 + blank_lines(gap)
        if bottom <= height + slack + TOLERANCE and len(after_line) + count <= height:
            box.append(end)
            after_line += [start + 1] * count
            start, top = end, bottom
            continue
        if box:
            cut = sentence_end(after_line[(len(after_line) - 1) // 2], start)
            if cut < start:
                box[bisect_left(box, cut) :], start = [cut], cut
        box, after_line, top = [], [], 0.0
        plan.append(box)
    return plan
