"""What a catalog tells translators: who speaks, what came before, and what placeholders mean."""

import csv
from pathlib import Path

import openpyxl
import polib
import pytest
from catalogs import extract, state


def told(label, file="x.po"):
    """Return, by source, the comments that start with a label."""
    whole = ((it.msgid, it.comment.replace("\n… ", " ")) for it in polib.pofile(file))
    rows = ((source, row) for source, comment in whole for row in comment.splitlines())
    found = {}
    for source, row in rows:
        if row.startswith(label):
            found[source] = found.get(source, "") + row.removeprefix(label)
    return found


def comments(cli, lines, label):
    extract(cli, "x.po", lines)
    return told(label)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["|tail,-4||flag,1,true| A |next,-5,Happy|X"], "Kabbu"),
        (["A|minibubble,@X,-6|"], "Leif"),
        (["|tail,2|A|minibubble,@B,-6||next|X"], "#2"),
        (["|tail,2|A|minibubble,1,-6|", "|tail,-4|X"], "Leif"),
        (["|tail,-4|A|goto,2|", "X", "|goto,1|"], "Vi"),
        (["|tail,-4|A|checktrue,1,1||next,-5|B", "X"], "Vi"),
        (["|tail,-4|A|checktrue,1,1||next,-5|B|goto,1|", "X"], "Kabbu or Vi"),
        (["|checktrue,1,1||tail,-4|A|goto,1|", "X"], "Vi or whoever starts a:0"),
        (["|tail,3|A|prompt,map,0,1,1,@B|", "X"], "#3"),
        (["|tail,-4|A|call,1|", "X"], "Vi"),
        (["|tail,-4||call,1||next|X", "A|next,-6|B"], "Leif"),
        (["|tail,-4|A|goto,1|", "|tail,caller|X"], "whoever starts a:0"),
        (["|tail,-4|A|next,this|X"], "Vi"),
        (["|gettail,1|X"], "Kabbu"),
        (["|tailextra,0|X"], "#1000"),
        (["|tail,-4|A|next||boxstyle,-1|X"], "nobody"),
        (["|tail,-4|X|tail,-5|Y"], "Vi, then Kabbu"),
        (["X", "|tail,-4|A|checktrue,1,0||goto,2|", "|goto,1|"], "Vi"),
        (["|call,0||next,-4|X"], "Vi"),
        (["|tail,-4|A|prompt,map,0,1,1,@X|", "B"], None),
        (["|tail,-4|A|prompt,map,0,1,1,2|", "B", "X"], None),
        (["X", *["|goto,0|"] * 50], "whoever starts a:1 or a:2 or a:3 or a:4 or another line"),
    ],
)
def test_the_speaker_is_carried_along_every_way(cli, lines, expected):
    speakers = comments(cli, lines, "Speaker: ")
    assert speakers.get("X", speakers.get("X|1|Y")) == expected


