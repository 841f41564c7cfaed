"""The places outside the main box where the game shows the texts of its tables.

docs/line-breaking.md says which numbers are documented, and how the others follow from them.
"""

from collections.abc import Mapping
from typing import NamedTuple

from settext.bugfables.options import GameOptions
from settext.layout.box import ANY_HEIGHT
from settext.layout.passage import Style
from settext.markup.values import Role


class Wrapping(NamedTuple):
    limit: float
    box_width: float
    """From where the text starts to the box's right edge."""
    opening: str = ""
    """The markup that the game puts before the text."""


class TextArea(NamedTuple):
    name: str
    """What findings call it."""
    size: tuple[float, float]
    lines: int
    wrapping: Wrapping
    by_slot: Mapping[str, Wrapping]
    """For the slots that have a wrapping of their own."""
    situation: Mapping[str, bool | str]
    """Those of the `GameOptions` that say what the game is doing there."""

    def wrapping_in(self, slot: str) -> Wrapping:
        return self.by_slot.get(slot, self.wrapping)


def _single(limit: float, box_width: float, then: str = "") -> Wrapping:
    return Wrapping(limit, box_width, f"|single||singlebreak,{limit}|{then}")


def _description(
    name: str, size: float, lines: int, width: float, **situation: bool | str
) -> TextArea:
    english = {"en": _single(10.5, width)}
    return TextArea(name, (size, size), lines, _single(9.9, width), english, situation)


TEXT_AREAS = {
    # The breaker takes any open list for a shop.
    Role.LIST: _description("item list's box", 0.75, 4, 10.75, screen="list", shop=True),
    Role.BATTLE_LIST: _description(
        "battle list's box", 0.75, 4, 10.75, screen="list", shop=True, battle=True
    ),
    Role.PAUSE_LIST: _description("pause menu's box", 0.75, 4, 10.75, screen="list", paused=True),
    # The name and price take the first of five lines.
    Role.SHOP: _description("shop's box", 0.675, 4, 10.7, shop=True),
    Role.DESCRIPTION: _description("box of a gift or find", 0.675, 5, 10.7),
    Role.HELP: TextArea(
        "battle's help box", (0.75, 0.75), 2, Wrapping(9, 11.5), {}, {"battle": True}
    ),
    Role.QUEST: TextArea(
        "quest board's page",
        (0.65, 0.75),
        ANY_HEIGHT,
        _single(6, 7.25),
        {"de": _single(10, 11.25, "|sizemulti,0.8,1|")},
        {"screen": "quests"},
    ),
}


_START_SIZES = {Role.BUBBLE: (0.75, 0.75), Role.LABEL: (0.85, 0.85)}


def start_style(role: Role, game: GameOptions) -> Style:
    if size := TEXT_AREAS[role].size if role in TEXT_AREAS else _START_SIZES.get(role):
        return Style(size_x=size[0], size_y=size[1])
    return Style(seconds_per_letter=0.03 if game.slot == "ja" else 0.02)


def text_area_opening(role: Role, game: GameOptions) -> str:
    return TEXT_AREAS[role].wrapping_in(game.slot).opening if role in TEXT_AREAS else ""


def are_alike(one: Role, other: Role) -> bool:
    """Say whether two text areas differ only in their names and in what the game is doing."""
    return {one, other} <= TEXT_AREAS.keys() and TEXT_AREAS[one][1:-1] == TEXT_AREAS[other][1:-1]


def name_of(role: Role) -> str:
    """Return what to call the place where a string of this role shows."""
    if role in TEXT_AREAS:
        return TEXT_AREAS[role].name
    return "bubble" if role is Role.BUBBLE else "box"
