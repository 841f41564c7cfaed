"""A font whose every length is whole pixels, so that what is measured is what is drawn."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple, overload

from settext.core.source import new_tuple
from settext.fonts.bmfont import BitmapFace
from settext.fonts.faces import Face
from settext.fonts.font import Font, Sprite
from settext.fonts.pixels import PixelGlyph, drawn_size, pixel_glyph, stroke, unhinted
from settext.fonts.shaped import MISSING_LETTER_EMS, Cluster, Glyph, LetterKind, Shaped, ShapedFont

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


def _placed(face: Face, shaped: Sequence[Shaped], em: int, bold: bool, script: str) -> list[Placed]:
    """Take glyphs from left to right."""
    places = [_alone(face, em, bold, *glyph[1:]) for glyph in shaped]
    if not (face.is_color or face.native_size):
        cuts = [pixel_glyph(face, glyph.id, em, bold) for glyph in shaped]
        outlines = _Spacer(face, shaped, cuts, places, em / face.units_per_em)
        outlines.space_letters(script not in _NEVER_JOINED)
        if not all(glyph.advance for glyph in shaped):
            outlines.place_marks()
    return places


@lru_cache(maxsize=4096)  # New words are made of the same letters.
def _alone(face: Face, em: int, bold: bool, glyph: int, advance: int, x: int, y: int) -> Placed:
    """Return a shaped glyph's place before its neighbours are looked at."""
    scale = drawn_size(face, em) / face.units_per_em
    if face.is_color:
        return Placed(round(advance * scale), round(x * scale), round(y * scale))
    cut = pixel_glyph(face, glyph, em, bold)
    if not face.native_size and _is_spaced(face, advance, cut):
        ink = _ink(face, glyph, scale)
        left = max(_whole(ink.left + x * scale), 0)
        after = max(_whole((advance - x) * scale - ink.right), 1)
        return Placed(left + cut.image.width + after, left - cut.left, round(y * scale))
    kerning = round((advance - face.font.get_glyph_h_advance(glyph)) * scale)
    return Placed(advance and max(cut.advance + kerning, 0), round(x * scale), round(y * scale))


def _is_spaced(face: Face, advance: int, cut: PixelGlyph) -> bool:
    """Letters as wide as the em stand in columns, which keeps them even already."""
    return bool(cut.spans) and advance not in (0, face.units_per_em)


class _Spacer:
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

    def space_letters(self, may_join: bool) -> None:
        shaped, cuts, face = self._shaped, self._cuts, self._face
        letters = [at for at, glyph in enumerate(shaped) if glyph.advance]
        are_spaced = {at for at in letters if _is_spaced(face, shaped[at].advance, cuts[at])}
        for one, two in pairwise(letters):
            if one in are_spaced and two in are_spaced:
                self._space_pair(one, two, may_join)

    def _space_pair(self, one: int, two: int, may_join: bool) -> None:
        first, places = self._cuts[one], self._places
        ids = self._shaped[one].id, self._shaped[two].id
        apart, down = self._origins[two] - self._origins[one], places[one].y - places[two].y
        x, bridge, joins = _kerned(
            self._face, self._scale, ids, first, self._cuts[two], apart, down, may_join
        )
        # A word may be split after any letter, whose ink must then end within the line.
        ink_end = places[one].x + first.left + first.image.width
        advance = max(x + places[one].x - places[two].x, 1 if joins else ink_end)
        places[one] = new_tuple(Placed, (advance, places[one].x, places[one].y, bridge))

    def place_marks(self) -> None:
        """Keep each mark's place along its letter, whatever width hinting gave that."""
        shaped, places, origins = self._shaped, self._places, self._origins
        edges = list(accumulate((place.advance for place in places), initial=0))
        inked = [at for at, cut in enumerate(self._cuts) if cut.spans]
        inks = [_ink(self._face, glyph.id, self._scale) for glyph in shaped]
        bases = {shaped[at].cluster: at for at in inked if shaped[at].advance}
        stacks: dict[int, list[tuple[PixelGlyph, int, int]]] = {}
        marks = [at for at in inked if not shaped[at].advance]
        # Those nearest the baseline first, as a vowel sign stands on a letter's dots.
        for at in sorted(marks, key=lambda at: abs(places[at].y - self._cuts[at].top)):
            if (base := bases.get(shaped[at].cluster)) is None:
                continue
            mark, letter, ink = self._cuts[at], self._cuts[base], inks[base]
            middle = (origins[at] - origins[base]) * self._scale + sum(inks[at]) / 2
            along = (middle - ink.left) / (ink.right - ink.left or 1) * letter.image.width
            x = letter.left + round(along - mark.image.width / 2) - mark.left
            stack = stacks.setdefault(base, [(letter, 0, 0)])
            up = _clear_of(stack[:1] + stack[1:][-2:], mark, x, places[at].y - places[base].y)
            stack.append((mark, x, up))
            places[at] = Placed(
                0, x + edges[base] + places[base].x - edges[at], up + places[base].y
            )


