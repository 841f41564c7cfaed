"""The typesetter of `fit`: no line too wide, no box too tall, no letter lost or moved."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import chain

from settext.core.source import new_tuple
from settext.layout.box import AS_WRITTEN, TOLERANCE, Area, Box, Direction, Finish, Line, Typesetter
from settext.layout.breaking import (
    STEPS_PER_LINE,
    Plan,
    Space,
    best,
    blank_lines,
    endings,
    greedy,
    last_sentence_end,
    prices,
)
from settext.layout.measure import (
    INVISIBLE,
    Fragments,
    advances,
    in_parts_that_fit,
    measure_letters,
    measure_words,
    overhang,
    overhang_in,
    rubies,
)
from settext.layout.passage import Look, Passage, Run

RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)

_RTL_LANGUAGE = re.compile(
    r"(?!.*-(latn|cyrl|deva))(ar|arc|ckb|dv|fa|he|iw|ks|nqo|ps|sd|syr|ug|ur|yi)\b|.*-(arab|hebr)\b"
)
is_rtl_language = lru_cache(maxsize=16)(lambda language: bool(_RTL_LANGUAGE.match(language)))


def direction_of(passage: Passage, language: str) -> Direction:
    """Its language's, unless all of its own words, without inserted values, go the other way."""
    is_rtl = language != "en" and is_rtl_language(language)
    if not is_rtl and (passage.content.isascii() or not RIGHT_TO_LEFT.search(passage.content)):
        return "ltr"
    own = directions_in("".join([run.text for run in passage.runs if not run.span.pinned]))
    return min(own) if len(own) == 1 else "rtl" if is_rtl else "ltr"


def directions_in(text: str) -> set[Direction]:
    classes = set(map(unicodedata.bidirectional, set(text)))
    return {"ltr" if each == "L" else "rtl" for each in classes & {"L", "R", "AL"}}


BREAKINGS = ("best", "greedy")

_WIDEST_SIZE = 100.0


def _lay_out(passage: Passage, area: Area, shown: Sequence[Box]) -> list[Box]:
    if shown and shown[-1].lines:
        return _continued(_within_reason(passage, area), area, shown)
    direction = direction_of(passage, area.language)
    if not area.hyphenate and (fragments := measure_words(passage, area)):
        return _boxes_of_words(passage, area, fragments, direction)
    passage = _within_reason(passage, area)
    return _boxes(passage, area, measure_letters(passage, area), direction)


def _plan(text: str, area: Area, fragments: Fragments, space: Space) -> Plan:
    ends = fragments.ends
    if area.breaking == "greedy":
        return greedy(fragments, space, partial(last_sentence_end, text, area.language, ends))
    priced = prices(text, area.language, ends, fragments.hyphens, fragments.are_words)
    return best(fragments, space, priced)


_empty_space = lru_cache(maxsize=16)(Space)


def _boxes_of_words(
    passage: Passage, area: Area, fragments: Fragments, direction: Direction
) -> list[Box]:
    """As `_boxes`, for lines that are all one line tall, flush with the edge, and as written."""
    lefts, rights, room = fragments.lefts, fragments.rights, area.width
    starts, ends = fragments.starts, fragments.ends
    if rights[-1] <= room + TOLERANCE:
        plan: Plan = [[len(rights) - 1]]
    else:
        plan = _plan(passage.content, area, fragments, _empty_space(room, area.height))
    boxes, start, is_rtl = [], 0, direction == "rtl"
    for box in plan:
        lines, y = [], 0.0
        for end in box:
            width = ((rights[end] - lefts[start]) * 1e6 + 0.5) // 1.0 / 1e6  # A quicker `round`.
            x, y = room - width if is_rtl else 0.0, y + 1.0
            line = passage, starts[start], ends[end], width, x, y, 1.0, direction, 0, AS_WRITTEN
            lines.append(new_tuple(Line, line))
            start = end
        look = _look_of(lines, passage) if passage.earlier_looks else passage.look
        boxes.append(new_tuple(Box, (tuple(lines), area, look, ())))
    return boxes


