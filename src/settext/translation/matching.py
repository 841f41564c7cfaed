"""Finds, for each unit of a changed source, the entry that was made from it.

Texts that stand once on both sides are anchors, and equal neighbours follow them: that tells one
"Yes." from another after lines have moved. Each step is linear, apart from one sort.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from settext.translation.records import Record

_ID = re.compile(r"(?:(.*):)?([^:]*?)((?:\.[a-z]+)?#[^#~]*)(?:~\d+)?", re.DOTALL)
_ALIKE = 0.5
_NEARBY = 6
"""How many entries are compared with a changed text: after an anchor, and for one of its words."""


class _Item(NamedTuple):
    file: str
    line: int | str
    part: str
    text: str
    at: int
    """Among the records given."""

    @property
    def scope(self) -> Hashable:
        """A named line keeps its name when others are added, and a numbered one does not."""
        return self.file if isinstance(self.line, int) else (self.file, self.line)

    @property
    def order(self) -> tuple[object, ...]:
        line = (self.line, "") if isinstance(self.line, int) else (-1, self.line)
        return self.file, line, re.sub(r"\d+", lambda number: number[0].zfill(9), self.part)


def _item(record: Record, at: int) -> _Item:
    found = _ID.fullmatch(record.id)
    file, line, part = found.groups("") if found else ("", record.id, "")
    is_number = line.isdecimal() and len(line) < 10
    return _Item(file.lower(), int(line) if is_number else line, part, record.source, at)


def file_of(record: Record) -> str:
    """Return the file's name that an id starts with, in lower case."""
    return _item(record, 0).file


def partners(old: Sequence[Record], new: Sequence[Record]) -> dict[int, int]:
    """Return the index of the old record for each new one that has any."""
    matcher = _Matcher(old, new)
    matcher.pair_equal_texts(lambda item: item.scope)
    matcher.pair_equal_texts(lambda item: item.file)
    matcher.pair_equal_texts(lambda item: None)
    matcher.revive()
    matcher.pair_similar_texts()
    matcher.pair_by_position()
    return {matcher.new[ours].at: matcher.old[theirs].at for ours, theirs in matcher.pairs.items()}


class _Matcher:
    def __init__(self, old: Sequence[Record], new: Sequence[Record]) -> None:
        # People sort their sheets, so the order comes from the ids.
        items = sorted((_item(each, at) for at, each in enumerate(old)), key=lambda it: it.order)
        self.new = sorted((_item(each, at) for at, each in enumerate(new)), key=lambda it: it.order)
        self.old = [item for item in items if not old[item.at].is_obsolete]
        self._live = range(len(self.old))
        self.old += [item for item in items if old[item.at].is_obsolete]
        self._by_id = {self.old[at][:3]: at for at in self._live}
        self.pairs: dict[int, int] = {}
        self._taken: set[int] = set()

    def _pair(self, ours: int, theirs: int) -> bool:
        is_free = ours not in self.pairs and theirs not in self._taken
        if is_free:
            self.pairs[ours] = theirs
            self._taken.add(theirs)
        return is_free

    def _pair_groups(
        self,
        key: Callable[[_Item], Hashable],
        accepts: Callable[[int, int], bool] = lambda ours, theirs: True,
        among: Iterable[int] | None = None,
    ) -> None:
        """Pair, in order, the free items that have one key, if their numbers are accepted."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for at, item in enumerate(self.new):
            if at not in self.pairs:
                groups[key(item)][0].append(at)
        for at in self._live if among is None else among:
            if at not in self._taken:
                groups[key(self.old[at])][1].append(at)
        for ours, theirs in groups.values():
            if accepts(len(ours), len(theirs)):
                for pair in zip(ours, theirs, strict=False):
                    self._pair(*pair)

    def pair_equal_texts(self, scope: Callable[[_Item], Hashable]) -> None:
        def text(item: _Item) -> Hashable:
            return scope(item), item.text

        self._pair_groups(text, lambda ours, theirs: ours == theirs == 1)
        self._follow_anchors(across_lines=False)
        self._follow_anchors(across_lines=True)
        self._pair_groups(text, lambda ours, theirs: ours == theirs)
        self._pair_groups(lambda item: item[:4])
        self._pair_groups(text)

    def _follow_anchors(self, *, across_lines: bool) -> None:
        for step in (1, -1):
            for ours in range(len(self.new))[::step]:
                anchor = self.pairs.get(ours - step)
                if ours in self.pairs or anchor is None or anchor + step not in self._live:
                    continue
                new, old = self.new[ours], self.old[anchor + step]
                down = _lines_between(self.new[ours - step], new)
                is_in_step = down is not None and down == _lines_between(self.old[anchor], old)
                if new.text == old.text and is_in_step and (across_lines or not down):
                    self._pair(ours, anchor + step)

    def revive(self) -> None:
        obsolete = range(len(self._live), len(self.old))
        self._pair_groups(lambda item: item[:4], among=obsolete)
        self._pair_groups(lambda item: (item.file, item.text), among=obsolete)
        self._pair_groups(lambda item: item.text, among=obsolete)

    def pair_similar_texts(self) -> None:
        free = {at: _triples(self.old[at].text) for at in self._live if at not in self._taken}
        by_word: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at in free:
            for word in _words(self.old[at].text):
                by_word[self.old[at].file, word].append(at)
        scores, anchor = [], -1
        for ours, item in enumerate(self.new):
            if ours in self.pairs:
                anchor = self.pairs[ours] if self.pairs[ours] in self._live else anchor
                continue
            same_id = self._by_id.get(item[:3], -1)
            found = sorted(
                (by_word.get((item.file, word), []) for word in _words(item.text)), key=len
            )
            rare = [at for each in found if len(each) <= _NEARBY for at in each][: 3 * _NEARBY]
            triples = _triples(item.text)
            for at in {same_id, *range(anchor + 1, anchor + 1 + _NEARBY), *rare}:
                if at in free and self.old[at].file == item.file:
                    score = 2 * len(triples & free[at]) / (len(triples) + len(free[at]))
                    scores.append((-score, at != same_id, ours, at))
        for score, _, ours, theirs in sorted(scores):
            if -score >= _ALIKE:
                self._pair(ours, theirs)

    def pair_by_position(self) -> None:
        """Text that was rewritten whole has the entry that stood there, as its line has moved."""
        for step in (1, -1):
            file, shift = "", 0
            for ours in range(len(self.new))[::step]:
                item = self.new[ours]
                file, shift = item.file, shift * (file == item.file)
                if ours in self.pairs:
                    theirs = self.pairs[ours]
                    moved = _lines_between(item, self.old[theirs])
                    shift = moved if moved is not None and theirs in self._live else shift
                    continue
                line = item.line + shift if isinstance(item.line, int) else item.line
                if (at := self._by_id.get((file, line, item.part))) is not None:
                    self._pair(ours, at)


def _lines_between(one: _Item, other: _Item) -> int | None:
    if one.file == other.file and isinstance(one.line, int) and isinstance(other.line, int):
        return other.line - one.line
    return 0 if one[:2] == other[:2] else None


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\w+", text.lower())))


def _triples(text: str) -> set[str]:
    padded = f"  {text.lower()} "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}
