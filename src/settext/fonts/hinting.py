"""Outlines fitted to whole pixels by Pillow's FreeType, which keeps thin strokes and dots."""

import io
import struct
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from settext.fonts.faces import Face

_FIRST_CODE = 0x100000
_REGULAR = 400
_LEAST_EM_FOR_WEIGHT = 20
"""Below it, a heavier weight makes some stems one pixel wide and others two."""


def hinted(face: Face, glyph: int, em: int) -> tuple[Image.Image, int, int, int]:
    """Return a glyph's mask, its top left from the pen on the baseline, and its advance."""
    font, letter = _sized(face, em), chr(_FIRST_CODE + glyph)
    left, top, right, bottom = map(int, font.getbbox(letter, "1", anchor="ls"))
    mask = Image.new("L", (right - left + 2, bottom - top + 2))
    draw = ImageDraw.Draw(mask)
    draw.fontmode = "1"
    draw.text((1 - left, 1 - top), letter, 255, font, anchor="ls")
    return mask, left - 1, top - 1, round(font.getlength(letter, "1"))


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
