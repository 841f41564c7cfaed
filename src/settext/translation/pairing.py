"""Which entry of a catalog is which unit's, after the source has changed.

`extract`, `build`, `check`, the editor and play all ask here, so they agree. A catalog is an old
version of the source, which the matcher compares with today's, from the outside in: files, named
lines, and then the units in each. What is left may have moved elsewhere, or have an obsolete entry.
Each step only adds candidates, and the best evidence wins.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum, auto
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Protocol, TypeVar

from settext.core.lists import grouped
from settext.core.matching import MatchItem, Verdict, match
from settext.markup.binding import Binder
from settext.script.script import Script
from settext.translation.catalog import Catalog, Entry, is_name_id
from settext.translation.files import is_sheet
from settext.translation.formats.sheet import is_retyped
from settext.translation.units import is_missing_article, units_of

_ID = re.compile(r"(?:(.*):)?([^:]*?)((?:\.[a-z]+)?#[^#~]*)(?:~\d+)?", re.DOTALL)
_NO_UNIT = MatchItem("", kind="a line without words")
_TELLING_LETTERS = 24
"""Less text than this, such as "Yes." and "No.", may stand side by side in any file."""
_MOST_LINES_WITHOUT = 20

Texts = Sequence[tuple[str, str]]
"""The id and the source text of each unit."""
_Scope = tuple[str, str]
"""A file, and a line's name. Numbered lines are one scope, with no name."""
_T = TypeVar("_T", int, str)
_Listed = Sequence[tuple[_T | None, MatchItem]]
"""Items for the matcher, each with the index or the name that it stands for, if any."""


class Partner(NamedTuple):
    entry: int
    is_certain: bool = True
    is_reworded: bool = False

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
        super().__init__((), catalog.locale, catalog.path, is_table=catalog.is_table)
        self.entries, self.partners = catalog.entries, partners
        self._typed: dict[str, Entry] = {}

    def entry_at(self, id: str) -> Entry | None:
        """Return a unit's entry, under the id that the file has for it."""
        if id in self._typed or (partner := self.partners.get(id)) is None:
            return self._typed.get(id)
        entry = self.entries[partner.entry]
        # Yarn Spinner plays a table's row whatever its lock says. A name's source may be a theme's.
        goes_by_id = entry.id == id and (self.is_table or is_name_id(entry.id))
        is_marked = not partner.is_certain or (partner.is_reworded and not goes_by_id)
        return entry._replace(needs_review=True) if is_marked else entry

    def needs(self, unit: AnyUnit) -> bool:
        """A catalog is whole without an entry for an article that the source lacks."""
        return unit.id in self.partners or not is_missing_article(unit.id, unit.text)

    def translation_at(self, id: str) -> str | None:
        entry = self.entry_at(id)
        return entry.translation if entry and entry.translation and not entry.needs_review else None

    def with_entries(self, typed: Iterable[Entry]) -> "PairedCatalog":
        """Return this with other entries for the units of their ids."""
        other, added = PairedCatalog(self, self.partners), Catalog(typed).entries
        other.entries, other._typed = self.entries + added, {each.id: each for each in added}
        return other

    @property
    def is_related(self) -> bool:
        """Whether anything shows that it was made from this source. An empty one may have been."""
        found = ((self.entries[it.entry].id, id, it) for id, it in self.partners.items())
        shared = (
            then == now or not it.is_reworded or file_of(then) == file_of(now) != ""
            for then, now, it in found
            if not is_name_id(now)
        )
        # The scripts of a game share their speakers, who thus count only if no id names a file.
        has_speaker = any(map(is_name_id, self.partners))
        is_empty = all(each.is_obsolete for each in self.entries)
        return any(shared) or is_empty or (has_speaker and not files_of(self))

    def unused(self) -> dict[int, Entry]:
        """Return the translations that no unit has, by their indices."""
        used = {partner.entry for partner in self.partners.values()}
        left = ((at, each) for at, each in enumerate(self.entries) if at not in used)
        return {at: each for at, each in left if each.translation.strip() and not each.is_obsolete}


