"""Events, holds, questions, a host's own commands, and answers to prompts."""

import dataclasses

import pytest
from support import BOTH_RULES, settled

from settext import Dialogue, SetTextError, State, events, wrap


def test_events_are_frozen_classes_that_match():
    [event] = Dialogue("|sound,ding|").settle()
    match event:
        case events.Sound(name=name, volume=volume):
            assert (name, volume) == ("ding", 1.0)
        case _:
            pytest.fail(repr(event))
    with pytest.raises(dataclasses.FrozenInstanceError):
        event.name = "dong"


@BOTH_RULES
def test_a_handled_command_holds_until_resumed(rules):
    dialogue = settled(
        "a|movewait,1||sound,x|b|var,0|", "confirm", rules=rules, handles=[events.Movewait, "sound"]
    )
    assert (dialogue.held, dialogue.box.text) == (events.Movewait(1), "a")
    dialogue.state.vars[0] = 3
    dialogue.resume()
    assert [event.command for event in dialogue.settle()] == ["sound"]
    assert (dialogue.held, dialogue.box.text) == (None, "ab3")


@pytest.mark.parametrize(
    ("command", "answer", "shown"),
    [
        ("battlewon,0", False, "jumped"),
        ("battlewon,0", True, "stayed"),
        ("checkpos,x,1,0", False, "jumped"),
        ("checkanim,1,1,0", True, "jumped"),
        ("entityalive,1,0", False, "stayed"),
        ("caravanmedal,0", True, "jumped"),
        ("save", False, "Saving failed."),
        ("checkshop,2,0", True, "jumped"),
        ("checkshop,2,0", None, "stayed"),
    ],
)
def test_the_host_answers_questions(command, answer, shown):
    options = {"handles": [command.split(",")[0]], "commands": {"checkshop": "shop:int line:line"}}
    dialogue = settled(f"|{command}|stayed", script=["jumped"], **options)
    dialogue.resume(answer)
    dialogue.settle()
    assert dialogue.box.text == shown


def test_a_hosts_own_command_is_bound_like_any_other():
    commands = {"stopsound": "name:text fade:float=0.5"}
    [event] = Dialogue("|StopSound,rain|", commands=commands).settle()
    assert (event.command, event.name, event.fade) == ("stopsound", "rain", 0.5)
    with pytest.raises(SetTextError, match="fade must be a number"):
        settled("|stopsound,rain,soon|", commands=commands)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"commands": {"next": ""}}, "is a command already"),
        ({"commands": {"mine": "a:colour"}}, "not a kind of parameter"),
        ({"commands": {"mine": "a:int=x"}}, "default of a must be"),
        ({"handles": ["color"]}, "cannot be handled"),
        ({"rules": "loose"}, "rules must be"),
        ({"role": "aside"}, "role must be"),
        ({"font": 3}, "font must be"),
        ({"width": 0}, "width must be"),
        ({"height": 1.5}, "height must be"),
        ({"font": "nowhere.ttf"}, "nowhere.ttf: cannot read"),
        ({"script": "file.txt"}, "Script.load"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(SetTextError, match=message):
        Dialogue("a", **options)


@pytest.mark.parametrize(
    ("prompt", "method", "value"),
    [
        ("prompt,yesno,0,0", "choose", 2),
        ("prompt,yesno,0,0", "choose", -1),
        ("prompt,yesno,0,0", "enter", "x"),
        ("numberprompt,0,2,0,0", "enter", 100),
        ("numberprompt,0,2,0,0", "enter", "-1"),
        ("pickitem,0,0,0", "enter", "lantern"),
        ("letterprompt,0,0,@,3", "enter", ""),
        ("letterprompt,0,0,@,3", "enter", "a|b"),
    ],
)
def test_a_bad_answer_leaves_the_prompt_open(prompt, method, value):
    dialogue = settled(f"|{prompt}|", rules="game", script=[""])
    with pytest.raises(SetTextError):
        getattr(dialogue, method)(value)
    assert dialogue.prompt


def test_what_a_player_types_stays_text():
    dialogue = settled("|letterprompt,name,0,@,9|", script=["|string,name|"])
    dialogue.enter("|halt|")
    dialogue.settle()
    assert dialogue.box.text == "|halt|"


def test_wrap_leaves_the_state_alone():
    state = State(flags={1: False})
    assert wrap("|flag,1,true||flagvalue,1|", state=state)[0].text == "True"
    assert state == State(flags={1: False})


def test_a_fault_comes_when_typing_reaches_it():
    dialogue = Dialogue("abc|sound,x||nope|")
    dialogue.update(0.02)
    with pytest.raises(SetTextError):
        dialogue.update(1)
    assert (dialogue.finished, dialogue.box.text, len(dialogue.settle())) == (True, "abc", 1)


def test_an_item_with_a_name_can_be_compared_but_not_counted():
    script = ["|checkvar,0,5,1||checkvar,0,lantern,2|", "", "Lit.|break||addvar,0,1|"]
    dialogue = settled("|pickitem,0,0,1|", script=script, state=State(items=["lantern"]))
    dialogue.choose(0)
    dialogue.settle()
    assert dialogue.box.text == "Lit."
    with pytest.raises(SetTextError, match="variable 0 holds 'lantern'"):
        dialogue.confirm()


@pytest.mark.parametrize(
    "label",
    [
        "I would rather ask about that well-known lantern",
        "はい、その古いランタンを買いたいと思っています。",
    ],
)
def test_a_long_label_is_reported_as_written(label):
    prompt = settled(f"|prompt,0={label}|", script=[""]).prompt
    assert len(prompt.labels[0].lines) > 1 and prompt.options == [label]
