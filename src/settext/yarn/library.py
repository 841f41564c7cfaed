"""The functions that every story has. A new one is a row of `FUNCTIONS`."""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from enum import Enum, auto
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from settext.core.errors import RunawayError, SetTextError, excerpt
from settext.core.limits import CHARACTERS
from settext.yarn import tree
from settext.yarn.tree import BOOL, NUMBER, STRING, Value
from settext.yarn.values import number, text_of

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


class Needs(Enum):
    """What a function is given beside the story's arguments, or in their place."""

    NOTHING = auto()
    CHANCE = auto()
    """A `Random`, before the arguments."""
    VISITS = auto()
    """In place of a node's name, how often it was visited."""
    OPEN_NODES = auto()
    """In place of a title, the indexes of its nodes that may run now."""


class Function(NamedTuple):
    parameters: tuple[str | None, ...]
    """Their types. None stands for any."""
    result: str
    run: Callable[..., Any]
    needs: Needs = Needs.NOTHING


_ONE, _TWO = (NUMBER,), (NUMBER, NUMBER)
FUNCTIONS = {
    "visited": Function((STRING,), BOOL, lambda visits: visits > 0, Needs.VISITS),
    "visited_count": Function((STRING,), NUMBER, float, Needs.VISITS),
    "has_any_content": Function((STRING,), BOOL, bool, Needs.OPEN_NODES),
    "string": Function((None,), STRING, text_of),
    "number": Function((None,), NUMBER, _to_number),
    "bool": Function((None,), BOOL, _to_bool),
    "format": Function((STRING, None), STRING, _format),
    "format_invariant": Function(_ONE, STRING, text_of),
    "min": Function(_TWO, NUMBER, min),
    "max": Function(_TWO, NUMBER, max),
    "round": Function(_ONE, NUMBER, round),
    "round_places": Function(_TWO, NUMBER, lambda value, n: round(value, max(round(n), 0))),
    "floor": Function(_ONE, NUMBER, math.floor),
    "ceil": Function(_ONE, NUMBER, math.ceil),
    "inc": Function(_ONE, NUMBER, lambda value: math.floor(value) + 1),
    "dec": Function(_ONE, NUMBER, lambda value: math.ceil(value) - 1),
    "decimal": Function(_ONE, NUMBER, lambda value: float(Decimal(repr(value)) - int(value))),
    "int": Function(_ONE, NUMBER, int),
    "random": Function((), NUMBER, Random.random, Needs.CHANCE),
    "random_range": Function(_TWO, NUMBER, _whole_between, Needs.CHANCE),
    "random_range_float": Function(_TWO, NUMBER, Random.uniform, Needs.CHANCE),
    "dice": Function(_ONE, NUMBER, lambda chance, n: _whole_between(chance, 1, n), Needs.CHANCE),
}
_ABOUT_VISITS = [name for name, each in FUNCTIONS.items() if each.needs is Needs.VISITS]
ABOUT_NODES = [key for key, it in FUNCTIONS.items() if it.needs in (Needs.VISITS, Needs.OPEN_NODES)]


@lru_cache(maxsize=16)
def visits_asked_for(story: tree.Story) -> frozenset[str]:
    """Return the names whose visits the story reads: all of them, if it works one out."""
    expressions = [each for node in story.nodes.values() for each in tree.expressions_of(node)]
    expressions += (each.formula for each in story.declarations.values() if each.formula)
    calls = (term for term in tree.terms_in(*expressions) if isinstance(term, tree.Call))
    names = [name for call in calls if call.function in _ABOUT_VISITS for name in call.arguments]
    written = [str(it.value) for it in names if isinstance(it, tree.Literal)]
    return frozenset(written if len(written) == len(names) else [*story.nodes, *story.titles])
