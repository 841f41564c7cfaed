"""Lines, sizes, style and the pace of typing."""

from settext.core.source import Key
from settext.fonts.font import Sprite
from settext.layout.passage import SPRITE_LETTER, Feed
from settext.markup import jumps
from settext.markup.interpreter import handles
from settext.markup.stage import Stage
from settext.markup.tokens import Command
from settext.runtime.marks import Pause, Signal

_DEFAULT_PACE = 0.02
_NO_LIMIT = 99999.0
_SCRIBBLE_ICON = 146


@handles("line")
def line(stage: Stage, spacing: float, when: str | None = None) -> None:
    # The game has noted the two short kinds on reading them, and does so again here.
    if (
        stage.call.spec.name in ("line", "halfline", "quarterline")
        and not stage.writer.style.single
    ):
        stage.history.record(stage.token.text)
    if stage.setup.context.allows(when):
        stage.writer.feed(Feed(spacing), stage.token.span.pin())


@handles("backline")
def backline(stage: Stage, spacing: float) -> None:
    if not stage.writer.style.single:
        stage.writer.feed(Feed(spacing), stage.token.span.pin())


@handles("size")
def size(
    stage: Stage,
    only: str | None,
    x: float | None,
    y: float | None,
    lock: str | None,
    both: float | None,
    when: str | None,
) -> None:
    context, memory = stage.setup.context, stage.memory
    if not context.allows(when) or (memory.size_locked and lock not in ("force", "unlock")):
        return
    if not only or (not context.paused and context.screen == "list"):
        unstated = stage.writer.style.size_y if both is None else both
        stage.writer.set_style("size_x", unstated if x is None else x)
        stage.writer.set_style("size_y", unstated if y is None else y)
    if lock in ("lock", "unlock"):
        memory.size_locked = lock == "lock"


@handles("center")
def center(stage: Stage, reset: str | None) -> None:
    if reset is not None and stage.setup.rules.has_drawing_quirks:
        stage.writer.feed(Feed(0.0, to_top=True), stage.token.span.pin())
    stage.writer.set_style("centered", not stage.writer.style.centered)


@handles("single")
def single(stage: Stage, on: bool | None) -> None:
    stage.writer.set_style("single", not stage.writer.style.single if on is None else on)


@handles("singlebreak")
def singlebreak(stage: Stage, width: float) -> None:
    if stage.writer.style.single:
        jumps.break_anew(stage, _NO_LIMIT)


@handles("setbreak")
def setbreak(stage: Stage, width: float | None, again: bool = False) -> None:
    stage.memory.wrap_limit = width
    if again:
        jumps.break_anew(stage)


@handles("color")
def color(stage: Stage, color: int) -> None:
    stage.writer.set_style("color", color)
    if stage.writer.style.single:  # There the game colours the whole line, also what came before.
        stage.writer.note_style(stage.token.span.pin())


@handles("toggle")
def toggle(stage: Stage, effect: str) -> None:
    stage.writer.set_style(effect, not getattr(stage.writer.style, effect))


@handles("glitchy")
def glitchy(stage: Stage, level: str | None) -> None:
    stage.writer.set_style("glitchy", 0 if stage.writer.style.glitchy else 2 if level == "1" else 1)


@handles("dropshadow")
def dropshadow(stage: Stage, x: float | None, y: float | None) -> None:
    stage.writer.set_style("shadow", None if x is None else (x, -x if y is None else y))


def _show(stage: Stage, sprite: Sprite, count: int = 1) -> None:
    stage.reader.charge(max(count, 0))
    if count > 0:
        stage.writer.write(SPRITE_LETTER * count, stage.token.span.pin(), sprite)


@handles("icon")
def icon(stage: Stage, name: Key, scale: float) -> None:
    _show(stage, Sprite("icon", name, scale))


@handles("button")
def button(stage: Stage, action: int) -> None:
    _show(stage, Sprite("button", stage.setup.context.key_labels[action]))


@handles("stars")
def stars(stage: Stage, count: int) -> None:
    _show(stage, Sprite("star", scale=0.9), count)


@handles("mothfly")
def mothfly(stage: Stage, count: int, scale: float) -> None:
    scribble = f"|icon,{_SCRIBBLE_ICON},{scale}|"
    stage.reader.check_room(count * len(scribble))
    is_padded = count > 0 and stage.setup.rules.has_drawing_quirks and _box_has_barely_begun(stage)
    first = [scribble + "  ", scribble + " "][:count] if is_padded else []
    jumps.insert(stage, stage.markup("".join(first) + scribble * (count - len(first))))


def _box_has_barely_begun(stage: Stage) -> bool:
    """Whether fewer than two letters, spaces and icons stand since the line began or cleared."""
    drawn = 0
    for token in stage.reader.passed_backwards():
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
def speed(stage: Stage, seconds: float) -> None:
    stage.writer.set_style(
        "seconds_per_letter", _DEFAULT_PACE if seconds == -1 else max(seconds, 0.0)
    )


@handles("wait")
def wait(stage: Stage, seconds: float, forced: bool = False) -> None:
    if seconds > 0:
        stage.writer.mark(Pause(seconds, forced))
        stage.writer.unread = False


@handles("forcewait")
def forcewait(stage: Stage, seconds: float) -> None:
    if not stage.setup.context.paused:
        stage.writer.mark(Signal.STOP_SKIP)
        wait(stage, seconds, forced=True)


@handles("stopskip")
def stopskip(stage: Stage) -> None:
    stage.writer.mark(Signal.STOP_SKIP)


@handles("noskip")
def noskip(stage: Stage) -> None:
    stage.writer.mark(Signal.NO_SKIP)
