"""The game's own names and words: for slots, characters, filled-in values, and what commands say.

A slot is a `DialoguesN` folder. It decides the breaker, widths and font, whatever language a mod
puts there. Each of the game's seven is named for the language that it was made for.
"""

import re
from collections.abc import Sequence

from settext.core.languages import GAME_LANGUAGES, language_tag, plural_category
from settext.core.source import Key, Source
from settext.script.script import Script

PARTY_BY_LOOK: dict[Key, Key] = {0: -4, 1: -5, 2: -6}
LORE_LIST, LORE_BOOKS_VAR = 22, 15
"""The list of lore books, and the variable that counts those found."""

_FIRST_FOLLOWER = 1000
_NAMES = {-1: "Leader", -2: "Second", -3: "Third", -4: "Vi", -5: "Kabbu", -6: "Leif"}


def slot_named(slot: str | int) -> str | None:
    """Return a slot's name: the game's language for it, or the number of one that a mod adds."""
    name = language_tag(slot)
    return name if name in GAME_LANGUAGES or re.fullmatch("[1-9][0-9]{0,2}", name) else None


def slot_number(slot: str) -> int:
    return GAME_LANGUAGES.index(slot) if slot in GAME_LANGUAGES else int(slot)


def wrap_limit(slot: str) -> float:
    return 9.75 if slot == "en" else 10.5


def speaker_key(speaker: Key, by: str | None) -> Key:
    """Some commands count the party by its looks, or count its followers."""
    if isinstance(speaker, int) and by == "look":
        return PARTY_BY_LOOK.get(speaker, f"look {speaker}")
    return speaker + _FIRST_FOLLOWER if isinstance(speaker, int) and by == "follower" else speaker


def speaker_name(speaker: Key | None) -> str | None:
    """Return what to call a speaker on screen. The caller has no name that a script could show."""
    if isinstance(speaker, int):
        return _NAMES.get(speaker, f"#{speaker}")
    return None if speaker in ("caller", "parent") else speaker


PLACEHOLDER = re.compile("@[A-Z][A-Z0-9]+@")
WORST_VALUE = "999"
"""The placeholders that the documentation names stand for small numbers, so all measure so."""


def filled_in(text: str) -> str:
    return PLACEHOLDER.sub(WORST_VALUE, text) if "@" in text else text


def fitted(advances: Sequence[float], text: str, value_width: float) -> list[float]:
    """Return a text's advances, with the letters of each placeholder sharing its value's width."""
    result = list(advances)
    for found in PLACEHOLDER.finditer(text):
        start, end = found.span()
        if written := sum(advances[start:end]):
            result[start:end] = [each * value_width / written for each in advances[start:end]]
    return result


# Each has a row in the game's MenuText, and a text for scripts that have no such table.
_WORDS = {
    "currency_one": (0, "berry"),
    "currency_many": (1, "berries"),
    "currency_one_ru": (277, "ягоду"),
    "currency_few_ru": (278, "ягоды"),
    "currency_many_ru": (275, "ягод"),
    "bag_full": (3, "Your bag is full. Pick something to drop."),
    "yes": (5, "Yes"),
    "no": (6, "No"),
    "saved": (8, "Saved."),
    "not_saved": (9, "Saving failed."),
    "no_items": (20, "Nothing"),
    "mystery": (59, "?????"),
    "crystal_berry": (112, "Crystal Berry"),
    "quest_tutorial": (170, ""),
}


def word(script: Script, name: str) -> Source:
    """Return the script's own line `words.NAME`, else the row of MenuText, else our default."""
    row, default = _WORDS[name]
    if f"words.{name}" in script:
        return script.source(f"words.{name}")
    menu = script.table("MenuText")
    return menu.source(row) if menu and row in menu else Source(default)


def currency_word(script: Script, amount: int, language: str) -> Source:
    """Return the word as the game picks it: it knows Russian's forms, and else only 1 and more."""
    if language != "ru":
        return word(script, "currency_one" if amount == 1 else "currency_many")
    last = 0 if 11 <= abs(amount) % 100 <= 14 else abs(amount) % 10
    form = "one" if last == 1 else "few" if 2 <= last <= 4 else "many"
    return word(script, f"currency_{form}_ru")


def inflected_currency_word(script: Script, amount: int, language: str) -> Source:
    """Return the script's word for the amount's plural category, else the game's."""
    category = plural_category(amount, language)
    stand_ins = () if category == "one" else ("other", "many")
    for form in (f"{category}_{language}", category, *stand_ins):
        if (key := f"words.currency_{form}") in script:
            return script.source(key)
    return currency_word(script, amount, language)


def menu_format(text: str, option: str | None) -> str:
    """Apply option 1 (a stutter), 2 (upper case) or 3 (both) to a menu text."""
    word = text.upper() if option in ("2", "3") else text
    return f"{text[:1]}-{word}" if option in ("1", "3") else word
