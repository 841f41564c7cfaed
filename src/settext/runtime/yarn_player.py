"""Plays a Yarn story: its lines as passages, and its commands as events.

A line is a passage, and stays in the box until the next one begins. A stretch ends at each line,
hold and `wait`, so whatever has an effect stands at its start, where typing has come already.
Variables therefore change at once, and the host's functions find them in the state.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Self

from settext.core import limits
from settext.core.chain import Chain
from settext.core.errors import RunawayError, SetTextError
from settext.core.source import Place, Source
from settext.core.state import Change, State
from settext.layout.box import Box, layout
from settext.layout.passage import Look, Passage
from settext.markup.events import Event, StoryCall
from settext.markup.marks import Pause, PromptKind, Question, StopPoint, Wait
from settext.markup.setup import Placing, Setup
from settext.markup.values import Role
from settext.markup.writer import PassageDraft, Writer
from settext.runtime.checkpoint import Checkpoint, Differences
from settext.runtime.history import ReadHistory
from settext.runtime.player import CATCHING_UP, Conversation, Player, Said
from settext.runtime.reading import LETTERS_PER_BOX, Reading, too_many_boxes
from settext.runtime.stub_host import story_state
from settext.runtime.typist import Progress
from settext.runtime.yarn_commands import declared_commands, event_of
from settext.runtime.yarn_passages import choice_of, entry_of, passage_of, said_again, story_of
from settext.yarn import tree
from settext.yarn.library import visits_asked_for
from settext.yarn.line_parser import RawText
from settext.yarn.machine import (
    Delay,
    Machine,
    Offer,
    Order,
    Position,
    Say,
    following,
    statement_at,
    strategy_named,
)
from settext.yarn.markup import speaker_in
from settext.yarn.tags import NO_ROLLBACK, tags_of
from settext.yarn.values import VISITS, Variables

_NOBODY = Look(None)
_ANSWER = "<answer>"
"""Among a passage's effects, once a prompt under it has been answered."""


class YarnPosition(NamedTuple):
    """All that a Yarn player knows, apart from the passage in the box and the history."""

    machine: Position
    place: Place
    stop: StopPoint | None = None
    offer: Offer | None = None
    """The options of the prompt that it has stopped at."""
    fault: SetTextError | None = None
    left: Chain[str] = Chain()
    """The nodes that have ended, which a save needs to tell what has run."""
    spent: tuple[int, ...] = (0, 0)
    """The commands run and the characters made since the last wait for input."""


def machine_for(setup: Setup, position: Position, variables: Variables) -> Machine:
    host = setup.given.get("functions"), setup.given.get("saliency")
    return Machine(story_of(setup), position, variables, *host)


def stop_after_line(story: tree.Story, position: Position) -> StopPoint:
    for frame in reversed(position.frames):
        if ahead := following(story.nodes[frame.node], frame):
            return StopPoint(Wait.CLOSE if isinstance(ahead[1], tree.Stop) else Wait.NEXT)
    return StopPoint(Wait.CLOSE)


