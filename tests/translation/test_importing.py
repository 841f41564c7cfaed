"""`settext extract --from`: a translation that exists as files."""

from pathlib import Path

import pytest
from catalogs import ALL_FORMATS, extract, records, state, translate


def take_over(cli, source, translated, file="pl.po"):
    Path("b.txt").write_text("\n".join(translated), "utf-8")
    return extract(cli, file, source, "--from", "b.txt")


@pytest.mark.parametrize(
    ("source", "translated", "expected"),
    [
        ("|tail,1|A|wait,1|b|next|C", "|tail,1|X|wait,1|y|next|Z", ["X|1|y", "Z"]),
        ("A|minibubble,@b,1|c", "X|minibubble,@y} {line{z,1|w", ["X|1|w", "y, z"]),
        ("A|prompt,map,0,1,0,@Yes|", "A|prompt,map,0,1,0,@Tak|", ["", "Tak"]),
        ("A b c", "A |line|b |next|c", [""]),
        ("A b", "Raz |line|dwa|line|trzy-|line|cztery", ["Raz dwa trzy-cztery"]),
        ("A b", "あい|line|う|next|え", ["あいうえ"]),
        ("A |medaltotal| b", "X|line||medaltotal||line|y", ["X |medaltotal| y"]),
        ("A:|line|b", "Raz:|line|dwa |line|trzy", ["Raz:|line|dwa trzy"]),
        ("A! |libraryline|B", "Raz! |libraryline||line|Dwa", ["Raz! |libraryline|Dwa"]),
        ("A.|line|B", "Raz.|line||next|Dwa", ["Raz.|line|Dwa"]),
        ("A.|next|B.", "Raz. |next|Dwa.|next|Trzy.", ["Raz. Dwa.", "Trzy."]),
        ("A.|next|B.", "Raz.|next|Dwa,|next|trzy.", ["Raz.", "Dwa, trzy."]),
        ("A.|next,1|B.", "Raz.|next|Dwa.|next,1|Trzy.", ["Raz. Dwa.", "Trzy."]),
        ("A b", "X |color,1|y |next||color,1|z|color,0|.", ["X |color,1|y z|color,0|."]),
        ("|call,0|A b", "|call,0|X |next||color,5|y", ["|call,0|X y"]),
        ("A b", "X |next||color,1|y|color,0|", ["X |color,1|y|color,0|"]),
        ("A|wait,1| b", "X|wait,1| |next|y", ["X|1| y"]),
        ("|shaky|Boo|shaky|", "|shaky|Bu|shaky|", ["Bu"]),
        ("|color,1|A|color,0| b", "|color,1|Xy|color,0|", ["|color,1|Xy|color,0|"]),
        ("A. B.|next|C.", "A.|next|B.|next|C.", ["", ""]),
        ("|wavy|A|wavy|", "|color,1|X|color,0|", ["X"]),
        # In doubt.
        ("A|wait,1|b|wait,2|c", "X|wait,2|y", ["?X|1||2|y"]),
        (
            "A b c.|next|D.",
            "Raz dwa.|next|Trzy cztery.|next|Pa.",
            ["?Raz dwa. Trzy cztery.", "?Pa."],
        ),
        ("A long box.|next|B.", "Jedno pudełko.", ["?Jedno pudełko.", ""]),
        ("A|wait,1|b", "Xy|wait,1|", ["?Xy|1|"]),
        ("A |var,1|", "X |var,2|", ["?X |var,2|"]),
        ("A|flag,1,true|b", "X|flag,2,true|y", ["?Xy|1|"]),
        ("|next,caller|A", "|next,rozmowca|X", ["?X"]),
        ("A", "X |Ala ma| y", ["?X  y", "~X |Ala ma| y"]),
        ("|prompt,map,0,1,0,@A|", "|prompt,map,0,1,0,@X, y|", ["?X", "~|prompt,map,0,1,0,@X, y|"]),
        ("A", "X |color,1 y", ["", "~X |color,1 y"]),
    ],
)
def test_a_line_is_taken_over(cli, source, translated, expected):
    result = take_over(cli, [source], [translated])
    found = [
        "~" * each.is_obsolete + "?" * each.needs_review + each.translation
        for each in records("pl.po")
    ]
    assert found == expected
    assert result.err.count("b.txt:1") == any(each[:1] in ("?", "~") for each in found)


def test_words_that_a_comma_cut_off_are_kept(cli):
    take_over(cli, ["A|minibubble,@b,1|"], ["X|minibubble,@y, z,1|"])
    assert state("pl.po")[-1] == "~A|minibubble,@b,1|=X|minibubble,@y, z,1|"


