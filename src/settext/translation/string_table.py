"""The CSV string table of Yarn Spinner's tools.

It does not hold the source's words, only a *lock* made from them, which is its records' `source`.
"""

import codecs
import csv
import hashlib
import io
import re
from collections.abc import Sequence

from settext.markup.errors import FileError
from settext.markup.source import Place
from settext.translation.csv_file import read_rows
from settext.translation.records import Amendment, Record, line_number, require_distinct_ids
from settext.translation.sheet import is_header
from settext.translation.splicing import csv_with

_COLUMNS = ("language", "id", "text", "file", "node", "lineNumber", "lock", "comment")
REVIEW_MARK = "(NEEDS UPDATE)"
_HEAD_BYTES = 8192
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def lock_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _is_header(row: Sequence[str]) -> bool:
    headings = {cell.strip().lower() for cell in row}
    return {"id", "text"} <= headings and "source" not in headings


def starts_as_table(data: bytes) -> bool:
    """Say whether the first header in a CSV file is a string table's, and not a sheet's."""
    for line in data[:_HEAD_BYTES].replace(b"\0", b"").decode("ascii", "ignore").splitlines():
        row = re.split("[,;\t]", line.replace('"', ""))
        if _is_header(row) or is_header(row):
            return _is_header(row)
    return False


class StringTableDocument:
    def __init__(self, path: str, data: bytes | None) -> None:
        self._path, self._separator, self._rows = path, ",", [list(_COLUMNS)]
        if data is not None:
            self._separator, self._rows = read_rows(path, data, _is_header)
        self._has_mark = data is None or data.startswith(_MARKS)
        self._header = next(at for at, row in enumerate(self._rows) if _is_header(row))
        headings = [cell.strip().lower() for cell in self._rows[self._header]]
        self._width = len(headings)
        self._rows[self._header] += [name for name in _COLUMNS if name.lower() not in headings]
        self._columns = {
            cell.strip().lower(): at for at, cell in enumerate(self._rows[self._header])
        }
        slots = range(self._header + 1, len(self._rows))
        self.records = [self._record(path, at) for at in slots if self._cell(at, "id")]
        self._loose = [
            self._rows[at] for at in slots if any(self._rows[at]) and not self._cell(at, "id")
        ]
        require_distinct_ids(self.records, "row")
        self.language = None
        for slot in (at for at in slots if self._cell(at, "id")):
            language = self._cell(slot, "language")
            if self.language and language and language.lower() != self.language.lower():
                cause = f"this row is in {language}, and those above in {self.language}"
                raise FileError(f"{cause}; keep a file for each language", Place(path, slot + 1))
            self.language = self.language or language or None

    def _cell(self, slot: int, name: str) -> str:
        return "".join(self._rows[slot][self._columns[name] :][:1]).strip()

    def _record(self, path: str, slot: int) -> Record:
        text, lock = self._cell(slot, "text").replace("\r\n", "\n"), self._cell(slot, "lock")
        is_source = lock == lock_of(text)
        ours = {self._columns[name.lower()] for name in _COLUMNS}
        return Record(
            "line:" + self._cell(slot, "id").removeprefix("line:"),
            lock,
            "" if is_source else text.removeprefix(REVIEW_MARK).strip(),
            text.startswith(REVIEW_MARK),
            place=Place(path, slot + 1),
            slot=slot,
            has_extras=any(cell for at, cell in enumerate(self._rows[slot]) if at not in ours),
            file=self._cell(slot, "file"),
            line=line_number(self._cell(slot, "linenumber")),
        )

    def with_records(self, records: Sequence[Record], language: str | None) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self._separator)
        writer.writerows(self._rows[: self._header + 1])
        taken: set[str] = set()
        for record in records:
            row = [] if record.slot is None else self._rows[record.slot]
            row = row + [""] * (len(self._rows[self._header]) - len(row))
            told, unique_id = record.briefing, record.id
            while unique_id in taken:  # An obsolete row has no mark, so it needs an id of its own.
                unique_id += "~"
            taken.add(unique_id)
            cells = {
                "language": language or "",
                "id": unique_id,
                "text": _text(record),
                "file": told.file,
                "node": told.node,
                "linenumber": str(told.line or ""),
                "lock": record.source,
                "comment": row[self._columns["comment"]] or told.comment,
            }
            for name, cell in cells.items():
                row[self._columns[name]] = cell
            writer.writerow(row)
        writer.writerows(self._loose)
        return text.getvalue().encode("utf-8-sig" if self._has_mark else "utf-8")

    def amended(self, data: bytes, amendments: Sequence[Amendment]) -> bytes:
        cells = {}
        for old, new in amendments:
            cells[old.slot or 0, self._columns["text"]] = _text(new)
            if new.source != old.source:
                lock = self._columns["lock"]
                cells[old.slot or 0, lock] = new.source
                if lock >= self._width:
                    cells[self._header, lock] = "lock"
        return csv_with(data, self._path, self._separator, cells)

    def lines_in(self, data: bytes) -> list[int]:
        return [(each.slot or 0) + 1 for each in self.records]


def _text(record: Record) -> str:
    words = f"{REVIEW_MARK} " * record.needs_review + record.translation
    return words if record.translation else record.briefing.words
