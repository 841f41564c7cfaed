"""Catalogues as Excel workbooks. openpyxl reads them, but would drop shapes if it wrote them."""

import datetime
import io
import re
import warnings
from collections.abc import Sequence
from typing import cast

from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell, MergedCell
from openpyxl.styles import Alignment, Font
from openpyxl.styles.fonts import DEFAULT_FONT
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from settext.core.errors import FileError, excerpt
from settext.core.source import Place
from settext.translation.records import Amendment, Record
from settext.translation.retyping import guarded, is_retyped, unguarded
from settext.translation.sheet import COLUMNS, NO_HEADER, ORDER, Changes, Sheet, is_header
from settext.translation.splicing import by_row
from settext.translation.workbook_cells import workbook_with

_WIDTHS = (26, 12, 55, 55, 10, 30, 30, 40, 28)
_COMMENTS = -1
"""Stands for a column of people's own, so that a row with a comment counts as having work."""
_NEVER_READ = ("speaker", "room", ORDER)
_LONGEST_CELL = 32_767
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")
_DATES = (datetime.date, datetime.time, datetime.timedelta)


class WorkbookDocument:
    def __init__(self, path: str, data: bytes | None) -> None:
        self._path, self._data = path, _new_book() if data is None else data
        pages = _load(path, self._data).worksheets
        found = [(page, rows) for page in pages if (rows := _catalog_rows(page))]
        if not found:
            raise FileError(NO_HEADER, Place(path))
        if len(found) > 1:
            names = " and ".join(f"'{page.title}'" for page, _ in found[:2])
            cause = f"the sheets {names} are both catalogues; change the heading 'id' in the spare"
            raise FileError(cause, Place(path))
        self._page, self._sheet = found[0][0], Sheet(found[0][1], path)
        self.records = [*map(self._as_typed, self._sheet.records)]
        self.language = self._sheet.language

    def _cell(self, row: int, column: int) -> Cell:
        return cast(Cell, self._page.cell(row + 1, column + 1))

    def _as_typed(self, record: Record) -> Record:
        """Refuse a cell from which the typed text cannot be known."""
        slot = record.slot or 0
        for name in ("id", "source", "translation"):
            cell = self._cell(slot, self._sheet.columns[name])
            if cell.data_type == "f":
                raise self._sheet.no_text(slot, name, f"a formula ({excerpt(_text(cell))})")
        if cell.data_type != "s" and is_retyped(record.source, record.translation):
            return record._replace(translation=record.source)
        if isinstance(cell.value, _DATES):
            raise self._sheet.no_text(slot, name, f"a date or time ({record.translation})")
        return record

    def with_records(self, records: Sequence[Record], language: str | None) -> bytes:
        return self._with(self._data, self._sheet.updated(records, language))

    def amended(self, data: bytes, amendments: Sequence[Amendment]) -> bytes:
        return self._with(data, self._sheet.amended(amendments))

    def lines_in(self, data: bytes) -> list[int]:
        return [(each.slot or 0) + 1 for each in self.records]

    def _with(self, data: bytes, changes: Changes) -> bytes:
        cells: Changes = {}
        for (row, column), value in changes.items():
            old = self._page._cells.get((row + 1, column + 1))
            if old is None or not (isinstance(old, MergedCell) or old.data_type == "f"):
                cells[row, column] = self._spelt(value, row) if isinstance(value, str) else value
            elif column not in map(self._sheet.columns.get, _NEVER_READ):
                cause = "is merged with another; split them"
                if old.data_type == "f":
                    cause = "has a formula; move that to a column of your own"
                place = Place(self._path, row + 1, column + 1)
                raise FileError(f"the cell {old.coordinate} must change, but it {cause}", place)
        return workbook_with(data, self._page, self._sheet, cells) if cells else data

    def _spelt(self, text: str, row: int) -> str:
        text = guarded(text) if text.startswith("'") else text
        text = _CONTROL.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(text) > _LONGEST_CELL:
            cause = f"'{excerpt(text)}' is longer than a cell's {_LONGEST_CELL:,} letters; use PO"
            raise FileError(cause, Place(self._path, row + 1))
        return text


def _new_book() -> bytes:
    book = Workbook()
    page = book.worksheets[0]
    page.title, page.freeze_panes = "Translation", "A2"
    for column, (name, width) in enumerate(zip(COLUMNS, _WIDTHS, strict=True), 1):
        page.cell(1, column, name).font = Font(DEFAULT_FONT.name, DEFAULT_FONT.size, bold=True)
        look = page.column_dimensions[get_column_letter(column)]
        look.width, look.alignment = width, Alignment(wrap_text=True, vertical="top")
        look.number_format = "@"  # Excel then neither runs nor retypes what is typed.
    book.save(data := io.BytesIO())
    return data.getvalue()


def _load(path: str, data: bytes) -> Workbook:
    try:
        with warnings.catch_warnings(action="ignore"):
            return load_workbook(io.BytesIO(data))
    except Exception as error:  # openpyxl passes on whatever zipfile and XML parsers raise.
        cause = f"it is no Excel workbook, or is damaged or has a password ({excerpt(str(error))})"
        raise FileError(cause, Place(path)) from None


def _catalog_rows(page: Worksheet) -> dict[int, dict[int, str]]:
    """Return the cells that are in use, or none if the sheet has no header."""
    # `iter_rows` would make every cell up to the last, and a stray one may be a million rows down.
    cells = {}
    for (row, column), cell in page._cells.items():
        if cell.value is not None or isinstance(cell, MergedCell):
            cells[row - 1, column - 1] = "" if cell.value is None else _text(cell)
        if cell.comment:
            cells[row - 1, _COMMENTS] = cell.coordinate
    rows = by_row(cells)
    return rows if any(is_header(row.values()) for row in rows.values()) else {}


def _text(cell: Cell) -> str:
    """Return a cell as it shows, near enough."""
    value = getattr(cell.value, "text", cell.value)  # An array formula is an object.
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        shape = re.fullmatch(r"(0+)(?:\.(0+))?(%?)", cell.number_format)
        if not shape:
            return f"{value:.15g}"
        whole, decimals, percent = shape.groups("")
        number = f"{value * (100 if percent else 1):.{len(decimals)}f}"
        return number.zfill(len(whole)) + percent
    # A CSV file that was saved as a workbook still has its apostrophes.
    return unguarded(_ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), str(value)))
