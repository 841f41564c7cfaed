"""A Yarn story as a producer of passages.

A line is a passage, and stays in the box until the next one begins. A stretch ends at each line,
hold and `wait`, so whatever has an effect stands at its start, where typing has come already.
Variables therefore change at once, and the host's functions find them in the state.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from typing import Self

from settext.commands.values import Role
from settext.engine.history import ReadHistory
from settext.engine.interpreter.writer import Draft, Writer
from settext.engine.listening import Recount, Said
from settext.engine.marks import Pause
from settext.engine.playback import Playback
from settext.engine.producer import CATCHING_UP
from settext.engine.setup import Setup
from settext.engine.state import Change, State
from settext.engine.stories.commands import declared_commands, event_of
from settext.engine.stories.wording import passage_of, said_again, story_of
from settext.engine.waits import PromptKind, Question, Stop, Wait
from settext.layout.passage import Look, Passage
from settext.markup.errors import SetTextError
from settext.markup.source import Place, Source
from settext.yarn import tree
from settext.yarn.machine import Delay, Machine, Offer, Order, Say
from settext.yarn.once import visits_asked_for
from settext.yarn.position import Position, following
from settext.yarn.saliency import strategy_named
from settext.yarn.storage import VISITS, Assignment, Variables

NOBODY = Look(None)


def variables_in(state: State) -> Variables:
    return Variables(state, lambda assignment: Change("set", *assignment).apply(state))


class Teller:
    wrap_limit = None

    def __init__(self, setup: Setup, role: Role, position: Position, place: Place) -> None:
        self.setup, self.role, self.position, self.place = setup, role, position, place
        self.story = story_of(setup)
        self.commands = declared_commands(setup.declared_commands)
        strategy_named(setup.given.get("saliency"))  # Refused now, and not in mid-story.
        self.writer = Writer(setup.style_for(role), NOBODY)
        self.history = ReadHistory()
        self.stop: Stop | None = None
        self.offer: Offer | None = None
        """The options of the prompt that it has stopped at."""
        self.choices: list[tuple[int, Passage]] = []
        """The label of each option that was chosen, after so many passages."""
        self.left: Counter[str] = Counter()
        """How often each node has ended."""
        self.spent = 0, 0
        """The commands run and the characters made since the last wait for input."""
        self.state_digest = 0

    @classmethod
    def begin(cls, title: Source, setup: Setup, role: Role, seed: int) -> Self:
        node = setup.script.source(title.text)
        return cls(setup, role, Position(entering=node.text, seed=seed), node.place())

    @property
    def seed(self) -> int:
        return self.position.seed

    @property
    def whereabouts(self) -> tuple[object, ...]:
        return self.position, self.stop and self.stop.wait, self.state_digest

    def declare(self, state: State) -> None:
        """Give the state each declared variable that it lacks, for the host to read and change."""
        variables = variables_in(state)
        for variable in self.story.declarations.values():
            # One that is only used may be declared by another story that shares the state.
            if variable.declared and variable.formula is None:
                variables.set_if_absent(variable.name, variable.default)

    def machine(self, state: State) -> Machine:
        def assign(assignment: Assignment) -> None:
            digest = Change("set", *assignment).apply_and_digest(state)
            # If nothing reads visits, a loop comes back to an equal state though they are counted.
            if not assignment.key.startswith(VISITS) or visits_asked_for(self.story):
                self.state_digest += digest

        given = self.setup.given
        host = given.get("functions"), given.get("saliency")
        machine = Machine(self.story, self.position, Variables(state, assign), *host, self.left)
        machine.evaluator.spend(*self.spent)
        return machine

    def run(self, state: State, answer: object, clearings: int) -> SetTextError | None:
        if self.stop is None:
            self.writer.mark(NOBODY)
        elif self.stop.wait is not Wait.HOST:
            self.spent = 0, 0
        machine, offer, self.offer = self.machine(state), self.offer, None
        try:
            if offer and isinstance(answer, int):
                self._note_choice(answer)
                machine.choose(answer)
            while (stop := self._take_step(machine)) is None:
                pass
        except SetTextError as fault:
            self.stop, self.position = Stop(Wait.FINISHED), Position(seed=self.seed)
            return fault.at(self.place)
        self.stop = stop
        self.spent = machine.evaluator.commands, machine.evaluator.characters
        return None

    def _note_choice(self, index: int) -> None:
        assert self.stop and self.stop.question
        passages = len(self.history.passages) + bool(self.writer.draft.look)
        self.choices.append((passages, self.stop.question.labels[index]))

    def _take_step(self, machine: Machine) -> Stop | None:
        step = machine.step()
        self.position = machine.position
        match step:
            case Say():
                self.place = step.line.span.place
                self._write(passage_of(step, self.setup, self.role))
                return self._options_after_line(machine) or self.stop_after_line()
            case Offer():
                self.place = step.span.place
                return self.ask(step)
            case Order():
                self.place = step.command.span.place
                event = event_of(step.text, self.commands, step)
                self.writer.mark(event)
                is_held = event.command.lower() in self.setup.handles
                return Stop(Wait.HOST, event=event) if is_held else None
            case Delay():
                self.place = step.span.place
                self.writer.mark(Pause(step.seconds))
                return CATCHING_UP
        return Stop(Wait.FINISHED)

    def _write(self, passage: Passage) -> None:
        writer = self.writer
        writer.draft.following = draft = Draft.of(passage)
        draft.marks.insert(0, (0, passage.look_before(1)))
        writer.draft, writer.look = draft, passage.look

    def _options_after_line(self, machine: Machine) -> Stop | None:
        # A fault in the options comes up again, once the player has read the line.
        with suppress(SetTextError):
            if offer := machine.options_after_line():
                stop = self.ask(offer)
                self.position = machine.position
                return stop
        return None

    def stop_after_line(self) -> Stop:
        for frame in reversed(self.position.frames):
            if ahead := following(self.story.nodes[frame.node], frame):
                return Stop(Wait.CLOSE if isinstance(ahead[1], tree.Stop) else Wait.NEXT)
        return Stop(Wait.CLOSE)

    def ask(self, offer: Offer) -> Stop:
        labels = tuple(passage_of(option, self.setup, Role.LABEL) for option in offer.options)
        disabled = frozenset(at for at, is_enabled in enumerate(offer.enabled) if not is_enabled)
        self.offer = offer
        return Stop(Wait.PROMPT, question=Question(PromptKind.CHOICE, labels, disabled=disabled))

    def forecast(self, *, was_wrong: bool) -> Passage:
        return self.writer.draft.passage()

    def note_change(self, change: Change) -> None:
        pass

    def note_fault(self) -> None:
        pass

    def configured(self, playback: Playback, setup: Setup) -> Playback:
        from settext.engine.stories.saving import configured

        return configured(self, playback, setup)

    def recount(self, playback: Playback, noted: Recount) -> Recount:
        setup, language, passages = self.setup, self.setup.area.language, self.history.passages
        chosen: defaultdict[int, list[Said]] = defaultdict(list)
        for count, label in self.choices:
            chosen[count].append(Said("chosen", said_again(label, setup, Role.LABEL), language))
        earlier = chosen[0]
        for count, passage in enumerate(passages, 1):
            earlier += [Said("said", said_again(passage, setup, self.role), language)]
            earlier += chosen[count]
        return Recount(earlier, chosen[len(passages) + 1])

    def saved(self, playback: Playback) -> str:
        from settext.engine.stories.saving import saved

        return saved(self, playback)
