"""Bold, italic, any colour, ruby and plurals: as commands, in checks, in pictures and as text."""

import pytest
from screens import screen_after, style_of
from support import settled
from test_draw import colors, difference, drawn

from settext import Dialogue, Script, SetTextError, State, wrap
from settext.draw import Theme, UnknownColorWarning, lettering, picture


def runs_of(text, **options):
    return [run for line in wrap(text, **options)[0].lines for run in line.runs]


def empty():
    return picture(wrap("H")[0]._replace(lines=()))


def findings(cli, text, *options):
    found = cli("check", "--text", text, "--json", *options).json
    return [(each["code"], each["column"]) for each in found]


def test_bold_and_italic_toggle():
    runs = runs_of("a|bold|b|ITALIC|c|bold|d|italic|e")
    styles = [(run.text, run.style.bold, run.style.italic) for run in runs]
    assert styles == [("a", 0, 0), ("b", 1, 0), ("c", 1, 1), ("d", 0, 1), ("e", 0, 0)]


@pytest.mark.parametrize(
    "text", ["|bold|", "|italic|", "|ruby,a,b|", "|color,#f00|", "|color,red|"]
)
def test_the_game_has_no_rich_text(text):
    assert wrap(text + "x")
    with pytest.raises(SetTextError, match=r"not a command of the game|from 0 to 9$"):
        wrap(text + "x", rules="game")


@pytest.mark.parametrize("name", ["bold", "italic", "ruby"])
@pytest.mark.parametrize("rules", ["fit", "game"])
def test_a_hosts_own_command_keeps_its_name(name, rules):
    dialogue = Dialogue(f"|{name},3|Hi", rules=rules, commands={name: "amount:int"})
    assert [(event.command, event.amount) for event in dialogue.settle()] == [(name, 3)]
    assert dialogue.box.text == "Hi"


@pytest.mark.parametrize(
    ("written", "color"),
    [
        ("3", 3),
        ("#C0392B", "#c0392b"),
        (" #f0a ", "#ff00aa"),
        ("#f008", "#ff000088"),
        ("clue",) * 2,
    ],
)
def test_colours(written, color):
    assert runs_of(f"|color,{written}|x")[0].style.color == color


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((f"|color,{each}|", "a code such as") for each in ("10", "#12345", "#ggg", "", "a b")),
        ("|ruby,講義|", "lacks a parameter"),
        ("|ruby, ,こうぎ|", "base must be some text"),
        ("|ruby,講義,こう,ぎ|", "} for a comma"),
        ("|ruby,講\n義,こうぎ|", "on one line"),
        ("|plural,1|", "lacks a parameter"),
    ],
)
def test_bad_parameters(text, cause):
    with pytest.raises(SetTextError, match=f"(?s)<text>:1:2: .*{cause}"):
        wrap("a" + text)


def test_ruby_is_one_run_that_knows_its_place():
    _, run, _ = runs_of("A |ruby,b}c,d}e| f")
    assert (run.text, run.ruby) == ("b,c", "d,e")
    assert [run.span.shifted(offset).place.column for offset in (0, 2)] == [9, 11]


def test_ruby_is_not_cleared_unread():
    assert settled("|ruby,a,b||blank|c").box.text == "a"


@pytest.mark.parametrize(
    ("language", "forms", "taken"),
    [
        ("en", "ab", {1: "a", 0: "b", 2: "b", 21: "b", -1: "b"}),
        ("en", "abc", {1: "a", 0: "b", 5: "b", -1: "b"}),
        ("ru", "abc", {1: "a", 21: "a", -1: "a", 3: "b", 22: "b", 0: "c", 5: "c", 111: "c"}),
        ("ru", "abc", {9007199254741001: "a", 9007199254741011: "c"}),
        ("ru", "ab", {21: "a", 3: "b", 5: "b"}),
        ("pl", "abc", {1: "a", 22: "b", 21: "c"}),
        ("cs", "abc", {1: "a", 4: "b", 5: "c"}),
        ("fr", "abc", {0: "a", 1: "a", 3_000_000: "b", 3_000_001: "c", 2: "c"}),
        ("ar", "abcdef", {0: "a", 1: "b", 2: "c", 3: "d", 11: "e", 100: "f"}),
        ("ar", "ab", {0: "b", 1: "a", 2: "b"}),
        ("ja", "a", {1: "a", 2: "a"}),
        ("ja", "ab", {1: "a", 2: "b"}),
        ("tlh", "ab", {1: "a", 2: "b"}),
    ],
)
def test_plurals(language, forms, taken):
    text = f"|plural,v0,{','.join(forms)}|"
    for number, form in taken.items():
        assert settled(text, language=language, state=State(vars={0: number})).box.text == form


