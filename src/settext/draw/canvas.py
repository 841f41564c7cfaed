"""Shapes: smooth, by drawing them large and scaling down, or in whole pixels."""

import math
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageDraw

from settext.draw.theme import Rgba

Vertex = tuple[float, float]

_SAMPLES = 3
_MOST_SAMPLED_PIXELS = 3_000_000
_DITHER = (0, 8, 2, 10), (12, 4, 14, 6), (3, 11, 1, 9), (15, 7, 13, 5)


class Canvas:
    """Later shapes replace earlier ones, alpha and all. With `pixel`, nothing is smoothed."""

    def __init__(self, width: float, height: float, pixel: bool = False) -> None:
        self.size = max(math.ceil(width), 1), max(math.ceil(height), 1)
        self._scale = _SAMPLES if not pixel and width * height < _MOST_SAMPLED_PIXELS else 1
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
    across, down = (left + radius, right - radius), (top + radius, bottom - radius)
    centers = [
        (across[0], down[0]),
        (across[1], down[0]),
        (across[1], down[1]),
        (across[0], down[1]),
    ]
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
