"""A real script, which people play."""

import shutil

import pytest
from support import BOTH_RULES, SHARE, play_through, thinned

from settext import Dialogue, Script, State


def play_every_option(line, rules, start):
    """Play a line, and again for each answer to each prompt that it comes to."""
    plans, prompts_met, plays = [[]], set(), 0
    while plans:
        keys = plans.pop()
        dialogue = Dialogue(line, rules=rules, state=start.copy(), seed=0)
        for _ in play_through(dialogue, keys):
            assert rules == "game" or not dialogue.box.overflows
        plays += 1
        prompt = dialogue.prompt
        if prompt and (asked := (dialogue.box.text, *prompt.options)) not in prompts_met:
            prompts_met.add(asked)
            answers = [f"choose:{index}" for index in range(len(prompt.options))] or ["enter:1"]
            plans += [[*keys, each] for each in answers + ["cancel"] * prompt.can_cancel]
    return plays


@BOTH_RULES
@pytest.mark.parametrize("state", [State(), State(money=50, items=[1], key_items=[24])])
def test_every_line_of_every_map_plays(sample_game, rules, state):
    home = Script.load(sample_game)
    scripts = [home.map(name) for name in thinned(home.folder.maps)]
    lines = [script[line_id] for script in scripts for line_id in script]
    assert sum(play_every_option(line, rules, state) for line in lines) > len(lines) > 1000 * SHARE


@BOTH_RULES
def test_wrap_takes_a_whole_map(sample_game, cli, rules):
    result = cli("wrap", sample_game / "Dialogues0/Maps/BugariaMainPlaza.txt", "--rules", rules)
    assert (result.status, result.err) == (0, "")
    assert ("too wide" in result.out) == (rules == "game")


def test_check_finds_no_error(sample_game, cli):
    findings = cli("check", sample_game, "--against", sample_game, "--json").json
    assert {finding["severity"] for finding in findings} == {"warning", "note"}


def spots(findings):
    return [(each["line"], each["column"], each["code"], each["message"]) for each in findings]


def test_files_saved_by_windows_editors_give_the_same_findings(sample_part, cli, tmp_path):
    expected = spots(cli("check", sample_part, "--json").json)
    for encoding in "utf-8-sig", "utf-16":
        for path in sample_part.rglob("*.txt"):
            copy = tmp_path / encoding / path.relative_to(sample_part)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
        assert spots(cli("check", tmp_path / encoding, "--json").json) == expected, encoding


def test_fix_leaves_only_what_it_reports_and_is_no_translation(sample_part, cli, tmp_path):
    shutil.copytree(sample_part, tmp_path / "copy", copy_function=shutil.copyfile)
    for folder in [tmp_path / "copy", *(tmp_path / "copy").glob("**/")]:
        folder.chmod(0o755)
    fixed = cli("fix", "copy", "--write", "--json").json
    assert len(fixed["changes"]) > 20 * SHARE * len(fixed["unfixed"])
    for left in fixed["unfixed"]:
        assert "bubble" in left["message"] or "quest board" in left["message"]
        assert left.pop("reason")
    assert cli("check", "copy", "--select", "too-wide,too-tall", "--json").json == fixed["unfixed"]
    assert (
        cli("check", "copy", "--against", sample_part, "--select", "translation-mismatch").status
        == 0
    )
    assert cli("fix", "copy", "--json").json["changes"] == []
    pairs = ((each, "copy" / each.relative_to(sample_part)) for each in sample_part.rglob("*.txt"))
    assert any(old.read_bytes() != new.read_bytes() for old, new in pairs)
    result = cli("extract", sample_part, "-o", "pl.po", "--from", "copy", "--json")
    assert result.json["taken_over"] == {"translated": 0, "review": 0, "obsolete": 0}
