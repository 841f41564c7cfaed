"""The functions that every story has, and the calling of the host's."""

import enum
import math
import re
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from numbers import Real
from random import Random
from typing import Any

from settext.core.errors import RunawayError, SetTextError, excerpt
from settext.core.limits import CHARACTERS
from settext.yarn.tree import Value
from settext.yarn.values import number, plain, text_of, type_of

_FIELD = re.compile(r"\{\{|\}\}|\{0(?::([^{}]*))?\}|[{}]")
_LETTER_FORMAT = re.compile(r"([DFNP])([0-9]{0,2})", re.IGNORECASE)
_PICTURE_FORMAT = re.compile(r"(#,#*|#*)(0{0,99})(?:\.(0{0,99})(#{0,99}))?")
_WIDE = Context(prec=600, rounding=ROUND_HALF_UP)


def _to_number(value: Value) -> float:
    try:
        return number(float(value))
    except ValueError:
        raise SetTextError(f"{excerpt(repr(value))} is not a number") from None


def _to_bool(value: Value) -> bool:
    if not isinstance(value, str):
        return bool(value)
    word = value.strip().lower()
    if word not in ("true", "false"):
        raise SetTextError(f"{excerpt(repr(value))} is neither true nor false")
    return word == "true"


def _fixed(value: float, places: int, grouped: bool = False) -> str:
    rounded = _WIDE.quantize(Decimal(repr(value)), Decimal(1).scaleb(-places))
    return format(rounded, "z,f" if grouped else "zf")


def _formatted(value: float, style: str) -> str:
    """Write a number by one of .NET's commoner formats: `F2`, `N0`, `D3`, `P0` or `0.0#`."""
    if match := _LETTER_FORMAT.fullmatch(style):
        letter, digits = match[1].upper(), int(match[2] or 2)
        if letter == "D":
            return "-" * (value <= -0.5) + _fixed(abs(value), 0).zfill(int(match[2] or 0))
        if letter == "P":
            return _fixed(number(value * 100), digits, grouped=True) + "%"
        return _fixed(value, digits, grouped=letter == "N")
    if match := _PICTURE_FORMAT.fullmatch(style):
        lead, width, always, optional = match.groups("")
        whole, _, part = _fixed(value, len(always + optional), "," in lead).partition(".")
        part = part.rstrip("0").ljust(len(always), "0")
        whole = whole.removesuffix("0") if whole in ("0", "-0") else whole
        return whole.zfill(len(width) + whole.startswith("-")) + (part and f".{part}")
    raise SetTextError(f"format() takes a style like F2, N0, D3 or 0.0#, not {excerpt(style)!r}")


def _format(template: str, value: Value) -> str:
    def fill(field: re.Match[str]) -> str:
        if len(field[0]) == 1:
            raise SetTextError("format() fills in {0} or {0:STYLE}; double any other brace")
        if field[0] in ("{{", "}}"):
            return field[0][0]
        if field[1] and isinstance(value, float):
            return _formatted(value, field[1])
        return text_of(value)

    if template.count("{0") * len(text_of(value)) > CHARACTERS:
        raise RunawayError(f"format() would make more than {CHARACTERS:,} characters")
    return _FIELD.sub(fill, template)


def _whole_between(chance: Random, low: float, high: float) -> float:
    """As in Yarn Spinner, a range that is just empty gives its start, so `dice(0)` is 1."""
    if high < low - 1:
        raise SetTextError(f"there is no whole number from {text_of(low)} up to {text_of(high)}")
    first, last = math.ceil(low), math.floor(high)
    return chance.randint(first, last) if first <= last else low


PURE: dict[str, Callable[..., Any]] = {
    "string": text_of,
    "number": _to_number,
    "bool": _to_bool,
    "format": _format,
    "format_invariant": text_of,
    "min": min,
    "max": max,
    "round": round,
    "round_places": lambda value, places: round(value, max(round(places), 0)),
    "floor": math.floor,
    "ceil": math.ceil,
    "inc": lambda value: math.floor(value) + 1,
    "dec": lambda value: math.ceil(value) - 1,
    "decimal": lambda value: float(Decimal(repr(value)) - int(value)),
    "int": int,
}
BY_CHANCE: dict[str, Callable[..., Any]] = {
    "random": Random.random,
    "random_range": _whole_between,
    "random_range_float": Random.uniform,
    "dice": lambda chance, sides: _whole_between(chance, 1, sides),
}
"""Each takes a `Random` first."""


def as_value(result: object) -> Value | None:
    """Return what a story makes of a Python object. None if it has no such type."""
    if isinstance(result, enum.Enum):
        result = result.value
    if isinstance(result, bool):
        return result
    if isinstance(result, str):
        return str.__str__(result)
    return number(result) if isinstance(result, Real | Decimal) else None


def call_host(name: str, function: Callable[..., Any], arguments: Sequence[Value]) -> object:
    """Call one of the host's functions. What it raises is the `__cause__` of our error."""
    try:
        return function(*map(plain, arguments))
    except Exception as error:
        raise SetTextError(f"{name}() raised {type(error).__name__}: {error}") from error


def checked_result(name: str, result: object, wanted: str | None) -> Value:
    """Return a function's result as a value of the type that the story uses it as."""
    value = as_value(result)
    if value is None or wanted not in (None, type_of(value)):
        need = f"a {wanted}" if wanted else "a Bool, Number or String"
        raise SetTextError(f"{name}() returned {excerpt(repr(result))}, but the story needs {need}")
    return value
