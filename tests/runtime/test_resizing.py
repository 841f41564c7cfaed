"""A player who changes the text size reads all of the text, once, with each effect once."""

import random

import pytest
from painting import with_portraits
from support import seeds, settled

from settext import Cells, Controls, Dialogue, Script, Wait
from settext.draw import Painter

TEXT = "One two. Three four. Five six."
LARGE, SMALL = {"width": 40, "height": 2}, {"width": 12, "height": 1}
PLAIN, PORTRAITS = with_portraits().theme, with_portraits(Mira=(4, 0), Odo=(0, 3)).theme


def large(text, *keys, **options):
    return settled(text, *keys, font=Cells(), **LARGE, **options)


def pages(dialogue):
    """Confirm each full box, and return what showed up to the script's own wait."""
    shown = [dialogue.box.text]
    while dialogue.wait is Wait.PAGE:
        dialogue.confirm()
        assert dialogue.settle() == []
        shown.append(dialogue.box.text)
    return shown


@pytest.fixture(params=["settext", "yarn"])
def asking(request, tmp_path):
    if request.param == "settext":
        return Script([f"{TEXT}|prompt,yesno,1,1|", "Done."])[0]
    path = tmp_path / "ask.yarn"
    path.write_text(f"title: Start\n---\n{TEXT}\n-> Yes\n-> No\nDone.\n===\n")
    return Script.load(path)["Start"]


def test_what_no_longer_fits_comes_in_further_boxes():
    dialogue = large("One two. |sound,a|Three |money,1|four. Five six.|next|Seven.")
    dialogue.configure(**SMALL)
    assert not dialogue.can_back
    assert pages(dialogue) == ["One two.", "Three four.", "Five six."]
    assert (dialogue.wait, dialogue.state.money) == (Wait.NEXT, 1)


def test_shrinking_in_mid_sentence_waits_and_then_types_on():
    dialogue = Dialogue(TEXT, font=Cells(), **LARGE)
    while not dialogue.box.text.endswith("Thr"):
        dialogue.update(0.01)
    dialogue.configure(**SMALL)
    dialogue.update(9)
    assert (dialogue.box.text, dialogue.wait) == ("One two.", Wait.PAGE)
    dialogue.confirm()
    assert (dialogue.box.text, dialogue.wait) == ("Thre", None)


def test_what_was_confirmed_is_not_asked_for_again():
    dialogue = large("One two.|break| Three four. Five six.", "confirm")
    dialogue.configure(**SMALL)
    assert pages(dialogue) == ["Three four.", "Five six."]


def test_shrinking_and_growing_comes_back_to_the_same_box(asking):
    dialogue = large(asking)
    controls = Controls(dialogue)
    controls.point(1)  # A prompt that counted as new would start at its first option again.
    before = dialogue.box, dialogue.prompt.options, controls.text
    dialogue.configure(**SMALL)
    dialogue.confirm()
    dialogue.configure(**LARGE)
    assert (
        dialogue.box,
        dialogue.prompt.options,
        controls.text,
    ) == before and "(2 / 2)" in controls.text


def test_a_prompt_makes_way_for_its_question(asking):
    dialogue = large(asking)
    dialogue.configure(**SMALL)
    assert dialogue.prompt is None
    assert pages(dialogue) == ["One two.", "Three four.", "Five six."]
    assert dialogue.prompt.options == ["Yes", "No"]


def test_a_host_may_still_answer_that_prompt(asking):
    dialogue = large(asking)
    dialogue.configure(**SMALL)
    dialogue.choose(0)
    dialogue.settle()
    assert (dialogue.box.text, dialogue.history[0].text) == ("Done.", TEXT)


def test_a_hold_can_be_ended_and_the_text_still_waits():
    dialogue = large(f"{TEXT}|movewait,1| Seven.", handles=["movewait"])
    dialogue.configure(**SMALL)
    assert (dialogue.held.command, dialogue.box.text) == ("movewait", "One two.")
    dialogue.resume()
    dialogue.configure(width=11)
    assert (dialogue.settle(), dialogue.held) == ([], None)
    assert pages(dialogue) == ["One two.", "Three four.", "Five six.", "Seven."]


@pytest.mark.parametrize("ending", ["|blank|Seven.", "|end|"])
def test_the_time_for_reading_a_timed_box_is_kept_for_its_last_part(ending):
    dialogue = Dialogue(f"|spd,0|One two. Three four.|wait,3|{ending}", font=Cells(), **LARGE)
    dialogue.update(1)
    dialogue.configure(**SMALL)
    dialogue.update(60)
    dialogue = Dialogue.load(dialogue.save(), height=1)
    assert dialogue.box.text == "One two."
    dialogue.confirm()
    dialogue.update(1.9)
    assert (dialogue.box.text, dialogue.finished) == ("Three four.", False)
    dialogue.update(0.2)
    assert dialogue.finished or dialogue.box.text == "Seven."


