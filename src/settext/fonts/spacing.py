"""Places shaped glyphs on whole pixels. Letters touch only where their designer joined them."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from settext.fonts.faces import Face
from settext.fonts.pixels import PixelGlyph, drawn_size, pixel_glyph, unhinted
from settext.fonts.shaped import Shaped

_NEVER_JOINED = ("Latin", "Cyrillic", "Greek")
_ROUND_UP_FROM = 0.65
"""Small text reads better a little tight than with gaps of one pixel and of two mixed."""
_MOST_NUDGE = 3
_CLOSE_LOOK_EM = 64


class Placed(NamedTuple):
    """In pixels."""

    advance: int
    x: int
    y: int
    """From the pen, upwards."""


class _Ink(NamedTuple):
    """Where an outline lies across, from its pen, in pixels."""

    left: float
    right: float


def placed(face: Face, shaped: Sequence[Shaped], em: int, bold: bool, script: str) -> list[Placed]:
    """Take glyphs from left to right."""
    scale = drawn_size(face, em) / face.units_per_em
    if face.is_color:
        return [Placed(*(round(each * scale) for each in glyph[2:])) for glyph in shaped]
    cuts = [pixel_glyph(face, glyph.id, em, bold) for glyph in shaped]
    places = []
    for glyph, cut in zip(shaped, cuts, strict=True):
        kerning = round((glyph.advance - face.font.get_glyph_h_advance(glyph.id)) * scale)
        advance = max(cut.advance + kerning, 0) if glyph.advance else 0
        places.append(Placed(advance, round(glyph.x * scale), round(glyph.y * scale)))
    if face.native_size:
        return places

    pens = accumulate((glyph.advance for glyph in shaped), initial=0)
    origins = [pen + glyph.x for pen, glyph in zip(pens, shaped, strict=False)]
    inks = [_ink(face, glyph.id, scale) for glyph in shaped]
    letters = [at for at, glyph in enumerate(shaped) if glyph.advance and cuts[at].image.width]
    # Letters as wide as the em stand in columns, which keeps them even already.
    spaced = [at for at in letters if shaped[at].advance != face.units_per_em]
    for at in spaced:
        glyph, cut, ink = shaped[at], cuts[at], inks[at]
        left = max(_whole(ink.left + glyph.x * scale), 0)
        after = max(_whole((glyph.advance - glyph.x) * scale - ink.right), 1)
        places[at] = Placed(left + cut.image.width + after, left - cut.left, places[at].y)
    for one, two in pairwise(spaced):
        if any(shaped[at].advance for at in range(one + 1, two)):
            continue
        first, second, apart = cuts[one], cuts[two], origins[two] - origins[one]
        gap = _whole(apart * scale + inks[two].left - inks[one].right)
        abutting = first.left + first.image.width - second.left
        distance = abutting + gap
        joins = script not in _NEVER_JOINED and _join(face, shaped[one].id, shaped[two].id, apart)
        down = places[one].y - places[two].y
        # Joined letters stand as far apart as they can, which keeps their teeth and bowls open.
        closer = range(abutting, min(distance, abutting) - _MOST_NUDGE, -1)
        for x in closer if joins else range(distance, distance + _MOST_NUDGE + 1):
            if first.touches(second, x, down, corners=not joins) == joins:
                distance = x
                break
        advance = max(distance + places[one].x - places[two].x, 1)
        places[one] = places[one]._replace(advance=advance)

    edges = list(accumulate((place.advance for place in places), initial=0))
    bases = {shaped[at].cluster: at for at in letters}
    for at, glyph in enumerate(shaped):
        base = bases.get(glyph.cluster)
        if glyph.advance or base is None or not cuts[at].image.width:
            continue
        # A mark keeps its place along its letter, whatever width hinting gave that.
        mark, letter, ink = cuts[at], cuts[base], inks[base]
        middle = (origins[at] - origins[base]) * scale + sum(inks[at]) / 2
        along = (middle - ink.left) / (ink.right - ink.left or 1) * letter.image.width
        x = letter.left + round(along - mark.image.width / 2) - mark.left
        up = _clear_of(letter, mark, x, places[at].y - places[base].y)
        x += edges[base] + places[base].x - edges[at]
        places[at] = Placed(0, x, up + places[base].y)
    return places


def _whole(pixels: float) -> int:
    return math.floor(pixels + 1 - _ROUND_UP_FROM)


def _ink(face: Face, glyph: int, scale: float) -> _Ink:
    extents = face.font.get_glyph_extents(glyph)
    left, width = (extents.x_bearing, extents.width) if extents else (0, 0)
    return _Ink(left * scale, (left + width) * scale)


def _clear_of(letter: PixelGlyph, mark: PixelGlyph, x: int, up: int) -> int:
    """Return how far up a dot or accent stands so as not to melt into its letter."""
    is_above = 2 * (mark.top - up) + mark.image.height < 2 * letter.top + letter.image.height
    heights = [up + (nudge if is_above else -nudge) for nudge in (0, 1, -1, 2)]
    return next((each for each in heights if not letter.touches(mark, x, -each)), up)


@lru_cache(maxsize=4096)
def _join(face: Face, one: int, two: int, units_apart: int) -> bool:
    first, second = (PixelGlyph(*unhinted(face, id, _CLOSE_LOOK_EM), 0, 0) for id in (one, two))
    distance = math.floor(units_apart * _CLOSE_LOOK_EM / face.units_per_em)
    return first.touches(second, distance)
