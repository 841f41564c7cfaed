"""The art of icons, key caps and marks. Each is drawn smooth, or pixel by pixel for pixel art."""

import math
from collections.abc import Callable

from PIL import Image, ImageDraw, ImageOps

from settext.core.source import Key
from settext.draw.canvas import Canvas, Raster, Vertex, hard_edged, mix, rounded_rectangle
from settext.draw.glyphs import drawable_size, text_stamp
from settext.draw.theme import Rgba, Theme, image_of, rgba
from settext.fonts.font import ICONS, Sprite
from settext.fonts.grid import KEY_MARGIN, SPRITE_AIR, GridFont, on_grid
from settext.fonts.pixels import enlarged
from settext.fonts.shaped import ShapedFont
from settext.layout.box import Area
from settext.layout.letters import outline_font

_DARK: Rgba = (58, 42, 34, 255)
_WHITE: Rgba = (255, 255, 255, 255)

_KEY_SIDE: Rgba = (185, 178, 168, 255)
_LEAST_EDGED_POINTER = 7
# In two sizes. `#` is the edge, `o` the colour and `+` the shine.
_SHEETS = (
    """
    .##.##. ...#... ..###.. .#####. .####..
    #+o#oo# ..#o#.. .#+oo#. #++ooo# #..#.#.
    #ooooo# ###+### #+o#oo# #+oooo# #.####.
    #ooooo# #ooooo# #oo#oo# .#ooo#. .##.#.#
    .#ooo#. .#ooo#. #oo#oo# .#ooo#. #.###.#
    ..#o#.. #oo#oo# .#ooo#. ..#o#.. #..#.#.
    ...#... ###.### ..###.. ...#... .####..
    """,
    """
    ......... ....#.... ..#####.. ......... ..####...
    .###.###. ...#o#... .#++ooo#. ..#####.. .#..#.##.
    #++o#ooo# ...#o#... #+oo#ooo# .#++ooo#. #..###..#
    #+oooooo# ####+#### #+oo#ooo# #++ooooo# #.#.#.#.#
    #ooooooo# #oo+oooo# #ooo#ooo# #ooooooo# .#######.
    .#ooooo#. .#ooooo#. #ooo#ooo# .#ooooo#. #.#.#.#.#
    ..#ooo#.. .#ooooo#. #ooo#ooo# ..#ooo#.. #..###..#
    ...#o#... #ooo#ooo# .#ooooo#. ...#o#... .##.#..#.
    ....#.... ####.#### ..#####.. ....#.... ...####..
    """,
)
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


def _knot(angle: float) -> Vertex:
    return 0.75 * math.sin(3 * angle + 1) * math.cos(angle), 0.8 * math.sin(5 * angle)


# Outlines from -1 to 1, with their colours.
_SHAPES: dict[Key, tuple[list[Vertex], str]] = {
    "heart": (_around(48, _heart), "#f0465a"),
    "star": (_around(10, _star), "#ffd23e"),
    "coin": (_around(40, lambda t: (0.82 * math.cos(t), 0.82 * math.sin(t))), "#ffc531"),
    "gem": ([(-0.48, -0.68), (0.48, -0.68), (0.88, -0.18), (0, 0.82), (-0.88, -0.18)], "#55c8f0"),
    "scribble": (_around(90, _knot), "#3a2a22"),
}
_GAME_ICONS: dict[Key, str] = {24: "heart", 100: "star", 146: "scribble"}


