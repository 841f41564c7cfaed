"""Finds units by their id, or by the words of their source or their translation."""

from collections.abc import Mapping
from functools import lru_cache

from settext.markup.source import Place
from settext.preview.folding import folded
from settext.preview.panes import Json
from settext.preview.search import (
    HITS_SHOWN,
    excerpt_around,
    id_in_query,
    likeness,
    place_in_query,
    range_in,
)
from settext.preview.translating.rows import Row
from settext.preview.translating.units import Units

_folded = lru_cache(maxsize=1 << 17)(folded)


def search_units(units: Units, name: str, query: str, drafts: Mapping[str, str]) -> Json:
    wanted, saved = folded(query).strip(), units.texts()
    by_id: list[tuple[Row, str | None]] = []
    by_words: list[tuple[Row, str | None]] = []
    place, wanted_id = place_in_query(query), id_in_query(wanted)
    for row in units.order if wanted else ():
        item = row.item
        markup = drafts.get(item.id, saved[item.id]), item.text
        texts = (*map(units.words, markup), *markup)
        if text := next((each for each in texts if wanted in _folded(each)), None):
            by_words.append((row, text))
        elif wanted_id in _folded(item.id) or (place and _is_at(place, row, units)):
            by_id.append((row, None))
    by_id.sort(key=lambda hit: _folded(hit[0].item.id) != wanted_id)
    hits = [*by_words, *by_id]
    lines = []
    for row, text in hits[:HITS_SHOWN]:
        line = units.listing(drafts, [row])[0] | {"file": name, "kind": "words" if text else "name"}
        if text:
            lines.append(line | excerpt_around(text, *range_in(text, wanted)))
        else:
            mark = None if place else range_in(row.item.id, wanted_id)
            lines.append(line | {"name_mark": mark})
    return {"lines": lines, "total": len(hits)}


def _is_at(place: Place, row: Row, units: Units) -> bool:
    """Say whether a place is that of a unit's entry in the catalogue, or its line in the source."""
    entry = None if row.record is None else units.catalog.entries[row.record].place
    own = filter(None, (entry, Place(row.item.file, row.item.line)))
    return any(it.line == place.line and likeness(place.path, it.path) for it in own)
