"""Catalogs as people and their tools save them."""

import csv
import datetime
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from catalogs import ALL_FORMATS, extract, records, state, translate
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from support import skip_outside_ci
from translator import Translator

from settext.translation.files import open_file, read_catalog
from settext.translation.formats.sheet import is_retyped

AWKWARD = [
    *("=1+1", "+1 HP", "- Hi", "@EVENT@", "'=x", "'Tis", "007", "1/2", "50%", "true", "1e3"),
    *('"Żółć", he said; \\n', "Mar 3", "#N/A", "a\tb", "こんにちは"),
]

PO = """\
msgid ""
msgstr "Language: pl_PL\\n"

#mine
#, fuzzy
msgctxt "a:0#1"
msgid "Hi"
msgstr ""
"Cześć\u2028"
"ty"

#~ msgctxt "a:1#1"
#~ msgid "Bye"
#~ msgstr "Pa"
"""


def test_a_po_file_gives_entries_with_the_lines_of_their_translations(cli, tmp_path):
    path = tmp_path / "pl.PO"
    path.write_bytes(PO.replace("\n", "\r\n").encode("utf-8-sig"))
    catalog = read_catalog(path)
    assert catalog.language == "pl-pl"
    assert [(*each[:6], each.place.line) for each in catalog.entries] == [
        ("a:0#1", "Hi", "Cześć\u2028ty", True, False, "mine", 8),
        ("a:1#1", "Bye", "Pa", False, True, "", 14),
    ]
    assert "a catalog opens with the files" in cli("preview", path).err


