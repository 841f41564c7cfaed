"""Brings a catalog up to date with today's source, and joins the work in others to it.

Each catalog is paired with the source on its own. Translations that differ are all written into the
unit's notes. Those rows are also the record of which texts a person has seen, so that a settled
conflict stays settled.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from settext.core.errors import FileError
from settext.core.languages import goes_with
from settext.core.source import LINE_END, Place
from settext.translation.catalog import Catalog, CatalogFile, Entry, is_name_id
from settext.translation.files import in_pages
from settext.translation.pairing import PairedCatalog, Partner, file_of
from settext.translation.units import NOTHING, is_missing_article

OTHER_TRANSLATION = re.compile(r"Translation in .+?: (.*)")


class Merge(NamedTuple):
    entries: list[Entry]
    conflicts: dict[str, list[Entry]]
    """By id, the copies whose translations differ, and that nobody has decided between."""
    taken: dict[str, Counter[str]]
    """By a catalog's path, what became of its entries."""


def updated(
    old: Sequence[Entry], fresh: Sequence[Entry], partners: Mapping[str, Partner]
) -> list[Entry]:
    """Return the fresh entries with the old ones' work, and then the work that is left over."""
    used = {partner.entry for partner in partners.values()}
    live = [
        carried(old[found.entry], new, found) if (found := partners.get(new.id)) else new
        for new in fresh
    ]
    left = [each for at, each in enumerate(old) if at not in used and each.has_work]
    return live + [each._replace(is_obsolete=True) for each in left]


def carried(old: Entry, new: Entry, partner: Partner) -> Entry:
    """Return an entry as the unit of `new` gets it."""
    needs_review = old.needs_review or (partner.needs_review and bool(old.translation))
    # A translation that still waits for review was made from the source before that.
    previous = old.source if partner.is_reworded else ""
    if old.needs_review and old.previous:
        previous = old.previous
    return old._replace(
        id=new.id,
        source=new.source,
        needs_review=needs_review,
        is_obsolete=False,
        previous=previous if needs_review and previous != new.source else "",
        for_translator=new.for_translator,
    )


def with_articles(entries: Sequence[Entry], known: Container[str]) -> list[Entry]:
    """A row that is translated already stays whole when it gets an entry for a missing article."""
    result = list(entries)
    for at, entry in enumerate(entries):
        is_new = entry.id not in known and not (entry.is_obsolete or entry.translation)
        if is_new and is_missing_article(entry.id, entry.source) and entries[at - 1].translation:
            result[at] = entry._replace(translation=NOTHING)
    return result


def with_distinct_ids(entries: Sequence[Entry]) -> list[Entry]:
    """Add `~2` and so on to obsolete entries where needed: gettext refuses two that are alike."""
    seen = Counter((each.id, each.source) for each in entries if not each.is_obsolete)
    result = []
    for entry in entries:
        if entry.is_obsolete:
            key = re.sub(r"~\d+$", "", entry.id), entry.source
            seen[key] += 1
            entry = entry._replace(id=f"{key[0]}~{seen[key]}" if seen[key] > 1 else key[0])
        result.append(entry)
    return result


def common_language(language: str | None, catalogs: Sequence[Catalog]) -> str | None:
    """Refuse a catalog in another language. `pt` goes with `pt-BR`, but `pt-PT` does not."""
    for each in catalogs:
        if language and each.locale and not goes_with(language, each.locale):
            cause = f"it is in {each.locale}, so it cannot be merged with {language}"
            raise FileError(cause, Place(each.path))
        if each.locale and len(each.locale) > len(language or ""):
            language = each.locale
    return language


def portable(file: CatalogFile, into: CatalogFile) -> Catalog:
    """Return a catalog whose entries need nothing from their file: the rest is in their notes."""
    if file.is_table != into.is_table:
        cause = "a string table has no sources, so it is only merged with other string tables"
        raise FileError(cause, Place((file if file.is_table else into).path))
    known = {(it.source, row) for it in into.entries if it.has_extras for row in into.extras(it)}
    entries = []
    for entry in file.entries:
        if objection := into.objection(entry.translation):
            raise FileError(objection, entry.place)
        extras = file.extras(entry) if entry.has_extras else ()
        notes = _joined([entry.notes, *(it for it in extras if (entry.source, it) not in known)])
        entries.append(entry._replace(notes=notes, position=None, has_extras=False))
    return file.catalog_of(in_pages(entries))


def paired_part(
    catalog: Catalog, fresh: Sequence[Entry], partners: Mapping[str, Partner]
) -> PairedCatalog:
    """A part says nothing of other files, so what it has lost is no old wording of theirs."""
    files = {each.id: each.for_translator.file for each in fresh}
    old = catalog.entries
    sure = {id for id, it in partners.items() if not it.needs_review or old[it.entry].id == id}
    covered = {files[id] for id in sure if not is_name_id(id)}
    covered |= {it.file for it in old if not is_name_id(it.id)}
    if not sure and covered.isdisjoint(files.values()) and not all(it.is_obsolete for it in old):
        cause = "none of its entries is of words in the source; is it another script's?"
        raise FileError(cause, Place(catalog.path))
    inside = sure | {id for id in partners if files[id] in covered}
    kept = {id: it for id, it in partners.items() if id in inside or not it.is_reworded}
    return PairedCatalog(catalog, kept)


