"""A story's values: how they are written, what the operators do, and where a state keeps them."""

import enum
import math
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, cast

from settext.core.errors import SetTextError, excerpt
from settext.core.state import Change, State
from settext.yarn.tree import BOOL, NUMBER, STRING, Enum, Story, Value

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

_BANKS = {BOOL: "flags", NUMBER: "vars", STRING: "strings"}
_DEFAULTS: dict[str | None, Value] = {BOOL: False, NUMBER: 0.0, STRING: ""}

# No variable's name has a colon, so these prefixes clash with none.
VISITS, ONCE, SEEN = "visits:", "once:", "seen:"
OUTLINE = ONCE + "outline:"


def type_of(value: Value) -> str:
    return BOOL if isinstance(value, bool) else STRING if isinstance(value, str) else NUMBER


def default_of(kind: str | None, enums: Mapping[str, Enum]) -> Value:
    """Return false, 0, "" or an enum's first case. An unknown type counts as a string."""
    if kind and kind in enums:
        return next(iter(enums[kind].cases.values()), 0.0)
    return _DEFAULTS.get(kind, "")


def unset(key: str) -> Value:
    """Return what a key of the story's own, such as a count of visits, starts as."""
    return False if key.startswith(ONCE) else 0.0


def text_of(value: Value) -> str:
    """Write a value as a line shows it. A fraction has 7 digits, as a 32-bit float does."""
    if isinstance(value, bool | str):
        return str(value)
    if abs(value) >= 1_000_000 or not value:
        return f"{value:z.0f}"
    return f"{Decimal(f'{value:.7g}'):f}"


def plain(value: Value) -> Value:
    """Return a value as the host gets it, where a whole number is an `int`."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def number(value: Any) -> float:
    """Return a number as a story holds it: a float that is finite."""
    try:
        if math.isfinite(value):
            return float(value)
    except OverflowError:
        pass
    raise SetTextError("this number is too large, or is not a number at all")


def as_value(result: object) -> Value | None:
    """Return what a story makes of a Python object. None if it has no such type."""
    if isinstance(result, enum.Enum):
        result = result.value
    if isinstance(result, bool):
        return result
    if isinstance(result, str):
        return str.__str__(result)
    return number(result) if isinstance(result, Real | Decimal) else None


def operate(sign: str, left: Value, right: Value) -> Value:
    """Apply a binary operator other than `and` and `or`."""
    kind = type_of(left)
    if kind != type_of(right):
        raise SetTextError(f"'{sign}' cannot take a {kind} and a {type_of(right)}")
    if sign in ("==", "!=") or (sign == "xor" and kind == BOOL):
        return (left == right) == (sign == "==")
    if sign == "+" and kind == STRING:
        return f"{left}{right}"
    if kind != NUMBER or sign == "xor":
        raise SetTextError(f"'{sign}' cannot take a {kind}")
    if sign in _ORDER:
        return bool(_ORDER[sign](float(left), float(right)))
    if sign in "/%" and not right:
        raise SetTextError("this divides by zero")
    result = number(_ARITHMETIC[sign](float(left), float(right)))
    # Without this, 0.1 + 0.2 would not equal 0.3. A third keeps its digits, so that three make 1.
    short = float(f"{result:.12g}")
    is_noise = not result.is_integer() and math.isclose(short, result, rel_tol=1e-14)
    return short if is_noise else result


class Variables:
    """A story's view of a state."""

    def __init__(self, banks: State, apply: Callable[[Change, bool], object] | None = None) -> None:
        """`apply` makes each change, and is told whether it only adds or takes off an amount."""
        self.banks = banks
        self._apply = apply or (lambda change, is_step: change.apply(banks))

    def get(self, key: str, default: Value) -> Value:
        """Return a value of the same type as `default`."""
        kind = type_of(default)
        stored = getattr(self.banks, _BANKS[kind]).get(key, default)
        value = bool(stored) if kind == BOOL else as_value(stored)
        if value is None or type_of(value) != kind:
            holds = f"state.{_BANKS[kind]}[{key!r}] is {excerpt(repr(stored))}"
            raise SetTextError(f"{holds}, but the story needs a {kind}")
        return value

    def get_untyped(self, key: str) -> Value:
        """Return a variable from whichever bank holds it."""
        held = [kind for kind, bank in _BANKS.items() if key in getattr(self.banks, bank)]
        if len(held) != 1:
            banks = " and ".join(f"state.{_BANKS[kind]}" for kind in held)
            lack = f"it is in {banks}" if held else "the game has not set it"
            raise SetTextError(f"nothing shows what type ${excerpt(key)} has, and {lack}")
        return self.get(key, _DEFAULTS[held[0]])

    def set(self, key: str, value: Value, *, is_step: bool = False) -> None:
        self._apply(Change("set", _BANKS[type_of(value)], key, plain(value)), is_step)

    def count(self, key: str) -> float:
        return cast(float, self.get(key, 0.0))

    def declare(self, story: Story) -> None:
        """Give the state each declared variable that it lacks, for the host to read and change."""
        for name, variable in story.declarations.items():
            bank = getattr(self.banks, _BANKS[type_of(variable.default)])
            # One that is only used may be declared by another story that shares the state.
            if variable.declared and variable.formula is None and name not in bank:
                self.set(name, variable.default)
