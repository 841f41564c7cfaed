"""The rows and columns of a catalogue, whether a CSV file or a workbook holds them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from settext.markup.errors import FileError, excerpt
from settext.markup.source import Place
from settext.translation.records import Amendment, Record, line_number, require_distinct_ids
from settext.translation.splicing import Cells

COLUMNS = (
    *("id", "speaker", "source", "translation", "status"),
    *("notes", "previous source", "room", "place"),
)
NO_HEADER = "this is no catalogue: no row has the headings id, source and translation"

_NEEDED = {"id", "source", "translation"}
_TRANSLATION = re.compile(r"translation[ _]?\([a-z]{2,3}(?:[-_][a-z0-9]+)*\)")
_REVIEW = re.compile(r"\b(?:(?:needs|for) )?(?:review|fuzzy)\b", re.IGNORECASE)
_OBSOLETE = re.compile(r"\bobsolete\b", re.IGNORECASE)
FORMULA_ERROR = re.compile(r"#(?:NAME\?|(?:VALUE|REF|DIV/0|NUM|NULL|ERROR|SPILL)!|N/A)|Err:\d{3}")


class Row(NamedTuple):
    """A row to write."""

    slot: int | None
    """The index of the old row that it starts from."""
    cells: dict[int, str]
    """By column, what replaces the old row's."""


def _heading(cell: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    return "translation" if _TRANSLATION.fullmatch(name) else name.replace("_", " ")


def is_header(row: Sequence[str]) -> bool:
    return {_heading(cell) for cell in row} >= _NEEDED


class Sheet:
    def __init__(self, rows: Sequence[Sequence[str]], path: str) -> None:
        """One of the rows must be a header."""
        self._rows, self._path = rows, path
        self.header = next(index for index, row in enumerate(rows) if is_header(row))
        self.columns: dict[str, int] = {}
        for column, name in enumerate(map(_heading, rows[self.header])):
            if name in COLUMNS and self.columns.setdefault(name, column) != column:
                cause = f"two columns are headed '{name}'; rename the one that is your own"
                raise FileError(cause, Place(path, self.header + 1, column + 1))
        named = re.search(r"[(（](.*)[)）]", self.cell(self.header, "translation"))
        self.language = named[1] if named else None
        self.records: list[Record] = []
        self._loose_before: dict[int | None, list[int]] = defaultdict(list)
        """People's own rows, such as headings, by the entry that follows them."""
        self._read()

    def cell(self, slot: int | None, name: str) -> str:
        row, column = () if slot is None else self._rows[slot], self.columns.get(name)
        return row[column] if column is not None and column < len(row) else ""

    def _read(self) -> None:
        loose: list[int] = []
        for slot in range(self.header + 1, len(self._rows)):
            row = self._rows[slot]
            unit_id, source = self.cell(slot, "id").strip(), self.cell(slot, "source").strip()
            if "#" in unit_id or (source and not is_header(row)):
                self.records.append(self._record(slot, unit_id, source))
                self._loose_before[slot], loose = loose, []
            elif any(cell.strip() for cell in row):
                loose.append(slot)
        self._loose_before[None] = loose
        require_distinct_ids(self.records, "row")

    def _record(self, slot: int, unit_id: str, source: str) -> Record:
        place, status = Place(self._path, slot + 1), self.cell(slot, "status")
        translation = _line_feeds(self.cell(slot, "translation"))
        if FORMULA_ERROR.fullmatch(translation) and translation != source:
            raise self.no_text(slot, "translation", f"a failed formula ({excerpt(translation)})")
        ours = self.columns.values()
        extras = (cell for column, cell in enumerate(self._rows[slot]) if column not in ours)
        return Record(
            unit_id,
            _line_feeds(source),
            translation if translation.strip() else "",
            bool(_REVIEW.search(status)),
            bool(_OBSOLETE.search(status)),
            self.cell(slot, "notes"),
            place,
            self.cell(slot, "previous source"),
            slot=slot,
            has_extras=any(extras) or bool(_own_status(status)),
            file=self.cell(slot, "place").rpartition(":")[0],
            line=line_number(self.cell(slot, "place").rpartition(":")[2]),
        )

    def no_text(self, slot: int, name: str, what: str) -> FileError:
        cause = f"the {name} in this row is {what}; type it again as text, with ' before it"
        return FileError(cause, Place(self._path, slot + 1, self.columns[name] + 1))

    def laid_out(self, records: Sequence[Record], language: str | None) -> list[Row]:
        """Return the header and the rows below it. A column that was deleted returns if needed."""
        filled = [self._cells(each) for each in records]
        headings = {}
        if language != self.language:
            headings[self.columns["translation"]] = f"translation ({language})"
        width = max(map(len, self._rows))
        for name in ("status", "notes", "previous source"):
            if name not in self.columns and any(cells[name] for cells in filled):
                self.columns[name], headings[width] = width, name
                width += 1
        rows, loose = [Row(self.header, headings)], dict(self._loose_before)
        last = loose.pop(None)
        for record, cells in zip(records, filled, strict=True):
            rows += [Row(slot, {}) for slot in loose.pop(record.slot, ())]
            rows.append(Row(record.slot, {at: cells[name] for name, at in self.columns.items()}))
        return rows + [Row(slot, {}) for slots in (*loose.values(), last) for slot in slots]

    def amended(self, amendments: Sequence[Amendment]) -> Cells:
        """Return the cells that change. A mark brings back a status column that was deleted."""
        columns = {"status": max(map(len, self._rows)), **self.columns}
        changes = {}
        for old, new in amendments:
            before, after = self._cells(old), self._cells(new)
            for name in (name for name in columns if before[name] != after[name]):
                changes[old.slot or 0, columns[name]] = after[name]
                if name not in self.columns:
                    changes[self.header, columns[name]] = name
        return changes

    def _cells(self, record: Record) -> dict[str, str]:
        speaker, room, file, line, *_ = record.briefing
        marks = ["obsolete"] * record.is_obsolete + ["review"] * record.needs_review
        status = ", ".join(filter(None, [*marks, _own_status(self.cell(record.slot, "status"))]))
        texts = record.id, speaker, record.source, record.translation, status, record.notes
        room = "; ".join(filter(None, [room, record.briefing.comment]))
        place = f"{file}:{line}" if file else ""
        return dict(zip(COLUMNS, (*texts, record.previous, room, place), strict=True))


def _own_status(status: str) -> str:
    return _OBSOLETE.sub("", _REVIEW.sub("", status)).strip(" ,")


def _line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n")
