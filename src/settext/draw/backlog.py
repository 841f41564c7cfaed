"""The backlog: a panel of all that was said and chosen, with the newest at the bottom.

Only the entries in view are laid out. So the place is kept as a row of an entry, and the model's
count of lines says only how far to move from there.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from PIL import Image, ImageOps

from settext.draw.blocks import TextBlock, area_of, block_of, name_ink, plain, reflowed
from settext.draw.canvas import Canvas, mix, tinted
from settext.draw.context import DrawContext
from settext.draw.geometry import Rect, fitting, grown, within_margins
from settext.draw.lettering import Blits
from settext.draw.theme import Rgba
from settext.fonts.pixels import enlarged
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

_PIXEL_LOUDSPEAKER = bytes([0x10, 0x34, 0xF2, 0xF2, 0xF2, 0x34, 0x10])
"""A byte for each row."""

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
    is_name: bool = False

    @property
    def height(self) -> int:
        return self.gap + self.block.height


class _BacklogRows:
    """The parts of the panel, and the entries as rows, each laid out when first asked for."""

    def __init__(self, context: DrawContext, backlog: Backlog, like: Area) -> None:
        self._context, self._backlog, self._like = context, backlog, like
        self.entries = len(backlog)
        self.of = lru_cache(_ENTRIES_KEPT)(self._rows_of)
        em, spacing, bar = context.em, context.spacing, context.bar_width
        frame = within_margins(context.screen or Rect(0, 0, round(24 * em), round(14 * em)), em)
        self.frame = frame = grown(frame, -max(frame.width - round(_WIDEST_EMS * em), 0) // 2, 0)
        self.gutter = round(1.2 * em) if backlog._voice.pattern else 0
        """For the marks of clips."""
        inner = grown(frame, -spacing.start, -spacing.down)
        track = inner._replace(x=frame.right - spacing.inset(0.5)[0] - bar, width=bar)
        left, right = inner.x + self.gutter, min(track.x - max(round(0.3 * em), 2), inner.right)
        self.text_area = context.directed(inner._replace(x=left, width=right - left), frame)
        self.bar = context.directed(track, frame)

    def _rows_of(self, index: int) -> list[_BacklogRow]:
        is_parted = self._backlog.starts_conversation(index)
        before = self._backlog[index - 1] if index and not is_parted else None
        rows = self._laid_out(self._backlog[index], before)
        if is_parted:
            rows[0] = rows[0]._replace(gap=round(0.9 * self._context.em), is_ruled=True)
        return rows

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
        return fitting(places, lambda place: self.at(place).height, self.text_area.height)

    def _laid_out(self, entry: Said, before: Said | None) -> list[_BacklogRow]:
        context, passage, width = self._context, entry.passage, self.text_area.width
        language, is_answer = entry.language or self._like.language, entry.kind != "said"
        like = self._like._replace(language=language, font=self._like.font.in_language(language))
        name = None if is_answer else context.theme.name(passage.look, language)
        mark = context.cursor()[1][0]
        # Speech is indented under its name, so that narration after it is not taken for more.
        indent = mark + max(round(0.3 * context.em), 2) if is_answer or name else 0
        # An area's height limits the size of letters, and also cuts lines short at each page.
        is_large = any(abs(run.style.size_y) > 1 for run in passage.runs)
        height = self.text_area.height / 2 if is_large else math.inf
        area = area_of(context, like, width - indent, height)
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
                _BacklogRow(each, (width - each.width) * is_rtl, color=color, is_name=True)
                for each in names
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
        self._frame: Blits = []
        self._blits: Blits = []
        self._backlog: Backlog | None = None
        self._voiced: dict[int, tuple[Rect, int]] = {}
        """Of each entry in view that has a clip: its words' rows, and the height of its mark."""

    @property
    def entry_rects(self) -> dict[int, Rect]:
        """Where the entries that have a clip are, while the backlog is open."""
        is_open = self._backlog is not None and self._backlog.is_open
        return {index: rect for index, (rect, _) in self._voiced.items() if is_open}

    def paint(self, context: DrawContext, backlog: Backlog, like: Area) -> Blits:
        """List the panel's pictures, and tell the backlog what is in view."""
        entries = len(backlog)
        newest = backlog[-1] if entries else None
        key = context, like, id(backlog), entries, backlog._voice.pattern
        if is_new := key != self._laid_out_for or newest is not self._newest:
            self._rows, self._backlog = _BacklogRows(context, backlog, like), backlog
            self._laid_out_for, self._newest, self.rect = key, newest, self._rows.frame
            self._frame = context.frame(0).around(self.rect)
        if is_new or backlog.scroll != self._scroll or backlog._voiced != list(self._voiced):
            self._blits, self._voiced = [], {}
            if entries:
                self._blits = self._draw(context, self._in_view(backlog, is_new))
                voiced = backlog._note_in_view(self._voiced)
                self._voiced = {index: self._voiced[index] for index in voiced}
            else:
                backlog.stop_at(0)
            self._scroll = backlog.scroll
        return [*self._frame, *self._marks(context, backlog.selected), *self._blits]

    def _marks(self, context: DrawContext, selected: int | None) -> Blits:
        gutter = self._rows.gutter
        ink, side = context.frame(0).ink, max(round(0.75 * context.em), 7)
        side -= side % 7 * context.theme.pixel
        blits: Blits = []
        for index, (rect, middle) in self._voiced.items():
            color = context.accent if index == selected else mix(ink.ground, ink.plain, 0.45)
            if index == selected:
                blits.append(context.pill(rect, (*color[:3], 40), 0.15))
            mark = context.art(_loudspeaker, side, color, context.theme.pixel, context.mirrored)
            x = (rect.right - gutter if context.mirrored else rect.x) + (gutter - side) // 2
            blits.append((mark, (x, middle - side // 2)))
        return blits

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
        way = rows.upwards if step > 0 else rows.downwards
        walk = list(islice(way(bottom), abs(step) + 1))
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

    def _draw(self, context: DrawContext, shown: list[_Place]) -> Blits:
        rows, ink = self._rows, context.frame(0).ink
        text_area, gutter = rows.text_area, rows.gutter
        spare = text_area.height - sum(rows.at(place).height for place in shown)
        y = text_area.y + (0 if shown[0] == (0, 0) else max(spare, 0))
        blits: Blits = []
        left, width = text_area.x - gutter * (not context.mirrored), text_area.width + gutter
        for place in shown:
            row = rows.at(place)
            if row.is_ruled:
                thickness = max(round(context.em / 20), 1)
                rule = Rect(left, y + row.gap // 2, max(width, 1), thickness)
                blits += context.filled(rule, mix(ink.ground, ink.plain, 0.3))
            y += row.gap
            if row.mark_x is not None:
                mark, (_, tall) = context.cursor()
                top = y + row.block.middle(context.em) - tall // 2
                blits.append((mark, (text_area.x + row.mark_x, top)))
            blits += row.block.paint(context, name_ink(ink, row.color), text_area.x + row.x, y)
            if not row.is_name:
                own = Rect(left, y, width, 0), y + row.block.middle(context.em)
                rect, middle = self._voiced.get(place[0], own)
                self._voiced[place[0]] = rect._replace(height=y + row.block.height - rect.y), middle
            y += row.block.height
        (first, top), (last, bottom) = shown[0], shown[-1]
        start = (first + top / len(rows.of(first))) / rows.entries
        end = (last + (bottom + 1) / len(rows.of(last))) / rows.entries
        return blits + context.scrollbar(rows.bar, start, end) if start or end < 1 else blits


def _loudspeaker(side: int, color: Rgba, pixel: bool, mirrored: bool) -> Image.Image:
    if pixel:
        mask = Image.frombytes("1", (7, 7), _PIXEL_LOUDSPEAKER).convert("L")
        image = enlarged(tinted(mask, color), side // 7)
    else:
        canvas, unit = Canvas(side, side), side / 10
        cone = (0.5, 3.5), (2.5, 3.5), (5.3, 1), (5.3, 9), (2.5, 6.5), (0.5, 6.5)
        canvas.polygon([(x * unit, y * unit) for x, y in cone], color, color, unit / 2)
        wave = [((8.8 - y * y / 6) * unit, (5 + y) * unit) for y in range(-3, 4)]
        canvas.stroke(wave, color, unit)
        image = canvas.image()
    return ImageOps.mirror(image) if mirrored else image
