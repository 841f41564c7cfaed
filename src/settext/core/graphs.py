"""Walks over graphs whose nodes are any values: lines, titles, files or states."""

from collections.abc import Callable, Iterable, Iterator, Mapping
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
