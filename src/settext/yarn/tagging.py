"""Writes into a story's files the ids that were made up for its untagged lines.

Since the ids stay what they were, no catalogue or save notices.
"""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from settext.markup.errors import FileError
from settext.markup.files import decode, encode_like, read_bytes
from settext.markup.source import Place
from settext.yarn.tree import Story

_LINE_END = re.compile(r"(\r\n?|\n)")


class Tagging(NamedTuple):
    path: str
    line: int
    before: str
    after: str


def taggings_of(story: Story) -> dict[str, list[Tagging]]:
    """Return the lines to change, by file. A shadow takes no id of its own."""
    files = defaultdict(list)
    for line in story.lines.values():
        if not line.tagged and not line.shadow:
            source = line.end.source
            # A wide space at the end is part of the text.
            at = max(line.end.start, line.span_at(len(line.text)).start)
            after = f"{source.text[:at]} #line:{line.id}{source.text[at:]}"
            files[source.path].append(Tagging(source.path, source.line, source.text, after))
    return {path: sorted(taggings) for path, taggings in files.items()}


def tagged_file(path: Path, taggings: list[Tagging], encoding: str | None = None) -> bytes:
    """Return a file's bytes with the tags in, and all else as it is."""
    data = read_bytes(path)
    parts = _LINE_END.split(decode(data, str(path), encoding))
    for tagging in taggings:
        index = 2 * (tagging.line - 1)
        if parts[index : index + 1] != [tagging.before]:
            cause = "it was saved while it was being tagged; run this again"
            raise FileError(cause, Place(str(path), tagging.line))
        parts[index] = tagging.after
    return encode_like(data, "".join(parts), str(path), encoding)
