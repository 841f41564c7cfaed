"""A catalogue as an editable file, whose texts are the translations of its source's units."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from settext.core.errors import FileError
from settext.core.files import read_bytes
from settext.core.source import Place
from settext.editor.editable import Json, hash_of
from settext.project.document.catalog_source import CatalogSource, CatalogUnit
from settext.project.document.interface import Followed, Outline
from settext.translation.catalog import CatalogFile, Entry, TranslatorNotes, is_name_id
from settext.translation.files import has_pages
from settext.translation.pairing import PairedCatalog

STEP = 48
"""Units that are measured at a time, while a keystroke may be waiting."""


class Overflows:
    def __init__(self, source: CatalogSource) -> None:
        self.ids: frozenset[str] = frozenset()
        self._source = source
        self._texts: Mapping[str, str] = {}
        self._waiting: dict[str, None] = {}
        self._is_in_doubt = False

    @property
    def is_complete(self) -> bool:
        return not self._waiting

    def follow(self, texts: Mapping[str, str]) -> None:
        """Take the translations that a build would use now. What has changed is measured first."""
        old, self._texts = self._texts, texts
        changed = [id for id in {**texts, **old} if texts.get(id) != old.get(id)]
        if len(changed) > STEP or len(texts) <= STEP:
            affected, self._is_in_doubt = [*changed, *texts], False
        else:
            affected = [*changed, *self._source.sharing_boxes(changed)]
            self._is_in_doubt |= any(map(self._source.may_show_anywhere, changed))
        self._waiting = {id: None for id in (*affected, *self._waiting) if id in texts}
        self.ids = frozenset(id for id in self.ids.difference(changed) if id in texts)

    def step(self, catalog: PairedCatalog) -> None:
        ids = [*islice(self._waiting, STEP)]
        for id in ids:
            del self._waiting[id]
        if ids:
            self.ids = self.ids.difference(ids) | self._source.overflowing(ids, catalog)

    def make_sure(self) -> None:
        """Measure all again, if words have changed that any box may show, such as the currency."""
        if self._is_in_doubt:
            self._waiting, self._is_in_doubt = dict.fromkeys(self._texts), False


class Status(StrEnum):
    TRANSLATED = "translated"
    REVIEW = "review"
    EMPTY = "empty"
    FAULTY = "faulty"
    OVERFLOWING = "overflowing"
    """The build takes it, but cannot keep it in its box."""
    MISSING = "missing"
    """The catalogue has no entry for this unit."""
    OUTDATED = "outdated"
    """The source has no unit for this entry."""


TO_DO = frozenset((Status.REVIEW, Status.EMPTY, Status.FAULTY, Status.OVERFLOWING))


class Row(NamedTuple):
    item: CatalogUnit
    status: Status
    record: int | None = None
    """Its index in the file. A missing unit may show a translation that may be another's."""
    why: str = ""
    """What is the matter between the catalogue and the source."""
    is_reworded: bool = False


def rows_of(catalog: PairedCatalog, source: CatalogSource, *, is_whole: bool) -> dict[str, Row]:
    """Return them by id. Unless the source `is_whole`, entries of other files are left out."""
    rows = {item.id: _row(item, catalog, source) for item in filter(catalog.needs, source.units)}
    files = {item.id.partition(":")[0]: item.file for item in source.units}
    for index, entry in catalog.unused().items():
        prefix = entry.id.partition(":")[0]
        if is_whole or (prefix in files and not is_name_id(entry.id)):
            name = entry.file or files.get(prefix, prefix)
            text = "" if catalog.is_table else entry.source
            item = CatalogUnit(
                entry.id + " (old)" * (entry.id in rows) or "(none)", text, entry.source, name, 0
            )
            why = "The source no longer has these words, so this translation is not used."
            rows[item.id] = Row(item, Status.OUTDATED, index, why)
    return rows


def _row(item: CatalogUnit, catalog: PairedCatalog, source: CatalogSource) -> Row:
    if (partner := catalog.partners.get(item.id)) is None:
        return Row(item, Status.MISSING, None, "The catalogue lacks this unit.")
    index, entry = partner.entry, catalog.entries[partner.entry]
    if entry.is_obsolete:
        return Row(item, Status.MISSING, index, "The catalogue has this unit as obsolete.")
    if has_pages(entry.id, entry.source):  # Saving one page would lose the others.
        return Row(item, Status.MISSING, index, "The catalogue has all these pages as one entry.")
    if not (partner.is_certain or partner.is_reworded):
        why = "The source has changed, and it is not certain which entry is this unit's."
        return Row(item, Status.MISSING, index, why)
    if not entry.translation.strip():
        return Row(item, Status.EMPTY, index, is_reworded=partner.is_reworded)
    if partner.is_reworded:
        why = "The source has changed since this was translated."
        return Row(item, Status.REVIEW, index, why, is_reworded=True)
    if entry.needs_review:
        return Row(item, Status.REVIEW, index)
    is_faulty = source.is_faulty(item.id, entry, catalog)
    return Row(item, Status.FAULTY if is_faulty else Status.TRANSLATED, index)


def by_file(rows: Mapping[str, Row]) -> dict[str, list[Row]]:
    files = defaultdict(list)
    for row in rows.values():
        files[row.item.file].append(row)
    return dict(files)


def progress_of(files: Mapping[str, list[Row]]) -> Json:
    """Count the units in all and by file. Each file names the unit to open it at."""
    counts = {name: Counter(row.status for row in rows) for name, rows in files.items()}
    return {
        "counts": {status: sum(each[status] for each in counts.values()) for status in Status},
        "files": [
            {"name": name, "counts": counts[name], "start": next(to_do(rows), rows[0]).item.id}
            for name, rows in files.items()
        ],
    }


def to_do(rows: list[Row], wanted: frozenset[Status] = TO_DO) -> Iterator[Row]:
    return (row for row in rows if row.status in wanted)


def statuses_named(name: str) -> frozenset[Status]:
    """Return what the page's filter lets through. None of them stands for no filter."""
    if name == "stale":
        return frozenset((Status.MISSING, Status.OUTDATED))
    return TO_DO if name == "todo" else frozenset(each for each in Status if each == name)


_GIST = 80


class Units:
    kind, multiline = "catalog", False

    def __init__(
        self,
        file: CatalogFile,
        source: CatalogSource,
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

    def record_of(self, row: Row) -> Entry:
        if row.record is None:
            return Entry(row.item.id, row.item.key)
        return self.file.entries[row.record]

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
                record = record._replace(for_translator=TranslatorNotes(words=row.item.text))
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
        return self.source.words(text, value="◇")

    def outline(self) -> Outline:
        """A unit is known by its source. An entry that has lost its unit is not followed."""
        return {
            item.id: None if status is Status.OUTDATED else item.key
            for item, status, *_ in self.order
        }

    def followed(self, old: Outline) -> Followed:
        def records(outline: Outline) -> list[Entry]:
            rows = enumerate(outline.items(), 1)  # A story's ids do not give their order.
            return [Entry(id, key, line=at) for at, (id, key) in rows if key is not None]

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
