"""A node in brief, as a save keeps it, and which entries of two outlines are the same thing."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from hashlib import blake2s
from itertools import pairwise
from typing import NamedTuple

from settext.markup.source import Span
from settext.yarn import tree
from settext.yarn.position import Path

LINE, ITEM, CHOICE, IF, CLAUSE, EFFECT = KINDS = "line", "item", "choice", "if", "clause", "effect"
_ROUNDS = 8
"""Of matching within the gaps that the round before left. Real edits need two or three."""


class Entry(NamedTuple):
    """A statement, or one of its items or clauses."""

    path: Path
    kind: str
    mark: str
    """A digest of what it says or does."""
    name: str = ""
    """A digest of a line's tag, or of the variable, function or command that an effect is about."""


def outline_of(node: tree.Node) -> list[Entry]:
    return list(_entries(node.body, ()))


def _entries(block: tree.Block, above: Path) -> Iterator[Entry]:
    for index, statement in enumerate(block):
        path = (*above, index)
        if isinstance(statement, tree.Line):
            yield _line_entry(path, LINE, statement)
        elif isinstance(statement, tree.Options | tree.LineGroup):
            yield Entry(path, CHOICE, digest(tuple(item.line.text for item in statement.items)))
            for branch, item in enumerate(statement.items):
                yield _line_entry((*path, branch), ITEM, item.line)
                yield from _entries(item.body, (*path, branch))
        elif isinstance(statement, tree.If):
            tests = [it.condition and it.condition.test for it in statement.clauses]
            yield Entry(path, IF, digest(tests[0]))
            for branch, clause in enumerate(statement.clauses):
                yield Entry((*path, branch), CLAUSE, digest((tests[0], tests[branch], not branch)))
                yield from _entries(clause.body, (*path, branch))
        else:
            yield Entry(path, EFFECT, digest(statement), digest(_subject(statement)))


def _line_entry(path: Path, kind: str, line: tree.Line) -> Entry:
    return Entry(path, kind, digest((line.text, line.values)), digest(line.id) * line.tagged)


def _subject(effect: tree.Statement) -> object:
    match effect:
        case tree.Set():
            return effect.variable
        case tree.Evaluate():
            return effect.call.function
        case tree.Command(parts=(str(first), *_)):
            return first.split()[:1]
    return type(effect).__name__


def digest(thing: object) -> str:
    return blake2s(ascii(_without_places(thing)).encode(), digest_size=5).hexdigest()


def _without_places(thing: object) -> object:
    if is_dataclass(thing):
        parts = tuple(getattr(thing, each.name) for each in fields(thing))
        return type(thing).__name__, _without_places(parts)
    if isinstance(thing, tuple):
        return [_without_places(each) for each in thing if not isinstance(each, Span)]
    return thing


def written(outline: Sequence[Entry]) -> list[str]:
    return [f"{len(path)} {kind} {mark} {name}".rstrip() for path, kind, mark, name in outline]


def read(rows: Sequence[str]) -> list[Entry]:
    """Undo `written`. Raise `ValueError` for rows that it cannot have made."""
    outline: list[Entry] = []
    path: Path = ()
    for row in rows:
        digits, kind, mark, name = (*row.split(), "")[:4]
        depth = int(digits)
        if kind not in KINDS or not 0 < depth <= min(len(path) + 1, 1000):
            raise ValueError(row)
        path = (*path, 0) if depth > len(path) else (*path[: depth - 1], path[depth - 1] + 1)
        outline.append(Entry(path, kind, mark, name))
    return outline


def keys_of(outline: Sequence[Entry], other: Sequence[Entry]) -> list[tuple[str, str]]:
    """Return what to match each entry by: its tag if the other has that too, else its content."""
    tags = {(it.kind, it.name) for it in other if it.name and it.kind != EFFECT}
    return [(it.kind, it.name if (it.kind, it.name) in tags else it.mark) for it in outline]


