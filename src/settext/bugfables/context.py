"""What the game is doing, as far as layout depends on it."""

from typing import NamedTuple

KEYBOARD = (
    "UpArrow",
    "DownArrow",
    "LeftArrow",
    "RightArrow",
    "C",
    "X",
    "Z",
    "V",
    "Escape",
    "Enter",
)
SCREENS = ("", "library", "map", "quests", "list")


class Context(NamedTuple):
    paused: bool = False
    shop: bool = False
    battle: bool = False
    screen: str = ""
    """One of `SCREENS`: a window of the pause menu, the quest board, or an item list."""
    english_break_fix: bool = False
    key_labels: tuple[str, ...] = KEYBOARD
    """By button id. A controller's labels are empty."""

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
