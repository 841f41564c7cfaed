"""A catalogue's entries beside the units of its source, and how far each has come."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from settext.preview.panes import Json
from settext.preview.translating.source import Item, UnitSource
from settext.translation.catalog import is_name_id
from settext.translation.pairing import PairedCatalog
from settext.translation.updating import has_pages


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
    item: Item
    status: Status
    record: int | None = None
    """Its index in the file. A missing unit may show a translation that may be another's."""
    why: str = ""
    """What is the matter between the catalogue and the source."""
    is_reworded: bool = False


def rows_of(catalog: PairedCatalog, source: UnitSource, *, is_whole: bool) -> dict[str, Row]:
    """Return them by id. Unless the source `is_whole`, entries of other files are left out."""
    rows = {item.id: _row(item, catalog, source) for item in filter(catalog.needs, source.items)}
    files = {item.id.partition(":")[0]: item.file for item in source.items}
    for index, entry in catalog.unused().items():
        prefix = entry.id.partition(":")[0]
        if is_whole or (prefix in files and not is_name_id(entry.id)):
            name = entry.file or files.get(prefix, prefix)
            text = "" if catalog.is_table else entry.source
            item = Item(
                entry.id + " (old)" * (entry.id in rows) or "(none)", text, entry.source, name, 0
            )
            why = "The source no longer has these words, so this translation is not used."
            rows[item.id] = Row(item, Status.OUTDATED, index, why)
    return rows


def _row(item: Item, catalog: PairedCatalog, source: UnitSource) -> Row:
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
    is_faulty = source.is_faulty(item, entry, catalog)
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
