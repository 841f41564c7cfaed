"""Catalogs as CSV files, with whichever separator a spreadsheet chose.

Cells are written one by one into the file as it is, so that every other byte stays.
"""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from settext.core import limits
from settext.core.errors import FileError
from settext.core.files import decode, encode_like
from settext.core.source import Place
from settext.translation.catalog import NUL, Entry
from settext.translation.formats.sheet import (
    COLUMNS,
    NO_HEADER,
    Changes,
    Sheet,
    by_row,
    guarded,
    is_header,
    unguarded,
)

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t"


class CsvRows:
    """The cells of a CSV file as they are written. Its header is a sheet's or a string table's."""

    def __init__(self, path: str, data: bytes | None) -> None:
        self.path, self.data = path, ",".join(COLUMNS).encode() if data is None else data
        try:
            text = decode(self.data, path)
        except FileError as error:
            cause = 'it is not UTF-8, so letters may be lost; save it as "CSV UTF-8"'
            raise FileError(NUL if b"\0" in self.data else cause, error.place) from None
        csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
        self.separator = _separator(text, path)
        self.rows: list[list[str]] = []
        self.headings: list[str] = []
        try:
            for row in _reader(text, self.separator):
                self._add(row)
        except csv.Error:
            cause = 'a quote in this row has no partner; inside a cell, write "" for one'
            raise FileError(cause, Place(path, len(self.rows) + 1)) from None
        if not self.headings:
            raise FileError(NO_HEADER, Place(path))

    def _add(self, row: list[str]) -> None:
        self.rows.append(row)
        if not self.headings and _is_any_header(row):
            self.headings = row
        elif self.headings and any(row[len(self.headings) :]):
            advice = f"put quotes around text that has {self.separator!r} in it"
            cause = f"this row has more cells than the header; {advice}"
            raise FileError(cause, Place(self.path, len(self.rows)))


class CsvFile(Sheet):
    def __init__(self, file: CsvRows) -> None:
        self._separator, self._written = file.separator, file.rows
        used = ({at: unguarded(it) for at, it in enumerate(row) if it} for row in file.rows)
        super().__init__(file.path, file.data, {at: row for at, row in enumerate(used) if row})

    def updated(self, entries: Sequence[Entry], language: str | None) -> bytes:
        changes = self._updates(entries, language)
        columns = [self.columns[name] for name in ("source", "translation")]
        for row in (each.position or 0 for each in self.entries):
            for at, cell in enumerate(self._written[row]):
                if at in columns and guarded(unguarded(cell)) != cell:  # It lost its apostrophe.
                    changes.setdefault((row, at), cell)
        # Without the byte order mark, Excel does not take the file for UTF-8.
        return decode(self._with_cells(changes), self.path).encode("utf-8-sig")

    def _with_cells(self, changes: Changes) -> bytes:
        cells = {at: guarded(it) if isinstance(it, str) else str(it) for at, it in changes.items()}
        return csv_with(self.data, self.path, self._separator, cells)


def is_table_header(row: Sequence[str]) -> bool:
    headings = {cell.strip().lower() for cell in row}
    return {"id", "text"} <= headings and "source" not in headings


def _is_any_header(row: Sequence[str]) -> bool:
    return is_header(row) or is_table_header(row)


def _separator(text: str, path: str) -> str:
    """Return the one that makes a line the header."""
    for line in io.StringIO(text, newline=""):
        for separator in _SEPARATORS if "id" in line.lower() else "":
            with suppress(csv.Error):
                if _is_any_header(next(_reader(line, separator))):
                    return separator
    raise FileError(NO_HEADER, Place(path))


def _reader(text: str, separator: str) -> "Reader":
    """Spaces may stand around a quoted cell."""
    tight = re.sub(rf'(?<![^{separator}\r\n])( *+"(?:[^"]|"")*+") *', r"\1", text)
    lines = io.StringIO(tight, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def csv_with(data: bytes, path: str, separator: str, cells: Mapping[tuple[int, int], str]) -> bytes:
    """Write cells by row and column. Those below the last row make new rows."""
    lines = io.StringIO(decode(data, path), newline="").readlines()
    reader = _reader("".join(lines), separator)
    rows = ["".join(lines[a:b]) for a, b in pairwise([0, *(reader.line_num for _ in reader)])]
    line_end = rows[0][len(rows[0].rstrip("\r\n")) :] or "\r\n"
    for row, changes in by_row(cells).items():
        while row >= len(rows):
            rows[-1] += "" if rows[-1].endswith(("\r", "\n")) else line_end
            rows.append(line_end)
        rows[row] = _row_with(rows[row], separator, changes)
    return encode_like(data, "".join(rows), path)


def _row_with(row: str, separator: str, changes: Mapping[int, str]) -> str:
    body = row.rstrip("\r\n")
    cell = rf'( *"(?:[^"]|"")*+" *|[^{separator}]*){separator}'
    cells: list[str] = re.findall(cell, body + separator)
    is_all_quoted = all(each.lstrip(" ").startswith('"') for each in cells)
    cells += [""] * (max(changes) + 1 - len(cells))
    for column, text in changes.items():
        # Any separator gets quotes, since a spreadsheet may be told to split at several.
        needs_quotes = is_all_quoted or re.search(r'[",;\t\r\n]|^ ', text)
        cells[column] = '"' + text.replace('"', '""') + '"' if needs_quotes else text
    return separator.join(cells) + row[len(body) :]
