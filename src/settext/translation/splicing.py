"""Replaces single cells and strings in a catalogue's file, and leaves every other byte."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from settext.markup.files import decode, encode_like

Cells = Mapping[tuple[int, int], str]
"""By row and column, each counted from 0."""

Splice = tuple[int, int, str]
"""From one offset to another, and what takes its place."""


def spliced(text: str, splices: Iterable[Splice]) -> str:
    parts, position = [], 0
    for start, end, new in sorted(splices):
        parts += [text[position:start], new]
        position = end
    return "".join([*parts, text[position:]])


def by_row(cells: Cells) -> dict[int, dict[int, str]]:
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), text in sorted(cells.items()):
        rows[row][column] = text
    return rows


def csv_with(data: bytes, path: str, separator: str, cells: Cells) -> bytes:
    lines = io.StringIO(decode(data, path), newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    starts = [0, *(reader.line_num for _ in reader)]
    for row, changes in sorted(by_row(cells).items(), reverse=True):
        extent = slice(starts[row], starts[row + 1])
        lines[extent] = [_row_with("".join(lines[extent]), separator, changes)]
    return encode_like(data, "".join(lines), path)


def _row_with(row: str, separator: str, changes: Mapping[int, str]) -> str:
    body = row.rstrip("\r\n")
    cell = rf'( *"(?:[^"]|"")*+"|[^{separator}]*){separator}'
    cells: list[str] = re.findall(cell, body + separator)
    is_all_quoted = all(each.lstrip(" ").startswith('"') for each in cells)
    cells += [""] * (max(changes) + 1 - len(cells))
    for column, text in changes.items():
        # Any separator gets quotes, since a spreadsheet may be told to split at several.
        needs_quotes = is_all_quoted or re.search(r'[",;\t\r\n]|^ ', text)
        cells[column] = '"' + text.replace('"', '""') + '"' if needs_quotes else text
    return separator.join(cells) + row[len(body) :]
