"""Measuring: cuts a passage into fragments, which no line may split, and finds their widths.

Each stretch between two of Unicode's break opportunities is shaped on its own, here and for
drawing alike. So widths can be cached and summed, and a line is drawn as wide as it was measured.
`measure_words` sums whole words, which is enough for most passages, and `measure_letters` gives
the same numbers for any passage from the advance of each letter.

Ruby is a reading, shown small above its base. As in Japanese print, one that is wider than its base
may hang over the kana or punctuation beside it, by up to one of its own letters. The base is spread
over what is left.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, MutableSequence, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from itertools import accumulate, chain, groupby, pairwise
from math import inf
from operator import itemgetter
from typing import Any

from settext.core.errors import UsageError
from settext.core.files import how_to_get
from settext.fonts.font import Font, Sprite, WordCache, boundaries, graphemes
from settext.layout.box import TOLERANCE, Area, Line
from settext.layout.passage import LINE_FEEDS, Feed, Passage, Run, Style

_MAY_BE_OVERHUNG = re.compile("[ぁ-ゖァ-ヺー、。，．「」『』（）]")


def overhang(passage: Passage, start: int, font: Font) -> tuple[float, float]:
    """Return how far a reading reaches before its base and after it, at size 1 and in mid-line."""
    run, end = passage.run_and_end_at(start)
    font = font.variant(run.style.bold, run.style.italic)
    extra = font.ruby_width(run.ruby) - sum(font.advances(run.text))
    if extra <= 0 or not font.scalable:
        return 0.0, 0.0
    text, half = passage.content, font.rounded_down(extra / 2)

    def room(at: int, beyond: int) -> float:
        if at < 0 or not _MAY_BE_OVERHUNG.match(text, at):
            return 0.0
        other = passage.run_at(at)
        sizes = {(each.style.size_x, each.style.size_y) for each in (run, other)}
        if other.ruby or len(sizes) > 1:
            return 0.0
        width, letter = sum(font.advances(text[at])), font.ruby_width("あ")
        if 0 <= beyond < len(text) and passage.run_at(beyond).ruby:
            width = (width - letter / 2) / 2  # Two readings share it, and must not run together.
        return font.rounded_down(max(min(width, letter), 0))

    return min(half, room(start - 1, start - 2)), min(extra - half, room(end, end + 1))


def overhang_in(line: Line, start: int, font: Font) -> tuple[float, float]:
    """As `overhang`, but at a line's edge there is nothing to hang over."""
    before, after = overhang(line.passage, start, font)
    end = line.passage.run_and_end_at(start)[1]
    return before * (start > line.start), after * (end < line.end)


def rubies(passage: Passage) -> Iterator[tuple[int, int, Run]]:
    """Yield each run that has a reading, after its start and end."""
    for run, (start, end) in zip(passage.runs, pairwise(passage.starts), strict=True):
        if run.ruby and run.text:
            yield start, end, run


def in_parts_that_fit(run: Run, area: Area) -> Iterator[Run]:
    """Halve a base that is wider than the box, and its reading with it, until each part fits."""
    text, base = run.text, run.text.strip()
    if base != text:  # Spaces take no room at a line's end, so nothing may stand over them.
        start = text.index(base)
        end = start + len(base)
        yield from [run.cut(0, start)._replace(ruby="")] if start else ()
        yield from in_parts_that_fit(run.cut(start, end), area) if base else ()
        yield from [run.cut(end, len(text))._replace(ruby="")] if text[end:] else ()
    elif not run.ruby or _fits(run, area):
        yield run
    elif inner := _places_to_cut(text, area.language):
        cut, reading = min(inner, key=lambda at: abs(2 * at - len(text))), graphemes(run.ruby)
        share = round(len(reading) * cut / len(text))
        for part, letters in (
            (run.cut(0, cut), reading[:share]),
            (run.cut(cut, len(text)), reading[share:]),
        ):
            yield from in_parts_that_fit(part._replace(ruby="".join(letters).strip()), area)
    else:
        yield _with_shorter_reading(run, area)


