"""Fills boxes under `fit`: no line too wide, no box too tall, no letter lost or moved."""

import math
import unicodedata
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from settext.fonts.segments import boundaries
from settext.layout.box import TOLERANCE, Area, Line, Run, Style
from settext.layout.fit_breaker import Flow
from settext.layout.setting import Feed, Other, PageTurn, Pen, Placement
from settext.markup.source import Source, Span

_SENTENCE_LOOKAHEAD = 40
_STRETCHES_PER_LINE = 60
_MOST_BLANK_LINES = 30
_WIDEST_SIZE = 100.0
_FEED_RUN = Run("\n", Style(), Span(Source("\n")))


class _Row(NamedTuple):
    start: int
    end: int
    top: float
    height: float
    number: int
    """Among the lines of its box, from 1, blank ones included."""
    blanks_above: int = 0
    extends: Line | None = None
    turns_page: bool = False


def typeset(
    steps: Sequence[Run | Feed | Other], pen: Pen, area: Area
) -> list[Run | Placement | PageTurn | Other]:
    # The pen's line is laid out again by each call, so one that never fills has to end somehow.
    pen.stretches = pen.stretches + 1 if pen.open_line or pen.indent else 0
    if pen.stretches > _STRETCHES_PER_LINE:
        pen.open_line, pen.indent, pen.stretches = None, (), 0
    runs = list(pen.open_line.runs if pen.open_line else pen.indent)
    offset = sum(len(run.text) for run in runs)
    fixed = offset if pen.open_line else 0
    feeds: dict[int, Feed] = {}
    others: deque[tuple[int, Other]] = deque()
    for step in steps:
        if isinstance(step, Feed):
            feeds[offset] = step
            runs.append(_FEED_RUN)
            offset += 1
        elif isinstance(step, Run):
            runs.append(_within_reason(step, area))
            offset += len(step.text)
        else:
            others.append((offset, step))

    placed: list[Run | Placement | PageTurn | Other] = []

    def catch_up(offset: int) -> None:
        while others and others[0][0] <= offset:
            placed.append(others.popleft()[1])

    flow = Flow(runs, area)
    for row in _rows(flow, feeds, pen, fixed):
        line, pieces = _line(flow, row)
        is_open = row.end == len(flow.text) and row.end - 1 not in feeds
        pen.open_line = line if is_open else None
        if not row.extends:
            pen.stretches = 0
        catch_up(row.start - 1)
        if row.turns_page:
            placed.append(PageTurn())
        for above in range(row.blanks_above, 0, -1):
            placed.append(Placement(Line(bottom=row.top - above + 1, direction=line.direction)))
        if row.extends:
            pieces = [piece for piece in pieces if piece[0] >= fixed]
            line = line._replace(runs=tuple(run for _, run in pieces))
        placed.append(Placement(line, extends=row.extends is not None))
        for start, run in pieces:
            catch_up(start)
            placed.append(run)
    catch_up(offset)
    return placed


def _within_reason(run: Run, area: Area) -> Run:
    """Bring a run's size down to what the box can show."""
    size_x, size_y = run.style.size_x, run.style.size_y
    if size_x == size_y == 1:
        return run
    if area.font.scalable:
        shrink = max(abs(size_y) / area.height, 1)
        size_x, size_y = min(abs(size_x) / shrink, _WIDEST_SIZE), min(abs(size_y), area.height)
    else:
        size_x = size_y = 1.0
    return run._replace(style=run.style._replace(size_x=size_x, size_y=size_y))


def _rows(flow: Flow, feeds: dict[int, Feed], pen: Pen, fixed: int) -> Iterator[_Row]:
    """Yield the lines with letters, moving the pen past them and past any feeds."""
    area = flow.area
    page: list[_Row] = []
    start, turns_page = 0, False
    pen.indent = ()
    while start < len(flow.text):
        if start < fixed and pen.open_line:
            row = _extension(flow, pen, pen.open_line, fixed)
        else:
            end = flow.line_end(start, area.width)
            if not flow.has_ink(start, end):
                _pass_blank(flow, start, end, feeds.get(end - 1), pen)
                start = end
                continue
            row = _new_row(flow, start, end, pen, turns_page)
        if row.top + row.height > area.height + TOLERANCE or row.number > area.height:
            if pen.lines:
                start = _page_end(flow, page, row.start, pen.lines, fixed)
                yield from (
                    each._replace(end=min(each.end, start)) for each in page if each.start < start
                )
                page, turns_page = [], True
                pen.top, pen.floor, pen.lines = 0.0, 0.0, 0
                continue
            row = row._replace(top=0.0, number=1, blanks_above=0)

        page.append(row)
        start, turns_page = row.end, False
        pen.top, pen.floor, pen.lines = row.top, row.top + row.height, row.number
        if feed := feeds.get(row.end - 1):
            pen.top += row.height * _spacing(feed)
    yield from page


