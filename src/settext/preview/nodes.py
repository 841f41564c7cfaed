"""A Yarn file as a list of its nodes' texts. It is cut without parsing, so a broken one opens."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import copy
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING

from settext.markup.errors import FileError
from settext.markup.files import decode, read_bytes
from settext.markup.source import Key, Place, Source, as_key
from settext.script.editing import encoded_exactly
from settext.script.formats import LINE_END, split_lines
from settext.script.script import Script

if TYPE_CHECKING:
    from settext.check.story_files import StoryFiles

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
    return split_lines(text, LINE_END) or [""]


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
