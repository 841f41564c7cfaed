"""Where a story keeps what it remembers, among the flags, numbers and strings of a state."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from settext.core.errors import SetTextError, excerpt
from settext.runtime.state import State
from settext.yarn.tree import BOOL, NUMBER, STRING, Value
from settext.yarn.values import as_value, plain, type_of

Bank = Literal["flags", "vars", "strings"]
_BANKS: dict[str, Bank] = {BOOL: "flags", NUMBER: "vars", STRING: "strings"}

# No variable's name has a colon, so these prefixes clash with none.
VISITS, ONCE, SEEN = "visits:", "once:", "seen:"
OUTLINE = ONCE + "outline:"


class Assignment(NamedTuple):
    bank: Bank
    key: str
    value: Value
    """A whole number is an `int`."""


class Variables:
    """Reads `banks`, and reports each change to `assign`, which must make it show in them."""

    def __init__(self, banks: State, assign: Callable[[Assignment], object]) -> None:
        self.banks, self._assign = banks, assign

    def get(self, key: str, default: Value) -> Value:
        """Return a value of the same type as `default`."""
        kind = type_of(default)
        stored = getattr(self.banks, _BANKS[kind]).get(key, default)
        value = bool(stored) if kind == BOOL else as_value(stored)
        if value is None or type_of(value) != kind:
            holds = f"state.{_BANKS[kind]}[{key!r}] is {excerpt(repr(stored))}"
            raise SetTextError(f"{holds}, but the story needs a {kind}")
        return value

    def set(self, key: str, value: Value) -> None:
        self._assign(Assignment(_BANKS[type_of(value)], key, plain(value)))

    def set_if_absent(self, key: str, value: Value) -> None:
        if key not in getattr(self.banks, _BANKS[type_of(value)]):
            self.set(key, value)

    def count(self, key: str) -> float:
        return float(self.get(key, 0.0))
