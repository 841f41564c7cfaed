"""Underline and strike."""

import pytest
from painting import ARABIC, Stage, where
from PIL import ImageChops

from settext.draw import Theme

RED = (238, 11, 11)
BOTH = pytest.mark.parametrize("pixel", [False, True])


def bar(text, pixel=False, seconds=20, **options):
    """Return what the commands for lines add to a picture, and the picture."""
    pictures = []
    for markup in (text.replace("_", "|underline|").replace("~", "|strike|"), text):
        markup = "|color,1|" + markup.replace("_", "").replace("~", "")
        stage = Stage(markup, (640, 360), options, theme=Theme(pixel=pixel))
        stage.controls.update(seconds)
        stage.controls.update = lambda seconds: None
        pictures.append(stage.picture())
    return ImageChops.difference(*pictures).getbbox(), pictures[0]


@BOTH
@pytest.mark.parametrize(
    ("text", "language"), [("_one two", "en"), ("~one two", "en"), ("_" + ARABIC[:14], "ar")]
)
def test_a_bar_is_unbroken_and_in_the_colour_of_the_text(pixel, text, language):
    (left, top, right, _), picture = bar(text, pixel, language=language)
    assert {picture.getpixel((x, top)) for x in range(left, right)} == {RED}
    assert right - left > 40


@BOTH
def test_a_strike_is_in_the_letters_and_an_underline_below(pixel):
    _, top, _, bottom = where(bar("one", pixel)[1], RED)
    assert top < bar("~one", pixel)[0][1] < bottom <= bar("_one", pixel)[0][1]


def test_a_bar_grows_with_the_letters_and_leaves_out_trailing_spaces():
    word = bar("_one")[0]
    assert bar("_one  _two")[0] == bar("_one |wait,9|two", seconds=1)[0] == word
    assert bar("_one |wait,9|two")[0][2] > word[2]
