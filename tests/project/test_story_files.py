"""Which files make up a story, and that the tools and `Script.load` agree on it."""

import json
from pathlib import Path

import pytest

from settext import Script, SetTextError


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
        Script.load(".")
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