class YarnPlayer(Player[YarnPosition]):
    history: ReadHistory
    _answer: Callable[[Any], Any] | None = None

    def __init__(
        self,
        position: YarnPosition,
        setup: Setup,
        role: Role,
        state: State,
        live: PassageDraft,
        progress: Progress,
    ) -> None:
        super().__init__(setup, role, state, live, progress)
        self._position, self._place, self.stop, self._offer, self.fault = position[:5]
        self._left, self._spent = position[5:]
        self._story, self._commands = story_of(setup), declared_commands(setup.declared_commands)
        strategy_named(setup.given.get("saliency"))  # Refused now, and not in mid-story.
        self.writer, self.history = Writer(setup.style_for(role), _NOBODY, live), ReadHistory()
        self.seed = self._position.seed
        if self._offer:
            self.stop = self._stop_at(self._offer)

    @classmethod
    def begin(cls, source: Source, setup: Setup, placing: Placing, state: State, seed: int) -> Self:
        player = cls._at_node(source, setup, placing.role, state, seed)
        Variables(state).declare(story_of(setup))
        return player

    @classmethod
    def _at_node(cls, title: Source, setup: Setup, role: Role, state: State, seed: int) -> Self:
        node = setup.script.source(title.text)
        position = YarnPosition(Position(entering=node.text, seed=seed), node.place())
        return cls(position, setup, role, state, PassageDraft(), Progress(look=_NOBODY))

    @property
    def place(self) -> Place:
        return self._place

    @property
    def headers(self) -> dict[str, str]:
        story, (frames, entering, *_) = self._story, self._position
        running = (story.nodes[frames[-1].node],) if frames else story.titles.get(entering or "")
        return dict(running[0].headers) if running else {}

    @property
    def only_speaker(self) -> str | None:
        nodes = self._story.titles.get(self._position.entering or "", ())
        with suppress(SetTextError):  # A name that depends on a value.
            names = {speaker_in(RawText.of(it)) for it in tree.all_of(tree.Line, nodes)}
            return names.pop() if len(names) == 1 else None
        return None

    @property
    def _whereabouts(self) -> tuple[object, ...]:
        return self._position, self.stop and self.stop.wait

    def take_answers(self, answer: Callable[[Any], Any]) -> None:
        self._answer = answer

    def assign(self, assignment: str) -> None:
        story_state(self._story, [assignment], self.state)

    def run(self, answer: object) -> SetTextError | None:
        # A checkpoint holds one line. That before a hold was read, though it may have grown since.
        self.turn_to_last_page()
        # A cutscene may add marks without end, and none that has happened is needed again.
        del self.writer.draft.marks[: self.typist.marks_passed]
        self.typist.marks_passed = 0
        if self.stop is None:
            self.writer.mark(_NOBODY)
        elif self.stop.wait is not Wait.HOST:
            self._spent = 0, 0
        machine = machine_for(self.setup, self._position, Variables(self.state, self._assign))
        machine.seconds = self._seconds_of_live_line()
        machine.evaluator.spend(*self._spent)
        if self._answer:
            machine.evaluator.answer = self._answer
        self._offer = None
        try:
            if self.stop and self.stop.question:
                self._take_answer(machine, self.stop.question, answer)
            while (stop := self._take_step(machine)) is None:
                pass
        except SetTextError as fault:
            self.stop, self._position = StopPoint(Wait.FINISHED), Position(seed=self.seed)
            return fault.at(self._place)
        finally:
            self._left = self._left.plus(*machine.left)
            for call in machine.calls:
                self.answers.note_command(StoryCall(*call), self.setup.reversible)
        self.stop = stop
        self._spent = machine.evaluator.commands, machine.evaluator.characters
        return None

    def _take_answer(self, machine: Machine, question: Question, answer: object) -> None:
        history, said = self.history, Said.answering(question.labels, answer, "")
        assert said
        self.progress.effects[_ANSWER] = 1
        if NO_ROLLBACK in (*said.passage.tags, *self.typist.passage.tags):
            self.answers.clear()
        if isinstance(answer, int):
            machine.choose(self._order[answer])
            used = self.progress.time_used
            if (limit := question.timeout) and limit.seconds <= used and answer >= limit.shown:
                return  # The player never saw that option.
        else:
            assert isinstance(answer, str)
            machine.fill_in(float(answer) if question.kind is PromptKind.NUMBER else answer)
        passages = len(history.passages) + bool(self.writer.draft.look)
        history.answers = history.answers.plus((passages, said.passage))

    def _assign(self, change: Change, is_step: bool) -> None:
        digest = self.answers.apply(change, self.state, is_step=is_step)
        # If nothing reads visits, a loop comes back to an equal state though they are counted.
        if not str(change.key).startswith(VISITS) or visits_asked_for(self._story):
            self._state_digest += digest

    def _take_step(self, machine: Machine) -> StopPoint | None:
        step = machine.step()
        self._position = machine.position
        if statement := statement_at(self._story, self._position):
            self._place = statement.span.place
        match step:
            case Say():
                self._write(passage_of(step, self.setup, self.role))
                if entry := entry_of(step.line, self._story, self.state):
                    return StopPoint(Wait.PROMPT, question=entry)
                with suppress(SetTextError):  # A fault in an option's words comes up later.
                    if offer := machine.options_after(step.line):
                        stop, self._position = self._stop_at(offer), machine.position
                        return stop
                return stop_after_line(self._story, self._position)
            case Offer():
                return self._stop_at(step)
            case Order():
                event = event_of(step, self._commands)
                self.writer.mark(event)
                is_held = self._answer or event.command.lower() in self.setup.handles
                return StopPoint(Wait.HOST, event=event) if is_held else None
            case Delay():
                self.writer.mark(Pause(step.seconds))
                return StopPoint(Wait.HOST) if self._answer else CATCHING_UP
        return StopPoint(Wait.FINISHED)

    def _write(self, passage: Passage) -> None:
        if NO_ROLLBACK in passage.tags:
            self.answers.clear()
        writer = self.writer
        writer.draft.following = draft = PassageDraft.of(passage)
        draft.marks.insert(0, (0, passage.look_before(1)))
        writer.draft, writer.look = draft, passage.look

    def _seconds_of_live_line(self) -> float | None:
        """No checkpoint holds the machine's time limit, since the passage in the box tells it."""
        line = self._story.lines.get(self.typist.passage.id)
        is_first = _ANSWER not in self.progress.effects
        return tags_of(line, self._story).seconds if line and line.tags and is_first else None

    def _stop_at(self, offer: Offer) -> StopPoint:
        question, self._order = choice_of(offer, self.setup)
        self._offer = offer
        return StopPoint(Wait.PROMPT, question=question)

    def conversation(self) -> Conversation:
        setup, language, passages = self.setup, self.setup.area.language, self.history.passages
        chosen: defaultdict[int, list[Said]] = defaultdict(list)
        for count, label in self.history.answers:
            kind: Literal["chosen", "entered"] = "chosen" if label.origin else "entered"
            chosen[count].append(Said(kind, said_again(label, setup, Role.LABEL), language))
        earlier = chosen[0]
        for count, passage in enumerate(passages, 1):
            earlier += [Said("said", passage, language), *chosen[count]]
        return Conversation(earlier, chosen[len(passages) + 1])

    def checkpoint(self) -> Checkpoint[YarnPosition]:
        where = self._position, self._place, self.stop, self._offer, self.fault
        position = YarnPosition(*where, self._left, self._spent)
        return self._checkpoint_at(position, [self.typist.draft.passage()], None)

    @classmethod
    def resume(
        cls, checkpoint: Checkpoint[YarnPosition], setup: Setup, state: State, changed: Differences
    ) -> Self:
        """Nothing has to run again: each passage is said anew from its line and its values."""
        position, role, [shown] = checkpoint.position, checkpoint.role, checkpoint.passages
        history, progress = checkpoint.new_history(), checkpoint.progress.copy()
        assert isinstance(history, ReadHistory)
        if changed.words or changed.keys or setup.area.language != checkpoint.setup.area.language:
            showing = history.showing
            passages = Chain.of(said_again(each, setup, role) for each in history.passages)
            showing = (showing[0], 0) if showing and changed.words else showing
            history = ReadHistory(passages, showing, history.answers)

        if (live := said_again(shown, setup, role)) is not shown:
            over = set(progress.happened_among(live.marks))
            kept = (mark for at, mark in enumerate(live.marks) if at not in over)
            live = live._replace(marks=tuple(kept))
        looks = [live.look_before(1) if live.origin else _NOBODY, *_looks_among(live.marks)]
        starts_again = changed.words and position.stop is not CATCHING_UP
        has_todays_looks = live.origin and (live is not shown or starts_again)
        if starts_again:
            progress = progress.restarted(looks[0], {})
        elif live.content == shown.content:
            # The marks that are left stay, with today's looks.
            todays = iter(looks[max(len(looks) - len(_looks_among(shown.marks)), 0) :])
            marks = [
                (at, next(todays, it) if isinstance(it, Look) else it) for at, it in shown.marks
            ]
            live = live._replace(marks=tuple(marks))
        else:
            is_whole = progress.offset >= len(shown.content) and checkpoint.wait is not Wait.PAGE
            progress.offset = len(live.content) if is_whole else progress.offset
            progress.unread |= is_whole
            left = (it for it in live.marks if it[0] > progress.offset or isinstance(it[1], Event))
            live = live._replace(marks=tuple(left))

        player = cls(position, setup, role, state, PassageDraft.of(live), progress)
        player.history = history
        if has_todays_looks:
            passed = len(looks) - len(_looks_among(live.marks))
            player.writer.look, progress.look = looks[-1], looks[max(passed - 1, 0)]
        if starts_again:
            return player._go_on_in_other_words(checkpoint)
        return player._go_on_at_same_letter(checkpoint)


