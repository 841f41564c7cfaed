"""Plays a Yarn story: its lines as passages, and its commands as events.

A line is a passage, and stays in the box until the next one begins. A stretch ends at each line,
hold and `wait`, so whatever has an effect stands at its start, where typing has come already.
Variables therefore change at once, and the host's functions find them in the state.
"""

import keyword
import re
from collections import Counter, defaultdict
from contextlib import suppress
from typing import Self

from settext.core import limits
from settext.core.errors import BadArgumentError, RunawayError, SetTextError, UsageError, excerpt
from settext.core.source import Place, Source
from settext.layout.box import Box, layout
from settext.layout.passage import Look, Passage
from settext.markup.commands import HostCommands
from settext.markup.events import Event, StoryCommand, event_class
from settext.markup.kinds import MismatchError, kind_named
from settext.markup.spec import CommandSpec, Parameter, command
from settext.markup.values import FIT_DIALECT, Argument, Entity, Letters, LineRef, Role, Variable
from settext.runtime.history import ReadHistory
from settext.runtime.listening import Recount, Said
from settext.runtime.marks import Pause
from settext.runtime.playback import CATCHING_UP, Playback
from settext.runtime.reading import LETTERS_PER_BOX, Reading, too_many_boxes
from settext.runtime.setup import Placing, Setup
from settext.runtime.state import Change, State
from settext.runtime.waits import PromptKind, Question, Stop, Wait
from settext.runtime.writer import Draft, Writer
from settext.runtime.yarn_passages import passage_of, said_again, story_of
from settext.yarn import tree
from settext.yarn.machine import Delay, Machine, Offer, Order, Say, strategy_named
from settext.yarn.once import visits_asked_for
from settext.yarn.position import Position, following
from settext.yarn.storage import VISITS, Assignment, Variables

_VALUE = "\0"
"""Stands for a value while a command is parted into words."""
_WORD = re.compile(r'"((?:[^"\\]|\\.)*)"(?!\S)|\S+')
_ESCAPE = re.compile(r'\\(["\\])')


def declared_commands(declared: HostCommands) -> dict[str, CommandSpec]:
    """Return them by name in lower case. Any name will do, since SetText's mean nothing here."""
    specs = {}
    for name, forms in declared.items():
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            raise UsageError(f"'{name}' cannot name a command; use letters, digits and _")
        notation = (forms,) if isinstance(forms, str) else forms
        spec = specs[name.lower()] = command(name, "The host's own.", *notation, action="host")
        for parameter in (each for form in spec.forms for each in form):
            if keyword.iskeyword(parameter.name) or parameter.name == "command":
                raise UsageError(f"'{parameter.name}' cannot name a parameter of '{name}'")
            if not kind_named(parameter.kind) or parameter.limits:
                raise UsageError(f"in a story, '{name}' cannot take {parameter.name} in that way")
            if parameter.default:
                try:
                    _read(parameter, parameter.default)
                except MismatchError as wanted:
                    cause = f"in '{name}', the default of {parameter.name} must be {wanted}"
                    raise UsageError(cause) from None
    return specs


def event_of(text: str, declared: dict[str, CommandSpec], order: Order | None = None) -> Event:
    """With the `order` that made the text, each of its values stays in one argument."""
    name = [*text.split(maxsplit=1), ""][0]
    spec = declared.get(name.lower())
    if spec is None:
        return StoryCommand(name, text)
    words = (_words_of(order) if order else _parted(text))[1:]
    form = next((form for form in spec.forms if _takes(form, words)), None)
    if form is None:
        usage = " or ".join(_described(spec.name, form) for form in spec.forms)
        raise BadArgumentError(f"<<{excerpt(text)}>> does not fit its declaration; write {usage}")
    fields: dict[str, object] = {each.name: None for other in spec.forms for each in other}
    for index, parameter in enumerate(form):
        try:
            if parameter.repeats:
                fields[parameter.name] = tuple(_read(parameter, word) for word in words[index:])
            elif (word := words[index] if index < len(words) else parameter.default) is not None:
                fields[parameter.name] = _read(parameter, word)
        except MismatchError as wanted:
            cause = f"in <<{excerpt(text)}>>, {parameter.name} must be {wanted}"
            raise BadArgumentError(cause) from None
    fields.pop("_", None)
    return event_class(spec)(**fields)


def _words_of(order: Order) -> list[str]:
    template = ""
    values: list[str] = []
    for written, text in zip(order.command.parts, order.parts, strict=True):
        # A value that gives the command's name may give its arguments too.
        if isinstance(written, str) or not template.strip():
            template += text
            values += _VALUE * text.count(_VALUE)
        else:
            template += _VALUE
            values.append(text)
    left = iter(values)
    return [re.sub(_VALUE, lambda _: next(left), word) for word in _parted(template)]


def _parted(text: str) -> list[str]:
    """Spaces part words, except between double quotes."""
    return [
        found[0] if found[1] is None else _ESCAPE.sub(r"\1", found[1])
        for found in _WORD.finditer(text)
    ]


def _takes(form: tuple[Parameter, ...], words: list[str]) -> bool:
    has_room = len(words) <= len(form) or any(each.repeats for each in form)
    return (
        has_room
        and len(words) >= sum(not each.optional for each in form)
        and all(
            FIT_DIALECT.keyword(word) in parameter.keywords
            for parameter, word in zip(form, words, strict=False)
            if parameter.keywords
        )
    )


def _read(parameter: Parameter, word: str) -> object:
    kind = kind_named(parameter.kind)
    assert kind
    value = kind.read(Argument(word, 0), FIT_DIALECT)
    if isinstance(value, LineRef):
        return value.id
    if isinstance(value, Entity):
        return value.name
    # SetText's ways to name a variable or to spell a comma mean nothing in a story.
    if isinstance(value, Variable):
        raise MismatchError("a number; write a variable as {$name}")
    return word if isinstance(value, Letters) else value


def _described(name: str, form: tuple[Parameter, ...]) -> str:
    words = [
        ("[{}]" if each.optional else "{}").format(
            "/".join(each.keywords) or each.name.upper() + "..." * each.repeats
        )
        for each in form
    ]
    return f"<<{' '.join([name, *words])}>>"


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
        from settext.runtime.saves.story import configured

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
        from settext.runtime.saves.story import saved

        return saved(self, playback)


def read_story(title: Source, setup: Setup, placing: Placing, state: State, seed: int) -> Reading:
    """Stop at the end, a prompt or a fault, or on coming to a place again with equal state."""
    teller = Teller.begin(title, setup, placing.role, seed)
    # The state's own class is left behind, since setting one of its fields may change the game.
    state = State(dict(state.flags), dict(state.vars), dict(state.strings))
    boxes: list[Box] = []
    seen: set[object] = set()
    weight = 0
    while True:
        draft = teller.writer.draft
        fault = teller.run(state, None, 0)
        if isinstance(fault, RunawayError):
            return Reading([], None, fault)
        draft.marks.clear()
        if (visit := teller.whereabouts) in seen:
            return Reading(boxes, None, None)
        seen.add(visit)
        if line := draft.following:
            laid_out = layout(line.passage(), placing.area) if line.look else []
            boxes += laid_out
            weight += max(len(laid_out), 1 + line.length // LETTERS_PER_BOX)
            if weight > limits.BOXES:
                return Reading([], None, too_many_boxes().at(teller.place))
        assert teller.stop
        if teller.stop.wait in (Wait.FINISHED, Wait.PROMPT):
            return Reading(boxes, teller.stop.question, fault)
