"""What the game's commands cannot take without crashing, beyond each parameter's kind.

A form names a limit in square brackets: `font:int[0..5]`. Limits bind only in a dialect that
`has_game_limits`, since a game of one's own has its own fonts, maps and animations.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from settext.core.errors import BadArgumentError, excerpt
from settext.core.source import read_decimal, read_integer
from settext.markup.values import Entity, Role
from settext.script.script import Script

# The documentation spells it Surprised, and real scripts Surprized.
ANIMATIONS = """
    Idle Walk Jump Fall ItemGet Angry Sad Upset Happy Surprised Flustered Hurt Death BattleIdle
    Sleep Fallen HurtFallen WeakBattleIdle KO PickAction WeakPickAction Woobly HurtWooble Chase
    Block SleepFallen AirTackle ItemWalk TossItem Sit FakeHurt Dig DigMove Surprized
"""

QUESTS = """
    None InnQuest ChuckQuest TheaterQuest ToyQuest LadybugQuest UndergroundBar CableCar
    SeedlingKing FalseMonarch MotherChomper Prologue Chapter1 Chapter2 Chapter3 Chapter4 Chapter5
    Chapter6 Crisbee Kut Fry Sandwyrm Butomo PeacockSpider Tanjerin ZaspDoll Leif LibraryantRed
    Madeleine1 Venus Bee PowerPlant CardGame CicadaBook Vivi MenderQuest Kali Isau Bomby
    Madeleine2 GenEri Mun BanditHunt ArtBee TermiteLunch Alex Mayor SeedlingHunt Layna Eetl Farmer
    RizSis Wizard Eremi MoleCricket Maki BadBook WaspTwins BlacksmithGuy WorkerTermite Beetle
    Rebecca Roach StratosDelilah
"""


Test = Callable[[str], bool]

GAME_SLOTS = {"flag": 750, "var": 70, "string": 15, "regional": 100, "mapflag": 10}
"""How many flags, variables and strings the game has."""

GAME_ROWS = {"Items": 187, "BadgeName": 91, "BoardQuests": 64}
"""How many rows the game's tables have. A mod may have more, so binding cannot refuse an id."""

_LAST_LOOK, _LAST_ENEMY, _LAST_DECK, _LAST_BLEEP = 406, 115, 14, 16
_LOWEST_ENTITY = -6
_DIRECTIONS = ("right", "left", "up", "down", "away", "center")

# Hebrew to Sinhala, Tibetan, Myanmar, Khmer, Mongolian, and the later right-to-left blocks.
# One letter alone, as in a smiley, has no order to get wrong.
_SHAPED = (
    r"[\u0590-\u0dff\u0f00-\u109f\u1780-\u18af\ufb1d-\ufdff\ufe70-\ufefc"
    r"\U00010800-\U00010fff\U0001e800-\U0001eeff]{2,}"
)
_THIRD_FORM = re.compile(r"\|\s*plural\s*(?:,[^,|]*){3},([^|]+)\|", re.IGNORECASE)
_NESTED_THIRD_FORM = re.compile(r"{\s*plural\s*(?:}[^{}]*){3}}([^{]+){", re.IGNORECASE)


