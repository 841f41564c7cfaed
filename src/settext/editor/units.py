"""A catalog as a file to edit: its texts are the translations of the units of its source.

Each unit has a status, and whether it overflows is measured a few units at a time.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from settext.core.errors import FileError
from settext.core.files import note_read, read_bytes
from settext.core.source import Place
from settext.editor import Json
from settext.editor.offers import TranslationMemory
from settext.project.document import source_of_catalog
from settext.project.document.interface import (
    CatalogSource,
    CatalogUnit,
    Followed,
    Outline,
    RowField,
    SourceRequest,
)
from settext.project.watch import Watch
from settext.script.outline import digest
from settext.script.settings import Settings
from settext.translation.catalog import Catalog, CatalogFile, Entry, TranslatorNotes
from settext.translation.files import has_pages, open_file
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
    """The catalog has no entry for this unit."""
    OUTDATED = "outdated"
    """The source has no unit for this entry."""


TO_DO = frozenset((Status.REVIEW, Status.EMPTY, Status.FAULTY, Status.OVERFLOWING))


class UnitRow(NamedTuple):
    unit: CatalogUnit
    status: Status
    index_in_file: int | None = None
    """A missing unit may show a translation that may be another's."""
    why: str = ""
    """What is the matter between the catalog and the source."""
    is_reworded: bool = False


def _row(unit: CatalogUnit, catalog: PairedCatalog, source: CatalogSource) -> UnitRow:
    if (partner := catalog.partners.get(unit.id)) is None:
        return UnitRow(unit, Status.MISSING, None, "The catalog lacks this unit.")
    index, entry = partner.entry, catalog.entries[partner.entry]
    if entry.is_obsolete:
        return UnitRow(unit, Status.MISSING, index, "The catalog has this unit as obsolete.")
    if has_pages(entry.id, entry.source):  # Saving one page would lose the others.
        return UnitRow(unit, Status.MISSING, index, "The catalog has all these pages as one entry.")
    if not (partner.is_certain or partner.is_reworded):
        why = "The source has changed, and it is not certain which entry is this unit's."
        return UnitRow(unit, Status.MISSING, index, why)
    if not entry.translation.strip():
        return UnitRow(unit, Status.EMPTY, index, is_reworded=partner.is_reworded)
    if partner.is_reworded:
        why = "The source has changed since this was translated."
        return UnitRow(unit, Status.REVIEW, index, why, is_reworded=True)
    if entry.needs_review:
        return UnitRow(unit, Status.REVIEW, index)
    is_faulty = source.is_faulty(unit.id, entry, catalog)
    return UnitRow(unit, Status.FAULTY if is_faulty else Status.TRANSLATED, index)


def to_do(rows: list[UnitRow], wanted: frozenset[Status] = TO_DO) -> Iterator[UnitRow]:
    return (row for row in rows if row.status in wanted)


def statuses_named(name: str) -> frozenset[Status]:
    """Return what the page's filter lets through. None of them stands for no filter."""
    if name == "stale":
        return frozenset((Status.MISSING, Status.OUTDATED))
    return TO_DO if name == "todo" else frozenset(each for each in Status if each == name)


_GIST = 80


def hash_of(text: str) -> str:
    return digest(text, 12)


