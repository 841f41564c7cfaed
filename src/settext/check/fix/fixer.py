"""Fixes files in rounds, until a round finds nothing to do. So a second run changes nothing.

A plan for a box is only a proposal. It is kept if, under the game's own rules, the box now fits
and no other box is worse for it. A file is walked whole once; after that, only the groups of lines
that lead to each other and have a box that overflows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple

from settext.bugfables.tables import name_of
from settext.bugfables.typesetter import advances
from settext.check.checker import read_config
from settext.check.fix.breaker_view import BreakerView
from settext.check.fix.search import cheapest, gaps_in
from settext.check.fix.uses import (
    FileOffset,
    Insertions,
    Letters,
    NoWait,
    PlacedBox,
    Shifts,
    Uses,
    with_insertions,
)
from settext.check.linked import Line, LinkedFiles, Walk, thorough_survey
from settext.check.rules.display import too_tall, too_wide
from settext.check.survey import Shown
from settext.check.walker import Overgrown
from settext.core.errors import FileError
from settext.core.graphs import connected
from settext.core.lists import grouped
from settext.core.source import Place, Source
from settext.fonts.font import boundaries
from settext.layout.box import Box
from settext.markup.setup import Setup
from settext.markup.values import Role
from settext.script.links import roles_of, with_roles_of
from settext.script.script import COMMON, Script
from settext.script.texts import file_key


class Obstacle(StrEnum):
    FILE_ERROR = "the file could not be changed; see its error"
    TOML = "TOML scripts are not edited"
    OPTION = "it is an option or a label, which gets no breaks"
    QUEST = "the pause menu shows it too, at a width that is not documented"
    COUNTED = "|ignorenext| counts its commands"
    WORD = "a word is too wide for any line"
    VALUE = "an inserted value, at its worst case, is too wide for any line"
    OTHER_USES = "the breaks that mend it would spoil another use of the same text"
    OTHER_FILE = "part of its text is in another file"
    NO_PLACE = "no choice of breaks makes it fit"


def _unbreakable(box: Box) -> Iterator[Obstacle]:
    """Yield what is wider than the box by itself."""
    area = box.area
    for line in filter(box.excess_width, box.lines):
        widths: list[float] = []
        for run in line.runs:
            letters = advances(run, area)
            widths += letters
            if run.span.pinned and sum(letters[: len(run.text.rstrip())]) > area.box_width:
                yield Obstacle.VALUE
        text = "".join(run.text for run in line.runs)
        for start, end in pairwise([0, *boundaries(text, "Line", area.language)]):
            if sum(widths[start : start + len(text[start:end].rstrip())]) > area.box_width:
                yield Obstacle.WORD


_UNEDITED = {Role.LABEL: Obstacle.OPTION, Role.QUEST: Obstacle.QUEST}


class Plan(NamedTuple):
    box: Letters
    insertions: Insertions
    shared: frozenset[FileOffset]
    """Those of its spots that other boxes show too."""


class _Planner:
    """Plans for a group's boxes in one round, each only when its plan could be used."""

    def __init__(
        self,
        boxes: Sequence[PlacedBox],
        broken: Sequence[PlacedBox],
        setup: Setup,
        roles_of: Callable[[Source], set[Role]],
        may_edit: Callable[[FileOffset], bool],
    ) -> None:
        """The `broken` boxes are those to be mended."""
        self._setup, self._may_edit = setup, may_edit
        self._places = grouped(boxes, lambda it: it.letters)
        wanted = {box.letters for box in broken}
        self._broken = [letters for letters in self._places if letters in wanted]
        self._overgrown = frozenset().union(*(it.letters for it in boxes if _is_overgrown(it)))
        too_full = self._overgrown.union(*(box.letters for box in boxes if box.excess))
        self._uses = Uses(boxes, roles_of, too_full)
        self._plans: dict[Letters, Plan | None] = {}
        self._barred: set[FileOffset] = set()
        self._planned: set[Letters] = set()
        self.edits_shared_text = True

    def batch(self) -> list[Plan]:
        """Return plans that cannot touch each other's boxes."""
        batch = []
        in_boxes: set[FileOffset] = set()
        edited: set[FileOffset] = set()
        for box in self._broken:
            if box.isdisjoint(edited) and (plan := self._plan(box)):
                lines = {spot[:2] for spot in plan.insertions}
                own = {spot for spot in box if spot[:2] in lines} | plan.insertions.keys()
                if own.isdisjoint(in_boxes):
                    batch.append(plan)
                    in_boxes |= box | own
                    edited |= own
        return batch

    def reject(self, plans: Iterable[Plan]) -> None:
        """Plan these boxes without the shared spots that failed, or else no more."""
        for plan in plans:
            self._barred |= plan.shared
            if not plan.shared:
                self._plans[plan.box] = None

    def _is_barred(self, shared: FileOffset | None) -> bool:
        return shared is not None and (shared in self._barred or not self.edits_shared_text)

    def _plan(self, box: Letters) -> Plan | None:
        plan = self._plans.get(box)
        if box not in self._plans or (plan and any(map(self._is_barred, plan.shared))):
            plan = self._plans[box] = self._search(box)
            if plan:
                self._planned.add(box)
        return plan

    def _search(self, box: Letters) -> Plan | None:
        distinct: dict[object, Shown] = {}
        for shown in (each.shown for each in self._places[box]):
            if shown.role in _UNEDITED:
                return None
            look = tuple((run.text, run.style.size_x) for run in shown.passage.runs)
            distinct.setdefault((shown.role, look, shown.reading and shown.reading[1:]), shown)
        views = [BreakerView(shown, self._setup) for shown in distinct.values()]
        gaps = gaps_in(views, self._uses, self._may_edit)
        found = cheapest(views, [gap for gap in gaps if not self._is_barred(gap.shared_spot)])
        if not found:
            return None
        shared = frozenset(gap.shared_spot for gap in found.values() if gap.shared_spot)
        return Plan(box, {edit.spot: edit.markup for edit in found}, shared)

    def worthwhile(self, plans: list[Plan], after: Iterable[PlacedBox]) -> list[Plan]:
        """Return all the plans if they mend their boxes and harm no other, and else fewer."""
        shifts, left, harmed = Shifts(_merged(plans)), set[Letters](), set[Letters]()
        for now in (each for each in after if each.excess):
            box = frozenset(map(shifts.before, now.letters))
            left.update(wholes := self._wholes(box))
            # A cut lets the walk carry a box further than it could before.
            is_further = not wholes and not box.isdisjoint(self._overgrown)
            if now.excess > self._least_excess(wholes, now.shown.role) and not is_further:
                harmed.add(box)
        failed = {plan.box for plan in plans if plan.box in left}
        at_spot: dict[FileOffset, set[Letters]] = defaultdict(set)
        in_line: dict[tuple[str, int], set[Letters]] = defaultdict(set)
        for plan in plans:
            for spot in plan.insertions:
                at_spot[spot].add(plan.box)
                in_line[spot[:2]].add(plan.box)
        # Each harmed box names its own culprits, so that one walk finds them all.
        dropped = set(failed)
        for box in harmed:
            suspects = {each for spot in box for each in at_spot.get(spot, ())} or {
                each for line in {spot[:2] for spot in box} for each in in_line.get(line, ())
            }
            if not suspects and not failed:
                return []
            if suspects.isdisjoint(failed):  # Otherwise the harm may go with the plan that failed.
                dropped |= suspects
        return [plan for plan in plans if plan.box not in dropped]

    def _wholes(self, box: Letters) -> set[Letters]:
        """Return the box if it was there before, and else those that it may have been cut from."""
        return {box} if box in self._places else self._uses.boxes_with(box)

    def _least_excess(self, boxes: Iterable[Letters], role: Role) -> float:
        """Take each box where it overflows most in that role."""
        places = ([it.excess for it in self._places[box] if it.shown.role is role] for box in boxes)
        return min(map(max, filter(None, places)), default=0)

    def obstacles(self) -> dict[Place, str]:
        """Return why no plan mended each fault, by the place at which `check` reports it.

        Each line of its box has the reason too, since `check` may come into a chain elsewhere.
        """
        found: dict[Place, str] = {}
        for box in self._broken:
            lines = {Place(path, line + 1) for path, line, _ in box}
            for shown in (each.shown for each in self._places[box]):
                problems = [*too_wide(shown), *too_tall(shown)]
                places = lines.union(each.place._replace(line_id=None) for each in problems)
                if problems and (new := [place for place in places if place not in found]):
                    found |= dict.fromkeys(new, self._obstacle(shown, box))
        return found

    def _obstacle(self, shown: Shown, box: Letters) -> str:
        if shown.role in _UNEDITED:
            return _UNEDITED[shown.role]
        for page in shown.pages:
            for found in _unbreakable(page):
                return found
        if any(map(self._uses.is_counted, box)):
            return Obstacle.COUNTED
        if box in self._planned:
            return Obstacle.OTHER_USES
        if shown.role is not Role.BOX:
            return f"no choice of |line| fits, and the {name_of(shown.role)} takes no |next|"
        allowed = list(map(self._uses.allowed, box))
        for cause in NoWait:
            if any(cause in each.no_wait for each in allowed):
                return cause
        if not all(map(self._may_edit, box)):
            return Obstacle.OTHER_FILE
        return Obstacle.OTHER_USES if any(it.is_shared for it in allowed) else Obstacle.NO_PLACE


