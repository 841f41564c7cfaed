"""What may be inserted where, given every use of a line.

One line can be a box, an option, a bubble, and a part of many other boxes. An insertion shows in
all of them, so it must be harmless in all.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from settext.check.fix.edits import Spot, letter_spots
from settext.check.survey import Shown, Unread
from settext.commands.binding import Binder
from settext.commands.values import Role
from settext.layout.passage import Run
from settext.markup.errors import SetTextError
from settext.markup.source import Key, Source
from settext.script.roles import references
from settext.script.script import Script
from settext.script.texts import ScriptText, texts_of

_ANY_MAP = None
_known_callers: WeakKeyDictionary[Script, dict[object, list[Key]]] = WeakKeyDictionary()


class Uses:
    def __init__(self, boxes: Iterable[Shown]) -> None:
        self._labels: set[Spot] = set()
        self._firsts: set[Spot] = set()
        self._lasts: set[Spot] = set()
        self._without_wait: set[Spot] = set()
        self._colors: dict[Spot, set[int | str]] = defaultdict(set)
        unread = []
        for shown in boxes:
            self._note(shown)
            unread += [shown.unread] if shown.unread else []
        self._without_wait.update(letter_spots(_on_a_timer(unread)))

    def _note(self, shown: Shown) -> None:
        spots = []
        for run in shown.runs:
            for spot in letter_spots([run]):
                self._colors[spot].add(run.style.color)
                spots.append(spot)
        self._firsts.update(spots[:1])
        if not (shown.unread and shown.unread.goes_on_in):
            self._lasts.update(spots[-1:])
        if shown.role is Role.LABEL:
            self._labels.update(spots)
        if shown.role is not Role.BOX or shown.is_unskippable:
            self._without_wait.update(spots)

    def allows_line(self, letter: Spot, *, before: bool) -> bool:
        """Say whether a new line may start before, or else after, a letter."""
        return letter not in self._labels and not (before and letter in self._firsts)

    def color_after_next(self, letter: Spot, *, before: bool) -> int | str | None:
        """Return what colour to set after a `next` beside a letter; None forbids the `next`."""
        colors = self._colors[letter]
        is_at_edge = letter in (self._firsts if before else self._lasts)
        if is_at_edge or letter in self._without_wait or len(colors) != 1:
            return None
        return next(iter(colors))


def _on_a_timer(endings: list[Unread]) -> Iterator[Run]:
    """Yield the text that can go without the player having pressed a key."""
    by_next_line: dict[Source | None, list[Unread]] = defaultdict(list)
    for ending in endings:
        by_next_line[ending.goes_on_in].append(ending)
    pending = by_next_line.pop(None, [])
    while pending:
        ending = pending.pop()
        yield from ending.runs
        for line in ending.lines:
            pending += by_next_line.pop(line, ())


def texts_leading_to(target: Script, other: Script, binder: Binder) -> Iterator[ScriptText]:
    """Yield the strings of another file from which play can reach this one."""
    if other not in _known_callers:
        _known_callers[other] = _callers_in(other, binder)
    callers = _known_callers[other]
    pending = list(callers.get(target.path if target.is_table else _ANY_MAP, ()))
    reached: set[Key] = set()
    while pending:
        if (line_id := pending.pop()) not in reached:
            reached.add(line_id)
            pending += callers.get((line_id,), ())
    for line_id in sorted(reached):
        yield from texts_of(other, binder, line_id)


def _callers_in(script: Script, binder: Binder) -> dict[object, list[Key]]:
    """Return the lines that lead to each other file, by its path, and to each line, by `(id,)`."""
    callers: dict[object, list[Key]] = defaultdict(list)
    for line_id in script:
        text = script.source(line_id).text
        if "getfrommap" in text.lower():
            callers[_ANY_MAP].append(line_id)
        for reference in references(text, binder, Role.BOX):
            with suppress(SetTextError):
                found = script.target(reference)
                is_here = found.path == script.path
                callers[(script.id_of(found),) if is_here else found.path].append(line_id)
    return callers