def paired(catalog: Catalog, units: Texts, script: Script, binder: Binder) -> PairedCatalog:
    """Pair the units of some files. Others beside `script` are read if text may be from there."""
    places = {each[:2]: at for at, each in enumerate(catalog.entries) if not each.is_obsolete}
    if len(places) == len(units) and all(map(places.__contains__, units)):  # It is up to date.
        return PairedCatalog(catalog, {it[0]: Partner(places[it]) for it in units})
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


def stems_of(*catalogs: Catalog) -> set[str]:
    """A file that a catalog covers is a script, even if it has no commands."""
    return {name.rpartition("/")[2] for each in catalogs for name in files_of(each)}


def partners(
    catalog: Catalog, units: Texts, within: Collection[str] | None = None
) -> dict[str, Partner]:
    """Return the entry for each unit of SetText that has one. `within` names the only files."""
    pairing = _Pairing(catalog, units)
    old, new = pairing.old, pairing.new
    for in_old, in_new in pairing.followed(old.by_file(within), new.by_file()):
        for olds, news in pairing.followed(old.by_line(in_old), new.by_line(in_new)):
            pairing.pair_lines(olds, news)
    if within is None:
        pairing.pair_moved()
    return pairing.result(lambda entry, unit: file_of(entry) == file_of(unit))


def story_partners(
    catalog: Catalog, units: Texts, lasting: Collection[str], tags: Container[str]
) -> dict[str, Partner]:
    """As `partners`, for a story. An id that is not `lasting` may have passed to another line.

    `tags` are the ids that no other story has by chance.
    """
    pairing, entries = _Pairing(catalog, units), catalog.entries
    old, new = pairing.old, pairing.new
    if all(entries[at].line for at in old.live):  # People sort their sheets.
        old.live.sort(key=lambda at: (entries[at].file, entries[at].line))
    elif {old.texts[at] for at in old.live} == {units[to] for to in new.live}:
        lasting = [id for id, _ in units]  # With no order to go by, nothing shows an edit.
    named = {old.texts[at][0] for at in old.live}.intersection(lasting)

    def item(id: str, text: str) -> MatchItem:
        return MatchItem(text, id if id in named else None, "" if catalog.is_table else text)

    # Ids name no file, so a file's entries may be another story's, unless most of its text is here.
    texts = {text for _, text in units}
    letters: Counter[str] = Counter()
    for at in old.live:
        id, text = old.texts[at]
        letters[entries[at].file] += len(text) if text in texts or id in tags else -len(text)
    listed = ([(it, item(*side.texts[it])) for it in side.live] for side in (old, new))
    for at, to, verdict, neighbours in _matched(*listed):
        is_ours = letters[entries[at].file] > 0 or old.texts[at][0] in tags
        is_sure = is_ours or pairing.is_telling(at, *neighbours)
        pairing.note(at, to, verdict if is_sure else Verdict.DOUBTFUL)
    return pairing.result(lambda entry, unit: True)


class _Evidence(IntEnum):
    """Where an entry or a unit has several candidates, the first of these counts.

    Those up to `REWORDED` are certain.
    """

    EQUAL = auto()
    CAME_BACK = auto()
    REWORDED = auto()
    DOUBTFUL = auto()
    REWORDED_ELSEWHERE = auto()
    MAY_HAVE_COME_BACK = auto()


