"""The screen that a page plays on: its size, and which pictures the page has to keep."""

import math
from itertools import count
from typing import Any, NamedTuple

from PIL import Image

from settext.draw.motion import Blits
from settext.draw.painter import Painter
from settext.draw.pictures import image_painter
from settext.draw.theme import Theme
from settext.engine.controls import Controls
from settext.engine.dialogue import Dialogue
from settext.preview.images import data_url

STAMPS_KEPT = 1000
PIXELS_KEPT = 8_000_000

_SHAPE = 9 / 16
_BOX_SHARE = 0.4
"""Of the screen's height. The rest is for options, portraits and bubbles."""
_WIDTHS = 200, 2400
_LARGEST_SIDE = 4000


class _Stamp(NamedTuple):
    number: int
    image: Image.Image


class Screen:
    """Lines break as in the still pictures. Pixel art keeps its size, for the page to enlarge."""

    def __init__(self, dialogue: Dialogue, theme: Theme, *, reduced_motion: bool) -> None:
        still = image_painter(theme)
        width, height = still.size(still.fitted(dialogue).box)
        area, numbers = dialogue.setup.area, count()
        self._is_pixel_art = theme.pixel or bool(area.font.grid)
        if self._is_pixel_art and dialogue.setup.rules.adapts_to_screen:
            # Or the painter would give a pixel font all of the screen's width. It rounds up.
            unit = area.font.em / still.em
            dialogue.configure(width=(math.floor(area.width / unit + 1e-6) - 1e-9) * unit)
        self.painter = Painter(
            lambda image: _Stamp(next(numbers), image),
            theme=theme,
            text_size=still.em if self._is_pixel_art else None,
            scale=1,
            reduced_motion=reduced_motion,
        )
        self._width = width + 2 * still.em
        self._height = max(self._width * _SHAPE, height / _BOX_SHARE)
        """These two are at scale 1."""
        self._shown_size = self.size
        self._growth = [1.0, 1.0]
        self._kept: dict[int, int] = {}
        """The pixels of each picture that the page has, the longest unused first."""

    @property
    def size(self) -> tuple[int, int]:
        scale = self.painter.scale or 1
        return math.ceil(self._width * scale), math.ceil(self._height * scale)

    def set_width(self, pixels: float) -> None:
        """Draw for a canvas that is so many of the display's own pixels wide."""
        if not self._is_pixel_art:
            scale = min(max(pixels, _WIDTHS[0]), _WIDTHS[1]) / self._width
            self.painter.scale = min(max(scale, 0.1), _LARGEST_SIDE / self._height, 10)

    def option_at(self, across: float, down: float) -> int | None:
        """Return the option at a point, which is given in shares of the last frame's sides."""
        return self.painter.option_at(across * self._shown_size[0], down * self._shown_size[1])

    def frame(self, controls: Controls) -> dict[str, Any]:
        painter = self.painter
        blits = painter.draw(controls, self.size)
        if painter.drawn_rect.y < 0:  # Some boxes grow with their text.
            self._height = (painter.drawn_rect.height + 2 * painter.em) / (painter.scale or 1)
            blits = painter.draw(controls, self.size)
        self._shown_size = self._side(blits, 0), self._side(blits, 1)
        used = {stamp.number: stamp.image for stamp, _ in blits}
        new = {
            number: data_url(image) for number, image in used.items() if number not in self._kept
        }
        return {
            "size": list(self._shown_size),
            "is_pixel_art": self._is_pixel_art,
            "blits": [[stamp.number, x, y] for stamp, (x, y) in blits],
            "stamps": new,
            "forget": self._make_room(used),
        }

    def _side(self, blits: Blits[_Stamp], axis: int) -> int:
        """Make room for text that leaves its box, and keep it, so that the buttons stay put."""
        side = self.size[axis]
        end = max((place[axis] + stamp.image.size[axis] for stamp, place in blits), default=0)
        if end > side + self.painter.em / 2:  # Frames have clear margins.
            self._growth[axis] = max(self._growth[axis], end / side)
        return min(round(side * self._growth[axis]), _LARGEST_SIDE)

    def _make_room(self, used: dict[int, Image.Image]) -> list[int]:
        """Note the pictures of a frame, and return the older ones that the page can let go."""
        kept = self._kept
        for number, image in used.items():
            kept.pop(number, None)
            kept[number] = image.width * image.height
        pixels, forgotten = sum(kept.values()), []
        while len(kept) > len(used) and (len(kept) > STAMPS_KEPT or pixels > PIXELS_KEPT):
            forgotten.append(oldest := next(iter(kept)))
            pixels -= kept.pop(oldest)
        return forgotten
