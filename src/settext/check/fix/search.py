"""Finds the cheapest insertions that make a box fit, through the game's own breaker and pen.

After an inserted break both start afresh, so the stretch between two insertions is broken and
placed on its own. What the rest costs then depends only on the gap that it starts at and on how
much of the box is used. Each such state is settled once, the cheapest first, and a stretch is no
longer than a box, so the time is linear in the text's length.
"""

import re
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import accumulate, count
from typing import NamedTuple

from settext.check.fix.breaker_view import BreakerView
from settext.check.fix.gaps import Gap, Gaps
from settext.layout import costs
from settext.layout.box import Box
from settext.layout.game_setter import Pen, advances
from settext.layout.passage import Feed, Passage, Run, Style
from settext.markup.source import new_tuple

INSERTION = 45.0
"""Dearer than any ragged line, yet a further box at a comma still beats a cut in mid-clause."""
IN_SHARED_TEXT = 100.0
"""On top of that, where other boxes would change too."""

_LINE = Feed(1.0)
_ONE_WORD = re.compile(r"\s*\S+\s*")


class Insertion(NamedTuple):
    gap: Gap
    is_next: bool


class _Placed(NamedTuple):
    """Text that starts a line, and a break after it. Heights are in lines from its top."""

    bottom: float
    drop: float
    """How far the pen moves down."""
    is_too_wide: bool
    cost: float
    """Of the lines that the breaker ends."""
    ragged: float
    short: float
    """The last line's cost if another follows in the box, and if none does."""


class _View:
    """One of the places where the text shows."""

    def __init__(self, breaker: BreakerView) -> None:
        self.breaker, self.height = breaker, breaker.area.height + 1e-6
        self._pieces: dict[tuple[int, int], _Placed] = {}
        self._stretches: dict[tuple[int, int, int, bool], _Placed] = {}
        self._drops: dict[Style, float] = {}
        runs, area = breaker.passage.runs, breaker.area
        widths = (each for run in runs for each in advances(run, area.font, area.slot))
        self._x = list(accumulate(widths, initial=0.0))
        self._uneven = list(accumulate(_unevenness(runs), initial=0))
        """How many letters before each offset need the pen."""

    def stretch(self, restart: int, start: int, end: int, is_seen: bool) -> _Placed:
        key = restart, start, end, is_seen
        if (known := self._stretches.get(key)) is None:
            feeds = self.breaker.feeds(restart, start, end, is_seen)
            known = self._piece(feeds[-1] if feeds else start, end)
            if feeds:
                top, cost, is_too_wide = 0.0, 0.0, known.is_too_wide
                for above in map(self._piece, [start, *feeds], feeds):
                    top += above.drop
                    cost += above.ragged
                    is_too_wide |= above.is_too_wide
                bottom, drop, _, _, ragged, short = known
                known = new_tuple(
                    _Placed, (top + bottom, top + drop, is_too_wide, cost, ragged, short)
                )
            self._stretches[key] = known
        return known

    def _piece(self, start: int, end: int) -> _Placed:
        if (known := self._pieces.get((start, end))) is None:
            known = self._pieces[start, end] = self._place(start, end)
        return known

    def _place(self, start: int, end: int) -> _Placed:
        passage, area = self.breaker.passage, self.breaker.area
        after = passage.run_at(min(end, len(passage.content) - 1))
        text = passage.content[start:end].rstrip(" ")
        if text and self._uneven[start] == self._uneven[end]:
            # Nearly all pieces are one row of letters, and a pen for each would take most time.
            width = round(self._x[start + len(text)] - self._x[start], 6)
            if (drop := self._drops.get(after.style)) is None:
                drop = self._drops[after.style] = self._pen(end, end, after).top
            bottom, rows, is_too_wide = 1.0, 1, round(width - area.box_width, 6) > 0
        else:
            pen = self._pen(start, end, after)
            lines = [line for line in pen.lines if line.text]
            if not lines:
                return _Placed(0.0, pen.top, False, 0.0, costs.RAGGED, 0.0)
            text, width, drop = lines[-1].text, lines[-1].width, pen.top
            bottom, rows = max(line.bottom for line in lines), len(lines)
            is_too_wide = any(map(Box((), area).excess_width, lines))
        empty = 1 - width / area.box_width
        is_short = empty > 1 - costs.SHORT and _ONE_WORD.fullmatch(text)
        # The lines that the author ended are as the author wants them.
        is_authors = rows > 1 or passage.content[start - 1 : start] in "\n"
        short = costs.SHORT_LAST_LINE if is_short and not is_authors else 0.0
        ragged = costs.RAGGED * empty * empty
        return new_tuple(_Placed, (bottom, drop, is_too_wide, 0.0, ragged, short))

    def _pen(self, start: int, end: int, after: Run) -> Pen:
        """Return the pen after some text and a break."""
        feed = Run("", after.style, after.span, None, "", _LINE)
        runs = self.breaker.passage.runs_between(start, end)
        return Pen(Passage.of(*runs, feed), self.breaker.area)


