"""The controls that all faces share: the backlog, the pace, prompts, entry and bleeps."""

import json
import re

import pytest
from catalogs import catalog_of

from settext import Controls, Dialogue, Script, SetTextError, State
from settext.draw import Character, Theme

SHOP = [
    "|tail,Mira|Hello there.|next,Odo|Buy it?|prompt,map,0,2,1,2,@Buy,@Leave,$1|",
    "Sold.|prompt,map,0,2,2,2,@Again,@Enough|",
    "Bye.",
]
STORY = """title: Start
---
Mira: Hello there. #line:0
Odo: Buy it? #line:1
-> Buy #line:2
    Odo: Sold. #line:3
-> Leave
Odo: Bye.
===
"""
WORDS = {"Hello there.": "Hallo.", "Buy it?": "Kaufen?", "Buy": "Ja", "Sold.": "Verkauft."}
GERMAN = catalog_of(*((f"line:{at}", *pair) for at, pair in enumerate(WORDS.items())))
LONG = "One two three. Four five six. Seven eight."
NARROW = {"font": "cells", "width": 15, "height": 1}


@pytest.fixture(params=["settext", "game", "yarn"])
def shop(request, tmp_path):
    """A line to show, and the options that it needs."""
    if request.param != "yarn":
        return Script(SHOP)[0], {"rules": "game" if request.param == "game" else "fit"}
    (tmp_path / "a.yarn").write_text(STORY, "utf-8")
    return Script.load(tmp_path / "a.yarn")["Start"], {}


def run(controls, seconds, rate=60):
    for _ in range(round(seconds * rate)):
        controls.update(1 / rate)
    return controls


def tap(controls, *actions):
    for action in (None, *actions):
        if action:
            controls.press(action)
            controls.release(action)
        controls.update(5)
    return controls


def log(controls):
    return [entry.text for entry in controls.backlog]


# The backlog.


def test_the_backlog_has_speakers_and_choices_across_conversations(shop):
    controls = tap(Controls(shop[0], **shop[1]), "confirm", "confirm")
    controls.show("A sign.")
    assert log(tap(controls)) == ["Hello there.", "Buy it?", "Buy", "Sold.", "A sign."]
    backlog = controls.backlog
    assert [each.passage.speaker for each in backlog[:2]] == ["Mira", "Odo"]
    assert [backlog[at] for at in range(len(backlog))] == list(backlog)
    assert (backlog[2].kind, backlog[-1].kind) == ("chosen", "said")


def test_what_the_host_does_directly_is_in_the_backlog():
    controls = Controls(script=["Hi |string,0|."])
    dialogue = controls.show("One.|next|Who?|letterprompt,0,0,@Name,5|")
    dialogue.settle()
    dialogue.confirm()
    dialogue.settle()
    dialogue.enter("P|p")
    dialogue.settle()
    assert log(controls) == ["One.", "Who?", "P|p", "Hi P|p."]


def test_the_backlog_never_runs_ahead_of_typing():
    controls = Controls(LONG + "|break| Secret.", **NARROW)
    assert log(controls) == []
    controls.update(0.03)
    assert log(controls) == ["On"]
    assert log(tap(controls))[0].strip() == "One two three."
    assert log(tap(controls, "confirm", "confirm", "confirm"))[0].strip() == LONG
    controls.show("Next.")
    assert [each.strip() for each in log(tap(controls))] == [LONG, "Next."]


@pytest.mark.parametrize("rules", ["fit", "game"])
def test_going_back_and_configuring_repeat_nothing(rules):
    controls = tap(Controls(f"A.|next|{LONG}|next|C.", rules=rules), "confirm", "back")
    for width in (3, 20, 3, 20):
        controls.configure(width=width)
        tap(controls, "back")
    while controls.active:
        tap(controls, "confirm")
    assert ["".join(each.split()) for each in log(controls)] == ["A.", LONG.replace(" ", ""), "C."]


def test_a_switch_of_language_takes_the_current_conversation_along(shop):
    controls = tap(Controls("Hello there.", **shop[1]))
    controls.show(shop[0])
    tap(controls, "confirm", "confirm")
    controls.configure(catalog=GERMAN)
    assert log(tap(controls)) == ["Hello there.", "Hallo.", "Kaufen?", "Ja", "Verkauft."]
    assert [each.language for each in controls.backlog[:2]] == ["en", "de"]


