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
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import Enum, StrEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from settext.bugfables.limits import CHOICES, limit_named
from settext.core.errors import UsageError
from settext.markup.kinds import KINDS, kind_named

_Handler = TypeVar("_Handler", bound=Callable[..., None])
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


class Category(Enum):
    """What a command is to those who read it and do not run it, such as catalogs and saves."""

    STYLE = "changes how the text looks"
    PICTURE = "shows a picture among the letters"
    VALUE = "stands for a value"
    CALL = "stands for a line, whose commands run"
    GRAMMAR = "stands for words that one language needs and another does not"
    STAGING = "paces or steers the dialogue, and does no harm if it runs twice"
    CHECK = "reads the state, and may branch"
    EFFECT = "changes something that lasts, or tells the host"


def nothing(stage: object, answer: object = None, /, **arguments: object) -> None:
    """The handler of what has no effect."""


@dataclass
class CommandSpec:
    name: str
    summary: str
    notation: tuple[str, ...]
    action: str
    """What tools know its behaviour by: the name of its handler, which aliases share."""
    delivery: Delivery = Delivery.NONE
    category: Category = Category.EFFECT
    reads: str = ""
    sets: str = ""
    """The values that it uses though no argument names them, such as `flag.31 var.0`."""
    counts: int | None = None
    """The variable to which it adds one, though no argument names it."""
    presets: Mapping[str, object] = field(default_factory=dict)
    """Arguments that the name itself implies."""
    exact: bool = False
    """Whether a surplus parameter is an error, since it would be text that is lost."""
    run: Callable[..., None] = nothing
    """Its handler, which takes the stage, and the arguments and presets by name."""
    resume: Callable[..., None] = nothing
    """Finishes it if `run` has stopped. It takes the answer to that stop after the stage."""

    @cached_property
    def forms(self) -> tuple[tuple[Parameter, ...], ...]:
        return tuple(tuple(map(_read_parameter, form.split())) for form in self.notation)

    @cached_property
    def no_arguments(self) -> Mapping[str, None]:
        return {each.name: None for form in self.forms for each in form}

    @cached_property
    def limited(self) -> tuple[Parameter, ...]:
        """The parameters, of any form, on which the game has limits."""
        return tuple(each for form in self.forms for each in form if each.limits)


_FIELDS = {each.name for each in fields(CommandSpec)}


def command(name: str, summary: str, *forms: str, **given: Any) -> CommandSpec:
    """Keywords that are not fields of `CommandSpec` are presets."""
    own = {key: given.pop(key) for key in _FIELDS & given.keys()}
    own.setdefault("action", own.get("run", nothing).__name__.rstrip("_"))
    return CommandSpec(name, summary, forms or ("",), presets=given, **own)


def alias(
    name: str, of: CommandSpec, summary: str = "", *forms: str, **presets: Any
) -> CommandSpec:
    summary, presets = summary or f"Another name for `{of.name}`.", {**of.presets, **presets}
    return replace(of, name=name, summary=summary, notation=forms or of.notation, presets=presets)


class Group(list[CommandSpec]):
    """The rows under one heading of the manual, in the order in which they are written."""

    def __init__(self, category: Category = Category.EFFECT) -> None:
        self._category = category
        """Of the rows that name no other."""

    def command(self, *forms: str, name: str = "", **others: Any) -> Callable[[_Handler], _Handler]:
        """Add a row for the handler below, with its name, and its docstring as the summary."""

        def add(run: _Handler) -> _Handler:
            summary = " ".join((run.__doc__ or "").split())
            self.add(name or run.__name__.rstrip("_"), summary, *forms, run=run, **others)
            return run

        return add

    def resumes(self, resume: _Handler) -> _Handler:
        """Have the function below finish the command above, once that has stopped."""
        self[-1].resume = resume
        return resume

    def add(self, name: str, summary: str, *forms: str, **others: Any) -> None:
        self.append(command(name, summary, *forms, **{"category": self._category, **others}))

    def alias(self, name: str, of: str, summary: str = "", *forms: str, **presets: Any) -> None:
        row = next(each for each in self if each.name == of)
        self.append(alias(name, row, summary, *forms, **presets))


def _read_parameter(text: str) -> Parameter:
    if ":" not in text:
        return Parameter("_", keywords=(text,))
    match = _PARAMETER.fullmatch(text)
    if not match:
        raise UsageError(f"'{text}' is not a parameter; write NAME:KIND, such as amount:int")
    # A handler finds an interned keyword without comparing letters.
    name, kind, default = sys.intern(match["name"]), match["kind"], match["default"]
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
