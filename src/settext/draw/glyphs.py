"""Glyphs as pictures: outlines, bitmaps, colour glyphs, and the box for a missing letter."""

import io
from functools import lru_cache

import uharfbuzz as hb
from PIL import Image, ImageChops

from settext.draw.canvas import Canvas, Raster, hard_edged, merged, rounded_rectangle, tinted
from settext.draw.theme import Rgba
from settext.fonts.bmfont import BitmapFace
from settext.fonts.pixels import enlarged, from_raster, pixel_glyph, rasterized, solid
from settext.fonts.shaped import MISSING_LETTER_EMS, Glyph, ShapedFont

_LARGEST_EM = 1200


@lru_cache(maxsize=256)  # Each letter asks twice, and rounding to a decimal place is slow.
def drawable_size(pixels: float) -> float:
    return round(max(min(abs(pixels), _LARGEST_EM), 0.01), 2)


def glyphs_stamp(
    glyphs: tuple[Glyph, ...] | None,
    em_x: float,
    em_y: float,
    shift: float,
    color: Rgba,
    pixel: bool = False,
) -> Raster | None:
    """Draw a cluster from its left end on the baseline, `shift` of a pixel further right."""
    if glyphs is None:
        return (_missing_pixel_letter if pixel else _missing_letter)(em_x, em_y, color)
    stamps = []
    for glyph in glyphs:
        scale_x, scale_y = em_x / glyph.face.units_per_em, em_y / glyph.face.units_per_em
        transform = scale_x, 0, 0, scale_y, shift + glyph.x * em_x, glyph.y * em_y
        if glyph.face.is_color:
            stamp = _colored(glyph, transform, color)
            stamp = stamp._replace(image=hard_edged(stamp.image)) if stamp and pixel else stamp
        elif pixel or glyph.pixels:
            stamp = _in_pixels(glyph, em_x, em_y, color, pixel)
        elif isinstance(glyph.face, BitmapFace):
            stamp = _stretched(glyph.face, glyph.id, transform, color)
        else:
            mask, left, top = rasterized(glyph.face, glyph.id, transform)
            stamp = Raster(tinted(mask, color), left, top) if mask.width else None
        if stamp:
            stamps.append(stamp)
    return merged(stamps)


def has_own_colors(glyph: Glyph) -> bool:
    return glyph.face.is_color or bool(glyph.pixels and glyph.pixels.image.mode != "L")


def text_stamp(
    text: str, font: ShapedFont, em: float, color: Rgba, pixel: bool = False
) -> Raster | None:
    """Draw a short left-to-right label from its left end on the baseline."""
    glyphs: list[Glyph] = []
    x = 0.0
    for cluster in font.clusters(text):
        glyphs += [glyph._replace(x=glyph.x + x) for glyph in cluster.glyphs or ()]
        x += cluster.advance
    return glyphs_stamp(tuple(glyphs), em, em, 0, color, pixel)


def _in_pixels(glyph: Glyph, em_x: float, em_y: float, color: Rgba, hard: bool) -> Raster | None:
    """Draw a glyph at the largest whole multiple of its pixels that this size holds."""
    em = max(round(min(em_x, em_y)), 1)
    cut = glyph.pixels or pixel_glyph(glyph.face, glyph.id, em, *glyph.face.made_up)
    if not cut.image.width:
        return None
    across, down = (max(int(each / cut.em + 0.01), 1) for each in (em_x, em_y))
    image = cut.image
    if hard:
        image = solid(image) if image.mode == "L" else hard_edged(image)
    x, y = cut.left + round(glyph.x * cut.em), cut.top - round(glyph.y * cut.em)
    return Raster(enlarged(_inked(image, color), across, down), x * across, y * down)


def _stretched(
    face: BitmapFace, glyph: int, transform: tuple[float, ...], color: Rgba
) -> Raster | None:
    """Draw a bitmap that stands in for letters which an outline font lacks, at that one's size."""
    (image, left, top), (scale_x, _, _, scale_y, x, y) = face.picture(glyph), transform
    size = round(image.width * scale_x), round(image.height * scale_y)
    if not all(size):
        return None
    image = _inked(image, color).resize(size, Image.Resampling.NEAREST)
    return Raster(image, round(x + left * scale_x), round(top * scale_y - y))


def _inked(image: Image.Image, color: Rgba) -> Image.Image:
    if image.mode == "L":
        return tinted(image, color)
    return ImageChops.multiply(image, Image.new("RGBA", image.size, color))


def _colored(glyph: Glyph, transform: tuple[float, ...], color: Rgba) -> Raster | None:
    font = glyph.face.font
    extents = font.get_glyph_extents(glyph.id)
    if not extents or not extents.width:
        return None
    if png := font.get_glyph_color_png(glyph.id).data:
        # HarfBuzz's own painter leaves bitmaps out unless it was built with libpng.
        scale_x, _, _, scale_y, x, y = transform
        size = max(round(extents.width * scale_x), 1), max(round(-extents.height * scale_y), 1)
        image = Image.open(io.BytesIO(png)).convert("RGBA").resize(size, Image.Resampling.LANCZOS)
        return Raster(
            image, round(x + extents.x_bearing * scale_x), -round(y + extents.y_bearing * scale_y)
        )
    painter = hb.RasterPaint()
    painter.transform = transform
    painter.foreground = hb.Color(*color)
    painter.set_glyph_extents(extents)
    painter.paint_glyph(font, glyph.id)
    stamp = Raster(*from_raster(painter.render(), "RGBA", "BGRa"))
    return stamp if stamp.image.width else None


def _missing_pixel_letter(em_x: float, em_y: float, color: Rgba) -> Raster:
    width, height = max(round(0.6 * em_x), 1), max(round(0.75 * em_y), 1)
    image = Image.new("RGBA", (width, height), color)
    if min(width, height) > 2:
        image.paste((0, 0, 0, 0), (1, 1, width - 1, height - 1))
    return Raster(image, 0, -height)


def _missing_letter(em_x: float, em_y: float, color: Rgba) -> Raster:
    width, height, line = MISSING_LETTER_EMS * em_x, 0.8 * em_y, 0.06 * em_y
    canvas = Canvas(width, height)
    left, top, right, bottom = 0.12 * em_x, line, width - 0.12 * em_x, height - line
    canvas.polygon(rounded_rectangle(left, top, right, bottom, line), (0, 0, 0, 0), color, line)
    canvas.stroke([(left, top), (right, bottom)], color, line / 2)
    canvas.stroke([(left, bottom), (right, top)], color, line / 2)
    return Raster(canvas.image(), 0, -round(height - line))
