"""Waits, clearing, endings, and jumps, also those that depend on the state."""

import os
from functools import partial

from settext.core.errors import RunawayError
from settext.core.source import Key
from settext.core.state import COMPLETED
from settext.markup import jumps
from settext.markup.commands.boxes import tail
from settext.markup.kinds import variable_named
from settext.markup.marks import BACKTRACK_LOCK, HistoryLock, Wait
from settext.markup.spec import Category, Group, command
from settext.markup.stage import Stage
from settext.markup.values import FlagTest, LineRef, Nested, Role

FLOW = Group(Category.STAGING)

_SPEAKER = "speaker:entity? animation:label[transition]?"
_NEXT = Wait.NEXT  # Looking an enum's member up is slow, and this is the commonest command.


@FLOW.command(_SPEAKER)
def next_(stage: Stage, speaker: Key | None, animation: Key | None) -> None:
    """Waits for the player, then does `blank`."""
    if stage.in_box:
        stage.wait(_NEXT)
    else:
        blank(stage, speaker, animation)


@FLOW.resumes
def pass_next(stage: Stage, answer: None, speaker: Key | None, animation: Key | None) -> None:
    stage.history.store(stage.setup, stage.writer.style, stage.memory.wrap_limit)
    blank(stage, speaker, animation)


@FLOW.command(_SPEAKER)
def blank(stage: Stage, speaker: Key | None, animation: Key | None) -> None:
    """Clears the box and its colour; with a speaker, does `tail` too."""
    writer = stage.writer
    if stage.setup.rules.waits_before_clearing:
        if stage.in_box and writer.unread:
            stage.wait(Wait.PAGE)
            return
        writer.keep_reading_time()
    writer.clear()
    if writer.style.color:
        writer.set_style("color", 0)
    stage.history.restart(writer.style)
    if speaker is not None:
        tail(stage, speaker, animation)


@FLOW.resumes
def pass_blank(stage: Stage, answer: None, **arguments: Key | None) -> None:
    blank(stage, **arguments)


@FLOW.command()
def break_(stage: Stage) -> None:
    """Waits for the player and keeps the box."""
    if stage.in_box:
        stage.wait(Wait.BREAK)


@FLOW.command()
def breakend(stage: Stage) -> None:
    """Does `break`, `destroyminibubble` and `end`."""
    jumps.insert(stage, stage.markup("|break||destroyminibubble||end|"))


@FLOW.command()
def end(stage: Stage) -> None:
    """Removes the closing wait."""
    if stage.in_box:
        stage.memory.skips_closing_wait = True
        if stage.setup.rules.end_forbids_back:
            stage.writer.mark(HistoryLock("|end|"))


@FLOW.command("slot:flag", category=Category.CHECK)
def breakflag(stage: Stage, slot: Key) -> None:
    """Removes the closing wait if the flag is false."""
    jumps.branch(stage, not stage.state.flags.get(slot), end)


@FLOW.command("random lines:line+", "line:line keep:'keep'", "line:line then:command+", "line:line")
def goto(
    stage: Stage,
    lines: tuple[LineRef, ...] | None,
    line: LineRef,
    keep: str | None,
    then: tuple[Nested, ...] | None,
) -> None:
    """Goes on with another line, in a cleared box unless `keep`, and with commands after it."""
    if not lines:
        jumps.goto(stage, line, clear=not keep, then=then or ())
        return
    from random import Random

    if stage.memory.seed is None:
        stage.memory.seed = int.from_bytes(os.urandom(4))
    stage.memory.random_draws += 1
    drawn = Random(f"{stage.memory.seed} {stage.memory.random_draws}").randrange(len(lines))
    drawn = stage.guide.draw(drawn, len(lines))
    for index, other in enumerate(lines[:-1]):
        if jumps.branch(stage, index == drawn, partial(jumps.goto, line=other)):
            return
    jumps.goto(stage, lines[-1])


@FLOW.command("line:commonline")
def common(stage: Stage, line: LineRef) -> None:
    """Goes on with a common line, in a cleared box."""
    jumps.redirect(stage, stage.tokens_of(line), clear=True)


@FLOW.command()
def halt(stage: Stage) -> None:
    """Holds a bubble open. Anywhere else it hangs the game."""
    if stage.role is not Role.BUBBLE:
        raise RunawayError("|halt| outside a bubble hangs the game for ever")
    stage.reader.replace([])
    # In a bubble of a box, this marks it as held. A bubble played alone closes like any box.
    stage.memory.skips_closing_wait = stage.reader.depth > 0


