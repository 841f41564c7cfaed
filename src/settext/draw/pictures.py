"""Pictures with no screen: one view, a sheet of many, or a conversation as an animated GIF."""

import base64
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from settext.core.errors import UsageError
from settext.draw.blocks import EdgeTag
from settext.draw.context import View
from settext.draw.geometry import Point, Rect
from settext.draw.lettering import Blit, Blits, Ink
from settext.draw.painter import Painter
from settext.draw.sizing import EM_PIXELS
from settext.draw.theme import Color, Theme, rgba
from settext.fonts.pixels import enlarged
from settext.layout.box import Box
from settext.runtime.autoplay import KeyPress, autoplay
from settext.runtime.controls import Controls
from settext.runtime.dialogue import Dialogue
from settext.runtime.prompts import Prompt, PromptInput
from settext.runtime.typist import Bubble, Log

BACKGROUND = "#5f8f7c"

_MOST_PIXELS = 150_000_000
_CAPTION = Ink(rgba("#eef4f1"), rgba("#00000060"))


class ImagePainter(Painter[Image.Image]):
    """Pixel art is drawn at its own size, and the finished picture is enlarged."""

    def __init__(self, theme: Theme | None = None, scale: float = 1.0) -> None:
        if not 0.1 <= scale <= 10:
            raise UsageError(f"scale must be from 0.1 to 10, not {scale}")
        is_pixel_art = isinstance(theme, Theme) and theme.pixel
        super().__init__(lambda image: image, theme=theme, scale=None if is_pixel_art else scale)
        self._wanted_em = EM_PIXELS * scale

    @classmethod
    def load(cls, theme: str | None, scale: float = 1.0) -> "ImagePainter":
        return cls(Theme.load(theme) if theme else None, scale)

    @property
    def zoom(self) -> int:
        return max(round(self._wanted_em / self.em), 1) if self.context.theme.pixel else 1

    def enlarged(self, image: Image.Image) -> Image.Image:
        _check_size(image.width * self.zoom, image.height * self.zoom)
        return enlarged(image, self.zoom)


def bounds(blits: Iterable[Blit], size: Point, edge: int) -> Rect:
    """Return what holds a box of this size, an edge around it, and all that sticks out."""
    left, top, right, bottom = -edge, -edge, size[0] + edge, size[1] + edge
    for image, (x, y) in blits:
        left, top = min(left, x - 4), min(top, y - 4)
        right, bottom = max(right, x + image.width + 4), max(bottom, y + image.height + 4)
    return Rect(left, top, right - left, bottom - top)


def _check_size(width: int, height: int) -> None:
    if width * height > _MOST_PIXELS:
        cause = f"{width:,} by {height:,} pixels is over the limit of {_MOST_PIXELS:,}"
        raise UsageError(f"{cause}; draw fewer lines, or use a smaller --scale")


def blank(width: int, height: int, background: Color) -> Image.Image:
    _check_size(width, height)
    return Image.new("RGBA", (width, height), rgba(background))


def composite(image: Image.Image, blits: Blits, x: int, y: int) -> Image.Image:
    """Draw a list of pictures with its origin at (x, y)."""
    for stamp, (left, top) in blits:
        image.alpha_composite(stamp, (x + left, y + top))
    return image


def draw_view(view: View, painter: ImagePainter, background: Color = BACKGROUND) -> Image.Image:
    return sheet([("", view)], painter, background)


def picture(
    box: Box | View,
    *,
    theme: Theme | None = None,
    scale: float = 1.0,
    background: Color = BACKGROUND,
) -> Image.Image:
    """Return a picture of a box, large enough for any text that leaves it."""
    view = View(box) if isinstance(box, Box) else box
    return draw_view(view, ImagePainter(theme, scale), background)


