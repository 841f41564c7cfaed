"""Finds entries and units by id, by file, by their words as they are read, or by their markup."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice, takewhile
from operator import eq
from typing import NamedTuple

from settext.core.errors import SetTextError
from settext.core.source import Place, as_key
from settext.editor import Json
from settext.editor.panels import gist
from settext.editor.units import UnitRow, Units
from settext.editor.workspace import Drafted
from settext.project.document.interface import Document
from settext.project.words import PICTURE
from settext.script.script import COMMON
from settext.script.texts import file_key

_HITS_SHOWN = 200
_BEFORE, _AFTER = 24, 100
_SPACES = re.compile(r"\s+")
_PLACE = re.compile(r"(.+?\.\w+):(\d{1,9})(?::(\d{1,9}))?(?::|\.?$)")
_RANKS = {"id": 0, "name": 1, "file": 2, "words": 3, "markup": 4}


class _Hit(NamedTuple):
    kind: str
    file: str
    document: Document
    id: str


def search(drafted: Drafted, query: str, language: str) -> Json:
    """Return the first hits, names before the rest, and how many there are. A text comes once."""
    if (place := _place_in_query(query)) and (lines := [*_at_place(drafted, place, language)]):
        return {"lines": lines, "total": len(lines)}
    wanted = _folded(query).strip()
    hits: list[_Hit] = []
    for name, document in drafted.documents(language) if wanted else ():
        hits += _hits_in(name, document, wanted)
    hits.sort(key=lambda hit: _RANKS[hit.kind])
    return {"lines": [_shown(hit, wanted) for hit in islice(hits, _HITS_SHOWN)], "total": len(hits)}


def search_units(units: Units, query: str, drafts: Mapping[str, str]) -> Json:
    wanted, saved = _folded(query).strip(), units.texts
    by_id: list[tuple[UnitRow, str | None]] = []
    by_words: list[tuple[UnitRow, str | None]] = []
    place, wanted_id = _place_in_query(query), _id_in_query(wanted)
    for row in units.order if wanted else ():
        unit = row.unit
        markup = drafts.get(unit.id, saved[unit.id]), unit.text
        texts = (*map(units.source.words, markup), *markup)
        if text := next((each for each in texts if wanted in _folded(each)), None):
            by_words.append((row, text))
        elif wanted_id in _folded(unit.id) or (place and _is_at(place, row, units)):
            by_id.append((row, None))
    by_id.sort(key=lambda hit: _folded(hit[0].unit.id) != wanted_id)
    hits = [*by_words, *by_id]
    name, lines = os.path.basename(units.path), []
    for row, text in hits[:_HITS_SHOWN]:
        line = units.listing(drafts, [row])[0] | {"file": name, "kind": "words" if text else "name"}
        if text:
            lines.append(line | _excerpt_around(text, *_range_in(text, wanted)))
        else:
            mark = None if place else _range_in(row.unit.id, wanted_id)
            lines.append(line | {"name_mark": mark})
    return {"lines": lines, "total": len(hits)}


def _is_at(place: Place, row: UnitRow, units: Units) -> bool:
    """Say whether a place is that of a unit's entry in the catalog, or its line in the source."""
    entry = None if row.index_in_file is None else units.catalog.entries[row.index_in_file].place
    own = filter(None, (entry, Place(row.unit.file, row.unit.line)))
    return any(it.line == place.line and _likeness(place.path, it.path) for it in own)


def _place_in_query(query: str) -> Place | None:
    """Read `Maps/Mill.txt:27:69`, with or without the rest of what `check` prints on that row."""
    found = _PLACE.match(query.strip())
    return Place(found[1], int(found[2]), int(found[3] or 1)) if found else None


def _likeness(asked: str, path: str) -> int:
    """Count the names at the end of two paths that are the same."""
    names = (re.split(r"[/\\]", _folded(each))[::-1] for each in (asked, path))
    return sum(takewhile(bool, map(eq, *names)))


def _id_in_query(wanted: str) -> str:
    """Read `id 3` and `(id 3)` as `3`."""
    return found[1] if (found := re.fullmatch(r"\(?id (.+?)\)?", wanted)) else wanted


def _at_place(drafted: Drafted, place: Place, language: str) -> Iterator[Json]:
    """The folders in a path choose among namesakes, also those of another language."""
    workspace = drafted.workspace
    ranks = {
        (each, name): (_likeness(place.path, path), each == language)
        for each, paths in workspace.paths.items()
        for name, path in paths.items()
    }
    best = max(ranks.values())
    for each, name in (file for file, rank in ranks.items() if rank == best and best[0]):
        with suppress(SetTextError):
            # As `check` has read it.
            if found := workspace.saved.document(name, each).entry_at(place):
                id, at = found
                shown = _shown(_Hit("id", name, drafted.document(name, each), id), "")
                yield shown | {"language": each, "range": [at, at]}