def tool(*command):
    if not shutil.which(command[0]):
        skip_outside_ci(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def fill_by_settext(file, texts):
    """It is settext's own spelling of a text that has to last."""
    opened = open_file(file, Path(file).read_bytes())
    pairs = zip(opened.entries, texts, strict=True)
    filled = [entry._replace(translation=text) for entry, text in pairs]
    Path(file).write_bytes(opened.updated(filled, opened.language))


def translations(file):
    """Return what the translator's page has for each line."""
    translator = Translator(file, "a.txt")
    rows = [row for row in translator.view()["lines"] if row["status"] != "review"]
    return [translator.view(row["id"])["selection"]["text"] for row in rows]


@ALL_FORMATS
def test_any_text_comes_back_as_it_went(cli, file):
    extract(cli, file, AWKWARD)
    written = [*AWKWARD[:-3][::-1], "#N/A", "two\nlines\x0b\u2028.", "x"]
    fill_by_settext(file, written)
    extract(cli, file, AWKWARD)
    assert translations(file) == written


def test_gettext_accepts_a_catalog_and_its_rewriting_is_read_back(cli):
    long = "A long text that gettext will wrap, " * 4 + "with |string,0| in it."
    extract(cli, "pl.po", [long, "Gone", "Changed words", "Yes", *AWKWARD], "--language", "pl")
    translate("pl.po", "\nDługi |string,0|\n", "Znikło", "Zmienione", "Tak", notes="a\nb")
    lines = [long, "", "Changed words!", "Yes", *AWKWARD]
    Path("b.txt").write_text("\n".join([*lines[:3], "Ano", *AWKWARD, "|end|Extra"]), "utf-8")
    extract(cli, "pl.po", lines, "--from", "b.txt")
    obsolete = [each.translation for each in records("pl.po") if each.is_obsolete]
    assert obsolete == ["Znikło", "Ano", "|end|Extra"]
    assert tool("msgfmt", "--check", "pl.po").stderr == ""
    extract(cli, "new.po", lines)
    tool("msgmerge", "--previous", "-o", "merged.po", "pl.po", "new.po")
    extract(cli, "merged.po", lines)
    kept = [[(*it[:6], it.previous) for it in records(each)] for each in ("pl.po", "merged.po")]
    assert kept[0] == kept[1]


def test_a_po_files_own_headers_and_flags_stay(cli):
    extract(cli, "pl.po", ["Hi |var,1|"])
    text = Path("pl.po").read_text().replace("#, ", "#, max-length:9, ")
    text = text.replace('"MIME', '"X-Generator: Poedit\\n"\n"MIME')
    Path("pl.po").write_text("# By Ola\n" + text)
    extract(cli, "pl.po", ["New", "Hi |var,1|"])
    text = Path("pl.po").read_text()
    assert "# By Ola" in text and "Poedit" in text and text.count("max-length:9, placeh") == 1


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_sheet_saved_by_libreoffice_comes_back_right(cli, tmp_path, ending):
    extract(cli, f"pl.{ending}", AWKWARD, "--language", "pl")
    written = [*AWKWARD[:-3][::-1], "#N/A", "two\nlines", "x"]
    fill_by_settext(f"pl.{ending}", written)
    office = "soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"
    # UTF-8, and with dates and the like recognised.
    opening = ["--infilter=CSV:44,34,76,1,,1033,false,true"] * (ending == "csv")
    for target in ("xlsx", "csv:Text - txt - csv (StarCalc):59,34,76")[: 1 + len(opening)]:
        tool(*office, *opening, "--convert-to", target, "--outdir", "out", f"pl.{ending}")
    for file in Path("out").iterdir():
        extract(cli, file, AWKWARD)
        assert translations(file) == written and read_catalog(file).language == "pl"


@pytest.mark.parametrize(
    ("separator", "encoding"), [(";", "utf-8"), (",", "utf-8-sig"), ("\t", "utf-16")]
)
def test_a_rearranged_csv_is_read_and_keeps_its_shape(cli, separator, encoding):
    rows = [
        ["Our translation, draft 2"],
        [],
        ["Who", " Translation ", "Source", "ID"],
        ["Ola", "siedem", "7", "a:2#1"],
        ["", "", "", ""],
        ["Chapter one", "", "", ""],
        ["", "- No", "Yes", "a:1#1"],
        ["Jan", "Tak", "Yes", "a:0#1"],
        ["Ewa", "", "Gone", "a:3#1"],
    ]
    with open("pl.csv", "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    Path("a.txt").write_text("Yes\nYes\n007")
    assert translations("pl.csv") == ["Tak", "- No", "siedem"]
    extract(cli, "pl.csv", ["Yes", "Yes", "007"])
    with open("pl.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file, delimiter=separator)) == [
            *rows[:2],
            ["Who", " Translation ", "Source", "ID", "status", "reading order"],
            ["Ola", "siedem", "'007", "a:2#1", "", "3"],
            *rows[4:6],
            ["", "'- No", "Yes", "a:1#1", "", "2"],
            ["Jan", "Tak", "Yes", "a:0#1", "", "1"],
            ["Ewa", "", "Gone", "a:3#1", "obsolete"],
        ]


@pytest.mark.parametrize(
    ("written", "cell", "expected"),
    [
        ("1/2", "02-Jan", True),
        ("2024-03-01", "45352", True),
        ("50%", "0,5", True),
        ("1e3", "1.00E+03", True),
        ("Café au", "Cafe\u0301\xa0au", True),
        ("1/2", "2/1", False),
        ("100", "10", False),
        ("Yes", "yes", False),
    ],
)
def test_what_a_spreadsheet_may_make_of_a_source(written, cell, expected):
    assert is_retyped(written, cell) is expected


def edit_workbook(**cells):
    book = openpyxl.load_workbook("pl.xlsx")
    for name, value in cells.items():
        book.active[name].style = "Normal"
        book.active[name] = value
    book.save("pl.xlsx")


def test_a_workbook_keeps_its_other_sheets_columns_and_looks(cli):
    extract(cli, "pl.xlsx", ["One", "Two", "Dropped"])
    edit_workbook(D2="Raz", E2="checked", J1="length", J2="=LEN(D2)")
    book = openpyxl.load_workbook("pl.xlsx")
    book.active["D2"].fill = PatternFill("solid", fgColor="FFFF00")
    book.active["D2"].comment = Comment("Sure?", "Ola")
    book.create_sheet("Glossary", 0).append(["mill", "młyn"])
    book.save("pl.xlsx")
    extract(cli, "pl.xlsx", ["Two", "One"])
    glossary, page = openpyxl.load_workbook("pl.xlsx")
    assert glossary["B1"].value == "młyn" and state("pl.xlsx") == ["Two=", "One=Raz"]
    assert (page["E2"].value, page["J2"].value, page["J3"].value) == ("checked", "=LEN(D2)", None)
    assert page["D2"].fill.fgColor.rgb.endswith("FFFF00") and page["D2"].comment.text == "Sure?"
    assert page["D3"].number_format == "@" and page["E4"].value == "obsolete"
    assert [cell.value for cell in page["K"]] == ["reading order", 2, 1, None]


def test_cells_that_excel_retyped_are_read_as_text(cli):
    lines = ["007", "1/2", "True", "1,000", "Ten", "1.50"]
    extract(cli, "pl.xlsx", lines)
    day = datetime.date(2026, 1, 2)
    edit_workbook(C2=7, D2=7, C3=day, D3="pół", C4=True, D4="Tak", C5=1000, D5="tysiąc", D6=10)
    edit_workbook(C7=1.5, D7=2.25)
    assert translations("pl.xlsx")[1:] == ["pół", "Tak", "tysiąc", "10", "2.25"]
    extract(cli, "pl.xlsx", lines)
    assert state("pl.xlsx")[1:4] == ["1/2=pół", "True=Tak", "1,000=tysiąc"]


@pytest.mark.parametrize(
    ("value", "cause"), [("=-Hej", "a formula (=-Hej)"), (datetime.date(2026, 1, 2), "a date")]
)
def test_a_translation_whose_text_is_lost_is_refused_at_its_cell(cli, value, cause):
    extract(cli, "pl.xlsx", ["Hi"])
    edit_workbook(D2=value)
    result = cli("extract", "a.txt", "-o", "pl.xlsx")
    assert f"pl.xlsx:2:4: error: the translation in this row is {cause}" in result.err


def test_a_workbook_names_the_extra_that_it_needs(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    Path("a.txt").write_text("Hi")
    assert "settext[xlsx]" in cli("extract", "a.txt", "-o", "pl.xlsx").err