def test_a_stray_enter_puts_only_its_surroundings_in_doubt(cli):
    source = [f"|tail,{n}|Words of line {n}" for n in range(6)]
    translated = [f"|tail,{n}|Słowa wiersza {n}" for n in range(6)]
    translated[2] = translated[2].replace(" w", "\nw")
    take_over(cli, source, translated)
    assert state("pl.po") == [
        f"{'?' * (n in (2, 3))}Words of line {n}=Słowa wiersza {n}" for n in range(6)
    ]


def test_a_stray_enter_and_a_lost_line_do_not_cancel_out(cli):
    source = [f"|tail,{n % 2}|Words {n}" for n in range(6)]
    translated = ["|tail,0|Słowa", "0", *(f"|tail,{n % 2}|Słowa {n}" for n in range(1, 5))]
    take_over(cli, source, translated)
    assert state("pl.po") == [
        *(f"{'?' * (n not in (2, 3))}Words {n}=Słowa {n}" for n in range(5)),
        "Words 5=",
    ]


def test_blank_lines_are_untranslated_and_shift_nothing(cli):
    source = [f"|tail,1|A fairly long line of words, number {n}" for n in range(4)]
    take_over(cli, source, ["|tail,1|Raz", "", "", "|tail,1|Cztery"])
    assert [each[2:4] for each in records("pl.po")] == [
        (text, False) for text in ("Raz", "", "", "Cztery")
    ]


def test_plain_lines_that_are_out_of_step_are_all_in_doubt(cli):
    take_over(cli, ["One", "Two and more", "Three"], ["Raz", "Dwa i", "więcej", "Trzy", ""])
    assert state("pl.po") == ["?One=Raz", "?Two and more=Dwa i więcej", "?Three=Trzy"]


@ALL_FORMATS
def test_a_translation_in_the_catalog_stays_and_its_rival_is_kept_once(cli, file):
    extract(cli, file, ["Yes", "No"])
    translate(file, "Tak")
    assert "another translation" in take_over(cli, ["Yes", "No"], ["Ano", "Nie"], file).err
    take_over(cli, ["Yes", "No"], ["Ano", "Nie"], file)
    assert state(file) == ["Yes=Tak", "No=Nie", "~Yes=Ano"]


def test_a_mod_may_hold_only_some_files(cli, game_folder):
    Path("mod/maps").mkdir(parents=True)
    Path("mod/maps/mill.txt").write_text("Zero.|next|Dwa.\n\nMill two.|goto,-2|")
    Path("mod/Items.txt").write_text("Liść@old@To liść.@a\nAcorn@old@An acorn.@an")
    Path("mod/maps/Own.txt").write_text("Mine|next|too")
    result = cli("extract", game_folder, "-o", "pl.po", "--from", "mod")
    assert [each for each in state("pl.po") if each[-1] != "="] == [
        *("Leaf=Liść", "A leaf.=To liść.", "Mill zero.=Zero.", "Two.=Dwa."),
    ]
    assert "Own.txt" in result.err and "4 translated" in result.out


def test_named_lines_pair_by_name(cli):
    Path("en.toml").write_text('[lines]\na = "One"\nb = "Two"\n')
    Path("pl.toml").write_text('[lines]\nb = "Dwa"\nc = "Trzy"\n')
    assert cli("extract", "en.toml", "-o", "pl.po", "--from", "pl.toml").status == 0
    assert state("pl.po") == ["One=", "Two=Dwa", "~=Trzy"]


def test_a_lost_bar_is_named_as_the_cause(cli):
    Path("a.txt").write_text("Hello.|next|Friend.\nA |color,1|red|color,0| one.\nBye.|end|")
    Path("b.txt").write_text("Hallo.|next|Freund.\nEin |color,1rotes|color,0| Ding.\nAde.|end|")
    warnings = cli("extract", "a.txt", "-o", "de.po", "--from", "b.txt").err
    assert "b.txt:2:" in warnings and "out of step" not in warnings


def test_of_several_languages_the_one_of_the_slot_is_taken_over(cli):
    for slot, words in (0, "Hi."), (1, "Hola."), (4, "Hallo."):
        Path(f"Data/Dialogues{slot}/Maps").mkdir(parents=True)
        Path(f"Data/Dialogues{slot}/Maps/Mill.txt").write_text(f"|tail,1|{words}")
    command = "extract", "Data/Dialogues0", "-o", "de.po", "--from", "Data"
    assert "holds several languages" in cli(*command).err
    assert cli(*command, "--slot", "de").status == 0
    assert state("de.po") == ["Hi.=Hallo."]
