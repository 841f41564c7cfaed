"""The places in a box where a break may be inserted, with what to write there and its price."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from settext.check.fix.breaker_view import BreakerView
from settext.check.fix.edits import Spot, spot_of
from settext.check.fix.uses import Uses
from settext.fonts.segments import boundaries
from settext.layout.clauses import endings
from settext.layout.costs import prices
from settext.layout.passage import SPRITE_LETTER
from settext.markup.source import Span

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
    spot: Spot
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
    shared_spot: Spot | None = None
    """Where it stands, if other boxes show it too."""


Gaps = Sequence[Gap]
"""In order. The first is the start of the box, and the last its end."""


class _Site(NamedTuple):
    offset: int
    span: Span
    is_seen: bool


def gaps_in(views: Sequence[BreakerView], uses: Uses, may_edit: Callable[[Spot], bool]) -> Gaps:
    """Return the gaps of a text that shows in each of these views."""
    sites = [_sites(view) for view in views]
    content = views[0].passage.content
    ends = sorted({0, *(site.offset for site in sites[0].values()), len(content)})
    counted, line_prices, cuts = prices(content, views[0].area.language, ends, {})
    cut_prices, words = cuts(), _words_before(content, ends)
    if counted[-1] - counted[0] > len(content.split()):  # Words that no space divides.
        words = list(counted)

    gaps = [Gap((0,) * len(views), words[0])]
    spaces = [found.end() for found in re.finditer("[ \n]", content)]
    for spot, (offset, span, is_seen) in sites[0].items():
        if not may_edit(spot) or not all(spot in each for each in sites):
            continue
        line, cut = _edits(spot, span, uses)
        number = bisect_left(ends, offset)
        gap = Gap(
            tuple(each[spot].offset for each in sites),
            words[number],
            bisect_right(spaces, offset),
            content[offset - 1] in " \n",
            line,
            cut,
            line_prices.get(number, 0.0),
            cut_prices[number],
            is_seen,
            spot if spot in uses.shared else None,
        )
        if line or cut:
            gaps.append(gap)
    return [*gaps, Gap(tuple(len(view.passage.content) for view in views), words[-1])]


def _words_before(content: str, offsets: list[int]) -> list[int]:
    """Count the words that have ended by each offset. A dash or dots alone are none."""
    ends = [word.end() for word in re.finditer(r"\S+", content) if _LETTER.search(word[0])]
    return [bisect_right(ends, offset) for offset in offsets]


def _sites(view: BreakerView) -> dict[Spot, _Site]:
    """Return, in order, where in the files a command would stand between two words."""
    passage, language = view.passage, view.area.language
    content = passage.content
    breaks = {
        *boundaries(content, "Line", language),
        *(found.start() for found in _DOTS_BEFORE_WORD.finditer(content)),
        *(ending.next for ending in endings(content, language)),
    } - {found.end() for found in _PICTURE_IN_WORD.finditer(content)}
    handovers: dict[int, list[_Site]] = defaultdict(list)
    for offset, mark, is_seen in view.handovers:
        handovers[offset].append(_Site(offset, mark.command, is_seen))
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


def _edits(spot: Spot, span: Span, uses: Uses) -> tuple[Edit | None, Edit | None]:
    """Return how to write a `line` and a `next` at a spot, where they are allowed."""
    text, start = span.source.text, span.start
    is_nested = bisect_left(_bars(text), start) % 2
    line = Edit(spot, "{line{" if is_nested else "|line|") if uses.allows_line(spot) else None
    color = None if is_nested else uses.color_after_next(spot)
    if color is None:
        return line, None
    # `next` resets the colour, so it goes before a command that sets one, or else restates it.
    if color and (setter := _LAST_COLOR.search(text, max(start - _LONGEST_COLOR, 0), start)):
        return line, Edit(spot._replace(offset=spot.offset - len(setter[0])), "|next|")
    return line, Edit(spot, "|next|" + f"|color,{color}|" * bool(color))
