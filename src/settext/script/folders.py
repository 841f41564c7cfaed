"""Finds the files of a Bug Fables data folder, whatever their letter case and ending."""

import os
import re
from functools import cached_property
from pathlib import Path

from settext.languages import language_tag
from settext.markup.errors import FileError
from settext.markup.files import file_errors, real_path
from settext.markup.source import Place
from settext.script.recognition import LINE_FILE_ENDINGS, has_script_name, is_backup, map_names

_LANGUAGE_FOLDER = re.compile(r"dialogues?(\d+)", re.IGNORECASE)


class LanguageFolder:
    """One language's files: tables such as `MenuText`, and a `Maps` folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        match = _LANGUAGE_FOLDER.fullmatch(_name(path))
        self.language = language_tag(match[1]) if match else None

    @cached_property
    def tables(self) -> dict[str, Path]:
        """By name in lower case."""
        return line_files(self.path)

    @cached_property
    def maps(self) -> dict[str, Path]:
        """By `map_key`."""
        maps: dict[str, Path] = {}
        pending = [each for each in entries(self.path) if each.name.lower() == "maps"][:1]
        # A link that leads nowhere is listed all the same, to get the error.
        while pending and not os.path.isfile(folder := pending.pop()):
            maps |= {self.map_key(path): path for path in line_files(folder).values()}
            pending += filter(_is_map_group, reversed(entries(folder)))
        return maps

    def map_key(self, file: Path) -> str:
        """Return a map's name in lower case, after those of any folders between it and `Maps`."""
        between = Path(os.path.relpath(file, self.path)).parts[1:-1]
        return "/".join([*between, file.stem]).lower()


def _is_map_group(path: Path) -> bool:
    is_own = not (path.name.startswith(".") or os.path.islink(path) or is_backup(path))
    return is_own and os.path.isdir(path)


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


def folder_around(file: Path) -> LanguageFolder | None:
    """Return the language folder that a file belongs to, if any."""
    folder = file.parent
    if _name(folder).lower() == "maps":
        folder = _parent(folder)
    if _is_language_folder(folder):
        return LanguageFolder(folder)
    while (above := _parent(folder)) != folder:
        if _name(folder).lower() == "maps" and _is_language_folder(above):
            return LanguageFolder(above)
        folder = above
    return None


def is_game_folder_name(name: str) -> bool:
    return name.lower() == "maps" or bool(_LANGUAGE_FOLDER.fullmatch(name))


def _name(folder: Path) -> str:
    """Return the name that tells what a folder is: a link's own if that does, else its target's."""
    return folder.name if is_game_folder_name(folder.name) else real_path(folder).name


def _parent(folder: Path) -> Path:
    return folder.parent if folder.name == _name(folder) != "" else real_path(folder).parent


def folders_within(folder: Path) -> list[LanguageFolder]:
    """Return the language folders of a data folder, or the one that `folder` is or is part of."""
    if around := folder_around(folder / "any file"):
        return [around]
    inner = (each for each in entries(folder) if _LANGUAGE_FOLDER.fullmatch(each.name))
    return [LanguageFolder(each) for each in inner if os.path.isdir(each)]


def _is_language_folder(folder: Path) -> bool:
    if _LANGUAGE_FOLDER.fullmatch(_name(folder)):
        return True
    with file_errors(folder):
        names = map(str.lower, os.listdir(folder))
    return any(name.rsplit(".", 1)[0] == "commondialogue" for name in names)


def entries(folder: Path) -> list[Path]:
    with file_errors(folder):
        return sorted(folder.iterdir(), key=lambda path: path.name.lower())


def map_name(number: int) -> str | None:
    """Return the name of the map that the game knows by this number."""
    names = map_names()
    return names[number] if 0 <= number < len(names) else None
