"""Which entry of a catalog is which unit's, after the source has changed.

`extract`, `build`, `check`, the editor and play all ask here, so they agree. The matcher decides;
this puts the entries back in the order and the files that they had.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum, auto
from itertools import chain
from typing import NamedTuple, Protocol, TypeVar

from settext.core.matching import Item, Verdict, match
from settext.markup.binding import Binder
from settext.script.script import Script
from settext.translation.catalog import Catalog, Entry, is_name_id
from settext.translation.files import is_sheet
from settext.translation.formats.retyping import is_retyped
from settext.translation.units import NOTHING, is_missing_article, units_of

_ID = re.compile(r"(?:(.*):)?([^:]*?)((?:\.[a-z]+)?#[^#~]*)(?:~\d+)?", re.DOTALL)
_NO_UNIT = Item("", kind="a line without words")
_MOST_LINES_WITHOUT = 20

_T = TypeVar("_T")
Texts = Sequence[tuple[str, str]]
"""The id and the source text of each unit."""


class Partner(NamedTuple):
    entry: int
    is_certain: bool
    is_reworded: bool

    @property
    def needs_review(self) -> bool:
        return self.is_reworded or not self.is_certain


class AnyUnit(Protocol):
    """A unit of either language, or a speaker's name."""

    @property
    def id(self) -> str: ...

    @property
    def text(self) -> str: ...


class PairedCatalog(Catalog):
    """A catalog as `extract` would leave it, which knows its entries by today's units."""

    def __init__(self, catalog: Catalog, partners: Mapping[str, Partner]) -> None:
        super().__init__((), catalog.language, catalog.path, is_table=catalog.is_table)
        self.entries, self.partners = catalog.entries, partners
        self._typed: dict[str, Entry] = {}

    def entry_for(self, unit: AnyUnit) -> Entry | None:
        """Return the entry under the id that the file has for it."""
        if unit.id in self._typed or (partner := self.partners.get(unit.id)) is None:
            return self._typed.get(unit.id)
        entry = self.entries[partner.entry]
        # Yarn Spinner plays a table's row whatever its lock says. A name's source may be a theme's.
        goes_by_id = entry.id == unit.id and (self.is_table or is_name_id(entry.id))
        is_marked = not partner.is_certain or (partner.is_reworded and not goes_by_id)
        return entry._replace(needs_review=True) if is_marked else entry

    def needs(self, unit: AnyUnit) -> bool:
        """A catalog is whole without an entry for an article that the source lacks."""
        return unit.id in self.partners or not is_missing_article(unit.id, unit.text)

    def translation_of(self, unit: AnyUnit) -> str | None:
        entry = self.entry_for(unit)
        return entry.translation or None if entry and not entry.needs_review else None

    def with_entries(self, typed: Iterable[Entry]) -> "PairedCatalog":
        """Return this with other entries for the units of their ids."""
        other, added = PairedCatalog(self, self.partners), Catalog(typed).entries
        other.entries, other._typed = self.entries + added, {each.id: each for each in added}
        return other

    @property
    def is_related(self) -> bool:
        """Whether anything shows that it was made from this source. An empty one may have been."""
        found = ((self.entries[it.entry].id, id, it) for id, it in self.partners.items())
        shared = (then == now or not it.is_reworded for then, now, it in found)
        return any(shared) or all(each.is_obsolete for each in self.entries)

    def unused(self) -> dict[int, Entry]:
        """Return the translations that no unit has, by their indices."""
        used = {partner.entry for partner in self.partners.values()}
        left = ((at, each) for at, each in enumerate(self.entries) if at not in used)
        return {at: each for at, each in left if each.translation.strip() and not each.is_obsolete}


