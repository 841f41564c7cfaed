"""A story that `check` finds unfinished plays as far as it can."""

import pytest
from yarn_running import node, play, rest_of, script_of

from settext import Dialogue, Script, SetTextError, State, wrap

FORK = 'Where to?\n-> Home\n    Good night. <<if not visited("Cave")>>\n-> Cave\n    <<jump Cave>>'


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_play_stops_only_at_the_jump_to_an_unwritten_node(cli):
    assert play(FORK)[-1] == "Good night."
    script = Script.load("story.yarn")
    assert wrap(script["Start"])[0].text == "Where to?"
    dialogue = Dialogue(script["Start"])
    dialogue.settle()
    saved = dialogue.save()
    with pytest.raises(SetTextError, match=r"story.yarn:7:5.*no node 'Cave'"):
        dialogue.choose(1)

    assert cli("check", "story.yarn").status == 1
    for command in (["play"], ["wrap"], ["render", "-o", "a.png"], ["extract", "-o", "a.po"]):
        assert cli(*command, "story.yarn").status == 0

    dialogue = Dialogue.load(saved, script=script_of(node(FORK) + node("Dark.", "Cave")))
    dialogue.settle()
    dialogue.choose(1)
    assert rest_of(dialogue)[-1] == "Dark."


@pytest.mark.parametrize(
    "state, shown",
    [
        (State(vars={"a": 3}), "3"),
        (State(flags={"a": False}), "False"),
        (State(strings={"a": ""}), ""),
    ],
)
def test_a_variable_with_no_type_takes_that_of_its_bank(state, shown):
    story = "<<declare $c = $a>>\n<<set $b = $a>>\n({$a}{$b}{$c})"
    assert play(story, state) == [f"({shown * 3})"]


def test_showing_every_node_passes_over_an_unwritten_detour(cli):
    script_of("Before.\n<<detour Cave>>\nAfter.\n<<jump Cave>>")
    result = cli("wrap", "story.yarn")
    assert result.status == 0 and "After." in result.out


def test_a_function_may_give_a_variable_its_type():
    assert play("<<set $a = f()>>\n{$a + $a}", functions={"f": lambda: 2}) == ["4"]


@pytest.mark.parametrize(
    "state, cause",
    [(State(), "has not set it"), (State(vars={"a": 1}, strings={"a": ""}), "vars and state.str")],
)
def test_play_stops_where_it_needs_a_value_that_it_cannot_tell(state, cause):
    dialogue = Dialogue(script_of("Hi.\nYou are {$a}.")["Start"], state=state)
    dialogue.settle()
    assert dialogue.passage.text == "Hi."
    with pytest.raises(SetTextError, match=rf"story.yarn:4:10.*\$a.*{cause}"):
        rest_of(dialogue)


def test_the_tools_stand_in_for_the_host(cli):
    script_of("It is {$a + $a}.")
    for settings, shown in [("", "$a$a"), ("a=2", "4"), ("a=x", "xx"), ("string.a=2", "22")]:
        arguments = ["--set", settings] if settings else []
        assert f"It is {shown}." in cli("play", "story.yarn", *arguments).out


def test_a_variable_that_is_asked_for_is_a_string_and_is_set(cli):
    script = script_of("<<declare $names = 1>>\nWho? #input:name\nHi, {$name}.")
    assert "yarn-type" not in cli("check", "story.yarn").out
    found = cli("uses", "$name", "story.yarn", "--json").json
    assert [(it["line"], it["use"]) for it in found] == [(4, "set"), (5, "read")]
    dialogue = Dialogue(script["Start"])
    dialogue.settle()
    dialogue.enter("Odo")
    assert rest_of(dialogue)[-1] == "Hi, Odo."
