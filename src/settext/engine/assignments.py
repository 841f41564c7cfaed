"""Sets state from text such as `flag.5=true`, as command lines and forms give it."""

from collections.abc import Iterable

from settext.engine.state import State
from settext.markup.errors import UsageError, excerpt
from settext.markup.numbers import read_integer
from settext.markup.source import as_key

_FLAGS = {"flag": "flags", "regional": "regional_flags", "mapflag": "map_flags"}
_NUMBERS = {"var": "vars", "quest": "quests"}
_LISTS = ("items", "key_items", "storage", "medals")
_COUNTS = ("money", "max_items", "max_storage", "area")


def state_from(assignments: Iterable[str]) -> State:
    state = State()
    for assignment in assignments:
        target, equals, value = assignment.partition("=")
        bank, _, slot = target.strip().partition(".")
        if equals and slot and bank in _FLAGS:
            if value.strip().lower() not in ("true", "false"):
                raise UsageError(f"in '{excerpt(assignment)}', the value must be true or false")
            getattr(state, _FLAGS[bank])[as_key(slot)] = value.strip().lower() == "true"
        elif equals and slot and bank in _NUMBERS:
            getattr(state, _NUMBERS[bank])[as_key(slot)] = _number(value, assignment)
        elif equals and slot and bank == "string":
            state.strings[as_key(slot)] = value
        elif equals and not slot and bank in _COUNTS:
            setattr(state, bank, _number(value, assignment))
        elif equals and not slot and bank in _LISTS:
            setattr(state, bank, [as_key(each) for each in value.replace(",", " ").split()])
        else:
            examples = "flag.5=true, var.0=25, string.0=Mira, money=40 or items=1,2"
            raise UsageError(f"'{excerpt(assignment)}' sets nothing; write it as {examples}")
    return state


def _number(value: str, assignment: str) -> int:
    number = read_integer(value)
    if number is None:
        raise UsageError(f"in '{excerpt(assignment)}', the value must be a whole number")
    return number
