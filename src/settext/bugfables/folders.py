"""Finds the files of a Bug Fables data folder, whatever their letter case and ending.

A data folder has a language folder for each slot, named `DialoguesN`. A folder of any other name
counts as one if it has `CommonDialogue`, or if it is a mod with a base.
"""

import os
import re
from functools import cached_property, partial
from pathlib import Path

from settext.bugfables.tables import map_names
from settext.core.errors import FileError
from settext.core.files import file_errors, real_path, until_changed
from settext.core.languages import GAME_LANGUAGES, language_tag
from settext.core.source import Place
from settext.script.recognition import LINE_FILE_ENDINGS, has_script_name, is_backup

_LANGUAGE_FOLDER = re.compile(r"dialogues?(\d+)", re.IGNORECASE)


class LanguageFolder:
    """One language's files: tables such as `MenuText`, and a `Maps` folder.

    A mod holds only the files that it changes. The rest are those of its `base`.
    """

    def __init__(self, path: Path, base: Path | None = None) -> None:
        self.path = path
        match = _LANGUAGE_FOLDER.fullmatch(_name(path))
        self.slot = language_tag(int(match[1])) if match else None
        self.base = self._folder_in(base) if base else None

    def _folder_in(self, base: Path) -> "LanguageFolder | None":
        """Of a data folder, take the same slot, or else the first."""
        if not (folders := folders_within(base)):
            cause = "this is no base: it has neither CommonDialogue nor a Dialogues0"
            raise FileError(cause, Place(str(base)))
        found = next((each for each in folders if each.slot == self.slot), folders[0])
        return None if real_path(found.path) == real_path(self.path) else found

    @property
    def language(self) -> str | None:
        """The one that the game has in this slot."""
        return self.slot if self.slot in GAME_LANGUAGES else None

    def is_from_base(self, file: str | Path) -> bool:
        return self.base is not None and Path(file).is_relative_to(self.base.path)

    @cached_property
    def tables(self) -> dict[str, Path]:
        """By name in lower case."""
        own = {name: path for name, path in self._at_top.items() if name not in self._loose_maps}
        return self.base.tables | own if self.base else own

    @cached_property
    def _at_top(self) -> dict[str, Path]:
        return line_files(self.path)

    @cached_property
    def _loose_maps(self) -> dict[str, Path]:
        """A mod that is in no `DialoguesN` may have its maps beside its tables."""
        if self.slot or not self.base:
            return {}
        return {name: path for name, path in self._at_top.items() if name not in self.base.tables}

    def is_table(self, file: Path) -> bool:
        return file.parent.samefile(self.path) and file.stem.lower() not in self._loose_maps

    @cached_property
    def maps(self) -> dict[str, Path]:
        """By `map_key`."""
        maps = self.base.maps | self._loose_maps if self.base else {}
        pending = [each for each in entries(self.path) if each.name.lower() == "maps"][:1]
        # A link that leads nowhere is listed all the same, to get the error.
        while pending and not os.path.isfile(folder := pending.pop()):
            maps |= {self.map_key(path): path for path in line_files(folder).values()}
            pending += filter(_is_map_group, reversed(entries(folder)))
        return maps

    def map_key(self, file: Path) -> str:
        """Return a map's name in lower case, after those of any folders between it and `Maps`."""
        home = self.base if self.base and self.is_from_base(file) else self
        between = Path(os.path.relpath(file, home.path)).parts[1:-1]
        return "/".join([*between, file.stem]).lower()


def _is_map_group(path: Path) -> bool:
    is_own = not (path.name.startswith(".") or os.path.islink(path) or is_backup(path))
    return is_own and os.path.isdir(path)


@until_changed
def line_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in filter(_is_line_file, entries(folder)):
        other = files.setdefault(path.stem.lower(), path)
        if other != path:
            cause = f"{other.name} and {path.name} are the same file to the game; keep one"
            raise FileError(cause, Place(str(folder)))
    return files


