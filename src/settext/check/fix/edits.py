"""Places in line files, and the insertions made there."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from settext.core.source import Span, new_tuple
from settext.layout.passage import Run


class FileOffset(NamedTuple):
    """A line of a file and an offset in it, both from 0."""

    path: str
    line: int
    offset: int


Insertions = dict[FileOffset, str]


def spot_of(span: Span) -> FileOffset:
    source = span.source
    return FileOffset(source.path, source.line - 1, source.column - 1 + span.start)


def letter_spots(runs: Iterable[Run]) -> dict[int, FileOffset]:
    """Return where each letter stands, by its offset. An inserted value stands at its command."""
    spots, before = {}, 0
    for run in runs:
        path, line, start = spot_of(run.span)
        step = not run.span.pinned
        for offset, letter in enumerate(run.text):
            if not letter.isspace():
                spots[before + offset] = new_tuple(FileOffset, (path, line, start + offset * step))
        before += len(run.text)
    return spots


def with_insertions(lines: list[str], insertions: Insertions) -> list[str]:
    by_line: dict[int, list[FileOffset]] = defaultdict(list)
    for spot in sorted(insertions):
        by_line[spot.line].append(spot)
    result = list(lines)
    for line, spots in by_line.items():
        text = lines[line]
        cuts = pairwise([0, *(spot.offset for spot in spots), len(text)])
        added = ["", *(insertions[spot] for spot in spots)]
        result[line] = "".join(new + text[a:b] for new, (a, b) in zip(added, cuts, strict=True))
    return result


class Shifts:
    """Maps spots in lines with insertions back to where they were without."""

    def __init__(self, insertions: Insertions) -> None:
        self._ends: dict[tuple[str, int], list[int]] = defaultdict(list)
        self._added: dict[tuple[str, int], list[int]] = defaultdict(lambda: [0])
        for spot, text in sorted(insertions.items()):
            added = self._added[spot[:2]]
            added.append(added[-1] + len(text))
            self._ends[spot[:2]].append(spot.offset + added[-1])

    def before(self, spot: FileOffset) -> FileOffset:
        if (ends := self._ends.get(spot[:2])) is None:
            return spot
        added = self._added[spot[:2]][bisect_left(ends, spot.offset + 1)]
        return FileOffset(spot.path, spot.line, spot.offset - added)


Extents = Mapping[int, Sequence[tuple[int, int]]]
"""By line, from one offset to another."""


class EditScope(NamedTuple):
    path: str
    extents: Extents | None = None
    """None is the whole file."""

    def holds(self, spot: FileOffset) -> bool:
        if spot.path != self.path or self.extents is None:
            return spot.path == self.path
        return any(start <= spot.offset < end for start, end in self.extents.get(spot.line, ()))

    def after(self, insertions: Insertions) -> "EditScope":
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
        return EditScope(self.path, {**self.extents, **shifted})
