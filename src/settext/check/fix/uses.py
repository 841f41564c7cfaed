"""Places in line files, and what may be inserted at each, given every use of its line.

One line can be a box, an option, a bubble, and a part of many other boxes. An insertion shows in
all of them, so it must be harmless in all. It stands before a letter, a `call` or a kept `goto`.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from settext.check.survey import Shown, Unread
from settext.check.walker import Entered, Handover
from settext.core.lists import grouped
from settext.core.source import Source, Span, new_tuple
from settext.layout.passage import Run
from settext.markup.values import Role


class FileOffset(NamedTuple):
    """A line of a file and an offset in it, both from 0."""

    path: str
    line: int
    offset: int


Insertions = dict[FileOffset, str]
Letters = frozenset[FileOffset]
"""A box is known by where its letters stand."""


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
    result = list(lines)
    for line, spots in grouped(sorted(insertions), lambda it: it.line).items():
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


# Where words are written without spaces, each letter may be one.
_WORD = re.compile("[^\\s\u0e00-\u0eff\u3000-\u9fff]+|\\S")


class NoWait(StrEnum):
    """Why a spot takes no `next`. Of several causes, the first here is the one to tell."""

    TIMER = "it needs |next|, and runs on a timer"
    UNSKIPPABLE = "it needs |next|, and |noskip| times it"
    NO_BOX = "it needs |next|, and its text is also an option or a bubble"
    COLOR = "it needs |next|, which would change the colour for another use of the same text"


class PlacedBox:
    """A box, with where its letters stand. Most boxes fit, and are never asked for more."""

    def __init__(self, shown: Shown) -> None:
        self.shown = shown
        self.excess = sum(
            page.excess_width(line) + page.excess_height(line)
            for page in shown.pages
            for line in page.lines
        )
        """How far it overflows in all."""

    @cached_property
    def spots(self) -> dict[int, FileOffset]:
        return letter_spots(self.shown.passage.runs)

    @cached_property
    def letters(self) -> Letters:
        return frozenset(self.spots.values())

    @cached_property
    def offsets(self) -> list[int]:
        return list(self.spots)

    @cached_property
    def line_starts(self) -> set[int]:
        return {found.end() for found in re.finditer(r"^\s*|\n\s*", self.shown.passage.content)}

    @cached_property
    def cuts(self) -> range:
        """The offsets at which a `next` leaves two words on either side."""
        content, unread = self.shown.passage.content, self.shown.unread
        words = [word.start() for word in _WORD.finditer(content)]
        first = words[1] if len(words) > 1 else len(content)
        last = len(content) if unread and unread.goes_on_in else words[-2:][0]
        return range(first + 1, last + 1)


class Allowed(NamedTuple):
    """What may be inserted at a spot."""

    line: bool
    next: bool
    color: int | str
    """The one to set after a `next`."""
    no_wait: set[NoWait]
    is_shared: bool
    """Whether the spot shows in more than one box."""


class Uses:
    def __init__(
        self, boxes: Sequence[PlacedBox], roles_of: Callable[[Source], set[Role]], wanted: Letters
    ) -> None:
        """Of the letters, only those of boxes that have a `wanted` one can be asked about."""
        self._roles_of = roles_of
        self._counted_lines: set[tuple[str, int]] = set()
        self._shown_at: dict[FileOffset, list[tuple[PlacedBox, int, Handover | None]]]
        self._shown_at = defaultdict(list)
        self._allowed: dict[FileOffset, Allowed] = {}
        endings = [box.shown.unread for box in boxes if box.shown.unread]
        self._timed = set(letter_spots(_on_a_timer(endings)).values())
        for box in (each for each in boxes if each.letters):
            previous = None
            for at, spot in () if box.letters.isdisjoint(wanted) else box.spots.items():
                if spot != previous:  # Else it is a further letter of an inserted value.
                    self._shown_at[previous := spot].append((box, at, None))
            for at, mark in box.shown.passage.marks:
                if type(mark) is Handover:
                    self._shown_at[spot_of(mark.command)].append((box, at, mark))
                    self._note_counting(mark.command.source, mark.target)
            for source in {run.span.source for run in box.shown.passage.runs}:
                self._note_counting(source, source)

    def _note_counting(self, line: Source, inserted: Source) -> None:
        # `ignorenext` counts commands, so one more would change what it passes over.
        if "ignorenext" in line.text.lower() or "ignorenext" in inserted.text.lower():
            self._counted_lines.add((line.path, line.line - 1))

    def is_counted(self, spot: FileOffset) -> bool:
        return spot[:2] in self._counted_lines

    def boxes_with(self, letters: Letters) -> set[Letters]:
        """Return those that have all these letters. They are among the boxes of the rarest."""
        rarest = min((self._shown_at.get(spot, ()) for spot in letters), key=len, default=())
        return {box.letters for box, _, _ in rarest if letters <= box.letters}

    def allowed(self, spot: FileOffset) -> Allowed:
        if spot not in self._allowed:
            self._allowed[spot] = self._in_every_use(spot)
        return self._allowed[spot]

    def _in_every_use(self, spot: FileOffset) -> Allowed:
        takes_line = takes_next = not self.is_counted(spot)
        colors, owners, causes = set[int | str](), set[object](), set[NoWait]()
        if spot in self._timed:
            causes.add(NoWait.TIMER)
        for box, at, handover in self._shown_at.get(spot, ()):
            shown, spots, offsets = box.shown, box.spots, box.offsets
            roles = {shown.role}
            if handover:
                # Bubbles and labels have no marks, so their uses of this command must be looked up.
                roles |= self._roles_of(handover.command.source) & {Role.LABEL, Role.BUBBLE}
                after = bisect_left(offsets, at)
                if any(spots[it] in self._timed for it in offsets[max(after - 1, 0) : after + 1]):
                    causes.add(NoWait.TIMER)
            if roles != {Role.BOX}:
                causes.add(NoWait.NO_BOX)
            if shown.is_unskippable and shown.role is Role.BOX:
                causes.add(NoWait.UNSKIPPABLE)
            takes_line &= Role.LABEL not in roles and at not in box.line_starts and at >= offsets[0]
            takes_next &= at in box.cuts
            colors.add(handover.color if handover else shown.passage.run_at(at).style.color)
            owners.add((spots[offsets[0]], spots[offsets[-1]][:2]))
        if len(colors) > 1:
            causes.add(NoWait.COLOR)
        takes_next &= bool(colors) and not causes
        return Allowed(takes_line, takes_next, next(iter(colors), 0), causes, len(owners) > 1)


def _on_a_timer(endings: list[Unread]) -> Iterator[Run]:
    """Yield the text that can go without the player having pressed a key."""
    by_next_line = grouped(endings, lambda it: it.goes_on_in and it.goes_on_in.position)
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
            pending += by_next_line.pop(line.position, ())
