"""Runs a dialogue again from its journal, in other words, and with no effect on anything.

The history, the bubbles and the style then are what they would have been in those words. The live
passage is left to be typed from its start, without the effects that have happened.
"""

from collections import Counter, defaultdict
from dataclasses import fields
from typing import Any

from settext.core.errors import SetTextError
from settext.core.source import Key, Source
from settext.layout.passage import Look
from settext.markup.commands import COMMANDS
from settext.markup.interpreter import run_stretch
from settext.markup.stage import Bookmark, Stage
from settext.markup.tokens import Token
from settext.runtime.checkpoint import Checkpoint
from settext.runtime.journal import OWN, Journal, Stretch, Trailing, amend, moment, plain_copy
from settext.runtime.marks import Mark, OpenBubble, effect_name
from settext.runtime.player import Conversation, Said
from settext.runtime.setup import Setup
from settext.runtime.state import Change, Pending, State
from settext.runtime.waits import Wait
from settext.runtime.writer import Draft

ONLY_TO_REPLAY = -1
"""As a bookmark's `marks`: effects after it have run, so no checkpoint may stand there."""


class Replay(Trailing):
    """Guides the interpreter along the way that a checkpoint's journal has noted."""

    def __init__(
        self, checkpoint: Checkpoint[Any], journal: Journal, setup: Setup, state: State
    ) -> None:
        self._strings: dict[Key, str] = {}
        self.bubbles: dict[int, OpenBubble] = {}
        self.fault: SetTextError | None = None
        self._answers: defaultdict[int, list[Said]] = defaultdict(list)
        """By the number of clearings before them."""
        self.handlers = {"blank": self._blank}
        self._checkpoint, self._journal = checkpoint, journal
        self._stretches = {stretch.moment: stretch for stretch in journal.stretches}
        # What only the new words read was never noted, so it has today's value. The state's own
        # class is left behind, since setting one of its fields may change the game.
        self._state = State(
            **{each.name: plain_copy(getattr(state, each.name)) for each in fields(State)}
        )
        self._own_slots: set[Key] = set()
        self._waits = self._clearings = self._marks_noted = 0
        self._trails: set[int] = set()
        self._read(self._stretches[0])
        self.stage = journal.begin(setup, setup.placing(checkpoint.role), self._state)
        self.stage.keeps_bookmarks, self.stage.guide = True, self
        self.look = self.stage.writer.look
        """At the start of `draft`."""
        self._first = self.draft = self.stage.writer.draft
        """The passage that has been caught up with, which in the end is the live one."""

    def arrives(self) -> bool:
        """Run to the stop that the dialogue stands before, and say whether it is the same.

        It is not if the run goes another way, as it does once the script has been edited.
        """
        stage, language = self.stage, self.stage.setup.area.language
        if not self._checkpoint.has_begun:
            return stage.memory.trail == self._journal.trail
        self._run(None)
        while self._waits < self._journal.waits or self._is_at_passed_page():
            assert stage.stop
            stretch = self._stretches.get(moment(self._waits, self._clearings))
            is_page = stage.stop.wait is Wait.PAGE
            if stage.stop.wait is Wait.FINISHED or not (stretch or is_page):
                return False
            self._waits += not is_page
            if stretch:
                self._enter(stretch)
                question = stage.stop.question
                if said := question and Said.answering(question.labels, stretch.answer, language):
                    self._answers[self._clearings].append(said)
            self._run(stretch and stretch.answer)
        return self._clearings == self._checkpoint.progress.clearings and self._meets_trail()

    def conversation(self) -> Conversation:
        earlier, draft, clearings = [], self._first, 0
        while draft is not self.draft and draft.following:
            if (passage := draft.passage()).content.strip():
                earlier.append(Said("said", passage, self.stage.setup.area.language))
            earlier += self._answers[clearings]
            draft, clearings = draft.following, clearings + 1
        return Conversation(earlier, self._answers[clearings])

    def hand_over(self, state: State) -> None:
        """Make the stage fit to play on, and put the strings that it set into the new words."""
        stage, checkpoint, journal = self.stage, self._checkpoint, self._journal
        style, wrap_limit = stage.writer.style, stage.memory.wrap_limit
        stage.history.go_where(checkpoint.history, stage.setup, style, wrap_limit)
        for mark in _take_out_effects(self.draft, checkpoint.progress.effects, stage):
            self._note(mark)
        for key, text in self._strings.items():
            if journal.is_own(key, state.strings.get(key)):
                state.strings[key] = text
        journal.own_strings = self._strings

    def _run(self, answer: object) -> None:
        self._trails = {self.stage.memory.trail}
        self.fault = run_stretch(self.stage, answer)
        self._catch_up()

    def _is_at_passed_page(self) -> bool:
        return self._clearings < self._checkpoint.progress.clearings and _is_at_page(self.stage)

    def _meets_trail(self) -> bool:
        # The new words may wait before a clearing where the old ones went on.
        stage = self.stage
        ahead = Stage.at(stage.bookmark(), stage.setup, stage.role, Pending(stage.state), Draft())
        ahead.guide = self
        while self._journal.trail not in self._trails and _is_at_page(ahead):
            self.handlers = {"blank": _blank_at_once}
            run_stretch(ahead, None)
        return self._journal.trail in self._trails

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
        while self.draft.following and self._clearings < self._checkpoint.progress.clearings:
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
            self._note(mark)
        self._marks_noted = len(self.draft.marks)

    def _note(self, mark: Mark) -> None:
        if isinstance(mark, OpenBubble):
            self.bubbles[mark.number] = mark
        elif isinstance(mark, Change) and mark.bank == "strings" and mark.key is not None:
            self._strings[mark.key] = mark.value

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
        state.strings |= {key: self._strings.get(key, "") for key in self._own_slots}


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
    live.bookmarks = [each._replace(marks=ONLY_TO_REPLAY) for each in openings[-1:]]
    live.bookmarks += [each._replace(marks=each.marks - len(taken)) for each in bookmarks[first:]]
    return taken
