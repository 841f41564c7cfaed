"""A script is lines by id. In a game folder it also reaches the tables and maps around it.

A Yarn story is a script too, whose lines are its nodes. Yarn is imported only once there is one.

`Loader` is the one piece that makes scripts of files. `Script.load` uses a new one for each call,
and a `Project` keeps one for all its files.
"""

import os
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from copy import copy
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from settext.bugfables.folders import (
    LanguageFolder,
    entries,
    folder_around,
    folders_within,
    map_name,
)
from settext.core.errors import (
    FileError,
    MissingLineError,
    NotAtHandError,
    SetTextError,
    excerpt,
    suggestion,
)
from settext.core.files import located, read_text, real_path, until_changed
from settext.core.languages import language_fault, language_tag
from settext.core.source import Key, Markup, Place, Source, as_key, new_tuple, split_lines
from settext.markup.values import LineRef
from settext.script.settings import Settings, find_settings
from settext.script.toml import named_lines

if TYPE_CHECKING:
    from settext.yarn.definitions import Definitions
    from settext.yarn.faults import StoryError
    from settext.yarn.tree import Node, Story

COMMON = "CommonDialogue"
STORY_SUFFIXES = (".yarn", ".yarnproject")

Lines = Sequence[str] | Mapping[int, str] | Mapping[str, str] | Mapping[Key, str]
_OwnLines = Sequence[str] | dict[Key, Source]
_Result = TypeVar("_Result")
_Derived = dict[Hashable, tuple[object, dict[str, object]]]
"""Each result, with the lines of the neighbours that it was worked out from."""
_needs: ContextVar[set[str] | None] = ContextVar("needs", default=None)
_MAPS = "maps/"


class ScriptLine(Markup):
    """A line's text, which also knows its place and its script."""

    source: Source
    script: "Script"

    @classmethod
    def of(cls, source: Source, script: "Script") -> "ScriptLine":
        line = cls(source.text)
        line.source, line.script = source, script
        return line


