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
_DEEPEST_JOIN_EMS = 0.1
_CLOSE_LOOK_EM = 64
_EM_PER_STROKE_PIXEL = 11


class Placed(NamedTuple):
    """In pixels."""

    advance: int
    x: int
    y: int
    """From the pen, upwards."""
    bridge: tuple[int, int, int, int] | None = None
    """The left, top, width and height of a stroke that joins it to the letter on its right."""


class _Ink(NamedTuple):
    """Where an outline lies across, from its pen, in pixels."""

    left: float
    right: float


def placed(face: Face, shaped: Sequence[Shaped], em: int, bold: bool, script: str) -> list[Placed]:
    """Take glyphs from left to right."""
    scale = drawn_size(face, em) / face.units_per_em
    if face.is_color:
        return [
            Placed(round(each.advance * scale), round(each.x * scale), round(each.y * scale))
            for each in shaped
        ]
    cuts = [pixel_glyph(face, glyph.id, em, bold) for glyph in shaped]
    places = []
    for glyph, cut in zip(shaped, cuts, strict=True):
        kerning = round((glyph.advance - face.font.get_glyph_h_advance(glyph.id)) * scale)
        advance = max(cut.advance + kerning, 0) if glyph.advance else 0
        places.append(Placed(advance, round(glyph.x * scale), round(glyph.y * scale)))
    if face.native_size:
        return places

    outlines = _Outlines(face, shaped, cuts, places, scale)
    outlines.space_letters(script not in _NEVER_JOINED)
    outlines.place_marks()
    return places


