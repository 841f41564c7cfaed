"""Rollback and timed choices with no person playing."""

import json

import pytest
from PIL import Image
from yarn_running import script_of

STORY = """Quick! #timeout:1
-> Sword
    <<give sword>>
    Taken.
-> Oath #norollback
    Sworn.
-> Nothing #fallback
    Too slow.
"""


@pytest.fixture
def run(cli):
    script_of(STORY)
    return lambda command, *arguments: cli(command, "story.yarn", *arguments)


def test_a_transcript_rolls_back_past_a_command_and_times_out(run):
    status, out, _ = run("play", "--keys", "choose:0,rollback,timeout")
    again = "    0) Sword (chosen before)\n    1) Oath\n    (1 s to choose)\n"
    assert status == 0 and out.endswith(f"Quick!\n{again}\n> timeout\n\n  Too slow.\n")


def test_json_has_the_time_and_the_earlier_answer(run):
    out = run("play", "--json", "--choice-time", "2.5", "--keys", "choose:0,rollback")[1]
    first, _, again = (json.loads(line)["prompt"] for line in out.splitlines())
    assert first["seconds"] == 2.5 and "previous" not in first and again == first | {"previous": 0}


def test_with_no_time_limit_the_fallback_is_offered(run):
    assert "2) Nothing" in run("play", "--choice-time", "0")[1]
    assert "no time limit" in run("play", "--choice-time", "0", "--keys", "timeout")[2]
    assert "choice_time must be" in run("play", "--choice-time", "-1")[2]


@pytest.mark.parametrize("keys", ["rollback", "choose:1,rollback", "choose:0,rollback,rollback"])
@pytest.mark.parametrize("how", ["play", "render -o a.png", "render -o a.gif"])
def test_an_impossible_rollback_is_refused(run, keys, how):
    status, _, errors = run(*how.split(), "--keys", keys)
    assert status == 2 and "cannot roll back: no answer is left" in errors


def test_a_picture_shows_where_a_rollback_leads(run):
    for name, keys in ("a.png", "skip"), ("b.png", "choose:0,rollback"):
        assert run("render", "-o", name, "--keys", keys)[0] == 0
    with Image.open("a.png") as plain, Image.open("b.png") as marked:
        assert plain.size == marked.size and plain.tobytes() != marked.tobytes()


def test_confirm_takes_the_option_that_a_rollback_has_left_the_cursor_on(cli):
    script_of("Well?\n-> Tea\n    Hot.\n-> Milk\n    Cold.\nBye.")
    assert cli("play", "story.yarn", "--keys", "choose:1,rollback,confirm").out.endswith("Cold.\n")


def test_wrap_leaves_out_the_option_that_play_hides(run):
    assert run("wrap")[1].endswith("(choice prompt) Sword / Oath\n")