class Script:
    """Lines by id: a list's positions or a dict's keys. Iterating gives the ids.

    `tables` holds what a game folder would, by file name: `CommonDialogue`, `MenuText`, `Items`.
    """

    is_story = False
    """Whether this is a Yarn story, whose ids are the titles of its nodes."""
    opening = "start"
    """The id with which a new game begins, if the script has it."""

    def __init__(self, lines: Lines = (), *, tables: Mapping[str, Lines] | None = None) -> None:
        self.path = "<script>"
        self.folder: LanguageFolder | None = None
        self.settings = Settings()
        self.encoding: str | None = None
        self.is_table = False
        """Whether these lines are shared by all maps, so that ids from 0 up mean some map's."""
        self._is_trusting = False
        self._lines: _OwnLines = ()
        if isinstance(lines, Mapping):
            keyed = {as_key(key): text for key, text in lines.items()}
            self._lines = {
                key: Source(text, f"<id {key}>", line_id=key) for key, text in keyed.items()
            }
        else:
            self._lines = lines
        self._loader: Loader | None = None
        self._derived: _Derived = {}
        self._neighbours: dict[str, Script] = {}
        for name, rows in (tables or {}).items():
            table = self._neighbours[name.lower()] = Script(rows)
            table.path, table.is_table = f"<{name}>", True

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        encoding: str | None = None,
        language: str | int | None = None,
        base: str | os.PathLike[str] | None = None,
    ) -> "Script":
        """Open a line file, a TOML script, a Yarn story, or a game folder.

        A story is a `.yarn` file, a `.yarnproject` or a folder. A game folder has its common lines.
        `language` picks among the slots of a data folder. `base` has the files that a mod lacks.
        """
        path = Path(located(path))
        loader = Loader(encoding, base)
        return loader.story(path) if loader.is_story(path) else loader.script(path, language)

    def with_lines(self, lines: _OwnLines) -> "Script":
        """Return this file's script as it would be with other lines."""
        other = copy(self)
        other._lines, other._derived = lines, {}
        return other.beside({})

    def beside(self, by_path: Mapping[str, "Script"]) -> "Script":
        """Return this script, reading those in place of the open files with the same paths."""
        other = copy(self)
        scripts = {**by_path, self.path: other}
        other._neighbours = {
            key: scripts.get(each.path, each) for key, each in self._neighbours.items()
        }
        return other

    def __iter__(self) -> Iterator[Key]:
        return iter(self._lines if isinstance(self._lines, dict) else range(len(self._lines)))

    def __len__(self) -> int:
        return len(self._lines)

    def __bool__(self) -> bool:
        return True

    def __contains__(self, line_id: Key) -> bool:
        if isinstance(self._lines, dict):
            return line_id in self._lines
        return isinstance(line_id, int) and 0 <= line_id < len(self._lines)

    def __getitem__(self, line_id: Key) -> ScriptLine:
        """Return a line. -1 is the first common line, and `"Map:3"` is line 3 of another map."""
        line_id = as_key(line_id)
        if line_id not in self and isinstance(line_id, str) and self.folder and ":" in line_id:
            name, _, line_id = line_id.partition(":")
            return (self.table(name) or self.map(name))[line_id]
        return ScriptLine.of(self.source(line_id), self)

    def source(self, line_id: Key) -> Source:
        """Return a line with its place, and without a copy of its text."""
        lines = self._lines
        if isinstance(lines, dict):
            if line_id in lines:
                return lines[line_id]
        elif isinstance(line_id, int) and 0 <= (index := int(line_id)) < len(lines):
            return new_tuple(Source, (lines[index], self.path, index + 1, 1, index, ""))
        if isinstance(line_id, int) and line_id < 0:
            return self.row(COMMON, -line_id - 1)._replace(line_id=line_id)
        raise MissingLineError(
            f"{self.name} has no id {excerpt(repr(line_id))}{self._hint(line_id)}"
        )

    def id_of(self, line: Source) -> Key:
        """Return one of this file's lines' own id, also where it was reached as a common line."""
        return line.line_id if line.line_id is not None and line.line_id in self else line.line - 1

    def _hint(self, line_id: Key) -> str:
        if not isinstance(self._lines, dict):
            return f"; its ids are 0 to {len(self) - 1}" if len(self) else "; it is empty"
        return suggestion(str(line_id), map(str, self._lines))

    @property
    def is_toml(self) -> bool:
        return self.path.lower().endswith(".toml")

    @property
    def name(self) -> str:
        return "the script" if self.path == "<script>" else os.path.basename(self.path)

    def target(self, line: LineRef) -> Source:
        """Return the line that a command names."""
        if line.map is not None:
            return self.map(line.map).source(line.id)
        if line.table:
            return self.row(line.table, line.id)
        if self.is_table and not (isinstance(line.id, int) and line.id < 0):
            cause = f"id {line.id} is one of the current map, and {self.name} is not a map"
            return self._not_at_hand(cause)
        return self.source(line.id)

    def row(self, table_name: str, row_id: Key) -> Source:
        table = self.table(table_name)
        if table is None:
            cause = f"id {row_id} of {table_name} is needed, and that file is not at hand"
            return self._not_at_hand(f"{cause}; open the script from inside its language folder")
        if row_id not in table:
            raise MissingLineError(f"{table.name} has no id {row_id!r}{table._hint(row_id)}")
        return table.source(row_id)

    def first_id(self) -> Key | None:
        """Return where the tools begin unless they are told: at `opening`, else at the top."""
        return self.opening if self.opening in self else next(iter(self), None)

    def unwritten_links(self) -> list[tuple[str, str, bool]]:
        """Return each node with a title that it names and none has, and whether as a detour."""
        return []

    def trusting(self) -> "Script":
        """Return this script with an empty line for any line of a file that is not at hand."""
        other = copy(self)
        other._is_trusting = True
        return other

    def _not_at_hand(self, cause: str) -> Source:
        if not self._is_trusting:
            raise NotAtHandError(cause)
        return Source("")

    def field(self, table_name: str, row_id: Key, index: int) -> Source:
        """Return one of a row's fields, which `@` separates. A field left out is empty."""
        row = self.row(table_name, row_id)
        past_end = row._replace(text="", column=row.column + len(row.text) + 1)
        return next(iter(row.fields()[index:]), past_end)

    def neighbour(self, key: str) -> "Script | None":
        """Return a file of the language folder, by one of `keys_in`, if it is at hand."""
        if (needs := _needs.get()) is not None:
            needs.add(key)
        if key not in self._neighbours and self.folder:
            is_table = not key.startswith(_MAPS)
            files = self.folder.tables if is_table else self.folder.maps
            if path := files.get(key.removeprefix(_MAPS)):
                self._open_neighbour(key, path, is_table=is_table)
        return self._neighbours.get(key)

    def table(self, name: str) -> "Script | None":
        return self.neighbour(name.lower())

    def map(self, map_id: Key) -> "Script":
        """Return another map's lines, by its name or the game's number for it."""
        name = map_name(map_id) if isinstance(map_id, int) else map_id
        if name is None:
            raise MissingLineError(f"the game has no map {map_id}")
        if not (other := self.neighbour(_MAPS + name.lower())):
            raise NotAtHandError(f"the map {excerpt(name)} is not at hand")
        return other

    def _if_readable(self, key: str) -> "Script | None":
        with suppress(FileError):
            return self.neighbour(key)
        return None

    def neighbours(self) -> Iterator["Script"]:
        """Yield the tables and maps of the language folder, passing over any that is unreadable."""
        if self.folder:
            yield from filter(None, map(self._if_readable, keys_in(self.folder).values()))

    def maps_leading_here(self) -> Iterator["Script"]:
        """Every map may lead to the common lines; only a map itself leads to its own."""
        if self.folder and self is self.table(COMMON):
            for name in self.folder.maps:
                with suppress(SetTextError):
                    yield self.map(name)

    def opened(self, path: str) -> "Script":
        """Return the file of a line that was reached from this one."""
        return next(each for each in (self, *self._neighbours.values()) if each.path == path)

    def files_beside(self, names: Collection[str]) -> Iterator["Script"]:
        """Yield the readable files around this one that have these names, in lower case."""
        if self.folder:
            for name in sorted(names):
                if other := self._if_readable(name) or self._if_readable(_MAPS + name):
                    yield other
        elif self._loader:
            for path in entries((own := Path(self.path)).parent):
                if path.suffix == own.suffix and path.stem.lower() in names:
                    with suppress(FileError):
                        yield self._loader.script(path)

    def derived(self, key: Hashable, compute: Callable[[], _Result]) -> _Result:
        """Keep a result for every copy of this file, until it or a file that it read differs.

        `key` must stand for all else that the result depends on.
        """
        key = key, self._is_trusting
        result, needed = self._derived.get(key, (None, None))
        if needed is None or any(self._lines_of(it) is not lines for it, lines in needed.items()):
            token = _needs.set(needs := set[str]())
            try:
                result = compute()
            finally:
                _needs.reset(token)
            self._derived[key] = result, {it: self._lines_of(it) for it in needs}
        return cast(_Result, result)

    def _lines_of(self, key: str) -> object:
        other = self._if_readable(key)
        return other and other._lines

    def in_base(self) -> "Script | None":
        """Return the base's file that this file of a mod stands in for."""
        folder, path = self.folder, Path(self.path)
        if not (folder and folder.base) or folder.is_from_base(path):
            return None
        files = folder.base.tables if self.is_table else folder.base.maps
        if not (theirs := files.get(folder.map_key(path))):
            return None
        return self._neighbours.get(str(theirs)) or self._open_neighbour(str(theirs), theirs)

    def base_files(self) -> Iterator["Script"]:
        """Yield the readable files of a mod's base, also those that the mod stands in for."""
        for other in self.neighbours() if self.folder and self.folder.base else ():
            with suppress(FileError):
                if theirs := other if other.is_from_base else other.in_base():
                    yield theirs

    @property
    def is_from_base(self) -> bool:
        return self.folder is not None and self.folder.is_from_base(self.path)

    def _open_neighbour(self, key: str, path: Path, *, is_table: bool = False) -> "Script":
        loader = self._loader or Loader()
        encoding = self.encoding
        if self.folder and self.folder.is_from_base(path):
            theirs = find_settings(path.parent)
            encoding = encoding if theirs.path in (None, self.settings.path) else theirs.encoding
        other = loader.read(path, self.settings, encoding)
        other.folder, other.is_table, other._neighbours = self.folder, is_table, self._neighbours
        self._neighbours[key] = other
        return other


