"""Lines of text as lists of pictures and places, moving with time.

A line is prepared once. After that a frame costs a look-up for each stretch that waves or shakes.
Motion depends on time, seed and a letter's position alone.
"""

import colorsys
import math
import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from random import Random
from typing import Generic, NamedTuple

from PIL import Image

from settext.core.errors import excerpt
from settext.draw.canvas import dimmed, dissolved, faded, mix
from settext.draw.glyphs import Stamp, glyphs_stamp, has_own_colors, legible, merged, tinted
from settext.draw.motion import Blits, Part, Path, Poses, Surface, at_time
from settext.draw.sprites import pixel_sprite_image, sprite_image
from settext.draw.theme import Rgba, Theme, UnknownColorWarning, image_of
from settext.fonts.font import LINE_HEIGHT, Sprite
from settext.fonts.grid import SPRITE_AIR, GridFont
from settext.fonts.pixels import enlarged
from settext.fonts.shaped import Glyph
from settext.layout.box import Area, Line
from settext.layout.letters import Letter, moved_by, outline_font, place_letters
from settext.layout.passage import Passage

_LARGEST_EM = 1200
_SHADOW: Rgba = (0, 0, 0, 128)
_BLACK: Rgba = (0, 0, 0, 255)
_MID_GREY: Rgba = (128, 128, 128, 255)


class Appearance(NamedTuple):
    """All that one letter's picture depends on."""

    glyphs: tuple[Glyph, ...] | None
    sprite: Sprite | None
    em_x: float
    em_y: float
    shift: float
    shadow: tuple[int, int] | None
    color: Rgba
    ground: Rgba
    opacity: float
    shown: float = 1.0
    """How far it has faded in."""


