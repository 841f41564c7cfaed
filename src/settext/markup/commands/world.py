"""Commands that reach the host: as events, as holds, and as questions."""

from functools import partial
from typing import Any

from settext.core.errors import BadArgumentError
from settext.core.source import Key
from settext.markup import jumps
from settext.markup.events import Event, event_class
from settext.markup.marks import StopPoint, Wait
from settext.markup.spec import Delivery, alias, command
from settext.markup.stage import Stage
from settext.markup.values import Entity, LineRef, Word


def send(stage: Stage, /, **arguments: Any) -> Event | None:
    """Tell the host of the running command."""
    if not stage.guide.has_host:
        return None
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


def tell_host(stage: Stage, /, **arguments: Any) -> None:
    """Send the event. If the host handles it, hold; if not, go on as if it had not answered."""
    spec = stage.call.spec
    event = send(stage, **arguments)
    if spec.name in stage.setup.handles and spec.delivery is not Delivery.EVENT and stage.in_box:
        stage.stop = StopPoint(Wait.HOST, stage.token, event=event)
    else:
        spec.resume(stage, None, **arguments)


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


def event(stage: Stage, running: str | None, id: int | None) -> None:
    send(stage, running=running and running.lower(), id=id)
    after_world(stage, None, ends=running is None)


def after_question(
    stage: Stage, answer: object, line: LineRef, default: bool, jumps_on: bool, **asked: object
) -> None:
    # The game jumps whatever the answer when the question is one that it cannot ask.
    is_axis = asked.get("axis", "x") in ("x", "y", "z")
    always = str(asked.get("animation")).startswith("!") or not is_axis
    reply = default if answer is None else bool(answer)
    jumps.jump_if(stage, always or reply == jumps_on, line, clear=False)


def after_host_command(stage: Stage, answer: object, /, **arguments: object) -> None:
    """A host's own command jumps to its first line parameter when answered with true."""
    for value in arguments.values():
        if isinstance(value, LineRef):
            jumps.jump_if(stage, bool(answer), value, clear=False)
            return


def after_caravanmedal(stage: Stage, answer: object, line: LineRef) -> None:
    jumps.branch(stage, bool(answer), lambda stage: jumps.goto(stage, line, clear=False))


def after_save(stage: Stage, answer: object) -> None:
    outcome = Word("saved" if answer is None or answer else "not_saved")
    jumps.redirect(stage, stage.tokens_of(outcome) + stage.markup("|stopskip|"), clear=True)


def anim(stage: Stage, entity: Key, animation: Key) -> None:
    send(stage, entity=entity, animation=animation)
    speaker = stage.writer.look.speaker
    defined: dict[Key | None, int] = dict(stage.memory.names)
    if defined.get(entity, entity) == defined.get(speaker, speaker):
        stage.writer.set_look("expression", str(animation))


def partygame(stage: Stage) -> None:
    raise BadArgumentError("|partygame| always crashes the game: its minigame was never finished")


_event = partial(
    command, run=tell_host, resume=after_world, action="world", delivery=Delivery.EVENT
)
_hold = partial(_event, delivery=Delivery.HOLD)
_question = partial(
    command, run=tell_host, resume=after_question, action="question", delivery=Delivery.QUESTION
)
_jumps_if_not = partial(_question, default=True, jumps_on=False)

_XYZ = "x:float y:float z:float"
_MOVE = "entity:entity x:float y:nullable z:float speed:float=1 moving:int=1 stopped:int=0"

QUESTIONS = (
    _jumps_if_not(
        "checkpos",
        "Is the player at `minimum` or beyond on this axis? Jumps if not. Default: yes.",
        "axis:word(x|y|z) minimum:float line:line",
    ),
    _question(
        "checkanim",
        "Is the character in this animation? Jumps if so, and always after `!`. Default: no.",
        "entity:entity[present] animation:label[animation-number] line:line",
        default=False,
        jumps_on=True,
    ),
    _jumps_if_not("battlewon", "Was the last battle won? Jumps if not. Default: yes.", "line:line"),
    _question(
        "entityalive",
        "Is the character present? Jumps if so. Default: yes.",
        "entity:entity[number] line:line",
        default=True,
        jumps_on=True,
    ),
    _question(
        "caravanmedal",
        "Has the caravan several prize medals? Does `goto` with `keep` if so. Default: no.",
        "line:line",
        resume=after_caravanmedal,
        action="caravanmedal",
    ),
    _question(
        "save",
        "Did saving work? Clears the box and says which. Default: yes.",
        resume=after_save,
        action="save",
    ),
)

