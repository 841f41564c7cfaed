"""String tables as Yarn Spinner's tools and translators leave them."""

import csv
import hashlib
import json
from pathlib import Path

import pytest

from settext.translation.files import read_catalog

HEAD = "language,id,text,lock,comment\n"
CATS = "[plural value={0} one=kot few=koty many=kotów other=kota/]"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")


def story(*lines, name="a.yarn"):
    write(name, "\n".join(["title: Start", "---", *lines, "===", ""]))


def lock(text):
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def rows(name="pl.csv"):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def update(cli, *options):
    result = cli("extract", "a.yarn", "-o", "pl.csv", "--json", *options)
    assert result.status == 0, result.err
    return result.json["total"]


@pytest.mark.parametrize("languages", [("en", "en"), ("de", "pl"), ("", "")])
@pytest.mark.parametrize(
    ("folder", "table", "listed"),
    [
        (".", "text/far/down/x.csv", ".\\Text\\far\\down\\x.csv"),
        ("story", "text/x.csv", "../text/x.csv"),
        ("Assets/a/b", "Assets/c/d/x.csv", "${UnityProjectRoot}/Assets/c/d/x.csv"),
        ("a/b", "c/d/x.csv", "res://c/d/x.csv"),
    ],
)
def test_the_project_says_which_language_a_table_is_in(cli, folder, table, listed, languages):
    if listed.startswith("res:"):
        write("project.godot", "")
    story("{3} cats #line:a", "Bye #line:b", name=f"{folder}/a.yarn")
    localisation = {"fr": {"strings": "x.csv"}, "ja": {}, "pl": {"strings": listed}}
    write(f"{folder}/p.yarnproject", json.dumps({"localisation": localisation}))
    write(table, f"{HEAD}{languages[0]},line:a,{{0}} {CATS}\n{languages[1]},line:b,Pa\n")
    assert "3 koty" in cli("wrap", folder, "--catalog", table).out
    assert cli("extract", folder, "-o", table).status == 0
    assert {row["language"] for row in rows(table)} == {"pl"}


def test_without_a_project_the_base_language_gives_way(cli):
    story("Hi #line:a", "Bye #line:b")
    write("pl.csv", f"{HEAD}en,line:a,Hej\npl,line:b,Pa\n")
    assert read_catalog("pl.csv").language == "pl"
    write("pl.csv", f"{HEAD}en,line:a,Hej\n")
    assert update(cli, "--language", "pl")["translated"] == 1
    assert read_catalog("pl.csv").language == "pl"


def test_a_translation_that_equals_its_source_is_accepted_by_a_mark(cli):
    story("Taxi! #line:a", "Hotel! #line:b")
    table = f"pl,line:a,Taxi!,{lock('Taxi!')},Sure (KEEP)\npl,line:b,Hotel!,{lock('Hotel!')},\n"
    write("pl.csv", HEAD + table)
    assert (update(cli)["translated"], update(cli)["empty"]) == (1, 1)
    assert "1 of 2 untranslated" in cli("check", "pl.csv", "--against", "a.yarn").out
    story("Cab! #line:a", "Hotel! #line:b")
    assert update(cli)["review"] == 1
    assert (rows()[0]["text"], rows()[0]["comment"]) == ("(NEEDS UPDATE) Taxi!", "Sure")


def test_the_lock_leaves_out_wide_spaces_around_a_line(cli):
    story("はい\u3000 #line:a")
    assert update(cli, "--string-table")["empty"] == update(cli)["empty"] == 1
    assert rows()[0]["lock"] == lock("はい")


def test_no_cell_starts_as_a_formula_and_the_guard_is_not_played(cli):
    story("=1+1 #line:a // -2", "- Hi #line:b")
    write("pl.csv", f"{HEAD}pl,line:b,- Hej,{lock('- Hi')},\n")
    assert update(cli) == update(cli) == {"translated": 1, "review": 0, "empty": 1, "obsolete": 0}
    assert [row["text"] for row in rows()] == ["\u200b=1+1", "\u200b- Hej"]
    assert rows()[0]["comment"] == "\u200b-2"
    assert [each.translation for each in read_catalog("pl.csv").entries] == ["", "- Hej"]


def test_peoples_rows_and_comments_outlast_their_lines(cli):
    story("Hi #line:a")
    marked = "(NEEDS UPDATE) (NEEDS UPDATE) Hej"
    table = f",TODO: names\npl,line:a,{marked},{lock('Hi')}\npl,line:b,Bye,{lock('Bye')},Ask Ola\n"
    write("pl.csv", HEAD + table)
    update(cli)
    update(cli)
    assert [(row["id"], row["text"], row["comment"]) for row in rows()] == [
        ("line:a", "(NEEDS UPDATE) Hej", ""),
        ("line:b", "Bye", "Ask Ola"),
        ("TODO: names", None, None),
    ]


@pytest.mark.parametrize(
    "table",
    [
        '"id" ,text\n"line:a" , "Hej, ""ty"" , tam" \n',
        'id,source,translation\nline:a,"Hi" ,"Hej, ""ty"" , tam" \n',
    ],
)
def test_a_space_may_follow_a_closing_quote(cli, table):
    story("Hi #line:a")
    write("pl.csv", table)
    assert update(cli, "--language", "pl")["translated"] == 1
    assert read_catalog("pl.csv").entries[0].translation == 'Hej, "ty" , tam'


def test_a_table_is_known_by_its_header_however_long_its_title_is(cli):
    write("pl.csv", f"{'Read me. ' * 2000}\n{HEAD}pl,line:a,Pa\n")
    assert [each.translation for each in read_catalog("pl.csv").entries] == ["Pa"]
