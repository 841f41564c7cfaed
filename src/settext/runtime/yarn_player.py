"""Plays a Yarn story: its lines as passages, and its commands as events.

A line is a passage, and stays in the box until the next one begins. A stretch ends at each line,
hold and `wait`, so whatever has an effect stands at its start, where typing has come already.
Variables therefore change at once, and the host's functions find them in the state.
"""

import warnings
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self

from settext.core import limits
from settext.core.chain import Chain
from settext.core.errors import RunawayError, SetTextError
from settext.core.languages import language_tag
from settext.core.source import Place, Source
from settext.core.state import Change, State
from settext.layout.box import Box, layout
from settext.layout.passage import Look, Passage, StoryLine
from settext.markup.events import StoryCall
from settext.markup.marks import Pause, PromptKind, Question, StopPoint, Wait
from settext.markup.setup import Placing, Setup
from settext.markup.values import Role
from settext.markup.writer import PassageDraft, Writer
from settext.runtime.checkpoint import Checkpoint, Differences
from settext.runtime.history import ReadHistory
from settext.runtime.player import CATCHING_UP, Conversation, Player, Said
from settext.runtime.reading import LETTERS_PER_BOX, Reading, too_many_boxes
from settext.runtime.typist import Progress
from settext.runtime.yarn_commands import declared_commands, event_of
from settext.script.script import StoryScript
from settext.yarn import tree
from settext.yarn.library import visits_asked_for
from settext.yarn.line_parser import MarkupError, RawText
from settext.yarn.machine import (
    Delay,
    Machine,
    Offer,
    Order,
    Position,
    Say,
    following,
    strategy_named,
)
from settext.yarn.markup import (
    MarkedText,
    MarkupWarning,
    as_written,
    expression_changes,
    mark_up,
    tagged_expression,
)
from settext.yarn.values import VISITS, Assignment, Variables


def story_of(setup: Setup) -> tree.Story:
    assert isinstance(setup.script, StoryScript)
    return setup.script.story


def passage_of(said: Say, setup: Setup, role: Role) -> Passage:
    line, values = said
    language, style = setup.area.language, setup.style_for(role)
    find_speaker = role is not Role.LABEL
    try:
        marked = mark_up(_words(line, setup), values, language, style, find_speaker)
    except MarkupError as fault:
        # As in Yarn Spinner, whose stories may have shipped with such lines.
        message = f"{fault.place}: {fault.cause}; the line shows as it is written"
        warnings.warn(message, MarkupWarning, stacklevel=2)
        marked = as_written(line, values, style, find_speaker)
    for unusable in marked.faults:
        message = f"{unusable.place}: {unusable.cause}; the marker is left out"
        warnings.warn(message, MarkupWarning, stacklevel=2)
    name = marked.speaker_name
    if setup.catalog and marked.speaker and name is None:
        name = _translated_name(marked.speaker, setup)
    look = Look(marked.speaker, speaker_name=name or marked.speaker, is_name_translated=bool(name))
    if expression := tagged_expression(line.tags):
        look = look._replace(expression=expression)
    marks = _marks(marked, look)
    noted = tuple((digest_of([it]), value) for it, value in zip(line.values, values, strict=True))
    tags = (*line.tags, f"shadow:{line.shadow}") if line.shadow else line.tags
    origin = StoryLine(line.id, tags, marked.attributes, noted)
    text = marked.text
    earlier: list[tuple[int, Look]] = []
    for offset, mark in marks:
        if isinstance(mark, Look) and offset < len(text):
            if offset > (earlier[-1][0] if earlier else 0):
                earlier.append((offset, look))
            look = mark
    return Passage(text, marked.runs, look, tuple(earlier), marks, origin)


def _marks(marked: MarkedText, look: Look) -> tuple[tuple[int, Look | Pause], ...]:
    """Return the pauses and the changes of expression, in the order in which they are written."""
    if not marked.attributes:
        return ()
    marks: list[tuple[int, int, Look | Pause]] = [
        (marked.attributes[position].start, position, Pause(seconds))
        for position, seconds in marked.pauses
    ]
    for offset, position, expression in expression_changes(marked.attributes, look.expression):
        marks.append((offset, position, look._replace(expression=expression)))
    return tuple((offset, mark) for offset, _, mark in sorted(marks, key=lambda each: each[:2]))