def _is_overgrown(box: PlacedBox) -> bool:
    return any(type(mark) is Overgrown for _, mark in box.shown.passage.marks[-1:])


def _merged(plans: Iterable[Plan]) -> Insertions:
    return {spot: text for plan in plans for spot, text in plan.insertions.items()}


_TRIES = 4
"""At plans for a group in one round, since each takes walks. The last edits no shared text."""
_MANY_BOXES = 500
"""A group with as many gets only the first and the last try, and two walks for each."""
_WALKS = 4
"""To weed the bad plans out of one try. Two do it, unless dropping a plan spoils its neighbours."""
_TALLER = 8
"""How many times its box's height a wrapped text may have. A bound keeps the search linear."""

Extents = Mapping[int, Sequence[tuple[int, int]]]
"""By line, from one offset to another."""


class _Group(NamedTuple):
    """Starts whose walks meet, and the boxes that they show. No edit for them bears on others."""

    starts: list[Line]
    boxes: list[PlacedBox]


class Fixed(NamedTuple):
    scripts: dict[str, Script]
    """The line files that change, by path."""
    obstacles: dict[Place, str]
    """Why each overflow is left, by its place without the line id, and by its line alone."""


def fixed_scripts(
    setups: Sequence[Setup],
    on_failure: Callable[[FileError], object],
    progress: Callable[[Sequence[Any]], Iterable[Any]] = iter,
    only: Mapping[str, Extents] = {},
    starts: Set[Line] | None = None,
    *,
    wrap_rest: bool = False,
) -> Fixed:
    """Fix each line file with the others as they will be. `only` says, by path, which text.

    `starts` are the lines that show that text, if they are known.
    With `wrap_rest`, a text that cannot fit and runs far past the side is left too tall instead.
    """
    # A file in no language folder reads no other.
    groups = grouped(setups, lambda it: it.script.folder or it.script.path)
    linked = {key: LinkedFiles.around(each) for key, each in groups.items()}
    # Maps come first, so that a box is mended in its own text before the common lines are tried.
    scripts = sorted(
        (it.script for it in setups if not it.script.is_toml), key=lambda it: it.is_table
    )
    waiting = [
        _FileFixer(linked[it.folder or it.path], it.path, only.get(it.path), starts)
        for it in scripts
    ]
    fixed: dict[str, Script] = {}
    while True:
        left, before = {}, dict(fixed)
        for file in progress(waiting):
            try:
                if obstacles := file.fix(fixed):
                    left[file] = obstacles
            except FileError as error:
                on_failure(error)
        waiting = list(left)
        # What is left in one file can become fixable through a change in another.
        if fixed == before or len(setups) == 1:
            break
    for file in waiting if wrap_rest else ():
        file.only_wraps = True
        file.fix(fixed)
    return Fixed(fixed, {place: why for each in left.values() for place, why in each.items()})


