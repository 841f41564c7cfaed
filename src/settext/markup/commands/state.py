"""Flags, variables, strings, money, items, medals and quests."""

from settext.bugfables.limits import GAME_SLOTS
from settext.bugfables.names import LORE_BOOKS_VAR, word
from settext.core.errors import BadArgumentError
from settext.core.source import Key, Markup, new_tuple
from settext.core.state import COMPLETED, OPEN, TAKEN, Change
from settext.markup import jumps
from settext.markup.commands.world import send, tell_host
from settext.markup.spec import Delivery, Group
from settext.markup.stage import Stage
from settext.markup.tokens import Token
from settext.markup.values import LineRef, Word
from settext.script.script import COMMON

SLOTS, BELONGINGS = Group(), Group()

_SLOT_COUNTS = {"flags": GAME_SLOTS["flag"], "map_flags": GAME_SLOTS["mapflag"]}


def checked_slot(stage: Stage, bank: str, slot: Key) -> Key:
    """Return a slot that may have come from a variable, which binding could not check."""
    count = _SLOT_COUNTS.get(bank)
    if count and stage.setup.rules.dialect.has_game_limits and slot not in range(count):
        raise BadArgumentError(f"the variable holds {slot}, and the flags are 0 to {count - 1}")
    return slot


def set_variable(stage: Stage, slot: Key, number: int) -> None:
    dialect = stage.setup.rules.dialect
    half = 1 << dialect.integer_bits - 1
    if not dialect.integers_wrap and not dialect.holds(number):
        raise BadArgumentError(f"variable {slot} no longer fits in {dialect.integer_bits} bits")
    stage.set("vars", slot, (number + half) % (2 * half) - half)


def add_to_variable(stage: Stage, slot: Key, amount: int) -> None:
    total = stage.number_in(slot) + amount
    if stage.setup.rules.dialect.holds(total):
        stage.change(new_tuple(Change, ("add", "vars", slot, amount)))
    else:
        set_variable(stage, slot, total)


def add_money(stage: Stage, amount: int) -> None:
    stage.change(Change("add money", "money", stage.setup.rules.most_money, amount))


def setflag(stage: Stage, slot: Key, value: bool, bank: str) -> None:
    stage.set(bank, checked_slot(stage, bank, slot), value)


_IN_VARIABLE = "_:text slot:invar value:bool"
SLOTS.add("flag", "Sets a flag.", _IN_VARIABLE, "slot:flag value:bool", run=setflag, bank="flags")
SLOTS.alias(
    "mapflag", "flag", "Sets a map flag.", _IN_VARIABLE, "slot:mapflag value:bool", bank="map_flags"
)
SLOTS.alias(
    "regionalflag",
    "flag",
    "Sets a regional flag.",
    "slot:regional value:bool",
    bank="regional_flags",
)


@SLOTS.command()
def resetregion(stage: Stage) -> None:
    """Makes every regional flag false."""
    stage.reader.charge(len(stage.state.regional_flags))
    for slot in [slot for slot, value in stage.state.regional_flags.items() if value]:
        stage.set("regional_flags", slot, False)


@SLOTS.command(
    "operation:'add|sub' slot:var var value:invar",
    "operation:'add|sub' slot:var value:int",
    "slot:var value:int",
)
def setvar(stage: Stage, slot: Key, value: int, operation: str | None = None) -> None:
    """Sets a variable, or adds to it, or subtracts from it."""
    if operation:
        add_to_variable(stage, slot, -value if operation == "sub" else value)
    else:
        set_variable(stage, slot, value)


SLOTS.add("copyvar", "Sets a variable.", "value:int slot:var", run=setvar)


