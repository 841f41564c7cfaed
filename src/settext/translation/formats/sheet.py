"""The rows and columns of a catalog, whether a CSV file or a workbook holds them.

No row is ever moved or removed, since formulas, pictures and people's own rows go by its number.
So every change is a set of cells, which the format writes into the file as it is.
"""

import re
import unicodedata
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from itertools import count
from typing import TypeVar

from settext.core.errors import FileError, excerpt
from settext.core.source import Place
from settext.translation.catalog import CatalogFile, Entry, line_number

CONTEXT = "script context"
"""Not just `context`, which people may have as a column of their own."""
COLUMNS = (
    *("id", "speaker", "source", "translation", "status"),
    *("notes", "previous source", "room", "place", CONTEXT),
)
ORDER = "reading order"
NO_HEADER = "this is no catalog: no row has the headings id, source and translation"

_LONGEST_CONTEXT = 4000
_NEEDED = {"id", "source", "translation"}
_TRANSLATION = re.compile(r"translation[ _]?\([a-z]{2,3}(?:[-_][a-z0-9]+)*\)")
_ID = re.compile(r"(?:line|speaker):.+|(?:[^:]*:\S.*|.*\S)#\d\S*")
# A mark stands alone between commas, so `review done` is none.
_MARK = r"(?im)(?:^|[,;]) *(?:{})[.?! ]*(?=$|[,;(\r])"
_REVIEW = re.compile(_MARK.format("(?:(?:needs|for|to|in) )?(?:review|fuzzy)"))
_OBSOLETE = re.compile(_MARK.format("obsolete"))
_FORMULA_ERROR = re.compile(r"#(?:NAME\?|(?:VALUE|REF|DIV/0|NUM|NULL|ERROR|SPILL)!|N/A)|Err:\d{3}")

_T = TypeVar("_T")
Changes = dict[tuple[int, int], str | int]
"""By row and column, each counted from 0."""


def by_row(cells: Mapping[tuple[int, int], _T]) -> dict[int, dict[int, _T]]:
    rows: dict[int, dict[int, _T]] = defaultdict(dict)
    for (row, column), value in sorted(cells.items()):
        rows[row][column] = value
    return rows


