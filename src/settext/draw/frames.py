"""Frames and their tails: smooth shapes, pixel art, or a theme's nine-slice image.

The main box, bubbles, choices, backlog and name plates each ask a `FrameArt` for their frame and
their ink. None of them knows which of the three kinds it has.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate, pairwise, product
from random import Random
from typing import NamedTuple

from PIL import Image, ImageChops, ImageFilter, ImageOps

from settext.draw.canvas import Canvas, Vertex, faded, mix, rounded_rectangle
from settext.draw.geometry import Point, Rect
from settext.draw.lettering import Blits, Ink, Surface
from settext.draw.sizing import Spacing, line_width
from settext.draw.theme import Frame, Rgba, Theme, image_of, rgba

_MARGIN_EMS = 0.9
"""Around a frame's box, for its spikes, tail and shadow."""

_BORDER_EMS = 0.11
_RADIUS_EMS = {
    "round": 0.95,
    "square": 0.22,
    "jagged": 0.3,
    "scalloped": 0.8,
    "paper": 0.08,
    "stone": 0.3,
}
_STRAIGHT_SHAPES = "round", "square"
_SHADOW_ALPHA = 80
_CORNER_EMS = 1.4
"""This far from a corner or a tail, neither it nor its shadow bends the edge."""


# From the outermost row inwards, how many pixels each corner lacks.
_CORNERS = {"round": (2, 1), "scalloped": (2, 1), "stone": (2, 1), "plate": (1,)}
# How far each pixel of an edge stands out, over and over.
_EDGES = {"jagged": (0, 1, 2, 3, 2, 1), "scalloped": (0, 1, 2, 2, 2, 2, 1)}
_CHIP_SPACING = {"paper": (5, 14), "stone": (9, 24)}


class Tail(NamedTuple):
    x: int
    """In pixels from the box's left edge."""
    points_up: bool