class _State(NamedTuple):
    number: int
    """Of the gap at which the next stretch starts."""
    tops: tuple[float, ...]
    """How much of the box is used, in each view."""
    words: int
    """In the box so far, up to two."""
    restart: int
    """The last gap with an insertion that the breaker sees."""


def cheapest(breakers: Sequence[BreakerView], gaps: Gaps) -> list[Insertion] | None:
    """Return what makes the text fit in all of its places, with a `next` only if it takes one."""
    search = _Search([_View(breaker) for breaker in breakers], gaps)
    found = search.run(may_cut=False)
    if found is None and any(gap.next for gap in gaps):
        found = search.run(may_cut=True)
    return found


class _Search:
    def __init__(self, views: list[_View], gaps: Gaps) -> None:
        self._views, self._gaps = views, gaps

    def run(self, *, may_cut: bool) -> list[Insertion] | None:
        first = _State(0, (0.0,) * len(self._views), 0, 0)
        order, last = count(), len(self._gaps) - 1
        waiting: list[tuple[float, int, _State, _State]] = [(0.0, 0, first, first)]
        came_from: dict[_State, _State] = {}
        least: dict[_State, float] = {}
        settled: set[object] = set()
        while waiting:
            cost, _, state, before = heappop(waiting)
            if (outlook := self._outlook(state)) in settled:
                continue
            settled.add(outlook)
            came_from[state] = before
            if state.number == last:
                return self._insertions(state, came_from)
            for step, following in self._steps(state, may_cut):
                if cost + step < least.get(following, cost + step + 1):
                    least[following] = cost + step
                    heappush(waiting, (cost + step, next(order), following, state))
        return None

    def _outlook(self, state: _State) -> object:
        """Return what the rest depends on. Of the breaker's past, only its next break does."""
        if state.restart == state.number:
            return state
        restart, gap = self._gaps[state.restart], self._gaps[state.number]
        places = zip(self._views, restart.offsets, gap.offsets, strict=True)
        ahead = [view.breaker.next_feed(before, at) for view, before, at in places]
        return state[:3], *ahead

    def _steps(self, state: _State, may_cut: bool) -> Iterator[tuple[float, _State]]:
        gaps, (start, tops, words, restart) = self._gaps, state
        first, last = gaps[start], len(gaps) - 1
        places = list(zip(self._views, gaps[restart].offsets, first.offsets, tops, strict=True))
        for number in range(start + 1, last + 1):
            gap = gaps[number]
            cost = ragged = short = 0.0
            below = []
            for (view, before, at, top), end in zip(places, gap.offsets, strict=True):
                placed = view.stretch(before, at, end, gap.is_seen)
                if placed.is_too_wide or (placed.bottom and top + placed.bottom > view.height):
                    break
                cost += placed.cost
                ragged += placed.ragged
                short += placed.short
                below.append(round(top + placed.drop, 6))
            else:
                held = min(words + gap.words - first.words, 2)
                cost, ragged, short = cost / len(tops), ragged / len(tops), short / len(tops)
                if number == last:
                    if held == 2 or not may_cut:
                        yield cost + short, _State(last, (), 0, last)
                    return
                cost += INSERTION + IN_SHARED_TEXT * bool(gap.shared_spot)
                anew = number if gap.is_seen else restart
                if gap.line and all(map(_has_room, self._views, below)):
                    yield cost + ragged + gap.line_price, _State(number, tuple(below), held, anew)
                if may_cut and gap.next and held == 2:
                    price = costs.FURTHER_BOX + gap.cut_price + (ragged if gap.cut_price else 0)
                    yield cost + short + price, _State(number, (0.0,) * len(tops), 0, anew)
                continue
            # More text can help only if it makes the breaker move the word that this gap is in.
            if not placed.is_too_wide or gap.ends_word or gap.game_words == first.game_words:
                return

    def _insertions(self, state: _State, came_from: dict[_State, _State]) -> list[Insertion]:
        insertions = []
        while (state := came_from[state]).number:
            insertions.append(Insertion(self._gaps[state.number], not any(state.tops)))
        return insertions[::-1]


def _unevenness(runs: Sequence[Run]) -> Iterator[bool]:
    """Say of each letter whether it may end a line, or its width depend on its neighbours."""
    for run in runs:
        yield from [bool(run.feed or run.sprite or "\n" in run.text or "@" in run.text)] * len(
            run.text
        )


def _has_room(view: _View, top: float) -> bool:
    return top + 1 <= view.height
