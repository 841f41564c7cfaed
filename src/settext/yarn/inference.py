"""Works out the type of each variable and function from its uses, and reports those that clash.

Whatever must have one type shares a `_Slot`. Declarations go first, so a clash is blamed on a use.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from settext.markup.errors import excerpt
from settext.markup.source import Span
from settext.yarn import faults, tree
from settext.yarn.blocks import Draft
from settext.yarn.enums import BUILT_IN_TYPES, type_of
from settext.yarn.scanning import Declare
from settext.yarn.spelling import Speller
from settext.yarn.tree import BOOL, NUMBER, STRING, Expression, Signature

STANDARD_FUNCTIONS = {
    "visited": Signature((STRING,), BOOL),
    "visited_count": Signature((STRING,), NUMBER),
    "has_any_content": Signature((STRING,), BOOL),
    "string": Signature((None,), STRING),
    "number": Signature((None,), NUMBER),
    "bool": Signature((None,), BOOL),
    "format": Signature((STRING, None), STRING),
    "format_invariant": Signature((NUMBER,), STRING),
    "random": Signature((), NUMBER),
    **dict.fromkeys(
        ("dice", "round", "floor", "ceil", "inc", "dec", "decimal", "int"),
        Signature((NUMBER,), NUMBER),
    ),
    **dict.fromkeys(
        ("random_range", "random_range_float", "min", "max", "round_places"),
        Signature((NUMBER, NUMBER), NUMBER),
    ),
}


@dataclass(slots=True, eq=False)
class _Slot:
    type: str | None = None
    joined: "_Slot | None" = None

    def root(self) -> "_Slot":
        slot = self
        while slot.joined:
            slot.joined = slot.joined.joined or slot.joined
            slot = slot.joined
        return slot


@dataclass(slots=True)
class _HostFunction:
    result: _Slot
    calls: list[tuple[tree.Call, list[_Slot]]]


class Inference:
    """Is shown every declaration and statement, and is then told to `finish`."""

    def __init__(self, draft: Draft, enums: Mapping[str, tree.Enum]) -> None:
        self._draft = draft
        self._enums = enums
        self._enum_speller = Speller(enums)
        self._owners: dict[str, list[str]] = {}
        for enum in enums.values():
            for case in enum.cases:
                self._owners.setdefault(case, []).append(enum.name)
        self._variables: dict[str, _Slot] = {}
        self._host: dict[str, _HostFunction] = {}
        self._sums: list[tuple[_Slot, Span]] = []
        self._members: list[tuple[tree.Member, _Slot]] = []
        self.members: dict[tree.Member, tree.Value] = {}
        self.functions: dict[str, Signature] = {}

    def type_of(self, variable: str) -> str | None:
        return self._variable(variable).root().type

    def declare(self, declare: Declare) -> None:
        slot = self._variable(declare.variable.name)
        if declare.type:
            name, span = declare.type
            named = name if name in self._enums else BUILT_IN_TYPES.get(name.lower())
            if not named:
                self._report(f"'{excerpt(name)}' is no enum, nor number, string or bool", span)
            self._assign(declare.variable, slot, _Slot(named), span)
        self._assign(declare.variable, slot, self._infer(declare.value), declare.value.span)

    def condition(self, condition: tree.Condition | None) -> None:
        if condition and condition.test:
            self._require(condition.test, BOOL, "a condition")

    def statement(self, statement: tree.Statement) -> None:
        match statement:
            case tree.Line():
                for value in statement.values:
                    self._infer(value)
                self.condition(statement.condition)
            case tree.Command(parts):
                for part in parts:
                    if not isinstance(part, str):
                        self._infer(part)
            case tree.If(clauses):
                for clause in clauses:
                    self.condition(clause.condition)
            case tree.Set(variable, operator, value):
                if operator and operator != "+":
                    self._require(variable, NUMBER, f"'{operator}='")
                    self._require(value, NUMBER, f"'{operator}='")
                    return
                slot = self._variable(variable.name)
                if self._assign(variable, slot, self._infer(value), value.span) and operator:
                    self._sums.append((slot, variable.span))
            case tree.Jump(target):
                self._require(target, STRING, "a node's title")
            case tree.Wait(seconds):
                self._require(seconds, NUMBER, "'wait'")
            case tree.Evaluate(call):
                self._infer(call)

    def finish(self) -> None:
        for name, function in self._host.items():
            count = len(function.calls[0][1])
            parameters = tuple(self._parameter(function, index) for index in range(count))
            self.functions[name] = Signature(parameters, None)
        for name, function in self._host.items():
            parameters = self.functions[name].parameters
            self.functions[name] = Signature(parameters, function.result.root().type)
        for member, slot in self._members:
            self._resolve(member, slot.root().type)
        for slot, span in self._sums:
            if (found := slot.root().type) not in (None, NUMBER, STRING):
                self._report(f"'+' needs numbers or strings, but this is {_a(found)}", span)

    def _report(self, cause: str, span: Span) -> None:
        self._draft.report(cause, span, faults.TYPE)

    def _variable(self, name: str) -> _Slot:
        return self._variables.setdefault(name, _Slot())

    def _assign(self, variable: tree.Variable, slot: _Slot, value: _Slot, span: Span) -> bool:
        if fits := _join(slot, value):
            return fits
        held, given = _a(slot.root().type), _a(value.root().type)
        self._report(f"${excerpt(variable.name)} is {held}, but this is {given}", span)
        return False

    def _raw_type(self, name: str | None) -> str | None:
        if not name or name not in self._enums:
            return name
        return type_of(next(iter(self._enums[name].cases.values()), 0.0))

    def _require(self, expression: Expression, wanted: str, user: str, raw: bool = False) -> None:
        slot = self._infer(expression)
        found = slot.root().type
        if (raw or wanted == STRING) and self._raw_type(found) == wanted:
            return
        if not _join(slot, _Slot(wanted)):
            self._report(f"{user} needs {_a(wanted)}, but this is {_a(found)}", expression.span)

    def _infer(self, expression: Expression) -> _Slot:
        match expression:
            case tree.Literal(value):
                return _Slot(type_of(value))
            case tree.Variable(name):
                return self._variable(name)
            case tree.Member(enum, case):
                owners = [enum] if enum else self._owners.get(case, [])
                slot = _Slot(owners[0] if len(owners) == 1 and owners[0] in self._enums else None)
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
            types = left.root().type, right.root().type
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
        if standard := STANDARD_FUNCTIONS.get(call.function):
            if given != len(standard.parameters):
                count = _arguments(len(standard.parameters))
                self._report(f"{name}() takes {count}, but has {given} here", call.span)
            wanted = iter(standard.parameters)
            for argument in call.arguments:
                if parameter := next(wanted, None):
                    self._require(argument, parameter, f"{name}()", raw=True)
                else:
                    self._infer(argument)
            return _Slot(standard.result)
        slots = [self._infer(argument) for argument in call.arguments]
        function = self._host.setdefault(call.function, _HostFunction(_Slot(), []))
        first, first_slots = function.calls[0] if function.calls else (call, slots)
        if given == len(first_slots):
            function.calls.append((call, slots))
        else:
            count = _arguments(len(first_slots))
            self._report(f"{name}() has {count} at {first.span.place}, but {given} here", call.span)
        return function.result

    def _parameter(self, function: _HostFunction, index: int) -> str | None:
        """Return the one type that a host's function is given here, if it is given only one."""
        types: set[str | None] = set()
        numbered = None
        for call, slots in function.calls:
            found = slots[index].root().type
            types.add(found)
            if found in self._enums and self._raw_type(found) == NUMBER:
                numbered = numbered or found
                if found != numbered:
                    cause = (
                        f"{excerpt(call.function)}() is given {_a(numbered)} elsewhere, and could "
                        f"not tell {_a(found)} from it, since both are numbers"
                    )
                    self._report(cause, call.arguments[index].span)
        types.discard(None)
        if len(types) != 1:
            return None
        only = types.pop()
        for _, slots in function.calls:
            _join(slots[index], _Slot(only))
        return only

    def _resolve(self, member: tree.Member, inferred: str | None) -> None:
        name, case = member.enum or inferred, excerpt(member.case)
        enum = self._enums.get(name or "")
        if enum and member.case in enum.cases:
            self.members[member] = enum.cases[member.case]
        elif member.case in self._draft.unread or member.enum in self._draft.unread:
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
    if name in BUILT_IN_TYPES.values():
        return f"a {name}".lower()
    return f"a case of {excerpt(name or '')}"


def _arguments(count: int) -> str:
    return "1 argument" if count == 1 else f"{count} arguments"
