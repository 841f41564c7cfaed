"""Items, medals and quests, as far as a script's flow and text depend on them."""

from settext.commands.values import LineRef, Word
from settext.engine.handlers.slots import add_money, add_to_variable
from settext.engine.handlers.world import send, tell_host
from settext.engine.interpreter import Interpreter, handles, resumes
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


def name_in(run: Interpreter, table: str, item: Key) -> str:
    """Return what a table calls an item or, without that table, the item's id."""
    script = run.setup.script
    if script.table(table):
        return Markup(script.field(table, item, 0).text)
    return script[f"items.{item}"] if f"items.{item}" in script else str(item)


def name(run: Interpreter, item: Key, *, is_medal: bool) -> str:
    return name_in(run, "BadgeName" if is_medal else "Items", item)


def article(run: Interpreter, item: Key, *, is_medal: bool) -> str:
    table, index = ("BadgeName", 2) if is_medal else ("Items", 3)
    if run.setup.script.table(table):
        return run.setup.script.field(table, item, index).text
    return "an" if name(run, item, is_medal=is_medal).lower().startswith(tuple("aeiou")) else "a"


def price(run: Interpreter, item: Key, *, is_medal: bool) -> int:
    return int((run.state.medal_prices if is_medal else run.state.item_prices).get(item, 0))


def set_sale_price(run: Interpreter, item: Key) -> None:
    run.set("vars", _PRICE_VAR, min(max(price(run, item, is_medal=False) // 2, 1), 999))


def _bag_is_full(run: Interpreter) -> bool:
    return bool(len(run.state.items) >= run.state.max_items)


@handles("additem")
def additem(run: Interpreter, bag: int, item: Key) -> None:
    run.change(Change("append", BAGS[bag], None, item))


@handles("removeitem")
def removeitem(run: Interpreter, bag: int, item: Key) -> None:
    run.change(Change("remove", BAGS[bag], None, item))


@handles("removeitemat")
def removeitemat(run: Interpreter, bag: int, index: int | None) -> None:
    held = getattr(run.state, BAGS[bag])
    if index is not None and not 0 <= index < len(held):
        raise BadArgumentError(f"there is no item at position {index}: there are {len(held)}")
    position = run.cursor.option if index is None else index
    if position is not None and position < len(held):
        run.change(Change("remove at", BAGS[bag], position, held[position]))


@handles("additemtoss")
def additemtoss(run: Interpreter, kind: int, item: Key) -> None:
    if kind == _ITEM and _bag_is_full(run):
        run.set("vars", 0, item)
        ask = run.tokens_of(Word("bag_full")) + run.markup("|pickitem,0,1,true,false,-2,-3,5|")
        run.redirect(run.markup("|boxstyle,4||spd,0|") + ask, clear=True)
        return
    if kind in _GIFT_BAGS:
        run.change(Change("append", _GIFT_BAGS[kind], None, item))
    run.cursor.skips_closing_wait |= run.in_box


@handles("giveitem")
def giveitem(run: Interpreter, /, **arguments: Key) -> None:
    kind, item = arguments["kind"], arguments["item"]
    if arguments["everything"]:
        for each in run.setup.script.table("Items") or ():
            run.charge(1)
            additem(run, 0, each)
        return
    if kind == _ITEM and _bag_is_full(run):
        return
    if kind == _MONEY:
        if not isinstance(item, int):
            raise BadArgumentError(f"an amount of money must be a whole number, not '{item}'")
        add_money(run, item)
        run.set("vars", 0, item)
    elif kind == _CRYSTAL_BERRY:
        run.set("crystal_berries", item, True)
        add_to_variable(run, _CRYSTAL_BERRIES_VAR, 1)
        run.set("strings", 0, Markup(word(run.setup.script, "crystal_berry").text))
    else:
        is_medal = kind == _MEDAL
        run.set("strings", 0, name(run, item, is_medal=is_medal))
        run.set("strings", 1, Markup(article(run, item, is_medal=is_medal)))
        run.set("vars", _PRICE_VAR, price(run, item, is_medal=is_medal))
        run.change(Change("append", _GIFT_BAGS[int(kind)], None, item))
    tell_host(run, **arguments)


@resumes("giveitem")
def after_giveitem(run: Interpreter, answer: object, kind: int, line: LineRef, **_: object) -> None:
    run.reveal()
    tutorial = _medal_tutorial(run) if kind == _MEDAL else []
    run.redirect(tutorial + run.markup("|blank|") + run.tokens_of(line), clear=False)


def _medal_tutorial(run: Interpreter) -> list[Token]:
    common = run.setup.script.table(COMMON)
    if (
        run.state.flags.get(_MEDAL_TUTORIAL_FLAG)
        or not common
        or _MEDAL_TUTORIAL_LINE not in common
    ):
        return []
    speaker = "null" if run.cursor.look.speaker is None else run.cursor.look.speaker
    return [
        *run.markup("|blank,null||boxstyle,4|"),
        *run.tokens_of(common.source(_MEDAL_TUTORIAL_LINE)),
        *run.markup(f"|flag,{_MEDAL_TUTORIAL_FLAG},true||break||tail,{speaker}||boxstyle,0|"),
    ]


@handles("itemname")
def itemname(run: Interpreter, item: Key, slot: Key, medal: str | None) -> None:
    if medal == "1" and run.state.flags.get(_MYSTERY_FLAG):
        run.set("strings", slot, Markup(word(run.setup.script, "mystery").text))
    else:
        run.set("strings", slot, name(run, item, is_medal=medal == "1"))


@handles("itemvalue")
def itemvalue(run: Interpreter, item: Key, slot: Key, medal: str | None) -> None:
    is_mystery = medal == "1" and run.state.flags.get(_MYSTERY_FLAG)
    run.set("vars", slot, 35 if is_mystery else price(run, item, is_medal=medal == "1"))


@handles("addquest")
def addquest(run: Interpreter, quest: Key, board: int) -> None:
    run.set("quests", quest, board)


@handles("activateselectedquest")
def activateselectedquest(run: Interpreter, quest: Key) -> None:
    run.set("quests", quest, TAKEN)
    run.set("flags", _QUESTS_SEEN_FLAG, True)


@handles("completequest")
def completequest(run: Interpreter, quest: Key) -> None:
    run.set("quests", quest, COMPLETED)
    add_to_variable(run, _QUESTS_DONE_VAR, 1)


@handles("takeopenquests")
def takeopenquests(run: Interpreter) -> None:
    run.charge(len(run.state.quests))
    for quest, board in list(run.state.quests.items()):
        if board == OPEN and quest not in _BOUNTIES:
            run.set("quests", quest, TAKEN)


@handles("librarybook")
def librarybook(run: Interpreter) -> None:
    add_to_variable(run, LORE_BOOKS_VAR, 1)
    send(run)
