"""Brings a catalogue's records up to date with the source, and loses nobody's work."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from settext.translation.pairing import Partner
from settext.translation.records import Record
from settext.translation.units import NOTHING, is_missing_article


def updated(
    old: Sequence[Record], fresh: Sequence[Record], partners: Mapping[str, Partner]
) -> list[Record]:
    """Return the fresh records with the old ones' work, and then the work that is left over."""
    used = {partner.entry for partner in partners.values()}
    live = [
        _carried(old[found.entry], new, found) if (found := partners.get(new.id)) else new
        for new in fresh
    ]
    left = [each for at, each in enumerate(old) if at not in used and each.has_work]
    return live + [each._replace(is_obsolete=True) for each in left]


def _carried(old: Record, new: Record, partner: Partner) -> Record:
    needs_review = old.needs_review or (partner.needs_review and bool(old.translation))
    # A translation that still waits for review was made from the source before that.
    previous = old.previous * old.needs_review or old.source * partner.is_reworded
    return old._replace(
        id=new.id,
        source=new.source,
        needs_review=needs_review,
        is_obsolete=False,
        previous=previous if needs_review and previous != new.source else "",
        briefing=new.briefing,
    )


def has_pages(entry_id: str, source: str) -> bool:
    """Say whether an entry is a whole row of `AreaDesc`, as the first release extracted it."""
    is_area = re.fullmatch(r"(?i)areadesc:\d+#\d{1,9}", entry_id)
    return bool(is_area) and "{" in re.sub(r"\|[^|]*\|", "", source)


def in_pages(records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        if record.is_obsolete or not has_pages(record.id, record.source):
            yield record
            continue
        stem, _, number = record.id.partition("#")
        sources = re.split(r"\{+", record.source.strip("{"))
        pages = re.split(r"\{+", record.translation.strip("{"), maxsplit=len(sources) - 1)
        for at, (source, page) in enumerate(zip_longest(sources, pages, fillvalue="")):
            words = page.strip() or NOTHING * bool(at and record.translation.strip())
            first = Record("", "", "", record.needs_review, place=record.place) if at else record
            page_id = f"{stem}#{int(number) + at}"
            yield first._replace(id=page_id, source=source.strip(), translation=words)


def with_articles(records: Sequence[Record], known: Container[str]) -> list[Record]:
    """A row that is translated already stays whole when it gets an entry for a missing article."""
    return [
        each._replace(translation=each.translation or NOTHING * bool(records[at - 1].translation))
        if is_missing_article(*each[:2]) and each.id not in known and not each.is_obsolete
        else each
        for at, each in enumerate(records)
    ]


def with_distinct_ids(records: Sequence[Record]) -> list[Record]:
    """Add `~2` and so on to obsolete entries where needed: gettext refuses two that are alike."""
    seen = Counter((each.id, each.source) for each in records if not each.is_obsolete)
    result = []
    for record in records:
        if record.is_obsolete:
            key = re.sub(r"~\d+$", "", record.id), record.source
            seen[key] += 1
            record = record._replace(id=key[0] + f"~{seen[key]}" * (seen[key] > 1))
        result.append(record)
    return result
