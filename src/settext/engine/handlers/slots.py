"""Flags, variables, strings and money."""

from settext.commands.kinds import GAME_SLOTS
from settext.engine.interpreter import Interpreter, handles
from settext.engine.state import Change
from settext.markup.errors import BadArgumentError
from settext.markup.source import Key

_SLOT_COUNTS = {"flags": GAME_SLOTS["flag"], "map_flags": GAME_SLOTS["mapflag"]}


def checked_slot(run: Interpreter, bank: str, slot: Key) -> Key:
    """Return a slot that may have come from a variable, which binding could not check."""
    count = _SLOT_COUNTS.get(bank)
    if count and run.setup.rules.dialect.has_game_limits and slot not in range(count):
        raise BadArgumentError(f"the variable holds {slot}, and the flags are 0 to {count - 1}")
    return slot


def set_variable(run: Interpreter, slot: Key, number: int) -> None:
    dialect = run.setup.rules.dialect
    half = 1 << dialect.integer_bits - 1
    if not dialect.integers_wrap and not dialect.holds(number):
        raise BadArgumentError(f"variable {slot} no longer fits in {dialect.integer_bits} bits")
    run.set("vars", slot, (number + half) % (2 * half) - half)


def add_to_variable(run: Interpreter, slot: Key, amount: int) -> None:
    total = run.number_in(slot) + amount
    if run.setup.rules.dialect.holds(total):
        run.change(Change("add", "vars", slot, amount))
    else:
        set_variable(run, slot, total)


def add_money(run: Interpreter, amount: int) -> None:
    run.change(Change("add money", "money", run.setup.rules.most_money, amount))


@handles("setflag")
def setflag(run: Interpreter, slot: Key, value: bool, bank: str) -> None:
    run.set(bank, checked_slot(run, bank, slot), value)


@handles("resetregion")
def resetregion(run: Interpreter) -> None:
    run.charge(len(run.state.regional_flags))
    for slot in [slot for slot, value in run.state.regional_flags.items() if value]:
        run.set("regional_flags", slot, False)


@handles("setvar")
def setvar(run: Interpreter, slot: Key, value: int, operation: str | None = None) -> None:
    if operation:
        add_to_variable(run, slot, -value if operation == "sub" else value)
    else:
        set_variable(run, slot, value)


@handles("addvar")
def addvar(run: Interpreter, slot: Key, value: int, operation: str | None) -> None:
    current = run.number_in(slot)
    if operation == "*":
        set_variable(run, slot, current * value)
    elif operation == "/":
        if value == 0:
            raise BadArgumentError(f"variable {slot} cannot be divided by 0")
        sign = 1 if (current < 0) == (value < 0) else -1
        set_variable(run, slot, sign * (abs(current) // abs(value)))
    else:
        add_to_variable(run, slot, -value if operation == "-" else value)


@handles("clonestring")
def clonestring(run: Interpreter, source: Key, target: Key) -> None:
    run.set("strings", target, run.state.strings.get(source, ""))


@handles("money")
def money(run: Interpreter, sign: str | None, amount: int) -> None:
    add_money(run, -amount if sign and sign.strip() == "-" else amount)


@handles("optiontovar")
def optiontovar(run: Interpreter, slot: Key) -> None:
    run.set("vars", slot, run.cursor.option or 0)
