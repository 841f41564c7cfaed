"""Minibubbles on a screen."""

from itertools import combinations
from random import Random

import pytest
from painting import colors
from panels import GROUND, PIXEL_PALETTE, SMALL, Stage, asking
from PIL import Image
from pygame import Rect
from support import seeds

from settext import wrap
from settext.draw import Frame, Theme


def said(*speakers, words="Oh no!", then="Hello."):
    return "".join(f"|minibubble,@{words},{speaker}|" for speaker in speakers) + then


def test_a_bubble_types_in_a_frame_of_its_full_size():
    stage = Stage(said("Odo", words="What on earth is that?", then="|wait,9|"), seconds=0.05)
    rects, early = stage.painter.bubbles.rects, len(stage.draw())
    assert len(stage.wait(1)) > early + 10 and stage.painter.bubbles.rects == rects


def test_a_still_picture_shows_a_bubble_whole(cli, tmp_path):
    words = "Room 10", "Room 11"
    assert len({wrap(each)[0].lines[0].width for each in words}) == 1  # So the frames are alike.
    for each in words:
        cli("render", "--text", said("Odo", words=each), "-o", f"{each}.png")
    assert len({(tmp_path / f"{each}.png").read_bytes() for each in words}) == 2


def own_tail(has_one=True):
    tail = Image.new("RGBA", (7, 8))
    tail.paste("red", (0, 0, 7, 4))
    tail.paste("red", (1, 4, 2, 8))
    frame = Frame(
        image=Image.new("RGB", (9, 9), "white"),
        borders=(2, 2, 2, 2),
        tail=tail if has_one else None,
    )
    return Theme(pixel=True, frames={0: frame})


@pytest.mark.parametrize("language", ["en", "ar"])
@pytest.mark.parametrize("theme", [Theme(pixel=True), Theme(), own_tail(), own_tail(has_one=False)])
@pytest.mark.parametrize("point", [(160, 70), (22, 70), (300, 60), (100, 8)])
def test_the_tail_ends_at_the_speaker(point, theme, language):
    settings = {**SMALL, "theme": theme, "speakers": {"Odo": point}}
    stage = Stage(said("Odo"), options={"language": language}, seconds=0.5, **settings)
    (x, y), image, [rect] = point, stage.picture(), stage.painter.bubbles.rects
    is_below = rect.y > y
    assert is_below == (y == 8)
    y += 16 * is_below  # It points at the feet, so as not to hide the speaker.
    tip = image.crop((x - 1, y, x + 2, y + 1) if is_below else (x - 1, y - 1, x + 2, y))
    beyond = image.crop((x - 9, y - 6, x + 9, y - 4) if is_below else (x - 9, y + 4, x + 9, y + 6))
    assert colors(tip) != {GROUND} == colors(beyond)


def test_a_function_moves_a_bubble_with_its_speaker():
    where = [100, 70]
    stage = Stage(
        said("Odo"), seconds=0.5, speakers=lambda who: where if who == "Odo" else None, **SMALL
    )
    [before] = stage.painter.bubbles.rects
    where[0] += 30
    stage.draw()
    assert stage.painter.bubbles.rects == [before._replace(x=before.x + 30)]


@pytest.mark.parametrize("seed", seeds(15))
def test_bubbles_keep_to_the_screen_and_clear_of_all_else(seed):
    dice = Random(seed)
    speakers = {who: (dice.randint(-99, 420), dice.randint(-99, 280)) for who in "AB"}
    text = said(*"ABC", then=asking(["Yes", "No"], "Hm?"))
    stage = Stage(text, seconds=0.5, speakers=speakers, **SMALL)
    painter = stage.painter
    rects = [*painter.bubbles.rects, painter.choices.rect, painter.drawn_rect]
    assert len(rects) == 5 and not any(Rect(a).colliderect(b) for a, b in combinations(rects, 2))
    assert all(stage.screen.contains(each) for each in stage.inked(stage.draw()))
    assert colors(stage.picture()) == PIXEL_PALETTE


def test_a_bubble_wraps_to_a_narrow_screen():
    text = said("Odo", words="What on earth is that thing?")
    stage = Stage(text, (110, 400), {"width": 40}, seconds=1, scale=0.3)
    [rect] = stage.painter.bubbles.rects
    assert stage.screen.contains(rect) and rect.height > 30


def test_without_a_position_bubbles_line_up_from_where_the_language_starts():
    english, arabic = (
        Stage(said(1, 2), options={"language": each}, seconds=0.5).painter for each in ("en", "ar")
    )
    first, second = english.bubbles.rects
    main = english.drawn_rect
    assert main.x < first.x < first.right < second.x and first.bottom == second.bottom < main.y
    assert arabic.bubbles.rects == [
        each._replace(x=main.x + main.right - each.right) for each in (first, second)
    ]


def test_neighbours_stack_their_bubbles_and_are_not_covered():
    speakers = {"A": (150, 95), "B": (152, 95)}
    stage = Stage(said("A", "B"), (320, 400), seconds=0.5, text_size=11, speakers=speakers)
    assert all(rect.bottom < 95 for rect in stage.painter.bubbles.rects)


def test_without_a_tail_a_bubble_is_centred_over_its_speaker():
    settings = {**SMALL, "theme": Theme(frames={0: Frame(image=Image.new("RGB", (9, 9), "white"))})}
    stage = Stage(said("A"), seconds=0.5, speakers={"A": (150, 80)}, **settings)
    [rect] = stage.painter.bubbles.rects
    assert rect.x + rect.width // 2 == 150 and 70 < rect.bottom < 80


def test_a_long_name_does_not_stretch_a_bubble_across_the_screen():
    theme = Theme(pixel=True, names={"Odo": "Odo the Seller of Lanterns and of Tea " * 2})
    [rect] = Stage(said("Odo"), seconds=0.5, **{**SMALL, "theme": theme}).painter.bubbles.rects
    assert 90 < rect.width <= 120
