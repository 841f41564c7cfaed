"""The bold and italic of a face: its family's own where there is one, else made from it."""

import copy
import os
from collections.abc import Iterable
from contextlib import suppress

import uharfbuzz as hb

from settext.fonts.faces import BOLD, Face, faces_in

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
