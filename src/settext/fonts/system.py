"""Finds a font on this machine for letters that the chosen fonts lack."""

import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

import uharfbuzz as hb

from settext.fonts.faces import Face, faces_in, packaged_font
from settext.markup.frozen import bundle_folder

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
    for face in _ranked(group, language, wants_color):
        if face.has(letters):
            return face
    return None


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
