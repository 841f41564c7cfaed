"""Saving single entries: the file reads back as it was saved, and nothing else in it changes."""

import io
import random
import zipfile
from pathlib import Path

import pytest
from catalogs import ALL_FORMATS, extract
from openpyxl import Workbook, load_workbook
from openpyxl.styles import PatternFill

from settext.core.errors import FileError
from settext.translation.catalog import TranslatorNotes
from settext.translation.files import open_file
from settext.translation.formats.string_table import lock_of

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


def amended(file, index, **fields):
    new = file.amended({index: file.entries[index]._replace(**fields)})
    assert [each[:8] for each in open_file(file.path, new.data).entries] == [
        each[:8] for each in new.entries
    ]
    return new


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_po_keeps_its_wrapping_comments_flags_and_obsolete_entries(line_end, encoding):
    def spelt(text):
        return text.replace("\n", line_end).encode(encoding)

    file = open_file("pl.po", spelt(WRAPPED))
    file = amended(file, 0, needs_review=False)
    accepted = WRAPPED.replace("fuzzy, ", "").replace(
        '#| msgid ""\n#| "The mill "\n#| "stopped."\n', ""
    )
    assert file.data == spelt(accepted)
    file = amended(file, 0, translation='"Stoi"\ntam.')
    file = amended(file, 1, translation="Biegnij.", needs_review=True)
    assert file.data == spelt(
        accepted.replace('"Młyn "\n"stanął."', '"\\"Stoi\\"\\n"\n"tam."')
        .replace("Idź.", "Biegnij.")
        .replace("a.txt:2\n", "a.txt:2\n#, fuzzy\n")
    )


def test_a_po_in_a_legacy_encoding_refuses_a_letter_that_it_cannot_hold():
    text = WRAPPED.replace("UTF-8", "ISO-8859-2")
    file = open_file("pl.po", text.encode("iso-8859-2"))
    assert amended(file, 1, translation="Leć.").data == text.replace("Idź", "Leć").encode("l2")
    with pytest.raises(FileError, match="has no '行'"):
        amended(file, 1, translation="行")


def test_a_csv_keeps_its_semicolons_quotes_and_peoples_rows_and_columns():
    rows = [
        "Our game;;;;",
        "mine;id;source;translation (pl);status",
        '"two\nlines";a:1#1;"Go.";;"review, ask Ola"',
        ";;;;",
        "Chapter 2",
        "x;a:0#1;Stop.",
    ]
    file = open_file("pl.csv", "\r\n".join(rows).encode())
    file = amended(file, 0, translation='Idź; "już"', needs_review=False)
    file = amended(file, 1, translation="=1")
    rows[2] = '"two\nlines";a:1#1;"Go.";"Idź; ""już""";ask Ola'
    rows[5] += ";'=1"
    assert file.data == "\r\n".join(rows).encode()


def test_a_mark_brings_back_the_status_column():
    file = open_file("pl.csv", b"id,source,translation\na:0#1,A,x\na:1#1,B,y\n")
    file = amended(file, 1, needs_review=True)
    assert file.data == b"id,source,translation,status\na:0#1,A,x\na:1#1,B,y,review\n"
    assert not amended(file, 1, needs_review=False).entries[1].needs_review


def test_a_string_table_gets_its_lock_and_shows_the_source_where_it_has_no_translation():
    head, lock = "language,id,text,lock,comment\n", lock_of("Odo: Hi")
    file = open_file("pl.csv", f"{head}pl,line:a,(NEEDS UPDATE) Odo: Hej,old,ours\n".encode())
    told = TranslatorNotes(words="Odo: Hi")
    file = amended(file, 0, needs_review=False, source=lock, for_translator=told)
    assert file.data.decode() == f"{head}pl,line:a,Odo: Hej,{lock},ours\n"
    file = amended(file, 0, translation="")
    assert file.data.decode() == f"{head}pl,line:a,Odo: Hi,{lock},ours\n"


def test_a_workbook_keeps_its_other_parts_and_the_cells_look():
    book = Workbook()
    book.active.append(["Read me"])
    page = book.create_sheet("Words")
    for row in (["id", "source", "translation"], ["a:0#1", "A", "old"], ["a:1#1", "B"]):
        page.append(row)
    page["C2"].fill = PatternFill("solid", fgColor="FFFF00")
    book.save(saved := io.BytesIO())
    file = amended(open_file("pl.xlsx", saved.getvalue()), 0, translation="=<&>")
    file = amended(file, 1, translation="007", needs_review=True)

    old, new = zipfile.ZipFile(saved), zipfile.ZipFile(io.BytesIO(file.data))
    assert new.namelist() == old.namelist()
    changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]
    page = load_workbook(io.BytesIO(file.data), read_only=True)["Words"]
    assert [*page.values][1:] == [("a:0#1", "A", "=<&>", None), ("a:1#1", "B", "007", "review")]
    assert (page["C2"].fill.fgColor.rgb, page["C2"].data_type) == ("00FFFF00", "s")


@ALL_FORMATS
def test_any_run_of_saves_reads_back(cli, tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    extract(cli, file, ["|tail,1|One|sound,a| two.", "Three.", "Four."], "--language", "pl")
    opened, chance = open_file(file, Path(file).read_bytes()), random.Random(1)
    pieces = [*"\"',;\t\n\\ =#ż<&\x0b\x1c\u2028", "\r\n", "msgstr", "\\n", "1/2", "true"]
    for _ in range(60):
        text = "".join(chance.choices(pieces, k=chance.randrange(5)))
        marked = chance.random() < 0.4
        opened = amended(opened, chance.randrange(3), translation=text, needs_review=marked)


@pytest.mark.parametrize(
    ("path", "data", "text"),
    [
        ("pl.po", WRAPPED, "a\0"),
        ("pl.csv", "id,source,translation\n", "#NAME?"),
        ("pl.csv", "id,text\n", "(NEEDS UPDATE) x"),
    ],
)
def test_what_a_file_would_not_give_back_is_objected_to(path, data, text):
    file = open_file(path, data.encode())
    assert file.objection(text)
    assert file.objection("Idź.") is None


def test_a_string_table_accepts_its_source_as_a_translation():
    table = f"id,text,lock,comment\nline:a,Taxi!,{lock_of('Taxi!')},ours\n"
    file = amended(open_file("pl.csv", table.encode()), 0, translation="Taxi!")
    assert file.data.decode() == table.replace("ours", "ours (KEEP)")
    file = amended(file, 0, translation="", for_translator=TranslatorNotes(words="Taxi!"))
    assert file.data.decode() == table
