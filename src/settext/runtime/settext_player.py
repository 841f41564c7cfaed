"""Plays SetText: runs the interpreter for the typist, and resumes it from a checkpoint.

The interpreter leaves a `StageCheckpoint` after each command that must not run twice, and the
player's stands at the last one that typing has passed. What follows is interpreted again on
resuming, so it comes from today's script and options. Only other words need more: see `replay`.
"""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

from settext.core.errors import SetTextError, UsageError
from settext.core.source import Place, Source
from settext.core.state import Change, Pending, State
from settext.layout.passage import Passage
from settext.markup.interpreter import interpret, perform, run_stretch
from settext.markup.jumps import organised
from settext.markup.marks import WITHIN_PASSAGE, Wait
from settext.markup.setup import Placing, Setup
from settext.markup.spec import Delivery
from settext.markup.stage import BY_STATE, Guide, Stage, StageCheckpoint
from settext.markup.tokens import FEED
from settext.markup.values import Role
from settext.markup.writer import PassageDraft
from settext.runtime.assignments import state_from
from settext.runtime.checkpoint import Checkpoint, Differences
from settext.runtime.options import translated
from settext.runtime.player import Conversation, Player, passage_up_to
from settext.runtime.replay import ONLY_TO_REPLAY, TRAILING, Journal, Replay, Trailing
from settext.runtime.saves.schema import is_inserted
from settext.runtime.saves.settext_position import SavedPosition
from settext.runtime.typist import Progress

_HORIZON = 2000
"""How many letters and marks to look ahead at least. A passage may have no end."""

_SHORT_HORIZON = 300
"""How many after a forecast has proved wrong, since the next may too. It is a few boxes."""


class SetTextPosition(NamedTuple):
    place: StageCheckpoint
    """Where the interpreter goes on. Its stop needs no `question`: that is asked again."""
    opening: StageCheckpoint | None
    """Before the live passage's first letter, from where that can be run again."""
    journal: Journal | None
    """A dialogue from a save of format 1 has none."""


