"""What the editor needs of a file, whatever its kind: its texts, and its bytes with others."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import copy
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from settext.core.errors import FileError
from settext.core.files import decode, read_bytes
from settext.core.matching import Item, Verdict, match, unknown
from settext.core.source import Key, Place, Source, as_key
from settext.editor.words import Text, texts_in
from settext.markup.commands import binder_for
from settext.markup.values import FIT_DIALECT
from settext.script.editing import encoded_exactly, file_with
from settext.script.formats import LINE_END, split_rows
from settext.script.outline import commands_in, masked
from settext.script.script import Script
from settext.script.texts import field_uses

if TYPE_CHECKING:
    from settext.project.story_files import StoryFiles


_TITLE = re.compile(r"^[ \t]*title[ \t]*:[ \t]*([^\s/]+)", re.MULTILINE)


class NodeFile(Script):
    """A node's id is its title, with a number from the second of a node group on."""

    def __init__(self, path: Path, files: "StoryFiles", encoding: str | None) -> None:
        super().__init__()
        self.path, self.settings = str(path), files.settings()
        self.encoding = encoding or self.settings.encoding
        self.files, self.sources = files, files.sources(encoding)
        self._rows = _rows_in(next(it.text for it in self.sources if it.path == self.path))
        nodes: dict[Key, Source] = {}
        seen: Counter[str] = Counter()
        # A file with no node has an empty one, to be typed in.
        for start, end in [*_ranges(self._rows)] or [(0, 1)]:
            text = "\n".join(self._rows[start:end])
            title = found[1] if (found := _TITLE.search(text)) else "(no title)"
            seen[title] += 1
            key = as_key(title if seen[title] == 1 else f"{title} ({seen[title]})")
            nodes[key] = Source(text, self.path, start + 1, 1, key)
        self._lines = nodes

    def with_nodes(self, texts: Mapping[Key, str]) -> "NodeFile":
        """Return this file with other texts for some nodes. They keep their ids."""
        other, rows, nodes, end = copy(self), [], {}, 0
        for key in self:
            node = self.source(key)
            rows += self._rows[end : node.line - 1]
            nodes[key] = node._replace(text=texts.get(key, node.text), line=len(rows) + 1)
            rows += nodes[key].text.split("\n")
            end = node.line + node.text.count("\n")
        other._rows, other._lines = rows + self._rows[end:], nodes
        return other.beside({self.path: other})

    def beside(self, by_path: Mapping[str, Script]) -> "NodeFile":
        other = copy(self)
        other.sources = [
            Source("\n".join(file._rows), each.path)
            if isinstance(file := by_path.get(each.path), NodeFile)
            else each
            for each in self.sources
        ]
        return other

    def file_with(self, changes: Mapping[Key, str]) -> bytes:
        """Return the file with other texts for some nodes. Every other byte stays as it is."""
        data = read_bytes(self.path)
        text = decode(data, self.path, self.encoding)
        if _rows_in(text) != self._rows:
            raise FileError("it changed after it was read; save again", Place(self.path))
        ends = [*LINE_END.findall(text), ""]
        rows = list(zip(self._rows, ends, strict=False))
        for key in sorted(changes, key=lambda key: -self.source(key).line):
            start = self.source(key).line - 1
            node = slice(start, start + self[key].count("\n") + 1)
            rows[node] = _with_ends(LINE_END.split(changes[key]), rows[node], ends[0] or "\n")
        return encoded_exactly(data, "".join(map("".join, rows)), self.path, self.encoding)


def _rows_in(text: str) -> list[str]:
    return split_rows(text) or [""]


def _with_ends(new: list[str], old: list[tuple[str, str]], usual: str) -> list[tuple[str, str]]:
    """Give each row that stays its own line end, and the last row that of the old last."""
    ends = [old[0][1] or usual] * len(new)
    for was, now, count in SequenceMatcher(None, [it for it, _ in old], new).get_matching_blocks():
        ends[now : now + count] = [end or usual for _, end in old[was : was + count]]
    return list(zip(new, [*ends[:-1], old[-1][1]], strict=True))


def _ranges(rows: list[str]) -> Iterator[tuple[int, int]]:
    start = None
    for index, row in enumerate(rows):
        if start is None and row.strip():
            start = index
        if start is not None and row.lstrip().startswith("==="):
            yield start, index + 1
            start = None
    if start is not None:
        yield start, len(rows)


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
