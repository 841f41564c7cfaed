"""A save as plain data: its envelope, its flat records, and the state.

These tables are the format. They stay as they are when a class or one of its defaults changes.
Only `Memory` declares its own, so that a new command has one place to go.
"""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from settext.core.errors import FileError, UsageError
from settext.core.source import Markup, as_key
from settext.core.state import State
from settext.markup.stage import Memory

Data = dict[str, Any]

FORMAT = "settext dialogue"
VERSION = 3
LOWEST_VERSION = 1

# A host may keep keys of its own beside these.
_PARTS = (
    *("options", "area", "role", "map", "state", "lines", "targets", "shown", "place", "opening"),
    *("passages", "history", "typing", "events", "styles", "looks", "catalog", "journal"),
    *("files", "effects", "story", "shared", "dialogue"),
)


def sealed(content: Data) -> str:
    return json.dumps(
        {"format": FORMAT, "version": VERSION, **content, "checksum": _checksum(content)}
    )


def opened(saved: str | bytes) -> tuple[int, Data]:
    """Return a file's version and content, or say why it cannot be read."""
    try:
        data = json.loads(saved.removeprefix("\ufeff") if isinstance(saved, str) else saved)
    except (ValueError, RecursionError) as error:
        raise damaged(f"it is not whole JSON ({error})") from None
    if not isinstance(data, dict) or data.pop("format", None) != FORMAT:
        raise FileError("this is not a saved dialogue")
    version, checksum = data.pop("version", None), data.pop("checksum", None)
    if not isinstance(version, int | float):
        raise damaged("it has no version")
    has = f"this saved dialogue has version {version}"
    if version > VERSION:
        raise FileError(f"{has}, newer than this settext reads ({VERSION}); upgrade settext")
    if not version >= LOWEST_VERSION:
        raise FileError(f"{has}, older than this settext reads ({LOWEST_VERSION})")
    content = {name: data[name] for name in _PARTS if name in data}
    if checksum != _checksum(content):
        raise damaged("it has changed since it was saved")
    if isinstance(version, float):  # A host that has only floats has rewritten 1 as 1.0.
        content = json.loads(json.dumps(content), parse_float=_whole_if_possible)
    return int(version), content


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


def damaged(why: str) -> FileError:
    return FileError(f"this saved dialogue is damaged: {why}")


def _checksum(content: Data) -> str:
    # Tools that rewrite JSON turn 1.0 into 1, which changes nothing that matters.
    plain = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


STYLE: Data = {
    "color": 0,
    "size_x": 1.0,
    "size_y": 1.0,
    "glitchy": 0,
    "shadow": None,
    **dict.fromkeys(("wavy", "shaky", "rainbow", "fade", "centered", "single"), False),
    "bold": False,
    "italic": False,
    "seconds_per_letter": 0.02,
}
LOOK: Data = {
    "speaker": "caller",
    "frame": 0,
    "hidden": False,
    "backdrop": None,
    "expression": None,
    "is_name_translated": False,
}
SPRITE: Data = {"kind": "icon", "name": "", "scale": 1.0}
FEED: Data = {"spacing": None, "to_top": False}
PAUSE: Data = {"seconds": 0.0, "forced": False, "stops_skip": False}
BUBBLE: Data = {"number": 0, "seconds": None, "x": None, "y": None}
CLOSING: Data = {"numbers": (), "wait": False}
MEMORY = Memory.fields_for("save")
TYPING: Data = {
    "awaited_bubbles": (),
    "offset": 0,
    "now": 0.0,
    "due": 0.0,
    "reading_time": 0.0,
    "settled_bubbles": 0,
    "letters_typed": 0,
    "clearings": 0,
    "locked_by": None,
    "delay_is_forced": False,
    "skipping": False,
    "may_skip": True,
    "unread": False,
}
PLAYING: Data = {"has_begun": True, "is_waiting": False, "text_speed": 1.0}
BACKTRACKING: Data = {"currentdialogue": 0, "backtacking": False, "wiped_by": None}

STATE_BANKS = (
    *("flags", "vars", "strings", "regional_flags", "map_flags", "crystal_berries", "quests"),
    *("item_prices", "medal_prices"),
)
STATE_LISTS = ("items", "key_items", "storage", "medals")
STATE_NUMBERS: Data = {"money": 0, "max_items": 10, "max_storage": 35, "area": 0}


def written(record: object, shape: Data) -> Data:
    """Return an object's attributes, or a mapping's items, that differ from the defaults."""
    fields = record if isinstance(record, Mapping) else {n: getattr(record, n) for n in shape}
    return {name: fields[name] for name in shape if fields.get(name, shape[name]) != shape[name]}


def read(data: Data, shape: Data) -> Data:
    """Return every field, with tuples for lists."""
    return {name: _frozen(data.get(name, default)) for name, default in shape.items()}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def filled(data: Data) -> Data:
    """Leave out what is absent, false or empty. A 0 stays."""
    return {name: value for name, value in data.items() if value or type(value) is int}


class Table:
    """Records that recur stand once in a list, and are named by their position."""

    def __init__(self) -> None:
        self.rows: list[Data] = []
        self._positions: dict[str, int] = {}

    def number(self, row: Data) -> int:
        position = self._positions.setdefault(repr(row), len(self.rows))
        if position == len(self.rows):
            self.rows.append(row)
        return position


_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_OURS = {*STATE_BANKS, *STATE_LISTS, *STATE_NUMBERS}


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

    data = filled({name: value_of(name) for name in STATE_BANKS + STATE_LISTS})
    numbers = {name: value_of(name) for name in STATE_NUMBERS}
    names = dict.fromkeys([*(each.name for each in fields(state)), *vars(state)])
    extra = {name: value_of(name) for name in names if name not in _OURS}
    subclass = None if type(state) is State else type(state).__name__
    # The order of quests shows in their lists, and tools that rewrite JSON may sort keys.
    if list(data.get("quests", ())) != sorted(data.get("quests", ())):
        data["quests"] = {"$dict": write_value(list(map(list, state.quests.items())), "quests")}
    data |= written(numbers, STATE_NUMBERS)
    return data | filled({"class": subclass, "extra": extra})


def read_state(data: Data, given: State | None) -> Data:
    """Return the attributes to set on the state."""
    if given is not None and not isinstance(given, State):
        raise UsageError(f"state must be an instance of State, not {given!r}")
    if "class" in data and type(given) in (State, type(None)):
        name = data["class"]
        raise UsageError(f"this dialogue's state is a {name}; pass state={name}() to be filled")
    empty: Data = {name: {} for name in STATE_BANKS}
    empty |= {name: [] for name in STATE_LISTS}
    ours = {name: data.get(name, value) for name, value in (empty | STATE_NUMBERS).items()}
    return {name: read_value(value) for name, value in (ours | data.get("extra", {})).items()}


def fill(state: State, values: Data) -> None:
    for name, value in values.items():
        setattr(state, name, value)
