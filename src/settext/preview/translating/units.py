"""A catalogue as an editable file, whose texts are the translations of its source's units."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from settext.markup.errors import FileError
from settext.markup.files import read_bytes
from settext.markup.source import Place
from settext.preview.editable import Followed, Outline, hash_of
from settext.preview.panes import Json
from settext.preview.translating.overflows import Overflows
from settext.preview.translating.rows import TO_DO, Row, Status, by_file, progress_of, rows_of
from settext.preview.translating.source import UnitSource
from settext.translation.catalog import Entry
from settext.translation.catalog_file import CatalogFile
from settext.translation.pairing import PairedCatalog
from settext.translation.records import Briefing, Record
from settext.translation.vocabulary import VALUES

_GIST = 80
_COMMANDS = {True: re.compile(r"\|[^|]*\|"), False: re.compile(r"(?<!\\)\[[^\[\]]*\]")}
_SELF_CLOSED = re.compile(r"(?<!\\)\[(?!br/)[^\[\]]*/\]")


class Units:
    kind, multiline = "catalog", False

    def __init__(
        self,
        file: CatalogFile,
        source: UnitSource,
        overflows: Overflows,
        on_amended: Callable[[CatalogFile], object],
        *,
        is_whole: bool,
    ) -> None:
        self.file, self.source, self._on_amended = file, source, on_amended
        self.path: Path | None = Path(file.path)
        self.overflows = overflows
        self.catalog = source.paired(file.catalog)
        self._unmeasured = rows_of(self.catalog, source, is_whole=is_whole)
        built = (row for row in self._unmeasured.values() if row.status is Status.TRANSLATED)
        overflows.follow({row.item.id: self.record_of(row).translation for row in built})
        overflows.step(self.catalog)
        self._arrange()
        self.positions = {row.item.id: at for at, row in enumerate(self.order)}
        self._texts = {row.item.id: self.record_of(row).translation for row in self.order}

    def _arrange(self) -> None:
        self.rows = dict(self._unmeasured)
        for id in self.overflows.ids:
            self.rows[id] = self.rows[id]._replace(status=Status.OVERFLOWING)
        self.files = by_file(self.rows)
        self.order = [row for rows in self.files.values() for row in rows]
        self.progress = progress_of(self.files)
        if not any(self.progress["counts"][each] for each in TO_DO - {Status.OVERFLOWING}):
            self.overflows.make_sure()

    def measure_more(self) -> bool:
        """Take a step through the boxes that are not measured yet. Return whether there is news."""
        if self.overflows.is_complete:
            return False
        before = self.overflows.ids
        self.overflows.step(self.catalog)
        if self.overflows.ids != before:
            self._arrange()
        return self.overflows.ids != before or self.overflows.is_complete

    def record_of(self, row: Row) -> Record:
        if row.record is None:
            return Record(row.item.id, row.item.key)
        return self.file.records[row.record]

    def texts(self) -> Mapping[str, str]:
        return self._texts

    def file_line(self, id: str) -> int | None:
        return None  # A translator has more use for the unit's place in the source.

    def objection(self, id: str, text: str) -> str | None:
        if self.rows[id].status is Status.MISSING:
            return "this unit has no entry yet; run settext extract, and your text will follow"
        return self.file.objection(text)

    def bytes_with(self, changes: Mapping[str, str], *, for_review: bool = False) -> bytes:
        """Saving a translation accepts it, unless it is saved `for_review`."""
        if read_bytes(self.file.path) != self.file.data:
            raise FileError("it changed after it was read; save again", Place(self.file.path))
        records = {}
        for id, text in changes.items():
            row = self.rows[id]
            assert row.record is not None
            record = self.record_of(row)._replace(translation=text, needs_review=for_review)
            # It now translates today's words. A string table shows those if it is emptied.
            record = record._replace(source=row.item.key)
            if self.file.is_table:
                record = record._replace(briefing=Briefing(words=row.item.text))
            records[row.record] = record
        amended = self.file.amended(records)
        self._on_amended(amended)
        return amended.data

    def catalog_with(self, texts: Mapping[str, str]) -> PairedCatalog:
        """Return the catalogue as it would be with these translations accepted."""
        rows = (self.rows[id] for id in texts)
        return self.catalog.with_entries(
            Entry(row.item.id, row.item.key, texts[row.item.id], place=self.record_of(row).place)
            for row in rows
            if row.status is not Status.OUTDATED
        )

    def listing(self, drafts: Mapping[str, str], rows: Iterable[Row] | None = None) -> list[Json]:
        listed = []
        for item, status, *_ in self.order if rows is None else rows:
            text = drafts.get(item.id, self._texts[item.id]) or item.text
            listed.append({"id": item.id, "text": self.gist(text)[:_GIST], "status": status})
        return listed

    def gist(self, text: str) -> str:
        """Return a text's words, with a sign where the game puts in a value or a picture."""

        def sign(command: re.Match[str]) -> str:
            name = command[0].strip("|").partition(",")[0]
            return "◇" if name.strip().lower() in VALUES else command[0]

        is_markup = self.source.needs_build
        signed = _COMMANDS[True].sub(sign, text) if is_markup else _SELF_CLOSED.sub("◇", text)
        return self.words(signed)

    def words(self, text: str) -> str:
        """Return a text without its commands, if it has anything else."""
        if "|" not in text and "[" not in text:
            return text
        spaced = text.replace("|line|", " ").replace("[br/]", " ")
        return _COMMANDS[self.source.needs_build].sub("", spaced).strip() or text

    def outline(self) -> Outline:
        """A unit is known by its source. An entry that has lost its unit is not followed."""
        return {
            item.id: None if status is Status.OUTDATED else item.key
            for item, status, *_ in self.order
        }

    def followed(self, old: Outline) -> Followed:
        def records(outline: Outline) -> list[Record]:
            rows = enumerate(outline.items(), 1)  # A story's ids do not give their order.
            return [Record(id, key, line=at) for at, (id, key) in rows if key is not None]

        new = self.outline()
        unknown = {id: (id, new[id] is None) for id in old if old[id] is None and id in new}
        return unknown | self.source.followed(records(old), records(new))

    def context(self, id: str) -> str:
        """Return a hash of the entry's mark and notes, a space, and the unit's source."""
        record = self.record_of(self.rows[id])
        return f"{hash_of(ascii((record.needs_review, record.notes)))} {self.rows[id].item.key}"

    def recalled(self, hashes: Sequence[str], id: str, text: str) -> Outline:
        pairs = (each.partition(",") for each in hashes[2:])
        near = {unquote(each): unquote(source) for each, _, source in pairs}
        # The twin that is left may be one from beyond these few neighbours.
        twins = sum(row.item.key == near.get(id) for row in self.order)
        has_lost_twin = id in near and hashes[1].isdecimal() and 0 < twins < int(hashes[1])
        return near if id in near and not has_lost_twin else {id: None}