class FrameArt:
    """One frame of a theme at one text size, to be drawn around any rectangle."""

    def __init__(
        self,
        frame: Frame,
        theme: Theme,
        em: float,
        mirrored: bool,
        convert: Callable[[Image.Image], Surface],
        shows: bool = True,
    ) -> None:
        self._frame, self._theme, self._em, self._mirrored = frame, theme, em, mirrored
        self._shows = shows
        self.has_tail = self._shows and bool(frame.image is None or frame.tail or frame.borders)
        """An image has one only if it brings its own, or has borders to make one of."""
        self.ink = Ink(rgba(frame.ink) if frame.ink else theme.color(0), rgba(frame.fill))
        self.above = self.below = round(_BORDER_EMS / 2 * em)
        """How far its borders reach into its rectangle."""
        if isinstance(frame.borders, tuple):
            self.above, self.below = frame.borders[1::2]
        elif theme.pixel:
            self.above, self.below = line_width(em), 2 * line_width(em)

        self._tails = cache(lambda points_up: convert(self._own_tail(points_up)))
        # Frames are large, and a tail that follows a speaker makes many.
        self._surfaces = lru_cache(maxsize=32)(lambda *shape: convert(self._image(*shape)))

    def around(self, rect: Rect, tail: Tail | None = None) -> Blits:
        if not self._shows:
            return []
        edge = _margin(self._em)
        corner = rect.x - edge, rect.y - edge
        if tail and self._frame.tail:
            own = self._tails(tail.points_up), self.tail_rect(rect, tail)[:2]
            return [(self._surfaces(rect[2:], None), corner), own]
        return [(self._surfaces(rect[2:], tail if self.has_tail else None), corner)]

    def tail_rect(self, rect: Rect, tail: Tail) -> Rect:
        """Return what a tail covers. Its tip is on the side away from the box."""
        width, height, overlap = round(1.5 * self._em), math.ceil(0.75 * self._em), 0
        if self._frame.tail:
            width, height = image_of(self._frame.tail).size
            overlap = self.above if tail.points_up else self.below
        y = rect.y + overlap - height if tail.points_up else rect.bottom - overlap
        return Rect(rect.x + tail.x - width // 2, y, width, height)

    @cached_property
    def tail_tip(self) -> Point:
        """How far to the right of a tail's place its tip is, and how far from the frame.

        A theme may bring a tail of any shape, so this looks at the picture.
        """
        if self._frame.tail:
            image = self._own_tail(False)
            root = image.width // 2, self.below
        else:
            side = round(2 * self._em)
            image = self._image((2 * side, side), Tail(side, False))
            root = (_margin(self._em) + side,) * 2
        inked = image.getchannel("A").point(lambda alpha: 255 * (alpha > _SHADOW_ALPHA))
        bottom = (inked.getbbox() or (0, 0, *root))[3]
        left, _, right, _ = inked.crop((0, bottom - 1, image.width, bottom)).getbbox() or root * 2
        return (left + right) // 2 - root[0], max(bottom - root[1], 0)

    @cached_property
    def plate_ink(self) -> Ink:
        """A plate on its edge is filled with its border, and written on in its fill."""
        frame, fill = self._frame, self.ink.ground[:3]
        ground = rgba(frame.border) if rgba(frame.border)[3] else rgba(Frame().border)
        # The colours of an image may be two dark ones, or two light ones.
        is_alike = frame.borders and abs(sum(ground[:3]) - sum(fill)) < 230
        opposite = "#ffffff" if sum(ground[:3]) < 384 else "#000000"
        return Ink(rgba(opposite if is_alike else fill), ground)

    def _own_tail(self, points_up: bool) -> Image.Image:
        image = image_of(self._frame.tail)
        image = ImageOps.mirror(image) if self._mirrored else image
        return ImageOps.flip(image) if points_up else image

    def _image(self, size: Point, tail: Tail | None) -> Image.Image:
        mirrored = bool(tail) and self._mirrored
        return frame_image(self._frame, self._theme, size, self._em, tail, mirrored)


def _margin(em: float) -> int:
    return math.ceil(_MARGIN_EMS * em)


def frame_image(
    frame: Frame, theme: Theme, size: tuple[int, int], em: float, tail: Tail | None, mirrored: bool
) -> Image.Image:
    """Return a frame for a box of this size, with `_margin(em)` more on each side."""
    edge, (width, height) = _margin(em), size
    if frame.image is not None:
        image = ImageOps.expand(_nine_slice(frame, width, height, em, theme.pixel), edge)
        if tail:
            box_edge = edge if tail.points_up else edge + height - 1
            _add_tail(image, frame, box_edge, edge + tail.x, round(0.55 * em), tail.points_up)
        return image
    if tail and mirrored:
        tail = tail._replace(x=width - tail.x)
    if theme.pixel:
        image = _pixel_frame(frame, size, edge, em, tail)
    else:
        draw = _straight_frame if frame.shape in _STRAIGHT_SHAPES else _smooth_frame
        image = draw(frame, size, em, tail, min(Spacing(theme, em).inset(1)))
    return ImageOps.mirror(image) if mirrored else image


# Smooth shapes.


def _straight_frame(
    frame: Frame, size: tuple[int, int], em: float, tail: Tail | None, space: int
) -> Image.Image:
    """Draw only the corners and the tail, since smoothing costs by the pixel."""
    edge, (width, height), corner = _margin(em), size, math.ceil(_CORNER_EMS * em) + 2
    x = tail.x if tail else 0
    left, right, tall = (min(each, 2 * corner) for each in (x, width - x, height))
    image = _smooth_frame(frame, (left + right, tall), em, tail and tail._replace(x=left), space)
    image = image.transpose(turn := Image.Transpose.TRANSPOSE)  # Its columns are now rows.
    image = _heightened(image, edge + left + corner, width - x - right)
    image = _heightened(image, edge + corner, x - left).transpose(turn)
    return _heightened(image, edge + corner, height - tall)


def _heightened(image: Image.Image, row: int, by: int) -> Image.Image:
    """Repeat one row so many more times."""
    if not by:
        return image
    width, height = image.size
    taller = image.crop((0, row, width, row + 1))
    taller = taller.resize((width, height + by), Image.Resampling.NEAREST)
    taller.paste(image.crop((0, 0, width, row)))
    taller.paste(image.crop((0, row, width, height)), (0, row + by))
    return taller


def _smooth_frame(
    frame: Frame, size: tuple[int, int], em: float, tail: Tail | None, space: int
) -> Image.Image:
    """Curves and ornaments keep to the `space` that lies around the text."""
    edge, (width, height) = _margin(em), size
    canvas = Canvas(width + 2 * edge, height + 2 * edge)
    fill, border, thickness = rgba(frame.fill), rgba(frame.border), _BORDER_EMS * em
    box = edge, edge, edge + width, edge + height
    radius = min(_RADIUS_EMS[frame.shape] * em, 2.5 * (space - thickness))
    outline = _shaped(rounded_rectangle(*box, radius), frame.shape, em)
    if tail:
        base = edge if tail.points_up else edge + height
        outline = _with_tail(outline, edge + tail.x, base, -1 if tail.points_up else 1, em)
    canvas.polygon(outline, fill, border, thickness)
    if frame.shape in ("paper", "stone") and space > 0.35 * em:
        sides = [side + 0.26 * em * sign for side, sign in zip(box, (1, 1, -1, -1), strict=True)]
        inner = rounded_rectangle(sides[0], sides[1], sides[2], sides[3], 0.15 * em)
        canvas.stroke([*inner, inner[0]], mix(fill, border, 0.22), thickness * 0.45)
    return _with_shadow(canvas.image(), em)


def _shaped(outline: list[Vertex], shape: str, em: float) -> list[Vertex]:
    dice = Random(0)
    bumps: dict[str, tuple[float, Callable[[int], float]]] = {
        "jagged": (0.42, lambda step: dice.uniform(0.2, 0.4) if step % 2 else -0.04),
        "scalloped": (0.11, lambda step: 0.2 * abs(math.sin(step * math.pi / 10)) - 0.04),
        "paper": (0.3, lambda step: dice.uniform(-0.045, 0.045)),
        "stone": (1.1, lambda step: dice.uniform(-0.07, 0.1)),
    }
    spacing, bump = bumps.get(shape, (0.08, lambda step: 0.0))
    closed = [*outline, outline[0]]
    distances = list(accumulate((math.dist(a, b) for a, b in pairwise(closed)), initial=0.0))
    steps = max(round(distances[-1] / (spacing * em) / 10), 1) * 10
    points = []
    for step in range(steps):
        along = distances[-1] * step / steps
        index = bisect_right(distances, along) - 1
        (x, y), (next_x, next_y) = closed[index], closed[index + 1]
        length = distances[index + 1] - distances[index]
        dx, dy = (next_x - x) / length, (next_y - y) / length
        forward, out = along - distances[index], bump(step) * em
        points.append((x + dx * forward + dy * out, y + dy * forward - dx * out))
    return points


def _with_tail(outline: list[Vertex], x: float, y: float, down: int, em: float) -> list[Vertex]:
    """Replace the stretch of the outline nearest to (x, y) with a curved point."""
    left, right, tip = (x - 0.42 * em, y), (x + 0.42 * em, y), (x - 0.3 * em, y + down * 0.66 * em)
    first, last = sorted(
        min(range(len(outline)), key=lambda index: math.dist(outline[index], end))
        for end in (left, right)
    )
    start, end = outline[first], outline[last]

    def curve(a: Vertex, b: Vertex) -> list[Vertex]:
        shares = [step / 8 for step in range(9)]
        bow = [0.4 * em * share * (1 - share) for share in shares]
        return [
            (a[0] + (b[0] - a[0]) * share + out, a[1] + (b[1] - a[1]) * share)
            for share, out in zip(shares, bow, strict=True)
        ]

    return [*outline[:first], *curve(start, tip), *curve(tip, end), *outline[last + 1 :]]


def _with_shadow(image: Image.Image, em: float) -> Image.Image:
    shadow = Image.new("RGBA", image.size)
    silhouette = Image.new("L", image.size)
    silhouette.paste(image.getchannel("A"), (0, round(0.1 * em)))
    shadow.putalpha(silhouette.filter(ImageFilter.GaussianBlur(0.09 * em)))
    return Image.alpha_composite(faded(shadow, 0.28), image)


# Pixel art.


def _pixel_frame(
    frame: Frame, size: tuple[int, int], edge: int, em: float, tail: Tail | None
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
    dice = Random(0)
    for axis, is_far in product((0, 1), (False, True)):
        for step, out in enumerate(_profile(shape, size[axis] // unit, dice)):
            along = edge + step * unit
            across = edge + size[1 - axis] if is_far else edge - out * unit
            spans = (along, along + unit), (across, across + out * unit)
            (left, right), (top, bottom) = spans[::-1] if axis else spans
            mask.paste(255, (left, top, right, bottom))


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


# Images.

_Slice = tuple[float, float, int, int]
"""A piece's start and end in the source, and its start and length in the frame."""


def _nine_slice(frame: Frame, width: int, height: int, em: float, pixel: bool) -> Image.Image:
    source = image_of(frame.image)
    if isinstance(borders := frame.borders, tuple):
        columns = _spans(source.width, borders[0], borders[2], width)
        rows = _spans(source.height, borders[1], borders[3], height)
    else:
        corner = min(round(em), width // 2, height // 2)
        columns, rows = _thirds(source.width, corner, width), _thirds(source.height, corner, height)
    resampling = Image.Resampling.NEAREST if pixel else Image.Resampling.BILINEAR
    image = Image.new("RGBA", (width, height))
    for (x0, x1, x, across), (y0, y1, y, down) in product(columns, rows):
        if not (across and down):
            continue
        box, size = (x0, y0, x1, y1), (across, down)
        if frame.tiled:
            piece = _tiled(source.crop(box), size)
        elif borders:  # Cut out first, so that no piece is blended with its neighbour.
            piece = source.crop(box).resize(size, resampling)
        else:
            piece = source.resize(size, box=box)
        image.paste(piece, (x, y))
    return image


def _add_tail(
    image: Image.Image, frame: Frame, box_edge: int, x: int, reach: int, points_up: bool
) -> None:
    """Bend the border, which ends at the row `box_edge`, into a point that stands out at `x`."""
    assert isinstance(frame.borders, tuple)
    thickness, outwards = (frame.borders[1], -1) if points_up else (frame.borders[3], 1)
    thickness = min(thickness, image.height // 2)
    # The colours from the outside in, as the frame has them at this very place.
    layers = [image.getpixel((x, box_edge - outwards * depth)) for depth in range(thickness + 1)]
    for depth, color in enumerate(layers):
        assert color is not None
        for inwards in range(depth - reach, thickness):
            y, half = box_edge - outwards * inwards, min(reach + inwards - depth, reach)
            if inwards < depth:
                image.paste(color, (x - half, y, x + half + 1, y + 1))


def _thirds(source: int, corner: int, length: int) -> list[_Slice]:
    places = (0, corner), (corner, length - 2 * corner), (length - corner, corner)
    return [(source * at / 3, source * (at + 1) / 3, *place) for at, place in enumerate(places)]


def _spans(source: int, first: int, last: int, length: int) -> list[_Slice]:
    # In a box that is smaller than its borders, they lose their inner pixels.
    head = first if first + last <= length else length * first // (first + last)
    tail = min(last, length - head)
    return [
        (0, head, 0, head),
        (first, source - last, head, length - head - tail),
        (source - tail, source, length - tail, tail),
    ]


def _tiled(piece: Image.Image, size: tuple[int, int]) -> Image.Image:
    row, image = Image.new("RGBA", (size[0], piece.height)), Image.new("RGBA", size)
    for x in range(0, size[0], piece.width):
        row.paste(piece, (x, 0))
    for y in range(0, size[1], piece.height):
        image.paste(row, (0, y))
    return image
