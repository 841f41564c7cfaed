"""What the main box, the choices, the bubbles and the backlog are all drawn with."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Generic, NamedTuple

from PIL import Image, ImageOps

from settext.core.errors import refusal
from settext.core.source import Key
from settext.draw import spacing, sprites
from settext.draw.frames import BORDER_EMS, Tail, frame_image, margin
from settext.draw.glyphs import standing_out, stands_out
from settext.draw.lettering import Clock, Ink, Lettering
from settext.draw.motion import Blits, Parts, Surface
from settext.draw.pixel_art import line_width, pixel_plate
from settext.draw.placing import LARGEST_SIDE, Point, Rect
from settext.draw.theme import FRAMES, Frame, Picture, Rgba, Theme, image_of, rgba
from settext.layout.box import Area, Box, Line
from settext.layout.letters import plain_line
from settext.layout.passage import PALETTE

TALLEST_FRAME = 200
"""In lines. An area that is taller grows with its text."""

_TAG_TEXT_SIZE = 0.68
_OUTSIDE: Rgba = (235, 40, 40, 80)

Speakers = Mapping[Key, Point] | Callable[[Key], Point | None]


class _Tag(NamedTuple):
    line: Line
    area: Area
    size: Point
    origin: Point


class DrawContext(Generic[Surface]):
    """One theme at one size, with its cached pictures. The painter says where they go."""

    def __init__(self, convert: Callable[[Image.Image], Surface], theme: Theme, em: float) -> None:
        self.theme, self.em = theme, em
        self.screen: Rect | None = None
        """What all must stay within. A still picture has no such bounds."""
        self.mirrored = False
        """Whether the language reads from right to left."""
        self.upwards = False
        """Whether the tail, bubbles and prompts go above the box instead of below."""
        self.speakers: Speakers = {}
        self.lettering = Lettering(theme, em, convert)
        self.accent = rgba(theme.accent)
        self.art = lru_cache(maxsize=128)(lambda draw, *arguments: convert(draw(*arguments)))
        """Call a function that draws a picture, and keep the result for those arguments."""
        # Frames are large, and a tail that follows a speaker makes many.
        self._frames = lru_cache(maxsize=32)(lambda *key: convert(self._frame_image(*key)))
        self._tags = lru_cache(maxsize=64)(self._tag)
        self._inks = {number: self._ink_on(theme.frame(number)) for number in FRAMES}
        self._name_frame = theme.name_frame and theme.completed(theme.name_frame)

    def _ink_on(self, frame: Frame) -> Ink:
        return Ink(rgba(frame.ink) if frame.ink else self.theme.color(0), rgba(frame.fill))

    def speaker_at(self, speaker: Key | None) -> Point | None:
        return place_of(speaker, self.speakers)

    def cursor(self) -> tuple[Surface, Point]:
        """Return the mark of the chosen option, which points the way of the text, and its size."""
        if isinstance(own := self.theme.cursor, Image.Image):
            return self.art(self._cursor_image, self.mirrored), own.size
        side, pixel = max(round(0.55 * self.em), 1) | self.theme.pixel, self.theme.pixel
        return self.art(sprites.pointer, side, self.accent, 2 * self.mirrored, pixel), (side, side)

    def _cursor_image(self, mirrored: bool) -> Image.Image:
        return _turned(self.theme.cursor, mirrored, False)

    def ink(self, number: int, opacity: float = 1.0) -> Ink:
        return self._inks[number]._replace(opacity=opacity) if opacity < 1 else self._inks[number]

    def filled(self, rect: Rect, color: Rgba) -> Blits[Surface]:
        if rect.width < 1 or rect.height < 1:
            return []
        return [(self.art(Image.new, "RGBA", rect[2:], color), (rect.x, rect.y))]

    def frame(self, number: int, rect: Rect, tail: Tail | None = None) -> Blits[Surface]:
        if number == -1:
            return []
        frame, edge = self.theme.frame(number), margin(self.em)
        own_tail = self._own_tail(number, rect, tail) if tail and frame.tail else []
        drawn = tail if self.has_tail(number) and not own_tail else None
        surface = self._frames(number, rect[2:], drawn, bool(drawn) and self.mirrored)
        return [(surface, (rect.x - edge, rect.y - edge)), *own_tail]

    def border(self, number: int) -> tuple[int, int]:
        """Return how far a frame's top and bottom borders reach into its box."""
        borders = self.theme.frame(number).borders
        if isinstance(borders, tuple):
            return borders[1], borders[3]
        if self.theme.pixel:
            return line_width(self.em), 2 * line_width(self.em)
        return (round(BORDER_EMS / 2 * self.em),) * 2

    def has_tail(self, number: int) -> bool:
        """An image has one only if it brings its own, or has borders to make one of."""
        frame = self.theme.frame(number)
        return number != -1 and bool(frame.image is None or frame.tail or frame.borders)

    def tail_rect(self, number: int, rect: Rect, tail: Tail) -> Rect:
        """Return what a tail covers. Its tip is on the side away from the box."""
        frame, overlap = self.theme.frame(number), 0
        if isinstance(frame.tail, Image.Image):
            width, height = frame.tail.size
            overlap = self.border(number)[not tail.points_up]
        else:
            width, height = round(1.5 * self.em), math.ceil(0.75 * self.em)
        y = rect.y + overlap - height if tail.points_up else rect.bottom - overlap
        return Rect(rect.x + tail.x - width // 2, y, width, height)

    def _own_tail(self, number: int, rect: Rect, tail: Tail) -> Blits[Surface]:
        if not self.has_tail(number):
            return []
        surface = self.art(self._tail_image, number, self.mirrored, tail.points_up)
        return [(surface, self.tail_rect(number, rect, tail)[:2])]

    def _tail_image(self, number: int, mirrored: bool, points_up: bool) -> Image.Image:
        return _turned(self.theme.frame(number).tail, mirrored, points_up)

    def _frame_image(
        self, number: int | None, size: Point, tail: Tail | None, mirrored: bool
    ) -> Image.Image:
        """A number of None stands for the frame of names."""
        frame = self._name_frame if number is None else self.theme.frame(number)
        assert frame
        return frame_image(frame, self.theme, size, self.em, tail, mirrored)

    def text(self, box: Box, ink: Ink, origin: Point, clock: Clock | None) -> Parts[Surface]:
        parts: Parts[Surface] = []
        first = 0
        for line in box.lines:
            if box.look.backdrop is not None and line.width > 0:
                color = (*PALETTE[box.look.backdrop][:3], 102)
                parts.append([self._highlight(line, box.area, origin, 0, color)])
            may_be_outside = line.width > box.area.box_width or line.bottom > box.area.height
            if may_be_outside and (box.excess_height(line) or box.excess_width(line)):
                start = 0 if box.excess_height(line) else box.area.box_width - line.x
                parts.append([self._highlight(line, box.area, origin, start, _OUTSIDE)])
            parts.append(self.lettering.line_part(line, box.area, ink, origin, clock, first))
            first += line.length
        return parts

    def _highlight(
        self, line: Line, area: Area, origin: tuple[int, int], start: float, color: Rgba
    ) -> tuple[Surface, tuple[int, int]]:
        """Return a band behind a line, from `start` to its end."""
        unit = self.em / area.font.em
        tall = max(min(line.height, 10), 0.1) * self.em
        width = max(min(math.ceil((line.width - start) * unit) + 3, LARGEST_SIDE), 3)
        x = max(min((line.x + start) * unit, 1e6), -1e6)
        y = max(min(self.lettering.baseline(line, area) - 0.8 * tall, 1e6), -1e6)
        band = self.art(sprites.pill, width, math.ceil(tall), color, 0.15, self.theme.pixel)
        return band, (origin[0] + round(x), origin[1] + round(y))

    def tag(
        self, text: str, area: Area, frame: Frame, at: Point, *, from_right: bool = False
    ) -> Blits[Surface]:
        """List a small label whose left or right end is centred on a point."""
        tag = self._tags(text, area, False, math.inf)
        return self._paint_tag(tag, _ending_at(at, tag.size, from_right), frame)

    def tag_size(self, text: str, area: Area) -> Point:
        return self._tags(text, area, False, math.inf).size

    def name_tag(
        self, box: Box, at: Point, *, from_right: bool = False, widest: float = math.inf
    ) -> Blits[Surface]:
        """List the plate with the name of a box's speaker, if it has one. Placed as `tag` is."""
        if not (tag := self._name(box, widest)):
            return []
        rect, color = _ending_at(at, tag.size, from_right), self.theme.character(box.speaker).color
        plain = None if color is None else rgba(color)
        if not self._name_frame:
            return self._paint_tag(tag, rect, self.theme.frame(box.look.frame), plain)
        edge, ink = margin(self.em), self._ink_on(self._name_frame)
        plate = self._frames(None, tag.size, None, False), (rect.x - edge, rect.y - edge)
        return [plate, *self._tag_text(tag, rect, for_name(ink, plain))]

    def name_size(self, box: Box, widest: float = math.inf) -> Point | None:
        return tag.size if (tag := self._name(box, widest)) else None

    def _name(self, box: Box, widest: float) -> _Tag | None:
        name = self.theme.name_plate and self.theme.name(box.look, box.area.language)
        return self._tags(name, box.area, bool(self._name_frame), widest) if name else None

    def _tag(self, text: str, like: Area, is_framed: bool, widest: float) -> _Tag:
        em, is_on_grid = self.em, self.theme.pixel or bool(like.font.grid)
        if is_on_grid:
            like = like._replace(font=like.font.on_grid(round(em)))
        frame = self._name_frame if is_framed else None
        across, height = round(0.45 * em), spacing.tag_height(self.theme, em, is_on_grid, frame)
        if frame:
            across = spacing.border_of(frame, em, self.theme.pixel)[0] + round(0.35 * em)
        for length in range(min(len(text), 80), -1, -1):
            shown = text if length == len(text) else text[:length].rstrip() + "..."
            line, area = plain_line(shown, like, 1 if is_on_grid else _TAG_TEXT_SIZE)
            width = round(line.width * em / area.font.em) + 2 * across
            if width <= widest:
                break
        if is_on_grid:
            top = (height - round(line.bottom * area.leading * em)) // 2
        else:
            top = round(height / 2 + 0.245 * em - self.lettering.baseline(line, area))
        return _Tag(line, area, (width, height), (across, top))

    def plate(self, rect: Rect, frame: Frame) -> tuple[Blits[Surface], Ink]:
        """List the ground of a tag on this frame, and say what to write on it with."""
        fill = rgba(frame.border) if rgba(frame.border)[3] else rgba(Frame().border)
        # The colours of an image may be two dark ones, or two light ones.
        is_alike = frame.borders and abs(sum(fill[:3]) - sum(rgba(frame.fill)[:3])) < 230
        opposite = "#ffffff" if sum(fill[:3]) < 384 else "#000000"
        ink = Ink(rgba(opposite if is_alike else rgba(frame.fill)[:3]), fill)
        return self._patch(rect, fill), ink

    def _patch(self, rect: Rect, fill: Rgba) -> Blits[Surface]:
        if self.theme.pixel:
            return [(self.art(pixel_plate, rect.width, rect.height, fill, self.em), rect[:2])]
        return [(self.art(sprites.pill, rect.width, rect.height, fill), rect[:2])]

    def _paint_tag(
        self, tag: _Tag, rect: Rect, frame: Frame, color: Rgba | None = None
    ) -> Blits[Surface]:
        plate, ink = self.plate(rect, frame)
        if color and not stands_out(color, ink.ground) and stands_out(color, ink.plain):
            # The colour was chosen to be read on the box, so the plate keeps only a rim.
            rim = line_width(self.em) if self.theme.pixel else max(round(0.06 * self.em), 1)
            width, height = (max(side - 2 * rim, 1) for side in rect[2:])
            plate += self._patch(Rect(rect.x + rim, rect.y + rim, width, height), ink.plain)
            ink = ink._replace(ground=ink.plain)
        return plate + self._tag_text(tag, rect, for_name(ink, color))

    def _tag_text(self, tag: _Tag, rect: Rect, ink: Ink) -> Blits[Surface]:
        origin = rect.x + tag.origin[0], rect.y + tag.origin[1]
        return self.lettering.line(tag.line, tag.area, ink, origin, None)

    def beside(self, main: Rect, height: int, gap_ems: float) -> int:
        """Return the top of something this tall, on the side of the box that has room."""
        gap = round(gap_ems * self.em)
        above = main.y - gap - round(0.3 * self.em) - height
        return above if self.upwards else main.y + main.height + gap

    def inset(self, share: float) -> tuple[int, int]:
        return spacing.inset(self.theme, self.em, share)


def for_name(ink: Ink, color: Rgba | None) -> Ink:
    """Names are small, and an edge around their letters would fill them in."""
    return ink._replace(plain=standing_out(color, ink.ground)) if color else ink


def place_of(speaker: Key | None, speakers: Speakers | None) -> Point | None:
    """Return where on the screen the host says that a speaker is."""
    if speaker is None or speakers is None:
        return None
    place = speakers(speaker) if callable(speakers) else speakers.get(speaker)
    if place is None:
        return None
    try:
        x, y = place
        return round(x), round(y)
    except (TypeError, ValueError, OverflowError):
        raise refusal(("speakers", speaker), "a point (x, y) or None", place) from None


def _ending_at(at: Point, size: Point, from_right: bool) -> Rect:
    return Rect(at[0] - size[0] * from_right, at[1] - size[1] // 2, *size)


def _turned(picture: Picture | None, mirrored: bool, upside_down: bool) -> Image.Image:
    image = ImageOps.mirror(image_of(picture)) if mirrored else image_of(picture)
    return ImageOps.flip(image) if upside_down else image


def used_lines(box: Box) -> float:
    return min(max([0.7, *(line.bottom for line in box.lines)]), TALLEST_FRAME)


_UP, _DOWN = 3, 1


def bar_width(em: float) -> int:
    """It is odd, so that arrows have a point."""
    return max(round(0.5 * em), 3) | 1


def paint_scrollbar(
    context: DrawContext[Surface], rect: Rect, start: float, end: float
) -> Blits[Surface]:
    """`start` and `end` are shares of the list. An arrow points to each side that has more."""
    side, pixel = min(rect.width, max(rect.height // 2, 1)), context.theme.pixel
    x = rect.x + (rect.width - side) // 2
    blits = [
        (context.art(sprites.pointer, side, context.accent, turns, pixel), (x, y))
        for has_more, turns, y in ((start > 0, _UP, rect.y), (end < 1, _DOWN, rect.bottom - side))
        if has_more
    ]
    top, track = rect.y + side + 1, rect.height - 2 * side - 2
    if track < 2 * side:
        return blits
    length = max(round((end - start) * track), side)
    along = start / (start + 1 - end) if start else 0.0
    width = max(side // 3, 1) | 1
    x, y = x + (side - width) // 2, top + round(along * (track - length))
    if pixel:
        return blits + context.filled(Rect(x, y, width, length), context.accent)
    faint = (*context.accent[:3], 50)
    return [
        *blits,
        (context.art(sprites.pill, width, track, faint), (x, top)),
        (context.art(sprites.pill, width, length, context.accent), (x, y)),
    ]
