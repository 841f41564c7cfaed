"""A dialogue as JSON, and back.

The file is `{"format", "version", "options", "shared", "dialogue", "checksum"}`. In `dialogue`, a
JSON list is a list, and an object names its type under "$" beside its fields. Values that recur
(sources, styles) stand once in `shared`. Only the classes listed here are ever built.

The field names of those classes are the format: a new field needs a default, and any other change
a new version and a migration. tests/data holds files of each version.
"""

import dataclasses
import hashlib
import json
from collections import deque
from enum import Enum
from typing import Any, NamedTuple

from settext.commands.events import Event, event_class
from settext.commands.values import Role
from settext.engine import steps
from settext.engine.cursor import Cursor, Frame
from settext.engine.history import GameHistory, History, ReadHistory
from settext.engine.setup import Options, Setup
from settext.engine.state import Change, State
from settext.engine.typist import Typist
from settext.fonts.cells import Cells
from settext.fonts.font import Font, Sprite
from settext.layout.box import Area, Box, Line, Look, Run, Style
from settext.layout.page import Page
from settext.layout.setting import PageTurn, Pen, Placement
from settext.markup import errors
from settext.markup.errors import FileError, SetTextError, UsageError
from settext.markup.source import Markup, Place, Source, Span
from settext.markup.tokens import Bar, Command, Text

FORMAT = "settext dialogue"
VERSION = 1


class Snapshot(NamedTuple):
    cursor: Cursor
    history: History
    typist: Typist
    pen: Pen
    state: State
    at_rest: bool
    events: list[Event]
    fault: tuple[str, str, Place | None] | None


_SHARED = (Source, Style, Area, Look)
_TYPES: dict[str, type] = {
    each.__name__: each
    for each in (
        *_SHARED,
        *(Snapshot, Cursor, Frame, Role, State, Change, GameHistory, ReadHistory, Typist),
        *(Span, Place, Text, Bar, Command, Sprite, Run, Line, Box, Page, Pen, Placement, PageTurn),
        *(steps.Signal, steps.Pause, steps.HistoryLock, steps.Bubble),
        *(steps.CloseBubbles, steps.PromptKind, steps.Prompt, steps.Wait, steps.Stop),
    )
}
_CONTAINERS: dict[str, type] = {"tuple": tuple, "deque": deque, "dict": dict}


def dump(snapshot: Snapshot, setup: Setup) -> str:
    encoder = _Encoder()
    dialogue = encoder.encode(snapshot)
    area = setup.area._asdict() | {"font": setup.area.font.identity}
    del area["leading"]
    options = {"rules": setup.rules.name, **area, **setup.context._asdict()}
    content = {"options": options, "shared": encoder.shared, "dialogue": dialogue}
    return json.dumps(
        {"format": FORMAT, "version": VERSION, **content, "checksum": _checksum(content)}
    )


def parse(saved: str | bytes, options: Options) -> tuple[Snapshot, Setup]:
    content = _verified(saved)
    saved_options = dict(content["options"])
    font_name = saved_options.pop("font")
    for cells in (Cells(), Cells(scalable=False)):
        if font_name == cells.identity:
            saved_options["font"] = cells
    setup = Setup.of(**{**saved_options, **{key: value for key, value in options.items() if value}})
    if setup.area.font.identity != font_name:
        raise UsageError(f"this dialogue was laid out in {font_name}; pass that font again")
    if setup.rules.name != saved_options["rules"]:
        raise UsageError(f"this dialogue was saved under the {saved_options['rules']} rules")
    try:
        return _Decoder(content["shared"], setup).decode(content["dialogue"]), setup
    except (LookupError, TypeError, ValueError) as error:
        raise error if isinstance(error, UsageError) else _damaged("its parts do not fit") from None


def fault_from(code: str, cause: str, place: Place | None) -> SetTextError:
    kinds = (each for each in errors.SetTextError.__subclasses__() if each.code == code)
    return next(kinds, SetTextError)(cause, place)


def _verified(saved: str | bytes) -> dict[str, Any]:
    try:
        data = json.loads(saved.removeprefix("\ufeff") if isinstance(saved, str) else saved)
    except (ValueError, RecursionError) as error:
        raise _damaged(f"it is not whole JSON ({error})") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise FileError("this is not a saved dialogue")
    version = data.get("version")
    if isinstance(version, int) and version > VERSION:
        cause = (
            f"this saved dialogue has version {version}, newer than this settext reads ({VERSION})"
        )
        raise FileError(f"{cause}; upgrade settext")
    content = {key: data.get(key) for key in ("options", "shared", "dialogue")}
    if version != VERSION or data.get("checksum") != _checksum(content):
        raise _damaged("it has changed since it was saved")
    return content


def _damaged(why: str) -> FileError:
    return FileError(f"this saved dialogue is damaged: {why}")


def _checksum(content: object) -> str:
    # Tools that rewrite JSON turn 1.0 into 1, which changes nothing that matters.
    plain = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


class _Encoder:
    def __init__(self) -> None:
        self.shared: list[object] = []
        self._positions: dict[tuple[type, object], int] = {}

    def encode(self, value: Any) -> object:
        if isinstance(value, _SHARED):
            key = type(value), value
            if key not in self._positions:
                self.shared.append(self._record(value))
                self._positions[key] = len(self.shared) - 1
            return {"$": "shared", "is": self._positions[key]}
        if isinstance(value, Enum):
            return {"$": type(value).__name__, "value": value.value}
        if isinstance(value, Markup):
            return {"$": "Markup", "is": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Font):
            return {"$": "font"}
        if isinstance(value, list):
            return [self.encode(each) for each in value]
        if type(value).__name__ in _CONTAINERS:
            items = map(list, value.items()) if isinstance(value, dict) else value
            return {"$": type(value).__name__, "is": self.encode(list(items))}
        if isinstance(value, Event):
            return {"$": "event", "command": value.command, "is": self.encode(vars(value))}
        return self._record(value)

    def _record(self, value: Any) -> dict[str, object]:
        kind = State if isinstance(value, State) else type(value)
        if _TYPES.get(kind.__name__) is not kind:
            raise UsageError(
                f"a {kind.__name__} in the state cannot be saved; use numbers and strings"
            )
        names = getattr(kind, "_fields", None)
        names = [each.name for each in dataclasses.fields(kind)] if names is None else names
        return {"$": kind.__name__} | {name: self.encode(getattr(value, name)) for name in names}


class _Decoder:
    def __init__(self, shared: list[object], setup: Setup) -> None:
        self._setup = setup
        self._shared = [self.decode(each) for each in shared]

    def decode(self, data: Any) -> Any:
        if isinstance(data, list):
            return [self.decode(each) for each in data]
        if not isinstance(data, dict):
            return data
        kind = data["$"]
        if kind == "shared":
            return self._shared[int(data["is"])]
        if kind == "font":
            return self._setup.area.font
        if kind == "Markup":
            return Markup(data["is"])
        if kind in _CONTAINERS:
            return _CONTAINERS[kind](self.decode(data["is"]))
        if kind == "event":
            if data["command"] not in self._setup.binder.commands:
                raise UsageError(
                    f"this dialogue uses the command '{data['command']}'; declare it again"
                )
            return event_class(self._setup.binder.commands[data["command"]])(
                **self.decode(data["is"])
            )
        return _TYPES[kind](
            **{name: self.decode(each) for name, each in data.items() if name != "$"}
        )
