"""Guides the interpreter down both sides of every check, and stops it where it has been before.

A jump that keeps the box brings text along, and the ways to a line can be exponentially many. But
what follows can only overflow sooner if the pen stands lower or further right, or more letters
show. So after the first few, an arrival is followed only if it is the worst yet in one of those.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from copy import copy
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple, TypeVar

from settext.bugfables.typesetter import Pen
from settext.core.errors import NotAtHandError, RunawayError, SetTextError
from settext.core.source import Key, Place, Source, Span
from settext.core.state import Change, Pending
from settext.layout.box import Area, Box
from settext.layout.passage import Passage
from settext.markup.commands import COMMANDS
from settext.markup.spec import nothing
from settext.markup.stage import Guide, Handler, Memory, Reader, Stage
from settext.markup.tokens import Token
from settext.markup.values import LineRef, Role, VariableRef
from settext.markup.writer import PassageDraft, Writer

_T = TypeVar("_T")

MOST_ARRIVALS = 200
"""At one line. Real scripts have up to a dozen."""

_LETTERS_THAT_MATTER = 500

_decisive = attrgetter(*Memory.fields_for("check"))


class Fill(NamedTuple):
    """How much of a box is used up."""

    down: float = 0.0
    across: float = 0.0
    """Where the pen stands, as shares of the box's height and width."""
    letters: int = 0
    overflows: bool = False

    @property
    def is_overgrown(self) -> bool:
        """Whether it is so far past full that carrying the text on would only cost time."""
        return self.down > 2 or self.across > 2 or self.letters > _LETTERS_THAT_MATTER


class Arrivals:
    def __init__(self, lesser: int) -> None:
        """`lesser` arrivals at a line are followed even after a worse one, for their own faults."""
        self._lesser = lesser
        self._followed: set[Hashable] = set()
        self._worst: dict[Hashable, tuple[float, ...]] = {}
        self._counts: Counter[Hashable] = Counter()
        self.unfollowed: dict[Place, None] = {}
        """The lines at which `MOST_ARRIVALS` was reached."""

    def admit(self, line: Source, route: Hashable, condition: Hashable, fill: Fill) -> bool:
        """Say whether to follow an arrival, and remember it if so.

        Arrivals compare only if they are equal in `condition`. Each `route` has its own limit.
        """
        # A box that overflows already must not hide one that is about to.
        key = line, route, condition, fill.overflows, fill.across > 1
        measures = min(fill.down, 1), min(fill.across, 1), 0 if fill.overflows else fill.letters
        worst = self._worst.get(key)
        raised = measures if worst is None else tuple(map(max, worst, measures))
        is_wanted = fill == Fill() or self._counts[line, route] < self._lesser
        if (key, fill) in self._followed or (raised == worst and not is_wanted):
            return False
        if self._counts[line, route] >= MOST_ARRIVALS:
            self.unfollowed[line.place()] = None
            return False
        self._counts[line, route] += 1
        self._worst[key] = raised
        self._followed.add((key, fill))
        return True


MOST_CARRIED = 1000
"""Runs and marks that a box takes along to another line."""


class Unchanging(Pending):
    """Keeps the worst cases, whatever the script sets."""

    def apply(self, change: Change) -> None:
        pass


class BreakerInput(NamedTuple):
    """A string, and what the game's breaker is given with it."""

    line: Source
    limit: float | None
    size: float
    opening: str = ""


class Entered(NamedTuple):
    """A mark that says which line the text goes on in."""

    reading: BreakerInput
    left: BreakerInput


class Handover(NamedTuple):
    """A mark at a `call` or kept `goto`, where another line takes over the box."""

    command: Span
    color: int | str
    target: Source


class Overgrown(NamedTuple):
    """A mark that ends a box which is too full to carry on. In play it goes on in this line."""

    line: Source


class LeftBehind(NamedTuple):
    """A mark that stands for such a box on the other side of a check."""

    draft: PassageDraft


