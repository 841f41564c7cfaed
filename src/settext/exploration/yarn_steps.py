"""Runs a Yarn story for the search, on the machine that plays it."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from settext.core.errors import MissingLineError, SetTextError
from settext.core.source import Key, Place
from settext.core.state import State
from settext.exploration import steps
from settext.exploration.result import StoryText
from settext.exploration.steps import (
    UNKNOWN,
    UNSET,
    HostTurn,
    ImpossibleError,
    SearchVariable,
    StepRun,
    ValueUses,
)
from settext.markup.marks import PromptKind
from settext.markup.setup import Setup
from settext.project.words import words_in_line
from settext.runtime.assignments import word_for
from settext.runtime.autoplay import KeyPress
from settext.runtime.stub_host import assignment_of, stand_ins
from settext.runtime.yarn_commands import declared_commands, event_of
from settext.runtime.yarn_passages import choice_of, entry_of
from settext.script.script import StoryScript
from settext.yarn import machine, tree
from settext.yarn.library import FUNCTIONS, Needs
from settext.yarn.machine import CallFrame, Evaluator, Machine, Offer, Order, Position, Say
from settext.yarn.markup import mark_up
from settext.yarn.tags import tags_of
from settext.yarn.type_checker import constant_of
from settext.yarn.values import ONCE, VISITS, Variables

_T = TypeVar("_T")
_Place = tuple[tuple[CallFrame, ...], float | None]
"""With the time limit that the last line has left for the next options."""
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_MAY_FAIL = ("number", "bool", "format", "dice", "random_range")
_DECIDES, _VISITED = ("decides",), ("visited",)


class YarnStepper:
    is_free = False

    def __init__(self, script: StoryScript, setup: Setup) -> None:
        self.story = story = script.written
        self.nodes: list[Key] = list(story.titles)
        self.setup, self.commands = setup, declared_commands(setup.declared_commands)
        self.functions, self.uses = stand_ins(story), ValueUses()
        self.texts = [
            StoryText(it.id, it.span.place, story.nodes[it.node].title, words_in_line(it).text)
            for it in story.lines.values()
            if it.node in story.nodes
        ]
        assigned = {variable.name for _, variable, sets, _ in story.variables() if sets}
        self.hosts = {*script.host_variables()} | {
            name
            for name, it in story.declarations.items()
            if not (it.type and (it.declared or name in assigned))
        }
        self.unread: set[int] = set()
        """The expressions that are only shown, and cannot fail."""
        self.uses.compare(_DECIDES, story.titles)
        self.uses.compare(_VISITED, [0])
        self._harmless: dict[str, bool] = {}
        for name, declared in story.declarations.items():
            self._scan(declared.formula, name)
        for node in story.nodes.values():
            for condition in node.when:
                self._scan(condition.test, _DECIDES)
            for statement in tree.walk(node.body):
                self._scan_statement(statement)
        for name in (*story.nodes, *story.titles):
            self.uses.count(VISITS + name, 1)
        self.uses.settle()

    def _scan_statement(self, statement: tree.Statement) -> None:
        if isinstance(statement, tree.Set):
            name, value, sign = statement.variable.name, statement.value, statement.operator
            match value:
                case tree.Binary("+" | "-" as step, tree.Variable(own), by) if (
                    own == name and not sign
                ):
                    value, sign = by, step
            if sign in ("+", "-") and isinstance(amount := constant_of(value), float):
                self.uses.count(name, amount if sign == "+" else -amount)
            elif sign:
                self._scan(tree.Binary(sign, statement.variable, value, statement.span), name)
            else:
                self._scan(value, name)
            return
        is_typed = isinstance(statement, tree.Command) and self.is_declared(statement)
        shown = statement.values if isinstance(statement, tree.Line) else ()
        may_decide = is_typed or isinstance(statement, tree.If | tree.Jump | tree.Line)
        for expression in tree.expressions_in(statement):
            if may_decide and not any(expression is it for it in shown):
                self._scan(expression, _DECIDES, exactly=not is_typed)
            else:
                self._show(expression)

    def _show(self, expression: tree.Expression) -> None:
        if self.is_harmless(expression):
            self.unread.add(id(expression))
        else:
            self._scan(expression, None)

    def _scan(self, term: tree.Expression | None, into: Hashable, *, exactly: bool = True) -> None:
        """Note that a value goes into a variable, or decides something."""
        uses = self.uses
        match term:
            case tree.Variable(name):
                uses.flow(name, into, exactly=exactly)
            case tree.Unary(operand=operand):
                self._scan(operand, into, exactly=False)
            case tree.Binary("and" | "or", left, right):
                self._scan(left, _DECIDES)
                self._scan(right, _DECIDES)
            case tree.Binary(sign, left, right) if sign in _COMPARISONS:
                is_plain = any(self._constant(it) is not None for it in (left, right))
                uses.compare(id(term), self._constants_in(term), exactly=is_plain)
                self._scan(left, id(term))
                self._scan(right, id(term))
            case tree.Binary(sign, left, right):
                self._scan(left, into, exactly=False)
                self._scan(right, into, exactly=False)
                if sign in "/%":
                    uses.compare(divisor := ("divisor", id(right)), [0, *self._constants_in(right)])
                    self._scan(right, divisor)
            case tree.Call(name, arguments):
                uses.flow(id(term), into, exactly=exactly)
                for argument in arguments:
                    if name not in FUNCTIONS:
                        self._show(argument)
                        continue
                    is_plain = FUNCTIONS[name].needs is Needs.NOTHING and name not in _MAY_FAIL
                    self._scan(argument, into if is_plain else _DECIDES, exactly=False)
                    if FUNCTIONS[name].needs is Needs.VISITS:
                        title, story = self._constant(argument), self.story
                        for node in [title] if title else (*story.nodes, *story.titles):
                            target = _VISITED if name == "visited" else into
                            uses.flow(f"{VISITS}{node}", target, exactly=exactly or target != into)

    def _constant(self, term: tree.Expression) -> tree.Value | None:
        return self.story.members[term] if isinstance(term, tree.Member) else constant_of(term)

    def _constants_in(self, expression: tree.Expression) -> list[tree.Value | None]:
        found = list(map(self._constant, tree.terms_in(expression)))
        names = [it.name for it in tree.variables_in(expression)]
        found += (self.story.declarations[it].default for it in names if len(names) > 1)
        return [it for it in found if not isinstance(it, bool)]  # A set would take true for 1.

    def is_harmless(self, expression: tree.Expression | None) -> bool:
        """Say whether it cannot fail, and asks nothing of the host or of chance."""
        return all(map(self._is_harmless_term, tree.terms_in(expression)))

    def _is_harmless_term(self, term: tree.Expression) -> bool:
        match term:
            case tree.Binary("/" | "%", _, right):
                return bool(constant_of(right))
            case tree.Call(name):
                needs = name in FUNCTIONS and FUNCTIONS[name].needs
                return needs in (Needs.NOTHING, Needs.VISITS) and name not in _MAY_FAIL
            case tree.Variable(name):
                if name not in self._harmless:
                    self._harmless[name] = self.is_harmless(self.story.declarations[name].formula)
                return self._harmless[name]
        return True

    def asks_host(self, expression: tree.Expression) -> bool:
        calls = {it.function for it in tree.terms_in(expression) if isinstance(it, tree.Call)}
        names = {it.name for it in tree.variables_in(expression)}
        return bool(calls & self.functions.keys() or names & self.hosts)

    def is_declared(self, command: tree.Command) -> bool:
        name = next(iter(command.parts), None)
        return isinstance(name, str) and "".join(name.lower().split()[:1]) in self.commands

    def values_for(self, name: Hashable, kind: str | None) -> list[Any]:
        """Return those that the host may give."""
        if enum := self.story.enums.get(kind or ""):
            values: list[Any] = list(enum.cases.values())
        elif kind == tree.NUMBER:
            values = self.uses.numbers(name, whole=False)
        else:
            values = [False, True] if kind == tree.BOOL else self.uses.strings(name)
        return values if name in self.uses.constants else values[:1]

    def begin(self, start: Key, run: StepRun) -> Hashable:
        return _Machine(self, run, (), None).begin(str(start))

    def step(self, place: _Place, run: StepRun) -> Hashable:
        return _Machine(self, run, *place).take_step()

    def locate(self, place: _Place) -> tuple[Place, Key | None]:
        node = self.story.nodes[(frame := place[0][-1]).node]
        ahead = machine.following(node, frame)
        return (ahead[1] if ahead else node).span.place, node.title

    def speech(self, runs: Iterable[StepRun]) -> Iterator[tuple[str, str]]:
        for text in self.texts:
            line = self.story.lines[str(text.id)]
            speaker, words = None, text.text
            with suppress(SetTextError):
                marked = mark_up(line, [0.0] * len(line.values), self.setup.area.language)
                speaker, words = marked.speaker, marked.text
            is_value = line.text.startswith("{")
            yield (text.text.partition(":")[0] if is_value and speaker else speaker or ""), words


class _Variables(Variables):
    def __init__(self, stepper: YarnStepper, run: StepRun) -> None:
        self._stepper, self._run = stepper, run

    def _variable(self, key: str) -> SearchVariable | None:
        stepper, declared = self._stepper, self._stepper.story.declarations.get(key)
        if key not in stepper.uses.constants and not key.startswith(ONCE):
            return None
        if key in stepper.hosts or (declared and stepper.is_free):
            return SearchVariable(f"${key}", UNSET, HostTurn.WAIT)
        return SearchVariable(
            f"${key}", declared.default if declared else False if ONCE in key else 0.0
        )

    def get(self, key: str, default: tree.Value) -> Any:
        stepper, run = self._stepper, self._run
        if (variable := self._variable(key)) is None:
            return default
        if (value := run.read(variable)) is UNSET:
            declared = stepper.story.declarations[key]
            value = run.writes[variable] = _held(run.pick(stepper.values_for(key, declared.type)))
            if value is not UNKNOWN:
                run.keys.append(KeyPress("set", assignment_of(stepper.story, key, value)))
        return value

    def get_untyped(self, key: str) -> Any:
        return self.get(key, "")

    def set(self, key: str, value: tree.Value, *, is_step: bool = False) -> None:
        if variable := self._variable(key):
            self._run.writes[variable] = _held(self._stepper.uses.capped(key, value))

    def count(self, key: str) -> Any:
        return self.get(key, 0.0)


def _held(value: object) -> Any:
    return float(value) if type(value) is int else value


class _Evaluator(Evaluator):
    """Lets the search answer for the host and for chance, and works with unknown values."""

    def __init__(self, stepper: YarnStepper, run: StepRun, variables: Variables) -> None:
        super().__init__(stepper.story, variables, stepper.functions, 0, 0)
        self._stepper, self._run = stepper, run
        self.settled: dict[int, bool] = {}
        """What some conditions count as, without being tested."""

    def holds(self, condition: tree.Condition | None) -> bool:
        settled = self.settled.get(id(condition))
        return super().holds(condition) if settled is None else settled

    def _unknown(self, *, is_bool: bool, may_fail: bool) -> Any:
        if may_fail and self._run.pick([False, True]):
            raise SetTextError("some value may fail here")
        return self._run.pick([False, True]) if is_bool else UNKNOWN

    def combine(self, sign: str, left: Any, right: Any) -> Any:
        if left is not UNKNOWN and right is not UNKNOWN:
            return super().combine(sign, left, right)
        may_fail = sign in "/%" and (right is UNKNOWN or not right)
        return self._unknown(is_bool=sign in _COMPARISONS, may_fail=may_fail)

    def _value(self, expression: tree.Expression) -> Any:
        match expression:
            case _ if id(expression) in self._stepper.unread:
                return 0.0
            case tree.Unary("-", operand):
                return self.combine("-", 0.0, self.value(operand))
            case tree.Call(name, terms):
                arguments: list[Any] = [self.value(it) for it in terms]
                if (result := self.call(expression, arguments)) is UNKNOWN:
                    return result
                if name in self._functions:
                    kind = self._story.functions[name].result
                    return self._answer(self._stepper.values_for(id(expression), kind))
                if FUNCTIONS[name].needs is Needs.CHANCE:
                    return self._answer(self._draws(expression, arguments) or [result])
                return self._checked(name, result)
        return super()._value(expression)

    def call(self, call: tree.Call, arguments: Sequence[Any]) -> object:
        function = FUNCTIONS.get(call.function)
        needs = function and function.needs
        if UNKNOWN in arguments and needs in (Needs.VISITS, Needs.OPEN_NODES):
            raise steps.UnboundedError
        is_count = needs is Needs.VISITS
        arguments = [self._variables.count(f"{VISITS}{arguments[0]}")] if is_count else arguments
        if function and UNKNOWN in arguments:
            is_bool = function.result == tree.BOOL
            return self._unknown(is_bool=is_bool, may_fail=call.function in _MAY_FAIL)
        return function.run(*arguments) if function and is_count else super().call(call, arguments)

    def _draws(self, call: tree.Call, arguments: list[float]) -> list[Any]:
        numbers = self._stepper.uses.numbers
        if call.function in ("dice", "random_range"):
            low, high = [1.0, *arguments][-2:]
            low, high = math.ceil(low), math.floor(high)
            return numbers(id(call), low, high, whole=True) if low <= high else []
        low, high = sorted(arguments) or (0.0, math.nextafter(1, 0))
        return numbers(id(call), low, high, whole=False)

    def _answer(self, values: list[Any]) -> Any:
        value = _held(self._run.pick(values))
        self._run.keys.append(KeyPress("answer", word_for(value)))
        return value


class _Machine(Machine):
    evaluator: _Evaluator

    def __init__(
        self,
        stepper: YarnStepper,
        run: StepRun,
        frames: tuple[CallFrame, ...],
        seconds: float | None,
    ) -> None:
        super().__init__(stepper.story, Position(frames), _Variables(stepper, run))
        self.evaluator = _Evaluator(stepper, run, self._variables)
        self._stepper, self._way, self._seconds = stepper, run, seconds
        self._focus: int | None = None
        self._keys: list[str] = []

    def begin(self, title: str) -> Hashable:
        try:
            self._enter(title)
        except SetTextError as fault:
            raise fault.at(self._story.titles[title][0].span.place) from None
        return self._place()

    def _place(self) -> _Place | None:
        return (tuple(self._frames), self._seconds) if self._frames else None

    def take_step(self) -> Hashable:
        """Run up to a jump, or through the first statement that reads or chooses something."""
        run = self._way
        while self._frames and not run.has_decided:
            if (statement := self._advance()) is None:
                self._leave()
                continue
            match step := self._run(statement):
                case Say():
                    self._say(step.line)
                case Offer():
                    self._choose_from(step)
                case Order():
                    if self._stepper.is_declared(step.command):
                        try:
                            event_of(step.text, self._stepper.commands, step)
                        except SetTextError as fault:
                            raise fault.at(statement.span.place) from None
                    run.wait(pause=HostTurn.HOLD)
            if isinstance(statement, tree.Jump):
                break
        return self._place()

    def _carry_out(self, statement: tree.Statement) -> Any:
        stepper = self._stepper
        match statement:
            case tree.Set(variable, sign, value) if variable.name not in stepper.uses.constants:
                if sign not in ("/", "%") and stepper.is_harmless(value):
                    return None
            case tree.Wait(seconds):
                self.evaluator.value(seconds)
                self._way.wait(pause=HostTurn.HOLD)
                return None
            case tree.Jump(target, is_detour, span):
                title: Any = self.evaluator.value(target)
                if title is UNKNOWN:
                    title = self._way.pick([*self._story.titles, ""])
                elif title not in self._story.titles and stepper.asks_host(target):
                    self._way.is_guess = True  # The host is taken to name nodes that exist.
                    return super()._carry_out(tree.Stop(span))
                statement = tree.Jump(tree.Literal(title, span), is_detour, span)
        return super()._carry_out(statement)

    def say(self, line: tree.Line) -> Say:
        return Say(line, tuple(_known(self.evaluator.value(it)) for it in line.values))

    def _order(self, command: tree.Command) -> Order:
        value = self.evaluator.value
        parts = (
            it if isinstance(it, str) else tree.Literal(_known(value(it)), it.span)
            for it in command.parts
        )
        return super()._order(tree.Command(tuple(parts), command.tags, command.span))

    def _say(self, line: tree.Line) -> None:
        run, uses = self._way, self._stepper.uses
        run.seen.append(line.id)
        tags = tags_of(line, self._story) if line.tags else None
        self._seconds = tags and tags.seconds
        if tags and tags.input and (entry := entry_of(line, self._story, State())):
            if entry.kind is PromptKind.NUMBER:
                values = uses.numbers(tags.input, 0, 10**entry.max_length - 1, whole=True)
            else:
                values = [it for it in uses.strings(tags.input) if _fits(it, entry.max_length)]
            run.wait(KeyPress("enter", word_for(value := run.pick(values))))
            self._variables.set(tags.input, value)
            self._seconds = None
            return
        frame, offer = self._frames[-1], None
        try:
            offer = self.options_after_line()
        except SetTextError:  # As in play, it comes up again once the line has been read.
            self._frames[-1] = frame
        self._choose_from(offer) if offer else run.wait()

    def _choose_from(self, offer: Offer) -> None:
        ways = {at: KeyPress("choose", str(at)) for at, is_on in enumerate(offer.enabled) if is_on}
        if self._seconds:
            question, order = choice_of(offer._replace(seconds=self._seconds), self._stepper.setup)
            assert question.timeout
            _, taken, shown = question.timeout
            timed = {} if taken is None else {order[taken]: KeyPress("timeout")}
            ways = timed | {
                at: KeyPress("choose", str(index))
                for index, at in enumerate(order[:shown])
                if at in ways
            }
        index = self._way.pick(list(ways)) if self._focus is None else self._focus
        self._way.wait(ways[index])
        self._way.seen.append(offer.options[index].line.id)
        self._seconds = None
        self.choose(index)

    def _one_of(
        self, conditions: Sequence[Sequence[tree.Condition | None]], work: Callable[[], _T]
    ) -> _T:
        """Choose an item first, and then test only its conditions, if no others can have effects.

        Twenty conditions then make twenty ways through a step, and not a million.
        """
        evaluator, is_harmless = self.evaluator, self._stepper.is_harmless
        lazy = {
            index: own
            for index, own in enumerate(conditions)
            if any(own) and all(is_harmless(it.test) for it in own if it)
        }
        self._focus = focus = self._way.pick([None, *lazy])
        if focus is not None and not all(map(evaluator.holds, lazy[focus])):
            raise ImpossibleError
        evaluator.settled = {id(it): index == focus for index, own in lazy.items() for it in own}
        try:
            result = work()
        finally:
            evaluator.settled = {}
        if not result and any(all(map(evaluator.holds, own)) for own in lazy.values()):
            raise ImpossibleError
        return result

    def offer(self) -> Offer | None:
        options = machine.statement_at(self._story, self.position)
        if not isinstance(options, tree.Options):
            return None
        # Which of a timed choice's options are hidden depends on all their conditions.
        items = () if self._seconds else options.items
        return self._one_of([[it.line.condition] for it in items], super().offer)

    def _say_one_of(self, group: tree.LineGroup) -> Say | None:
        self._keys = [f"line:{it.line.id}" for it in group.items]
        work = super()._say_one_of
        return self._one_of([[it.line.condition] for it in group.items], lambda: work(group))

    def _enter(self, title: str) -> None:
        nodes, depth, enter = self._story.titles.get(title, ()), len(self._frames), super()._enter
        self._keys = [it.name for it in nodes]

        def enters() -> bool:
            enter(title)
            return len(self._frames) > depth

        try:
            if self._one_of([it.when for it in nodes], enters):
                self._way.seen.append((title,))
        except MissingLineError as fault:
            fault.code = "missing-node"
            raise

    def _pick(self, candidates: Sequence[tuple[str, object]]) -> int:
        keys = [key for key, _ in candidates]
        key = self._way.pick(keys) if self._focus is None else self._keys[self._focus]
        self._way.keys.append(KeyPress("answer", key))
        return keys.index(key)

    def _use(self, condition: tree.Condition | None) -> None:
        if condition and condition.once:
            self._variables.set(ONCE + condition.once, True)

    def _count_up(self, key: str) -> None:
        self._variables.set(key, self.evaluator.combine("+", self._variables.count(key), 1.0))


def _fits(text: Any, length: int) -> bool:
    return text is UNKNOWN or 0 < len(text.strip()) == len(text) <= length


def _known(value: Any) -> Any:
    return 1.0 if value is UNKNOWN else value
