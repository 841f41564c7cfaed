"""The backlog: a panel of all that was said and chosen, with the newest at the bottom.

Only the entries in view are laid out. So the place is kept as a row of an entry, and the model's
count of lines says only how far to move from there.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Generic, NamedTuple

from settext.core.source import Source, Span
from settext.draw.canvas import mix
from settext.draw.context import DrawContext, bar_width, for_name, paint_scrollbar
from settext.draw.lettering import Clock, Ink
from settext.draw.motion import Blits, Parts, Surface, at_time
from settext.draw.placing import Rect, grown, reflected, within_margins
from settext.draw.theme import Rgba, rgba
from settext.layout.box import ANY_HEIGHT, Area, Box, layout
from settext.layout.letters import outline_font
from settext.layout.passage import Passage, Run, Style
from settext.layout.typesetter import FIT_SETTER
from settext.runtime.backlog import Backlog, BacklogEntry

_LEADING = 1.3
_NOISE = 1e-3  # Of a pixel, so that a whole number is not rounded up to the next.


class Block(NamedTuple):
    """A box and the pixels that its lines take."""

    box: Box
    left: int
    """From its area's edge to its letters."""
    width: int
    height: int

    def middle(self, em: float) -> int:
        """Return how far down the middle of its first line's letters is, without their ruby."""
        if not self.box.lines:
            return self.height // 2
        line = self.box.lines[0]
        return int((line.bottom - min(line.height, 1) / 2) * self.box.area.leading * em)

    @property
    def moves(self) -> bool:
        styles = (run.style for line in self.box.lines for run in line.runs)
        return any(each.wavy or each.shaky or each.rainbow or each.glitchy for each in styles)


def block_of(box: Box, em: float) -> Block:
    unit = em / box.area.font.em
    left = min((line.x for line in box.lines), default=0.0)
    right = max((line.x + line.width for line in box.lines), default=0.0)
    lines = max([0.7, *(line.bottom for line in box.lines)])
    sizes = left * unit, (right - left) * unit, lines * box.area.leading * em
    return Block(box, *(whole_pixels(size) for size in sizes))


def whole_pixels(size: float) -> int:
    return math.ceil(max(min(size, 1e6), -1e6) - _NOISE)


def area_of(
    context: DrawContext[Surface], like: Area, width: int, height: float = math.inf
) -> Area:
    """Return an area of so many pixels, in which any text fits, with the letters of `like`."""
    font, leading = outline_font(like.font, like.language), like.leading
    if like.typesetter.can_overflow:  # Its lines are closer than is easy to read.
        leading = round(_LEADING * context.em) / context.em
    measures = font.on_grid(round(context.em)) if context.theme.pixel or font.grid else font
    room = max(width, 1) * measures.em / context.em
    lines = max(int(min(height / (leading * context.em) + _NOISE, ANY_HEIGHT)), 1)
    area = Area(FIT_SETTER, measures, like.language, room, room, lines, leading)
    return area._replace(
        breaking=like.breaking, hyphenate=like.hyphenate, icon_widths=like.icon_widths
    )


def reflowed(passage: Passage, area: Area) -> list[Box]:
    """Lay a passage out without the breaks that the game's breaker made for another width."""
    runs = tuple(run for run in passage.runs if run.text)
    return layout(Passage(passage.content, runs, passage.look, origin=passage.origin), area)


def pages_within(
    context: DrawContext[Surface], box: Box, width: int, height: float = math.inf
) -> list[Block]:
    """Return a box as it is if that suits the room, and else in as many pages as it needs."""
    block = block_of(box, context.em)
    fits = block.width <= width and block.height <= height
    if box.area.typesetter.can_overflow:
        suits = fits and all(line.height <= line.bottom for line in box.lines)
    else:
        suits = fits and len(box.lines) == 1
    if suits or not box.lines:
        return [block]
    pages = reflowed(box.lines[0].passage, area_of(context, box.area, width, height))
    return [block_of(page._replace(look=box.look), context.em) for page in pages]


def plain(text: str, style: Style = Style()) -> Passage:  # noqa: B008
    return Passage.of(Run(text, style, Span(Source(text))))


