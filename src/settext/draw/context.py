"""What is drawn, and what with: the view and the draw context.

A view is all that a frame of the screen depends on, whether of a game or of a still picture.

The context is what the main box, the choices, the bubbles and the backlog are drawn with. It stands
for one theme at one text size on one screen, and never changes, so whatever was worked out with it
holds for as long as the painter has the same one. It keeps the pictures that it has converted.
"""

import math
from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, lru_cache
from typing import NamedTuple, Self

from PIL import Image, ImageOps

from settext.core.source import Key
from settext.draw import sprites
from settext.draw.frames import FrameArt, pixel_plate
from settext.draw.geometry import LARGEST_SIDE, Point, Rect, clamped, reflected
from settext.draw.lettering import Blit, Blits, Ink, Lettering, Motion, Parts, Surface, blinking
from settext.draw.sizing import Spacing
from settext.draw.theme import Rgba, Theme, image_of, rgba
from settext.layout.box import Area, Box, Line
from settext.layout.passage import PALETTE
from settext.markup.marks import CONFIRMABLE
from settext.runtime.controls import Controls
from settext.runtime.prompts import Prompt
from settext.runtime.typist import Bubble

_OUTSIDE: Rgba = (235, 40, 40, 80)
_MORE_MARK_SHARE = 0.7  # Of each second, in which it shows.

Status = tuple[tuple[int, int] | None, int]
"""A view's `history_position` and `arrows`."""


class View(NamedTuple):
    box: Box
    bubbles: Sequence[Bubble] = ()
    prompt: Prompt | None = None
    selected: int = 0
    entry: str = ""
    history_position: tuple[int, int] | None = None
    has_more: bool = False
    time: float = 0.0
    seed: int = 0
    letter_age: Callable[[int], float] = lambda offset: math.inf
    composition: str = ""
    """What an input method is composing, after the entry."""
    arrows: int = 0
    """One says that boxes pass by themselves, and two that they are skipped."""
    typed_since: Callable[[], int] | None = None
    """Tells how many more code points the last line has by now, for a view that is kept."""

    @property
    def box_or_bubble(self) -> Box:
        """What holds the line that is being said."""
        return next((each.box for each in self.bubbles if each.box.look.in_bubble), self.box)

    @property
    def status(self) -> Status:
        return self.history_position, self.arrows

    @classmethod
    def of(cls, controls: Controls) -> "View":
        dialogue, given = controls.dialogue, controls._input
        return cls(
            dialogue.box,
            dialogue._shown_bubbles,
            dialogue.prompt,
            given.selected,
            given.entry,
            dialogue.history_position,
            dialogue.wait in CONFIRMABLE,
            dialogue._player.progress.now,
            dialogue.seed,
            dialogue._player.letter_age,
            given.composition,
            2 if controls.skipping else int(controls.auto_advance),
        )


