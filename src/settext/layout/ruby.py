"""The room that ruby takes: a reading, shown small above its base.

As in Japanese print, a reading that is wider than its base may hang over the kana or punctuation
beside it, by up to one of its own letters. The base is spread over what is left.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from settext.fonts.font import Font, boundaries, graphemes
from settext.layout.box import TOLERANCE, Area, Line
from settext.layout.passage import Passage, Run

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
