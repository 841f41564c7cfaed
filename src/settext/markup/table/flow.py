"""Commands that decide what comes next."""

from settext.markup.spec import alias, command

_SPEAKER = "speaker:entity? animation:label[transition]?"

FLOW = (
    command("next", "Waits for the player, then does `blank`.", _SPEAKER),
    command("blank", "Clears the box and its colour; with a speaker, does `tail` too.", _SPEAKER),
    command("break", "Waits for the player and keeps the box."),
    command("breakend", "Does `break`, `destroyminibubble` and `end`."),
    command("end", "Removes the closing wait."),
    command("breakflag", "Removes the closing wait if the flag is false.", "slot:flag"),
    command(
        "goto",
        "Goes on with another line, in a cleared box unless `keep`, and with commands after it.",
        "random lines:line+",
        "line:line keep:'keep'",
        "line:line then:command+",
        "line:line",
    ),
    command("common", "Goes on with a common line, in a cleared box.", "line:commonline"),
    command("halt", "Holds a bubble open. Anywhere else it hangs the game."),
    command("lockbacktrack", "Forbids going back for the rest of the dialogue."),
    command("ignorenext", "Passes over the next commands.", "count:int"),
    command("testdiag", "From here on, runs only the commands of the game's test mode."),
    command("questbreak", "Ends the string, except on the quest board.", "_:bool"),
)

_CHECK_TRUE = command(
    "checktrue",
    "Jumps if every flag is true or, with `var`, if the variable differs from the value.",
    "var actual:idvar value:id line:line",
    "flags:flags line:line",
    wanted=True,
)

CHECKS = (
    _CHECK_TRUE,
    alias("checkflag", _CHECK_TRUE, "`checktrue`, but jumps if every flag is false.", wanted=False),
    command(
        "checkvar",
        "Clears and jumps if the variable equals the value; "
        "`atleast`: if it is less; `moreand`: if it is not less.",
        "test:'atleast|moreand' actual:invar value:value[var3] line:line",
        "actual:idvar value:id line:line",
    ),
    command(
        "checkmoney",
        "Clears and jumps if the money is less than the amount.",
        "var amount:invar line:line",
        "amount:int line:line",
    ),
    command(
        "checkinvqtd",
        "Clears and jumps if the bag (0) or storage (2) is full, "
        "has that many items or more or, for 0, is empty.",
        "bag:0..2 full line:line",
        "bag:0..2 count:int line:line",
    ),
    command(
        "checkregional",
        "Clears and jumps if the regional flag has this value.",
        "slot:regional line:line value:bool=false",
    ),
    command("checkmapflag", "Jumps if the map flag is true.", "slot:mapflag line:line"),
    command(
        "checksum",
        "Does `goto` if the two values add up to more than the limit.",
        "first:value second:value limit:value line:line",
    ),
    command("checkallquests", "Jumps if 60 quests or more are completed.", "line:line"),
    command("checkminibubble", "Jumps if a bubble is open.", "line:line"),
    command(
        "termacadecheck",
        "Does `goto`: to `beaten` if variable 28 is over 9500 and variable 29 over 4500.",
        "line:line beaten:line",
    ),
)

PROMPTS = (
    command("prompt", "Offers options, each of which leads to a line.", "options:options"),
    command(
        "numberprompt",
        "Asks for a number and puts it in a variable.",
        "slot:var length:int line:line cancel:line",
    ),
    command(
        "letterprompt",
        "Has the player edit a string.",
        "slot:string line:line caption:caption length:int",
    ),
    command(
        "pickitem",
        "Offers a list; the pick goes to a variable and its name to string 0.",
        "listing:int slot:var _:bool sell:bool line:line cancel:line _:int?",
        "listing:int line:line cancel:line",
    ),
    command("questprompt", "Has the first option of later prompts take the quest in variable 0."),
    command("optiontovar", "Puts the number of the last option taken in a variable.", "slot:var=0"),
)

INERT = tuple(
    command(name, "Accepted, and does nothing in a dialogue.", action="nothing")
    for name in (
        "buffer", "checkitem", "getitem", "leafin", "leafout", "librarybreak", "name", "openboard",
    )
)  # fmt: skip
