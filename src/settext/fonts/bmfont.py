"""Reads the description of a BMFont: AngelCode's text, XML and binary formats."""

import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from xml.parsers import expat

import webencodings

from settext.markup.errors import FileError, excerpt
from settext.markup.files import read_bytes
from settext.markup.source import Place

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
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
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
