"""The game's text files: which there are, and what each field of their rows is.

A language folder has a file for each map, and the tables that all maps share. A row of a table is
one line, whose fields `@` separates. What a field is used for decides where the game shows it.
Files are known here by their key, which is their name in lower case.
"""

import re
from enum import StrEnum
from functools import cache
from pathlib import Path

from settext.core.source import Key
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
