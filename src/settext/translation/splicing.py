"""Writes single cells into a CSV file, and leaves every other byte."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from settext.core.files import decode, encode_like

if TYPE_CHECKING:
    from _csv import Reader

_T = TypeVar("_T")

Cells = Mapping[tuple[int, int], str]
"""By row and column, each counted from 0."""


def by_row(cells: Mapping[tuple[int, int], _T]) -> dict[int, dict[int, _T]]:
    rows: dict[int, dict[int, _T]] = defaultdict(dict)
    for (row, column), value in sorted(cells.items()):
        rows[row][column] = value
    return rows


def csv_reader(text: str, separator: str) -> "Reader":
    """Spaces may stand around a quoted cell."""
    tight = re.sub(rf'(?<![^{separator}\r\n])( *+"(?:[^"]|"")*+") *', r"\1", text)
    lines = io.StringIO(tight, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def csv_with(data: bytes, path: str, separator: str, cells: Cells) -> bytes:
    """Cells below the last row make new rows."""
    lines = io.StringIO(decode(data, path), newline="").readlines()
    reader = csv_reader("".join(lines), separator)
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
