"""A catalogue's entries beside the units of its source, and how far each has come."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from settext.preview.panes import Json
from settext.preview.translating.source import Item, UnitSource
from settext.translation.catalog import Entry
from settext.translation.catalog_file import CatalogFile
from settext.translation.names import is_name_id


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
    """Its index in the file. A missing unit may show another's translation, or an older one."""
    why: str = ""
    """What is the matter between the catalogue and the source."""


def rows_of(file: CatalogFile, source: UnitSource, *, is_whole: bool) -> dict[str, Row]:
    """Return them by id. Unless the source `is_whole`, entries of other files are left out."""
    catalog, entries = file.catalog, source.entries(file.catalog)
    indices = {id(entry): index for index, entry in enumerate(catalog.entries)}
    owners: dict[int, str] = {}
    for item, entry in zip(source.items, entries, strict=True):
        if entry and (id(entry) not in owners or entry.id == item.id):
            owners[id(entry)] = item.id
    left = {it.id: it for it in catalog.entries if id(it) not in owners and not it.is_obsolete}

    rows = {}
    for item, entry in zip(source.items, entries, strict=True):
        stale = left.get(item.id)
        if entry and owners[id(entry)] == item.id:
            rows[item.id] = _paired(item, entry, indices[id(entry)], file, source)
        elif stale and (not entry or not entry.translation):
            why = "The source has changed here since the catalogue was updated."
            rows[item.id] = Row(item, Status.MISSING, indices[id(left.pop(item.id))], why)
        elif entry and entry.translation:
            why = f"The catalogue lacks this unit. For now it has the words of {owners[id(entry)]}."
            rows[item.id] = Row(item, Status.MISSING, indices[id(entry)], why)
        else:
            rows[item.id] = Row(item, Status.MISSING, None, "The catalogue lacks this unit.")

    files = {item.id.partition(":")[0]: item.file for item in source.items}
    for entry in (each for each in left.values() if each.translation):
        index, prefix = indices[id(entry)], entry.id.partition(":")[0]
        if is_whole or (prefix in files and not is_name_id(entry.id)):
            name = file.records[index].file or files.get(prefix, prefix)
            text = "" if file.is_table else entry.source
            item = Item(
                entry.id + " (old)" * (entry.id in rows) or "(none)", text, entry.source, name, 0
            )
            why = "The source no longer has these words, so this translation is not used."
            rows[item.id] = Row(item, Status.OUTDATED, index, why)
    return rows


def _paired(item: Item, entry: Entry, index: int, file: CatalogFile, source: UnitSource) -> Row:
    if not entry.translation.strip():
        return Row(item, Status.EMPTY, index)
    if file.is_table and entry.source not in ("", item.key):
        return Row(item, Status.REVIEW, index, "The source has changed since this was translated.")
    if entry.needs_review:
        return Row(item, Status.REVIEW, index)
    is_faulty = source.is_faulty(item, entry, file.catalog)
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
