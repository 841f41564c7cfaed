"""An update keeps whatever people have put into a sheet."""

import csv
import io
import re
import shutil
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pytest
from catalogs import extract, state
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.styles import PatternFill
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table
from PIL import Image as Picture
from test_catalog_files import tool

SHEETS = pytest.mark.parametrize("file", ["pl.csv", "pl.xlsx"])
HEADER = ["id", "source", "translation", "status"]
BEFORE, AFTER = ["Mill", "Bread", "Gone"], ["A new line", "Another one", "Mill", "Bread"]
SHEET = "xl/worksheets/sheet1.xml"


def write(file, rows):
    if file.endswith(".csv"):
        Path(file).write_text("\n".join(",".join(f'"{it}"' for it in row) for row in rows), "utf-8")
        return
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([cell or None for cell in row])
    book.save(file)


def read(file):
    """Return the first four columns."""
    if file.endswith(".csv"):
        rows = csv.reader(io.StringIO(Path(file).read_text("utf-8-sig")))
    else:
        rows = openpyxl.load_workbook(file).active.values
    return [[cell or "" for cell in [*row, "", "", "", ""][:4]] for row in rows]


def parts(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(file, name, change):
    members = parts(file)
    members[name] = change(members[name].decode()).encode()
    with zipfile.ZipFile(file, "w") as archive:
        for each in members.items():
            archive.writestr(*each)


def through_office(file, ending):
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    tool("soffice", profile, "--headless", "--convert-to", ending, "--outdir", "out", file)
    return Path("out", file).with_suffix(f".{ending}")


@SHEETS
def test_peoples_own_rows_stay_where_they_are(cli, file):
    rows = [
        HEADER,
        ["", "Ask the author if Mira is formal", "", ""],
        ["a:0#1", "Mill", "Młyn", ""],
        ["TODO #1: check names", "", "", ""],
        ["Note", "Bread", "", "review"],
        ["a:1#1", "Gone", "", ""],
        ["", "", "", ""],
        ["See bug#12", "", "", ""],
    ]
    write(file, rows)
    extract(cli, file, ["Bread", "Salt", "Mill"])
    rows[2][0], rows[5][3] = "a:2#1", "obsolete"
    assert read(file) == [*rows, ["a:0#1", "Bread", "", ""], ["a:1#1", "Salt", "", ""]]
    once = Path(file).read_bytes()
    extract(cli, file, ["Bread", "Salt", "Mill"])
    assert Path(file).read_bytes() == once


@SHEETS
@pytest.mark.parametrize(
    ("status", "is_marked", "reworded"),
    [
        ("review done", False, "review, review done"),
        ("no review needed", False, "review, no review needed"),
        ("not obsolete", False, "review, not obsolete"),
        ("Needs review", True, "Needs review"),
        ("ask Ola; fuzzy", True, "ask Ola; fuzzy"),
        ("review (Ola)", True, "review (Ola)"),
    ],
)
def test_a_status_stays_in_its_own_words(cli, file, status, is_marked, reworded):
    write(file, [HEADER, ["a:0#1", "The mill stopped.", "Stoi.", status]])
    extract(cli, file, ["The mill stopped."])
    assert read(file)[1][3] == status
    assert state(file) == ["?" * is_marked + "The mill stopped.=Stoi."]
    extract(cli, file, ["The mill stopped!"])
    assert read(file)[1][3] == reworded


@SHEETS
def test_an_empty_entry_with_an_odd_id_is_not_taken_for_a_persons_row(cli, file):
    Path("a b.toml").write_text('"odd #2 " = "Hi"\n')
    for _ in range(2):
        assert cli("extract", "a b.toml", "-o", file).status == 0
    assert [row[0] for row in read(file)] == ["id", "a b:odd #2 #1"]


def furnished(cli):
    """Make a workbook with one of everything that goes by a row's number."""
    extract(cli, "pl.xlsx", BEFORE)
    book = openpyxl.load_workbook("pl.xlsx")
    page, glossary = book.active, book.create_sheet("Glossary")
    page.title = "Ola's words"
    glossary.append(["Mill", "młyn"])
    glossary.append(["Bread", "chleb"])
    page["D2"] = CellRichText("Stary ", TextBlock(InlineFont(b=True), "młyn"))
    page["D3"], page["D3"].fill = "Chleb", PatternFill("solid", fgColor="FFFF00")
    page["J1"], page["J2"], page["J3"] = "mine", "=A2", "=VLOOKUP(C3,Glossary!A1:B50,2,0)"
    page["K1"], page["K2"] = "letters", ArrayFormula("K2", "=SUM(LEN(C2:C9))")
    page["C4"].comment = Comment("Who says this?", "Ola")
    page.merge_cells("F2:F3")
    page.add_data_validation(DataValidation("list", formula1='"review,done"', sqref="E3"))
    Picture.new("RGB", (30, 15), "red").save("dot.png")
    page.add_image(Image("dot.png"), "G3")
    page.auto_filter.ref = "A1:K4"
    book.save("pl.xlsx")


@pytest.mark.parametrize("saved_by", ["openpyxl", "LibreOffice"])
def test_a_workbook_keeps_all_that_stands_on_its_rows(cli, saved_by):
    furnished(cli)
    if saved_by == "LibreOffice":
        shutil.copy(through_office("pl.xlsx", "xlsx"), "pl.xlsx")
    old = parts("pl.xlsx")
    extract(cli, "pl.xlsx", AFTER)
    new = parts("pl.xlsx")
    assert new.keys() == old.keys()
    assert {name for name in old if old[name] != new[name]} == {SHEET, "xl/workbook.xml"}
    assert state("pl.xlsx") == [
        *("A new line=", "Another one=", "Mill=Stary młyn", "Bread=Chleb", "~Gone=")
    ]
    page = openpyxl.load_workbook("pl.xlsx", rich_text=True).active
    assert [cell.value for cell in page["C"][1:]] == [*BEFORE, "A new line", "Another one"]
    assert page["J3"].value.startswith("=VLOOKUP(C3,Glossary!A1:B50,2,")
    assert page["K2"].value.text == "=SUM(LEN(C2:C9))" and page["D2"].value[1].font.b
    assert page["C4"].comment.text == "Who says this?" and str(page.merged_cells) == "F2:F3"
    assert str(page.data_validations.dataValidation[0].sqref) == "E3"
    look = page["D6"].number_format, page["D6"].alignment.wrap_text, page["D6"].fill.fill_type
    assert look == ("@", True, None)

    page = openpyxl.load_workbook(through_office("pl.xlsx", "xlsx"), data_only=True).active
    assert [page[at].value for at in ("J2", "J3", "K2")] == ["a:2#1", "chleb", 34]
    assert [cell.value for cell in page["L"]] == ["reading order", 3, 4, None, 1, 2]
    assert page.auto_filter.ref == "A1:L6"


def test_a_table_takes_in_new_rows_and_columns_and_one_beside_it_does_not(cli):
    rows = [[*HEADER[:3], "", "", "", "term"], ["a:0#1", "Mill", "Młyn", "", "", "", "flour"]]
    write("pl.xlsx", rows)
    book = openpyxl.load_workbook("pl.xlsx")
    book.active.add_table(Table(displayName="Lines", ref="A1:C2"))
    book.active.add_table(Table(displayName="Terms", ref="G1:G2"))
    book.save("pl.xlsx")
    extract(cli, "pl.xlsx", ["Bread", "Mill"])
    lines, terms = openpyxl.load_workbook("pl.xlsx").active.tables.values()
    assert (lines.ref, lines.autoFilter.ref, terms.ref) == ("A1:D3", "A1:D3", "G1:G2")
    assert lines.column_names == [*HEADER[:3], "reading order"]


def test_shared_formulas_stay_among_rows_that_have_no_numbers(cli):
    write(
        "pl.xlsx", [[*HEADER, "mine"], *([f"a:{n}#1", BEFORE[n], "x", "y", "=1"] for n in (0, 1))]
    )
    shared = ['<f t="shared" ref="E2:E3" si="0">LEN(B2)</f>', '<f t="shared" si="0"/>']

    def change(xml):
        xml = re.sub("<f>1</f>", lambda _: shared.pop(0), xml)
        return re.sub(r'<row r="\d+"', "<row", xml)

    rewrite("pl.xlsx", SHEET, change)
    extract(cli, "pl.xlsx", AFTER)
    page = openpyxl.load_workbook("pl.xlsx").active
    assert [cell.value for cell in page["E"]] == ["mine", "=LEN(B2)", "=LEN(B3)", None, None]
    assert [cell.value for cell in page["A"]] == ["id", "a:2#1", "a:3#1", "a:0#1", "a:1#1"]


def test_cells_at_the_far_ends_cost_nothing(cli):
    extract(cli, "pl.xlsx", BEFORE)
    book = openpyxl.load_workbook("pl.xlsx")
    book.active["J1048576"], book.active["XFD1"] = "down", "across"
    book.save("pl.xlsx")
    tracemalloc.start()
    extract(cli, "pl.xlsx", AFTER)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    page = openpyxl.load_workbook("pl.xlsx").active
    found = [page[at].value for at in ("J1048576", "XFD1", "C6", "K1")]
    assert found == ["down", "across", "Another one", "reading order"]
    assert peak < 80_000_000  # Reading any file reserves 64 MB.


@pytest.mark.parametrize("cause", ["has a formula", "is merged"])
def test_a_mark_that_has_no_cell_to_go_into_stops_the_update(cli, cause):
    write("pl.xlsx", [HEADER, ["a:0#1", "Mill", "Młyn"], ["a:1#1", "Gone", "Brak", "=D2"]])
    if cause == "is merged":
        book = openpyxl.load_workbook("pl.xlsx")
        book.active.merge_cells("D2:D3")
        book.save("pl.xlsx")
    before = Path("pl.xlsx").read_bytes()
    Path("a.txt").write_text("Mill")
    result = cli("extract", "a.txt", "-o", "pl.xlsx")
    assert f"pl.xlsx:3:4: error: the cell D3 must change, but it {cause}" in result.err
    assert Path("pl.xlsx").read_bytes() == before


def test_a_workbook_of_the_first_release_gets_rows_like_its_own(cli):
    shutil.copy(Path(__file__).parents[1] / "data/catalog-1.xlsx", "pl.xlsx")
    extract(cli, "pl.xlsx", AFTER)
    assert state("pl.xlsx") == [f"{line}=" for line in AFTER]
    page = openpyxl.load_workbook("pl.xlsx").active
    assert (page["D1"].value, page["D6"].style) == ("translation (pl)", "settext text")
