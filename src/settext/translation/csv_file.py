"""Catalogues as CSV files, with whichever separator a spreadsheet chose."""

import csv
import io
from collections.abc import Callable, Sequence
from contextlib import suppress

from settext.core import limits
from settext.core.errors import FileError
from settext.core.files import decode
from settext.core.source import Place
from settext.translation.records import NUL, Amendment, Record
from settext.translation.retyping import guarded, unguarded
from settext.translation.sheet import COLUMNS, NO_HEADER, Changes, Sheet, is_header
from settext.translation.splicing import csv_reader, csv_with

_SEPARATORS = ",;\t"


class CsvDocument:
    def __init__(self, path: str, data: bytes | None) -> None:
        self._path, self._data = path, ",".join(COLUMNS).encode() if data is None else data
        self._separator, self._rows = read_rows(path, self._data, is_header)
        used = ({at: unguarded(it) for at, it in enumerate(row) if it} for row in self._rows)
        self._sheet = Sheet({slot: row for slot, row in enumerate(used) if row}, path)
        self.records, self.language = self._sheet.records, self._sheet.language

    def with_records(self, records: Sequence[Record], language: str | None) -> bytes:
        changes = self._sheet.updated(records, language)
        columns = [self._sheet.columns[name] for name in ("source", "translation")]
        for slot in (each.slot or 0 for each in self.records):
            for at, cell in enumerate(self._rows[slot]):
                if at in columns and guarded(unguarded(cell)) != cell:  # It lost its apostrophe.
                    changes.setdefault((slot, at), cell)
        # Without the byte order mark, Excel does not take the file for UTF-8.
        return decode(self._with(self._data, changes), self._path).encode("utf-8-sig")

    def amended(self, data: bytes, amendments: Sequence[Amendment]) -> bytes:
        return self._with(data, self._sheet.amended(amendments))

    def _with(self, data: bytes, changes: Changes) -> bytes:
        cells = {at: guarded(it) if isinstance(it, str) else str(it) for at, it in changes.items()}
        return csv_with(data, self._path, self._separator, cells)

    def lines_in(self, data: bytes) -> list[int]:
        return [(each.slot or 0) + 1 for each in self.records]


def read_rows(
    path: str, data: bytes, is_header: Callable[[Sequence[str]], bool]
) -> tuple[str, list[list[str]]]:
    """Return a file's separator and its rows, one of which is a header."""
    try:
        text = decode(data, path)
    except FileError as error:
        cause = 'it is not UTF-8, so letters may be lost; save it as "CSV UTF-8"'
        raise FileError(NUL if b"\0" in data else cause, error.place) from None
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    separator, rows = _separator(text, path, is_header), []
    width = 0
    try:
        for row in csv_reader(text, separator):
            rows.append(row)
            if width and any(row[width:]):
                advice = f"put quotes around text that has {separator!r} in it"
                cause = f"this row has more cells than the header; {advice}"
                raise FileError(cause, Place(path, len(rows)))
            width = width or len(row) * is_header(row)
    except csv.Error:
        cause = 'a quote in this row has no partner; inside a cell, write "" for one'
        raise FileError(cause, Place(path, len(rows) + 1)) from None
    if not width:
        raise FileError(NO_HEADER, Place(path))
    return separator, rows


def _separator(text: str, path: str, is_header: Callable[[Sequence[str]], bool]) -> str:
    """Return the one that makes a line the header."""
    for line in io.StringIO(text, newline=""):
        for separator in _SEPARATORS if "id" in line.lower() else "":
            with suppress(csv.Error):
                if is_header(next(csv_reader(line, separator))):
                    return separator
    raise FileError(NO_HEADER, Place(path))