def game(cli, **files):
    for name, text in files.items():
        path = Path("Dialogues0", "Maps" * (name in ("Mill", "Pond")), f"{name}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert cli("extract", "Dialogues0", "-o", "x.po").status == 0


def test_the_settings_name_entities_and_starters_and_give_notes(cli):
    Path("settext.toml").write_text(
        """[speakers]
        "Mill #3" = "Mira"
        "Mill:0" = { name = "Odo", notes = "male,\\nold" }
        "Mill:1" = "Mira"
        Mira = { notes = "female" }
        vi = { notes = "bee" }"""
    )
    game(
        cli,
        Mill="A|next,3|B|goto,1|\nC|next,caller|D|next,3||goto,-1|",
        Pond="|tail,3|E|goto,-1|",
        CommonDialogue="F",
        EnemyTattle="Name@Life@G|next,-6|H@I@J",
    )
    mira, odo = "Mira (female)", "Odo (male, old)"
    expected = {"A": odo, "B": mira, "C": mira, "D": f"{mira} or {odo}", "E": "#3"}
    expected |= {"F": f"{mira} or Pond #3", "G": "Vi (bee)", "H": "Leif", "I": "Kabbu", "J": "Leif"}
    assert told("Speaker: ") == expected
    assert cli("extract", "Dialogues0/CommonDialogue.txt", "-o", "part.po").status == 0
    assert told("Speaker: ", "part.po") == {"F": expected["F"]}


def test_nobody_says_the_tutorial_that_comes_with_the_first_medal(cli):
    game(cli, Mill="|tail,2|A|giveitem,2,0,1|\nB", CommonDialogue="\n" * 31 + "Medals help.")
    assert told("Speaker: ") == {"A": "#2", "B": "#2", "Medals help.": "nobody"}


@pytest.mark.parametrize("value", ["3", '{ gender = "f" }', "{ name = [] }", '"a\\u0000"'])
def test_a_speaker_of_the_wrong_shape_is_refused(cli, value):
    Path("settext.toml").write_text(f"[speakers]\nVi = {value}")
    Path("a.txt").write_text("Hi")
    result = cli("extract", "a.txt", "-o", "x.po")
    assert result.status == 2 and "settext.toml:" in result.err and "each speaker" in result.err


def test_an_option_has_its_question_and_a_reply_its_option(cli):
    lines = ["Hi|next|Tea?|goto,1,keep|", "|prompt,map,0,2,2,3,@Yes,5|", "Here.|next|Enjoy."]
    lines += ["|flag,1,true||goto,4|", "Pity.", "No", "|call,7||prompt,map,0,1,4,@Go|", "Well?"]
    assert comments(cli, lines, "Option for: ") == {
        "Yes": "“Tea?”",
        "No": "“Tea?”",
        "Go": "“Well?”",
    }
    assert told("Reply to: ") == {"Here.": "“Yes”", "Pity.": "“Go” or “No”"}


def test_a_placeholder_comes_with_what_it_stands_for(cli):
    lines = "|letterprompt,0,1,@Name,9|\nA |string,0|\nB |menu,1,2|\nC |call,-1|\nD |string,0|"
    game(cli, Mill=lines, MenuText="x\nBerry", CommonDialogue="|color,1|the mill|color,0|")
    meanings = told("Placeholder ")
    assert meanings["A |string,0|"].endswith("It may come from |letterprompt,0,1,@Name,9|.")
    assert meanings["B |menu,1,2|"].endswith("It reads “BERRY”.")
    assert (
        meanings["C |call,-1|"]
        == "|call,-1|: Inserts a line, as string would. It reads “the mill”."
    )
    assert "come from" not in meanings["D |string,0|"]


STORY = """title: Start
---
<<declare $cat = "Tom">>
{$cat}: Hello.
Odo: Tea?
<<wait 1>>
-> Yes
    <<jump Tea>>
-> No
    <<if $cat == "Tom">>
        Odo: Pity.
    <<endif>>
Odo: Bye.
===
title: Tea
---
Odo: Here.
Odo: Enjoy.
===
"""


def test_a_story_has_the_same_context(cli):
    Path("a.yarn").write_text(STORY)
    Path("settext.toml").write_text('[speakers]\nOdo = { notes = "male" }')
    assert cli("extract", "a.yarn", "-o", "x.po").status == 0
    assert told("Speaker: ").items() >= {("{0}: Hello.", "$cat"), ("Tea?", "Odo (male)")}
    assert told("Placeholder ") == {"{0}: Hello.": "{0}: The value of $cat."}
    assert told("Option for: ") == {"Yes": "“Odo: Tea?”", "No": "“Odo: Tea?”"}
    assert told("Reply to: ") == {"Here.": "“Yes”", "Pity.": "“No”", "Bye.": "“No”"}
    assert cli("extract", "a.yarn", "-o", "x.csv", "--string-table").status == 0
    assert "Option for: “Odo: Tea?”" in Path("x.csv").read_text("utf-8")


def test_an_update_rewrites_the_context_and_keeps_comments_that_look_like_it(cli):
    extract(cli, "x.po", ["Tea?|prompt,map,0,1,1,@Yes|", "A|wait,1|B"])
    own = "#. Reply to: Ola, please\n#. Placeholder art: ask\n"
    Path("x.po").write_text(Path("x.po").read_text().replace("#: a.txt:2", own + "#: a.txt:2"))
    extract(cli, "x.po", ["Tea?|prompt,map,0,1,1,@Sure|", "A|wait,2|B"])
    text = Path("x.po").read_text()
    assert own in text and "“Sure”" in text and "“Yes”" not in text and "wait,1" not in text


@pytest.mark.parametrize("question", ["Would you like some tea? " * 9, "茶" * 200, "x" * 70])
def test_a_long_comment_survives_a_tool_that_wraps_them(cli, question):
    lines = [f"{question}|prompt,map,0,1,1,@Yes|", "A |string,0|"]
    extract(cli, "x.po", lines, "--language", "pl")
    comments = [it.comment for it in polib.pofile("x.po")]
    polib.pofile("x.po").save()
    extract(cli, "x.po", lines)
    assert [it.comment for it in polib.pofile("x.po")] == comments
    assert told("Option for: ")["Yes"].replace(" ", "") == f"“{question}”".replace(" ", "")


@pytest.mark.parametrize("file", ["x.csv", "x.xlsx"])
def test_an_older_sheet_gains_a_column_after_peoples_own(cli, file):
    Path("settext.toml").write_text('[speakers]\n"a:0" = "=1+1"')
    head = "id,speaker,source,translation,status,notes,previous source,room,place,context"
    rows = [head.split(","), ["a:1#1", "", "Here.", "Masz.", "", "", "", "", "a.txt:2", "mine"]]
    if file == "x.csv":
        Path(file).write_text("\n".join(map(",".join, rows)))
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(file)
    extract(cli, file, ["|prompt,map,0,1,1,@Yes|", "Here."])
    if file == "x.csv":
        header, row, _ = csv.reader(Path(file).read_text("utf-8-sig").splitlines())
        assert row[1] == "'=1+1"
    else:
        page = openpyxl.load_workbook(file).active
        header, row, _ = map(list, page.values)
        assert (page["B2"].value, page["B2"].data_type) == ("=1+1", "s")
    assert header[9:11] == ["context", "script context"]
    assert row[9:11] == ["mine", "Reply to: “Yes”"] and "Here.=Masz." in state(file)
