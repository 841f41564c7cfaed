"""Gives each variable, function and enum its type and first value, from declarations and uses.

Whatever must have one type shares a `_Slot`. Declarations go first, so a clash is blamed on a use.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from settext.core.errors import count, excerpt
from settext.core.source import Span
from settext.yarn import faults, tree
from settext.yarn.definitions import Definition, HostParameter
from settext.yarn.faults import Speller
from settext.yarn.library import FUNCTIONS
from settext.yarn.parser import ParsedEnum, ParsedStory
from settext.yarn.scanner import DEPTH, Declare
from settext.yarn.tree import BOOL, NUMBER, STRING, Enum, Expression, Signature, Value, constant_of
from settext.yarn.values import default_of, type_of

_BUILT_IN_TYPES = {"bool": BOOL, "number": NUMBER, "string": STRING}
_STANDARD = {
    name: Definition(tuple(HostParameter("", kind) for kind in it.parameters), it.result)
    for name, it in FUNCTIONS.items()
}
_DECLARED = 5
_SERIAL = re.compile(r"[0-9]+|(?<=_)[^_]\Z|(?<=[a-z])[A-Z]\Z")


def _enums_in(parsed: ParsedStory) -> dict[str, Enum]:
    enums: dict[str, Enum] = {}
    for enum in parsed.enums:
        if enum.name in enums or enum.name in _BUILT_IN_TYPES.values():
            cause = f"there is a type named '{excerpt(enum.name)}' already"
            parsed.report(cause, enum.span, faults.DECLARATION)
        else:
            enums[enum.name] = Enum(enum.name, _cases(enum, parsed), enum.span)
    return enums


def _cases(enum: ParsedEnum, parsed: ParsedStory) -> dict[str, Value]:
    cases: dict[str, Value] = {}
    owners: dict[Value, str] = {}
    has_values = any(case.value for case in enum.cases)
    for index, (name, written, span) in enumerate(enum.cases):
        value = constant_of(written) if written else float(index)
        if name in cases:
            cause = f"this enum has a case '{excerpt(name)}' already"
        elif has_values and not written:
            cause = "this case needs a value, since another case of its enum has one"
        elif value is None or isinstance(value, bool):
            cause = "a case's value must be a plain number or string"
        elif owners and type_of(value) != type_of(next(iter(owners))):
            cause = "an enum's values must be all numbers or all strings"
        elif value in owners:
            cause = f"the case '{excerpt(owners[value])}' has this value already"
        else:
            cases[name], owners[value] = value, name
            continue
        blamed = written.span if written and name not in cases else span
        parsed.report(cause, blamed, faults.DECLARATION)
        cases.setdefault(name, float(index))
    return cases


@dataclass(slots=True, eq=False)
class _Slot:
    own_type: str | None = None
    joined: "_Slot | None" = None

    def root(self) -> "_Slot":
        slot = self
        while slot.joined:
            slot.joined = slot.joined.joined or slot.joined
            slot = slot.joined
        return slot

    @property
    def type(self) -> str | None:
        return self.root().own_type


class Inference:
    """Is shown every declaration and statement, and is then told to `finish`."""

    def __init__(self, parsed: ParsedStory, defined: Mapping[str, Definition]) -> None:
        self._parsed, self._defined = parsed, defined
        self.enums = _enums_in(parsed)
        self._enum_speller = Speller(self.enums)
        self._owners: dict[str, list[str]] = {}
        for enum in self.enums.values():
            for case in enum.cases:
                self._owners.setdefault(case, []).append(enum.name)
        self._variables: defaultdict[str, _Slot] = defaultdict(_Slot)
        self._results: defaultdict[str, _Slot] = defaultdict(_Slot)
        self._calls: defaultdict[str, list[tuple[tree.Call, list[_Slot]]]] = defaultdict(list)
        """Of the host's functions, each with the slots of its arguments."""
        self._sums: list[tuple[_Slot, Span]] = []
        self._members: list[tuple[tree.Member, _Slot]] = []
        self.members: dict[tree.Member, Value] = {}
        self.functions: dict[str, Signature] = {}

    def type_of(self, variable: str) -> str | None:
        return self._variables[variable].type

    def assume(self, variable: str, kind: str) -> None:
        """Give a variable this type, unless it has one."""
        _join(self._variables[variable], _Slot(kind))

    def declare(self, declare: Declare) -> None:
        if declare.type:
            name, span = declare.type
            named = name if name in self.enums else _BUILT_IN_TYPES.get(name.lower())
            if not named:
                self._report(f"'{excerpt(name)}' is no enum, nor number, string or bool", span)
            self._assign(declare.variable, _Slot(named), span)
        self._assign(declare.variable, self._infer(declare.value), declare.value.span)

    def condition(self, condition: tree.Condition | None) -> None:
        if condition and condition.test:
            self._require(condition.test, BOOL, "a condition")

    def statement(self, statement: tree.Statement) -> None:
        match statement:
            case tree.Line(values=values, condition=condition):
                for value in values:
                    self._infer(value)
                self.condition(condition)
            case tree.Command() | tree.Evaluate():
                for expression in tree.expressions_in(statement):
                    self._infer(expression)
            case tree.If(clauses):
                for clause in clauses:
                    self.condition(clause.condition)
            case tree.Set(variable, "-" | "*" | "/" | "%" as operator, value):
                self._require(variable, NUMBER, f"'{operator}='")
                self._require(value, NUMBER, f"'{operator}='")
            case tree.Set(variable, operator, value):
                if self._assign(variable, self._infer(value), value.span) and operator:
                    self._sums.append((self._variables[variable.name], variable.span))
            case tree.Jump(target):
                self._require(target, STRING, "a node's title")
            case tree.Wait(seconds):
                self._require(seconds, NUMBER, "'wait'")

    def finish(self) -> None:
        # Parameters go first, since they may give a result its type.
        parameters = {name: tuple(self._parameters(calls)) for name, calls in self._calls.items()}
        for name, types in parameters.items():
            self.functions[name] = Signature(types, self._results[name].type)
        for member, slot in self._members:
            self._resolve(member, slot.type)
        for slot, span in self._sums:
            if slot.type not in (None, NUMBER, STRING):
                self._report(f"'+' needs numbers or strings, but this is {_a(slot.type)}", span)

    def _report(self, cause: str, span: Span) -> None:
        self._parsed.report(cause, span, faults.TYPE)

    def _assign(self, variable: tree.Variable, value: _Slot, span: Span) -> bool:
        if _join(slot := self._variables[variable.name], value):
            return True
        cause = f"${excerpt(variable.name)} is {_a(slot.type)}, but this is {_a(value.type)}"
        self._report(cause, span)
        return False

    def _raw_type(self, name: str | None) -> str | None:
        return name and type_of(default_of(name, self.enums))

    def _require(self, expression: Expression, wanted: str, user: str, raw: bool = False) -> None:
        slot = self._infer(expression)
        if (raw or wanted == STRING) and self._raw_type(slot.type) == wanted:
            return
        if not _join(slot, _Slot(wanted)):
            self._report(f"{user} needs {_a(wanted)}, but this is {_a(slot.type)}", expression.span)

    def _infer(self, expression: Expression) -> _Slot:
        match expression:
            case tree.Literal(value):
                return _Slot(type_of(value))
            case tree.Variable(name):
                return self._variables[name]
            case tree.Member(enum, case):
                owners = [enum] if enum else self._owners.get(case, [])
                slot = _Slot(owners[0] if len(owners) == 1 and owners[0] in self.enums else None)
                self._members.append((expression, slot))
                return slot
            case tree.Unary(operator, operand):
                wanted = NUMBER if operator == "-" else BOOL
                self._require(operand, wanted, f"'{operator}'")
                return _Slot(wanted)
            case tree.Binary():
                return self._binary(expression)
            case tree.Call():
                return self._call(expression)

    def _binary(self, binary: tree.Binary) -> _Slot:
        operator = binary.operator
        if operator not in ("+", "==", "!="):
            wanted = BOOL if operator in ("and", "or", "xor") else NUMBER
            self._require(binary.left, wanted, f"'{operator}'")
            self._require(binary.right, wanted, f"'{operator}'")
            return _Slot(NUMBER if operator in "-*/%" else BOOL)
        left, right = self._infer(binary.left), self._infer(binary.right)
        if not _join(left, right):
            types = left.type, right.type
            hint = "; convert one with string()" if operator == "+" and STRING in types else ""
            cause = f"'{operator}' has {_a(types[0])} on one side and {_a(types[1])} on the other"
            self._report(cause + hint, binary.span)
            if operator == "+":
                return _Slot(STRING if hint else types[0])
        elif operator == "+":
            self._sums.append((left, binary.span))
        return left if operator == "+" else _Slot(BOOL)

    def _call(self, call: tree.Call) -> _Slot:
        name, given = excerpt(call.function), len(call.arguments)
        if known := _STANDARD.get(call.function) or self._defined.get(call.function):
            if fault := known.count_fault(given):
                self._report(f"{name}() {fault}", call.span)
            wanted = (it.type for it in known.parameters_for(given))
            for argument in call.arguments:
                if parameter := next(wanted, None):
                    self._require(argument, parameter, f"{name}()", raw=True)
                else:
                    self._infer(argument)
            return _Slot(known.result)
        slots = [self._infer(argument) for argument in call.arguments]
        calls = self._calls[call.function]
        first, first_slots = calls[0] if calls else (call, slots)
        if given == len(first_slots):
            calls.append((call, slots))
        else:
            had = count(len(first_slots), "argument")
            cause = f"{name}() has {had} at {first.span.place}, but {given} here"
            self._parsed.report(cause, call.span, faults.TYPE, call.function)
        return self._results[call.function]

    def _parameters(self, calls: list[tuple[tree.Call, list[_Slot]]]) -> Iterator[str | None]:
        """Yield for each the one type that a host's function is given, if it is given only one."""
        for index in range(len(calls[0][1])):
            given = [(call, slots[index]) for call, slots in calls]
            numbered = None
            for call, slot in given:
                found = slot.type
                if found in self.enums and self._raw_type(found) == NUMBER:
                    numbered = numbered or found
                    if found != numbered:
                        cause = (
                            f"{excerpt(call.function)}() is given {_a(numbered)} elsewhere, and "
                            f"could not tell {_a(found)} from it, since both are numbers"
                        )
                        self._report(cause, call.arguments[index].span)
            types = {slot.type for _, slot in given} - {None}
            only = types.pop() if len(types) == 1 else None
            for _, slot in given:
                _join(slot, _Slot(only))
            yield only

    def _resolve(self, member: tree.Member, inferred: str | None) -> None:
        name, case = member.enum or inferred, excerpt(member.case)
        enum = self.enums.get(name or "")
        if enum and member.case in enum.cases:
            self.members[member] = enum.cases[member.case]
        elif member.case in self._parsed.unread or member.enum in self._parsed.unread:
            pass
        elif enum:
            self._report(f"the enum {excerpt(enum.name)} has no case '{case}'", member.span)
        elif member.enum:
            hint = self._enum_speller.hint(member.enum)
            self._report(f"there is no enum '{excerpt(member.enum)}'{hint}", member.span)
        elif member.case not in self._owners:
            self._report(f"no enum has a case '{case}'", member.span)
        elif inferred:
            self._report(f"expected {_a(inferred)}, but this is an enum's case", member.span)
        else:
            choices = " or ".join(f"{excerpt(it)}.{case}" for it in self._owners[member.case][:3])
            self._report(f"several enums have this case; write {choices}", member.span)


