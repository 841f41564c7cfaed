"""Plans the edits for the boxes that overflow, and judges what they did."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from settext.bugfables.text_areas import name_of
from settext.bugfables.typesetter import advances
from settext.check.fix.breaker_view import BreakerView
from settext.check.fix.edits import FileOffset, Insertions, Shifts, letter_spots
from settext.check.fix.search import cheapest, gaps_in
from settext.check.fix.uses import PlacedBox, Uses
from settext.check.rules.display import too_tall, too_wide
from settext.check.survey import Shown
from settext.check.walker import Overgrown
from settext.core.source import Place
from settext.fonts.segments import boundaries
from settext.layout.box import Box
from settext.markup.values import Role
from settext.runtime.setup import Setup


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
