"""Saving single entries: the file reads back as it was saved, and nothing else in it changes."""

import hashlib
import io
import random
import zipfile
from pathlib import Path

import pytest
from catalogs import ALL_FORMATS, extract, records
from editing import refusals
from openpyxl import Workbook, load_workbook
from openpyxl.styles import PatternFill
from translator import Translator, write

from settext.translation.files import open_file

WRAPPED = """\
# A translation of ours.
msgid ""
msgstr ""
"Language: pl\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"X-Generator: Poedit 3.4\\n"

# Ask Ola
#. Speaker: Mira
#: a.txt:1
#, fuzzy, no-wrap, placeholders:"|1|"
#| msgid ""
#| "The mill "
#| "stopped."
msgctxt "a:0#1"
msgid ""
"The mill has "
"stopped."
msgstr ""
"Młyn "
"stanął."

#: a.txt:2
msgctxt ""
"a:1#1"
msgid "Go."
msgstr "Idź."

#~ msgctxt "a:2#1"
#~ msgid "Gone."
#~ msgstr "Nie ma."
"""


STORY = ["title: A", "---", "Odo: Hi #line:a", "Taxi! #line:b", "==="]


def lock_of(text):
    return hashlib.sha256(text.encode()).hexdigest()[:8]


@pytest.fixture
def opened(cli):
    def open_catalog(path, data, *lines, source="a.txt"):
        write({source: lines or ["The mill has stopped.", "Go."]})
        Path(path).write_bytes(data)
        return Translator(path, source)

    return open_catalog


def amended(translator, id, text=None, **asked):
    """Save a unit, see that the page shows what the file now says, and return the file."""
    translator.view(id) if text is None else translator.type(id, text)
    assert (translator.save(**asked), translator.notice) == ([], None)
    view, path = translator.view(id), Path(translator.preview.path)
    entry = next(each for each in records(path) if each.id == id)
    assert view["selection"]["saved"].strip() == entry.translation.strip()
    assert (view["shown"]["unit"]["status"] == "review") == entry.needs_review
    return path.read_bytes()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_po_keeps_its_wrapping_comments_flags_and_obsolete_entries(opened, line_end, encoding):
    def spelt(text):
        return text.replace("\n", line_end).encode(encoding)

    file = opened("pl.po", spelt(WRAPPED))
    accepted = WRAPPED.replace("fuzzy, ", "").replace(
        '#| msgid ""\n#| "The mill "\n#| "stopped."\n', ""
    )
    assert amended(file, "a:0#1") == spelt(accepted)
    amended(file, "a:0#1", '"Stoi"\ntam.')
    assert amended(file, "a:1#1", "Biegnij.", review="1") == spelt(
        accepted.replace('"Młyn "\n"stanął."', '"\\"Stoi\\"\\n"\n"tam."')
        .replace("Idź.", "Biegnij.")
        .replace("a.txt:2\n", "a.txt:2\n#, fuzzy\n")
    )


def test_a_po_in_a_legacy_encoding_refuses_a_letter_that_it_cannot_hold(opened):
    text = WRAPPED.replace("UTF-8", "ISO-8859-2")
    file = opened("pl.po", text.encode("iso-8859-2"))
    assert amended(file, "a:1#1", "Leć.") == text.replace("Idź", "Leć").encode("l2")
    file.type("a:1#1", "行")
    [(_, message)] = refusals(file.preview)
    assert "has no '行'" in message


def test_a_csv_keeps_its_semicolons_quotes_and_peoples_rows_and_columns(opened):
    rows = [
        "Our game;;;;",
        "mine;id;source;translation (pl);status",
        '"two\nlines";a:1#1;"Go.";;"review, ask Ola"',
        ";;;;",
        "Chapter 2",
        "x;a:0#1;Stop.",
    ]
    file = opened("pl.csv", "\r\n".join(rows).encode(), "Stop.", "Go.")
    amended(file, "a:1#1", 'Idź; "już"')
    rows[2] = '"two\nlines";a:1#1;"Go.";"Idź; ""już""";ask Ola'
    rows[5] += ";'=1"
    assert amended(file, "a:0#1", "=1") == "\r\n".join(rows).encode()