def paint_block(
    context: DrawContext[Surface], block: Block, ink: Ink, x: int, y: int
) -> Blits[Surface]:
    """List a block's letters, with the top left of what they take at a point."""
    return at_time(block_parts(context, block, ink, x, y, None), 0.0)


def block_parts(
    context: DrawContext[Surface], block: Block, ink: Ink, x: int, y: int, clock: Clock | None
) -> Parts[Surface]:
    box = block.box
    unbounded = box._replace(area=box.area._replace(box_width=math.inf, height=ANY_HEIGHT))
    return context.text(unbounded, ink, (x - block.left, y), clock)


_WIDEST_EMS = 36
_ENTRIES_KEPT = 200
_TO_THE_OLDEST = 100_000
"""A step of this many lines is not walked."""
_UNCOUNTED = 10_000_000
"""Stands for the lines below the view when they were never laid out."""

_Place = tuple[int, int]
"""An entry's index, and a row of it."""


class _Row(NamedTuple):
    block: Block
    x: int
    """From the left of the room for text."""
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


class _Rows(Generic[Surface]):
    """The entries as rows of one width, each laid out when it is first asked for."""

    def __init__(
        self, context: DrawContext[Surface], backlog: Backlog, like: Area, room: Rect
    ) -> None:
        self._context, self._backlog, self._like, self._room = context, backlog, like, room
        self._kept: dict[int, list[_Row]] = {}
        self.entries = len(backlog)

    def of(self, index: int) -> list[_Row]:
        if index not in self._kept:
            if len(self._kept) >= _ENTRIES_KEPT:
                del self._kept[next(iter(self._kept))]
            is_parted = self._backlog.starts_conversation(index)
            before = self._backlog[index - 1] if index and not is_parted else None
            rows = self._kept[index] = self._laid_out(self._backlog[index], before)
            if is_parted:
                rows[0] = rows[0]._replace(gap=round(0.9 * self._context.em), is_ruled=True)
        return self._kept[index]

    def at(self, place: _Place) -> _Row:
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
        """Return as many of these rows as the room holds, and at least one if there is one."""
        taken: list[_Place] = []
        left = self._room.height
        for place in places:
            left -= self.at(place).height
            if left < 0 and taken:
                break
            taken.append(place)
        return taken

    def _laid_out(self, entry: BacklogEntry, before: BacklogEntry | None) -> list[_Row]:
        context, passage, width = self._context, entry.passage, self._room.width
        language, is_answer = entry.language or self._like.language, entry.kind != "said"
        like = self._like._replace(language=language, font=self._like.font.in_language(language))
        name = None if is_answer else context.theme.name(passage.look, language)
        mark = context.cursor()[1][0]
        # Speech is indented under its name, so that narration after it is not taken for more.
        indent = mark + max(round(0.3 * context.em), 2) if is_answer or name else 0
        # An area's height limits the size of letters, and also cuts lines short at each page.
        is_large = any(abs(run.style.size_y) > 1 for run in passage.runs)
        area = area_of(
            context, like, width - indent, self._room.height / 2 if is_large else math.inf
        )
        lines = [line for box in reflowed(passage, area) for line in _single_lines(box)]
        blocks = [block_of(line, context.em) for line in lines or [Box((), area)]]
        is_rtl = lines[0].lines[0].direction == "rtl" if lines else context.mirrored
        if is_answer:  # It stands by the cursor, on the side where the language starts.
            rows = [
                _Row(each, width - indent - each.width if context.mirrored else indent)
                for each in blocks
            ]
            rows[0] = rows[0]._replace(mark_x=width - mark if context.mirrored else 0)
        else:
            rows = [_Row(each, each.left + (0 if is_rtl else indent)) for each in blocks]

        goes_on = before is not None and before.kind == "said" and not is_answer
        if before and goes_on and context.theme.name(before.passage.look, before.language) == name:
            return [rows[0]._replace(gap=round(0.25 * context.em)), *rows[1:]]
        if name:
            style = Style() if context.theme.pixel else Style(size_x=0.8, size_y=0.8, bold=True)
            own = context.theme.character(passage.speaker).color
            color = context.accent if own is None else rgba(own)
            boxes = reflowed(plain(name, style), area_of(context, like, width))
            names = [block_of(line, context.em) for box in boxes for line in _single_lines(box)]
            rows[:0] = [_Row(each, (width - each.width) * is_rtl, color=color) for each in names]
        gap = round((0.25 if is_answer else 0.5) * context.em) if before else 0
        return [rows[0]._replace(gap=gap), *rows[1:]]


