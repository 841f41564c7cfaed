"""What the main box, the choices, the bubbles and the backlog are all drawn with."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Generic, NamedTuple

from PIL import Image

from settext.draw import sprites
from settext.draw.frames import Tail, frame_image, margin
from settext.draw.lettering import Blits, Clock, Ink, Lettering, Surface
from settext.draw.theme import FRAMES, Frame, Rgba, Theme, rgba
from settext.layout.box import Area, Box, Line
from settext.layout.labels import plain_line
from settext.layout.passage import PALETTE
from settext.markup.source import Key

TALLEST_FRAME = 200
"""In lines. An area that is taller grows with its text."""

_PADDING_EMS = 1.0, 0.62
_OUTSIDE: Rgba = (235, 40, 40, 80)

Point = tuple[int, int]
Speakers = Mapping[Key, Point] | Callable[[Key], Point | None]


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom


class Easel(Generic[Surface]):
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
        frames = {number: theme.frame(number) for number in FRAMES}
        self._inks = {
            number: Ink(rgba(frame.ink) if frame.ink else theme.color(0), rgba(frame.fill))
            for number, frame in frames.items()
        }

    def speaker_at(self, speaker: Key | None) -> Point | None:
        """Return where on the screen the host says that a speaker is."""
        if speaker is None:
            return None
        speakers = self.speakers
        place = speakers(speaker) if callable(speakers) else speakers.get(speaker)
        return None if place is None else (round(place[0]), round(place[1]))

    def name_tag(self, box: Box, at: Point, *, from_right: bool = False) -> Blits[Surface]:
        """List the plate with the name of a box's speaker, if there is one."""
        name = self.theme.name(box.look, box.area.language)
        frame = self.theme.frame(box.look.frame)
        return self.tag(name, box.area, frame, at, from_right=from_right) if name else []

    def cursor(self) -> tuple[Surface, Point]:
        """Return the mark of the chosen option, which points the way of the text, and its size."""
        side = round(0.55 * self.em)
        return self.art(sprites.pointer, side, self.accent, 2 * self.mirrored), (side, side)

    def ink(self, number: int, opacity: float = 1.0) -> Ink:
        return self._inks[number]._replace(opacity=opacity) if opacity < 1 else self._inks[number]

    def frame(self, number: int, rect: Rect, tail: Tail | None = None) -> Blits[Surface]:
        if number == -1:
            return []
        edge = margin(self.em)
        surface = self.art(self._frame_image, number, rect.width, rect.height, tail)
        return [(surface, (rect.x - edge, rect.y - edge))]

    def _frame_image(self, number: int, width: int, height: int, tail: Tail | None) -> Image.Image:
        return frame_image(self.theme.frame(number), width, height, self.em, tail)

    def text(
        self, box: Box, ink: Ink, origin: tuple[int, int], clock: Clock | None
    ) -> Blits[Surface]:
        blits: Blits[Surface] = []
        first = 0
        for line in box.lines:
            if box.look.backdrop is not None and line.width > 0:
                color = (*PALETTE[box.look.backdrop][:3], 102)
                blits.append(self._highlight(line, box.area, origin, 0, color))
            may_be_outside = line.width > box.area.box_width or line.bottom > box.area.height
            if may_be_outside and (box.excess_height(line) or box.excess_width(line)):
                start = 0 if box.excess_height(line) else box.area.box_width - line.x
                blits.append(self._highlight(line, box.area, origin, start, _OUTSIDE))
            blits += self.lettering.line(line, box.area, ink, origin, clock, first)
            first += line.length
        return blits

    def _highlight(
        self, line: Line, area: Area, origin: tuple[int, int], start: float, color: Rgba
    ) -> tuple[Surface, tuple[int, int]]:
        """Return a band behind a line, from `start` to its end."""
        unit = self.em / area.font.em
        tall = max(min(line.height, 10), 0.1) * self.em
        width = max(min(math.ceil((line.width - start) * unit) + 3, 20_000), 3)
        x = max(min((line.x + start) * unit, 1e6), -1e6)
        y = max(min(self.lettering.baseline(line, area) - 0.8 * tall, 1e6), -1e6)
        band = self.art(sprites.pill, width, math.ceil(tall), color, 0.15)
        return band, (origin[0] + round(x), origin[1] + round(y))

    def tag(
        self, text: str, area: Area, frame: Frame, at: tuple[int, int], *, from_right: bool = False
    ) -> Blits[Surface]:
        """List a small label whose left or right end is centred on a point."""
        line, area = plain_line(text, area, 0.68)
        width, height = (
            round(line.width * self.em / area.font.em + 0.9 * self.em),
            round(0.95 * self.em),
        )
        x, y = at[0] - width * from_right, at[1] - height // 2
        fill = rgba(frame.border) if rgba(frame.border)[3] else rgba(Frame().border)
        ink = Ink(rgba(rgba(frame.fill)[:3]), fill)
        origin = (
            x + round(0.45 * self.em),
            y + round(0.72 * self.em - self.lettering.baseline(line, area)),
        )
        plate = self.art(sprites.pill, width, height, fill)
        return [(plate, (x, y)), *self.lettering.line(line, area, ink, origin, None)]

    def beside(self, main: Rect, height: int, gap_ems: float) -> int:
        """Return the top of something this tall, on the side of the box that has room."""
        gap = round(gap_ems * self.em)
        above = main.y - gap - round(0.3 * self.em) - height
        return above if self.upwards else main.y + main.height + gap

    def inset(self, share: float) -> tuple[int, int]:
        return round(_PADDING_EMS[0] * share * self.em), round(_PADDING_EMS[1] * share * self.em)

    def padded(self, width: float, lines: float, area: Area, share: float) -> tuple[int, int]:
        left, top = self.inset(share)
        text_width = min(width * self.em / area.font.em, 20_000)
        return math.ceil(text_width) + 2 * left, math.ceil(lines * area.leading * self.em) + 2 * top


def used_lines(box: Box) -> float:
    return min(max([0.7, *(line.bottom for line in box.lines)]), TALLEST_FRAME)


def used_width(box: Box) -> float:
    return max((line.width for line in box.lines), default=0.0)
