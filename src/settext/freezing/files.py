"""Finds the dialogue files that a game's code names, and the files that those name in turn.

Paths are put together in too many ways to follow. So a file is shipped if some string is the
end of its path, as "story.yarn" is, or the ".po" of f"{language}.po".
"""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from settext.core.errors import SetTextError
from settext.core.files import read_text
from settext.draw.theme import Theme
from settext.fonts.bmfont import read_description
from settext.fonts.faces import faces_in
from settext.fonts.system import neighbours
from settext.script.recognition import holds_packages, is_backup
from settext.script.script import STORY_SUFFIXES
from settext.script.settings import FILE_NAME
from settext.translation.catalog import is_sheet
from settext.translation.files import read_catalog
from settext.yarn.projects import story_files

OUTLINE_FONTS = {".ttf", ".otf", ".ttc", ".otc"}
BITMAP_FONTS = {".fnt", ".xml"}
WORDED = {".yarn", ".toml", ".txt"}
_PICTURES_AND_SOUNDS = {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".wav", ".ogg", ".mp3"}
_SURELY_OURS = {*STORY_SUFFIXES, ".po", ".fnt", *OUTLINE_FONTS}
_OUTPUT_FOLDERS = ("build", "dist")
_COMMAND = re.compile(r"\|[a-z]+(,[^|\n]*)?\|")
_LICENCE = re.compile(r"ofl|licen[cs]e|copying", re.IGNORECASE)
_LONGEST_PATH = 1000


def files_named(strings: Collection[str], home: Path) -> list[Path]:
    """Return the files at or below `home` that settext may read for a game with these strings."""
    names = {each.replace("\\", "/").lower() for each in strings if len(each) < _LONGEST_PATH}
    names = {name.removeprefix("./").lstrip("*").rstrip("/") for name in names}
    pending = [file for file in _files_under(home) if _is_named(file, home, names)]
    if (home / FILE_NAME).is_file():
        pending.append(home / FILE_NAME)
    found: set[Path] = set()
    while pending:
        file = Path(os.path.normpath(pending.pop()))
        if file not in found and file.is_relative_to(home) and os.path.isfile(file):
            found.add(file)
            # The game reports a faulty file when it opens it, with more to go on than we have.
            with suppress(SetTextError, tomllib.TOMLDecodeError):
                pending += _needed_by(file)
    return sorted(found)


def _files_under(home: Path) -> Iterator[Path]:
    for path, folders, names in os.walk(home):
        here = Path(path)
        folders[:] = [
            name
            for name in folders
            if not (name.startswith(".") or name in _OUTPUT_FOLDERS)
            and not (holds_packages(here / name) or is_backup(here / name))
        ]
        yield from (here / name for name in names if not name.startswith("."))


def _is_named(file: Path, home: Path, names: set[str]) -> bool:
    path, suffix = "/" + file.relative_to(home).as_posix().lower(), file.suffix.lower()
    # "a.po" is no name for "ja.po", but "_ja.po" and ".po" are.
    starts = range(len(path) - len(suffix) + 1) if suffix else ()
    endings = [
        path[at:]
        for at in starts
        if path[at:] in names and (not path[at].isalnum() or path[at - 1] == "/")
    ]
    is_named_in_full = any(len(each) >= len(file.name) for each in endings)
    if suffix in _PICTURES_AND_SOUNDS:
        return is_named_in_full
    if suffix in STORY_SUFFIXES:
        folders = file.relative_to(home).parents[:-1]
        if any({each.as_posix().lower(), each.name.lower()} & names for each in folders):
            return True
    if not is_named_in_full and is_backup(file):
        return False
    return bool(endings) and (suffix in _SURELY_OURS or _reads_as_ours(file))


def _reads_as_ours(file: Path) -> bool:
    """A TOML, CSV, XML or text file may as well hold passwords, which must not be handed out."""
    with suppress(SetTextError):
        if is_sheet(file):
            return bool(read_catalog(file).entries)
        if file.suffix.lower() in BITMAP_FONTS:
            return bool(read_description(str(file)).chars)
        if file.suffix.lower() in WORDED and _COMMAND.search(read_text(file)):
            return True
        if file.suffix.lower() == ".toml":
            Theme.load(file)
            return True
    return False


def _needed_by(file: Path) -> Iterator[Path]:
    suffix, folder = file.suffix.lower(), file.parent
    if suffix in WORDED or suffix in STORY_SUFFIXES:
        yield from (each / FILE_NAME for each in file.parents)
    if suffix == ".yarnproject":
        yield from story_files(file)
    elif suffix == ".toml":
        yield from (folder / each for each in _strings_of(tomllib.loads(read_text(file))))
    elif suffix in OUTLINE_FONTS | BITMAP_FONTS:
        yield from (each for each in folder.iterdir() if _is_font_licence(each))
    if suffix in OUTLINE_FONTS:
        for face in faces_in([str(file)])[:1]:
            yield from (Path(each.path) for each in neighbours(face) if each.family == face.family)
    elif suffix in BITMAP_FONTS:
        yield from (folder / page for page, _ in read_description(str(file)).pages.values())


def _is_font_licence(file: Path) -> bool:
    return file.suffix.lower() in ("", ".txt", ".md") and bool(_LICENCE.search(file.name))


def _strings_of(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings_of(part)
