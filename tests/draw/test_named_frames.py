"""Frames that have a name, a rectangle of their own, or keep earlier lines."""

from random import Random

import pytest
from catalogs import catalog_of
from painting import LONG, Stage, block, where
from PIL import Image
from support import seeds
from yarn_running import node, script_of

from settext import Dialogue, SetTextError, Wait
from settext.draw import Character, Frame, Theme, UnknownFrameWarning

PAPER, FACE = (250, 200, 120), (9, 9, 200)
RECT = 40, 20, 240, 150
THEME = Theme(
    frames={
        "letter": Frame(PAPER, shape="square", rect=RECT, keeps_lines=True),
        "sign": Frame(PAPER, shape="square", rect=(100, 10, 120, 50)),
        2: Frame(PAPER, shape="square", rect=(10, 10, 150, 100)),
    }
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def staged(text, screen=(480, 270), **settings):
    return Stage(text, screen, **{"theme": THEME, "text_size": 14, **settings})


def letter(body, **settings):
    return staged(script_of(node(body, "Start", "frame: letter"))["Start"], **settings)


def page(stage):
    stage.picture()
    box = stage.dialogue.box
    return [each.prose() for each in (*box.kept, box)]


def pages(stage):
    seen = []
    while (shown := page(stage)) and not stage.dialogue.finished:
        seen.append(shown)
        stage.dialogue.confirm()
    return seen


def is_at(picture, rect):
    x, y, width, height = rect
    sides = zip(where(picture, PAPER), (x, y, x + width, y + height), strict=True)
    return all(abs(drawn - wanted) <= 4 for drawn, wanted in sides)


@pytest.mark.parametrize("pixel", [False, True])
@pytest.mark.parametrize("key", ["letter", "sign", 2])
@pytest.mark.parametrize("language", ["yarn", "settext"])
def test_a_passage_is_laid_out_for_its_frame_and_drawn_there(language, key, pixel):
    story = script_of(f"{LONG} #frame:{key}")["Start"]
    text = story if language == "yarn" else f"|boxstyle,{key}|{LONG}"
    stage, said = staged(text, theme=THEME.replace(pixel=pixel, tail=False)), []
    x, y, width, height = rect = THEME.frames[key].rect
    while (picture := stage.picture()) and not stage.dialogue.finished:
        left, top, right, bottom = where(picture, (0, 0, 0))
        assert is_at(picture, rect)
        assert x < left < right < x + width and y < top < bottom < y + height
        said.append(stage.dialogue.box.prose())
        stage.dialogue.confirm()
    assert " ".join(said) == LONG


def test_a_theme_file_names_frames(tmp_path):
    path = tmp_path / "theme.toml"
    path.write_text("[frames.letter]\nrect = [40, 20, 240, 150]\nkeeps_lines = true\n")
    stage = letter("One.\nTwo.", theme=Theme.load(path))
    assert pages(stage) == [["One."], ["One.", "Two."]]
    path.write_text("[frames.letter]\nrect = [40, 20]\n")
    with pytest.raises(SetTextError, match=r"theme.toml:2.*rect"):
        Theme.load(path)


@pytest.mark.parametrize("theme", [Theme(), Theme(frames={0: Frame(rect=RECT)})])
def test_an_unknown_frame_is_frame_0(theme):
    with pytest.warns(UnknownFrameWarning, match="story.yarn:3:1: the theme has no frame 'leter'"):
        picture = staged(script_of("Hi. #frame:leter\n-> A")["Start"], theme=theme).picture()
    assert picture == staged(script_of("Hi.\n-> A")["Start"], theme=theme).picture()


def test_a_frame_that_changes_in_mid_passage_begins_a_box():
    stage = staged("Look. |boxstyle,sign|Keep out.")
    assert where(stage.picture(), PAPER) is None
    assert pages(stage) == [["Look."], ["Keep out."]]


def test_a_frame_stays_on_a_small_screen_and_shrinks_its_text_to_fit():
    stage = letter(LONG, screen=(200, 100))
    _, _, right, bottom = where(stage.picture(), PAPER)
    assert right < 200 and bottom < 100
    stage = staged("|boxstyle,sign|Hi", (960, 540), text_size=60)
    assert 10 < where(stage.picture(), (0, 0, 0))[3] < 60
    with pytest.raises(SetTextError, match=r"sign.*too small"):
        staged("Hi", theme=Theme(frames={"sign": Frame(rect=(0, 0, 3, 3))})).picture()


def test_a_frame_elsewhere_leaves_the_main_box_as_it_is():
    thick = Frame(image=block(PAPER, 90, 90), borders=40, rect=RECT)
    theme = Theme(frames={"letter": thick})
    assert staged(LONG, theme=theme).picture() == staged(LONG, theme=Theme()).picture()


def test_a_page_fills_and_is_cleared():
    lines = [f"Line {number}." for number in range(9)]
    stage = letter("\n".join(lines))
    seen = pages(stage)
    assert stage.dialogue.box.area.height == 8
    assert seen == [lines[:count] for count in range(1, 9)] + [lines[8:]]
    assert [entry.text for entry in stage.controls.backlog] == lines
    assert len({passage.id for passage in stage.dialogue.history}) == 9


def test_a_tall_passage_starts_a_page_and_another_frame_ends_one():
    tall = f"{LONG} {LONG[:120]}"
    seen = pages(letter(f"A.\n{tall}\nB.\nC. #frame:0\nD.\nE. #bubble\nF."))
    assert [len(each) for each in seen] == [1, 1, 1, 2, 1, 1, 1, 1]
    assert f"{seen[1][0]} {seen[2][0]}" == tall


def test_a_page_of_settext_stays_through_a_pause_and_under_a_prompt():
    stage = staged("|boxstyle,letter|A|next||wait,1|B|next||prompt,0=Yes,0=No|")
    first = where(stage.picture(), (0, 0, 0))
    stage.dialogue.confirm()
    stage.controls.update(0.5)
    assert [each.text for each in stage.dialogue.box.kept] == ["A"]
    assert page(stage) == ["A", "B"]
    stage.dialogue.confirm()
    assert page(stage) == ["A", "B", ""]
    assert where(stage.picture(), (0, 0, 0))[1] == first[1]


def test_no_letter_moves_and_a_new_speaker_is_named():
    names = {"Mira": (120, 0, 0), "Tom": (0, 0, 120)}
    people = {who: Character(color=color) for who, color in names.items()}
    people["Tom"] = people["Tom"]._replace(portraits={"calm": block(FACE, 30, 30)})
    theme = THEME.replace(characters=people, pixel=True)
    stage = letter("Mira: One.\nMira: Two.\nTom: Three.", theme=theme)
    pictures = []
    for _ in range(3):
        pictures.append(stage.picture())
        stage.dialogue.confirm()
    first_row = 0, 0, 480, where(pictures[0], (0, 0, 0))[3]
    assert len({picture.crop(first_row).tobytes() for picture in pictures}) == 1
    assert not where(pictures[1], names["Tom"]) and not where(pictures[2], FACE)
    assert where(pictures[2], names["Tom"])[1] > where(pictures[1], (0, 0, 0))[3]


def test_options_keep_clear_of_a_page():
    stage = letter("One.\nTwo.\n-> Yes\n-> No")
    page(stage)
    stage.dialogue.confirm()
    assert page(stage) == ["One.", "Two."]
    rects = stage.painter.option_rects.values()
    assert len(rects) == 2 and all(rect.y > 170 or rect.x > 280 for rect in rects)


def test_options_on_a_page_that_fills_the_screen_leave_their_question_in_view():
    whole = Theme(frames={"letter": Frame(rect=(0, 0, 480, 270), keeps_lines=True)})
    stage = letter("Rain.\n" * 13 + "Well?\n-> Yes\n-> No", theme=whole)
    while page(stage)[-1] != "Well?":
        stage.dialogue.confirm()
    assert len(page(stage)) == stage.dialogue.box.area.height
    assert stage.painter.choices.rect.bottom < 245 and len(stage.painter.option_rects) == 2


def test_another_language_brings_the_page_back():
    stage = letter("One. #line:one\nTwo. #line:two\nThree.")
    page(stage)
    stage.dialogue.confirm()
    page(stage)
    stage.controls.configure(catalog=catalog_of(("one", "One.", "Eins."), ("two", "Two.", "Zwei.")))
    assert page(stage) == ["Eins.", "Zwei."]


@pytest.mark.parametrize("seed", seeds(12))
def test_saves_reflows_paging_back_and_rollbacks_change_no_picture(seed):
    dice, rows = Random(seed), []
    for number in range(14):
        words = " ".join(LONG.split()[: dice.choice([2, 2, 6, 14, 40])])
        tag = dice.choice(["", "", "", "", "#frame:0", "#frame:sign", "#bubble"])
        rows.append(f"{dice.choice(['', 'Mira: ', 'Tom: '])}{number} {words} {tag}")
        rows += ["-> Yes", "-> No"] * (dice.random() < 0.25)
    calm, stage = letter("\n".join(rows)), letter("\n".join(rows))
    script, before = script_of(node("\n".join(rows), "Start", "frame: letter")), None
    while (wanted := calm.picture()) and not calm.dialogue.finished:
        assert stage.picture() == wanted
        move, dialogue = dice.choice(["save", "size", "back"]), stage.dialogue
        if move == "save":
            stage.dialogue = stage.controls.show(Dialogue.load(dialogue.save(), script=script))
        elif move == "size":
            stage.painter.text_size = 19
            stage.picture()
            stage.painter.text_size = 14
        elif before:
            dialogue.back()
            assert page(stage) == before
            dialogue.confirm()
        if calm.dialogue.wait is Wait.PROMPT:
            stage.picture()
            stage.dialogue.choose(1)
            stage.picture()
            stage.dialogue.rollback()
            assert page(stage) == page(calm)
        else:
            assert stage.picture() == wanted
        before = page(calm)
        for each in calm.dialogue, stage.dialogue:
            each.choose(0) if each.prompt else each.confirm()


def test_render_draws_the_page(cli, tmp_path):
    (tmp_path / "theme.toml").write_text(
        "[frames.letter]\nfill = '#fac878'\nshape = 'square'\nrect = [0, 0, 500, 400]\n"
    )
    script_of("Dear Tom. #frame:letter")
    result = cli("render", "story.yarn", "--theme", "theme.toml", "--scale", "0.5", "-o", "a.png")
    assert result.status == 0, result.err
    left, top, right, bottom = where(Image.open("a.png").convert("RGB"), PAPER)
    assert (right - left, bottom - top) == pytest.approx((250, 200), abs=6)
