"""Groups and compares lists by a key, in whatever order their items come."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

_T = TypeVar("_T")
_Key = TypeVar("_Key", bound=Hashable)


def grouped(items: Iterable[_T], key: Callable[[_T], _Key]) -> defaultdict[_Key, list[_T]]:
    """Return the items of each key. Keys and items keep their order."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def unmatched(
    items: Iterable[_T],
    others: Iterable[_T],
    key: Callable[[_T], Hashable],
    may_repeat: Callable[[_T], bool] = lambda item: False,
) -> Iterator[_T]:
    """Yield the items for which no other of the same key is left.

    Each takes one of the others, unless it `may_repeat`.
    """
    left = Counter(map(key, others))
    for item in items:
        kind = key(item)
        if not left[kind]:
            yield item
        elif not may_repeat(item):
            left[kind] -= 1
