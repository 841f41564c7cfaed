"""Runs a SetText dialogue again in other words, with no effect on anything.

A `Journal` notes what the dialogue is told from outside: each answer, and each value that it reads
from the state. The logic is the same in every language, so a `Replay` that is told the same comes
to the same place. Nothing else needs one: a checkpoint is enough to go on in the same words.

The history, the bubbles and the style then are what they would have been in those words. The live
passage is left to be typed from its start, without the effects that have happened.
"""

import zlib
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, cast

from settext.core.chain import Chain
from settext.core.errors import SetTextError
from settext.core.source import Key, Markup, Source
from settext.core.state import Change, Pending, State, plain_copy
from settext.layout.passage import Look
from settext.markup.binding import Binder
from settext.markup.commands import COMMANDS
from settext.markup.interpreter import begin, run_stretch
from settext.markup.marks import Mark, OpenBubble, Wait
from settext.markup.setup import Placing, Setup
from settext.markup.stage import Guide, Stage, StageCheckpoint
from settext.markup.tokens import Token
from settext.markup.writer import PassageDraft
from settext.runtime.checkpoint import Checkpoint
from settext.runtime.options import untranslated
from settext.runtime.player import Conversation, Said
from settext.runtime.typist import Progress
from settext.script.outline import masked

Slot = tuple[str, Key | None]
"""A field of `State` and a key in it, the position that a list differs from, or None for all."""

OWN = True
"""Stands for a string that the dialogue itself has set, such as an item's name."""

_READ_BY_KEY = ("flags", "vars", "strings", "map_flags", "item_prices", "medal_prices")
_UNREAD = object()


class JournalEntry(NamedTuple):
    """What one stretch was told."""

    moment: int
    answer: object
    """To the wait before it."""
    readings: dict[Slot, Any]
    """Those that differ from the last of the same slot. None is a slot that is not set."""


@dataclass
class Journal:
    start: Source
    seed: int
    stretches: Chain[JournalEntry] = field(
        default_factory=lambda: Chain.of([JournalEntry(0, None, {})])
    )
    """Only the last one's readings change."""
    waits: int = 0
    """How many were passed, not counting those for a page, which depend on the words."""
    own_strings: dict[Key, str] = field(default_factory=dict)
    """What the dialogue has last set each string to."""
    changed: set[Slot] = field(default_factory=set)
    """By the last stretch so far. If its rest is run again, these no longer tell how it began."""
    trail: int = 0
    """In a checkpoint, the interpreter's at the end of the last stretch. A replay must meet it."""

    def __post_init__(self) -> None:
        self._known: dict[Slot, Any] = {}
        for stretch in self.stretches:
            for (bank, key), value in stretch.readings.items():
                if key is None or bank in _READ_BY_KEY:
                    self._known[bank, key] = plain_copy(value)
                else:
                    amend(self._known[bank, None], key, value)
        self._is_watching = False

    def copy(self) -> "Journal":
        """Its cost depends on how many slots of the state were used, and not on the stretches."""
        other, (moment, answer, readings) = object.__new__(Journal), self.stretches.last
        vars(other).update(vars(self))  # Each prompt makes one, and `copy` is slow.
        other.stretches = self.stretches.before.plus(JournalEntry(moment, answer, dict(readings)))
        other.own_strings, other.changed = dict(self.own_strings), set(self.changed)
        other._known, other._is_watching = dict(self._known), False
        return other

    def begin(self, setup: Setup, placing: Placing, state: State) -> Stage:
        stage = begin(self.start, setup, placing, Pending(state), self.seed)
        stage.memory.trail = trace_of(self.start, setup.binder)
        stage.memory.entered = stage.memory.entered.plus(self.start)
        stage.history = setup.rules.history()
        stage.history.restart(stage.writer.style)
        stage.writer.draft.checkpoints.append(stage.checkpoint())
        return stage

    def note_passing(self, wait: Wait, clearings: int, answer: object) -> None:
        if wait is Wait.HOST and answer is not None:
            answer = bool(answer)
        self.stretches = self.stretches.plus(
            JournalEntry(moment(self.waits, clearings), answer, {})
        )
        self.waits += wait is not Wait.PAGE
        self.changed.clear()

    def note_change(self, change: Change) -> None:
        self.changed.add((change.bank, change.key if change.bank in _READ_BY_KEY else None))
        if change.bank == "strings" and change.key is not None:
            self.own_strings[change.key] = change.value

    def note_reading(self, bank: str, key: Key | None, value: Any) -> None:
        if not self._is_watching or (bank, key) in self.changed:
            return
        if bank == "strings" and key is not None and self.is_own(key, value):
            value = OWN
        known = self._known.get((bank, key), _UNREAD)
        readings = self.stretches.last.readings
        if key is None and isinstance(value, dict | list):
            self._known[bank, None] = value = plain_copy(value)
            _note_differences(readings, bank, known, value)
        elif known != value or type(known) is not type(value):  # `Markup` equals its letters.
            readings[bank, key] = self._known[bank, key] = value

    def is_own(self, key: Key, value: object) -> bool:
        own = self.own_strings.get(key, _UNREAD)
        return own == value and isinstance(own, Markup) == isinstance(value, Markup)

    @contextmanager
    def watching(self, state: State) -> Iterator[State]:
        """Give a stand-in for the state that, meanwhile, notes here what is read from it."""
        self._is_watching = True
        try:
            yield cast(State, _WatchedState(state, self))
        finally:
            self._is_watching = False


