"""The breakers of `fit`, `best` and `greedy`, and what a break costs.

`endings` finds where sentences and clauses end, which is where a box is best cut and where a reader
pauses. `prices` turns those into numbers, and the breakers see nothing else of the text.

The cost of the rest of a text depends only on the break that it starts at and on how much of the
box is used. So each such state is worked out once, and the time is linear in the text's length.
Most states are never looked at: lines are tried from the longest down, and one is passed over if
it and the cuts that it makes unavoidable already cost more than the best so far.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, inf

from settext.core.languages import UNSPACED
from settext.fonts.font import boundaries
from settext.layout.box import TOLERANCE
from settext.layout.measure import Fragments

_FULL_STOPS = ".…"
_STOPS = "!?‼⁉؟۔।॥։።។။"
_COMMAS = ",;:،؛"
_WIDE_STOPS = "。！？．｡"
_WIDE_COMMAS = "、，；：､"
_CLOSERS = "(?:[\"'”’“»«›‹)\\]}」』）】〉》*~]|[ \u00a0\u202f][»›](?!\\w))*+"

# Most marks count only before a space, which leaves out 3.75 and 1,000. Scripts without spaces, and
# dashes, have marks that need none.
_MARK = f"[{_FULL_STOPS}{_STOPS}{_COMMAS}{_WIDE_STOPS}{_WIDE_COMMAS}—–-]"
_ENDING = re.compile(f"({_MARK}{_MARK}*+)({_CLOSERS})(\\s*+)")  # `re` seeks a lone mark faster.
_NEEDS_NO_SPACE = frozenset(f"{_WIDE_STOPS}{_WIDE_COMMAS}—…")
_ANY_STOP = re.compile(f"[{_FULL_STOPS}{_STOPS}{_WIDE_STOPS}]")
_CONTEXT = 40
_GOES_ON = re.compile("[a-z0-9]")
_ENDS_SENTENCE = frozenset(_STOPS + _WIDE_STOPS)
# ICU knows many abbreviations, and lets these titles and single initials through.
_TITLE = re.compile(
    r"(?<![\w'’.])(?:Dr|Drs|Mr|Mrs|Ms|Prof|St|Sr|Sra|Dra|Mme|Mlle|Hr|Fr|vs|[B-HJ-ZА-ЮЁ])$"
)
# One of several single letters with a dot each: z. B., т. е., J. A. Smith.
_LETTER = "[A-Za-zÀ-žΑ-ωЁ-џ]"
_INITIALS = re.compile(
    rf"(?<=(?<![\w'’]){_LETTER})\.\s?{_LETTER}\.|(?<=(?<![\w'’]){_LETTER}\.\s{_LETTER})\."
)


@dataclass(slots=True)
class Ending:
    end: int
    """Just after the mark, and the quotes and brackets that close with it."""
    next: int
    """After the spaces that follow."""
    is_sentence: bool


def last_sentence_end(text: str, language: str, ends: Sequence[int], first: int, last: int) -> int:
    """Return the last of these breaks that ends a sentence, or else `last`."""
    start, end, found = ends[first - 1], ends[last], None
    if stop := _ANY_STOP.search(text, start, end):
        offset = max(start - _CONTEXT, 0)
        start = max(text.rfind(" ", start, stop.start()), start)  # Only clauses end before that.
        for each in endings(text[offset : end + _CONTEXT], language, start - offset, end - offset):
            found = each if each.is_sentence else found
    number = bisect_right(ends, found.next + offset, first, last + 1) - 1 if found else 0
    return number if found and number >= first and ends[number] >= found.end + offset else last


def endings(text: str, language: str, first: int = 0, last: float = inf) -> Iterator[Ending]:
    """Yield the ends of sentences and clauses, but for the end of the text."""
    sentences: list[int] = []
    for found in _ENDING.finditer(text, first):
        marks, start, end, after = found[1], found.start(), found.end(2), found.end()
        if after == len(text) or start >= last:
            return
        if marks == "-" and not (found[3] and text[start - 1 : start] == " "):
            continue  # A hyphen, as opposed to a dash.
        if not found[3]:
            # With no space between, a quote may as well open what follows.
            end = after = found.end(1) + len(found[2].rstrip("“«‹\"'*"))
            is_trailing_off = marks.endswith(("..", "--")) or marks[-1] in _NEEDS_NO_SPACE
            if not (is_trailing_off or (marks[-1] in "!?" and not _GOES_ON.match(text, after))):
                continue
        if not start or (marks[0] in _FULL_STOPS and not found[3] and text[start - 1].isspace()):
            continue  # Dots that lead into a word.
        if marks == ".":
            # To ICU a line feed ends a sentence; to a reader it does not.
            sentences = sentences or boundaries(text.replace("\n", " "), "Sentence", language)
            is_end = sentences[bisect_left(sentences, start + 1)] <= after
            is_title = _TITLE.search(text, max(start - 5, 0), start)
            if is_end and not (is_title or _INITIALS.match(text, start)):
                yield Ending(end, after, True)
        elif marks[-1] in _FULL_STOPS:
            yield Ending(end, after, not text[after].islower())
        else:
            yield Ending(end, after, marks[-1] in _ENDS_SENTENCE)


ONE_WORD_BOX = 1000.0
"""A cut leaves a box with a single word."""
CUT_IN_CLAUSE = 200.0
"""The player must press a key in mid-thought. Dearer than a further box that avoids it."""
FURTHER_BOX = 100.0
CUT_AT_COMMA = 50.0
"""A cut at a sentence's end costs nothing beyond the box."""
SHORT_LAST_LINE = 25.0
"""A box or paragraph ends in a line of one word, under `SHORT` of the width."""
STRANDED_LETTER = 25.0
"""A one-letter word ends a line, in a language that frowns on it."""
RAGGED = 20.0
"""Times the square of the share of a line that is left empty. A last line is free."""
INSIDE_WORD = 15.0
"""A line ends inside a Japanese or Chinese word."""
BEFORE_PARTICLE = 3.0
"""A line starts with the kana that end a Japanese phrase."""
HYPHEN = 2.0
"""Worth it where it fills a line that would be a third empty."""
CUT_IN_WORD = 20.0
"""A cut pays this many times what a line's end would at the same place."""

