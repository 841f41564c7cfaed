"""Checking again only what an edit can affect finds what a whole check does."""

import random
from pathlib import Path

import pytest
from editing import start, type_in, use_small_pictures
from support import SHARE, seeds, thinned

from settext.project.document import document_of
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


def line_by_line(preview, files):
    for name, lines in files.items():
        for id in range(len(lines)):
            yield from preview.view({"file": name, "id": str(id)})["shown"]["findings"]


def told(findings):
    keys = "line", "column", "code", "message"
    return sorted([Path(it["path"]).name, *(it[key] for key in keys)] for it in findings)


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{each}\n" for each in lines), "utf-8")


@pytest.mark.parametrize("seed", seeds(30))
def test_any_edit_gives_the_findings_of_a_whole_check(seed, tmp_path, cli):
    dice, edited, checked = random.Random(seed), tmp_path / "edited", tmp_path / "checked"
    files = {name: [line(dice, name, at) for at in range(5)] for name in FILES}
    files["MenuText.txt"] = ["berry"]
    for name, lines in files.items():
        write(edited / name, lines), write(checked / name, lines)
    use_small_pictures(tmp_path)
    preview = start(edited)
    list(line_by_line(preview, files))
    for _ in range(4):
        name = dice.choices([*FILES, "MenuText.txt"], [3, 3, 3, 1])[0]
        at = dice.randint(0, len(files[name]))
        if at == len(files[name]):  # The page adds no lines.
            write(edited / name, [*(edited / name).read_text("utf-8").splitlines(), "New."])
        files[name][at : at + 1] = [line(dice, name, at) if name in FILES else "berry " * 30]
        type_in(preview, name, at, files[name][at])
        write(checked / name, files[name])
        whole = cli("check", checked, "--each", "--json").json
        assert told(line_by_line(preview, files)) == told(whole)


def findings_by_line(folder):
    """Return some files' paths and findings. Over HTTP, thousands of lines would be drawn."""
    project = Project([folder])
    documents = [document_of(project, path) for path in thinned(project.files)]
    found = (it for each in documents for id in each.entries for it in each.findings(id))
    return {it.path for it in documents}, [it.finding.as_json() for it in found]


def test_the_sample_game_has_the_same_findings_line_by_line(cli, sample_game):
    def keys(findings):
        return {(it["path"], it["line"], it["column"], it["message"]) for it in findings}

    paths, each_line = findings_by_line(sample_game)
    found, whole = keys(each_line), cli("check", sample_game, "--each", "--json").json
    assert found and found == keys(it for it in whole if SHARE == 1 or it["path"] in paths)


def test_a_toml_script_follows_its_rows_and_its_state(tmp_path):
    path = tmp_path / "mill.toml"
    path.write_text('a = """|flag,met,true|"""\nb = "|checktrue,met,a||oops|"\n')
    preview = start(path)

    def found():
        shown = [preview.view({"id": id})["shown"] for id in "ab"]
        return [(it["code"], it["line"]) for each in shown for it in each["findings"]]

    assert found() == [("unknown-command", 2)]
    type_in(preview, "mill.toml", "a", "Hi\nthere")
    assert found() == [("never-set", 3), ("unknown-command", 3)]
