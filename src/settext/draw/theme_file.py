"""A theme's TOML file, which has the fields of `Theme`."""

import os
from collections.abc import Collection
from dataclasses import fields as dataclass_fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from settext.draw.fields import table
from settext.draw.theme import Character, Frame, Theme
from settext.markup.errors import FileError
from settext.markup.files import read_text
from settext.markup.frozen import located
from settext.markup.refusals import Field, FieldError
from settext.markup.source import Key, Place, as_key
from settext.script.formats import parse_toml, toml_places


def load_theme(path: str | os.PathLike[str]) -> Theme:
    path = located(path)
    text, name = read_text(path), os.fspath(path)
    try:
        return _Reader(Path(path).parent).theme(parse_toml(text, name))
    except FieldError as error:
        line, column = toml_places(text).get(error.field, (None, None))
        raise FileError(error.cause, Place(name, line, column)) from None


class _Reader:
    """Turns tables into their classes and names into paths. `Theme` checks the values."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def theme(self, data: dict[str, Any]) -> Theme:
        known = [each.name for each in dataclass_fields(Theme)]
        given = self._record((), data, known, files=("bleep", "more_mark", "cursor"))
        for name in ("colors", "frames", "icons", "names", "characters"):
            given[name] = _by_key((name,), given.get(name, {}))
        given["icons"] = {key: self._file(each) for key, each in given["icons"].items()}
        given["names"] = {key: str(each) for key, each in given["names"].items()}
        for name, read in (("frames", self._frame), ("characters", self._character)):
            given[name] = {key: read((name, key), each) for key, each in given[name].items()}
        if "name_frame" in given:
            given["name_frame"] = self._frame(("name_frame",), given["name_frame"])
        return Theme(**given)

    def _frame(self, field: Field, data: object) -> Frame:
        return Frame(**self._record(field, data, Frame._fields, files=("image", "tail")))

    def _character(self, field: Field, data: object) -> Character:
        given = self._record(field, data, Character._fields, files=("bleep",))
        portraits = table((*field, "portraits"), given.get("portraits", {}))
        given["portraits"] = {key: self._file(each) for key, each in portraits.items()}
        return Character(**given)

    def _record(
        self, field: Field, data: object, known: Collection[str], files: Collection[str]
    ) -> dict[str, Any]:
        given = table(field, data)
        for key in given:
            if key not in known:
                near = get_close_matches(key[:80], known, n=1)
                hint = f"did you mean '{near[0]}'?" if near else f"there are {', '.join(known)}"
                raise FieldError((*field, key), f"is not a field of a theme; {hint}")
        return {key: self._file(each) if key in files else each for key, each in given.items()}

    def _file(self, value: object) -> object:
        return self._folder / value if isinstance(value, str) else value


def _by_key(field: Field, data: object) -> dict[Key, Any]:
    return {as_key(key): value for key, value in table(field, data).items()}
