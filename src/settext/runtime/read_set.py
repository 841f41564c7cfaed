"""What the player has read, as a set of strings that outlasts edits of the script.

Ids go by position, so the set also says which version of its file each id is of:

    Mill:3#2                  a passage's key
    ~5d41402a 3 2 Mill:3#2    its stamp: the version, the line's index in it, and the line's shape
    ~5d41402a:OUTLINE|Mill:   that version of the file

Each stamp is true by itself, so sets of different versions can be merged. When play comes to a
file, the keys of its other versions are renumbered. A story's node counts as a file here.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from settext.core.errors import SetTextError
from settext.core.matching import Item, Verdict, match
from settext.core.source import Source, Span
from settext.layout.passage import Passage, StoryLine, box_number, line_name
from settext.markup.binding import Binder
from settext.runtime.catalogs import untranslated_script
from settext.runtime.read_keys import folders_telling_apart
from settext.runtime.setup import Setup
from settext.script import outline
from settext.script.script import Script

if TYPE_CHECKING:
    from settext.yarn.script import StoryScript
    from settext.yarn.tree import Line

_STAMP = re.compile(r"~(?P<version>\w+) (?P<at>\d{1,9}) (?P<shape>\w+) (?P<key>.*)", re.DOTALL)
_OUTLINE = re.compile(r"~(?P<version>\w+):(?P<outline>[^|]*)\|(?P<name>.*)", re.DOTALL)


class _Index:
    """The strings by line, by version and by file, so that no file has to search them all."""

    def __init__(self, strings: set[str]) -> None:
        self.keys: dict[str, list[str]] = defaultdict(list)
        self.stamps: dict[str, list[re.Match[str]]] = defaultdict(list)
        self.outlines: dict[str, dict[str, re.Match[str]]] = defaultdict(dict)
        self.versions: dict[str, re.Match[str]] = {}
        self.stamped_in: dict[str, set[str]] = defaultdict(set)
        for each in strings:
            if found := _STAMP.fullmatch(each):
                self.stamps[found["version"]].append(found)
                self.stamped_in[found["key"]].add(found["version"])
            elif found := _OUTLINE.fullmatch(each):
                self.outlines[found["name"]][found["version"]] = found
                self.versions[found["version"]] = found
            else:
                self.keys[_line_of(each)].append(each)


class _Line(NamedTuple):
    id: str
    """How the keys of its passages start."""
    item: Item
    shape: str
    """What must stay equal for it to stay read: its number of boxes, or a story's words."""
    needs_stamp: bool = True


class _File:
    def __init__(self, name: str, lines: list[_Line]) -> None:
        self.name, self._lines = name, lines
        written = outline.written(line.item for line in lines)
        self.version = outline.digest(name + written)
        self._outline = f"~{self.version}:{written}|{name}"
        self._places = {line.id: at for at, line in enumerate(lines) if line.needs_stamp}

    def stamps(self, keys: Iterable[str]) -> Iterator[str]:
        """Yield the stamps of those keys that are this file's, and the outline that they need."""
        for key in keys:
            if (at := self._places.get(_line_of(key))) is not None:
                yield f"~{self.version} {at} {self._lines[at].shape} {key}"
                yield self._outline

    def renumber(self, strings: set[str], index: _Index) -> None:
        """Bring this file's keys up to date. What is doubtful or gone becomes unread."""
        keys = {key for line in self._places for key in index.keys.get(line, ())}
        # A story's ids outlast a change of its file's name, and lead to the outline from before.
        former = {each for line in self._lines for each in index.stamped_in.get(line.id, ())}
        outlines = index.outlines[self.name] or {
            version: index.versions[version] for version in former & index.versions.keys()
        }
        stale, kept = set[str](), {stamp["key"] for stamp in index.stamps[self.version]} & keys
        for version in outlines.keys() - {self.version}:
            old = outline.read(outlines[version]["outline"])
            found = dict(enumerate(match(old, [line.item for line in self._lines])))
            stale.add(outlines[version].string)
            for stamp in index.stamps[version]:
                key = stamp["key"]
                stale |= {stamp.string, key}
                verdict, to = found.get(int(stamp["at"]), (Verdict.GONE, None))
                if key in strings and verdict is Verdict.SAME and to is not None:
                    line = self._lines[to]
                    if line.shape == stamp["shape"]:
                        kept.add(line.id + key.removeprefix(_line_of(key)))
        # A key with no stamp is taken as today's, unless the set knows only other versions.
        if not outlines or self.version in outlines:
            kept |= keys - stale
        strings -= stale | keys
        strings.update(kept, self.stamps(kept))


