"""Fixes files in rounds, until a round finds nothing to do. So a second run changes nothing.

A plan for a box is only a proposal. It is kept if, under the game's own rules, the box now fits
and no other box is worse for it. A file is walked whole once; after that, only the groups of lines
that lead to each other and have a box that overflows.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from settext.bugfables.tables import name_of
from settext.bugfables.typesetter import advances
from settext.check.checker import read_config
from settext.check.fix.breaker_view import BreakerView
from settext.check.fix.search import cheapest, gaps_in
from settext.check.fix.uses import (
    EditScope,
    Extents,
    FileOffset,
    Insertions,
    PlacedBox,
    Shifts,
    Uses,
    letter_spots,
    with_insertions,
)
from settext.check.rules.display import too_tall, too_wide
from settext.check.survey import Shown, Survey
from settext.check.walker import Overgrown
from settext.core.errors import FileError
from settext.core.source import Key, Place, Source
from settext.fonts.font import boundaries
from settext.layout.box import Box
from settext.markup.setup import Setup
from settext.markup.values import Role
from settext.script.links import link_graph, roles_of, with_roles_of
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


Letters = frozenset[FileOffset]

_UNEDITED = {Role.LABEL: Obstacle.OPTION, Role.QUEST: Obstacle.QUEST}


class Plan(NamedTuple):
    box: Letters
    insertions: Insertions
    shared: frozenset[FileOffset]
    """Those of its spots that other boxes show too."""


class FixPlanner:
    """Plans for the boxes of one round, each only when its plan could be used."""

    def __init__(
        self,
        before: "BoxesBefore",
        uses: Uses,
        setup: Setup,
        may_edit: Callable[[FileOffset], bool],
    ) -> None:
        self._before, self._uses, self._setup, self._may_edit = before, uses, setup, may_edit
        self._plans: dict[Letters, Plan | None] = {}
        self._barred: set[FileOffset] = set()
        self._planned: set[Letters] = set()

    def batch(self) -> list[Plan]:
        """Return plans that cannot touch each other's boxes."""
        batch = []
        in_boxes: set[FileOffset] = set()
        edited: set[FileOffset] = set()
        for box in self._before.overflowing:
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

    def bar_shared_text(self) -> None:
        self._barred |= self._uses.shared

    def obstacles(self) -> dict[Place, str]:
        """Return why no plan mended each fault, by the place at which `check` reports it.

        Each line of its box has the reason too, since `check` may come into a chain elsewhere.
        """
        found: dict[Place, str] = {}
        for box in self._before.overflowing:
            lines = {Place(path, line + 1) for path, line, _ in box}
            for use in self._before.places[box]:
                problems = [*too_wide(use.shown), *too_tall(use.shown)]
                places = lines.union(each.place._replace(line_id=None) for each in problems)
                if problems and (new := [place for place in places if place not in found]):
                    found |= dict.fromkeys(new, self._obstacle(use))
        return found

    def _obstacle(self, box: PlacedBox) -> str:
        role, uses = box.shown.role, self._uses
        if role in _UNEDITED:
            return _UNEDITED[role]
        for page in box.shown.pages:
            for found in _unbreakable(page):
                return found
        if any(map(uses.is_counted, box.letters)):
            return Obstacle.COUNTED
        if box.letters in self._planned:
            return Obstacle.OTHER_USES
        if role is not Role.BOX:
            return f"no choice of |line| fits, and the {name_of(role)} takes no |next|"
        for cause, spots in uses.without_wait.items():
            if not box.letters.isdisjoint(spots):
                return cause
        if not all(map(self._may_edit, box.letters)):
            return Obstacle.OTHER_FILE
        return Obstacle.NO_PLACE if box.letters.isdisjoint(uses.shared) else Obstacle.OTHER_USES

    def _plan(self, box: Letters) -> Plan | None:
        plan = self._plans.get(box)
        if box not in self._plans or (plan and plan.shared & self._barred):
            plan = self._plans[box] = self._search(box)
            if plan:
                self._planned.add(box)
        return plan

    def _search(self, box: Letters) -> Plan | None:
        distinct: dict[object, Shown] = {}
        for shown, _, _ in self._before.places[box]:
            if shown.role in _UNEDITED:
                return None
            look = tuple((run.text, run.style.size_x) for run in shown.passage.runs)
            distinct.setdefault((shown.role, look, shown.reading and shown.reading[1:]), shown)
        views = [
            BreakerView(shown, self._setup.for_text(shown.text) if shown.text else self._setup)
            for shown in distinct.values()
        ]
        gaps = gaps_in(views, self._uses, self._may_edit)
        found = cheapest(views, [gap for gap in gaps if gap.shared_spot not in self._barred])
        if not found:
            return None
        shared = frozenset(gap.shared_spot for gap in found.values() if gap.shared_spot)
        return Plan(box, {edit.spot: edit.markup for edit in found}, shared)


