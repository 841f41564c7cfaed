"""What the editor needs of a file, whatever its kind: its texts, and its bytes with others."""

import hashlib
import os
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from settext.commands.binding import binder_for
from settext.commands.values import FIT_DIALECT
from settext.core.matching import Item, Verdict, match, unknown
from settext.markup.source import as_key
from settext.preview.nodes import NodeFile
from settext.preview.words import Text, texts_in
from settext.script.editing import file_with
from settext.script.formats import LINE_END
from settext.script.outline import commands_in, masked
from settext.script.script import Script
from settext.script.texts import field_uses

Outline = Mapping[str, str | None]
"""What each text of a file is known by, in order and by id. None if that was not kept."""

Followed = dict[str, tuple[str, bool]]
"""For each old id that is not gone, the new one and whether that is certain."""


class Editable(Hashable, Protocol):
    kind: str
    """`script`, `yarn` or `catalog`."""
    path: Path | None
    multiline: bool

    def texts(self) -> Mapping[str, str]:
        """Return the saved texts by id, in the file's order."""

    def file_line(self, id: str, /) -> int | None: ...

    def objection(self, id: str, text: str, /) -> str | None:
        """Say why a text would damage the file."""

    def bytes_with(self, changes: Mapping[str, str], /) -> bytes:
        """Read the file again. Raise an error if it has changed, or cannot hold the texts."""

    def listing(self, drafts: Mapping[str, str], /) -> list[dict[str, Any]]: ...

    def outline(self) -> Outline: ...

    def followed(self, old: Outline, /) -> Followed: ...

    def context(self, id: str, /) -> str:
        """Return what else than a text must not change unseen while it is edited."""

    def recalled(self, hashes: Sequence[str], id: str, text: str, /) -> Outline:
        """Return as much of an outline as a draft of version 1 has kept, or a page knows."""


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def editable_script(script: Script) -> Editable:
    return YarnFile(script) if isinstance(script, NodeFile) else ScriptFile(script)


class ScriptFile:
    """A line file, a table or a TOML script."""

    kind = "script"

    def __init__(self, script: Script) -> None:
        self.script = script
        self.path = Path(script.path) if os.path.isfile(script.path) else None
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

    def outline(self) -> Outline:
        return self._texts

    def followed(self, old: Outline) -> Followed:
        names, ids = self._names(old), list(self._texts)
        before, after = (
            [self._item(text)._replace(name=names.get(id)) for id, text in each.items()]
            for each in (old, self._texts)
        )
        return {
            id: (ids[index], verdict is Verdict.SAME)
            for id, (verdict, index) in zip(old, match(before, after), strict=True)
            if index is not None
        }

    def _names(self, old: Outline) -> dict[str, str]:
        """Return the ids that the author gave, and that an insertion does not change."""
        return {id: id for id in [*old, *self._texts] if self.script.is_toml}

    def _item(self, text: str | None) -> Item:
        if text is None:
            return unknown()
        text = masked(text, binder_for(FIT_DIALECT))
        return Item(text, words=text, shape=tuple(commands_in(text)))

    def context(self, id: str) -> str:
        return ""

    def recalled(self, hashes: Sequence[str], id: str, text: str) -> Outline:
        if not self.multiline:  # Each line was hashed.
            texts = {hash_of(each): each for each in [*self._texts.values(), text]}
            return {str(at): texts.get(each) for at, each in enumerate(hashes)} | {id: text}
        # Each id was hashed.
        group = (f"{_title(id)} ({at + 1})" for at in range(len(hashes)))
        ids = {hash_of(each): each for each in [*self._texts, *group, _title(id), id]}
        return {ids.get(each, each): None for each in hashes} | {id: text}


class YarnFile(ScriptFile):
    kind = "yarn"

    def __init__(self, nodes: NodeFile) -> None:
        super().__init__(nodes)
        self._nodes, self.multiline = nodes, True

    def objection(self, id: str, text: str) -> str | None:
        rows = (row.strip() for row in reversed(LINE_END.split(text)))
        last_row = next((row for row in rows if row and not row.startswith("//")), "===")
        if not last_row.startswith("===") and id != next(reversed(self._texts)):
            return "this node would run into the next one; end it with a line of ==="
        return _nul_in(text)

    def bytes_with(self, changes: Mapping[str, str]) -> bytes:
        return self._nodes.file_with({as_key(id): text for id, text in changes.items()})

    def _names(self, old: Outline) -> dict[str, str]:
        """A title names a node unless a group shares it, in either version."""
        counts = Counter(map(_title, old)) | Counter(map(_title, self._texts))
        return {title: title for title, count in counts.items() if count == 1}

    def _item(self, text: str | None) -> Item:
        if text is None:
            return unknown()
        headers, _, body = text.partition("\n---")
        return Item(text, words=frozenset(body.split()) - {"==="}, shape=headers)


def _title(id: str) -> str:
    return id.partition(" (")[0]


def _nul_in(text: str) -> str | None:
    return "a NUL character would make the file unreadable; remove it" if "\0" in text else None
