"""The art of icons, buttons and marks."""

import math
from collections.abc import Callable

from PIL import Image, ImageOps

from settext.core.source import Key
from settext.draw import pixel_art
from settext.draw.canvas import Canvas, Vertex, mix, rounded_rectangle
from settext.draw.glyphs import text_stamp
from settext.draw.theme import Rgba, Theme, image_of, rgba
from settext.fonts.font import Sprite
from settext.fonts.shaped import ShapedFont

_DARK, _WHITE = pixel_art.DARK, pixel_art.WHITE
_ARROW_TURNS = {"RightArrow": 0, "DownArrow": 1, "LeftArrow": 2, "UpArrow": 3}


def _around(count: int, point: Callable[[float], Vertex]) -> list[Vertex]:
    return [point(2 * math.pi * step / count) for step in range(count)]


def _heart(angle: float) -> Vertex:
    cos = math.cos
    height = 13 * cos(angle) - 5 * cos(2 * angle) - 2 * cos(3 * angle) - cos(4 * angle)
    return 0.9 * math.sin(angle) ** 3, -height / 17.5 - 0.12


def _star(angle: float) -> Vertex:
    radius = 0.7 + 0.22 * math.cos(5 * angle)
    return radius * math.sin(angle), 0.06 - radius * math.cos(angle)


# Outlines from -1 to 1, with their colours.
_SHAPES: dict[Key, tuple[list[Vertex], str]] = {
    "heart": (_around(48, _heart), "#f0465a"),
    "star": (_around(10, _star), "#ffd23e"),
    "coin": (
        _around(40, lambda angle: (0.82 * math.cos(angle), 0.82 * math.sin(angle))),
        "#ffc531",
    ),
    "gem": ([(-0.48, -0.68), (0.48, -0.68), (0.88, -0.18), (0, 0.82), (-0.88, -0.18)], "#55c8f0"),
}
_GAME_ICONS: dict[Key, str] = {24: "heart", 100: "star", 146: "scribble"}


def sprite_image(
    sprite: Sprite, width: int, height: int, theme: Theme, font: ShapedFont
) -> Image.Image:
    """Return a picture that fits in this size: the theme's, or our own."""
    name = "star" if sprite.kind == "star" else sprite.name
    if name in theme.icons:
        return ImageOps.contain(
            image_of(theme.icons[name]), (width, height), Image.Resampling.LANCZOS
        )
    if sprite.kind == "button":
        return key_cap(sprite.label, width, height, font)
    side = min(width, height)
    canvas = Canvas(side, side)
    name = _GAME_ICONS.get(name, name)
    if name == "scribble":
        knot = _around(
            90, lambda t: (0.75 * math.sin(3 * t + 1) * math.cos(t), 0.8 * math.sin(5 * t))
        )
        canvas.stroke(_scaled(knot, side), _DARK, side * 0.07)
        return canvas.image()
    outline, color = _SHAPES.get(name, _SHAPES["gem"])
    fill = rgba(color)
    canvas.polygon(_scaled(outline, side), fill, mix(fill, _DARK, 0.72), side * 0.07)
    shine = [(x * 0.5, y * 0.5 - 0.06) for x, y in outline]
    canvas.polygon(_scaled(shine, side), mix(fill, _WHITE, 0.4))
    return canvas.image()


def pixel_sprite_image(
    sprite: Sprite, width: int, height: int, theme: Theme, font: ShapedFont
) -> Image.Image:
    """Return a picture for this size as `sprite_image` does, scaled only by whole factors."""
    name = "star" if sprite.kind == "star" else sprite.name
    if name in theme.icons:
        return pixel_art.scaled_to_fit(image_of(theme.icons[name]), width, height)
    if sprite.kind == "button":
        return pixel_art.key_cap(sprite, width, height, font, _ARROW_TURNS.get(str(name)))
    name = _GAME_ICONS.get(name, name)
    name = name if name in _SHAPES or name == "scribble" else "gem"
    fill = rgba(_SHAPES[name][1]) if name in _SHAPES else _DARK
    return pixel_art.icon(str(name), min(width, height), fill)


def _scaled(points: list[Vertex], side: float) -> list[Vertex]:
    return [((x + 1) * side / 2, (y + 1) * side / 2) for x, y in points]


def _triangle(x: float, y: float, radius: float, quarter_turns: int) -> list[Vertex]:
    turn = quarter_turns * math.pi / 2
    return _around(3, lambda t: (x + radius * math.cos(t + turn), y + radius * math.sin(t + turn)))


def key_cap(label: str, width: int, height: int, font: ShapedFont) -> Image.Image:
    canvas = Canvas(width, height)
    line = height * 0.06
    left, right = line + width * 0.04, width * 0.96 - line
    radius = height * (0.22 if label else 0.5)
    canvas.polygon(
        rounded_rectangle(left, line, right, height - line, radius), rgba("#b9b2a8"), _DARK, line
    )
    canvas.polygon(
        rounded_rectangle(
            left + line / 2, line * 1.5, right - line / 2, height * 0.79, radius * 0.85
        ),
        _WHITE,
    )
    middle = width / 2, height * 0.44
    if label in _ARROW_TURNS:
        canvas.polygon(_triangle(*middle, height * 0.21, _ARROW_TURNS[label]), _DARK, _DARK, line)
        return canvas.image()
    image = canvas.image()
    if stamp := text_stamp(label, font, height * 0.62, _DARK):
        text = stamp.image
        text = text.resize((max(min(text.width, round(right - left - 3 * line)), 1), text.height))
        corner = round(middle[0] - text.width / 2), max(round(height * 0.66 + stamp.y), 0)
        image.alpha_composite(text, corner)
    return image


def pointer(side: int, color: Rgba, quarter_turns: int, pixel: bool = False) -> Image.Image:
    """Return the triangle that marks "more" and the chosen option."""
    if pixel:
        return pixel_art.pointer(side, color, quarter_turns)
    canvas = Canvas(side, side)
    points = _triangle(side / 2, side / 2, side * 0.38, quarter_turns)
    canvas.polygon(points, color, mix(color, _DARK, 0.55), side * 0.12)
    return canvas.image()


def pill(
    width: int, height: int, fill: Rgba, roundness: float = 0.5, pixel: bool = False
) -> Image.Image:
    if pixel:
        return pixel_art.pill(width, height, fill, roundness)
    canvas = Canvas(width, height)
    canvas.polygon(rounded_rectangle(0, 0, width - 0.4, height - 0.4, height * roundness), fill)
    return canvas.image()