@SLOTS.command("slot:var value:value operation:word(+|-|*|/)?")
def addvar(stage: Stage, slot: Key, value: int, operation: str | None) -> None:
    """Adds to a variable, or does `-`, `*` or `/` with it."""
    current = stage.number_in(slot)
    if operation == "*":
        set_variable(stage, slot, current * value)
    elif operation == "/":
        if value == 0:
            raise BadArgumentError(f"variable {slot} cannot be divided by 0")
        sign = 1 if (current < 0) == (value < 0) else -1
        set_variable(stage, slot, sign * (abs(current) // abs(value)))
    else:
        add_to_variable(stage, slot, -value if operation == "-" else value)


@SLOTS.command("source:string target:string")
def clonestring(stage: Stage, source: Key, target: Key) -> None:
    """Copies a string."""
    stage.set("strings", target, stage.state.strings.get(source, ""))


@SLOTS.command("var sign:'-|+'[minus] amount:invar", "var amount:invar", "amount:int")
def money(stage: Stage, sign: str | None, amount: int) -> None:
    """Adds money, or with `-` takes it. Under `game` it stays within 0 and 999."""
    add_money(stage, -amount if sign and sign.strip() == "-" else amount)


BAGS = ("items", "key_items", "storage", "medals")

_MONEY, _ITEM, _KEY_ITEM, _MEDAL, _CRYSTAL_BERRY = range(-1, 4)
_GIFT_BAGS = {_ITEM: "items", _KEY_ITEM: "key_items", _MEDAL: "medals"}
_BOUNTIES = (8, 9, 10, 21, 23)

# Slots that the game reserves.
_PRICE_VAR, _CRYSTAL_BERRIES_VAR, _QUESTS_DONE_VAR = 10, 14, 47
_QUESTS_SEEN_FLAG, _MEDAL_TUTORIAL_FLAG, _MYSTERY_FLAG = 2, 31, 681
TUTORIAL_LINE = 31


def name_in(stage: Stage, table: str, item: Key) -> str:
    """Return what a table calls an item or, without that table, the item's id."""
    script = stage.setup.script
    if script.table(table):
        return Markup(script.field(table, item, 0).text)
    return script[f"items.{item}"] if f"items.{item}" in script else str(item)


def item_name(stage: Stage, item: Key, *, is_medal: bool) -> str:
    return name_in(stage, "BadgeName" if is_medal else "Items", item)


def article(stage: Stage, item: Key, *, is_medal: bool) -> str:
    table, index = ("BadgeName", 2) if is_medal else ("Items", 3)
    if stage.setup.script.table(table):
        return stage.setup.script.field(table, item, index).text
    return (
        "an"
        if item_name(stage, item, is_medal=is_medal).lower().startswith(tuple("aeiou"))
        else "a"
    )


def price(stage: Stage, item: Key, *, is_medal: bool) -> int:
    return int((stage.state.medal_prices if is_medal else stage.state.item_prices).get(item, 0))


def set_sale_price(stage: Stage, item: Key) -> None:
    stage.set("vars", _PRICE_VAR, min(max(price(stage, item, is_medal=False) // 2, 1), 999))


def _bag_is_full(stage: Stage) -> bool:
    return bool(len(stage.state.items) >= stage.state.max_items)


@BELONGINGS.command("bag:0..2 var item:idvar", "bag:0..2 item:id", "")
def additem(stage: Stage, bag: int | None, item: Key) -> None:
    """Puts an item in the bag (0), with the key items (1) or in storage (2). Bare, it is for a
    multi-selection, which settext does not play."""
    if bag is not None:
        stage.change(Change("append", BAGS[bag], None, item))


@BELONGINGS.command(
    "kind:0..3 var item:idvar", "kind:0..3 item:id", sets="var.0 var.10 string.0 var.1"
)
def additemtoss(stage: Stage, kind: int, item: Key) -> None:
    """Gives an item (0), key item (1) or medal (2) and ends; a full bag asks what to drop."""
    if kind == _ITEM and _bag_is_full(stage):
        stage.set("vars", 0, item)
        ask = stage.tokens_of(Word("bag_full")) + stage.markup("|pickitem,0,1,true,false,-2,-3,5|")
        jumps.redirect(stage, stage.markup("|boxstyle,4||spd,0|") + ask, clear=True)
        return
    if kind in _GIFT_BAGS:
        stage.change(Change("append", _GIFT_BAGS[kind], None, item))
    stage.memory.skips_closing_wait |= stage.in_box


@BELONGINGS.command(
    "everything:'all'",
    "kind:-1..3 var item:idvar line:line entity:entity[number]=-1",
    "kind:-1..3 item:id[gift] line:line entity:entity[number]=-1",
    delivery=Delivery.HOLD,
    reads="flag.31",
    sets="var.0 var.10 string.0 string.1 flag.31",
    counts=_CRYSTAL_BERRIES_VAR,
)
def giveitem(stage: Stage, /, **arguments: Key) -> None:
    """Presents money (-1), an item (0), a key item (1), a medal (2) or a crystal berry (3), then
    clears and jumps. With a full bag it does nothing."""
    kind, item = arguments["kind"], arguments["item"]
    if arguments["everything"]:
        for each in stage.setup.script.table("Items") or ():
            stage.reader.charge(1)
            additem(stage, 0, each)
        return
    if kind == _ITEM and _bag_is_full(stage):
        return
    if kind == _MONEY:
        if not isinstance(item, int):
            raise BadArgumentError(f"an amount of money must be a whole number, not '{item}'")
        add_money(stage, item)
        stage.set("vars", 0, item)
    elif kind == _CRYSTAL_BERRY:
        stage.set("crystal_berries", item, True)
        add_to_variable(stage, _CRYSTAL_BERRIES_VAR, 1)
        stage.set("strings", 0, Markup(word(stage.setup.script, "crystal_berry").text))
    else:
        is_medal = kind == _MEDAL
        stage.set("strings", 0, item_name(stage, item, is_medal=is_medal))
        stage.set("strings", 1, Markup(article(stage, item, is_medal=is_medal)))
        stage.set("vars", _PRICE_VAR, price(stage, item, is_medal=is_medal))
        stage.change(Change("append", _GIFT_BAGS[int(kind)], None, item))
    tell_host(stage, **arguments)


@BELONGINGS.resumes
def after_giveitem(stage: Stage, answer: object, kind: int, line: LineRef, **_: object) -> None:
    stage.writer.reveal()
    tutorial = _medal_tutorial(stage) if kind == _MEDAL else []
    jumps.redirect(stage, tutorial + stage.markup("|blank|") + stage.tokens_of(line), clear=False)


def _medal_tutorial(stage: Stage) -> list[Token]:
    common = stage.setup.script.table(COMMON)
    if stage.state.flags.get(_MEDAL_TUTORIAL_FLAG) or not common or TUTORIAL_LINE not in common:
        return []
    speaker = "null" if stage.writer.look.speaker is None else stage.writer.look.speaker
    return [
        *stage.markup("|blank,null||boxstyle,4|"),
        *stage.tokens_of(common.source(TUTORIAL_LINE)),
        *stage.markup(f"|flag,{_MEDAL_TUTORIAL_FLAG},true||break||tail,{speaker}||boxstyle,0|"),
    ]


@BELONGINGS.command("bag:0..3 var item:idvar", "bag:0..3 item:id", "")
def removeitem(stage: Stage, bag: int | None, item: Key) -> None:
    """Takes an item from the bag (0), key items (1), storage (2) or medals (3), by its id. Bare, it
    is for a multi-selection, which settext does not play."""
    if bag is not None:
        stage.change(Change("remove", BAGS[bag], None, item))


@BELONGINGS.command("bag:0..2 opt", "bag:0..2 index:value[0..,no-money]?")
def removeitemat(stage: Stage, bag: int, index: int | None) -> None:
    """Takes the item at a position, by default the one last picked."""
    held = getattr(stage.state, BAGS[bag])
    if index is not None and not 0 <= index < len(held):
        raise BadArgumentError(f"there is no item at position {index}: there are {len(held)}")
    position = stage.memory.option if index is None else index
    if position is not None and position < len(held):
        stage.change(Change("remove at", BAGS[bag], position, held[position]))


@BELONGINGS.command("item:item[ware] slot:string=0 medal:word(0|1)?", reads="flag.681")
def itemname(stage: Stage, item: Key, slot: Key, medal: str | None) -> None:
    """Puts the name of an item, or with `1` a medal, in a string."""
    if medal == "1" and stage.state.flags.get(_MYSTERY_FLAG):
        stage.set("strings", slot, Markup(word(stage.setup.script, "mystery").text))
    else:
        stage.set("strings", slot, item_name(stage, item, is_medal=medal == "1"))


@BELONGINGS.command("item:item[ware] slot:var=0 medal:word(0|1)?", reads="flag.681")
def itemvalue(stage: Stage, item: Key, slot: Key, medal: str | None) -> None:
    """Puts the price of an item, or with `1` a medal, in a variable."""
    is_mystery = medal == "1" and stage.state.flags.get(_MYSTERY_FLAG)
    stage.set("vars", slot, 35 if is_mystery else price(stage, item, is_medal=medal == "1"))


@BELONGINGS.command("quest:id[quest] board:0..2=0")
def addquest(stage: Stage, quest: Key, board: int) -> None:
    """Makes a quest open (0), taken (1) or completed (2)."""
    stage.set("quests", quest, board)


BELONGINGS.add("addboard", "Opens a quest.", "quest:label[quest-name]", run=addquest, board=0)


@BELONGINGS.command("quest:item[quest]=v0", sets="flag.2")
def activateselectedquest(stage: Stage, quest: Key) -> None:
    """Takes a quest, by default from variable 0."""
    stage.set("quests", quest, TAKEN)
    stage.set("flags", _QUESTS_SEEN_FLAG, True)


@BELONGINGS.command("quest:id[quest]", counts=_QUESTS_DONE_VAR)
def completequest(stage: Stage, quest: Key) -> None:
    """Completes a quest, and counts it in variable 47."""
    stage.set("quests", quest, COMPLETED)
    add_to_variable(stage, _QUESTS_DONE_VAR, 1)


@BELONGINGS.command()
def takeopenquests(stage: Stage) -> None:
    """Takes every open quest but the bounties."""
    stage.reader.charge(len(stage.state.quests))
    for quest, board in list(stage.state.quests.items()):
        if board == OPEN and quest not in _BOUNTIES:
            stage.set("quests", quest, TAKEN)


@BELONGINGS.command(delivery=Delivery.EVENT, counts=LORE_BOOKS_VAR)
def librarybook(stage: Stage) -> None:
    """Counts a lore book in variable 15."""
    add_to_variable(stage, LORE_BOOKS_VAR, 1)
    send(stage)
