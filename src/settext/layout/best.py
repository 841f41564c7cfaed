"""Chooses lines and boxes together, at the least total cost, on numbers alone.

The cost of the rest of a text depends only on the break that it starts at and on how much of the
box is used. So each such state is worked out once, and the time is linear in the text's length.
Most states are never looked at: lines are tried from the longest down, and one is passed over if
it and the cuts that it makes unavoidable already cost more than the best so far.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import ceil, inf

from settext.layout.box import TOLERANCE
from settext.layout.costs import FURTHER_BOX, ONE_WORD_BOX, RAGGED, SHORT, SHORT_LAST_LINE, Prices
from settext.layout.greedy import Plan, Space, blank_lines, greedy
from settext.layout.measure import Fragments

TALLEST_SEARCHED = 12
"""The search grows with a box's lines, so taller boxes are cut first and broken afterwards."""

_DEEPEST_CALLS = 200

_State = tuple[int, int, int]
"""A break, and the height (in steps) and the number of the lines above it in its box."""

_Way = tuple[float, int, "_Way | None", bool]
"""The cost from a state on, where its line ends, the way on from there, and whether that is cut."""

_NO_WAY: _Way = inf, 0, None, False


def best(fragments: Fragments, space: Space, prices: Prices) -> Plan:
    _, _, lefts, rights, heights, _, _ = fragments
    width, height, top, _, slack, _ = space
    last = len(rights) - 1
    # Most passages need two lines. If the longest first line costs nothing else, none is better.
    end = bisect_right(rights, lefts[0] + width + TOLERANCE, 2) - 1
    if end < last and height > 1 and not (heights or top or end in prices.line_ends):
        second = rights[last] - lefts[end]
        is_short = second < SHORT * width and prices.words[last - 1] == prices.words[end]
        if second <= width and not is_short:
            return [[end, last]]
    if height <= TALLEST_SEARCHED:
        return _Search(fragments, space, prices, last, True).plan(0)
    cuts = prices.cuts()

    def last_sentence_end(first: int, last: int) -> int:
        return next((at for at in range(last, first - 1, -1) if not cuts[at]), last)

    plan, start = greedy(fragments, space, last_sentence_end), 0
    for box in filter(None, plan):
        [better] = _Search(fragments, space, prices, box[-1], False).plan(start)
        room = max(height + slack - top, _height(fragments, start, box))
        if len(better) <= len(box) and _height(fragments, start, better) <= room + TOLERANCE:
            box[:] = better
        start, top = box[-1], 0.0
    return plan


def _height(fragments: Fragments, start: int, ends: list[int]) -> float:
    gaps = sum(fragments.gaps.get(end, 0.0) for end in ends[:-1])
    return gaps + sum(map(fragments.height, [start, *ends], ends))