def _places_to_cut(text: str, language: str) -> list[int]:
    """Those where a line may end, unless all are far from the middle."""
    breaks = boundaries(text, "Line", language)
    near = [at for at in breaks if len(text) <= 5 * at <= 4 * len(text)]
    return near or boundaries(text, "Character")[:-1]


def _with_shorter_reading(run: Run, area: Area) -> Run:
    """One letter cannot be split, so it gets as much of its reading as there is room for."""
    shown, best = "", run._replace(ruby="")
    for letter in graphemes(run.ruby):
        shown += letter
        if not _fits(longer := run._replace(ruby=f"{shown}…"), area):
            break
        best = longer
    return best


def _fits(run: Run, area: Area) -> bool:
    font = area.font.variant(run.style.bold, run.style.italic)
    widths = font.with_room_for(run.ruby, list(font.advances(run.text)))
    return sum(widths) * run.style.size_x <= area.width + TOLERANCE


_WORD = re.compile(r"(?<![\w\u00ad])[^\W\d_]{6,60}(?![\w\u00ad])")
"""A word with a soft hyphen has had its author's say."""


@lru_cache(maxsize=16)
def dictionary(language: str) -> Any:
    """Return the language's dictionary, or None if its words are not hyphenated."""
    if find_spec("pyphen") is None:
        raise UsageError(f"hyphenate needs settext[hyphenate]; {how_to_get('hyphenate', 'pyphen')}")
    import pyphen

    name = pyphen.language_fallback("en_US" if language == "en" else language)
    return pyphen.Pyphen(lang=name, left=2, right=3) if name else None


def hyphen_points(text: str, language: str) -> Iterator[int]:
    if (patterns := dictionary(language)) is None:
        return
    for word in _WORD.finditer(text):
        if len(word[0].lower()) == len(word[0]):
            # A point with `data` would change the spelling, as in Hungarian and old German.
            yield from (word.start() + at for at in patterns.positions(word[0]) if not at.data)


SOFT_HYPHEN = "\u00ad"
INVISIBLE = re.compile("[\u00ad\u200b]")

_NO_WIDTH = re.compile(f"[\u00ad\u200b{LINE_FEEDS}]")
_INK = re.compile(r"[^\s\u00ad\u200b](?:.*[^\s\u00ad\u200b])?", re.DOTALL)
_SIMPLE_WORD = re.compile(
    r"(?:[“‘\"'(]{,2}[A-Za-zÀ-ÖØ-öø-ɏА-я0-9]+(?:['’][a-z]+)?|\.\.+)"
    r"[.,;:!?]*(?: \.\.+[!?]*)*(?:[”’\"')][.,;]?)?"
).fullmatch
_split_but_before_dots = re.compile(r" (?!\.)").split
_size_and_type = itemgetter(
    *map(Style._fields.index, ("size_x", "size_y", "bold", "italic", "centered"))
)
_PLAIN = _size_and_type(Style())
_PLAIN_FEEDS = None, Feed(1.0)
_NONE: Mapping[int, float] = {}
_LONG_PASSAGE = 1000


@dataclass(slots=True)
class Fragments:
    """Break 0 is the start, and break n the end. Fragment i lies between breaks i and i + 1.

    A line from break i to break j is `rights[j] - lefts[i]` wide.
    """

    starts: Sequence[int]
    """The offset at which a line starts after each break."""
    ends: Sequence[int]
    """The offset at which a line ends at each break, with its trailing spaces."""
    lefts: Sequence[float]
    rights: Sequence[float]
    heights: Sequence[float]
    """Of each fragment, in lines. Empty if all are 1, and no gap has any height."""
    gaps: Mapping[int, float]
    """The breaks that the author forces, each with the room that is left blank below it."""
    hyphens: Mapping[int, float]
    """The breaks that show a hyphen, each with its width."""
    are_words: bool = False
    """Whether it is known that each fragment is one word, with a space after it."""

    def reach(self, start: int, width: float) -> int:
        """Return the furthest break that a line from this one can end at."""
        return max(bisect_right(self.rights, self.lefts[start] + width + TOLERANCE) - 1, start + 1)

    def height(self, start: int, end: int) -> float:
        return max(self.heights[start:end]) if self.heights else 1.0


