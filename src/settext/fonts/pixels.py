"""Glyphs as whole pixels: from a bitmap font, a pixel font, or hinted outlines."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import uharfbuzz as hb
from PIL import Image, ImageChops

from settext.fonts.bitmap import BitmapFace
from settext.fonts.faces import Face
from settext.fonts.hinting import hinted

_ROWS_PER_SLANT_STEP = 4
_EM_PER_BOLD_PIXEL = 14


@dataclass(frozen=True, eq=False)
class PixelGlyph:
    image: Image.Image
    """Its coverage, or RGBA if it has colours of its own. It has no blank margin."""
    left: int
    top: int
    """From the pen on the baseline, downwards."""
    advance: int
    em: int
    """The size of the text that it is made for."""

    @cached_property
    def _rows(self) -> dict[int, int]:
        """By y, a bit for each pixel of ink, from the image's left edge."""
        mask = solid(_coverage(self.image))
        data, width = mask.tobytes(), mask.width
        return {
            self.top + y: sum(1 << x for x in range(width) if data[y * width + x])
            for y in range(mask.height)
        }

    @cached_property
    def spans(self) -> dict[int, tuple[int, int]]:
        """By y, where the ink of that row starts and ends, from the pen."""
        return {
            y: (self.left + (bits & -bits).bit_length() - 1, self.left + bits.bit_length())
            for y, bits in self._rows.items()
            if bits
        }

    def contacts(self, other: "PixelGlyph", x: int, y: int = 0) -> list[int]:
        """Return the rows at which it meets a glyph whose pen is this far right and down."""
        shift, rows, found = x + other.left - self.left + 1, self._rows, []
        for row, bits in other._rows.items():
            near = rows.get(row + y - 1, 0) | rows.get(row + y, 0) | rows.get(row + y + 1, 0)
            near |= near << 1 | near << 2
            if near << max(-shift, 0) & bits << max(shift, 0):
                found.append(row + y)
        return found


@lru_cache(maxsize=256)
def stroke(left: int, top: int, width: int, height: int, em: int, italic: bool) -> PixelGlyph:
    """Return a level stroke, to join two letters."""
    image = Image.new("L", (width, height), 255)
    return PixelGlyph(*(_slanted(image, left, top, em) if italic else (image, left, top)), 0, em)


def drawn_size(face: Face, em: int) -> int:
    """Return the pixels to the em at which a face is drawn in text of this size."""
    step = face.native_size or 1
    return max(em // step, 1) * step


@lru_cache(maxsize=8192)
def pixel_glyph(
    face: Face, glyph: int, em: int, bold: bool = False, italic: bool = False
) -> PixelGlyph:
    """Return a glyph for text of this size, with bold and italic made from its own pixels."""
    size = face.native_size or em
    if face.native_size:
        advance = round(face.font.get_glyph_h_advance(glyph) * size / face.units_per_em)
        image, left, top = (
            face.picture(glyph) if isinstance(face, BitmapFace) else unhinted(face, glyph, size)
        )
    else:
        image, left, top, advance = hinted(face, glyph, size)
    image, left, top = _trimmed(image, left, top)
    if image.width and bold:
        for _ in range(1 if face.native_size else max(size // _EM_PER_BOLD_PIXEL, 1)):
            image, advance = _bolder(image), advance and advance + 1
    if image.width and italic:
        image, left, top = _slanted(image, left, top, size)
    factor = drawn_size(face, em) // size
    return PixelGlyph(enlarged(image, factor), left * factor, top * factor, advance * factor, em)


def unhinted(face: Face, glyph: int, em: int) -> tuple[Image.Image, int, int]:
    """Return the pixels that an outline covers, with its top left corner moved onto the grid."""
    scale, extents = em / face.units_per_em, face.font.get_glyph_extents(glyph)
    if not (extents and extents.width and extents.height):
        return Image.new("L", (0, 0)), 0, 0
    x, y = extents.x_bearing * scale, extents.y_bearing * scale
    # Some pixel fonts stand half a pixel off, and all their glyphs must go the same way.
    whole_x, whole_y = round(x + 0.05), round(y + 0.05)
    rasterizer = hb.RasterDraw()
    rasterizer.transform = scale, 0, 0, scale, whole_x - x, whole_y - y
    rasterizer.draw_glyph(face.font, glyph)
    raster = rasterizer.render()
    left, bottom, width, height, stride = raster.extents
    mask = Image.frombytes("L", (width, height), bytes(raster.buffer), "raw", "L", stride, -1)
    return solid(mask), left, -(bottom + height)


def solid(mask: Image.Image) -> Image.Image:
    """Return a mask with each pixel all there or not at all."""
    return mask.point([0] * 128 + [255] * 128) if mask.width else mask


def enlarged(image: Image.Image, across: int, down: int | None = None) -> Image.Image:
    size = image.width * across, image.height * (down or across)
    return image if size == image.size else image.resize(size, Image.Resampling.NEAREST)


def _coverage(image: Image.Image) -> Image.Image:
    return image if image.mode == "L" else image.getchannel("A")


def _trimmed(image: Image.Image, left: int, top: int) -> tuple[Image.Image, int, int]:
    box = image.getbbox()
    return (image.crop(box), left + box[0], top + box[1]) if box else (Image.new("L", (0, 0)), 0, 0)


def _bolder(image: Image.Image) -> Image.Image:
    """Widen each stroke by a pixel, unless that closes a gap."""
    here, before, after = (
        image.crop((x, 0, x + image.width + 1, image.height)) for x in (0, -1, 1)
    )
    if image.mode == "L":
        return ImageChops.lighter(here, ImageChops.subtract(before, after))
    return ImageChops.lighter(here, before)


def _slanted(image: Image.Image, left: int, top: int, em: int) -> tuple[Image.Image, int, int]:
    """Shift rows about the middle of a small letter, so that it leans out as little as can be."""
    shifts = [(-1 - top - y - em // 8) // _ROWS_PER_SLANT_STEP for y in range(image.height)]
    slanted = Image.new(image.mode, (image.width + shifts[0] - shifts[-1], image.height))
    for y, shift in enumerate(shifts):
        slanted.paste(image.crop((0, y, image.width, y + 1)), (shift - shifts[-1], y))
    # A step would tear a stroke that already leans, so the pixel between is filled.
    ink = PixelGlyph(image, 0, 0, 0, em)._rows
    for y in range(image.height - 1):
        upper, lower = ink[y], ink[y + 1]
        torn = upper & lower << 1 & ~lower & ~(upper << 1) if shifts[y] > shifts[y + 1] else 0
        for x in (x for x in range(image.width) if torn >> x & 1):
            slanted.paste(image.crop((x, y, x + 1, y + 1)), (x + shifts[y + 1] - shifts[-1], y))
    return _trimmed(slanted, left + shifts[-1], top)
