"""Text that the painter lays out itself, and measures in pixels: blocks and tags.

A dialogue lays its labels, bubbles and earlier passages out for text areas of its own. The choices,
the bubbles and the backlog have only as many pixels as the screen leaves them, so they make blocks.
A tag is a small label on a frame's edge, such as a speaker's name or the count of options.
"""

import math
from functools import lru_cache
from typing import NamedTuple, Self

from settext.core.errors import excerpt
from settext.core.source import Key, Source, Span
from settext.draw.canvas import standing_out, stands_out
from settext.draw.context import DrawContext
from settext.draw.geometry import NOISE, Point, Rect, grown, whole_pixels
from settext.draw.lettering import Blits, Ink, Motion, Part, at_time, shifted
from settext.draw.sizing import line_width, used_lines
from settext.draw.theme import Rgba
from settext.fonts.grid import on_grid
from settext.layout.box import ANY_HEIGHT, NO_LINE, Area, Box, Line, layout
from settext.layout.letters import outline_font
from settext.layout.passage import Passage, Run, Style
from settext.layout.typesetter import FIT_SETTER

_LEADING = 1.3
ONE_LINE = 100_000
"""A width in pixels at which no text wraps."""


class TextBlock(NamedTuple):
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

    def part(self, context: DrawContext, ink: Ink, at: Point, motion: Motion | None) -> Part:
        """Return its letters, with the top left of what they take at a point."""
        unbounded = self.box.area._replace(box_width=math.inf, height=ANY_HEIGHT)
        parts = context.text(self.box._replace(area=unbounded), ink, (0, 0), motion)
        x, y = at[0] - self.left, at[1]
        if any(map(callable, parts)):
            return lambda time: shifted(at_time(parts, time), x, y)
        return shifted(at_time(parts), x, y)

    def paint(self, context: DrawContext, ink: Ink, x: int, y: int) -> Blits:
        return at_time([self.part(context, ink, (x, y), None)])


def block_of(box: Box, em: float) -> TextBlock:
    unit = em / box.area.font.em
    left = min((line.x for line in box.lines), default=0.0)
    right = max((line.x + line.width for line in box.lines), default=0.0)
    sizes = left * unit, (right - left) * unit, used_lines(box) * box.area.leading * em
    return TextBlock(box, *(whole_pixels(size) for size in sizes))


def area_of(context: DrawContext, like: Area, width: int, height: float = math.inf) -> Area:
    """Return an area of so many pixels, in which any text fits, with the letters of `like`."""
    font, leading = outline_font(like.font, like.language), like.leading
    if like.typesetter.can_overflow:  # Its lines are closer than is easy to read.
        leading = round(_LEADING * context.em) / context.em
    measures = on_grid(font, round(context.em)) if context.theme.pixel or font.grid else font
    space = max(width, 1) * measures.em / context.em
    lines = max(int(min(height / (leading * context.em) + NOISE, ANY_HEIGHT)), 1)
    breaks = like.breaking, like.hyphenate
    area = Area(FIT_SETTER, measures, like.language, space, space, lines, leading, *breaks)
    return area._replace(icon_widths=like.icon_widths)


def reflowed(passage: Passage, area: Area) -> list[Box]:
    """Lay a passage out without the breaks that the game's breaker made for another width."""
    runs = tuple(run for run in passage.runs if run.text)
    return layout(Passage(passage.content, runs, passage.look, origin=passage.origin), area)


def pages_within(
    context: DrawContext, box: Box, width: int, height: float = math.inf
) -> list[TextBlock]:
    """Return a box as it is if that suits the space, and else in as many pages as it needs."""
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


_TEXT_SIZE = 0.68


@lru_cache(maxsize=256)
def _tag_line(text: str, area: Area) -> Line:
    size, shown = 1 if area.font.grid else _TEXT_SIZE, excerpt(text.replace("\n", " "), 80)
    lines = layout(plain(shown, Style(size_x=size, size_y=size)), area)[0].lines
    return lines[0]._replace(x=0.0) if lines else NO_LINE


class EdgeTag:
    """One line in the letters of an area, cut short where it would be wider than `widest`."""

    def __init__(
        self,
        context: DrawContext,
        text: str,
        like: Area,
        widest: float = math.inf,
        speaker: Key | None = None,
    ) -> None:
        """The name of a `speaker` has their colour, and the theme's frame for names."""
        em, theme, spacing = context.em, context.theme, context.spacing
        self._context, self._color = context, theme.name_color(speaker)
        self._own_frame = frame = None if speaker is None else theme.plate_frame
        area = area_of(context, like, ONE_LINE)
        is_on_grid = bool(area.font.grid)
        area = area._replace(leading=like.leading if is_on_grid else _LEADING)
        across = spacing.border_of(frame)[0] + round(0.35 * em) if frame else round(0.45 * em)
        height = spacing.tag_height(is_on_grid, frame)
        for length in range(min(len(text), 80), -1, -1):
            shown = text if length == len(text) else text[:length].rstrip() + "..."
            line = _tag_line(shown, area)
            width = round(line.width * em / area.font.em) + 2 * across
            if width <= widest:
                break
        if is_on_grid:
            top = (height - round(line.bottom * area.leading * em)) // 2
        else:
            top = round(height / 2 + 0.245 * em - context.lettering.baseline(line, area))
        self._line, self._area, self._origin, self.size = line, area, (across, top), (width, height)

    @classmethod
    def of_name(cls, context: DrawContext, box: Box, widest: float) -> Self | None:
        """Return the plate with the name of a box's speaker, if it has one."""
        name = context.theme.name_plate and context.theme.name(box.look, box.area.language)
        return cls(context, name, box.area, widest, box.speaker) if name else None

    def letters(self, ink: Ink, at: Point, *, from_right: bool = False) -> Blits:
        """As `paint`, with no plate, in the ink of what it stands on."""
        (across, top), (width, height) = self._origin, self.size
        ink = name_ink(ink, self._color or self._context.accent)
        text = self._context.lettering.line(self._line, self._area, ink, (0, top))
        return shifted(text.still, at[0] - (width - 2 * across) * from_right, at[1] - height // 2)

    def paint(self, ink: Ink, at: Point, *, from_right: bool = False) -> Blits:
        """List it in a frame's `plate_ink`, with its left or right end centred on a point."""
        context, color, (width, height) = self._context, self._color, self.size
        rect = Rect(at[0] - width * from_right, at[1] - height // 2, width, height)
        if self._own_frame:
            blits, ink = context.frame(None).around(rect), context.frame(None).ink
        else:
            blits = [context.plate(rect, ink.ground)]
            if color and not stands_out(color, ink.ground) and stands_out(color, ink.plain):
                # The colour was chosen to be read on the box, so the plate keeps only a rim.
                em = context.em
                rim = line_width(em) if context.theme.pixel else max(round(0.06 * em), 1)
                blits.append(context.plate(grown(rect, -rim, -rim), ink.plain))
                ink = ink._replace(ground=ink.plain)
        text = context.lettering.line(self._line, self._area, name_ink(ink, color), self._origin)
        return blits + shifted(text.still, rect.x, rect.y)


def name_ink(ink: Ink, color: Rgba | None) -> Ink:
    """Names are small, and an edge around their letters would fill them in."""
    return ink._replace(plain=standing_out(color, ink.ground)) if color else ink
