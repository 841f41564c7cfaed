"""Catalogs for tests: made by `settext extract`, or written as another program would."""

import csv
import tempfile
from pathlib import Path

import openpyxl
import polib
import pytest

from settext.translation.files import read_catalog

ALL_FORMATS = pytest.mark.parametrize("file", ["pl.po", "pl.csv", "pl.xlsx"])


def catalog_of(*entries, language="de"):
    """Write a PO file and read it. An entry is an id, a source, a translation and any marks."""
    file = polib.POFile()
    file.metadata = {"Content-Type": "text/plain; charset=UTF-8", "Language": language}
    for id, source, translation, *marks in entries:
        marked = {"flags": ["fuzzy"] * ("review" in marks), "obsolete": "obsolete" in marks}
        file.append(polib.POEntry(msgctxt=id or source, msgid=source, msgstr=translation, **marked))
    with tempfile.TemporaryDirectory() as folder:
        file.save(path := f"{folder}/{language}.po")
        return read_catalog(path)


def extract(cli, file, lines, *options):
    Path("a.txt").write_text("\n".join(lines), "utf-8")
    result = cli("extract", "a.txt", "-o", file, *options)
    assert result.status == 0, result.err
    return result


def records(file):
    return read_catalog(file).entries


def translate(file, *translations, notes=None, needs_review=False):
    """Fill a catalog in from the top, with a library of its format, as a translator would."""
    words = dict(zip((each.id for each in records(file)), translations, strict=False))

    def filled(rows):
        rows = [list(row) for row in rows]
        names = [name.partition(" (")[0] for name in rows[0]]
        for row in rows:
            if (id := row[names.index("id")]) in words:
                row[names.index("text" if "lock" in names else "translation")] = words[id]
                if notes:
                    row[names.index("notes")] = notes
                if needs_review:
                    row[names.index("status")] = "review"
        return rows

    match Path(file).suffix:
        case ".po":
            entries = polib.pofile(file, wrapwidth=0)  # gettext wraps no comment, but polib would.
            for entry in entries:
                if entry.msgctxt in words and not entry.obsolete:
                    entry.msgstr, entry.tcomment = words[entry.msgctxt], notes or entry.tcomment
                    entry.fuzzy |= needs_review
            entries.save()
        case ".csv":
            with open(file, encoding="utf-8-sig", newline="") as text:
                rows = filled(csv.reader(text))
            with open(file, "w", encoding="utf-8-sig", newline="") as text:
                csv.writer(text).writerows(rows)
        case ".xlsx":
            book = openpyxl.load_workbook(file)
            for cells, row in zip(book.active.rows, filled(book.active.values), strict=True):
                for cell, value in zip(cells, row, strict=True):
                    if cell.value != value:
                        cell.value, cell.data_type = value, "s"
            book.save(file)


def state(file):
    """Return `source=translation` for each entry, after `?` for review and `~` for obsolete."""
    return [
        f"{'~' * each.is_obsolete}{'?' * each.needs_review}{each.source}={each.translation}"
        for each in records(file)
    ]
