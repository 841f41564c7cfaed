"""The strings of a file, each with what it is shown as, for lines and for the game's tables."""

from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from settext.commands.binding import Binder
from settext.commands.values import Role
from settext.markup.source import Key, Source
from settext.script.roles import role_of
from settext.script.script import Script


class Use(Enum):
    DIALOGUE = "a line, in whatever role the script gives it"
    BATTLE_BOX = "a main box during a battle"
    DESCRIPTION = "the small print under an item"
    OTHER = "markup whose room the documentation does not give"
    NOT_MARKUP = "a number, or a text that the game never shows"


_NAME_AND_PAGES = (Use.OTHER, Use.OTHER)

TABLES: dict[str, tuple[Use, ...]] = {
    "items": (Use.OTHER, Use.NOT_MARKUP, Use.DESCRIPTION, Use.OTHER),
    "badgename": (Use.OTHER, Use.DESCRIPTION, Use.OTHER),
    "skills": (Use.OTHER, Use.DESCRIPTION),
    "enemytattle": (*_NAME_AND_PAGES, *[Use.BATTLE_BOX] * 3),
    "loretext": (Use.OTHER, Use.DIALOGUE),
    "boardquests": (*_NAME_AND_PAGES, Use.OTHER),
    "discoveries": _NAME_AND_PAGES,
    "synopsis": _NAME_AND_PAGES,
    "cardtext": (Use.OTHER, Use.NOT_MARKUP),
}
"""By file name, the use of each field. `@` separates the fields."""

_ROLES = {Use.DESCRIPTION: Role.DESCRIPTION, Use.OTHER: Role.LABEL}
_DIALOGUE_FILES = ("commondialogue", "carddialogue", *(f"fortuneteller{n}" for n in range(3)))
_MENU_FILES = ("menutext", "actioncommands", "areanames", "areadesc", "musiclist", "fishing")
_NOT_SETTEXT = ("credits", "boardgame", "librarymap")


class ScriptText(NamedTuple):
    source: Source
    use: Use = Use.DIALOGUE
    role: Role = Role.BOX

    @property
    def has_room(self) -> bool:
        """Whether we know how much room the game gives it."""
        return self.use is not Use.OTHER


def file_key(path: str) -> str:
    return Path(path).stem.lower()


def is_settext(script: Script) -> bool:
    return file_key(script.path) not in _NOT_SETTEXT or script.is_toml


def field_uses(script: Script) -> tuple[Use, ...] | None:
    """Return the uses of a table's fields, or None if `@` separates nothing in this file."""
    is_map = (script.folder and not script.is_table) or script.is_toml
    return None if is_map else TABLES.get(file_key(script.path))


def texts_of(script: Script, binder: Binder, only: Key | None = None) -> Iterator[ScriptText]:
    """Yield the strings of a file, or of `only` one of its lines."""
    if not is_settext(script):
        return
    key, uses = file_key(script.path), field_uses(script)
    is_menu = (
        key not in _DIALOGUE_FILES if script.is_table else key in _MENU_FILES and not script.folder
    )
    for line_id in script if only is None else [only]:
        source = script.source(line_id)
        if uses:
            yield from fields(source, uses)
        elif source.text and is_menu:
            yield ScriptText(source, Use.OTHER, Role.LABEL)
        elif source.text:
            yield ScriptText(source, role=role_of(source, script, binder))


def shown_texts(script: Script, binder: Binder, line_id: Key) -> list[ScriptText]:
    """Return what to show of a line: the fields whose room is known, or else all, as boxes."""
    texts = list(texts_of(script, binder, line_id)) or [ScriptText(script.source(line_id))]
    sized = [text for text in texts if text.has_room]
    return sized or [text._replace(role=Role.BOX) for text in texts]


def fields(row: Source, uses: tuple[Use, ...]) -> Iterator[ScriptText]:
    column = row.column
    for text, use in zip(row.text.split("@"), uses, strict=False):
        if text and use is not Use.NOT_MARKUP:
            yield ScriptText(row._replace(text=text, column=column), use, _ROLES.get(use, Role.BOX))
        column += len(text) + 1
