"""Catalogs as Excel workbooks.

openpyxl reads them, but would drop shapes if it wrote them. So cells are written into the
workbook's XML, and the rest of it stays as it is.
"""

import datetime
import io
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import cast
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell, MergedCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import Alignment, Font
from openpyxl.styles.fonts import DEFAULT_FONT
from openpyxl.utils import (
    absolute_coordinate,
    column_index_from_string,
    get_column_letter,
    range_boundaries,
)
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.table import Table
from openpyxl.worksheet.worksheet import Worksheet

from settext.core.errors import FileError, excerpt
from settext.core.source import Place
from settext.translation.catalog import Entry
from settext.translation.formats.sheet import (
    COLUMNS,
    CONTEXT,
    NO_HEADER,
    ORDER,
    Changes,
    Sheet,
    by_row,
    guarded,
    is_header,
    is_retyped,
    unguarded,
)

_WIDTHS = (26, 12, 55, 55, 10, 30, 30, 40, 28, 55)
_COMMENTS = -1
"""Stands for a column of people's own, so that a row with a comment counts as having work."""
_NEVER_READ = ("speaker", "room", CONTEXT, ORDER)
_LONGEST_CELL = 32_767
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")
_DATES = (datetime.date, datetime.time, datetime.timedelta)

_TAG = r"<((?:\w+:)?{})\b([^>]*?)(?:/>|>(.*?)</\1>)"
"""Gives an element's name, attributes and content."""
_DATA, _ROW, _CELL, _COLUMN, _TABLE_COLUMN = (
    re.compile(_TAG.format(name), re.DOTALL)
    for name in ("sheetData", "row", "c", "col", "tableColumn")
)
_RANGE = r"""(<(?:\w+:)?(?:dimension|autoFilter|table)\b[^>]*?\sref=["'])([A-Z\d:]+)"""
_QUOTE = "(?:'|&apos;)"
_RESULT = re.compile(rb"(</(?:\w+:)?f>|<(?:\w+:)?f\s[^>]*/>)\s*<((?:\w+:)?v)>[^<]+</\2>")
_CALCULATION = re.compile(r"<(?:\w+:)?calcPr\b(?![^>]*fullCalcOnLoad)")


class XlsxFile(Sheet):
    def __init__(self, path: str, data: bytes | None) -> None:
        data = _new_book() if data is None else data
        pages = _load(path, data).worksheets
        found = [(page, rows) for page in pages if (rows := _catalog_rows(page))]
        if not found:
            raise FileError(NO_HEADER, Place(path))
        if len(found) > 1:
            names = " and ".join(f"'{page.title}'" for page, _ in found[:2])
            cause = f"the sheets {names} are both catalogs; change the heading 'id' in the spare"
            raise FileError(cause, Place(path))
        self._page, rows = found[0]
        super().__init__(path, data, rows)
        self.entries = [*map(self._as_typed, self.entries)]

    def _as_typed(self, entry: Entry) -> Entry:
        """Refuse a cell from which the typed text cannot be known."""
        row = entry.position or 0
        for name in ("id", "source", "translation"):
            cell = cast(Cell, self._page.cell(row + 1, self.columns[name] + 1))
            if cell.data_type == "f":
                raise self.no_text(row, name, f"a formula ({excerpt(_text(cell))})")
        if cell.data_type != "s" and is_retyped(entry.source, entry.translation):
            return entry._replace(translation=entry.source)
        if isinstance(cell.value, _DATES):
            raise self.no_text(row, name, f"a date or time ({entry.translation})")
        return entry

    def _with_cells(self, changes: Changes) -> bytes:
        cells: Changes = {}
        for (row, column), value in changes.items():
            old = self._page._cells.get((row + 1, column + 1))
            if old is None or not (isinstance(old, MergedCell) or old.data_type == "f"):
                cells[row, column] = self._spelt(value, row) if isinstance(value, str) else value
            elif column not in map(self.columns.get, _NEVER_READ):
                cause = "is merged with another; split them"
                if old.data_type == "f":
                    cause = "has a formula; move that to a column of your own"
                place = Place(self.path, row + 1, column + 1)
                raise FileError(f"the cell {old.coordinate} must change, but it {cause}", place)
        return _workbook_with(self, self._page, cells) if cells else self.data

    def _spelt(self, text: str, row: int) -> str:
        text = guarded(text) if text.startswith("'") else text
        text = _CONTROL.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(text) > _LONGEST_CELL:
            cause = f"'{excerpt(text)}' is longer than a cell's {_LONGEST_CELL:,} letters; use PO"
            raise FileError(cause, Place(self.path, row + 1))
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
            earlier = cells.get((row - 1, _COMMENTS), "")
            cells[row - 1, _COMMENTS] = f"{earlier}\n{cell.comment.text}".strip()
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