def _line_of(key: str) -> str:
    return key.rsplit("#", 1)[0]


class ReadSet:
    def __init__(self, strings: set[str]) -> None:
        self.strings = strings
        """The host's own, which it may change at any time."""
        self._size, self._index = len(strings), _Index(strings)
        self._versions: dict[str, str] = {}
        """Of the files that were renumbered since the index was made."""
        self._passage: Passage | None = None
        self._files: list[_File] = []
        self._needed: set[str] = set()

    def meet(self, passage: Passage, setup: Setup) -> set[str]:
        """Renumber the files of a passage. Return the strings that say that it was read."""
        if passage is not self._passage:
            self._passage, self._files = passage, list(_files_of(passage, setup))
            keys = passage.read_keys
            self._needed = set(keys).union(*(file.stamps(keys) for file in self._files))
        for file in self._files:
            version = self._versions.get(file.name)
            if len(self.strings) != self._size or version not in (None, file.version):
                self._index, self._versions = _Index(self.strings), {}
            if file.name not in self._versions:
                file.renumber(self.strings, self._index)
                self._size, self._versions[file.name] = len(self.strings), file.version
        return self._needed

    def has(self, passage: Passage, setup: Setup) -> bool:
        return self.meet(passage, setup) <= self.strings

    def add(self, passage: Passage, setup: Setup) -> None:
        # A saved line that is not in today's story for certain has an empty id.
        unread = self.meet(passage, setup) - self.strings - {""}
        self.strings |= unread
        self._size += len(unread)


def _files_of(passage: Passage, setup: Setup) -> Iterator[_File]:
    script, origin = untranslated_script(setup.script), passage.origin
    if isinstance(origin, StoryLine):
        story = cast("StoryScript", script).story
        if line := story.lines.get(origin.id):
            yield _node(script, story.nodes[line.node].title)
    elif isinstance(origin, Span):
        for path in {origin.source.path, *(run.span.source.path for run in passage.runs)}:
            # The keys of a string that is in no file hold a digest of it.
            if not path.startswith("<") and (file := _file(script, path, setup.binder)):
                yield file


@lru_cache(maxsize=64)
def _file(home: Script, path: str, binder: Binder) -> _File | None:
    script = home if home.path == path else None
    if script is None and home.folder:
        with suppress(SetTextError):  # A save that is played without its script names any file.
            is_table = Path(path) in home.folder.tables.values()
            script = (
                home.table(Path(path).stem)
                if is_table
                else home.map(home.folder.map_key(Path(path)))
            )
    if script is None:
        return None
    name, lines = _name_of(path), []
    for line_id, item in zip(script, outline.items_of(script, binder), strict=True):
        source = script.source(line_id)
        lines.append(
            _Line(f"{name}{line_id}", item, str(box_number(Span(source, len(source.text)))))
        )
    return _File(name, lines)


@lru_cache(maxsize=64)
def _node(script: Script, title: str) -> _File:
    """The ids of untagged lines go by their words, and among equal ones by their order."""
    lines = []
    for line in _lines_by_title(script)[title]:
        key = outline.digest(line.text)
        lines.append(
            _Line(line.id, Item(key, line.id if line.tagged else None), key, not line.tagged)
        )
    return _File(_name_of(script.source(title).path) + title, lines)


@lru_cache(maxsize=4)
def _lines_by_title(script: Script) -> dict[str, list["Line"]]:
    story, lines = cast("StoryScript", script).story, defaultdict(list)
    for line in story.lines.values():
        lines[story.nodes[line.node].title].append(line)
    return lines


def _name_of(path: str) -> str:
    return folders_telling_apart(path) + line_name(Source("", path))
