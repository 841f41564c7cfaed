"""Lines, sizes, style and the pace of typing."""

from settext.core.source import Key
from settext.fonts.font import Sprite
from settext.layout.passage import SPRITE_LETTER, Feed
from settext.markup import jumps
from settext.markup.spec import alias, command
from settext.markup.stage import Stage
from settext.markup.tokens import Command
from settext.runtime.marks import Pause, SkipRule

_DEFAULT_PACE = 0.02
_NO_LIMIT = 99999.0
_SCRIBBLE_ICON = 146


def line(stage: Stage, spacing: float, when: str | None = None) -> None:
    stage.history.record_line(stage.call.spec.name, stage.token.text, stage.writer.style)
    if stage.setup.game.allows(when):
        stage.writer.feed(Feed(spacing), stage.token.span.pin())


def backline(stage: Stage, spacing: float) -> None:
    if not stage.writer.style.single:
        stage.writer.feed(Feed(spacing), stage.token.span.pin())


def size(
    stage: Stage,
    only: str | None,
    x: float | None,
    y: float | None,
    lock: str | None,
    both: float | None,
    when: str | None,
) -> None:
    context, memory = stage.setup.game, stage.memory
    if not context.allows(when) or (memory.size_locked and lock not in ("force", "unlock")):
        return
    if not only or (not context.paused and context.screen == "list"):
        unstated = stage.writer.style.size_y if both is None else both
        stage.writer.set_style("size_x", unstated if x is None else x)
        stage.writer.set_style("size_y", unstated if y is None else y)
    if lock in ("lock", "unlock"):
        memory.size_locked = lock == "lock"


def center(stage: Stage, reset: str | None) -> None:
    if reset is not None and stage.setup.rules.has_drawing_quirks:
        stage.writer.feed(Feed(0.0, to_top=True), stage.token.span.pin())
    stage.writer.set_style("centered", not stage.writer.style.centered)


def single(stage: Stage, on: bool | None) -> None:
    stage.writer.set_style("single", not stage.writer.style.single if on is None else on)


def singlebreak(stage: Stage, width: float) -> None:
    if stage.writer.style.single:
        jumps.break_anew(stage, _NO_LIMIT)


def setbreak(stage: Stage, width: float | None, again: bool = False) -> None:
    stage.memory.wrap_limit = width
    if again:
        jumps.break_anew(stage)


_LINE = command(
    "line", "Starts a new line, `spacing` lines down.", "spacing:float=1", run=line, when=None
)
_SIZE_FORMS = (
    "only:'unpause' x:scale[across] y:scale",
    "x:scale[across] y:scale lock:word(lock|force|unlock)?",
    "both:float",
)
_SIZE = command(
    "size",
    "Scales the text. `lock` ignores later sizes until one says `force` or `unlock`.",
    *_SIZE_FORMS,
    run=size,
    when=None,
)
_MULTI_SIZE = _SIZE._replace(notation=("multi x:scale[across] y:scale", *_SIZE_FORMS))

LAYOUT = (
    _LINE,
    command("halfline", "Starts a new line, half a line down.", run=line, spacing=0.5),
    command("quarterline", "Starts a new line, a quarter down.", run=line, spacing=0.25),
    command(
        "backline",
        "As `line`, except in single rendering.",
        "_:text? spacing:float=1",
        run=backline,
    ),
    alias("pauseline", _LINE, "`line` in the pause menu's main windows.", when="pause"),
    alias("unpauseline", _LINE, "`line` unless paused.", when="unpaused"),
    alias("shopline", _LINE, "`line` at a shop or in an item list, unless paused.", when="shop"),
    alias("libraryline", _LINE, "`line` in the library.", when="library"),
    _SIZE,
    alias("sizemulti", _SIZE),
    alias("battlesize", _MULTI_SIZE, "`size` in battle.", when="battle"),
    alias("listsize", _MULTI_SIZE, "`size` in a battle's item list.", when="battle list"),
    alias("librarysize", _SIZE, "`size` in the library.", when="library"),
    alias("mapsize", _SIZE, "`size` on the map screen.", when="map"),
    alias("questsize", _SIZE, "`size` on the quest board.", when="quests"),
    alias("pausesize", _SIZE, "`size` when paused, off the quest board.", when="paused, no board"),
    alias("unpausesize", _SIZE, "`size` unless paused or on the quest board.", when="playing"),
    command(
        "center",
        "Turns centring on or off. Under `game`, `reset` also goes back to the first line.",
        "reset:word(reset)?",
        run=center,
    ),
    command("single", "Turns single letter rendering on or off.", "on:bool?", run=single),
    command(
        "singlebreak",
        "Has the game's breaker write `line` at this limit.",
        "width:float",
        run=singlebreak,
    ),
    command(
        "setbreak",
        "Sets the game's wrap limit, and with `true` breaks the string anew.",
        "width:nullable[wrap] again:switch=false",
        run=setbreak,
    ),
    command("limit", "Sets the game's wrap limit.", "width:nullable", run=setbreak),
)


