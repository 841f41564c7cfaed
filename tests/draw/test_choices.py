"""The list of options: where it goes, how it scrolls, and what it looks like."""

from random import Random
from unittest.mock import patch

import pytest
from painting import colors
from panels import ACCENT, PIXEL_PALETTE, SMALL, Stage, asking
from PIL import Image
from pygame import Rect
from support import seeds

from settext import Script
from settext.draw import Character, Theme, View, picture

TWO_LINES = [
    f"Option {n} is a long one that goes on and on until it needs a second line" for n in range(6)
]
SHORT = ["Yes", "No", "Maybe", "A lantern", "Some oil", "Goodbye"]
MANY = [f"Item {n}" for n in range(40)]


def list_blits(stage):
    """Return the pictures that the prompt adds to the box, which are drawn after it."""
    with patch.object(type(stage.controls.dialogue), "prompt", None):
        without = stage.twin().draw(stage.controls, stage.size)
    return stage.draw()[len(without) :]


def assert_fits(stage, within=None):
    within = within or stage.screen
    inked = list(stage.inked(list_blits(stage)))
    assert inked and [rect for rect in inked if not within.contains(rect)] == []
    chosen = stage.painter.option_rects[stage.selected]
    assert within.contains(chosen)


def story(tmp_path, is_open):
    options = "".join(
        f"-> Item {n} <<if {c}>>\n" for n, c in enumerate(map(str.lower, map(str, is_open)))
    )
    (tmp_path / "story.yarn").write_text(f"title: Start\n---\nWell?\n{options}===\n", "utf-8")
    return Script.load(tmp_path / "story.yarn")["Start"]


@pytest.mark.parametrize(
    ("labels", "settings"),
    [
        (TWO_LINES, {}),
        (SHORT, SMALL),
        (SHORT, {"size": (320, 180)}),
        (MANY, {}),
        (MANY, {**SMALL, "rect": (4, 14, 312, 52)}),
        (["word " * 400, "No"], SMALL),
        (["m" * 300, "No"], {}),
        (SHORT, {**SMALL, "rect": (0, 0, 320, 180)}),
        (TWO_LINES, {"position": (100, 190)}),
        (["A label that the game would not break at all " * 2] * 4, {"options": {"rules": "game"}}),
    ],
)
def test_every_option_comes_into_view_on_the_screen(labels, settings):
    stage = Stage(asking(labels), **settings)
    for index in [*range(len(labels)), 0]:
        assert stage.selected == index
        assert_fits(stage)
        stage.press("down")


@pytest.mark.parametrize("seed", seeds(40))
def test_any_list_fits_any_screen(seed):
    dice = Random(seed)
    em = dice.choice([8, 11, 16, 24])
    size = dice.randint(10 * em, 30 * em), dice.randint(6 * em, 20 * em)
    width, height = dice.randint(6 * em, size[0]), dice.randint(3 * em, size[1])
    rect = dice.randint(0, size[0] - width), dice.randint(0, size[1] - height), width, height
    own = dice.randint(-20, size[0]), dice.randint(-20, size[1]), *dice.sample(range(1, 300), 2)
    place = dice.choice([None, "above", "below", "left", "right", "center", "inside", own])
    words = ["a", "lantern", "of", "extraordinarily", "|icon,heart|", "|size,2|big|size,1|"]
    lengths, count = dice.choice([(1, 2), (1, 12), (1, 1, 1, 90)]), dice.choice([1, 2, 6, 15])
    labels = [" ".join(dice.choices(words, k=dice.choice(lengths))) for _ in range(count)]
    lines = ",".join([*"0" * count, *(str(n + 1) for n in range(count))])
    stage = Stage(
        f"|tail,Mira|Well?|prompt,map,0,{count},{lines}|",
        size,
        {"script": ["Done.", *labels], "language": dice.choice(["en", "en", "ar"])},
        theme=Theme(pixel=dice.random() < 0.5, choices=place),
        rect=rect,
        text_size=em,
    )
    for _ in range(4):
        assert_fits(stage)
        stage.controls.scroll(dice.randrange(len(labels)) - stage.selected)
        stage.wait(dice.uniform(0, 20))


def test_the_list_scrolls_no_more_than_it_must():
    stage = Stage(asking(MANY), **SMALL)
    shown = len(stage.painter.option_rects)
    stage.press(*["down"] * (shown - 1))
    assert list(stage.painter.option_rects) == list(range(shown))
    stage.press("down", "down", "up", "up")
    assert list(stage.painter.option_rects) == list(range(2, shown + 2))