class SetTextPlayer(Player[SetTextPosition]):
    def __init__(
        self,
        stage: Stage,
        journal: Journal | None,
        state: State,
        live: PassageDraft,
        progress: Progress,
    ) -> None:
        super().__init__(stage.setup, stage.role, state, live, progress)
        self._stage, self._journal = stage, journal
        self.writer, self.history, self.stop = stage.writer, stage.history, stage.stop
        self.seed = stage.memory.seed or 0
        stage.keeps_checkpoints, stage.guide = True, TRAILING

    @classmethod
    def begin(cls, source: Source, setup: Setup, placing: Placing, state: State, seed: int) -> Self:
        journal = Journal(source, seed)
        with journal.watching(state) as watched:
            stage = journal.begin(setup, placing, watched)
        return cls(stage, journal, state, stage.writer.draft, Progress(look=stage.writer.look))

    @property
    def wrap_limit(self) -> float | None:
        return self._stage.memory.wrap_limit

    @property
    def place(self) -> Place:
        return self._stage.token.span.place

    @property
    def _whereabouts(self) -> tuple[object, ...]:
        levels = [(len(each) - at, *each[at - 1 : at]) for each, at in self._stage.reader.levels]
        return *levels, self.stop and self.stop.command

    def run(self, answer: object) -> SetTextError | None:
        stage, journal = self._stage, self._journal
        if journal and stage.stop:
            journal.note_passing(stage.stop.wait, self.progress.clearings, answer)
        with journal.watching(self.state) if journal else nullcontext(self.state) as watched:
            stage.setup, stage.state = self.setup, Pending(watched)
            fault = run_stretch(stage, answer)
        self.stop = stage.stop
        return fault

    def _forecast(self, *, was_wrong: bool) -> Passage:
        """Return the passage as it will be if the host changes nothing and answers nothing."""
        stage, draft = self._stage, PassageDraft.of(self.writer.draft.passage())
        written = draft.length + len(draft.marks)
        # Looking as far again as the passage is long keeps the cost of an endless one linear.
        horizon = written + (_SHORT_HORIZON if was_wrong else written + _HORIZON)
        ahead = Stage.at(stage.checkpoint(), self.setup, self.role, Pending(stage.state), draft)
        _run_through(ahead, horizon)
        return draft.passage()

    def _apply(self, change: Change) -> None:
        super()._apply(change)
        if self._journal:
            self._journal.note_change(change)

    def take_answers(self, answer: Callable[[Any], Any]) -> None:
        self.setup, self._stage.guide = holding_all(self.setup), _Answering(answer)

    def assign(self, assignment: str) -> None:
        state_from([assignment], self.state)

    def _note_fault(self) -> None:
        self.writer.draft.checkpoints.append(self._stage.checkpoint())

    def conversation(self) -> Conversation | None:
        checkpoint = self.checkpoint()
        journal = checkpoint.position.journal
        replay = journal and Replay(checkpoint, journal, self.setup, self.state)
        return replay.conversation if replay and replay.arrives() else None

    def checkpoint(self) -> Checkpoint[SetTextPosition]:
        typist, drafts = self.typist, [self.typist.draft]
        place = opening = None
        for each in typist.draft.checkpoints:
            if each.offset <= self.progress.offset and each.marks <= typist.marks_passed:
                place, opening = each, opening if each.runs or each.stop else each
        if place is None or place.marks == ONLY_TO_REPLAY:
            while not drafts[-1].checkpoints and drafts[-1].following:
                drafts.append(drafts[-1].following)
            place = next(each for each in drafts[-1].checkpoints if each.marks != ONLY_TO_REPLAY)
        passages = [draft.passage() for draft in drafts]
        passages[-1] = _up_to(passages[-1], place)
        if journal := self._journal and self._journal.copy():
            journal.trail = self._stage.memory.trail
        # At its stop, the game's history also holds the paging that was done there.
        is_current = place.stop and place.stop is self.stop
        history_mark = self.history.checkpoint() if is_current else place.history
        position = SetTextPosition(place, opening, journal)
        return self._checkpoint_at(position, passages, history_mark)

    @classmethod
    def _replay(
        cls, checkpoint: Checkpoint[Any], journal: Journal, setup: Setup, state: State
    ) -> Self | None:
        """Go on in other words. None says that the journal does not fit today's script."""
        journal = journal.copy()
        journal.start = translated(journal.start, setup.script, setup.catalog, setup.binder)
        replay = Replay(checkpoint, journal, setup, state)
        if not replay.arrives():
            return None
        replay.hand_over(state)
        progress = checkpoint.progress.restarted(replay.look, replay.bubbles)
        player = cls(replay.stage, journal, state, replay.draft, progress)
        player.fault = None if checkpoint.wait is Wait.FINISHED else replay.fault
        return player._go_on_in_other_words(checkpoint)

    @classmethod
    def resume(
        cls, checkpoint: Checkpoint[Any], setup: Setup, state: State, changed: Differences
    ) -> Self:
        """A save's position has to be found in today's script, which may raise `LostPlaceError`."""
        position: SetTextPosition | SavedPosition = checkpoint.position
        journal, role = position.journal, checkpoint.role
        # A replay needs no place, so it works also where the new words would leave that in doubt.
        if changed.words and journal and (player := cls._replay(checkpoint, journal, setup, state)):
            return player
        if changed.words and isinstance(position, SetTextPosition):
            # With no journal to go by, the new words count as an edit. The history stays as it is.
            position, journal = SavedPosition.of(checkpoint, setup), None
        if isinstance(position, SavedPosition):
            place, opening, is_edited = position.find()
        else:
            place, opening, is_edited = position.place, position.opening, False

        passages, progress = checkpoint.passages, checkpoint.progress.copy()
        breaks_anew = (changed.area or is_edited) and setup.rules.breaks_ahead

        def adapted(old: StageCheckpoint) -> StageCheckpoint:
            new = _with_wrap_limit(old, checkpoint.setup, setup, role) if changed.area else old
            return _broken_anew(new, setup, role, state) if breaks_anew else new

        shown, opening = passages[0], opening and adapted(opening)
        place = adapted(place)._replace(offset=len(shown.content))
        if opening and shown.runs and (again := _run_again(opening, place, setup, role, state)):
            passage, there = _with_values_of(shown, again[0]), again[1]
            if passage and (is_edited or passage.content == shown.content):
                old, new = len(shown.content), len(passage.content)
                progress.offset = _moved(progress.offset, old, new)
                marks = tuple((_moved(at, old, new), mark) for at, mark in shown.marks)
                passages = (passage._replace(marks=marks),)
                place = place._replace(style=there.style)
                if breaks_anew:  # Only from the start of the box do the breaks come out right.
                    reader = copy(there.reader)
                    if reader.outer and place.reader.outer:  # Keep the value being inserted.
                        reader.tokens, reader.index = place.reader.tokens, place.reader.index
                    place = place._replace(reader=reader)
                if is_edited:  # The speaker may have been mended too.
                    progress.look = there.look if progress.look == place.look else progress.look
                    place = place._replace(look=there.look)

        drafts = [PassageDraft.of(passage) for passage in passages]
        for draft, following in pairwise(drafts):
            draft.following = following
        if opening:
            drafts[0].checkpoints.append(opening._replace(offset=0, runs=0, marks=ONLY_TO_REPLAY))
        stage = _stage_at(place, setup, role, state, drafts[-1])
        stage.history = checkpoint.new_history()
        if changed.area:
            stage.history = stage.history.broken_anew(setup, stage.memory.wrap_limit)
        drafts[-1].checkpoints.append(stage.checkpoint())
        player = cls(stage, journal and journal.copy(), state, drafts[0], progress)
        if checkpoint.has_begun and stage.stop is None:
            player.fault = player.run(None)
        return player._go_on_at_same_letter(checkpoint)


def holding_all(setup: Setup) -> Setup:
    """Return a setup whose host handles every command that it can."""
    held = (Delivery.HOLD, Delivery.QUESTION)
    names = (spec.name for spec in setup.binder.commands.values() if spec.delivery in held)
    return setup._replace(handles=frozenset(names))