def test_a_loaded_dialogue_is_in_the_backlog_once_and_brings_its_state(shop):
    line, options = shop
    controls = tap(Controls("A sign.", **options))
    controls.show(line)
    saved = tap(controls, "confirm").dialogue.save()
    tap(controls, "confirm")
    for _ in range(2):
        loaded = controls.show(Dialogue.load(saved, script=line.script))
        assert log(tap(controls)) == ["A sign.", "Hello there.", "Buy it?"]
    assert controls.state is loaded.state


def test_a_dialogue_that_is_no_save_leaves_the_state():
    state = State()
    assert Controls(Dialogue("Hi"), state=state).state is state


def test_the_backlog_has_a_passage_that_pauses_between_its_boxes():
    controls = Controls("One two three. |fwait,1|Four five six.", **NARROW)
    controls.update(5)
    controls.press("confirm")
    assert controls.dialogue.box.text == ""
    for each in controls, Controls(Dialogue.load(controls.dialogue.save())):
        assert [entry.text.strip() for entry in each.backlog] == ["One two three."]


def test_the_backlog_is_bounded():
    controls = tap(Controls("|next|".join("abcdef"), backlog_size=3), *["confirm"] * 5)
    assert log(controls) == ["d", "e", "f"] and controls.backlog[0].text == "d"
    with pytest.raises(IndexError):
        controls.backlog[3]


def test_an_open_backlog_stops_the_dialogue_and_takes_the_keys():
    controls = run(Controls(LONG, auto_advance=True), 0.1)
    shown = controls.text
    controls.press("backlog")
    tap(controls, "up", "up", "down", "back")
    assert (controls.text, controls.backlog.scroll) == (shown, controls.backlog.page)
    controls.press("skip")
    assert not controls.backlog.is_open and controls.text == shown


def test_the_host_opens_the_backlog_between_conversations():
    controls = tap(Controls("Bye."), "confirm")
    assert not controls.active and not controls.press("backlog")
    controls.backlog.open()
    assert controls.active and log(controls) == ["Bye."]
    assert controls.press("confirm") and not controls.active


@pytest.mark.parametrize(
    ("command", "opens"), [("lockbacktrack", False), ("end", True), ("end||lockbacktrack", False)]
)
def test_lockbacktrack_keeps_the_player_out_of_the_backlog(command, opens):
    controls = tap(Controls(f"|{command}|A.|next|B."), "backlog")
    assert controls.backlog.is_open == opens


# The pace.


def seconds_shown(text, rate=60, **options):
    controls, frames = Controls(text, auto_advance=True, **options), 0
    while controls.active:
        controls.update(1 / rate)
        frames += 1
    return frames / rate


def test_auto_advance_does_not_depend_on_the_frame_rate():
    times = [seconds_shown("|next|".join(["Hello."] * 20), rate) for rate in (2, 30, 144)]
    assert max(times) - min(times) <= 0.5 and min(times) > 20


def test_auto_advance_gives_time_by_length_script_and_factor():
    short, long = seconds_shown("|spd,0|abcd"), seconds_shown("|spd,0|" + "abcd " * 10)
    assert long > short + 1.5
    assert seconds_shown("|spd,0|abcd", auto_speed=2) == pytest.approx(short / 2, abs=0.02)
    assert seconds_shown("|spd,0|水車小屋", font="cells") > short + 0.3


def test_auto_advance_waits_at_prompts_holds_and_in_history():
    controls = Controls(
        "A.|next|B.|battle,1|C.|prompt,yesno,0,0|", script=["D."], handles=["battle"]
    )
    tap(controls).auto_advance = True
    run(controls, 0.5)
    assert controls.text == "A."
    controls.update(100)
    assert controls.dialogue.held
    controls.dialogue.resume()
    controls.update(100)
    assert controls.dialogue.prompt
    controls.press("back")
    controls.update(100)
    assert controls.text == "A."


