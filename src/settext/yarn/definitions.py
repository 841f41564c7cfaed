"""The host's commands and functions, as the `.ysls.json` files of Yarn Spinner's editor list them.

They serve the tools alone. Play never reads them, so they change no event.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from settext.core.errors import FileError, count
from settext.core.files import read_text
from settext.core.source import Place
from settext.yarn.projects import definition_files, lowered, read_json
from settext.yarn.tree import BOOL, NUMBER, STRING

_TYPES = {"bool": BOOL, "boolean": BOOL, "number": NUMBER, "string": STRING, "node": STRING}


class HostParameter(NamedTuple):
    name: str
    type: str | None
    """None for any, and for one of the engine's, such as a game object."""
    is_optional: bool = False
    repeats: bool = False
    documentation: str = ""


class Definition(NamedTuple):
    parameters: tuple[HostParameter, ...] | None
    """None if the files do not tell them all."""
    result: str | None
    documentation: str = ""

    def parameters_for(self, given: int) -> list[HostParameter]:
        """Return the parameter of each argument, as far as there are any."""
        own = list(self.parameters or ())
        return (own + [it for it in own[-1:] if it.repeats] * given)[:given]

    def count_fault(self, given: int) -> str | None:
        own = self.parameters or ()
        least = sum(not it.is_optional for it in own)
        if self.parameters is None or least <= given == len(self.parameters_for(given)):
            return None
        bound, number = ("at least ", least) if given < least else ("at most ", len(own))
        bound = bound if least < len(own) else ""
        return f"takes {bound}{count(number, 'argument')}, but has {given} here"


class Definitions(NamedTuple):
    commands: Mapping[str, Definition]
    functions: Mapping[str, Definition]


def definitions_near(home: Path) -> Definitions:
    """The older format has the same fields, with capitals."""
    commands: dict[str, Definition] = {}
    functions: dict[str, Definition] = {}
    for file in definition_files(home):
        data = read_json(read_text(file), file, '{"commands": []}')
        # Unity's older files leave out default values, and the object that a command is sent to.
        is_rough = "version" not in data and file.name.endswith("generated.ysls.json")
        for key, found in (("commands", commands), ("functions", functions)):
            for entry in _entries(data, key, "yarnName", file):
                name, listed = entry["yarnname"], _entries(entry, "parameters", "name", file)
                is_sure = "parameters" in entry and not is_rough
                parameters = tuple(map(_parameter, listed)) if is_sure else None
                if name in found and found[name].parameters != parameters:
                    parameters = None  # It has several forms.
                result = entry.get("return")
                result = result.get("type") if isinstance(result, dict) else entry.get("returntype")
                text = str(entry.get("documentation", ""))
                found[name] = Definition(parameters, _TYPES.get(str(result).lower()), text)
    return Definitions(commands, functions)


def _entries(data: dict[str, Any], key: str, name: str, file: Path) -> list[dict[str, Any]]:
    listed = data.get(key, [])
    listed = listed if isinstance(listed, list) else [None]
    entries = [lowered(it) if isinstance(it, dict) else {} for it in listed]
    if not all(isinstance(it.get(name.lower()), str) for it in entries):
        raise FileError(f'"{key}" must be a list of objects with a "{name}"', Place(str(file)))
    return entries


def _parameter(entry: dict[str, Any]) -> HostParameter:
    kind, repeats = _TYPES.get(str(entry.get("type")).lower()), bool(entry.get("isparamsarray"))
    text = str(entry.get("documentation", ""))
    return HostParameter(entry["name"], kind, repeats or "defaultvalue" in entry, repeats, text)