class StoryScript(Script):
    """The text of each line is the node's title, which is all that `Dialogue` needs."""

    is_story, opening = True, "Start"

    def __init__(self, story: "Story", path: str, settings: Settings) -> None:
        super().__init__()
        self.story, self.path, self.settings = story, path, settings
        self.written = story
        """As in its files, where a group's members have no titles of their own."""
        self.sources: Sequence[Source] = ()
        """The whole text of each file."""
        self.faults: Sequence[StoryError] = ()
        """Warnings too. A `Project` gives a story as far as it can be read."""
        self.asked = frozenset(story.paths)
        """The files that a tool was asked about. The others were only read with them."""
        self.home = Path(path) if os.path.isdir(path) else Path(path).parent
        """The folder of its project, or else of its files."""
        if story.language and "language" not in settings.options:
            options = {**settings.options, "language": story.language}
            self.settings = settings._replace(options=options)
        # A tool may list a member of a node group under its own name.
        self._lines = {
            title: nodes[0].source._replace(text=title, line_id=title)
            for title, nodes in story.titles.items()
        }

    def source(self, line_id: Key) -> Source:
        if line_id not in self:
            cause = f"{self.name} has no node {excerpt(repr(line_id))}{self._hint(line_id)}"
            raise MissingLineError(cause)
        return super().source(line_id)

    def headers(self, title: str) -> dict[str, str]:
        """Return a node's headers. Of a node group, they are those of its first node."""
        return dict(self.story.titles[self.source(title).text][0].headers)

    def unwritten_links(self) -> list[tuple[str, str, bool]]:
        jumps, titles = self.story.jumps(), self.story.titles
        return [(node.title, title, it.detour) for node, title, it in jumps if title not in titles]

    @property
    def asked_nodes(self) -> list["Node"]:
        return [it for it in self.story.nodes.values() if it.span.source.path in self.asked]

    def first_id(self) -> Key | None:
        titles = [node.title for node in self.asked_nodes]
        return self.opening if self.opening in titles else next(iter(titles), None)

    def entry_nodes(self) -> list[str]:
        """Return the titles that the game starts, by `entry_nodes` under `[check]`."""
        return list(filter(self.settings.is_entry_node, self.written.titles))

    def host_variables(self) -> list[str]:
        """Return the variables that `host_sets` names, as `$gold` or with a bank, as `var.gold`."""
        is_set, prefixes = self.settings.is_set_by_host, ("$", "flag.", "var.", "string.")
        return [
            name for name in self.story.declarations if any(is_set(it + name) for it in prefixes)
        ]

    def definitions(self) -> "Definitions":
        """Return the host's commands and functions, as its `.ysls.json` files list them."""
        from settext.yarn.definitions import definitions_near

        return definitions_near(self.home)

    def playable(self) -> Self:
        """Return this script, or raise the first fault that keeps it from running."""
        for fault in self.faults:
            if fault.is_fatal:
                raise fault
        return self