def amend(bank: Any, key: Key, value: Any) -> None:
    """Bring a list or dict up to date with one reading."""
    if isinstance(bank, list):
        bank[int(key) :] = value
    elif value is None:
        bank.pop(key, None)
    else:
        bank[key] = value


def _note_differences(readings: dict[Slot, Any], bank: str, old: Any, new: Any) -> None:
    """Note a list or dict that was read whole. A copy for each change would grow as the square."""
    if old == new and list(old) == list(new):
        return
    # A stretch reads a bank twice if its rest is run again. A whole copy then replaces the first.
    earlier = [slot for slot in readings if slot[0] == bank]
    for slot in earlier:
        del readings[slot]
    parts = None if earlier or type(old) is not type(new) else _differences(old, new)
    readings |= {(bank, key): part for key, part in (parts or {None: new}).items()}


def _differences(old: Any, new: Any) -> dict[Any, Any] | None:
    """Return the readings that make `old` into `new`; None if none do, as after sorting a dict."""
    if isinstance(new, list):
        unlike = (at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
        first = next(unlike, min(len(old), len(new)))
        return {first: new[first:]}
    merged = old | new
    if [key for key in merged if key in new] != list(new) or None in new.values():
        return None
    return {key: new.get(key) for key in merged if old.get(key, _UNREAD) != new.get(key)}


def moment(waits: int, clearings: int) -> int:
    """Number the stretch that follows a wait, by how many waits and clearings came before that."""
    return waits + clearings + 1


class _WatchedState:
    def __init__(self, state: State, journal: Journal) -> None:
        self._state, self._journal = state, journal

    def __getattr__(self, bank: str) -> Any:
        if bank.startswith("_"):
            raise AttributeError(bank)
        value = getattr(self._state, bank)
        if bank in _READ_BY_KEY:
            watched = _WatchedBank(value)
            watched.name, watched.journal = bank, self._journal
            return watched
        self._journal.note_reading(bank, None, value)
        return value


class _WatchedBank(ChainMap[Key, Any]):
    name: str
    journal: Journal

    def __contains__(self, key: Any) -> bool:
        self.journal.note_reading(self.name, key, self.maps[0].get(key))
        return key in self.maps[0]

    def __getitem__(self, key: Key) -> Any:
        self.journal.note_reading(self.name, key, self.maps[0].get(key))
        return self.maps[0][key]


class Trailing(Guide):
    """Notes the lines that are entered. Their sum tells whether a second run went the same way."""

    def tokens(self, stage: Stage, source: Source) -> list[Token]:
        stage.memory.trail = (stage.memory.trail + trace_of(source, stage.setup.binder)) % 2**32
        stage.memory.entered = stage.memory.entered.plus(source)
        return super().tokens(stage, source)


TRAILING = Trailing()


def trace_of(line: Source, binder: Binder) -> int:
    """Return a number for a line that neither translating nor renumbering changes."""
    return _trace(untranslated(line).text, binder)


@lru_cache(maxsize=4096)
def _trace(text: str, binder: Binder) -> int:
    return zlib.crc32(masked(text, binder).encode(errors="surrogatepass"))


ONLY_TO_REPLAY = -1
"""As the `marks` of a `StageCheckpoint`: effects after it have run, so play cannot resume there."""


class Replay(Trailing):
    """Guides the interpreter along the way that a checkpoint's journal has noted."""

    def __init__(
        self, checkpoint: Checkpoint[Any], journal: Journal, setup: Setup, state: State
    ) -> None:
        self._strings: dict[Key, str] = {}
        self.bubbles: dict[int, OpenBubble] = {}
        self.fault: SetTextError | None = None
        self.conversation = Conversation([], [])
        """Up to `draft`."""
        self.handlers = {"blank": self._blank}
        self._checkpoint, self._journal = checkpoint, journal
        self._stretches = {stretch.moment: stretch for stretch in journal.stretches}
        # What only the new words read was never noted, so it has today's value.
        self._state = state.plain_copy()
        self._own_slots: set[Key] = set()
        self._waits = self._clearings = self._marks_noted = 0
        self._trails: set[int] = set()
        self._read(self._stretches[0])
        self.stage = journal.begin(setup, setup.placing(checkpoint.role), self._state)
        self.stage.keeps_checkpoints, self.stage.guide = True, self
        self.look = self.stage.writer.look
        """At the start of `draft`."""
        self.draft = self.stage.writer.draft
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
                self._note_marks()
                self._read(stretch)
                stage.state = Pending(self._state)
                question = stage.stop.question
                if said := question and Said.answering(question.labels, stretch.answer, language):
                    self.conversation.answers.append(said)
            self._run(stretch and stretch.answer)
        return self._clearings == self._checkpoint.progress.clearings and self._meets_trail()

    def hand_over(self, state: State) -> None:
        """Make the stage fit to play on, and put the strings that it set into the new words."""
        stage, checkpoint, journal = self.stage, self._checkpoint, self._journal
        style, wrap_limit = stage.writer.style, stage.memory.wrap_limit
        stage.history.go_where(checkpoint.history, stage.setup, style, wrap_limit)
        for mark in _take_out_effects(self.draft, checkpoint.progress, stage):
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
        ahead = Stage.at(
            stage.checkpoint(), stage.setup, stage.role, Pending(stage.state), PassageDraft()
        )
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
            draft, (earlier, answers) = self.draft, self.conversation
            self._note_marks()
            self.look = next(
                (mark for _, mark in reversed(draft.marks) if isinstance(mark, Look)), self.look
            )
            if draft.look:
                self.stage.history.keep_passage(passage := draft.passage())
                earlier.append(Said("said", passage, self.stage.setup.area.language))
            earlier += answers
            answers.clear()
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

    def _read(self, stretch: JournalEntry) -> None:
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


def _take_out_effects(live: PassageDraft, progress: Progress, stage: Stage) -> list[Mark]:
    """Remove and return the marks that have happened. Drop the checkpoints that lie before them."""
    taken = {at: live.marks[at][1] for at in progress.happened_among(live.marks)}
    if stage.writer.draft is live and not (
        live.checkpoints and live.checkpoints[-1].stop is stage.stop
    ):
        live.checkpoints.append(stage.checkpoint())  # A fault leaves none.
    checkpoints: list[StageCheckpoint] = live.checkpoints
    past = [
        index
        for index, each in enumerate(checkpoints, 1)
        if each.marks <= max(taken, default=-1) or (each.stop and each.stop is not stage.stop)
    ]
    first = max(past, default=0)
    openings = [each for each in checkpoints[:first] if not each.runs and not each.stop]
    live.marks = [each for at, each in enumerate(live.marks) if at not in taken]
    live.checkpoints = [each._replace(marks=ONLY_TO_REPLAY) for each in openings[-1:]]
    live.checkpoints += [
        each._replace(marks=each.marks - len(taken)) for each in checkpoints[first:]
    ]
    return list(taken.values())