def _looks_among(marks: Iterable[tuple[int, object]]) -> list[Look]:
    return [mark for _, mark in marks if isinstance(mark, Look)]


def read_story(title: Source, setup: Setup, placing: Placing, state: State, seed: int) -> Reading:
    """Stop at the end, a prompt or a fault, or on coming to a wait again with equal state."""
    player = YarnPlayer._at_node(title, setup, placing.role, state.plain_copy(), seed)
    boxes: list[Box] = []
    seen: set[object] = set()
    weight = 0
    while True:
        draft = player.writer.draft
        fault = player.run(None)
        if isinstance(fault, RunawayError):
            return Reading([], None, fault)
        draft.marks.clear()
        visit = player._whereabouts, player._state_digest
        if visit in seen and player.stop is not CATCHING_UP:
            return Reading(boxes, None, None)
        seen.add(visit)
        if line := draft.following:
            laid_out = layout(line.passage(), placing.area) if line.look else []
            boxes += laid_out
            weight += max(len(laid_out), 1 + line.length // LETTERS_PER_BOX)
            if weight > limits.BOXES:
                return Reading([], None, too_many_boxes().at(player.place))
        assert player.stop
        if player.stop.wait in (Wait.FINISHED, Wait.PROMPT):
            return Reading(boxes, player.stop.question, fault)