def fixed_line(
    setup: Setup, line_id: int, others: Iterable[Script] = ()
) -> tuple[str, dict[Place, str]]:
    """Add breaks to one line only, which `others` may lead to. Return it, and the obstacles."""
    script, line = setup.script, setup.script.source(line_id)
    callers = (setup._replace(script=each) for each in others if script.folder)
    files, fixed = LinkedFiles([*callers, setup]), {script.path: script}
    whole_line = {line_id: [(0, len(line.text))]}
    obstacles = _FileFixer(files, script.path, whole_line, {*files.reaching([line])}).fix(fixed)
    return fixed[script.path].source(line_id).text, obstacles


def _runs_off(shown: Shown) -> bool:
    """Say whether a line is half as wide again as its box, as one that the game never breaks is."""
    return any(it.width > 1.5 * page.area.box_width for page in shown.pages for it in page.lines)


def _heightened(shown: Shown) -> Shown:
    pages = (
        it._replace(area=it.area._replace(height=it.area.height * _TALLER)) for it in shown.pages
    )
    return shown._replace(pages=list(pages))


class _FileFixer:
    def __init__(
        self, files: LinkedFiles, path: str, extents: Extents | None, starts: Set[Line] | None
    ) -> None:
        """It edits only within `extents`, and walks only from `starts`, if it has them."""
        self._files, self._path, self._extents = files, path, extents
        self._setup = files.setups[path]
        script = self._setup.script
        self._worst_case = read_config(script.settings).worst_case
        self._lines: list[str] = []
        self._shifts: list[Shifts] = []
        """Of what has been inserted since the extents were taken."""
        self._needs_all_files = starts is None and file_key(path) == COMMON.lower()
        paths = None if starts is None else {path for path, _ in starts}
        reaching = files.reaching([*map(script.source, script)], paths)
        wanted = (line for line in reaching if starts is None or line in starts)
        self._starts = sorted(wanted, key=lambda line: line[0] != path)
        """Those that may show an overflow still."""
        self.only_wraps = False

    def fix(self, fixed: dict[str, Script]) -> dict[Place, str]:
        """Return the obstacles. This file joins those that have changed so far, if it does."""
        self._files = self._files.edited(fixed)
        script = fixed.get(self._path, self._setup.script)
        self._lines = before = [script.source(line_id).text for line_id in script]
        groups, obstacles, left = self._groups(), dict[Place, str](), set[Line]()
        while groups := [group for group in groups if self._broken(group)]:
            if self._needs_all_files:
                _require_neighbours(script)
            made, mended = dict[FileOffset, str](), []
            for group in groups:
                broken = self._broken(group)
                planner = _Planner(group.boxes, broken, self._setup, self._roles_of, self._holds)
                if found := self._mended(planner, group):
                    made |= found[0]
                    mended.append(found[1])
                else:
                    obstacles |= planner.obstacles()
                    left.update(group.starts)
            if groups := mended:
                self._lines = with_insertions(self._lines, made)
                self._shifts.append(Shifts(made))
        if self._lines is not before:
            fixed[self._path] = self._with_lines(self._lines)
        self._starts = [each for each in self._starts if each in left]
        return obstacles

    def _holds(self, spot: FileOffset) -> bool:
        if spot.path != self._path or self._extents is None:
            return spot.path == self._path
        for each in reversed(self._shifts):
            spot = each.before(spot)
        return any(start <= spot.offset < end for start, end in self._extents.get(spot.line, ()))

    def _broken(self, group: _Group) -> list[PlacedBox]:
        """Return the boxes that overflow and are ours to mend."""
        return [
            box
            for box in group.boxes
            if box.excess
            and (self._extents is None or any(map(self._holds, box.letters)))
            and (not self.only_wraps or _runs_off(box.shown))
        ]

    def _mended(self, planner: _Planner, group: _Group) -> tuple[Insertions, _Group] | None:
        """Return insertions that mend some of a group's boxes, and the group after them."""
        tries, walks = (_TRIES, _WALKS) if len(group.boxes) < _MANY_BOXES else (2, 2)
        for tries_left in reversed(range(tries)):
            planner.edits_shared_text = bool(tries_left) and not self.only_wraps
            if not (plans := (batch := planner.batch())):
                break
            # Plans are dropped until those that are left, made together, mend and do no harm.
            for _ in range(walks):
                insertions = _merged(plans)
                edited = self._with_lines(with_insertions(self._lines, insertions))
                after = self._group(self._walk(group.starts, {self._path: edited}))
                if (good := planner.worthwhile(plans, after.boxes)) == plans:
                    return insertions, after
                if not (plans := good):
                    break
            planner.reject(batch)
        return None

    def _roles_of(self, line: Source) -> set[Role]:
        setup = self._files.setups.get(line.path, self._setup)
        return roles_of(line, setup.script, setup.binder)

    def _with_lines(self, lines: list[str]) -> Script:
        return with_roles_of(self._setup.script, self._setup.script.with_lines(lines))

    def _walk(self, starts: list[Line], edits: Mapping[str, Script]) -> list[Walk]:
        return list(self._files.edited(edits).walk(starts, thorough_survey(self._worst_case)))

    def _group(self, walks: Sequence[Walk]) -> _Group:
        shown = (each for walk in walks for each in walk.boxes)
        boxes = map(PlacedBox, map(_heightened, shown) if self.only_wraps else shown)
        return _Group([walk.start for walk in walks], list(boxes))

    def _groups(self) -> list[_Group]:
        walks = self._walk(self._starts, {})
        for walk in walks:
            sources = {run.span.source for it in walk.boxes for run in it.passage.runs if run.text}
            walk.named.update(each[1:3] for each in sources)
        indexes = connected([walk.named for walk in walks])
        return [self._group([walks[index] for index in each]) for each in indexes]


def _require_neighbours(script: Script) -> None:
    folder = script.folder
    names = [(script.map, folder.maps), (script.table, folder.tables)] if folder else []
    for open_file, files in names:
        for name, path in reversed(files.items()):
            try:
                open_file(name)
            except FileError:
                cause = f"{path} may use its lines and cannot be read, so it stays"
                raise FileError(cause, Place(script.path)) from None
