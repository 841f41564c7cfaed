"""Places in line files, and what may be inserted at each, given every use of its line.

One line can be a box, an option, a bubble, and a part of many other boxes. An insertion shows in
all of them, so it must be harmless in all. It stands before a letter, a `call` or a kept `goto`.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from settext.check.survey import Shown, Unread
from settext.check.walker import Entered, Handover
from settext.core.source import Source, Span, new_tuple
from settext.layout.passage import Run
from settext.markup.values import Role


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
    shifts: tuple[Shifts, ...] = ()
    """Of what has been inserted since, the latest first."""

    def holds(self, spot: FileOffset) -> bool:
        if spot.path != self.path or self.extents is None:
            return spot.path == self.path
        for each in self.shifts:
            spot = each.before(spot)
        return any(start <= spot.offset < end for start, end in self.extents.get(spot.line, ()))

    def after(self, insertions: Insertions) -> "EditScope":
        return self._replace(shifts=(Shifts(insertions), *self.shifts))


# Where words are written without spaces, each letter may be one.
_WORD = re.compile("[^\\s\u0e00-\u0eff\u3000-\u9fff]+|\\S")


class NoWait(StrEnum):
    """Why a spot takes no `next`. Of several causes, the first here is the one to tell."""

    TIMER = "it needs |next|, and runs on a timer"
    UNSKIPPABLE = "it needs |next|, and |noskip| times it"
    NO_BOX = "it needs |next|, and its text is also an option or a bubble"
    COLOR = "it needs |next|, which would change the colour for another use of the same text"


class PlacedBox(NamedTuple):
    """A box, with where its letters stand."""

    shown: Shown
    spots: dict[int, FileOffset]
    letters: frozenset[FileOffset]
    """A box is known by these."""

    @classmethod
    def of(cls, shown: Shown) -> "PlacedBox":
        spots = letter_spots(shown.passage.runs)
        return cls(shown, spots, frozenset(spots.values()))


class Uses:
    def __init__(
        self,
        uses: Sequence[PlacedBox],
        roles_of: Callable[[Source], set[Role]],
        wanted: Set[FileOffset],
    ) -> None:
        """Of the letters, only those that are `wanted` can be asked about."""
        self._wanted = wanted
        self._roles_of = roles_of
        self._without_line: set[FileOffset] = set()
        self._counted_lines: set[tuple[str, int]] = set()
        self._colors: dict[FileOffset, int | str] = {}
        self._owners: dict[FileOffset, object] = {}
        self.shared: set[FileOffset] = set()
        """The spots that show in more than one box."""
        endings = [use.shown.unread for use in uses if use.shown.unread]
        timed = set(letter_spots(_on_a_timer(endings)).values())
        self.without_wait: dict[NoWait, set[FileOffset]] = {cause: set() for cause in NoWait}
        self.without_wait[NoWait.TIMER] |= timed
        self._near_an_end: set[FileOffset] = set()
        for use in uses:
            self._note(use, timed)

    def _note(self, use: PlacedBox, timed: set[FileOffset]) -> None:
        shown, letters, _ = use
        passage, offsets = shown.passage, list(letters)
        if not offsets:
            return
        places = []
        if not use.letters.isdisjoint(self._wanted):
            colors = [run.style.color for run in passage.runs for _ in run.text]
            places = [(at, spot, colors[at]) for at, spot in letters.items()]
        for at, mark in passage.marks:
            if type(mark) is Handover:
                after = bisect_left(offsets, at)
                around = {letters[offset] for offset in offsets[max(after - 1, 0) : after + 1]}
                self._note_handover(mark, bool(around & timed))
                places.append((at, spot_of(mark.command), mark.color))

        # A `next` must leave two words on either side, in every use.
        words = [word.start() for word in _WORD.finditer(passage.content)]
        goes_on = shown.unread and shown.unread.goes_on_in
        first = words[1] if len(words) > 1 else len(passage.content)
        last = len(passage.content) if goes_on else words[-2:][0]
        line_starts = {found.end() for found in re.finditer(r"^\s*|\n\s*", passage.content)}
        owner = letters[offsets[0]], letters[offsets[-1]][:2]
        previous = None
        for at, spot, color in places:
            if spot == previous:  # A further letter of an inserted value.
                continue
            previous = spot
            if shown.role is Role.LABEL or at in line_starts or at < offsets[0]:
                self._without_line.add(spot)
            is_uniform = self._colors.setdefault(spot, color) == color
            if shown.role is not Role.BOX:
                self.without_wait[NoWait.NO_BOX].add(spot)
            elif shown.is_unskippable:
                self.without_wait[NoWait.UNSKIPPABLE].add(spot)
            elif not is_uniform:
                self.without_wait[NoWait.COLOR].add(spot)
            elif not first < at <= last:
                self._near_an_end.add(spot)
            if self._owners.setdefault(spot, owner) != owner:
                self.shared.add(spot)
        for source in {run.span.source for run in passage.runs}:
            self._note_counting(source, source)

    def _note_handover(self, mark: Handover, is_timed: bool) -> None:
        # Bubbles and labels have no marks, so their uses of this command must be looked up.
        spot, roles = spot_of(mark.command), self._roles_of(mark.command.source)
        if Role.LABEL in roles:
            self._without_line.add(spot)
        if is_timed or roles & {Role.LABEL, Role.BUBBLE}:
            self.without_wait[NoWait.TIMER if is_timed else NoWait.NO_BOX].add(spot)
        for source in (mark.command.source, mark.target):
            self._note_counting(mark.command.source, source)

    def _note_counting(self, line: Source, runs: Source) -> None:
        # `ignorenext` counts commands, so one more would change what it passes over.
        if "ignorenext" in runs.text.lower():
            self._counted_lines.add((line.path, line.line - 1))

    def is_counted(self, spot: FileOffset) -> bool:
        return spot[:2] in self._counted_lines

    def allows_line(self, spot: FileOffset) -> bool:
        return spot not in self._without_line and not self.is_counted(spot)

    def color_after_next(self, spot: FileOffset) -> int | str | None:
        """Return what colour to set after a `next` at a spot; None forbids the `next`."""
        is_barred = any(spot in it for it in (self._near_an_end, *self.without_wait.values()))
        return None if is_barred or self.is_counted(spot) else self._colors[spot]


def _on_a_timer(endings: list[Unread]) -> Iterator[Run]:
    """Yield the text that can go without the player having pressed a key."""
    by_next_line: dict[tuple[object, ...] | None, list[Unread]] = defaultdict(list)
    for ending in endings:
        by_next_line[ending.goes_on_in and ending.goes_on_in[1:4]].append(ending)
    pending = by_next_line.pop(None, [])
    taken = set()
    while pending:
        runs, lines, _, earlier = pending.pop()
        yield from runs
        if earlier and earlier not in taken:
            taken.add(earlier)
            yield from earlier.runs
            entered = (each.reading.line for _, each in earlier.marks if type(each) is Entered)
            lines = [*lines, *entered]
        for line in lines:
            pending += by_next_line.pop(line[1:4], ())