class Walks:
    """What all the walkers of one survey share."""

    def __init__(self, lesser_arrivals: int) -> None:
        self.arrivals = Arrivals(lesser_arrivals)
        self.waiting: list[tuple[Walker, object]] = []
        """Those that have yet to run, each with its answer to the prompt that it stands at."""
        self.faults: list[SetTextError] = []
        self.carries_text = False
        """Whether a box is taken along to the next line even under rules that cannot overflow."""
        self.tokens: dict[tuple[str, LineRef], tuple[Source, list[Token]]] = {}
        self.jumps: dict[Place, tuple[Place, Place]] = {}
        """For each line that always goes on to another: that line, and the command that says so."""
        self.called: set[tuple[object, ...]] = set()
        """The file and line of each string that another one inserts."""
        self.reached: set[tuple[str, int]] = set()
        """The same of each line that a command has named, since this was last cleared."""


def _noskip(stage: Stage) -> None:
    assert isinstance(stage.guide, Walker)
    stage.guide.is_unskippable = True
    COMMANDS["noskip"].run(stage)


def _setbreak(stage: Stage, width: float | None, again: bool = False) -> None:
    assert isinstance(stage.guide, Walker)
    COMMANDS["setbreak"].run(stage, width, again)
    if again:
        stage.guide.read(stage.guide.reading.line)


