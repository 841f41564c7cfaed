"""Says why a box that overflows was left as it is."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import pairwise

from settext.check.fix.edits import Spot
from settext.check.fix.uses import NoWait, Use, Uses
from settext.commands.values import Role
from settext.engine.rooms import name_of
from settext.fonts.segments import boundaries
from settext.layout.box import Box
from settext.layout.game_setter import advances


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


_NO_WAIT = {
    NoWait.TIMER: "it needs |next|, and runs on a timer",
    NoWait.UNSKIPPABLE: "it needs |next|, and |noskip| times it",
    NoWait.NO_BOX: "it needs |next|, and its text is also an option or a bubble",
    NoWait.COLOR: "it needs |next|, which would change the colour for another use of the same text",
}


def obstacle(box: Use, uses: Uses, had_plan: bool, may_edit: Callable[[Spot], bool]) -> str:
    role = box.shown.role
    if role is Role.LABEL:
        return Obstacle.OPTION
    if role is Role.QUEST:
        return Obstacle.QUEST
    for page in box.shown.pages:
        for found in _unbreakable(page):
            return found
    if any(map(uses.is_counted, box.letters)):
        return Obstacle.COUNTED
    if had_plan:
        return Obstacle.OTHER_USES
    if role is not Role.BOX:
        return f"no choice of |line| fits, and the {name_of(role)} takes no |next|"
    barred = {uses.why_no_wait(spot) for spot in box.letters}
    for cause, words in _NO_WAIT.items():
        if cause in barred:
            return words
    if not all(map(may_edit, box.letters)):
        return Obstacle.OTHER_FILE
    return Obstacle.NO_PLACE if box.letters.isdisjoint(uses.shared) else Obstacle.OTHER_USES


def _unbreakable(box: Box) -> Iterator[Obstacle]:
    """Yield what is wider than the box by itself."""
    area = box.area
    for line in filter(box.excess_width, box.lines):
        widths: list[float] = []
        for run in line.runs:
            letters = advances(run, area.font, area.slot)
            widths += letters
            if run.span.pinned and sum(letters[: len(run.text.rstrip())]) > area.box_width:
                yield Obstacle.VALUE
        text = "".join(run.text for run in line.runs)
        for start, end in pairwise([0, *boundaries(text, "Line", area.language)]):
            if sum(widths[start : start + len(text[start:end].rstrip())]) > area.box_width:
                yield Obstacle.WORD
