"""Jumps that depend on the state."""

from settext.core.source import Key
from settext.core.state import COMPLETED
from settext.markup import jumps
from settext.markup.kinds import KINDS
from settext.markup.spec import Group
from settext.markup.stage import Stage
from settext.markup.values import Argument, FlagTest, LineRef, Variable

CHECKS = Group()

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


@CHECKS.command("var actual:idvar value:id line:line", "flags:flags line:line", wanted=True)
def checktrue(
    stage: Stage,
    actual: int | None,
    value: int | None,
    flags: tuple[FlagTest, ...] | None,
    line: LineRef,
    wanted: bool,
) -> None:
    """Jumps if every flag is true or, with `var`, if the variable differs from the value."""
    if flags is None:
        taken = not _equals(stage, actual, value)
    else:
        values = stage.state.flags
        taken = all(bool(values.get(flag.slot)) == (flag.wanted == wanted) for flag in flags)
    jump_if(stage, taken, line, clear=False)


CHECKS.alias(
    "checkflag", "checktrue", "`checktrue`, but jumps if every flag is false.", wanted=False
)


@CHECKS.command(
    "test:'atleast|moreand' actual:invar value:value[var3] line:line",
    "actual:idvar value:id line:line",
)
def checkvar(stage: Stage, test: str | None, actual: int, value: int, line: LineRef) -> None:
    """Clears and jumps if the variable equals the value; `atleast`: if it is less; `moreand`: if it
    is not less."""
    taken = (actual < value) == (test == "atleast") if test else _equals(stage, actual, value)
    jump_if(stage, taken, line, clear=True)


@CHECKS.command("var amount:invar line:line", "amount:int line:line")
def checkmoney(stage: Stage, amount: int, line: LineRef) -> None:
    """Clears and jumps if the money is less than the amount."""
    jump_if(stage, stage.state.money < amount, line, clear=True)


@CHECKS.command("bag:0..2 full line:line", "bag:0..2 count:int line:line")
def checkinvqtd(stage: Stage, bag: int, count: int | None, line: LineRef) -> None:
    """Clears and jumps if the bag (0) or storage (2) is full, has that many items or more or, for
    0, is empty."""
    if bag == 1:
        return
    state = stage.state
    held, room = (state.storage, state.max_storage) if bag else (state.items, state.max_items)
    taken = not held if count == 0 else len(held) >= (room if count is None else count)
    jump_if(stage, taken, line, clear=True)


@CHECKS.command("slot:regional line:line value:bool=false")
def checkregional(stage: Stage, slot: Key, line: LineRef, value: bool) -> None:
    """Clears and jumps if the regional flag has this value."""
    jump_if(stage, bool(stage.state.regional_flags.get(slot)) == value, line, clear=True)


@CHECKS.command("slot:mapflag line:line")
def checkmapflag(stage: Stage, slot: Key, line: LineRef) -> None:
    """Jumps if the map flag is true."""
    jump_if(stage, bool(stage.state.map_flags.get(slot)), line, clear=False)


@CHECKS.command("first:value second:value limit:value line:line")
def checksum(stage: Stage, first: int, second: int, limit: int, line: LineRef) -> None:
    """Does `goto` if the two values add up to more than the limit."""
    jumps.branch(stage, first + second > limit, lambda stage: jumps.goto(stage, line))


@CHECKS.command("line:line")
def checkallquests(stage: Stage, line: LineRef) -> None:
    """Jumps if 60 quests or more are completed."""
    stage.reader.charge(len(stage.state.quests))
    completed = sum(board == COMPLETED for board in stage.state.quests.values())
    jump_if(stage, completed >= _ALL_QUESTS, line, clear=False)


@CHECKS.command("line:line")
def checkminibubble(stage: Stage, line: LineRef) -> None:
    """Jumps if a bubble is open."""
    jump_if(stage, bool(stage.memory.open_bubbles), line, clear=False)


@CHECKS.command("line:line beaten:line")
def termacadecheck(stage: Stage, line: LineRef, beaten: LineRef) -> None:
    """Does `goto`: to `beaten` if variable 28 is over 9500 and variable 29 over 4500."""
    is_beaten = all(stage.number_in(slot) > best for slot, best in _HIGH_SCORES.items())
    if not jumps.branch(stage, is_beaten, lambda stage: jumps.goto(stage, beaten)):
        jumps.goto(stage, line)