def measure_words(passage: Passage, area: Area) -> Fragments | None:
    """Measure lines of plain words at size 1, each of which fits the box. Else return None."""
    for _, style, _, sprite, ruby, feed in passage.runs:
        if sprite or ruby or feed not in _PLAIN_FEEDS or _size_and_type(style) != _PLAIN:
            return None
    text, room = passage.content, area.width
    # Text without spaces is one long word, which is no use to remember.
    if (" " in text or text.isascii()) and not ("\n" in text or "-" in text or "—" in text):
        words = _split_but_before_dots(text) if " ." in text else text.split(" ")
        simple, space = _simple_widths(area.font)
        widths = [*map(simple, words)]
        width = sum(widths) - space
        if width <= room:  # It fits on a line, so its breaks do not matter.
            ends, edges = [0, len(text)], (0.0, width)
            return Fragments(ends, ends, edges, edges, (), _NONE, _NONE)
        if width < inf:  # Its spaces are its only break opportunities.
            ends, lefts, rights = [end := 0], [left := 0.0], [right := -space]
            for word in words:
                ends.append(end := end + len(word) + 1)
            ends[-1] -= 1
            for width in widths:
                if width > room:
                    return None
                lefts.append(left := left + width)
                rights.append(right := right + width)
            return Fragments(ends, ends, lefts, rights, (), _NONE, _NONE, True)
    return _measure_by_unicode(text, area)


def _measure_by_unicode(text: str, area: Area) -> Fragments | None:
    lines, font, room = text.split("\n"), area.font, area.width
    # What is unprintable here: soft hyphens, and every other kind of space.
    if not (min(lines)[:1] > " " and all(map(str.isprintable, lines))):
        return None
    starts: MutableSequence[int] = [start := 0, *boundaries(text, "Line", area.language)]
    lefts: MutableSequence[float] = [left := 0.0]
    rights: MutableSequence[float] = [0.0]
    # The garbage collector visits every item of a list. `best` reads too many for an array to pay.
    if len(starts) > _LONG_PASSAGE and area.breaking == "greedy":
        starts, lefts, rights = array("i", starts), array("d", lefts), array("d", rights)
    ends, gaps, feed = starts[:] if lines[1:] else starts, {}, -1
    for line in lines[:-1]:
        feed += len(line) + 1
        number = bisect_right(starts, feed)
        ends[number], gaps[number] = feed, 0.0
    if " " in text or gaps:
        of_piece = _piece_widths(font)
        for end in starts[1:]:
            ink, spaced = of_piece(text[start : (start := end)])
            if ink > room:
                return None
            rights.append(left + ink)
            if gaps and len(lefts) in gaps:
                spaced += room + 1  # So that no line reaches across.
            lefts.append(left := left + spaced)
    else:
        of_word, rights = font.ink_widths.__getitem__, lefts
        for end in starts[1:]:
            if (ink := of_word(text[start : (start := end)])) > room:
                return None
            lefts.append(left := left + ink)
    return Fragments(starts, ends, lefts, rights, (), gaps, _NONE)


@lru_cache(maxsize=16)
def _simple_widths(font: Font) -> tuple[Callable[[str], float], float]:
    """Of a word and its space, infinite unless it surely breaks there alone; and of a space."""

    def measure(word: str) -> float:
        is_simple = (word.isascii() and word.rstrip(".,!?").isalpha()) or _SIMPLE_WORD(word)
        return font.word_width(word) if is_simple else inf

    return WordCache(measure).__getitem__, font.word_width("")


