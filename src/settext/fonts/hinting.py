"""Outlines fitted to whole pixels by Pillow's FreeType, which keeps thin strokes and dots."""

import io
import math
import struct
from functools import lru_cache
from itertools import combinations

from PIL import Image, ImageDraw, ImageFont

from settext.fonts.faces import Face
from settext.fonts.outlines import contour_boxes
from settext.markup.files import file_errors

_FIRST_CODE = 0x100000
_FLAT_FOOTED = "H1\u0627\u05d5\u0e1a"
_REGULAR = 400
_LEAST_EM_FOR_WEIGHT = 20
"""Below it, a heavier weight makes some stems one pixel wide and others two."""


def hinted(face: Face, glyph: int, em: int) -> tuple[Image.Image, int, int, int]:
    """Return a glyph's mask, its top left from the pen on the baseline, and its advance."""
    if not face.font.get_glyph_h_advance(glyph) and (dots := _dots(face, glyph, em)):
        return *dots, 0
    with file_errors(face.path, "fit this font to whole pixels"):
        return _drawn(face, glyph, em)


def _drawn(face: Face, glyph: int, em: int) -> tuple[Image.Image, int, int, int]:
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


def _dots(face: Face, glyph: int, em: int) -> tuple[Image.Image, int, int] | None:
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
                min(value, _REGULAR) if axis.tag == "wght" and em < _LEAST_EM_FOR_WEIGHT else value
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