def paired(catalog: Catalog, units: Texts, script: Script, binder: Binder) -> PairedCatalog:
    """Pair the units of some files. Others beside `script` are read if text may be from there."""
    places = {each[:2]: at for at, each in enumerate(catalog.entries) if not each.is_obsolete}
    if len(places) == len(units) and all(map(places.__contains__, units)):  # It is up to date.
        return PairedCatalog(catalog, {it[0]: Partner(places[it], True, False) for it in units})
    names = {file_of(id) for id, _ in units if not is_name_id(id)}
    found = partners(catalog, units, within=names)
    left = {text for id, text in units if id not in found or found[id].needs_review}
    if left and any(entry.source in left for entry in catalog.entries):
        # The entries of a file that cannot be read count as those of one that is gone.
        absent = files_of(catalog) - names
        others = script.files_beside(absent) if absent and not script.path.startswith("<") else ()
        more = [(unit.id, unit.text) for each in others for unit in units_of(each, binder)]
        found = partners(catalog, [*units, *more])
    return PairedCatalog(catalog, {id: found[id] for id, _ in units if id in found})


def file_of(id: str) -> str:
    """Return the name that an id starts with, in lower case."""
    return _parts(id)[0]


def files_of(catalog: Catalog) -> set[str]:
    live = (each.id for each in catalog.entries if not (each.is_obsolete or is_name_id(each.id)))
    return {file_of(id) for id in live if "#" in id}


def partners(
    catalog: Catalog, units: Texts, within: Collection[str] | None = None
) -> dict[str, Partner]:
    """Return the entry for each unit of SetText that has one. `within` names the only files."""
    pairing = _Pairing(catalog, units)
    old, new = _files(pairing.old, pairing.live), _files(pairing.new, pairing.units)
    if within is not None:
        old = {name: old[name] for name in within if name in old}
    for then, now in _followed(old, new, pairing, lambda file: chain(*file.values())):
        for olds, news in _followed(then, now, pairing, list):
            pairing.pair_lines(olds, news)
    if within is None:
        pairing.pair_moved(_scopes(old), _scopes(new))
    return pairing.result(lambda entry, unit: file_of(entry) == file_of(unit))


def story_partners(catalog: Catalog, units: Texts, lasting: Collection[str]) -> dict[str, Partner]:
    """As `partners`, for a story. An id that is not `lasting` may have passed to another line."""
    pairing = _Pairing(catalog, units)
    olds = pairing.live
    if all(catalog.entries[at].line for at in olds):  # People sort their sheets.
        olds = sorted(olds, key=lambda at: (catalog.entries[at].file, catalog.entries[at].line))
    elif {pairing.old[at] for at in olds} == {units[to] for to in pairing.units}:
        lasting = [id for id, _ in units]  # With no order to go by, nothing shows an edit.
    named = {pairing.old[at][0] for at in olds}.intersection(lasting)
    old, new = (
        [
            Item(text, id if id in named else None, "" if catalog.is_table else text)
            for id, text in side
        ]
        for side in ([pairing.old[at] for at in olds], [units[to] for to in pairing.units])
    )
    pairing.add(olds, pairing.units, old, new)
    return pairing.result(lambda entry, unit: True)


class _Evidence(IntEnum):
    """Where an entry or a unit has several candidates, the first of these counts."""

    EQUAL = auto()
    CAME_BACK = auto()
    REWORDED = auto()
    DOUBTFUL = auto()
    REWORDED_ELSEWHERE = auto()
    MAY_HAVE_COME_BACK = auto()


_CERTAIN = (_Evidence.EQUAL, _Evidence.CAME_BACK, _Evidence.REWORDED)