class DrawContext:
    def __init__(self, convert: Callable[[Image.Image], Surface], theme: Theme, em: float) -> None:
        self.theme, self.em = theme, em
        self.screen: Rect | None = None
        """What all must stay within. A still picture has no such bounds."""
        self.mirrored = False
        """Whether the language reads from right to left."""
        self.lettering = Lettering(theme, em, convert)
        self.accent = rgba(theme.accent)
        self.spacing = Spacing(theme, em)
        self.art = lru_cache(maxsize=128)(lambda draw, *arguments: convert(draw(*arguments)))
        """Call a function that draws a picture, and keep the result for those arguments."""

        @cache
        def frame_art(number: Key | None, mirrored: bool) -> FrameArt:
            frame = theme.plate_frame if number is None else theme.frame(number)
            assert frame
            return FrameArt(frame, theme, em, mirrored, convert, shows=number != -1)

        self._frame_art = frame_art

    def on(self, screen: Rect | None, mirrored: bool) -> Self:
        """Return the context for this screen and direction, which shares this one's pictures."""
        if (screen, mirrored) == (self.screen, self.mirrored):
            return self
        other = copy(self)
        other.screen, other.mirrored = screen, mirrored
        return other

    def frame(self, number: Key | None) -> FrameArt:
        """None stands for the frame of names, where the theme has one."""
        return self._frame_art(number, self.mirrored)

    def directed(self, part: Rect, whole: Rect) -> Rect:
        """Take a part's place for a language that reads from the left, and return this one's."""
        return reflected(part, whole) if self.mirrored else part

    # Marks.

    def pointer(self, side: int, turns: int, color: Rgba | None = None) -> Surface:
        """Return a triangle, so many quarter turns clockwise from pointing right."""
        return self.art(sprites.pointer, side, color or self.accent, turns, self.theme.pixel)

    def cursor(self) -> tuple[Surface, Point]:
        """Return the mark of the chosen option, which points the way of the text, and its size."""
        if isinstance(own := self.theme.cursor, Image.Image):
            return self.art(_own_mark, self.theme, "cursor", self.mirrored), own.size
        side = max(round(0.55 * self.em), 1) | self.theme.pixel
        return self.pointer(side, 2 * self.mirrored), (side, side)

    def more_mark(self, at: Point, motion: Motion | None) -> Parts:
        if isinstance(self.theme.more_mark, Image.Image):
            mark = [(self.art(_own_mark, self.theme, "more_mark", False), at)]
        else:
            mark = [(self.pointer(self.spacing.mark[0], 1), at)] if self.theme.more_mark else []
        return [blinking(mark, _MORE_MARK_SHARE) if motion else mark]

    def filled(self, rect: Rect, color: Rgba) -> Blits:
        if rect.width < 1 or rect.height < 1:
            return []
        return [(self.art(Image.new, "RGBA", rect[2:], color), rect[:2])]

    def pill(self, rect: Rect, color: Rgba, roundness: float = 0.5) -> Blit:
        return self.art(sprites.pill, *rect[2:], color, roundness, self.theme.pixel), rect[:2]

    def plate(self, rect: Rect, fill: Rgba) -> Blit:
        """Return the ground of a tag."""
        rect = rect._replace(width=max(rect.width, 1), height=max(rect.height, 1))
        if self.theme.pixel:
            return self.art(pixel_plate, rect.width, rect.height, fill, self.em), rect[:2]
        return self.pill(rect, fill)

    @property
    def bar_width(self) -> int:
        """Of a scroll bar. It is odd, so that arrows have a point."""
        return max(round(0.5 * self.em), 3) | 1

    def scrollbar(self, rect: Rect, start: float, end: float) -> Blits:
        """`start` and `end` are shares of the list. An arrow points to each side that has more."""
        side = min(rect.width, max(rect.height // 2, 1))
        x = rect.x + (rect.width - side) // 2
        arrows = (start > 0, 3, rect.y), (end < 1, 1, rect.bottom - side)
        blits = [(self.pointer(side, turns), (x, y)) for has_more, turns, y in arrows if has_more]
        width = max(side // 3, 1) | 1
        track = Rect(x + (side - width) // 2, rect.y + side + 1, width, rect.height - 2 * side - 2)
        if track.height < 2 * side:
            return blits
        length = max(round((end - start) * track.height), side)
        along = start / (start + 1 - end) if start else 0.0
        thumb = track._replace(y=track.y + round(along * (track.height - length)), height=length)
        if self.theme.pixel:
            return blits + self.filled(thumb, self.accent)
        return [*blits, self.pill(track, (*self.accent[:3], 50)), self.pill(thumb, self.accent)]

    # Text.

    def text(
        self,
        box: Box,
        ink: Ink,
        origin: Point,
        motion: Motion | None,
        typed_since: Callable[[], int] | None = None,
    ) -> Parts:
        """`typed_since` is a view's, and is for the last line."""
        parts: Parts = []
        area, first = box.area, 0
        for line in box.lines:
            if box.look.backdrop is not None and line.width > 0:
                color = (*PALETTE[box.look.backdrop][:3], 102)
                parts.append([self._highlight(line, area, origin, 0, color)])
            if box.excess_height(line) or box.excess_width(line):
                start = 0 if box.excess_height(line) else area.box_width - line.x
                parts.append([self._highlight(line, area, origin, start, _OUTSIDE)])
            drawn = self.lettering.line(line, area, ink, origin)
            more = typed_since if line is box.lines[-1] else None
            parts.append(drawn.part(motion, first, line.length - line.untyped, more))
            first += line.length
        return parts

    def _highlight(self, line: Line, area: Area, origin: Point, start: float, color: Rgba) -> Blit:
        """Return a band behind a line, from `start` to its end."""
        unit = self.em / area.font.em
        tall = max(min(line.height, 10), 0.1) * self.em
        width = max(min(math.ceil((line.width - start) * unit) + 3, LARGEST_SIDE), 3)
        x = origin[0] + round(clamped((line.x + start) * unit))
        y = origin[1] + round(clamped(self.lettering.baseline(line, area) - 0.8 * tall))
        return self.pill(Rect(x, y, width, math.ceil(tall)), color, 0.15)


def _own_mark(theme: Theme, name: str, mirrored: bool) -> Image.Image:
    image = image_of(getattr(theme, name))
    return ImageOps.mirror(image) if mirrored else image
