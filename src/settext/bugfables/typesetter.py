"""How the game measures and places letters: where the pen stands, in the box or not.

The game's breaker has put its feeds into the passage already, and this adds none. Widths come from
the fonts that the user has imported from the game, or else from the tables in `data/`.
"""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from settext.bugfables.names import PLACEHOLDER, WORST_VALUE, fitted
from settext.core.source import Source, Span, new_tuple
from settext.fonts.font import GAME_SPACE, Font, WidthTable, WordCache, game_width
from settext.fonts.loading import load_font
from settext.layout.box import AS_WRITTEN, Area, Box, Line, Typesetter
from settext.layout.passage import Feed, Passage, Run, Style

_SPACINGS = {"ja": 1.25}
_RUSSIAN_SINGLE_WIDTH = 0.9
_NO_PAUSE_AFTER = frozenset("\\|)¿¡'/")
_LINE_FEED = Feed()
_LAST_FEED = Run("", Style(), Span(Source("")), feed=_LINE_FEED)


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
    """Goes through a passage, and leaves lines behind. It ends at `x` and `top`."""

    def __init__(self, passage: Passage, area: Area) -> None:
        self.lines: list[Line] = []
        x = top = width = height = 0.0
        start = end = blank_lines = 0
        runs = _cut_at_line_feeds(passage.runs) if "\n" in passage.content else passage.runs
        for run in (*runs, _LAST_FEED):
            text, style, _, sprite, _, feed = run
            if text and not feed:
                widths, inked = advances(run, area), len(text.rstrip(" "))
                ink = sum(widths[:inked])
                width = x + ink if inked else width
                x += sum(widths[inked:], ink)
                height = style.size_y if style.size_y > height else height
                end, text = end + len(text), ""
                if sprite and sprite.kind == "icon" and x >= area.width:
                    feed = Feed(1.0)
            if not feed:
                continue
            if start == end:
                blank_lines += 1
            else:
                # Letters stand on the line's bottom and grow upwards, so no size moves it.
                bottom = round(top + 1, 6) if top % 1 else top + 1.0
                if blank_lines:
                    self.lines += [Line(passage, start, start, 0.0, 0.0, bottom, 0.0)] * blank_lines
                width = (width * 1e6 + 0.5) // 1.0 / 1e6  # A quicker `round`.
                line = passage, start, end, width, 0.0, bottom, height, "ltr", 0, AS_WRITTEN
                self.lines.append(new_tuple(Line, line))
                blank_lines = 0
            if run is _LAST_FEED:
                break
            spacing = _SPACINGS.get(slot_of(area), 1.0) if feed.spacing is None else feed.spacing
            # A box for small print counts in its own, closer lines.
            top += style.size_y * spacing / area.leading
            if feed.to_top:
                top, blank_lines = 0.0, 0
            start = end = end + len(text)
            x = width = height = 0.0
        self.x, self.top = x, top


def _cut_at_line_feeds(runs: Sequence[Run]) -> Iterator[Run]:
    for run in runs:
        if run.feed or "\n" not in run.text:
            yield run
        else:
            for text in re.split("(\n)", run.text):
                yield Run(text, *run[1:5], _LINE_FEED if text == "\n" else None)


def _lay_out(passage: Passage, area: Area, shown: Sequence[Box]) -> list[Box]:
    is_single = is_centered = False
    for text, style, _, _, _, feed in passage.runs:
        is_single |= style.single
        is_centered |= style.centered and bool(text) and not feed
    if is_single:
        passage = new_tuple(Passage, (passage.content, _one_color_a_line(passage), *passage[2:]))
    lines = Pen(passage, area).lines
    if lines and is_centered:
        # The text is centred as one block, by its widest line.
        x = (area.box_width - max(line.width for line in lines)) / 2
        lines = [line._replace(x=x) for line in lines]
    return [new_tuple(Box, (tuple(lines), area, passage.look, ()))]


def _one_color_a_line(passage: Passage) -> tuple[Run, ...]:
    """In single rendering a line is one object, in the last colour that is set on it."""
    result = []
    color = None
    for run in reversed(passage.runs):
        if run.feed or "\n" in run.text:
            color = None
        elif run.style.single and not run.sprite:
            color = run.style.color if color is None else color
            if color != run.style.color:
                run = run._replace(style=run.style._replace(color=color))
        result.append(run)
    return tuple(reversed(result))


def advances(run: Run, area: Area) -> list[float]:
    """Return how far the game moves on after each letter of a run."""
    text, style, font = run.text, run.style, area.font
    scale, space = style.size_x, GAME_SPACE
    if run.sprite:
        return [font.sprite_width(run.sprite) * scale] * len(text)
    if style.single:
        space = font.single_space
        scale *= _RUSSIAN_SINGLE_WIDTH if slot_of(area) == "ru" else 1
    widths = [*map(_letter_advances(font, space, scale).__getitem__, text)]
    if "@" in text:
        return fitted(widths, text, sum(map(font.letter_width, WORST_VALUE)) * scale)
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
