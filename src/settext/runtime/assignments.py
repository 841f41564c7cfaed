"""Sets state from text such as `flag.5=true`, and says when that can make no difference."""

import re
from collections.abc import Iterable
from decimal import Decimal

from settext.core.errors import UsageError, excerpt
from settext.core.source import Key, as_key, read_integer
from settext.core.state import COMPLETED, OPEN, State
from settext.markup.binding import Binder
from settext.markup.setup import Rules
from settext.script.links import ANY, BANKS, StateKey, accesses
from settext.script.script import Script

_FLAGS = {"flag": "flags", "regional": "regional_flags", "mapflag": "map_flags"}
_NUMBERS = {"var": "vars", "quest": "quests", "price": "item_prices", "medalprice": "medal_prices"}
_LISTS = ("items", "key_items", "storage", "medals")
_COUNTS = ("money", "max_items", "max_storage", "area")
NAMES_OF_BANKS = {bank: name for name, bank in (_FLAGS | _NUMBERS).items()} | {
    name: name for name in (*_LISTS, *_COUNTS)
}
_QUOTED = re.compile("\".*\"|'.*'|“.*”", re.DOTALL)


def state_from(assignments: Iterable[str], state: State | None = None) -> State:
    state = state or State()
    for assignment in assignments:
        bank, slot, value = _parts(assignment)
        if slot and bank in _FLAGS:
            getattr(state, _FLAGS[bank])[as_key(slot)] = truth_of(value.strip(), assignment)
        elif slot and bank in _NUMBERS:
            getattr(state, _NUMBERS[bank])[as_key(slot)] = _number(value, assignment)
        elif slot and bank == "string":
            state.strings[as_key(slot)] = string_in(assignment)
        elif not slot and bank in _COUNTS:
            setattr(state, bank, _number(value, assignment))
        elif not slot and bank in _LISTS:
            setattr(state, bank, _ids(value))
        else:
            examples = "flag.5=true, var.0=25, string.0=Mira, money=40 or items=1,2"
            raise UsageError(f"'{excerpt(assignment)}' sets nothing; write it as {examples}")
    return state


def string_in(assignment: str) -> str:
    """Read the value of `name = Wren` or `name = "Wren"`. Spaces at its ends need the quotes."""
    value = assignment.partition("=")[2].strip()
    if value.startswith("="):
        raise UsageError(f"in '{excerpt(assignment)}', write one =, or put the value in quotes")
    return re.sub(r'\\(["\\])', r"\1", value[1:-1]) if _QUOTED.fullmatch(value) else value


def truth_of(word: str, assignment: str) -> bool:
    if word.lower() not in ("true", "false"):
        raise wrong_value(assignment, "true or false")
    return word.lower() == "true"


def wrong_value(assignment: str, wanted: str) -> UsageError:
    return UsageError(f"in '{excerpt(assignment)}', the value must be {wanted}")


def word_for(value: object) -> str:
    """Write a value as an assignment or a key has it, with all its digits."""
    if isinstance(value, float):
        return f"{Decimal(repr(value)):f}".removesuffix(".0")
    return str(value).lower() if isinstance(value, bool) else str(value)


def why_inapplicable(assignment: str, rules: Rules) -> str | None:
    """Say why no script under these rules could meet what a well-formed assignment sets."""
    bank, slot, value = _parts(assignment)
    for key in _ids(value) if bank in _LISTS else [as_key(slot)] if slot else []:
        if cause := rules.key_fault(bank, key):
            return cause
    if bank in _NUMBERS or bank in _COUNTS:
        number = _number(value, assignment)
        if not rules.dialect.holds(number):
            return f"the value must fit in {rules.dialect.integer_bits} bits"
        if bank == "quest" and not OPEN <= number <= COMPLETED:
            return "a quest is 0 (open), 1 (taken) or 2 (completed)"
        if bank in _COUNTS and number < 0:
            return "the value must be 0 or more"
    return None


def _parts(assignment: str) -> tuple[str, str, str]:
    """Return its bank, slot and value. All are empty if it has no `=`."""
    target, equals, value = assignment.partition("=")
    bank, _, slot = target.strip().partition(".")
    return (bank, slot, value) if equals else ("", "", "")


def _ids(value: str) -> list[Key]:
    return [as_key(each) for each in value.replace(",", " ").split()]


def _number(value: str, assignment: str) -> int:
    if (number := read_integer(value)) is None:
        raise wrong_value(assignment, "a whole number")
    return number


def why_unread(assignment: str, scripts: Iterable[Script], binder: Binder) -> str | None:
    """Say so if no script reads a value that a user sets. They are opened only until one does."""
    bank, slot, _ = _parts(assignment)
    if bank not in BANKS:
        return None
    wanted = StateKey(bank, key := as_key(slot)), StateKey(bank, ANY)
    for script in scripts:
        for access in accesses(script, binder):
            # Adding to a variable, or editing a string, starts from what it holds.
            if access.subject in wanted and (not access.sets or bank in ("var", "string")):
                return None
    return f"no line reads {BANKS[bank]} {excerpt(str(key))}"