class _Outlines:
    """Mends the places of hinted glyphs, whose ink is no longer where their metrics say."""

    def __init__(
        self,
        face: Face,
        shaped: Sequence[Shaped],
        cuts: list[PixelGlyph],
        places: list[Placed],
        scale: float,
    ) -> None:
        self._face, self._shaped, self._cuts, self._places = face, shaped, cuts, places
        self._scale = scale
        pens = accumulate((glyph.advance for glyph in shaped), initial=0)
        self._origins = [pen + glyph.x for pen, glyph in zip(pens, shaped, strict=False)]
        self._inks = [_ink(face, glyph.id, scale) for glyph in shaped]
        self._letters = [at for at, cut in enumerate(cuts) if shaped[at].advance and cut.spans]

    def space_letters(self, may_join: bool) -> None:
        shaped, places, scale = self._shaped, self._places, self._scale
        # Letters as wide as the em stand in columns, which keeps them even already.
        spaced = [at for at in self._letters if shaped[at].advance != self._face.units_per_em]
        for at in spaced:
            glyph, cut, ink = shaped[at], self._cuts[at], self._inks[at]
            left = max(_whole(ink.left + glyph.x * scale), 0)
            after = max(_whole((glyph.advance - glyph.x) * scale - ink.right), 1)
            places[at] = Placed(left + cut.image.width + after, left - cut.left, places[at].y)
        for one, two in pairwise(spaced):
            if not any(shaped[at].advance for at in range(one + 1, two)):
                self._space_pair(one, two, may_join)

    def _space_pair(self, one: int, two: int, may_join: bool) -> None:
        first, second, places = self._cuts[one], self._cuts[two], self._places
        apart, down = self._origins[two] - self._origins[one], places[one].y - places[two].y
        designed = apart * self._scale + self._inks[two].left - self._inks[one].right
        gap, row, nudges = _whole(designed), None, _MOST_NUDGE
        if may_join and _join(self._face, self._shaped[one].id, self._shaped[two].id, apart):
            row = _joining_row(first, second, down)
            # Two glyphs that reach far into each other are one shape, as lam and alef are.
            is_one_shape = designed < -_DEEPEST_JOIN_EMS * first.em
            gap, nudges = (round(designed), 0) if is_one_shape else (max(gap, 0), nudges)
        thickness = max(first.em // _EM_PER_STROKE_PIXEL, 1)
        allowed = range(0) if row is None else range(row - thickness, row + 2)
        least = first.left + first.image.width + gap - second.left
        tried = range(least, least + nudges + 1)
        clear = (x for x in tried if all(y in allowed for y in first.contacts(second, x, down)))
        x, bridge = next(clear, least), None
        if row is not None:
            start, end = first.spans[row][1], x + second.spans[row - down][0]
            bridge = (start, row + 1 - thickness, end - start, thickness) if end > start else None
        # A word may be split after any letter, whose ink must then end within the line.
        ink_end = places[one].x + first.left + first.image.width
        advance = max(x + places[one].x - places[two].x, ink_end if row is None else 1)
        places[one] = places[one]._replace(advance=advance, bridge=bridge)

    def place_marks(self) -> None:
        """Keep each mark's place along its letter, whatever width hinting gave that."""
        shaped, places, origins = self._shaped, self._places, self._origins
        edges = list(accumulate((place.advance for place in places), initial=0))
        bases = {shaped[at].cluster: at for at in self._letters}
        stacks: dict[int, list[tuple[PixelGlyph, int, int]]] = {}
        marks = [at for at, cut in enumerate(self._cuts) if cut.spans and not shaped[at].advance]
        # Those nearest the baseline first, as a vowel sign stands on a letter's dots.
        for at in sorted(marks, key=lambda at: abs(places[at].y - self._cuts[at].top)):
            if (base := bases.get(shaped[at].cluster)) is None:
                continue
            mark, letter, ink = self._cuts[at], self._cuts[base], self._inks[base]
            middle = (origins[at] - origins[base]) * self._scale + sum(self._inks[at]) / 2
            along = (middle - ink.left) / (ink.right - ink.left or 1) * letter.image.width
            x = letter.left + round(along - mark.image.width / 2) - mark.left
            stack = stacks.setdefault(base, [(letter, 0, 0)])
            up = _clear_of(stack[:1] + stack[1:][-2:], mark, x, places[at].y - places[base].y)
            stack.append((mark, x, up))
            places[at] = Placed(
                0, x + edges[base] + places[base].x - edges[at], up + places[base].y
            )


def _whole(pixels: float) -> int:
    return math.floor(pixels + 1 - _ROUND_UP_FROM)


def _ink(face: Face, glyph: int, scale: float) -> _Ink:
    extents = face.font.get_glyph_extents(glyph)
    left, width = (extents.x_bearing, extents.width) if extents else (0, 0)
    return _Ink(left * scale, (left + width) * scale)


def _joining_row(first: PixelGlyph, second: PixelGlyph, down: int) -> int | None:
    """Return the row in which two letters come closest, the one on the baseline if it can be."""

    def cost(row: int) -> tuple[int, int]:
        return second.spans[row - down][0] - first.spans[row][1], abs(row + 1)

    return min((row for row in first.spans if row - down in second.spans), key=cost, default=None)


def _clear_of(stack: list[tuple[PixelGlyph, int, int]], mark: PixelGlyph, x: int, up: int) -> int:
    """Return how far up a dot or accent stands so as to touch no letter or other mark."""
    letter = stack[0][0]
    is_above = 2 * (mark.top - up) + mark.image.height < 2 * letter.top + letter.image.height
    for nudge in (0, 1, 2, -1, 3):
        height = up + (nudge if is_above else -nudge)
        if not any(other.contacts(mark, x - left, y - height) for other, left, y in stack):
            return height
    return up


@lru_cache(maxsize=4096)
def _join(face: Face, one: int, two: int, units_apart: int) -> bool:
    first, second = (PixelGlyph(*unhinted(face, id, _CLOSE_LOOK_EM), 0, 0) for id in (one, two))
    distance = math.floor(units_apart * _CLOSE_LOOK_EM / face.units_per_em)
    return bool(first.contacts(second, distance))
