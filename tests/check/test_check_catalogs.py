"""`settext check CATALOGUE --against SOURCE`: findings stand at the catalog's units."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest
from catalogs import records, translate

UNBREAKABLE = "Konstantynopolitanczykowianeczka" * 2
LONG = "Czekalismy nad woda bardzo dlugo, az w koncu nadlecialy cmy. " * 3


@pytest.fixture
def check(cli, tmp_path):
    """Writes a source, and a catalog with a translation for each unit in turn."""

    def run(source, translations, *arguments, name="Mill.txt", ending="po", fuzzy=(), later=None):
        (tmp_path / name).write_text(source, "utf-8")
        cli("extract", name, "-o", template := tmp_path / "template.po")
        units = [each for each in records(template) if not each.id.startswith("speaker:")]
        template.unlink()
        rows = [(it.id, it.source, text) for it, text in zip(units, translations, strict=True)]
        write_catalog(tmp_path / f"pl.{ending}", rows, fuzzy)
        (tmp_path / name).write_text(later or source, "utf-8")
        return cli("check", f"pl.{ending}", "--against", name, *arguments)

    return run


def write_catalog(path, rows, fuzzy=()):
    table = [("id", "source", "translation"), *rows]
    if path.suffix == ".po":
        parts = ['msgid ""\nmsgstr "Language: pl\\n"\n']
        for at, row in enumerate(rows):
            quoted = (json.dumps(each, ensure_ascii=False) for each in row)
            flag = "#, fuzzy" if at in fuzzy else "#."
            parts.append(flag + "\nmsgctxt {}\nmsgid {}\nmsgstr {}\n".format(*quoted))
        path.write_text("\n".join(parts), "utf-8")
    elif path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)
    else:
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(path)


def spots(result):
    return [(each["id"], each["column"], each["code"]) for each in result.json]


@pytest.mark.parametrize(("ending", "line"), [("po", 12), ("csv", 3), ("xlsx", 3)])
def test_a_finding_stands_at_its_unit(check, ending, line):
    texts = "Hello.|next|I have |var,1|.", ["Hej.", "Mam |var,2|."]
    result = check(*texts, ending=ending)
    assert result.status == 1
    assert (
        f"pl.{ending}:{line}:5: error: translation-mismatch: |var,2| is not in the source "
        "(id Mill:0#2)\n  > Mam |var,2|.\n        ^\n"
    ) in result.out
    found = check(*texts, "--json", ending=ending).json[-1]
    assert [found[key] for key in ("path", "line", "id")] == [f"pl.{ending}", line, "Mill:0#2"]


@pytest.mark.parametrize(
    ("source", "translation", "message"),
    [
        ("Hi |string,0|.", "Hej.", "|string,0| is missing"),
        ("Hi |string,0|.", "Hej |tekst,0|.", "'tekst' is not a command"),
        ("Press |button,5| now.", "Daj |button,4|.", "|button,4| is not in the source"),
        ("Won @EVENT@.", "Masz @ZDARZENIE@.", "@EVENT@ is missing"),
        ("So|anim,-4,Happy| glad.", "Tak|anim,-4,Wesola| milo.", "the game's animations"),
        ("So|anim,-4,Happy| glad.", "Tak milo.", "|1| is missing"),
        ("Hello.", "Hej.|next,rozmowca|No.", "cannot be added"),
        ("Hello.", "Hej |color,1 ty.", "bar"),
    ],
)
def test_slips(check, source, translation, message):
    found = check(source, [translation], "--json").json
    assert {each["code"] for each in found} == {"translation-mismatch"}
    assert any(message in each["message"] for each in found)


@pytest.mark.parametrize(
    ("source", "translations"),
    [
        ("|minibubble,@Yes.,-4|", ["No, jasne."]),
        ("|prompt,map,0,2,1,1,@Yes,@No} thanks,$1|\n|end|", ["Tak", "Nie, dzieki"]),
        ("|anim,-4,Happy|Hi.|next,caller|Bye.", ["Hej.", "Pa."]),
        ("|var,1| of |string,0| @EVENT@", ["@EVENT@ |string,0| z |var,1|"]),
        ("One.|goto,2|\nTwo.\nThree.", ["Raz,\ni raz.", "Dwa.\n", "Trzy."]),
    ],
)
def test_what_a_catalog_makes_safe(check, source, translations):
    result = check(source, translations)
    assert (result.status, result.out.splitlines()[-1]) == (0, "1 catalog checked: no findings")


def test_work_that_is_left_is_counted(check):
    texts = "One.\nTwo.\nThree.\nFour.\nFive.", ["", "", "|Trzy.", "Four.", "Piec."]
    result = check(*texts, fuzzy=[2])
    assert result.status == 0 and result.out.endswith(
        "3 notes; 4 of 5 untranslated (4 of 5 words)\n"
    )
    assert "2 texts are empty" in result.out and "'Three.' is marked for review" in result.out
    assert len(check(*texts, "--each", "--json", fuzzy=[2]).json) == 4


def test_a_changed_source_is_told_and_a_moved_one_is_not(check):
    result = check("One.\nTwo.\nSix.", ["Raz.", "Dwa.", "Szesc."], "--json", later="\nOne.\nTen.")
    assert [each["message"] for each in result.json if each["code"] == "source-changed"] == [
        "this translates 'Two.', and the source now has 'Ten.'",
        "the source no longer has 'Six.' here",
    ]


def test_only_what_the_build_cannot_break_is_a_warning(check):
    result = check("Hi.|next|So.", [LONG, UNBREAKABLE], "--json")
    [(unit, column, code)] = spots(result)
    assert (unit, code) == ("Mill:0#2", "too-wide")
    assert column == check("So.", [UNBREAKABLE], "--json").json[0]["column"] > 20
    result = check("Hi.\nSo.|next|Go.", [LONG, "No.", LONG])
    assert result.status == 0 and "the build will add breaks to 2 boxes" in result.out


def test_a_fault_after_added_breaks_keeps_its_column(check):
    bubble = "|minibubble,@Oh.,-4|"
    [alone] = spots(check(bubble, [UNBREAKABLE], "--json"))
    [after] = spots(check(f"Hi.|next|{bubble}", [LONG, UNBREAKABLE], "--json"))
    assert after == ("Mill:0#2.bubble1", *alone[1:])


def test_the_sources_own_faults_are_not_the_translators(check):
    source = f"{UNBREAKABLE}|next|Hi.|goto,9|\nżle |wavy|so.\n|colr|Oh.\nSo |call,4|\n{UNBREAKABLE}"
    translations = ["", "Hej.", "żle |wavy|tak.", "Och.", "No |call,4|", ""]
    assert spots(check(source, translations, "--json", "--ignore", "untranslated")) == []


def test_words_that_push_the_sources_out_of_their_box(check):
    source = "|minibubble,@So{call}1{,-4|\n|line|on"
    result = check(source, ["No|line|i|call,1|", ""], "--json", "--ignore", "untranslated")
    assert spots(result) == [("Mill:0#1.bubble1", 1, "too-tall")]


def test_missing_letters_are_one_list(check):
    [found] = check("One.\nTwo.", ["Tak\nsię", "ść"], "--json").json
    assert (found["id"], found["column"]) == ("Mill:0#1", 7)
    assert "ć (U+0107), ę (U+0119), ś (U+015B)" in found["message"]


def test_a_toml_script(check):
    source = 'start = "Hi |string,0|.|goto,b|"\nb = """So\nlong."""'
    result = check(source, ["Hej.", LONG + "|color,blekit|o"], "--json", name="Mill.toml")
    assert spots(result) == [
        ("Mill:start#1", 1, "translation-mismatch"),
        ("Mill:b#1", len(LONG) + 1, "unknown-color"),
    ]


def test_the_language_is_the_catalogs(check):
    assert "language: pl" in check("Hi.", ["Hej."]).out
    assert "language: de" in check("Hi.", ["Hej."], "--language", "de").out


def test_annotations_reports_and_baselines(check, tmp_path):
    texts = "Hi |var,1|.\nSo.", ["<b>Hej\n::error::x", UNBREAKABLE]
    assert "\n::error::x" not in check(*texts).out
    first, second = check(*texts, "--format", "github").out.splitlines()
    assert first.startswith("::error file=pl.po,line=7,") and "(id Mill:0#1)" in first
    assert second.startswith("::warning file=pl.po,line=12,")
    check(*texts, "--html", "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<b>Hej" not in page and "Mill:1#1" in page and page.count("<img") == 1
    check(*texts, "--write-baseline", "old.json")
    edited = "New.\n" + texts[0], ["Nowy.", "Hej!", UNBREAKABLE]
    assert spots(check(*edited, "--json", "--baseline", "old.json")) == [
        ("Mill:1#1", 1, "translation-mismatch")
    ]


def test_a_folder_or_one_of_its_maps(cli, game_folder, tmp_path):
    rows = [
        ("Items:0.name#1", "Leaf", "Li@sc"),
        ("CommonDialogue:1#1", "Common one.", UNBREAKABLE),
        ("Mill:0#1", "Mill zero.", "Mlyn |var,1|."),
    ]
    write_catalog(tmp_path / "pl.po", rows)
    before = sorted(tmp_path.rglob("*"))
    flags = "--ignore", "untranslated"
    found = cli("check", "pl.po", "--against", game_folder.parent, "--json", *flags).json
    assert [each["id"] for each in found] == [row[0] for row in rows]
    result = cli("check", "pl.po", "--against", game_folder / "Maps" / "Mill.txt", *flags)
    assert "not checked: 2 translations of other files" in result.out and "1 error" in result.out
    assert sorted(tmp_path.rglob("*")) == before
    inside = (tmp_path / "pl.po").rename(game_folder / "pl.po")
    assert len(cli("check", inside, "--against", game_folder, "--json", *flags).json) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pl.po"], "settext check pl.po --against SOURCE"),
        (["Mill.txt", "--against", "pl.po"], "the catalog comes first"),
        (["pl.po", "Mill.txt", "--against", "Mill.txt"], "apart from scripts"),
        (["pl.po", "--against", "other.txt"], "is that its source?"),
        (["gone.po", "--against", "Mill.txt"], "gone.po"),
    ],
)
def test_mistaken_calls(cli, check, tmp_path, arguments, message):
    check("Hi.", ["Hej."])
    (tmp_path / "other.txt").write_text("Bye.")
    result = cli("check", *arguments)
    assert result.status == 2 and message in result.err


@pytest.mark.parametrize(
    ("line", "has_words"),
    [
        ("[i]...[/i] {3}", False),
        ("<i>...</i>", False),
        (r"\[Locked\]", True),
        ("{3} [plural value={3} one=cat other=cats/]", True),
    ],
)
def test_a_copied_line_of_a_story_is_untranslated_if_the_player_reads_words(cli, line, has_words):
    Path("a.yarn").write_text(f"title: Start\n---\n{line}\n===\n")
    cli("extract", "a.yarn", "-o", "pl.po")
    translate("pl.po", records("pl.po")[0].source)
    found = cli("check", "pl.po", "--against", "a.yarn", "--json", "--select", "untranslated").json
    assert len(found) == has_words