class Matching:
    """Pairs the indexes of an old outline with those of a new one."""

    def __init__(self, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        self._old, self._new = old, new
        self._old_keys, self._new_keys = keys_of(old, new), keys_of(new, old)
        self.pairs = dict(self._unique(range(len(old)), range(len(new))))
        self._taken = set(self.pairs.values())
        self.in_place: set[int] = set()
        """Those of the new outline that have a pair, and were not moved."""
        self.gaps: list[tuple[list[int], list[int]]] = []
        """What is left unpaired on each side, between two pairs that kept their order."""
        self._fill(range(len(old)), range(len(new)), sorted(self.pairs.items()), _ROUNDS)
        self._pair_choices()

    def _unique(self, olds: Sequence[int], news: Sequence[int]) -> list[tuple[int, int]]:
        old_counts = Counter(self._old_keys[at] for at in olds)
        new_counts = Counter(self._new_keys[at] for at in news)
        where = {self._new_keys[at]: at for at in news}
        keyed = ((at, self._old_keys[at]) for at in olds)
        return [(at, where[key]) for at, key in keyed if old_counts[key] == 1 == new_counts[key]]

    def _fill(
        self, olds: Sequence[int], news: Sequence[int], pairs: list[tuple[int, int]], rounds: int
    ) -> None:
        """Pair what lies between the pairs that are in order."""
        posts = [(-1, -1), *_in_order(pairs), (len(self._old), len(self._new))]
        self.in_place.update(new for _, new in posts)
        for (old_from, new_from), (old_to, new_to) in pairwise(posts):
            gone = [at for at in _between(olds, old_from, old_to) if at not in self.pairs]
            come = [at for at in _between(news, new_from, new_to) if at not in self._taken]
            if not gone:
                continue
            found = self._unique(gone, come) or self._alike(gone, come) if rounds else []
            if found:
                self.pairs.update(found)
                self._taken.update(at for _, at in found)
                self._fill(gone, come, found, rounds - 1)
            else:
                self.gaps.append((gone, come))

    def _alike(self, gone: list[int], come: list[int]) -> list[tuple[int, int]]:
        """Pair repeats that stand at either end, or else all, if they were only reworded."""
        for olds, news in ((gone, come), (gone[::-1], come[::-1])):
            ends = list(zip(olds, news, strict=False))
            differ = (self._old_keys[old] != self._new_keys[new] for old, new in ends)
            if same := next((at for at, differs in enumerate(differ) if differs), len(ends)):
                return sorted(ends[:same])
        ends = list(zip(gone, come, strict=False))
        fits = all(may_be_reworded(self._old[old], self._new[new]) for old, new in ends)
        return ends if fits and len(gone) == len(come) else []

    def _pair_choices(self) -> None:
        """Find options, or a line group, by whichever of its items are left."""
        old_index = {entry.path: at for at, entry in enumerate(self._old)}
        new_index = {entry.path: at for at, entry in enumerate(self._new)}
        owners: dict[int, set[int]] = {}
        for old, new in self.pairs.items():
            if self._old[old].kind == ITEM:
                owner = new_index[self._new[new].path[:-1]]
                owners.setdefault(old_index[self._old[old].path[:-1]], set()).add(owner)
        for old, found in owners.items():
            if len(found) == 1:
                self.pairs[old] = found.pop()


def may_be_reworded(old: Entry, new: Entry) -> bool:
    """Two lines with different tags are different lines, as are effects on different things."""
    named_apart = old.name and new.name and old.name != new.name
    return old.kind == new.kind and len(old.path) == len(new.path) and not named_apart


def _between(indexes: Sequence[int], after: int, before: int) -> Sequence[int]:
    return indexes[bisect_left(indexes, after + 1) : bisect_left(indexes, before)]


def _in_order(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the most pairs whose second halves rise too."""
    lasts: list[int] = []
    lengths = []
    for _, new in pairs:
        length = bisect_left(lasts, new)
        lasts[length : length + 1] = [new]
        lengths.append(length)
    kept: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lasts) - len(kept) - 1:
            kept.append(pair)
    return kept[::-1]
