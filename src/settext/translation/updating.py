"""Brings a catalogue's entries up to date with the source, and loses nobody's work."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence

from settext.translation.catalog import Entry
from settext.translation.pairing import Partner
from settext.translation.units import NOTHING, is_missing_article


def updated(
    old: Sequence[Entry], fresh: Sequence[Entry], partners: Mapping[str, Partner]
) -> list[Entry]:
    """Return the fresh entries with the old ones' work, and then the work that is left over."""
    used = {partner.entry for partner in partners.values()}
    live = [
        _carried(old[found.entry], new, found) if (found := partners.get(new.id)) else new
        for new in fresh
    ]
    left = [each for at, each in enumerate(old) if at not in used and each.has_work]
    return live + [each._replace(is_obsolete=True) for each in left]


def _carried(old: Entry, new: Entry, partner: Partner) -> Entry:
    needs_review = old.needs_review or (partner.needs_review and bool(old.translation))
    # A translation that still waits for review was made from the source before that.
    previous = old.previous * old.needs_review or old.source * partner.is_reworded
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
    return [
        each._replace(translation=each.translation or NOTHING * bool(entries[at - 1].translation))
        if is_missing_article(*each[:2]) and each.id not in known and not each.is_obsolete
        else each
        for at, each in enumerate(entries)
    ]


def with_distinct_ids(entries: Sequence[Entry]) -> list[Entry]:
    """Add `~2` and so on to obsolete entries where needed: gettext refuses two that are alike."""
    seen = Counter((each.id, each.source) for each in entries if not each.is_obsolete)
    result = []
    for entry in entries:
        if entry.is_obsolete:
            key = re.sub(r"~\d+$", "", entry.id), entry.source
            seen[key] += 1
            entry = entry._replace(id=key[0] + f"~{seen[key]}" * (seen[key] > 1))
        result.append(entry)
    return result
