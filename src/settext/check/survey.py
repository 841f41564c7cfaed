"""Walks every way through a script with the engine's own interpreter, and collects its boxes.

Both sides of every check and every option of every prompt are taken. Nothing is remembered about
the state: inserted values are worst cases. `arrivals.py` keeps the cost linear.
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from settext.check.arrivals import Arrivals, Fill
from settext.commands.values import LineRef, Nested, Role, Variable, Word
from settext.engine.history import GameHistory
from settext.engine.interpreter import Interpreter, new_cursor
from settext.engine.setup import Setup
from settext.engine.state import Change, State
from settext.engine.steps import (
    Bubble,
    HistoryLock,
    PromptKind,
    Signal,
    Step,
    Stop,
    Wait,
)
from settext.layout.box import Box, Run
from settext.layout.page import boxes_of
from settext.layout.setting import Feed, Pen, Placement
from settext.markup import limits
from settext.markup.errors import NotAtHandError, RunawayError, SetTextError
from settext.markup.source import Place, Source
from settext.markup.tokens import Command, Token
from settext.script.roles import is_led_to, roles_of
from settext.script.texts import ScriptText

_MOST_STEPS_CARRIED = 1000

_BoxStep = Step | Wait | Source
"""A step, a wait that keeps the box, or a line that was entered."""


class Unread(NamedTuple):
    """The end of a box that no wait for the player follows, as far as it was walked."""

    runs: list[Run]
    lines: list[Source]
    """Those entered meanwhile."""
    goes_on_in: Source | None
    """The line at which the walk stopped, because it had been there. None if the box was gone."""


class Shown(NamedTuple):
    """What is on screen between two clearings."""

    pages: list[Box]
    """One, unless the rules page."""
    role: Role
    beside: tuple[Box, ...] = ()
    """The bubbles and labels that show with it."""
    in_history: Box | None = None
    """What the game shows of it when the player goes back, if the player can."""
    text: ScriptText | None = None
    """The string that play began at."""
    unread: Unread | None = None
    unskippable: tuple[Run, ...] = ()

    @property
    def runs(self) -> list[Run]:
        return [run for page in self.pages for line in page.lines for run in line.runs]


class _Walker(Interpreter):
    """An interpreter that forks at each check, and stops where it has been before."""

    survey: "Survey"
    box_steps: list[_BoxStep]
    """From earlier stretches, since the box was cleared."""
    line: Place | None = None
    """The line being run, as long as no check or prompt has come since it was entered."""
    first_box: tuple[Box, str] | None = None
    """With its history entry: a box that the player can go back to if another follows."""
    is_locked = False
    is_unskippable = False
    is_box_unskippable = False
    stopped_at: Source | None = None
    route: object = None
    """The script and the kind of place that the walk began in."""
    overgrown_after: object = None
    """The last step at which the box was found overgrown."""

    def change(self, change: Change) -> None:
        pass

    def resolve(self, value: object) -> object:
        # Only text needs the worst case. As an id or a divisor, 1 is sure to be valid.
        if type(value) is Variable and self.call.spec.action != "currency":
            return 1
        return super().resolve(value)

    def perform(self, token: Command) -> None:
        self.is_unskippable |= token.name.strip().lower() == "noskip"
        # These depend on an item or book that was picked. The books are checked in their table.
        if token.name.strip().lower() not in ("lore", "removeitemat"):
            super().perform(token)

    def tokens_of(self, text: Source | LineRef | Nested | Word) -> list[Token]:
        if not isinstance(text, LineRef):
            return super().tokens_of(text)
        known = self.survey.tokens
        key = self.setup.script.path, text
        if key not in known:
            known[key] = super().tokens_of(text)
            if text.role is Role.CALL:
                self.survey.called.add(self.setup.script.target(text).place()[:2])
        return known[key]

    def branch(self, taken: bool, action: Callable[[Interpreter], None]) -> bool:
        self.line = None
        other = self.fork()
        # An action that stays in the line, as `breakflag` does, changes no box.
        if self.survey.attempt(action, other) and (other.cursor.frames or other.stopped_at):
            other.box_steps += other.steps
            self.survey.waiting.append((other, None))
        return False

    def fork(self) -> "_Walker":
        other = copy(self)
        other.cursor = replace(self.cursor, frames=[], passed=[]).copy()
        other.steps, other.box_steps = [], self.held() or []
        other.is_box_unskippable = self.is_unskippable
        if isinstance(self.history, GameHistory):
            stored = self.history.diagstring[-1:]
            recorded = self.history.accumulated[-_MOST_STEPS_CARRIED:]
            other.history = GameHistory(len(stored), stored, recorded)
        return other

    def held(self) -> list[_BoxStep] | None:
        """Return what the box holds, or None if that is too much to carry on."""
        if self.setup.rules.adapts_to_screen:  # Such rules make room for any text.
            return None
        held: list[_BoxStep] = []
        for step in chain(reversed(self.steps), reversed(self.box_steps)):
            if step is Signal.CLEAR:
                break
            if step is self.overgrown_after or len(held) == _MOST_STEPS_CARRIED:
                self.overgrown_after = held[0] if held else step
                return None
            held.append(step)
        held.reverse()
        if self.fill(held).is_overgrown:
            self.overgrown_after = held[-1]
            return None
        return held

    def fill(self, held: list[_BoxStep]) -> Fill:
        area, pen = self.setup.area_for(self.cursor.role), Pen()
        text = [step for step in held if isinstance(step, Run | Feed)]
        cues: list[object] = [*self.setup.rules.typeset(text, pen, area)]
        box = Box(tuple(cue.line for cue in cues if isinstance(cue, Placement)), area)
        letters = sum(
            len(run.text.replace(" ", "")) * (2 if run.style.shadow else 1)
            for run in text
            if isinstance(run, Run)
        )
        return Fill(pen.top / area.height, pen.x / area.box_width, letters, box.overflows)

    def redirect(self, tokens: list[Token], *, clear: bool) -> None:
        target = next((token.span.source for token in tokens if not token.span.pinned), None)
        if target and self.line:
            self.survey.jumps[self.line] = target.place(), self.token.span.place
        self.line = target and target.place()
        if target is None or self.enters(target, tokens, clear):
            super().redirect(tokens, clear=clear)
            self.cursor.commands_run = self.cursor.characters_entered = 0
        else:
            self.cursor.frames, self.cursor.skips_closing_wait = [], True
            self.stopped_at = None if clear else target

    def enters(self, target: Source, tokens: list[Token], clear: bool) -> bool:
        cursor = self.cursor
        held = [] if clear else self.held()
        condition = (
            (len(tokens), tokens[-1].text if tokens else ""),  # `goto` can append commands.
            self.style._replace(color=0 if clear else self.style.color, seconds_per_letter=0),
            (cursor.role, cursor.wrap_limit, cursor.size_locked, cursor.commands_to_ignore),
            (cursor.testing, cursor.skips_closing_wait, any(cursor.open_bubbles.values())),
            cursor.bubbles_shown if "waitminibubble," in target.text else 0,
            self.is_unskippable,
        )
        if not self.survey.arrivals.admit(target, self.route, condition, self.fill(held or [])):
            return False
        if held is None:
            self.steps.append(Signal.CLEAR)
        self.steps.append(target)  # type: ignore[arg-type]
        return True


class Survey:
    """Collects from any number of strings, entering no line twice in the same condition."""

    def __init__(self, worst_case: State, lesser_arrivals: int = 4) -> None:
        self.state = worst_case
        self.faults: list[SetTextError] = []
        self.waiting: list[tuple[_Walker, object]] = []
        self.tokens: dict[tuple[str, LineRef], list[Token]] = {}
        self.jumps: dict[Place, tuple[Place, Place]] = {}
        """For each line that always goes on to another: that line, and the command that says so."""
        self.called: set[tuple[object, ...]] = set()
        """The file and line of each string that another one inserts."""
        self.arrivals = Arrivals(lesser_arrivals)

    def attempt(self, action: Callable[[Any], object], walker: _Walker) -> bool:
        try:
            action(walker)
        except NotAtHandError:
            return False
        except SetTextError as fault:
            self.faults.append(fault.at(walker.token.span.place))
            if isinstance(fault, RunawayError):
                walker.steps = []  # What a runaway typed is no box of the author's.
            return False
        return True

    def walk(self, text: ScriptText, setup: Setup) -> Iterator[Shown]:
        if not text.has_room:
            return
        roles = [text.role]
        if text.role in (Role.BOX, Role.CALL, Role.BUBBLE, Role.LABEL):
            uses = roles_of(text.source, setup.script, setup.binder)
            roles += [role for role in (Role.BUBBLE, Role.LABEL) if role in uses - {text.role}]
        is_start = not is_led_to(text.source, setup.script, setup.binder)
        setup = setup.for_text(text)._replace(script=setup.script.trusting())
        for role in (role for role in roles if role is not Role.CALL):
            walker = _Walker(
                setup, self.state, new_cursor(setup, role, 0), setup.rules.new_history()
            )
            walker.survey, walker.box_steps = self, []
            # A line that leads here may have opened any number of bubbles.
            walker.cursor.bubbles_shown = 0 if is_start else limits.COMMANDS
            walker.route = setup.script.path, setup.area, setup.context, text.use
            if self.attempt(lambda walker: self._begin(walker, text), walker):
                self.waiting.append((walker, None))
            while self.waiting:
                for shown in self._follow(*self.waiting.pop()):
                    yield shown._replace(text=text)

    def _begin(self, walker: _Walker, text: ScriptText) -> None:
        walker.start(text.source)
        walker.line = text.source.place()
        if not walker.enters(text.source, walker.tokens_of(text.source), clear=True):
            walker.cursor.frames = []
        walker.box_steps += walker.steps

    def _follow(self, walker: _Walker, answer: object) -> Iterator[Shown]:
        # A fork arrives with the steps of its jump in its box, and those may have cleared it.
        walker.steps, walker.box_steps = walker.box_steps, []  # type: ignore[assignment]
        yield from self._take_steps(walker)
        while True:
            is_sound = self.attempt(partial(_Walker.run, answer=answer), walker)
            yield from self._take_steps(walker)
            stop = walker.cursor.stop if is_sound and walker.cursor.stop else Stop(Wait.FINISHED)
            answer = None
            walker.is_unskippable = False
            if stop.wait in (Wait.BREAK, Wait.PAGE):
                walker.box_steps.append(stop.wait)
                continue
            yield from self._show(walker, stop, walker.stopped_at)
            walker.is_box_unskippable = False
            if stop.prompt:
                self._offer_answers(walker, stop)
            if stop.wait is not Wait.NEXT:
                return

    def _take_steps(self, walker: _Walker) -> Iterator[Shown]:
        for step in walker.steps:
            if step is Signal.CLEAR:
                yield from self._show(walker, Stop(Wait.FINISHED))
            else:
                walker.box_steps.append(step)
            if isinstance(step, Bubble):
                yield from (Shown([box], Role.BUBBLE) for box in step.boxes)
            walker.is_box_unskippable |= step is Signal.NO_SKIP
            walker.is_locked |= isinstance(step, HistoryLock)
        walker.steps = []

    def _show(
        self, walker: _Walker, stop: Stop, goes_on_in: Source | None = None
    ) -> Iterator[Shown]:
        steps, walker.box_steps = walker.box_steps, []
        labels = stop.prompt.labels if stop.prompt else ()
        yield from (Shown([label], Role.LABEL) for label in labels)
        unread = _unread(steps, goes_on_in) if stop.wait is Wait.FINISHED else None
        runs = tuple(step for step in steps if isinstance(step, Run))
        if not runs:
            if unread and unread.lines:
                yield Shown([], walker.cursor.role, unread=unread)
            return
        pages = boxes_of(
            steps,
            walker.setup.rules.typeset,
            walker.setup.area_for(walker.cursor.role),
            walker.cursor.look,
        )
        beside = (*labels, *(step.box for step in steps if isinstance(step, Bubble)))
        shown = Shown(pages, walker.cursor.role, beside, unread=unread)
        if walker.is_box_unskippable:
            shown = shown._replace(unskippable=runs)
        history, first_box = walker.history, walker.first_box
        walker.first_box = None
        is_open = stop.wait in (Wait.NEXT, Wait.CLOSE) and walker.in_box and not walker.is_locked
        if not is_open or not isinstance(history, GameHistory):
            yield shown
        elif history.why_not_back(stop.wait):
            walker.first_box = pages[0], history.tempdiag
            yield shown
        else:
            yield shown._replace(in_history=self._reprint(walker, history.tempdiag))
            if first_box:
                yield Shown(
                    [first_box[0]], shown.role, in_history=self._reprint(walker, first_box[1])
                )

    def _reprint(self, walker: _Walker, entry: str) -> Box | None:
        boxes: list[Box] = []
        self.attempt(
            lambda run: boxes.append(GameHistory.show(run.break_entry(entry), run)), walker
        )
        return boxes[0] if boxes else None

    def _offer_answers(self, walker: _Walker, stop: Stop) -> None:
        assert stop.prompt
        answers: dict[PromptKind, list[object]] = {
            PromptKind.CHOICE: [*range(len(stop.prompt.labels))],
            PromptKind.NUMBER: ["1", None],
            PromptKind.LETTERS: ["a"],
            PromptKind.ITEM: [(None, 0), None],
        }
        walker.line = None
        for answer in answers[stop.prompt.kind]:
            other = walker.fork()
            other.is_box_unskippable = False
            other.cursor.frames = [replace(frame) for frame in walker.cursor.frames]
            self.waiting.append((other, answer))

    def endless_jumps(self) -> Iterator[Place]:
        """Yield a jump of each cycle that has no check or prompt in it."""
        walked: dict[Place, Place] = {}
        for start in self.jumps:
            line = start
            while line in self.jumps and line not in walked:
                walked[line] = start
                line, command = self.jumps[line]
            if walked.get(line) == start:
                yield command


def _unread(steps: list[_BoxStep], goes_on_in: Source | None) -> Unread:
    start = max((index for index, step in enumerate(steps) if isinstance(step, Wait)), default=0)
    runs = [step for step in steps[start:] if isinstance(step, Run)]
    return Unread(runs, [step for step in steps[start:] if isinstance(step, Source)], goes_on_in)
