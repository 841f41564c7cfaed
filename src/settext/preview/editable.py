"""What the editor needs of a file, whatever its kind: its texts, and its bytes with others."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from settext.markup.source import as_key
from settext.preview.following import Found, Outline
from settext.preview.nodes import NodeFile
from settext.preview.words import Text, texts_in
from settext.script.editing import file_with
from settext.script.formats import LINE_END
from settext.script.script import Script
from settext.script.texts import field_uses


class Editable(Protocol):
    kind: str
    """`script`, `yarn` or `catalog`."""
    path: Path | None
    multiline: bool
    positional: bool
    """Whether an id is only a position, so that an inserted line changes it."""

    def texts(self) -> Mapping[str, str]:
        """Return the saved texts by id, in the file's order."""

    def file_line(self, id: str, /) -> int | None: ...

    def objection(self, id: str, text: str, /) -> str | None:
        """Say why a text would damage the file."""

    def bytes_with(self, changes: Mapping[str, str], /) -> bytes:
        """Read the file again. Raise an error if it has changed, or cannot hold the texts."""

    def listing(self, drafts: Mapping[str, str], /) -> list[dict[str, Any]]: ...


@runtime_checkable
class SelfFollowing(Protocol):
    """A file that knows its texts by more than their ids and words."""

    def outline_at(self, id: str, /) -> Outline:
        """Return what to find a text by in a later version. No part of it has a space."""

    def find(self, id: str, outline: Outline, /) -> Found | None: ...


def editable_script(script: Script) -> Editable:
    return YarnFile(script) if isinstance(script, NodeFile) else ScriptFile(script)


class ScriptFile:
    """A line file, a table or a TOML script."""

    kind = "script"

    def __init__(self, script: Script) -> None:
        self.script = script
        self.path = Path(script.path) if os.path.isfile(script.path) else None
        self.positional = not script.is_toml
        self.multiline = script.is_toml or self.path is None
        self._texts = {str(key): script.source(key).text for key in script}

    def texts(self) -> Mapping[str, str]:
        return self._texts

    def file_line(self, id: str) -> int | None:
        return self.script.source(as_key(id)).line if self.path else None

    def objection(self, id: str, text: str) -> str | None:
        if not self.multiline and LINE_END.search(text):
            cause = "a line break here would shift the id of every later line in the file"
            return f"{cause}; write |line| or |next| instead"
        return None if self.script.is_toml else _nul_in(text)

    def changed_fields(self, id: str, text: str) -> str | None:
        """Say so if a table's row would have more or fewer fields."""
        old, new = (each.count("@") + 1 for each in (self._texts[id], text))
        if old == new or not field_uses(self.script):
            return None
        return f"the row's fields, which @ separates, would go from {old} to {new}"

    def bytes_with(self, changes: Mapping[str, str]) -> bytes:
        return file_with(self.script, {as_key(id): text for id, text in changes.items()})

    def listing(self, drafts: Mapping[str, str]) -> list[dict[str, Any]]:
        saved = {str(key): text for key, text in texts_in(self.script).items()}
        typed = {id: Text(text, self.script) for id, text in drafts.items()}
        return [{"id": id, **text.gist} for id, text in (saved | typed).items()]


class YarnFile(ScriptFile):
    kind = "yarn"

    def __init__(self, nodes: NodeFile) -> None:
        super().__init__(nodes)
        self._nodes, self.positional, self.multiline = nodes, False, True

    def objection(self, id: str, text: str) -> str | None:
        rows = (row.strip() for row in reversed(LINE_END.split(text)))
        last_row = next((row for row in rows if row and not row.startswith("//")), "===")
        if not last_row.startswith("===") and id != next(reversed(self._texts)):
            return "this node would run into the next one; end it with a line of ==="
        return _nul_in(text)

    def bytes_with(self, changes: Mapping[str, str]) -> bytes:
        return self._nodes.file_with({as_key(id): text for id, text in changes.items()})


def _nul_in(text: str) -> str | None:
    return "a NUL character would make the file unreadable; remove it" if "\0" in text else None
