"""Chooses lines and boxes together, at the least total cost, on numbers alone.

The cost of the rest of a text depends only on the break that it starts at and on how much of the
box is used. So each such pair is worked out once, and the time is linear in the text's length.
Lines are tried from the longest down, and the search stops when a line alone costs too much.
"""

from bisect import bisect_right
from math import ceil, inf

from settext.layout import costs
from settext.layout.box import TOLERANCE
from settext.layout.costs import Prices
from settext.layout.greedy import Plan, Space, blank_lines, greedy
from settext.layout.measure import Fragments

TALLEST_SEARCHED = 12
"""The search grows with a box's lines, so taller boxes are cut first and broken afterwards."""

_STEPS_PER_LINE = 40
_DEEPEST_CALLS = 200

_State = tuple[int, int, int]
"""A break, and the height (in steps) and the number of the lines above it in its box."""


def best(fragments: Fragments, space: Space, prices: Prices) -> Plan:
    last = len(fragments.rights) - 1
    if space.height <= TALLEST_SEARCHED:
        return _search(fragments, space, prices, 0, last, True)
    cuts = prices.cuts()
    sentence_ends = {number for number, cost in enumerate(cuts) if not cost}
    plan, start = greedy(fragments, space, lambda: sentence_ends), 0
    for box in filter(None, plan):
        [better] = _search(fragments, space, prices, start, box[-1], False)
        as_tall = _height(fragments, start, better) <= _height(fragments, start, box)
        start = box[-1]
        if len(better) <= len(box) and as_tall:
            box[:] = better
    return plan


def _height(fragments: Fragments, start: int, ends: list[int]) -> float:
    return sum(map(fragments.height, [start, *ends], ends))


def _search(
    fragments: Fragments, space: Space, prices: Prices, first: int, last: int, has_bottom: bool
) -> Plan:
    _, _, lefts, rights, heights, gaps, _ = fragments
    words, line_ends, cut_prices = prices
    width, most_lines = space.width, space.height
    room, most_steps = width + TOLERANCE, most_lines * _STEPS_PER_LINE
    known: dict[_State, tuple[float, int, _State | None]] = {}
    """The least cost from each state, where its line ends, and the state after that."""
    cuts: list[float] = []

    def cost_from(state: _State) -> float:
        if found := known.get(state):
            return found[0]
        start, top, lines = state
        left = lefts[start]
        least, choice, after = inf, start, None
        for end in range(
            max(bisect_right(rights, left + room, start, last + 1) - 1, start + 1), start, -1
        ):
            empty = 1 - (rights[end] - left) / width
            ragged = costs.RAGGED * empty * empty
            if least <= ragged:
                break
            bottom = top + (_steps(max(heights[start:end])) if heights else _STEPS_PER_LINE)
            if bottom > most_steps and has_bottom:
                continue
            # What the line costs if no other follows it in its box or paragraph.
            closing = 0.0
            if words[end - 1] == words[start]:
                if not lines:
                    closing = costs.ONE_WORD_BOX
                elif empty > 1 - costs.SHORT and start not in gaps:
                    closing = costs.SHORT_LAST_LINE
            if end == last:
                least, choice = closing + (0.0 if lines else ragged), end
                continue

            cost, below = ragged + line_ends.get(end, 0.0), lines + 1
            if end in gaps:
                cost = closing if lines else 0.0
                bottom, below = bottom + _steps(gaps[end]), below + blank_lines(gaps[end])
            if cost < least and (below < most_lines or not has_bottom):
                following = (end, bottom, below) if has_bottom else (end, 0, 1)
                if (cost := cost + cost_from(following)) < least:
                    least, choice, after = cost, end, following
            if least > costs.FURTHER_BOX and has_bottom:
                if not cuts:
                    cuts.extend(cut_prices())
                cost = costs.FURTHER_BOX + cuts[end] + closing
                cost += ragged if cuts[end] or not lines else 0.0
                if cost < least and (cost := cost + cost_from((end, 0, 0))) < least:
                    least, choice, after = cost, end, (end, 0, 0)
        known[state] = least, choice, after
        return least

    if last - first > _DEEPEST_CALLS:
        for start in range(last - 1, first, -1):
            cost_from((start, 0, 0 if has_bottom else 1))
    state: _State | None = (first, _steps(space.top), space.lines) if has_bottom else (first, 0, 0)
    plan: Plan = [[]]
    if state and cost_from(state) == inf:  # Not even one line fits under what the box holds.
        cost_from(state := (first, 0, 0))
        plan.append([])
    while state:
        _, end, state = known[state]
        plan[-1].append(end)
        if state and not state[2]:
            plan.append([])
    return plan


def _steps(lines: float) -> int:
    return ceil(lines * _STEPS_PER_LINE - TOLERANCE)
