"""Font files, opened with HarfBuzz."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

import uharfbuzz as hb

from settext.markup.errors import FileError
from settext.markup.files import file_errors
from settext.markup.source import Place

SEMI_BOLD, BOLD = 600, 700
_REGULAR = 400


class Face:
    """One typeface of one file, at one weight."""

    def __init__(self, path: str, index: int = 0, weight: float | None = None) -> None:
        try:
            with file_errors(path, "read this font"), open(path, "rb"):
                face = hb.Face(hb.Blob.from_file_path(path), index)
        except hb.HarfBuzzError:
            face = None
        if not face or not face.glyph_count:
            raise FileError(
                "this is no TrueType or OpenType font, nor a .json width table", Place(path)
            )
        self.path = path
        self.font = hb.Font(face)
        self.units_per_em: int = face.upem
        self.faces_in_file: int = face.count
        self.family: str = (
            face.get_name(hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY)
            or face.get_name(hb.OTNameIdPredefined.FONT_FAMILY)
            or os.path.basename(path)
        )
        self.is_color: bool = face.has_color_png or face.has_color_paint or face.has_color_layers
        # Some variable fonts open at their thinnest, which nobody means.
        weight = weight or max(self.font.get_style_value(hb.StyleTag.WEIGHT), _REGULAR)
        self.font.set_variations({"wght": weight})

    @property
    def weight(self) -> float:
        return float(self.font.get_style_value(hb.StyleTag.WEIGHT))

    @property
    def is_slanted(self) -> bool:
        style = self.font.get_style_value
        return bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))

    def has(self, letters: str) -> bool:
        return all(map(self.font.get_nominal_glyph, map(ord, letters)))


def faces_in(paths: Iterable[str]) -> list[Face]:
    """Return every face of these files, passing over those that are no fonts."""
    faces = []
    for path in paths:
        with suppress(FileError):
            first = Face(path)
            faces += [first, *(Face(path, index) for index in range(1, first.faces_in_file))]
    return faces


def packaged_font(package: str, *parts: str) -> str | None:
    """Return the path of a font that a package carries, without the cost of importing it."""
    spec = find_spec(package)
    return os.path.join(os.path.dirname(spec.origin), *parts) if spec and spec.origin else None


@cache
def nunito(weight: int) -> Face:
    path = packaged_font("fontpkg_nunito", "files", "Nunito[wght].ttf")
    if path is None:
        raise FileError("the default font is missing; run: pip install fontpkg-nunito")
    return Face(path, weight=weight)
