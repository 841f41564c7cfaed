"""What a game remembers, and the changes that commands make to it."""

from collections import ChainMap
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, Self, TypeVar

from settext.core.errors import UsageError
from settext.core.source import Key, as_key
from settext.core.stored import Data, Envelope, filled, read_value, write_value

OPEN, TAKEN, COMPLETED = range(3)

_State = TypeVar("_State", bound="State")


@dataclass
class State:
    """Flags, variables, strings and belongings. What is not listed is false, 0 or empty."""

    flags: dict[Key, bool] = field(default_factory=dict)
    vars: dict[Key, Any] = field(default_factory=dict)
    """Numbers, which a story may make fractions. SetText also keeps an item's name here."""
    strings: dict[Key, str] = field(default_factory=dict)
    regional_flags: dict[Key, bool] = field(default_factory=dict)
    map_flags: dict[Key, bool] = field(default_factory=dict)
    crystal_berries: dict[Key, bool] = field(default_factory=dict)
    quests: dict[Key, int] = field(default_factory=dict)
    """0 is open, 1 taken, 2 completed."""
    item_prices: dict[Key, int] = field(default_factory=dict)
    medal_prices: dict[Key, int] = field(default_factory=dict)
    items: list[Key] = field(default_factory=list)
    key_items: list[Key] = field(default_factory=list)
    storage: list[Key] = field(default_factory=list)
    medals: list[Key] = field(default_factory=list)
    money: int = 0
    max_items: int = 10
    max_storage: int = 35
    area: int = 0

    def __post_init__(self) -> None:
        for each in fields(self):
            bank = getattr(self, each.name)
            if bank and isinstance(bank, dict) and any(as_key(key) != key for key in bank):
                setattr(self, each.name, {as_key(key): value for key, value in bank.items()})

    def copy(self) -> Self:
        other = copy(self)
        vars(other).update({each.name: copy(getattr(self, each.name)) for each in fields(State)})
        return other

    def save(self) -> str:
        """Return the state as JSON for `load`, for a game that saves between conversations."""
        return _SAVED.sealed({"state": write_state(self)})

    @classmethod
    def load(cls, saved: str | bytes) -> Self:
        """Return what `save` gave. Call it on the subclass, if you saved one."""
        data, state = _SAVED.opened(saved)[1].get("state", {}), cls()
        if "class" in data and cls is State:
            raise UsageError(f"this state is a {data['class']}; call {data['class']}.load")
        return filled_with(state, read_state(data, state))

    def plain_copy(self) -> "State":
        """Leave a subclass behind, since setting one of its fields may change the game."""
        return State(**{each.name: plain_copy(getattr(self, each.name)) for each in fields(State)})


def plain_copy(value: Any) -> Any:
    """Copy a bank without its class, whose methods may reach into the game."""
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, list) else value


class Change(NamedTuple):
    """One change to one field of `State`.

    It says what to do rather than what results, so that it does not undo what the host changed
    while the text before it was typing.
    """

    operation: Literal["set", "add", "add money", "append", "remove", "remove at"]
    bank: str
    key: Key | None
    """The slot, the position to remove at, or the most money."""
    value: Any

    def apply(self, state: "State | Pending") -> tuple[object, object]:
        """Make the change. Return what went and what came, each None if that is nothing."""
        operation, bank, key, value = self
        target = getattr(state, bank)
        if operation == "append":
            target.append(value)
            return None, value
        if operation == "remove at" and isinstance(key, int) and target[key : key + 1] == [value]:
            return target.pop(key), None
        if operation in ("remove", "remove at"):
            return target.pop(target.index(value)) if value in target else None, None
        if operation == "add money":
            state.money = min(max(target + value, 0), int(key or 0))
            return target or None, state.money or None
        old = target.get(key, 0)
        new = target[key] = old + value if operation == "add" else value
        return old or None, new or None

    def apply_and_digest(self, state: "State | Pending") -> int:
        """Make the change. The sum of what this returns depends on the resulting state alone."""
        slot = None if self.operation == "remove at" else self.key
        went, came = self.apply(state)
        return (came is not None and hash(repr((self.bank, slot, came)))) - (
            went is not None and hash(repr((self.bank, slot, went)))
        )


class _Overlay(ChainMap[Key, Any]):
    def get(self, key: Key, default: Any = None) -> Any:  # A quicker form, for two maps.
        own, real = self.maps
        return own[key] if key in own else real[key] if key in real else default  # noqa: SIM401


class Pending:
    """A state as it will be once some changes are made, which leaves the real one untouched."""

    money: int
    _digest = 0

    def __init__(self, state: "State | Pending") -> None:
        self._state = state
        self._unread: dict[str, list[Change]] = {}

    def apply(self, change: Change) -> None:
        # A bank is copied only if something reads it.
        if change.bank in vars(self):
            self._digest += change.apply_and_digest(self)
        else:
            self._unread.setdefault(change.bank, []).append(change)

    def digest(self) -> int:
        """Return a number that is equal whenever the changes have led to equal states."""
        while self._unread:
            getattr(self, next(iter(self._unread)))
        return self._digest

    def __getattr__(self, bank: str) -> Any:
        if bank.startswith("_"):
            raise AttributeError(bank)
        value = getattr(self._state, bank)
        if isinstance(value, list):
            value = list(value)
        elif isinstance(value, dict | ChainMap):
            value = _Overlay({}, value)
        setattr(self, bank, value)
        for change in self._unread.pop(bank, ()):
            self.apply(change)
        return getattr(self, bank)


# A state as plain data. These names and defaults are the format.

_SAVED = Envelope("state", 1, ["state"])
_STATE: Data = {
    **{name: {} for name in ("flags", "vars", "strings", "regional_flags", "map_flags")},
    **{name: {} for name in ("crystal_berries", "quests", "item_prices", "medal_prices")},
    **{name: [] for name in ("items", "key_items", "storage", "medals")},
    "money": 0,
    "max_items": 10,
    "max_storage": 35,
    "area": 0,
}


def write_state(state: State) -> Data:
    def value_of(name: str) -> Any:
        try:
            return write_value(getattr(state, name), f"state.{name}")
        except RecursionError:
            raise UsageError(f"state.{name} contains itself, so it cannot be saved") from None

    names = dict.fromkeys([*(each.name for each in fields(state)), *vars(state)])
    data = {name: it for name in _STATE if (it := value_of(name)) != _STATE[name]}
    extra = {name: value_of(name) for name in names if name not in _STATE}
    subclass = None if type(state) is State else type(state).__name__
    # The order of quests shows in their lists, and tools that rewrite JSON may sort keys.
    if list(data.get("quests", ())) != sorted(data.get("quests", ())):
        data["quests"] = {"$dict": write_value(list(map(list, state.quests.items())), "quests")}
    return data | filled({"class": subclass, "extra": extra})


def read_state(data: Data, given: State | None) -> Data:
    """Return the attributes to set on the state."""
    if given is not None and not isinstance(given, State):
        raise UsageError(f"state must be an instance of State, not {given!r}")
    if "class" in data and type(given) in (State, type(None)):
        name = data["class"]
        raise UsageError(f"this dialogue's state is a {name}; pass state={name}() to be filled")
    ours = {name: data.get(name, default) for name, default in _STATE.items()}
    return {name: read_value(value) for name, value in (ours | data.get("extra", {})).items()}


def filled_with(state: _State, values: Data) -> _State:
    for name, value in values.items():
        setattr(state, name, value)
    return state
