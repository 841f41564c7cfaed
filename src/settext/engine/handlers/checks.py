"""Jumps that depend on the state."""

from settext.commands.kinds import KINDS
from settext.commands.values import Argument, FlagTest, LineRef, Variable
from settext.engine.interpreter import Interpreter, handles
from settext.engine.state import COMPLETED
from settext.markup.source import Key

_ALL_QUESTS = 60
_HIGH_SCORES = {28: 9500, 29: 4500}


def jump_if(run: Interpreter, taken: bool, line: LineRef, *, clear: bool) -> None:
    run.branch(taken, lambda run: run.jump(line, clear=clear))


def _equals(run: Interpreter, actual: Key | None, value: Key | None) -> bool:
    """A name is the item of that name, and also the variable, if one of that name is set."""
    if actual == value or not isinstance(value, str):
        return actual == value
    variable = KINDS["value"].read(Argument(value, 0), run.setup.rules.dialect)
    assert isinstance(variable, Variable)
    # An unset name is not 0 here, or every item would equal a variable that holds no pick yet.
    if variable.slot == value and value not in run.state.vars:
        return False
    return actual == run.resolve(variable._replace(may_hold_name=True))


@handles("checktrue")
def checktrue(
    run: Interpreter,
    actual: int | None,
    value: int | None,
    flags: tuple[FlagTest, ...] | None,
    line: LineRef,
    wanted: bool,
) -> None:
    if flags is None:
        taken = not _equals(run, actual, value)
    else:
        values = run.state.flags
        taken = all(bool(values.get(flag.slot)) == (flag.wanted == wanted) for flag in flags)
    jump_if(run, taken, line, clear=False)


@handles("checkvar")
def checkvar(run: Interpreter, test: str | None, actual: int, value: int, line: LineRef) -> None:
    taken = (actual < value) == (test == "atleast") if test else _equals(run, actual, value)
    jump_if(run, taken, line, clear=True)


@handles("checkmoney")
def checkmoney(run: Interpreter, amount: int, line: LineRef) -> None:
    jump_if(run, run.state.money < amount, line, clear=True)


@handles("checkinvqtd")
def checkinvqtd(run: Interpreter, bag: int, count: int | None, line: LineRef) -> None:
    if bag == 1:
        return
    state = run.state
    held, room = (state.storage, state.max_storage) if bag else (state.items, state.max_items)
    taken = not held if count == 0 else len(held) >= (room if count is None else count)
    jump_if(run, taken, line, clear=True)


@handles("checkregional")
def checkregional(run: Interpreter, slot: Key, line: LineRef, value: bool) -> None:
    jump_if(run, bool(run.state.regional_flags.get(slot)) == value, line, clear=True)


@handles("checkmapflag")
def checkmapflag(run: Interpreter, slot: Key, line: LineRef) -> None:
    jump_if(run, bool(run.state.map_flags.get(slot)), line, clear=False)


@handles("checksum")
def checksum(run: Interpreter, first: int, second: int, limit: int, line: LineRef) -> None:
    run.branch(first + second > limit, lambda run: run.goto(line))


@handles("checkallquests")
def checkallquests(run: Interpreter, line: LineRef) -> None:
    run.charge(len(run.state.quests))
    completed = sum(board == COMPLETED for board in run.state.quests.values())
    jump_if(run, completed >= _ALL_QUESTS, line, clear=False)


@handles("checkminibubble")
def checkminibubble(run: Interpreter, line: LineRef) -> None:
    jump_if(run, bool(run.cursor.open_bubbles), line, clear=False)


@handles("termacadecheck")
def termacadecheck(run: Interpreter, line: LineRef, beaten: LineRef) -> None:
    is_beaten = all(run.number_in(slot) > best for slot, best in _HIGH_SCORES.items())
    if not run.branch(is_beaten, lambda run: run.goto(beaten)):
        run.goto(line)
