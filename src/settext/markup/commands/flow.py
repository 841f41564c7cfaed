"""Waits, clearing, jumps and endings."""

import os
from functools import partial

from settext.core.errors import RunawayError
from settext.core.source import Key
from settext.markup import jumps
from settext.markup.commands.boxes import tail
from settext.markup.marks import HistoryLock, Wait
from settext.markup.spec import Group, command
from settext.markup.stage import Stage
from settext.markup.values import LineRef, Nested, Role

FLOW = Group()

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


@FLOW.command("slot:flag")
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


@FLOW.command()
def lockbacktrack(stage: Stage) -> None:
    """Forbids going back for the rest of the dialogue."""
    stage.writer.mark(HistoryLock("|lockbacktrack|"))


@FLOW.command("count:int")
def ignorenext(stage: Stage, count: int) -> None:
    """Passes over the next commands."""
    stage.memory.commands_to_ignore = count


@FLOW.command()
def testdiag(stage: Stage) -> None:
    """From here on, runs only the commands of the game's test mode."""
    stage.memory.testing = True


@FLOW.command("_:bool")
def questbreak(stage: Stage) -> None:
    """Ends the string, except on the quest board."""
    if not stage.setup.game.allows("quests"):
        stage.reader.replace([])


INERT = tuple(
    command(name, "Accepted, and does nothing in a dialogue.")
    for name in (
        "buffer", "checkitem", "getitem", "leafin", "leafout", "librarybreak", "name", "openboard",
    )
)  # fmt: skip
