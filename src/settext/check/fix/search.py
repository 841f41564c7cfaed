"""Finds the cheapest insertions that make a box fit, through the game's own breaker and pen.

After an inserted break both start afresh, so the stretch between two insertions is broken and
placed on its own. What the rest costs then depends only on the gap that it starts at and on how
much of the box is used. Each such state is settled once, the cheapest first, and a stretch is no
longer than a box, so the time is linear in the text's length.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from itertools import accumulate, count
from typing import NamedTuple

from settext.bugfables.typesetter import Pen, advances
from settext.check.fix.breaker_view import BreakerView
from settext.check.fix.uses import Allowed, FileOffset, Uses, spot_of
from settext.core.lists import grouped
from settext.core.source import Span, new_tuple
from settext.fonts.font import boundaries
from settext.layout import breaking
from settext.layout.box import Box
from settext.layout.breaking import endings, prices
from settext.layout.passage import SPRITE_LETTER, Feed, Passage, Run, Style

_DOTS_BEFORE_WORD = re.compile(r"(?<= )[.…]+\w")
_SPACED_LETTER = r"[^\W\u0e00-\u0eff\u3000-\u9fff]"
_PICTURE_IN_WORD = re.compile(
    f"{SPRITE_LETTER}(?={_SPACED_LETTER})|{_SPACED_LETTER}(?={SPRITE_LETTER})"
)
_SPACES = re.compile(r"[ \n]*")
_LETTER = re.compile(rf"\w|{SPRITE_LETTER}")
_LAST_COLOR = re.compile(r"\|color,\d+\|\Z")
_LONGEST_COLOR = 12


class Edit(NamedTuple):
    spot: FileOffset
    markup: str


class Gap(NamedTuple):
    offsets: tuple[int, ...]
    """In each view of the box."""
    words: int
    """How many stand before it."""
    game_words: int = 0
    """The same, counting as the breaker does: by spaces."""
    ends_word: bool = True
    line: Edit | None = None
    next: Edit | None = None
    line_price: float = 0.0
    cut_price: float = 0.0
    is_seen: bool = True
    """Whether the breaker would see the insertion."""
    shared_spot: FileOffset | None = None
    """Where it stands, if other boxes show it too."""


Gaps = Sequence[Gap]
"""In order. The first is the start of the box, and the last its end."""


class _Site(NamedTuple):
    offset: int
    span: Span
    is_seen: bool


def gaps_in(
    views: Sequence[BreakerView], uses: Uses, may_edit: Callable[[FileOffset], bool]
) -> Gaps:
    """Return the gaps of a text that shows in each of these views."""
    sites = [_sites(view) for view in views]
    content = views[0].passage.content
    ends = sorted({0, *(site.offset for site in sites[0].values()), len(content)})
    priced = prices(content, views[0].area.language, ends, ())
    counted, cut_prices, words = priced.words, priced.cuts(), _words_before(content, ends)
    if counted[-1] - counted[0] > len(content.split()):  # Words that no space divides.
        words = list(counted)

    gaps = [Gap((0,) * len(views), words[0])]
    spaces = [found.end() for found in re.finditer("[ \n]", content)]
    for spot, (offset, span, is_seen) in sites[0].items():
        if not may_edit(spot) or not all(spot in each for each in sites):
            continue
        allowed = uses.allowed(spot)
        line, cut = _edits(spot, span, allowed)
        number = bisect_left(ends, offset)
        gap = Gap(
            tuple(each[spot].offset for each in sites),
            words[number],
            bisect_right(spaces, offset),
            content[offset - 1] in " \n",
            line,
            cut,
            priced.line_ends[number],
            cut_prices[number],
            is_seen,
            spot if allowed.is_shared else None,
        )
        if line or cut:
            gaps.append(gap)
    return [*gaps, Gap(tuple(len(view.passage.content) for view in views), words[-1])]


def _words_before(content: str, offsets: list[int]) -> list[int]:
    """Count the words that have ended by each offset. A dash or dots alone are none."""
    ends = [word.end() for word in re.finditer(r"\S+", content) if _LETTER.search(word[0])]
    return [bisect_right(ends, offset) for offset in offsets]


def _sites(view: BreakerView) -> dict[FileOffset, _Site]:
    """Return, in order, where in the files a command would stand between two words."""
    passage, language = view.passage, view.area.language
    content = passage.content
    breaks = {
        *boundaries(content, "Line", language),
        *(found.start() for found in _DOTS_BEFORE_WORD.finditer(content)),
        *(ending.next for ending in endings(content, language)),
    } - {found.end() for found in _PICTURE_IN_WORD.finditer(content)}
    commands = (_Site(offset, mark.command, is_seen) for offset, mark, is_seen in view.handovers)
    handovers = grouped(commands, lambda it: it.offset)
    sites: list[_Site] = []
    # A break stands right before its word, so that no line starts with a space.
    for offset in sorted({_after_spaces(content, each) for each in breaks} - {0, len(content)}):
        sites += handovers.get(offset, ())
        index = bisect_right(passage.starts, offset) - 1
        span, into = passage.runs[index].span, offset - passage.starts[index]
        is_inside_value = span.pinned and (into > 0 or passage.runs[index - 1].span == span)
        if not is_inside_value:
            sites.append(_Site(offset, span.shifted(into), view.seen[index]))
    # What is inserted in a line that the box calls twice would show twice.
    spots = [spot_of(site.span) for site in sites]
    times = Counter(spots)
    return {spot: site for spot, site in zip(spots, sites, strict=True) if times[spot] == 1}


def _after_spaces(content: str, offset: int) -> int:
    spaces = _SPACES.match(content, offset)
    return spaces.end() if spaces else offset


@lru_cache(maxsize=16)
def _bars(text: str) -> list[int]:
    return [bar.start() for bar in re.finditer(r"\|", text)]


def _edits(spot: FileOffset, span: Span, allowed: Allowed) -> tuple[Edit | None, Edit | None]:
    """Return how to write a `line` and a `next` at a spot, where they are allowed."""
    text, start = span.source.text, span.start
    is_nested = bisect_left(_bars(text), start) % 2
    line = Edit(spot, "{line{" if is_nested else "|line|") if allowed.line else None
    if is_nested or not allowed.next:
        return line, None
    color = allowed.color
    # `next` resets the colour, so it goes before a command that sets one, or else restates it.
    if color and (setter := _LAST_COLOR.search(text, max(start - _LONGEST_COLOR, 0), start)):
        return line, Edit(spot._replace(offset=spot.offset - len(setter[0])), "|next|")
    return line, Edit(spot, "|next|" + f"|color,{color}|" * bool(color))


INSERTION = 45.0
"""Dearer than any ragged line, yet a further box at a comma still beats a cut in mid-clause."""
IN_SHARED_TEXT = 100.0
"""On top of that, where other boxes would change too."""

_LINE = Feed(1.0)
_ONE_WORD = re.compile(r"\s*\S+\s*")


class _PlacedText(NamedTuple):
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
        self._pieces: dict[tuple[int, int], _PlacedText] = {}
        self._stretches: dict[tuple[int, int, int, bool], _PlacedText] = {}
        self._drops: dict[Style, float] = {}
        runs, area = breaker.passage.runs, breaker.area
        widths = (each for run in runs for each in advances(run, area))
        self._x = list(accumulate(widths, initial=0.0))
        uneven: list[bool] = []  # It may end a line, or its width depend on its neighbours.
        for run in runs:
            is_uneven = bool(run.feed or run.sprite or "\n" in run.text or "@" in run.text)
            uneven += [is_uneven] * len(run.text)
        self._uneven = list(accumulate(uneven, initial=0))
        """How many letters before each offset need the pen."""

    def has_room(self, top: float) -> bool:
        return top + 1 <= self.height

    def stretch(self, restart: int, start: int, end: int, is_seen: bool) -> _PlacedText:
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
                    _PlacedText, (top + bottom, top + drop, is_too_wide, cost, ragged, short)
                )
            self._stretches[key] = known
        return known

    def _piece(self, start: int, end: int) -> _PlacedText:
        if (known := self._pieces.get((start, end))) is None:
            known = self._pieces[start, end] = self._place(start, end)
        return known

    def _place(self, start: int, end: int) -> _PlacedText:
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
                return _PlacedText(0.0, pen.top, False, 0.0, breaking.RAGGED, 0.0)
            text, width, drop = lines[-1].text, lines[-1].width, pen.top
            bottom, rows = max(line.bottom for line in lines), len(lines)
            is_too_wide = any(map(Box((), area).excess_width, lines))
        empty = 1 - width / area.box_width
        is_short = empty > 1 - breaking.SHORT and _ONE_WORD.fullmatch(text)
        # The lines that the author ended are as the author wants them.
        is_authors = rows > 1 or passage.content[start - 1 : start] in "\n"
        short = breaking.SHORT_LAST_LINE if is_short and not is_authors else 0.0
        ragged = breaking.RAGGED * empty * empty
        return new_tuple(_PlacedText, (bottom, drop, is_too_wide, 0.0, ragged, short))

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


def cheapest(breakers: Sequence[BreakerView], gaps: Gaps) -> dict[Edit, Gap] | None:
    """Return what makes the text fit in all of its places, with a `next` only if it takes one."""
    search = _InsertionSearch([_View(breaker) for breaker in breakers], gaps)
    found = search.run(may_cut=False)
    if found is None and any(gap.next for gap in gaps):
        found = search.run(may_cut=True)
    return found


class _InsertionSearch:
    def __init__(self, views: list[_View], gaps: Gaps) -> None:
        self._views, self._gaps = views, gaps

    def run(self, *, may_cut: bool) -> dict[Edit, Gap] | None:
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
                if gap.line and all(map(_View.has_room, self._views, below)):
                    yield cost + ragged + gap.line_price, _State(number, tuple(below), held, anew)
                if may_cut and gap.next and held == 2:
                    price = breaking.FURTHER_BOX + gap.cut_price + (ragged if gap.cut_price else 0)
                    yield cost + short + price, _State(number, (0.0,) * len(tops), 0, anew)
                continue
            # More text can help only if it makes the breaker move the word that this gap is in.
            if not placed.is_too_wide or gap.ends_word or gap.game_words == first.game_words:
                return

    def _insertions(self, state: _State, came_from: dict[_State, _State]) -> dict[Edit, Gap]:
        edits = {}
        while (state := came_from[state]).number:
            gap = self._gaps[state.number]
            if edit := gap.line if any(state.tops) else gap.next:
                edits[edit] = gap
        return edits
