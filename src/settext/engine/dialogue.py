"""A dialogue as a host sees it: feed it time and keys, read its box, collect its events."""

import math
import os
from typing import Self, Unpack

from settext.commands.events import Event
from settext.commands.values import Role
from settext.engine import answers
from settext.engine.interpreter import Interpreter
from settext.engine.setup import Options, Setup
from settext.engine.state import Change, State
from settext.engine.steps import (
    CONFIRMABLE,
    Bubble,
    Cue,
    Prompt,
    Signal,
    Step,
    Stop,
    Wait,
    split_at_clears,
)
from settext.engine.typist import Log, Typist
from settext.layout.box import Box
from settext.layout.setting import Pen
from settext.markup.errors import RunawayError, SetTextError, UsageError
from settext.markup.source import Key, Place, Source
from settext.script.roles import role_of
from settext.script.script import ScriptLine
from settext.script.texts import ScriptText

HELD_SKIP_SECONDS = 16 / 60
"""How long each box stays while the skip key is held."""


class Dialogue:
    """One conversation. Nothing runs until the first `update` or `settle`.

    A line from a `Script` brings that script, its settings and its place along.
    """

    def __init__(
        self,
        text: str,
        *,
        state: State | None = None,
        seed: int | None = None,
        role: Role | str | None = None,
        **options: Unpack[Options],
    ) -> None:
        source = Source(text)
        if isinstance(text, ScriptLine):
            source = text.source
            options["script"] = options.get("script") or text.script
        setup = Setup.of(**options)
        if role is None:
            role = (
                role_of(source, text.script, setup.binder)
                if isinstance(text, ScriptLine)
                else Role.BOX
            )
        if role not in list(Role):
            raise UsageError(f"role must be one of {', '.join(Role)}, not {role!r}")
        setup = setup.for_text(ScriptText(source, role=Role(role)))
        seed = int.from_bytes(os.urandom(4)) if seed is None else seed
        state = State() if state is None else state
        run = Interpreter.begin(source, setup, state, Role(role), seed)
        self._assemble(run, state, Typist(setup.area_for(run.cursor.role)), Pen())

    def _assemble(self, run: Interpreter, state: State, typist: Typist, pen: Pen) -> None:
        self.state = state
        self.setup = run.setup
        self.text_speed = 1.0
        """A factor on the pace of letters. Timed pauses keep their length."""
        self._run, self._typist, self._pen = run, typist, pen
        self._at_rest = False
        self._skip_held_since: float | None = None
        self._fault: SetTextError | None = None
        self._log: Log = []
        self._past_box: Box | None = None
        self._state_digest = 0

    # Time.

    def update(self, seconds: float) -> list[Event]:
        """Let time pass. Return the events that typing has reached."""
        return _events(self.update_with_log(seconds))

    def update_with_log(self, seconds: float) -> Log:
        """As `update`, but among the events are the boxes cleared and the bubbles opened."""
        if not 0 <= seconds < math.inf:
            raise UsageError(f"seconds must be 0 or more, not {seconds}")
        if not self.text_speed > 0:
            raise UsageError(f"text_speed must be above 0, not {self.text_speed}")
        typist = self._typist
        typist.now += seconds
        self._advance()
        if self._skip_held_since is not None and self.in_history:
            self._skip_held_since = typist.now
        while self._skip_held_since is not None and self.wait in CONFIRMABLE:
            passes_at = max(typist.due, self._skip_held_since) + HELD_SKIP_SECONDS
            if typist.now < passes_at:
                break
            self._pass(at=passes_at)
        return self._take_log()

    def settle(self) -> list[Event]:
        """Run, with no time passing, to the next wait. Return the events on the way."""
        return _events(self.settle_with_log())

    def settle_with_log(self) -> Log:
        """As `settle`, with the log of `update_with_log`."""
        self._advance(instant=True)
        return self._take_log()

    def _take_log(self) -> Log:
        log, self._log = self._log, []
        return log

    def _advance(self, *, instant: bool = False) -> None:
        if self._at_rest:
            return
        if self._run.cursor.stop is None:
            self._run_ahead(None)
        typist, start = self._typist, len(self._log)
        self._at_rest = typist.play(self._apply, self._log, self.text_speed, instant=instant)
        for entry in self._log[start:]:
            if isinstance(entry, Box):
                self._run.history.keep(entry)
        if self._at_rest and self._fault and not typist.cues:
            fault, self._fault = self._fault, None
            raise fault

    def _apply(self, change: Change) -> None:
        # A running sum that depends on the state alone, so comparing states costs nothing.
        slot = None if change.operation == "remove at" else change.key
        for sign, value in zip((-1, 1), change.apply(self.state), strict=True):
            if value is not None:
                self._state_digest += sign * hash(repr((change.bank, slot, value)))

    def _run_ahead(self, answer: object) -> None:
        """Interpret and lay out the next stretch. A fault in it waits until typing gets there."""
        run = self._run
        try:
            stop = run.run(answer)
        except SetTextError as fault:
            stop = run.cursor.stop = Stop(Wait.FINISHED)
            self._fault = fault
            if isinstance(fault, RunawayError) and len(run.steps) > 1000:
                run.steps = []
        self._typist.is_last_stretch = stop.wait in (Wait.CLOSE, Wait.FINISHED)
        self._typist.cues += self._typeset(run.steps)

    def _typeset(self, steps: list[Step]) -> list[Cue]:
        typeset, area = self.setup.rules.typeset, self._typist.area
        cues: list[Cue] = []
        for index, part in enumerate(split_at_clears(steps)):
            if index:
                cues.append(Signal.CLEAR)
                self._pen = Pen()
            cues += typeset(part, self._pen, area)
        return cues

    def _pass(self, answer: object = None, at: float | None = None) -> None:
        """End the current wait."""
        typist, wait = self._typist, self.wait
        typist.due = typist.now if at is None else at
        if wait is not Wait.HOST:
            typist.pass_wait()
        if not typist.cues:
            typist.may_skip |= wait is not Wait.HOST
            self._run_ahead(answer)
        typist.skipping |= self._skip_held_since is not None and typist.may_skip
        self._at_rest = False
        self._advance()

    # Keys. The events that a key brings about come with the next `update` or `settle`.

    def confirm(self) -> None:
        """Show the rest of the box, or leave the history by a step, or go on."""
        if self.wait is None:
            self.skip()
            return
        self._past_box = None
        if not self._run.history.forward() and self.wait in CONFIRMABLE:
            self._pass()

    def skip(self) -> None:
        """Show the rest of the box, unless the script forbids it."""
        if self.wait is None:
            self._advance()
        if self.wait is None:
            self._typist.skipping = self._typist.may_skip
            self._advance()

    def hold_skip(self, held: bool) -> None:
        """Say whether the skip key is down. While it is, boxes pass by themselves."""
        if not held:
            self._skip_held_since = None
        elif self._skip_held_since is None:
            self._skip_held_since = self.time
            self.skip()

    def back(self) -> None:
        """Show the box before this one, if `can_back`."""
        if self.can_back:
            self._past_box = None
            self._run.history.back(self._run)

    def choose(self, index: int) -> None:
        """Take one of the prompt's options, counting from 0."""
        self._pass(answers.chosen(self._open_prompt(), index))

    def enter(self, value: Key) -> None:
        """Answer a prompt with a number, a text, or the id of an item."""
        self._pass(answers.entered(self._open_prompt(), value, self.setup.rules.dialect))

    def cancel(self) -> None:
        """Back out of the prompt, if it allows that."""
        if self._open_prompt().can_cancel:
            self._pass()

    def resume(self, answer: bool | None = None) -> None:
        """Go on after the `held` event. A question takes its answer here; None is its default."""
        if self.wait is not Wait.HOST:
            raise UsageError("the dialogue is not held, so there is nothing to resume")
        self._pass(answer)

    def _open_prompt(self) -> Prompt:
        if self.prompt is None:
            raise UsageError("no prompt is showing")
        return self.prompt

    # What to show.

    @property
    def box(self) -> Box:
        self._past_box = self._past_box or self._run.history.shown(self._run)
        # A wait that `fit` adds is for reading the box, whatever has been done to its frame since.
        return self._past_box or (self.box_as_read if self.wait is Wait.PAGE else self._typist.box)

    @property
    def box_as_read(self) -> Box:
        """The live box, with the speaker and frame that it had at its last letter."""
        return self._typist.last_box()

    @property
    def wait(self) -> Wait | None:
        """What the dialogue stands still for; None while it types."""
        stop = self._run.cursor.stop
        if not self._at_rest or stop is None:
            return None
        return Wait.PAGE if self._typist.cues else stop.wait

    @property
    def finished(self) -> bool:
        return self.wait is Wait.FINISHED

    @property
    def prompt(self) -> Prompt | None:
        stop = self._run.cursor.stop
        return stop.prompt if stop and self.wait is Wait.PROMPT and not self.in_history else None

    @property
    def held(self) -> Event | None:
        """The event that waits for `resume`."""
        stop = self._run.cursor.stop
        return stop.event if stop and self.wait is Wait.HOST else None

    @property
    def bubbles(self) -> list[Bubble]:
        now = self._typist.now
        return [
            bubble.at(now - since)
            for bubble, since in self._typist.bubbles.values()
            if bubble.seconds is None or now < since + bubble.seconds
        ]

    @property
    def can_back(self) -> bool:
        return self.why_not_back is None

    @property
    def why_not_back(self) -> str | None:
        """Why `back` would do nothing, in words for the player; None if it would work."""
        wait = self.wait
        if wait is None or wait in (Wait.HOST, Wait.FINISHED):
            return "the dialogue is not waiting"
        if self._typist.locked_by:
            return f"{self._typist.locked_by} forbids it"
        return self._run.history.why_not_back(wait)

    @property
    def in_history(self) -> bool:
        return self.history_position is not None

    @property
    def history_position(self) -> tuple[int, int] | None:
        """Which box of how many shows, such as (2, 5); None outside the history."""
        return self._run.history.position

    @property
    def trace(self) -> dict[str, object]:
        """Under `game`, the four fields of the game's backtracking."""
        return self._run.history.trace()

    @property
    def role(self) -> Role:
        return self._run.cursor.role

    @property
    def seed(self) -> int:
        return self._run.cursor.seed

    @property
    def time(self) -> float:
        """The seconds that `update` was given so far, for driving effects."""
        return self._typist.now

    @property
    def letters_typed(self) -> int:
        """How many letters have appeared one by one. When it rises, play a bleep."""
        return self._typist.letters_typed

    def letter_age(self, index: int) -> float:
        """Return the seconds since the grapheme at this offset, through all runs, was typed."""
        typed_at = None if self.in_history else self._typist.page.typed_at.get(index)
        return math.inf if typed_at is None else self._typist.now - typed_at

    @property
    def place(self) -> Place:
        """Where the last command that ran stands."""
        return self._run.token.span.place

    @property
    def waypoint(self) -> tuple[object, ...]:
        """A value that is equal for two visits to the same wait with equal state."""
        cursor = self._run.cursor
        spots = [
            (len(each.tokens) - each.index, *each.tokens[each.index - 1 : each.index])
            for each in cursor.frames
        ]
        return (
            *spots,
            cursor.stop and cursor.stop.command,
            len(self._typist.cues),
            self._state_digest,
        )

    # Saving.

    def save(self) -> str:
        """Return the dialogue, with its history and state, as JSON for `load`."""
        from settext.engine.saving import Snapshot, dump

        run = self._run
        fault = (self._fault.code, self._fault.cause, self._fault.place) if self._fault else None
        parts = run.cursor, run.history, self._typist, self._pen, self.state
        return dump(Snapshot(*parts, self._at_rest, _events(self._log), fault), self.setup)

    @classmethod
    def load(cls, saved: str | bytes, **options: Unpack[Options]) -> Self:
        """Go on from what `save` returned. Pass again the script, font, commands and handles."""
        from settext.engine.saving import fault_from, parse

        snapshot, setup = parse(saved, options)
        dialogue = cls.__new__(cls)
        run = Interpreter(setup, snapshot.state, snapshot.cursor, snapshot.history)
        dialogue._assemble(run, snapshot.state, snapshot.typist, snapshot.pen)
        dialogue._at_rest = snapshot.at_rest
        dialogue._log = list(snapshot.events)
        dialogue._fault = snapshot.fault and fault_from(*snapshot.fault)
        return dialogue


def _events(log: Log) -> list[Event]:
    return [entry for entry in log if isinstance(entry, Event)]
