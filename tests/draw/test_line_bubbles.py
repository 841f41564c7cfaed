"""A story's line that is tagged `#bubble` shows at its speaker, in place of the box."""

import pytest
from painting import GROUND, LONG, Stage, colors, where
from yarn_running import script_of

from settext import Controls, Dialogue, Wait, wrap
from settext.draw import Theme, picture

FILL, ACCENT, INK = (255, 250, 240), (232, 135, 43), (0, 0, 0)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def story(body):
    return script_of(body)["Start"]


def test_a_host_finds_it_among_the_bubbles_as_it_types():
    bleeps, said = [], []
    line = story("Mira: Over here. #bubble\nTom: Where?")
    controls = Controls(line, on_bleep=bleeps.append, on_text=said.append)
    dialogue, typed = controls.dialogue, set()
    while dialogue.wait is None:
        assert controls.update(0.01) == []
        [bubble] = dialogue.bubbles
        assert dialogue.box.is_empty and dialogue.box.hidden
        assert bubble.box.text == "Over here."
        typed.add(bubble.typed.text)
    assert {"O", "Over h", "Over here."} < typed and set(bleeps) == {"Mira"}
    controls.update(60)
    assert (dialogue.wait, controls.text) == (Wait.NEXT, "Mira: Over here.")

    dialogue.confirm()
    controls.update(60)
    assert (dialogue.box.text, dialogue.bubbles) == ("Where?", [])
    assert said == ["Mira: Over here.", "Tom: Where?"]
    dialogue.back()
    assert dialogue.box.hidden and controls.text == "Mira: Over here."


def test_paging_back_from_it_and_the_end_take_it_away():
    dialogue = Dialogue(story("Tom: Where?\nMira: Here. #bubble"))
    dialogue.settle()
    dialogue.confirm()
    dialogue.settle()
    dialogue.back()
    assert (dialogue.box.text, dialogue.bubbles) == ("Where?", [])
    dialogue.confirm()
    dialogue.confirm()
    dialogue.settle()
    assert dialogue.finished and dialogue.bubbles == []


def test_it_follows_its_speaker_shows_that_it_waits_and_dims_in_history():
    speakers, theme = {"Mira": (100, 90)}, Theme(pixel=True)
    stage = Stage(story("Mira: Hi. #bubble\nBye."), theme=theme, speakers=speakers)
    left, _, right, bottom = where(stage.picture(), FILL)
    assert left < 100 < right < left + 60 and 80 < bottom <= 90
    assert {ACCENT, INK} < colors(stage.picture())
    speakers["Mira"] = 150, 90
    assert where(stage.picture(), FILL)[0] == left + 50
    stage.dialogue.confirm()
    stage.picture()
    stage.dialogue.back()
    assert where(stage.picture(), FILL)[2] == right + 50 and INK not in colors(stage.picture())


@pytest.mark.parametrize("speakers", [{}, {"Mira": (0, 0)}, {"Mira": (900, 900)}])
@pytest.mark.parametrize("screen", [(160, 90), (120, 300), (640, 360)])
def test_a_long_one_fits_the_screen(screen, speakers):
    stage = Stage(story(f"Mira: {LONG} #bubble"), screen, text_size=12, speakers=speakers)
    said = []
    while (image := stage.picture()) and not stage.dialogue.finished:
        left, top, right, bottom = where(image, FILL)
        assert 0 < left < right < screen[0] and 0 < top < bottom < screen[1]
        said += [bubble.box.prose() for bubble in stage.dialogue.bubbles]
        stage.dialogue.confirm()
    assert " ".join(said) == LONG


@pytest.mark.parametrize("y", range(0, 220, 18))
def test_it_keeps_clear_of_its_speaker(y):
    settings = {"theme": Theme(pixel=True), "text_size": 12, "speakers": {"Mira": (160, y)}}
    stage = Stage(story(f"Mira: {LONG} #bubble"), (320, 240), **settings)
    assert colors(stage.picture().crop((155, y + 4, 165, y + 16))) == {GROUND}


@pytest.mark.parametrize("speakers", [{}, {"Mira": (260, 150)}])
@pytest.mark.parametrize("asked", ["\n-> Yes\n-> No", " #input:name"])
def test_a_prompt_leaves_it_in_view(asked, speakers):
    stage = Stage(story(f"Mira: Well? #bubble{asked}"), speakers=speakers)
    stage.picture()
    [a], b = stage.painter.bubbles.rects, stage.painter.choices.rect
    assert stage.dialogue.prompt and stage.controls.text.count("Well?") == 1
    assert a.bottom <= b.y or b.bottom <= a.y or a.right <= b.x or b.right <= a.x


def test_wrap_pictures_and_play_show_it(cli):
    [box] = wrap(story("Mira: Hi. #bubble"))
    assert box.text == "Hi." and box.look.in_bubble
    small, whole = (picture(each, background=GROUND) for each in (box, wrap("Hi.")[0]))
    assert small.width < whole.width / 2 and INK in colors(small.convert("RGB"))
    printed = cli("play", "story.yarn").out
    assert "Mira: (in a bubble)\n  Hi." in printed and printed.count("Hi.") == 1
