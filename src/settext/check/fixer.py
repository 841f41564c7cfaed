"""Adds breaks to the boxes that overflow in the game, and to nothing else.

The game's rules with `fit`'s typesetter say where. The game's rules alone then say whether it
worked: a plan for a box is kept only if the box now fits and nothing new overflows.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from settext.check.survey import Shown, Survey
from settext.check.texts import texts_of
from settext.commands.values import Role
from settext.engine.rules import FIT
from settext.engine.setup import Setup
from settext.engine.state import State
from settext.fonts.font import GAME_SPACE
from settext.fonts.segments import boundaries
from settext.layout.box import Area, Line, Run
from settext.layout.setting import Pen
from settext.markup.source import Key, Span

# The game's breaker counts a space after the last word, so `fit` has to stop that much short of
# its limit. Larger text needs more.
_MARGINS = (1, 2.5, 5)
_ROUNDS = 4
_LINE_COMMAND = re.compile(r"[|{]\s*\w*line\s*[|{,}]", re.IGNORECASE)

Spot = tuple[int, int]
"""A line of the file and an offset in it, both from 0."""
Insertions = dict[Spot, str]


class _Plan(NamedTuple):
    spots: frozenset[Spot]
    """Of every letter in the box."""
    insertions: Insertions


def fixed_lines(setup: Setup, worst_case: State, only: Key | None = None) -> list[str]:
    """Return the lines of the setup's script, which is a line file, with breaks added."""
    lines = [str(setup.script[line_id]) for line_id in setup.script]
    # Boxes that share text, through `keep` or `call`, are fixed one in each round.
    for _ in range(_ROUNDS):
        insertions = _Fixer(setup, worst_case, lines, only).insertions()
        if not insertions:
            break
        lines = _inserted(lines, insertions)
    return lines


