"""Helpers for the tests of `settext extract`."""

from pathlib import Path

import pytest

from settext.translation.files import open_document

ALL_FORMATS = pytest.mark.parametrize("file", ["pl.po", "pl.csv", "pl.xlsx"])


def extract(cli, file, lines, *options):
    Path("a.txt").write_text("\n".join(lines), "utf-8")
    result = cli("extract", "a.txt", "-o", file, *options)
    assert result.status == 0, result.err
    return result


def records(file):
    return open_document(str(file), Path(file).read_bytes()).records


def translate(file, *translations, **fields):
    """Fill a catalogue in from the top, as a translator would."""
    document = open_document(str(file), Path(file).read_bytes())
    pairs = zip(document.records, translations, strict=False)
    filled = [record._replace(translation=text, **fields) for record, text in pairs]
    rest = document.records[len(filled) :]
    Path(file).write_bytes(document.with_records(filled + rest, document.language))


def state(file):
    """Return `source=translation` for each entry, after `?` for review and `~` for obsolete."""
    return [
        f"{'~' * each.is_obsolete}{'?' * each.needs_review}{each.source}={each.translation}"
        for each in records(file)
    ]