class Units:
    """It has the members of `ScriptFile`, for anchors and saving."""

    noun, multiline, has_titles, can_compare, trims = "unit", False, False, True, True
    settings = Settings()

    def __init__(self, file: CatalogFile, opener: "CatalogOpener") -> None:
        source, overflows = opener.source, opener.overflows
        self.file, self.path, self._opener = file, file.path, opener
        self.source, self.overflows, self.memory = source, overflows, opener.memory
        self.catalog, self.syntax = source.paired(file.catalog), source.syntax
        self.left_out = source.left_out(self.catalog)
        self._unmeasured = self._rows()
        built = (row for row in self._unmeasured.values() if row.status is Status.TRANSLATED)
        overflows.follow({row.unit.id: self.entry_of(row).translation for row in built})
        overflows.step(self.catalog)
        self._arrange()
        self.positions = {row.unit.id: at for at, row in enumerate(self.order)}
        self.texts = {row.unit.id: self.entry_of(row).translation for row in self.order}

    def _rows(self) -> dict[str, UnitRow]:
        """Return them by id."""
        catalog, source = self.catalog, self.source
        units = (it for it in source.units if catalog.needs(it) and it.id not in self.left_out)
        rows = {unit.id: _row(unit, catalog, source) for unit in units}
        files = {unit.id.partition(":")[0]: unit.file for unit in source.units}
        for index, entry in source.outdated(catalog).items():
            prefix = entry.id.partition(":")[0]
            id = f"{entry.id} (old)" if entry.id in rows else entry.id or "(none)"
            text = "" if catalog.is_table else entry.source
            unit = CatalogUnit(id, text, entry.source, entry.file or files.get(prefix, prefix), 0)
            why = "The source no longer has these words, so this translation is not used."
            rows[id] = UnitRow(unit, Status.OUTDATED, index, why)
        return rows

    def _arrange(self) -> None:
        self.rows = dict(self._unmeasured)
        for id in self.overflows.ids:
            self.rows[id] = self.rows[id]._replace(status=Status.OVERFLOWING)
        self.files: dict[str, list[UnitRow]] = {}
        for row in self.rows.values():
            self.files.setdefault(row.unit.file, []).append(row)
        self.order = [row for rows in self.files.values() for row in rows]
        counts = Counter(row.status for row in self.order)
        self.counts = {status: counts[status] for status in Status}
        if not any(counts[each] for each in TO_DO - {Status.OVERFLOWING}):
            self.overflows.make_sure()

    def progress(self) -> Json:
        """Count the units in all and by file. Each file names the unit to open it at."""
        files, words = [], Counter[Status]()
        for row in self.order:
            words[row.status] += self.source.word_counts.get(row.unit.id, 0)
        for name, rows in self.files.items():
            counts, start = Counter(row.status for row in rows), next(to_do(rows), rows[0])
            files.append({"name": name, "counts": counts, "start": start.unit.id})
        return {"counts": self.counts, "words": words, "files": files}

    def measure_more(self) -> bool:
        """Take a step through the boxes that are not measured yet. Return whether there is news."""
        if self.overflows.is_complete:
            return False
        before = self.overflows.ids
        self.overflows.step(self.catalog)
        if self.overflows.ids != before:
            self._arrange()
        return self.overflows.ids != before or self.overflows.is_complete

    def entry_of(self, row: UnitRow) -> Entry:
        if row.index_in_file is None:
            return Entry(row.unit.id, row.unit.key)
        return self.file.entries[row.index_in_file]

    def fields(self, id: str) -> list[RowField]:
        return []

    def line_of(self, id: str) -> None:
        """A translator has more use for the unit's place in the source."""

    def objection(self, id: str, text: str) -> str | None:
        if self.rows[id].status is Status.MISSING:
            return "this unit has no entry yet; run settext extract, and your text will follow"
        return self.file.objection(text)

    def bytes_with(
        self, changes: Mapping[str, str], *, for_review: bool = False, note: str = ""
    ) -> bytes:
        """Saving a translation accepts it, unless it is saved `for_review`. A `note` is added."""
        if read_bytes(self.file.path) != self.file.data:
            raise FileError("it changed after it was read; save again", Place(self.file.path))
        entries = {}
        for id, text in changes.items():
            row = self.rows[id]
            assert row.index_in_file is not None
            entry = self.entry_of(row)._replace(translation=text, needs_review=for_review)
            if note and note not in entry.notes.splitlines():
                entry = entry._replace(notes=f"{entry.notes}\n{note}".lstrip("\n"))
            # It now translates today's words. A string table shows those if it is emptied.
            entry = entry._replace(source=row.unit.key)
            if self.file.is_table:
                entry = entry._replace(for_translator=TranslatorNotes(words=row.unit.text))
            entries[row.index_in_file] = entry
        amended = self._opener.file = self.file.amended(entries)
        return amended.data

    def catalog_with(self, texts: Mapping[str, str]) -> PairedCatalog:
        """Return the catalog as it would be with these translations accepted."""
        rows = (self.rows[id] for id in texts)
        return self.catalog.with_entries(
            Entry(row.unit.id, row.unit.key, texts[row.unit.id], place=self.entry_of(row).place)
            for row in rows
            if row.status is not Status.OUTDATED
        )

    def listing(self, drafts: Mapping[str, str], rows: Iterable[UnitRow]) -> list[Json]:
        listed = []
        for unit, status, *_ in rows:
            text = drafts.get(unit.id, self.texts[unit.id]) or unit.text
            listed.append({"id": unit.id, "text": self.gist(text)[:_GIST], "status": status})
        return listed

    def gist(self, text: str) -> str:
        """Return a text's words, with a sign where the game puts in a value or a picture."""
        return self.source.words(text, value="◇")

    @cached_property
    def outline(self) -> Outline:
        """A unit is known by its source. An entry that has lost its unit is not followed."""
        return {
            unit.id: None if status is Status.OUTDATED else unit.key
            for unit, status, *_ in self.order
        }

    def followed(self, old: Outline) -> Followed:
        def entries(outline: Outline) -> list[Entry]:
            rows = enumerate(outline.items(), 1)  # A story's ids do not give their order.
            return [Entry(id, key, line=at) for at, (id, key) in rows if key is not None]

        new = self.outline
        unknown = {id: (id, new[id] is None) for id in old if old[id] is None and id in new}
        before = entries(old)
        found = self.source.partners(Catalog(before), [each[:2] for each in entries(new)])
        return unknown | {before[it.entry].id: (id, it.is_certain) for id, it in found.items()}

    def context(self, id: str) -> str:
        """Return a hash of the entry's mark and notes, a space, and the unit's source."""
        entry = self.entry_of(self.rows[id])
        return f"{hash_of(ascii((entry.needs_review, entry.notes)))} {self.rows[id].unit.key}"

    def recalled(self, hashes: Sequence[str], id: str, text: str) -> Outline:
        pairs = (each.partition(",") for each in hashes[2:])
        near = {unquote(each): unquote(source) for each, _, source in pairs}
        # The twin that is left may be one from beyond these few neighbours.
        twins = sum(row.unit.key == near.get(id) for row in self.order)
        has_lost_twin = id in near and hashes[1].isdecimal() and 0 < twins < int(hashes[1])
        return near if id in near and not has_lost_twin else {id: None}


