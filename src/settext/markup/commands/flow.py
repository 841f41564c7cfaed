"""Waits, clearing, jumps and endings."""

import os
from functools import partial

from settext.core.errors import RunawayError
from settext.core.source import Key
from settext.markup import jumps
from settext.markup.commands.boxes import tail
from settext.markup.spec import command
from settext.markup.stage import Stage
from settext.markup.values import LineRef, Nested, Role
from settext.runtime.marks import HistoryLock
from settext.runtime.waits import Wait

_NEXT = Wait.NEXT  # Looking an enum's member up is slow, and this is the commonest command.


def next_(stage: Stage, speaker: Key | None, animation: Key | None) -> None:
    if stage.in_box:
        stage.wait(_NEXT)
    else:
        blank(stage, speaker, animation)


def pass_next(stage: Stage, answer: None, speaker: Key | None, animation: Key | None) -> None:
    stage.history.store(stage.setup, stage.writer.style, stage.memory.wrap_limit)
    blank(stage, speaker, animation)


def blank(stage: Stage, speaker: Key | None, animation: Key | None) -> None:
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


def pass_blank(stage: Stage, answer: None, **arguments: Key | None) -> None:
    blank(stage, **arguments)


def break_(stage: Stage) -> None:
    if stage.in_box:
        stage.wait(Wait.BREAK)


def breakend(stage: Stage) -> None:
    jumps.insert(stage, stage.markup("|break||destroyminibubble||end|"))


def end(stage: Stage) -> None:
    if stage.in_box:
        stage.memory.skips_closing_wait = True
        if stage.setup.rules.end_forbids_back:
            stage.writer.mark(HistoryLock("|end|"))


def breakflag(stage: Stage, slot: Key) -> None:
    jumps.branch(stage, not stage.state.flags.get(slot), end)


def goto(
    stage: Stage,
    lines: tuple[LineRef, ...] | None,
    line: LineRef,
    keep: str | None,
    then: tuple[Nested, ...] | None,
) -> None:
    if not lines:
        jumps.goto(stage, line, clear=not keep, then=then or ())
        return
    from random import Random

    if stage.memory.seed is None:
        stage.memory.seed = int.from_bytes(os.urandom(4))
    stage.memory.random_draws += 1
    drawn = Random(f"{stage.memory.seed} {stage.memory.random_draws}").randrange(len(lines))
    for index, other in enumerate(lines[:-1]):
        if jumps.branch(stage, index == drawn, partial(jumps.goto, line=other)):
            return
    jumps.goto(stage, lines[-1])


def common(stage: Stage, line: LineRef) -> None:
    jumps.redirect(stage, stage.tokens_of(line), clear=True)


def halt(stage: Stage) -> None:
    if stage.role is not Role.BUBBLE:
        raise RunawayError("|halt| outside a bubble hangs the game for ever")
    stage.reader.replace([])
    # In a bubble of a box, this marks it as held. A bubble played alone closes like any box.
    stage.memory.skips_closing_wait = stage.reader.depth > 0


def lockbacktrack(stage: Stage) -> None:
    stage.writer.mark(HistoryLock("|lockbacktrack|"))


def ignorenext(stage: Stage, count: int) -> None:
    stage.memory.commands_to_ignore = count


def testdiag(stage: Stage) -> None:
    stage.memory.testing = True


def questbreak(stage: Stage) -> None:
    if not stage.setup.game.allows("quests"):
        stage.reader.replace([])


_SPEAKER = "speaker:entity? animation:label[transition]?"

FLOW = (
    command(
        "next", "Waits for the player, then does `blank`.", _SPEAKER, run=next_, resume=pass_next
    ),
    command(
        "blank",
        "Clears the box and its colour; with a speaker, does `tail` too.",
        _SPEAKER,
        run=blank,
        resume=pass_blank,
    ),
    command("break", "Waits for the player and keeps the box.", run=break_),
    command("breakend", "Does `break`, `destroyminibubble` and `end`.", run=breakend),
    command("end", "Removes the closing wait.", run=end),
    command(
        "breakflag", "Removes the closing wait if the flag is false.", "slot:flag", run=breakflag
    ),
    command(
        "goto",
        "Goes on with another line, in a cleared box unless `keep`, and with commands after it.",
        "random lines:line+",
        "line:line keep:'keep'",
        "line:line then:command+",
        "line:line",
        run=goto,
    ),
    command(
        "common", "Goes on with a common line, in a cleared box.", "line:commonline", run=common
    ),
    command("halt", "Holds a bubble open. Anywhere else it hangs the game.", run=halt),
    command("lockbacktrack", "Forbids going back for the rest of the dialogue.", run=lockbacktrack),
    command("ignorenext", "Passes over the next commands.", "count:int", run=ignorenext),
    command(
        "testdiag", "From here on, runs only the commands of the game's test mode.", run=testdiag
    ),
    command("questbreak", "Ends the string, except on the quest board.", "_:bool", run=questbreak),
)


INERT = tuple(
    command(name, "Accepted, and does nothing in a dialogue.")
    for name in (
        "buffer", "checkitem", "getitem", "leafin", "leafout", "librarybreak", "name", "openboard",
    )
)  # fmt: skip