class _SourceVersion:
    """The id and the source of each entry, or of each unit."""

    def __init__(self, texts: Texts, live: Iterable[int]) -> None:
        self.texts = texts
        self.live = [at for at in live if not is_name_id(texts[at][0])]

    @cached_property
    def _ids(self) -> dict[int, tuple[str, int | str, str]]:
        return {at: _parts(self.texts[at][0]) for at in self.live}

    def scope(self, at: int) -> _Scope:
        file, line, _ = self._ids[at]
        return file, "" if isinstance(line, int) else line

    def by_file(self, within: Collection[str] | None = None) -> dict[str, list[int]]:
        files = grouped(self.live, lambda at: self.scope(at)[0])
        return files if within is None else {name: files[name] for name in files.keys() & within}

    def by_line(self, among: list[int]) -> dict[str, list[int]]:
        return grouped(among, lambda at: self.scope(at)[1])

    def _in_order(self, among: list[int]) -> list[int]:
        """People sort their sheets, so the order comes from the ids."""

        def order(at: int) -> tuple[_Scope, int | str, str]:
            _, line, rest = self._ids[at]
            return self.scope(at), line, re.sub(r"\d+", lambda number: number[0].zfill(9), rest)

        return sorted(among, key=order)

    def in_lines(self, among: list[int]) -> _Listed[int]:
        """List one scope, with an item for each line that has no unit."""
        listed: list[tuple[int | None, MatchItem]] = []
        last = -1
        for at in self._in_order(among):
            if isinstance(line := self._ids[at][1], int):
                listed += [(None, _NO_UNIT)] * min(line - last - 1, _MOST_LINES_WITHOUT)
                last = line
            listed.append((at, MatchItem(self.texts[at][1], None, self.texts[at][1])))
        return listed

    def in_scopes(self, name_of: Callable[[int], int]) -> _Listed[int]:
        """List all, with a mark on either side of each scope."""
        listed: list[tuple[int | None, MatchItem]] = []
        for scope, among in groupby(self._in_order(self.live), self.scope):
            start, end = (MatchItem((scope, side), (scope, side), kind="mark") for side in (0, 1))
            items = (
                (at, MatchItem(self.texts[at][1], name_of(at), self.texts[at][1])) for at in among
            )
            listed += [(None, start), *items, (None, end)]
        return listed