def test_a_mark_brings_back_the_status_column(opened):
    file = opened("pl.csv", b"id,source,translation\na:0#1,A,x\na:1#1,B,y\n", "A", "B")
    data = amended(file, "a:1#1", review="1")
    assert data == b"id,source,translation,status\na:0#1,A,x\na:1#1,B,y,review\n"
    amended(file, "a:1#1")
    assert not records("pl.csv")[1].needs_review


def test_a_string_table_gets_its_lock_and_shows_the_source_where_it_has_no_translation(opened):
    head, lock = "language,id,text,lock,comment\n", lock_of("Odo: Hi")
    table = f"{head}pl,line:a,(NEEDS UPDATE) Odo: Hej,old,ours\n"
    file = opened("pl.csv", table.encode(), *STORY, source="a.yarn")
    assert amended(file, "line:a").decode() == f"{head}pl,line:a,Odo: Hej,{lock},ours\n"
    assert amended(file, "line:a", "").decode() == f"{head}pl,line:a,Odo: Hi,{lock},ours\n"


def test_a_workbook_keeps_its_other_parts_and_the_cells_look(opened):
    book = Workbook()
    book.active.append(["Read me"])
    page = book.create_sheet("Words")
    for row in (["id", "source", "translation"], ["a:0#1", "A", "old"], ["a:1#1", "B"]):
        page.append(row)
    page["C2"].fill = PatternFill("solid", fgColor="FFFF00")
    book.save(saved := io.BytesIO())
    file = opened("pl.xlsx", saved.getvalue(), "A", "B")
    amended(file, "a:0#1", "=<&>")
    data = amended(file, "a:1#1", "007", review="1")

    old, new = zipfile.ZipFile(saved), zipfile.ZipFile(io.BytesIO(data))
    assert new.namelist() == old.namelist()
    changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]
    page = load_workbook(io.BytesIO(data), read_only=True)["Words"]
    assert [*page.values][1:] == [("a:0#1", "A", "=<&>", None), ("a:1#1", "B", "007", "review")]
    assert (page["C2"].fill.fgColor.rgb, page["C2"].data_type) == ("00FFFF00", "s")


@ALL_FORMATS
def test_any_run_of_saves_reads_back(cli, file):
    """This asks the formats directly, since the page trims a text before they see it."""
    extract(cli, file, ["|tail,1|One|sound,a| two.", "Three.", "Four."], "--language", "pl")
    opened, chance = open_file(file, Path(file).read_bytes()), random.Random(1)
    pieces = [*"\"',;\t\n\\ =#ż<&\x0b\x1c\u2028", "\r\n", "msgstr", "\\n", "1/2", "true"]
    for _ in range(60):
        text = "".join(chance.choices(pieces, k=chance.randrange(5)))
        marked = chance.random() < 0.4
        at = chance.randrange(3)
        entry = opened.entries[at]._replace(translation=text, needs_review=marked)
        opened = opened.amended({at: entry})
        read = open_file(file, opened.data)
        assert [each[:8] for each in read.entries] == [each[:8] for each in opened.entries]


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["pl.po"], "a\0"),
        (["pl.csv"], "#NAME?"),
        (["pl.csv", "--string-table"], "(NEEDS UPDATE) x"),
    ],
)
@pytest.mark.filterwarnings("ignore:no font has")
def test_what_a_file_would_not_give_back_is_objected_to(cli, arguments, text):
    write({"a.yarn": STORY})
    cli("extract", "a.yarn", "--language", "pl", "-o", *arguments)
    file = Translator(arguments[0], "a.yarn")
    assert file.type("line:b", text)["errors"]["text"] and file.save() == ["other"]
    assert file.type("line:b", "Idź.")["errors"]["text"] is None and file.save() == []


def test_a_string_table_accepts_its_source_as_a_translation(opened):
    table = f"id,text,lock,comment\nline:b,Taxi!,{lock_of('Taxi!')},ours\n"
    file = opened("pl.csv", table.encode(), *STORY, source="a.yarn")
    assert amended(file, "line:b", "Taxi!").decode() == table.replace("ours", "ours (KEEP)")
    assert amended(file, "line:b", "").decode() == table
