"""The CSV string table of Yarn Spinner's tools.

It does not hold the source's words, only a *lock* made from them, which is its entries' `source`.
"""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from settext.core.errors import FileError
from settext.core.languages import language_tag
from settext.core.source import Place
from settext.script.outline import digest
from settext.translation.catalog import CatalogFile, Entry, line_number
from settext.translation.formats.csv import CsvRows, csv_with
from settext.translation.formats.sheet import formula_objection
from settext.yarn.projects import language_of_table

_COLUMNS = ("language", "id", "text", "file", "node", "lineNumber", "lock", "comment")
NEW_TABLE = ",".join(_COLUMNS).encode("utf-8-sig")
_REVIEW_MARK = "(NEEDS UPDATE)"
_REVIEW_MARKS = re.compile(rf"^(?:{re.escape(_REVIEW_MARK)}\s*\u200b?)+")
_KEEP_MARK = "(KEEP)"
_GUARD = "\u200b"
"""Keeps a spreadsheet from running a cell. Yarn Spinner would show the usual apostrophe."""
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def lock_of(text: str) -> str:
    return digest(text.strip(), 8)


def is_kept(entry: Entry) -> bool:
    """Say whether a row's source was accepted as its translation."""
    return lock_of(entry.translation) == entry.source


class StringTable(CatalogFile):
    is_table = True

    def __init__(self, file: CsvRows) -> None:
        self._separator, self._rows, path = file.separator, file.rows, file.path
        self._header, self._width = file.rows.index(file.headings), len(file.headings)
        headings = [cell.strip().lower() for cell in file.headings]
        self._rows[self._header] += [name for name in _COLUMNS if name.lower() not in headings]
        self._columns = {
            cell.strip().lower(): at for at, cell in enumerate(self._rows[self._header])
        }
        below = range(self._header + 1, len(self._rows))
        entries = [self._entry(path, at) for at in below if self._is_line(at)]
        language = language_of_table(Path(path)) or self._language_of(entries)
        super().__init__(path, file.data, entries, language)

    def objection(self, translation: str) -> str | None:
        if translation.strip().startswith(_REVIEW_MARK):
            return f"in a string table, {_REVIEW_MARK} is the mark for review"
        return formula_objection(translation) or super().objection(translation)

    def _is_line(self, row: int) -> bool:
        id = self._cell(row, "id")
        is_filled = any(self._cell(row, name) for name in ("text", "lock"))
        return id.startswith("line:") or (is_filled and len(id.split()) == 1)

    def _language_of(self, entries: list[Entry]) -> str | None:
        """Yarn Spinner exports rows under the base language, and adds later ones under the true."""
        named = [(it, self._cell(it.position or 0, "language")) for it in entries]
        named = [each for each in named if each[1]]
        named = [each for each in named if language_tag(each[1]) != "en"] or named
        for entry, language in named:
            if language.lower() != named[0][1].lower():
                cause = f"this row is in {language}, and those above in {named[0][1]}"
                advice = 'list the table under "localisation" in the .yarnproject'
                raise FileError(f"{cause}; {advice}, or give all rows one language", entry.place)
        return named[0][1] if named else None

    def _cell(self, row: int, name: str) -> str:
        return "".join(self._rows[row][self._columns[name] :][:1]).strip()

    def _entry(self, path: str, row: int) -> Entry:
        text = self._cell(row, "text").replace("\r\n", "\n").removeprefix(_GUARD)
        lock, comment = self._cell(row, "lock"), self._cell(row, "comment")
        is_source = lock == lock_of(text) and _KEEP_MARK not in comment
        if (objection := formula_objection(text)) and lock != lock_of(text):
            place = Place(path, row + 1, self._columns["text"] + 1)
            raise FileError(f"{objection}; type it again as text, with ' before it", place)
        ours = {self._columns[name.lower()] for name in _COLUMNS if name != "comment"}
        return Entry(
            "line:" + self._cell(row, "id").removeprefix("line:"),
            lock,
            "" if is_source else _REVIEW_MARKS.sub("", text),
            text.startswith(_REVIEW_MARK),
            notes=comment.replace(_KEEP_MARK, "").strip(),
            place=Place(path, row + 1),
            position=row,
            has_extras=any(cell for at, cell in enumerate(self._rows[row]) if at not in ours),
            file=self._cell(row, "file"),
            line=line_number(self._cell(row, "linenumber")),
        )

    def extras(self, entry: Entry) -> list[str]:
        ours = {name.lower() for name in _COLUMNS}
        cells = zip(self._rows[self._header], self._rows[entry.position or 0], strict=False)
        return [f"{name}: {it}" for name, it in cells if it and name.strip().lower() not in ours]

    def updated(self, entries: Sequence[Entry], language: str | None) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self._separator)
        writer.writerows(self._rows[: self._header + 1])
        taken: set[str] = set()
        for entry in entries:
            row = [] if entry.position is None else self._rows[entry.position]
            row = row + [""] * (len(self._rows[self._header]) - len(row))
            told, unique_id = entry.for_translator, entry.id
            while unique_id in taken:  # An obsolete row has no mark, so it needs an id of its own.
                unique_id += "~"
            taken.add(unique_id)
            context = "; ".join(filter(None, [*told.context, told.comment]))
            cells = _cells(entry, _guarded(entry.notes or context))
            if entry.is_obsolete and not cells["text"]:
                del cells["text"]
            cells |= {"language": language or "", "id": unique_id, "node": told.node}
            cells |= {"file": told.file, "linenumber": str(told.line or "")}
            for name, cell in cells.items():
                row[self._columns[name]] = cell
            writer.writerow(row)
        lines, below = {each.position for each in self.entries}, self._header + 1
        own = (row for at, row in enumerate(self._rows[below:], below) if at not in lines)
        writer.writerows(filter(any, own))
        has_mark = self.data.startswith(_BYTE_ORDER_MARKS)
        return text.getvalue().encode("utf-8-sig" if has_mark else "utf-8")

    def _amend(self, changes: Sequence[tuple[Entry, Entry]]) -> None:
        cells = {}
        for old, new in changes:
            row = old.position or 0
            comment = "".join(self._rows[row][self._columns["comment"] :][:1])
            noted = comment if new.notes == old.notes else _guarded(new.notes)
            before, after = _cells(old, comment), _cells(new, noted)
            for name in (name for name in after if name == "text" or after[name] != before[name]):
                cells[row, (column := self._columns[name])] = after[name]
                if column >= self._width:
                    cells[self._header, column] = name
        self.data = csv_with(self.data, self.path, self._separator, cells)


def _cells(entry: Entry, comment: str) -> dict[str, str]:
    words = f"{_REVIEW_MARK} {entry.translation}" if entry.needs_review else entry.translation
    comment = re.sub(rf" ?{re.escape(_KEEP_MARK)}", "", comment)
    return {
        "text": _guarded(words if entry.translation else entry.for_translator.words),
        "lock": entry.source,
        # Without the mark, a translation that equals its source would count as none.
        "comment": f"{comment} {_KEEP_MARK}".lstrip() if is_kept(entry) else comment,
    }


def _guarded(text: str) -> str:
    return _GUARD + text if text.startswith(("=", "+", "-", "@")) else text
