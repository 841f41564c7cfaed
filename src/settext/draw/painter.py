"""Lays a view out as a list of pictures and places, for any screen to show."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple

from PIL import Image

from settext.draw import sprites
from settext.draw.canvas import mix
from settext.draw.frames import Tail, frame_image, margin
from settext.draw.lettering import Blits, Clock, Ink, Lettering, Surface
from settext.draw.theme import FRAMES, Frame, Rgba, Theme, rgba
from settext.draw.view import View
from settext.engine.beside import Bubble, Prompt
from settext.layout.box import NO_LINE, Area, Box, Line
from settext.layout.labels import plain_line
from settext.layout.passage import PALETTE

EM_PIXELS = 36
"""At scale 1."""

_PADDING_EMS = 1.0, 0.62
_HISTORY_OPACITY = 0.55
_DISABLED_OPACITY = 0.4
_OPTIONS_SHOWN = 6
_BUBBLES_SHOWN = 6
_TALLEST_FRAME = 200
_OUTSIDE: Rgba = (235, 40, 40, 80)


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Painter(Generic[Surface]):
    """`convert` turns each picture, once, into whatever the screen takes."""

    def __init__(
        self,
        convert: Callable[[Image.Image], Surface],
        *,
        theme: Theme | None = None,
        scale: float = 1.0,
        reduced_motion: bool = False,
    ) -> None:
        self.theme, self.em = theme or Theme(), EM_PIXELS * scale
        self.reduced_motion = reduced_motion
        self.upwards = False
        """Whether the tail, bubbles and prompts go above the box instead of below."""
        self.option_rects: dict[int, Rect] = {}
        """Where those of the last view's options are that can be chosen, by index."""
        self._lettering = Lettering(self.theme, self.em, convert)
        self._accent = rgba(self.theme.accent)
        frames = {number: self.theme.frame(number) for number in FRAMES}
        self._inks = {
            number: Ink(rgba(frame.ink) if frame.ink else self.theme.color(0), rgba(frame.fill))
            for number, frame in frames.items()
        }
        self._art = lru_cache(maxsize=64)(lambda draw, *arguments: convert(draw(*arguments)))

    def size(self, box: Box) -> tuple[int, int]:
        area = box.area
        lines = area.height if area.height <= _TALLEST_FRAME else _used_lines(box)
        return self._padded(area.box_width, lines, area, 1)

    def paint(
        self, view: View, corner: tuple[int, int] = (0, 0), tail_x: int | None = None
    ) -> Blits[Surface]:
        """Put the main box's top left at `corner`. The speaker stands `tail_x` to its right."""
        clock = None if self.reduced_motion else Clock(view.time, view.seed, view.letter_age)
        main = Rect(*corner, *self.size(view.box))
        blits = [] if view.box.look.hidden else self._main_box(view, main, clock, tail_x)
        self.option_rects = {}
        taken = None
        if view.prompt:
            on_left = (tail_x or 0) > main.width * 0.55
            prompt_blits, taken = self._prompt(view, view.prompt, main, clock, on_left)
            blits += prompt_blits
        if view.bubbles:
            blits += self._bubbles(view.bubbles[-_BUBBLES_SHOWN:], main, clock, taken)
        return blits

    def _main_box(
        self, view: View, main: Rect, clock: Clock | None, tail_x: int | None
    ) -> Blits[Surface]:
        box, em, (x, y, width, height) = view.box, self.em, main
        frame, name = self.theme.frame(box.look.frame), self.theme.name(box.look)
        tail = None
        if box.speaker is not None and width > 4 * em:
            wanted = width * (0.42 if self.upwards else 0.16) if tail_x is None else tail_x
            # In steps, so that a walking speaker does not redraw the frame for every pixel.
            steps = round(min(max(wanted, 1.8 * em), width - 1.8 * em) / (em / 2))
            tail = Tail(round(steps * em / 2), self.upwards)
        blits = self._frame(box.look.frame, main, tail)
        opacity = _HISTORY_OPACITY if view.history_position else 1.0
        left, top = self._inset(1)
        blits += self._text(box, self._ink(box.look.frame, opacity), (x + left, y + top), clock)
        # Tags share the top edge with an upward tail, and give way to it.
        side = tail.x / width if tail and tail.points_up else 0.5
        if name:
            at = x + round(width * 0.4 if side < 0.35 else em), y
            blits += self.tag(name, box.area, frame, at)
        if view.history_position:
            place = " / ".join(map(str, view.history_position))
            at = x + round(width * 0.62 if side > 0.7 else width - left), y
            blits += self.tag(place, box.area, frame, at, from_right=True)
        if view.has_more and (clock is None or view.time % 1 < 0.7):
            mark = self._art(sprites.pointer, round(0.62 * em), self._accent, 1)
            blits.append((mark, (x + width - round(1.15 * em), y + height - round(0.85 * em))))
        return blits

    def _ink(self, number: int, opacity: float = 1.0) -> Ink:
        return self._inks[number]._replace(opacity=opacity) if opacity < 1 else self._inks[number]

    def _frame(self, number: int, rect: Rect, tail: Tail | None = None) -> Blits[Surface]:
        if number == -1:
            return []
        edge = margin(self.em)
        surface = self._art(self._frame_image, number, rect.width, rect.height, tail)
        return [(surface, (rect.x - edge, rect.y - edge))]

    def _frame_image(self, number: int, width: int, height: int, tail: Tail | None) -> Image.Image:
        return frame_image(self.theme.frame(number), width, height, self.em, tail)

    def _text(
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
            blits += self._lettering.line(line, box.area, ink, origin, clock, first)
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
        y = max(min(self._lettering.baseline(line, area) - 0.8 * tall, 1e6), -1e6)
        band = self._art(sprites.pill, width, math.ceil(tall), color, 0.15)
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
            y + round(0.72 * self.em - self._lettering.baseline(line, area)),
        )
        plate = self._art(sprites.pill, width, height, fill)
        return [(plate, (x, y)), *self._lettering.line(line, area, ink, origin, None)]

    def _prompt(
        self, view: View, prompt: Prompt, main: Rect, clock: Clock | None, on_left: bool
    ) -> tuple[Blits[Surface], Rect]:
        em = self.em
        number = max(view.box.look.frame, 0)
        frame = self.theme.frame(number)
        rows = dict(enumerate(prompt.labels))
        if rows:
            first = max(min(view.selected - _OPTIONS_SHOWN // 2, len(rows) - _OPTIONS_SHOWN), 0)
            rows = {
                index: rows[index] for index in range(first, min(first + _OPTIONS_SHOWN, len(rows)))
            }
        else:
            blanks = " _" * min(prompt.max_length - len(view.entry), 12)
            line, area = plain_line(view.entry + blanks, view.box.area, 1)
            rows = {-1: prompt.caption} if prompt.caption else {}
            rows[view.selected] = Box((line,), area)

        heights = [
            round((_used_lines(row) * row.area.leading + 0.16) * em) for row in rows.values()
        ]
        widest = max(
            _used_width(row) * em / row.area.font.em for row in (*prompt.labels, *rows.values())
        )
        width, height = round(min(widest, 20_000) + 2.3 * em), sum(heights) + round(0.8 * em)
        rect = Rect(
            main.x if on_left else main.x + main.width - width,
            self._beside(main, height, 0.45),
            width,
            height,
        )
        blits = self._frame(number, rect)
        y = rect.y + round(0.4 * em)
        for (index, row), tall in zip(rows.items(), heights, strict=True):
            band = Rect(rect.x + round(0.4 * em), y, width - round(0.8 * em), tall)
            if index == view.selected:
                glow = mix(rgba(frame.fill), self._accent, 0.24)
                blits.append(
                    (self._art(sprites.pill, *band[2:], glow, min(0.55 * em / tall, 0.5)), band[:2])
                )
                side = round(0.55 * em)
                mark = self._art(sprites.pointer, side, self._accent, 0)
                blits.append((mark, (band.x + round(0.3 * em), y + (tall - side) // 2)))
            left = min((line.x for line in row.lines), default=0) * em / row.area.font.em
            origin = band.x + round(em - left), y + round(0.08 * em)
            blits += self._text(
                row._replace(area=row.area._replace(box_width=math.inf)),
                self._ink(number, _DISABLED_OPACITY if index in prompt.disabled else 1.0),
                origin,
                clock,
            )
            if prompt.labels and index not in prompt.disabled:
                self.option_rects[index] = band
            y += tall
        if len(prompt.labels) > _OPTIONS_SHOWN:
            place = f"{view.selected + 1} / {len(prompt.labels)}"
            blits += self.tag(
                place,
                view.box.area,
                frame,
                (rect.x + width - round(em / 2), rect.y),
                from_right=True,
            )
        return blits, rect

    def _bubbles(
        self, bubbles: Sequence[Bubble], main: Rect, clock: Clock | None, prompt: Rect | None
    ) -> Blits[Surface]:
        blits: Blits[Surface] = []
        frame, em = self.theme.frame(0), self.em
        x, distance, tallest = main.x + round(em / 2), 1.3, 0
        for bubble in bubbles:
            box = bubble.box
            area = box.area
            is_fixed = area.height <= _TALLEST_FRAME
            room = (
                area.box_width
                if is_fixed
                else max(line.x + line.width for line in (*box.lines, NO_LINE))
            )
            width, height = self._padded(
                room, area.height if is_fixed else _used_lines(box), area, 0.65
            )
            name = self.theme.name(box.look)
            width = max(width, round(3 * em))
            if x + width > main.x + main.width and tallest:
                x, distance, tallest = main.x + round(em / 2), distance + tallest / em + 1.3, 0
            if prompt and x + width + em / 2 > prompt.x and x < prompt.x + prompt.width:
                distance = max(distance, prompt.height / em + 1.75)
            rect = Rect(x, self._beside(main, height, distance), width, height)
            blits += self._frame(0, rect, Tail(width - round(1.4 * em), self.upwards))
            left, top = self._inset(0.65)
            blits += self._text(box, self._ink(0), (x + left, rect.y + top), clock)
            if name:
                tag_y = rect.y + height if self.upwards else rect.y
                blits += self.tag(
                    name,
                    area,
                    frame,
                    (x + round(0.4 * em), tag_y + (1 if self.upwards else -1) * round(0.1 * em)),
                )
            x, tallest = x + width + round(0.4 * em), max(tallest, height)
        return blits

    def _beside(self, main: Rect, height: int, gap_ems: float) -> int:
        """Return the top of something this tall, on the side of the box that has room."""
        gap = round(gap_ems * self.em)
        above = main.y - gap - round(0.3 * self.em) - height
        return above if self.upwards else main.y + main.height + gap

    def _inset(self, share: float) -> tuple[int, int]:
        return round(_PADDING_EMS[0] * share * self.em), round(_PADDING_EMS[1] * share * self.em)

    def _padded(self, width: float, lines: float, area: Area, share: float) -> tuple[int, int]:
        left, top = self._inset(share)
        text_width = min(width * self.em / area.font.em, 20_000)
        return math.ceil(text_width) + 2 * left, math.ceil(lines * area.leading * self.em) + 2 * top


def _used_lines(box: Box) -> float:
    return min(max([0.7, *(line.bottom for line in box.lines)]), _TALLEST_FRAME)


def _used_width(box: Box) -> float:
    return max((line.width for line in box.lines), default=0.0)
