"""Makes up ids for what a story leaves unnamed, and writes them into its files as tags.

Since the ids stay what they were, no catalog or save notices.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from hashlib import blake2s
from pathlib import Path
from typing import NamedTuple

from settext.core.errors import FileError
from settext.core.files import decode, encode_like, read_bytes
from settext.core.source import LINE_END, Place, Source, Span
from settext.yarn.line_parser import RawText
from settext.yarn.tree import Line, Story


class Namer:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._taken = {
            tag for source in sources for tag in re.findall(r"line:([0-9a-f]{8})", source.text)
        }
        self._uses: Counter[tuple[str, ...]] = Counter()

    def name(self, *traits: str) -> str:
        """Return eight hex digits that no tag has. Things alike in all traits go by their order."""
        while True:
            self._uses[traits] += 1
            name = _made_up(traits, self._uses[traits])
            if name not in self._taken:
                self._taken.add(name)
                return name


def _made_up(traits: tuple[str, ...], ordinal: int) -> str:
    data = "\n".join((*traits, str(ordinal))).encode(errors="replace")
    return blake2s(data, digest_size=4).hexdigest()


def lasting_ids(story: Story, earlier: Container[str]) -> set[str]:
    """Return the ids that cannot have passed to another line, given those of an earlier version.

    Made-up ids of equal lines go by their order, and so do the tags that `tag` makes of them.
    """
    twins: dict[tuple[str, ...], list[Line]] = defaultdict(list)
    for line in story.lines.values():
        kind = "shadow" if line.shadow else "line"
        twins[kind, story.nodes[line.node].title, line.text].append(line)
    lasting: set[str] = set()
    for traits, lines in twins.items():
        by_order = [_made_up(traits, ordinal + 1) for ordinal in range(len(lines) + 1)]
        if len(lines) > 1 or by_order[1] in earlier:
            found = set(by_order).intersection(line.id for line in lines)
            ids = [line.id for line in lines if line.id in found]
            is_by_order = ids == by_order[: len(ids)]
            lines = [it for it in lines if it.tagged and not (is_by_order and it.id in found)]
        lasting.update(line.id for line in lines)
    return lasting


def own_tags(story: Story) -> set[str]:
    """Return the tags that are not made from a line's words, and so tell it from any other."""
    return {
        line.id
        for line in story.lines.values()
        if line.tagged and line.id != _made_up(("line", story.nodes[line.node].title, line.text), 1)
    }


class Tagging(NamedTuple):
    path: str
    line: int
    before: str
    after: str


def tag_place(line: Line) -> Span:
    """A wide space at the end is part of the text, so a new tag goes after it."""
    at = max(line.end.start, RawText.of(line).span_at(len(line.text)).start)
    return Span(line.end.source, at)


def taggings_of(story: Story) -> dict[str, list[Tagging]]:
    """Return the lines to change, by file. A shadow takes no id of its own."""
    files = defaultdict(list)
    for line in story.lines.values():
        if not line.tagged and not line.shadow:
            source, at, _ = tag_place(line)
            after = f"{source.text[:at]} #line:{line.id}{source.text[at:]}"
            files[source.path].append(Tagging(source.path, source.line, source.text, after))
    return {path: sorted(taggings) for path, taggings in files.items()}


def tagged_file(path: Path, taggings: list[Tagging], encoding: str | None = None) -> bytes:
    """Return a file's bytes with the tags in, and all else as it is."""
    data = read_bytes(path)
    parts = re.split(f"({LINE_END.pattern})", decode(data, str(path), encoding))
    for tagging in taggings:
        index = 2 * (tagging.line - 1)
        if parts[index : index + 1] != [tagging.before]:
            cause = "it was saved while it was being tagged; run this again"
            raise FileError(cause, Place(str(path), tagging.line))
        parts[index] = tagging.after
    return encode_like(data, "".join(parts), str(path), encoding)
