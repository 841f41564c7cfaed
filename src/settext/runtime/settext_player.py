"""The SetText interpreter as a producer of passages."""

from contextlib import nullcontext, suppress
from typing import Self

from settext.core.errors import SetTextError
from settext.core.source import Place, Source
from settext.layout.passage import Passage
from settext.markup.interpreter import interpret, run_stretch
from settext.markup.stage import Stage
from settext.runtime.journal import TRAILING, Journal
from settext.runtime.listening import Recount
from settext.runtime.playback import Playback
from settext.runtime.setup import Placing, Setup
from settext.runtime.state import Change, Pending, State
from settext.runtime.waits import WITHIN_PASSAGE, Stop
from settext.runtime.writer import Draft

HORIZON = 2000
"""How many letters and marks to look ahead at least. A passage may have no end."""

_SHORT_HORIZON = 300
"""How many after a forecast has proved wrong, since the next may too. It is a few boxes."""


def forecast(stage: Stage, *, was_wrong: bool) -> Passage:
    """Return the stage's passage as it will be if the host changes nothing and answers nothing."""
    draft = Draft.of(stage.writer.draft.passage())
    written = draft.length + len(draft.marks)
    # Looking as far again as the passage is long keeps the cost of an endless one linear.
    horizon = written + (_SHORT_HORIZON if was_wrong else written + HORIZON)
    run_through(
        Stage.at(stage.bookmark(), stage.setup, stage.role, Pending(stage.state), draft), horizon
    )
    return draft.passage()


def run_through(stage: Stage, horizon: int) -> None:
    """Run to the end of the passage, or until it has this many letters and marks."""
    draft = stage.writer.draft
    # A fault is raised when the dialogue really gets there.
    with suppress(SetTextError):
        while not draft.following and draft.length + len(draft.marks) <= horizon:
            if stage.stop and stage.stop.wait not in WITHIN_PASSAGE:
                return
            interpret(stage)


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
        from settext.runtime.configuring import configured

        return configured(self, playback, setup)

    def recount(self, playback: Playback, noted: Recount) -> Recount:
        from settext.runtime.resuming import recount, standing_of

        standing = standing_of(self, playback)
        return (standing and recount(standing, self.setup, playback.state)) or noted

    def saved(self, playback: Playback) -> str:
        from settext.runtime.resuming import snapshot_of, standing_of
        from settext.runtime.saves.dialogue import dump

        standing = standing_of(self, playback)
        return dump(snapshot_of(self, playback), standing, playback.setup_to_save, playback.state)
