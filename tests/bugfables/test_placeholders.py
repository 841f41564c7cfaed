"""`@VAR@` and its kind stand for a value that one of the game's events puts there."""

import json

import pytest

from settext import organise_lines, wrap
from settext.layout.letters import place_letters

NAMES = ["@VAR@", "@VAR2@", "@AVERYLONGPLACEHOLDER@"]


def widths(text, **options):
    return [line.width for box in wrap(text, **options) for line in box.lines]


@pytest.mark.parametrize("name", NAMES)
def test_a_placeholder_breaks_and_measures_as_a_number(name):
    text = "Battle {0}/{0}, so |size,0.8|only {0} more of {0}mm to go. " * 3
    kept, filled = text.format(name), text.format(999)
    assert organise_lines(kept, 6).replace(name, "999") == organise_lines(filled, 6)
    assert widths(kept, rules="game") == pytest.approx(widths(filled, rules="game"))
    assert wrap(name, rules="game")[0].text == name


@pytest.mark.parametrize(
    ("text", "rules"), [("@home@", "game"), ("@VAR", "game"), ("@VAR@", "fit")]
)
def test_other_text_is_letters(text, rules):
    assert widths(text, rules=rules)[0] > 1.3 * widths("999", rules=rules)[0]


def test_a_placeholder_gives_no_false_overflow(cli, tmp_path):
    (tmp_path / "a.txt").write_text(f"{'/'.join(['@VAR2@'] * 6)}\n{'/'.join(['@VAR2@'] * 12)}")
    found = cli("check", "a.txt", "--json").json
    assert [(each["id"], each["code"]) for each in found] == [(1, "too-wide")]


def test_a_placeholders_letters_need_no_glyphs(cli, tmp_path):
    (tmp_path / "font.json").write_text(json.dumps({"widths": {"a": 0.3, "9": 0.3}}))
    (tmp_path / "a.txt").write_text("a @VAR@ V")
    [finding] = cli("check", "a.txt", "--font", "font.json", "--json").json
    assert (finding["code"], finding["column"]) == ("missing-glyph", 9)


@pytest.mark.parametrize(("language", "word"), [("en", "word @VAR@/@VAR2@ "), ("ja", "あ@VAR2@")])
def test_fix_keeps_placeholders_whole(cli, tmp_path, language, word):
    path = tmp_path / "a.txt"
    path.write_text(word * 20, "utf-8")
    cli("fix", "--write", path, "--language", language)
    fixed = path.read_text("utf-8")
    assert "|" in fixed
    assert fixed.count("@VAR2@") == 20
    assert cli("check", path, "--language", language, "--json").json == []


@pytest.mark.parametrize("name", ["ActionCommands", "CommonDialogue", "Maps/Mill"])
def test_a_placeholder_separates_nothing(cli, game_folder, name):
    path = game_folder / f"{name}.txt"
    path.write_text("Press @VAR@ times")
    [box] = cli("wrap", path, "--json").json
    assert [line["text"] for line in box["lines"]] == ["Press @VAR@ times"]


def test_a_placeholders_letters_do_not_overlap_in_a_real_font():
    [box] = wrap("@VAR@", rules="game", font=wrap("a")[0].area.font)
    for letter in place_letters(box.lines[0], box.area):
        assert letter.natural_width == pytest.approx(letter.width)