def _new_row(flow: Flow, start: int, end: int, pen: Pen, turns_page: bool) -> _Row:
    top = max(pen.top, pen.floor)
    blanks = min(int(top - pen.floor + TOLERANCE), _MOST_BLANK_LINES)
    height = _height(flow, start, end)
    return _Row(start, end, top, height, pen.lines + blanks + 1, blanks, None, turns_page)


def _extension(flow: Flow, pen: Pen, line: Line, fixed: int) -> _Row:
    """Go on with the line that was being typed before the last wait."""
    room = line.x + line.width if line.direction == "rtl" else flow.area.width - line.x
    end = flow.line_end(0, room, fixed)
    if _height(flow, 0, end) > line.height:
        # Taller letters would push down those that show, so they start a new line.
        end = flow.line_end(0, 0, fixed)
    return _Row(0, end, pen.top, line.height, pen.lines, extends=line)


def _pass_blank(flow: Flow, start: int, end: int, feed: Feed | None, pen: Pen) -> None:
    if feed:
        size = abs(feed.size_y) if flow.area.font.scalable else 1.0
        pen.top += size * _spacing(feed)
    elif end == len(flow.text):
        pen.indent = tuple(run for _, run in flow.cut(start, end))


def _spacing(feed: Feed) -> float:
    return 1.0 if feed.spacing is None else max(feed.spacing, 0.0)


def _height(flow: Flow, start: int, end: int) -> float:
    return max(run.style.size_y for _, run in flow.cut(start, end) if run.text.strip(" "))


def _page_end(flow: Flow, page: list[_Row], end: int, lines: int, fixed: int) -> int:
    """Return where a full box is cut: after its last sentence if half of its lines stay."""
    if not page:
        return end
    start = page[0].start
    cut = last_sentence_end(flow.text, start, end, flow.area)
    if cut <= start or cut < fixed:
        return end
    last_row = page[bisect_right(page, cut - 1, key=lambda row: row.start) - 1]
    fits = flow.width(last_row.start, min(cut, last_row.end)) <= flow.area.width + TOLERANCE
    keeps_enough = last_row.number >= math.ceil(lines / 2)
    return cut if fits and keeps_enough and flow.has_ink(last_row.start, cut) else end


def last_sentence_end(text: str, start: int, end: int, area: Area) -> int:
    """Return the last offset up to `end` at which a sentence starts, or else `start`."""
    # To ICU a line feed ends a sentence; to a reader it does not.
    window = text[start : end + _SENTENCE_LOOKAHEAD].replace("\n", " ")
    ends = [0, *boundaries(window, "Sentence", area.language)]
    cut = ends[bisect_right(ends, end - start) - 1]
    # ICU counts a bracket that opens right after a full stop to the sentence before.
    while cut and unicodedata.category(window[cut - 1]) in ("Ps", "Pi"):
        cut -= 1
    return start + cut


def _line(flow: Flow, row: _Row) -> tuple[Line, list[tuple[int, Run]]]:
    room = flow.area.width
    pieces = flow.cut(row.start, row.end)
    width = flow.width(row.start, row.end)
    if width > room + TOLERANCE and flow.area.font.scalable:
        # A single letter wider than the box can only be narrowed.
        pieces = [(start, _narrowed(run, room / width)) for start, run in pieces]
        width = room
    direction = row.extends.direction if row.extends else flow.direction(row.start)
    if row.extends:
        x = row.extends.x - (width - row.extends.width if direction == "rtl" else 0)
    elif pieces[-1][1].style.centered or pieces[0][1].style.centered:
        x = (room - width) / 2
    else:
        x = room - width if direction == "rtl" else 0.0
    runs = tuple([run for _, run in pieces])
    return Line(
        runs, round(width, 6), x, round(row.top + row.height, 6), row.height, direction
    ), pieces


def _narrowed(run: Run, factor: float) -> Run:
    return run._replace(style=run.style._replace(size_x=run.style.size_x * factor))