class Loader:
    """Makes scripts of files. It reads each file once, and each folder's settings."""

    def __init__(
        self, encoding: str | None = None, base: str | os.PathLike[str] | None = None
    ) -> None:
        self.encoding, self.base = encoding, base
        self._unsaved: dict[Path, str] = {}
        self._real = cache(real_path)
        self._settings: dict[Path, Settings] = {}
        self._saved, self._typed = cache(_saved_file), lru_cache(maxsize=256)(_typed_file)
        self._sources: dict[tuple[Path, str | None], Source] = {}

    def with_unsaved(self, texts: Mapping[Path, str]) -> "Loader":
        """Return a loader that finds these texts in those files. The two share all they read."""
        other = copy(self)
        other._unsaved = self._unsaved | {self._real(path): text for path, text in texts.items()}
        return other

    def settings(self, folder: Path) -> Settings:
        if folder not in self._settings:
            self._settings[folder] = find_settings(folder, self.base)
        return self._settings[folder]

    def settings_at(self, path: Path) -> Settings:
        """Return the settings of a file or a folder."""
        return self.settings(path if os.path.isdir(path) else path.parent)

    def encoding_under(self, settings: Settings) -> str | None:
        return self.encoding or settings.encoding

    def is_story(self, path: Path) -> bool:
        """Say if this is a Yarn file or project, or a folder that has some and is no game's."""
        if not os.path.isdir(path):
            return path.suffix.lower() in STORY_SUFFIXES
        if folders_within(path, self.settings(path).base):
            return False
        from settext.yarn.projects import has_stories

        return has_stories(path)

    def source(self, path: Path, settings: Settings) -> Source:
        """Return the whole of a file."""
        key = path, self.encoding_under(settings)
        if (text := self._unsaved_text(path)) is not None:
            return Source(text, str(path))
        if key not in self._sources:
            self._sources[key] = Source(read_text(*key), str(path))
        return self._sources[key]

    def _unsaved_text(self, path: Path) -> str | None:
        return self._unsaved.get(self._real(path)) if self._unsaved else None

    def story(self, path: Path) -> StoryScript:
        from settext.yarn.loading import open_story

        settings = self.settings_at(path)
        return StoryScript(open_story(path, self.encoding_under(settings)), str(path), settings)

    def script(self, path: Path, language: str | int | None = None) -> Script:
        """Open a line file, a TOML script, or the common lines of a game folder."""
        settings = self.settings_at(path)
        if os.path.isdir(path):
            home = self.home(_pick_folder(path, settings, language), settings)
            return home.table(COMMON) or home
        script = self.read(path, settings, self.encoding_under(settings))
        if not script.is_toml and (folder := folder_around(path, settings.base)):
            script.folder = folder
            script.is_table = folder.is_table(path)
            key = path.stem.lower() if script.is_table else _MAPS + folder.map_key(path)
            script._neighbours[key] = script
        return script

    def home(self, folder: LanguageFolder, settings: Settings) -> Script:
        """Return a script with no lines of its own, through which a folder's files are opened."""
        script = self._empty(folder.path, settings, self.encoding_under(settings))
        script.folder, script.is_table = folder, True
        return script

    def loose(self, lines: list[str], name: str) -> Script:
        """Return a script that is in no file, under the settings of the working folder."""
        script = Script(lines)
        script.path, script.settings, script._loader = name, self.settings(Path()), self
        if script.settings.base:
            script.folder = LanguageFolder(Path(), script.settings.base)
        return script

    def read(self, path: Path, settings: Settings, encoding: str | None) -> Script:
        """Return one file's script, which is in no language folder yet."""
        script = self._empty(path, settings, encoding)
        if (text := self._unsaved_text(path)) is None:
            script._lines, script._derived = self._saved(path, encoding)
        else:
            script._lines, script._derived = self._typed(text, script.path)
        return script

    def _empty(self, path: Path, settings: Settings, encoding: str | None) -> Script:
        script = Script()
        script.path, script.settings, script.encoding = str(path), settings, encoding
        script._loader = self
        return script


