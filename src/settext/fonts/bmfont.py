"""AngelCode's BMFonts: their text, XML and binary descriptions, and a face that HarfBuzz shapes."""

import io
import os
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from xml.parsers import expat

import uharfbuzz as hb
import webencodings
from PIL import Image, ImageChops

from settext.core.errors import FileError, excerpt
from settext.core.files import read_bytes
from settext.core.source import Place, split_rows
from settext.fonts.faces import Face

_LARGEST_SIZE = 1000
_LARGEST_LENGTH = 65_535
_FIELD = re.compile(r'(?<!\w)(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|(\S*))')
_CHAR_FIELDS = "x", "y", "width", "height", "xoffset", "yoffset", "xadvance"
_GLYPH_AND_OUTLINE = 2
# Windows' character sets, by the names and numbers that the formats use.
_CODE_PAGES = {
    name: f"cp{page}"
    for page, *names in (
        (1250, "EASTEUROPE", "238"),
        (1251, "RUSSIAN", "204"),
        (1252, "ANSI", "0"),
        (1253, "GREEK", "161"),
        (1254, "TURKISH", "162"),
        (1255, "HEBREW", "177"),
        (1256, "ARABIC", "178"),
        (1257, "BALTIC", "186"),
        (1258, "VIETNAMESE", "163"),
        (874, "THAI", "222"),
    )
    for name in names
}
# By block type: its tag, and the layout and names of its fields.
_BLOCKS = {
    1: ("info", "<hBB9xB", ("size", "bits", "charset", "outline")),
    2: ("common", "<HH6xBB3x", ("lineHeight", "base", "packed", "alphaChnl")),
    4: ("char", "<i4H3hBB", ("id", *_CHAR_FIELDS, "page", "chnl")),
    5: ("kerning", "<iih", ("first", "second", "amount")),
}
_PAGES_BLOCK = 3
_UNICODE_BIT = 0x40


