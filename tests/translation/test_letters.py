"""Letters that the font lacks: which slots have them, and what a build writes in their place."""

import json
from pathlib import Path

import pytest
from translator import Translator, write

from settext.bugfables.letters import nearest_letters

ASCII = "".join(map(chr, range(32, 127)))
SOURCE = "Data/Dialogues0"
CHOSEN = {"settext.toml": ["nearest_letters = true"]}


@pytest.fixture
def translate(cli, game_folder):
    def run(translations):
        cli("extract", SOURCE, "-o", "pl.po", "--language", "pl")
        text = Path("pl.po").read_text("utf-8")
        for source, words in translations.items():
            empty = f'msgid "{source}"\nmsgstr "'
            assert empty in text
            text = text.replace(empty, empty + words)
        Path("pl.po").write_text(text, "utf-8")

    return run


def built(name):
    return Path("out", f"{name}.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    ("letters", "extra", "near"),
    [
        ("ąłğıİœ…", "", ["a", "l", "g", "i", "I", "oe", "..."]),
        ("„‚«", "", ['"', "'", '"']),
        ("őűșệčů", "öüşêçú", ["ö", "ü", "ş", "ê", "c", "u"]),
        (["o\u0301", "a\u0328", "\xad"], "ó", ["ó", "a", ""]),
        ("｜，＠｛｝‖əж≠", "", [None] * 9),
    ],
)
def test_the_nearest_letters(letters, extra, near):
    assert [nearest_letters(it, (ASCII + extra).__contains__) for it in letters] == near


def test_only_words_that_show_are_replaced(cli, translate):
    write({f"{SOURCE}/Maps/Cave.txt": ["Well?|prompt,map,0,2,1,1,@Go,@Stay||sound,żuk|", "Bye."]})
    write({f"{SOURCE}/Maps/Pond.txt": ["|minibubble,@Psst,1|Hi."]})
    plural = "|plural,5,żółć,ćmy|"
    words = {"Go": "Idę", "Psst": f"Cześć, {plural}", "A leaf.": "Liść，ə", "Well?": "Więc?"}
    translate(words | {"Hi.": plural})
    before = Path("pl.po").read_bytes()
    result = cli("build", SOURCE, "pl.po", "-o", "out", "--nearest-letters", "--no-fix")
    assert built("Maps/Cave")[0] == "Wiec?|prompt,map,0,2,1,1,@Ide,@Stay||sound,żuk|"
    assert built("Maps/Pond") == ["|minibubble,@Czesc} {plural}5}zółc}cmy{,1||plural,5,zółc,cmy|"]
    assert built("Items")[0] == "Leaf@old@Lisc，ə@a"
    assert "has: c for ć, e for ę, s for ś, z for ż\n" in result.out
    assert "lacks ə, ，; it has none near them" in result.out
    assert Path("pl.po").read_bytes() == before


def test_the_choice_can_be_switched(cli, translate):
    translate({"Two.": "ę" * 12 + " " + "ǆ" * 14, "Meadow": "Męadow"})

    def build(*flags):
        result = cli("build", SOURCE, "pl.po", "-o", "out", "--changed", "--json", *flags)
        return json.loads(result.out)

    assert build()["missing_letters"] == {"ę": None, "ǆ": None}
    plain = built("Maps/Mill")
    assert plain[0].endswith("ę ǆ" + "ǆ" * 13)
    write(CHOSEN)
    result = build()
    assert result["missing_letters"] == {"ę": "e", "ǆ": "dz"}
    assert list(map(Path, result["removed"])) == [Path("out/AreaNames.txt")]  # It is as the source.
    assert built("Maps/Mill")[0].replace("|line|", "").endswith("e " + "dz" * 14)
    build("--no-nearest-letters")
    assert built("Maps/Mill") == plain and built("AreaNames") == ["Męadow"]


def test_the_check_and_the_editor_agree_with_the_build(cli, translate):
    translate({"Two.": "ǆ" * 25, "Mill zero.": "Idę ə"})

    def found():
        select = "--select", "missing-glyph,too-wide"
        result = cli("check", "pl.po", "--against", SOURCE, "--json", "--each", *select)
        return [(it["code"], it["column"]) for it in json.loads(result.out)]

    assert found() == [("missing-glyph", 3), ("missing-glyph", 5), ("missing-glyph", 1)]
    write(CHOSEN)
    lacking, (code, column) = found()
    assert lacking == ("missing-glyph", 5) and code == "too-wide" and column <= 25
    assert "will write e for ę, dz for ǆ" in cli("check", "pl.po", "--against", SOURCE).out
    view = str(Translator("pl.po", SOURCE).type("Mill:0#1", "Idę ə"))
    assert "U+0259" in view and "U+0119" not in view


def test_the_editor_plays_inserted_words_as_built(translate):
    write(CHOSEN | {f"{SOURCE}/Maps/Cave.txt": ["Pay |currency,5|."]})
    translate({"seeds": "żołędzi"})
    translator = Translator("pl.po", SOURCE)
    translator.type("Cave:0#1", "Płać |currency,5|.")
    assert "Płac 5 zołedzi." in str(translator.played())


def test_slots_that_have_all_letters_are_named_once(cli, translate):
    write({f"{SOURCE}/AreaNames.txt": ["Meadow ♡"]})  # No font has the source's own heart.
    translate({"Two.": "Dziękuję", "Meadow ♡": "Łąka ♡"})
    outputs = [
        cli("build", SOURCE, "pl.po", "-o", "out").out,
        cli("check", "pl.po", "--against", SOURCE, "--each", "--html", "report.html").out,
        Path("report.html").read_text("utf-8"),
        cli("check", "out", "--against", SOURCE).out,
    ]
    assert not any("letters but ♡" in each for each in outputs)
    for output in outputs:
        assert output.count("The font of Dialogues") == output.count("Dialogues6 has all") == 1
        assert "public Balsamiq Sans" in output and "wrap at 10.5" in output
        assert "currency has three forms" in output
        assert "Dialogues3 and Dialogues5 are not known" in output
    assert "lacks" not in cli("build", SOURCE, "pl.po", "-o", "six", "--slot", 6).out


def test_imported_fonts_decide_and_every_letter_counts(cli):
    fonts = {"default": "aő", "ru": "aę", "ko": "aőę"}
    fonts = {slot: letters + ASCII for slot, letters in fonts.items()}
    write({f"{it}.json": [json.dumps({"widths": dict.fromkeys(fonts[it], 0.3)})] for it in fonts})
    rows = [f'game_fonts.{it} = {{ file = "{it}.json", size = 100 }}' for it in (*fonts, "ja")]
    write({"settext.toml": rows, "Dialogues0/Maps/Mill.txt": ["aę|next|a", "aő"]})
    output = cli("check", "Dialogues0").out
    assert "Dialogues5 has all of the translation's letters. There" in output
    assert "Dialogues6" not in output and "Dialogues3 are not known" in output
    write({"Dialogues0/Maps/Cave.txt": ["ə|next|a"]})
    output = cli("check", "Dialogues0").out
    assert "No slot's font is known to have all" in output and "Dialogues6" not in output
    assert "Dialogues5 has all of the translation's letters but ə. There" in output