def _boxes(
    passage: Passage,
    area: Area,
    fragments: Fragments,
    direction: Direction,
    above: Sequence[Line] = (),
) -> list[Box]:
    """Break the fragments, and place their lines. The first box has the lines `above` already."""
    room, grid = area.width, area.font.grid
    top, gap = above[-1].bottom if above else 0.0, fragments.gaps.get(0, 0.0)
    if gap and not above:  # Blank lines at the top give way to the text.
        tallest = fragments.height(0, fragments.reach(0, room))
        gap = gap if gap + max(tallest, 1) <= area.tallest + TOLERANCE else 0.0
    if not (last := len(fragments.heights)):
        plan: Plan = [[]]
    elif not above and fragments.reach(0, room) == last:
        plan = [[last]]
    else:
        # Lines that show already cannot be lifted, so the slack above them counts as taken.
        taken = top + gap + area.slack[0] * bool(above), len(above) + blank_lines(gap)
        steps = max(round(area.leading * grid), 1) if grid else STEPS_PER_LINE
        space = Space(room, area.height, *taken, sum(area.slack), steps)
        plan = _plan(passage.content, area, fragments, space)

    boxes: list[Box] = []
    lines, start = [*above], 0
    for box in plan:
        for end in box:
            width = ((fragments.rights[end] - fragments.lefts[start]) * 1e6 + 0.5) // 1 / 1e6
            first, after = fragments.starts[start], fragments.ends[end]
            for each in range(blank_lines(gap), 0, -1):
                lines.append(Line(passage, first, first, bottom=top + gap - each + 1))
            height = fragments.height(start, end)
            finish = _finish(passage, area, first, after, end in fragments.hyphens, width)
            width = width if finish.squeeze == 1 else room
            x = (room - width) * _share_on_the_left(passage, first, after, direction)
            top, gap, start = round(top + gap + height, 6), fragments.gaps.get(end, 0.0), end
            lines.append(Line(passage, first, after, width, x, top, height, direction, 0, finish))
        if area.slack[0] and (boxes or not above):
            lines = _lifted(lines, area)
        boxes.append(Box(tuple(lines), area, _look_of(lines, passage)))
        lines, top, gap = [], 0.0, 0.0
    return boxes


def _look_of(lines: list[Line], passage: Passage) -> Look:
    """Return the look of a box's last letter."""
    return passage.look_before(lines[-1].text_end) if lines else passage.look


def _lifted(lines: list[Line], area: Area) -> list[Line]:
    """Move a box's lines into the slack above, as far as they need."""
    excess = lines[-1].bottom - area.height - area.slack[1] if lines else 0.0
    if (lift := min(excess, area.slack[0])) <= TOLERANCE:
        return lines
    return [line._replace(bottom=round(line.bottom - lift, 6)) for line in lines]


def _finish(
    passage: Passage, area: Area, start: int, end: int, has_hyphen: bool, width: float
) -> Finish:
    omitted = tuple([found.start() for found in INVISIBLE.finditer(passage.content, start, end)])
    is_too_wide = width > area.width + TOLERANCE and area.font.scalable
    if not (omitted or has_hyphen or is_too_wide):
        return AS_WRITTEN
    return Finish(omitted, "-" * has_hyphen, area.width / width if is_too_wide else 1.0)


def _share_on_the_left(passage: Passage, start: int, end: int, direction: Direction) -> float:
    """Return how much of a line's spare room is on its left."""
    is_centered = passage.run_at(start).style.centered or passage.run_at(end - 1).style.centered
    return 0.5 if is_centered else float(direction == "rtl")