SHORT = 0.25

_FROWN_ON_ONE_LETTER = {"be", "bg", "cs", "hr", "pl", "ru", "sk", "sl", "sr", "uk"}
_ONE_LETTER_WORD = re.compile(r"(?<![^\s(«„“\"])[^\W\d_] +")
# Compiled on first use, since its ranges would add 2 ms to every start.
_UNSPACED = rf"[{UNSPACED}\u3000-\u30fb\uff00-\uffef]"


@dataclass(slots=True)
class Prices:
    """What each of a text's breaks costs, by its number."""

    words: Sequence[int]
    """How many words have ended by then."""
    line_ends: Sequence[float]
    """Beyond raggedness."""
    cuts: Callable[[], Sequence[float]]
    """Beyond the further box. Worked out on demand, since most passages need no cut."""


def prices(
    text: str, language: str, ends: Sequence[int], hyphens: Iterable[int], are_words: bool = False
) -> Prices:
    """Price the breaks at these offsets, the first of which is the start of the text."""
    line_ends = [0.0] * len(ends)
    words: Sequence[int]
    if are_words:
        words = range(len(ends))
    elif not text.isascii() and re.search(_UNSPACED, text):
        word_ends, words = set(boundaries(text, "Word", language)), [count := 0]
        for end in ends[1:-1]:
            if end not in word_ends:
                line_ends[len(words)] = INSIDE_WORD
            elif "ぁ" <= text[end] <= "ゖ" and text[end - 1].isalnum():
                line_ends[len(words)] = BEFORE_PARTICLE
            else:
                count += 1
            words.append(count)
        words.append(count + 1)
    else:
        words = [count := 0]
        for end in ends[1:-1]:
            words.append(count := count + (text[end - 1].isspace() or text[end].isspace()))
        words.append(count + 1)
    for number in hyphens:
        line_ends[number] = HYPHEN
    if language[:2] in _FROWN_ON_ONE_LETTER:
        stranded = {found.end() for found in _ONE_LETTER_WORD.finditer(text)}
        for number, end in enumerate(ends):
            line_ends[number] = STRANDED_LETTER if end in stranded else line_ends[number]
    return Prices(words, line_ends, partial(_cut_prices, text, language, ends, line_ends))


def _cut_prices(
    text: str, language: str, ends: Sequence[int], of_lines: list[float]
) -> list[float]:
    cuts = [CUT_IN_CLAUSE + CUT_IN_WORD * price for price in of_lines]
    for each in endings(text, language):
        for number in range(bisect_left(ends, each.end), bisect_right(ends, each.next)):
            cuts[number] = 0.0 if each.is_sentence else CUT_AT_COMMA
    return cuts


MOST_BLANK_LINES = 30
"""That stand in a box as lines of their own. A taller gap is only room."""

STEPS_PER_LINE = 40

Plan = Iterable[list[int]]
"""For each box, the breaks at which its lines end."""


