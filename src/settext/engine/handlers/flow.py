"""Waits, clearing, jumps and endings."""

from operator import methodcaller

from settext.commands.values import LineRef, Nested, Role
from settext.engine.handlers.boxes import tail
from settext.engine.interpreter import Interpreter, handles, resumes
from settext.engine.steps import HistoryLock, Signal, Wait
from settext.markup.errors import BadArgumentError, RunawayError
from settext.markup.source import Key


@handles("next")
def next_box(run: Interpreter, speaker: Key | None, animation: Key | None) -> None:
    if run.in_box:
        run.wait(Wait.NEXT)
    else:
        blank(run, speaker, animation)


@resumes("next")
def pass_next(run: Interpreter, answer: None, speaker: Key | None, animation: Key | None) -> None:
    run.history.store(run)
    blank(run, speaker, animation)


@handles("blank")
def blank(run: Interpreter, speaker: Key | None, animation: Key | None) -> None:
    if run.in_box and run.cursor.unread and run.setup.rules.waits_before_clearing:
        run.wait(Wait.PAGE)
        return
    run.keep_reading_time()
    run.steps.append(Signal.CLEAR)
    run.cursor.unread = False
    if run.style.color:
        run.restyle(color=0)
    run.history.restart(run.style)
    if speaker is not None:
        tail(run, speaker, animation)


@resumes("blank")
def pass_blank(run: Interpreter, answer: None, **arguments: Key | None) -> None:
    blank(run, **arguments)


@handles("break")
def wait_in_box(run: Interpreter) -> None:
    if run.in_box:
        run.wait(Wait.BREAK)


@handles("nothing")
@resumes("break")
def nothing(run: Interpreter, answer: None = None) -> None:
    pass


@handles("breakend")
def breakend(run: Interpreter) -> None:
    run.insert(run.markup("|break||destroyminibubble||end|"))


@handles("end")
def end(run: Interpreter) -> None:
    if run.in_box:
        run.cursor.skips_closing_wait = True
        if run.history.is_closed_by_end:
            run.steps.append(HistoryLock("|end|"))


@handles("breakflag")
def breakflag(run: Interpreter, slot: Key) -> None:
    run.branch(not run.state.flags.get(slot), end)


@handles("goto")
def goto(
    run: Interpreter,
    lines: tuple[LineRef, ...] | None,
    line: LineRef,
    keep: str | None,
    then: tuple[Nested, ...] | None,
) -> None:
    if not lines:
        run.goto(line, clear=not keep, then=then or ())
        return
    from random import Random

    run.cursor.random_draws += 1
    drawn = Random(f"{run.cursor.seed} {run.cursor.random_draws}").randrange(len(lines))
    for index, other in enumerate(lines[:-1]):
        if run.branch(index == drawn, methodcaller("goto", other)):
            return
    run.goto(lines[-1])


@handles("common")
def common(run: Interpreter, line: LineRef) -> None:
    run.redirect(run.tokens_of(line), clear=True)


@handles("halt")
def halt(run: Interpreter) -> None:
    if run.cursor.role is not Role.BUBBLE:
        raise RunawayError("|halt| outside a bubble hangs the game for ever")
    run.cursor.frames.clear()
    # In a bubble of a box, this marks it as held. A bubble played alone closes like any box.
    run.cursor.skips_closing_wait = run.depth > 0


@handles("lockbacktrack")
def lockbacktrack(run: Interpreter) -> None:
    run.steps.append(HistoryLock("|lockbacktrack|"))


@handles("ignorenext")
def ignorenext(run: Interpreter, count: int) -> None:
    run.cursor.commands_to_ignore = count


@handles("testdiag")
def testdiag(run: Interpreter) -> None:
    run.cursor.testing = True


@handles("questbreak")
def questbreak(run: Interpreter) -> None:
    if not run.setup.context.allows("quests"):
        run.cursor.frames.clear()


@handles("partygame")
def partygame(run: Interpreter) -> None:
    raise BadArgumentError("|partygame| always crashes the game: its minigame was never finished")
