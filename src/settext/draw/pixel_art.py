"""Frames, plates, icons, key caps and marks, drawn pixel by pixel for small screens."""

import math
from collections.abc import Sequence
from random import Random

from PIL import Image, ImageChops, ImageDraw

from settext.draw.canvas import mix
from settext.draw.glyphs import hard_edged, text_stamp
from settext.draw.theme import Frame, Rgba, rgba
from settext.fonts.font import Sprite
from settext.fonts.grid import KEY_MARGIN, GridFont
from settext.fonts.pixels import enlarged
from settext.fonts.shaped import ShapedFont

DARK: Rgba = (58, 42, 34, 255)
WHITE: Rgba = (255, 255, 255, 255)

_KEY_SIDE: Rgba = (185, 178, 168, 255)
_LEAST_EDGED_POINTER = 7
_NAMES = "heart", "star", "coin", "gem", "scribble"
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


def scaled_to_fit(picture: Image.Image, width: int, height: int) -> Image.Image:
    """Enlarge or shrink a picture by a whole factor, to fit in this size."""
    if factor := min(width // picture.width, height // picture.height):
        return enlarged(picture, factor)
    step = math.ceil(max(picture.width / width, picture.height / height))
    size = max(picture.width // step, 1), max(picture.height // step, 1)
    box = 0, 0, min(size[0] * step, picture.width), min(size[1] * step, picture.height)
    return hard_edged(picture.resize(size, Image.Resampling.NEAREST, box))


def icon(name: str, side: int, fill: Rgba) -> Image.Image:
    drawings = [sheet.split()[_NAMES.index(name) :: len(_NAMES)] for sheet in _SHEETS]
    rows = max(drawings, key=lambda rows: side // len(rows) * len(rows))
    colors = {".": (0, 0, 0, 0), "#": mix(fill, DARK, 0.72), "o": fill, "+": mix(fill, WHITE, 0.6)}
    data = b"".join(bytes(colors[each]) for each in "".join(rows))
    return scaled_to_fit(Image.frombytes("RGBA", (len(rows), len(rows)), data), side, side)


def key_cap(
    sprite: Sprite, width: int, em: int, font: ShapedFont, turns: int | None
) -> Image.Image:
    """Return a key with its label, or with an arrow that is turned so often from the right."""
    font = font.small if isinstance(font, GridFont) else font.on_grid(max(round(em * 0.7), 8))
    width, height = max(width, 3), max(em, 3)
    face = None
    if turns is not None:
        face = _triangle(max((min(width, height) - 6) | 1, 3), DARK, turns)
    elif sprite.label:
        # The game's keys have a fixed width, which may hold only the start of a label.
        for end in range(len(sprite.label), 0, -1):
            stamp = text_stamp(sprite.label[:end], font, font.grid or em, DARK, True)
            face = stamp and stamp.image
            if not face or face.width <= width - 2 * KEY_MARGIN:
                break
        height = max(height, (face.height if face else 0) + 2 * KEY_MARGIN)
    if face and (width - face.width) % 2:
        width -= 1
    radius = 2 if sprite.name != "" else min(width, height) / 2
    image = _rounded(width, height, radius, DARK)
    image.alpha_composite(_rounded(width - 2, height - 2, radius - 1, _KEY_SIDE), (1, 1))
    image.alpha_composite(_rounded(width - 2, height - 3, radius - 1, WHITE), (1, 1))
    if face:
        corner = max((width - face.width) // 2, 0), max((height - face.height) // 2, 0)
        image.alpha_composite(face, corner)
    return image


def pointer(side: int, color: Rgba, quarter_turns: int) -> Image.Image:
    side = max(side, 1)
    base = (side - 1) | 1  # An odd base makes a point.
    if base < _LEAST_EDGED_POINTER:
        triangle = _triangle(base, color, 0)
    else:
        triangle = Image.new("RGBA", (base // 2 + 2, base))
        edge = mix(color, DARK, 0.55)
        triangle.paste(edge, (0, 0, 1, base))
        triangle.alpha_composite(_triangle(base, edge, 0), (1, 0))
        triangle.alpha_composite(_triangle(base - 2, color, 0), (1, 1))
    triangle = triangle.rotate(-90 * quarter_turns, expand=True)
    image = Image.new("RGBA", (side, side))
    image.paste(triangle, ((side - triangle.width) // 2, (side - triangle.height) // 2))
    return image


def pill(width: int, height: int, fill: Rgba, roundness: float) -> Image.Image:
    return _rounded(width, height, min(height * roundness, height / 3), fill)


def _triangle(base: int, color: Rgba, quarter_turns: int) -> Image.Image:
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


# From the outermost row inwards, how many pixels each corner lacks.
_CORNERS = {"round": (2, 1), "scalloped": (2, 1), "stone": (2, 1), "plate": (1,)}
# How far each pixel of an edge stands out, over and over.
_EDGES = {"jagged": (0, 1, 2, 3, 2, 1), "scalloped": (0, 1, 2, 2, 2, 2, 1)}
_CHIP_SPACING = {"paper": (5, 14), "stone": (9, 24)}


def line_width(em: float) -> int:
    return max(int(em / 12), 1)


def pixel_frame(
    frame: Frame, size: tuple[int, int], edge: int, em: float, tail: tuple[int, bool] | None
) -> Image.Image:
    """Return a frame for a box of this size, with `edge` more on each side."""
    unit = line_width(em)
    width, height = size
    mask = Image.new("L", (width + 2 * edge, height + 2 * edge))
    mask.paste(_block(width, height, _CORNERS.get(frame.shape, ()), unit), (edge, edge))
    _shape_edges(mask, frame.shape, size, edge, unit)
    if tail:
        x, points_up = tail
        steps = max(round(0.6 * em / unit), 3)
        for step in range(steps):
            left = edge + x - unit
            top = edge - (step + 1) * unit if points_up else edge + height + step * unit
            mask.paste(255, (left, top, left + (steps - step + 1) * unit, top + unit))
    # The border is a line thicker below, which stands in for a shadow.
    inside = mask
    for right, down in ((1, 0), (-1, 0), (0, 1), (0, -1), (0, -2)):
        inside = ImageChops.darker(inside, ImageChops.offset(mask, right * unit, down * unit))
    image = Image.new("RGBA", mask.size)
    image.paste(rgba(frame.border), mask=mask)
    image.paste(rgba(frame.fill), mask=inside)
    return image


def pixel_plate(width: int, height: int, fill: Rgba, em: float) -> Image.Image:
    image = Image.new("RGBA", (width, height))
    image.paste(fill, mask=_block(width, height, _CORNERS["plate"], line_width(em)))
    return image


def _block(width: int, height: int, corner: Sequence[int], unit: int) -> Image.Image:
    mask = Image.new("L", (width, height))
    for row, lacks in enumerate((*corner, 0)):
        if 2 * lacks * unit < width and 2 * row * unit < height:
            mask.paste(255, (lacks * unit, row * unit, width - lacks * unit, height - row * unit))
    return mask


def _shape_edges(
    mask: Image.Image, shape: str, size: tuple[int, int], edge: int, unit: int
) -> None:
    draw, dice = ImageDraw.Draw(mask), Random(0)
    for axis in (0, 1):
        for is_far in (False, True):
            profile = _profile(shape, size[axis] // unit, dice)
            for step, out in enumerate(profile):
                if not out:
                    continue
                along = edge + step * unit
                across = edge + size[1 - axis] if is_far else edge - out * unit
                spans = [(along, along + unit - 1), (across, across + out * unit - 1)]
                (left, right), (top, bottom) = spans[::-1] if axis else spans
                draw.rectangle((left, top, right, bottom), 255)


def _profile(shape: str, length: int, dice: Random) -> list[int]:
    """Return how far each pixel of one edge stands out. The corners stay plain."""
    if pattern := _EDGES.get(shape):
        repeats = max(length - 5, 0) // len(pattern)
        return [0] * ((length - repeats * len(pattern) - 1) // 2) + list(pattern) * repeats
    if shape not in _CHIP_SPACING:
        return []
    profile = [0] * 4
    while len(profile) < length:
        profile += [1] * dice.randint(*_CHIP_SPACING[shape]) + [0] * dice.randint(2, 5)
    return profile[: max(length - 4, 0)]
