"""Lines of text as lists of pictures and places, moving with time.

A line is prepared once. After that a frame costs a little arithmetic for each moving letter.
Motion depends on time, seed and a letter's position alone.
"""

import colorsys
import math
import warnings
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import Generic, NamedTuple, TypeVar

from PIL import Image

from settext.draw.canvas import faded
from settext.draw.glyphs import Stamp, glyphs_stamp, legible, merged, tinted
from settext.draw.sprites import sprite_image
from settext.draw.theme import Rgba, Theme, UnknownColorWarning
from settext.fonts.font import LINE_HEIGHT, Sprite
from settext.fonts.shaped import Glyph
from settext.layout.box import Area, Line
from settext.layout.letters import Letter, outline_font, place_letters
from settext.markup.errors import excerpt

Surface = TypeVar("Surface")
Blits = list[tuple[Surface, tuple[int, int]]]

_LARGEST_EM = 1200
_FAR = 1_000_000
_FADE_SECONDS = 0.6
_FADE_STEPS = 12
_HUES = 24
_GREY = 7  # The game dims its history with this colour, which needs no more dimming.
_PHASES = 64
_JOLTS = 251
_GLITCHES = "@?!#*+-$&"
_GLITCH_CHANCE = {1: 0.03, 2: 0.45}
_NOISE = [Random(index).random() for index in range(_JOLTS)]
_NO_GROUND: Rgba = (0, 0, 0, 0)
_SHADOW: Rgba = (0, 0, 0, 128)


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


class _Look(NamedTuple):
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


class _Mark(NamedTuple):
    letter: Letter
    look: _Look
    x: int
    y: int


_Moving = list[tuple[int, Surface, int, int, bool]]
"""For each mark that waves or shakes: its index, picture and place, and whether it shakes."""


class _Prepared(NamedTuple, Generic[Surface]):
    offsets: list[int]
    marks: list[_Mark]
    still: Blits[Surface]
    moving: _Moving[Surface]
    fancy: list[int]
    """Which marks change their picture."""


