"""`settext uses` goes by meaning, and `check` notes a flag that a mod shares with its base."""

import re
from collections import Counter
from pathlib import Path

import pytest

STORY = """\
title: Start
---
<<declare $gold = 0>>
<<declare $rich = $gold > 9 and visited("Mill")>>
Mira: The Mill wants $gold. {$gold} #line:ask
$gold, how much? #input:gold
<<set $gold += 1>>
-> Mill <<if $golden>>
    <<detour Mill>>
<<shake Mill>>
===
title: Mill
when: $gold > 2
---
[b]Mira[/b]: At 10:30, says Tom.
{$who}: Mira.
Mira: The Mill wants $gold. {$gold} #shadow:ask
===
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def uses(cli, *arguments):
    """Return each use with its id and the word that its place points at."""
    found = []
    for it in cli("uses", *arguments, "--json").json:
        row = Path(it["path"]).read_text(encoding="utf-8").split("\n")[it["line"] - 1]
        found.append((it["id"], it["use"], re.match(r"[-$\w:]*", row[it["column"] - 1 :])[0]))
    return found


@pytest.mark.parametrize(
    ("name", "line", "expected"),
    [
        ("flag.2", "2 |goto,2||setvar,2,2||flag,22,true||flag, 02,true|", ["set 02"]),
        ("flag.02", "|checktrue,1@-2@12,2||checkflag,2,1|", ["read 2", "read 2"]),
        ("flag.2", "|minibubble,@{flagvalue}2{,1||breakflag,2|", ["read 2", "read 2"]),
        ("flag.2", "|activateselectedquest||mapflag,2,true|", ["set activateselectedquest"]),
        ("var.3", "|addvar,1,v3||var,3,var3||var,3|", ["read v3", "set 3", "read var3", "read 3"]),
        ("var.3", "|flag,var,3,true||flag,3,true||checkvar,3,3,1|", ["read 3", "read 3"]),
        ("var.0", "|pickitem,0,3,true,false,1,1||optiontovar|", ["set optiontovar"]),
        ("var.15", "|pickitem,22,1,1||pickitem,0,1,1|", ["read pickitem"]),
        ("string.0", "|clonestring,0,1||pickitem,0,1,1|", ["read 0", "set pickitem"]),
        ("Kabbu", "Kabbu |tail,-5||gettail,1||tail,1|", ["speaks -5", "speaks 1"]),
        ("Tom", "|define,5,Tom||tail,5||next,Tom|", ["declared Tom", "speaks 5", "speaks Tom"]),
    ],
)  # fmt: skip
def test_commands_are_read_by_meaning(cli, game_folder, name, line, expected):
    write({game_folder / "Maps/Mill.txt": f"{line}\nOne.\nTwo.\n"})
    assert uses(cli, name, game_folder) == [(0, *it.split()) for it in expected]


def test_a_check_against_the_money_reads_no_variable_of_that_name(cli, tmp_path):
    write({tmp_path / "shop.toml": 'a = "|setvar,money,1||checkvar,3,money,a|"'})
    assert uses(cli, "var.money", tmp_path / "shop.toml") == [("a", "set", "money")]


def test_a_line_is_found_however_it_is_named(cli, game_folder):
    mill = "|prompt,map,0,2,1,02,@2,2|\n|flag,2,true||goto,-2|\n|common,1||menu,1|Two.\n"
    common = "Zero.\n|checkflag,1,2|\n"
    write({game_folder / "Maps/Mill.txt": mill, game_folder / "CommonDialogue.txt": common})
    assert sorted(uses(cli, "mill:2", game_folder)) == [
        (0, "led to", "02"),
        (0, "led to", "2"),
        (1, "led to", "2"),
        (2, "declared", ""),
    ]
    expected = [(1, "declared", ""), (1, "led to", "-2"), (2, "led to", "1")]
    assert sorted(uses(cli, "-2", game_folder)) == expected
    assert sorted(uses(cli, "CommonDialogue:1", game_folder)) == expected
    assert (2, "led to", "1") in uses(cli, "MenuText:1", game_folder)


def test_a_table_uses_values_too(cli, game_folder):
    write({game_folder / "Items.txt": "Leaf@old@Heals |var,7|.@a\n"})
    assert uses(cli, "var.7", game_folder) == [(0, "read", "7")]


def test_toml_places_are_those_of_the_file(cli):
    text = 'start = """\n\\"shop\\"\n|prompt,a.shop=Shop |var,gold|"""\n[a]\nshop = "Hi"\n'
    write({"s.toml": text.replace("|var,gold|", "{var}gold{|")})
    [led_to, declared] = cli("uses", "a.shop", "s.toml", "--json").json
    assert [led_to[it] for it in ("path", "line", "column", "id")] == ["s.toml", 3, 9, "start"]
    assert (declared["line"], declared["use"]) == (5, "declared")
    assert uses(cli, "var.gold", "s.toml") == [("start", "read", "gold")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("$gold", "3 declared, 4 read, 5 read, 6 set, 7 set, 13 read, 17 read"),
        ("Mill", "4 read, 9 led to, 12 declared"),
        ("Mira", "5 speaks, 15 speaks, 17 speaks"),
        ("#line:ask", "5 declared, 17 read"),
        ("ask", "5 declared, 17 read"),
        ("shake", "10 called"),
    ],
)
def test_a_story_is_read_by_meaning(cli, name, expected):
    write({"a.yarn": STORY})
    found = cli("uses", name, "a.yarn", "--json").json
    assert ", ".join(f"{it['line']} {it['use']}" for it in found) == expected
    for id, _, word in uses(cli, name, "."):
        assert id in ("Start", "Mill")
        assert word.rstrip(":").endswith(name.lstrip("$#").removeprefix("line:"))


def test_what_is_printed(cli):
    write({"a.yarn": STORY + "title: End\n---\n<<jump {$who}>>\n<<jump Mill\n===\n"})
    status, out, err = cli("uses", "Mill", "a.yarn")
    assert status == 0
    assert "a.yarn:9:14: Mill led to (id Start): <<detour Mill>>\n" in out
    assert "a.yarn:22:1: note: this has a fault, and may hide a use" in err
    assert "a.yarn:21:9: note: which node this means is known only in play" in err


def test_what_is_nowhere(cli, game_folder):
    write({"a.yarn": STORY})
    status, out, err = cli("uses", "gold", "a.yarn", "--json")
    assert (status, out) == (1, "[]\n")
    assert "did you mean '$gold'?" in err
    assert "no script uses 'flag.9'; the game's code may" in cli("uses", "flag.9", game_folder).err
    assert cli("uses", "Mill", "a.yarn", "gone.yarn").status == 2
    assert cli("uses", "Mill").status == cli("uses", "--unused", "a.yarn").status == 2


@pytest.fixture
def mod(cli, game_folder):
    base = "|flag,1,true|Old.\n|flag,2,true|Gone.\n|checkflag,3,0|\n"
    own = "|flag,1,true|New words.\n\n|checkflag,3,0|\n|flag,2,true||flag,5,true||flag,7,true|\n"
    files = {"mod/settext.toml": 'base = "../Data"\n', "mod/Dialogues0/Maps/Mill.txt": own}
    write({game_folder / "Maps/Mill.txt": base, **files})
    write({game_folder / "Maps/TestRoom.txt": "Zero.\n|checkflag,4@-5,0|\n"})
    return "mod/Dialogues0"


def test_check_notes_the_flags_that_a_mod_adds_and_its_base_uses(cli, mod, game_folder):
    result = cli("check", mod, "--json", "--select", "shared-flag")
    assert result.status == 0
    assert [(it["id"], it["message"]) for it in result.json] == [
        (3, "this sets flag 2, which the base sets in Mill:1"),
        (3, "this sets flag 5, which the base reads in TestRoom:1"),
    ]
    assert not cli("check", game_folder, "--json", "--select", "shared-flag").json


def test_a_mod_is_searched_with_its_base(cli, mod):
    assert uses(cli, "flag.5", mod) == [(3, "set", "5"), (1, "read", "5")]
    status, out, err = cli("uses", "--unused", f"{mod}/Maps/Mill.txt")
    assert (status, out) == (0, "0, 6, 8-749\n")
    assert "the game's code may" in err
    assert cli("uses", mod, "--unused", "--json").json[:2] == ["flag.0", "flag.6"]
    write({f"{mod}/Maps/Dam.txt": "|flag,6,ture|\n"})
    assert "Dam.txt:1:1: note: this has a fault" in cli("uses", "--unused", mod).err


def test_the_sample_games_flags_agree_with_a_plain_count(cli, sample_game):
    text = "\n".join(
        it.read_text(encoding="utf-8") for it in sample_game.rglob("*") if it.is_file()
    )
    command = r"(?i)[|{](?:flag|checkflag|checktrue|breakflag|flagvalue)[,}]([-\d@]+)"
    counts = Counter(map(int, re.findall(r"\d+", " ".join(re.findall(command, text)))))
    unused = {int(it[5:]) for it in cli("uses", "--unused", sample_game, "--json").json}
    assert not unused & counts.keys()
    assert set(range(750)) - unused - counts.keys() <= {2, 31, 64, 681}
    [(flag, times)] = counts.most_common(1)
    assert len(cli("uses", f"flag.{flag}", sample_game, "--json").json) == times


def test_speakers_and_commands_are_those_of_play(cli):
    body = "Odo: Not [b closed.\n<<shake{1}>>\n<<shake {1}>>"
    Path("a.yarn").write_text(f"title: Start\n---\n{body}\n===\n")
    assert "a.yarn:3:1" in cli("uses", "Odo", "a.yarn").out
    assert re.findall(r"a.yarn:(\d)", cli("uses", "shake", "a.yarn").out) == ["5"]
