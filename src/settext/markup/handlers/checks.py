"""Jumps that depend on the state."""

from settext.core.source import Key
from settext.markup import jumps
from settext.markup.interpreter import handles
from settext.markup.kinds import KINDS
from settext.markup.stage import Stage
from settext.markup.values import Argument, FlagTest, LineRef, Variable
from settext.runtime.state import COMPLETED

_ALL_QUESTS = 60
_HIGH_SCORES = {28: 9500, 29: 4500}


def jump_if(stage: Stage, taken: bool, line: LineRef, *, clear: bool) -> None:
    jumps.branch(stage, taken, lambda stage: jumps.jump(stage, line, clear=clear))


def _equals(stage: Stage, actual: Key | None, value: Key | None) -> bool:
    """A name is the item of that name, and also the variable, if one of that name is set."""
    if actual == value or not isinstance(value, str):
        return actual == value
    variable = KINDS["value"].read(Argument(value, 0), stage.setup.rules.dialect)
    assert isinstance(variable, Variable)
    # An unset name is not 0 here, or every item would equal a variable that holds no pick yet.
    if variable.slot == value and value not in stage.state.vars:
        return False
    return actual == stage.guide.value(stage, variable._replace(may_hold_name=True))


@handles("checktrue")
def checktrue(
    stage: Stage,
    actual: int | None,
    value: int | None,
    flags: tuple[FlagTest, ...] | None,
    line: LineRef,
    wanted: bool,
) -> None:
    if flags is None:
        taken = not _equals(stage, actual, value)
    else:
        values = stage.state.flags
        taken = all(bool(values.get(flag.slot)) == (flag.wanted == wanted) for flag in flags)
    jump_if(stage, taken, line, clear=False)


@handles("checkvar")
def checkvar(stage: Stage, test: str | None, actual: int, value: int, line: LineRef) -> None:
    taken = (actual < value) == (test == "atleast") if test else _equals(stage, actual, value)
    jump_if(stage, taken, line, clear=True)


@handles("checkmoney")
def checkmoney(stage: Stage, amount: int, line: LineRef) -> None:
    jump_if(stage, stage.state.money < amount, line, clear=True)


@handles("checkinvqtd")
def checkinvqtd(stage: Stage, bag: int, count: int | None, line: LineRef) -> None:
    if bag == 1:
        return
    state = stage.state
    held, room = (state.storage, state.max_storage) if bag else (state.items, state.max_items)
    taken = not held if count == 0 else len(held) >= (room if count is None else count)
    jump_if(stage, taken, line, clear=True)


@handles("checkregional")
def checkregional(stage: Stage, slot: Key, line: LineRef, value: bool) -> None:
    jump_if(stage, bool(stage.state.regional_flags.get(slot)) == value, line, clear=True)


@handles("checkmapflag")
def checkmapflag(stage: Stage, slot: Key, line: LineRef) -> None:
    jump_if(stage, bool(stage.state.map_flags.get(slot)), line, clear=False)


@handles("checksum")
def checksum(stage: Stage, first: int, second: int, limit: int, line: LineRef) -> None:
    jumps.branch(stage, first + second > limit, lambda stage: jumps.goto(stage, line))


@handles("checkallquests")
def checkallquests(stage: Stage, line: LineRef) -> None:
    stage.reader.charge(len(stage.state.quests))
    completed = sum(board == COMPLETED for board in stage.state.quests.values())
    jump_if(stage, completed >= _ALL_QUESTS, line, clear=False)


@handles("checkminibubble")
def checkminibubble(stage: Stage, line: LineRef) -> None:
    jump_if(stage, bool(stage.memory.open_bubbles), line, clear=False)


@handles("termacadecheck")
def termacadecheck(stage: Stage, line: LineRef, beaten: LineRef) -> None:
    is_beaten = all(stage.number_in(slot) > best for slot, best in _HIGH_SCORES.items())
    if not jumps.branch(stage, is_beaten, lambda stage: jumps.goto(stage, beaten)):
        jumps.goto(stage, line)
