"""Text as pictures and places, which move with time.

A frame of the screen is a list of parts: pictures that stand still, and functions that list
pictures for a time. A line is drawn once, whole. After that, a frame costs a look-up for each
stretch of it that waves or shakes, and a slice for how much of it is typed. Motion depends on the
time, the seed and a letter's position alone.
"""

import colorsys
import math
import warnings
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import groupby
from operator import call, itemgetter
from random import Random
from typing import Any, NamedTuple

from PIL import Image

from settext.core.errors import excerpt
from settext.core.source import new_tuple
from settext.draw import canvas
from settext.draw.canvas import Raster, mix, standing_out
from settext.draw.geometry import Point, clamped
from settext.draw.glyphs import drawable_size, glyphs_stamp, has_own_colors
from settext.draw.sprites import sprite_stamp
from settext.draw.theme import NotInThemeWarning, Rgba, Theme, UnknownColorWarning
from settext.fonts.font import LINE_HEIGHT, Sprite
from settext.fonts.grid import GridFont
from settext.fonts.shaped import Glyph
from settext.layout.box import Area, Line
from settext.layout.letters import Letter, moved_by, outline_font, place_letters
from settext.layout.passage import Run, Style

Surface = Any
"""A picture, as the front end's `convert` has made it."""

Blit = tuple[Surface, Point]
Blits = list[Blit]
Part = Blits | Callable[[float], Sequence[Blit]]
Parts = list[Part]

_SHADOW: Rgba = (0, 0, 0, 128)
_BLACK: Rgba = (0, 0, 0, 255)
_MID_GREY: Rgba = (128, 128, 128, 255)
_NO_GROUND: Rgba = (0, 0, 0, 0)
_GREY = 7  # The game dims its history with this colour, which needs no more dimming.
_FADE_SECONDS, _FADE_STEPS = 0.6, 12
_HUES, _HUES_A_SECOND = 12, 14
_PHASES, _JOLTS = 64, 251
_NOISE = [Random(index).random() for index in range(_JOLTS)]
_GLITCHES = "@?!#*+-$&"
_GLITCH_CHANCE = {1: 0.03, 2: 0.45}
_STAND_IN_SIZE = 0.85
"""Pixels cannot be squeezed into the game's narrower letters, so they are all made smaller."""


def at_time(parts: Sequence[Part], time: float = 0.0) -> Blits:
    blits: Blits = []
    for part in parts:
        blits += part(time) if callable(part) else part
    return blits


def shifted(blits: Sequence[Blit], x: int, y: int) -> Blits:
    """Show pictures elsewhere. That is far cheaper than to draw their lines at another origin."""
    return [(picture, (left + x, top + y)) for picture, (left, top) in blits]


def blinking(blits: Blits, share: float, since: float = 0.0) -> Part:
    """Show pictures for the first share of each second."""
    return lambda time: blits if (time - since) % 1 < share else []


class Ink(NamedTuple):
    """How all the letters of a box are drawn."""

    plain: Rgba
    """What colour 0 is."""
    ground: Rgba
    opacity: float = 1.0


class Motion(NamedTuple):
    """What effects depend on, besides the time. Text without it stands still."""

    seed: int
    letter_age: Callable[[int], float] = lambda offset: math.inf


class _Appearance(NamedTuple):
    """All that one letter's picture depends on."""

    glyphs: tuple[Glyph, ...] | None
    sprite: tuple[Sprite, Area] | None
    em_x: float
    em_y: float
    shift: float
    is_on_grid: bool
    color: Rgba
    ground: Rgba
    opacity: float
    shadow: Point | None
    shown: float = 1.0
    """How far it has faded in."""
    bar: bool = False
    """Whether it is a piece of an underline or a strike, of `em_x` by `em_y` pixels."""