class Char(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    x_offset: int
    y_offset: int
    """Down from the top of the line."""
    advance: int
    page: int
    channel: int
    """In a packed font: 1 is blue, 2 green, 4 red and 8 alpha. Else 0."""
    place: Place


class Description(NamedTuple):
    name: str
    size: int
    line_height: int
    base: int
    encodes_outline: bool
    """Whether a channel's lower half of values is the outline, and its upper half the glyph."""
    pages: dict[int, tuple[str, Place]]
    chars: dict[int, Char]
    """By code point, as is `kerning`."""
    kerning: dict[tuple[int, int], int]


class _Tag(NamedTuple):
    name: str
    fields: Mapping[str, str | int]
    place: Place

    def number(self, field: str, default: int | None = None, most: int = _LARGEST_LENGTH) -> int:
        value = self.fields.get(field, default)
        if value is None:
            raise FileError(f"this '{self.name}' has no {field}", self.place)
        with suppress(ValueError):
            if abs(number := float(value)) <= most:
                return round(number)
        cause = f"{field} must be a number of at most {most}, not '{excerpt(str(value), 20)}'"
        raise FileError(cause, self.place)


def read_description(path: str) -> Description:
    data = read_bytes(path)
    if data.startswith(b"BMF"):
        return _described(list(_binary_tags(data, path)), path)
    # The generator writes the face's name in the system's encoding, and only numbers matter.
    text = webencodings.decode(data, "utf-8")[0]
    is_xml = text.lstrip().startswith("<")
    return _described(_xml_tags(text, path) if is_xml else list(_text_tags(text, path)), path)


def _text_tags(text: str, path: str) -> Iterator[_Tag]:
    for number, line in enumerate(split_rows(text), 1):
        if words := line.split(maxsplit=1):
            fields = {name: quoted or bare for name, quoted, bare in _FIELD.findall(line)}
            yield _Tag(words[0], fields, Place(path, number, 1))


def _xml_tags(text: str, path: str) -> list[_Tag]:
    parser, tags = expat.ParserCreate(), []

    def note(name: str, fields: dict[str, str]) -> None:
        place = Place(path, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)
        tags.append(_Tag(name, fields, place))

    parser.StartElementHandler = note
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        place = Place(path, error.lineno, error.offset + 1)
        raise FileError(f"its XML is damaged: {expat.ErrorString(error.code)}", place) from None
    return tags


def _binary_tags(data: bytes, path: str) -> Iterator[_Tag]:
    place, start = Place(path), 4
    if data[3:4] != b"\3":
        raise FileError("only version 3 of the binary BMFont format is read; export it anew", place)
    while start < len(data):
        kind, length = data[start], int.from_bytes(data[start + 1 : start + 5], "little")
        block = data[start + 5 : start + 5 + length]
        damaged = FileError(f"the block at byte {start} is cut short or damaged", place)
        start += 5 + length
        if start > len(data) or kind not in (*_BLOCKS, _PAGES_BLOCK):
            raise damaged
        if kind == _PAGES_BLOCK:
            for number, file in enumerate(block.decode(errors="replace").split("\0")[:-1]):
                yield _Tag("page", {"id": number, "file": file}, place)
            continue
        name, layout, names = _BLOCKS[kind]
        more: dict[str, str | int] = {}
        if name == "info":
            size = struct.calcsize(layout)
            block, face = block[:size], block[size:].rstrip(b"\0").decode(errors="replace")
            more = {"face": face, "unicode": sum(block[2:3]) & _UNICODE_BIT}
        if len(block) % struct.calcsize(layout):
            raise damaged
        for values in struct.iter_unpack(layout, block):
            yield _Tag(name, dict(zip(names, values, strict=True)) | more, place)


def _described(tags: list[_Tag], path: str) -> Description:
    def named(name: str) -> list[_Tag]:
        return [tag for tag in tags if tag.name == name]

    for needed in ("common", "page", "char"):
        if not named(needed):
            cause = f"this is no BMFont (text, XML or binary): it has no '{needed}'"
            raise FileError(cause, Place(path))
    common = named("common")[0]
    info = next(iter(named("info")), common)
    line_height = common.number("lineHeight", most=_LARGEST_SIZE)
    if line_height < 1:
        raise FileError("lineHeight must be at least 1", common.place)
    # A negative size says only that the generator matched the letters' height, not the cell's.
    size = abs(info.number("size", 0, _LARGEST_SIZE))
    is_packed = common.number("packed", 0)
    charset = "" if info.number("unicode", 1) else str(info.fields.get("charset"))

    def code_point(tag: _Tag, field: str) -> int:
        code = tag.number(field, most=2**32)
        if charset in _CODE_PAGES and 0x80 <= code <= 0xFF:
            return ord(bytes([code]).decode(_CODE_PAGES[charset], "replace"))
        return code

    def char(tag: _Tag) -> Char:
        x, y, width, height, left, top, advance = map(tag.number, _CHAR_FIELDS)
        page, channel = tag.number("page", 0), tag.number("chnl", 0) if is_packed else 0
        return Char(x, y, width, height, left, top, max(advance, 0), page, channel, tag.place)

    def file(tag: _Tag) -> str:
        if not tag.fields.get("file"):
            raise FileError("this 'page' has no file", tag.place)
        return str(tag.fields["file"]).replace("\\", "/")

    return Description(
        str(info.fields.get("face", "")),
        # Some tools write no size, or the same for every font.
        size if 0 < size <= 1.5 * line_height else line_height,
        line_height,
        common.number("base", line_height),
        info.number("outline", 0) > 0 and common.number("alphaChnl", 0) == _GLYPH_AND_OUTLINE,
        {tag.number("id", 0): (file(tag), tag.place) for tag in named("page")},
        {code_point(tag, "id"): char(tag) for tag in named("char")},
        {
            (code_point(tag, "first"), code_point(tag, "second")): tag.number("amount")
            for tag in named("kerning")
        },
    )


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
    try:
        return read_picture(path)
    except FileError as error:
        raise FileError(f"its page '{excerpt(name)}': {error.cause}", place) from None


def read_picture(path: str | os.PathLike[str]) -> Image.Image:
    """Return a font's page or a theme's picture, in RGBA."""
    data = read_bytes(path)
    try:
        with Image.open(io.BytesIO(data)) as image:
            return image.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        cause = "cannot read it: it is not a picture that Pillow reads"
        raise FileError(cause, Place(os.fspath(path))) from None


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
