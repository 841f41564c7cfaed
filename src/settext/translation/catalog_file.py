"""A catalogue's file as an editor holds it. Saving an entry does not read the rest again."""

import re
from collections.abc import Mapping
from functools import cached_property

from settext.translation.catalog import Catalog, is_sheet
from settext.translation.files import catalog_of, is_string_table, open_document
from settext.translation.records import Amendment, Document, Record
from settext.translation.sheet import FORMULA_ERROR
from settext.translation.string_table import REVIEW_MARK

_NO_TEXT = re.compile(r"[\x00\ud800-\udfff]")


class CatalogFile:
    def __init__(self, path: str, data: bytes, document: Document, records: list[Record]) -> None:
        self.path, self.data, self.document, self.records = path, data, document, records
        self.is_table = is_string_table(document)

    @classmethod
    def of(cls, path: str, data: bytes) -> "CatalogFile":
        document = open_document(path, data)
        return cls(path, data, document, document.records)

    @cached_property
    def catalog(self) -> Catalog:
        return catalog_of(self.path, self.document, self.records)

    def objection(self, translation: str) -> str | None:
        """Say why the file would not give a translation back."""
        text = translation.strip()
        if found := _NO_TEXT.search(text):
            return f"U+{ord(found[0]):04X} is no letter, and would damage the catalogue"
        if self.is_table and text.startswith(REVIEW_MARK):
            return f"in a string table, {REVIEW_MARK} is the mark for review"
        if not self.is_table and is_sheet(self.path) and FORMULA_ERROR.fullmatch(text):
            return f"in a sheet, {text} stands for a formula that failed"
        return None

    def amended(self, changes: Mapping[int, Record]) -> "CatalogFile":
        """Return the file with other translations and marks for the records at these indices."""
        records = list(self.records)
        for index, record in changes.items():
            records[index] = self._as_read(records[index], record)
        amendments = [Amendment(self.records[index], records[index]) for index in changes]
        data = self.document.amended(self.data, amendments)
        for index, line in enumerate(self.document.lines_in(data)):
            if (place := records[index].place) and place.line != line:
                records[index] = records[index]._replace(place=place._replace(line=line))
        return CatalogFile(self.path, data, self.document, records)

    def _as_read(self, old: Record, new: Record) -> Record:
        text = new.translation
        if text != old.translation:
            text = re.sub(r"\r\n?", "\n", text).strip()  # The spaces around it are the source's.
        is_marked = new.needs_review and bool(text)
        is_accepted = old.needs_review and not is_marked
        previous = "" if is_accepted else old.previous
        return new._replace(translation=text, needs_review=is_marked, previous=previous)
