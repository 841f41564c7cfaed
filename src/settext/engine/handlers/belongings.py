"""Items, medals and quests, as far as a script's flow and text depend on them."""

from settext.commands.values import LineRef, Word
from settext.engine.handlers.slots import add_money, add_to_variable
from settext.engine.handlers.world import send, tell_host
from settext.engine.interpreter import jumps
from settext.engine.interpreter.loop import handles, resumes
from settext.engine.interpreter.stage import Stage
from settext.engine.state import COMPLETED, OPEN, TAKEN, Change
from settext.markup.errors import BadArgumentError
from settext.markup.source import Key, Markup
from settext.markup.tokens import Token
from settext.script.script import COMMON
from settext.script.words import word

BAGS = ("items", "key_items", "storage", "medals")

_MONEY, _ITEM, _KEY_ITEM, _MEDAL, _CRYSTAL_BERRY = range(-1, 4)
_GIFT_BAGS = {_ITEM: "items", _KEY_ITEM: "key_items", _MEDAL: "medals"}
_BOUNTIES = (8, 9, 10, 21, 23)

# Slots that the game reserves.
_PRICE_VAR, _CRYSTAL_BERRIES_VAR, LORE_BOOKS_VAR, _QUESTS_DONE_VAR = 10, 14, 15, 47
_QUESTS_SEEN_FLAG, _MEDAL_TUTORIAL_FLAG, _MYSTERY_FLAG = 2, 31, 681
_MEDAL_TUTORIAL_LINE = 31


def name_in(stage: Stage, table: str, item: Key) -> str:
    """Return what a table calls an item or, without that table, the item's id."""
    script = stage.setup.script
    if script.table(table):
        return Markup(script.field(table, item, 0).text)
    return script[f"items.{item}"] if f"items.{item}" in script else str(item)


def name(stage: Stage, item: Key, *, is_medal: bool) -> str:
    return name_in(stage, "BadgeName" if is_medal else "Items", item)


def article(stage: Stage, item: Key, *, is_medal: bool) -> str:
    table, index = ("BadgeName", 2) if is_medal else ("Items", 3)
    if stage.setup.script.table(table):
        return stage.setup.script.field(table, item, index).text
    return "an" if name(stage, item, is_medal=is_medal).lower().startswith(tuple("aeiou")) else "a"


def price(stage: Stage, item: Key, *, is_medal: bool) -> int:
    return int((stage.state.medal_prices if is_medal else stage.state.item_prices).get(item, 0))


def set_sale_price(stage: Stage, item: Key) -> None:
    stage.set("vars", _PRICE_VAR, min(max(price(stage, item, is_medal=False) // 2, 1), 999))


def _bag_is_full(stage: Stage) -> bool:
    return bool(len(stage.state.items) >= stage.state.max_items)


@handles("additem")
def additem(stage: Stage, bag: int | None, item: Key) -> None:
    if bag is not None:
        stage.change(Change("append", BAGS[bag], None, item))


@handles("removeitem")
def removeitem(stage: Stage, bag: int | None, item: Key) -> None:
    if bag is not None:
        stage.change(Change("remove", BAGS[bag], None, item))


@handles("removeitemat")
def removeitemat(stage: Stage, bag: int, index: int | None) -> None:
    held = getattr(stage.state, BAGS[bag])
    if index is not None and not 0 <= index < len(held):
        raise BadArgumentError(f"there is no item at position {index}: there are {len(held)}")
    position = stage.memory.option if index is None else index
    if position is not None and position < len(held):
        stage.change(Change("remove at", BAGS[bag], position, held[position]))


@handles("additemtoss")
def additemtoss(stage: Stage, kind: int, item: Key) -> None:
    if kind == _ITEM and _bag_is_full(stage):
        stage.set("vars", 0, item)
        ask = stage.tokens_of(Word("bag_full")) + stage.markup("|pickitem,0,1,true,false,-2,-3,5|")
        jumps.redirect(stage, stage.markup("|boxstyle,4||spd,0|") + ask, clear=True)
        return
    if kind in _GIFT_BAGS:
        stage.change(Change("append", _GIFT_BAGS[kind], None, item))
    stage.memory.skips_closing_wait |= stage.in_box


@handles("giveitem")
def giveitem(stage: Stage, /, **arguments: Key) -> None:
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
        stage.set("strings", 0, name(stage, item, is_medal=is_medal))
        stage.set("strings", 1, Markup(article(stage, item, is_medal=is_medal)))
        stage.set("vars", _PRICE_VAR, price(stage, item, is_medal=is_medal))
        stage.change(Change("append", _GIFT_BAGS[int(kind)], None, item))
    tell_host(stage, **arguments)


@resumes("giveitem")
def after_giveitem(stage: Stage, answer: object, kind: int, line: LineRef, **_: object) -> None:
    stage.writer.reveal()
    tutorial = _medal_tutorial(stage) if kind == _MEDAL else []
    jumps.redirect(stage, tutorial + stage.markup("|blank|") + stage.tokens_of(line), clear=False)


def _medal_tutorial(stage: Stage) -> list[Token]:
    common = stage.setup.script.table(COMMON)
    if (
        stage.state.flags.get(_MEDAL_TUTORIAL_FLAG)
        or not common
        or _MEDAL_TUTORIAL_LINE not in common
    ):
        return []
    speaker = "null" if stage.writer.look.speaker is None else stage.writer.look.speaker
    return [
        *stage.markup("|blank,null||boxstyle,4|"),
        *stage.tokens_of(common.source(_MEDAL_TUTORIAL_LINE)),
        *stage.markup(f"|flag,{_MEDAL_TUTORIAL_FLAG},true||break||tail,{speaker}||boxstyle,0|"),
    ]


@handles("itemname")
def itemname(stage: Stage, item: Key, slot: Key, medal: str | None) -> None:
    if medal == "1" and stage.state.flags.get(_MYSTERY_FLAG):
        stage.set("strings", slot, Markup(word(stage.setup.script, "mystery").text))
    else:
        stage.set("strings", slot, name(stage, item, is_medal=medal == "1"))


@handles("itemvalue")
def itemvalue(stage: Stage, item: Key, slot: Key, medal: str | None) -> None:
    is_mystery = medal == "1" and stage.state.flags.get(_MYSTERY_FLAG)
    stage.set("vars", slot, 35 if is_mystery else price(stage, item, is_medal=medal == "1"))


@handles("addquest")
def addquest(stage: Stage, quest: Key, board: int) -> None:
    stage.set("quests", quest, board)


@handles("activateselectedquest")
def activateselectedquest(stage: Stage, quest: Key) -> None:
    stage.set("quests", quest, TAKEN)
    stage.set("flags", _QUESTS_SEEN_FLAG, True)


@handles("completequest")
def completequest(stage: Stage, quest: Key) -> None:
    stage.set("quests", quest, COMPLETED)
    add_to_variable(stage, _QUESTS_DONE_VAR, 1)


@handles("takeopenquests")
def takeopenquests(stage: Stage) -> None:
    stage.reader.charge(len(stage.state.quests))
    for quest, board in list(stage.state.quests.items()):
        if board == OPEN and quest not in _BOUNTIES:
            stage.set("quests", quest, TAKEN)


@handles("librarybook")
def librarybook(stage: Stage) -> None:
    add_to_variable(stage, LORE_BOOKS_VAR, 1)
    send(stage)