def _heading(cell: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    return "translation" if _TRANSLATION.fullmatch(name) else name.replace("_", " ")


def is_header(row: Iterable[str]) -> bool:
    return {_heading(cell) for cell in row} >= _NEEDED


def formula_objection(translation: str) -> str | None:
    found = _FORMULA_ERROR.fullmatch(translation.strip())
    return found and f"in a sheet, {found[0]} stands for a formula that failed"


class Sheet(CatalogFile):
    def __init__(self, path: str, data: bytes, rows: Mapping[int, Mapping[int, str]]) -> None:
        """`rows` has only the cells that are in use, in order. One row must be a header."""
        self._rows, self.path = rows, path
        self.header = next(at for at, row in rows.items() if is_header(row.values()))
        self.columns: dict[str, int] = {}
        for column, cell in rows[self.header].items():
            name = _heading(cell)
            if name in (*COLUMNS, ORDER) and self.columns.setdefault(name, column) != column:
                cause = f"two columns are headed '{name}'; rename the one that is your own"
                raise FileError(cause, Place(path, self.header + 1, column + 1))
        named = re.search(r"[(（](.*)[)）]", self.cell(self.header, "translation"))
        found = [self._entry(row) for row in rows if row > self.header and self._is_entry(row)]
        self.last = max(each.position or 0 for each in found) if found else self.header
        found.sort(key=lambda it: (it.is_obsolete, line_number(self.cell(it.position, ORDER))))
        entries = [each for each in found if each.has_work or not each.is_obsolete]
        super().__init__(path, data, entries, named[1] if named else None)

    @abstractmethod
    def _with_cells(self, changes: Changes) -> bytes:
        """Return `data` with these cells, and all else as it is."""

    def objection(self, translation: str) -> str | None:
        return formula_objection(translation) or super().objection(translation)

    def cell(self, row: int | None, name: str) -> str:
        cells = {} if row is None else self._rows.get(row, {})
        return cells.get(self.columns[name], "") if name in self.columns else ""

    def _is_entry(self, row: int) -> bool:
        """An entry has two of an id, a source and a translation. Other rows are people's own."""
        texts = [bool(self.cell(row, name).strip()) for name in ("source", "translation")]
        if _ID.fullmatch(self.cell(row, "id").strip()):
            return any(texts)
        return all(texts) and not is_header(self._rows[row].values())

    def _entry(self, row: int) -> Entry:
        unit_id, source = self.cell(row, "id").strip(), self.cell(row, "source").strip()
        place, status = Place(self.path, row + 1), self.cell(row, "status")
        translation = _line_feeds(self.cell(row, "translation"))
        if _FORMULA_ERROR.fullmatch(translation) and translation != source:
            raise self.no_text(row, "translation", f"a failed formula ({excerpt(translation)})")
        ours = self.columns.values()
        extras = (cell for column, cell in self._rows[row].items() if column not in ours)
        return Entry(
            unit_id,
            _line_feeds(source),
            translation if translation.strip() else "",
            bool(_REVIEW.search(status)),
            bool(_OBSOLETE.search(status)),
            self.cell(row, "notes"),
            place,
            self.cell(row, "previous source"),
            position=row,
            has_extras=any(extras) or bool(_own_status(status)),
            file=self.cell(row, "place").rpartition(":")[0],
            line=line_number(self.cell(row, "place").rpartition(":")[2]),
        )

    def extras(self, entry: Entry) -> list[str]:
        headings, ours = self._rows[self.header], self.columns.values()
        cells = [it for it in self._rows[entry.position or 0].items() if it[0] not in ours]
        named = [((at >= 0 and headings.get(at)) or "Comment", cell) for at, cell in cells]
        named.append(("Status", _own_status(self.cell(entry.position, "status"))))
        return [f"{heading}: {cell}" for heading, cell in named if cell]

    def no_text(self, row: int, name: str, what: str) -> FileError:
        cause = f"the {name} in this row is {what}; type it again as text, with ' before it"
        return FileError(cause, Place(self.path, row + 1, self.columns[name] + 1))

    def updated(self, entries: Sequence[Entry], language: str | None) -> bytes:
        return self._with_cells(self._updates(entries, language))

    def _updates(self, entries: Sequence[Entry], language: str | None) -> Changes:
        """Return the cells that change. New entries go below the last, where there is space."""
        added, start = sum(each.position is None for each in entries), self.last + 1
        for row in self._rows:
            if start <= row < start + added:
                start = row + 1
        free, kept = count(start), {each.position for each in entries}
        gone = [
            each._replace(is_obsolete=True) for each in self.entries if each.position not in kept
        ]
        rows = {next(free) if it.position is None else it.position: it for it in (*entries, *gone)}
        live = [row for row, entry in rows.items() if not entry.is_obsolete]
        is_numbered = ORDER in self.columns or live != sorted(live)
        order = dict(zip(live, count(1))) if is_numbered else {}
        changes: dict[tuple[int, str], str | int] = {}
        for row, entry in rows.items():
            wanted: dict[str, str | int] = {**self._cells(entry), ORDER: order.get(row, "")}
            for name, value in wanted.items():
                old = self.cell(row, name)
                is_same = str(value) in (old, _line_feeds(old), _line_feeds(old).strip())
                if not is_same or (entry.position is None and name in self.columns):
                    changes[row, name] = value
        if language != self.language:
            changes[self.header, "translation"] = f"translation ({language})"
        return self._placed(changes)

    def _amend(self, changes: Sequence[tuple[Entry, Entry]]) -> None:
        cells = {
            (old.position or 0, name): text
            for old, new in changes
            for name, text in self._cells(new).items() - self._cells(old).items()
        }
        self.data = self._with_cells(self._placed(cells))

    def _placed(self, changes: Mapping[tuple[int, str], str | int]) -> Changes:
        """Find the columns. One that is needed and missing takes the first that is empty."""
        columns, names = dict(self.columns), {name for _, name in changes}
        cells: Changes = {}
        context = [CONTEXT] if "room" in columns else []  # Without that, a bare sheet is wanted.
        for name in ("status", "notes", "previous source", *context, ORDER):
            if name in names and name not in columns:
                used = {it for at, row in self._rows.items() if at >= self.header for it in row}
                columns[name] = next(
                    at for at in count(max(columns.values()) + 1) if at not in used
                )
                cells[self.header, columns[name]] = name
        found = ((row, name) for row, name in changes if name in columns)
        return cells | {(row, columns[name]): changes[row, name] for row, name in found}

    def _cells(self, entry: Entry) -> dict[str, str]:
        status = self.cell(entry.position, "status")
        marks = {"obsolete": entry.is_obsolete, "review": entry.needs_review}
        if [*marks.values()] != [bool(_OBSOLETE.search(status)), bool(_REVIEW.search(status))]:
            status = ", ".join(filter(None, [*filter(marks.get, marks), _own_status(status)]))
        told = entry.for_translator
        texts = entry.id, told.speaker, entry.source, entry.translation, status, entry.notes
        area = "; ".join(filter(None, [told.text_area, told.comment]))
        place = f"{told.file}:{told.line}" if told.file else ""
        context = "\n".join(told.context)[:_LONGEST_CONTEXT]
        return dict(zip(COLUMNS, (*texts, entry.previous, area, place, context), strict=True))


def _own_status(status: str) -> str:
    return _OBSOLETE.sub("", _REVIEW.sub("", status)).strip(" ,;\r\n")


def _line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n")


_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = re.compile(f"({'|'.join(_MONTHS)})[a-z]*", re.IGNORECASE)
_NUMERIC = re.compile(
    rf"(?:[\d\s.,:/%$€£¥()+-]|(?<=\d)[et](?=[\d+-])|[ap]m|{_MONTH.pattern})++", re.IGNORECASE
)
_DATE = re.compile(rf"\d[/:-]\d|\d\.\d+\.\d|{_MONTH.pattern}", re.IGNORECASE)
_DAY_ZERO = date(1899, 12, 30)
_TRUTHS = ("true", "false")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run or retype."""
    bare = text.lstrip("'")
    return "'" + text if bare.startswith(_FORMULA_STARTS) or would_be_retyped(bare) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guarded(cell) != cell else cell


def would_be_retyped(text: str) -> bool:
    is_numeric = _NUMERIC.fullmatch(text) and re.search(r"\d", text)
    return bool(is_numeric) or text.lower() in _TRUTHS


def is_retyped(written: str, cell: str) -> bool:
    """Say whether a spreadsheet may have made `cell` of `written`, as it makes 7 of 007."""
    if _plain(written) == _plain(cell):
        return True
    if not (would_be_retyped(written) and would_be_retyped(cell)):
        return False
    if _DATE.search(written) and re.fullmatch(r"\d{5}", cell):
        cell = str(_DAY_ZERO + timedelta(int(cell)))
    if _DATE.search(written) and _DATE.search(cell):
        is_reshaped = re.sub(r"\d", "0", written) != re.sub(r"\d", "0", cell) or written == cell
        return is_reshaped and _date_parts(written) <= _date_parts(cell)
    return written.lower() == cell.lower() or bool(_values(written) & _values(cell))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _date_parts(text: str) -> set[int]:
    months = {_MONTHS.index(name.lower()) + 1 for name in _MONTH.findall(text)}
    return months | {int(digits[-2:]) for digits in re.findall(r"\d+", text)}


def _values(text: str) -> set[Decimal]:
    """Return the number as read with a decimal point, and with a decimal comma."""
    bare, values = re.sub(r"[\s%$€£¥)]", "", text).replace("(", "-"), set()
    for group, point in (",.", ".,"):
        with suppress(ArithmeticError):
            number = re.sub(rf"[{group}](?=\d{{3}}(?!\d))", "", bare).replace(point, ".")
            values.add(Decimal(number) / (100 if "%" in text else 1))
    return values
