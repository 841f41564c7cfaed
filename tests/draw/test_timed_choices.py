"""The bar of a timed choice, and the tick of an answer that was taken back."""

import pytest
from panels import ACCENT, PIXEL_PALETTE, Stage
from PIL import ImageChops
from yarn_running import script_of

from settext import Dialogue, Script
from settext.draw import Theme

pytestmark = pytest.mark.usefixtures("cli")


def timed(count=3, place=None, pixel=True, language="en"):
    options = "".join(f"-> Option {n}\n  Done.\n" for n in range(count))
    line = script_of(f"Before.\nQuick! #timeout:10\n{options}")["Start"]
    theme, rect = Theme(pixel=pixel, choices=place), (10, 90, 300, 80)
    stage = Stage(line, (320, 180), {"language": language}, theme=theme, rect=rect, text_size=11)
    stage.controls.dialogue.confirm()
    stage.controls.dialogue.settle()
    stage.wait(0)
    return stage


def bar(stage):
    """Return the shares of the list's width at which the bar starts and ends."""
    image, rows = stage.picture(), list(stage.painter.option_rects.values())
    left, width, y = rows[0].x, rows[0].width, rows[-1].bottom
    assert stage.picture() == image
    for each in range(y, stage.painter.choices.rect.bottom):
        inked = [x for x in range(width) if image.getpixel((left + x, each)) == ACCENT]
        if len(inked) > 2:
            assert inked == list(range(inked[0], inked[-1] + 1))
            return pytest.approx((inked[0] / width, (inked[-1] + 1) / width), abs=3 / width)
    return None


@pytest.mark.parametrize("place", [None, "inside", "center", (4, 4, 150, 70)])
@pytest.mark.parametrize("count", [2, 30])
@pytest.mark.parametrize(("language", "pixel"), [("en", True), ("he", True), ("en", False)])
def test_the_bar_runs_down_towards_the_start_of_the_line(place, count, language, pixel):
    stage = timed(count, place, pixel, language)
    for left in 1, 0.7, 0.4:
        assert bar(stage) == ((1 - left, 1) if language == "he" else (0, left))
        stage.wait(3)
    assert not pixel or {color for _, color in stage.picture().getcolors()} <= PIXEL_PALETTE


def test_the_bar_needs_no_new_picture_as_it_runs():
    stage, made = timed(), []
    stage.painter = type(stage.painter)(lambda image: made.append(image) or image)
    first, count = stage.wait(0), len(made)
    assert all(stage.wait(0.5) != first for _ in range(19)) and len(made) == count


def test_the_bar_follows_the_clock_through_all_that_stops_or_stretches_it():
    stage = timed()
    controls = stage.controls
    stage.wait(2)
    for action in "back", "backlog":
        stage.press(action)
        stage.wait(5)
        stage.press("confirm")
        assert bar(stage) == (0, 0.8)
    for controls.hidden in True, False:
        stage.wait(1)
    assert bar(stage) == (0, 0.7)
    controls.choice_time = 2
    stage.wait(2)
    assert bar(stage) == (0, 0.6)
    stage.show(Dialogue.load(controls.dialogue.save(), script=Script.load("story.yarn")), 0)
    stage.wait(2)
    assert bar(stage) == (0, 0.5)
    controls.choice_time = 0
    assert bar(stage) is None


def test_a_timed_list_stays_scrolled_as_an_untimed_one_does():
    stage = timed(30)
    stage.press(*["down"] * 12)
    in_view = list(stage.painter.option_rects)
    stage.press("up")
    assert list(stage.painter.option_rects) == in_view


@pytest.mark.parametrize("pixel", [True, False])
def test_the_earlier_answer_is_marked_wherever_the_cursor_is(pixel):
    pictures = []
    for index in 1, 2:
        stage = timed(pixel=pixel)
        stage.controls.dialogue.choose(index)
        stage.controls.dialogue.rollback()
        stage.controls.point(0)
        pictures.append(stage.picture().convert("L"))
    _, top, _, bottom = ImageChops.subtract(*pictures[::-1]).getbbox()
    row = stage.painter.option_rects[1]
    assert row.y <= top < bottom <= row.bottom
