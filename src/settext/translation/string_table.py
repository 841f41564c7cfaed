"""The CSV string table of Yarn Spinner's tools.

It does not hold the source's words, only a *lock* made from them, which is its records' `source`.
"""

import codecs
import csv
import hashlib
import io
import re
from collections.abc import Sequence
from pathlib import Path

from settext.core.errors import FileError
from settext.core.languages import language_tag
from settext.core.source import Place
from settext.translation.catalog import Entry
from settext.translation.csv_file import read_rows
from settext.translation.records import Amendment, Record, line_number, require_distinct_ids
from settext.translation.sheet import is_header
from settext.translation.splicing import csv_with
from settext.yarn.projects import language_of_table

_COLUMNS = ("language", "id", "text", "file", "node", "lineNumber", "lock", "comment")
REVIEW_MARK = "(NEEDS UPDATE)"
_REVIEW_MARKS = re.compile(rf"^(?:{re.escape(REVIEW_MARK)}\s*\u200b?)+")
_KEEP_MARK = "(KEEP)"
_GUARD = "\u200b"
"""Keeps a spreadsheet from running a cell. Yarn Spinner would show the usual apostrophe."""
_HEAD_BYTES = 8192
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def lock_of(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:8]


def is_kept(entry: Entry) -> bool:
    """Say whether a row's source was accepted as its translation."""
    return lock_of(entry.translation) == entry.source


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
        self.records = [self._record(path, at) for at in slots if self._is_line(at)]
        self._loose = [
            self._rows[at] for at in slots if any(self._rows[at]) and not self._is_line(at)
        ]
        require_distinct_ids(self.records, "row")
        self.language = language_of_table(Path(path)) or self._language_of_rows()

    def _is_line(self, slot: int) -> bool:
        id = self._cell(slot, "id")
        is_filled = any(self._cell(slot, name) for name in ("text", "lock"))
        return id.startswith("line:") or (is_filled and len(id.split()) == 1)

    def _language_of_rows(self) -> str | None:
        """Yarn Spinner exports rows under the base language, and adds later ones under the true."""
        named = [(it, self._cell(it.slot or 0, "language")) for it in self.records]
        named = [each for each in named if each[1]]
        named = [each for each in named if language_tag(each[1]) != "en"] or named
        for record, language in named:
            if language.lower() != named[0][1].lower():
                cause = f"this row is in {language}, and those above in {named[0][1]}"
                advice = 'list the table under "localisation" in the .yarnproject'
                raise FileError(f"{cause}; {advice}, or give all rows one language", record.place)
        return named[0][1] if named else None

    def _cell(self, slot: int, name: str) -> str:
        return "".join(self._rows[slot][self._columns[name] :][:1]).strip()

    def _record(self, path: str, slot: int) -> Record:
        text = self._cell(slot, "text").replace("\r\n", "\n").removeprefix(_GUARD)
        lock, comment = self._cell(slot, "lock"), self._cell(slot, "comment")
        is_source = lock == lock_of(text) and _KEEP_MARK not in comment
        ours = {self._columns[name.lower()] for name in _COLUMNS if name != "comment"}
        return Record(
            "line:" + self._cell(slot, "id").removeprefix("line:"),
            lock,
            "" if is_source else _REVIEW_MARKS.sub("", text),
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
                "text": _text(record) or row[self._columns["text"]] * record.is_obsolete,
                "file": told.file,
                "node": told.node,
                "linenumber": str(told.line or ""),
                "lock": record.source,
                "comment": _comment(
                    row[self._columns["comment"]] or _guarded(told.comment), record
                ),
            }
            for name, cell in cells.items():
                row[self._columns[name]] = cell
            writer.writerow(row)
        writer.writerows(self._loose)
        return text.getvalue().encode("utf-8-sig" if self._has_mark else "utf-8")

    def amended(self, data: bytes, amendments: Sequence[Amendment]) -> bytes:
        cells = {}
        for old, new in amendments:
            slot = old.slot or 0
            comment = "".join(self._rows[slot][self._columns["comment"] :][:1])
            before, after = (
                {"text": _text(it), "lock": it.source, "comment": _comment(comment, it)}
                for it in (old, new)
            )
            for name in (name for name in after if name == "text" or after[name] != before[name]):
                cells[slot, (column := self._columns[name])] = after[name]
                if column >= self._width:
                    cells[self._header, column] = name
        return csv_with(data, self._path, self._separator, cells)

    def lines_in(self, data: bytes) -> list[int]:
        return [(each.slot or 0) + 1 for each in self.records]


def _text(record: Record) -> str:
    words = f"{REVIEW_MARK} " * record.needs_review + record.translation
    return _guarded(words if record.translation else record.briefing.words)


def _guarded(text: str) -> str:
    return _GUARD * text.startswith(("=", "+", "-", "@")) + text


def _comment(comment: str, record: Record) -> str:
    """Mark a translation that equals its source, which would otherwise count as none."""
    bare = re.sub(rf" ?{re.escape(_KEEP_MARK)}", "", comment)
    return f"{bare} {_KEEP_MARK}".lstrip() if is_kept(record.entry) else bare
