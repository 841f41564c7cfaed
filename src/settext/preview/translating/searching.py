"""Finds units by their id, or by the words of their source or their translation."""

from collections.abc import Mapping
from functools import lru_cache

from settext.preview.folding import folded
from settext.preview.panes import Json
from settext.preview.search import HITS_SHOWN, excerpt_around, range_in
from settext.preview.translating.rows import Row
from settext.preview.translating.units import Units

_folded = lru_cache(maxsize=1 << 17)(folded)


def search_units(units: Units, name: str, query: str, drafts: Mapping[str, str]) -> Json:
    wanted, saved = folded(query).strip(), units.texts()
    by_id: list[tuple[Row, str | None]] = []
    by_words: list[tuple[Row, str | None]] = []
    for row in units.order if wanted else ():
        item = row.item
        markup = drafts.get(item.id, saved[item.id]), item.text
        texts = (*map(units.words, markup), *markup)
        if text := next((each for each in texts if wanted in _folded(each)), None):
            by_words.append((row, text))
        elif wanted in _folded(item.id):
            by_id.append((row, None))
    by_id.sort(key=lambda hit: _folded(hit[0].item.id) != wanted)
    hits = [*by_words, *by_id]
    lines = []
    for row, text in hits[:HITS_SHOWN]:
        line = units.listing(drafts, [row])[0] | {"file": name, "kind": "words" if text else "name"}
        if text:
            lines.append(line | excerpt_around(text, *range_in(text, wanted)))
        else:
            lines.append(line | {"name_mark": range_in(row.item.id, wanted)})
    return {"lines": lines, "total": len(hits)}