def still_views(dialogue: Dialogue, keys: Sequence[KeyPress] | None = None) -> Iterator[View]:
    """Yield each box once, fully typed, with the bubbles and the prompt that came with it."""
    bubbles: list[Bubble] = []
    prompt = None
    is_repeat = False
    for moment in autoplay(dialogue, keys):
        for entry in moment.log:
            if isinstance(entry, Bubble):
                bubbles += [entry._replace(box=box) for box in entry.boxes]
            elif isinstance(entry, Box):
                yield _still(entry, bubbles, prompt, dialogue)
                bubbles, prompt = [], None
        prompt, is_repeat = dialogue.prompt, moment.is_repeat
        if dialogue.finished:
            last = dialogue._player.typist.box_as_read
            if bubbles or not last.is_empty:
                yield _still(last, bubbles, None, dialogue)
    if not dialogue.finished and not is_repeat:
        yield _still(dialogue._player.typist.box_as_read, bubbles, prompt, dialogue)


def _still(box: Box, bubbles: list[Bubble], prompt: Prompt | None, dialogue: Dialogue) -> View:
    shown = box._replace(look=box.look._replace(hidden=box.is_empty and box.look.hidden))
    given = PromptInput(prompt)
    return View(shown, bubbles, prompt, given.selected, given.entry, seed=dialogue.seed)


class _Cell(NamedTuple):
    blits: Blits
    rect: Rect


def sheet(
    views: Sequence[tuple[str, View]],
    painter: ImagePainter,
    background: Color = BACKGROUND,
    progress: Callable[[Sequence[_Cell]], Iterable[_Cell]] = iter,
) -> Image.Image:
    """Return captioned views in columns, each read downwards."""
    cells = []
    for caption, view in views:
        blits, size = painter.paint(view), painter.size(view.box_or_bubble)
        if caption:
            blits += _caption(painter, caption, view.box_or_bubble, blits)
        cells.append(_Cell(blits, bounds(blits, size, round(painter.em))))

    # Frames have clear margins, so neighbours can share theirs. Portraits have none.
    overlap = 0 if painter.context.theme.characters else round(0.7 * painter.em)
    columns = max(round((len(cells) / 9) ** 0.5), 1)
    per_column = -(-len(cells) // columns)
    places, x, height = [], 0, 0
    for start in range(0, len(cells), per_column):
        rects = [cell.rect for cell in cells[start : start + per_column]]
        left, y = min(rect.x for rect in rects), 0
        for rect in rects:
            places.append((x - left, y - rect.y))
            y += rect.height - overlap
        x, height = x + max(rect.x + rect.width for rect in rects) - left, max(height, y + overlap)

    image = blank(x, height, background)
    for cell, place in zip(progress(cells), places, strict=True):
        composite(image, cell.blits, *place)
    return painter.enlarged(image)


def _caption(painter: ImagePainter, text: str, box: Box, drawn: Blits) -> Blits:
    """List a tag at a box's top right, above any name or portrait that stands there."""
    tag = EdgeTag(painter.context, text, box.area)
    width, height = tag.size
    right, middle = painter.size(box)[0], -round(0.62 * painter.em)
    for image, (x, y) in drawn:
        if x > 0 and y < 0 and x + image.width > right - width:  # The frame starts left of 0.
            middle = min(middle, y - 1 - (height + 1) // 2)
    return tag.paint(_CAPTION, (right, middle), from_right=True)


def png_bytes(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def data_url(image: Image.Image) -> str:
    return "data:image/png;base64," + base64.b64encode(png_bytes(image)).decode("ascii")


# Animations.

FRAME_SECONDS = 0.05
LONGEST_SECONDS = 300

_MOST_PIXELS_IN_ALL = 600_000_000
_READING_SECONDS = 1.0
_KEY_SECONDS = 0.45
_KEY_TAG = Ink(rgba("#ffffff"), rgba("#00000090"))


class Shot(NamedTuple):
    blits: Blits
    frames: int


class _Film:
    def __init__(self, dialogue: Dialogue, painter: ImagePainter) -> None:
        # A timed choice must wait for its key, however long the film dwells on it.
        self.controls, self.painter = Controls(dialogue, choice_time=1e9), painter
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
                width, height = self.painter.size(view.box_or_bubble)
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
    rect = bounds(all_blits, painter.size(dialogue._box_or_bubble), round(painter.em))
    if rect.width * rect.height * painter.zoom**2 * len(film.shots) > _MOST_PIXELS_IN_ALL:
        cause = f"the animation is over the limit of {_MOST_PIXELS_IN_ALL:,} pixels in all"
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