ANIM = _event(
    "anim",
    "Changes a character's animation, and the speaker's expression.",
    "entity:entity animation:label[animation]",
    run=anim,
    action="anim",
)

CHARACTERS = (
    ANIM,
    _event("updateanim", "Refreshes a character's animation.", "entity:entity[present]"),
    _event(
        "face", "Turns a character to another.", "entity:entity target:entity mutual:switch=false"
    ),
    _event("flip", "Turns a character round, or to one side.", "entity:entity flipped:bool?"),
    _event("jump", "Has a character jump.", "entity:entity velocity:float=10"),
    _event("move", "Walks a character to a point.", _MOVE),
    _event("moveahead", "Walks a character by an offset.", _MOVE),
    _hold("movewait", "Waits until a character has arrived.", "entity:entity"),
    _hold(
        "align", "Lines the party up by the caller.", "side:word hide:switch spacing:text[spacing]?"
    ),
    _event(
        "teleportparty",
        "Brings the party to the player.",
        "distance:float direction:label[direction]",
        "followers:bool=false",
    ),
    _event(
        "emoticon", "Shows a mark over a character.", "entity:entity[present] mark:-1..5 frames:int"
    ),
    _event("kill", "Removes a character.", "entity:entity[unnamed,present]"),
    _event("parent", "Makes a character the caller.", "entity:entity[number]"),
    _event("switch", "Flips a switch, or sets it.", "entity:entity[number,present] on:bool?"),
    _event(
        "alwaysactive", "Keeps a character active when far off.", "entity:entity[present] on:bool"
    ),
    _event("igcolmove", "Lets the player pass through a character.", "entity:entity"),
    _event("kinematicplayer", "Frees the player from physics.", "temporary:'temp'", "on:bool"),
    _event("lockmovement", "Keeps the player in place."),
    _event("cancelaction", "Stops the player's field action."),
    _hold(
        "addfollower",
        "Adds a follower: the caller, or one with this look.",
        "caller:'this' regroup:switch=false",
        "var look:invar",
        "look:id[0..406]",
    ),
    _hold("follow", "Has the caller follow, and regroups the party.", reveals=True),
    _event("removefollower", "Removes a follower, or all.", "look:id[0..406]?"),
    _event("overfollower", "Stops followers following, or lets them.", "on:bool?"),
    _event("fixchompy", "Puts the party's pet at the back of the line."),
    _event(
        "createitem",
        "Drops an item in the world.",
        f"kind:int item:id[drop] {_XYZ} frames:int=300",
        "kind:int item:id[drop]",
    ),
    _event(
        "particle",
        "Plays a particle effect by a character.",
        f"name:text entity:entity[present] {_XYZ}",
    ),
    _event("deathsmoke", "Puffs smoke.", "entity:entity[present]? size:float=1"),
)

_FADE = "speed:float=0.05 _:int? option:word?"

CAMERA = (
    _event(
        "camtarget", "Aims the camera at a point, a character or `null`.", _XYZ, "entity:entity"
    ),
    _event("camangle", "Turns the camera.", _XYZ),
    _event("camoffset", "Moves the camera from its target.", _XYZ),
    _event("camspeed", "Sets how fast the camera follows.", "speed:float"),
    _event("camlimit", "Sets the camera's lower bounds.", f"_:float _:float _:float {_XYZ}"),
    _event("shakecamera", "Shakes the camera.", "amount:float seconds:float stay:switch=false"),
    _event("savecamera", "Remembers the camera."),
    _event("loadcamera", "Restores the remembered camera."),
    _event("resetcamera", "Restores the map's own camera."),
    _event("removemaplimits", "Lifts the camera's bounds.", "remember:bool=false"),
    _event("resetmaplimits", "Restores the camera's bounds.", "remembered:bool=false"),
    _event("fadein", "Fades the screen to a colour; option `kill` removes the caller.", _FADE),
    _event("fadeout", "Fades the screen back.", _FADE),
    _event("transitionsort", "Sets the drawing order of the fade.", "order:int"),
)

SOUND = (
    _event(
        "sound",
        "Plays a sound.",
        "name:text channel:-1..14=-1 pitch:float=1 volume:float=1 loop:bool=false",
    ),
    _event("music", "Changes the music; `null` stops it.", "name:text fade:float=0.1"),
    _event("fademusic", "Fades the music out.", "fade:float=0.025"),
    _event(
        "bleep",
        "Sets the typing sound: by name, or that of a look or of `@` and a character.",
        "sound:text[bleep] pitch:float volume:float?",
        "voice:label[voice]",
    ),
)

