"""A row of the command table, and the notation of its forms.

A form lists parameters, separated by spaces:

    var              this keyword
    op:'add|sub'     one of these keywords, kept as `op`
    op:'clamp'!      the same, but a call that has it must take this form
    amount:int       a parameter and its kind (see `kinds.py`); one named `_` is read and dropped
    axis:word(x|y)   a word, which in some dialects must be one of these
    size:float=1     optional, with its default; `size:float?` defaults to None
    font:int[0..5]   with the game's limits, separated by commas (see `bugfables/limits.py`)
    lines:line+      all that remain, at least one
    options:options  all that remain, read as a prompt's options

A call takes the first form whose keywords it has and whose required parameters it fills. The
row's handler gets the parameters of all its forms by name, with None for those that were not taken.
"""

import re
from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from settext.bugfables.limits import CHOICES, limit_named
from settext.core.errors import UsageError
from settext.markup.kinds import KINDS, kind_named

_PARAMETER = re.compile(
    r"(?P<name>[a-z_]\w*):"
    r"(?:'(?P<keywords>.+)'(?P<commits>!)?|(?P<kind>word\(.+\)|[\w.-]+))"
    r"(?:\[(?P<limits>[\w.,-]+)\])?"
    r"(?(kind)(?:(?P<nullable>\?)|(?P<repeats>\+)|=(?P<default>.+))?)",
    re.ASCII,
)


class Parameter(NamedTuple):
    name: str
    kind: str = "word"
    keywords: tuple[str, ...] = ()
    optional: bool = False
    default: str | None = None
    repeats: bool = False
    commits: bool = False
    limits: tuple[str, ...] = ()


class Delivery(StrEnum):
    """How a command reaches the host."""

    NONE = "none"
    EVENT = "event"
    HOLD = "hold"
    """An event that the game waits for."""
    QUESTION = "question"
    """An event that the host answers with true or false."""


def nothing(stage: object, answer: object = None, /, **arguments: object) -> None:
    """The handler of what has no effect."""


class CommandSpec(NamedTuple):
    name: str
    summary: str
    notation: tuple[str, ...]
    action: str
    """What tools know its behaviour by: the name of its handler, which aliases share."""
    delivery: Delivery = Delivery.NONE
    presets: Mapping[str, object] = MappingProxyType({})
    """Arguments that the name itself implies."""
    exact: bool = False
    """Whether a surplus parameter is an error, since it would be text that is lost."""
    run: Callable[..., None] = nothing
    """Its handler, which takes the stage, and the arguments and presets by name."""
    resume: Callable[..., None] = nothing
    """Finishes it if `run` has stopped. It takes the answer to that stop after the stage."""

    @property
    def forms(self) -> tuple[tuple[Parameter, ...], ...]:
        return _read_forms(self.notation)

    @property
    def limited(self) -> tuple[Parameter, ...]:
        """The parameters, of any form, on which the game has limits."""
        return _limited(self.notation)


def command(
    name: str,
    summary: str,
    *forms: str,
    run: Callable[..., None] = nothing,
    resume: Callable[..., None] = nothing,
    action: str | None = None,
    delivery: Delivery = Delivery.NONE,
    exact: bool = False,
    **presets: object,
) -> CommandSpec:
    action = action or run.__name__.rstrip("_")
    return CommandSpec(name, summary, forms or ("",), action, delivery, presets, exact, run, resume)


def alias(name: str, of: CommandSpec, summary: str = "", **presets: object) -> CommandSpec:
    summary = summary or f"Another name for `{of.name}`."
    return of._replace(name=name, summary=summary, presets={**of.presets, **presets})


@lru_cache(maxsize=512)
def _read_forms(notation: tuple[str, ...]) -> tuple[tuple[Parameter, ...], ...]:
    return tuple(tuple(map(_read_parameter, form.split())) for form in notation)


@lru_cache(maxsize=512)
def _limited(notation: tuple[str, ...]) -> tuple[Parameter, ...]:
    return tuple(each for form in _read_forms(notation) for each in form if each.limits)


def _read_parameter(text: str) -> Parameter:
    if ":" not in text:
        return Parameter("_", keywords=(text,))
    match = _PARAMETER.fullmatch(text)
    if not match:
        raise UsageError(f"'{text}' is not a parameter; write NAME:KIND, such as amount:int")
    name, kind, default = match["name"], match["kind"], match["default"]
    limits = tuple(match["limits"].split(",")) if match["limits"] else ()
    for limit in limits:
        if limit not in CHOICES and not limit_named(limit):
            raise UsageError(f"in '{text}', '{limit}' is not one of the game's limits")
    if match["keywords"]:
        keywords = tuple(match["keywords"].split("|"))
        return Parameter(name, keywords=keywords, commits=bool(match["commits"]), limits=limits)
    if kind != "options" and not kind_named(kind):
        raise UsageError(f"'{kind}' is not a kind of parameter; the kinds are {', '.join(KINDS)}")
    optional = bool(match["nullable"] or default)
    return Parameter(name, kind, (), optional, default, bool(match["repeats"]), limits=limits)
