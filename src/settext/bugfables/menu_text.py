"""The words that commands say by themselves, which the game takes from its table MenuText."""

from settext.core.languages import plural_category
from settext.core.source import Source
from settext.script.script import Script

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
