"""Commands that shape what the box shows."""

from settext.markup.spec import Delivery, alias, command

_LINE = command("line", "Starts a new line, `spacing` lines down.", "spacing:float=1", when=None)
_SIZE_FORMS = (
    "only:'unpause' x:scale[across] y:scale",
    "x:scale[across] y:scale lock:word(lock|force|unlock)?",
    "both:float",
)
_SIZE = command(
    "size",
    "Scales the text. `lock` ignores later sizes until one says `force` or `unlock`.",
    *_SIZE_FORMS,
    when=None,
)
_MULTI_SIZE = _SIZE._replace(notation=("multi x:scale[across] y:scale", *_SIZE_FORMS))

LAYOUT = (
    _LINE,
    command("halfline", "Starts a new line, half a line down.", action="line", spacing=0.5),
    command("quarterline", "Starts a new line, a quarter down.", action="line", spacing=0.25),
    command("backline", "As `line`, except in single rendering.", "_:text? spacing:float=1"),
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
    ),
    command("single", "Turns single letter rendering on or off.", "on:bool?"),
    command("singlebreak", "Has the game's breaker write `line` at this limit.", "width:float"),
    command(
        "setbreak",
        "Sets the game's wrap limit, and with `true` breaks the string anew.",
        "width:nullable[wrap] again:switch=false",
    ),
    command("limit", "Sets the game's wrap limit.", "width:nullable", action="setbreak"),
)

STYLE = (
    command("color", "Colours the text, until the box is cleared.", "color:0..9"),
    command("wavy", "Turns waving on or off.", action="toggle", effect="wavy"),
    command("shaky", "Turns shaking on or off. It hides waving.", action="toggle", effect="shaky"),
    command("rainbow", "Turns cycling colours on or off.", action="toggle", effect="rainbow"),
    command("fadeletter", "Turns fading in on or off.", action="toggle", effect="fade"),
    command(
        "glitchy", "Turns flickering letters on or off; `1` flickers more.", "level:word(0|1)?"
    ),
    command("dropshadow", "Offsets a shadow; bare, it removes it.", "x:float? y:float?"),
    command("icon", "Shows a picture among the letters.", "name:id[0..] scale:float=1 _:int?"),
    command("button", "Shows the key for an action.", "action:0..9 _:int? _:text?"),
    command("stars", "Shows a row of stars.", "count:int"),
    command("mothfly", "Shows a row of scribbles.", "count:int=1 scale:float=0.35"),
)

_TAIL = command(
    "tail",
    "Names the speaker (`null` for none), who may also change animation.",
    "speaker:entity animation:label[transition]?",
)
_FOLLOWER_TAIL = _TAIL._replace(notation=("speaker:entity[follower] animation:label[transition]?",))

BOXES = (
    _TAIL,
    alias("gettail", _TAIL, "`tail`, with a number taken as a character's look.", by="look"),
    alias(
        "tailextra", _FOLLOWER_TAIL, "`tail`, with a number counting the followers.", by="follower"
    ),
    command("faketail", "Pauses as if the speaker changed."),
    command("define", "Gives a character's number a name.", "number:int name:text"),
    command("boxstyle", "Picks the frame, 0 to 7; -1 is none.", "frame:int _:int?"),
    command(
        "hide",
        "Hides the box, or shows it again. It also comes back after a speaker who is not "
        "`instant`, `faketail`, `giveitem`, `letterprompt`, regrouping followers, a battle "
        "or an arcade game.",
    ),
    command("backbox", "Puts a see-through colour behind the text.", "color:0..9=4"),
    command(
        "minibubble",
        "Has a character say something in a small bubble.",
        "text:bubble speaker:entity x:float y:float",
        "text:bubble speaker:entity y:float?",
        "text:bubble?",
        delivery=Delivery.EVENT,
    ),
    command("waitminibubble", "Waits for every bubble, or one, to close.", "index:int?"),
    command("destroyminibubble", "Closes every bubble, or one.", "index:int?"),
)

_SPEED = command("spd", "Sets the seconds per letter; -1 is 0.02.", "seconds:float")
_FORCED_WAIT = command("forcewait", "Pauses, and ends a skip.", "seconds:float")

TYPING = (
    _SPEED,
    alias("speed", _SPEED),
    command("wait", "Pauses, unless the player is skipping.", "seconds:float"),
    _FORCED_WAIT,
    alias("fwait", _FORCED_WAIT),
    command("stopskip", "Ends a skip."),
    command("noskip", "Ends a skip, and allows none until the next wait."),
)


def _insert_forms(
    subject: str, clamp: str = "'clamp'!", words: str = "true|false"
) -> tuple[str, ...]:
    return (
        f"{subject} option:{clamp} width:float scale:float=0.5",
        f"{subject} option:word({words})?",
    )


_STRING = command(
    "string",
    "Inserts a string. `clamp` narrows it if too wide; `true` has the game break lines anew.",
    *_insert_forms("slot:string"),
)
# The game's breaker replaces `sstring` and `menu`, and never looks for a width after `clamp`.
_EARLY_STRING = _STRING._replace(notation=_insert_forms("slot:string", "'clamp'"))

INSERTS = (
    _STRING,
    alias("sstring", _EARLY_STRING, "`string`, but inserted before the game breaks lines."),
    command("call", "Inserts a line, as `string` would.", *_insert_forms("line:called")),
    command(
        "menu",
        "Inserts a row of MenuText. Option 1 stutters it, 2 shouts it, 3 does both.",
        *_insert_forms("line:menuline", "'clamp'", "0|1|2|3|true|false"),
    ),
    command("getfrommap", "Inserts a line of another map.", "map_id:id[0..245] line:id[0..]"),
    command(
        "var",
        "Inserts a variable, padded if asked; with a value, sets it instead.",
        "slot:var _:'pad'! width:int fill:text=0",
        "slot:var value:value?",
    ),
    command("currency", "Inserts an amount and the word for it.", "var amount:invar", "amount:int"),
    command(
        "plural",
        "Inserts `one` if the value is 1, else `many`.",
        "value:value one:letters many:letters",
    ),
    command(
        "anstring", "Inserts the article of an item or medal.", "item:item[var3,ware] medal:int=0"
    ),
    command("area", "Inserts the name of the area."),
    command("flagvalue", "Inserts True or False.", "_:text slot:invar", "slot:flag"),
    command("getstorage", "Inserts the room left in storage."),
    command("cberrytotal", "Inserts the number of crystal berries found."),
    command("medaltotal", "Inserts the number of medals owned."),
    command("maxmedals", "Inserts the number of medals in the game."),
    command("lore", "Shows the lore book in variable 0, then goes to id 1."),
)


RICH_TEXT = (
    command("bold", "Turns bold type on or off.", action="toggle", effect="bold"),
    command("italic", "Turns italic type on or off.", action="toggle", effect="italic"),
    command("color", "Colours the text, until the box is cleared.", "color:color"),
    command(
        "ruby", "Shows text with its reading above it.", "base:base reading:reading", exact=True
    ),
    command(
        "plural",
        "Inserts the form that the language takes for the value.",
        "value:value forms:letters+",
        action="language_plural",
    ),
    command(
        "currency",
        "Inserts an amount and the language's form of the word for it.",
        "var amount:invar",
        "amount:int",
        action="language_currency",
    ),
)
