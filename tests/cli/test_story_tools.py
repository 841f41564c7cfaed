"""`play`, `wrap` and `render` on Yarn stories."""

from pathlib import Path

import pytest
from PIL import Image

STORY = """\
title: Aside
---
Mira: {$gold} and {luck() + 1}.
===
title: Start
---
<<declare $gold = 0>>
<<declare $rich = $gold > 99>>
Odo: What will it be?
-> A lantern. <<if $gold >= 10>>
    <<sound till>>
    Odo: Sold.
-> Nothing.
    <<jump Far>>
===
"""
GROUP = "title: Far\nwhen: $gold > 0\n---\nRich.\n===\ntitle: Far\nwhen: always\n---\nPoor.\n===\n"


@pytest.fixture(autouse=True)
def project(cli):
    for name, text in {"a.yarn": STORY, "b.yarn": GROUP, "p.yarnproject": "{}"}.items():
        Path(name).write_text(text)


@pytest.mark.parametrize("path", ["a.yarn", ".", "p.yarnproject"])
def test_play_begins_at_start_and_follows_the_project(cli, path):
    stopped = cli("play", path).out
    assert "0) A lantern. (not enabled)\n    1) Nothing.\n" in stopped
    assert "--keys choose:1" in stopped
    assert "Poor." in cli("play", path, "--keys", "choose:1").out


def test_an_option_that_is_not_enabled_cannot_be_chosen(cli):
    assert cli("play", "a.yarn", "--json").json_lines[-1]["prompt"]["enabled"] == [False, True]
    result = cli("play", "a.yarn", "--keys", "choose:0")
    assert result.status == 2 and "Sold." not in result.out


@pytest.mark.parametrize("setting", ["gold=10.5", "$gold=10", "var.gold=12"])
def test_set(cli, setting):
    last = cli("play", "a.yarn", "--set", setting, "--keys", "choose:0", "--json").json_lines[-1]
    assert last["lines"] == ["Sold."]
    assert last["events"] == [{"command": "sound", "text": "sound till"}]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--set", "glod=1"], "did you mean"),
        (["--set", "gold=lots"], "must be a number"),
        (["--set", "rich=true"], "worked out from others"),
        (["--line", "Strat"], "did you mean 'Start'"),
        (["--text", "Hi"], "--id picks a node"),
        (["--rules", "game"], "use fit"),
    ],
)
def test_refusals(cli, arguments, message):
    result = cli("play", "a.yarn", *arguments)
    assert result.status == 2 and message in result.err


def test_the_games_functions_have_stand_ins(cli):
    result = cli("play", "a.yarn", "--line", "Aside")
    assert "0 and 1." in result.out and "luck" in result.err


def test_wrap_shows_each_node_of_the_file(cli):
    def texts(*arguments):
        return [box["lines"][0]["text"] for box in cli("wrap", *arguments, "--json").json]

    assert texts("a.yarn") == ["0 and 1.", "What will it be?"]
    assert texts("b.yarn") == ["Rich.", "Poor."]
    assert texts("b.yarn", "--line", "Far") == ["Poor."]
    assert "A lantern. (not enabled) / Nothing." in cli("wrap", "a.yarn").out


def test_a_whole_file_shows_a_chain_of_nodes_once(cli):
    body = "title: N{0}\n---\nLine {0}.\n<<if true>>\n<<jump N{1}>>\n<<endif>>\n===\n"
    Path("c.yarn").write_text("".join(body.format(n, n + 1) for n in range(3)).replace("N3", "Far"))
    assert [box["id"] for box in cli("wrap", "c.yarn", "--json").json] == ["N0", "N1", "N2"]
    assert len(cli("wrap", "c.yarn", "--line", "N0", "--json").json) == 4


def test_render(cli):
    assert cli("render", "b.yarn", "-o", "a.png", "--box", 2).status == 0
    assert "there are 2" in cli("render", "b.yarn", "-o", "a.png", "--box", 3).err
    assert cli("render", "a.yarn", "-o", "a.gif", "--keys", "choose:1").status == 0
    with Image.open("a.gif") as animation:
        assert animation.n_frames > 5


@pytest.mark.parametrize("command", ["play", "wrap"])
def test_an_icon_in_an_option_prints_as_it_does_in_a_line(cli, command):
    Path("c.yarn").write_text("title: Icons\n---\nWell?\n-> [icon=heart/] Love\n===\n")
    said = cli(command, "c.yarn").out
    assert "◆ Love" in said and "\ufffc" not in said


def test_a_jump_into_another_folder_says_what_to_name(cli):
    Path("p.yarnproject").unlink()
    Path("town").mkdir()
    Path("b.yarn").rename("town/b.yarn")
    assert (
        "name the story's folder" in cli("play", "a.yarn", "--keys", "choose:1,confirm,confirm").err
    )
    assert cli("play", ".").status == 0


@pytest.mark.parametrize(
    ("body", "column"),
    [
        ("<<set $a -= 2>", 14),
        ("<<set $a -= 2> // less", 14),
        ("<<if 2 > 1>\n<<endif>>", 11),
        ("<<set $a -= 2", 1),
        ("<<jump", 1),
        ("<<wave>", 7),
        ("-> Go <<if true> #a", 16),
    ],
)
def test_a_command_that_lacks_its_end_is_marked_on_visible_text(cli, body, column):
    Path("a.yarn").write_text(f"title: Start\n---\n{body}\n===\n")
    [found] = cli("check", "a.yarn", "--json").json
    assert (found["line"], found["column"]) == (3, column) and ">>" in found["message"]


def test_a_translation_may_copy_a_marker_that_we_cannot_follow(cli):
    Path("a.yarn").write_text("title: Start\n---\n[size=120]Stop[/size] #line:a\n===\n")
    cli("extract", "a.yarn", "-o", "de.po")
    entry = '[/size]"\nmsgstr "'
    Path("de.po").write_text(
        Path("de.po").read_text().replace(entry, f"{entry}[size=120]Halt[/size]")
    )
    assert "Halt" in cli("play", "a.yarn", "--catalog", "de.po").out