def sprite_stamp(
    sprite: Sprite, area: Area, width: float, em: float, theme: Theme, box_em: float
) -> Raster:
    """Draw an icon or a key that is so wide, among letters of `em` in a box of `box_em`."""
    font = outline_font(area.font, area.language)
    scale = 1 if sprite.kind == "button" else area.font.usable_size(abs(sprite.scale))
    size = max(round(width), 1), max(round(drawable_size(em * scale)), 1)
    if not (theme.pixel or (font.grid and sprite.kind == "button")):
        image = _sprite_image(sprite, *size, theme, font, pixel=False)
        return Raster(image, (size[0] - image.width) // 2, -round(0.34 * em + image.height / 2))
    # Larger text has larger pixels, and so have its pictures.
    factor = max(int(min(em / box_em, *size)), 1)
    across, down = size[0] // factor, size[1] // factor
    if isinstance(font, GridFont):
        image, top = _sprite_on_grid(sprite, across, down, theme, font, area)
    else:
        image = _sprite_image(sprite, across, down, theme, font, pixel=True)
        top = -int(0.34 * em / factor + image.height / 2)
    left = (across - image.width) // 2 * factor + (size[0] - across * factor) // 2
    return Raster(enlarged(image, factor), left, top * factor)


def _sprite_on_grid(
    sprite: Sprite, width: int, height: int, theme: Theme, font: GridFont, area: Area
) -> tuple[Image.Image, int]:
    """Return a picture that leaves air at its sides, and its top from the baseline."""
    row, scale = round(area.leading * font.grid), int(font.usable_size(abs(sprite.scale)))
    is_large = sprite.kind == "icon" and sprite.name in dict(area.icon_widths).keys() & theme.icons
    if is_large:
        height = image_of(theme.icons[sprite.name]).height * scale
    image = _sprite_image(sprite, max(width - 2 * SPRITE_AIR, 1), height, theme, font, pixel=True)
    top = -int(font.reach("H")[0] / 2 + image.height / 2)
    if is_large and scale == 1:  # It keeps to its row.
        top = min(max(top, -font.baseline(row)), row - font.baseline(row) - image.height)
    return image, top


def _sprite_image(
    sprite: Sprite, width: int, height: int, theme: Theme, font: ShapedFont, *, pixel: bool
) -> Image.Image:
    """Return a picture that fits in this size: the theme's, or our own."""
    name = "star" if sprite.kind == "star" else sprite.name
    if name in theme.icons:
        own = image_of(theme.icons[name])
        if pixel:
            return _scaled_to_fit(own, width, height)
        return ImageOps.contain(own, (width, height), Image.Resampling.LANCZOS)
    if sprite.kind == "button":
        return (_pixel_key_cap if pixel else _key_cap)(sprite, width, height, font)
    name = str(_GAME_ICONS.get(name, name))
    return (_pixel_icon if pixel else _icon)(name if name in ICONS else "gem", min(width, height))


def _icon(name: str, side: int) -> Image.Image:
    canvas, outline, fill = Canvas(side, side), _SHAPES[name][0], rgba(_SHAPES[name][1])
    if name == "scribble":
        canvas.stroke(_scaled(outline, side), fill, side * 0.07)
    else:
        canvas.polygon(_scaled(outline, side), fill, mix(fill, _DARK, 0.72), side * 0.07)
        shine = [(x * 0.5, y * 0.5 - 0.06) for x, y in outline]
        canvas.polygon(_scaled(shine, side), mix(fill, _WHITE, 0.4))
    return canvas.image()


def _pixel_icon(name: str, side: int) -> Image.Image:
    fill = rgba(_SHAPES[name][1])
    drawings = [sheet.split()[ICONS.index(name) :: len(ICONS)] for sheet in _SHEETS]
    rows = max(drawings, key=lambda rows: side // len(rows) * len(rows))
    colors = {
        ".": (0, 0, 0, 0),
        "#": mix(fill, _DARK, 0.72),
        "o": fill,
        "+": mix(fill, _WHITE, 0.6),
    }
    data = b"".join(bytes(colors[each]) for each in "".join(rows))
    return _scaled_to_fit(Image.frombytes("RGBA", (len(rows), len(rows)), data), side, side)


def _scaled_to_fit(picture: Image.Image, width: int, height: int) -> Image.Image:
    """Enlarge or shrink a picture by a whole factor, to fit in this size."""
    if factor := min(width // picture.width, height // picture.height):
        return enlarged(picture, factor)
    step = math.ceil(max(picture.width / width, picture.height / height))
    size = max(picture.width // step, 1), max(picture.height // step, 1)
    box = 0, 0, min(size[0] * step, picture.width), min(size[1] * step, picture.height)
    return hard_edged(picture.resize(size, Image.Resampling.NEAREST, box))


def _scaled(points: list[Vertex], side: float) -> list[Vertex]:
    return [((x + 1) * side / 2, (y + 1) * side / 2) for x, y in points]


def _triangle(x: float, y: float, radius: float, quarter_turns: int) -> list[Vertex]:
    turn = quarter_turns * math.pi / 2
    return _around(3, lambda t: (x + radius * math.cos(t + turn), y + radius * math.sin(t + turn)))


def _key_cap(sprite: Sprite, width: int, height: int, font: ShapedFont) -> Image.Image:
    canvas, label = Canvas(width, height), sprite.label
    line = height * 0.06
    left, right = line + width * 0.04, width * 0.96 - line
    radius = height * (0.22 if label else 0.5)
    side = rounded_rectangle(left, line, right, height - line, radius)
    top = left + line / 2, line * 1.5, right - line / 2, height * 0.79
    canvas.polygon(side, _KEY_SIDE, _DARK, line)
    canvas.polygon(rounded_rectangle(*top, radius * 0.85), _WHITE)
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


def _pixel_key_cap(sprite: Sprite, width: int, em: int, font: ShapedFont) -> Image.Image:
    font = font.small if isinstance(font, GridFont) else on_grid(font, max(round(em * 0.7), 8))
    width, height = max(width, 3), max(em, 3)
    face = None
    if (turns := _ARROW_TURNS.get(str(sprite.name))) is not None:
        face = _pixel_triangle(max((min(width, height) - 6) | 1, 3), _DARK, turns)
    elif sprite.label:
        # The game's keys have a fixed width, which may hold only the start of a label.
        for end in range(len(sprite.label), 0, -1):
            stamp = text_stamp(sprite.label[:end], font, font.grid or em, _DARK, True)
            face = stamp and stamp.image
            if not face or face.width <= width - 2 * KEY_MARGIN:
                break
        height = max(height, (face.height if face else 0) + 2 * KEY_MARGIN)
    if face and (width - face.width) % 2:
        width -= 1
    radius = 2 if sprite.name != "" else min(width, height) / 2
    image = _rounded(width, height, radius, _DARK)
    image.alpha_composite(_rounded(width - 2, height - 2, radius - 1, _KEY_SIDE), (1, 1))
    image.alpha_composite(_rounded(width - 2, height - 3, radius - 1, _WHITE), (1, 1))
    if face:
        corner = max((width - face.width) // 2, 0), max((height - face.height) // 2, 0)
        image.alpha_composite(face, corner)
    return image


def pointer(side: int, color: Rgba, quarter_turns: int, pixel: bool) -> Image.Image:
    """Return the triangle that marks "more" and the chosen option."""
    if pixel:
        return _pixel_pointer(side, color, quarter_turns)
    canvas = Canvas(side, side)
    points = _triangle(side / 2, side / 2, side * 0.38, quarter_turns)
    canvas.polygon(points, color, mix(color, _DARK, 0.55), side * 0.12)
    return canvas.image()


def _pixel_pointer(side: int, color: Rgba, quarter_turns: int) -> Image.Image:
    side = max(side, 1)
    base = (side - 1) | 1  # An odd base makes a point.
    if base < _LEAST_EDGED_POINTER:
        triangle = _pixel_triangle(base, color, 0)
    else:
        triangle = Image.new("RGBA", (base // 2 + 2, base))
        edge = mix(color, _DARK, 0.55)
        triangle.paste(edge, (0, 0, 1, base))
        triangle.alpha_composite(_pixel_triangle(base, edge, 0), (1, 0))
        triangle.alpha_composite(_pixel_triangle(base - 2, color, 0), (1, 1))
    triangle = triangle.rotate(-90 * quarter_turns, expand=True)
    image = Image.new("RGBA", (side, side))
    image.paste(triangle, ((side - triangle.width) // 2, (side - triangle.height) // 2))
    return image


def tick(side: int, color: Rgba, pixel: bool) -> Image.Image:
    """Return the mark of the option that was chosen before a rollback."""
    if not pixel:
        canvas = Canvas(side, side)
        corners = (0.12, 0.55), (0.38, 0.82), (0.88, 0.18)
        canvas.stroke([(x * side, y * side) for x, y in corners], color, side * 0.17)
        return canvas.image()
    image, short = Image.new("RGBA", (side, side)), side // 3
    for y in range(side - 1 - max(side // 5, 1), side):  # Slopes of 1 have even steps.
        points = (0, y - short), (short, y), (side - 1, y - (side - 1 - short))
        ImageDraw.Draw(image).line(points, color)
    return image


def pill(width: int, height: int, fill: Rgba, roundness: float, pixel: bool) -> Image.Image:
    if pixel:
        return _rounded(width, height, min(height * roundness, height / 3), fill)
    canvas = Canvas(width, height)
    canvas.polygon(rounded_rectangle(0, 0, width - 0.4, height - 0.4, height * roundness), fill)
    return canvas.image()


def _pixel_triangle(base: int, color: Rgba, quarter_turns: int) -> Image.Image:
    image = Image.new("RGBA", (base // 2 + 1, base))
    for x in range(image.width):
        image.paste(color, (x, x, x + 1, base - x))
    return image.rotate(-90 * quarter_turns, expand=True)


def _rounded(width: int, height: int, radius: float, fill: Rgba) -> Image.Image:
    """Return a rectangle whose four corners are alike."""
    width, height = max(width, 1), max(height, 1)
    image, radius = Image.new("RGBA", (width, height)), min(radius, width / 2, height / 2)
    for y in range(height):
        depth = max(radius - min(y, height - 1 - y) - 0.5, 0)
        inset = round(radius - math.sqrt(radius**2 - depth**2))
        image.paste(fill, (inset, y, width - inset, y + 1))
    return image
