"""Commands that change `State`."""

from settext.markup.spec import Delivery, command

SLOTS = (
    command(
        "flag",
        "Sets a flag.",
        "_:text slot:invar value:bool",
        "slot:flag value:bool",
        action="setflag",
        bank="flags",
    ),
    command(
        "mapflag",
        "Sets a map flag.",
        "_:text slot:invar value:bool",
        "slot:mapflag value:bool",
        action="setflag",
        bank="map_flags",
    ),
    command(
        "regionalflag",
        "Sets a regional flag.",
        "slot:regional value:bool",
        action="setflag",
        bank="regional_flags",
    ),
    command("resetregion", "Makes every regional flag false."),
    command(
        "setvar",
        "Sets a variable, or adds to it, or subtracts from it.",
        "operation:'add|sub' slot:var var value:invar",
        "operation:'add|sub' slot:var value:int",
        "slot:var value:int",
    ),
    command("copyvar", "Sets a variable.", "value:int slot:var", action="setvar"),
    command(
        "addvar",
        "Adds to a variable, or does `-`, `*` or `/` with it.",
        "slot:var value:value operation:word(+|-|*|/)?",
    ),
    command("clonestring", "Copies a string.", "source:string target:string"),
    command(
        "money",
        "Adds money, or with `-` takes it. Under `game` it stays within 0 and 999.",
        "var sign:'-|+'[minus] amount:invar",
        "var amount:invar",
        "amount:int",
    ),
)

BELONGINGS = (
    command(
        "additem",
        "Puts an item in the bag (0), with the key items (1) or in storage (2). "
        "Bare, it is for a multi-selection, which settext does not play.",
        "bag:0..2 var item:idvar",
        "bag:0..2 item:id",
        "",
    ),
    command(
        "additemtoss",
        "Gives an item (0), key item (1) or medal (2) and ends; a full bag asks what to drop.",
        "kind:0..3 var item:idvar",
        "kind:0..3 item:id",
    ),
    command(
        "giveitem",
        "Presents money (-1), an item (0), a key item (1), a medal (2) or a crystal berry (3), "
        "then clears and jumps. With a full bag it does nothing.",
        "everything:'all'",
        "kind:-1..3 var item:idvar line:line entity:entity[number]=-1",
        "kind:-1..3 item:id[gift] line:line entity:entity[number]=-1",
        delivery=Delivery.HOLD,
    ),
    command(
        "removeitem",
        "Takes an item from the bag (0), key items (1), storage (2) or medals (3), by its id. "
        "Bare, it is for a multi-selection, which settext does not play.",
        "bag:0..3 var item:idvar",
        "bag:0..3 item:id",
        "",
    ),
    command(
        "removeitemat",
        "Takes the item at a position, by default the one last picked.",
        "bag:0..2 opt",
        "bag:0..2 index:value[0..,no-money]?",
    ),
    command(
        "itemname",
        "Puts the name of an item, or with `1` a medal, in a string.",
        "item:item[ware] slot:string=0 medal:word(0|1)?",
    ),
    command(
        "itemvalue",
        "Puts the price of an item, or with `1` a medal, in a variable.",
        "item:item[ware] slot:var=0 medal:word(0|1)?",
    ),
    command("addboard", "Opens a quest.", "quest:label[quest-name]", action="addquest", board=0),
    command(
        "addquest",
        "Makes a quest open (0), taken (1) or completed (2).",
        "quest:id[quest] board:0..2=0",
    ),
    command(
        "activateselectedquest",
        "Takes a quest, by default from variable 0.",
        "quest:item[quest]=v0",
    ),
    command("completequest", "Completes a quest, and counts it in variable 47.", "quest:id[quest]"),
    command("takeopenquests", "Takes every open quest but the bounties."),
    command("librarybook", "Counts a lore book in variable 15.", delivery=Delivery.EVENT),
)
