"""Which files make up a story, and that the tools and `Script.load` agree on it."""

import json
from pathlib import Path

import pytest

from settext import Script, SetTextError, wrap


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def node(title, body="Hello."):
    return f"title: {title}\n---\n{body}\n===\n"


@pytest.mark.parametrize(
    "name", ["call_for_backup.yarn", "a_old.yarn", "a - Copy.yarn", "backup/b.yarn", "old/x/b.yarn"]
)
def test_check_reads_the_files_that_a_game_loads(cli, name):
    write({"a.yarn": node("Start", "<<jump Help>>"), name: node("Help")})
    write({"venv/pyvenv.cfg": "", "venv/c.yarn": node("Start"), ".d.yarn": node("Start")})
    assert set(Script.load(".")) == {"Start", "Help"}
    result = cli("check", ".")
    assert result.status == 0 and "backup" not in result.err

    write({name: node("Help", "<<jump Nowhere>>")})
    with pytest.raises(SetTextError, match="Nowhere"):
        wrap(Script.load(".")["Start"])
    found = cli("check", ".", "--json").json
    assert [(Path(it["path"]), it["code"]) for it in found] == [(Path(name), "missing-node")]


@pytest.mark.parametrize(
    "name", ["call_for_backup.txt", "Backup.txt", "Copy of the will.txt", "no_backup/Bak.txt"]
)
def test_a_line_file_is_no_backup_for_a_word_in_its_name(cli, name):
    write({name: "Help!|next|Now!|nxt|"})
    assert {Path(it["path"]) for it in cli("check", ".", "--json").json} == {Path(name)}


@pytest.mark.parametrize(
    ("sources", "excluded", "titles"),
    [
        ("Dialogue/", [], "BC"),
        ("dialogue\\", [], "BC"),
        ("Dialogue/**", [], "BC"),
        ("DIALOGUE/*.YARN", [], "B"),
        ("**/sub/", [], "C"),
        ("A.yarn", [], "A"),
        ("**/*.yarn", ["dialogue/"], "A"),
        ("**/*.yarn", ["Dialogue/*"], "A"),
        ("**/*.yarn", ["**/sub", "*.YARN"], "B"),
    ],
)
def test_patterns_ignore_case_and_take_folders(cli, sources, excluded, titles):
    write({"a.yarn": node("A"), "Dialogue/b.yarn": node("B"), "Dialogue/Sub/c.yarn": node("C")})
    project = json.dumps({"sourceFiles": [sources], "excludeFiles": excluded})
    write({"p.yarnproject": project, "Dialogue/b.yarn.meta": "guid: 1"})
    assert set(Script.load("p.yarnproject")) == set(titles)


def project(*sources, excluded=()):
    return json.dumps({"sourceFiles": sources, "excludeFiles": excluded})


def test_a_project_in_a_subfolder_says_which_files_are_the_story(cli):
    write({"yarn/a.yarn": node("Start"), "yarn/draft.yarn": node("Start") + node("Draft")})
    write({"yarn/p.yarnproject": project("*.yarn", excluded=["draft.yarn"])})
    assert list(Script.load(".")) == ["Start"]
    assert cli("check", ".", "--select", "repeated-title").status == 0
    assert {Path(it["path"]).name for it in cli("wrap", ".", "--json").json} == {"a.yarn"}


@pytest.mark.parametrize(
    "projects",
    [
        {"a.yarnproject": project("a.yarn"), "b.yarnproject": project("b/*.yarn")},
        {"b/b.yarnproject": project("*.yarn")},
    ],
)
def test_a_folder_of_several_stories_loads_as_one_unless_a_title_is_repeated(cli, projects):
    write({"a.yarn": node("Start"), "b/b.yarn": node("Help"), **projects})
    assert set(Script.load(".")) == {"Start", "Help"} and cli("check", ".").status == 0

    write({"a.yarn": node("Start", "<<jump Help>>")})
    assert [it["code"] for it in cli("check", ".", "--json").json] == ["missing-node"]
    assert set(Script.load(".")) == {"Start", "Help"}

    write({"a.yarn": node("Start"), "b/b.yarn": node("Start")})
    with pytest.raises(SetTextError, match="holds 2 stories, so name one"):
        Script.load(".")


def test_an_older_project_in_a_subfolder_lists_nothing(cli):
    write({"a.yarn": node("Start", "<<jump Help>>"), "b/b.yarn": node("Help")})
    write({"b/old.yarnproject": node("Program")})
    assert set(Script.load(".")) == {"Start", "Help"} and cli("check", ".").status == 0


def test_a_searched_story_has_its_nearest_settings(cli):
    for game in ("a", "b"):
        write({f"{game}/settext.toml": f'[commands]\nhop_{game} = "count:int"'})
        write({f"{game}/text/story.yarn": node("Start", f"<<hop_{game} far>>\n<<jump Shared>>")})
    write({"shared.yarn": node("Shared")})
    found = [it for it in cli("check", ".", "--json").json if it["severity"] != "note"]
    assert [(Path(it["path"]).parts[0], it["line"]) for it in found] == [("a", 3), ("b", 3)]
