"""A name in a character's colour can be read on any frame."""

import pytest
from painting import colors, where
from panels import Stage

from settext.draw import Character, Frame, Theme

PALE, DEEP = (200, 255, 200, 255), (20, 20, 90, 255)
DARK = Frame(fill="#101010", border="#ffffff", ink="#ffffff")


def speaking(color, frame, pixel):
    theme = Theme(pixel=pixel, frames={0: frame}, characters={"Mira": Character(color=color)})
    return Stage("|tail,Mira|.", theme=theme, text_size=22 if pixel else 60)


def lightness(color):
    return sum(color[:3]) / 765


@pytest.mark.parametrize("pixel", [False, True])
@pytest.mark.parametrize(("color", "frame"), [(PALE, DARK), (DEEP, Frame()), (PALE, Frame())])
def test_the_plate_suits_the_name(color, frame, pixel):
    stage = speaking(color, frame, pixel)
    image = stage.picture()
    left, top, right, bottom = where(image.convert("RGB"), color[:3])
    counts = image.crop((left, top, right - 1, bottom - 1)).getcolors(image.width * image.height)
    ground = max(each for each in counts if each[1] != color)[1]
    assert abs(lightness(ground) - lightness(color)) > 0.5
    if pixel:
        assert {each for _, each in counts} == {color, ground}


def test_the_backlog_deepens_a_pale_name_instead_of_outlining_it():
    def shown(color):
        stage = speaking(color, Frame(), True)
        stage.press("backlog")
        return colors(stage.picture())

    assert DEEP in shown(DEEP)
    [(red, green, blue, _)] = shown(PALE) - shown(DEEP)
    assert red == blue < green < 170