def _translated_name(speaker: str, setup: Setup) -> str | None:
    from settext.translation.story import translation_of

    assert setup.catalog
    return translation_of(story_of(setup), setup.catalog, setup.area.language).name_of(speaker)


def _words(line: tree.Line, setup: Setup) -> RawText:
    if setup.catalog is None:
        return RawText.of(line)
    from settext.translation.story import translated

    own = setup.given.get("source_language", setup.script.settings.options.get("language"))
    languages = setup.area.language, None if own is None else language_tag(own)
    return translated(line, story_of(setup), setup.catalog, *languages)


def said_again(passage: Passage, setup: Setup, role: Role) -> Passage:
    """Return a passage in today's words, with the values that it had.

    It stays as it is if its line is gone, or now needs a value that it did not have.
    """
    origin = passage.origin
    if not isinstance(origin, StoryLine) or not (line := story_of(setup).lines.get(origin.id)):
        return passage
    noted: defaultdict[str, deque[tree.Value]] = defaultdict(deque)
    for digest, value in origin.values:
        noted[digest].append(value)
    with suppress(IndexError, SetTextError):
        values = tuple(noted[digest_of([each])].popleft() for each in line.values)
        return passage_of(Say(line, values), setup, role)
    return passage


def digest_of(expressions: Iterable[tree.Expression]) -> str:
    """Return what is equal for equal expressions, wherever they stand."""
    terms = [(_name_of(term), depth) for it in expressions for term, depth in tree.term_depths(it)]
    return f"{zlib.crc32(ascii(terms).encode()):08x}"


def _name_of(term: tree.Expression) -> str:
    match term:
        case tree.Literal():
            return ascii(term.value)
        case tree.Variable():
            return f"${term.name}"
        case tree.Member():
            return f".{term.case}"
        case tree.Call():
            return f"{term.function}()"
    return term.operator


_NOBODY = Look(None)
NO_ROLLBACK = "norollback"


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