def test_skipping_stops_at_unread_text_and_stays_stopped():
    script = Script(["One.|next|Two.|next|Three.|next|Four."])
    stored = json.dumps(sorted(tap(Controls(script[0]), "confirm").read))
    controls = Controls(script[0], read=json.loads(stored))
    controls.press("skip_read")
    run(controls, 0.25)
    assert controls.text in ("T", "Th", "Thr", "Thre") and not controls.skipping
    controls.press("skip_read", repeat=True)
    assert run(controls, 5).text == "Three."


def test_a_passage_is_read_only_after_its_last_box():
    read = set()
    controls = tap(Controls(LONG, read=read, **NARROW), "confirm")
    assert not read
    tap(controls, "confirm")
    assert read


def test_the_last_passage_is_read_with_no_further_update():
    controls = Controls("Bye.")
    controls.press("confirm")
    controls.press("confirm")
    assert controls.read and not controls.active


def test_skipping_stops_at_a_prompt(shop):
    controls = tap(Controls(shop[0], **shop[1]), "confirm", "confirm")
    controls.show(shop[0])
    controls.skipping = True
    assert run(controls, 0.3).dialogue.prompt and not controls.skipping


@pytest.mark.parametrize(("skip_unread", "then"), [(True, ""), (False, "Three.")])
def test_the_held_skip_key(skip_unread, then):
    line = Script(["One.|next|Two.|next|Three.|next|Four."])[0]
    controls = tap(Controls(line, skip_unread=skip_unread), "confirm")
    controls.show(line)
    controls.press("skip")
    assert run(controls, 4).text == then


def test_a_hidden_dialogue_stands_still():
    controls = run(Controls(LONG), 0.1)
    shown, controls.hidden = controls.text, True
    assert not controls.press("confirm") and run(controls, 1).text == shown


# Prompts.


@pytest.mark.parametrize("action", ["confirm", "skip"])
@pytest.mark.parametrize("per_second", [4, 6, 12])
def test_mashing_never_answers(shop, action, per_second):
    controls = tap(Controls(shop[0], **shop[1]))
    controls.press("confirm")
    for _ in range(5 * per_second):
        run(controls, 1 / per_second)
        controls.press(action)
        controls.release(action)
    assert "Buy (1 / 2)" in controls.text
    run(controls, 0.45).press("confirm")
    assert "Sold." in tap(controls).text


def test_presses_in_one_frame_and_at_a_prompt_that_follows_a_prompt():
    controls = Controls(Script(SHOP)[0])
    for _ in range(9):
        controls.press("confirm")
    assert "Buy (1 / 2)" in controls.text
    for action in ("down", "up", *["confirm"] * 9):
        controls.press(action)
    assert "Again (1 / 2)" in controls.text


@pytest.mark.parametrize("away", ["back", "backlog"])
def test_mashing_on_the_way_back_to_a_prompt_does_not_answer(away):
    controls = tap(Controls(Script(SHOP)[0]), "confirm", "down", away)
    for _ in range(5):
        controls.press("confirm")
    assert "Leave (2 / 2)" in controls.text


def test_a_press_just_as_the_prompt_appears_and_a_repeat():
    controls = Controls(Script(SHOP)[1])
    while not controls.dialogue.prompt:
        controls.update(1 / 60)
    run(controls, 0.2).press("confirm")
    run(controls, 0.6).press("confirm", repeat=True)
    assert controls.dialogue.prompt
    controls.dialogue.choose(0)
    assert tap(controls).text == "Bye."


@pytest.mark.parametrize(("path", "answers"), [([1, 1], False), ([None, 1], True), ([0, 1], True)])
def test_only_a_mouse_that_moves_onto_an_option_has_seen_it(path, answers):
    controls = Controls(Script(SHOP)[1])
    controls.press("confirm")
    for option in path:
        controls.point(option)
    controls.press("confirm")
    assert (controls.dialogue.prompt is None) == answers


def selected(controls):
    return int(re.search(r"\((\d+) / \d+\)$", controls.text)[1]) - 1


def test_a_held_direction_runs_down_a_long_list_and_stops():
    controls = tap(Controls("Q|prompt," + ",".join(["0=a"] * 20) + "|", script=["."]))
    controls.press("down")
    assert selected(run(controls, 0.3)) == 1
    assert 5 < selected(run(controls, 0.6)) < 15
    assert selected(run(controls, 3)) == 19
    controls.press("up")
    controls.release("up")
    assert selected(run(controls, 3)) == 18


