"""Icons keep their size and some air, and a name plate stays on the screen."""

import pytest
from painting import Stage, block, where

from settext.draw import Character, Frame, Theme

RED, BLUE = (255, 0, 0), (0, 0, 255)
INKED = {0: Frame(ink="#ff0000")}


def with_icon(text, side):
    theme = Theme(pixel=True, frames=INKED, icons={"coin": block(BLUE, side, side)})
    return Stage(text, theme=theme, rect=(4, 100, 312, 70), text_size=12).picture()


@pytest.mark.parametrize(("side", "drawn"), [(12, 12), (6, 12), (14, 14), (16, 16), (24, 12)])
def test_an_icon_that_fits_its_row_keeps_its_size_and_has_air(side, drawn):
    for letter in "0Wf_":
        before, after = (with_icon(each, side) for each in (f"{letter}|icon,coin|", "|icon,coin|H"))
        left, top, right, bottom = where(before, BLUE)
        assert (right - left, bottom - top) == (drawn, drawn)
        assert where(before, RED)[2] < left
        assert where(after, BLUE)[2] < where(after, RED)[0]


def test_a_large_icon_keeps_its_size_in_the_backlog():
    theme = Theme(pixel=True, icons={"coin": block(BLUE, 16, 16)})
    stage = Stage("10|icon,coin|", theme=theme, rect=(4, 100, 312, 70), text_size=12)
    stage.picture()
    stage.controls.backlog.open()
    left, _, right, _ = where(stage.picture(), BLUE)
    assert right - left == 16


@pytest.mark.parametrize("rules", ["fit", "game"])
@pytest.mark.parametrize("padding", [None, 2])
@pytest.mark.parametrize("pixel", [True, False])
@pytest.mark.parametrize("rect", [(0, 0, 320, 90), (2, 3, 316, 84)])
def test_a_name_shows_whole_over_the_text_of_a_box_that_fills_the_screen(
    rect, pixel, padding, rules
):
    def picture(screen, rect):
        plate = Frame(fill="#0000ff", border="#0000ff")
        characters = {"caller": Character(name="Mira")}
        theme = Theme(pixel=pixel, padding=padding, frames=INKED, characters=characters)
        theme = theme.replace(name_frame=plate, tail=False)
        settings = {"theme": theme, "rect": rect, "text_size": 14}
        return Stage("HHH|line|HHH", screen, {"rules": rules}, **settings).picture()

    tight, roomy = picture((320, 90), rect), picture((320, 300), (rect[0], 100, *rect[2:]))
    (_, top, _, bottom), whole = where(tight, BLUE), where(roomy, BLUE)
    assert bottom - top == whole[3] - whole[1]
    assert bottom <= where(tight, RED)[1]


def test_rows_are_not_tightened_at_the_cost_of_an_icon():
    theme = Theme(pixel=True, icons={"coin": block(BLUE, 16, 16)})
    for height in range(50, 70):
        stage = Stage("|icon,coin|", theme=theme, rect=(4, 100, 312, height), text_size=12)
        left, _, right, _ = where(stage.picture(), BLUE)
        assert right - left == 16


def test_a_tail_with_no_room_leaves_no_gap_in_the_border():
    with_tail, without = (
        Stage("Hi", (320, 90), theme=Theme(pixel=True, tail=tail), rect=(0, 0, 320, 90)).picture()
        for tail in (True, False)
    )
    assert with_tail.tobytes() == without.tobytes()
