"""Text that is laid out again, for the pixels that a panel has for it."""

import math
from typing import NamedTuple

from settext.draw.easel import Easel
from settext.draw.lettering import Clock, Ink
from settext.draw.motion import Blits, Parts, Surface, at_time
from settext.layout.box import ANY_HEIGHT, Area, Box, layout
from settext.layout.fit_setter import FIT_SETTER
from settext.layout.letters import outline_font
from settext.layout.passage import Passage, Run, Style
from settext.markup.source import Source, Span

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


def area_of(easel: Easel[Surface], like: Area, width: int, height: float = math.inf) -> Area:
    """Return an area of so many pixels, in which any text fits, with the letters of `like`."""
    font, leading = outline_font(like.font, like.language), like.leading
    if like.typesetter.can_overflow:  # Its lines are closer than is easy to read.
        leading = round(_LEADING * easel.em) / easel.em
    measures = font.on_grid(round(easel.em)) if easel.theme.pixel or font.grid else font
    room = max(width, 1) * measures.em / easel.em
    lines = max(int(min(height / (leading * easel.em) + _NOISE, ANY_HEIGHT)), 1)
    area = Area(FIT_SETTER, measures, like.language, room, room, lines, leading)
    return area._replace(
        breaking=like.breaking, hyphenate=like.hyphenate, icon_widths=like.icon_widths
    )


def reflowed(passage: Passage, area: Area) -> list[Box]:
    """Lay a passage out without the breaks that the game's breaker made for another width."""
    runs = tuple(run for run in passage.runs if run.text)
    return layout(Passage(passage.content, runs, passage.look, origin=passage.origin), area)


def pages_within(
    easel: Easel[Surface], box: Box, width: int, height: float = math.inf
) -> list[Block]:
    """Return a box as it is if that suits the room, and else in as many pages as it needs."""
    block = block_of(box, easel.em)
    fits = block.width <= width and block.height <= height
    if box.area.typesetter.can_overflow:
        suits = fits and all(line.height <= line.bottom for line in box.lines)
    else:
        suits = fits and len(box.lines) == 1
    if suits or not box.lines:
        return [block]
    pages = reflowed(box.lines[0].passage, area_of(easel, box.area, width, height))
    return [block_of(page._replace(look=box.look), easel.em) for page in pages]


def plain(text: str, style: Style = Style()) -> Passage:  # noqa: B008
    return Passage.of(Run(text, style, Span(Source(text))))


def paint_block(easel: Easel[Surface], block: Block, ink: Ink, x: int, y: int) -> Blits[Surface]:
    """List a block's letters, with the top left of what they take at a point."""
    return at_time(block_parts(easel, block, ink, x, y, None), 0.0)


def block_parts(
    easel: Easel[Surface], block: Block, ink: Ink, x: int, y: int, clock: Clock | None
) -> Parts[Surface]:
    box = block.box
    unbounded = box._replace(area=box.area._replace(box_width=math.inf, height=ANY_HEIGHT))
    return easel.text(unbounded, ink, (x - block.left, y), clock)
