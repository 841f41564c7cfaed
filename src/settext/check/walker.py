"""Guides the interpreter down both sides of every check, and stops it where it has been before."""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from itertools import takewhile
from typing import Any, NamedTuple

from settext.check.arrivals import Arrivals, Fill
from settext.commands.values import LineRef, Role, Variable
from settext.engine.interpreter.loop import HANDLERS
from settext.engine.interpreter.reader import Reader
from settext.engine.interpreter.stage import Guide, Handler, Stage
from settext.engine.interpreter.writer import Draft, Writer
from settext.engine.state import Change, Pending
from settext.layout.box import Area, Box
from settext.layout.game_setter import Pen
from settext.markup.errors import NotAtHandError, RunawayError, SetTextError
from settext.markup.source import Key, Place, Source
from settext.markup.tokens import Token

MOST_CARRIED = 1000
"""Runs and marks that a box takes along to another line."""


class Unchanging(Pending):
    """Keeps the worst cases, whatever the script sets."""

    def apply(self, change: Change) -> None:
        pass


class Entered(NamedTuple):
    """A mark that says which line the text goes on in."""

    line: Source


class Walks:
    """What all the walkers of one survey share."""

    def __init__(self, lesser_arrivals: int) -> None:
        self.arrivals = Arrivals(lesser_arrivals)
        self.waiting: list[tuple[Walker, object]] = []
        """Those that have yet to run, each with its answer to the prompt that it stands at."""
        self.faults: list[SetTextError] = []
        self.tokens: dict[tuple[str, LineRef], list[Token]] = {}
        self.jumps: dict[Place, tuple[Place, Place]] = {}
        """For each line that always goes on to another: that line, and the command that says so."""
        self.called: set[tuple[object, ...]] = set()
        """The file and line of each string that another one inserts."""


def _nothing(stage: Stage, **arguments: Any) -> None:
    pass


def _noskip(stage: Stage) -> None:
    assert isinstance(stage.guide, Walker)
    stage.guide.is_unskippable = True
    HANDLERS["noskip"](stage)


class Walker(Guide):
    """One way through a script."""

    # The first two depend on an item or book that was picked. The books are checked in their table.
    handlers: Mapping[str, Handler] = {
        "lore": _nothing,
        "removeitemat": _nothing,
        "noskip": _noskip,
    }

    def __init__(self, walks: Walks, stage: Stage, area: Area, route: Hashable) -> None:
        self.walks, self.stage, self.area, self.route = walks, stage, area, route
        stage.guide = self
        self.unshown = stage.writer.draft
        """The first passage that has not been handed to the rules."""
        self.running: Place | None = None
        """The line being run, as long as no check or prompt has come since it was entered."""
        self.stopped_at: Source | None = None
        """The line that was not entered, if the box would have gone on there."""
        self.first_box: tuple[Box, str] | None = None
        """With its history entry: a box that the player can go back to if another follows."""
        self.is_locked = self.is_unskippable = self.began_unskippable = False
        self._overgrown: Draft | None = None

    def attempt(self, action: Callable[[Stage], object]) -> bool:
        """Return whether it went without a fault."""
        try:
            action(self.stage)
        except NotAtHandError:
            return False
        except SetTextError as fault:
            self.walks.faults.append(fault.at(self.stage.token.span.place))
            if isinstance(fault, RunawayError):  # What it wrote is no box of the author's.
                self.unshown = self.stage.writer.draft = Draft()
            return False
        return True

    def fork(self) -> "Walker":
        """Return a walker with a copy of this one's box, and nothing left to run."""
        ours, other = self.stage, copy(self)
        draft = Draft() if self._fill() is None else Draft.of(ours.writer.draft.passage())
        writer = Writer(ours.writer.style, ours.writer.look, draft)
        writer.unread = ours.writer.unread
        stage = Stage(ours.setup, ours.role, ours.state, Reader([]), writer, copy(ours.memory))
        stage.guide, stage.token, stage.call, stage.stop = other, ours.token, ours.call, ours.stop
        stage.history = ours.history.latest()
        other.stage, other.unshown, other.began_unskippable = stage, draft, self.is_unskippable
        return other

    def _fill(self) -> Fill | None:
        """Return how full the box is, or None if there is no use in carrying its text on."""
        draft, area = self.stage.writer.draft, self.area
        if not area.typesetter.can_overflow or draft is self._overgrown:
            return None
        pen = Pen(draft.passage(), area)
        letters = sum(
            len(run.text.replace(" ", "")) * (2 if run.style.shadow else 1)
            for run in draft.runs
            if not run.feed
        )
        overflows = Box(tuple(pen.lines), area).overflows
        fill = Fill(pen.top / area.height, pen.x / area.box_width, letters, overflows)
        if fill.is_overgrown or len(draft.runs) + len(draft.marks) > MOST_CARRIED:
            self._overgrown = draft
            return None
        return fill

    # What the interpreter asks of its guide.

    def value(self, stage: Stage, variable: Variable) -> Key:
        # Only text needs the worst case. As an id or a divisor, 1 is sure to be valid.
        return super().value(stage, variable) if stage.call.spec.action == "currency" else 1

    def line(self, stage: Stage, line: LineRef) -> list[Token]:
        known, key = self.walks.tokens, (stage.setup.script.path, line)
        if key not in known:
            known[key] = super().line(stage, line)
            if line.role is Role.CALL:
                self.walks.called.add(stage.setup.script.target(line).place()[:2])
        return known[key]

    def branch(self, stage: Stage, taken: bool, action: Callable[[Stage], None]) -> bool:
        self.running = None
        other = self.fork()
        # An action that stays in the line, as `breakflag` does, changes no box.
        if other.attempt(action) and (other.stage.reader.tokens or other.stopped_at):
            self.walks.waiting.append((other, None))
        return False

    def enters(self, stage: Stage, tokens: list[Token], clear: bool) -> bool:
        target = next((token.span.source for token in tokens if not token.span.pinned), None)
        if target and self.running:
            self.walks.jumps[self.running] = target.place(), stage.token.span.place
        self.running = target and target.place()
        # `goto` and others add commands of their own to a line.
        added = takewhile(lambda token: token.span.source is not target, reversed(tokens))
        if target and not self.admits(target, tuple(token.text for token in added), clear):
            self.stopped_at = None if clear else target
            return False
        stage.reader.commands = stage.reader.characters = 0
        return True

    def admits(self, target: Source, added: tuple[str, ...], clear: bool) -> bool:
        writer, memory = self.stage.writer, self.stage.memory
        fill = Fill() if clear else self._fill()
        condition = (
            added,
            writer.style._replace(color=0 if clear else writer.style.color, seconds_per_letter=0),
            (self.stage.role, memory.wrap_limit, memory.size_locked, memory.commands_to_ignore),
            (memory.testing, memory.skips_closing_wait, self.is_unskippable),
            any(held for _, held in memory.open_bubbles),
            memory.bubbles_shown if "waitminibubble," in target.text else 0,
        )
        if not self.walks.arrivals.admit(target, self.route, condition, fill or Fill()):
            return False
        if fill is None:
            writer.clear()
        writer.draft.marks.append((writer.draft.length, Entered(target)))
        return True