class Walker(Guide):
    """One way through a script.

    It and its stage hold each other, so whoever ends it deletes `stage`, to free its boxes at once.
    """

    # The first two depend on an item or book that was picked. The books are checked in their table.
    handlers: Mapping[str, Handler] = {
        "lore": nothing,
        "removeitemat": nothing,
        "noskip": _noskip,
        "setbreak": _setbreak,
    }
    has_host = False

    def __init__(
        self, walks: Walks, stage: Stage, area: Area, route: Hashable, reading: BreakerInput
    ) -> None:
        self.walks, self.stage, self.area, self.route = walks, stage, area, route
        stage.guide = self
        self.unshown = stage.writer.draft
        """The first passage that has not been handed to the rules."""
        self.reading = self.unshown_reading = reading
        """The line being run, and the one that `unshown` starts in if it enters no other."""
        self.running: Place | None = None
        """The line being run, as long as no check or prompt has come since it was entered."""
        self.stopped_at: Source | None = None
        """The line that was not entered, if the box would have gone on there."""
        self.first_box: tuple[Box, Passage, str] | None = None
        """With its passage and entry: a box that the player can go back to if another follows."""
        self.is_locked = self.is_unskippable = self.began_unskippable = False
        self._measured: tuple[PassageDraft | None, int, Fill | None] = None, 0, None
        """The draft that was last measured, how many runs it had, and the result."""

    def attempt(self, action: Callable[..., _T], *arguments: object) -> _T | None:
        """Run an action on the stage. Return what it gives, or None if it met a fault."""
        try:
            return action(self.stage, *arguments)
        except NotAtHandError:
            pass
        except SetTextError as fault:
            self.walks.faults.append(fault.at(self.stage.token.span.place))
            if isinstance(fault, RunawayError):  # What it wrote is no box of the author's.
                self.unshown = self.stage.writer.draft = PassageDraft()
        return None

    def fork(self) -> "Walker":
        """Return a walker with a copy of this one's box, and nothing left to run."""
        ours, fill = self.stage, self._fill()
        if fill is None:
            draft = PassageDraft()
            draft.marks.append((0, LeftBehind(ours.writer.draft)))
        else:
            draft = PassageDraft.of(ours.writer.draft.passage())
        writer = Writer(ours.writer.style, ours.writer.look, draft)
        writer.unread = ours.writer.unread
        stage = Stage(ours.setup, ours.role, ours.state, Reader([]), writer, copy(ours.memory))
        stage.token, stage.call, stage.stop = ours.token, ours.call, ours.stop
        stage.history = ours.history.latest()
        other = Walker(self.walks, stage, self.area, self.route, self.reading)
        other.first_box, other.is_locked = self.first_box, self.is_locked
        other.is_unskippable = other.began_unskippable = self.is_unskippable
        if fill is not None:
            other._measured = draft, len(draft.runs), fill
        return other

    def _fill(self) -> Fill | None:
        """Return how full the box is, or None if there is no use in carrying its text on."""
        draft, area = self.stage.writer.draft, self.area
        if len(draft.runs) + len(draft.marks) > MOST_CARRIED:
            return None
        if not area.typesetter.can_overflow:
            return Fill(letters=min(draft.length, 1)) if self.walks.carries_text else None
        measured, runs, fill = self._measured
        if draft is measured and (fill is None or runs == len(draft.runs)):
            return fill
        if not draft.runs:
            return Fill()
        pen = Pen(draft.passage(), area)
        letters = sum(
            len(run.text.replace(" ", "")) * (2 if run.style.shadow else 1)
            for run in draft.runs
            if not run.feed
        )
        overflows = Box(tuple(pen.lines), area).overflows
        fill = Fill(pen.top / area.height, pen.x / area.box_width, letters, overflows)
        self._measured = draft, len(draft.runs), None if fill.is_overgrown else fill
        return self._measured[2]

    # What the interpreter asks of its guide.

    def value(self, stage: Stage, variable: VariableRef) -> Key:
        # Only text needs the worst case. As an id or a divisor, 1 is sure to be valid.
        return super().value(stage, variable) if stage.call.spec.action == "currency" else 1

    def line(self, stage: Stage, line: LineRef) -> list[Token]:
        known, key = self.walks.tokens, (stage.setup.script.path, line)
        if key not in known:
            target = stage.setup.script.target(line)
            known[key] = target, stage.tokens_of(target)
            if line.role is Role.CALL:
                self.walks.called.add(target.place()[:2])
        target, tokens = known[key]
        self.walks.reached.add((target.path, target.line))
        if stage.call.spec.action == "call":
            self._hand_over(target)
        return tokens

    def _hand_over(self, target: Source) -> None:
        draft, command = self.stage.writer.draft, self.stage.token.span
        if not command.pinned:
            draft.marks.append(
                (draft.length, Handover(command, self.stage.writer.style.color, target))
            )

    def branch(self, stage: Stage, taken: bool, action: Callable[[Stage], None]) -> bool:
        self.running = None
        other = self.fork()

        def leaves_line(forked: Stage) -> bool:
            action(forked)
            return bool(forked.reader.tokens or other.stopped_at)

        # An action that stays in the line, as `breakflag` does, changes no box.
        if other.attempt(leaves_line):
            self.walks.waiting.append((other, None))
        else:
            del other.stage
        return False

    def enters(self, stage: Stage, tokens: list[Token], clear: bool) -> bool:
        target = next((token.source for token in tokens if not token.pinned), None)
        if target and self.running:
            self.walks.jumps[self.running] = target.place(), stage.token.span.place
        self.running = target and target.place()
        if target and not clear and stage.call.spec.action == "goto":
            self._hand_over(target)
        # `goto` and others add commands of their own to a line.
        added = takewhile(lambda token: token.source is not target, reversed(tokens))
        if target and not self.admits(target, tuple(token.text for token in added), clear):
            self.stopped_at = None if clear else target
            return False
        if target:
            self.read(target)
        stage.reader.commands = stage.reader.characters = 0
        return True

    def admits(self, target: Source, added: tuple[str, ...], clear: bool) -> bool:
        writer, memory = self.stage.writer, self.stage.memory
        fill = Fill() if clear else self._fill()
        condition = (
            added,
            writer.style._replace(color=0 if clear else writer.style.color, seconds_per_letter=0),
            (self.stage.role, self.is_unskippable, _decisive(memory)),
            any(held for _, held in memory.open_bubbles),
            memory.bubbles_shown if "waitminibubble," in target.text else 0,
        )
        if not self.walks.arrivals.admit(target, self.route, condition, fill or Fill()):
            return False
        if fill is None:
            writer.draft.marks.append((writer.draft.length, Overgrown(target)))
            writer.clear()
        return True

    def read(self, line: Source) -> None:
        """Note that a line goes through the breaker now."""
        writer, left = self.stage.writer, self.reading
        self.reading = BreakerInput(line, self.stage.memory.wrap_limit, writer.style.size_x)
        writer.draft.marks.append((writer.draft.length, Entered(self.reading, left)))