def _single_lines(box: Box) -> list[Box]:
    return [Box((line._replace(bottom=line.height),), box.area) for line in box.lines]


class BacklogPanel(Generic[Surface]):
    def __init__(self) -> None:
        self.rect = Rect(0, 0, 0, 0)
        """Where it was last drawn."""
        self._laid_out_for: object = None
        self._newest: BacklogEntry | None = None
        self._rows: _Rows[Surface]
        self._bottom: _Place = 0, 0
        """The lowest row in view."""
        self._scroll = 0
        """What the model's was when that was found."""
        self._blits: Blits[Surface] = []

    def paint(self, context: DrawContext[Surface], backlog: Backlog, like: Area) -> Blits[Surface]:
        """List the panel's pictures, and tell the backlog what is in view."""
        screen = context.screen or Rect(0, 0, round(24 * context.em), round(14 * context.em))
        entries = len(backlog)
        newest = backlog[-1] if entries else None
        key = context, screen, context.mirrored, like, id(backlog), entries
        is_new = key != self._laid_out_for or newest is not self._newest
        if is_new or backlog.scroll != self._scroll:
            self.rect, room, bar = _parts(context, screen)
            if is_new:
                self._rows = _Rows(context, backlog, like, room)
                self._laid_out_for, self._newest = key, newest
            self._blits = context.frame(0, self.rect)
            if entries:
                self._blits += self._draw(context, self._in_view(backlog, is_new), room, bar)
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

    def _draw(
        self, context: DrawContext[Surface], shown: list[_Place], room: Rect, bar: Rect
    ) -> Blits[Surface]:
        rows, ink = self._rows, context.ink(0)
        spare = room.height - sum(rows.at(place).height for place in shown)
        y = room.y + (0 if shown[0] == (0, 0) else max(spare, 0))
        blits: Blits[Surface] = []
        for row in map(rows.at, shown):
            if row.is_ruled:
                thickness = max(round(context.em / 20), 1)
                rule = Rect(room.x, y + row.gap // 2, max(room.width, 1), thickness)
                blits += context.filled(rule, mix(ink.ground, ink.plain, 0.3))
            y += row.gap
            if row.mark_x is not None:
                mark, (_, tall) = context.cursor()
                blits.append(
                    (mark, (room.x + row.mark_x, y + row.block.middle(context.em) - tall // 2))
                )
            # Drawn at one origin and moved, so that scrolling prepares no line twice.
            letters = paint_block(context, row.block, for_name(ink, row.color), room.x + row.x, 0)
            blits += [(picture, (left, top + y)) for picture, (left, top) in letters]
            y += row.block.height
        (first, top), (last, bottom) = shown[0], shown[-1]
        start = (first + top / len(rows.of(first))) / rows.entries
        end = (last + (bottom + 1) / len(rows.of(last))) / rows.entries
        return blits + paint_scrollbar(context, bar, start, end) if start or end < 1 else blits


def _parts(context: DrawContext[Surface], screen: Rect) -> tuple[Rect, Rect, Rect]:
    """Return the frame, the room for text, and the scroll bar."""
    em, frame = context.em, within_margins(screen, context.em)
    frame = grown(frame, -max(frame.width - round(_WIDEST_EMS * em), 0) // 2, 0)
    (across, down), slim, bar = context.inset(1), context.inset(0.5)[0], bar_width(em)
    inner = grown(frame, -across, -down)
    track = Rect(frame.right - slim - bar, inner.y, bar, inner.height)
    room = inner._replace(width=min(track.x - max(round(0.3 * em), 2), inner.right) - inner.x)
    if context.mirrored:
        return frame, reflected(room, frame), reflected(track, frame)
    return frame, room, track
