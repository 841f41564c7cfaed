"""Tags: small labels on a frame's edge, such as a speaker's name or the count of options."""

import math
from typing import Self

from settext.draw import spacing
from settext.draw.context import DrawContext
from settext.draw.frames import pixel_plate
from settext.draw.geometry import Point, Rect, grown
from settext.draw.glyphs import standing_out, stands_out
from settext.draw.lettering import Blit, Blits, Ink
from settext.draw.theme import Frame, Rgba, rgba
from settext.fonts.grid import on_grid
from settext.layout.box import Area, Box
from settext.layout.letters import plain_line

_TEXT_SIZE = 0.68


class EdgeTag:
    """One line in the letters of an area, cut short where it would be wider than `widest`."""

    def __init__(
        self,
        context: DrawContext,
        text: str,
        like: Area,
        widest: float = math.inf,
        *,
        color: Rgba | None = None,
        own_frame: Frame | None = None,
    ) -> None:
        self._context, self._color, self._own_frame = context, color, own_frame
        em, theme = context.em, context.theme
        is_on_grid = theme.pixel or bool(like.font.grid)
        if is_on_grid:
            like = like._replace(font=on_grid(like.font, round(em)))
        across, height = round(0.45 * em), spacing.tag_height(theme, em, is_on_grid, own_frame)
        if own_frame:
            across = spacing.border_of(own_frame, em, theme.pixel)[0] + round(0.35 * em)
        for length in range(min(len(text), 80), -1, -1):
            shown = text if length == len(text) else text[:length].rstrip() + "..."
            line, area = plain_line(shown, like, 1 if is_on_grid else _TEXT_SIZE)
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
        theme = context.theme
        if not (name := theme.name_plate and theme.name(box.look, box.area.language)):
            return None
        color = theme.name_color(box.speaker)
        return cls(context, name, box.area, widest, color=color, own_frame=context.name_frame)

    def paint(self, frame: Frame, at: Point, *, from_right: bool = False) -> Blits:
        """List it for the edge of this frame, with its left or right end centred on a point."""
        context, color, (width, height) = self._context, self._color, self.size
        rect = Rect(at[0] - width * from_right, at[1] - height // 2, width, height)
        if self._own_frame:
            blits, ink = context.frame(None, rect), context.ink(self._own_frame)
        else:
            ink = plate_ink(frame)
            blits = [plate(context, rect, ink.ground)]
            if color and not stands_out(color, ink.ground) and stands_out(color, ink.plain):
                # The colour was chosen to be read on the box, so the plate keeps only a rim.
                em = context.em
                rim = spacing.line_width(em) if context.theme.pixel else max(round(0.06 * em), 1)
                blits.append(plate(context, grown(rect, -rim, -rim), ink.plain))
                ink = ink._replace(ground=ink.plain)
        origin = rect.x + self._origin[0], rect.y + self._origin[1]
        text = context.lettering.line(self._line, self._area, name_ink(ink, color), origin)
        return blits + text.still


def plate(context: DrawContext, rect: Rect, fill: Rgba) -> Blit:
    """Return the ground of a tag."""
    rect = rect._replace(width=max(rect.width, 1), height=max(rect.height, 1))
    if context.theme.pixel:
        return context.art(pixel_plate, rect.width, rect.height, fill, context.em), rect[:2]
    return context.pill(rect, fill)


def plate_ink(frame: Frame) -> Ink:
    """A plate is filled with its frame's border, and written on in the frame's fill."""
    fill = rgba(frame.border) if rgba(frame.border)[3] else rgba(Frame().border)
    # The colours of an image may be two dark ones, or two light ones.
    is_alike = frame.borders and abs(sum(fill[:3]) - sum(rgba(frame.fill)[:3])) < 230
    opposite = "#ffffff" if sum(fill[:3]) < 384 else "#000000"
    return Ink(rgba(opposite if is_alike else rgba(frame.fill)[:3]), fill)


def name_ink(ink: Ink, color: Rgba | None) -> Ink:
    """Names are small, and an edge around their letters would fill them in."""
    return ink._replace(plain=standing_out(color, ink.ground)) if color else ink
