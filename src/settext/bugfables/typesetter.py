"""How the game measures and places letters: where the pen stands, in the box or not.

The game's breaker has put its feeds into the passage already, and this adds none. Widths come from
the fonts that the user has imported from the game, or else from the tables in `data/`.
"""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from settext.bugfables.names import PLACEHOLDER, WORST_VALUE, fitted
from settext.fonts.font import GAME_SPACE, Font, WidthTable, WordCache, game_width
from settext.fonts.loading import load_font
from settext.layout.box import Area, Box, Line, Typesetter
from settext.layout.passage import Feed, Passage, Run

_JAPANESE_FEED = 1.25
_RUSSIAN_SINGLE_WIDTH = 0.9
_NO_PAUSE_AFTER = frozenset("\\|)¿¡'/")
_LINE_FEED = Feed()


def game_font(slot: str, imported: Mapping[str, tuple[str, int]]) -> Font:
    """Return the font that `game` uses when none is given: the game's own, else our table."""
    has_own_font = slot in ("ja", "ko", "ru")
    found = imported.get(slot) or (None if has_own_font else imported.get("default"))
    return load_font(found[0], slot, found[1]) if found else _width_table(slot)


@lru_cache(maxsize=8)
def _width_table(slot: str) -> WidthTable:
    """Return the widths that the game uses in a slot."""
    import json

    stem = "balsamiq-sans" if slot == "ru" else "bubblegum-sans"
    with open(os.path.join(os.path.dirname(__file__), "data", f"{stem}.json"), "rb") as file:
        data = json.load(file)
    widths = {
        letter: game_width(int(advance) / data["units_per_em"])
        for advance, letters in data["advances"].items()
        for letter in letters
    }
    # The game's Japanese and Korean fonts are not open, so their letters count as one em.
    wide = game_width(1) if slot in ("ja", "ko") else None
    table = WidthTable(widths | {" ": GAME_SPACE}, wide=wide, name=data["family"])
    table.single_space = widths[" "]
    return table


class Pen:
    """Goes through a passage, and leaves lines behind."""

    def __init__(self, passage: Passage, area: Area) -> None:
        self.lines: list[Line] = []
        self.x = self.top = 0.0
        self._passage, self._area = passage, area
        self._start = self._offset = self._blank_lines = 0
        self._width = self._height = 0.0
        for run in passage.runs:
            self._take(run)
        self._close_line()

    def _take(self, run: Run) -> None:
        if run.feed:
            self._feed(run.feed, run, len(run.text))
        elif "\n" in run.text:
            for index, letters in enumerate(run.text.split("\n")):
                if index:
                    self._feed(_LINE_FEED, run, 1)
                self._take(run._replace(text=letters))
        elif run.text:
            widths = advances(run, self._area)
            if inked := len(run.text.rstrip(" ")):
                self._width = round(self.x + sum(widths[:inked]), 6)
            self._height = max(self._height, run.style.size_y)
            self.x += sum(widths)
            self._offset += len(run.text)
            if run.sprite and run.sprite.kind == "icon" and self.x >= self._area.width:
                self._feed(Feed(1.0), run, 0)

    def _feed(self, feed: Feed, run: Run, length: int) -> None:
        if not self._close_line():
            self._blank_lines += 1
        default = _JAPANESE_FEED if slot_of(self._area) == "ja" else 1.0
        ems = run.style.size_y * (default if feed.spacing is None else feed.spacing)
        # A box for small print counts in its own, closer lines.
        self.top += ems / self._area.leading
        if feed.to_top:
            self.top, self._blank_lines = 0.0, 0
        self._start = self._offset = self._offset + length
        self.x = self._width = self._height = 0.0

    def _close_line(self) -> bool:
        """Add the pen's line, if anything is on it."""
        passage, start = self._passage, self._start
        if start == self._offset:
            return False
        # Letters stand on the line's bottom and grow upwards, so their size does not move it.
        bottom = round(self.top + 1, 6)
        self.lines += [Line(passage, start, start, bottom=bottom, height=0.0)] * self._blank_lines
        self.lines.append(
            Line(passage, start, self._offset, self._width, 0.0, bottom, self._height)
        )
        self._blank_lines = 0
        return True


def _lay_out(passage: Passage, area: Area, shown: Sequence[Box]) -> list[Box]:
    if any(run.style.single for run in passage.runs):
        passage = passage._replace(runs=_with_one_color_a_line(passage.runs))
    lines = Pen(passage, area).lines
    if lines and any(run.style.centered and run.text and not run.feed for run in passage.runs):
        # The text is centred as one block, by its widest line.
        x = (area.box_width - max(line.width for line in lines)) / 2
        lines = [line._replace(x=x) for line in lines]
    return [Box(tuple(lines), area, passage.look)]


def _with_one_color_a_line(runs: Sequence[Run]) -> tuple[Run, ...]:
    """In single rendering a line is one object, in the last colour that is set on it."""
    result = []
    color = None
    for run in reversed(runs):
        if run.feed or "\n" in run.text:
            color = None
        elif run.style.single and not run.sprite:
            color = run.style.color if color is None else color
            run = run._replace(style=run.style._replace(color=color))
        result.append(run)
    return tuple(reversed(result))


def advances(run: Run, area: Area) -> list[float]:
    """Return how far the game moves on after each letter of a run."""
    font, scale = area.font, run.style.size_x
    if run.sprite:
        return [font.sprite_width(run.sprite) * scale] * len(run.text)
    if run.style.single and slot_of(area) == "ru":
        scale *= _RUSSIAN_SINGLE_WIDTH
    space = font.single_space if run.style.single else GAME_SPACE
    widths = list(map(_letter_advances(font, space, scale).__getitem__, run.text))
    if "@" in run.text:
        return fitted(widths, run.text, sum(map(font.letter_width, WORST_VALUE)) * scale)
    return widths


@lru_cache(maxsize=32)
def _letter_advances(font: Font, space: float, scale: float) -> WordCache[float]:
    return WordCache(lambda letter: (space if letter == " " else font.letter_width(letter)) * scale)


def _line_advances(line: Line, area: Area) -> list[float]:
    return [width for run in line.runs for width in advances(run, area)]


def _pauses(passage: Passage, language: str) -> set[int]:
    return {
        offset
        for offset, letter in enumerate(passage.content, 1)
        if unicodedata.category(letter).startswith("P") and letter not in _NO_PAUSE_AFTER
    }


@dataclass(frozen=True, eq=False)
class _GameTypesetter(Typesetter):
    slot: str = "en"


@cache  # Areas are equal only if they have the same one.
def game_typesetter(slot: str) -> Typesetter:
    return _GameTypesetter(
        _lay_out,
        _line_advances,
        _pauses,
        shapes_words=False,
        can_overflow=True,
        narrowed=PLACEHOLDER,
        slot=slot,
    )


def slot_of(area: Area) -> str:
    """Return the language that the game takes an area's text for."""
    return area.typesetter.slot if isinstance(area.typesetter, _GameTypesetter) else area.language