@dataclass(slots=True)
class Space:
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
    lefts, rights, heights = fragments.lefts, fragments.rights, fragments.heights
    height, top = space.height, space.top
    last, room, tallest = len(rights) - 1, space.width + TOLERANCE, height + space.slack + TOLERANCE
    box: list[int] = []
    # For each line of the box, blank ones too: the break that it starts at.
    line_starts = [0] * min(space.lines, height)
    start = blank = 0
    while start < last:
        end = bisect_right(rights, lefts[start] + room, start + 2) - 1
        bottom = top + 1.0
        if heights:
            gap = fragments.gaps.get(start, 0.0) if box else 0.0
            bottom, blank = top + gap + max(heights[start:end]), blank_lines(gap)
        if bottom <= tallest and len(line_starts) + blank < height:
            box.append(end)
            line_starts.append(start)
            if blank:
                line_starts += [start] * blank
            start, top = end, bottom
            continue
        if box:
            cut = sentence_end(line_starts[(len(line_starts) - 1) // 2] + 1, start)
            if cut < start:
                box[bisect_left(box, cut) :], start = [cut], cut
        yield box
        box, line_starts, top = [], [], 0.0
    yield box


TALLEST_SEARCHED = 12
"""The search grows with a box's lines, so taller boxes are cut first and broken afterwards."""

_DEEPEST_CALLS = 200

_State = tuple[int, int, int]
"""A break, and the height (in steps) and the number of the lines above it in its box."""

_Way = tuple[float, int, "_Way | None", bool]
"""The cost from a state on, where its line ends, the way on from there, and whether that is cut."""

_NO_WAY: _Way = inf, 0, None, False


def best(fragments: Fragments, space: Space, prices: Prices) -> Plan:
    height, top, last = space.height, space.top, len(fragments.rights) - 1
    is_plain = height > 1 and not (fragments.heights or top)
    if is_plain and (end := _best_of_two_lines(fragments, space.width, prices)):
        return [[end, last]]
    if height <= TALLEST_SEARCHED:
        return _Search(fragments, space, prices, last, True).plan(0)
    cuts = prices.cuts()

    def last_free_cut(first: int, last: int) -> int:
        return next((at for at in range(last, first - 1, -1) if not cuts[at]), last)

    plan, start = list(greedy(fragments, space, last_free_cut)), 0
    for box in filter(None, plan):
        [better] = _Search(fragments, space, prices, box[-1], False).plan(start)
        room = max(height + space.slack - top, _height(fragments, start, box))
        if len(better) <= len(box) and _height(fragments, start, better) <= room + TOLERANCE:
            box[:] = better
        start, top = box[-1], 0.0
    return plan


def _best_of_two_lines(fragments: Fragments, width: float, prices: Prices) -> int | None:
    """Most passages need two lines. Return where the first ends, unless more may cost less."""
    lefts, rights = fragments.lefts, fragments.rights
    end, last = bisect_right(rights, lefts[0] + width + TOLERANCE, 2) - 1, len(rights) - 1
    least, chosen = inf, None
    while 0 < end < last:
        empty = 1.0 - (rights[end] - lefts[0]) / width
        ragged = RAGGED * empty * empty
        if least <= ragged:
            break
        if (cost := ragged + prices.line_ends[end]) < least:
            if (second := rights[last] - lefts[end]) > width:
                return None
            if second < SHORT * width and prices.words[last - 1] == prices.words[end]:
                cost += SHORT_LAST_LINE
            elif cost == ragged:  # Every shorter line is more ragged.
                return end
            if cost < least:
                least, chosen = cost, end
        end -= 1
    return chosen if least <= FURTHER_BOX else None


def _height(fragments: Fragments, start: int, ends: list[int]) -> float:
    gaps = sum(fragments.gaps.get(end, 0.0) for end in ends[:-1])
    return gaps + sum(map(fragments.height, [start, *ends], ends))


class _Search:
    """Up to the break `last`. With no bottom, all goes in one box."""

    def __init__(
        self, fragments: Fragments, space: Space, prices: Prices, last: int, has_bottom: bool
    ) -> None:
        self.fragments, self.space, self.prices = fragments, space, prices
        self.last, self.has_bottom = last, has_bottom
        self.known: dict[_State, _Way] = {}
        self.cuts: Sequence[float] = ()
        self.floors: Sequence[float] = ()
        """The least that a cut at each break costs, with the boxes and cuts that must follow."""
        lefts, rights, words = fragments.lefts, fragments.rights, prices.words
        self.last_line = bisect_left(lefts, rights[last] - space.width, 0, last - 1)
        self.last_word = 0 if fragments.heights else bisect_left(words, words[last - 1])
        """From a break between these the rest is one line of several words, which costs nothing."""
        self.reaches = reaches = [last]
        """The earliest break from which 0, 1, 2... of a box's lines can reach the last."""
        room = space.width + 2 * TOLERANCE
        for _ in range(space.height if has_bottom else 0):
            last = last and bisect_left(lefts, rights[last] - room, 0, last - 1)
            reaches.append(last)

    def plan(self, first: int) -> Plan:
        if self.last - first > _DEEPEST_CALLS:
            for start in range(self.last - 1, first, -1):
                self._way_from((start, 0, 0 if self.has_bottom else 1))
        box: list[int] = []
        space, plan, state = self.space, [box], (first, 0, 0)
        if space.top and self.has_bottom:
            state = first, _steps(space.top, space.steps), space.lines
        way: _Way | None = self._way_from(state) if space.lines < space.height else _NO_WAY
        if way is _NO_WAY:  # Not even one line fits under what the box holds.
            way = self._way_from((first, 0, 0))
            plan.append(box := [])
        while way:
            _, end, way, is_cut = way
            box.append(end)
            if is_cut:
                plan.append(box := [])
        return plan

    def _price_cuts(self) -> Sequence[float]:
        self.cuts = self.prices.cuts()
        self.floors = floors = [cut + FURTHER_BOX for cut in self.cuts]
        for start in range(self.reaches[-1] - 1, 0, -1):
            floors[start] += self._cheapest_cut(start, self.space.height)
        return floors

    def _cheapest_cut(self, start: int, lines: int) -> float:
        """Return the least floor of the breaks that so many lines from `start` can reach."""
        lefts, rights = self.fragments.lefts, self.fragments.rights
        end, room = start, self.space.width + TOLERANCE
        for _ in range(lines):
            end = bisect_right(rights, lefts[end] + room, end + 2) - 1
        return min(self.floors[start + 1 : end + 1]) if lines else inf

    def _way_from(self, state: _State) -> _Way:
        start, top, lines = state
        fragments, space, prices = self.fragments, self.space, self.prices
        rights, left, width = fragments.rights, fragments.lefts[start], space.width
        last, has_bottom, line_ends = self.last, self.has_bottom, prices.line_ends
        longest = bisect_right(rights, left + width + TOLERANCE, start + 2, last + 1) - 1
        lines_left = space.height - lines - 1
        least, way = inf, _NO_WAY
        floor = 0.0  # The least that the rest costs if the box goes on.
        if must_cut := has_bottom and start < self.reaches[lines_left + 1]:
            floors = self.floors or self._price_cuts()
            floor = self._cheapest_cut(longest, lines_left)
        for end in range(longest, start, -1):
            if must_cut:
                if lines_left and end < longest and floors[end + 1] < floor:
                    floor = floors[end + 1]
                if least <= floor + line_ends[end] and least <= floors[end]:
                    continue
            empty = 1.0 - (rights[end] - left) / width
            ragged = RAGGED * empty * empty
            if least <= ragged:
                break
            cost = ragged + line_ends[end]
            if least <= FURTHER_BOX:  # No cut can do better.
                if least <= cost:
                    continue
                if has_bottom and end < self.reaches[lines_left]:
                    break  # This line, and any shorter one, leaves more than the box can hold.
            is_free = self.last_line <= end < self.last_word
            if is_free and lines_left and cost <= FURTHER_BOX and end not in fragments.gaps:
                least, way = cost, (cost, end, (0.0, last, None, False), False)
                continue
            bottom = top + space.steps
            if fragments.heights:
                bottom = top + _steps(max(fragments.heights[start:end]), space.steps)
                tallest = (space.height + space.slack) * space.steps + TOLERANCE
                if has_bottom and (top or lines) and bottom > tallest:
                    continue
            # What the line costs if no other follows it in its box or paragraph.
            closing = 0.0
            if prices.words[end - 1] == prices.words[start]:
                if not lines:
                    closing = ONE_WORD_BOX
                elif empty > 1 - SHORT and start not in fragments.gaps:
                    closing = SHORT_LAST_LINE
            if end == last:
                least = closing if lines else closing + ragged
                way = least, end, None, False
                if not least:
                    break
                continue

            below = lines + 1
            if end in fragments.gaps:
                cost, gap = closing if lines else 0.0, fragments.gaps[end]
                bottom, below = bottom + _steps(gap, space.steps), below + blank_lines(gap)
            if not has_bottom:
                bottom, below = 0, 1
            if below < space.height and cost + floor < least:
                rest = self.known.get(after := (end, bottom, below)) or self._way_from(after)
                if cost + rest[0] < least:
                    least = cost + rest[0]
                    way = least, end, rest, False
            if least > FURTHER_BOX and has_bottom:
                floors = self.floors or self._price_cuts()
                cut = self.cuts[end]
                own = cut + closing + (ragged if cut or not lines else 0.0)
                if own - cut + floors[end] < least:
                    rest = self.known.get(after := (end, 0, 0)) or self._way_from(after)
                    if own + FURTHER_BOX + rest[0] < least:
                        least = own + FURTHER_BOX + rest[0]
                        way = least, end, rest, True
        self.known[state] = way
        return way


def _steps(lines: float, steps: int) -> int:
    return ceil(lines * steps - TOLERANCE)
