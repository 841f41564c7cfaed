"""What all art is made with: shapes, colours, and the ways to tint, fade and edge a picture.

Shapes are smooth, by drawing them large and scaling down.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw, ImageFilter

from settext.draw.theme import Rgba
from settext.fonts.pixels import solid

Vertex = tuple[float, float]

_LEAST_CONTRAST = 0.3
_SAMPLES = 3
_MOST_SAMPLED_PIXELS = 3_000_000
_DITHER = (0, 8, 2, 10), (12, 4, 14, 6), (3, 11, 1, 9), (15, 7, 13, 5)


class Canvas:
    """Later shapes replace earlier ones, alpha and all."""

    def __init__(self, width: float, height: float) -> None:
        self.size = max(math.ceil(width), 1), max(math.ceil(height), 1)
        self._scale = _SAMPLES if width * height < _MOST_SAMPLED_PIXELS else 1
        self._image = Image.new("RGBA", (self.size[0] * self._scale, self.size[1] * self._scale))
        self._draw = ImageDraw.Draw(self._image)

    def polygon(
        self, points: Sequence[Vertex], fill: Rgba, border: Rgba | None = None, width: float = 0
    ) -> None:
        self._draw.polygon([(x * self._scale, y * self._scale) for x, y in points], fill)
        if border:
            self.stroke([*points, points[0]], border, width)

    def stroke(self, points: Sequence[Vertex], color: Rgba, width: float) -> None:
        scaled = [(x * self._scale, y * self._scale) for x, y in points]
        thickness = max(round(width * self._scale), 1)
        self._draw.line(scaled, color, thickness)
        for point in scaled if thickness > 1 or self._scale > 1 else ():
            self._draw.circle(point, max(thickness / 2 - 0.5, 0), color)

    def image(self) -> Image.Image:
        return self._image.reduce(self._scale)


def rounded_rectangle(
    left: float, top: float, right: float, bottom: float, radius: float
) -> list[Vertex]:
    """Return its outline, clockwise from the left end of the top edge's curve."""
    radius = max(min(radius, (right - left) / 2, (bottom - top) / 2), 0)
    left, top, right, bottom = left + radius, top + radius, right - radius, bottom - radius
    centers = (left, top), (right, top), (right, bottom), (left, bottom)
    return [
        (x - radius * math.cos(angle), y - radius * math.sin(angle))
        for corner, (x, y) in enumerate(centers)
        for angle in ((corner + step / 12) * math.pi / 2 for step in range(13))
    ]


def mix(color: Rgba, other: Rgba, share: float) -> Rgba:
    red, green, blue, alpha = (
        round(a + (b - a) * share) for a, b in zip(color, other, strict=True)
    )
    return red, green, blue, alpha


def faded(image: Image.Image, opacity: float) -> Image.Image:
    if opacity >= 1:
        return image
    result = image.copy()
    result.putalpha(image.getchannel("A").point(lambda alpha: round(alpha * opacity)))
    return result


def dimmed(image: Image.Image, opacity: float, ground: Rgba) -> Image.Image:
    """Return what `faded` would look like on this ground, with no pixel translucent for it."""
    if opacity >= 1:
        return image
    result = Image.blend(Image.new("RGBA", image.size, ground), image, opacity)
    result.putalpha(image.getchannel("A"))
    return result


def dissolved(image: Image.Image, share: float) -> Image.Image:
    """Return a share of a picture's pixels, evenly scattered."""
    if share >= 1:
        return image
    width, height = image.size
    rows = [bytes(255 * (each < share * 16) for each in row) * (width // 4 + 1) for row in _DITHER]
    kept = Image.frombytes("L", image.size, b"".join(rows[y % 4][:width] for y in range(height)))
    result = image.copy()
    result.putalpha(ImageChops.darker(image.getchannel("A"), kept))
    return result


class Raster(NamedTuple):
    """A picture, and where its top left corner lies from the point that it is drawn at."""

    image: Image.Image
    x: int = 0
    y: int = 0


def hard_edged(image: Image.Image) -> Image.Image:
    """Return a picture with each pixel opaque or not there."""
    image = image.copy()
    image.putalpha(solid(image.getchannel("A")))
    return image


def merged(stamps: list[Raster]) -> Raster | None:
    if len(stamps) < 2:
        return stamps[0] if stamps else None
    left, top = min(each.x for each in stamps), min(each.y for each in stamps)
    right = max(each.x + each.image.width for each in stamps)
    bottom = max(each.y + each.image.height for each in stamps)
    image = Image.new("RGBA", (right - left, bottom - top))
    for each in stamps:
        image.alpha_composite(each.image, (each.x - left, each.y - top))
    return Raster(image, left, top)


def tinted(mask: Image.Image, color: Rgba) -> Image.Image:
    image = Image.new("RGBA", mask.size, color)
    image.putalpha(mask if color[3] == 255 else mask.point(lambda alpha: alpha * color[3] // 255))
    return image


def stands_out(color: Rgba, ground: Rgba) -> bool:
    return ground[3] == 0 or abs(_lightness(color) - _lightness(ground)) >= _LEAST_CONTRAST


def standing_out(color: Rgba, ground: Rgba) -> Rgba:
    """Return a colour as it is, or as much darker or lighter as it needs to be on this ground."""
    if stands_out(color, ground):
        return color
    own, behind = _lightness(color), _lightness(ground)
    if behind < 0.5:
        far, share = 255, (behind + 1.5 * _LEAST_CONTRAST - own) / (1 - own)
    else:
        far, share = 0, 1 - (behind - 1.5 * _LEAST_CONTRAST) / own
    return mix(color, (far, far, far, color[3]), share)


def legible(stamp: Raster, color: Rgba, ground: Rgba, em: float, pixel: bool = False) -> Raster:
    """Give a letter an edge if its colour is too close to the frame's."""
    if stands_out(color, ground):
        return stamp
    if pixel and _lightness(ground) < 0.5:
        # A light edge would drown strokes of one pixel, so the colour itself is made lighter.
        lighter = standing_out(color, ground)
        return stamp._replace(image=tinted(stamp.image.getchannel("A"), (*lighter[:3], 255)))
    reach = 1 if pixel else math.ceil(em * 0.1)
    mask = Image.new("L", (stamp.image.width + 2 * reach, stamp.image.height + 2 * reach))
    mask.paste(stamp.image.getchannel("A"), (reach, reach))
    if pixel:
        mask = mask.filter(ImageFilter.MaxFilter(3))
    else:
        mask = mask.filter(ImageFilter.GaussianBlur(em * 0.03)).point(
            lambda alpha: min(alpha * 5, 255)
        )
    opposite = (0, 0, 0, 255) if _lightness(ground) > 0.5 else (255, 255, 255, 255)
    edge = Raster(tinted(mask, mix(color, opposite, 0.68)), stamp.x - reach, stamp.y - reach)
    return merged([edge, stamp]) or stamp


def _lightness(color: Rgba) -> float:
    return (0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2]) / 255
