"""The part of a file that may be edited."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from settext.check.fix.edits import Insertions, Spot

Extents = Mapping[int, Sequence[tuple[int, int]]]
"""By line, from one offset to another."""


class Scope(NamedTuple):
    path: str
    extents: Extents | None = None
    """None is the whole file."""

    def holds(self, spot: Spot) -> bool:
        if spot.path != self.path or self.extents is None:
            return spot.path == self.path
        return any(start <= spot.offset < end for start, end in self.extents.get(spot.line, ()))

    def after(self, insertions: Insertions) -> "Scope":
        """Return the same text, as it stands once these are in."""
        if self.extents is None:
            return self
        added: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for spot, text in insertions.items():
            added[spot.line].append((spot.offset, len(text)))

        def moved(line: int, offset: int) -> int:
            return offset + sum(length for at, length in added[line] if at < offset)

        shifted = {
            line: [(moved(line, start), moved(line, end)) for start, end in self.extents[line]]
            for line in added
        }
        return Scope(self.path, {**self.extents, **shifted})
