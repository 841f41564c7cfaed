import warnings

import pytest
from painting import ARABIC, LONG, Stage, block, colors, where
from PIL import Image

from settext import wrap
from settext.draw import Character, Theme, UnknownExpressionWarning, picture

RECT = (4, 124, 312, 52)
INK, CALM, ANGRY, GOLD = (0, 0, 0), (0, 0, 250), (250, 0, 0), (255, 215, 0)


def theme(side="left", pixel=True, size=(40, 40)):
    portraits = {"calm": block(CALM, *size), "angry": block(ANGRY, *size)}
    mira = Character(color="gold", portraits=portraits, side=side)
    return Theme(pixel=pixel, characters={"Mira": mira, "Odo": Character(name="Odo")})


def figure(width, height):
    image = block(CALM, width, height).convert("RGBA")
    image.putpixel((0, 0), (0, 0, 0, 0))
    return image


@pytest.mark.parametrize("settings", [{"rect": RECT}, {"text_size": 12}, {}])
@pytest.mark.parametrize("pixel", [True, False])
@pytest.mark.parametrize(
    ("side", "options", "is_left"),
    [
        ("left", {}, True),
        ("right", {}, False),
        ("left", {"language": "ar"}, False),
        ("right", {"language": "ar"}, True),
        ("left", {"rules": "game"}, True),
        ("right", {"rules": "game"}, False),
    ],
)
def test_text_stands_beside_the_portrait(side, options, is_left, pixel, settings):
    words = (
        (ARABIC + " ") * 4 if "language" in options else "I am in a big hurry, so do sit down. " * 2
    )
    stage = Stage("|tail,Mira|" + words, (640, 360), options, theme=theme(side, pixel), **settings)
    image = stage.picture()
    face = where(image, CALM)
    text = image.point(lambda value: 0 if value < 30 else 255).crop((0, 0, 640, 360))
    left, _, right, _ = where(text, INK)
    assert face[2] < left if is_left else right < face[0]
    box = stage.painter.drawn_rect
    assert box.x < face[0] and face[2] < box.right and face[3] < box.bottom


def test_expressions_and_the_room_are_kept_while_paging_back():
    stage = Stage(f"|tail,Mira,angry|{LONG[:58]}|next,Odo|{LONG[:58]}", rect=RECT, theme=theme())
    first = stage.picture()
    assert where(first, ANGRY) == (9, 130, 49, 170) and {GOLD} <= colors(first)
    stage.dialogue.confirm()
    second = stage.picture()
    assert not {CALM, ANGRY, GOLD} & colors(second)
    assert where(second, INK)[0] < where(first, INK)[0] - 40
    stage.dialogue.back()
    past = stage.picture()
    assert where(past, ANGRY) == (9, 130, 49, 170)
    assert colors(past.crop((6, 128, 55, 170))) == colors(first.crop((6, 128, 55, 170)))


@pytest.mark.parametrize("pixel", [True, False])
def test_a_tall_figure_stands_on_the_floor(pixel):
    tall = Theme(pixel=pixel, characters={"Mira": Character(portraits={"a": figure(40, 70)})})
    _, top, _, bottom = where(Stage("|tail,Mira|Hi", rect=RECT, theme=tall).picture(), CALM)
    assert bottom - top == 70 and 174 <= bottom <= 175


def test_a_large_plain_picture_is_shrunk_into_a_smooth_box():
    image = Stage("|tail,Mira|Hi", rect=RECT, theme=theme(pixel=False, size=(500, 500))).picture()
    _, top, _, bottom = where(image, CALM)
    assert 124 < top < 134 and 166 < bottom < 176


def test_an_unknown_expression_shows_the_default_with_one_warning():
    stage = Stage("|tail,Mira,sad|A|next,Mira,sad|B|next,Odo,sad|C", rect=RECT, theme=theme())
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        for shows in (True, True, False):
            assert (CALM in colors(stage.picture())) == shows
            stage.dialogue.confirm()
    assert [each.category for each in told] == [UnknownExpressionWarning]
    assert str(told[0].message).startswith("<text>:1:16: Mira has no portrait 'sad'")


def test_a_box_laid_out_with_no_room_has_the_portrait_beside_it():
    image = picture(wrap("|tail,Mira|" + LONG)[0], theme=theme(pixel=False)).convert("RGB")
    assert where(image, CALM)[2] < where(image, INK)[0]


@pytest.mark.parametrize("ending", ["png", "gif"])
def test_render_draws_pixel_art_enlarged(cli, tmp_path, ending):
    block(CALM, 20, 20).save(tmp_path / "calm.png")
    (tmp_path / "theme.toml").write_text("pixel = true\ncharacters.Mira.portraits.a = 'calm.png'")
    output = tmp_path / f"out.{ending}"
    cli(
        "render",
        "--text",
        "|tail,Mira|Hello there",
        "--theme",
        tmp_path / "theme.toml",
        "-o",
        output,
    )
    with Image.open(output) as film:
        film.seek(getattr(film, "n_frames", 1) - 1)
        image = film.convert("RGB")
    left, top, right, bottom = where(image, CALM)
    assert (right - left, bottom - top) == (60, 60) and right < where(image, INK)[0]
    assert len(colors(image)) < 12


@pytest.mark.parametrize("pixel", [True, False])
def test_a_tall_figure_sinks_into_a_box_at_the_top_of_the_screen(pixel):
    art = figure(30, 72)
    art.paste(ANGRY, (5, 0, 25, 20))
    tall = Theme(pixel=pixel, characters={"Mira": Character(portraits={"calm": art})})
    image = Stage("|tail,Mira|Hello.", theme=tall, rect=(4, 2, 312, 52)).picture()
    assert where(image, ANGRY)[1] <= 1 and 48 < where(image, CALM)[3] <= 54


def test_beside_a_portrait_the_tail_shows_only_with_someone_to_point_at():
    def has_tail(speaker, **settings):
        plain = theme().replace(name_plate=False)
        image = Stage(f"|tail,{speaker}|Hello.", theme=plain, rect=RECT, **settings).picture()
        return len(colors(image.crop((0, 0, 320, RECT[1] - 2)))) > 1

    assert has_tail("Odo") and has_tail("Mira", speakers={"Mira": (150, 60)})
    assert not has_tail("Mira")
