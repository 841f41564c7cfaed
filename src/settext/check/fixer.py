"""Adds breaks to the boxes that overflow in the game, and to nothing else.

The game's rules with `fit`'s typesetter say where. The game's rules alone then say whether it
worked: a plan for a box is kept only if the box now fits and nothing new overflows.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from settext.check.survey import Shown, Survey
from settext.commands.values import Role
from settext.engine.rules import FIT
from settext.engine.setup import Setup
from settext.engine.state import State
from settext.fonts.font import GAME_SPACE
from settext.fonts.segments import boundaries
from settext.layout.box import Area, Line, Run
from settext.layout.setting import Pen
from settext.markup.errors import FileError
from settext.markup.source import Key, Span
from settext.script.script import COMMON, Script
from settext.script.texts import ScriptText, file_key, texts_of

# How many spaces short of the wrap limit to plan, in the order tried. The game's breaker counts a
# space after the last word, and larger text needs more. None is the whole box, which serves where
# the breaker does not see the text.
_MARGINS = (1, 2.5, 5, None)
_ROUNDS = 4
_SHARES_BOX = re.compile(r"\|\s*call\s*,\s*-|,\s*-\d+\s*,keep", re.IGNORECASE)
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
        was_outside = frozenset[Spot]().union(*broken)
        kept: Insertions = {}
        mended: set[Spot] = set()
        for margin in _MARGINS:
            plans = list(self._plans(broken, margin)) if broken else []
            still = self._overflowing(kept | _merged(plans)) if plans else set()
            newly_broken = {line for box in still for line, _ in box - was_outside}
            by_first_spot = defaultdict(list)
            for box in still:
                by_first_spot[min(box)].append(box)
            for spots, insertions in plans:
                is_mended = not any(
                    box <= spots for spot in spots for box in by_first_spot.get(spot, ())
                )
                if is_mended and newly_broken.isdisjoint(line for line, _ in spots):
                    kept |= insertions
                    mended |= spots
            broken = {box for box in broken if box.isdisjoint(mended)}
        return kept

    def _survey(self, setup: Setup, lines: list[str]) -> Iterator[Shown]:
        script = setup.script.with_lines(lines)
        survey = Survey(self.worst_case)
        for text in texts_of(script, setup.binder, self.only):
            yield from survey.walk(text, setup._replace(script=script))
        for caller, text in self._callers:
            yield from survey.walk(
                text, setup._replace(script=caller.beside({script.path: script}))
            )

    @cached_property
    def _callers(self) -> list[tuple[Script, ScriptText]]:
        """The lines of maps that put common lines into their own boxes, if this is that file."""
        script, callers = self.setup.script, []
        if (
            self.only is None
            and script.folder
            and script.is_table
            and file_key(script.path) == COMMON.lower()
        ):
            for name in script.folder.maps:
                with suppress(FileError):
                    each = script.map(name)
                    callers += [
                        (each, text)
                        for line_id in each
                        if _SHARES_BOX.search(each[line_id])
                        for text in texts_of(each, self.setup.binder, line_id)
                    ]
        return callers

    def _overflowing(self, insertions: Insertions) -> set[frozenset[Spot]]:
        """Return the boxes that still overflow, as where their letters stood without insertions."""
        shifts = _Shifts(insertions)
        surveyed = self._survey(self.setup, _inserted(self.lines, insertions))
        boxes = (shown for shown in surveyed if any(page.overflows for page in shown.pages))
        return {frozenset(map(shifts.before, self._spots(shown))) for shown in boxes} - {
            frozenset()
        }

    def _spots(self, shown: Shown) -> Iterator[Spot]:
        for run in (run for page in shown.pages for line in page.lines for run in line.runs):
            if spot := self._spot(run.span):
                inked = (offset for offset, letter in enumerate(run.text) if not letter.isspace())
                yield from ((spot[0], spot[1] + offset * (not run.span.pinned)) for offset in inked)

    def _spot(self, span: Span) -> Spot | None:
        source = span.source
        is_ours = source.path == self.setup.script.path
        return (source.line - 1, source.column - 1 + span.start) if is_ours else None

    def _plans(self, broken: set[frozenset[Spot]], margin: float | None) -> Iterator[_Plan]:
        game = self.setup.rules

        def narrowed(area: Area, size: float = 1) -> Area:
            if margin is None:
                return area._replace(width=area.box_width)
            spaces = margin - (area.language == "ja")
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
            if spots not in broken or not spots.isdisjoint(taken):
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