@FLOW.command(category=Category.EFFECT)
def lockbacktrack(stage: Stage) -> None:
    """Forbids going back for the rest of the dialogue."""
    stage.writer.mark(BACKTRACK_LOCK)


@FLOW.command("count:int", category=Category.EFFECT)
def ignorenext(stage: Stage, count: int) -> None:
    """Passes over the next commands."""
    stage.memory.commands_to_ignore = count


@FLOW.command(category=Category.EFFECT)
def testdiag(stage: Stage) -> None:
    """From here on, runs only the commands of the game's test mode."""
    stage.memory.testing = True


@FLOW.command("_:bool", category=Category.EFFECT)
def questbreak(stage: Stage) -> None:
    """Ends the string, except on the quest board."""
    if not stage.setup.game.allows("quests"):
        stage.reader.replace([])


INERT = tuple(
    command(name, "Accepted, and does nothing in a dialogue.", category=Category.STAGING)
    for name in (
        "buffer", "checkitem", "getitem", "leafin", "leafout", "librarybreak", "name", "openboard",
    )
)  # fmt: skip


CHECKS = Group(Category.CHECK)

_ALL_QUESTS = 60
_HIGH_SCORES = {28: 9500, 29: 4500}


def _equals(stage: Stage, actual: Key | None, value: Key | None) -> bool:
    """A name is the item of that name, and also the variable, if one of that name is set."""
    if actual == value or not isinstance(value, str):
        return actual == value
    variable = variable_named(value)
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
    jumps.jump_if(stage, taken, line, clear=False)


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
    jumps.jump_if(stage, taken, line, clear=True)


@CHECKS.command("var amount:invar line:line", "amount:int line:line")
def checkmoney(stage: Stage, amount: int, line: LineRef) -> None:
    """Clears and jumps if the money is less than the amount."""
    jumps.jump_if(stage, stage.state.money < amount, line, clear=True)


@CHECKS.command("bag:0..2 full line:line", "bag:0..2 count:int line:line")
def checkinvqtd(stage: Stage, bag: int, count: int | None, line: LineRef) -> None:
    """Clears and jumps if the bag (0) or storage (2) is full, has that many items or more or, for
    0, is empty."""
    if bag == 1:
        return
    state = stage.state
    held, room = (state.storage, state.max_storage) if bag else (state.items, state.max_items)
    taken = not held if count == 0 else len(held) >= (room if count is None else count)
    jumps.jump_if(stage, taken, line, clear=True)


@CHECKS.command("slot:regional line:line value:bool=false")
def checkregional(stage: Stage, slot: Key, line: LineRef, value: bool) -> None:
    """Clears and jumps if the regional flag has this value."""
    jumps.jump_if(stage, bool(stage.state.regional_flags.get(slot)) == value, line, clear=True)


@CHECKS.command("slot:mapflag line:line")
def checkmapflag(stage: Stage, slot: Key, line: LineRef) -> None:
    """Jumps if the map flag is true."""
    jumps.jump_if(stage, bool(stage.state.map_flags.get(slot)), line, clear=False)


@CHECKS.command("first:value second:value limit:value line:line")
def checksum(stage: Stage, first: int, second: int, limit: int, line: LineRef) -> None:
    """Does `goto` if the two values add up to more than the limit."""
    jumps.branch(stage, first + second > limit, lambda stage: jumps.goto(stage, line))


@CHECKS.command("line:line")
def checkallquests(stage: Stage, line: LineRef) -> None:
    """Jumps if 60 quests or more are completed."""
    stage.reader.charge(len(stage.state.quests))
    completed = sum(board == COMPLETED for board in stage.state.quests.values())
    jumps.jump_if(stage, completed >= _ALL_QUESTS, line, clear=False)


@CHECKS.command("line:line")
def checkminibubble(stage: Stage, line: LineRef) -> None:
    """Jumps if a bubble is open."""
    jumps.jump_if(stage, bool(stage.memory.open_bubbles), line, clear=False)


@CHECKS.command("line:line beaten:line", reads="var.28 var.29")
def termacadecheck(stage: Stage, line: LineRef, beaten: LineRef) -> None:
    """Does `goto`: to `beaten` if variable 28 is over 9500 and variable 29 over 4500."""
    is_beaten = all(stage.number_in(slot) > best for slot, best in _HIGH_SCORES.items())
    if not jumps.branch(stage, is_beaten, lambda stage: jumps.goto(stage, beaten)):
        jumps.goto(stage, line)