def test_a_finished_dialogue_stays_finished():
    dialogue = large(f"{TEXT}|end|")
    dialogue.configure(**SMALL)
    assert dialogue.finished


def test_shrinking_in_history_keeps_the_live_text_for_later():
    dialogue = large(f"Zero.|next|{TEXT}", "confirm", "back")
    dialogue.configure(**SMALL)
    assert (dialogue.box.text, dialogue.history_position) == ("Zero.", (1, 2))
    dialogue.confirm()
    assert pages(dialogue) == ["One two.", "Three four.", "Five six."]


def test_each_part_keeps_its_own_speaker():
    dialogue = large("|tail,Mira|One two. |tail,Odo|Three four.")
    dialogue.configure(**SMALL)
    assert (dialogue.box.speaker, dialogue.box.text) == ("Mira", "One two.")


def test_a_save_opens_in_a_smaller_box_at_the_first_unconfirmed_word(asking):
    dialogue = Dialogue.load(large(asking).save(), script=asking.script, **SMALL)
    assert dialogue.box.text == "One two."
    dialogue.confirm()
    dialogue = Dialogue.load(dialogue.save(), script=asking.script)
    assert pages(dialogue) == ["Three four.", "Five six."]


def fit_into(dialogue, width, height, theme=PLAIN):
    """Have a painter give a dialogue a box of so many cells and lines."""
    rect = 0, 0, 6 * width + 4, 12 * height + 4
    theme = theme.replace(line_spacing=1, more_mark=False)
    Painter(lambda image: image, theme=theme, rect=rect, text_size=12).fitted(dialogue)
    assert (dialogue.box.area.width, dialogue.box.area.height) == (width, height)
    return dialogue


def test_a_save_has_the_dialogues_own_size_and_not_that_of_a_box(asking):
    dialogue = settled(asking, font=Cells(), width=40)
    fit_into(dialogue, 20, 2)
    fit_into(dialogue, **SMALL)
    loaded = Dialogue.load(dialogue.save(), script=asking.script)
    assert (loaded.box.text, loaded.box.area.height, loaded.wait) == (TEXT, 3, Wait.PROMPT)
    dialogue.configure(height=2)
    area = Dialogue.load(dialogue.save(), script=asking.script).box.area
    assert (area.width, area.height) == (40, 2)


@pytest.mark.parametrize("seed", seeds(150))
def test_every_word_is_on_screen_at_a_confirm_whatever_the_player_changes(seed):
    dice = random.Random(seed)
    words = [f"w{number:02}" for number in range(30)]
    between = [*" " * 9, ". ", " |next|", "|break| ", " |blank|", "|line|", " |sound,a|"]
    between += [" |tail,Mira|", " |tail,Odo|"]
    text = "".join(word + dice.choice(between) for word in words)
    dialogue = Dialogue(text, font=Cells(), **LARGE)
    confirmed, events = set(), []
    while not dialogue.finished:
        chance = dice.random()
        size = {"width": dice.randint(9, 40), "height": dice.randint(1, 3)}
        theme = dice.choice([PLAIN, PORTRAITS])
        if chance < 0.3:
            fit_into(dialogue, **size, theme=theme)
        elif chance < 0.35:
            dialogue = fit_into(Dialogue.load(dialogue.save(), **size), **size, theme=theme)
        elif chance < 0.45:
            dialogue.back()
        elif chance < 0.7:
            if dialogue.wait and not dialogue.in_history:
                confirmed.update(dialogue.box.text.replace(".", "").split())
            dialogue.confirm()
        else:
            events += dialogue.update(dice.random())
        left, right = dialogue.box.area.sides_for(dialogue.box.speaker)
        for line in filter(lambda line: line.text, dialogue.box.lines):
            assert left <= line.x <= dialogue.box.area.width - right - line.width
    events += dialogue.update(0)
    assert confirmed >= set(words)
    assert len(events) == text.count("|sound,a|")


@pytest.mark.parametrize("key", [None, "confirm"])
def test_the_history_comes_back_after_a_width_at_which_all_was_one_box(key):
    text = "The mill has stopped. We need a new wheel.|next|Go on then, and fetch one for us."
    dialogue = settled(text, "confirm", "back", font="cells", width=14, height=2)
    assert (dialogue.box.text, dialogue.in_history) == ("The mill has\nstopped.", True)
    dialogue.configure(width=80)
    assert not dialogue.in_history
    if key:
        dialogue.confirm()
        dialogue.settle()
    dialogue.configure(width=14)
    assert (dialogue.box.text == "The mill has\nstopped.") == dialogue.in_history == (not key)
