"""Gives each case of an enum its value."""

from settext.markup.errors import excerpt
from settext.yarn import faults
from settext.yarn.blocks import Draft, EnumDraft
from settext.yarn.tree import BOOL, NUMBER, STRING, Enum, Expression, Literal, Unary, Value

BUILT_IN_TYPES = {"bool": BOOL, "number": NUMBER, "string": STRING}


def constant_of(expression: Expression) -> Value | None:
    match expression:
        case Literal(value):
            return value
        case Unary("-", Literal(float(number))):
            return 0 - number
    return None


def type_of(value: Value) -> str:
    return BOOL if isinstance(value, bool) else STRING if isinstance(value, str) else NUMBER


def enums_in(draft: Draft) -> dict[str, Enum]:
    enums: dict[str, Enum] = {}
    for enum in draft.enums:
        if enum.name in enums or enum.name in BUILT_IN_TYPES.values():
            cause = f"there is a type named '{excerpt(enum.name)}' already"
            draft.report(cause, enum.span, faults.DECLARATION)
        else:
            enums[enum.name] = Enum(enum.name, _cases(enum, draft), enum.span)
    return enums


def _cases(enum: EnumDraft, draft: Draft) -> dict[str, Value]:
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
        draft.report(
            cause, written.span if written and name not in cases else span, faults.DECLARATION
        )
        cases.setdefault(name, float(index))
    return cases