_WARP = _event(
    "warp",
    "Goes to a map once the dialogue is over, and removes the closing wait.",
    f"map:item[var3,0..] {_XYZ}",
    "map:item[var3,0..]",
    ends=True,
)

SCENES = (
    _event(
        "event",
        "Starts a scripted event and removes the closing wait, or says whether one is running.",
        "running:'true|false|True|False'",
        "id:id[0..228]",
        run=event,
        action="event",
    ),
    _hold(
        "battle",
        "Fights enemies, joined by `.`.",
        "enemies:text[enemies] music:text? stage:int[-1..72]=-1",
        reveals=True,
    ),
    _hold(
        "cardbattle",
        "Plays a card battle.",
        "opponent:label[opponent] stage:int[-1..72]=-1 deck:text[deck]?",
        reveals=True,
    ),
    _hold("beegame", "Plays the flying arcade game.", reveals=True),
    _hold("dungeongame", "Plays the maze arcade game.", reveals=True),
    command("partygame", "Always crashes the game.", run=partygame),
    _hold("scorecheck", "Shows the arcade's high scores."),
    _hold("chapterintro", "Plays a chapter's title card.", "chapter:int[1..7]"),
    _hold("waitcn", "Waits for a title card to finish."),
    _hold(
        "innsleep",
        "Sleeps at an inn, and removes the closing wait.",
        f"{_XYZ} music:switch=false left:float? bottom:float? near:float? "
        "right:float? top:float? far:float?",
        "",
        ends=True,
    ),
    _WARP,
    alias("transfer", _WARP),
    _event("loadmap", "Loads a map, or this one again.", "map:id[0..245]?"),
    _event("exitgame", "Leaves the game, and removes the closing wait.", ends=True),
    _event("lock", "Takes control from the player again."),
)

_AMOUNT = ("operation:'add|sub' amount:value[var3]", "amount:value[var3]")

PROGRESS = (
    _event("heal", "Heals the party, or with `tp` only its team points.", "only:word?"),
    _event("exp", "Sets, adds or takes experience.", *_AMOUNT),
    _event("level", "Sets, raises or lowers the rank.", *_AMOUNT),
    _event(
        "addstat",
        "Adds a stat bonus.",
        "stat:value[0..4] amount:value member:value[-1..406] now:switch=false",
    ),
    _event("removestat", "Removes a stat bonus.", "index:value[0..] now:switch=false"),
    _event("discovery", "Unlocks a discovery, or all.", "everything:'all'", "id:0..255"),
    _event("addprize", "Makes a prize medal available.", "prize:0..22"),
    _event(
        "setprize",
        "Marks a prize medal as obtained.",
        "find medal:item",
        "caller:'this'",
        "var prize:0..22",
        "prize:0..22",
    ),
    _event(
        "shoppool",
        "Stocks a medal shop, or empties one or all.",
        "reset:'reset' shop:item[var3,0..1]?",
        "shop:item[var3,0..1] medal:item[var3,medal]",
    ),
    _event(
        "removebadgeshop",
        "Takes a medal out of a shop.",
        "shop:id[0..1] var medal:invar",
        "shop:id[0..1] medal:id",
    ),
    _event("rerollshops", "Shuffles what the shops display."),
    _event("showmoney", "Shows the money counter."),
    _event("hidemoney", "Hides the money counter."),
    _event("showtokens", "Shows the token counter; `null` removes it.", "option:word?"),
    _event("destroydescbox", "Closes the description window; `1` even at a shop.", "option:word?"),
    _event(
        "openpause", "Opens a pause window, and removes the closing wait.", "window:int", ends=True
    ),
)

_HIDE_SPEED = _event("hidespeed", "Sets how fast the box opens and closes.", "speed:float")

RENDERING = (
    _event("font", "Picks one of the game's fonts.", "font:int[0..5] lock:word?"),
    _event("sort", "Sets the drawing order of letters.", "order:int"),
    _event("layer", "Sets the layer of letters.", "layer:int"),
    _event("triui", "Draws letters with perspective, or stops."),
    _event("tab", "Sets the width of a tab in single rendering.", "spaces:int"),
    _event("textangle", "Tilts the text; bare, it straightens it.", _XYZ, ""),
    _event("position", "Moves the text up or down.", "y:float"),
    _HIDE_SPEED,
    alias("boxspeed", _HIDE_SPEED),
    _event("choicewave", "Marks the text as an option's label.", "option:int underline:text?"),
)