@lru_cache(maxsize=16)
def _piece_widths(font: Font) -> Callable[[str], tuple[float, float]]:
    """Of words without the spaces after them, and with those."""
    simple, space = _simple_widths(font)

    def measure(piece: str) -> tuple[float, float]:
        word = piece.rstrip(" \n")
        ink = (width if (width := simple(word)) < inf else font.word_width(word)) - space
        return ink, ink + piece.count(" ", len(word)) * space

    return WordCache(measure).__getitem__


def measure_letters(passage: Passage, area: Area, start: int = 0, pen: int = 0) -> Fragments:
    """Measure any passage from `start` on, with no break before `pen`."""
    return _Cutter(passage, area, pen).cut(start)


class _Cutter:
    def __init__(self, passage: Passage, area: Area, pen: int) -> None:
        self._passage, self._text, self._area, self._pen = passage, passage.content, area, pen
        self._breaks = boundaries(passage.content, "Line", area.language)
        self._x = list(accumulate(advances(passage, area, self._breaks), initial=0.0))
        self._before: dict[int, float] = {}
        self._after: dict[int, float] = {}
        """By offset, what a line needs for a reading's overhang if it starts or ends there."""
        self._inside_ruby: set[int] = set()
        for start, end, run in rubies(passage):
            sides = overhang(passage, start, area.font)
            self._before[start], self._after[end] = (side * run.style.size_x for side in sides)
            self._inside_ruby.update(range(start + 1, end))
        self._shift = 0.0
        self._starts: list[int] = []
        self._lefts: list[float] = []
        self._ends, self._rights = [0], [0.0]
        self._heights: list[float] = []
        self._gaps: dict[int, float] = {}
        self._hyphens: dict[int, float] = {}

    def cut(self, start: int) -> Fragments:
        text, area = self._text, self._area
        points = set(hyphen_points(text, area.language)) if area.hyphenate else set()
        breaks = points.union(self._breaks) - self._inside_ruby
        first = max(start + 1, self._pen)
        line_start: int | None = start
        feeds: list[Run] = []
        for begin, end in pairwise([start, *sorted(each for each in breaks if each >= first)]):
            is_forced = text[end - 1] in LINE_FEEDS
            if ink := _INK.search(text, begin, end):
                if feeds:
                    self._note_feeds(feeds)
                is_soft = text[ink.end() : end] == SOFT_HYPHEN and end < len(text)
                is_hyphenated = is_soft or end in points
                begin = begin if line_start is None else line_start
                self._add(begin, ink.start(), ink.end(), is_hyphenated)
                line_start, feeds = None, []
            if line_start is None:
                self._ends[-1] = end - is_forced
            if is_forced:
                feeds.append(self._passage.run_at(end - 1))
                line_start = end
        fields = self._starts, self._ends, self._lefts, self._rights
        return Fragments(*fields, self._heights, self._gaps, self._hyphens)

    def _note_feeds(self, feeds: list[Run]) -> None:
        is_first = not self._starts
        # A line feed in the text is dropped at the start of a box, and a command is not.
        feeds = [run for run in feeds if run.feed or not is_first]
        if feeds:
            down = sum(run.style.size_y * _spacing(run) for run in feeds)
            self._gaps[len(self._starts)] = max(down - feeds[0].style.size_y * (not is_first), 0.0)
            self._shift += self._area.width + 1  # So that no line reaches across.

    def _add(self, start: int, ink_start: int, ink_end: int, is_hyphenated: bool) -> None:
        width, room = self._width(start, ink_end), self._area.width + TOLERANCE
        if width > room:
            if start >= self._pen:
                start = ink_start  # The word matters more than the spaces before it.
            for end in self._splits(start, ink_end) if self._width(start, ink_end) > room else ():
                self._append(start, end, 0.0)
                start = end
            width = self._width(start, ink_end)
        run = self._passage.run_at(ink_end - 1) if is_hyphenated else None
        hyphen = self._area.hyphen_width(run.style) if run else 0.0
        self._append(start, ink_end, hyphen if width + hyphen <= room else 0.0)

    def _width(self, start: int, end: int) -> float:
        return self._x[end] + self._after.get(end, 0) - self._x[start] + self._before.get(start, 0)

    def _splits(self, start: int, end: int) -> Iterator[int]:
        """Yield where to split a word that is wider than the box, between graphemes."""
        room = self._area.width + TOLERANCE
        if start < self._pen < end:
            yield (start := self._pen)
        ends = (start + each for each in boundaries(self._text[start:end], "Character"))
        offsets = [each for each in ends if each not in self._inside_ruby]
        for before, after in pairwise(offsets):
            if self._width(start, after) > room and self._text[before] != " ":
                yield (start := before)

    def _append(self, start: int, end: int, hyphen: float) -> None:
        text, index = self._text, len(self._starts)
        ink_end = start + len(text[start:end].rstrip())
        left = self._x[start] + self._shift - self._before.get(start, 0)
        right = self._x[ink_end] + self._shift + hyphen + self._after.get(ink_end, 0)
        height = self._height(start, end)
        if index in self._hyphens and right < self._rights[-1]:
            # These letters are narrower than the hyphen that would stand in for them.
            del self._hyphens[index], self._ends[-1], self._rights[-1]
            self._heights[-1] = max(self._heights[-1], height)
        else:
            self._starts.append(start)
            self._lefts.append(left)
            self._heights.append(height)
        self._ends.append(end)
        self._rights.append(right)
        if hyphen:
            self._hyphens[len(self._starts)] = hyphen

    def _height(self, start: int, end: int) -> float:
        run, run_end = self._passage.run_and_end_at(start)
        if end <= run_end and not (run.ruby or self._text[start].isspace()):
            return float(run.style.size_y)
        font, leading = self._area.font, self._area.leading
        sizes = (
            run.style.size_y * (font.ruby_height(run.text, run.ruby, leading) if run.ruby else 1)
            for run in self._passage.runs_between(start, end)
            if not run.text.isspace()
        )
        return min(max(sizes, default=1.0), self._area.tallest)


