"""A BMFont as a face. HarfBuzz shapes it too, so accents compose and Arabic takes its forms."""

import io
import os

import uharfbuzz as hb
from PIL import Image, ImageChops

from settext.fonts.bmfont import Char, read_description
from settext.fonts.faces import Face
from settext.markup.errors import FileError, excerpt
from settext.markup.files import read_bytes
from settext.markup.source import Place

_CHANNELS = {1: "B", 2: "G", 4: "R", 8: "A"}


class BitmapFace(Face):
    """Its units are its pixels."""

    is_bitmap = True

    def __init__(self, path: str) -> None:
        self.description = found = read_description(path)
        self.path, self.faces_in_file, self.is_color = path, 1, False
        self.family = found.name if found.name.isprintable() else ""
        self.family = self.family or os.path.basename(path)
        self.units_per_em = self.native_size = found.size

        self._chars = list(found.chars.values())
        ids = {code: number for number, code in enumerate(found.chars, 1)}
        self.kerning = {
            (ids[first], ids[second]): amount
            for (first, second), amount in found.kerning.items()
            if first in ids and second in ids
        }
        advances = [0, *(char.advance for char in self._chars)]
        functions = hb.FontFuncs()
        functions.set_nominal_glyph_func(lambda font, code, data: ids.get(code, 0))
        functions.set_glyph_h_advance_func(lambda font, glyph, data: advances[glyph])
        self.font = hb.Font(hb.Face(b""))
        self.font.funcs = functions

        folder = os.path.dirname(path)
        self._pages = {
            number: _open_page(os.path.join(folder, file), file, place)
            for number, (file, place) in found.pages.items()
        }
        self._inks: dict[tuple[int, int], Image.Image] = {}
        for code, char in found.chars.items():
            self._check(code, char)

    def _check(self, code: int, char: Char) -> None:
        if char.width == 0 or char.height == 0:
            return
        page = self._pages.get(char.page)
        if page is None:
            cause = f"char {code} is on page {char.page}, which the font does not name"
            raise FileError(cause, char.place)
        # Packers leave off the padding of a letter at the edge, so only a part must be inside.
        is_inside = -char.width < char.x < page.width and -char.height < char.y < page.height
        if not (is_inside and 0 < char.width <= page.width and 0 < char.height <= page.height):
            file = excerpt(self.description.pages[char.page][0])
            cause = f"char {code} lies outside '{file}', which is {page.width} x {page.height}"
            raise FileError(cause, char.place)

    def picture(self, glyph: int) -> tuple[Image.Image, int, int]:
        """Return a glyph's coverage, or its RGBA, and its top left from the pen on the baseline."""
        char = self._chars[glyph - 1]
        if not (glyph and char.width and char.height):
            return Image.new("L", (0, 0)), 0, 0
        key = char.page, char.channel
        if key not in self._inks:
            encoded = self.description.encodes_outline
            self._inks[key] = _ink(self._pages[char.page], char.channel, encoded)
        image = self._inks[key].crop((char.x, char.y, char.x + char.width, char.y + char.height))
        return image, char.x_offset, char.y_offset - self.description.base


def _open_page(path: str, name: str, place: Place) -> Image.Image:
    page = f"its page '{excerpt(name)}'"
    try:
        with Image.open(io.BytesIO(read_bytes(path))) as image:
            return image.convert("RGBA")
    except FileError as error:
        raise FileError(f"{page}: {error.cause}", place) from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise FileError(f"{page} is not a picture that Pillow reads", place) from None


def _ink(page: Image.Image, channel: int, encodes_outline: bool) -> Image.Image:
    """Return a page as coverage alone, or as RGBA if its letters have colours of their own."""
    red, green, blue, alpha = page.split()
    brightest = ImageChops.lighter(red, ImageChops.lighter(green, blue))
    darkest = ImageChops.darker(red, ImageChops.darker(green, blue))
    is_opaque = ImageChops.invert(alpha).getbbox() is None

    def is_nothing_where_inked(band: Image.Image) -> bool:
        return ImageChops.darker(band, alpha).getbbox() is None

    if channel in _CHANNELS:
        coverage = page.getchannel(_CHANNELS[channel])
    elif is_opaque and darkest == brightest:
        coverage = brightest
    elif is_opaque:
        return Image.merge("RGBA", (red, green, blue, brightest.point(lambda v: 255 * (v > 0))))
    elif is_nothing_where_inked(brightest) or not ImageChops.subtract(alpha, darkest).getbbox():
        coverage = alpha  # Black, white, or white that was multiplied by its alpha.
    else:
        return page
    if not encodes_outline:
        return coverage
    fill = coverage.point(lambda value: max(2 * value - 255, 0))
    cover = coverage.point(lambda value: 255 if value >= 127 else 2 * value)
    return Image.merge("RGBA", (fill, fill, fill, cover))
