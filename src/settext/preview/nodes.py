"""A Yarn file as a list of its nodes' texts. It is cut without parsing, so a broken one opens."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from settext.markup.source import Key, Source, as_key
from settext.script.formats import split_lines
from settext.script.script import Script

if TYPE_CHECKING:
    from settext.check.story_files import StoryFiles

_TITLE = re.compile(r"^[ \t]*title[ \t]*:[ \t]*([^\s/]+)", re.MULTILINE)


class NodeFile(Script):
    """A node's id is its title, with a number from the second of a node group on."""

    def __init__(self, path: Path, files: "StoryFiles", encoding: str | None) -> None:
        super().__init__()
        self.path, self.settings = str(path), files.settings()
        self.files, self.sources = files, files.sources(encoding)
        self._rows = split_lines(next(it.text for it in self.sources if it.path == self.path))
        nodes: dict[Key, Source] = {}
        seen: Counter[str] = Counter()
        for start, end in _ranges(self._rows):
            text = "\n".join(self._rows[start:end])
            title = found[1] if (found := _TITLE.search(text)) else "(no title)"
            seen[title] += 1
            key = as_key(title if seen[title] == 1 else f"{title} ({seen[title]})")
            nodes[key] = Source(text, self.path, start + 1, 1, key)
        self._lines = nodes

    def sources_with(self, line_id: Key, text: str) -> list[Source]:
        """Return the story's files as they would be with another text for one node."""
        node = self.source(line_id)
        after = self._rows[node.line + node.text.count("\n") :]
        edited = Source("\n".join([*self._rows[: node.line - 1], text, *after]), self.path)
        return [edited if each.path == self.path else each for each in self.sources]


def gist(script: Script, line_id: Key) -> str:
    """Return the start of a line, or of what a node says."""
    text = script[line_id]
    return (text.partition("---")[2].strip() if isinstance(script, NodeFile) else text)[:120]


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