def excess(shown: Shown) -> float:
    """Return how far a box overflows in all."""
    return sum(
        page.excess_width(line) + page.excess_height(line)
        for page in shown.pages
        for line in page.lines
    )


class BoxesBefore:
    """The boxes as they are without the plans."""

    def __init__(self, uses: Iterable[PlacedBox], is_ours: Callable[[Letters], bool]) -> None:
        """`is_ours` says which boxes are to be mended."""
        self.places: dict[Letters, list[PlacedBox]] = defaultdict(list)
        for use in uses:
            self.places[use.letters].append(use)
        self._excess: dict[Letters, dict[Role, float]] = defaultdict(dict)
        self._holding: dict[FileOffset, list[Letters]] = defaultdict(list)
        self._overgrown: set[FileOffset] = set()
        for box, places in self.places.items():
            by_role = self._excess[box]
            for shown, _, _ in places:
                by_role[shown.role] = max(by_role.get(shown.role, 0), excess(shown))
                if any(type(mark) is Overgrown for _, mark in shown.passage.marks[-1:]):
                    self._overgrown |= box
            for spot in box:
                self._holding[spot].append(box)
        self.overflowing = [
            box for box, by_role in self._excess.items() if any(by_role.values()) and is_ours(box)
        ]

    def worthwhile(self, plans: list[Plan], after: Iterable[Shown]) -> list[Plan]:
        """Return all the plans if they mend their boxes and harm no other, and else fewer."""
        overflows = list(self._judge(after, merged(plans)))
        left = {whole for box, _ in overflows for whole in self._wholes(box)}
        failed = {plan.box for plan in plans if plan.box in left}
        at_spot: dict[FileOffset, set[Letters]] = defaultdict(set)
        in_line: dict[tuple[str, int], set[Letters]] = defaultdict(set)
        for plan in plans:
            for spot in plan.insertions:
                at_spot[spot].add(plan.box)
                in_line[spot[:2]].add(plan.box)
        # Each harmed box names its own culprits, so that one walk finds them all.
        blamed: set[Letters] = set()
        for box in {box for box, is_worse in overflows if is_worse}:
            suspects = {each for spot in box for each in at_spot.get(spot, ())} or {
                each for line in {spot[:2] for spot in box} for each in in_line.get(line, ())
            }
            if not suspects and not failed:
                return []
            if suspects.isdisjoint(failed):  # Otherwise the harm may go with the plan that failed.
                blamed |= suspects
        dropped = failed | blamed
        return [plan for plan in plans if plan.box not in dropped]

    def _judge(self, after: Iterable[Shown], made: Insertions) -> Iterator[tuple[Letters, bool]]:
        """Yield each box that overflows after some insertions, and whether they made it worse."""
        shifts = Shifts(made)
        for shown in after:
            if now := excess(shown):
                box = frozenset(map(shifts.before, letter_spots(shown.passage.runs).values()))
                wholes = [self._excess[whole].get(shown.role) for whole in self._wholes(box)]
                known = [each for each in wholes if each is not None]
                # A cut lets the walk carry a box further than it could before.
                is_further = not wholes and not box.isdisjoint(self._overgrown)
                yield box, now > min(known, default=0) and not is_further

    def _wholes(self, box: Letters) -> list[Letters]:
        """Return the box if it was there before, and else those that it may have been cut from."""
        if box in self._excess:
            return [box]
        holders = min((self._holding.get(spot, []) for spot in box), key=len, default=[])
        return [whole for whole in holders if box <= whole]


def merged(plans: Iterable[Plan]) -> Insertions:
    return {spot: text for plan in plans for spot, text in plan.insertions.items()}


_LESSER_ARRIVALS = 32
"""Many, so that a box which overflows anyway hides none that an edit would harm."""
_TRIES = 4
"""At plans for a group in one round, since each takes walks. The last edits no shared text."""
_MANY_BOXES = 500
"""A group with as many gets only the first and the last try, and two walks for each."""
_WALKS = 4
"""To weed the bad plans out of one try. Two do it, unless dropping a plan spoils its neighbours."""
_TALLER = 8
"""How many times its box's height a wrapped text may have. A bound keeps the search linear."""


_Scripts = dict[str, Script]
_Start = tuple[str, Key]
"""The path and id of a line at which play may begin."""


class _Group(NamedTuple):
    """Starts whose walks meet, and the boxes that they show. No edit for them bears on others."""

    starts: list[_Start]
    boxes: list[Shown]


