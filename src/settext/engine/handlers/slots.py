"""Flags, variables, strings and money."""

from settext.commands.kinds import GAME_SLOTS
from settext.engine.interpreter.loop import handles
from settext.engine.interpreter.stage import Stage
from settext.engine.state import Change
from settext.markup.errors import BadArgumentError
from settext.markup.source import Key, new_tuple

_SLOT_COUNTS = {"flags": GAME_SLOTS["flag"], "map_flags": GAME_SLOTS["mapflag"]}


def checked_slot(stage: Stage, bank: str, slot: Key) -> Key:
    """Return a slot that may have come from a variable, which binding could not check."""
    count = _SLOT_COUNTS.get(bank)
    if count and stage.setup.rules.dialect.has_game_limits and slot not in range(count):
        raise BadArgumentError(f"the variable holds {slot}, and the flags are 0 to {count - 1}")
    return slot


def set_variable(stage: Stage, slot: Key, number: int) -> None:
    dialect = stage.setup.rules.dialect
    half = 1 << dialect.integer_bits - 1
    if not dialect.integers_wrap and not dialect.holds(number):
        raise BadArgumentError(f"variable {slot} no longer fits in {dialect.integer_bits} bits")
    stage.set("vars", slot, (number + half) % (2 * half) - half)


def add_to_variable(stage: Stage, slot: Key, amount: int) -> None:
    total = stage.number_in(slot) + amount
    if stage.setup.rules.dialect.holds(total):
        stage.change(new_tuple(Change, ("add", "vars", slot, amount)))
    else:
        set_variable(stage, slot, total)


def add_money(stage: Stage, amount: int) -> None:
    stage.change(Change("add money", "money", stage.setup.rules.most_money, amount))


@handles("setflag")
def setflag(stage: Stage, slot: Key, value: bool, bank: str) -> None:
    stage.set(bank, checked_slot(stage, bank, slot), value)


@handles("resetregion")
def resetregion(stage: Stage) -> None:
    stage.reader.charge(len(stage.state.regional_flags))
    for slot in [slot for slot, value in stage.state.regional_flags.items() if value]:
        stage.set("regional_flags", slot, False)


@handles("setvar")
def setvar(stage: Stage, slot: Key, value: int, operation: str | None = None) -> None:
    if operation:
        add_to_variable(stage, slot, -value if operation == "sub" else value)
    else:
        set_variable(stage, slot, value)


@handles("addvar")
def addvar(stage: Stage, slot: Key, value: int, operation: str | None) -> None:
    current = stage.number_in(slot)
    if operation == "*":
        set_variable(stage, slot, current * value)
    elif operation == "/":
        if value == 0:
            raise BadArgumentError(f"variable {slot} cannot be divided by 0")
        sign = 1 if (current < 0) == (value < 0) else -1
        set_variable(stage, slot, sign * (abs(current) // abs(value)))
    else:
        add_to_variable(stage, slot, -value if operation == "-" else value)


@handles("clonestring")
def clonestring(stage: Stage, source: Key, target: Key) -> None:
    stage.set("strings", target, stage.state.strings.get(source, ""))


@handles("money")
def money(stage: Stage, sign: str | None, amount: int) -> None:
    add_money(stage, -amount if sign and sign.strip() == "-" else amount)


@handles("optiontovar")
def optiontovar(stage: Stage, slot: Key) -> None:
    stage.set("vars", slot, stage.memory.option or 0)