def _is_line_file(path: Path) -> bool:
    is_named_so = path.suffix.lower() in LINE_FILE_ENDINGS and has_script_name(path)
    # What cannot even be looked at stays in, so that opening it says why.
    is_file = os.path.isfile(path) or not os.path.exists(path)
    return is_named_so and is_file and path.name[0] != "." and not is_backup(path)


def folder_around(file: Path, base: Path | None = None) -> LanguageFolder | None:
    """Return the language folder that a file belongs to, if any. With a base, any folder is one."""
    folder = file.parent
    if _name(folder).lower() == "maps":
        folder = _parent(folder)
    if _is_language_folder(folder):
        return LanguageFolder(folder, base)
    nearest = folder
    while (above := _parent(folder)) != folder:
        if _name(folder).lower() == "maps" and _is_language_folder(above):
            return LanguageFolder(above, base)
        folder = above
    return LanguageFolder(nearest, base) if base else None


def folder_at(path: Path, base: Path | None = None) -> LanguageFolder | None:
    """Return the language folder that a file or a folder is, or lies in."""
    return folder_around(path / "any file" if os.path.isdir(path) else path, base)


def languages_under(path: Path) -> list[LanguageFolder]:
    """Return the language folders of a data folder. Any other path has none under it."""
    folders = folders_within(path) if os.path.isdir(path) else []
    return folders if folders and real_path(path) in real_path(folders[0].path).parents else []


def slot_around(path: Path) -> str | None:
    """Return the slot that a path is or lies in, by names alone. It need not exist yet."""
    names = [each.lower() for each in Path(os.path.abspath(path)).parts]
    for at, name in reversed(list(enumerate(names))):
        is_near = at >= len(names) - 2 or names[at + 1] == "maps"
        if is_near and (match := _LANGUAGE_FOLDER.fullmatch(name)):
            return language_tag(int(match[1]))
    return None


def is_game_folder_name(name: str) -> bool:
    return name.lower() == "maps" or bool(_LANGUAGE_FOLDER.fullmatch(name))


def _name(folder: Path) -> str:
    """Return the name that tells what a folder is: a link's own if that does, else its target's."""
    return folder.name if is_game_folder_name(folder.name) else real_path(folder).name


def _parent(folder: Path) -> Path:
    return folder.parent if folder.name == _name(folder) != "" else real_path(folder).parent


def folders_within(folder: Path, base: Path | None = None) -> list[LanguageFolder]:
    """Return the language folders of a data folder, or the one that `folder` is or is part of."""
    if around := folder_around(folder / "any file"):
        return [LanguageFolder(around.path, base)]
    inner = (each for each in entries(folder) if _LANGUAGE_FOLDER.fullmatch(each.name))
    found = [LanguageFolder(each, base) for each in inner if os.path.isdir(each)]
    return found or list(filter(None, [folder_around(folder / "any file", base)]))


def names_in(folder: Path) -> set[str]:
    """Return the names of a game folder's files, in lower case and without their endings."""
    files = (each.tables | each.maps for each in folders_within(folder))
    return {path.stem.lower() for each in files for path in each.values()}


def _is_language_folder(folder: Path) -> bool:
    return bool(_LANGUAGE_FOLDER.fullmatch(_name(folder))) or _has_common_lines(folder)


@partial(until_changed, notes=False)  # Else each new file beside a loose script would be news.
def _has_common_lines(folder: Path) -> bool:
    with file_errors(folder):
        names = (os.path.splitext(name.lower()) for name in os.listdir(folder))
    endings = {ending for stem, ending in names if stem == "commondialogue"}
    # A story may have that name too, and so may its catalog.
    is_story = any(ending.startswith(".yarn") for ending in endings)
    return bool(endings.intersection(LINE_FILE_ENDINGS) if is_story else endings)


@until_changed
def entries(folder: Path) -> tuple[Path, ...]:
    with file_errors(folder):
        return tuple(sorted(folder.iterdir(), key=lambda path: path.name.lower()))


def map_name(number: int) -> str | None:
    """Return the name of the map that the game knows by this number."""
    names = map_names()
    return names[number] if 0 <= number < len(names) else None
