"""Runs a dialogue again from its journal, in other words, and with no effect on anything.

The history, the bubbles and the style then are what they would have been in those words. The live
passage is left to be typed from its start, without the effects that have happened.
"""

from collections import Counter
from dataclasses import fields, replace
from typing import Any, NamedTuple

from settext.core.errors import SetTextError
from settext.core.source import Key, Source
from settext.layout.passage import Look
from settext.markup.commands import COMMANDS
from settext.markup.events import Event
from settext.markup.interpreter import run_stretch
from settext.markup.stage import Bookmark, Stage
from settext.markup.tokens import Token
from settext.markup.values import Role
from settext.runtime.catalogs import translated
from settext.runtime.checkpoint import ONLY_TO_RETELL
from settext.runtime.history import History
from settext.runtime.journal import (
    OWN,
    TRAILING,
    Journal,
    Stretch,
    Trailing,
    amend,
    moment,
    plain_copy,
)
from settext.runtime.marks import Mark, OpenBubble, effect_name
from settext.runtime.setup import Setup
from settext.runtime.state import Change, Pending, State
from settext.runtime.typist import Progress
from settext.runtime.waits import Question, Wait
from settext.runtime.writer import Draft


class Standing(NamedTuple):
    """How far a dialogue has come, in terms that hold in every language."""

    journal: Journal
    role: Role
    trail: int
    """Where the interpreter has stopped."""
    has_begun: bool
    wait: Wait | None
    progress: Progress
    history: History
    """Only for where the player is in it."""
    events: tuple[Event, ...]
    text_speed: float


class Retelling(NamedTuple):
    stage: Stage
    live: Draft
    progress: Progress
    fault: SetTextError | None


def retell(standing: Standing, setup: Setup, state: State) -> Retelling | None:
    """Return None if the run goes another way, as it does once the script has been edited.

    Otherwise the journal is left in the new words, and so are the strings that the dialogue set.
    """
    journal = standing.journal
    start = translated(journal.start, setup.script, setup.catalog, setup.binder)
    run = Rerun(standing._replace(journal=replace(journal, start=start)), setup, state)
    if not run.arrives():
        return None
    stage, live = run.stage, run.draft
    stage.guide = TRAILING
    stage.history.go_where(standing.history, setup, stage.writer.style, stage.memory.wrap_limit)
    for mark in _take_out_effects(live, standing.progress.effects, stage):
        run.note(mark)
    for key, text in run.strings.items():
        if journal.is_own(key, state.strings.get(key)):
            state.strings[key] = text
    journal.start, journal.own_strings = start, run.strings
    return Retelling(stage, live, restarted(standing.progress, run.look, run.bubbles), run.fault)