class _Pairing:
    """`at` is an index of the entries throughout, and `to` one of the units."""

    def __init__(self, catalog: Catalog, units: Texts) -> None:
        self.new, self.old = units, [(each.id, each.source) for each in catalog.entries]
        self._places = {id: to for to, (id, _) in enumerate(units)}
        for at, (id, source) in enumerate(self.old) if is_sheet(catalog.path) else ():
            text = units[self._places[id]][1] if id in self._places else source
            # A spreadsheet makes 7 of 007, and a string table may have no locks.
            if text != source and (not source if catalog.is_table else is_retyped(text, source)):
                self.old[at] = id, text
        self._obsolete = [at for at, each in enumerate(catalog.entries) if each.is_obsolete]
        live = [at for at, each in enumerate(catalog.entries) if not each.is_obsolete]
        self.live = [at for at in live if not is_name_id(self.old[at][0])]
        self.units = [to for to, (id, _) in enumerate(units) if not is_name_id(id)]
        self._found: list[tuple[_Evidence, int, int]] = []
        for at in live:
            if is_name_id(id := self.old[at][0]) and id in self._places:
                self._note(at, self._places[id], Verdict.SAME)

    def _note(self, at: int, to: int, verdict: Verdict) -> None:
        same = _Evidence.EQUAL if self.old[at][1] == self.new[to][1] else _Evidence.REWORDED
        self._found.append((same if verdict is Verdict.SAME else _Evidence.DOUBTFUL, at, to))

    def add(self, olds: list[int], news: list[int], old: list[Item], new: list[Item]) -> None:
        """Match items, which have the indices `olds` and `news`, or -1."""
        for at, (verdict, index) in zip(olds, match(old, new), strict=True):
            if index is not None and at >= 0 and news[index] >= 0:
                self._note(at, news[index], verdict)

    def pair_lines(self, olds: list[int], news: list[int]) -> None:
        """Pair within a line file, or within a named line."""
        places = {self.new[to]: to for to in news}
        if all(self.old[at] in places for at in olds):  # No id has moved.
            self._found += ((_Evidence.EQUAL, at, places[self.old[at]]) for at in olds)
            return
        (olds, old), (news, new) = _in_lines(self.old, olds), _in_lines(self.new, news)
        self.add(olds, news, old, new)

    def pair_moved(self, old: dict[object, list[int]], new: dict[object, list[int]]) -> None:
        """Pair what has moved to another file or named line, with all else held in place."""
        held = {at: to for evidence, at, to in self._found if evidence is _Evidence.EQUAL}
        if len(held) >= len(self.new):
            return
        olds, old_items = _in_scopes(self.old, old, lambda at: held.get(at, -at - 1))
        news, new_items = _in_scopes(self.new, new, lambda to: to)
        then, now = ({it: scope for scope in side for it in side[scope]} for side in (old, new))
        matches = match(old_items, new_items)
        for rank, (verdict, index) in enumerate(matches):
            if index is None or (at := olds[rank]) < 0 or at in held or (to := news[index]) < 0:
                continue
            if then[at] == now[to]:
                continue
            if self.old[at][1] != self.new[to][1]:
                self._found.append((_Evidence.REWORDED_ELSEWHERE, at, to))
                continue
            # Where the catalog does not say what stood before, the words may have been there too.
            # An entry that was written by hand, with no place in its id, has only its words.
            is_new_place = now[to] not in old and "#" in self.old[at][0]
            is_alone = is_new_place and not any(
                olds[rank + step] >= 0 and matches[rank + step] == (Verdict.SAME, index + step)
                for step in (1, -1)
            )
            self._note(at, to, Verdict.DOUBTFUL if is_alone else verdict)

    def result(self, is_near: Callable[[str, str], bool]) -> dict[str, Partner]:
        """`is_near` says if an obsolete entry's id and a unit's are of one file."""
        taken = {to for evidence, _, to in self._found if evidence is _Evidence.EQUAL}
        if self._obsolete and len(taken) < len(self.new):
            news = sorted(range(len(self.new)), key=lambda to: to in taken)
            old = [Item(self.old[at][1], self.old[at]) for at in self._obsolete]
            matches = match(old, [Item(self.new[to][1], self.new[to]) for to in news])
            for at, (verdict, index) in zip(self._obsolete, matches, strict=True):
                if index is not None:
                    is_back = is_near(self.old[at][0], self.new[news[index]][0])
                    is_back &= verdict is Verdict.SAME
                    evidence = _Evidence.CAME_BACK if is_back else _Evidence.MAY_HAVE_COME_BACK
                    self._found.append((evidence, at, news[index]))
        found: dict[str, Partner] = {}
        used: set[int] = set()
        for evidence, at, to in sorted(self._found, key=lambda each: each[0]):
            id, text = self.new[to]
            if at not in used and id not in found:
                used.add(at)
                found[id] = Partner(at, evidence in _CERTAIN, self.old[at][1] != text)
        return found


