"""The `[check]` table of `settext.toml`."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from settext.check.rules import RULES
from settext.core.errors import FileError, UsageError, excerpt
from settext.core.source import Key, Place, as_key
from settext.core.state import State
from settext.script.links import BANKS
from settext.script.settings import Settings

WORST_NUMBER = 999
WORST_STRING = "Wonderberry"

_HOST_SETS = (*BANKS, "color", "expression")
_KEYS: dict[str, tuple[type, type | None, str]] = {
    "select": (list, str, "a list of codes"),
    "ignore": (list, str, "a list of codes"),
    "worst_number": (int, None, "a whole number"),
    "worst_string": (str, None, "a string"),
    "vars": (dict, int, "a table of whole numbers"),
    "strings": (dict, str, "a table of strings"),
    "host_sets": (list, str, 'a list such as ["flag.met_mira", "var.gold"]'),
}


class _Everywhere(dict[Key, Any]):
    """A bank in which every slot that is not listed holds the same value."""

    def __init__(self, listed: Mapping[str, Any], otherwise: object) -> None:
        super().__init__({as_key(key): value for key, value in listed.items()})
        self.otherwise = otherwise

    def __missing__(self, key: Key) -> object:
        return self.otherwise

    def __contains__(self, key: object) -> bool:
        return True


class CheckConfig(NamedTuple):
    codes: frozenset[str]
    worst_case: State


def read_config(
    settings: Settings, select: Iterable[str] = (), ignore: Iterable[str] = ()
) -> CheckConfig:
    """`select` replaces both lists of the file; `ignore` adds to its own."""
    table = settings.check
    for key, value in table.items():
        place = settings.place(f"check.{key}")
        if key not in _KEYS:
            raise FileError(f"'{key}' is not in [check], which takes {', '.join(_KEYS)}", place)
        kind, item_kind, wanted = _KEYS[key]
        items = value.values() if isinstance(value, dict) else value
        if type(value) is not kind or (
            item_kind and any(type(each) is not item_kind for each in items)
        ):
            raise FileError(f"{key} must be {wanted}", place)
    chosen = known_codes(select) or (
        known_codes(table.get("select", RULES), settings.place("check.select"))
        - known_codes(table.get("ignore", ()), settings.place("check.ignore"))
    )
    number = table.get("worst_number", WORST_NUMBER)
    state = State(
        vars=_Everywhere(table.get("vars", {}), number),
        strings=_Everywhere(table.get("strings", {}), table.get("worst_string", WORST_STRING)),
        money=number,
    )
    codes = chosen - known_codes(ignore)
    for entry in table.get("host_sets", ()):
        bank, _, name = entry.partition(".")
        if bank not in _HOST_SETS or not name:
            forms = ", ".join(f"{each}.NAME" for each in _HOST_SETS)
            cause = f"in host_sets, '{excerpt(entry)}' must be one of {forms}"
            raise FileError(cause, settings.place("check.host_sets"))
    return CheckConfig(codes, state)


def known_codes(codes: Iterable[str], place: Place | None = None) -> frozenset[str]:
    wanted = frozenset(codes)
    if unknown := wanted - RULES.keys():
        raise UsageError(f"'{min(unknown)}' is not a code; the codes are {', '.join(RULES)}", place)
    return wanted
