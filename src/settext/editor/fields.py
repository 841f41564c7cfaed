"""The fields of a table's row, by name."""

from typing import NamedTuple

from settext.bugfables.tables import FIELD_NAMES
from settext.core.source import Key, Source
from settext.script.script import Script
from settext.script.texts import field_uses, file_key


class Field(NamedTuple):
    name: str
    start: int
    end: int


def fields_of(script: Script, line_id: Key) -> list[Field]:
    """A line that is no row has none."""
    if not field_uses(script):
        return []
    names, fields, start = FIELD_NAMES[file_key(script.path)], [], 0
    for index, text in enumerate(script.source(line_id).text.split("@")):
        name = names[index] if index < len(names) else ""
        fields.append(Field(name.capitalize() or f"Field {index + 1}", start, start + len(text)))
        start += len(text) + 1
    return fields


def field_name(script: Script, line_id: Key, text: Source) -> str:
    """Name the field of a row in which a text starts."""
    offset = text.column - script.source(line_id).column
    return next((each.name for each in fields_of(script, line_id) if offset <= each.end), "")
