"""A picture as a frame of any size: its corners stay, and the rest stretches or repeats."""

from itertools import pairwise, product

from PIL import Image

from settext.draw.theme import Frame, image_of


def nine_slice(frame: Frame, width: int, height: int, em: float, pixel: bool) -> Image.Image:
    source = image_of(frame.image)
    if not isinstance(frame.borders, tuple):
        return _in_thirds(source, width, height, em)
    left, top, right, bottom = frame.borders
    resampling = Image.Resampling.NEAREST if pixel else Image.Resampling.BILINEAR
    image = Image.new("RGBA", (width, height))
    for (x0, x1, x, across), (y0, y1, y, down) in product(
        _spans(source.width, left, right, width), _spans(source.height, top, bottom, height)
    ):
        if across and down:
            # Cut out first, so that no piece is blended with its neighbour.
            piece, size = source.crop((x0, y0, x1, y1)), (across, down)
            image.paste(
                _tiled(piece, size) if frame.tiled else piece.resize(size, resampling), (x, y)
            )
    return image


def add_tail(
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


def _spans(source: int, first: int, last: int, length: int) -> list[tuple[int, int, int, int]]:
    """Return each piece's start and end in the source, and its start and length in the frame."""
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


def _in_thirds(source: Image.Image, width: int, height: int, em: float) -> Image.Image:
    corner = min(round(em), width // 2, height // 2)

    def spans(source_length: int, length: int) -> list[tuple[float, float, int, int]]:
        cuts = [source_length * third / 3 for third in range(4)]
        places = [0, corner, length - corner, length]
        return [(*cut, *place) for cut, place in zip(pairwise(cuts), pairwise(places), strict=True)]

    image = Image.new("RGBA", (width, height))
    for (x0, x1, left, right), (y0, y1, top, bottom) in product(
        spans(source.width, width), spans(source.height, height)
    ):
        if right > left and bottom > top:
            image.paste(
                source.resize((right - left, bottom - top), box=(x0, y0, x1, y1)), (left, top)
            )
    return image
