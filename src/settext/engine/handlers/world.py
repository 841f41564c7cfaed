"""Commands that reach the host: as events, as holds, and as questions."""

from typing import Any

from settext.commands.events import Event, event_class
from settext.commands.spec import Delivery
from settext.commands.values import Entity, LineRef, Word
from settext.engine.handlers.checks import jump_if
from settext.engine.interpreter import RESUMERS, Interpreter, handles, resumes
from settext.engine.steps import Stop, Wait


def send(run: Interpreter, /, **arguments: Any) -> Event:
    """Tell the host of the running command."""
    call = run.call
    fields = {}
    for name in call.arguments:
        value = arguments[name]
        if isinstance(call.arguments[name], Entity):
            value = run.cursor.names.get(value, value)
        fields[name] = _plain(value)
    event = event_class(call.spec)(**fields)
    run.steps.append(event)
    return event


def _plain(value: object) -> object:
    if isinstance(value, LineRef):
        return value.id
    return tuple(map(_plain, value)) if type(value) is tuple else value


@handles("world", "question", "host", "caravanmedal", "save")
def tell_host(run: Interpreter, /, **arguments: Any) -> None:
    """Send the event. If the host handles it, hold; if not, go on as if it had not answered."""
    spec = run.call.spec
    event = send(run, **arguments)
    if spec.delivery is not Delivery.EVENT and spec.name in run.setup.handles and run.in_box:
        run.cursor.stop = Stop(Wait.HOST, run.token, event=event)
    else:
        RESUMERS[spec.action](run, None, **arguments)


@resumes("world")
def after_world(
    run: Interpreter,
    answer: object,
    ends: bool = False,
    reveals: bool = False,
    regroup: bool | None = None,
    **_: object,
) -> None:
    # The game puts the box away for these, and brings it back whether or not it was there.
    if reveals or regroup:
        run.reveal()
    run.cursor.skips_closing_wait |= ends and run.in_box


@handles("event")
def event(run: Interpreter, running: str | None, id: int | None) -> None:
    send(run, running=running and running.lower(), id=id)
    after_world(run, None, ends=running is None)


@resumes("question")
def after_question(
    run: Interpreter, answer: object, line: LineRef, default: bool, jumps_on: bool, **asked: object
) -> None:
    # The game jumps whatever the answer when the question is one that it cannot ask.
    always = str(asked.get("animation")).startswith("!") or asked.get("axis", "x") not in (
        "x",
        "y",
        "z",
    )
    reply = default if answer is None else bool(answer)
    jump_if(run, always or reply == jumps_on, line, clear=False)


@resumes("host")
def after_host_command(run: Interpreter, answer: object, /, **arguments: object) -> None:
    """A host's own command jumps to its first line parameter when answered with true."""
    for value in arguments.values():
        if isinstance(value, LineRef):
            jump_if(run, bool(answer), value, clear=False)
            return


@resumes("caravanmedal")
def after_caravanmedal(run: Interpreter, answer: object, line: LineRef) -> None:
    run.branch(bool(answer), lambda run: run.goto(line, clear=False))


@resumes("save")
def after_save(run: Interpreter, answer: object) -> None:
    outcome = Word("saved" if answer is None or answer else "not_saved")
    run.redirect(run.tokens_of(outcome) + run.markup("|stopskip|"), clear=True)
