"""The SetText interpreter as a producer of passages."""

from contextlib import nullcontext
from typing import Self

from settext.engine.forecast import forecast
from settext.engine.interpreter.loop import run_stretch
from settext.engine.interpreter.stage import Stage
from settext.engine.journal import TRAILING, Journal
from settext.engine.listening import Recount
from settext.engine.playback import Playback
from settext.engine.setup import Placing, Setup
from settext.engine.state import Change, Pending, State
from settext.engine.waits import Stop
from settext.layout.passage import Passage
from settext.markup.errors import SetTextError
from settext.markup.source import Place, Source


class Interpreter:
    def __init__(self, stage: Stage, journal: Journal | None) -> None:
        self.stage, self.journal = stage, journal
        self.role, self.writer, self.history = stage.role, stage.writer, stage.history
        stage.keeps_bookmarks, stage.guide = True, TRAILING

    @classmethod
    def begin(cls, source: Source, setup: Setup, placing: Placing, state: State, seed: int) -> Self:
        journal = Journal(source, seed)
        with journal.watching(state) as watched:
            return cls(journal.begin(setup, placing, watched), journal)

    @property
    def setup(self) -> Setup:
        return self.stage.setup

    @property
    def stop(self) -> Stop | None:
        return self.stage.stop

    @property
    def seed(self) -> int:
        return self.stage.memory.seed or 0

    @property
    def wrap_limit(self) -> float | None:
        return self.stage.memory.wrap_limit

    @property
    def place(self) -> Place:
        return self.stage.token.span.place

    @property
    def whereabouts(self) -> tuple[object, ...]:
        stage = self.stage
        levels = [(len(each) - at, *each[at - 1 : at]) for each, at in stage.reader.levels]
        return *levels, stage.stop and stage.stop.command

    def run(self, state: State, answer: object, clearings: int) -> SetTextError | None:
        stage, journal = self.stage, self.journal
        if journal and stage.stop:
            journal.note_passing(stage.stop.wait, clearings, answer)
        with journal.watching(state) if journal else nullcontext(state) as watched:
            stage.state = Pending(watched)
            return run_stretch(stage, answer)

    def forecast(self, *, was_wrong: bool) -> Passage:
        return forecast(self.stage, was_wrong=was_wrong)

    def note_change(self, change: Change) -> None:
        if self.journal:
            self.journal.note_change(change)

    def note_fault(self) -> None:
        self.writer.draft.bookmarks.append(self.stage.bookmark())

    def configured(self, playback: Playback, setup: Setup) -> Playback:
        from settext.engine.configuring import configured

        return configured(self, playback, setup)

    def recount(self, playback: Playback, noted: Recount) -> Recount:
        from settext.engine.recounting import recount
        from settext.engine.resuming import standing_of

        standing = standing_of(self, playback)
        return (standing and recount(standing, self.setup, playback.state)) or noted

    def saved(self, playback: Playback) -> str:
        from settext.engine.resuming import snapshot_of, standing_of
        from settext.engine.saves.writing import dump

        standing = standing_of(self, playback)
        return dump(snapshot_of(self, playback), standing, playback.setup_to_save, playback.state)
