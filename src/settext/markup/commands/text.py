"""Lines, sizes, style and the pace of typing."""

from settext.core.source import Key
from settext.fonts.font import Sprite
from settext.layout.passage import SPRITE_LETTER, Feed
from settext.markup import jumps
from settext.markup.marks import Pause, SkipRule
from settext.markup.spec import Category, Group
from settext.markup.stage import Stage
from settext.markup.tokens import CommandToken, command_name

LAYOUT, STYLE, RICH_STYLE = (Group(Category.STYLE) for _ in range(3))
TYPING = Group(Category.STAGING)

_DEFAULT_PACE = 0.02
_NO_LIMIT = 99999.0
_SCRIBBLE_ICON = 146
_SIZE_FORMS = (
    "only:'unpause' x:scale[across] y:scale",
    "x:scale[across] y:scale lock:word(lock|force|unlock)?",
    "both:float",
)
_MULTI_FORMS = ("multi x:scale[across] y:scale", *_SIZE_FORMS)


@LAYOUT.command("spacing:float=1", when=None)
def line(stage: Stage, spacing: float, when: str | None = None) -> None:
    """Starts a new line, `spacing` lines down."""
    stage.history.record_line(stage.call.spec.name, stage.token.text, stage.writer.style)
    if stage.setup.game.allows(when):
        stage.writer.feed(Feed(spacing), stage.token.span.pin())


LAYOUT.add("halfline", "Starts a new line, half a line down.", run=line, spacing=0.5)
LAYOUT.add("quarterline", "Starts a new line, a quarter down.", run=line, spacing=0.25)


@LAYOUT.command("_:text? spacing:float=1")
def backline(stage: Stage, spacing: float) -> None:
    """As `line`, except in single rendering."""
    if not stage.writer.style.single:
        stage.writer.feed(Feed(spacing), stage.token.span.pin())


LAYOUT.alias("pauseline", "line", "`line` in the pause menu's main windows.", when="pause")
LAYOUT.alias("unpauseline", "line", "`line` unless paused.", when="unpaused")
LAYOUT.alias("shopline", "line", "`line` at a shop or in an item list, unless paused.", when="shop")
LAYOUT.alias("libraryline", "line", "`line` in the library.", when="library")


@LAYOUT.command(*_SIZE_FORMS, when=None)
def size(
    stage: Stage,
    only: str | None,
    x: float | None,
    y: float | None,
    lock: str | None,
    both: float | None,
    when: str | None,
) -> None:
    """Scales the text. `lock` ignores later sizes until one says `force` or `unlock`."""
    context, memory = stage.setup.game, stage.memory
    if not context.allows(when) or (memory.size_locked and lock not in ("force", "unlock")):
        return
    if not only or (not context.paused and context.screen == "list"):
        unstated = stage.writer.style.size_y if both is None else both
        stage.writer.set_style("size_x", unstated if x is None else x)
        stage.writer.set_style("size_y", unstated if y is None else y)
    if lock in ("lock", "unlock"):
        memory.size_locked = lock == "lock"


LAYOUT.alias("sizemulti", "size")
LAYOUT.alias("battlesize", "size", "`size` in battle.", *_MULTI_FORMS, when="battle")
LAYOUT.alias(
    "listsize", "size", "`size` in a battle's item list.", *_MULTI_FORMS, when="battle list"
)
LAYOUT.alias("librarysize", "size", "`size` in the library.", when="library")
LAYOUT.alias("mapsize", "size", "`size` on the map screen.", when="map")
LAYOUT.alias("questsize", "size", "`size` on the quest board.", when="quests")
LAYOUT.alias(
    "pausesize", "size", "`size` when paused, off the quest board.", when="paused, no board"
)
LAYOUT.alias("unpausesize", "size", "`size` unless paused or on the quest board.", when="playing")


@LAYOUT.command("reset:word(reset)?")
def center(stage: Stage, reset: str | None) -> None:
    """Turns centring on or off. Under `game`, `reset` also goes back to the first line."""
    if reset is not None and stage.setup.rules.has_drawing_quirks:
        stage.writer.feed(Feed(0.0, to_top=True), stage.token.span.pin())
    stage.writer.set_style("centered", not stage.writer.style.centered)


@LAYOUT.command("on:bool?")
def single(stage: Stage, on: bool | None) -> None:
    """Turns single letter rendering on or off."""
    stage.writer.set_style("single", not stage.writer.style.single if on is None else on)


@LAYOUT.command("width:float")
def singlebreak(stage: Stage, width: float) -> None:
    """Has the game's breaker write `line` at this limit."""
    if stage.writer.style.single:
        jumps.break_anew(stage, _NO_LIMIT)


@LAYOUT.command("width:nullable[wrap] again:switch=false")
def setbreak(stage: Stage, width: float | None, again: bool = False) -> None:
    """Sets the game's wrap limit, and with `true` breaks the string anew."""
    stage.memory.wrap_limit = width
    if again:
        jumps.break_anew(stage)


LAYOUT.add("limit", "Sets the game's wrap limit.", "width:nullable", run=setbreak)


@STYLE.command("color:0..9")
def color(stage: Stage, color: int) -> None:
    """Colours the text, until the box is cleared."""
    stage.writer.set_style("color", color)
    if stage.writer.style.single:  # There the game colours the whole line, also what came before.
        stage.writer.note_style(stage.token.span.pin())


