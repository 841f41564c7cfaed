"""Lays a dialogue out as a list of pictures and places, for any screen to show."""

from collections.abc import Callable, Sequence
from typing import Generic

from PIL import Image

from settext.draw.bubbles import paint_bubbles
from settext.draw.choices import paint_choices
from settext.draw.easel import TALLEST_FRAME, Easel, Point, Rect, Speakers, used_lines
from settext.draw.lettering import Blits, Clock, Surface
from settext.draw.main_box import paint_main_box
from settext.draw.theme import Theme
from settext.draw.view import View
from settext.engine.controls import Controls
from settext.layout.box import Box
from settext.layout.direction import direction_of
from settext.layout.passage import Passage

EM_PIXELS = 36
"""At scale 1."""

_PLAIN_THEME = Theme()
_SHARE_OF_SCREEN = 0.9, 0.3
_LEAST_ROOM_EMS = 5.1  # Even a box of one line must leave the screen room for a prompt.


class Painter(Generic[Surface]):
    """`convert` turns each picture, once, into whatever the screen takes.

    Attributes named as the keywords can be changed at any time.
    """

    def __init__(
        self,
        convert: Callable[[Image.Image], Surface],
        *,
        theme: Theme | None = None,
        rect: Sequence[int] | None = None,
        text_size: float | None = None,
        scale: float | None = None,
        position: Point | None = None,
        speakers: Speakers | None = None,
        reduced_motion: bool = False,
    ) -> None:
        self.theme, self.rect, self.text_size = theme, rect, text_size
        self.scale, self.position = scale, position
        self.speakers: Speakers = {} if speakers is None else speakers
        self.reduced_motion = reduced_motion
        self.speaker_x: int | None = None
        """Where the tail points if `speakers` does not know."""
        self.drawn_rect = Rect(0, 0, 0, 0)
        """Where the main box was last drawn."""
        self.upwards = False
        self.option_rects: dict[int, Rect] = {}
        """Where those of the last view's options are that can be chosen, by index."""
        self._convert = convert
        self.easel = Easel(convert, theme or _PLAIN_THEME, EM_PIXELS * (scale or 1))

    @property
    def em(self) -> float:
        return self.easel.em

    def fit(self, controls: Controls, screen_size: Point | None = None) -> None:
        """Have text laid out as it will be drawn. Call it before `update`; `draw` does so too."""

    def draw(self, controls: Controls, screen_size: Point) -> Blits[Surface]:
        """List the pictures of this frame, back to front, each with its top left corner."""
        self.fit(controls, screen_size)
        view, screen = View.of(controls), Rect(0, 0, *screen_size)
        em = self.text_size or EM_PIXELS * (self.scale or self._scale_for(view.box, screen))
        theme = self.theme or _PLAIN_THEME
        if (theme, em) != (self.easel.theme, self.em):
            self.easel = Easel(self._convert, theme, em)
        width, height = self.size(view.box)
        x, y = self.position or (
            screen.width // 2 - width // 2,
            screen.height - round(0.6 * em) - height,
        )
        self.upwards = y + height // 2 > screen.height // 2
        self.easel.screen = screen
        return self.paint(view, (x, y), None if self.speaker_x is None else self.speaker_x - x)

    def option_at(self, x: float, y: float) -> int | None:
        """Return the option that was last drawn at a point, if it can be chosen."""
        return next((index for index, rect in self.option_rects.items() if rect.holds(x, y)), None)

    def _scale_for(self, box: Box, screen: Rect) -> float:
        width, height = (side * EM_PIXELS / self.em for side in self.size(box))
        natural = width, max(height, _LEAST_ROOM_EMS * EM_PIXELS)
        room = zip(screen[2:], _SHARE_OF_SCREEN, natural, strict=True)
        return max(round(min(pixels * share / size for pixels, share, size in room), 1), 0.1)

    def size(self, box: Box) -> tuple[int, int]:
        area = box.area
        lines = area.height if area.height <= TALLEST_FRAME else used_lines(box)
        return self.easel.padded(area.box_width, lines, area, 1)

    def paint(
        self, view: View, corner: tuple[int, int] = (0, 0), tail_x: int | None = None
    ) -> Blits[Surface]:
        """Put the main box's top left at `corner`. The speaker stands `tail_x` to its right."""
        easel = self.easel
        easel.upwards, easel.speakers = self.upwards, self.speakers
        easel.mirrored = direction_of(Passage.of(), view.box.area.language) == "rtl"
        clock = None if self.reduced_motion else Clock(view.time, view.seed, view.letter_age)
        main = self.drawn_rect = Rect(*corner, *self.size(view.box))
        blits = [] if view.box.look.hidden else paint_main_box(easel, view, main, clock, tail_x)
        self.option_rects = {}
        taken = None
        if view.prompt:
            on_left = (tail_x or 0) > main.width * 0.55
            choices, taken, self.option_rects = paint_choices(
                easel, view, view.prompt, main, clock, on_left
            )
            blits += choices
        if view.bubbles:
            blits += paint_bubbles(easel, view.bubbles, main, clock, taken)
        return blits