@lru_cache(maxsize=4096)  # New words are made of the same pairs.
def _kerned(
    face: Face,
    scale: float,
    ids: tuple[int, int],
    first: PixelGlyph,
    second: PixelGlyph,
    apart: float,
    down: int,
    may_join: bool,
) -> tuple[int, tuple[int, int, int, int] | None, bool]:
    """Return the pixels between two letters' pens, any stroke between them, and if they join."""
    designed = apart * scale + _ink(face, ids[1], scale).left - _ink(face, ids[0], scale).right
    gap, row, nudges = _whole(designed), None, _MOST_NUDGE
    if may_join and _join(face, *ids, apart):
        row = _joining_row(first, second, down)
        # Two glyphs that reach far into each other are one shape, as lam and alef are.
        is_one_shape = designed < -_DEEPEST_JOIN_EMS * first.em
        gap, nudges = (round(designed), 0) if is_one_shape else (max(gap, 0), nudges)
    thickness = max(first.em // _EM_PER_STROKE_PIXEL, 1)
    allowed = range(0) if row is None else range(row - thickness, row + 2)
    least = first.left + first.image.width + gap - second.left
    tried = range(least, least + nudges + 1)
    clear = (x for x in tried if all(y in allowed for y in first.contacts(second, x, down)))
    x = next(clear, least)
    if row is None:
        return x, None, False
    start, end = first.spans[row][1], x + second.spans[row - down][0]
    return x, (start, row + 1 - thickness, end - start, thickness) if end > start else None, True


def _whole(pixels: float) -> int:
    return math.floor(pixels + 1 - _ROUND_UP_FROM)


@lru_cache(maxsize=4096)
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


KEY_MARGIN = 2
"""The pixels on each side of a key's label: the cap's edge, and a blank one."""

SPRITE_AIR = 1
"""The blank pixels on each side of an icon or a key."""

_LEAST_SMALL_EM = 9
"""Below this, hinted kana cannot be told apart."""
_LEADING = 1.3
_TALL_LATIN = "Hbgjpy"
_TALL_WIDE = "国あ"
# Letters that reach as high and as low as ordinary text in a language does.
_TALL_LETTERS = {
    **dict.fromkeys(("ar", "fa", "ur", "ps", "ckb"), "أ ل ج ي"),
    **dict.fromkeys(("ja", "zh"), _TALL_WIDE),
    **dict.fromkeys(("hi", "mr", "ne"), "कि कु"),
    "ko": "한글",
    "th": "ปี ญู",
}


class GridFont(ShapedFont):
    """Sizes are whole multiples of its own, which enlarge its pixels."""

    grid: int

    def __init__(self, plain: ShapedFont, grid: int, bold: bool, italic: bool) -> None:
        self._plain, self.grid, self._bold, self._italic = plain, grid, bold, italic
        self.faces, self.chosen, self._game_faces = plain.faces, plain.chosen, plain._game_faces
        self.name, self.language, self.font_size = plain.name, plain.language, plain.font_size
        self.single_space = plain.single_space
        self._missing_ems = round(MISSING_LETTER_EMS * grid) / grid
        self._measure_with(plain._kind, plain.faces[0])

    def variant(self, bold: bool, italic: bool) -> "GridFont":
        if (bold, italic) == (self._bold, self._italic):
            return self
        return grid_font(self._plain, self.grid, bold, italic)

    def in_language(self, language: str) -> Font:
        if language == self.language:
            return self
        return on_grid(_rechained(self.chosen, language, self.font_size), self.grid)

    def usable_size(self, size: float) -> float:
        return float(max(math.floor(size + 0.5), 1))

    def pixels(self, width: float) -> int:
        """Convert from the font's units."""
        return round(width * self.grid / self.em)

    def sprite_width(self, sprite: Sprite) -> float:
        pixels = self.grid * self.usable_size(abs(sprite.scale))
        if sprite.kind == "button":
            label = self.small.pixels(self.small.ink_widths[sprite.label]) - 1
            pixels = max(label + 2 * KEY_MARGIN, self.grid) if sprite.is_lettered_key else self.grid
        return (pixels + 2 * SPRITE_AIR) * self.em / self.grid

    def word_width(self, word: str) -> float:
        return sum(self.advances(word)) + self.space

    def _shape(self, text: str, start: int, face: Face, kind: LetterKind) -> list[Cluster]:
        em, (face, bold, italic) = self.grid, self._in_style(text, face)
        shaped = self._glyphs(text, face, kind)
        places = _placed(face, shaped, em, bold, kind.script)
        clusters = []
        for offset, group in groupby(zip(shaped, places, strict=True), lambda at: at[0].cluster):
            x, glyphs = 0, []
            for glyph, place in group:
                cut = None if face.is_color else pixel_glyph(face, glyph.id, em, bold, italic)
                drawn = face, glyph.id, (x + place.x) / em, place.y / em, cut
                glyphs.append(new_tuple(Glyph, drawn))
                if place.bridge:
                    glyphs.append(glyphs[-1]._replace(pixels=stroke(*place.bridge, em, italic)))
                x += place.advance
            clusters.append(new_tuple(Cluster, (start + offset, x / em, tuple(glyphs))))
        return clusters[::-1] if kind.is_rtl else clusters

    def _in_style(self, text: str, face: Face) -> tuple[Face, bool, bool]:
        """Return the face to draw with, and whether bold and italic are yet to be made from it."""
        if (self._bold or self._italic) and face.native_size and not face.is_bitmap:
            # Only a pixel font's own bold and italic are surely better than ours at this size.
            own = self._plain.variant(self._bold, self._italic)._kind(text[0]).face
            if (
                own
                and not any(own.made_up)
                and own.native_size == face.native_size
                and own.has(text)
            ):
                return own, False, False
        return face, self._bold, self._italic

    # Heights, in pixels.

    def reach(self, text: str) -> tuple[int, int]:
        """Return how far the ink of a text goes above the baseline, and below."""
        above = below = 0
        for cluster in self.clusters(text):
            for glyph in cluster.glyphs or ():
                if glyph.pixels is None:
                    above = max(above, self.grid)
                elif height := glyph.pixels.image.height:
                    top = glyph.pixels.top - round(glyph.y * self.grid)
                    above, below = max(above, -top), max(below, top + height)
        return above, below

    def _reach_of_sample(self, sample: str) -> tuple[int, int]:
        return self.reach("".join(filter(self.can_draw, sample)))

    @cached_property
    def _usual_reach(self) -> tuple[int, int]:
        own = _TALL_LETTERS.get(self.language.partition("-")[0], "")
        return self._reach_of_sample(f"{_TALL_LATIN} {own}")

    @property
    def line_height(self) -> float:
        first, ink = self.faces[0], sum(self._usual_reach)
        factor = drawn_size(first, self.grid) // (first.native_size or self.grid)
        if isinstance(first, BitmapFace):
            return max(first.description.line_height * factor, ink) / self.grid
        if first.native_size:
            return max(ink, self.grid) / self.grid + 2 * factor / self.grid
        return max(round(_LEADING * self.grid), ink + 1) / self.grid

    def baseline(self, row: int) -> int:
        """Return how far down the letters stand in a row of this height."""
        above, below = self._usual_reach
        return (row - above - below + 1) // 2 + above

    def blank_below(self, row: int) -> int:
        """Return how much of such a row is left under its lowest letters."""
        return max(row - self.baseline(row) - self._usual_reach[1], 0)

    # Ruby.

    @cached_property
    def small(self) -> "GridFont":
        """The font of ruby and key caps: about half as large, if the chain can be read so."""
        faces = tuple(sorted(self.chosen, key=lambda face: face.native_size or math.inf))
        plain = _rechained(faces, self.language, self.font_size)
        return grid_font(plain, min(max(self.grid // 2, _LEAST_SMALL_EM), self.grid), False, False)

    def rounded_down(self, width: float) -> float:
        return math.floor(width * self.grid / self.em + 1e-6) * self.em / self.grid

    def ruby_width(self, reading: str) -> float:
        return self.small.pixels(sum(self.small.advances(reading))) * self.em / self.grid

    def widened(self, widths: list[float], extra: float) -> list[float]:
        widths, inked = list(widths), [at for at, width in enumerate(widths) if width]
        for number, at in enumerate(inked):
            widths[at] += (self.pixels(extra) + number) // len(inked) * self.em / self.grid
        return widths

    def ruby_place(self, base: str, reading: str) -> tuple[int, int]:
        """Return how far above the baseline a reading stands, and how far its top is."""

        def level_reach(font: GridFont, text: str) -> tuple[int, int]:
            # The readings of one line stand level, whichever letters they have.
            usual = font._reach_of_sample(_TALL_LATIN if max(text) < "\u2e80" else _TALL_WIDE)
            above, below = map(max, font.reach(text), usual)
            return above, below

        above, below = level_reach(self.small, reading)
        rise = level_reach(self, base)[0] + 1 + below
        return rise, rise + above

    def ruby_height(self, base: str, reading: str, leading: float) -> float:
        row = max(round(leading * self.grid), 1)
        top = self.ruby_place(base, reading)[1] + (not self.blank_below(row))
        return 1 + max(top - self.baseline(row), 0) / row


@overload
def on_grid(font: ShapedFont, pixels_per_em: int | None) -> ShapedFont: ...
@overload
def on_grid(font: Font, pixels_per_em: int | None) -> Font: ...
def on_grid(font: Font, pixels_per_em: int | None) -> Font:
    """Return a font with every width in whole pixels, or for None as it was loaded.

    Equal requests share one. A font that is only widths stays as it is.
    """
    if not isinstance(font, ShapedFont):
        return font
    if pixels_per_em is None and not font.faces[0].is_bitmap:
        return font._plain
    em = max(round(pixels_per_em or font.faces[0].units_per_em), 1)
    return grid_font(font._plain, em, False, False)


grid_font = lru_cache(maxsize=128)(GridFont)
_rechained = lru_cache(maxsize=32)(ShapedFont)
