"""The rows and columns of a catalogue, whether a CSV file or a workbook holds them.

No row is ever moved or removed, since formulas, pictures and people's own rows go by its number.
So every change is a set of cells, which the format writes into the file as it is.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from settext.core.errors import FileError, excerpt
from settext.core.source import Place
from settext.translation.records import Amendment, Record, line_number, require_distinct_ids

COLUMNS = (
    *("id", "speaker", "source", "translation", "status"),
    *("notes", "previous source", "room", "place"),
)
ORDER = "reading order"
NO_HEADER = "this is no catalogue: no row has the headings id, source and translation"

_NEEDED = {"id", "source", "translation"}
_TRANSLATION = re.compile(r"translation[ _]?\([a-z]{2,3}(?:[-_][a-z0-9]+)*\)")
_ID = re.compile(r"(?:line|speaker):.+|(?:[^:]*:\S.*|.*\S)#\d\S*")
# A mark stands alone between commas, so `review done` is none.
_MARK = r"(?im)(?:^|[,;]) *(?:{})[.?! ]*(?=$|[,;(\r])"
_REVIEW = re.compile(_MARK.format("(?:(?:needs|for|to|in) )?(?:review|fuzzy)"))
_OBSOLETE = re.compile(_MARK.format("obsolete"))
FORMULA_ERROR = re.compile(r"#(?:NAME\?|(?:VALUE|REF|DIV/0|NUM|NULL|ERROR|SPILL)!|N/A)|Err:\d{3}")

Changes = dict[tuple[int, int], str | int]
"""By row and column, each counted from 0."""


def _heading(cell: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    return "translation" if _TRANSLATION.fullmatch(name) else name.replace("_", " ")


def is_header(row: Iterable[str]) -> bool:
    return {_heading(cell) for cell in row} >= _NEEDED


class Sheet:
    def __init__(self, rows: Mapping[int, Mapping[int, str]], path: str) -> None:
        """`rows` has only the cells that are in use, in order. One row must be a header."""
        self._rows, self._path = rows, path
        self.header = next(slot for slot, row in rows.items() if is_header(row.values()))
        self.columns: dict[str, int] = {}
        for column, cell in rows[self.header].items():
            name = _heading(cell)
            if name in (*COLUMNS, ORDER) and self.columns.setdefault(name, column) != column:
                cause = f"two columns are headed '{name}'; rename the one that is your own"
                raise FileError(cause, Place(path, self.header + 1, column + 1))
        named = re.search(r"[(（](.*)[)）]", self.cell(self.header, "translation"))
        self.language = named[1] if named else None
        found = [self._record(slot) for slot in rows if slot > self.header and self._is_entry(slot)]
        self.last = max(each.slot or 0 for each in found) if found else self.header
        found.sort(key=lambda it: (it.is_obsolete, line_number(self.cell(it.slot, ORDER))))
        self.records = [each for each in found if each.has_work or not each.is_obsolete]
        require_distinct_ids(self.records, "row")

    def cell(self, slot: int | None, name: str) -> str:
        row = {} if slot is None else self._rows.get(slot, {})
        return row.get(self.columns[name], "") if name in self.columns else ""

    def _is_entry(self, slot: int) -> bool:
        """An entry has two of an id, a source and a translation. Other rows are people's own."""
        texts = [bool(self.cell(slot, name).strip()) for name in ("source", "translation")]
        if _ID.fullmatch(self.cell(slot, "id").strip()):
            return any(texts)
        return all(texts) and not is_header(self._rows[slot].values())

    def _record(self, slot: int) -> Record:
        unit_id, source = self.cell(slot, "id").strip(), self.cell(slot, "source").strip()
        place, status = Place(self._path, slot + 1), self.cell(slot, "status")
        translation = _line_feeds(self.cell(slot, "translation"))
        if FORMULA_ERROR.fullmatch(translation) and translation != source:
            raise self.no_text(slot, "translation", f"a failed formula ({excerpt(translation)})")
        ours = self.columns.values()
        extras = (cell for column, cell in self._rows[slot].items() if column not in ours)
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

    def updated(self, records: Sequence[Record], language: str | None) -> Changes:
        """Return the cells that change. New entries go below the last, where there is space."""
        added, start = sum(each.slot is None for each in records), self.last + 1
        for slot in self._rows:
            if start <= slot < start + added:
                start = slot + 1
        free, kept = count(start), {each.slot for each in records}
        gone = [each._replace(is_obsolete=True) for each in self.records if each.slot not in kept]
        rows = {next(free) if it.slot is None else it.slot: it for it in (*records, *gone)}
        live = [slot for slot, record in rows.items() if not record.is_obsolete]
        is_numbered = ORDER in self.columns or live != sorted(live)
        order = dict(zip(live, count(1))) if is_numbered else {}
        changes: dict[tuple[int, str], str | int] = {}
        for slot, record in rows.items():
            wanted: dict[str, str | int] = {**self._cells(record), ORDER: order.get(slot, "")}
            for name, value in wanted.items():
                old = self.cell(slot, name)
                is_same = str(value) in (old, _line_feeds(old), _line_feeds(old).strip())
                if not is_same or (record.slot is None and name in self.columns):
                    changes[slot, name] = value
        if language != self.language:
            changes[self.header, "translation"] = f"translation ({language})"
        return self._placed(changes)

    def amended(self, amendments: Sequence[Amendment]) -> Changes:
        changes: dict[tuple[int, str], str | int] = {}
        for old, new in amendments:
            for name, text in self._cells(new).items() - self._cells(old).items():
                changes[old.slot or 0, name] = text
        return self._placed(changes)

    def _placed(self, changes: Mapping[tuple[int, str], str | int]) -> Changes:
        """Find the columns. One that is needed and missing takes the first that is empty."""
        columns, names = dict(self.columns), {name for _, name in changes}
        cells: Changes = {}
        for name in ("status", "notes", "previous source", ORDER):
            if name in names and name not in columns:
                used = {at for slot, row in self._rows.items() if slot >= self.header for at in row}
                columns[name] = next(
                    at for at in count(max(columns.values()) + 1) if at not in used
                )
                cells[self.header, columns[name]] = name
        found = ((slot, name) for slot, name in changes if name in columns)
        return cells | {(slot, columns[name]): changes[slot, name] for slot, name in found}

    def _cells(self, record: Record) -> dict[str, str]:
        status = self.cell(record.slot, "status")
        marks = ["obsolete"] * record.is_obsolete + ["review"] * record.needs_review
        had = bool(_OBSOLETE.search(status)), bool(_REVIEW.search(status))
        if had != (record.is_obsolete, record.needs_review):
            status = ", ".join(filter(None, [*marks, _own_status(status)]))
        speaker, room, file, line, *_ = record.briefing
        texts = record.id, speaker, record.source, record.translation, status, record.notes
        room = "; ".join(filter(None, [room, record.briefing.comment]))
        place = f"{file}:{line}" if file else ""
        return dict(zip(COLUMNS, (*texts, record.previous, room, place), strict=True))


def _own_status(status: str) -> str:
    return _OBSOLETE.sub("", _REVIEW.sub("", status)).strip(" ,;\r\n")


def _line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n")
