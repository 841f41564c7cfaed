"""Brings a catalogue's records up to date with the source, and loses nobody's work."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from settext.translation.pairing import Partner
from settext.translation.records import Record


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
