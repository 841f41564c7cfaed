"""`play` with no person, and `wrap`."""

import io
import sys

import pytest
from support import BOTH_RULES

LONG = "We waited by the water until extraordinarily overwhelming numbers of moths came."


@BOTH_RULES
def test_the_demo_has_a_choice_that_matters(cli, rules):
    right, wrong = (cli("play", "--rules", rules, "--keys", f"choose:{n}").out for n in (1, 0))
    assert "look at it shine" in right and "look at it shine" not in wrong
    assert f"rules: {rules}, language: en" in right and "outside the box" not in right + wrong


def test_a_transcript_stops_at_a_prompt(cli):
    assert "1) The copper bell" in cli("play").out


def test_json_has_one_object_for_each_wait(cli):
    records = cli(
        "play", "--text", "A|next|B", "--keys", "confirm,back,confirm,confirm", "--json"
    ).json_lines
    assert [(each["lines"], each["in_history"], each["can_back"]) for each in records] == [
        (["A"], False, False),
        (["B"], False, True),
        (["A"], True, False),
        (["B"], False, True),
    ]


def test_trace_shows_the_games_fields_and_events(cli):
    out = cli(
        "play",
        "--rules",
        "game",
        "--text",
        "|sound,x|A|next|B",
        "--keys",
        "confirm,back",
        "--trace",
    ).out
    assert "* sound name='x'" in out
    assert out.splitlines()[-4:] == [
        "  currentdialogue = 0",
        "  diagstring = ['|size,1,1|A', '|size,1,1|B']",
        "  tempdiag = '|size,1,1|B'",
        "  backtacking = True",
    ]


def test_a_refused_back_says_why(cli):
    out = cli("play", "--rules", "game", "--text", "A|next,-4|B", "--keys", "confirm,back").out
    assert "no going back: a named speaker wiped" in out


def test_set_gives_state(cli):
    sets = ["--set", "flag.5=true", "--set", "var.0=25", "--set", "string.0=A=b"]
    assert "True 25 A=b" in cli("play", "--text", "|flagvalue,5| |var,0| |string,0|", *sets).out


@pytest.mark.parametrize("flag", ["--id", "--line"])
@pytest.mark.parametrize("line", ["-2", "1", "Mill:2"])
def test_a_line_of_a_folder(cli, game_folder, flag, line):
    assert "Common zero." in cli("play", game_folder.parent, flag, line).out


def test_wrap_marks_what_leaves_the_box(cli):
    assert "<- too wide by" in cli("wrap", "--rules", "game", "--text", LONG).out
    assert "<-" not in cli("wrap", "--text", LONG).out
    [box] = cli("wrap", "--rules", "game", "--height", 1, "--text", "a|line|b", "--json").json
    assert [line["too_tall"] for line in box["lines"]] == [False, True]


def test_wrap_markup_is_the_games_string(cli):
    assert (
        cli("wrap", "--markup", "--width", 2, "--text", "one |wavy|three").out
        == "one \n|wavy|three\n"
    )


def test_a_loose_file_says_how_to_get_the_other_rules(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Hi")
    assert "rules: fit, language: en (--rules game" in cli("wrap", "a.txt").out


def test_a_fault_hides_nothing_before_or_after_it(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"one|next|two|nope|\nthree")))
    result = cli("wrap", "-")
    assert result.status == 2 and result.err.startswith("<stdin>:1:13: error: 'nope'")
    assert all(word in result.out for word in ("one", "two", "three"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wrap", "missing.txt"], "missing.txt: error: cannot read it"),
        (["wrap", "no/such/folder.txt"], "cannot read it"),
        (["wrap", "."], "no game folder"),
        (["wrap"], "name a file"),
        (["play", "--line", "99"], "has no id 99"),
        (["play", "--keys", "confirm,bakc"], "'bakc' is not a key"),
        (["play", "--keys", "choose:7"], "no option 7"),
        (["play", "--set", "flag.5=yes"], "true or false"),
        (["play", "--width", "nan"], "width must be"),
        (["render", "-o", "a.txt"], ".png or .gif"),
        (["render", "-o", "a.gif", "--box", "1"], "for a PNG"),
        (["check", "--text", "a", "--write-baseline", "b", "--html", "c.html"], "on its own"),
        (["render", "-o", "no/a.png"], "cannot write it"),
        (["check", "--text", "a", "--select", "too-long"], "not a code"),
    ],
)
def test_bad_usage(cli, arguments, message):
    result = cli(*arguments)
    assert result.status == 2 and message in result.err


@pytest.mark.filterwarnings("ignore:no font has")
@pytest.mark.parametrize("command", ["play", "wrap", "check", "fix"])
def test_a_script_cannot_steer_the_terminal(cli, command):
    result = cli(command, "--text", f"|tail,\x1b[2J|\x1b]0;x\x07\x9b {'m' * 40}")
    assert not {"\x1b", "\x07", "\x9b"} & set(result.out + result.err)
    assert "\u241b" in result.out + result.err


def test_json_with_trace_also_gives_the_end(cli):
    [last] = cli(
        "play", "--text", "A|wait,1||blank|B|sound,x||end|", "--json", "--trace"
    ).json_lines
    assert (last["wait"], last["cleared"], last["lines"]) == ("finished", ["A"], ["B"])
    assert last["events"][0]["name"] == "x"


def test_a_tables_row_is_shown_by_its_fields(cli, game_folder):
    [box] = cli("wrap", game_folder / "Items.txt", "--line", 1, "--json").json
    assert [line["text"] for line in box["lines"]] == ["An acorn."]