def merged(
    entries: Sequence[Entry], others: Sequence[PairedCatalog], outside: Collection[str] = ()
) -> Merge:
    """Add others' work to an updated catalog, which leaves out the source's files `outside`."""
    prefixes = {PurePath(name).stem.lower() for name in outside}
    live = {each.id: each for each in entries if not each.is_obsolete}
    obsolete = {(each.source, _text(each)) for each in entries if each.is_obsolete}
    copies: dict[str, list[tuple[str, Entry, Partner]]] = defaultdict(list)
    result = Merge([], {}, {each.path: Counter() for each in others})
    left: list[tuple[str, Entry]] = []
    for other in others:
        unused = dict(enumerate(other.entries))
        for id, partner in other.partners.items():
            copies[id].append((other.path, entry := unused.pop(partner.entry), partner))
            result.taken[other.path]["outside"] += id not in live and entry.has_work
        for entry in (each for each in unused.values() if each.has_work):
            if entry.file in outside or ("#" in entry.id and file_of(entry.id) in prefixes):
                result.taken[other.path]["outside"] += 1
            else:
                left.append((other.path, entry))
    for id, own in live.items():
        found = []
        placed = [own, *(carried(it, own, how) for _, it, how in copies[id] if how.is_certain)]
        for path, old, partner in copies[id]:
            # What may be another unit's is no rival, nor is an outdated text to a reviewed one.
            better = {_text(it) for it in placed if not (it.needs_review and partner.is_certain)}
            is_known = _text(old) in _seen(own) and (old.source, _text(old)) not in obsolete
            is_other = _text(old) not in {"", *better} and any(better) and not is_known
            if partner.needs_review and is_other:
                left.append((path, old))
            else:
                found.append((path, carried(old, own, partner)))
        entry, rivals = _combined(own, [it for _, it in found]) if found else (own, [])
        result.entries.append(entry)
        if rivals:
            result.conflicts[id] = rivals
        for path, copy in (each for each in found if each[1].translation):
            state = "review" if entry.needs_review else "translated"
            if _text(copy) in {_text(own), *_seen(own)}:
                state = "reviewed" if own.needs_review and not entry.needs_review else "known"
            result.taken[path]["conflicts" if copy in rivals else state] += 1
    result.entries.extend(each for each in entries if each.is_obsolete)
    places = {(it.source, _text(it)): at for at, it in enumerate(result.entries) if it.is_obsolete}
    for path, entry in left:
        at = places.setdefault((entry.source, _text(entry)), len(result.entries))
        if at == len(result.entries):
            result.entries.append(entry._replace(is_obsolete=True))
            result.taken[path]["obsolete"] += 1
        kept = result.entries[at]
        result.entries[at] = kept._replace(notes=_joined([kept.notes, entry.notes]))
    return result


def _combined(own: Entry, others: Sequence[Entry]) -> tuple[Entry, list[Entry]]:
    """Return a unit's one entry, and the copies that are in conflict."""
    copies = [own, *sorted(others, key=lambda it: it.needs_review)]
    notes, written = [each.notes for each in copies], [it for it in copies if it.translation]

    def is_settled(copy: Entry, by: Entry) -> bool:
        if _text(copy) == _text(by) or _text(copy) not in _seen(by):
            return False
        is_reviewed = by is own and copy.needs_review and not own.needs_review
        return is_reviewed or _text(by) not in _seen(copy)

    standing = [it for it in written if not any(is_settled(it, by) for by in written)] or written
    if not standing:
        is_marked = any(each.needs_review for each in copies)
        return own._replace(notes=_joined(notes), needs_review=is_marked), []
    first, rivals = standing[0], standing if len({*map(_text, standing)}) > 1 else []
    # A review counts only if it was made with every rival in sight.
    seen = {text for each in standing if each.needs_review for text in _seen(each)}
    is_marked = bool(rivals) or all(it.needs_review or seen - _seen(it) for it in standing)
    seen = {text for each in copies for text in _seen(each)}
    for each in (it for it in rivals if _text(it) not in seen):
        notes.append(
            f"Translation in {each.place and PurePath(each.place.path).name}: {_text(each)}"
        )
    return own._replace(
        translation=first.translation,
        needs_review=is_marked,
        previous=first.previous if is_marked else "",
        notes=_joined(notes),
        place=first.place,
    ), rivals


def _text(entry: Entry) -> str:
    """Return a translation as it is compared, and as a row of the notes has it."""
    return LINE_END.sub(r"\\n", unicodedata.normalize("NFC", entry.translation.strip()))


def _rows(notes: Iterable[str]) -> Iterator[str]:
    return (row.rstrip() for each in notes for row in LINE_END.split(each))


def _seen(entry: Entry) -> set[str]:
    rows = _rows([entry.notes]) if entry.notes else ()
    return {found[1] for row in rows if (found := OTHER_TRANSLATION.match(row))}


def _joined(notes: Sequence[str]) -> str:
    """Add to the first notes each row of the others that they lack."""
    known = {"", *_rows(notes[:1])}
    added = dict.fromkeys(row for row in _rows(notes[1:]) if row not in known)
    return "\n".join(filter(None, [notes[0], *added]))


def merged_for_build(
    catalogs: Sequence[PairedCatalog],
) -> tuple[PairedCatalog, dict[str, list[Entry]]]:
    """Return one catalog, in which the units that these disagree on are marked for review."""
    ids = dict.fromkeys(id for each in catalogs for id in each.partners if not is_name_id(id))
    merge = merged([Entry(id, "") for id in ids], catalogs)
    entries = merge.entries[: len(ids)] + [it for each in catalogs for it in each.unused().values()]
    partners = {id: Partner(at) for at, id in enumerate(ids)}
    whole = Catalog(entries, catalogs[0].locale, catalogs[0].path)
    return PairedCatalog(whole, partners), merge.conflicts
