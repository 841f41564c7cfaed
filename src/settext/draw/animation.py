"""A conversation as an animated GIF."""

import io
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from PIL import Image

from settext.core.errors import UsageError
from settext.draw.lettering import Blits
from settext.draw.pictures import BACKGROUND, ImagePainter, blank, bounds, composite
from settext.draw.tags import EdgeTag
from settext.draw.theme import Color, Frame
from settext.draw.view import View
from settext.runtime.autoplay import KeyPress, autoplay
from settext.runtime.controls import Controls
from settext.runtime.dialogue import Dialogue
from settext.runtime.typist import Log

FRAME_SECONDS = 0.05
LONGEST_SECONDS = 300

_MOST_PIXELS = 600_000_000
_READING_SECONDS = 1.0
_KEY_SECONDS = 0.45
_KEY_TAG = Frame("#ffffff", "#00000090")


class Shot(NamedTuple):
    blits: Blits
    frames: int


class _Film:
    def __init__(self, dialogue: Dialogue, painter: ImagePainter) -> None:
        self.controls, self.painter = Controls(dialogue), painter
        self.shots: list[Shot] = []
        self._last: object = None

    def roll(self, seconds: float, key: KeyPress | None = None) -> None:
        dialogue = self.controls.dialogue
        for _ in range(round(seconds / FRAME_SECONDS)):
            if dialogue._player.progress.now > LONGEST_SECONDS:
                raise UsageError(
                    f"the animation runs past the limit of {LONGEST_SECONDS} s; give --keys"
                )
            view = View.of(self.controls)
            blits = self.painter.paint(view)
            if key:
                width, height = self.painter.size(view.box)
                tag = EdgeTag(self.painter.context, f"key: {key.name}", view.box.area)
                blits += tag.paint(_KEY_TAG, (round(width * 0.42), height))
            identity = [(id(image), place) for image, place in blits]
            if identity == self._last:
                self.shots[-1] = Shot(blits, self.shots[-1].frames + 1)
            else:
                self.shots.append(Shot(blits, 1))
            self._last = identity
            dialogue.update(FRAME_SECONDS)

    def type_out(self, dialogue: Dialogue) -> Log:
        dialogue.update(0)
        while dialogue.wait is None:
            self.roll(FRAME_SECONDS)
        if not dialogue.finished or not self.shots:
            self.roll(_READING_SECONDS)
        return []

    def announce(self, key: KeyPress) -> None:
        if key.name == "choose":
            self.controls._input.select(int(key.value))
        elif key.name == "enter":
            self.controls.type(key.value)
        self.roll(_KEY_SECONDS, key)


def gif_bytes(
    dialogue: Dialogue,
    keys: Sequence[KeyPress] | None,
    painter: ImagePainter,
    background: Color = BACKGROUND,
    progress: Callable[[Sequence[Shot]], Iterable[Shot]] = iter,
) -> bytes:
    film = _Film(painter.fitted(dialogue), painter)
    for _ in autoplay(dialogue, keys, film.type_out, film.announce):
        pass
    all_blits = (blit for shot in film.shots for blit in shot.blits)
    rect = bounds(all_blits, painter.size(dialogue.box), round(painter.em))
    if rect.width * rect.height * painter.zoom**2 * len(film.shots) > _MOST_PIXELS:
        cause = f"the animation is over the limit of {_MOST_PIXELS:,} pixels in all"
        raise UsageError(f"{cause}; give fewer --keys, or a smaller --scale")

    def draw(shot: Shot) -> Image.Image:
        image = blank(rect.width, rect.height, background)
        return composite(image, shot.blits, -rect.x, -rect.y).convert("RGB")

    # One palette for all frames lets each store only what changed.
    samples = film.shots[len(film.shots) // 24 :: len(film.shots) // 24 + 1]
    strip = Image.new("RGB", (rect.width, rect.height * len(samples)))
    for index, shot in enumerate(samples):
        strip.paste(draw(shot), (0, index * rect.height))
    palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (
        painter.enlarged(draw(shot).quantize(palette=palette, dither=Image.Dither.NONE))
        for shot in progress(film.shots)
    )
    durations = [round(shot.frames * FRAME_SECONDS * 1000) for shot in film.shots]
    buffer = io.BytesIO()
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return buffer.getvalue()