class Fixed(NamedTuple):
    scripts: _Scripts
    """The line files that change, by path."""
    obstacles: dict[Place, str]
    """Why each overflow is left, by its place without the line id, and by its line alone."""
    left: int
    """How many those overflows are."""


def fixed_scripts(
    setups: Sequence[Setup],
    on_failure: Callable[[FileError], object],
    progress: Callable[[Sequence[Setup]], Iterable[Setup]] = iter,
    only: Mapping[str, Extents] | None = None,
    starts: Collection[_Start] | None = None,
    *,
    wrap_rest: bool = False,
) -> Fixed:
    """Fix each line file with the others as they will be. `only` says, by path, which text.

    `starts` are the paths and ids of the lines that show that text, if they are known.
    With `wrap_rest`, a text that cannot fit and runs far past the side is left too tall instead.
    """
    scopes = {path: EditScope(path, extents) for path, extents in (only or {}).items()}
    left: dict[str, set[Place]] = {}
    fixed: _Scripts = {}
    obstacles: dict[Place, str] = {}
    # Maps come first, so that a box is mended in its own text before the common lines are tried.
    line_files = (setup for setup in setups if not setup.script.is_toml)
    waiting = sorted(line_files, key=lambda setup: setup.script.is_table)
    while True:
        unsettled, changed = [], False
        for setup in progress(waiting):
            path = setup.script.path
            file = _FileFixer(setup, fixed, scopes.get(path))
            try:
                changed |= file.fix(starts)
            except FileError as error:
                on_failure(error)
                continue
            obstacles |= file.obstacles
            scopes[path] = file.scope
            left[path] = {place for place in file.obstacles if place.column}
            unsettled += [setup] * bool(file.obstacles)
        # What is left in one file can become fixable through a change in another.
        if not changed or len(setups) == 1:
            break
        waiting = unsettled
    for setup in unsettled if wrap_rest else ():
        _FileFixer(setup, fixed, scopes[setup.script.path], only_wraps=True).fix(starts)
    return Fixed(fixed, obstacles, len(set().union(*left.values())))


