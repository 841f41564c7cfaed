import pygame
import pytest
from painting import ARABIC, GROUND, LONG, Stage, block, colors, where
from PIL import Image, ImageChops

from settext import Dialogue, SetTextError
from settext.draw import Frame, Painter, Theme

RECT = (4, 124, 312, 52)
INK, FILL, BORDER, MARK = (0, 0, 0), (255, 250, 240), (74, 52, 38), (200, 0, 200)
PIXEL = Theme(pixel=True)


def nine(*borders):
    """Red corners, blue edges with one white pixel each, and a yellow middle."""
    left, top, right, bottom = borders
    image = block("red", left + 4 + right, top + 4 + bottom)
    image.paste("blue", (left, 0, left + 4, image.height))
    image.paste("blue", (0, top, image.width, top + 4))
    image.paste("yellow", (left, top, left + 4, top + 4))
    image.putpixel((left, 0), (255, 255, 255))
    return image


def test_the_box_fills_its_rectangle_and_the_lines_follow():
    theme = PIXEL.replace(tail=False, line_spacing=1.2, padding=2)
    stage = Stage(LONG, rect=RECT, text_size=10, theme=theme)
    assert where(stage.picture(), BORDER) == (4, 124, 316, 176)
    assert stage.painter.drawn_rect == RECT and len(stage.dialogue.box.lines) == 3
    stage = Stage(LONG, rect=RECT, text_size=16, theme=theme)
    stage.picture()
    assert len(stage.dialogue.box.lines) == 2


@pytest.mark.parametrize("rules", ["fit", "game"])
@pytest.mark.parametrize("pixel", [False, True])
@pytest.mark.parametrize("settings", [{"rect": RECT}, {"text_size": 9}, {"text_size": 40}, {}])
def test_the_box_stays_on_the_screen(settings, pixel, rules):
    stage = Stage(LONG, options={"rules": rules}, theme=Theme(pixel=pixel), **settings)
    assert where(stage.picture(), FILL)
    assert pygame.Rect(0, 0, 320, 180).contains(stage.painter.drawn_rect)


def test_the_games_breaks_stay_in_any_rectangle():
    own = Dialogue(LONG, rules="game")
    own.settle()
    stage = Stage(LONG, options={"rules": "game"}, rect=(0, 0, 150, 170), text_size=30)
    stage.picture()
    assert stage.dialogue.box.text == own.box.text and stage.painter.em < 10


@pytest.mark.parametrize("language", ["en", "ar"])
@pytest.mark.parametrize("padding", [None, 0, (9, 3)])
@pytest.mark.parametrize("size", [8, 13])
def test_text_keeps_off_the_borders_the_plate_and_the_mark(size, padding, language):
    theme = PIXEL.replace(
        frames={0: Frame(image=nine(5, 3, 6, 4), borders=(5, 3, 6, 4))},
        more_mark=block(MARK, 9, 30),
        padding=padding,
        line_spacing=1.25,
    )
    text = "|tail,Mira|" + ("Hgm " if language == "en" else "سم ") * 200
    stage = Stage(text, options={"language": language}, rect=RECT, text_size=size, theme=theme)
    image = stage.picture()
    left, top, right, bottom = where(image, INK)
    assert left >= 4 + 5 and right <= 316 - 6 and top >= 124 + 3 and bottom <= 176 - 4
    assert right - left > 240
    mark = where(image, MARK)
    assert mark[0] > right if language == "en" else mark[2] < left
    assert colors(image.crop((left, top, right, bottom))) == {INK, (255, 255, 0)}


@pytest.mark.parametrize(
    "change",
    [
        {"text_size": 16},
        {"rect": (4, 124, 120, 52)},
        {"theme": PIXEL.replace(padding=(90, 2))},
        {"theme": PIXEL.replace(line_spacing=3)},
        {"theme": Theme()},
    ],
)
def test_a_change_lays_the_text_out_again_at_the_same_letter(change):
    stage = Stage(LONG, rect=RECT, text_size=10, theme=PIXEL)
    stage.controls.update(0.3)
    typed, area = stage.dialogue.box.prose(), stage.dialogue.box.area
    for name, value in change.items():
        setattr(stage.painter, name, value)
    stage.controls.update(0)
    assert stage.dialogue.box.area != area and stage.dialogue.box.prose() == typed != ""
    fresh = Stage(LONG, **{"rect": RECT, "text_size": 10, "theme": PIXEL} | change)
    assert stage.dialogue.box.area == fresh.dialogue.box.area


