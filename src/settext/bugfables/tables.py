"""The game's text files, what each field of their rows is, and the text areas where those show.

A language folder has a file for each map, and the tables that all maps share. A row of a table is
one line, whose fields `@` separates. What a field is used for decides where the game shows it.
Files are known here by their key, which is their name in lower case.

docs/line-breaking.md says which sizes are documented, and how the others follow from them.
"""

import re
from collections.abc import Mapping
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from settext.core.source import Key
from settext.layout.box import ANY_HEIGHT
from settext.layout.passage import Style
from settext.markup.values import Role


class Use(StrEnum):
    DIALOGUE = "a line, in whatever role the script gives it"
    BATTLE_BOX = "a main box during a battle"
    DESCRIPTION = "the small print of an item or medal"
    SKILL = "the small print of a skill"
    STRATEGY = "the small print of a battle's strategy"
    HELP = "how to perform an action command"
    QUEST = "a quest's description, of which the board shows the first page"
    OTHER = "markup whose text area the documentation does not give"
    NOT_MARKUP = "a number, or a text that the game never shows"


ROLES_BY_USE = {
    Use.DIALOGUE: (Role.BOX,),
    Use.BATTLE_BOX: (Role.BOX,),
    Use.DESCRIPTION: (Role.LIST, Role.BATTLE_LIST, Role.PAUSE_LIST, Role.SHOP, Role.DESCRIPTION),
    Use.SKILL: (Role.BATTLE_LIST, Role.PAUSE_LIST),
    Use.STRATEGY: (Role.BATTLE_LIST,),
    Use.HELP: (Role.HELP,),
    Use.QUEST: (Role.QUEST,),
    Use.OTHER: (Role.LABEL,),
    Use.NOT_MARKUP: (),
}
"""Every place where the game shows a string of each use, the tightest first."""

_NAME, _ARTICLE = {"name": Use.OTHER}, {"article": Use.OTHER}
_FIELDS = {
    "items": {**_NAME, "": Use.NOT_MARKUP, "description": Use.DESCRIPTION, **_ARTICLE},
    "badgename": {**_NAME, "description": Use.DESCRIPTION, **_ARTICLE},
    "skills": {**_NAME, "description": Use.SKILL},
    "enemytattle": {
        **_NAME,
        "biography": Use.OTHER,
        **dict.fromkeys(("vi", "kabbu", "leif"), Use.BATTLE_BOX),
    },
    "loretext": {**_NAME, "book": Use.DIALOGUE},
    "boardquests": {**_NAME, "description": Use.QUEST, "author": Use.OTHER},
    "discoveries": {**_NAME, "description": Use.OTHER},
    "synopsis": {**_NAME, "description": Use.OTHER},
    "cardtext": {"description": Use.OTHER, "": Use.NOT_MARKUP},
}
FIELD_NAMES = {key: tuple(fields) for key, fields in _FIELDS.items()}
FIELD_USES = {key: tuple(fields.values()) for key, fields in _FIELDS.items()}

DIALOGUE_TABLES = ("commondialogue", "carddialogue", *(f"fortuneteller{n}" for n in range(3)))
MENU_TABLES = ("menutext", "actioncommands", "areanames", "areadesc", "musiclist", "fishing")
NOT_SETTEXT = ("credits", "boardgame", "librarymap")

_TABLE_FILES = (
    *("ActionCommands", "AreaDesc", "AreaNames", "BadgeName", "BoardGame", "BoardQuests"),
    *("CardDialogue", "CardText", "CommonDialogue", "Credits", "Discoveries", "EnemyTattle"),
    *("Fishing", "FortuneTeller0", "FortuneTeller1", "FortuneTeller2", "Items", "LibraryMap"),
    *("LoreText", "MenuText", "MusicList", "Skills", "Synopsis"),
)
_STRATEGY_ROWS = (69, 70, 71, 72, 272)

PAGED_TABLES = ("enemytattle", "boardquests", "discoveries", "synopsis")
TABLE_PAGE = re.compile(r"\{|\}[^}|]*\}|((?:\|[^|]*\||[^{}|])+)")
"""In those tables `{` starts a page, and `}FLAG}` one that shows only with that flag."""
AREA_PAGE = re.compile(r"((?:\|[^|]*\||[^{|])+)")
"""In AreaDesc only `{` does."""


def menu_use(key: str, row: Key) -> Use:
    """Return the use of a row in a table that has neither fields nor dialogue."""
    if key == "actioncommands":
        return Use.HELP
    return Use.STRATEGY if key == "menutext" and row in _STRATEGY_ROWS else Use.OTHER


@cache
def map_names() -> tuple[str, ...]:
    """Return the game's maps, in the order of its numbers for them."""
    return tuple((Path(__file__).parent / "data" / "map_names.txt").read_text("ascii").split())


@cache
def game_files() -> dict[str, str]:
    """By key, where each of the game's files lies in a language folder."""
    maps = {name.lower(): f"Maps/{name}" for name in map_names()}
    return maps | {name.lower(): name for name in _TABLE_FILES}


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


@lru_cache(maxsize=64)
def start_style(role: Role, slot: str) -> Style:
    if size := TEXT_AREAS[role].size if role in TEXT_AREAS else _START_SIZES.get(role):
        return Style(size_x=size[0], size_y=size[1])
    return Style(seconds_per_letter=0.03 if slot == "ja" else 0.02)


def text_area_opening(role: Role, slot: str) -> str:
    return TEXT_AREAS[role].wrapping_in(slot).opening if role in TEXT_AREAS else ""


def are_alike(one: Role, other: Role) -> bool:
    """Say whether two text areas differ only in their names and in what the game is doing."""
    return {one, other} <= TEXT_AREAS.keys() and TEXT_AREAS[one][1:-1] == TEXT_AREAS[other][1:-1]


def name_of(role: Role) -> str:
    """Return what to call the place where a string of this role shows."""
    if role in TEXT_AREAS:
        return TEXT_AREAS[role].name
    return "bubble" if role is Role.BUBBLE else "box"
