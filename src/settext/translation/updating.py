"""Brings a catalogue's records up to date with the source, and loses nobody's work."""

import re
from collections import Counter
from collections.abc import Sequence

from settext.translation.matching import partners
from settext.translation.records import Record
from settext.translation.retyping import is_retyped


def with_sources_restored(old: Sequence[Record], fresh: Sequence[Record]) -> list[Record]:
    """Undo what a spreadsheet did to sources such as 007, so that they do not count as changed."""
    texts = {each.id: each.source for each in fresh}
    return [
        each._replace(source=texts[each.id])
        if each.id in texts and is_retyped(texts[each.id], each.source)
        else each
        for each in old
    ]


def updated(old: Sequence[Record], fresh: Sequence[Record]) -> list[Record]:
    """Return the fresh records with the old ones' work, and then the work that is left over."""
    return paired(old, fresh, partners(old, fresh) if old else {})


def paired(old: Sequence[Record], fresh: Sequence[Record], pairs: dict[int, int]) -> list[Record]:
    """As `updated`, given the index of the old record for each fresh one that has any."""
    used = set(pairs.values())
    live = [_carried(old[pairs[at]], new) if at in pairs else new for at, new in enumerate(fresh)]
    left = [each for at, each in enumerate(old) if at not in used and each.has_work]
    return live + [each._replace(is_obsolete=True) for each in left]


def _carried(old: Record, new: Record) -> Record:
    has_changed = old.source != new.source
    needs_review = old.needs_review or (has_changed and bool(old.translation))
    # A translation that still waits for review was made from the source before that.
    previous = (old.previous if old.needs_review else "") or (old.source if has_changed else "")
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