def test_a_dialogue_gets_its_own_area_back():
    stage = Stage(LONG, options={"width": 7, "height": 2}, rect=RECT, theme=PIXEL)
    stage.painter.rect = stage.painter.theme = None
    stage.picture()
    assert stage.dialogue.box.area == Dialogue(LONG, width=7, height=2).box.area


def test_dialogues_to_come_are_fitted_before_they_type():
    stage = Stage("A", rect=RECT, text_size=10)
    assert stage.controls.show(LONG).box.area == stage.dialogue.box.area
    assert stage.dialogue.box.area.width > 15


@pytest.mark.parametrize("rect", [(0, 0, 300, 12), (0, 0, 20, 100)])
def test_a_rectangle_too_small_for_a_line(rect):
    with pytest.raises(SetTextError, match=r"rect is \d+ by \d+ pixels, and one line .* needs"):
        Stage("Hello", rect=rect, text_size=12)


@pytest.mark.parametrize(
    "settings",
    [
        {"rect": (1, 2)},
        {"rect": (0, 0, -5, 5)},
        {"text_size": "8"},
        {"text_size": 0},
        {"scale": -1},
        {"position": 4},
        {"theme": "theme.toml"},
        {"speakers": [(1, 2)]},
    ],
)
def test_a_wrong_setting_is_refused_by_its_name(settings):
    with pytest.raises(SetTextError, match=f"^{min(settings)} must be"):
        Painter(lambda image: image, **settings)


@pytest.mark.parametrize("size", [8, 16])
@pytest.mark.parametrize("style", [0, 1, 2])
def test_pixel_art_has_no_colours_in_between(style, size):
    theme = PIXEL.replace(more_mark=False)
    stage = Stage(f"|boxstyle,{style}||tail,Mira|{LONG}", rect=RECT, text_size=size, theme=theme)
    assert colors(stage.picture()) == {GROUND, INK, FILL, BORDER}


@pytest.mark.parametrize("tiled", [True, False])
def test_a_nine_slice_keeps_its_borders(tiled):
    frame = Frame(image=nine(5, 3, 3, 4), borders=(5, 3, 3, 4), tiled=tiled)
    theme = PIXEL.replace(frames={0: frame}, name_plate=False, more_mark=False, tail=False)
    image = Stage("|tail,Mira|Hi", rect=RECT, theme=theme).picture()
    assert where(image, (255, 255, 0)) == (9, 127, 313, 172)
    assert len(colors(image)) == 6
    top = [x for x in range(320) if image.getpixel((x, 124)) == (255, 255, 255)]
    assert top == list(range(9, 313, 4) if tiled else range(9, 9 + 76))


def test_pictures_replace_the_tail_and_the_plate():
    frame = Frame(image=nine(2, 2, 2, 2), borders=2, tail=block(MARK, 7, 9))
    theme = PIXEL.replace(frames={0: frame}, name_frame=Frame(image=block("cyan", 3, 3)))
    speakers = {"Mira": (200, 40)}
    image = Stage("|tail,Mira|Hi", rect=RECT, theme=theme, speakers=speakers).picture()
    assert where(image, MARK) == (197, 117, 204, 126) and where(image, (0, 255, 255))
    bare = theme.replace(tail=False, name_plate=False)
    image = Stage("|tail,Mira|Hi", rect=RECT, theme=bare).picture()
    assert colors(image.crop((0, 0, 320, 124))) == {GROUND}


def tip(image, top, bottom):
    left, _, right, _ = where(image.crop((0, top, 320, bottom)), BORDER)
    return (left + right) / 2


def test_the_tail_points_at_whoever_speaks():
    places = {"Mira": (60, 10), "Odo": (250, 170)}
    theme = PIXEL.replace(name_plate=False)
    stage = Stage(
        "|tail,Mira|A|next,Odo|B", rect=(4, 60, 312, 52), theme=theme, speakers=places.get
    )
    assert abs(tip(stage.picture(), 0, 56) - 60) < 3
    stage.dialogue.confirm()
    assert abs(tip(stage.picture(), 116, 180) - 250) < 3


def test_a_plate_at_the_top_of_the_screen_hangs_below():
    theme = PIXEL.replace(name_frame=Frame(image=block("cyan", 3, 3)))
    image = Stage("|tail,Mira|Hi", rect=(4, 0, 312, 52), theme=theme).picture()
    assert where(image, (0, 255, 255))[1] > 40


def test_a_long_name_is_cut_to_the_box():
    theme = PIXEL.replace(names={"Mira": "Mira " * 40}, name_frame=Frame(image=block("cyan", 3, 3)))
    left, _, right, _ = where(
        Stage("|tail,Mira|Hi", rect=RECT, theme=theme).picture(), (0, 255, 255)
    )
    assert left > 4 and 150 < right < 316


