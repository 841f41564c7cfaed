"""A frame that is stretched from its corners looks as one that is drawn whole."""

import pytest
from PIL import Image, ImageChops, ImageFilter

from settext.draw import Frame, Theme, frames
from settext.draw.frames import Tail, frame_image


@pytest.mark.parametrize("shape", ["round", "square"])
@pytest.mark.parametrize("em", [5, 22])
@pytest.mark.parametrize(
    ("size", "tail"),
    [
        ((400, 150), None),
        ((30, 12), None),
        ((400, 150), Tail(180, False)),
        ((400, 40), Tail(40, True)),
        ((400, 150), Tail(380, False)),
    ],
)
def test_only_the_smoothing_of_curves_differs(monkeypatch, shape, em, size, tail):
    def drawn():
        image = frame_image(Frame(shape=shape), Theme(), size, em, tail, False)
        return Image.alpha_composite(Image.new("RGBA", image.size, "teal"), image).convert("L")

    stretched = drawn()
    monkeypatch.setattr(frames, "_STRAIGHT_SHAPES", ())
    whole = drawn()
    assert stretched.size == whole.size
    difference = ImageChops.difference(stretched, whole)
    assert difference.filter(ImageFilter.MinFilter(3)).getextrema()[1] < 16
    assert sum(difference.histogram()[16:]) < 8 * em