class _Answering(Trailing):
    enters_asides = True

    def __init__(self, answer: Callable[[int], int]) -> None:
        self._answer = answer

    def draw(self, drawn: int, count: int) -> int:
        if (drawn := self._answer(drawn)) not in range(count):
            raise UsageError(f"this jump has no line {drawn}; its lines are 0 to {count - 1}")
        return drawn


def _run_through(stage: Stage, horizon: int) -> None:
    """Run to the end of the passage, or until it has this many letters and marks."""
    draft = stage.writer.draft
    # A fault is raised when the dialogue really gets there.
    with suppress(SetTextError):
        while not draft.following and draft.length + len(draft.marks) <= horizon:
            if stage.stop and stage.stop.wait not in WITHIN_PASSAGE:
                return
            interpret(stage)


def _up_to(passage: Passage, place: StageCheckpoint) -> Passage:
    ends = len(passage.content), len(passage.runs), len(passage.marks)
    if passage.content and ends == (place.offset, place.runs, place.marks):
        return passage
    part, runs = passage_up_to(passage, place.offset), passage.runs[: place.runs]
    origin = passage.origin if part.content else ""
    return part._replace(runs=runs, marks=passage.marks[: place.marks], origin=origin)


def _moved(offset: int, old: int, new: int) -> int:
    """Return an offset for a passage whose length has changed."""
    return offset + new - old if offset >= old else min(offset, new)


def _stage_at(
    place: StageCheckpoint, setup: Setup, role: Role, state: State, draft: PassageDraft
) -> Stage:
    stage, stop = Stage.at(place, setup, role, Pending(state), draft), place.stop
    if stop and stop.wait is Wait.PROMPT and stop.command and not stop.question:
        # Ask again on a stage of its own, since what the labels do has been done.
        scratch = Stage.at(place, setup, role, Pending(state), PassageDraft())
        perform(scratch, stop.command)
        stage.stop = scratch.stop
    return stage


def _with_wrap_limit(place: StageCheckpoint, old: Setup, new: Setup, role: Role) -> StageCheckpoint:
    """Return a checkpoint for a box of another width, unless its script has set a limit itself."""
    if place.memory.wrap_limit != old.placing(role).limit:
        return place
    return place._replace(memory=replace(place.memory, wrap_limit=new.placing(role).limit))


def _broken_anew(place: StageCheckpoint, setup: Setup, role: Role, state: State) -> StageCheckpoint:
    """Put what is left of the current line through the game's breaker again."""
    stage = Stage.at(place, setup, role, Pending(state), PassageDraft())
    (tokens, index), *inner = place.reader.levels
    line = organised(stage, [token for token in tokens[index:] if token is not FEED])
    reader = copy(place.reader)
    if inner:
        reader.outer = ((tokens[:index] + line, index), *inner[:-1])
    else:
        reader.tokens = tokens[:index] + line
    return place._replace(reader=reader)


class _Straight(Guide):
    """Takes no branch: a check may have failed then, and pass now for what the passage has set."""

    def branch(self, stage: Stage, taken: bool, action: Callable[[Stage], None]) -> bool:
        return False


def _run_again(
    opening: StageCheckpoint, place: StageCheckpoint, setup: Setup, role: Role, state: State
) -> tuple[Passage, StageCheckpoint] | None:
    """Run from the start of a passage to a place in it, with no effect on anything."""
    wanted = _place_of(place)
    for guide in (BY_STATE, _Straight()):
        draft = PassageDraft()
        stage = Stage.at(opening, setup, role, Pending(state), draft)
        stage.keeps_checkpoints, stage.guide = True, guide
        _run_through(stage, 2 * (place.offset + place.marks) + _HORIZON)
        if found := [each for each in draft.checkpoints if _place_of(each) == wanted]:
            there: StageCheckpoint = min(found, key=lambda each: abs(each.offset - place.offset))
            return _up_to(draft.passage(), there), there
    return None


def _place_of(place: StageCheckpoint) -> tuple[object, ...]:
    """Return what is equal for two checkpoints at the same place, however the line was broken."""
    ahead: list[object] = []
    for tokens, start in place.reader.levels:
        left = (tokens[index] for index in range(start, len(tokens)))
        if token := next((each for each in left if each is not FEED), None):
            source, offset, pinned = token.span
            ahead.append(type(token) if pinned else (source.text, offset))
        elif (last := next((it for it in reversed(tokens) if it is not FEED), None)) and (
            not last.span.pinned
        ):
            ahead.append(last.span.source.text)
    return place.stop and place.stop.wait, *ahead


def _with_values_of(shown: Passage, today: Passage) -> Passage | None:
    """Put back the inserted text that showed, which the state as it is now may no longer give."""
    values, now = ([run.text for run in each.runs if is_inserted(run)] for each in (shown, today))
    if "".join(values) == "".join(now):
        return today
    if len(values) != len(now) or today.earlier_looks:
        return None
    texts = iter(values)
    runs = tuple(run._replace(text=next(texts)) if is_inserted(run) else run for run in today.runs)
    return today._replace(content="".join([run.text for run in runs]), runs=runs)