def test_right_to_left_mirrors_all_but_the_letters():
    def art(language):
        clear = "#0000"
        plate = Frame(image=block("cyan", 3, 3), ink=clear)
        theme = PIXEL.replace(colors={0: clear}, name_frame=plate, more_mark=block(MARK, 5, 5))
        theme = theme.replace(line_spacing=1.3)
        text = "|tail,Mira|" + (ARABIC if language == "ar" else "Hello")
        return Stage(text, options={"language": language}, rect=RECT, theme=theme).picture()

    english, arabic = art("en"), art("ar").transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    for color in (MARK, (0, 255, 255)):
        assert where(english, color) and where(english, color) == where(arabic, color)
    assert tip(english, 0, 123) == tip(arabic, 0, 123)


def test_marks_show_auto_advance_and_skipping():
    stage = Stage("Hello|next|there", rect=RECT, theme=PIXEL)
    plain = stage.picture()

    def marks():
        image = Image.new("RGBA", stage.screen, GROUND)
        for stamp, at in stage.painter.draw(stage.controls, stage.screen):
            image.alpha_composite(stamp, at)
        return ImageChops.difference(plain, image.convert("RGB")).getbbox()

    stage.controls.auto_advance = True
    auto = marks()
    stage.controls.skipping = True
    assert 250 < marks()[0] < auto[0] and auto[3] < 130


def test_a_frame_that_stands_still_makes_no_pictures():
    stage = Stage("|tail,Mira||wavy|Hello", rect=RECT, speakers={"Mira": (50, 9)})
    stage.picture()
    first, second = (stage.painter.draw(stage.controls, stage.screen) for _ in range(2))
    assert [id(stamp) for stamp, _ in first] == [id(stamp) for stamp, _ in second]


def test_padding_counts_from_the_outer_thirds_of_an_image_without_borders():
    theme = Theme(frames={0: Frame(image=nine(4, 4, 4, 4))}, padding=0)
    image = Stage(LONG, rect=(4, 80, 312, 96), text_size=20, theme=theme).picture()
    left, top, _, bottom = where(image, INK)
    assert left >= 24 and top >= 100 and bottom <= 156


def test_the_controls_follow_the_painters_theme():
    heard = []
    stage = Stage(LONG, theme=Theme(bleep=lambda: heard.append("first")))
    stage.controls.update(0.2)
    stage.painter.theme = Theme(bleep=lambda: heard.append("second"))
    stage.controls.update(0.2)
    assert heard == ["first", "second"]


def test_options_with_no_words_before_them_have_no_empty_box():
    def has_box(text):
        stage = Stage(text + "|prompt,0=Yes,0=No|", rect=RECT, theme=PIXEL)
        image = stage.picture()
        assert len(stage.painter.option_rects) == 2
        return image.getpixel((20, 170)) == FILL

    assert has_box("Well?") and has_box("|tail,Mira|") and not has_box("")


def test_lines_close_up_a_little_to_fill_the_rectangle():
    def area(theme):
        return Stage(LONG, rect=RECT, text_size=12, theme=theme).dialogue.box.area

    assert (area(PIXEL).height, area(PIXEL).leading * 12) == (3, 15)
    assert area(PIXEL.replace(line_spacing=1.3)).height == 2


def test_a_nine_slice_bends_its_own_border_into_a_tail():
    theme = PIXEL.replace(frames={0: Frame(image=nine(2, 2, 2, 2), borders=2)}, name_plate=False)
    stage = Stage("|tail,Mira|Hi", rect=RECT, theme=theme, speakers={"Mira": (200, 40)})
    column = [stage.picture().getpixel((200, y)) for y in range(117, 128)]
    assert column == [GROUND] + [(0, 0, 255)] * 2 + [(255, 255, 0)] * 8


@pytest.mark.parametrize("effects", ["", "|wavy|", "|wavy||rainbow|", "|shaky|"])
def test_kept_frames_are_those_of_a_new_painter(effects):
    def drawn(painter):
        return [(each.tobytes(), at) for each, at in painter.draw(stage.controls, stage.screen)]

    stage = Stage(effects + "Hi you", rect=RECT, theme=PIXEL)
    stage.painter.reduced_motion = False
    for _ in range(30):
        stage.controls.update(0.13)
        assert drawn(stage.painter) == drawn(Painter(lambda it: it, rect=RECT, theme=PIXEL))
