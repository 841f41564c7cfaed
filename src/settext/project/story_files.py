"""Which Yarn files the tools read together as one story.

A file goes with the nearest `.yarnproject` that lists it. Of the rest, those under a folder that
was searched are a story, or several if folders in it have their own settings. Those that were named
are a story too. Each takes in the files beside it that it is linked to.
`yarn/projects.py` reads the projects, for these rules and for `Script.load`.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from settext.core.errors import FileError
from settext.core.files import note_read, real_path
from settext.core.source import Source
from settext.runtime.stub_host import with_members_titled
from settext.script.script import Loader, StoryScript
from settext.script.settings import FILE_NAME, Settings
from settext.yarn import tree
from settext.yarn.loading import read_story, terms_of, titles_asked_about
from settext.yarn.parser import parse
from settext.yarn.projects import YarnProject, files_in, lists_files, project_at

_PROJECT = ".yarnproject"


@dataclass(frozen=True, eq=False)
class StoryFiles:
    """A story's files are read together, though only some may have been asked for."""

    files: list[Path]
    asked: list[Path]
    home: Path
    """The folder whose settings apply."""
    language: str | None = None
    has_project: bool = False
    left_out_of: tuple[Path, ...] = ()
    """The files of the projects above, which list none of these."""

    def sources(self, loader: Loader) -> list[Source]:
        settings = loader.settings(self.home)
        return [loader.source(file, settings) for file in self.files]

    def read(self, loader: Loader) -> StoryScript:
        """Return the story as far as it can be read. A group's members can be started by name."""
        sources = self.sources(loader)
        written, faults = read_story(*sources)
        if faults and self.left_out_of:  # A draft may use its project's nodes and variables.
            with suppress(FileError):
                theirs = replace(self, files=list(self.left_out_of)).sources(loader)
                still = {(it.code, it.place) for it in read_story(*sources, *theirs)[1]}
                faults = [it for it in faults if it.is_fatal or (it.code, it.place) in still]
        story = replace(with_members_titled(written), language=self.language)
        name = self.asked[0] if len(self.asked) == 1 else self.home
        script = StoryScript(story, str(name), loader.settings(self.home))
        script.sources, script.faults, script.written = sources, faults, written
        script.home = self.home
        script.asked = frozenset(map(str, self.asked))
        return script

    def note_folders(self) -> None:
        """Tell a watch of the folders in which a new file would join this story."""
        for folder in {self.home, *(file.parent for file in self.files)}:
            note_read(folder)
        for below, inner, _ in os.walk(self.home) if self.has_project else ():
            note_read(below)
            inner[:] = [name for name in inner if not name.startswith(".")]


def stories_among(
    found: Mapping[Path, Path | None], loader: Loader, faults: list[FileError] | None = None
) -> list[StoryFiles]:
    """Group files, each given with the folder that was searched for it, or None if it was named.

    The fault of a Yarn project is added to `faults`, or else raised.
    """
    read, projects_in = cache(_listing), cache(_projects_in)
    in_projects: dict[Path, dict[Path, Path]] = {}
    loose: dict[tuple[Path | None, Path | None], list[Path]] = {}
    for path, folder in found.items():
        real = real_path(path)
        try:
            if path.suffix.lower() == _PROJECT:
                if not (folder and os.path.isfile(path)) or lists_files(path):
                    files = {real_path(file): file for file in project_at(path).files}
                    in_projects[real] = files | in_projects.get(real, {})
                continue
            above = (each for parent in real.parents for each in projects_in(parent))
            if owner := next((each for each in above if real in read(each)[1]), None):
                in_projects.setdefault(real_path(owner), {})[real] = path
            else:
                loose.setdefault((folder, folder and _home(path, folder)), []).append(path)
        except FileError as error:
            if error.place and os.path.isabs(error.place.path):
                error.place = error.place._replace(path=str(_near(Path(error.place.path), path)))
            if faults is None:
                raise
            faults.append(error)
    stories = []
    for (folder, home), named in loose.items():
        beside = [it for (top, _), files in loose.items() if top == folder for it in files]
        if not home:
            beside = [it for each in sorted({it.parent for it in named}) for it in files_in(each)]
        home = home or named[0].parent
        linked = _with_linked(named, beside, home, loader)
        folders = {parent for file in named for parent in real_path(file).parents}
        theirs = {file for it in folders for owner in projects_in(it) for file in read(owner)[1]}
        stories.append(StoryFiles(linked, named, home, left_out_of=tuple(sorted(theirs))))
    for owner, asked in in_projects.items():
        project, own = read(owner)[0], list(asked.values())
        files = {it: asked.get(it) or _near(it, own[0]) for it in map(real_path, project.files)}
        stories.append(StoryFiles([*files.values()], own, owner.parent, project.language, True))
    return stories


def stories_at(paths: list[Path], loader: Loader) -> list[StoryFiles]:
    """Return the stories that paths are parts of. A single folder gives one, as do loose files."""
    if len(paths) > 1:
        files = {real_path(file): file for path in paths for file in project_at(path).files}
        return stories_among(dict.fromkeys(files.values()), loader)
    if not os.path.isdir(path := paths[0]):
        return stories_among({path: None}, loader)
    whole, language = project_at(path)
    stories = stories_among(dict.fromkeys(whole, path), loader)
    is_one = len(stories) == 1 and (stories[0].has_project or stories[0].home == path)
    return stories if is_one else [StoryFiles(whole, whole, path, language)]


