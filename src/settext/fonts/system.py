"""Finds further faces on this machine: for missing letters, and for bold and italic."""

import copy
import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache

import uharfbuzz as hb

from settext.core.files import bundle_folder
from settext.fonts.faces import BOLD, Face, faces_in, packaged_font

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
    group = "wide" if unicodedata.east_asian_width(letters[0]) in "WFH" else script.lower()
    return next((face for face in _ranked(group, language, wants_color) if face.has(letters)), None)


def advice(letter: str, script: str, is_emoji: bool) -> str:
    """Say what to install for a letter that no font has."""
    if is_emoji:
        return "install a colour emoji font, such as Noto Color Emoji"
    if unicodedata.east_asian_width(letter) in "WFH":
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
_FONT_FILES = (".ttf", ".otf", ".ttc", ".otc")


def neighbours(face: Face) -> list[Face]:
    """Return the faces of this one's file, and of the font files beside it."""
    folder, names = os.path.dirname(face.path), []
    with suppress(OSError):
        names = sorted(os.listdir(folder))
    paths = (os.path.join(folder, name) for name in names if name.lower().endswith(_FONT_FILES))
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
