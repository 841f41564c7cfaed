"""Replaces single cells of a workbook in its XML. Rewriting it whole is slow, and drops shapes."""

import io
import re
from collections.abc import Mapping
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string, get_column_letter

from settext.markup.errors import FileError
from settext.markup.source import Place
from settext.translation.splicing import Cells, Splice, by_row, spliced

_ROW = re.compile(r"""<((?:\w+:)?)row\s[^>]*?\br=["'](\d+)["'][^>]*>""")
_CELL = re.compile(r"<((?:\w+:)?c)\b([^>]*?)(?:/>|>.*?</\1>)", re.DOTALL)
_COLUMN = re.compile(r"""\br=["']([A-Z]+)""")
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_LAST_COLUMN = re.compile(r"""<(?:\w+:)?dimension\s+ref=["'][A-Z]+\d+:([A-Z]+)""")


def workbook_with(data: bytes, path: str, sheet_name: str, cells: Cells) -> bytes:
    reader = ExcelReader(io.BytesIO(data))
    reader.read_manifest()
    reader.read_workbook()
    part = next(
        rel.target for sheet, rel in reader.parser.find_sheets() if sheet.name == sheet_name
    )
    written = io.BytesIO()
    with reader.archive as old, ZipFile(written, "w") as new:
        for member in old.infolist():
            content = old.read(member)
            if member.filename == part:
                content = _sheet_with(content.decode(), cells, path).encode()
            new.writestr(member, content, ZIP_DEFLATED, compresslevel=1)
    return written.getvalue()


def _sheet_with(xml: str, cells: Cells, path: str) -> str:
    wanted = by_row(cells)
    splices: list[Splice] = []
    for row in _ROW.finditer(xml):
        prefix, number = row[1], int(row[2])
        if changes := wanted.pop(number - 1, None):
            end = xml.index(f"</{prefix}row>", row.end())
            splices.append(
                (row.end(), end, _row_with(xml[row.end() : end], prefix, number, changes))
            )
        if not wanted:
            break
    else:
        cause = "its rows are not numbered; open it in a spreadsheet and save it once"
        raise FileError(cause, Place(path))
    # Some readers look no further than the extent that a sheet gives for itself.
    widest = max(column for _, column in cells) + 1
    last = _LAST_COLUMN.search(xml, 0, splices[0][0])
    if last and column_index_from_string(last[1]) < widest:
        splices.append((*last.span(1), get_column_letter(widest)))
    return spliced(xml, splices)


def _row_with(xml: str, prefix: str, number: int, changes: Mapping[int, str]) -> str:
    cells: dict[int, str] = {}
    column = -1
    for cell in _CELL.finditer(xml):
        named = _COLUMN.search(cell[2])
        column = column_index_from_string(named[1]) - 1 if named else column + 1
        cells[column] = cell[0]
    for column, text in changes.items():
        style = "".join(_STYLE.findall(cells.get(column, "").partition(">")[0]))
        start = f'<{prefix}c r="{get_column_letter(column + 1)}{number}"{style}'
        string = (
            f'<{prefix}is><{prefix}t xml:space="preserve">{escape(text)}</{prefix}t></{prefix}is>'
        )
        cells[column] = f'{start} t="inlineStr">{string}</{prefix}c>' if text else f"{start}/>"
    return "".join(cells[column] for column in sorted(cells)) + _CELL.sub("", xml)
