"""The game's own names: for its slots, its characters, and the values that its code fills in.

A slot is a `DialoguesN` folder. It decides the breaker, widths and font, whatever language a mod
puts there. Each of the game's seven is named for the language that it was made for.
"""

import re
from collections.abc import Sequence

from settext.core.languages import GAME_LANGUAGES, language_tag
from settext.core.source import Key

PARTY_BY_LOOK: dict[Key, Key] = {0: -4, 1: -5, 2: -6}

_FIRST_FOLLOWER = 1000
_NAMES = {-1: "Leader", -2: "Second", -3: "Third", -4: "Vi", -5: "Kabbu", -6: "Leif"}


def slot_named(slot: str | int) -> str | None:
    """Return a slot's name: the game's language for it, or the number of one that a mod adds."""
    name = language_tag(slot)
    return name if name in GAME_LANGUAGES or re.fullmatch("[1-9][0-9]{0,2}", name) else None


def slot_number(slot: str) -> int:
    return GAME_LANGUAGES.index(slot) if slot in GAME_LANGUAGES else int(slot)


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
