"""Helpers for the tests of `settext extract`."""

from pathlib import Path

import pytest

from settext.translation.files import open_file

ALL_FORMATS = pytest.mark.parametrize("file", ["pl.po", "pl.csv", "pl.xlsx"])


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