def test_the_games_plural_knows_only_one():
    text = "|plural,1,a,b,c||plural,21,a,b,c||plural,5,a,b,c|"
    assert wrap(text, rules="game", language="ru")[0].text == "abb"


@pytest.mark.parametrize(
    ("language", "words", "taken"),
    [
        ("en", ["one", "many"], {1: "one", 0: "many", -1: "many"}),
        ("en", ["many"], {1: "berry", 2: "many"}),
        ("ja", ["one", "many"], {1: "one", 2: "many"}),
        ("ru", ["one", "few", "many"], {21: "one", 3: "few", 5: "many"}),
        ("ru", ["one", "one_ru", "few_ru", "many"], {21: "one_ru", 3: "few_ru"}),
        ("cs", ["one", "few", "other"], {1: "one", 3: "few", 5: "other"}),
        ("uk", ["one", "many"], {21: "one", 3: "many"}),
    ],
)
def test_currency(language, words, taken):
    script = Script({f"words.currency_{each}": each for each in words})
    for amount, word in taken.items():
        box = wrap(f"|currency,{amount}|", script=script, language=language)[0]
        assert box.text == f"{amount} {word}"


@pytest.mark.parametrize(
    ("text", "rules", "column"),
    [
        ("|ruby,\ufdd0,a|", "fit", 7),
        ("|ruby,a,b\ufdd0|", "fit", 10),
        ("|plural,1,a,b,\ufdd0|", "fit", 15),
        ("|minibubble,@{ruby}a}\ufdd0{,1|", "fit", 22),
        ("|plural,1,a,ę|", "game", 13),
    ],
)
def test_missing_letters_in_parameters(cli, text, rules, column):
    assert findings(cli, text, "--rules", rules) == [("missing-glyph", column)]


def test_open_bold_and_italic(cli, tmp_path):
    text = "|bold|a|italic|b|bold|"
    assert findings(cli, text, "--rules", "fit") == [("open-effect", 8)]
    assert findings(cli, "|bold|a", "--rules", "game") == [("unknown-command", 1)]
    (tmp_path / "settext.toml").write_text('[commands]\nitalic = ""')
    assert findings(cli, text, "--rules", "fit") == []


def test_any_colour_is_drawn(tmp_path):
    (tmp_path / "theme.toml").write_text('[colors]\nclue = "#123456"')
    image = drawn("|color,#c0392b|H|color,clue|H", Theme.load(tmp_path / "theme.toml"))
    assert {(0xC0, 0x39, 0x2B), (0x12, 0x34, 0x56)} <= colors(image)


def test_a_colour_like_the_frames_gets_an_edge_and_history_dims_any():
    assert difference(drawn("|color,#fffaf0|H"), empty())
    assert (0xC0, 0x39, 0x2B) not in colors(drawn("|color,#c0392b|H", history_position=(1, 2)))


def test_an_unknown_colour_is_told_once_and_drawn_plain():
    with pytest.warns(UnknownColorWarning, match="<text>:1:12: .*'red'") as told:
        image = drawn("|color,red|H|line|H")
    assert len(told) == 1 and not difference(image, drawn("H|line|H"))


@pytest.mark.parametrize("given", [{"a b": "red"}, {"#fff": "red"}, {10: "red"}, {"clue": "redd"}])
def test_a_theme_refuses_colours_that_cannot_work(given):
    with pytest.raises(SetTextError, match="colo"):
        Theme(colors=given)


def test_a_letter_is_drawn_at_its_rise(monkeypatch):
    left, top, right, bottom = difference(drawn("H"), empty())
    place = lettering.place_letters
    monkeypatch.setattr(
        lettering,
        "place_letters",
        lambda *line: [letter._replace(rise=0.5) for letter in place(*line)],
    )
    assert difference(drawn("H"), empty()) == (left, top - 18, right, bottom - 18)


def test_the_terminal_shows_rich_text(cli, tmp_path):
    text = "|bold|A1|bold||italic|B1|italic|"
    text += "|color,#c0392b|C1|color,clue|D1|color,1||ruby,講義,こうぎ|"
    (tmp_path / "theme.toml").write_text('colors = { clue = "gold" }')
    shown = screen_after(cli, ["--text", text, "--theme", "theme.toml"], 9)
    styles = [style_of(shown, each) for each in ("A1", "B1", "C1", "D1", "講義(こうぎ)")]
    assert styles == ["bold", "italic", "#c0392b", "#ffd700", "color(1)"]
    assert "The theme has no colour 'clue'." in screen_after(cli, ["--text", text], 9).plain


def test_a_reading_stays_text_in_a_transcript(cli, tmp_path):
    (tmp_path / "a.txt").write_text("|ruby,a,\x1b[2J|!", "utf-8")
    shown = cli("wrap", "a.txt", "--font", "cells").out
    assert "a(␛[2J)!" in shown and "\x1b" not in shown
