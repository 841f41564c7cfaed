"""An immutable list that grows at its end, so that many versions of it share their memory."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

_T = TypeVar("_T")


class Chain(Generic[_T]):
    """A linked list. Adding an item takes constant time, and leaves the old chain as it was."""

    __slots__ = ("_length", "before", "last")

    last: _T
    before: "Chain[_T]"
    """All but the last item. An empty chain has neither."""

    def __init__(self) -> None:
        self._length = 0

    @classmethod
    def of(cls, items: Iterable[_T]) -> "Chain[_T]":
        return cls().plus(*items)

    def plus(self, *items: _T) -> "Chain[_T]":
        chain = self
        for item in items:
            longer: Chain[_T] = Chain()
            longer.before, longer.last, longer._length = chain, item, chain._length + 1
            chain = longer
        return chain

    def __len__(self) -> int:
        return self._length

    def __reversed__(self) -> Iterator[_T]:
        chain = self
        while chain._length:
            yield chain.last
            chain = chain.before

    def __iter__(self) -> Iterator[_T]:
        return reversed(list(reversed(self)))

    def __reduce__(self) -> tuple[object, ...]:
        # Link by link, `deepcopy` would run past the limit of recursion.
        return Chain.of, (list(self),)
