"""Catalogs for tests: made by `settext extract`, or written as another program would."""

import tempfile
from pathlib import Path

import polib
import pytest

from settext.translation.files import open_file, read_catalog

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
    return open_file(str(file), Path(file).read_bytes()).entries


def translate(file, *translations, **fields):
    """Fill a catalog in from the top, as a translator would."""
    opened = open_file(str(file), Path(file).read_bytes())
    pairs = zip(opened.entries, translations, strict=False)
    filled = [entry._replace(translation=text, **fields) for entry, text in pairs]
    rest = opened.entries[len(filled) :]
    Path(file).write_bytes(opened.updated(filled + rest, opened.language))


def state(file):
    """Return `source=translation` for each entry, after `?` for review and `~` for obsolete."""
    return [
        f"{'~' * each.is_obsolete}{'?' * each.needs_review}{each.source}={each.translation}"
        for each in records(file)
    ]
