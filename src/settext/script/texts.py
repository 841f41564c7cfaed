"""The strings of a file, each with what it is shown as, for lines and for the game's tables."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from settext.bugfables.tables import (
    DIALOGUE_TABLES,
    FIELD_USES,
    MENU_TABLES,
    NOT_SETTEXT,
    ROLES_BY_USE,
    TEXT_AREAS,
    Use,
    menu_use,
)
from settext.core.errors import SetTextError
from settext.core.source import Key, Source
from settext.layout.box import Box
from settext.markup.binding import Binder
from settext.markup.values import Role
from settext.script.links import role_of
from settext.script.script import Script

_PAGE_END = re.compile("[{}]")


class ScriptText(NamedTuple):
    source: Source
    use: Use = Use.DIALOGUE
    role: Role = Role.BOX

    @property
    def has_text_area(self) -> bool:
        """Whether we know the text area that the game shows it in."""
        return self.use is not Use.OTHER

    @property
    def situation(self) -> Mapping[str, Any]:
        """Those of the `GameOptions` that say what the game is doing while it shows."""
        if self.role in TEXT_AREAS:
            return TEXT_AREAS[self.role].situation
        return {"battle": True} if self.use is Use.BATTLE_BOX else {}


@lru_cache(maxsize=1024)
def file_key(path: str) -> str:
    return Path(path).stem.lower()


def table_key(script: Script) -> str:
    """Return the key by which a file may be one of the game's tables. Some never are."""
    is_map = script.folder and not script.is_table
    return "" if is_map or script.is_toml or script.is_story else file_key(script.path)


def is_settext(script: Script) -> bool:
    return table_key(script) not in NOT_SETTEXT


def field_uses(script: Script) -> tuple[Use, ...] | None:
    """Return the uses of a table's fields, or None if `@` separates nothing in this file."""
    return FIELD_USES.get(table_key(script))


def texts_of(script: Script, binder: Binder, only: Key | None = None) -> Iterator[ScriptText]:
    """Yield the strings of a file, or of `only` one line, once for each place where they show."""
    if (key := table_key(script)) in NOT_SETTEXT:
        return
    uses = FIELD_USES.get(key)
    is_menu = key not in DIALOGUE_TABLES if script.is_table else key in MENU_TABLES
    for line_id in script if only is None else [only]:
        source = script.source(line_id)
        if uses:
            yield from fields(source, uses)
        elif source.text and is_menu:
            yield from _in_each_place(source, menu_use(key, line_id))
        elif source.text:
            yield ScriptText(source, role=role_of(source, script, binder))


def shown_texts(script: Script, binder: Binder, line_id: Key) -> list[ScriptText]:
    """Return what to show of a line: the fields whose text area is known, or else all, as boxes.

    A field that shows in several places comes once, in the tightest.
    """
    texts = list(texts_of(script, binder, line_id)) or [ScriptText(script.source(line_id))]
    sized = [
        text for text in texts if text.has_text_area and text.role not in ROLES_BY_USE[text.use][1:]
    ]
    return sized or [text._replace(role=Role.BOX) for text in texts]


def worst_place(text: ScriptText, boxes_of: Callable[[ScriptText], list[Box]]) -> ScriptText:
    """Return one of `shown_texts` in the first of its places where it overflows, or as it is."""
    if others := [text._replace(role=role) for role in ROLES_BY_USE[text.use][1:]]:
        # Whoever plays the string meets its fault again, and reports it.
        with suppress(SetTextError):
            for each in (text, *others):
                if any(box.overflows for box in boxes_of(each)):
                    return each
    return text


def fields(row: Source, uses: tuple[Use, ...]) -> Iterator[ScriptText]:
    for field, use in zip(row.fields(), uses, strict=False):
        text, column = field.text, field.column
        # Only the pause menu shows a quest's later pages.
        end = len(_PAGE_END.split(text, maxsplit=1)[0] if use is Use.QUEST else text)
        for start, part, its_use in (0, text[:end], use), (end, text[end:], Use.OTHER):
            if part and ROLES_BY_USE[its_use]:
                yield from _in_each_place(row._replace(text=part, column=column + start), its_use)


def _in_each_place(source: Source, use: Use) -> list[ScriptText]:
    return [ScriptText(source, use, role) for role in ROLES_BY_USE[use]]
