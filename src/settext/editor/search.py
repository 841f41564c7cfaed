"""Finds texts by their id, their file's name, their words as they are read, or their markup."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from operator import eq
from typing import TYPE_CHECKING, NamedTuple

from settext.core.errors import SetTextError
from settext.core.source import Key, Place, as_key
from settext.editor.edited import Json
from settext.editor.words import Text, folded, texts_in, unfolded_range
from settext.script.script import COMMON
from settext.script.texts import file_key

if TYPE_CHECKING:
    from settext.editor.workspace import Workspace

HITS_SHOWN = 200
_BEFORE, _AFTER = 24, 100
_SPACES = re.compile(r"\s+")
_PLACE = re.compile(r"(.+?\.\w+):(\d{1,9})(?::(\d{1,9}))?(?::|\.?$)")
_RANKS = {"id": 0, "name": 1, "file": 2, "words": 3, "markup": 4}


class _Hit(NamedTuple):
    kind: str
    file: str
    line_id: Key
    text: Text


def search(workspace: "Workspace", query: str, language: str) -> Json:
    """Return the first hits, names before the rest, and how many there are. A text comes once."""
    if (place := place_in_query(query)) and (lines := [*_at_place(workspace, place, language)]):
        return {"lines": lines, "total": len(lines)}
    wanted = folded(query).strip()
    hits: list[_Hit] = []
    for name, opener in workspace.files(language).items() if wanted else ():
        try:
            texts = texts_in(opener())
        except SetTextError:
            continue  # Its message shows when it is picked.
        hits += _hits_in(name, texts, wanted)
    hits.sort(key=lambda hit: _RANKS[hit.kind])
    return {"lines": [_shown(hit, wanted) for hit in islice(hits, HITS_SHOWN)], "total": len(hits)}


def place_in_query(query: str) -> Place | None:
    """Read `Maps/Mill.txt:27:69`, with or without the rest of what `check` prints on that row."""
    found = _PLACE.match(query.strip())
    return Place(found[1], int(found[2]), int(found[3] or 1)) if found else None


def likeness(asked: str, path: str) -> int:
    """Count the names at the end of two paths that are the same."""
    names = (re.split(r"[/\\]", folded(each))[::-1] for each in (asked, path))
    return sum(takewhile(bool, map(eq, *names)))


def id_in_query(wanted: str) -> str:
    """Read `id 3` and `(id 3)` as `3`."""
    return found[1] if (found := re.fullmatch(r"\(?id (.+?)\)?", wanted)) else wanted


def _at_place(workspace: "Workspace", place: Place, language: str) -> Iterator[Json]:
    """The folders in a path choose among namesakes, also those of another language."""
    ranks = {
        (each, name): (likeness(place.path, path), each == language)
        for each, paths in workspace.paths.items()
        for name, path in paths.items()
    }
    best = max(ranks.values())
    for each, name in (file for file, rank in ranks.items() if rank == best and best[0]):
        with suppress(SetTextError):
            saved = workspace.saved.script(name, each)  # As `check` has read it.
            here = place._replace(path=saved.path)
            above = [it for it in map(saved.source, saved) if it.line <= (place.line or 0)]
            exact = [it for it in above if it.offset_of(here) is not None]
            for source in (exact or above)[-1:]:
                # A missing line is reported on the row after the last.
                if (place.line or 0) <= (source.place(len(source.text)).line or 0) + 1:
                    id, at = saved.id_of(source), source.offset_of(here) or 0
                    text = texts_in(workspace.files(each)[name]())[id]
                    shown = _shown(_Hit("id", name, id, text), "")
                    yield shown | {"language": each, "range": [at, at]}


def _hits_in(name: str, texts: dict[Key, Text], wanted: str) -> Iterator[_Hit]:
    is_file_wanted = wanted in folded(name)
    ids = [id_in_query(wanted), _id_after_file(wanted, folded(name))]
    if isinstance(asked := as_key(id_in_query(wanted)), int) and file_key(name) == COMMON.lower():
        ids.append(str(-asked - 1))  # A map's id -1 is the first common line.
    for line_id, text in texts.items():
        spelt = str(line_id) if isinstance(line_id, int) else folded(line_id)
        if spelt in ids:
            yield _Hit("id", name, line_id, text)
        elif isinstance(line_id, str) and wanted in spelt:
            yield _Hit("name", name, line_id, text)
        elif is_file_wanted:
            yield _Hit("file", name, line_id, text)
        elif wanted in text.folded_words:
            yield _Hit("words", name, line_id, text)
        elif wanted in text.folded_markup:
            yield _Hit("markup", name, line_id, text)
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
    kind, name, line_id, text = hit
    shown: Json = {"file": name, "id": str(line_id), "kind": "name" if kind == "id" else kind}
    shown |= {**text.gist, "mark": None, "name_mark": None, "range": None}
    if kind == "id":
        shown["name_mark"] = [0, len(str(line_id))]
    elif kind == "name":
        shown["name_mark"] = range_in(str(line_id), wanted)
    elif kind == "file":
        shown["name_mark"] = range_in(name, wanted)
    if wanted and wanted in text.folded_words:
        start, end = range_in(words := text.words.text, wanted)
        shown |= excerpt_around(words, start, end)
        shown |= {"is_markup": False, "range": list(text.words.range_of(start, end))}
    elif kind == "markup":
        start, end = range_in(text.markup, wanted)
        shown |= {
            **excerpt_around(text.markup, start, end),
            "is_markup": True,
            "range": [start, end],
        }
    return shown


def range_in(text: str, wanted: str) -> list[int]:
    start = folded(text).index(wanted)
    return list(unfolded_range(text, start, start + len(wanted)))


def excerpt_around(text: str, start: int, end: int) -> Json:
    before, match, after = (
        _SPACES.sub(" ", part) for part in (text[:start].lstrip(), text[start:end], text[end:])
    )
    if len(before) > _BEFORE:
        before = before[-_BEFORE:]
        before = "…" + (before.partition(" ")[2] or before)
    after = after[:_AFTER].rstrip() + "…" * (len(after) > _AFTER)
    return {"text": before + match + after, "mark": [len(before), len(before) + len(match)]}
