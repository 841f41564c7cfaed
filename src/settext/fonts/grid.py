"""A font whose every length is whole pixels, so that what is measured is what is drawn."""

import math
from functools import cached_property, lru_cache
from itertools import groupby

from settext.fonts.bitmap import BitmapFace
from settext.fonts.faces import Face
from settext.fonts.font import Font, Sprite
from settext.fonts.pixels import drawn_size, pixel_glyph, stroke
from settext.fonts.shaped import MISSING_LETTER_EMS, Cluster, Glyph, Kind, ShapedFont
from settext.fonts.spacing import placed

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

    def __init__(
        self, plain: ShapedFont, grid: int, bold: bool = False, italic: bool = False
    ) -> None:
        self._plain, self.grid, self._bold, self._italic = plain, grid, bold, italic
        self.faces, self.chosen, self._game_faces = plain.faces, plain.chosen, plain._game_faces
        self.name, self.language, self.font_size = plain.name, plain.language, plain.font_size
        self.single_space = plain.single_space
        self._measure_with(plain._kind, plain.faces[0])

    def variant(self, bold: bool, italic: bool) -> "GridFont":
        if (bold, italic) == (self._bold, self._italic):
            return self
        return grid_font(self._plain, self.grid, bold, italic)

    def in_language(self, language: str) -> Font:
        if language == self.language:
            return self
        return _rechained(self.chosen, language, self.font_size).on_grid(self.grid)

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

    def _missing_letter_ems(self) -> float:
        return round(MISSING_LETTER_EMS * self.grid) / self.grid

    def _shape(self, text: str, start: int, face: Face, kind: Kind) -> list[Cluster]:
        em, (face, bold, italic) = self.grid, self._in_style(text, face)
        shaped = self._glyphs(text, face, kind)
        places = placed(face, shaped, em, bold, kind.script)
        clusters = []
        for offset, group in groupby(zip(shaped, places, strict=True), lambda at: at[0].cluster):
            x, glyphs = 0, []
            for glyph, place in group:
                cut = None if face.is_color else pixel_glyph(face, glyph.id, em, bold, italic)
                glyphs.append(Glyph(face, glyph.id, (x + place.x) / em, place.y / em, cut))
                if place.bridge:
                    glyphs.append(glyphs[-1]._replace(pixels=stroke(*place.bridge, em, italic)))
                x += place.advance
            clusters.append(Cluster(start + offset, x / em, tuple(glyphs)))
        return clusters[::-1] if kind.is_rtl else clusters

    def _in_style(self, text: str, face: Face) -> tuple[Face, bool, bool]:
        """Return the face to draw with, and whether bold and italic are yet to be made from it."""
        if (self._bold or self._italic) and face.native_size and not face.is_bitmap:
            # Only a pixel font's own bold and italic are surely better than ours at this size.
            own = self._plain.variant(self._bold, self._italic)._kind(text[0]).face
            is_real = own and not (own.font.synthetic_slant or any(own.font.synthetic_bold))
            if own and is_real and own.native_size == face.native_size and own.has(text):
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


grid_font = lru_cache(maxsize=128)(GridFont)
_rechained = lru_cache(maxsize=32)(ShapedFont)
