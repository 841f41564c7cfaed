"""Keeps a producer one stretch ahead of the typist. A stretch runs from one wait to the next.

Each stretch starts from the real state, so it sees what the host changed at the last wait.
"""

from typing import Protocol, Self

from settext.core.errors import SetTextError, UsageError
from settext.core.source import Place
from settext.layout.passage import Passage
from settext.markup.events import Event
from settext.markup.values import Role
from settext.runtime.bubbles_and_prompts import Prompt
from settext.runtime.history import History
from settext.runtime.listening import Recount
from settext.runtime.setup import Setup
from settext.runtime.state import Change, State
from settext.runtime.typist import Log, Progress, Typist
from settext.runtime.waits import WITHIN_PASSAGE, Stop, Wait
from settext.runtime.writer import Draft, Writer

CATCHING_UP = Stop(Wait.HOST)
"""A stop that ends by itself, once typing has come to it."""


class Producer(Protocol):
    """Writes passages, a stretch at a time. Nothing has an effect before typing reaches it."""

    role: Role
    writer: Writer

    @property
    def history(self) -> History: ...

    @property
    def setup(self) -> Setup: ...

    @property
    def stop(self) -> Stop | None:
        """Where the last stretch ended. None before the first."""

    @property
    def seed(self) -> int: ...

    @property
    def wrap_limit(self) -> float | None:
        """What it breaks lines at, if it breaks them itself."""

    @property
    def place(self) -> Place: ...

    @property
    def whereabouts(self) -> tuple[object, ...]:
        """A value that is equal for two visits to the same stop."""

    def run(self, state: State, answer: object, clearings: int) -> SetTextError | None:
        """Write the next stretch. A fault ends it, and is returned for when typing gets there."""

    def forecast(self, *, was_wrong: bool) -> Passage:
        """Return the last passage as it is expected to be at its end."""

    def note_change(self, change: Change) -> None:
        """Hear that typing has made a change that was left as a mark."""

    def note_fault(self) -> None:
        """Hear that typing has come to the fault."""

    def configured(self, playback: "Playback", setup: Setup) -> "Playback":
        """Return a playback that goes on from this producer's, with other options."""

    def recount(self, playback: "Playback", noted: Recount) -> Recount:
        """Return the conversation in today's words. `noted` is what a listener has of it."""

    def saved(self, playback: "Playback") -> str: ...


