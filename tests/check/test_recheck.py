"""Checking again only what an edit can affect finds what a whole check does."""

import json
import random

import pytest

from settext.check.recheck import CheckedProject
from settext.project.project import Project

WORDS = [
    *("mill ", "extraordinarily overwhelming ", "|line|", "a|line|b", "|next|", "|size,1.6|"),
    *("|wavy|", "|oops|", "ę", "|string,0|", "|menu,0|"),
]
LINKS = [
    *("|goto,{}|", "|goto,{},keep|", "|checktrue,1,{}|", "|call,{}|", "|minibubble,{},2|"),
    "|prompt,map,0.5,1,{0},{0}|",
]
FILES = ["CommonDialogue.txt", "Maps/Mill.txt", "Maps/Pond.txt"]


def line(dice, name, number):
    """Links lead onwards only, and now and then past the end."""
    common = [-at - 1 for at in range(number + 1 if name == FILES[0] else 0, 6)]
    targets = [*range(number + 1, 6)] * 2 * (name != FILES[0]) + common
    link = dice.choice(LINKS).format(dice.choice(targets or [-9])) * (dice.random() < 0.6)
    return "".join(dice.choices(WORDS, k=dice.randint(0, 4))) + link


def as_json(findings):
    return json.loads(json.dumps([finding.as_json() for finding in findings]))


@pytest.mark.parametrize("seed", range(30))
def test_any_edit_gives_the_findings_of_a_whole_check(seed, tmp_path, cli):
    dice = random.Random(seed)
    files = {name: [line(dice, name, at) for at in range(5)] for name in FILES}
    files["MenuText.txt"] = ["berry"]
    (tmp_path / "Maps").mkdir()
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
    checked, unsaved = CheckedProject(Project([tmp_path])), {}
    for _ in range(4):
        name = dice.choices([*FILES, "MenuText.txt"], [3, 3, 3, 1])[0]
        at = dice.randint(0, len(files[name]))
        files[name][at : at + 1] = [line(dice, name, at) if name in FILES else "berry " * 30]
        unsaved[tmp_path / name] = "\n".join(files[name]).encode()
        found = as_json(checked.findings(unsaved))
        (tmp_path / name).write_bytes(unsaved[tmp_path / name])
        assert found == cli("check", tmp_path, "--each", "--json").json


def test_a_toml_script_follows_its_rows_and_its_state(tmp_path):
    path = tmp_path / "mill.toml"
    path.write_text('a = "|flag,met,true|"\nb = "|checktrue,met,a||oops|"\n')
    checked = CheckedProject(Project([path]))
    assert [it.rule.code for it in checked.findings({})] == ["unknown-command"]
    edited = b'a = """Hi\nthere"""\nb = "|checktrue,met,a||oops|"\n'
    found = checked.findings({path: edited})
    assert [(it.rule.code, it.place.line) for it in found] == [
        ("never-set", 3),
        ("unknown-command", 3),
    ]
