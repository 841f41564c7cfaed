"""Walks over graphs whose nodes are any values: lines, titles, files or states."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

_T = TypeVar("_T")


def reachable(starts: Iterable[_T], step: Callable[[_T], Iterable[_T]]) -> set[_T]:
    """Return some nodes and all that they lead to. `step` is asked once about each."""
    waiting = list(found := set(starts))
    while waiting:
        waiting += (new := set(step(waiting.pop())) - found)
        found |= new
    return found


def cycles(successors: Mapping[_T, _T]) -> Iterator[list[_T]]:
    """Yield each cycle of a graph in which no node has two successors, from where it is entered."""
    left = dict(successors)
    for node in successors:
        path = []
        while node in left:
            path.append(node)
            node = left.pop(node)
        if node in path:
            yield path[path.index(node) :]


def connected(sets: Sequence[Collection[Hashable]]) -> Iterator[list[int]]:
    """Yield the indexes of the sets that share members, directly or through others, in order."""
    holders = defaultdict(list)
    for index, members in enumerate(sets):
        for member in members:
            holders[member].append(index)
    seen = set[int]()
    for first in range(len(sets)):
        if first not in seen:
            group = [first]
            seen.add(first)
            for index in group:
                new = {each for member in sets[index] for each in holders.pop(member, ())} - seen
                seen |= new
                group += new
            yield sorted(group)