class Rerun(Trailing):
    def __init__(self, standing: Standing, setup: Setup, state: State) -> None:
        self.strings: dict[Key, str] = {}
        self.bubbles: dict[int, OpenBubble] = {}
        self.fault: SetTextError | None = None
        self.answers: list[tuple[int, Question, object]] = []
        """Each after so many clearings."""
        self.handlers = {"blank": self._blank}
        self._standing, self._stretches = standing, standing.journal.stretches
        # What only the new words read was never noted, so it has today's value. The state's own
        # class is left behind, since setting one of its fields may change the game.
        self._state = State(
            **{each.name: plain_copy(getattr(state, each.name)) for each in fields(State)}
        )
        self._own_slots: set[Key] = set()
        self._waits = self._clearings = self._marks_noted = 0
        self._trails: set[int] = set()
        self._read(self._stretches[0])
        self.stage = standing.journal.begin(setup, setup.placing(standing.role), self._state)
        self.stage.keeps_bookmarks, self.stage.guide = True, self
        self.look = self.stage.writer.look
        """At the start of `draft`."""
        self.draft = self.stage.writer.draft
        """The passage that has been caught up with, which in the end is the live one."""

    def arrives(self) -> bool:
        """Run to the stop that the dialogue stands before, and say whether it is the same."""
        standing, stage = self._standing, self.stage
        if not standing.has_begun:
            return stage.memory.trail == standing.trail
        self._run(None)
        while self._waits < standing.journal.waits or self._is_at_passed_page():
            assert stage.stop
            stretch = self._stretches.get(moment(self._waits, self._clearings))
            is_page = stage.stop.wait is Wait.PAGE
            if stage.stop.wait is Wait.FINISHED or not (stretch or is_page):
                return False
            self._waits += not is_page
            if stretch:
                self._enter(stretch)
                if question := stage.stop.question:
                    self.answers.append((self._clearings, question, stretch.answer))
            self._run(stretch and stretch.answer)
        return self._clearings == standing.progress.clearings and self._meets_trail()

    def _run(self, answer: object) -> None:
        self._trails = {self.stage.memory.trail}
        self.fault = run_stretch(self.stage, answer)
        self._catch_up()

    def _is_at_passed_page(self) -> bool:
        return self._clearings < self._standing.progress.clearings and _is_at_page(self.stage)

    def _meets_trail(self) -> bool:
        # The new words may wait before a clearing where the old ones went on.
        stage = self.stage
        ahead = Stage.at(stage.bookmark(), stage.setup, stage.role, Pending(stage.state), Draft())
        ahead.guide = self
        while self._standing.trail not in self._trails and _is_at_page(ahead):
            self.handlers = {"blank": _blank_at_once}
            run_stretch(ahead, None)
        return self._standing.trail in self._trails

    def tokens(self, stage: Stage, source: Source) -> list[Token]:
        tokens = super().tokens(stage, source)
        self._trails.add(stage.memory.trail)
        return tokens

    def _blank(self, stage: Stage, **arguments: Any) -> None:
        """Stop wherever the old words did, since the state was read anew there."""
        self._catch_up()
        if (
            stage.writer.draft is self.draft
            and moment(self._waits, self._clearings) in self._stretches
        ):
            stage.wait(Wait.PAGE)
        else:
            COMMANDS["blank"].run(stage, **arguments)

    def _catch_up(self) -> None:
        """Put away the passages that typing has left behind."""
        while self.draft.following and self._clearings < self._standing.progress.clearings:
            draft = self.draft
            self._note_marks()
            self.look = next(
                (mark for _, mark in reversed(draft.marks) if isinstance(mark, Look)), self.look
            )
            if draft.look:
                self.stage.history.keep_passage(draft.passage())
            assert draft.following
            self.draft, self._marks_noted = draft.following, 0
            self._clearings += 1

    def _note_marks(self) -> None:
        for _, mark in self.draft.marks[self._marks_noted :]:
            self.note(mark)
        self._marks_noted = len(self.draft.marks)

    def note(self, mark: Mark) -> None:
        if isinstance(mark, OpenBubble):
            self.bubbles[mark.number] = mark
        elif isinstance(mark, Change) and mark.bank == "strings" and mark.key is not None:
            self.strings[mark.key] = mark.value

    def _enter(self, stretch: Stretch) -> None:
        self._note_marks()
        self._read(stretch)
        self.stage.state = Pending(self._state)

    def _read(self, stretch: Stretch) -> None:
        state = self._state
        for (bank, key), value in stretch.readings.items():
            if key is None:
                setattr(state, bank, plain_copy(value))
                continue
            if bank == "strings":
                self._own_slots.discard(key)
            if bank == "strings" and value is OWN:
                self._own_slots.add(key)
            else:
                amend(getattr(state, bank), key, value)
        state.strings |= {key: self.strings.get(key, "") for key in self._own_slots}


def _is_at_page(stage: Stage) -> bool:
    return stage.stop is not None and stage.stop.wait is Wait.PAGE


def _blank_at_once(stage: Stage, **arguments: Any) -> None:
    stage.writer.unread = False
    COMMANDS["blank"].run(stage, **arguments)


def _take_out_effects(live: Draft, happened: dict[str, int], stage: Stage) -> list[Mark]:
    """Remove and return the marks that have happened. Drop the bookmarks that lie before them."""
    left, kept, taken, end = Counter(happened), [], [], 0
    for count, (offset, mark) in enumerate(live.marks, 1):
        if (name := effect_name(mark)) and left[name]:
            left[name] -= 1
            taken.append(mark)
            end = count
        else:
            kept.append((offset, mark))
    if stage.writer.draft is live and not (
        live.bookmarks and live.bookmarks[-1].stop is stage.stop
    ):
        live.bookmarks.append(stage.bookmark())  # A fault leaves none.
    bookmarks: list[Bookmark] = live.bookmarks
    past = [
        index
        for index, each in enumerate(bookmarks, 1)
        if each.marks < end or (each.stop and each.stop is not stage.stop)
    ]
    first = max(past, default=0)
    openings = [each for each in bookmarks[:first] if not each.runs and not each.stop]
    live.marks = kept
    live.bookmarks = [each._replace(marks=ONLY_TO_RETELL) for each in openings[-1:]]
    live.bookmarks += [each._replace(marks=each.marks - len(taken)) for each in bookmarks[first:]]
    return taken


def restarted(old: Progress, look: Look, bubbles: dict[int, OpenBubble]) -> Progress:
    still_open = {
        number: (bubbles.get(number, bubble), since)
        for number, (bubble, since) in old.bubbles.items()
        if bubble.seconds is None or old.now < since + bubble.seconds
    }
    progress = replace(old, offset=0, look=look, bubbles=still_open, effects=dict(old.effects))
    progress.unread = progress.skipping = False
    progress.confirmed, progress.reading_time = 0, 0.0
    if not old.awaited_bubbles:
        progress.due, progress.delay_is_forced = old.now, False
    return progress