def _workbook_with(sheet: Sheet, page: Worksheet, cells: Changes) -> bytes:
    reader = ExcelReader(io.BytesIO(sheet.data))
    reader.read_manifest()
    reader.read_workbook()
    sheets = {rel.target: sheet.name for sheet, rel in reader.parser.find_sheets()}
    rows, header, written = by_row(cells), sheet.header, io.BytesIO()
    last, headings = max(rows), rows.get(header, {})
    ids = CellRange(f"{get_column_letter(sheet.columns['id'] + 1)}{header + 1}")
    tables = {it.displayName: it for it in page.tables.values() if ids <= CellRange(it.ref)}
    with reader.archive as old, ZipFile(written, "w") as new:
        for member in old.infolist():
            name, content = member.filename, old.read(member)
            if sheets.get(name) == page.title:
                xml = _sheet_with(content.decode(), header, rows)
                content = _grown(_RANGE, xml, header, last, max(headings, default=0)).encode()
            elif name == reader.parser.workbook_part_name:
                # LibreOffice takes a filter's range from the name that the workbook has for it.
                title = re.escape(escape(page.title.replace("'", "''"))).replace("'", _QUOTE)
                named = rf"(_FilterDatabase[^>]*>{_QUOTE}?{title}{_QUOTE}?!)([$A-Z\d:]+)"
                xml = _grown(named, content.decode(), header, last, max(headings, default=0))
                content = _CALCULATION.sub(r'\g<0> fullCalcOnLoad="1"', xml).encode()
            elif "/tables/" in name and (
                it := tables.get(_attribute(content.decode(), "displayName"))
            ):
                content = _table_with(content.decode(), it, header, last, headings).encode()
            if name in sheets:  # Or a spreadsheet would show what formulas gave before the change.
                content = _RESULT.sub(rb"\1", content)
            new.writestr(member, content, ZIP_DEFLATED, compresslevel=1)
    return written.getvalue()


def _attribute(tag: str, name: str) -> str:
    found = re.search(rf"""\s{name}=["']([^"']*)""", tag)
    return found[1] if found else ""


def _children(pattern: re.Pattern[str], xml: str) -> dict[int, re.Match[str]]:
    """Return rows or cells by their index. One that names none follows the one before."""
    found, index = {}, 0
    for child in pattern.finditer(xml):
        at = _attribute(child[2], "r")
        letters = at.rstrip("0123456789")
        index = column_index_from_string(letters) if letters else int(at or index + 1)
        found[index - 1] = child
    return found


def _sheet_with(xml: str, header: int, changes: Mapping[int, Mapping[int, str | int]]) -> str:
    body = next(_DATA.finditer(xml))
    prefix, old = body[1].removesuffix("sheetData"), _children(_ROW, body[3])
    styles = _styles(xml[: body.start()], [it[3] or "" for at, it in old.items() if at > header])
    rows = {row: each[0] for row, each in old.items()}
    for row, values in changes.items():
        _, attributes, content = old[row].groups("") if row in old else ("", "", "")
        found = _children(_CELL, content)
        cells = {column: each[0] for column, each in found.items()}
        for column, value in values.items():
            style = _attribute(found[column][2], "s") if column in found else styles.get(column)
            start = f'<c r="{get_column_letter(column + 1)}{row + 1}" s="{style or 0}"'
            cells[column] = re.sub("(</?)", rf"\g<1>{prefix}", start + _value(value) + "</c>")
        attributes = re.sub(r"""\s(?:r|spans)=["'][^"']*.""", "", attributes)
        content = "".join(cells[column] for column in sorted(cells)) + _CELL.sub("", content)
        rows[row] = f'<{prefix}row r="{row + 1}"{attributes}>{content}</{prefix}row>'
    return "".join([xml[: body.start(3)], *map(rows.__getitem__, sorted(rows)), xml[body.end(3) :]])


def _value(value: str | int) -> str:
    if isinstance(value, int):
        return f"><v>{value}</v>"
    return f' t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is>' if value else ">"


def _styles(head: str, rows: list[str]) -> dict[int, str]:
    """Return the style for a new cell in each column: the commonest there, or the column's own."""
    styles: dict[int, str] = {}
    for _, tag, _ in _COLUMN.findall(head):
        columns = range(int(_attribute(tag, "min")) - 1, int(_attribute(tag, "max")))
        styles |= dict.fromkeys(columns, _attribute(tag, "style"))
    sample = (cell for row in rows[:100] for cell in _children(_CELL, row).items())
    counts = Counter((column, _attribute(cell[2], "s")) for column, cell in sample)
    return styles | dict(pair for pair, _ in reversed(counts.most_common()))


def _grown(pattern: str, xml: str, header: int, row: int, column: int) -> str:
    """Make the ranges that take in the header reach as far as a row and a column."""

    def grown(found: re.Match[str]) -> str:
        left, top, right, bottom = range_boundaries(found[2])
        if not (left and top and right and bottom and top <= header + 1 <= bottom):
            return found[0]
        cells = CellRange(None, left, top, max(right, column + 1), max(bottom, row + 1)).coord
        return found[1] + (absolute_coordinate(cells) if "$" in found[2] else cells)

    return re.sub(pattern, grown, xml)


def _table_with(
    xml: str, table: Table, header: int, last: int, headings: Mapping[int, str | int]
) -> str:
    """Excel takes a table for damaged unless its columns have the names that its header shows."""
    cells, found = CellRange(table.ref), [*_TABLE_COLUMN.finditer(xml)]
    columns = {at: each[0] for at, each in enumerate(found, cells.min_col - 1)}
    for at, heading in headings.items():
        name = f" name={quoteattr(str(heading))}"
        if at in columns:
            columns[at] = re.sub(r""" name=(["']).*?\1""", name, columns[at], count=1)
        elif at - 1 in columns:
            number = max(int(_attribute(each, "id")) for each in columns.values()) + 1
            columns[at] = f'<{found[0][1]} id="{number}"{name}/>'
    xml = xml[: found[0].start()] + "".join(columns.values()) + xml[found[-1].end() :]
    xml = re.sub(r"(tableColumns count=.)\d+", rf"\g<1>{len(columns)}", xml)
    # The row of totals must stay a table's last.
    return _grown(_RANGE, xml, header, header if table.totalsRowCount else last, max(columns))
