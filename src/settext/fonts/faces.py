"""Font files, opened with HarfBuzz, and the search for missing letters, bold and italic."""

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from types import MappingProxyType

import uharfbuzz as hb

from settext.core.errors import FileError
from settext.core.files import bundle_folder, file_errors, note_read
from settext.core.source import Place
from settext.fonts.font import OUTLINE_ENDINGS, is_wide

REGULAR, SEMI_BOLD, BOLD = 400, 600, 700


class Face:
    """One typeface of one file, at one weight."""

    is_bitmap = False
    kerning: Mapping[tuple[int, int], int] = MappingProxyType({})
    """By pair of glyphs in reading order, what HarfBuzz does not know of."""

    def __init__(self, path: str, index: int = 0, weight: float | None = None) -> None:
        note_read(path)
        face = None
        with file_errors(path, "read this font"):
            with suppress(hb.HarfBuzzError):
                face = hb.Face(hb.Blob.from_file_path(path), index)
            if not (face and face.glyph_count):
                open(path, "rb").close()  # HarfBuzz does not say why it cannot read a file.
                wanted = "TrueType or OpenType font, nor a .json width table or a .fnt BMFont"
                raise FileError(f"this is no {wanted}", Place(path))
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
        weight = weight or max(self.font.get_style_value(hb.StyleTag.WEIGHT), REGULAR)
        self.font.set_variations({"wght": weight})

    @property
    def weight(self) -> float:
        return float(self.font.get_style_value(hb.StyleTag.WEIGHT))

    @property
    def is_slanted(self) -> bool:
        style = self.font.get_style_value
        return bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))

    @property
    def made_up(self) -> tuple[bool, bool]:
        """Whether it is emboldened, and slanted, for want of a face in that style."""
        return bool(self.font.synthetic_bold[0]), bool(self.font.synthetic_slant)

    def has(self, letters: str) -> bool:
        return all(map(self.font.get_nominal_glyph, map(ord, letters)))

    @cached_property
    def native_size(self) -> int | None:
        """The pixels to the em of a font whose outlines are squares on a grid."""
        return pixel_size(self.font)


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
def _nunito(weight: int) -> Face | None:
    path = packaged_font("fontpkg_nunito", "files", "Nunito[wght].ttf")
    return Face(path, weight=weight) if path and os.path.exists(path) else None


def with_default(chosen: Sequence[Face], weight: int) -> tuple[Face, ...]:
    """Return these faces, then Nunito. A game that has a font of its own can do without it."""
    if default := _nunito(weight):
        return *chosen, default
    if not chosen:
        advice = "install the game again" if bundle_folder() else "run: pip install fontpkg-nunito"
        raise FileError(f"the default font is missing; {advice}")
    return tuple(chosen)


Point = tuple[float, float]

_PIXEL_SIZES = range(4, 49)
_LETTERS_WITH_CURVES = "aegsSRQ&2358あのを永水한글عصжбאש"


class _Outline:
    """A pen that notes each contour's points, and whether all edges are level or upright."""

    def __init__(self, font: hb.Font, glyph: int) -> None:
        self.contours: list[list[Point]] = []
        self.is_square = True
        font.draw_glyph_with_pen(glyph, self)

    def moveTo(self, point: Point) -> None:
        self.contours.append([point])

    def lineTo(self, point: Point) -> None:
        x, y = self.contours[-1][-1]
        self.is_square &= min(abs(point[0] - x), abs(point[1] - y)) <= 1
        self.contours[-1].append(point)

    def curveTo(self, *points: Point) -> None:
        self.is_square = False
        self.contours[-1] += points

    qCurveTo = curveTo

    def closePath(self) -> None:
        pass


def contour_boxes(font: hb.Font, glyph: int) -> list[tuple[float, float, float, float]]:
    """Return the left, bottom, right and top of each contour, in the font's units."""
    axes = (zip(*contour, strict=True) for contour in _Outline(font, glyph).contours)
    return [(min(xs), min(ys), max(xs), max(ys)) for xs, ys in axes]


def pixel_size(font: hb.Font) -> int | None:
    """Return the pixels to the em of a font whose letters are squares on a grid."""
    lengths: set[float] = set()
    for glyph in filter(None, map(font.get_nominal_glyph, map(ord, _LETTERS_WITH_CURVES))):
        outline = _Outline(font, glyph)
        if not outline.is_square:
            return None
        for values in zip(*(point for each in outline.contours for point in each), strict=True):
            lengths.update(value - values[0] for value in values)

    def is_grid(size: int) -> bool:
        # Corners are whole units, so each is up to one off.
        pixel = font.face.upem / size
        slack = min(max(1.01, pixel / 25), pixel / 8)
        return all(abs(each - round(each / pixel) * pixel) <= slack for each in lengths)

    return next(filter(is_grid, _PIXEL_SIZES), None) if any(lengths) else None


# The plain sans-serif families of Linux, Windows and macOS.
_GOOD_FAMILIES = (
    *("noto sans", "segoe ui", "nirmala", "leelawadee", "yu gothic", "malgun", "microsoft"),
    *("hiragino", "pingfang", "apple sd", "geeza", "kohinoor", "thonburi", "arial"),
)
_ODD_WORDS = ("serif", "mono", "math", "display", "looped", "nastaliq", "unifont", "last resort")
_CJK_FAMILIES = {
    "ja": (" jp", "yu gothic", "meiryo", "hiragino"),
    "ko": (" kr", "malgun", "apple sd"),
    "zh": (" sc", "yahei"),
    "zh-hant": (" tc", "jhenghei"),
}