def fixed_line(
    setup: Setup, line_id: int, starts: Collection[_Start] | None = None
) -> tuple[str, dict[Place, str]]:
    """Add breaks to one line of the setup's script only. Return it, and the obstacles.

    `starts` are the paths and ids from which play can reach it. Without them, all are tried.
    """
    whole_line = {line_id: [(0, len(setup.script.source(line_id).text))]}
    file = _FileFixer(setup, {}, EditScope(setup.script.path, whole_line))
    file.fix(starts)
    return file.lines[line_id], file.obstacles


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
        self, setup: Setup, fixed: _Scripts, scope: EditScope | None, only_wraps: bool = False
    ) -> None:
        """`fixed` has the files that have changed so far. This one joins them if it does."""
        self._path = setup.script.path
        setup = setup._replace(script=fixed.get(self._path, setup.script))
        self._setup, self._fixed, self._only_wraps = setup, fixed, only_wraps
        self.scope = scope or EditScope(self._path)
        self._worst_case = read_config(setup.script.settings).worst_case
        self.lines = [setup.script.source(line_id).text for line_id in setup.script]
        self._scripts = {self._path: setup.script}
        self._unreadable: Place | None = None
        self.obstacles: dict[Place, str] = {}
        setup.script.table(COMMON)  # Opened now, so that its fixed form can take its place.

    def fix(self, wanted: Collection[_Start] | None = None) -> bool:
        """Return whether anything changed."""
        starts = [(self._path, line_id) for line_id in self._setup.script]
        starts += self._callers(None if wanted is None else {path for path, _ in wanted})
        groups = self._groups([each for each in starts if wanted is None or each in wanted])
        before = self.lines
        while groups := [group for group in groups if any(map(self._is_broken, group.boxes))]:
            if self._unreadable and file_key(self._path) == COMMON.lower():
                cause = f"{self._unreadable.path} may use its lines and cannot be read, so it stays"
                raise FileError(cause, Place(self._path))
            rounds = [self._round(group) for group in groups]
            if made := {spot: text for each in rounds if each for spot, text in each[0].items()}:
                self.lines = with_insertions(self.lines, made)
                self.scope = self.scope.after(made)
            groups = [each[1] for each in rounds if each]
        if self.lines is not before:
            script = self._setup.script
            self._fixed[self._path] = with_roles_of(script, script.with_lines(self.lines))
        return self.lines is not before

    def _is_broken(self, shown: Shown) -> bool:
        is_whole = self.scope.extents is None
        return bool(excess(shown)) and (is_whole or self._is_ours(PlacedBox.of(shown).letters))

    def _is_ours(self, letters: Letters) -> bool:
        return self.scope.extents is None or any(map(self.scope.holds, letters))

    def _round(self, group: _Group) -> tuple[Insertions, _Group] | None:
        """Return insertions that mend some of a group's boxes, and the group after them."""
        boxes = [PlacedBox.of(shown) for shown in group.boxes]
        wanted = {use.letters for use in boxes if not self._only_wraps or _runs_off(use.shown)}
        before = BoxesBefore(boxes, lambda letters: letters in wanted and self._is_ours(letters))
        uses = Uses(boxes, self._roles_of, frozenset().union(*before.overflowing))
        planner = FixPlanner(before, uses, self._setup, self.scope.holds)
        for tries_left in reversed(range(_TRIES if len(boxes) < _MANY_BOXES else 2)):
            if not tries_left or self._only_wraps:
                planner.bar_shared_text()
            batch = planner.batch()
            if not batch:
                break
            if mended := self._verified(batch, group, before):
                return mended
            planner.reject(batch)
        self.obstacles |= planner.obstacles()
        return None

    def _verified(
        self, plans: list[Plan], group: _Group, before: BoxesBefore
    ) -> tuple[Insertions, _Group] | None:
        """Drop plans until those that are left, made together, mend their boxes and harm none."""
        for _ in range(_WALKS if len(group.boxes) < _MANY_BOXES else 2):
            insertions = merged(plans)
            walks = self._walk(group.starts, with_insertions(self.lines, insertions))
            after = [shown for _, boxes, _ in walks for shown in boxes]
            good = before.worthwhile(plans, after)
            if len(good) == len(plans):
                return insertions, _Group(group.starts, after)
            if not (plans := good):
                break
        return None

    def _roles_of(self, line: Source) -> set[Role]:
        return roles_of(line, self._scripts.get(line.path, self._setup.script), self._setup.binder)

    def _groups(self, starts: list[_Start]) -> list[_Group]:
        walks = list(self._walk(starts, self.lines))
        leaders = list(range(len(walks)))

        def leader(index: int) -> int:
            while leaders[index] != index:
                leaders[index] = leaders[leaders[index]]
                index = leaders[index]
            return index

        first_in: dict[tuple[str, int], int] = {}
        for index, (_, _, lines) in enumerate(walks):
            for line in lines:
                leaders[leader(index)] = leader(first_in.setdefault(line, index))
        groups: dict[int, _Group] = defaultdict(lambda: _Group([], []))
        for index, (start, boxes, _) in enumerate(walks):
            groups[leader(index)].starts.append(start)
            groups[leader(index)].boxes.extend(boxes)
        return list(groups.values())

    def _walk(
        self, starts: list[_Start], lines: list[str]
    ) -> Iterator[tuple[_Start, list[Shown], set[tuple[str, int]]]]:
        """Yield the boxes that each start shows, and the lines that it reaches."""
        edited = self._setup.script.with_lines(lines).beside(self._fixed)
        scripts = {self._path: with_roles_of(self._setup.script, edited)}
        survey = Survey(self._worst_case, _LESSER_ARRIVALS, goes_back=False)
        for path, line_id in starts:
            if path not in scripts:
                caller = self._scripts[path]
                beside = caller.beside({**self._fixed, self._path: edited})
                scripts[path] = with_roles_of(caller, beside)
            setup = self._setup._replace(script=scripts[path])
            reached = survey.walks.reached = {(path, setup.script.source(line_id).line)}
            boxes = list(survey.walk_line(line_id, setup))
            boxes = list(map(_heightened, boxes)) if self._only_wraps else boxes
            for shown in boxes:
                reached.update(run.span.source[1:3] for run in shown.passage.runs if run.text)
            yield (path, line_id), boxes, reached

    def _callers(self, paths: Collection[str] | None) -> Iterator[_Start]:
        """Yield the lines of the folder's other files that lead to this one."""
        script = self._setup.script
        folder = script.folder
        names = [(script.table, folder.tables), (script.map, folder.maps)] if folder else []
        for open_file, files in names:
            for name in (it for it in files if paths is None or str(files[it]) in paths):
                try:
                    other = open_file(name)
                except FileError as error:
                    self._unreadable = error.place
                    continue
                if other and other.path != script.path:
                    other = self._scripts[other.path] = self._fixed.get(other.path, other)
                    graph = link_graph(other, self._setup.binder)
                    ours = (it.target for it in graph.links if it.target.path == script.path)
                    for line in graph.reaching(ours):
                        if line.path == other.path:
                            yield other.path, other.id_of(line)