class _Fixer:
    def __init__(self, setup: Setup, worst_case: State, lines: list[str], only: Key | None) -> None:
        self.setup, self.worst_case, self.lines, self.only = setup, worst_case, lines, only
        self._bars = cache(lambda index: [bar.start() for bar in re.finditer(r"\|", lines[index])])
        # `ignorenext` counts commands, so one more would change what it passes over.
        self._counting_commands = {
            index for index, line in enumerate(lines) if "ignorenext" in line.lower()
        }

    def insertions(self) -> Insertions:
        broken = self._overflowing({})
        kept: Insertions = {}
        left = set(broken)
        for margin in _MARGINS:
            if not left:
                break
            plans = list(self._plans(left, margin))
            still = self._overflowing(kept | _merged(plans)) if plans else left
            newly_broken = {line for line, _ in still - broken}
            for plan in plans:
                lines = {line for line, _ in plan.spots}
                if plan.spots.isdisjoint(still) and lines.isdisjoint(newly_broken):
                    kept |= plan.insertions
                    left -= plan.spots
        return kept

    def _survey(self, setup: Setup, lines: list[str]) -> Iterator[Shown]:
        setup = setup._replace(script=setup.script.with_lines(lines))
        survey = Survey(self.worst_case)
        for text in texts_of(setup.script, setup.binder, self.only):
            yield from survey.walk(text, setup)

    def _overflowing(self, insertions: Insertions) -> set[Spot]:
        """Return where the letters of boxes that still overflow stood before the insertions."""
        shifts = _Shifts(insertions)
        return {
            shifts.before(spot)
            for shown in self._survey(self.setup, _inserted(self.lines, insertions))
            if any(page.overflows for page in shown.pages)
            for spot in self._spots(shown)
        }

    def _spots(self, shown: Shown) -> Iterator[Spot]:
        for run in (run for page in shown.pages for line in page.lines for run in line.runs):
            if spot := self._spot(run.span):
                length = 1 if run.span.pinned else len(run.text)
                yield from ((spot[0], spot[1] + offset) for offset in range(length))

    def _spot(self, span: Span) -> Spot | None:
        source = span.source
        is_ours = source.path == self.setup.script.path
        return (source.line - 1, source.column - 1 + span.start) if is_ours else None

    def _plans(self, broken: set[Spot], margin: float) -> Iterator[_Plan]:
        game = self.setup.rules
        spaces = margin - (self.setup.area.language == "ja")

        def narrowed(area: Area, size: float = 1) -> Area:
            limit = min(area.width, area.box_width)
            return area._replace(width=max(limit - spaces * GAME_SPACE * size, limit / 2))

        rules = game._replace(
            break_ahead=FIT.break_ahead,
            typeset=_typeset_values_whole,
            bubble_area=lambda area: narrowed(game.bubble_area(area), 0.75),
        )
        taken: set[Spot] = set()
        planner = self.setup._replace(rules=rules, area=narrowed(self.setup.area))
        for shown in self._survey(planner, self.lines):
            spots = frozenset(self._spots(shown))
            if spots.isdisjoint(broken) or not spots.isdisjoint(taken):
                continue
            if insertions := self._breaks(shown):
                taken |= spots
                yield _Plan(spots, insertions)

    def _breaks(self, shown: Shown) -> Insertions | None:
        """Return the commands that make the game break as `fit` did, or None if none can."""
        rows = [(page, line) for page in shown.pages for line in page.lines if line.text]
        insertions: Insertions = {}
        for (page, above), (next_page, below) in pairwise(rows):
            is_new_box = next_page is not page and shown.role is Role.BOX
            last, first = above.runs[-1], below.runs[0]
            end, start = self._end(last), self._spot(first.span)
            is_same_line = end and start and end[0] == start[0] and end <= start
            between = (
                self.lines[end[0]][end[1] : start[1]] if end and start and is_same_line else ""
            )
            is_forced = bool(_LINE_COMMAND.search(between))
            if is_forced and not is_new_box:
                continue
            spot = end if is_same_line and not is_forced else start
            is_inside_value = first.span.pinned and last.span == first.span
            if (
                spot is None
                or is_inside_value
                or not (is_forced or self._is_between_words(above, below))
            ):
                return None
            if spot[0] in self._counting_commands:
                return None
            color = first.style.color if spot == start or "color" not in between.lower() else 0
            command = "|next|" + f"|color,{color}|" * bool(color) if is_new_box else "|line|"
            is_nested = bisect_left(self._bars(spot[0]), spot[1]) % 2
            insertions[spot] = command.replace("|", "{") if is_nested else command
        return insertions

    def _end(self, run: Run) -> Spot | None:
        spot = self._spot(run.span)
        return spot and (
            spot[0],
            spot[1] + len(run.text) if not run.span.pinned else self._command_end(spot),
        )

    def _command_end(self, spot: Spot) -> int:
        line = self.lines[spot[0]]
        return line.find(line[spot[1] : spot[1] + 1], spot[1] + 1) + 1

    def _is_between_words(self, above: Line, below: Line) -> bool:
        before = "".join(run.text for run in above.runs)
        return len(before) in boundaries(before + below.text, "Line", self.setup.area.language)


def _typeset_values_whole(steps: Sequence[Any], pen: Pen, area: Area) -> list[Any]:
    """Typeset as `fit` does, but never break inside an inserted value, which no file holds."""
    whole = [
        step._replace(text=step.text.replace(" ", "\u00a0"))
        if isinstance(step, Run) and step.span.pinned
        else step
        for step in steps
    ]
    return FIT.typeset(whole, pen, area)


class _Shifts:
    """Maps spots in lines with insertions back to where they were without."""

    def __init__(self, insertions: Insertions) -> None:
        self._ends: dict[int, list[int]] = defaultdict(list)
        self._added: dict[int, list[int]] = defaultdict(lambda: [0])
        for (line, offset), text in sorted(insertions.items()):
            self._added[line].append(self._added[line][-1] + len(text))
            self._ends[line].append(offset + self._added[line][-1])

    def before(self, spot: Spot) -> Spot:
        line, offset = spot
        return line, offset - self._added[line][bisect_left(self._ends[line], offset + 1)]


def _merged(plans: Iterable[_Plan]) -> Insertions:
    return {spot: text for plan in plans for spot, text in plan.insertions.items()}


def _inserted(lines: list[str], insertions: Insertions) -> list[str]:
    by_line: dict[int, list[int]] = defaultdict(list)
    for line, offset in sorted(insertions):
        by_line[line].append(offset)
    result = list(lines)
    for line, offsets in by_line.items():
        text = lines[line]
        pieces = (
            insertions[line, start] + text[start:end]
            for start, end in pairwise([*offsets, len(text)])
        )
        result[line] = text[: offsets[0]] + "".join(pieces)
    return result