def color(stage: Stage, color: int) -> None:
    stage.writer.set_style("color", color)
    if stage.writer.style.single:  # There the game colours the whole line, also what came before.
        stage.writer.note_style(stage.token.span.pin())


def toggle(stage: Stage, effect: str) -> None:
    stage.writer.set_style(effect, not getattr(stage.writer.style, effect))


def glitchy(stage: Stage, level: str | None) -> None:
    stage.writer.set_style("glitchy", 0 if stage.writer.style.glitchy else 2 if level == "1" else 1)


def dropshadow(stage: Stage, x: float | None, y: float | None) -> None:
    stage.writer.set_style("shadow", None if x is None else (x, -x if y is None else y))


def _show(stage: Stage, sprite: Sprite, count: int = 1) -> None:
    stage.reader.charge(max(count, 0))
    if count > 0:
        stage.writer.write(SPRITE_LETTER * count, stage.token.span.pin(), sprite)


def icon(stage: Stage, name: Key, scale: float) -> None:
    _show(stage, Sprite("icon", name, scale))


def button(stage: Stage, action: int) -> None:
    _show(stage, Sprite("button", stage.setup.game.key_labels[action]))


def stars(stage: Stage, count: int) -> None:
    _show(stage, Sprite("star", scale=0.9), count)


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


STYLE = (
    command("color", "Colours the text, until the box is cleared.", "color:0..9", run=color),
    command("wavy", "Turns waving on or off.", run=toggle, effect="wavy"),
    command("shaky", "Turns shaking on or off. It hides waving.", run=toggle, effect="shaky"),
    command("rainbow", "Turns cycling colours on or off.", run=toggle, effect="rainbow"),
    command("fadeletter", "Turns fading in on or off.", run=toggle, effect="fade"),
    command(
        "glitchy",
        "Turns flickering letters on or off; `1` flickers more.",
        "level:word(0|1)?",
        run=glitchy,
    ),
    command(
        "dropshadow", "Offsets a shadow; bare, it removes it.", "x:float? y:float?", run=dropshadow
    ),
    command(
        "icon", "Shows a picture among the letters.", "name:id[0..] scale:float=1 _:int?", run=icon
    ),
    command("button", "Shows the key for an action.", "action:0..9 _:int? _:text?", run=button),
    command("stars", "Shows a row of stars.", "count:int", run=stars),
    command("mothfly", "Shows a row of scribbles.", "count:int=1 scale:float=0.35", run=mothfly),
)


RICH_STYLE = (
    command("bold", "Turns bold type on or off.", run=toggle, effect="bold"),
    command("italic", "Turns italic type on or off.", run=toggle, effect="italic"),
    command("color", "Colours the text, until the box is cleared.", "color:color", run=color),
)


def spd(stage: Stage, seconds: float) -> None:
    stage.writer.set_style(
        "seconds_per_letter", _DEFAULT_PACE if seconds == -1 else max(seconds, 0.0)
    )


def wait(stage: Stage, seconds: float, forced: bool = False) -> None:
    if seconds > 0:
        stage.writer.mark(Pause(seconds, forced))
        stage.writer.unread = False


def forcewait(stage: Stage, seconds: float) -> None:
    if not stage.setup.game.paused:
        stage.writer.mark(SkipRule.STOP_SKIP)
        wait(stage, seconds, forced=True)


def stopskip(stage: Stage) -> None:
    stage.writer.mark(SkipRule.STOP_SKIP)


def noskip(stage: Stage) -> None:
    stage.writer.mark(SkipRule.NO_SKIP)


_SPEED = command("spd", "Sets the seconds per letter; -1 is 0.02.", "seconds:float", run=spd)
_FORCED_WAIT = command("forcewait", "Pauses, and ends a skip.", "seconds:float", run=forcewait)

TYPING = (
    _SPEED,
    alias("speed", _SPEED),
    command("wait", "Pauses, unless the player is skipping.", "seconds:float", run=wait),
    _FORCED_WAIT,
    alias("fwait", _FORCED_WAIT),
    command("stopskip", "Ends a skip.", run=stopskip),
    command("noskip", "Ends a skip, and allows none until the next wait.", run=noskip),
)
