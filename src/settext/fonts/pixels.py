"""Glyphs as whole pixels: from a bitmap font, a pixel font, or hinted outlines."""

import io
import math
import struct
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any

import uharfbuzz as hb
from PIL import Image, ImageChops, ImageDraw, ImageFont

from settext.core.files import file_errors
from settext.fonts.bmfont import BitmapFace
from settext.fonts.faces import REGULAR, Face, contour_boxes

_FIRST_CODE = 0x100000
_FLAT_FOOTED = "H1\u0627\u05d5\u0e1a"
_LEAST_EM_FOR_WEIGHT = 20
"""Below it, a heavier weight makes some stems one pixel wide and others two."""

_Cut = tuple[Image.Image, int, int]
"""A picture, and its top left from the pen on the baseline."""
_BLANK: _Cut = Image.new("L", (0, 0)), 0, 0


def _hinted(face: Face, glyph: int, em: int) -> tuple[Image.Image, int, int, int]:
    """Return a glyph's mask, its top left from the pen on the baseline, and its advance."""
    if not face.font.get_glyph_h_advance(glyph) and (dots := _dots(face, glyph, em)):
        return *dots, 0
    font, letter = _sized(face, em), chr(_FIRST_CODE + glyph)
    # Pillow sets a text a pixel too high if its top is off the grid, as an accent's is. So the
    # glyph is drawn some way after a letter whose foot shows where the baseline came out.
    marker = next(filter(face.has, _FLAT_FOOTED), "") if face.has(" ") else ""
    blanks = math.ceil(2 * em / max(font.getlength(" ", "1"), 1))
    text = marker + " " * blanks + letter if marker else letter
    left, top, right, bottom = map(int, font.getbbox(text, "1", anchor="ls"))
    mask = Image.new("L", (right - left + 2, bottom - top + 2))
    draw = ImageDraw.Draw(mask)
    draw.fontmode = "1"
    draw.text((1 - left, 1 - top), text, 255, font, anchor="ls")
    advance = round(font.getlength(letter, "1"))
    pen, baseline = 1 - left + round(font.getlength(text, "1")) - advance, 1 - top
    start = max(pen - 3 * em // 2, 0) if marker else 0
    if marker and (foot := mask.crop((0, 0, start, mask.height)).getbbox()):
        baseline = foot[3]
    return mask.crop((start, 0, mask.width, mask.height)), start - pen, -baseline, advance


def _dots(face: Face, glyph: int, em: int) -> _Cut | None:
    """Draw a mark of two or three dots with each apart: their number tells Arabic letters apart."""
    scale, boxes = em / face.units_per_em, contour_boxes(face.font, glyph)
    sides = [side for x, y, right, top in boxes for side in (right - x, top - y)]
    if len(boxes) not in (2, 3) or max(sides) > min(1.4 * min(sides), face.units_per_em / 5):
        return None
    side = max(int(min(sides) * scale + 0.25), 1)
    left, top = min(box[0] for box in boxes), max(box[3] for box in boxes)
    for spread in (scale * (1 + step / 8) for step in range(16)):
        corners = [
            (round((box[0] - left) * spread), round((top - box[3]) * spread)) for box in boxes
        ]
        if all(max(abs(a - c), abs(b - d)) > side for (a, b), (c, d) in combinations(corners, 2)):
            width, height = (max(values) + side for values in zip(*corners, strict=True))
            mask = Image.new("L", (width, height))
            for x, y in corners:
                mask.paste(255, (x, y, x + side, y + side))
            middle = (top + min(box[1] for box in boxes)) / 2 * scale
            return mask, round(left * scale), -round(middle + height / 2)
    return None


@lru_cache(maxsize=12)
def _sized(face: Face, em: int) -> ImageFont.FreeTypeFont:
    source = face.font.face
    file = io.BytesIO(_with_a_code_for_each_glyph(face))
    font = ImageFont.truetype(file, em, source.index, layout_engine=ImageFont.Layout.BASIC)
    if axes := source.axis_infos:
        font.set_variation_by_axes(
            [
                min(value, REGULAR) if axis.tag == "wght" and em < _LEAST_EM_FOR_WEIGHT else value
                for axis, value in zip(axes, face.font.get_var_coords_design(), strict=True)
            ]
        )
    return font


@lru_cache(maxsize=6)
def _with_a_code_for_each_glyph(face: Face) -> bytes:
    """Return the font's file with each glyph in the last private plane, as Pillow draws by code.

    The true codes stay, since the hinter finds the heights of a script by them.
    """
    source, glyph_of = face.font.face, face.font.get_nominal_glyph
    groups = [(code, code, glyph_of(code) or 0) for code in source.unicodes if code < _FIRST_CODE]
    groups.append((_FIRST_CODE, _FIRST_CODE + source.glyph_count - 1, 0))
    # One subtable, for Windows and all of Unicode, in format 12.
    cmap = struct.pack(">4HI2H3I", 0, 1, 3, 10, 12, 12, 0, 16 + 12 * len(groups), 0, len(groups))
    cmap += b"".join([struct.pack(">3I", *group) for group in groups])

    data = bytearray(source.blob.data)
    data += bytes(-len(data) % 4)
    start = struct.unpack_from(">I", data, 12 + 4 * source.index)[0] if data[:4] == b"ttcf" else 0
    for table in range(struct.unpack_from(">H", data, start + 4)[0]):
        record = start + 12 + 16 * table
        if data[record : record + 4] == b"cmap":
            struct.pack_into(">2I", data, record + 8, len(data), len(cmap))
    return bytes(data + cmap)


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
        mask = solid(self.image if self.image.mode == "L" else self.image.getchannel("A"))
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
        with file_errors(face.path, "fit this font to whole pixels"):
            image, left, top, advance = _hinted(face, glyph, size)
    image, left, top = _trimmed(image, left, top)
    if image.width and bold:
        for _ in range(1 if face.native_size else max(size // _EM_PER_BOLD_PIXEL, 1)):
            image, advance = _bolder(image), advance and advance + 1
    if image.width and italic:
        image, left, top = _slanted(image, left, top, size)
    factor = drawn_size(face, em) // size
    return PixelGlyph(enlarged(image, factor), left * factor, top * factor, advance * factor, em)


def unhinted(face: Face, glyph: int, em: int) -> _Cut:
    """Return the pixels that an outline covers, with its top left corner moved onto the grid."""
    scale, extents = em / face.units_per_em, face.font.get_glyph_extents(glyph)
    if not (extents and extents.width and extents.height):
        return _BLANK
    x, y = extents.x_bearing * scale, extents.y_bearing * scale
    # Some pixel fonts stand half a pixel off, and all their glyphs must go the same way.
    whole_x, whole_y = round(x + 0.05), round(y + 0.05)
    mask, left, top = rasterized(face, glyph, (scale, 0, 0, scale, whole_x - x, whole_y - y))
    return solid(mask), left, top


def rasterized(face: Face, glyph: int, transform: tuple[float, ...]) -> _Cut:
    """Return how much of each pixel an outline covers."""
    rasterizer = hb.RasterDraw()
    rasterizer.transform = transform
    rasterizer.draw_glyph(face.font, glyph)
    return from_raster(rasterizer.render(), "L", "L")


def from_raster(raster: Any, mode: str, raw_mode: str) -> _Cut:
    """Convert what HarfBuzz has drawn, whose rows come bottom-up."""
    if raster is None or not raster.extents.width or not raster.extents.height:
        return _BLANK
    left, bottom, width, height, stride = raster.extents
    data = bytes(raster.buffer)
    image = Image.frombytes(mode, (width, height), data, "raw", raw_mode, stride, -1)
    return image, left, -(bottom + height)


def solid(mask: Image.Image) -> Image.Image:
    """Return a mask with each pixel all there or not at all."""
    return mask.point([0] * 128 + [255] * 128) if mask.width else mask


def enlarged(image: Image.Image, across: int, down: int | None = None) -> Image.Image:
    size = image.width * across, image.height * (down or across)
    return image if size == image.size else image.resize(size, Image.Resampling.NEAREST)


def _trimmed(image: Image.Image, left: int, top: int) -> _Cut:
    box = image.getbbox()
    return (image.crop(box), left + box[0], top + box[1]) if box else _BLANK


def _bolder(image: Image.Image) -> Image.Image:
    """Widen each stroke by a pixel, unless that closes a gap."""
    here, before, after = (
        image.crop((x, 0, x + image.width + 1, image.height)) for x in (0, -1, 1)
    )
    if image.mode == "L":
        return ImageChops.lighter(here, ImageChops.subtract(before, after))
    return ImageChops.lighter(here, before)


def _slanted(image: Image.Image, left: int, top: int, em: int) -> _Cut:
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
