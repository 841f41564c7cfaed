"""Runs a Yarn story for the search, on the machine that plays it."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from settext.core.errors import MissingLineError, SetTextError
from settext.core.source import Key, Place
from settext.core.state import State
from settext.exploration.result import StoryText
from settext.exploration.steps import (
    UNKNOWN,
    UNSET,
    HostTurn,
    ImpossibleError,
    SearchVariable,
    StepRun,
    UnboundedError,
    ValueUses,
)
from settext.markup.marks import PromptKind
from settext.markup.setup import Setup
from settext.project.words import words_in_line
from settext.runtime.assignments import word_for
from settext.runtime.autoplay import KeyPress
from settext.runtime.stub_host import assignment_of
from settext.runtime.yarn_commands import declared_commands, event_of
from settext.runtime.yarn_passages import choice_of, entry_of
from settext.script.script import StoryScript
from settext.yarn import machine, tree
from settext.yarn.faults import MISSING_NODE
from settext.yarn.library import ABOUT_NODES, FUNCTIONS, Needs
from settext.yarn.line_parser import RawText, pieces_in_play, slots_in
from settext.yarn.machine import CallFrame, Evaluator, Machine, Offer, Order, Position, Say
from settext.yarn.markup import mark_up, speaker_in
from settext.yarn.tree import constant_of
from settext.yarn.values import ONCE, VISITS, Variables, unset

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
        self.uses = ValueUses()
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
            if (step := statement.step) and isinstance(amount := constant_of(step[1]), float):
                self.uses.count(name, amount if step[0] == "+" else -amount)
            elif sign:
                self._scan(tree.Binary(sign, statement.variable, value, statement.span), name)
            else:
                self._scan(value, name)
            return
        is_typed = isinstance(statement, tree.Command) and self.may_be_declared(statement)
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
        return bool(calls & self.story.functions.keys() or names & self.hosts)

    def may_be_declared(self, command: tree.Command) -> bool:
        name = command.name
        return bool(self.commands) if name is None else name.lower() in self.commands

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
        return _Machine(self, run, ((), None)).begin(str(start))

    def step(self, place: _Place, run: StepRun) -> Hashable:
        return _Machine(self, run, place).take_step()

    def locate(self, place: _Place) -> tuple[Place, Key | None]:
        node = self.story.nodes[(frame := place[0][-1]).node]
        ahead = machine.following(node, frame)
        return (ahead[1] if ahead else node).span.place, node.title

    def speech(self, runs: Iterable[StepRun]) -> Iterator[tuple[str, str]]:
        for text in self.texts:
            line = self.story.lines[str(text.id)]
            speaker = _speaker_of(line)
            try:
                words = mark_up(line, [0.0] * len(line.values), self.setup.area.language).text
            except SetTextError:
                words = text.text.removeprefix(f"{speaker}:")
            yield speaker, words


def _speaker_of(line: tree.Line) -> str:
    """A value in the name stays as it is written."""
    raw, row = RawText.of(line), line.span.source.text
    slots = slots_in(pieces_in_play(raw))
    values = [row[raw.span_at(it.start).start : raw.span_at(it.end).start] for it in slots]
    with suppress(SetTextError):
        return speaker_in(raw, values) or ""
    return ""


class _Variables(Variables):
    def __init__(self, stepper: YarnStepper, run: StepRun) -> None:
        self._stepper, self._run = stepper, run

    def _variable(self, key: str) -> SearchVariable | None:
        stepper, declared = self._stepper, self._stepper.story.declarations.get(key)
        if key not in stepper.uses.constants and not key.startswith(ONCE):
            return None
        if key in stepper.hosts or (declared and stepper.is_free):
            return SearchVariable(f"${key}", UNSET, HostTurn.WAIT)
        return SearchVariable(f"${key}", declared.default if declared else unset(key))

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


def _held(value: object) -> Any:
    return float(value) if type(value) is int else value


class _Evaluator(Evaluator):
    """Lets the search answer for the host and for chance, and works with unknown values."""

    def __init__(self, stepper: YarnStepper, run: StepRun, variables: Variables) -> None:
        super().__init__(stepper.story, variables, {}, 0, 0)
        self._stepper, self._run = stepper, run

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
        if id(expression) in self._stepper.unread:
            return 0.0
        if not isinstance(expression, tree.Call):
            return super()._value(expression)
        name, arguments = expression.function, list[Any](map(self.value, expression.arguments))
        if signature := self._story.functions.get(name):
            return self._answer(self._stepper.values_for(id(expression), signature.result))
        if (result := self.call(expression, arguments)) is UNKNOWN:
            return result
        if FUNCTIONS[name].needs is Needs.CHANCE:
            return self._answer(self._draws(expression, arguments) or [result])
        return self._checked(name, result)

    def call(self, call: tree.Call, arguments: Sequence[Any]) -> object:
        if (function := FUNCTIONS.get(call.function)) is None:
            return None  # The host's functions change nothing.
        if UNKNOWN in arguments and call.function in ABOUT_NODES:
            raise UnboundedError
        if UNKNOWN not in (given := self._given(function, arguments)):
            return function.run(*given)
        is_bool = function.result == tree.BOOL
        return self._unknown(is_bool=is_bool, may_fail=call.function in _MAY_FAIL)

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
    """Lets the search stand in for the player, and for the strategy that picks from a group."""

    def __init__(self, stepper: YarnStepper, run: StepRun, place: _Place) -> None:
        super().__init__(stepper.story, Position(place[0]), _Variables(stepper, run))
        self.evaluator = _Evaluator(stepper, run, self._variables)
        self._stepper, self._run, self.seconds = stepper, run, place[1]

    def begin(self, title: str) -> Hashable:
        try:
            self._enter(title)
        except SetTextError as fault:
            raise fault.at(self._story.titles[title][0].span.place) from None
        return self._place()

    def _place(self) -> _Place | None:
        return (tuple(self._frames), self.seconds) if self._frames else None

    def take_step(self) -> Hashable:
        """Run up to a jump, or through the first statement that reads or chooses something."""
        while self._frames and not self._run.has_decided:
            match step := self._run_next():
                case Say():
                    self._pass_line(step.line)
                case Offer():
                    self._choose_from(step)
                case Order() | machine.Delay():
                    self._run.wait(pause=HostTurn.HOLD)
        return self._place()

    def _carry_out(self, statement: tree.Statement) -> machine.Step | None:
        stepper = self._stepper
        match statement:
            case tree.Set(variable, sign, value) if variable.name not in stepper.uses.constants:
                if sign not in ("/", "%") and stepper.is_harmless(value):
                    return None
            case tree.Jump(target, is_detour, span):
                self._run.has_decided = True
                title: Any = self.evaluator.value(target)
                if title is UNKNOWN:
                    title = self._run.pick([*self._story.titles, ""])
                elif title not in self._story.titles and stepper.asks_host(target):
                    self._run.is_guess = True  # The host is taken to name nodes that exist.
                    return super()._carry_out(tree.Stop(span))
                statement = tree.Jump(tree.Literal(title, span), is_detour, span)
        return super()._carry_out(statement)

    def _shown(self, expression: tree.Expression) -> Any:
        value: Any = self.evaluator.value(expression)
        return 1.0 if value is UNKNOWN else value

    def _order(self, command: tree.Command) -> Order:
        order = super()._order(command)
        if self._stepper.may_be_declared(command):
            event_of(order, self._stepper.commands)
        return order

    def _pass_line(self, line: tree.Line) -> None:
        run, uses, name = self._run, self._stepper.uses, line.tag("input")
        run.seen.append(line.id)
        if name and (entry := entry_of(line, self._story, State())):
            if entry.kind is PromptKind.NUMBER:
                values = uses.numbers(name, 0, 10**entry.max_length - 1, whole=True)
            else:
                values = [it for it in uses.strings(name) if _fits(it, entry.max_length)]
            run.wait(KeyPress("enter", word_for(value := run.pick(values))))
            self.fill_in(value)
        elif offer := self.options_after(line):
            self._choose_from(offer)
        else:
            run.wait()

    def _choose_from(self, offer: Offer) -> None:
        shown, keys = list(range(len(offer.options))), {}
        if offer.seconds:
            question, order = choice_of(offer, self._stepper.setup)
            assert question.timeout
            shown, taken = order[: question.timeout.shown], question.timeout.option
            keys = {} if taken is None else {order[taken]: KeyPress("timeout")}
        for number, index in enumerate(shown):
            if offer.enabled[index]:
                keys[index] = KeyPress("choose", str(number))
        index = self._run.pick(list(keys))
        self._run.wait(keys[index])
        self._run.seen.append(offer.options[index].line.id)
        self.choose(index)

    def _open(self, members: Sequence[machine.Conditions]) -> list[int]:
        """Choose a member first, and then test only its conditions, if no others can have effects.

        Twenty conditions then make twenty ways through a step, and not a million.
        """
        # Which of a timed choice's options are hidden depends on all their conditions.
        if self.seconds and isinstance(
            machine.statement_at(self._story, self.position), tree.Options
        ):
            return super()._open(members)

        def holds(index: int) -> bool:
            return all(map(self.evaluator.holds, members[index]))

        lazy = [
            index
            for index, own in enumerate(members)
            if any(own) and all(self._stepper.is_harmless(it.test) for it in own if it)
        ]
        chosen = self._run.pick([None, *lazy])
        if chosen is not None and not holds(chosen):
            raise ImpossibleError
        others = list(filter(holds, sorted(set(range(len(members))) - set(lazy))))
        if chosen is None and not others and any(map(holds, lazy)):
            raise ImpossibleError
        return others if chosen is None else [chosen]

    def _enter(self, title: str) -> None:
        depth = len(self._frames)
        try:
            super()._enter(title)
        except MissingLineError as fault:
            fault.code = MISSING_NODE
            raise
        if len(self._frames) > depth:
            self._run.seen.append((title,))

    def _pick(self, members: Mapping[str, machine.Conditions]) -> int:
        keys = list(members)
        key = self._run.pick(keys)
        self._run.keys.append(KeyPress("answer", key))
        return keys.index(key)

    def _remember(self, key: str) -> None:
        """No edit is to be followed."""


def _fits(text: Any, length: int) -> bool:
    return text is UNKNOWN or 0 < len(text.strip()) == len(text) <= length