class _Search:
    """Up to the break `last`. With no bottom, all goes in one box."""

    __slots__ = (
        *("fragments", "space", "prices", "last", "has_bottom"),
        *("known", "reaches", "cuts", "floors"),
    )

    def __init__(
        self, fragments: Fragments, space: Space, prices: Prices, last: int, has_bottom: bool
    ) -> None:
        self.fragments, self.space, self.prices = fragments, space, prices
        self.last, self.has_bottom = last, has_bottom
        self.known: dict[_State, _Way] = {}
        self.cuts: Sequence[float] = ()
        self.floors: list[float] = []
        """The least that a cut at each break costs, with the boxes and cuts that must follow."""
        self.reaches = reaches = [-last]
        """Negated, the earliest break from which 0, 1, 2... lines can reach the last."""
        lefts, rights, room = fragments.lefts, fragments.rights, space.width + 2 * TOLERANCE
        while last and has_bottom:
            last = bisect_left(lefts, rights[last] - room, 0, last - 1)
            reaches.append(-last)

    def plan(self, first: int) -> Plan:
        if self.last - first > _DEEPEST_CALLS:
            for start in range(self.last - 1, first, -1):
                self._way_from((start, 0, 0 if self.has_bottom else 1))
        _, height, top, lines, _, steps = self.space
        plan: Plan = [[]]
        state = (first, _steps(top, steps), lines) if self.has_bottom and top else (first, 0, 0)
        way: _Way | None = self._way_from(state) if lines < height else _NO_WAY
        if way is _NO_WAY:  # Not even one line fits under what the box holds.
            way = self._way_from((first, 0, 0))
            plan.append([])
        while way:
            _, end, way, is_cut = way
            plan[-1].append(end)
            if is_cut:
                plan.append([])
        return plan

    def _price_cuts(self) -> list[float]:
        self.cuts = self.prices.cuts()
        self.floors = floors = [cut + FURTHER_BOX for cut in self.cuts]
        height = self.space.height
        last_box = -self.reaches[height] if height < len(self.reaches) else 0
        for start in range(last_box - 1, 0, -1):
            floors[start] += self._cheapest_cut(start, height)
        return floors

    def _cheapest_cut(self, start: int, lines: int) -> float:
        """Return the least floor of the breaks that so many lines from `start` can reach."""
        _, _, lefts, rights, _, _, _ = self.fragments
        end, room = start, self.space.width + TOLERANCE
        for _ in range(lines):
            end = bisect_right(rights, lefts[end] + room, end + 2) - 1
        return min(self.floors[start + 1 : end + 1]) if lines else inf

    def _way_from(self, state: _State) -> _Way:
        start, top, lines = state
        _, _, lefts, rights, heights, gaps, _ = self.fragments
        words, line_ends, _ = self.prices
        width, most_lines, _, _, slack, steps = self.space
        known, last, reaches, has_bottom = self.known, self.last, self.reaches, self.has_bottom
        left, first_word = lefts[start], words[start]
        least, way = inf, _NO_WAY
        longest = bisect_right(rights, left + width + TOLERANCE, start + 2, last + 1) - 1
        floors, floor = self.floors, 0.0  # The least that the rest costs if the box goes on.
        lines_left = most_lines - lines - 1
        if must_cut := has_bottom and bisect_left(reaches, -start) > lines_left + 1:
            floors = floors or self._price_cuts()
            floor = self._cheapest_cut(longest, lines_left)
        for end in range(longest, start, -1):
            if must_cut:
                if lines_left and end < longest and floors[end + 1] < floor:
                    floor = floors[end + 1]
                if least <= floor and least <= floors[end]:
                    continue
            empty = 1 - (rights[end] - left) / width
            ragged = RAGGED * empty * empty
            if least <= ragged:
                break
            bottom = top + steps
            if heights:
                bottom = top + _steps(max(heights[start:end]), steps)
                if (
                    has_bottom
                    and (top or lines)
                    and bottom > (most_lines + slack) * steps + TOLERANCE
                ):
                    continue
            elif bottom > most_lines * steps and has_bottom:
                continue
            # What the line costs if no other follows it in its box or paragraph.
            closing = 0.0
            if words[end - 1] == first_word:
                if not lines:
                    closing = ONE_WORD_BOX
                elif empty > 1 - SHORT and start not in gaps:
                    closing = SHORT_LAST_LINE
            if end == last:
                least = closing if lines else closing + ragged
                way = least, end, None, False
                if not least:
                    break
                continue

            if least <= FURTHER_BOX and has_bottom and bisect_left(reaches, -end) > lines_left:
                break  # This line, and any shorter one, leaves more than the box can hold.
            cost, below = ragged + line_ends.get(end, 0.0), lines + 1
            if end in gaps:
                cost = closing if lines else 0.0
                bottom, below = bottom + _steps(gaps[end], steps), below + blank_lines(gaps[end])
            if not has_bottom:
                bottom, below = 0, 1
            if below < most_lines and cost + floor < least:
                rest = known.get(following := (end, bottom, below)) or self._way_from(following)
                if cost + rest[0] < least:
                    least = cost + rest[0]
                    way = least, end, rest, False
            if has_bottom and least > FURTHER_BOX:
                floors = floors or self.floors or self._price_cuts()
                cut = self.cuts[end]
                own = cut + closing + (ragged if cut or not lines else 0.0)
                if own - cut + floors[end] < least:
                    rest = known.get(following := (end, 0, 0)) or self._way_from(following)
                    if own + FURTHER_BOX + rest[0] < least:
                        least = own + FURTHER_BOX + rest[0]
                        way = least, end, rest, True
        known[state] = way
        return way


def _steps(lines: float, steps: int) -> int:
    return ceil(lines * steps - TOLERANCE)
