"""The backlog: a panel of all that was said and chosen, with the newest at the bottom.

Only the entries in view are laid out. So the place is kept as a row of an entry, and the model's
count of lines says only how far to move from there.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from settext.draw.blocks import TextBlock, area_of, block_of, name_ink, plain, reflowed
from settext.draw.canvas import mix
from settext.draw.context import DrawContext
from settext.draw.geometry import Rect, fitting, grown, reflected, within_margins
from settext.draw.lettering import Blits
from settext.draw.theme import Rgba
from settext.layout.box import Area, Box
from settext.layout.passage import Passage, Style
from settext.runtime.backlog import Backlog
from settext.runtime.player import Said

_WIDEST_EMS = 36
_ENTRIES_KEPT = 200
_TO_THE_OLDEST = 100_000
"""A step of this many lines is not walked."""
_UNCOUNTED = 10_000_000
"""Stands for the lines below the view when they were never laid out."""

_Place = tuple[int, int]
"""An entry's index, and a row of it."""


class _BacklogRow(NamedTuple):
    block: TextBlock
    x: int
    """From the left of the text area."""
    gap: int = 0
    """Above it."""
    color: Rgba | None = None
    mark_x: int | None = None
    """Where the mark of an answer is."""
    is_ruled: bool = False
    """Whether a line in its gap parts it from the conversation before."""

    @property
    def height(self) -> int:
        return self.gap + self.block.height


class _BacklogRows:
    """The entries as rows of one width, each laid out when it is first asked for."""

    def __init__(self, context: DrawContext, backlog: Backlog, like: Area, text_area: Rect) -> None:
        self._context, self._backlog, self._like = context, backlog, like
        self._text_area = text_area
        self._kept: dict[int, list[_BacklogRow]] = {}
        self.entries = len(backlog)

    def of(self, index: int) -> list[_BacklogRow]:
        if index not in self._kept:
            if len(self._kept) >= _ENTRIES_KEPT:
                del self._kept[next(iter(self._kept))]
            is_parted = self._backlog.starts_conversation(index)
            before = self._backlog[index - 1] if index and not is_parted else None
            rows = self._kept[index] = self._laid_out(self._backlog[index], before)
            if is_parted:
                rows[0] = rows[0]._replace(gap=round(0.9 * self._context.em), is_ruled=True)
        return self._kept[index]

    def at(self, place: _Place) -> _BacklogRow:
        return self.of(place[0])[place[1]]

    @property
    def last(self) -> _Place:
        return self.entries - 1, len(self.of(self.entries - 1)) - 1

    def upwards(self, start: _Place) -> Iterator[_Place]:
        for index in range(start[0], -1, -1):
            top = start[1] if index == start[0] else len(self.of(index)) - 1
            yield from ((index, row) for row in range(top, -1, -1))

    def downwards(self, start: _Place) -> Iterator[_Place]:
        for index in range(start[0], self.entries):
            top = start[1] if index == start[0] else 0
            yield from ((index, row) for row in range(top, len(self.of(index))))

    def filling(self, places: Iterator[_Place]) -> list[_Place]:
        return fitting(places, lambda place: self.at(place).height, self._text_area.height)

    def _laid_out(self, entry: Said, before: Said | None) -> list[_BacklogRow]:
        context, passage, width = self._context, entry.passage, self._text_area.width
        language, is_answer = entry.language or self._like.language, entry.kind != "said"
        like = self._like._replace(language=language, font=self._like.font.in_language(language))
        name = None if is_answer else context.theme.name(passage.look, language)
        mark = context.cursor()[1][0]
        # Speech is indented under its name, so that narration after it is not taken for more.
        indent = mark + max(round(0.3 * context.em), 2) if is_answer or name else 0
        # An area's height limits the size of letters, and also cuts lines short at each page.
        is_large = any(abs(run.style.size_y) > 1 for run in passage.runs)
        area = area_of(
            context, like, width - indent, self._text_area.height / 2 if is_large else math.inf
        )
        blocks = _lines(passage, area, context.em)
        is_rtl = blocks[0].box.lines[0].direction == "rtl" if blocks else context.mirrored
        blocks = blocks or [block_of(Box((), area), context.em)]
        if is_answer:  # It stands by the cursor, on the side where the language starts.
            rows = [
                _BacklogRow(each, width - indent - each.width if context.mirrored else indent)
                for each in blocks
            ]
            rows[0] = rows[0]._replace(mark_x=width - mark if context.mirrored else 0)
        else:
            rows = [_BacklogRow(each, each.left + (0 if is_rtl else indent)) for each in blocks]

        goes_on = before is not None and before.kind == "said" and not is_answer
        if before and goes_on and context.theme.name(before.passage.look, before.language) == name:
            return [rows[0]._replace(gap=round(0.25 * context.em)), *rows[1:]]
        if name:
            style = Style() if context.theme.pixel else Style(size_x=0.8, size_y=0.8, bold=True)
            color = context.theme.name_color(passage.speaker) or context.accent
            names = _lines(plain(name, style), area_of(context, like, width), context.em)
            rows[:0] = [
                _BacklogRow(each, (width - each.width) * is_rtl, color=color) for each in names
            ]
        gap = round((0.25 if is_answer else 0.5) * context.em) if before else 0
        return [rows[0]._replace(gap=gap), *rows[1:]]


