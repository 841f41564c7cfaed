"""Finds the breaks that make a box fit, by the game's rules with `fit`'s typesetter."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from settext.check.fix.edits import Insertions, Spot, letter_spots, spot_of
from settext.check.fix.uses import Uses
from settext.check.survey import Shown
from settext.commands.values import Role
from settext.engine.setup import Setup
from settext.fonts.font import GAME_SPACE
from settext.fonts.segments import boundaries
from settext.layout.box import Area, Box, Line
from settext.layout.fit_setter import FIT_SETTER
from settext.layout.passage import Passage, Run

# How many spaces short of the wrap limit to plan, in the order tried. The game's breaker counts a
# space after the last word, and larger text needs more. None is the whole box, which serves where
# the breaker does not see the text.
MARGINS = (1, 2.5, 5, None)


def planning_setup(setup: Setup, margin: float | None) -> Setup:
    def lay_out(passage: Passage, area: Area, shown: Sequence[Box]) -> list[Box]:
        width = area.box_width
        if margin is not None:
            size = passage.runs[0].style.size_x if passage.runs else 1
            spaces = (margin - (area.language == "ja")) * (0.75 if size == 0.75 else 1)
            limit = min(area.width, area.box_width)
            width = max(limit - spaces * GAME_SPACE, limit / 2)
        return _typeset_values_whole(passage, area._replace(width=width, breaking="greedy"))

    area = setup.area._replace(typesetter=setup.area.typesetter._replace(lay_out=lay_out))
    return setup._replace(rules=setup.rules._replace(breaks_ahead=False), area=area)


class Planner:
    def __init__(self, path: str, lines: list[str], uses: Uses) -> None:
        self._path, self._lines, self._uses = path, lines, uses
        self._bars = cache(lambda index: [bar.start() for bar in re.finditer(r"\|", lines[index])])

    def breaks(self, shown: Shown) -> Insertions | None:
        """Return the commands that make the game break as `fit` did, or None if none can."""
        rows = [(page, line) for page in shown.pages for line in page.lines if line.text]
        insertions: Insertions = {}
        for (page, above), (next_page, below) in pairwise(rows):
            last, first = above.runs[-1], below.runs[0]
            end, start = self._end(last), spot_of(first.span)
            is_same_line = end[:2] == start[:2] and end <= start and end.path == self._path
            is_forced = "\n" in below.passage.content[above.end : below.start]
            is_new_box = next_page is not page and shown.role is Role.BOX
            if is_forced and not is_new_box:
                continue
            is_inside_value = first.span.pinned and last.span == first.span
            if is_inside_value or not (is_forced or _is_between_words(above, below, page.area)):
                return None
            sides = [(end, [*letter_spots(above.runs)][-1], False)] * (not is_forced)
            sides.insert(is_same_line, (start, next(letter_spots(below.runs)), True))
            for spot, letter, before in sides:
                if command := self._command(spot, letter, before, is_new_box):
                    insertions[spot] = command
                    break
            else:
                return None
        return insertions

    def _command(self, spot: Spot, letter: Spot, before: bool, is_new_box: bool) -> str | None:
        # `ignorenext` counts commands, so one more would change what it passes over.
        if spot.path != self._path or "ignorenext" in self._lines[spot.line].lower():
            return None
        if not self._uses.allows_line(letter, before=before):
            return None
        command = "|line|"
        if is_new_box:
            color = self._uses.color_after_next(letter, before=before)
            if color is None:
                return None
            is_replaced = self._lines[spot.line].startswith("|color,", spot.offset)
            command = "|next|" + f"|color,{color}|" * bool(color and not is_replaced)
        is_nested = bisect_left(self._bars(spot.line), spot.offset) % 2
        return command.replace("|", "{") if is_nested else command

    def _end(self, run: Run) -> Spot:
        spot = spot_of(run.span)
        if not run.span.pinned or spot.path != self._path:
            return spot._replace(offset=spot.offset + len(run.text))
        line = self._lines[spot.line]
        closing_bar = line.find(line[spot.offset : spot.offset + 1], spot.offset + 1)
        return spot._replace(offset=closing_bar + 1)


def _is_between_words(above: Line, below: Line, area: Area) -> bool:
    before = "".join(run.text for run in above.runs)
    return len(before) in boundaries(before + below.text, "Line", area.language)


def _typeset_values_whole(passage: Passage, area: Area) -> list[Box]:
    """Typeset as `fit` does, but never break inside an inserted value, which no file holds."""
    whole = (
        run._replace(text=run.text.replace(" ", "\u00a0")) if run.span.pinned else run
        for run in passage.runs
    )
    return FIT_SETTER.lay_out(Passage.of(*whole), area, ())
