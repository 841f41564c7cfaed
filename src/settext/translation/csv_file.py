"""Catalogues as CSV files, with whichever separator a spreadsheet chose."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from settext.markup import limits
from settext.markup.errors import FileError
from settext.markup.files import decode
from settext.markup.source import Place
from settext.translation.records import NUL, Amendment, Record
from settext.translation.retyping import guarded, unguarded
from settext.translation.sheet import COLUMNS, NO_HEADER, Sheet, is_header
from settext.translation.splicing import csv_with

_SEPARATORS = ",;\t"


class CsvDocument:
    def __init__(self, path: str, data: bytes | None) -> None:
        self._path, self._separator, self._rows = path, ",", [list(COLUMNS)]
        if data is not None:
            self._separator, self._rows = read_rows(path, data, is_header)
        self._sheet = Sheet([[*map(unguarded, row)] for row in self._rows], path)
        self.records, self.language = self._sheet.records, self._sheet.language

    def with_records(self, records: Sequence[Record], language: str | None) -> bytes:
        rows = self._sheet.laid_out(records, language)
        width = max(*map(len, self._rows), max(self._sheet.columns.values()) + 1)
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self._separator)
        writer.writerows(self._rows[: self._sheet.header])
        for slot, cells in rows:
            row = [] if slot is None else self._rows[slot]
            row = row + [""] * (width - len(row))
            for column, cell in cells.items():
                row[column] = guarded(cell)
            writer.writerow(row)
        # Without the mark, Excel does not take the file for UTF-8.
        return text.getvalue().encode("utf-8-sig")

    def amended(self, data: bytes, amendments: Sequence[Amendment]) -> bytes:
        cells = {at: guarded(text) for at, text in self._sheet.amended(amendments).items()}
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
        for row in _reader(_lines(text), separator):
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


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _separator(text: str, path: str, is_header: Callable[[Sequence[str]], bool]) -> str:
    """Return the one that makes a line the header."""
    for line in _lines(text):
        for separator in _SEPARATORS if "id" in line.lower() else "":
            with suppress(csv.Error):
                if is_header(next(_reader([line], separator))):
                    return separator
    raise FileError(NO_HEADER, Place(path))
