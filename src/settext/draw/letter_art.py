"""The picture of one letter or icon, with its edge, shadow and fading."""

from collections.abc import Callable
from typing import Generic, NamedTuple

from PIL import Image

from settext.draw.canvas import dimmed, dissolved, faded, mix
from settext.draw.glyphs import Stamp, glyphs_stamp, has_own_colors, legible, merged, tinted
from settext.draw.motion import Surface
from settext.draw.sprites import pixel_sprite_image, sprite_image
from settext.draw.theme import Rgba, Theme, image_of
from settext.fonts.font import Sprite
from settext.fonts.grid import SPRITE_AIR, GridFont
from settext.fonts.pixels import enlarged
from settext.fonts.shaped import Glyph
from settext.layout.box import Area
from settext.layout.letters import outline_font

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