def _within_reason(passage: Passage, area: Area) -> Passage:
    """Bring the sizes down to what the box can show, and split ruby that is too wide."""

    def sized(run: Run) -> Run:
        size_x, size_y = abs(run.style.size_x), abs(run.style.size_y)
        size_x = area.font.usable_size(min(size_x / max(size_y / area.height, 1), _WIDEST_SIZE))
        size_y = area.font.usable_size(min(size_y, area.height))
        if (size_x, size_y) == (run.style.size_x, run.style.size_y):
            return run
        return run._replace(style=run.style._replace(size_x=size_x, size_y=size_y))

    if all(run.style.size_x == run.style.size_y == 1 and not run.ruby for run in passage.runs):
        return passage
    parts = (
        in_parts_that_fit(run, area) if run.ruby else [run] for run in map(sized, passage.runs)
    )
    runs = tuple(chain.from_iterable(parts))
    return passage if runs == passage.runs else passage._replace(runs=runs)


def _continued(passage: Passage, area: Area, shown: Sequence[Box]) -> list[Box]:
    """Lay out what follows the pen: on its line if no letter moves for that, else on a new one."""
    *earlier, box = shown
    *above, line = box.lines
    pen = line.offsets[line.length - line.untyped - 1] + 1
    # The blank room above the pen's line stays too.
    gap = line.bottom - line.height - (above[-1].bottom if above else 0.0)
    fragments = measure_letters(passage, area, line.start, pen)
    fragments.gaps = {**fragments.gaps, 0: 0.0}
    spacer = [*above[:-1], above[-1]._replace(bottom=above[-1].bottom + gap)] if above else []
    boxes = _boxes(passage, area, fragments, line.direction, spacer)
    if (added := boxes[0].lines[len(above) :]) and _keeps_its_letters(line, added[0], pen, area):
        return [*earlier, boxes[0]._replace(lines=(*above, *added)), *boxes[1:]]
    rest = len(passage.content) - len(passage.content[pen:].lstrip(" "))
    fragments = measure_letters(passage, area, rest)
    return [*earlier, *_boxes(passage, area, fragments, line.direction, box.lines)]


def _keeps_its_letters(old: Line, new: Line, pen: int, area: Area) -> bool:
    def anchor(line: Line) -> tuple[float, ...]:
        edge = line.x + line.width if line.direction == "rtl" else line.x
        return line.start, round(edge, 6), line.bottom, line.height, line.finish.squeeze

    # Words of the other direction are ordered as a whole, so what follows them moves them.
    typed = old.passage.content[old.start : pen]
    is_mixed = directions_in(typed) - {old.direction} or (
        old.direction == "rtl" and typed.rstrip()[-1:].isdigit()
    )
    if anchor(old) != anchor(new) or new.end < pen or is_mixed:
        return False
    # What follows a reading decides how far its base is spread.
    starts = (start for start, _, _ in rubies(old.passage) if old.start <= start < pen)
    return all(overhang_in(old, at, area.font) == overhang_in(new, at, area.font) for at in starts)


_passage_advances = lru_cache(maxsize=16)(advances)


def _advances(line: Line, area: Area) -> list[float]:
    if not line.length:
        return []
    whole = _passage_advances(line.passage, area)
    spread = _spread_at_edges(line, area, whole)
    widths = [spread.get(offset, whole[offset]) * line.finish.squeeze for offset in line.offsets]
    if line.finish.hyphen:
        widths[-1] = area.hyphen_width(line.runs[-1].style)
    return widths


def _spread_at_edges(line: Line, area: Area, advances: list[float]) -> dict[int, float]:
    """Return by offset the advances of bases whose readings have lost what they hung over."""
    passage, font, spread = line.passage, area.font, dict[int, float]()
    for offset in {line.start, line.end - 1}:
        run, end = passage.run_and_end_at(offset)
        if run.ruby:
            start, scale = end - len(run.text), run.style.size_x or 1
            lost = sum(overhang(passage, start, font)) - sum(overhang_in(line, start, font))
            widths = font.widened([each / scale for each in advances[start:end]], lost)
            spread.update(enumerate([each * scale for each in widths], start))
    return spread


def _pauses(passage: Passage, language: str) -> set[int]:
    return {ending.end for ending in endings(passage.content, language)}


FIT_SETTER = Typesetter(_lay_out, _advances, _pauses, shapes_words=True, can_overflow=False)