class Lettering(Generic[Surface]):
    def __init__(
        self,
        theme: Theme,
        em: float,
        convert: Callable[[Image.Image], Surface],
        pixel: bool = False,
    ) -> None:
        self._theme, self._em, self._convert = theme, em, convert
        self._pixel = pixel
        self._prepared = lru_cache(maxsize=256)(self._prepare)
        self._stamped = lru_cache(maxsize=4096)(self._stamp)
        self._unknown_colors: set[int | str] = set()
        turns = [2 * math.pi * phase / _PHASES for phase in range(_PHASES)]
        self._wave = [
            (round(0.035 * em * math.cos(t)), round(0.11 * em * math.sin(t))) for t in turns
        ]
        reach = max(0.045 * em, 1)
        steps = [round((2 * chance - 1) * reach) for chance in _NOISE]
        self._shake = list(zip(steps, [*steps[97:], *steps[:97]], strict=True))

    def baseline(self, line: Line, area: Area) -> float:
        """Return how many pixels below the top of the text a line's letters stand."""
        below = (area.leading - 1) / 2 + 0.17
        rise = line.height if area.typesetter.shapes_words else 1.0
        return (line.bottom * area.leading - below * rise) * self._em

    def line(
        self,
        line: Line,
        area: Area,
        ink: Ink,
        origin: tuple[int, int],
        clock: Clock | None,
        first: int = 0,
    ) -> Blits[Surface]:
        """List a line's typed letters. `first` counts the box's code points before this line."""
        untyped = line.untyped
        whole = line._replace(untyped=0) if untyped else line
        offsets, marks, still, moving, fancy = self._prepared(whole, area, ink, origin)
        blits = list(still)
        if clock:
            self._move(blits, moving, clock, first)
            for index in fancy:
                self._restamp(blits, index, marks[index], still, area, clock, first)
        if untyped:
            del blits[bisect_left(offsets, line.length - untyped) :]
        return blits

    def _move(
        self,
        blits: Blits[Surface],
        moving: _Moving[Surface],
        clock: Clock,
        first: int,
    ) -> None:
        wave, shake = self._wave, self._shake
        phase = int(clock.time * _PHASES * 1.1) - 5 * first
        jolt = int(clock.time * 30) * 37 + clock.seed + 59 * first
        for index, surface, x, y, shakes in moving:
            dx, dy = (
                shake[(jolt + 59 * index) % _JOLTS]
                if shakes
                else wave[(phase - 5 * index) % _PHASES]
            )
            blits[index] = surface, (x + dx, y + dy)

    def _restamp(
        self,
        blits: Blits[Surface],
        index: int,
        mark: _Mark,
        still: Blits[Surface],
        area: Area,
        clock: Clock,
        first: int,
    ) -> None:
        style, look, position = mark.letter.style, mark.look, first + mark.letter.offset
        if style.rainbow:
            look = look._replace(color=_hue(position - int(clock.time * 14)))
        if style.fade:
            share = min(clock.letter_age(position) / _FADE_SECONDS, 1)
            look = look._replace(opacity=look.opacity * round(share * _FADE_STEPS) / _FADE_STEPS)
        chance = _NOISE[(int(clock.time * 12) * 101 + position * 53 + clock.seed) % len(_NOISE)]
        if style.glitchy and not look.sprite and chance < _GLITCH_CHANCE[style.glitchy]:
            sign = _GLITCHES[int(chance * 1000) % len(_GLITCHES)]
            font = outline_font(area.font, area.language).variant(style.bold, style.italic)
            cluster = font.word_clusters(sign)[0]
            room = _sized(1.15 * mark.letter.width * self._em / area.font.em / cluster.advance)
            look = look._replace(glyphs=cluster.glyphs, em_x=min(look.em_x, room))
        if stamped := self._stamped(look, area):
            surface, left, top = stamped
            (x, y), (rest_x, rest_y) = blits[index][1], still[index][1]
            blits[index] = surface, (mark.x + left + x - rest_x, mark.y + top + y - rest_y)

    def _prepare(
        self,
        line: Line,
        area: Area,
        ink: Ink,
        origin: tuple[int, int],
    ) -> _Prepared[Surface]:
        prepared: _Prepared[Surface] = _Prepared([], [], [], [], [])
        unit = self._em / area.font.em
        baseline = self.baseline(line, area)
        self._warn_of_unknown_colors(line)
        for letter in place_letters(line, area):
            style = letter.style
            y = origin[1] + round(_clamped(baseline - letter.rise * self._em))
            inset = 0.0 if letter.sprite else (letter.width - letter.natural_width) / 2
            # Quarter pixels keep the spacing even without a picture for every position.
            x, quarters = divmod(round(_clamped((letter.x + inset) * unit) * 4), 4)
            width = (
                letter.width * unit if letter.sprite else self._em * style.size_x * letter.squeeze
            )
            color, ground = ink.plain, ink.ground
            if style.color and style.color not in self._unknown_colors:
                color = self._theme.color(style.color)
            if style.rainbow:
                color, ground = _hue(letter.offset), _NO_GROUND
            size = _sized(width), _sized(self._em * style.size_y)
            shadow = self._shadow(style.shadow)
            look = _Look(
                letter.glyphs,
                letter.sprite,
                *size,
                quarters / 4,
                shadow,
                color,
                ground,
                1.0 if style.color == _GREY else ink.opacity,
            )
            if not (stamped := self._stamped(look, area)):
                continue
            surface, left, top = stamped
            index, x = len(prepared.marks), origin[0] + x
            if not style.single and (style.rainbow or style.fade or style.glitchy):
                prepared.fancy.append(index)
            if not style.single and (style.wavy or style.shaky):
                prepared.moving.append((index, surface, x + left, y + top, style.shaky))
            prepared.offsets.append(letter.offset)
            prepared.marks.append(_Mark(letter, look, x, y))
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

    def _shadow(self, offset: tuple[float, float] | None) -> tuple[int, int] | None:
        if offset is None:
            return None
        right, up = (max(min(each / LINE_HEIGHT, 4), -4) * self._em for each in offset)
        return round(right), -round(up)

    def _stamp(self, look: _Look, area: Area) -> tuple[Surface, int, int] | None:
        stamp: Stamp | None
        if look.sprite:
            height = _sized(
                look.em_y * (abs(look.sprite.scale) if look.sprite.kind != "button" else 1)
            )
            size = max(round(look.em_x), 1), max(round(height), 1)
            font = outline_font(area.font, area.language)
            image = sprite_image(look.sprite, *size, self._theme, font)
            stamp = Stamp(
                image, (size[0] - image.width) // 2, -round(0.34 * look.em_y + image.height / 2)
            )
        else:
            stamp = glyphs_stamp(look.glyphs, look.em_x, look.em_y, look.shift, look.color)
            is_emoji = look.glyphs and look.glyphs[0].face.is_color
            if stamp and not is_emoji and not look.shadow:
                stamp = legible(stamp, look.color, look.ground, look.em_y)
        if stamp and look.shadow:
            shadow = tinted(stamp.image.getchannel("A"), _SHADOW)
            stamp = merged(
                [Stamp(shadow, stamp.x + look.shadow[0], stamp.y + look.shadow[1]), stamp]
            )
        return stamp and (self._convert(faded(stamp.image, look.opacity)), stamp.x, stamp.y)


def _hue(step: int) -> Rgba:
    red, green, blue = colorsys.hsv_to_rgb(step * 2 % _HUES / _HUES, 0.95, 0.8)
    return round(red * 255), round(green * 255), round(blue * 255), 255


def _sized(pixels: float) -> float:
    return round(max(min(abs(pixels), _LARGEST_EM), 0.01), 2)


def _clamped(pixels: float) -> float:
    return max(min(pixels, _FAR), -_FAR)
