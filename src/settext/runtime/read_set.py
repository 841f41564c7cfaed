"""What the player has read, as a set of strings that outlasts edits of the script.

A key names one box of one line of the source, so languages and inserted values share it. It is
the box's id, unless that could stand for other text too:

    Mill:3#2        the plain case
    Mill:3#2<1      play left the box, with words unsaid, at the line's first command that can jump
    town/Mill:3#2   another folder has a file of that name
    0#1@5d41402abc  a string that is in no file, with a digest of it

Ids go by position, so the set also says which version of its file each id is of:

    Mill:3#2                  a passage's key
    ~5d41402a 3 2 Mill:3#2    its stamp: the version, the line's index in it, and the line's shape
    ~5d41402a:OUTLINE|Mill:   that version of the file

Each stamp is true by itself, so sets of different versions can be merged. When play comes to a
file, the keys of its other versions are renumbered. A story's node counts as a file here.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from settext.core.errors import SetTextError
from settext.core.lists import grouped
from settext.core.matching import MatchItem, Verdict, match
from settext.core.source import Source, Span
from settext.layout.passage import Passage, StoryLine, box_number, line_name
from settext.markup.binding import Binder
from settext.markup.commands import COMMANDS, RICH_COMMANDS
from settext.markup.commands.inserts import INSERTS
from settext.markup.setup import Setup
from settext.runtime.options import untranslated, untranslated_script
from settext.runtime.saves.schema import NOWHERE
from settext.script import outline
from settext.script.script import Script

if TYPE_CHECKING:
    from settext.script.script import StoryScript
    from settext.yarn.tree import Line


_PIECE = re.compile(r"\|([^|,]*)[^|]*+\||[^|]+")
_CANNOT_JUMP = {
    *(spec.name for spec in INSERTS),
    *(name for name, spec in COMMANDS.items() if not re.search(":(line|opt)", str(spec.notation))),
    *RICH_COMMANDS,
    *("", "minibubble"),
} - {"questbreak"}
_digest = lru_cache(maxsize=16)(partial(outline.digest, digits=12))


def read_keys(passage: Passage) -> tuple[str, ...]:
    """Return what to remember a passage by. It has been read if all of these are remembered."""
    origin = passage.origin
    if isinstance(origin, StoryLine):
        return (origin.id,)
    spans = [run.span for run in passage.runs if run.text.strip()]
    if isinstance(origin, str) or any(span.source.path == NOWHERE.source.path for span in spans):
        return (f"{passage.id}@{_digest(passage.content)}",)  # Only its words are left to go by.
    reached: dict[tuple[Source, int], int] = {}
    for span in (origin, *spans):
        box = span.source, box_number(span)
        reached[box] = max(reached.get(box, 0), span.start)
    return tuple(dict.fromkeys(_key(Span(source, end)) for (source, _), end in reached.items()))


def _key(last: Span) -> str:
    source, number = last.source, box_number(last)
    key = f"{line_name(source)}#{number}"
    if source.path.startswith("<"):
        key += "@" + _digest(untranslated(source).text)
    else:
        key = outline.folders_telling_apart(source.path) + key
    words, jumps = _offsets_in(source.text)
    unsaid = bisect_right(words, last.start)
    if unsaid < len(words) and box_number(Span(source, words[unsaid])) == number:
        key += f"<{bisect_left(jumps, last.start) + 1}"
    return key


@lru_cache(maxsize=16)
def _offsets_in(markup: str) -> tuple[list[int], list[int]]:
    """Return where in a line its words start, and its commands that can jump."""
    words, jumps = [], []
    for piece in _PIECE.finditer(markup):
        name = piece[1] and piece[1].strip().lower()
        if name == "ruby" or (name is None and not piece[0].isspace()):
            words.append(piece.start())
        elif name is not None and name not in _CANNOT_JUMP:
            jumps.append(piece.start())
    return words, jumps


_STAMP = re.compile(r"~(?P<version>\w+) (?P<at>\d{1,9}) (?P<shape>\w+) (?P<key>.*)", re.DOTALL)
_OUTLINE = re.compile(r"~(?P<version>\w+):(?P<outline>[^|]*)\|(?P<name>.*)", re.DOTALL)


class _Lookup:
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


class _KeyedLine(NamedTuple):
    id: str
    """How the keys of its passages start."""
    item: MatchItem
    shape: str
    """What must stay equal for it to stay read: its number of boxes, or a story's words."""
    needs_stamp: bool = True


class _Version:
    """A file, or a story's node, as it is today."""

    def __init__(self, name: str, lines: list[_KeyedLine]) -> None:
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

    def renumber(self, strings: set[str], index: _Lookup) -> None:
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
        self._size, self._index = len(strings), _Lookup(strings)
        self._versions: dict[str, str] = {}
        """Of the files that were renumbered since the index was made."""
        self._passage: Passage | None = None
        self._files: list[_Version] = []
        self._needed: set[str] = set()

    def meet(self, passage: Passage, setup: Setup) -> set[str]:
        """Renumber the files of a passage. Return the strings that say that it was read."""
        if passage is not self._passage:
            self._passage, self._files = passage, list(_files_of(passage, setup))
            keys = read_keys(passage)
            self._needed = set(keys).union(*(file.stamps(keys) for file in self._files))
        for file in self._files:
            version = self._versions.get(file.name)
            if len(self.strings) != self._size or version not in (None, file.version):
                self._index, self._versions = _Lookup(self.strings), {}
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


def _files_of(passage: Passage, setup: Setup) -> Iterator[_Version]:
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
def _file(home: Script, path: str, binder: Binder) -> _Version | None:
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
            _KeyedLine(f"{name}{line_id}", item, str(box_number(Span(source, len(source.text)))))
        )
    return _Version(name, lines)


@lru_cache(maxsize=64)
def _node(script: Script, title: str) -> _Version:
    """The ids of untagged lines go by their words, and among equal ones by their order."""
    lines = []
    for line in _lines_by_title(script)[title]:
        key = outline.digest(line.text)
        lines.append(
            _KeyedLine(
                line.id, MatchItem(key, line.id if line.tagged else None), key, not line.tagged
            )
        )
    return _Version(_name_of(script.source(title).path) + title, lines)


@lru_cache(maxsize=4)
def _lines_by_title(script: Script) -> dict[str, list["Line"]]:
    story = cast("StoryScript", script).story
    return grouped(story.lines.values(), lambda line: story.nodes[line.node].title)


def _name_of(path: str) -> str:
    return outline.folders_telling_apart(path) + line_name(Source("", path))