class Playback:
    def __init__(self, producer: Producer, state: State, live: Draft, progress: Progress) -> None:
        self.producer, self.state = producer, state
        setup = producer.setup
        self.typist = Typist(
            setup.area_for(producer.role), setup.area_for(Role.BUBBLE), progress, live
        )
        self.text_speed = 1.0
        self.prompt: Prompt | None = None
        self.prompts_asked = 0
        self.is_waiting = False
        self.fault: SetTextError | None = None
        """What ended the last stretch, until typing gets there."""
        self.log: Log = []
        self.own_sizes: dict[str, object] = {}
        """The options that a face has replaced, as they were given. None is left out."""
        self._state_digest = 0

    @property
    def wait(self) -> Wait | None:
        if not self.is_waiting or (stop := self.producer.stop) is None:
            return None
        typist = self.typist
        # The host may end a hold at any moment, whichever box shows.
        is_there = typist.has_typed_all if stop.wait is Wait.HOST else typist.has_caught_up
        return stop.wait if is_there else Wait.PAGE

    @property
    def wait_to_keep(self) -> Wait | None:
        """As `wait`, but a prompt that has made way for its question is still open."""
        is_asked = self.prompt and self.is_waiting and self.typist.has_typed_all
        return Wait.PROMPT if is_asked else self.wait

    @property
    def live_passage(self) -> Passage | None:
        passage = self.typist.passage
        return passage if passage.content.strip() else None

    @property
    def situation(self) -> tuple[object, ...]:
        typist = self.typist
        shown = typist.progress.confirmed if typist.is_behind else typist.progress.offset
        untyped = typist.draft.length - shown, typist.draft.following
        return *self.producer.whereabouts, untyped, self._state_digest

    @property
    def uncollected(self) -> tuple[Event, ...]:
        """The events that typing has reached, and the host has yet to get."""
        return tuple(entry for entry in self.log if isinstance(entry, Event))

    @property
    def setup_to_save(self) -> Setup:
        setup = self.producer.setup
        given = {**setup.given, **self.own_sizes}
        return setup._replace(given={name: it for name, it in given.items() if it is not None})

    @property
    def still_until(self) -> float:
        """After `advance`, the time before which another would change nothing that shows."""
        if self.producer.history.position and not self.is_waiting:
            return self.typist.progress.now
        return self.typist.still_until(self.text_speed, is_waiting=self.is_waiting)

    def take_log(self) -> Log:
        log, self.log = self.log, []
        return log

    def advance(self, *, instant: bool = False) -> None:
        """Type what is due."""
        producer, typist = self.producer, self.typist
        if not (instant or self.text_speed > 0):
            raise UsageError(f"text_speed must be above 0, not {self.text_speed}")
        progress = typist.progress
        if producer.history.position and not self.is_waiting:
            progress.due = progress.now  # A larger box got more to type while the player was back.
        elif not self.is_waiting:
            self._play(instant)
        if instant and progress.bubbles:
            progress.settled_bubbles = max(progress.bubbles) + 1

    def _play(self, instant: bool) -> None:
        producer, typist = self.producer, self.typist
        if producer.stop is None:
            self._run_ahead(None)
        history, speed = producer.history, self.text_speed
        while is_waiting := typist.play(self._apply, history, self.log, speed, instant=instant):
            if producer.stop is not CATCHING_UP or not typist.has_caught_up:
                break
            typist.resume(by_player=False)
            self._run_ahead(None)
        self.is_waiting = is_waiting
        if self.wait is Wait.FINISHED:
            typist.progress.confirmed = typist.progress.offset
        if self.is_waiting and self.fault and typist.has_caught_up:
            fault, self.fault = self.fault, None
            producer.note_fault()
            raise fault

    def _apply(self, change: Change) -> None:
        self._state_digest += change.apply_and_digest(self.state)
        self.producer.note_change(change)

    def pass_wait(self, answer: object, at: float | None, *, keeps_skipping: bool) -> None:
        typist, progress = self.typist, self.typist.progress
        progress.due = progress.now if at is None else at
        is_held = self.wait is Wait.HOST
        typist.resume(by_player=not is_held)
        if is_held or typist.has_caught_up:
            self._run_ahead(answer)
        progress.skipping |= keeps_skipping and progress.may_skip
        self.is_waiting = False
        self.advance()

    def turn_to_last_typed_box(self) -> None:
        while self.typist.is_behind:
            self.typist.turn_page(self.producer.history, self.log)

    def _run_ahead(self, answer: object) -> None:
        live, typist = self.producer.writer.draft, self.typist
        checked = len(live.runs)
        if self.producer.setup.script.is_story:
            # It keeps no bookmarks among its marks, and a cutscene may add them without end.
            del live.marks[: typist.marks_passed]
            typist.marks_passed = 0
        self.fault = self.producer.run(self.state, answer, typist.progress.clearings)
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
        self._ask()

    def _is_within_passage(self) -> bool:
        return self.producer.stop is not None and self.producer.stop.wait in WITHIN_PASSAGE

    def _foresee(self, *, was_wrong: bool = False) -> None:
        producer, self.typist.forecast = self.producer, None
        if self._is_within_passage():
            self.typist.forecast = producer.writer.draft, producer.forecast(was_wrong=was_wrong)

    def _ask(self) -> None:
        stop = self.producer.stop
        self.typist.is_last_stretch = stop is not None and stop.wait in (Wait.CLOSE, Wait.FINISHED)
        self.prompt = None
        if stop and stop.question:
            self.prompt = Prompt.of(stop.question, self.producer.setup.area_for(Role.LABEL))
            self.prompts_asked += 1

    # Going on with other options, or from a save.

    def succeeding(self, old: "Playback") -> Self:
        """Keep what the host has yet to collect, and what it tells visits and prompts apart by."""
        self.log, self._state_digest = old.log, old._state_digest
        self.own_sizes = old.own_sizes
        self.prompts_asked = old.prompts_asked - bool(old.prompt) + bool(self.prompt)
        return self

    def go_on_at_same_letter(self, *, was_waiting: bool) -> None:
        typist, progress = self.typist, self.typist.progress
        progress.offset = max(min(progress.offset, typist.draft.length), 0)
        self._lay_out_all()
        if typist.is_behind:
            if progress.delay_is_forced and not was_waiting:
                progress.reading_time += max(progress.due - progress.now, 0.0)
            self.is_waiting = progress.unread = True
            progress.due, progress.delay_is_forced = progress.now, False
        elif was_waiting:
            is_at_wait = typist.is_at_box_end or (typist.has_caught_up and not self.fault)
            self.is_waiting = is_at_wait and not progress.reading_time
            progress.due = progress.due if self.is_waiting else progress.now

    def go_on_in_other_words(self, wait: Wait | None) -> None:
        """The live passage starts again, and shows as much as `wait` needs."""
        typist, progress, producer = self.typist, self.typist.progress, self.producer
        if wait in (Wait.PROMPT, Wait.HOST, Wait.FINISHED):  # An answer may come at any moment.
            progress.offset, progress.look = typist.draft.length, producer.writer.look
            progress.unread, typist.marks_passed = True, len(typist.draft.marks)
            # The player pages through a question before its prompt comes back.
            progress.confirmed = 0 if wait is Wait.PROMPT else progress.offset
        self._lay_out_all()
        if progress.confirmed and (lines := typist.box.lines):
            progress.confirmed = lines[0].start
        if wait not in (None, Wait.PAGE):  # The box was whole, and nothing is left to happen.
            self.is_waiting = typist.play(self._apply, producer.history, [], 1, instant=True)

    def _lay_out_all(self) -> None:
        producer = self.producer
        self._foresee()
        self.typist.lay_out()
        self._ask()
        producer.history.lay_out(producer.setup.area_for(producer.role), self.typist.earlier_boxes)
