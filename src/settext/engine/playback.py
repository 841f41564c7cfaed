"""Keeps the interpreter one stretch ahead of the typist. A stretch runs from one wait to the next.

Each stretch starts from the real state, so it sees what the host changed at the last wait.
"""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Self

from settext.commands.events import Event
from settext.commands.values import Role
from settext.engine.beside import Prompt
from settext.engine.forecast import forecast
from settext.engine.interpreter.loop import run_stretch
from settext.engine.interpreter.stage import Stage
from settext.engine.interpreter.writer import Draft
from settext.engine.journal import TRAILING, Journal
from settext.engine.setup import Placing, Setup
from settext.engine.snapshot import Snapshot, restore, take, with_wrap_limit
from settext.engine.state import Change, Pending, State
from settext.engine.typist import Log, Progress, Typist
from settext.engine.waits import WITHIN_PASSAGE, Wait
from settext.layout.passage import Passage
from settext.markup.errors import SetTextError, UsageError
from settext.markup.source import Source

if TYPE_CHECKING:
    from settext.engine.retelling import Standing


class Playback:
    def __init__(
        self, stage: Stage, state: State, live: Draft, progress: Progress, journal: Journal | None
    ) -> None:
        self.stage, self.state, self.journal = stage, state, journal
        setup = stage.setup
        self.typist = Typist(
            setup.area_for(stage.role), setup.area_for(Role.BUBBLE), progress, live
        )
        self.text_speed = 1.0
        self.prompt: Prompt | None = None
        self.prompts_asked = 0
        self._is_waiting = False
        self._fault: SetTextError | None = None
        self._log: Log = []
        self._state_digest = 0
        stage.keeps_bookmarks, stage.guide = True, TRAILING

    @classmethod
    def begin(cls, source: Source, setup: Setup, placing: Placing, state: State, seed: int) -> Self:
        journal = Journal(source, seed)
        with journal.watching(state) as watched:
            stage = journal.begin(setup, placing, watched)
        return cls(stage, state, stage.writer.draft, Progress(), journal)

    @property
    def wait(self) -> Wait | None:
        if not self._is_waiting or self.stage.stop is None:
            return None
        return self.stage.stop.wait if self.typist.has_caught_up else Wait.PAGE

    @property
    def live_passage(self) -> Passage | None:
        passage = self.typist.passage
        return passage if passage.content.strip() else None

    @property
    def situation(self) -> tuple[object, ...]:
        stage, typist = self.stage, self.typist
        levels = [(len(each) - at, *each[at - 1 : at]) for each, at in stage.reader.levels]
        untyped = typist.draft.length - typist.progress.offset, typist.draft.following
        return *levels, stage.stop and stage.stop.command, untyped, self._state_digest

    def take_log(self) -> Log:
        log, self._log = self._log, []
        return log

    def advance(self, *, instant: bool = False) -> None:
        """Type what is due."""
        stage, typist = self.stage, self.typist
        if not (instant or self.text_speed > 0):
            raise UsageError(f"text_speed must be above 0, not {self.text_speed}")
        if self._is_waiting:
            return
        if stage.history.position:  # A larger box was given more to type while the player was back.
            typist.progress.due = typist.progress.now
            return
        if stage.stop is None:
            self._run_ahead(None)
        self._is_waiting = typist.play(
            self._apply, stage.history, self._log, self.text_speed, instant=instant
        )
        if self._is_waiting and self._fault and typist.has_caught_up:
            fault, self._fault = self._fault, None
            stage.writer.draft.bookmarks.append(stage.bookmark())
            raise fault

    def _apply(self, change: Change) -> None:
        self._state_digest += change.apply_and_digest(self.state)
        if self.journal:
            self.journal.note_change(change)

    def pass_wait(self, answer: object, at: float | None, *, keeps_skipping: bool) -> None:
        typist, progress = self.typist, self.typist.progress
        progress.due = progress.now if at is None else at
        typist.resume(by_player=self.wait is not Wait.HOST)
        if typist.has_caught_up:
            self._run_ahead(answer)
        progress.skipping |= keeps_skipping and progress.may_skip
        self._is_waiting = False
        self.advance()

    def _run_ahead(self, answer: object) -> None:
        live, typist = self.stage.writer.draft, self.typist
        checked = len(live.runs)
        if self.journal and self.stage.stop:
            self.journal.note_passing(self.stage.stop.wait, typist.progress.clearings, answer)
        self._interpret(answer)
        # Usually the passage is as it was laid out: it has ended, or goes on as was forecast.
        goes_on = not live.following and self._is_within_passage()
        expected = typist.passage.runs[checked : len(live.runs) if goes_on else None]
        holds = expected == tuple(live.runs[checked:]) and bool(checked or not goes_on)
        if not (holds and not live.following):
            # A forecast that has merely run out is not wrong.
            self._foresee(was_wrong=expected != tuple(live.runs[checked:][: len(expected)]))
        if not holds:
            typist.lay_out(keeping_letters=True)
        self._ask()

    def _interpret(self, answer: object) -> None:
        with (
            self.journal.watching(self.state) if self.journal else nullcontext(self.state) as state
        ):
            self.stage.state = Pending(state)
            self._fault = run_stretch(self.stage, answer)

    def _is_within_passage(self) -> bool:
        return self.stage.stop is not None and self.stage.stop.wait in WITHIN_PASSAGE

    def _foresee(self, *, was_wrong: bool = False) -> None:
        stage, self.typist.forecast = self.stage, None
        if self._is_within_passage():
            self.typist.forecast = stage.writer.draft, forecast(stage, was_wrong=was_wrong)

    def _ask(self) -> None:
        stop = self.stage.stop
        self.typist.is_last_stretch = stop is not None and stop.wait in (Wait.CLOSE, Wait.FINISHED)
        self.prompt = None
        if stop and stop.question:
            self.prompt = Prompt.of(stop.question, self.stage.setup.area_for(Role.LABEL))
            self.prompts_asked += 1

    # Going on with other options, or from a save.

    def snapshot(self) -> Snapshot:
        place, passages, opening, history = take(self.stage, self.typist)
        events = tuple(entry for entry in self._log if isinstance(entry, Event))
        typing = self.typist.progress, history, self.stage.stop is not None, self._is_waiting
        rest = events, self.text_speed, self.journal
        return Snapshot(self.stage.role, place, passages, opening, *typing, *rest)

    def standing(self) -> "Standing | None":
        from settext.engine.retelling import Standing

        stage, journal = self.stage, self.journal
        events = tuple(entry for entry in self._log if isinstance(entry, Event))
        where = stage.memory.trail, stage.stop is not None, self.wait, self.typist.progress
        rest = stage.history, events, self.text_speed
        return Standing(journal, stage.role, *where, *rest) if journal else None

    def with_setup(self, setup: Setup) -> Self:
        """Go on at the same letter, in another area."""
        old, role = self.stage.setup, self.stage.role
        if setup.area == old.area:
            self.stage.setup = setup
            return self
        limits = old.placing(role).limit, setup.placing(role).limit
        snapshot = with_wrap_limit(self.snapshot(), *limits)
        return self.resume(snapshot, setup, self.state, True, False).succeeding(self)

    def succeeding(self, old: "Playback") -> Self:
        """Keep what the host has yet to collect, and what it tells visits and prompts apart by."""
        self._log, self._state_digest = old._log, old._state_digest
        self.prompts_asked = old.prompts_asked - bool(old.prompt) + bool(self.prompt)
        return self

    @classmethod
    def retold(cls, standing: "Standing", setup: Setup, state: State) -> Self | None:
        """Go on in other words. None says that the journal does not fit today's script."""
        from settext.engine.retelling import retell

        retelling = retell(standing, setup, state)
        if retelling is None:
            return None
        stage, live, progress, fault = retelling
        wait = standing.wait
        playback = cls(stage, state, live, progress, standing.journal)
        playback.text_speed, playback._log = standing.text_speed, list(standing.events)
        playback._fault = None if wait is Wait.FINISHED else fault
        typist = playback.typist
        if wait in (Wait.PROMPT, Wait.HOST, Wait.FINISHED):  # An answer may come at any moment.
            progress.offset, progress.look = live.length, stage.writer.look
            progress.unread, typist.marks_passed = True, len(live.marks)
        playback._foresee()
        typist.lay_out()
        playback._ask()
        stage.history.lay_out(setup.area_for(stage.role), typist.earlier_boxes)
        if wait not in (None, Wait.PAGE):  # The box was whole, and nothing is left to happen.
            playback._is_waiting = typist.play(playback._apply, stage.history, [], 1, instant=True)
        return playback

    @classmethod
    def resume(
        cls, snapshot: Snapshot, setup: Setup, state: State, has_new_area: bool, is_edited: bool
    ) -> Self:
        breaks_anew = (has_new_area or is_edited) and setup.rules.breaks_ahead
        stage, live, progress = restore(
            snapshot, setup, state, breaks_anew=breaks_anew, is_edited=is_edited
        )
        area, history = setup.area_for(stage.role), snapshot.history
        if has_new_area:
            history = history.broken_anew(setup, stage.memory.wrap_limit)
        stage.history = history
        stage.writer.draft.bookmarks.append(stage.bookmark())
        playback = cls(stage, state, live, progress, snapshot.journal)
        playback.text_speed, playback._log = snapshot.text_speed, list(snapshot.events)
        if snapshot.has_begun and stage.stop is None:
            playback._interpret(None)
        progress.offset = max(min(progress.offset, live.length), 0)
        typist = playback.typist
        playback._foresee()
        typist.lay_out()
        playback._ask()
        history.lay_out(area, typist.earlier_boxes)
        if snapshot.is_waiting:
            playback._is_waiting = typist.is_at_box_end or (
                typist.has_caught_up and not playback._fault
            )
            progress.due = progress.due if playback._is_waiting else progress.now
        return playback