def _parts(id: str) -> tuple[str, int | str, str]:
    """Split a unit's id into its file, its line and the rest."""
    found = _ID.fullmatch(id)
    file, line, rest = found.groups("") if found else ("", id, "")
    return file.lower(), int(line) if line.isdecimal() and len(line) < 10 else line, rest


def _files(texts: Texts, among: list[int]) -> dict[str, dict[str, list[int]]]:
    """Group by file, and then by the line's name. Numbered lines are one group, with none."""
    files: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index in among:
        file, line, _ = _parts(texts[index][0])
        files[file]["" if isinstance(line, int) else line].append(index)
    return files


def _scopes(files: dict[str, dict[str, list[int]]]) -> dict[object, list[int]]:
    return {
        (file, line): files[file][line] for file in sorted(files) for line in sorted(files[file])
    }


def _followed(
    old: Mapping[str, _T],
    new: Mapping[str, _T],
    pairing: _Pairing,
    units: Callable[[_T], Iterable[int]],
) -> Iterator[tuple[_T, _T]]:
    """Yield the files, or the named lines, that have one name or were renamed."""
    if old.keys() <= new.keys() or new.keys() <= old.keys():
        yield from ((old[name], new[name]) for name in new if name in old)
        return

    def items(side: Mapping[str, _T], texts: Texts) -> Iterator[Item]:
        for name in sorted(side):
            words = frozenset(texts[index][1] for index in units(side[name]))
            yield Item(words, name if name in old and name in new else None, words, shape=object())

    names = sorted(new)
    matches = match([*items(old, pairing.old)], [*items(new, pairing.new)])
    for name, (verdict, index) in zip(sorted(old), matches, strict=True):
        if verdict is Verdict.SAME and index is not None:
            yield old[name], new[names[index]]


def _in_order(texts: Texts, among: list[int]) -> list[int]:
    """People sort their sheets, so the order comes from the ids."""

    def order(index: int) -> tuple[int | str, str]:
        _, line, rest = _parts(texts[index][0])
        return line, re.sub(r"\d+", lambda number: number[0].zfill(9), rest)

    return sorted(among, key=order)


def _in_lines(texts: Texts, among: list[int]) -> tuple[list[int], list[Item]]:
    """Return indices and their items, with -1 for each line that has no unit."""
    indices: list[int] = []
    last = -1
    for index in _in_order(texts, among):
        if isinstance(line := _parts(texts[index][0])[1], int):
            indices += [-1] * min(line - last - 1, _MOST_LINES_WITHOUT)
            last = line
        indices.append(index)
    return indices, [
        Item(texts[it][1], None, texts[it][1]) if it >= 0 else _NO_UNIT for it in indices
    ]


def _in_scopes(
    texts: Texts, scopes: dict[object, list[int]], name_of: Callable[[int], int]
) -> tuple[list[int], list[Item]]:
    """Return indices and their items, with -1 for a mark on either side of each scope."""
    indices: list[int] = []
    items: list[Item] = []
    for scope, among in scopes.items():
        among = _in_order(texts, among)
        start, end = (Item((scope, side), (scope, side), kind="mark") for side in (0, 1))
        indices += [-1, *among, -1]
        items += [start, *(Item(texts[it][1], name_of(it), texts[it][1]) for it in among), end]
    return indices, items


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
