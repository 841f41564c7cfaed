"""First-fit line breaking at Unicode's opportunities: measure first, then break on numbers."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from typing import Literal

from settext.fonts.font import Font
from settext.fonts.segments import boundaries
from settext.layout.box import TOLERANCE, Area, Run

SOFT_HYPHEN = "\u00ad"

_INVISIBLE = re.compile("[\u00ad\u200b]")
_VISIBLE = re.compile("[^\u00ad\u200b\n]+")
_INK = re.compile(r"[^\s\u00ad\u200b]")


class Flow:
    """Runs as one string, measured. A line feed in a run is a forced break."""

    def __init__(self, runs: Sequence[Run], area: Area) -> None:
        self.runs, self.area = runs, area
        self.text = "".join([run.text for run in runs])
        self.starts = list(accumulate([len(run.text) for run in runs], initial=0))
        self.edges = list(accumulate(advances(runs, area.font), initial=0.0))
        """How far from the start each offset is, were the text all on one line."""
        self._feeds = [match.start() for match in re.finditer("\n", self.text)] + [len(self.text)]
        self._directions: dict[int, Literal["ltr", "rtl"]] = {}

    @cached_property
    def opportunities(self) -> list[int]:
        return boundaries(self.text, "Line", self.area.language)

    @cached_property
    def _grapheme_ends(self) -> list[int]:
        return boundaries(self.text, "Character")

    def line_end(self, start: int, room: float, fixed: int = 0) -> int:
        """Return where the line that begins at `start` ends, trailing spaces and feed included.

        What stands before `fixed` is on screen already, and stays on this line.
        """
        text, edges = self.text, self.edges
        feed = self._feeds[bisect_left(self._feeds, start)]
        reach = bisect_right(edges, edges[start] + room + TOLERANCE, start, feed + 1) - 1
        reach = self._past_spaces(max(reach, fixed, start))
        if reach == feed and self.width(start, feed) <= room + TOLERANCE:
            return min(feed + 1, len(text))

        for end in _descending(self.opportunities, max(start + 1, fixed), reach):
            if self.width(start, end) <= room + TOLERANCE:
                return end
        if fixed > start:
            return self._past_break(fixed)
        for end in _descending(self._grapheme_ends, start + 1, reach):
            if self.width(start, end) <= room + TOLERANCE:
                return self._past_break(end)
        return self._past_break(self._grapheme_ends[bisect_right(self._grapheme_ends, start)])

    def _past_spaces(self, offset: int) -> int:
        while self.text[offset : offset + 1] == " ":
            offset += 1
        return offset

    def _past_break(self, offset: int) -> int:
        offset = self._past_spaces(offset)
        return offset + (self.text[offset : offset + 1] == "\n")

    def width(self, start: int, end: int) -> float:
        text = self.text
        ink_end = start + len(text[start:end].rstrip(" \n"))
        is_between_words = text[start - 1 : start] in " \n" and text[ink_end : ink_end + 1] in " \n"
        if is_between_words:
            return self.edges[ink_end] - self.edges[start]
        # Cut inside a word, letters may shape differently, and a soft hyphen shows.
        return sum(advances([run for _, run in self.cut(start, ink_end)], self.area.font))

    def has_ink(self, start: int, end: int) -> bool:
        return _INK.search(self.text, start, end) is not None

    def cut(self, start: int, end: int) -> list[tuple[int, Run]]:
        """Return what a line from `start` to `end` shows, each run with its offset."""
        starts = self.starts
        pieces = []
        for index in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            run, offset = self.runs[index], starts[index]
            for part in _VISIBLE.finditer(run.text, max(start - offset, 0), end - offset):
                pieces.append((offset + part.start(), run.cut(*part.span())))
        if pieces and self.text[end - 1] == SOFT_HYPHEN and self.text[end : end + 1] not in " \n":
            run = self.runs[bisect_left(starts, end) - 1]
            pieces.append((end - 1, Run("-", run.style, pieces[-1][1].span.pin())))
        return pieces

    def direction(self, offset: int) -> Literal["ltr", "rtl"]:
        """Return the direction of the paragraph at `offset`: that of its first strong letter."""
        if self.text.isascii():
            return "ltr"
        index = bisect_left(self._feeds, offset)
        if index not in self._directions:
            paragraph = self.text[self._feeds[index - 1] + 1 if index else 0 : self._feeds[index]]
            classes = map(unicodedata.bidirectional, paragraph)
            strong = next((each for each in classes if each in ("L", "R", "AL")), "L")
            self._directions[index] = "ltr" if strong == "L" else "rtl"
        return self._directions[index]


def _descending(offsets: list[int], lowest: int, highest: int) -> Iterator[int]:
    return reversed(offsets[bisect_left(offsets, lowest) : bisect_right(offsets, highest)])


def advances(runs: Iterable[Run], font: Font) -> list[float]:
    """Return an advance for each code point. Text is shaped across all changes but of size."""
    result: list[float] = []
    for (scale, sprite), group in groupby(runs, lambda run: (run.style.size_x, run.sprite)):
        text = "".join([run.text for run in group])
        widths = [font.sprite_width(sprite)] * len(text) if sprite else _text_advances(text, font)
        result += widths if scale == 1 else [width * scale for width in widths]
    return result


def _text_advances(text: str, font: Font) -> Sequence[float]:
    text = text.replace("\n", " ")
    if text.isascii() or not _INVISIBLE.search(text):
        return font.advances(text)
    visible = iter(font.advances(_INVISIBLE.sub("", text)))
    return [0.0 if _INVISIBLE.match(letter) else next(visible) for letter in text]
