"""Fixes files in rounds, until a round finds nothing to do. So a second run changes nothing.

A plan for a box is only a proposal. It is kept if, under the game's own rules, the box now fits
and no other box is worse for it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from settext.check.config import read_config
from settext.check.fix.edits import Insertions, Shifts, Spot, letter_spots, with_insertions
from settext.check.fix.plans import MARGINS, Planner, planning_setup
from settext.check.fix.uses import Uses, texts_leading_to
from settext.check.survey import Shown, Survey
from settext.engine.setup import Setup
from settext.markup.errors import FileError
from settext.markup.source import Key, Place
from settext.script.script import COMMON, Script
from settext.script.texts import ScriptText, file_key, texts_of

_LESSER_ARRIVALS = 32
"""Many, so that a box which overflows anyway hides none that an edit would harm."""

_Letters = frozenset[Spot]
"""A box is known by where its letters stand."""


class _Plan(NamedTuple):
    box: _Letters
    insertions: Insertions


def fixed_scripts(
    setups: Sequence[Setup],
    on_failure: Callable[[FileError], object],
    progress: Callable[[Sequence[Setup]], Iterable[Setup]] = iter,
) -> dict[str, Script]:
    """Return the line files that change, by path, each fixed with the others as they will be."""
    fixed: dict[str, Script] = {}
    waiting = [setup for setup in setups if not setup.script.is_toml]
    while True:
        unsettled, changed = [], False
        for setup in progress(waiting):
            script = fixed.get(setup.script.path, setup.script)
            file = _File(setup._replace(script=script), fixed)
            try:
                if file.fix():
                    fixed[script.path], changed = script.with_lines(file.lines), True
            except FileError as error:
                on_failure(error)
                continue
            unsettled += [setup] * file.has_overflows
        # What is left in one file can become fixable through a change in another.
        if not changed or len(setups) == 1:
            return fixed
        waiting = unsettled


def fixed_line(setup: Setup, line_id: int) -> str:
    """Return one line of the setup's script with breaks added, and the others left as they are."""
    file = _File(setup, {}, line_id)
    file.fix()
    return file.lines[line_id]


class _File:
    def __init__(self, setup: Setup, others: Mapping[str, Script], only: Key | None = None) -> None:
        self._setup, self._others, self._only = setup, others, only
        self._worst_case = read_config(setup.script.settings).worst_case
        self.lines = [setup.script.source(line_id).text for line_id in setup.script]
        self._unreadable: Place | None = None
        self.has_overflows = False

    def fix(self) -> bool:
        """Return whether anything changed."""
        before = self.lines
        while insertions := self._round():
            self.lines = with_insertions(self.lines, insertions)
        return self.lines is not before

    def _round(self) -> Insertions:
        boxes = list(self._survey(self._setup, self.lines))
        overflows = _overflows(boxes, Shifts({}))
        broken = {box for box in overflows if any(map(self._may_edit, box))}
        self.has_overflows = bool(broken)
        if not broken:
            return {}
        if self._unreadable and file_key(self._setup.script.path) == COMMON.lower():
            cause = f"{self._unreadable.path} may use its lines and cannot be read, so it stays"
            raise FileError(cause, Place(self._setup.script.path))
        planner = Planner(self._setup.script.path, self.lines, Uses(boxes))
        for margin in MARGINS:
            planned = self._survey(planning_setup(self._setup, margin), self.lines)
            plans = (
                _Plan(box, insertions)
                for shown in planned
                if (box := frozenset(letter_spots(shown.runs))) in broken
                and (insertions := planner.breaks(shown))
                and all(map(self._may_edit, insertions))
            )
            waiting = list(plans)
            while waiting:
                batch, waiting = _apart(waiting)
                if kept := self._verified(batch, overflows):
                    return _merged(kept)
        return {}

    def _may_edit(self, spot: Spot) -> bool:
        return spot.path == self._setup.script.path and self._only in (None, spot.line)

    def _verified(self, plans: list[_Plan], before: dict[_Letters, float]) -> list[_Plan]:
        """Drop plans until those that are left, made together, mend their boxes and harm none."""
        while plans:
            insertions = _merged(plans)
            boxes = self._survey(self._setup, with_insertions(self.lines, insertions))
            after = _overflows(list(boxes), Shifts(insertions))
            harmed = {spot for box in after if after[box] > before.get(box, -1) for spot in box}
            good = [plan for plan in plans if plan.box not in after and not plan.box & harmed]
            if len(good) == len(plans):
                if not harmed:
                    break
                lines = {spot[:2] for spot in harmed}
                good = [each for each in plans if lines.isdisjoint(at[:2] for at in each.box)]
            plans = good if len(good) < len(plans) else []
        return plans

    def _survey(self, setup: Setup, lines: list[str]) -> Iterator[Shown]:
        setup.script.table(COMMON)  # Opened now, so that its fixed form can take its place.
        script = setup.script.with_lines(lines).beside(self._others)
        survey = Survey(self._worst_case, _LESSER_ARRIVALS)
        for text in texts_of(script, setup.binder):
            yield from survey.walk(text, setup._replace(script=script))
        for caller, texts in self._callers:
            beside = setup._replace(script=caller.beside({**self._others, script.path: script}))
            for text in texts:
                yield from survey.walk(text, beside)

    @cached_property
    def _callers(self) -> list[tuple[Script, list[ScriptText]]]:
        """The strings of the folder's other files that lead to this one."""
        script, callers = self._setup.script, []
        folder = script.folder
        names = [(script.table, folder.tables), (script.map, folder.maps)] if folder else []
        for open_file, files in names:
            for name in files:
                try:
                    other = open_file(name)
                except FileError as error:
                    self._unreadable = error.place
                    continue
                if other and other.path != script.path:
                    other = self._others.get(other.path, other)
                    if texts := list(texts_leading_to(script, other, self._setup.binder)):
                        callers.append((other, texts))
        return callers


def _overflows(boxes: list[Shown], shifts: Shifts) -> dict[_Letters, float]:
    """Return the boxes that overflow, each with how far it does so in all."""
    found: dict[_Letters, float] = defaultdict(float)
    for shown in boxes:
        if pages := [page for page in shown.pages if page.overflows]:
            box = frozenset(map(shifts.before, letter_spots(shown.runs)))
            excess = sum(
                page.excess_width(line) + page.excess_height(line)
                for page in pages
                for line in page.lines
            )
            found[box] = max(found[box], excess)
    return dict(found)


def _apart(plans: list[_Plan]) -> tuple[list[_Plan], list[_Plan]]:
    """Split off plans that cannot touch each other's boxes; return them and the rest."""
    batch, rest = [], []
    in_boxes: set[Spot] = set()
    edited: set[Spot] = set()
    for plan in plans:
        lines = {spot[:2] for spot in plan.insertions}
        own = {spot for spot in plan.box if spot[:2] in lines}
        if own.isdisjoint(in_boxes) and plan.box.isdisjoint(edited):
            batch.append(plan)
            in_boxes |= plan.box
            edited |= own
        else:
            rest.append(plan)
    return batch, rest


def _merged(plans: list[_Plan]) -> Insertions:
    return {spot: text for plan in plans for spot, text in plan.insertions.items()}
