"""Commands that reach the host: as events, as holds, and as questions."""

from typing import Any

from settext.markup import jumps
from settext.markup.events import Event, event_class
from settext.markup.handlers.checks import jump_if
from settext.markup.interpreter import RESUMERS, handles, resumes
from settext.markup.spec import Delivery
from settext.markup.stage import Stage
from settext.markup.values import Entity, LineRef, Word
from settext.runtime.waits import Stop, Wait


def send(stage: Stage, /, **arguments: Any) -> Event:
    """Tell the host of the running command."""
    call = stage.call
    fields = {}
    for name in call.arguments:
        value = arguments[name]
        if isinstance(call.arguments[name], Entity):
            value = dict(stage.memory.names).get(value, value)
        fields[name] = _plain(value)
    event = event_class(call.spec)(**fields)
    stage.writer.mark(event)
    return event


def _plain(value: object) -> object:
    if isinstance(value, LineRef):
        return value.id
    return tuple(map(_plain, value)) if type(value) is tuple else value


@handles("world", "question", "host", "caravanmedal", "save")
def tell_host(stage: Stage, /, **arguments: Any) -> None:
    """Send the event. If the host handles it, hold; if not, go on as if it had not answered."""
    spec = stage.call.spec
    event = send(stage, **arguments)
    if spec.delivery is not Delivery.EVENT and spec.name in stage.setup.handles and stage.in_box:
        stage.stop = Stop(Wait.HOST, stage.token, event=event)
    else:
        RESUMERS[spec.action](stage, None, **arguments)


@resumes("world")
def after_world(
    stage: Stage,
    answer: object,
    /,
    ends: bool = False,
    reveals: bool = False,
    regroup: bool | None = None,
    **_: object,
) -> None:
    # The game puts the box away for these, and brings it back whether or not it was there.
    if reveals or regroup:
        stage.writer.reveal()
    stage.memory.skips_closing_wait |= ends and stage.in_box


@handles("event")
def event(stage: Stage, running: str | None, id: int | None) -> None:
    send(stage, running=running and running.lower(), id=id)
    after_world(stage, None, ends=running is None)


@resumes("question")
def after_question(
    stage: Stage, answer: object, line: LineRef, default: bool, jumps_on: bool, **asked: object
) -> None:
    # The game jumps whatever the answer when the question is one that it cannot ask.
    always = str(asked.get("animation")).startswith("!") or asked.get("axis", "x") not in (
        "x",
        "y",
        "z",
    )
    reply = default if answer is None else bool(answer)
    jump_if(stage, always or reply == jumps_on, line, clear=False)


@resumes("host")
def after_host_command(stage: Stage, answer: object, /, **arguments: object) -> None:
    """A host's own command jumps to its first line parameter when answered with true."""
    for value in arguments.values():
        if isinstance(value, LineRef):
            jump_if(stage, bool(answer), value, clear=False)
            return


@resumes("caravanmedal")
def after_caravanmedal(stage: Stage, answer: object, line: LineRef) -> None:
    jumps.branch(stage, bool(answer), lambda stage: jumps.goto(stage, line, clear=False))


@resumes("save")
def after_save(stage: Stage, answer: object) -> None:
    outcome = Word("saved" if answer is None or answer else "not_saved")
    jumps.redirect(stage, stage.tokens_of(outcome) + stage.markup("|stopskip|"), clear=True)
