"""The characters whom the game's scripts know by number."""

from settext.markup.source import Key

PARTY_BY_LOOK: dict[Key, Key] = {0: -4, 1: -5, 2: -6}

_FIRST_FOLLOWER = 1000
_NAMES = {-1: "Leader", -2: "Second", -3: "Third", -4: "Vi", -5: "Kabbu", -6: "Leif"}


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
