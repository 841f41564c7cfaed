"""Frames and plates as pixel art: two flat colours, and steps for curves."""

from collections.abc import Sequence
from random import Random

from PIL import Image, ImageChops, ImageDraw

from settext.draw.theme import Frame, Rgba, rgba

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