def not_shown(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset of what the game takes without a crash but does not show, and why."""
    if not text.isascii() and (word := re.search(_SHAPED, text)):
        why = "it sets letters one by one from the left, and neither joins nor reorders them"
        yield word.start(), f"the game cannot draw '{excerpt(word[0])}': {why}"
    if "plural" not in text.lower():
        return
    for form in (*_THIRD_FORM.finditer(text), *_NESTED_THIRD_FORM.finditer(text)):
        why = f"the game's plural has two forms, so '{excerpt(form[1])}' never shows"
        yield form.start(1) - 1, why


class Limit(NamedTuple):
    wanted: str
    accepts: Test
    """Takes the parameter as written."""
    table: str | None = None
    """The table in which a number names a row."""


def _number(low: float = float("-inf"), high: float = float("inf")) -> Test:
    return lambda text: (number := read_integer(text)) is not None and low <= number <= high


def _words(*words: str) -> Test:
    return lambda text: text in words


def _named_in(names: str) -> Test:
    return lambda text: text.strip() in names.split()


def _either(*tests: Test) -> Test:
    return lambda text: any(test(text) for test in tests)


def _joined(separator: str, test: Test) -> Test:
    return lambda text: all(map(test, text.split(separator)))


def _after(prefix: str, test: Test) -> Test:
    return lambda text: text.startswith(prefix) and test(text[len(prefix) :])


def _is_no_number(text: str) -> bool:
    return read_integer(text) is None


def _is_spacing(text: str) -> bool:
    is_distance = text[:1].isdigit() and read_decimal(text) is not None
    return is_distance or text.strip().lower() in ("true", "false")


def _row(noun: str, table: str) -> Limit:
    return Limit(f"{noun} id, from 0", _either(_number(0), _is_no_number), table)


_is_animation = _either(_number(), _named_in(ANIMATIONS))
_is_look = _number(0, _LAST_LOOK)
_ANIMATION = "a whole number or one of the game's animations, such as Idle or Happy"

LIMITS = {
    "number": Limit("a whole number, not a name", _number()),
    "var3": Limit(
        "a whole number or a variable spelt as in var3", _either(_number(), lambda it: "var" in it)
    ),
    "no-money": Limit("a whole number or a variable", lambda text: text != "money"),
    "minus": Limit("- or left out", _words("-")),
    "width": Limit("a number, when the string is broken anew", lambda text: text != "null"),
    "across": Limit("a number or x", lambda text: text != "y"),
    "present": Limit(
        f"a character that can exist, so not below {_LOWEST_ENTITY}",
        _either(_number(_LOWEST_ENTITY), _is_no_number),
    ),
    "unnamed": Limit(
        "a whole number, this or caller", _either(_number(), _words("this", "caller"))
    ),
    "follower": Limit(
        "a follower's number from 0, or a name other than this",
        _either(_number(0), lambda text: _is_no_number(text) and text != "this"),
    ),
    "animation": Limit(_ANIMATION, _is_animation),
    "transition": Limit(f"instant, {_ANIMATION}", _either(_words("instant"), _is_animation)),
    "animation-number": Limit(
        "a whole number, with or without ! before it", _either(_number(), _after("!", _number()))
    ),
    "spacing": Limit("true, false or a number that starts with a digit", _is_spacing),
    "direction": Limit(
        f"a whole number or one of {', '.join(_DIRECTIONS)}",
        _either(_number(), lambda text: text.strip().lower() in _DIRECTIONS),
    ),
    "bleep": Limit(
        f"a whole number from 0 to {_LAST_BLEEP}, or 3old",
        _words(*map(str, range(_LAST_BLEEP + 1)), "3old"),
    ),
    "voice": Limit(
        f"a look from 0 to {_LAST_LOOK}, or @ and a character", _either(_is_look, _after("@", bool))
    ),
    "opponent": Limit(f"a look from 0 to {_LAST_LOOK}, or this", _either(_is_look, _words("this"))),
    "enemies": Limit(
        f"all, or whole numbers from 0 to {_LAST_ENEMY} joined by points",
        _either(_words("all"), _joined(".", _number(0, _LAST_ENEMY))),
    ),
    "deck": Limit(
        f"@ and a deck from 0 to {_LAST_DECK}, or card ids joined by @",
        _either(_after("@", _number(0, _LAST_DECK)), _joined("@", _number(0))),
    ),
    "item": _row("an item's", "Items"),
    "medal": _row("a medal's", "BadgeName"),
    "quest": _row("a quest's", "BoardQuests"),
    "quest-name": Limit(
        "a quest's id, or the game's name for it, such as InnQuest",
        _either(_number(0), _named_in(QUESTS)),
        "BoardQuests",
    ),
}


class Choice(NamedTuple):
    """A limit that depends on another parameter."""

    description: str
    choose: Callable[[Mapping[str, Any]], str | None]


def _ware(call: Mapping[str, Any]) -> str:
    medal = call["medal"]
    return "medal" if medal == "1" or (isinstance(medal, int) and medal != 0) else "item"


_GIFTS = {0: "item", 1: "item", 2: "medal"}

CHOICES = {
    "gift": Choice(
        "`item`, `medal` or a crystal berry from 0 to 49, as the kind says",
        lambda call: "0..49" if call["kind"] == 3 else _GIFTS.get(call["kind"]),
    ),
    "drop": Choice("`item` or `medal`, as the kind says", lambda call: _GIFTS.get(call["kind"])),
    "ware": Choice("`item` or `medal`, as the last parameter says", _ware),
    "wrap": Choice("`width` if `again` is true", lambda call: "width" if call["again"] else None),
}


@cache  # The names come from forms, never from scripts.
def limit_named(name: str) -> Limit | None:
    """Return a limit from `LIMITS`, or the range that a name such as `0..5` or `0..` spells."""
    match = re.fullmatch(r"(-?\d{1,9})\.\.(\d{0,9})", name)
    if not match:
        return LIMITS.get(name)
    low, high = match.groups()
    wanted = f"a whole number from {low} " + (f"to {high}" if high else "up")
    # Whether a variable or a name may stand here is for the parameter's kind to say.
    return Limit(wanted, _either(_number(int(low), float(high or "inf")), _is_no_number))


def limits_for(names: tuple[str, ...], arguments: Mapping[str, Any]) -> list[Limit]:
    chosen = (CHOICES[name].choose(arguments) if name in CHOICES else name for name in names)
    return [limit for name in chosen if name and (limit := limit_named(name))]


# Crashes that binding cannot see, since they depend on the script or the role.

_DO_WITHOUT_CALLER = ("anim", "checkanim", "igcolmove", "kill")
_CALLER, _BUBBLE = Entity("caller"), Role.BUBBLE


def refuse_crash(
    name: str,
    arguments: Mapping[str, Any],
    rows: Iterable[tuple[str, int]],
    script: Script,
    role: Role,
) -> None:
    for table, row in rows:
        count = max(GAME_ROWS[table], len(script.table(table) or ()))
        if row >= count:
            raise BadArgumentError(f"there is no id {row} in {table}: its ids are 0 to {count - 1}")
    if role is _BUBBLE:
        if _needs_caller(name, arguments):
            raise BadArgumentError(f"this {name} needs the caller, and a bubble has none")
        if "speaker" in arguments and arguments.get("animation") == "instant":
            raise BadArgumentError("a speaker can be instant only in the main box, not in a bubble")


def _needs_caller(name: str, arguments: Mapping[str, Any]) -> bool:
    return (
        (_CALLER in arguments.values() and name not in _DO_WITHOUT_CALLER)
        or (name == "cardbattle" and arguments["opponent"] == "this")
        or (name == "destroydescbox" and arguments["option"] == "1")
    )