class _Orbit:
    """Offsets that letters go round and round, each `lead` steps ahead of the one before."""

    def __init__(self, offsets: Sequence[Point], lead: int, rate: float, stride: int) -> None:
        """They take `stride` steps at a time, `rate` times a second."""
        self._stops, self.lead, self.rate, self.stride = sorted(set(offsets)), lead, rate, stride
        order = [self._stops.index(each) for each in offsets]
        self._steps = len(order)
        self._starting_at = cache(lambda step: itemgetter(*order[step:], *order[:step]))

    def poses(self, letters: Blits, turns: Sequence[int]) -> list[tuple[Blit, ...]]:
        """Return where the letters are at each step. Those with equal `turns` move as one."""
        moved = (shifted(letters, x, y) if x or y else letters for x, y in self._stops)
        at_stops = zip(*moved, strict=True)
        in_order = [self._starting_at(self.lead * turn % self._steps) for turn in turns]
        return list(zip(*map(call, in_order, at_stops), strict=True))


class Lettering:
    """One theme's letters at one size. It keeps each letter's picture, and the latest lines."""

    def __init__(self, theme: Theme, em: float, convert: Callable[[Image.Image], Surface]) -> None:
        self.theme, self.em, self._convert = theme, em, convert
        self.stamp = lru_cache(maxsize=4096)(self._stamp)
        # A line hashes by its place and size alone, which full lines of even letters all share.
        self._lines = lru_cache(maxsize=256)(lambda text, *key: DrawnLine(self, *key))
        self._warned: set[str] = set()

    def line(self, line: Line, area: Area, ink: Ink, origin: Point) -> "DrawnLine":
        """Draw all of a line, typed or not."""
        text = line.passage.content[line.start : line.end]
        return self._lines(text, line._replace(untyped=0), area, ink, origin)

    def baseline(self, line: Line, area: Area) -> float:
        """Return how many pixels below the top of the text a line's letters stand."""
        font = area.font
        if isinstance(font, GridFont) and area.typesetter.shapes_words:
            row = round(area.leading * font.grid)
            sizes = (run.style.size_y for run in line.runs if not run.text.isspace())
            under = (row - font.baseline(row)) * min(max(sizes, default=1), line.height)
            return round(line.bottom * area.leading * self.em - under * self.em / font.grid)
        below = (area.leading - 1) / 2 + 0.17
        rise = line.height if area.typesetter.shapes_words else 1.0
        return (line.bottom * area.leading - below * rise) * self.em

    @cached_property
    def wave(self) -> _Orbit:
        turns = [2 * math.pi * phase / _PHASES for phase in range(_PHASES)]
        em = self.em
        sway, swell = (0, max(0.11 * em, 1)) if self.theme.pixel else (0.035 * em, 0.11 * em)
        offsets = [(round(sway * math.cos(t)), round(swell * math.sin(t))) for t in turns]
        return _Orbit(offsets, -5, _PHASES * 1.1, 1)

    @cached_property
    def shake(self) -> _Orbit:
        steps = [round((2 * chance - 1) * max(0.045 * self.em, 1)) for chance in _NOISE]
        offsets = list(zip(steps, steps[97:] + steps[:97], strict=True))
        return _Orbit(offsets, 59, 30, 37)

    def warn(self, category: type[NotInThemeWarning], run: Run, cause: str) -> None:
        """Tell of each name once, where it is first met."""
        if cause not in self._warned:
            self._warned.add(cause)
            warnings.warn(f"{run.span.place}: {cause}", category, stacklevel=2)

    def paint_of(
        self, style: Style, ink: Ink, area: Area
    ) -> tuple[Rgba, Rgba, float, Point | None]:
        """Return the colour, ground, opacity and shadow of a style's letters."""
        color, shadow = ink.plain, None
        if style.color and self.theme.has_color(style.color):
            color = self.theme.color(style.color)
        if style.shadow is not None:
            right, up = (clamped(each / LINE_HEIGHT, 4) * self.em for each in style.shadow)
            if self.theme.pixel:  # A shadow of less than a pixel would be hidden.
                right, up = (it and math.copysign(max(abs(it), 1), it) for it in (right, up))
            shadow = round(right), -round(up)
        # Under the game's rules, a rainbow has the same hues on every frame.
        ground = _NO_GROUND if style.rainbow and not area.typesetter.shapes_words else ink.ground
        return color, ground, 1.0 if style.color == _GREY else ink.opacity, shadow

    def _stamp(self, look: _Appearance) -> tuple[Surface, int, int] | None:
        """Return a letter's picture and its top left from the pen, or None if it has no ink."""
        pixel, ground = self.theme.pixel, (*look.ground[:3], 255) if look.ground[3] else _MID_GREY
        stamp: Raster | None
        if look.bar:
            color = standing_out(look.color, look.ground)
            stamp = Raster(Image.new("RGBA", (int(look.em_x), int(look.em_y)), color), 0, 0)
        elif look.sprite:
            stamp = sprite_stamp(*look.sprite, look.em_x, look.em_y, self.theme, self.em)
        else:
            stamp = glyphs_stamp(look.glyphs, look.em_x, look.em_y, look.shift, look.color, pixel)
            if stamp and not look.shadow and not (look.glyphs and has_own_colors(look.glyphs[0])):
                stamp = canvas.legible(stamp, look.color, look.ground, look.em_y, look.is_on_grid)
        if stamp and look.shadow:
            color, (right, down) = mix(ground, _BLACK, 0.5) if pixel else _SHADOW, look.shadow
            shadow = canvas.tinted(stamp.image.getchannel("A"), color)
            stamp = canvas.merged([Raster(shadow, stamp.x + right, stamp.y + down), stamp])
        if not stamp:
            return None
        if pixel:
            image = canvas.dissolved(canvas.dimmed(stamp.image, look.opacity, ground), look.shown)
        else:
            image = canvas.faded(stamp.image, look.opacity * look.shown)
        return self._convert(image), stamp.x, stamp.y


