"""What the shape of a font's outlines tells about it."""

import uharfbuzz as hb

Point = tuple[float, float]

_PIXEL_SIZES = range(4, 49)
_LETTERS_WITH_CURVES = "aegsSRQ&2358あのを永水한글عصжбאש"


class _Outline:
    """A pen that notes each contour's points, and whether all edges are level or upright."""

    def __init__(self, font: hb.Font, glyph: int) -> None:
        self.contours: list[list[Point]] = []
        self.is_square = True
        font.draw_glyph_with_pen(glyph, self)

    def moveTo(self, point: Point) -> None:
        self.contours.append([point])

    def lineTo(self, point: Point) -> None:
        x, y = self.contours[-1][-1]
        self.is_square &= min(abs(point[0] - x), abs(point[1] - y)) <= 1
        self.contours[-1].append(point)

    def curveTo(self, *points: Point) -> None:
        self.is_square = False
        self.contours[-1] += points

    qCurveTo = curveTo

    def closePath(self) -> None:
        pass


def contour_boxes(font: hb.Font, glyph: int) -> list[tuple[float, float, float, float]]:
    """Return the left, bottom, right and top of each contour, in the font's units."""
    axes = (zip(*contour, strict=True) for contour in _Outline(font, glyph).contours)
    return [(min(xs), min(ys), max(xs), max(ys)) for xs, ys in axes]


def pixel_size(font: hb.Font) -> int | None:
    """Return the pixels to the em of a font whose letters are squares on a grid."""
    lengths: set[float] = set()
    for glyph in filter(None, map(font.get_nominal_glyph, map(ord, _LETTERS_WITH_CURVES))):
        outline = _Outline(font, glyph)
        if not outline.is_square:
            return None
        for values in zip(*(point for each in outline.contours for point in each), strict=True):
            lengths.update(value - values[0] for value in values)

    def is_grid(size: int) -> bool:
        # Corners are whole units, so each is up to one off.
        pixel = font.face.upem / size
        slack = min(max(1.01, pixel / 25), pixel / 8)
        return all(abs(each - round(each / pixel) * pixel) <= slack for each in lengths)

    return next(filter(is_grid, _PIXEL_SIZES), None) if any(lengths) else None