def _spacing(run: Run) -> float:
    return 1.0 if run.feed is None or run.feed.spacing is None else max(run.feed.spacing, 0.0)


def advances(passage: Passage, area: Area, breaks: Sequence[int] = ()) -> list[float]:
    """Return an advance for each code point. Text is shaped across changes of colour and effect."""
    text, font = passage.content, area.font
    breaks = breaks or boundaries(text, "Line", area.language)
    result: list[float] = []
    for (scale, bold, italic, sprite, _), group in groupby(passage.runs, shaping_key):
        start, face, runs = len(result), font.variant(bold, italic), list(group)
        end = start + sum([len(run.text) for run in runs])
        if sprite:
            widths = [_sprite_width(sprite, area)] * (end - start)
        else:
            inner = breaks[bisect_right(breaks, start) : bisect_left(breaks, end)]
            pieces = (text[a:b] for a, b in pairwise([start, *inner, end]))
            widths = list(chain.from_iterable(map(_piece_advances(face).__getitem__, pieces)))
        if runs[0].ruby and widths:
            widths = face.with_room_for(runs[0].ruby, widths, sum(overhang(passage, start, font)))
        result += widths if scale == 1 else [width * scale for width in widths]
    return result


def _sprite_width(sprite: Sprite, area: Area) -> float:
    own = dict(area.icon_widths).get(sprite.name) if sprite.kind == "icon" else None
    return own * area.font.usable_size(abs(sprite.scale)) if own else area.font.sprite_width(sprite)


def shaping_key(run: Run) -> tuple[float, bool, bool, Sprite | None, object]:
    """A run with a reading is equal to no other."""
    return run.style.size_x, run.style.bold, run.style.italic, run.sprite, run.ruby and object()


@lru_cache(maxsize=16)
def _piece_advances(font: Font) -> WordCache[Sequence[float]]:
    def measure(piece: str) -> Sequence[float]:
        if piece.isprintable():
            return font.advances(piece)
        visible = iter(font.advances(_NO_WIDTH.sub("", piece)))
        return [0.0 if _NO_WIDTH.match(letter) else next(visible) for letter in piece]

    return WordCache(measure)