def _hits_in(name: str, document: Document, wanted: str) -> Iterator[_Hit]:
    is_file_wanted = wanted in _folded(name)
    ids = [_id_in_query(wanted), _id_after_file(wanted, _folded(name))]
    if isinstance(asked := as_key(_id_in_query(wanted)), int) and file_key(name) == COMMON.lower():
        ids.append(str(-asked - 1))  # A map's id -1 is the first common line.
    for id, text in document.texts.items():
        if _folded(id) in ids:
            yield _Hit("id", name, document, id)
        elif wanted in _folded(id) and isinstance(as_key(id), str):
            yield _Hit("name", name, document, id)
        elif is_file_wanted:
            yield _Hit("file", name, document, id)
        elif wanted in _folded(document.words(text).text):
            yield _Hit("words", name, document, id)
        elif wanted in _folded(text):
            yield _Hit("markup", name, document, id)
        is_file_wanted = False


def _id_after_file(wanted: str, name: str) -> str | None:
    """Read `Mill:3`, `Mill 3` and `Maps/Mill.txt, id 3`."""
    base = name.rpartition("/")[2]
    for spelling in (name, base, base.rpartition(".")[0] or base):
        rest = wanted.removeprefix(spelling)
        if rest != wanted and rest[:1] in (":", ",", " "):
            return rest.lstrip(":, ").removeprefix("id ")
    return None


def _shown(hit: _Hit, wanted: str) -> Json:
    kind, name, document, id = hit
    words = document.words(markup := document.texts[id])
    shown: Json = {"file": name, "id": id, "kind": "name" if kind == "id" else kind}
    shown |= {**gist(document, markup), "mark": None, "name_mark": None, "range": None}
    if kind == "id":
        shown["name_mark"] = [0, len(id)]
    elif kind == "name":
        shown["name_mark"] = _range_in(id, wanted)
    elif kind == "file":
        shown["name_mark"] = _range_in(name, wanted)
    if wanted and wanted in _folded(words.text):
        start, end = _range_in(words.text, wanted)
        shown |= _excerpt_around(words.text, start, end)
        shown |= {"is_markup": False, "range": list(words.range_of(start, end))}
    elif kind == "markup":
        start, end = _range_in(markup, wanted)
        shown |= _excerpt_around(markup, start, end) | {"is_markup": True, "range": [start, end]}
    return shown


def _excerpt_around(text: str, start: int, end: int) -> Json:
    before, match, after = (
        _SPACES.sub(" ", part) for part in (text[:start].lstrip(), text[start:end], text[end:])
    )
    if len(before) > _BEFORE:
        before = before[-_BEFORE:]
        before = "…" + (before.partition(" ")[2] or before)
    after = after[:_AFTER].rstrip() + ("…" if len(after) > _AFTER else "")
    return {"text": before + match + after, "mark": [len(before), len(before) + len(match)]}


_ALIKE = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u201a\u201b\u2039\u203a\u02bc", "'"),
        **dict.fromkeys("“”„‟«»", '"'),
        "\u2010": "-",
        # Nobody types these: a soft hyphen, spaces of no width, marks of direction, a picture.
        **dict.fromkeys(f"\xad\u200b\u2060\ufeff\u200e\u200f{PICTURE}"),
    }
)


@lru_cache(maxsize=1 << 17)
def _folded(text: str) -> str:
    """Return a text without the differences that a search ignores."""
    return _SPACES.sub(" ", _letters_folded(text))


def _range_in(text: str, wanted: str) -> list[int]:
    """Return where a stretch of `_folded(text)` stands in `text`."""
    start = _folded(text).index(wanted)
    end = start + len(wanted)
    origins, is_after_space = [], False
    for offset, letter in enumerate(text):
        for part in _letter_folded(letter):
            if not (part.isspace() and is_after_space):
                origins.append(offset)
            is_after_space = part.isspace()
        if len(origins) >= end:
            break
    last = origins[end - 1] + 1
    while last < len(text) and unicodedata.combining(text[last]):
        last += 1
    return [origins[start], last]


def _letters_folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFKD", decomposed).translate(_ALIKE)


_letter_folded = lru_cache(maxsize=4096)(_letters_folded)