def with_files_named(story: StoryFiles, names: Iterable[str]) -> tuple[StoryFiles, Path]:
    """Return a story with the other files that a catalog names, and where its names start from.

    A project says by itself which files there are.
    """
    files, home = story.files, real_path(story.home)
    wanted = set(map(_spaced, names))
    if story.has_project or not wanted:
        return story, home
    root, known = root_of_names(wanted, files, home), set(map(real_path, files))
    folders = sorted({root / os.path.dirname(name) for name in wanted})
    others = [
        _near(file, files[0])
        for folder in filter(os.path.isdir, folders)
        for file in files_in(folder)
        if _spaced(name_under(root, file)) in wanted and real_path(file) not in known
    ]
    whole = sorted([*files, *others], key=os.path.abspath) if others else files
    return replace(story, files=whole), root


def root_of_names(names: Iterable[str], files: Collection[Path], home: Path) -> Path:
    """Return where a catalog's names of files start from. It may have been made further up."""
    wanted = set(map(_spaced, filter(None, names)))
    for root in (home, *home.parents) if wanted else ():
        if any(_spaced(name_under(root, file)) in wanted for file in files):
            return root
    return home


def name_under(root: Path, file: Path) -> str:
    return Path(os.path.relpath(real_path(file.parent) / file.name, root)).as_posix()


def _spaced(name: str) -> str:
    """A PO file does not keep the kind or the number of spaces in a name."""
    return " ".join(name.split())


def _projects_in(folder: Path) -> list[Path]:
    return list(filter(lists_files, sorted(folder.glob(f"*{_PROJECT}"))))


def _listing(path: Path) -> tuple[YarnProject, set[Path]]:
    project = project_at(path)
    return project, set(map(real_path, project.files))


def _near(path: Path, like: Path) -> Path:
    """Spell a path from the working folder, if the user spelt theirs so."""
    is_below = not like.is_absolute() and path.is_relative_to(here := real_path(Path()))
    return path.relative_to(here) if is_below else path


# Files that are in no project


def _home(file: Path, top: Path) -> Path:
    """Return the nearest folder with settings of its own, or else the one that was searched."""
    inner = (it for it in file.parents if top in it.parents)
    return next((it for it in inner if os.path.lexists(it / FILE_NAME)), top)


class _Names(NamedTuple):
    """A variable has its `$` here, and an enum a point after it."""

    titles: set[str]
    groups: set[str]
    """The titles that other files may have too."""
    declared: set[str]
    used: set[str]


def _with_linked(named: list[Path], beside: list[Path], home: Path, loader: Loader) -> list[Path]:
    """Add the files that have what these use, or that name their nodes, and so on from those.

    A file that repeats a title is another story.
    """
    ours = set(map(real_path, named))
    others = [file for file in beside if real_path(file) not in ours]
    if not others:
        return named
    settings = loader.settings(home)
    names = {file: _names_in(file, loader, settings) for file in (*named, *others)}
    having, naming = defaultdict(list), defaultdict(list)
    for file in others:
        for name in names[file].titles | names[file].declared:
            having[name].append(file)
        for name in names[file].used:
            naming[name].append(file)

    titles = {title for file in named for title in names[file].titles}
    groups = {title for file in named for title in names[file].groups}
    declared = {name for file in named for name in names[file].declared}
    taken, seen = list(named), set(named)
    for file in taken:
        wanted = (names[file].used - declared) | names[file].groups
        linked = {other for name in wanted for other in having.pop(name, ())}
        linked |= {other for title in names[file].titles for other in naming.pop(title, ())}
        for other in sorted(linked - seen):
            seen.add(other)
            theirs = names[other]
            if all(it in groups and it in theirs.groups for it in theirs.titles & titles):
                taken.append(other)
                titles |= theirs.titles
                groups |= theirs.groups
                declared |= theirs.declared
    return sorted(taken) if len(taken) > len(named) else named


def _names_in(file: Path, loader: Loader, settings: Settings) -> _Names:
    try:
        return _names_of(loader.source(file, settings))
    except FileError:  # Nothing links to it. If it was named, reading the story reports it.
        return _Names(set(), set(), set(), set())


@lru_cache(maxsize=1024)  # An editor asks at every key, when only one file has changed.
def _names_of(file: Source) -> _Names:
    draft = parse([file])
    declared = {f"${declare.variable.name}" for declare in draft.declares}
    declared |= {f"{enum.name}." for enum in draft.enums}
    used = {title for title, _ in titles_asked_about(draft)}
    used.update(_used_by(terms_of(draft)))
    used.update(_used_by(tree.statements_of(draft.nodes)))
    titles = {node.title for node in draft.nodes if node.title}
    return _Names(titles, {node.title for node in draft.nodes if node.when}, declared, used)


def _used_by(parts: Iterable[tree.Statement | tree.Expression]) -> Iterator[str]:
    for part in parts:
        match part:
            case tree.Jump(tree.Literal(str(title))):
                yield title
            case tree.Variable(name) | tree.Set(tree.Variable(name)):
                yield f"${name}"
            case tree.Member(str(enum)):
                yield f"{enum}."
