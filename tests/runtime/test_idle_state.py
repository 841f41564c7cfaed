"""`--set` says when it can make no difference, and the command still runs."""

import pytest


@pytest.mark.parametrize(
    ("rules", "entry", "cause"),
    [
        ("game", "flag.99999=true", "the game has only flag.0 to flag.749"),
        ("game", "var.-1=3", "the game has only var.0 to var.69"),
        ("game", "string.15=a", "string.0 to string.14"),
        ("game", "flag.met=true", "'met' is a name"),
        ("game", "items=1,sword", "'sword' is a name"),
        ("game", "var.0=3000000000", "32 bits"),
        ("fit", "flag.two words=true", "neither a whole number nor a name"),
        ("fit", "quest.1=7", "0 (open), 1 (taken) or 2 (completed)"),
        ("fit", "money=-4", "0 or more"),
    ],
)
def test_an_entry_that_cannot_apply(cli, rules, entry, cause):
    status, out, err = cli("wrap", "--rules", rules, "--text", "Hello", "--set", entry)
    assert status == 0 and "Hello" in out
    assert f"warning: --set {entry} cannot apply" in err and cause in err


@pytest.mark.parametrize(
    ("text", "entry", "is_read"),
    [
        ("|flagvalue,5|", "flag.6=true", False),
        ("|flag,5,true|", "flag.5=true", False),
        ("|flagvalue,5|", "flag.5=true", True),
        ("|flagvalue,var,0|", "flag.6=true", True),
        ("|breakflag,5|", "flag.5=true", True),
        ("|minibubble,@{string}2{,1|", "string.2=a", True),
        ("|setvar,add,gold,1|", "var.gold=1", True),
        ("|currency,3|", "money=3", True),
    ],
)
def test_an_entry_that_nothing_reads(cli, text, entry, is_read):
    status, _, err = cli("wrap", "--text", f"A{text}", "--set", entry)
    assert status == 0 and ("no line reads" not in err) == is_read


def test_another_file_of_the_language_may_read_it(cli, game_folder):
    (game_folder / "Maps" / "TestRoom.txt").write_text("|checktrue,5,0|")
    sets = ["--set", "flag.5=true", "--set", "flag.6=true", "--set", "quest.InnQuest=1"]
    err = cli("wrap", game_folder / "Maps" / "Mill.txt", *sets).err
    assert [line for line in err.splitlines() if "--set" in line] == [
        "settext: note: --set flag.6=true: no line reads flag 6"
    ]


def test_a_variable_that_no_node_reads(cli, tmp_path):
    (tmp_path / "a.yarn").write_text("title: Start\n---\n<<set $met to true>>\n{$gold + 1}\n===")
    err = cli("wrap", "a.yarn", "--set", "met=true", "--set", "gold=2").err
    assert "no node reads $met" in err and "$gold" not in err
