"""Refuses a wrong keyword where it is given, and not at the first line of dialogue."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, cast

from settext.engine.setup import Options, Setup
from settext.engine.starting import start_of
from settext.markup.refusals import require

_NEED_A_SCRIPT = {"commands": Mapping, "handles": Iterable}


def factor(name: str, value: float) -> float:
    require(name, value, isinstance(value, int | float) and value > 0, "a number above 0")
    return value


def seconds(value: float) -> None:
    require("seconds", value, isinstance(value, int | float) and 0 <= value < math.inf, "0 or more")


def read_ids(given: Iterable[str] | None) -> set[str]:
    """A set stays the host's own. A list, as JSON gives it, becomes one."""
    wanted = "a set or list of strings"
    require(
        "read", given, isinstance(given, Iterable | None) and not isinstance(given, str), wanted
    )
    ids = given if isinstance(given, set) else list(given or ())
    require("read", given, all(isinstance(each, str) for each in ids), wanted)
    return ids if isinstance(ids, set) else set(ids)


def setup_without_script(options: Mapping[str, Any]) -> Setup:
    """Settle all that can be settled before a line brings its script's commands along."""
    for name, kind in _NEED_A_SCRIPT.items():
        value = options.get(name)
        is_right = value is None or (isinstance(value, kind) and not isinstance(value, str))
        require(name, value, is_right, "a dict" if kind is Mapping else 'a list, such as ["fight"]')
    others = {name: value for name, value in options.items() if name not in _NEED_A_SCRIPT}
    return start_of("", None, cast(Options, others))[1]
