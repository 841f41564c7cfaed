"""Catalogues as Excel workbooks. An update moves whole rows, so that their looks move too."""

import datetime
import io
import re
import warnings
from collections.abc import Sequence
from copy import copy
from typing import cast

from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Font, NamedStyle
from openpyxl.styles.fonts import DEFAULT_FONT
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from settext.markup.errors import FileError, excerpt
from settext.markup.source import Place
from settext.translation.records import Amendment, Record
from settext.translation.retyping import guarded, is_retyped, unguarded
from settext.translation.sheet import COLUMNS, NO_HEADER, Row, Sheet, is_header
from settext.translation.workbook_cells import workbook_with

_WIDTHS = (26, 12, 55, 55, 10, 30, 30, 40, 28)
_STYLE = "settext text"
_LONGEST_CELL = 32_767
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")
_DATES = (datetime.date, datetime.time, datetime.timedelta)


class WorkbookDocument:
    def __init__(self, path: str, data: bytes | None) -> None:
        self._path = path
        self._book = _new_book() if data is None else _load(path, data)
        found = [(page, rows) for page in self._book.worksheets if (rows := _catalog_rows(page))]
        if not found:
            raise FileError(NO_HEADER, Place(path))
        if len(found) > 1:
            names = " and ".join(f"'{page.title}'" for page, _ in found[:2])
            cause = f"the sheets {names} are both catalogues; change the heading 'id' in the spare"
            raise FileError(cause, Place(path))
        self._page, self._rows = found[0]
        self._sheet = Sheet(self._rows, path)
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
        rows = self._sheet.laid_out(records, language)
        if _STYLE not in self._book.named_styles:
            # The format `@` keeps Excel from running or retyping what is typed into a cell.
            look = Alignment(wrap_text=True, vertical="top")
            style = NamedStyle(_STYLE, copy(DEFAULT_FONT), alignment=look, number_format="@")
            self._book.add_named_style(style)
        self._rearrange(rows[1:])
        for index, (slot, cells) in enumerate(rows, self._sheet.header):
            old = () if slot is None else self._rows[slot]
            for column, text in cells.items():
                if column >= len(old) or old[column] != text:
                    self._write(self._cell(index, column), text)
        if self._page.auto_filter.ref:
            self._page.auto_filter.ref = self._ending_with_the_rows(self._page.auto_filter.ref)
        for table in self._page.tables.values():
            table.ref = self._ending_with_the_rows(table.ref)
            if table.autoFilter:
                table.autoFilter.ref = table.ref
        data = io.BytesIO()
        self._book.save(data)
        return data.getvalue()

    def amended(self, data: bytes, amendments: Sequence[Amendment]) -> bytes:
        changes = self._sheet.amended(amendments).items()
        cells = {(row, column): self._spelt(text, row + 1) for (row, column), text in changes}
        return workbook_with(data, self._path, self._page.title, cells) if cells else data

    def lines_in(self, data: bytes) -> list[int]:
        return [(each.slot or 0) + 1 for each in self.records]

    def _ending_with_the_rows(self, cells: str) -> str:
        return re.sub(r"\d+$", str(self._page.max_row), cells) if ":" in cells else cells

    def _spelt(self, text: str, row: int) -> str:
        text = guarded(text) if text.startswith("'") else text
        text = _CONTROL.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(text) > _LONGEST_CELL:
            cause = f"'{excerpt(text)}' is longer than a cell's {_LONGEST_CELL:,} letters; use PO"
            raise FileError(cause, Place(self._path, row))
        return text

    def _write(self, cell: Cell, text: str) -> None:
        text = self._spelt(text, cell.row)
        if cell.has_style:
            cell.number_format = "@"
        else:
            cell.style = _STYLE
        if text or cell.value is not None:
            cell.value = text or None
            cell.data_type = "s" if text else "n"

    def _rearrange(self, rows: Sequence[Row]) -> None:
        page, first, end = self._page, self._sheet.header + 1, len(self._rows)
        width = page.max_column
        for merged in [each for each in page.merged_cells.ranges if each.max_row > first]:
            page.unmerge_cells(merged.coord)
        if first == end or [row.slot for row in rows] == [*range(first, end)]:
            return

        def move(start: int, stop: int, down: int) -> None:
            cells = CellRange(None, 1, start + 1, width, stop)
            page.move_range(cells, rows=down, translate=True)

        # The old rows wait below the new ones, and what is left there in the end is dropped.
        away = max(len(rows), end - first)
        move(first, end, away)
        looks = {at: page.row_dimensions.pop(at + 1, None) for at in range(first, end)}
        for index, (slot, _) in enumerate(rows, first):
            if slot is not None:
                move(slot + away, slot + away + 1, index - slot - away)
                if look := looks[slot]:
                    look.index = index + 1
                    page.row_dimensions[index + 1] = look
                for cell in (self._cell(index, column) for column in range(width)):
                    if cell.hyperlink:
                        cell.hyperlink.ref = cell.coordinate
        page.delete_rows(first + len(rows) + 1, away + end - first - len(rows))


def _new_book() -> Workbook:
    book = Workbook()
    page = book.worksheets[0]
    page.title, page.freeze_panes = "Translation", "A2"
    for column, (name, width) in enumerate(zip(COLUMNS, _WIDTHS, strict=True), 1):
        page.cell(1, column, name).font = Font(DEFAULT_FONT.name, DEFAULT_FONT.size, bold=True)
        page.column_dimensions[get_column_letter(column)].width = width
    return book


def _load(path: str, data: bytes) -> Workbook:
    try:
        with warnings.catch_warnings(action="ignore"):
            return load_workbook(io.BytesIO(data))
    except Exception as error:  # openpyxl passes on whatever zipfile and XML parsers raise.
        cause = f"it is no Excel workbook, or is damaged or has a password ({excerpt(str(error))})"
        raise FileError(cause, Place(path)) from None


def _catalog_rows(page: Worksheet) -> list[list[str]]:
    """Return a sheet's rows, or none if it has no header."""
    # `iter_rows` would make every cell up to the last, and a stray one may be a million rows down.
    rows: list[list[str]] = []
    for (row, column), cell in page._cells.items():
        if cell.value is not None:
            rows += [[] for _ in range(row - len(rows))]
            cells = rows[row - 1]
            cells += [""] * (column - len(cells))
            cells[column - 1] = _text(cell)
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows] if any(map(is_header, rows)) else []


def _text(cell: Cell) -> str:
    """Return a cell as it shows, near enough."""
    value = cell.value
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
