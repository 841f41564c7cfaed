"""The options that describe the game: which slot the text is in, and what the game is doing.

Hosts give them as keywords among the others. Inside, they travel as one `GameOptions`. Both rule
sets have them, since commands such as `pauseline` and `button` depend on them under both.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from settext.bugfables.names import slot_named
from settext.core.errors import OptionError
from settext.core.languages import UNDETERMINED, has_form_of_tag, language_fault, language_tag
from settext.script.script import Script

_ARROWS = ("UpArrow", "DownArrow", "LeftArrow", "RightArrow")
KEYBOARD = (*_ARROWS, "C", "X", "Z", "V", "Escape", "Enter")
SCREENS = ("", "library", "map", "quests", "list")


class GameOptions(NamedTuple):
    slot: str = "en"
    """The language that the game takes the text for. Under `fit` it is the text's own."""
    paused: bool = False
    shop: bool = False
    battle: bool = False
    screen: str = ""
    """One of `SCREENS`: a window of the pause menu, the quest board, or an item list."""
    english_break_fix: bool = False
    key_labels: tuple[str, ...] = KEYBOARD
    """By button id. A controller's labels are empty."""
    font_size: int | None = None
    """The game's size for a font file, in pixels."""
    box_width: float | None = None

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """Take these options from among others. A slot must have its name by now."""
        given = {name: keywords[name] for name in cls._fields if keywords.get(name) is not None}
        if given.get("screen", "") not in SCREENS:
            raise OptionError("screen", f"screen must be one of {', '.join(SCREENS[1:])}")
        labels = given["key_labels"] = tuple(given.get("key_labels", KEYBOARD))
        if len(labels) != len(KEYBOARD):
            cause = f"key_labels must have {len(KEYBOARD)} labels, one a button"
            raise OptionError("key_labels", cause)
        return cls(**given)

    def allows(self, condition: str | None) -> bool:
        """Say whether a conditional alias of `line` or `size` takes effect."""
        if condition is None:
            return True
        paused, screen = self.paused, self.screen
        return {
            "pause": paused and screen not in ("library", "map"),
            "unpaused": not paused,
            "shop": not paused and (self.shop or screen == "list"),
            "library": paused and screen == "library",
            "map": paused and screen == "map",
            "quests": screen == "quests",
            "paused, no board": paused and screen != "quests",
            "playing": not paused and screen != "quests",
            "battle": self.battle,
            "battle list": self.battle and not paused and screen == "list",
        }[condition]


def options_of(script: Script) -> dict[str, Any]:
    """Return the options that a script has from its `settext.toml`, and from its game folder."""
    if not script.folder:
        return dict(script.settings.options)
    # One settext.toml may serve several `DialoguesN`, so it cannot move them to another slot.
    own = {"slot": script.folder.slot} if script.folder.slot else {}
    return {"rules": "game", **script.settings.options, **own}


def language_and_game(
    chosen: Mapping[str, Any], script: Script, *, is_game: bool
) -> tuple[str, GameOptions]:
    """The language and the slot each stand in for the other where only one is known."""
    base = script.folder and script.folder.base
    slot = slot_named(chosen["slot"]) if "slot" in chosen else base.slot if base else None
    if "slot" in chosen and not slot:
        cause = f"slot must be the N of a DialoguesN, such as 0 or en, not {chosen['slot']!r}"
        raise OptionError("slot", cause)
    language = language_tag(chosen.get("language", slot or "en"))
    is_in_settings = language == language_tag(script.settings.options.get("language", ""))
    is_usable = has_form_of_tag(language) and (is_in_settings or not language.isdigit())
    if language == slot and slot.isdigit():
        language = UNDETERMINED
    elif not is_usable and (fault := language_fault(language)):
        raise OptionError("language", fault)
    return language, GameOptions.of({**chosen, "slot": slot if is_game and slot else language})
