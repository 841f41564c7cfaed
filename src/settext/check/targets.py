"""Turns the paths that a user names into scripts, and says which rules guard them."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from settext.engine.setup import Options, Setup
from settext.markup.errors import FileError
from settext.markup.source import Place
from settext.script.folders import LINE_FILE_ENDINGS, LanguageFolder, entries, folders_within
from settext.script.script import Script
from settext.script.settings import FILE_NAME, find_settings

Opener = Callable[[], Script]
"""Opening is put off so that one unreadable file does not stop the others."""

_OTHER_TOML = (FILE_NAME, "pyproject.toml", "theme.toml")


def openers(path: Path, encoding: str | None) -> dict[Path, Opener]:
    """Return every script at or under a path."""
    if not path.is_dir():
        return {path: partial(Script.load, path, encoding=encoding)}
    found = dict(_in_folder(path, encoding))
    if not found:
        raise FileError("there are no scripts in this folder", Place(str(path)))
    return found


def _in_folder(path: Path, encoding: str | None) -> Iterator[tuple[Path, Opener]]:
    if folders := folders_within(path):
        for folder in folders:
            yield from _in_language(
                folder, encoding, only_maps=path.resolve().name.lower() == "maps"
            )
        return
    for entry in entries(path):
        ending = entry.suffix.lower()
        if entry.name.startswith(".") or entry.name.lower() in _OTHER_TOML:
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _in_folder(entry, encoding)
        elif entry.is_file() and ending in (*LINE_FILE_ENDINGS, ".toml"):
            yield entry, partial(Script.load, entry, encoding=encoding)


def _in_language(
    folder: LanguageFolder, encoding: str | None, only_maps: bool
) -> Iterator[tuple[Path, Opener]]:
    home = Script.of_folder(folder, find_settings(folder.path), encoding)
    for name, path in () if only_maps else folder.tables.items():
        yield path, partial(lambda name: home.table(name) or home, name)
    for name, path in folder.maps.items():
        yield path, partial(home.map, name)


def guarding_setup(script: Script, options: Options) -> Setup:
    """Checks guard against the game, so a loose line file is taken under `game` too."""
    is_free = "rules" not in script.settings.options and not script.is_toml
    chosen: Options = {"rules": "game" if is_free else None, **options, "script": script}
    return Setup.of(**chosen)
