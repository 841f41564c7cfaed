"""What the players of SetText and of Yarn share: running a script one stretch ahead of typing.

A stretch runs from one wait to the next. Running it only writes passages, and nothing in them has
an effect before the typist gets there. Each stretch starts from the real state, so it sees what
the host changed at the last wait.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar

from settext.core.errors import SetTextError, UsageError
from settext.core.source import Place, Source, Span
from settext.core.state import Change, State
from settext.layout.passage import Look, Passage, Run, Style
from settext.markup.marks import WITHIN_PASSAGE, StopPoint, Wait
from settext.markup.setup import History, Placing, Setup
from settext.markup.values import Role
from settext.markup.writer import PassageDraft, Writer
from settext.runtime.answers import Answers
from settext.runtime.checkpoint import Checkpoint, Differences, events_in
from settext.runtime.prompts import Prompt
from settext.runtime.typist import Log, Progress, Typist

CATCHING_UP = StopPoint(Wait.HOST)
"""A stop that ends by itself, once typing has come to it."""

_Position = TypeVar("_Position")


class Said(NamedTuple):
    """A passage, the label of an option that was chosen, or what was entered."""

    kind: Literal["said", "chosen", "entered"]
    passage: Passage
    language: str

    @property
    def text(self) -> str:
        return self.passage.text

    @classmethod
    def answering(cls, labels: Sequence[Passage], answer: object, language: str) -> "Said | None":
        """Return what an answer says to a prompt, unless it backs out or takes a hidden option."""
        answer = answer[0] if isinstance(answer, tuple) else answer
        if isinstance(answer, int) and answer < len(labels):
            return cls("chosen", labels[answer], language)
        if isinstance(answer, str) and answer:
            run = Run(answer, Style(), Span(Source(answer, "<entry>")))
            return cls("entered", Passage(answer, (run,), Look(None)), language)
        return None


class Conversation(NamedTuple):
    """What was said and answered so far, without the live passage."""

    earlier: list[Said]
    answers: list[Said]
    """Those given while the live passage showed."""


def passage_up_to(passage: Passage, end: int) -> Passage:
    """Return the letters before an offset, without marks."""
    content = passage.content[:end]
    return passage._replace(
        content=content,
        runs=tuple(passage.runs_between(0, len(content))),
        look=passage.look_before(len(content.rstrip())),
        earlier_looks=tuple(each for each in passage.earlier_looks if each[0] < len(content)),
        marks=(),
    )


class Player(ABC, Generic[_Position]):
    writer: Writer
    history: History
    seed: int
    stop: StopPoint | None = None
    """Where the last stretch ended. None before the first."""

    def __init__(
        self, setup: Setup, role: Role, state: State, live: PassageDraft, progress: Progress
    ) -> None:
        self.setup, self.role, self.state, self.progress = setup, role, state, progress
        self.typist = Typist(setup.area_for(role), setup.area_for(Role.BUBBLE), progress, live)
        self.text_speed = 1.0
        self.prompt: Prompt | None = None
        self.prompts_asked = 0
        """When it rises, the prompt is a new one, even if it looks the same."""
        self.fault: SetTextError | None = None
        """What ended the last stretch, until typing gets there."""
        self.log: Log = []
        self.answers = Answers()
        """Those that can be taken back. The dialogue hands them on from player to player."""
        self._is_waiting = False
        self._state_digest = 0

    # What each language does in its own way.

    @classmethod
    @abstractmethod
    def begin(
        cls, source: Source, setup: Setup, placing: Placing, state: State, seed: int
    ) -> Self: ...

    @abstractmethod
    def checkpoint(self) -> Checkpoint[_Position]: ...

    @classmethod
    @abstractmethod
    def resume(
        cls, checkpoint: Checkpoint[_Position], setup: Setup, state: State, changed: Differences
    ) -> Self:
        """Return a new player that goes on from a checkpoint. No effect happens twice."""

    @abstractmethod
    def conversation(self) -> Conversation | None:
        """Return it in the language that plays, or None if that cannot be worked out."""

    @abstractmethod
    def run(self, answer: object) -> SetTextError | None:
        """Write the next stretch. A fault ends it, and is returned for when typing gets there."""

    @property
    @abstractmethod
    def place(self) -> Place:
        """Where the last command that ran stands."""

    @property
    def headers(self) -> dict[str, str]:
        """Those of the node that runs."""
        return {}

    @property
    def only_speaker(self) -> str | None:
        """Who says every line of the node that is about to start, if one does."""
        return None

    @property
    def wrap_limit(self) -> float | None:
        """What it breaks lines at, if it breaks them itself."""
        return None

    @property
    @abstractmethod
    def _whereabouts(self) -> tuple[object, ...]:
        """A value that is equal for two visits to the same stop."""

    def _forecast(self, *, was_wrong: bool) -> Passage:
        """Return the last passage as it is expected to be at its end."""
        return self.writer.draft.passage()

    def _apply(self, change: Change) -> None:
        self._state_digest += self.answers.apply(change, self.state)

    @abstractmethod
    def take_answers(self, answer: Callable[[Any], Any]) -> None:
        """Hold at every command that can be held, and let `answer` replace each value that chance
        or a function of the host gives. It is for replaying keys."""

    @abstractmethod
    def assign(self, assignment: str) -> None:
        """Change the state as the host would, by a text such as `--set` takes."""

    def _note_fault(self) -> None:
        """Hear that typing has come to the fault."""

    # Where it stands.

    @property
    def wait(self) -> Wait | None:
        if not self._is_waiting or (stop := self.stop) is None:
            return None
        typist = self.typist
        # The host may end a hold at any moment, whichever box shows.
        is_there = typist.has_typed_all if stop.wait is Wait.HOST else typist.has_caught_up
        return stop.wait if is_there else Wait.PAGE

    @property
    def wait_to_keep(self) -> Wait | None:
        """As `wait`, but a prompt that has made way for its question is still open."""
        is_asked = self.prompt and self._is_waiting and self.typist.has_typed_all
        return Wait.PROMPT if is_asked else self.wait

    @property
    def live_passage(self) -> Passage | None:
        passage = self.typist.passage
        return passage if passage.content.strip() else None

    @property
    def situation(self) -> tuple[object, ...]:
        """A value that is equal for two visits to the same wait with equal state."""
        draft = self.typist.draft
        untyped = draft.length - self.typist.shown_to, draft.following
        return *self._whereabouts, untyped, self._state_digest

    def letter_age(self, index: int) -> float:
        """Return the seconds since the grapheme at this offset, through all runs, was typed."""
        return math.inf if self.history.position else self.typist.letter_age(index)

    @property
    def still_until(self) -> float:
        """After `advance`, the time before which another would change nothing that shows."""
        if self.history.position and not self._is_waiting:
            return self.progress.now
        return self.typist.still_until(self.text_speed, is_waiting=self._is_waiting)

    # Playing.

    def advance(self, *, instant: bool = False) -> None:
        """Type what is due."""
        if not (instant or self.text_speed > 0):
            raise UsageError(f"text_speed must be above 0, not {self.text_speed}")
        progress = self.progress
        if self.history.position and not self._is_waiting:
            progress.due = progress.now  # A larger box got more to type while history showed.
        elif not self._is_waiting:
            self._play(instant)
        if instant and progress.bubbles:
            progress.settled_bubbles = max(progress.bubbles) + 1

    def _play(self, instant: bool) -> None:
        typist, history, speed = self.typist, self.history, self.text_speed
        if self.stop is None:
            self._run_ahead(None)
        while True:
            logged = len(self.log)
            is_waiting = typist.play(self._apply, history, self.log, speed, instant=instant)
            for event in events_in(self.log[logged:]):
                self.answers.note_command(event, self.setup.reversible)
            if not (is_waiting and self.stop is CATCHING_UP and typist.has_caught_up):
                break
            typist.resume(by_player=False)
            self._run_ahead(None)
        self._is_waiting = is_waiting
        if self.wait is Wait.FINISHED:
            self.progress.confirmed = self.progress.offset
        if is_waiting and self.fault and typist.has_caught_up:
            fault, self.fault = self.fault, None
            self._note_fault()
            raise fault

    def turn_to_last_page(self) -> None:
        while self.typist.is_behind:
            self.typist.turn_page(self.history, self.log)

    def pass_wait(self, answer: object, at: float | None, *, keeps_skipping: bool) -> None:
        typist, progress = self.typist, self.progress
        progress.due = progress.now if at is None else at
        is_held = self.wait is Wait.HOST
        typist.resume(by_player=not is_held)
        if is_held or typist.has_caught_up:
            self._run_ahead(answer)
        progress.skipping |= keeps_skipping and progress.may_skip
        self._is_waiting = False
        self.advance()

    def _run_ahead(self, answer: object) -> None:
        live, typist = self.writer.draft, self.typist
        checked = len(live.runs)
        self.fault = self.run(answer)
        self.progress.previous_answer, self.progress.time_used = None, 0.0
        # Usually the passage is as it was laid out: it has ended, or goes on as was forecast.
        goes_on = not live.following and self._is_within_passage()
        expected = typist.passage.runs[checked : len(live.runs) if goes_on else None]
        holds = expected == tuple(live.runs[checked:]) and bool(checked or not goes_on)
        holds &= live.look is None or live.look == typist.passage.look_before(live.length)
        if not (holds and not live.following):
            # A forecast that has merely run out is not wrong.
            self._foresee(was_wrong=expected != tuple(live.runs[checked:][: len(expected)]))
        if not holds:
            typist.lay_out(keeping_letters=True)
        self.ask()

    def _is_within_passage(self) -> bool:
        return self.stop is not None and self.stop.wait in WITHIN_PASSAGE

    def _foresee(self, *, was_wrong: bool = False) -> None:
        self.typist.forecast = None
        if self._is_within_passage():
            self.typist.forecast = self.writer.draft, self._forecast(was_wrong=was_wrong)

    def ask(self) -> None:
        stop, self.prompt = self.stop, None
        self.typist.is_last_stretch = stop is not None and stop.wait in (Wait.CLOSE, Wait.FINISHED)
        if stop and stop.question:
            area = self.setup.area_for(Role.LABEL)
            self.prompt = Prompt.of(stop.question, area, self.progress.previous_answer)
            self.prompts_asked += 1

    # The half of `checkpoint` and `resume` that is the same in both languages.

    def _checkpoint_at(
        self, position: _Position, passages: list[Passage], history_mark: object
    ) -> Checkpoint[_Position]:
        """`passages` go from the live one up to the position."""
        live = passages[0]
        return Checkpoint(
            setup=self.setup,
            role=self.role,
            position=position,
            passages=(live._replace(marks=live.marks[self.typist.marks_passed :]), *passages[1:]),
            progress=self.progress.copy(),
            history=copy(self.history),
            history_mark=history_mark,
            wait=self.wait_to_keep,
            has_begun=self.stop is not None,
            text_speed=self.text_speed,
            log=list(self.log),
        )

    def _go_on_at_same_letter(self, checkpoint: Checkpoint[Any]) -> Self:
        typist, progress, was_waiting = self.typist, self.progress, checkpoint.wait is not None
        progress.offset = max(min(progress.offset, typist.draft.length), 0)
        self._take_over(checkpoint)
        is_due = progress.due <= progress.now
        if typist.is_behind:
            if progress.delay_is_forced and not was_waiting:
                progress.reading_time += max(progress.due - progress.now, 0.0)
            self._is_waiting = progress.unread = True
            progress.due, progress.delay_is_forced = progress.now, False
        elif was_waiting or (typist.is_at_box_end and progress.unread and is_due):
            is_at_wait = typist.is_at_box_end or (typist.has_caught_up and not self.fault)
            self._is_waiting = is_at_wait and not progress.reading_time
            progress.due = progress.due if self._is_waiting else progress.now
        return self

    def _go_on_in_other_words(self, checkpoint: Checkpoint[Any]) -> Self:
        """The live passage starts again, and shows as much as the checkpoint's wait needs."""
        typist, progress, wait = self.typist, self.progress, checkpoint.wait
        if wait in (Wait.PROMPT, Wait.HOST, Wait.FINISHED):  # An answer may come at any moment.
            progress.offset, progress.look = typist.draft.length, self.writer.look
            progress.unread, typist.marks_passed = True, len(typist.draft.marks)
            # A question is paged through before its prompt comes back.
            progress.confirmed = 0 if wait is Wait.PROMPT else progress.offset
        self._take_over(checkpoint)
        if progress.confirmed and (lines := typist.box.lines):
            progress.confirmed = lines[0].start
        if wait not in (None, Wait.PAGE):  # The box was whole, and nothing is left to happen.
            self._is_waiting = typist.play(self._apply, self.history, [], 1, instant=True)
        return self

    def _take_over(self, checkpoint: Checkpoint[Any]) -> None:
        self.text_speed, self.log = checkpoint.text_speed, list(checkpoint.log)
        self._foresee()
        self.typist.box_before = self.history.lay_out(self.setup.area_for(self.role))
        self.typist.lay_out()
        self.ask()
        self.history.keep_live(self.typist.earlier_boxes)
