"""Speakers, the frame, and bubbles."""

from settext.commands.events import event_class
from settext.commands.table import COMMANDS
from settext.commands.values import LineRef, Nested, Role
from settext.engine.handlers.world import send
from settext.engine.interpreter import Interpreter, handles
from settext.engine.steps import Bubble, CloseBubbles, Pause
from settext.layout.box import Look
from settext.markup.errors import BadArgumentError, RunawayError
from settext.markup.source import Key

_PARTY_BY_LOOK: dict[Key, Key] = {0: -4, 1: -5, 2: -6}
_FIRST_FOLLOWER = 1000
_FRAMES = range(-1, 8)
_BUBBLE_LINGERS = 1.5
_SECONDS_PER_BUBBLE_LETTER = 1 / 60


@handles("tail")
def tail(run: Interpreter, speaker: Key, animation: Key | None, by: str | None = None) -> None:
    if isinstance(speaker, int) and by == "look":
        speaker = _PARTY_BY_LOOK.get(speaker, f"look {speaker}")
    elif isinstance(speaker, int) and by == "follower":
        speaker += _FIRST_FOLLOWER
    run.history.wipe(run.style, "a named speaker")
    run.dress(speaker=None if speaker == "null" else speaker)
    if animation != "instant":
        run.reveal()
    if animation not in (None, "instant"):
        if speaker == "null":
            raise BadArgumentError("nobody (null) cannot be given an animation; use instant")
        entity = run.cursor.names.get(speaker, speaker)
        run.steps.append(event_class(COMMANDS["anim"])(entity, animation))  # type: ignore[call-arg]


@handles("faketail")
def faketail(run: Interpreter) -> None:
    run.steps.append(Pause(0.3, forced=True))
    run.reveal()


@handles("define")
def define(run: Interpreter, number: int, name: str) -> None:
    run.cursor.names[name.strip()] = number


@handles("boxstyle")
def boxstyle(run: Interpreter, frame: int) -> None:
    if frame in _FRAMES:
        run.dress(frame=frame, speaker=None if frame == -1 else run.cursor.look.speaker)


@handles("hide")
def hide(run: Interpreter) -> None:
    run.dress(hidden=not run.cursor.look.hidden)


@handles("backbox")
def backbox(run: Interpreter, color: int) -> None:
    run.dress(backdrop=color)


@handles("minibubble")
def minibubble(
    run: Interpreter,
    text: LineRef | Nested | None,
    speaker: Key | None,
    x: float | None,
    y: float | None,
) -> None:
    if text is None:
        return
    if speaker is None:
        raise BadArgumentError("a minibubble needs a speaker after its text")
    inner = run.aside(run.tokens_of(text), Role.BUBBLE)
    pages, seconds = [], 0.0
    for box, paused in inner.finished_boxes():
        seconds += len(box.text) * _SECONDS_PER_BUBBLE_LETTER + (paused or _BUBBLE_LINGERS)
        pages.append((box._replace(look=Look(speaker)), seconds))
    cursor, held = run.cursor, inner.cursor.skips_closing_wait
    stays = None if held else seconds + _BUBBLE_LINGERS * bool(paused)
    run.steps.append(Bubble(pages[-1][0], cursor.bubbles_shown, stays, x, y, tuple(pages[:-1])))
    cursor.open_bubbles[cursor.bubbles_shown] = held
    cursor.bubbles_shown += 1
    send(run, text="\n".join(box.text for box, _ in pages), speaker=speaker, x=x, y=y)


@handles("waitminibubble")
def waitminibubble(run: Interpreter, index: int | None) -> None:
    shown = run.cursor.bubbles_shown
    if run.setup.rules.dialect.has_game_limits and index is not None and not 0 <= index < shown:
        raise BadArgumentError(
            f"there is no bubble {index} to wait for: they count from 0, and {shown} came before"
        )
    numbers = _bubbles_meant(run, index)
    if any(run.cursor.open_bubbles.pop(number) for number in numbers):
        raise RunawayError("this waits for a bubble that |halt| holds open, so it waits for ever")
    if numbers:
        run.steps.append(CloseBubbles(numbers, wait=True))
        run.cursor.unread = False


@handles("destroyminibubble")
def destroyminibubble(run: Interpreter, index: int | None) -> None:
    numbers = _bubbles_meant(run, index)
    for number in numbers:
        del run.cursor.open_bubbles[number]
    run.steps.append(CloseBubbles(numbers))


def _bubbles_meant(run: Interpreter, index: int | None) -> tuple[int, ...]:
    open_bubbles = run.cursor.open_bubbles
    if index is None:
        return tuple(open_bubbles)
    return (index,) if index in open_bubbles else ()