def _lines(passage: Passage, area: Area, em: float) -> list[TextBlock]:
    lines = (line for box in reflowed(passage, area) for line in box.lines)
    return [block_of(Box((line._replace(bottom=line.height),), area), em) for line in lines]


class BacklogPanel:
    def __init__(self) -> None:
        self.rect = Rect(0, 0, 0, 0)
        """Where it was last drawn."""
        self._laid_out_for: object = None
        self._newest: Said | None = None
        self._rows: _BacklogRows
        self._bottom: _Place = 0, 0
        """The lowest row in view."""
        self._scroll = 0
        """What the model's was when that was found."""
        self._blits: Blits = []

    def paint(self, context: DrawContext, backlog: Backlog, like: Area) -> Blits:
        """List the panel's pictures, and tell the backlog what is in view."""
        screen = context.screen or Rect(0, 0, round(24 * context.em), round(14 * context.em))
        entries = len(backlog)
        newest = backlog[-1] if entries else None
        key = context, like, id(backlog), entries
        is_new = key != self._laid_out_for or newest is not self._newest
        if is_new or backlog.scroll != self._scroll:
            self.rect, text_area, bar = _parts(context, screen)
            if is_new:
                self._rows = _BacklogRows(context, backlog, like, text_area)
                self._laid_out_for, self._newest = key, newest
            self._blits = context.frame(0).around(self.rect)
            if entries:
                self._blits += self._draw(context, self._in_view(backlog, is_new), text_area, bar)
            else:
                backlog.stop_at(0)
            self._scroll = backlog.scroll
        return list(self._blits)

    def _in_view(self, backlog: Backlog, is_new: bool) -> list[_Place]:
        """Move as far as the player has scrolled. Return the rows that show, from the top."""
        rows, step, scroll = self._rows, backlog.scroll - self._scroll, self._scroll
        if not backlog.scroll:
            step = scroll = 0
        if step >= _TO_THE_OLDEST:
            bottom, scroll, step = (0, 0), _UNCOUNTED, 0
        elif not scroll or self._bottom[0] >= rows.entries:
            bottom, scroll = rows.last, 0
        else:
            index, row = self._bottom
            bottom = index, min(row, len(rows.of(index)) - 1)
            scroll = _UNCOUNTED if is_new else scroll
        walk = [
            *islice(rows.upwards(bottom) if step > 0 else rows.downwards(bottom), abs(step) + 1)
        ]
        bottom, scroll = walk[-1], scroll + (len(walk) - 1) * (1 if step > 0 else -1)

        shown = rows.filling(rows.upwards(bottom))[::-1]
        if shown[0] == (0, 0):  # Past the oldest there is nothing, so more shows below.
            full = rows.filling(rows.downwards((0, 0)))
            shown, scroll = full, scroll - (len(full) - len(shown))
        below = rows.filling(islice(rows.downwards(shown[-1]), 1, None))
        is_last_page = not below or (below[-1][0] == rows.entries - 1 and below[-1] == rows.last)
        # Rows differ in height, and a page must pass over none in either direction.
        backlog.page = len(shown) if is_last_page else min(len(shown), len(below))
        backlog.scroll = len(below) if is_last_page else scroll
        self._bottom = shown[-1]
        return shown

    def _draw(self, context: DrawContext, shown: list[_Place], text_area: Rect, bar: Rect) -> Blits:
        rows, ink = self._rows, context.frame(0).ink
        spare = text_area.height - sum(rows.at(place).height for place in shown)
        y = text_area.y + (0 if shown[0] == (0, 0) else max(spare, 0))
        blits: Blits = []
        for row in map(rows.at, shown):
            if row.is_ruled:
                thickness = max(round(context.em / 20), 1)
                rule = Rect(text_area.x, y + row.gap // 2, max(text_area.width, 1), thickness)
                blits += context.filled(rule, mix(ink.ground, ink.plain, 0.3))
            y += row.gap
            if row.mark_x is not None:
                mark, (_, tall) = context.cursor()
                top = y + row.block.middle(context.em) - tall // 2
                blits.append((mark, (text_area.x + row.mark_x, top)))
            blits += row.block.paint(context, name_ink(ink, row.color), text_area.x + row.x, y)
            y += row.block.height
        (first, top), (last, bottom) = shown[0], shown[-1]
        start = (first + top / len(rows.of(first))) / rows.entries
        end = (last + (bottom + 1) / len(rows.of(last))) / rows.entries
        return blits + context.scrollbar(bar, start, end) if start or end < 1 else blits


def _parts(context: DrawContext, screen: Rect) -> tuple[Rect, Rect, Rect]:
    """Return the frame, the text area, and the scroll bar."""
    em, frame = context.em, within_margins(screen, context.em)
    frame = grown(frame, -max(frame.width - round(_WIDEST_EMS * em), 0) // 2, 0)
    spacing, bar = context.spacing, context.bar_width
    inner, slim = grown(frame, -spacing.start, -spacing.down), spacing.inset(0.5)[0]
    track = Rect(frame.right - slim - bar, inner.y, bar, inner.height)
    text_area = inner._replace(width=min(track.x - max(round(0.3 * em), 2), inner.right) - inner.x)
    if context.mirrored:
        return frame, reflected(text_area, frame), reflected(track, frame)
    return frame, text_area, track