class _Pairing:
    """`at` is an index of the entries throughout, and `to` one of the units."""

    def __init__(self, catalog: Catalog, units: Texts) -> None:
        texts = [(each.id, each.source) for each in catalog.entries]
        places = {id: to for to, (id, _) in enumerate(units)}
        for at, (id, source) in enumerate(texts) if is_sheet(catalog.path) else ():
            text = units[places[id]][1] if id in places else source
            # A spreadsheet makes 7 of 007, and a string table may have no locks.
            if text != source and (not source if catalog.is_table else is_retyped(text, source)):
                texts[at] = id, text
        self._obsolete = [at for at, each in enumerate(catalog.entries) if each.is_obsolete]
        live = [at for at, each in enumerate(catalog.entries) if not each.is_obsolete]
        self.old, self.new = _SourceVersion(texts, live), _SourceVersion(units, range(len(units)))
        self._found: list[tuple[_Evidence, int, int]] = []
        for at in live:
            if is_name_id(id := texts[at][0]) and id in places:
                self.note(at, places[id], Verdict.SAME)

    def _is_reworded(self, at: int, to: int) -> bool:
        return self.old.texts[at][1] != self.new.texts[to][1]

    def note(self, at: int, to: int, verdict: Verdict) -> None:
        same = _Evidence.REWORDED if self._is_reworded(at, to) else _Evidence.EQUAL
        self._found.append((same if verdict is Verdict.SAME else _Evidence.DOUBTFUL, at, to))

    def _equal(self) -> dict[int, int]:
        return {at: to for evidence, at, to in self._found if evidence is _Evidence.EQUAL}

    def is_telling(self, *olds: int) -> bool:
        return sum(len(self.old.texts[at][1]) for at in olds) >= _TELLING_LETTERS

    def followed(
        self, old: dict[str, list[int]], new: dict[str, list[int]]
    ) -> list[tuple[list[int], list[int]]]:
        """Return the files, or the named lines, that have one name or were renamed."""
        if old.keys() <= new.keys() or new.keys() <= old.keys():
            return [(old[name], new[name]) for name in new if name in old]

        def listed(groups: dict[str, list[int]], texts: Texts) -> Iterator[tuple[str, MatchItem]]:
            for name in sorted(groups):
                words = frozenset(texts[it][1] for it in groups[name])
                kept = name if name in old and name in new else None
                yield name, MatchItem(words, kept, words, shape=object())

        found = _matched([*listed(old, self.old.texts)], [*listed(new, self.new.texts)])
        return [
            (old[then], new[now])
            for then, now, verdict, _ in found
            if verdict is Verdict.SAME and (then == now or self._share_enough(old[then], new[now]))
        ]

    def _share_enough(self, olds: list[int], news: list[int]) -> bool:
        """Under another name, a few short replies in common do not make it the same file."""
        then, now = {self.old.texts[at][1] for at in olds}, {self.new.texts[to][1] for to in news}
        return then == now or sum(map(len, then & now)) >= _TELLING_LETTERS

    def pair_lines(self, olds: list[int], news: list[int]) -> None:
        """Pair within a line file, or within a named line."""
        places = {self.new.texts[to]: to for to in news}
        if all(self.old.texts[at] in places for at in olds):  # No id has moved.
            self._found += ((_Evidence.EQUAL, at, places[self.old.texts[at]]) for at in olds)
        else:
            for at, to, verdict, _ in _matched(self.old.in_lines(olds), self.new.in_lines(news)):
                self.note(at, to, verdict)

    def pair_moved(self) -> None:
        """Pair what has moved to another file or named line, with all else held in place."""
        old, new, held = self.old, self.new, self._equal()
        if len(held) >= len(new.texts):
            return
        known = {*map(old.scope, old.live)}
        listed = old.in_scopes(lambda at: held.get(at, -at - 1)), new.in_scopes(lambda to: to)
        for at, to, verdict, neighbours in _matched(*listed):
            if at in held or old.scope(at) == new.scope(to):
                continue
            if self._is_reworded(at, to):
                self._found.append((_Evidence.REWORDED_ELSEWHERE, at, to))
                continue
            # Where the catalog does not say what stood before, the words may have been there too.
            # An entry that was written by hand, with no place in its id, has only its words.
            is_new_place = new.scope(to) not in known and "#" in old.texts[at][0]
            is_telling = neighbours and self.is_telling(at, *neighbours)
            self.note(at, to, Verdict.DOUBTFUL if is_new_place and not is_telling else verdict)

    def result(self, is_near: Callable[[str, str], bool]) -> dict[str, Partner]:
        """`is_near` says if an obsolete entry's id and a unit's are of one file."""
        old, new, taken = self.old.texts, self.new.texts, {*self._equal().values()}
        if self._obsolete and len(taken) < len(new):
            news = sorted(range(len(new)), key=lambda to: to in taken)
            obsolete = [(at, MatchItem(old[at][1], old[at])) for at in self._obsolete]
            units = [(to, MatchItem(new[to][1], new[to])) for to in news]
            for at, to, verdict, _ in _matched(obsolete, units):
                is_back = verdict is Verdict.SAME and is_near(old[at][0], new[to][0])
                evidence = _Evidence.CAME_BACK if is_back else _Evidence.MAY_HAVE_COME_BACK
                self._found.append((evidence, at, to))
        found: dict[str, Partner] = {}
        used: set[int] = set()
        for evidence, at, to in sorted(self._found, key=lambda each: each[0]):
            if at not in used and new[to][0] not in found:
                used.add(at)
                is_certain = evidence <= _Evidence.REWORDED
                found[new[to][0]] = Partner(at, is_certain, self._is_reworded(at, to))
        return found


def _matched(old: _Listed[_T], new: _Listed[_T]) -> Iterator[tuple[_T, _T, Verdict, list[_T]]]:
    """Yield each pair, its verdict, and the neighbours that have come along."""
    found = match([item for _, item in old], [item for _, item in new])
    for rank, (verdict, index) in enumerate(found):
        at, to = old[rank][0], None if index is None else new[index][0]
        if index is not None and at is not None and to is not None:
            beside = (it for it in (1, -1) if 0 <= rank + it < len(old))
            along = (
                old[rank + it][0] for it in beside if found[rank + it] == (Verdict.SAME, index + it)
            )
            yield at, to, verdict, [each for each in along if each is not None]


def _parts(id: str) -> tuple[str, int | str, str]:
    """Split a unit's id into its file, its line and the rest."""
    found = _ID.fullmatch(id)
    file, line, rest = found.groups("") if found else ("", id, "")
    return file.lower(), int(line) if line.isdecimal() and len(line) < 10 else line, rest