def _join(one: _Slot, other: _Slot) -> bool:
    """Make two slots share their type. False if they have different ones."""
    one, other = one.root(), other.root()
    if one.type and other.type:
        return one.type == other.type
    if one is not other:
        untyped, rest = (other, one) if one.type else (one, other)
        untyped.joined = rest
    return True


def _a(name: str | None) -> str:
    if name in _BUILT_IN_TYPES.values():
        return f"a {name}".lower()
    return f"a case of {excerpt(name or '')}"


class Declarations:
    """Goes through a whole story when it is made."""

    def __init__(self, parsed: ParsedStory, defined: Mapping[str, Definition]) -> None:
        self._parsed = parsed
        self.types = Inference(parsed, defined)
        self._declares: dict[str, Declare] = {}
        self._first_use: dict[str, Span] = {}
        self._reads: Counter[str] = Counter()
        self._given_value: set[str] = set()
        self._set: set[str] = set()
        self._asked: set[str] = set()
        self._doubtful = set(parsed.unread)
        for declare in parsed.declares:
            self._note_declare(declare)
        self._formulas = {
            name: declare.value
            for name, declare in self._declares.items()
            if constant_of(declare.value) is None and not isinstance(declare.value, tree.Member)
        }
        for name in sorted(self._declares, key=lambda name: name in self._formulas):
            self.types.declare(self._declares[name])
            self._note_reads(self._declares[name].value)
        for node in parsed.nodes:
            self._note_node(node)
        self.types.finish()
        for name in self._asked:
            self.types.assume(name, STRING)
        self._check_formulas()

    def declarations(self) -> dict[str, tree.Declaration]:
        found = {}
        meant = self._misspellings()
        for name, span in self._first_use.items():
            kind, declare = self.types.type_of(name), self._declares.get(name)
            hint = f"; did you mean ${excerpt(meant[name])}?" if name in meant else ""
            if hint:
                lack = "" if name in self._set else " or set"
                cause = f"${excerpt(name)} is never declared{lack}{hint}"
                self._parsed.report(cause, span, faults.MISSPELT_VARIABLE, f"${name}")
            if not kind and name not in self._doubtful and name not in self._formulas:
                advice = hint or "; give it a first value with <<declare>>"
                cause = f"nothing shows what type ${excerpt(name)} has{advice}"
                self._parsed.report(cause, span, faults.TYPE, f"${name}")
            default, formula = self._default(kind, declare), self._formulas.get(name)
            found[name] = tree.Declaration(name, kind, default, formula, bool(declare), span)
        return found

    def _default(self, kind: str | None, declare: Declare | None) -> Value:
        if declare and isinstance(declare.value, tree.Member):
            return self.types.members.get(declare.value, 0.0)
        if declare and (constant := constant_of(declare.value)) is not None:
            return constant
        return default_of(kind, self.types.enums)

    def _note_declare(self, declare: Declare) -> None:
        name, span = declare.variable.name, declare.variable.span
        if name in self._declares:
            cause = f"${excerpt(name)} is declared already, at {self._first_use[name].place}"
            self._parsed.report(cause, span, faults.DECLARATION)
        else:
            self._declares[name], self._first_use[name] = declare, span
            self._note_value(name, declare.value)

    def _note_value(self, name: str, value: Expression) -> None:
        if isinstance(value, tree.Member):  # If it gives no type, the case is what gets reported.
            self._doubtful.add(name)

    def _note_node(self, node: tree.Node) -> None:
        for condition in node.when:
            self.types.condition(condition)
            self._note_reads(condition.test)
        for statement in tree.walk(node.body):
            if isinstance(statement, tree.Set):
                name, span = statement.variable.name, statement.variable.span
                self._first_use.setdefault(name, span)
                self._set.add(name)
                if not statement.operator:
                    self._given_value.add(name)
                self._note_value(name, statement.value)
                if name in self._formulas:
                    cause = f"${excerpt(name)} is declared as a formula, so it cannot be set"
                    self._parsed.report(cause, span, faults.DECLARATION)
            elif asked := tree.variable_set_by(statement):
                for names in (self._asked, self._set, self._given_value):
                    names.add(asked.name)
            self.types.statement(statement)
            self._note_reads(*tree.expressions_in(statement))

    def _note_reads(self, *expressions: Expression | None) -> None:
        for variable in tree.variables_in(*expressions):
            self._first_use.setdefault(variable.name, variable.span)
            self._reads[variable.name] += 1

    def _check_formulas(self) -> None:
        """Refuse smart variables that could not be worked out within the limit of depth."""
        uses = {
            name: [it.name for it in tree.variables_in(formula) if it.name in self._formulas]
            for name, formula in self._formulas.items()
        }
        try:
            order = list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            loop = error.args[1][::-1]
            path = excerpt(" needs ".join(f"${name}" for name in loop), 200)
            cause = f"this smart variable depends on itself: {path}"
            self._parsed.report(cause, self._first_use[loop[0]], faults.DECLARATION)
            return
        depths: dict[str, int] = {}
        for name in order:
            depths[name] = 1 + max(
                depth + (depths.get(term.name, 0) if isinstance(term, tree.Variable) else 0)
                for term, depth in tree.term_depths(self._formulas[name])
            )
            if depths[name] > DEPTH:
                cause = f"with those that it uses, this formula is over the limit of {DEPTH} levels"
                self._parsed.report(cause, self._first_use[name], faults.LIMIT)
                return

    def _standing(self, name: str) -> int:
        """How sure it is that a variable is meant, from read once (0) up to declared."""
        if name in self._declares or name in self._parsed.unread:
            return _DECLARED
        if name not in self._set:
            return 2 if self._reads[name] > 1 else 0  # The host may set it.
        if self._reads[name]:
            return 4
        return 3 if name in self._given_value else 1

    def _misspellings(self) -> dict[str, str]:
        standings = {name: self._standing(name) for name in self._first_use}
        surer = [
            Speller(it for it in standings if standings[it] > level) for level in range(_DECLARED)
        ]
        meant = {}
        for name, standing in standings.items():
            other = surer[standing].nearest(name) if standing < _DECLARED else None
            # `$key1` and `$key2`, or `$door_a` and `$door_b`, are a series and no typing error.
            if other and _SERIAL.sub("", other) != _SERIAL.sub("", name):
                meant[name] = other
        return meant
