"""Waits, clearing, jumps and endings."""

import os
from functools import partial

from settext.core.errors import BadArgumentError, RunawayError
from settext.core.source import Key
from settext.markup import jumps
from settext.markup.handlers.boxes import tail
from settext.markup.interpreter import handles, resumes
from settext.markup.stage import Stage
from settext.markup.values import LineRef, Nested, Role
from settext.runtime.marks import HistoryLock
from settext.runtime.waits import Wait

_NEXT = Wait.NEXT  # Looking an enum's member up is slow, and this is the commonest command.


@handles("next")
def next_box(stage: Stage, speaker: Key | None, animation: Key | None) -> None:
    if stage.in_box:
        stage.wait(_NEXT)
    else:
        blank(stage, speaker, animation)


@resumes("next")
def pass_next(stage: Stage, answer: None, speaker: Key | None, animation: Key | None) -> None:
    stage.history.store(stage.setup, stage.writer.style, stage.memory.wrap_limit)
    blank(stage, speaker, animation)


@handles("blank")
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


@resumes("blank")
def pass_blank(stage: Stage, answer: None, **arguments: Key | None) -> None:
    blank(stage, **arguments)


@handles("break")
def wait_in_box(stage: Stage) -> None:
    if stage.in_box:
        stage.wait(Wait.BREAK)


@handles("nothing")
@resumes("break")
def nothing(stage: Stage, answer: None = None) -> None:
    pass


@handles("breakend")
def breakend(stage: Stage) -> None:
    jumps.insert(stage, stage.markup("|break||destroyminibubble||end|"))


@handles("end")
def end(stage: Stage) -> None:
    if stage.in_box:
        stage.memory.skips_closing_wait = True
        if stage.setup.rules.end_forbids_back:
            stage.writer.mark(HistoryLock("|end|"))


@handles("breakflag")
def breakflag(stage: Stage, slot: Key) -> None:
    jumps.branch(stage, not stage.state.flags.get(slot), end)


@handles("goto")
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


@handles("common")
def common(stage: Stage, line: LineRef) -> None:
    jumps.redirect(stage, stage.tokens_of(line), clear=True)


@handles("halt")
def halt(stage: Stage) -> None:
    if stage.role is not Role.BUBBLE:
        raise RunawayError("|halt| outside a bubble hangs the game for ever")
    stage.reader.replace([])
    # In a bubble of a box, this marks it as held. A bubble played alone closes like any box.
    stage.memory.skips_closing_wait = stage.reader.depth > 0


@handles("lockbacktrack")
def lockbacktrack(stage: Stage) -> None:
    stage.writer.mark(HistoryLock("|lockbacktrack|"))


@handles("ignorenext")
def ignorenext(stage: Stage, count: int) -> None:
    stage.memory.commands_to_ignore = count


@handles("testdiag")
def testdiag(stage: Stage) -> None:
    stage.memory.testing = True


@handles("questbreak")
def questbreak(stage: Stage) -> None:
    if not stage.setup.context.allows("quests"):
        stage.reader.replace([])


@handles("partygame")
def partygame(stage: Stage) -> None:
    raise BadArgumentError("|partygame| always crashes the game: its minigame was never finished")