def toggle(stage: Stage, effect: str) -> None:
    stage.writer.set_style(effect, not getattr(stage.writer.style, effect))


STYLE.add("wavy", "Turns waving on or off.", run=toggle, effect="wavy")
STYLE.add("shaky", "Turns shaking on or off. It hides waving.", run=toggle, effect="shaky")
STYLE.add("rainbow", "Turns cycling colours on or off.", run=toggle, effect="rainbow")
STYLE.add("fadeletter", "Turns fading in on or off.", run=toggle, effect="fade")
RICH_STYLE.add("bold", "Turns bold type on or off.", run=toggle, effect="bold")
RICH_STYLE.add("italic", "Turns italic type on or off.", run=toggle, effect="italic")
RICH_STYLE.add("underline", "Turns underlining on or off.", run=toggle, effect="underline")
RICH_STYLE.add("strike", "Turns striking through on or off.", run=toggle, effect="strike")
RICH_STYLE.add("color", "Colours the text, until the box is cleared.", "color:color", run=color)


@STYLE.command("level:word(0|1)?")
def glitchy(stage: Stage, level: str | None) -> None:
    """Turns flickering letters on or off; `1` flickers more."""
    stage.writer.set_style("glitchy", 0 if stage.writer.style.glitchy else 2 if level == "1" else 1)


@STYLE.command("x:float? y:float?")
def dropshadow(stage: Stage, x: float | None, y: float | None) -> None:
    """Offsets a shadow; bare, it removes it."""
    stage.writer.set_style("shadow", None if x is None else (x, -x if y is None else y))


def _show(stage: Stage, sprite: Sprite, count: int = 1) -> None:
    stage.reader.charge(max(count, 0))
    if count > 0:
        stage.writer.write(SPRITE_LETTER * count, stage.token.span.pin(), sprite)


@STYLE.command("name:id[0..] scale:float=1 _:int?", category=Category.PICTURE)
def icon(stage: Stage, name: Key, scale: float) -> None:
    """Shows a picture among the letters."""
    _show(stage, Sprite("icon", name, scale))


@STYLE.command("action:0..9 _:int? _:text?", category=Category.PICTURE)
def button(stage: Stage, action: int | str) -> None:
    """Shows the key for an action."""
    setup = stage.setup
    label = setup.key_caps[action] if isinstance(action, str) else setup.game.key_labels[action]
    _show(stage, Sprite("button", label))


RICH_STYLE.add(
    "button",
    "Shows the key for an action.",
    "action:action _:int? _:text?",
    run=button,
    category=Category.PICTURE,
)


@STYLE.command("count:int", category=Category.PICTURE)
def stars(stage: Stage, count: int) -> None:
    """Shows a row of stars."""
    _show(stage, Sprite("star", scale=0.9), count)


@STYLE.command("count:int=1 scale:float=0.35", category=Category.PICTURE)
def mothfly(stage: Stage, count: int, scale: float) -> None:
    """Shows a row of scribbles."""
    scribble = f"|icon,{_SCRIBBLE_ICON},{scale}|"
    stage.reader.check_room(count * len(scribble))
    is_padded = count > 0 and stage.setup.rules.has_drawing_quirks and _box_has_barely_begun(stage)
    first = [scribble + "  ", scribble + " "][:count] if is_padded else []
    jumps.insert(stage, stage.markup("".join(first) + scribble * (count - len(first))))


def _box_has_barely_begun(stage: Stage) -> bool:
    """Whether fewer than two letters, spaces and icons stand since the line began or cleared."""
    drawn = 0
    for token in stage.reader.passed_backwards():
        if not isinstance(token, CommandToken):
            drawn += len(token.text) - token.text.count("\n")
        elif (name := command_name(token.text)) in ("next", "blank"):
            break
        else:
            drawn += name == "icon"
        if drawn >= 2:
            return False
    return True


@TYPING.command("seconds:float")
def spd(stage: Stage, seconds: float) -> None:
    """Sets the seconds per letter; -1 is 0.02."""
    stage.writer.set_style(
        "seconds_per_letter", _DEFAULT_PACE if seconds == -1 else max(seconds, 0.0)
    )


TYPING.alias("speed", "spd")


@TYPING.command("seconds:float")
def wait(stage: Stage, seconds: float, forced: bool = False) -> None:
    """Pauses, unless the player is skipping."""
    if seconds > 0:
        stage.writer.mark(Pause(seconds, forced))
        stage.writer.unread = False


@TYPING.command("seconds:float")
def forcewait(stage: Stage, seconds: float) -> None:
    """Pauses, and ends a skip."""
    if not stage.setup.game.paused:
        stage.writer.mark(SkipRule.STOP_SKIP)
        wait(stage, seconds, forced=True)


TYPING.alias("fwait", "forcewait")


@TYPING.command()
def stopskip(stage: Stage) -> None:
    """Ends a skip."""
    stage.writer.mark(SkipRule.STOP_SKIP)


@TYPING.command()
def noskip(stage: Stage) -> None:
    """Ends a skip, and allows none until the next wait."""
    stage.writer.mark(SkipRule.NO_SKIP)