class DrawnLine:
    """The letters of a line that have ink, in reading order."""

    def __init__(
        self, lettering: Lettering, line: Line, area: Area, ink: Ink, origin: Point
    ) -> None:
        self._lettering, self._area, self._left = lettering, area, line.x
        self._unit = lettering.em / area.font.em
        self._left_pixel = round(clamped(line.x * self._unit))
        self._is_on_grid = lettering.theme.pixel or bool(area.font.grid)
        self._is_stand_in = outline_font(area.font, area.language) is not area.font
        self.still: Blits = []
        self._offsets: list[int] = []
        self._moving: list[tuple[int, bool, int]] = []
        """For each that waves or shakes: its index, whether it shakes, and whom it moves with."""
        self._rainbows: list[tuple[int, int, _Appearance, dict[int, Surface]]] = []
        """For each that only changes colour: its index, offset, look, and pictures by hue."""
        self._changing: list[tuple[int, Letter, _Appearance, Point]] = []
        """For each that fades or glitches: its index, and the letter, its look and its pen."""

        for run in line.runs:
            if not lettering.theme.has_color(name := run.style.color):
                cause = f"the theme has no colour '{excerpt(str(name), 40)}', so the text is plain"
                lettering.warn(UnknownColorWarning, run, cause)
        baseline, letters = lettering.baseline(line, area), place_letters(line, area)
        may_join = area.typesetter.shapes_words and not line.text.isascii()
        movers = moved_by(letters) if may_join else range(len(letters))
        turns, style, bars = dict[int, int](), None, list[tuple[_Appearance, int, int]]()
        row = origin[1] + round(clamped(baseline))
        for letter, mover in zip(letters, movers, strict=True):
            if letter.style is not style:
                style = letter.style
                paint = self._is_on_grid, *lettering.paint_of(style, ink, area), 1.0, False
            x, across, down, shift = self._place(letter)
            sprite = letter.sprite and (letter.sprite, area)
            look = new_tuple(_Appearance, (letter.glyphs, sprite, across, down, shift, *paint))
            if style.rainbow:
                look = _in_hue(look, letter.offset)
            x, y = origin[0] + x, row
            if letter.rise:
                y = origin[1] + round(clamped(baseline - letter.rise * lettering.em))
            index, motion = len(self.still), letters[mover].style
            is_drawn = self._add(letter, look, x, y)
            if is_drawn and not motion.single and (motion.wavy or motion.shaky):
                self._moving.append((index, motion.shaky, turns.setdefault(mover, index)))
            if not (style.underline or style.strike):
                bars.clear()
                continue
            if not letter.rise:
                bars += self._bars(letter, look, origin[0], y)
            # A space gets its bar with the letter after it, so that none hangs from the text's end.
            while bars and not letter.text.isspace():
                self._add(letter, *bars.pop())

    def _add(self, letter: Letter, look: _Appearance, x: int, y: int) -> bool:
        if not (stamped := self._lettering.stamp(look)):
            return False
        index, style, (surface, left, top) = len(self.still), letter.style, stamped
        if not style.single and (style.fade or style.glitchy):
            self._changing.append((index, letter, look, (x, y)))
        elif not style.single and style.rainbow:
            self._rainbows.append((index, letter.offset, look, {}))
        self._offsets.append(letter.offset)
        self.still.append((surface, (x + left, y + top)))
        return True

    def _bars(
        self, letter: Letter, look: _Appearance, x: int, baseline: int
    ) -> list[tuple[_Appearance, int, int]]:
        """Return a letter's pieces of underline and strike. They meet their neighbours' exactly."""
        style, font, em = letter.style, self._area.font, look.em_y
        left, right = sorted(
            self._left_pixel + round(clamped((edge - self._left) * self._lettering.em / font.em))
            for edge in (letter.x, letter.x + letter.width)
        )
        thick = max(int(em / font.grid) if font.grid else round(em * 0.06), 1)
        width = int(drawable_size(right - left))
        bar = look._replace(glyphs=(), sprite=None, em_x=width, em_y=thick, shift=0.0, bar=True)
        under = thick if font.grid else max(round(em * 0.1), 1)
        tops = [under] * style.underline + [-round(em * 0.27 + thick / 2)] * style.strike
        return [(bar, x + left, baseline + top) for top in tops if width]

    def _place(self, letter: Letter) -> tuple[int, float, float, float]:
        """Return a letter's x, its size across and down, and the share of a pixel beyond its x."""
        em, unit, style = self._lettering.em, self._unit, letter.style
        across, down = em * style.size_x, em * style.size_y
        spare = 0.0 if letter.sprite else (letter.width - letter.natural_width) * unit
        if not self._is_on_grid:
            # Quarter pixels keep the spacing even without a picture for every position.
            x, quarters = divmod(round(clamped(letter.x * unit + spare / 2) * 4), 4)
            across = letter.width * unit if letter.sprite else across * letter.squeeze
            return x, drawable_size(across), drawable_size(down), quarters / 4
        spare = spare if spare > 0.5 else 0
        if letter.sprite:
            across = letter.width * unit
        elif self._is_stand_in:
            share = _STAND_IN_SIZE
            natural = letter.natural_width / (letter.squeeze or 1) * share
            across, down, spare = across * share, down * share, (letter.width - natural) * unit
        # Rounded apart, or a centred line that starts at half a pixel would be spaced unevenly.
        x = self._left_pixel + round(clamped((letter.x - self._left) * unit))
        x += int(round(clamped(spare)) / 2) if spare else 0
        return x, drawable_size(across), drawable_size(down), 0.0

    @cached_property
    def _stretches(self) -> list[tuple[slice, bool, _Orbit, list[tuple[Blit, ...]]]]:
        """Each run of neighbours that wave or shake, with all its poses."""
        stretches = []
        # Neighbours have the same distance between their index and their place in `_moving`.
        runs = groupby(enumerate(self._moving), lambda it: (it[1][0] - it[0], it[1][1]))
        for (_, shakes), neighbours in runs:
            indices, _, turns = zip(*(each for _, each in neighbours), strict=True)
            where = slice(indices[0], indices[-1] + 1)
            orbit = self._lettering.shake if shakes else self._lettering.wave
            stretches.append((where, shakes, orbit, orbit.poses(self.still[where], turns)))
        return stretches

    def part(
        self, motion: Motion | None, first: int, typed: int, more: Callable[[], int] | None
    ) -> Part:
        """Return the letters among the line's first `typed` code points, and any `more`.

        `first` counts the box's code points before this line.
        """
        still, offsets, shown = self.still, self._offsets, bisect_left(self._offsets, typed)
        is_changing = self._changing or self._rainbows
        if not (motion and (self._moving or is_changing)):
            if more:
                return lambda time: still[: bisect_left(offsets, typed + more())]
            return still[:shown]
        stretches = [
            (where, poses, orbit.rate, orbit.stride, orbit.lead * first + motion.seed * shakes)
            for where, shakes, orbit, poses in self._stretches
        ]
        if not is_changing and stretches[0][0] == slice(0, len(still)):  # All move, so no copy.
            _, poses, rate, stride, start = stretches[0]

            def whole_pose(time: float) -> Sequence[Blit]:
                count = bisect_left(offsets, typed + more()) if more else shown
                return poses[(int(time * rate) * stride + start) % len(poses)][:count]

            return whole_pose

        def posed(time: float) -> Sequence[Blit]:
            count, blits = bisect_left(offsets, typed + more()) if more else shown, still.copy()
            for where, poses, rate, stride, start in stretches:
                blits[where] = poses[(int(time * rate) * stride + start) % len(poses)]
            if is_changing:
                self._recolor(blits, first - int(time * _HUES_A_SECOND))
                self._restamp(blits, time, motion, first)
            return blits[:count]

        return posed

    def _recolor(self, blits: Blits, turn: int) -> None:
        for index, offset, look, pictures in self._rainbows:
            if (hue := (offset + turn) % _HUES) not in pictures:
                stamped = self._lettering.stamp(_in_hue(look, hue))
                pictures[hue] = (stamped or self.still[index])[0]
            blits[index] = pictures[hue], blits[index][1]

    def _restamp(self, blits: Blits, time: float, motion: Motion, first: int) -> None:
        for index, letter, at_rest, (pen_x, pen_y) in self._changing:
            style, look, position = letter.style, at_rest, first + letter.offset
            if style.rainbow:
                look = _in_hue(look, position - int(time * _HUES_A_SECOND))
            if style.fade and (share := motion.letter_age(position) / _FADE_SECONDS) < 1:
                look = look._replace(shown=round(share * _FADE_STEPS) / _FADE_STEPS)
            chance = _NOISE[(int(time * 12) * 101 + position * 53 + motion.seed) % len(_NOISE)]
            if (
                style.glitchy
                and not (look.sprite or look.bar)
                and chance < _GLITCH_CHANCE[style.glitchy]
            ):
                look = self._glitched(look, letter, _GLITCHES[int(chance * 1000) % len(_GLITCHES)])
            if look is not at_rest and (stamped := self._lettering.stamp(look)):
                surface, left, top = stamped
                (x, y), (rest_x, rest_y) = blits[index][1], self.still[index][1]
                blits[index] = surface, (pen_x + left + x - rest_x, pen_y + top + y - rest_y)

    def _glitched(self, look: _Appearance, letter: Letter, sign: str) -> _Appearance:
        area, style, em_x = self._area, letter.style, look.em_x
        font = outline_font(area.font, area.language).variant(style.bold, style.italic)
        cluster = font.word_clusters(sign)[0]
        if not (self._lettering.theme.pixel or font.grid) and cluster.advance:
            widest = 1.15 * letter.width * self._lettering.em / area.font.em
            em_x = min(em_x, drawable_size(widest / cluster.advance))
        return look._replace(glyphs=cluster.glyphs, em_x=em_x)


def _in_hue(look: _Appearance, step: int) -> _Appearance:
    red, green, blue = colorsys.hsv_to_rgb(step % _HUES / _HUES, 0.95, 0.8)
    color = round(red * 255), round(green * 255), round(blue * 255), 255
    return look._replace(color=standing_out(color, look.ground))