class CatalogOpener:
    """Opens a catalog's snapshots. A save reads neither the catalog nor its source again."""

    source: CatalogSource
    overflows: Overflows
    memory: TranslationMemory

    def __init__(self, request: SourceRequest) -> None:
        self.request, self._watch = request, Watch()
        self.file: CatalogFile | None = None
        """As it was last read or written."""
        self._causes: object = None
        """What of the catalog the source was opened for."""

    def units(self, path: Path) -> Units:
        data, file = read_bytes(path), self.file
        if not file or (file.path, file.data) != (str(path), data):
            file = self.file = open_file(str(path), data)
        self._open_source(file)
        units = Units(file, self)
        if not self.source.units:
            raise FileError("it has no words to translate", Place(str(self.request.path)))
        if not self.source.is_source_of(units.catalog):
            names = (each.file for each in file.entries if each.file and not each.is_obsolete)
            files = ", ".join([*dict.fromkeys(names)][:3])
            cause = (
                f"none of its entries is of words in {self.request.path}. Name what it was "
                f"extracted from{f', which has {files}' if files else ''}: "
                f"settext preview {Path(file.path).name} --against SOURCE"
            )
            raise FileError(cause, Place(file.path))
        return units

    def _open_source(self, file: CatalogFile) -> None:
        causes = file.path, file.catalog.language, file.is_table, {it.file for it in file.entries}
        if self._causes != causes or self._watch.has_changed():
            self._causes, self._watch = None, Watch()
        with self._watch.listening():
            if self._causes is None:
                note_read(self.request.path)
                self.source = source_of_catalog(self.request, file)
                self.source.read_ahead()
                self.overflows, self.memory = Overflows(self.source), TranslationMemory(self.source)
                self._causes = causes
