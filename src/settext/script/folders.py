"""Finds the files of a Bug Fables data folder, whatever their letter case and ending."""

import re
from functools import cached_property
from pathlib import Path

from settext.languages import language_tag
from settext.markup.errors import FileError
from settext.markup.source import Place

LINE_FILE_ENDINGS = ("", ".txt", ".bytes")

_LANGUAGE_FOLDER = re.compile(r"dialogues?(\d+)", re.IGNORECASE)


class LanguageFolder:
    """One language's files: tables such as `MenuText`, and a `Maps` folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        match = _LANGUAGE_FOLDER.fullmatch(path.resolve().name)
        self.language = language_tag(match[1]) if match else None

    @cached_property
    def tables(self) -> dict[str, Path]:
        """By name in lower case."""
        return line_files(self.path)

    @cached_property
    def maps(self) -> dict[str, Path]:
        """By name in lower case."""
        folders = [each for each in entries(self.path) if each.name.lower() == "maps"]
        return line_files(folders[0]) if folders and folders[0].is_dir() else {}


def line_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in entries(folder):
        if path.suffix.lower() in LINE_FILE_ENDINGS and path.name[0] != "." and path.is_file():
            other = files.setdefault(path.stem.lower(), path)
            if other != path:
                cause = f"{other.name} and {path.name} are the same file to the game; keep one"
                raise FileError(cause, Place(str(folder)))
    return files


def folder_around(file: Path) -> LanguageFolder | None:
    """Return the language folder that a file belongs to, if any."""
    folder = file.parent
    if folder.resolve().name.lower() == "maps":
        folder = folder.parent if folder.name.lower() == "maps" else folder.resolve().parent
    return LanguageFolder(folder) if _is_language_folder(folder) else None


def folders_within(folder: Path) -> list[LanguageFolder]:
    """Return the language folders of a data folder, or the one that `folder` is or is part of."""
    if around := folder_around(folder / "any file"):
        return [around]
    inner = (each for each in entries(folder) if _LANGUAGE_FOLDER.fullmatch(each.name))
    return [LanguageFolder(each) for each in inner if each.is_dir()]


def _is_language_folder(folder: Path) -> bool:
    return bool(_LANGUAGE_FOLDER.fullmatch(folder.resolve().name)) or any(
        each.stem.lower() == "commondialogue" for each in entries(folder)
    )


def entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir(), key=lambda path: path.name.lower())
    except OSError as error:
        raise FileError(f"cannot read it: {error.strerror}", Place(str(folder))) from None


def map_name(number: int) -> str | None:
    """Return the name of the map that the game knows by this number."""
    names = Path(__file__).with_name("map_names.txt").read_text(encoding="ascii").split()
    return names[number] if 0 <= number < len(names) else None
