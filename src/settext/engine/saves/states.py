"""A `State`, and the values in it, as plain data."""

import math
from dataclasses import fields
from typing import Any

from settext.engine.saves import schema
from settext.engine.saves.envelope import Data
from settext.engine.state import State
from settext.markup.errors import UsageError
from settext.markup.source import Markup, as_key

_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_OURS = {*schema.STATE_BANKS, *schema.STATE_LISTS, *schema.STATE_NUMBERS}


def write_value(value: Any, where: str) -> Any:
    """Return plain data that reads back as an equal value of the same type."""
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, Markup):
        return {"$markup": str(value)}
    if kind is list:
        return [write_value(each, where) for each in value]
    if kind in _COLLECTIONS.values():
        items = list(value) if kind is tuple else sorted(value, key=repr)
        return {f"${kind.__name__}": write_value(items, where)}
    if kind is dict:
        if all(map(_can_be_spelt, value)):
            return {str(key): write_value(each, f"{where}[{key!r}]") for key, each in value.items()}
        return {"$dict": write_value(list(map(list, value.items())), where)}
    what = repr(value) if kind is float else f"a {kind.__name__}"
    raise UsageError(
        f"{where} holds {what}, which cannot be saved; use numbers, strings, lists and dicts"
    )


def _can_be_spelt(key: object) -> bool:
    return type(key) in (int, str) and as_key(str(key)) == key and not str(key).startswith("$")


def read_value(data: Any) -> Any:
    if isinstance(data, list):
        return [read_value(each) for each in data]
    if not isinstance(data, dict):
        return data
    tag = next(iter(data), "")
    if tag.startswith("$"):
        kinds: dict[str, type] = {"markup": Markup, "dict": dict, **_COLLECTIONS}
        return kinds[tag[1:]](read_value(data[tag]))
    return {as_key(key): read_value(each) for key, each in data.items()}


def write_state(state: State) -> Data:
    def value_of(name: str) -> Any:
        try:
            return write_value(getattr(state, name), f"state.{name}")
        except RecursionError:
            raise UsageError(f"state.{name} contains itself, so it cannot be saved") from None

    data = schema.filled({name: value_of(name) for name in schema.STATE_BANKS + schema.STATE_LISTS})
    numbers = {name: value_of(name) for name in schema.STATE_NUMBERS}
    names = dict.fromkeys([*(each.name for each in fields(state)), *vars(state)])
    extra = {name: value_of(name) for name in names if name not in _OURS}
    subclass = None if type(state) is State else type(state).__name__
    # The order of quests shows in their lists, and tools that rewrite JSON may sort keys.
    if list(data.get("quests", ())) != sorted(data.get("quests", ())):
        data["quests"] = {"$dict": write_value(list(map(list, state.quests.items())), "quests")}
    data |= schema.written(numbers, schema.STATE_NUMBERS)
    return data | schema.filled({"class": subclass, "extra": extra})


def read_state(data: Data, given: State | None) -> Data:
    """Return the attributes to set on the state."""
    if given is not None and not isinstance(given, State):
        raise UsageError(f"state must be an instance of State, not {given!r}")
    if "class" in data and type(given) in (State, type(None)):
        name = data["class"]
        raise UsageError(f"this dialogue's state is a {name}; pass state={name}() to be filled")
    empty: Data = {name: {} for name in schema.STATE_BANKS}
    empty |= {name: [] for name in schema.STATE_LISTS}
    ours = {name: data.get(name, value) for name, value in (empty | schema.STATE_NUMBERS).items()}
    return {name: read_value(value) for name, value in (ours | data.get("extra", {})).items()}


def fill(state: State, values: Data) -> None:
    for name, value in values.items():
        setattr(state, name, value)