@until_changed
def _read_lines(path: Path, encoding: str | None) -> _OwnLines:
    """Each map that a game loads needs the same tables, so these outlast a loader."""
    return _lines_in(read_text(path, encoding), str(path))


def _saved_file(path: Path, encoding: str | None) -> tuple[_OwnLines, _Derived]:
    return _read_lines(path, encoding), {}


def _typed_file(text: str, path: str) -> tuple[_OwnLines, _Derived]:
    return _lines_in(text, path), {}


def keys_in(folder: LanguageFolder) -> dict[Path, str]:
    """Return each file's key among its neighbours, such as `menutext` or `maps/mill`."""
    tables = {path: name for name, path in folder.tables.items()}
    return tables | {path: _MAPS + name for name, path in folder.maps.items()}


def _pick_folder(path: Path, settings: Settings, language: str | int | None) -> LanguageFolder:
    """Return the language folder that `path` is, or the one of a data folder that is asked for."""
    folders = folders_within(path, settings.base)
    language = wanted_slot({"slot": language}, settings.options)
    if not folders:
        cause = (
            "this is no game folder: it has neither CommonDialogue nor a Dialogues0; name a file"
        )
        raise FileError(cause, Place(str(path)))
    if language is None or len(folders) == 1:
        return folders[0]
    for folder in folders:
        if folder.slot == language_tag(language):
            return folder
    at_hand = ", ".join(str(folder.slot) for folder in folders)
    cause = f"it has no language '{language}', only {at_hand}; name a slot"
    raise FileError(language_fault(language_tag(language)) or cause, Place(str(path)))


def wanted_slot(*layers: Mapping[str, Any]) -> str | int | None:
    """Return what picks among the language folders of a data folder. The first layer wins."""
    given = (options.get(name) for options in layers for name in ("slot", "language"))
    return next((each for each in given if each not in (None, "")), None)


def demo_script() -> Script:
    """Return the story that plays when no script is given. It is valid under both rule sets."""
    script = Script(split_lines(read_text(Path(__file__).with_name("demo.txt"))))
    script.path = "<demo>"
    return script


def _lines_in(text: str, path: str) -> _OwnLines:
    """Return a script file's strings, in the format that its name says."""
    return named_lines(text, path) if path.lower().endswith(".toml") else split_lines(text)