@pytest.mark.parametrize(
    "name", ["山田\u3000花", "علی\u200cرضا", "क्\u200dष", "a\u00a0b\u202fc", "Zoe\u0308"]
)
def test_a_name_keeps_its_spelling_and_loses_controls(name):
    controls = tap(Controls("|letterprompt,0,0,@N,9|", script=["|string,0|"], font="cells"))
    controls.type(f"\x1b\n\u202e{name}\t\u2028\ufffc\ud800")
    tap(controls, "confirm")
    assert controls.state.strings[0] == name


def test_digits_of_other_keyboards():
    controls = tap(Controls("|numberprompt,0,3,0,0|", script=["."]))
    controls.type("４x٢")
    assert controls.text.split()[-1] == "42"


# Bleeps, and the host.


def test_each_character_has_a_bleep_and_skipping_has_none(tmp_path):
    heard, path = [], tmp_path / "all.wav"
    path.touch()

    class Sound:
        def play(self):
            heard.append("sound")

    characters = {"A": Character(bleep=Sound()), "B": Character(bleep=lambda: heard.append("call"))}
    theme = Theme(characters=characters, bleep=path)
    controls = Controls(theme=theme)
    controls.play_file = heard.append
    lines = Script([f"|tail,{speaker}|Hello you" for speaker in "ABC"])
    for number in range(3):
        controls.show(lines[number])
        run(controls, 1)
    assert list(dict.fromkeys(heard)) == ["sound", "call", str(path)]
    heard.clear()
    controls.show(lines[0])
    controls.skipping = True
    assert not run(controls, 1).active and not heard


def test_the_host_may_show_another_dialogue_from_within_update():
    said = []

    def say(text):
        said.append(text)
        if text == "One.":
            controls.show("Two.")

    controls = Controls("One.|sound,ding|", on_text=say)
    assert [event.command for event in controls.update(5)] == ["sound"]
    assert log(tap(controls)) == said == ["One.", "Two."]


@pytest.mark.parametrize(
    "wrong",
    [
        *({"state": {}}, {"read": "abc"}, {"read": [1]}, {"backlog_size": -1}, {"width": "9"}),
        *({"auto_speed": 0}, {"on_bleep": "a.wav"}, {"handles": "fight"}, {"theme": "a.toml"}),
    ],
)
def test_a_wrong_value_is_refused_at_once(wrong):
    with pytest.raises(SetTextError, match=next(iter(wrong))):
        Controls(**wrong)


@pytest.mark.parametrize("name", ["text_speed", "auto_speed"])
@pytest.mark.parametrize("wrong", ["fast", None, 0, float("nan")])
def test_a_wrong_speed_is_refused_when_assigned_and_play_goes_on(name, wrong):
    controls = Controls("Hello.")
    with pytest.raises(SetTextError, match=f"{name} must be a number above 0"):
        setattr(controls, name, wrong)
    controls.update(9)
    assert controls.text == "Hello."


@pytest.mark.parametrize("rules", ["fit", "game"])
def test_the_backlog_has_what_the_host_drives_directly_once_and_again_after_loading(rules):
    script = [
        "|tail,Mira|Hi.|next,Odo|Tea?|prompt,yesno,1,1|",
        "Who?|letterprompt,0,2,@Name,5|",
        "Bye.",
    ]
    controls = Controls(script[0], script=script, rules=rules)
    dialogue = controls.dialogue
    for step in (dialogue.confirm, lambda: dialogue.choose(1), lambda: dialogue.enter("Pip")):
        dialogue.settle()
        step()
    dialogue.settle()
    loaded = Controls(Dialogue.load(dialogue.save(), script=script))
    for backlog in (controls.backlog, loaded.backlog):
        assert [(each.kind, each.text) for each in backlog] == [
            *(("said", "Hi."), ("said", "Tea?"), ("chosen", "No")),
            *(("said", "Who?"), ("entered", "Pip"), ("said", "Bye.")),
        ]
        assert [each.passage.speaker for each in backlog[:2]] == ["Mira", "Odo"]