def variables_in(state: State) -> Variables:
    return Variables(state, lambda assignment: Change("set", *assignment[:3]).apply(state))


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
        declare(story_of(setup), state)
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
    def _whereabouts(self) -> tuple[object, ...]:
        return self._position, self.stop and self.stop.wait

    def run(self, answer: object) -> SetTextError | None:
        # A cutscene may add marks without end, and none that has happened is needed again.
        del self.writer.draft.marks[: self.typist.marks_passed]
        self.typist.marks_passed = 0
        if self.stop is None:
            self.writer.mark(_NOBODY)
        elif self.stop.wait is not Wait.HOST:
            self._spent = 0, 0
        machine = machine_for(self.setup, self._position, Variables(self.state, self._assign))
        machine.evaluator.spend(*self._spent)
        offer, self._offer = self._offer, None
        try:
            if offer and isinstance(answer, int):
                assert self.stop and self.stop.question
                self._note_answer(self.stop.question.labels[answer])
                machine.choose(answer)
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

    def _note_answer(self, label: Passage) -> None:
        history, line = self.history, self.writer.draft
        history.answers = history.answers.plus((len(history.passages) + bool(line.look), label))
        if NO_ROLLBACK in (*label.tags, *line.passage().tags):
            self.answers.clear()

    def _assign(self, assignment: Assignment) -> None:
        change = Change("set", *assignment[:3])
        digest = self.answers.apply(change, self.state, is_step=assignment.is_step)
        # If nothing reads visits, a loop comes back to an equal state though they are counted.
        if not assignment.key.startswith(VISITS) or visits_asked_for(self._story):
            self._state_digest += digest

    def _take_step(self, machine: Machine) -> StopPoint | None:
        step = machine.step()
        self._position = machine.position
        match step:
            case Say():
                self._place = step.line.span.place
                self._write(passage_of(step, self.setup, self.role))
                options = self._options_after_line(machine)
                return options or stop_after_line(self._story, self._position)
            case Offer():
                self._place = step.span.place
                return self._stop_at(step)
            case Order():
                self._place = step.command.span.place
                event = event_of(step.text, self._commands, step)
                self.writer.mark(event)
                is_held = event.command.lower() in self.setup.handles
                return StopPoint(Wait.HOST, event=event) if is_held else None
            case Delay():
                self._place = step.span.place
                self.writer.mark(Pause(step.seconds))
                return CATCHING_UP
        return StopPoint(Wait.FINISHED)

    def _write(self, passage: Passage) -> None:
        if NO_ROLLBACK in passage.tags:
            self.answers.clear()
        writer = self.writer
        writer.draft.following = draft = PassageDraft.of(passage)
        draft.marks.insert(0, (0, passage.look_before(1)))
        writer.draft, writer.look = draft, passage.look

    def _options_after_line(self, machine: Machine) -> StopPoint | None:
        # A fault in the options comes up again, once the player has read the line.
        with suppress(SetTextError):
            if offer := machine.options_after_line():
                stop = self._stop_at(offer)
                self._position = machine.position
                return stop
        return None

    def _stop_at(self, offer: Offer) -> StopPoint:
        labels = tuple(passage_of(option, self.setup, Role.LABEL) for option in offer.options)
        disabled = frozenset(at for at, is_enabled in enumerate(offer.enabled) if not is_enabled)
        self._offer = offer
        return StopPoint(
            Wait.PROMPT, question=Question(PromptKind.CHOICE, labels, disabled=disabled)
        )

    def conversation(self) -> Conversation:
        setup, language, passages = self.setup, self.setup.area.language, self.history.passages
        chosen: defaultdict[int, list[Said]] = defaultdict(list)
        for count, label in self.history.answers:
            chosen[count].append(Said("chosen", said_again(label, setup, Role.LABEL), language))
        earlier = chosen[0]
        for count, passage in enumerate(passages, 1):
            earlier += [Said("said", said_again(passage, setup, self.role), language)]
            earlier += chosen[count]
        return Conversation(earlier, chosen[len(passages) + 1])

    def checkpoint(self) -> Checkpoint[YarnPosition]:
        where = self._position, self._place, self.stop, self._offer, self.fault
        position = YarnPosition(*where, self._left, self._spent)
        key = self._whereabouts, self._offer and self._offer.enabled
        return self._checkpoint_at(position, key, [self.typist.draft.passage()], None)

    @classmethod
    def resume(
        cls, checkpoint: Checkpoint[YarnPosition], setup: Setup, state: State, changed: Differences
    ) -> Self:
        """Nothing has to run again: each passage is said anew from its line and its values."""
        position, role, [shown] = checkpoint.position, checkpoint.role, checkpoint.passages
        history, progress = checkpoint.new_history(), checkpoint.progress.copy()
        assert isinstance(history, ReadHistory)
        if changed.words or setup.area.language != checkpoint.setup.area.language:
            showing = history.showing
            passages = Chain.of(said_again(each, setup, role) for each in history.passages)
            showing = (showing[0], 0) if showing and changed.words else showing
            history = ReadHistory(passages, showing, history.answers)

        live = said_again(shown, setup, role)
        looks = [live.look_before(1), *_looks_among(live.marks)]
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
            live = live._replace(marks=tuple(it for it in live.marks if it[0] > progress.offset))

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


def declare(story: tree.Story, state: State) -> None:
    """Give the state each declared variable that it lacks, for the host to read and change."""
    variables = variables_in(state)
    for variable in story.declarations.values():
        # One that is only used may be declared by another story that shares the state.
        if variable.declared and variable.formula is None:
            variables.set_if_absent(variable.name, variable.default)


def read_story(title: Source, setup: Setup, placing: Placing, state: State, seed: int) -> Reading:
    """Stop at the end, a prompt or a fault, or on coming to a place again with equal state."""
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
        if (visit := (player._whereabouts, player._state_digest)) in seen:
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