class LetterArt(Generic[Surface]):
    def __init__(self, theme: Theme, em: float, convert: Callable[[Image.Image], Surface]) -> None:
        self._theme, self._em, self._convert = theme, em, convert

    def stamp(self, look: Appearance, area: Area) -> tuple[Surface, int, int] | None:
        """Return the picture and its top left from the pen, or None if it has no ink."""
        pixel, ground = self._theme.pixel, (*look.ground[:3], 255) if look.ground[3] else _MID_GREY
        stamp: Stamp | None
        if look.sprite:
            stamp = self._sprite_stamp(look.sprite, look.em_x, look.em_y, area)
        else:
            stamp = glyphs_stamp(look.glyphs, look.em_x, look.em_y, look.shift, look.color, pixel)
            if stamp and not look.shadow and not (look.glyphs and has_own_colors(look.glyphs[0])):
                is_hard = pixel or bool(area.font.grid)
                stamp = legible(stamp, look.color, look.ground, look.em_y, is_hard)
        if stamp and look.shadow:
            color = mix(ground, _BLACK, 0.5) if pixel else _SHADOW
            shadow = tinted(stamp.image.getchannel("A"), color)
            stamp = merged(
                [Stamp(shadow, stamp.x + look.shadow[0], stamp.y + look.shadow[1]), stamp]
            )
        if not stamp:
            return None
        if pixel:
            image = dissolved(dimmed(stamp.image, look.opacity, ground), look.shown)
        else:
            image = faded(stamp.image, look.opacity * look.shown)
        return self._convert(image), stamp.x, stamp.y

    def _sprite_stamp(self, sprite: Sprite, width: float, em: float, area: Area) -> Stamp:
        font = outline_font(area.font, area.language)
        scale = 1 if sprite.kind == "button" else area.font.usable_size(abs(sprite.scale))
        size = max(round(width), 1), max(round(drawable_size(em * scale)), 1)
        if not (self._theme.pixel or (font.grid and sprite.kind == "button")):
            image = sprite_image(sprite, *size, self._theme, font)
            return Stamp(image, (size[0] - image.width) // 2, -round(0.34 * em + image.height / 2))
        # Larger text has larger pixels, and so have its pictures.
        factor = max(int(min(em / self._em, *size)), 1)
        across, down = size[0] // factor, size[1] // factor
        if isinstance(font, GridFont):
            image, top = self._sprite_on_grid(sprite, across, down, font, area)
        else:
            image = pixel_sprite_image(sprite, across, down, self._theme, font)
            top = -int(0.34 * em / factor + image.height / 2)
        left = (across - image.width) // 2 * factor + (size[0] - across * factor) // 2
        return Stamp(enlarged(image, factor), left, top * factor)

    def _sprite_on_grid(
        self, sprite: Sprite, width: int, height: int, font: GridFont, area: Area
    ) -> tuple[Image.Image, int]:
        """Return a picture that leaves air at its sides, and its top from the baseline."""
        row, scale = round(area.leading * font.grid), int(font.usable_size(abs(sprite.scale)))
        names = dict(area.icon_widths).keys() & self._theme.icons.keys()
        is_large = sprite.kind == "icon" and sprite.name in names
        if is_large:
            height = image_of(self._theme.icons[sprite.name]).height * scale
        width = max(width - 2 * SPRITE_AIR, 1)
        image = pixel_sprite_image(sprite, width, height, self._theme, font)
        top = -int(font.reach("H")[0] / 2 + image.height / 2)
        if is_large and scale == 1:  # It keeps to its row.
            top = min(max(top, -font.baseline(row)), row - font.baseline(row) - image.height)
        return image, top


def drawable_size(pixels: float) -> float:
    return round(max(min(abs(pixels), _LARGEST_EM), 0.01), 2)


_LINES_IN_VIEW = 32
_FAR = 1_000_000
_FADE_SECONDS = 0.6
_FADE_STEPS = 12
_HUES = 12
_HUES_A_SECOND = 14
_GREY = 7  # The game dims its history with this colour, which needs no more dimming.
_PHASES = 64
_JOLTS = 251
_WAVE_LEAD, _SHAKE_LEAD = -5, 59
_GLITCHES = "@?!#*+-$&"
_GLITCH_CHANCE = {1: 0.03, 2: 0.45}
_NOISE = [Random(index).random() for index in range(_JOLTS)]
_NO_GROUND: Rgba = (0, 0, 0, 0)
_STAND_IN_SIZE = 0.85
"""Pixels cannot be squeezed into the game's narrower letters, so they are all made smaller."""


class Ink(NamedTuple):
    """How all the letters of a box are drawn."""

    plain: Rgba
    """What colour 0 is."""
    ground: Rgba
    opacity: float = 1.0


class Clock(NamedTuple):
    time: float
    seed: int
    letter_age: Callable[[int], float]


class _Placed(NamedTuple):
    letter: Letter
    look: Appearance
    x: int
    y: int


class _Prepared(NamedTuple, Generic[Surface]):
    offsets: list[int]
    placed: list[_Placed]
    still: Blits[Surface]
    moving: list[tuple[int, bool, int]]
    """For each that waves or shakes: its index, whether it shakes, and whom it moves with."""
    stretches: list[tuple[slice, bool, Poses[Surface]]]
    """Those letters, with all their poses. It is filled when they first move."""
    changing: list[int]
    """Which letters fade or glitch."""
    rainbows: list[tuple[int, int, dict[int, Surface]]]
    """For each letter that only changes colour: its index, offset, and pictures so far by hue."""


class Lettering(Generic[Surface]):
    def __init__(self, theme: Theme, em: float, convert: Callable[[Image.Image], Surface]) -> None:
        self._theme, self._em = theme, em
        self._pixel = pixel = theme.pixel
        # A line hashes by its place and size alone, which full lines of even letters all share.
        self._prepared = lru_cache(maxsize=256)(lambda text, *key: self._prepare(*key))
        self._latest: dict[int, tuple[Passage, object, _Prepared[Surface]]] = {}
        self._stamped = lru_cache(maxsize=4096)(LetterArt(theme, em, convert).stamp)
        self._unknown_colors: set[int | str] = set()
        turns = [2 * math.pi * phase / _PHASES for phase in range(_PHASES)]
        sway, swell = (0, max(0.11 * em, 1)) if pixel else (0.035 * em, 0.11 * em)
        wave = [(round(sway * math.cos(t)), round(swell * math.sin(t))) for t in turns]
        self._wave = Path(wave, _WAVE_LEAD)
        reach = max(0.045 * em, 1)
        steps = [round((2 * chance - 1) * reach) for chance in _NOISE]
        self._shake = Path(list(zip(steps, [*steps[97:], *steps[:97]], strict=True)), _SHAKE_LEAD)

    def baseline(self, line: Line, area: Area) -> float:
        """Return how many pixels below the top of the text a line's letters stand."""
        font = area.font
        if isinstance(font, GridFont) and area.typesetter.shapes_words:
            row = round(area.leading * font.grid)
            sizes = (run.style.size_y for run in line.runs if not run.text.isspace())
            under = (row - font.baseline(row)) * min(max(sizes, default=1), line.height)
            return round(line.bottom * area.leading * self._em - under * self._em / font.grid)
        below = (area.leading - 1) / 2 + 0.17
        rise = line.height if area.typesetter.shapes_words else 1.0
        return (line.bottom * area.leading - below * rise) * self._em

    def line(
        self, line: Line, area: Area, ink: Ink, origin: tuple[int, int], clock: Clock | None
    ) -> Blits[Surface]:
        """List the typed letters of a line that stands alone."""
        part = self.line_part(line, area, ink, origin, clock, 0)
        return at_time([part], clock.time if clock else 0.0)

    def line_part(
        self,
        line: Line,
        area: Area,
        ink: Ink,
        origin: tuple[int, int],
        clock: Clock | None,
        first: int,
    ) -> Part[Surface]:
        """As `line`, for any time. `first` counts the box's code points before this line."""
        untyped = line.untyped
        prepared = self._prepared_for(line, area, ink, origin, first)
        offsets, placed, still, moving, stretches, changing, rainbows = prepared
        typed = bisect_left(offsets, line.length - untyped) if untyped else len(still)
        if not (clock and (moving or changing or rainbows)):
            return still[:typed]
        if moving and not stretches:
            stretches += self._stretches(prepared)
        wave_start, shake_start = _WAVE_LEAD * first, _SHAKE_LEAD * first + clock.seed

        # In quotes, since Python would work the type out anew for each line of each frame.
        def moved(time: float) -> "Blits[Surface]":
            blits = still.copy()
            for where, shakes, poses in stretches:
                if shakes:
                    blits[where] = poses[(int(time * 30) * 37 + shake_start) % _JOLTS]
                else:
                    blits[where] = poses[(int(time * _PHASES * 1.1) + wave_start) % _PHASES]
            if rainbows:
                self._recolor(blits, prepared, area, first - int(time * _HUES_A_SECOND))
            if changing:
                now = clock._replace(time=time)
                for index in changing:
                    self._restamp(blits, index, placed[index], still, area, now, first)
            return blits[:typed] if untyped else blits

        return moved

    def _prepared_for(
        self, line: Line, area: Area, ink: Ink, origin: tuple[int, int], first: int
    ) -> _Prepared[Surface]:
        """While a box types, its lines are those of the frame before, and cheap to tell by that."""
        key = line[1:8], line.finish, area, ink, origin
        passage, known, prepared = self._latest.get(first, (None, None, None))
        if prepared is None or passage is not line.passage or known != key:
            text = line.passage.content[line.start : line.end]
            prepared = self._prepared(text, line._replace(untyped=0), area, ink, origin)
            self._latest = self._latest if len(self._latest) < _LINES_IN_VIEW else {}
            self._latest[first] = line.passage, key, prepared
        return prepared

    def _stretches(self, line: _Prepared[Surface]) -> Iterator[tuple[slice, bool, Poses[Surface]]]:
        # Neighbours have the same distance between their index and their place in `moving`.
        keys = ((index - place, shakes) for place, (index, shakes, _) in enumerate(line.moving))
        place = 0
        for (distance, shakes), neighbours in groupby(keys):
            start, place = place + distance, place + len(list(neighbours))
            where, path = slice(start, place + distance), self._shake if shakes else self._wave
            turns = [turn for _, _, turn in line.moving[start - distance : place]]
            yield where, shakes, path.poses(line.still[where], turns)

    def _recolor(
        self, blits: Blits[Surface], line: _Prepared[Surface], area: Area, turn: int
    ) -> None:
        for index, offset, pictures in line.rainbows:
            if (hue := (offset + turn) % _HUES) not in pictures:
                stamped = self._stamped(line.placed[index].look._replace(color=_hue(hue)), area)
                pictures[hue] = (stamped or line.still[index])[0]
            blits[index] = pictures[hue], blits[index][1]

    def _restamp(
        self,
        blits: Blits[Surface],
        index: int,
        at_rest: _Placed,
        still: Blits[Surface],
        area: Area,
        clock: Clock,
        first: int,
    ) -> None:
        style, look, position = at_rest.letter.style, at_rest.look, first + at_rest.letter.offset
        if style.rainbow:
            look = look._replace(color=_hue(position - int(clock.time * _HUES_A_SECOND)))
        if style.fade and (share := clock.letter_age(position) / _FADE_SECONDS) < 1:
            look = look._replace(shown=round(share * _FADE_STEPS) / _FADE_STEPS)
        chance = _NOISE[(int(clock.time * 12) * 101 + position * 53 + clock.seed) % len(_NOISE)]
        if style.glitchy and not look.sprite and chance < _GLITCH_CHANCE[style.glitchy]:
            sign = _GLITCHES[int(chance * 1000) % len(_GLITCHES)]
            font = outline_font(area.font, area.language).variant(style.bold, style.italic)
            cluster = font.word_clusters(sign)[0]
            look = look._replace(glyphs=cluster.glyphs)
            if not (self._pixel or font.grid) and cluster.advance:
                room = drawable_size(
                    1.15 * at_rest.letter.width * self._em / area.font.em / cluster.advance
                )
                look = look._replace(em_x=min(look.em_x, room))
        if look is not at_rest.look and (stamped := self._stamped(look, area)):
            surface, left, top = stamped
            (x, y), (rest_x, rest_y) = blits[index][1], still[index][1]
            blits[index] = surface, (at_rest.x + left + x - rest_x, at_rest.y + top + y - rest_y)

    def _prepare(
        self,
        line: Line,
        area: Area,
        ink: Ink,
        origin: tuple[int, int],
    ) -> _Prepared[Surface]:
        prepared: _Prepared[Surface] = _Prepared([], [], [], [], [], [], [])
        baseline = self.baseline(line, area)
        self._warn_of_unknown_colors(line)
        letters, turns = place_letters(line, area), dict[int, int]()
        movers = moved_by(letters) if area.typesetter.shapes_words else range(len(letters))
        for letter, mover in zip(letters, movers, strict=True):
            style, motion = letter.style, letters[mover].style
            y = origin[1] + round(_clamped(baseline - letter.rise * self._em))
            x, shift, width, height = self._place(letter, line, area)
            color, ground = ink.plain, ink.ground
            if style.color and style.color not in self._unknown_colors:
                color = self._theme.color(style.color)
            if style.rainbow:
                color, ground = _hue(letter.offset), _NO_GROUND
            size = drawable_size(width), drawable_size(height)
            shadow = self._shadow(style.shadow)
            look = Appearance(
                letter.glyphs,
                letter.sprite,
                *size,
                shift,
                shadow,
                color,
                ground,
                1.0 if style.color == _GREY else ink.opacity,
            )
            if not (stamped := self._stamped(look, area)):
                continue
            surface, left, top = stamped
            index, x = len(prepared.placed), origin[0] + x
            if not style.single and (style.fade or style.glitchy):
                prepared.changing.append(index)
            elif not style.single and style.rainbow:
                prepared.rainbows.append((index, letter.offset, {}))
            if not motion.single and (motion.wavy or motion.shaky):
                prepared.moving.append((index, motion.shaky, turns.setdefault(mover, index)))
            prepared.offsets.append(letter.offset)
            prepared.placed.append(_Placed(letter, look, x, y))
            prepared.still.append((surface, (x + left, y + top)))
        return prepared

    def _warn_of_unknown_colors(self, line: Line) -> None:
        """A misspelt colour is no reason to stop a game, so its text is drawn plain."""
        for run in line.runs:
            name = run.style.color
            if name not in self._unknown_colors and not self._theme.has_color(name):
                self._unknown_colors.add(name)
                cause = f"the theme has no colour '{excerpt(str(name), 40)}', so the text is plain"
                warnings.warn(f"{run.span.place}: {cause}", UnknownColorWarning, stacklevel=2)

    def _place(self, letter: Letter, line: Line, area: Area) -> tuple[int, float, float, float]:
        """Return a letter's x, the share of a pixel beyond it, and its size across and down."""
        unit, style, font = self._em / area.font.em, letter.style, area.font
        across, down = self._em * style.size_x, self._em * style.size_y
        spare = 0.0 if letter.sprite else (letter.width - letter.natural_width) * unit
        if not (self._pixel or font.grid):
            # Quarter pixels keep the spacing even without a picture for every position.
            x, quarters = divmod(round(_clamped(letter.x * unit + spare / 2) * 4), 4)
            width = letter.width * unit if letter.sprite else across * letter.squeeze
            return x, quarters / 4, width, down
        spare = max(spare, 0)
        if letter.sprite:
            across = letter.width * unit
        elif outline_font(font, area.language) is not font:
            share = _STAND_IN_SIZE
            natural = letter.natural_width / (letter.squeeze or 1) * share
            across, down, spare = across * share, down * share, (letter.width - natural) * unit
        # Rounded apart, or a centred line that starts at half a pixel would be spaced unevenly.
        x = round(_clamped(line.x * unit)) + round(_clamped((letter.x - line.x) * unit))
        return x + int(round(_clamped(spare)) / 2), 0.0, across, down

    def _shadow(self, offset: tuple[float, float] | None) -> tuple[int, int] | None:
        if offset is None:
            return None
        right, up = (max(min(each / LINE_HEIGHT, 4), -4) * self._em for each in offset)
        if self._pixel:  # A shadow of less than a pixel would be hidden.
            right, up = (each and math.copysign(max(abs(each), 1), each) for each in (right, up))
        return round(right), -round(up)


def _hue(step: int) -> Rgba:
    red, green, blue = colorsys.hsv_to_rgb(step % _HUES / _HUES, 0.95, 0.8)
    return round(red * 255), round(green * 255), round(blue * 255), 255


def _clamped(pixels: float) -> float:
    return max(min(pixels, _FAR), -_FAR)
