"""Lines, sizes, style and the pace of typing."""

from settext.engine.interpreter import Interpreter, handles
from settext.engine.steps import Pause, Signal
from settext.fonts.font import Sprite
from settext.layout.box import Run
from settext.layout.setting import Feed
from settext.markup.source import Key
from settext.markup.tokens import Command

_DEFAULT_PACE = 0.02
_NO_LIMIT = 99999.0
_SCRIBBLE_ICON = 146


@handles("line")
def line(run: Interpreter, spacing: float, when: str | None = None) -> None:
    # The game has noted the two short kinds on reading them, and does so again here.
    if run.call.spec.name in ("line", "halfline", "quarterline") and not run.style.single:
        run.history.record(run.token.text)
    if run.setup.context.allows(when):
        run.steps.append(Feed(run.style.size_y, spacing))


@handles("backline")
def backline(run: Interpreter, spacing: float) -> None:
    if not run.style.single:
        run.steps.append(Feed(run.style.size_y, spacing))


@handles("size")
def size(
    run: Interpreter,
    only: str | None,
    x: float | None,
    y: float | None,
    lock: str | None,
    both: float | None,
    when: str | None,
) -> None:
    context, cursor = run.setup.context, run.cursor
    if not context.allows(when) or (cursor.size_locked and lock not in ("force", "unlock")):
        return
    if not only or (not context.paused and context.screen == "list"):
        unstated = run.style.size_y if both is None else both
        run.restyle(size_x=unstated if x is None else x, size_y=unstated if y is None else y)
    if lock in ("lock", "unlock"):
        cursor.size_locked = lock == "lock"


@handles("center")
def center(run: Interpreter, reset: str | None) -> None:
    if reset is not None and run.setup.rules.has_drawing_quirks:
        run.steps.append(Feed(run.style.size_y, 0.0, to_top=True))
    run.restyle(centered=not run.style.centered)


@handles("single")
def single(run: Interpreter, on: bool | None) -> None:
    run.restyle(single=not run.style.single if on is None else on)


@handles("singlebreak")
def singlebreak(run: Interpreter, width: float) -> None:
    if run.style.single:
        run.break_anew(_NO_LIMIT)


@handles("setbreak")
def setbreak(run: Interpreter, width: float | None, again: bool = False) -> None:
    run.cursor.wrap_limit = width
    if again:
        run.break_anew()


@handles("color")
def color(run: Interpreter, color: int) -> None:
    run.restyle(color=color)
    if run.style.single and run.setup.rules.has_drawing_quirks:
        run.steps.append(Run("", run.style, run.token.span.pin()))
        run.recolors_lines = True


@handles("toggle")
def toggle(run: Interpreter, effect: str) -> None:
    run.restyle(**{effect: not getattr(run.style, effect)})


@handles("glitchy")
def glitchy(run: Interpreter, level: str | None) -> None:
    run.restyle(glitchy=0 if run.style.glitchy else 2 if level == "1" else 1)


@handles("dropshadow")
def dropshadow(run: Interpreter, x: float | None, y: float | None) -> None:
    run.restyle(shadow=None if x is None else (x, -x if y is None else y))


@handles("icon")
def icon(run: Interpreter, name: Key, scale: float) -> None:
    run.show(Sprite("icon", name, scale))


@handles("button")
def button(run: Interpreter, action: int) -> None:
    run.show(Sprite("button", run.setup.context.key_labels[action]))


@handles("stars")
def stars(run: Interpreter, count: int) -> None:
    run.show(Sprite("star", scale=0.9), count)


@handles("mothfly")
def mothfly(run: Interpreter, count: int, scale: float) -> None:
    scribble = f"|icon,{_SCRIBBLE_ICON},{scale}|"
    run.afford(count * len(scribble))
    is_padded = count > 0 and run.setup.rules.has_drawing_quirks and _box_has_barely_begun(run)
    first = [scribble + "  ", scribble + " "][:count] if is_padded else []
    run.insert(run.markup("".join(first) + scribble * (count - len(first))))


def _box_has_barely_begun(run: Interpreter) -> bool:
    """Whether fewer than two letters, spaces and icons stand since the line began or cleared."""
    drawn = 0
    for token in reversed(run.cursor.passed):
        if not isinstance(token, Command):
            drawn += len(token.text) - token.text.count("\n")
        elif (name := token.name.strip().lower()) in ("next", "blank"):
            break
        else:
            drawn += name == "icon"
        if drawn >= 2:
            return False
    return True


@handles("spd")
def speed(run: Interpreter, seconds: float) -> None:
    run.restyle(seconds_per_letter=_DEFAULT_PACE if seconds == -1 else max(seconds, 0.0))


@handles("wait")
def wait(run: Interpreter, seconds: float, forced: bool = False) -> None:
    if seconds > 0:
        run.steps.append(Pause(seconds, forced))
        run.cursor.unread = False


@handles("forcewait")
def forcewait(run: Interpreter, seconds: float) -> None:
    if not run.setup.context.paused:
        run.steps.append(Signal.STOP_SKIP)
        wait(run, seconds, forced=True)


@handles("stopskip")
def stopskip(run: Interpreter) -> None:
    run.steps.append(Signal.STOP_SKIP)


@handles("noskip")
def noskip(run: Interpreter) -> None:
    run.steps.append(Signal.NO_SKIP)
