"""Walks every way through a script with the engine's own interpreter, and collects its boxes.

Both sides of every check and every option of every prompt are taken. Nothing is remembered about
the state: inserted values are worst cases. A line is entered once in each condition (the style,
and what the box already holds), and in a few conditions at most, so the cost is linear.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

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
    split_at_clears,
)
from settext.layout.box import Box, Run
from settext.layout.page import boxes_of
from settext.markup.errors import NotAtHandError, RunawayError, SetTextError
from settext.markup.source import Place, Source, Span
from settext.markup.tokens import Command, Token
from settext.script.texts import ScriptText

_CONDITIONS_PER_LINE = 8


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


class _Walker(Interpreter):
    """An interpreter that forks at each check, and stops where it has been before."""

    survey: "Survey"
    box_steps: list[Step]
    """From earlier stretches, since the box was cleared."""
    line: Place | None = None
    """The line being run, as long as no check or prompt has come since it was entered."""
    first_box: tuple[Box, str] | None = None
    """With its history entry: a box that the player can go back to if another follows."""
    is_locked = False

    def change(self, change: Change) -> None:
        pass

    def resolve(self, value: object) -> object:
        # Only text needs the worst case. As an id or a divisor, 1 is sure to be valid.
        if type(value) is Variable and self.call.spec.action != "currency":
            return 1
        return super().resolve(value)

    def perform(self, token: Command) -> None:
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
        if not self.survey.attempt(action, other):
            return False
        # An action that stays in the line, as `breakflag` does, changes no box.
        if other.cursor.frames:
            other.box_steps = split_at_clears([*self.box_steps, *self.steps, *other.steps])[-1]
            self.survey.waiting.append((other, None))
        return False

    def fork(self) -> "_Walker":
        other = copy(self)
        other.cursor = replace(self.cursor, frames=[], passed=[]).copy()
        other.steps, other.box_steps = [], self._last_run_only()
        if isinstance(self.history, GameHistory):
            stored = self.history.diagstring[-1:]
            other.history = GameHistory(len(stored), stored, list(self.history.accumulated))
        return other

    def _last_run_only(self) -> list[Step]:
        for steps in (self.steps, self.box_steps):
            for step in reversed(steps):
                if step is Signal.CLEAR:
                    return []
                if isinstance(step, Run):
                    return [step]
        return []

    def redirect(self, tokens: list[Token], *, clear: bool) -> None:
        target = next((token.span for token in tokens if not token.span.pinned), None)
        if target and self.line:
            self.survey.jumps[self.line] = target.source.place(), self.token.span.place
        self.line = target and target.source.place()
        if target is None or self.enters(target, len(tokens), clear):
            super().redirect(tokens, clear=clear)
            self.cursor.commands_run = self.cursor.characters_entered = 0
        else:
            self.cursor.frames = []
            self.cursor.skips_closing_wait = True

    def enters(self, target: Span, length: int, clear: bool) -> bool:
        held = [] if clear else self._last_run_only()
        style = self.style._replace(color=0, seconds_per_letter=0)
        condition = length, style, self.cursor.role, self.cursor.wrap_limit, *held
        return self.survey.claim(target.source, condition)


class Survey:
    """Collects from any number of strings, entering no line twice in the same condition."""

    def __init__(self, worst_case: State) -> None:
        self.state = worst_case
        self.faults: list[SetTextError] = []
        self.waiting: list[tuple[_Walker, object]] = []
        self.tokens: dict[tuple[str, LineRef], list[Token]] = {}
        self.jumps: dict[Place, tuple[Place, Place]] = {}
        """For each line that always goes on to another: that line, and the command that says so."""
        self.called: set[tuple[object, ...]] = set()
        """The file and line of each string that another one inserts."""
        self._entered: set[tuple[Source, object]] = set()
        self._conditions: Counter[Source] = Counter()

    def claim(self, line: Source, condition: object) -> bool:
        if (line, condition) in self._entered or self._conditions[line] >= _CONDITIONS_PER_LINE:
            return False
        self._entered.add((line, condition))
        self._conditions[line] += 1
        return True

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
        if not text.has_room or text.role is Role.CALL:
            return
        setup = setup.for_text(text)._replace(script=setup.script.trusting())
        cursor = new_cursor(setup, text.role, 0)
        walker = _Walker(setup, self.state, cursor, setup.rules.new_history())
        walker.survey, walker.box_steps = self, []
        self._conditions[text.source] = 0
        if self.attempt(lambda walker: self._begin(walker, text), walker):
            self.waiting.append((walker, None))
        while self.waiting:
            for shown in self._follow(*self.waiting.pop()):
                yield shown._replace(text=text)

    def _begin(self, walker: _Walker, text: ScriptText) -> None:
        walker.start(text.source)
        walker.line = text.source.place()
        if not walker.enters(Span(text.source), len(walker.tokens_of(text.source)), clear=True):
            walker.cursor.frames = []

    def _follow(self, walker: _Walker, answer: object) -> Iterator[Shown]:
        while True:
            is_sound = self.attempt(partial(_Walker.run, answer=answer), walker)
            yield from self._take_steps(walker)
            stop = walker.cursor.stop if is_sound and walker.cursor.stop else Stop(Wait.FINISHED)
            answer = None
            if stop.wait in (Wait.BREAK, Wait.PAGE):
                continue
            yield from self._show(walker, stop)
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
            walker.is_locked |= isinstance(step, HistoryLock)
        walker.steps = []

    def _show(self, walker: _Walker, stop: Stop) -> Iterator[Shown]:
        steps, walker.box_steps = walker.box_steps, []
        labels = stop.prompt.labels if stop.prompt else ()
        yield from (Shown([label], Role.LABEL) for label in labels)
        if not any(isinstance(step, Run) for step in steps):
            return
        pages = boxes_of(
            steps,
            walker.setup.rules.typeset,
            walker.setup.area_for(walker.cursor.role),
            walker.cursor.look,
        )
        beside = (*labels, *(step.box for step in steps if isinstance(step, Bubble)))
        shown = Shown(pages, walker.cursor.role, beside)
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
