"""Still pictures: one view, or a sheet of many."""

import base64
import io
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from PIL import Image

from settext.core.errors import UsageError
from settext.draw.geometry import Rect
from settext.draw.lettering import Blits
from settext.draw.painter import Painter
from settext.draw.sizing import EM_PIXELS
from settext.draw.tags import EdgeTag
from settext.draw.theme import Color, Frame, Theme, rgba
from settext.draw.view import View
from settext.layout.box import Box

BACKGROUND = "#5f8f7c"

_MOST_PIXELS = 150_000_000
_CAPTION = Frame("#eef4f1", "#00000060")


class ImagePainter(Painter[Image.Image]):
    """Pixel art is drawn at its own size, and the finished picture is enlarged."""

    def __init__(self, theme: Theme | None = None, scale: float = 1.0) -> None:
        if not 0.1 <= scale <= 10:
            raise UsageError(f"scale must be from 0.1 to 10, not {scale}")
        is_pixel_art = isinstance(theme, Theme) and theme.pixel
        super().__init__(lambda image: image, theme=theme, scale=None if is_pixel_art else scale)
        self._wanted_em = EM_PIXELS * scale

    @property
    def zoom(self) -> int:
        return max(round(self._wanted_em / self.em), 1) if self.context.theme.pixel else 1

    def enlarged(self, image: Image.Image) -> Image.Image:
        size = image.width * self.zoom, image.height * self.zoom
        _check_size(*size)
        return image.resize(size, Image.Resampling.NEAREST) if self.zoom > 1 else image


def bounds(
    blits: Iterable[tuple[Image.Image, tuple[int, int]]], size: tuple[int, int], edge: int
) -> Rect:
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
    blits = painter.paint(view)
    rect = bounds(blits, painter.size(view.box), round(painter.em))
    image = composite(blank(rect.width, rect.height, background), blits, -rect.x, -rect.y)
    return painter.enlarged(image)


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
        blits, size = painter.paint(view), painter.size(view.box)
        if caption:
            blits += _caption(painter, caption, view.box, blits)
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