def test_a_hidden_list_comes_back_scrolled_as_it_was():
    stage = Stage(asking(MANY), **SMALL)
    shown = len(stage.painter.option_rects)
    stage.press(*["down"] * (shown + 1), "up", "up")
    for is_hidden in (True, False):
        stage.controls.hidden = is_hidden
        stage.draw()
    assert list(stage.painter.option_rects) == list(range(2, shown + 2))


def test_the_wheel_scrolls_the_list_and_the_mouse_does_not():
    stage = Stage(asking(TWO_LINES + SHORT * 3))
    frame = stage.painter.choices.rect
    for _ in range(9):
        stage.controls.scroll(1)
        stage.draw()
    rects = dict(stage.painter.option_rects)
    assert max(rects) == 9 and min(rects) > 0
    for y in range(frame.y, frame.bottom, 7):
        stage.controls.point(stage.painter.option_at(frame.x + frame.width // 2, y))
        stage.draw()
        assert (stage.painter.option_rects, stage.painter.choices.rect) == (rects, frame)


def test_option_at_is_exact():
    stage = Stage(asking(SHORT[:3]), **SMALL)
    at = stage.painter.option_at
    for index, rect in stage.painter.option_rects.items():
        assert at(rect.x, rect.y) == at(rect.right - 1, rect.bottom - 1) == index
        assert at(rect.x - 1, rect.y) is at(rect.right, rect.y) is None
        assert index not in (at(rect.x, rect.y - 1), at(rect.x, rect.bottom))
    stage.controls.hidden = True
    assert stage.draw() == [] and at(rect.x, rect.y) is None


def test_an_arrow_points_to_each_side_that_has_more():
    def arrows():
        rows, image = list(stage.painter.option_rects.values()), stage.picture()
        x, top, bottom = rows[0].right, rows[0].y, rows[-1].bottom
        ends = (x, top, x + 10, top + 6), (x, bottom - 6, x + 10, bottom)
        return [ACCENT in colors(image.crop(end)) for end in ends]

    stage = Stage(asking(MANY), **SMALL)
    assert arrows() == [False, True]
    stage.press(*["down"] * 20)
    assert arrows() == [True, True]
    stage.press(*["down"] * 19)
    assert arrows() == [True, False]


def test_an_option_taller_than_the_screen_turns_its_pages():
    options = {"script": ["Done.", "word " * 120 + "|icon,heart|"]}
    stage = Stage("|prompt,map,0,2,0,0,1,@No|", options=options, seconds=2, **SMALL)
    seen = []
    for _ in range(20):
        seen.append((240, 70, 90, 255) in colors(stage.picture()))
        stage.wait(4)
    assert any(seen) and not seen[0]


@pytest.mark.parametrize("place", [None, "above", "below", "left", "right", "center"])
@pytest.mark.parametrize("rect", [(4, 124, 312, 52), (4, 30, 312, 52), (100, 60, 216, 52)])
def test_the_list_covers_no_box_name_or_portrait(place, rect):
    bust = Image.new("RGBA", (30, 72))
    bust.paste("purple", (2, 2, 28, 72))
    theme = Theme(pixel=True, choices=place, characters={"Mira": Character(portraits={"a": bust})})
    stage = Stage(asking(MANY), **{**SMALL, "theme": theme}, rect=rect)
    assert_fits(stage)
    box = list(stage.inked(stage.draw()[: -len(list_blits(stage))]))
    frame = stage.painter.choices.rect
    assert not any(each.colliderect(frame) for each in [Rect(*rect), *box[1:]])


def test_a_box_that_fills_the_screen_has_the_list_below_its_words():
    stage = Stage(asking(SHORT), **SMALL, rect=(0, 0, 320, 180))
    question = stage.inked(stage.draw()[1 : -len(list_blits(stage))])
    assert not any(each.colliderect(stage.painter.choices.rect) for each in question)
    assert len(stage.painter.option_rects) == len(SHORT)


def placed(place, labels=SHORT[:2], question="Well?", language="en"):
    theme, options = Theme(pixel=True, choices=place), {"language": language}
    settings = {"theme": theme, "rect": (120, 200, 400, 66), "text_size": 11}
    return Stage(asking(labels, question), (640, 480), options, **settings)


def test_the_theme_sets_the_place():
    def rect(place):
        return placed(place).painter.choices.rect

    assert rect("above").bottom < 200 and rect("below").y > 266
    assert rect("left").x == 120 and rect("right").right == rect(None).right == 520
    assert rect("center").x == (640 - rect("center").width) // 2
    assert Rect(120, 200, 400, 66).contains(rect("inside"))
    assert rect((10, 20, 100, 90))[:3] == (10, 20, 100)


def test_labels_wrap_to_a_rectangle():
    stage = placed((10, 20, 120, 150), TWO_LINES)
    assert_fits(stage, Rect(10, 20, 120, 150))
    assert stage.painter.option_rects[0].height > 4 * 11


def test_a_list_that_would_hide_text_inside_stands_beside_the_box():
    stage = placed("inside", question="One|line|two|line|three|line|four")
    assert len(stage.controls.dialogue.box.lines) == 4
    assert not Rect(stage.painter.choices.rect).colliderect(stage.painter.drawn_rect)


def test_a_walking_speaker_does_not_move_the_list():
    stage = Stage(asking(SHORT), speakers={"Mira": (100, 300)})
    before = stage.painter.choices.rect
    stage.painter.speakers = {"Mira": (700, 300)}
    stage.draw()
    assert stage.painter.choices.rect == before


@pytest.mark.parametrize("place", [None, "left", "inside"])
def test_a_right_to_left_language_mirrors_the_list(place):
    english, arabic = (placed(place, language=language) for language in ("en", "ar"))
    rect, row = english.painter.choices.rect, arabic.painter.option_rects[0]
    box = english.painter.drawn_rect
    assert arabic.painter.choices.rect[::2] == (box.x + box.right - rect.right, rect.width)
    image = arabic.picture()
    assert ACCENT in colors(image.crop((row.right - 9, row.y, row.right, row.bottom)))
    assert ACCENT not in colors(image.crop((row.x, row.y, row.right - 9, row.bottom)))


def test_options_that_are_not_enabled_are_grey_or_hidden(tmp_path):
    node = story(tmp_path, [True, False, True])
    grey, hidden = (Stage(node, theme=Theme(disabled_options=way)) for way in ("grey", "hide"))
    first, last = grey.painter.option_rects.values()
    assert list(grey.painter.option_rects) == list(hidden.painter.option_rects) == [0, 2]
    between = grey.picture().crop((first.x, first.bottom, first.right, last.y))
    assert 100 < between.convert("L").getextrema()[0] < 200
    assert hidden.painter.option_rects[0].bottom == hidden.painter.option_rects[2].y


def test_the_count_is_of_the_options_that_show(tmp_path):
    def drawn(is_open):
        stage = Stage(story(tmp_path, is_open), theme=Theme(disabled_options="hide"))
        return stage.picture().tobytes()

    assert drawn([True] * 20 + [False] * 9) == drawn([True] * 20) != drawn([True] * 21)


def test_grey_options_at_the_end_come_into_view(tmp_path):
    stage = Stage(story(tmp_path, [True] * 20 + [False] * 2), **SMALL)
    shown = len(stage.painter.option_rects)
    stage.press("up")
    assert max(stage.painter.option_rects) == 19 and len(stage.painter.option_rects) == shown - 2


def test_pixel_mode_has_no_colours_in_between():
    image = Stage(asking(MANY), **SMALL).picture()
    assert colors(image) == PIXEL_PALETTE


def test_labels_move_unless_motion_is_reduced():
    options = {"script": ["Done.", "|wavy|Waving about"]}
    for is_reduced in (False, True):
        stage = Stage("|prompt,map,0,1,0,1|", options=options, reduced_motion=is_reduced)
        before = stage.picture().tobytes()
        stage.wait(0.2)
        assert (stage.picture().tobytes() == before) == is_reduced


def test_a_still_picture_holds_a_long_list():
    few, many = (picture(View.of(Stage(asking(each)).controls)) for each in (SHORT, MANY))
    assert few.height < many.height < 3 * few.height


@pytest.mark.parametrize("size", [(1, 1), (1, 200), (200, 1)])
def test_a_minimised_window_loses_no_choice(size):
    stage = Stage("|minibubble,@Oh,1|" + asking(SHORT), size, seconds=1)
    stage.press("down", "backlog", "backlog")
    stage.size = 960, 540
    stage.wait(0)
    assert stage.selected == 1
    assert_fits(stage)


@pytest.mark.parametrize("top", range(84, 124, 4))
def test_a_cramped_list_covers_the_name_before_the_question(top):
    labels = ["Ask her right away before I lose my courage.", "Buy it.", "Ask later."]
    stage = Stage(asking(labels), **{**SMALL, "text_size": 20}, rect=(4, top, 312, 44))
    for _ in labels:
        question = Rect(stage.painter.drawn_rect._replace(height=28))
        assert not question.colliderect(stage.painter.choices.rect)
        assert stage.selected in stage.painter.option_rects
        stage.press("down")