@cache
def installed_faces() -> list[Face]:
    from find_system_fonts_filename import get_system_fonts_filename
    from find_system_fonts_filename.exceptions import FindSystemFontsFilenameException

    paths = []
    with suppress(FindSystemFontsFilenameException):
        paths = sorted(get_system_fonts_filename())
    if extra := packaged_font("noto_cjk_sans_jp_regular", "NotoSansCJKjp-Regular.otf"):
        paths.append(extra)
    return faces_in(paths)


@lru_cache(maxsize=64)
def _ranked(script: str, language: str, wants_color: bool) -> list[Face]:
    is_traditional = language.startswith("zh") and language.endswith(("tw", "hk", "mo", "hant"))
    cjk = _CJK_FAMILIES.get("zh-hant" if is_traditional else language[:2], _CJK_FAMILIES["zh"])

    def rank(face: Face) -> tuple[object, ...]:
        family, style = face.family.lower(), face.font.get_style_value
        return (
            face.is_color != wants_color,
            any(word in family for word in _ODD_WORDS) or style(hb.StyleTag.ITALIC) > 0,
            not any(word in family for word in (cjk if script == "wide" else (script,))),
            not family.startswith(_GOOD_FAMILIES),
            abs(style(hb.StyleTag.WEIGHT) - 500) + abs(style(hb.StyleTag.WIDTH) - 100),
            len(family),
        )

    return sorted(installed_faces(), key=rank)


def system_face(letters: str, script: str, language: str, wants_color: bool) -> Face | None:
    """Return the best face that has all these letters."""
    group = "wide" if is_wide(letters[0]) else script.lower()
    return next((face for face in _ranked(group, language, wants_color) if face.has(letters)), None)


def advice(letter: str, script: str, is_emoji: bool) -> str:
    """Say what to install for a letter that no font has."""
    if is_emoji:
        return "install a colour emoji font, such as Noto Color Emoji"
    if is_wide(letter):
        extra = ', or settext\'s cjk extra (pip install ".[cjk]")'
        return f"install Noto Sans CJK{'' if bundle_folder() else extra}"
    if script in ("Common", "Inherited", "Unknown"):
        return "install a font that has it, or name one with --font or font="
    return f"install a font for {script}, such as Noto Sans {script}"


_BOLDER_BY = 250
_LEAST_VISIBLE_STEP = 100
_EMBOLDEN_EMS = 0.02
_SLANT = 0.2
_SLANT_DEGREES = -12


def neighbours(face: Face) -> list[Face]:
    """Return the faces of this one's file, and of the font files beside it."""
    folder, names = os.path.dirname(face.path), []
    with suppress(OSError):
        names = sorted(os.listdir(folder))
    paths = (os.path.join(folder, it) for it in names if it.lower().endswith(OUTLINE_ENDINGS))
    return faces_in([face.path, *filter(os.path.isfile, paths)])


def styled(face: Face, bold: bool, italic: bool, others: Iterable[Face] = ()) -> Face:
    """Return the nearest that the face or its family among `others` has, with the rest made up."""
    if face.is_color or face.is_bitmap:
        return face
    weight = max(BOLD, face.weight + _BOLDER_BY) if bold else face.weight
    slanted = italic or face.is_slanted

    def lacks_weight(candidate: Face) -> bool:
        return bold and candidate.weight < face.weight + _LEAST_VISIBLE_STEP

    def distance(candidate: Face) -> tuple[bool, bool, float]:
        return (
            candidate.is_slanted != slanted,
            lacks_weight(candidate),
            abs(candidate.weight - weight),
        )

    family = (face, *(each for each in others if _is_same_design(each, face)))
    candidates = [
        each
        for each in (_varied(member, weight, slanted) for member in family)
        # Slant and weight can be added, but not taken away.
        if each.is_slanted <= slanted and (bold or each.weight < weight + _LEAST_VISIBLE_STEP)
    ]
    best = min(candidates, key=distance)
    if lacks_weight(best):
        best.font.synthetic_bold = _EMBOLDEN_EMS
    if slanted and not best.is_slanted:
        best.font.synthetic_slant = _SLANT
    return best


def _is_same_design(one: Face, other: Face) -> bool:
    widths = {each.font.get_style_value(hb.StyleTag.WIDTH) for each in (one, other)}
    return one.family == other.family and len(widths) == 1 and not one.is_bitmap


def _varied(face: Face, weight: float, slanted: bool) -> Face:
    """Return a copy with its axes, if it has any, as near to this style as they go."""
    wanted = {"wght": weight}
    axes = {axis.tag: axis for axis in face.font.face.axis_infos}
    if slanted:
        wanted |= {"ital": 1} if "ital" in axes else {"slnt": _SLANT_DEGREES}
    varied = copy.copy(face)
    varied.font = hb.Font(face.font.face)
    varied.font.set_variations(
        {
            tag: min(max(value, axes[tag].min_value), axes[tag].max_value)
            for tag, value in wanted.items()
            if tag in axes
        }
    )
    return varied
