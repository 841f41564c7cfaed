"""Blocks: text that is laid out again for a panel, and measured in pixels.

A dialogue lays its labels, bubbles and earlier passages out for text areas of its own. The choices,
the bubbles and the backlog have only as many pixels as the screen leaves them.
"""

import math
from typing import NamedTuple

from settext.core.source import Source, Span
from settext.draw.context import DrawContext
from settext.draw.geometry import NOISE, whole_pixels
from settext.draw.lettering import Blits, Ink, Motion, Parts, at_time
from settext.fonts.grid import on_grid
from settext.layout.box import ANY_HEIGHT, Area, Box, layout
from settext.layout.letters import outline_font
from settext.layout.passage import Passage, Run, Style
from settext.layout.typesetter import FIT_SETTER

_LEADING = 1.3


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

    @property
    def moves(self) -> bool:
        styles = (run.style for line in self.box.lines for run in line.runs)
        return any(each.wavy or each.shaky or each.rainbow or each.glitchy for each in styles)

    def parts(self, context: DrawContext, ink: Ink, x: int, y: int, motion: Motion | None) -> Parts:
        """Return its letters, with the top left of what they take at a point."""
        unbounded = self.box.area._replace(box_width=math.inf, height=ANY_HEIGHT)
        return context.text(self.box._replace(area=unbounded), ink, (x - self.left, y), motion)

    def paint(self, context: DrawContext, ink: Ink, x: int, y: int) -> Blits:
        return at_time(self.parts(context, ink, x, y, None))


def block_of(box: Box, em: float) -> TextBlock:
    unit = em / box.area.font.em
    left = min((line.x for line in box.lines), default=0.0)
    right = max((line.x + line.width for line in box.lines), default=0.0)
    lines = max([0.7, *(line.bottom for line in box.lines)])
    sizes = left * unit, (right - left) * unit, lines * box.area.leading * em
    return TextBlock(box, *(whole_pixels(size) for size in sizes))


def area_of(context: DrawContext, like: Area, width: int, height: float = math.inf) -> Area:
    """Return an area of so many pixels, in which any text fits, with the letters of `like`."""
    font, leading = outline_font(like.font, like.language), like.leading
    if like.typesetter.can_overflow:  # Its lines are closer than is easy to read.
        leading = round(_LEADING * context.em) / context.em
    measures = on_grid(font, round(context.em)) if context.theme.pixel or font.grid else font
    space = max(width, 1) * measures.em / context.em
    lines = max(int(min(height / (leading * context.em) + NOISE, ANY_HEIGHT)), 1)
    area = Area(FIT_SETTER, measures, like.language, space, space, lines, leading)
    return area._replace(
        breaking=like.breaking, hyphenate=like.hyphenate, icon_widths=like.icon_widths
    )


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
