"""A row of the command table, and the notation of its forms.

A form lists parameters, separated by spaces:

    var              this keyword
    op:'add|sub'     one of these keywords, kept as `op`
    amount:int       a parameter and its kind (see `kinds.py`); one named `_` is read and dropped
    size:float=1     optional, with its default; `size:float?` defaults to None
    lines:line+      all that remain, at least one
    options:options  all that remain, read as a prompt's options

A call takes the first form whose keywords it has and whose required parameters it fills.
"""

import re
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from settext.commands.kinds import KINDS, kind_named
from settext.markup.errors import UsageError

_PARAMETER = re.compile(r"([a-z_]\w*):(?:'(.+)'|([\w.-]+)(?:(\?)|(\+)|=(.+))?)", re.ASCII)


class Parameter(NamedTuple):
    name: str
    kind: str = "word"
    keywords: tuple[str, ...] = ()
    optional: bool = False
    default: str | None = None
    repeats: bool = False


class Delivery(StrEnum):
    """How a command reaches the host."""

    NONE = "none"
    EVENT = "event"
    HOLD = "hold"
    """An event that the game waits for."""
    QUESTION = "question"
    """An event that the host answers with true or false."""


class CommandSpec(NamedTuple):
    name: str
    summary: str
    notation: tuple[str, ...]
    action: str
    """The name of the behaviour in the engine. Aliases share one."""
    delivery: Delivery = Delivery.NONE
    presets: Mapping[str, object] = MappingProxyType({})
    """Arguments that the name itself implies."""

    @property
    def forms(self) -> tuple[tuple[Parameter, ...], ...]:
        return _read_forms(self.notation)


def command(
    name: str,
    summary: str,
    *forms: str,
    action: str | None = None,
    delivery: Delivery = Delivery.NONE,
    **presets: object,
) -> CommandSpec:
    return CommandSpec(name, summary, forms or ("",), action or name, delivery, presets)


def alias(name: str, of: CommandSpec, summary: str = "", **presets: object) -> CommandSpec:
    summary = summary or f"Another name for `{of.name}`."
    return of._replace(name=name, summary=summary, presets={**of.presets, **presets})


@lru_cache(maxsize=512)
def _read_forms(notation: tuple[str, ...]) -> tuple[tuple[Parameter, ...], ...]:
    return tuple(tuple(map(_read_parameter, form.split())) for form in notation)


def _read_parameter(text: str) -> Parameter:
    if ":" not in text:
        return Parameter("_", keywords=(text,))
    match = _PARAMETER.fullmatch(text)
    if not match:
        raise UsageError(f"'{text}' is not a parameter; write NAME:KIND, such as amount:int")
    name, keywords, kind, nullable, repeats, default = match.groups()
    if keywords:
        return Parameter(name, keywords=tuple(keywords.split("|")))
    if kind != "options" and not kind_named(kind):
        raise UsageError(f"'{kind}' is not a kind of parameter; the kinds are {', '.join(KINDS)}")
    return Parameter(name, kind, (), bool(nullable or default), default, bool(repeats))
