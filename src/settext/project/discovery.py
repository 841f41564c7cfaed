"""Finds the scripts at or under the paths that a user names, and says why it left other files.

`fix --write` and the editor write to what is found here, so a file counts only if something shows
that it is a script: its name, its commands, a listing in settext.toml, or being named by the user.
"""

import os
import re
from collections.abc import Collection, Container, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from settext.bugfables.folders import (
    LanguageFolder,
    entries,
    folder_at,
    folders_within,
    is_game_folder_name,
    names_in,
)
from settext.bugfables.tables import game_files
from settext.core.errors import FileError, first_few
from settext.core.files import glimpse, holds_packages, real_path
from settext.core.source import Place
from settext.fonts.font import OUTLINE_ENDINGS
from settext.markup.commands import COMMANDS, RICH_COMMANDS
from settext.script.recognition import (
    MEDIA_ENDINGS,
    Reason,
    has_script_name,
    holds_commands,
    is_backup,
    is_other_text,
)
from settext.script.script import STORY_SUFFIXES, Loader, keys_in
from settext.script.settings import FILE_NAME, Settings
from settext.yarn.projects import project_at

_START_LINE = re.compile(r"^start *= *[\"']", re.MULTILINE)
_ASSETS = *MEDIA_ENDINGS, *OUTLINE_ENDINGS

_EXPLANATIONS = {
    Reason.BACKUP: "backups",
    Reason.OTHER_KIND: "other kinds of file",
    Reason.NO_COMMANDS: "no SetText commands; name a script, or list it in settext.toml",
    Reason.OUTLYING_FOLDER: "folders that are links or that the game does not read; name them",
}


FolderMember = tuple[LanguageFolder, str]
"""A language folder, and a file's key in it."""


class ScriptFinder:
    def __init__(self, loader: Loader, known_names: Container[str]) -> None:
        self.scripts: dict[Path, FolderMember | None] = {}
        """SetText files, each with its place in the language folder that opens it, if any."""
        self.story_files: dict[Path, Path | None] = {}
        """Yarn files and projects, each with the folder that was searched; None if it was named."""
        self.faults: list[FileError] = []
        self._passed_over: dict[Path, Reason] = {}
        self._known_names, self._settings_of = known_names, loader.settings
        self._taken: set[Path] = set()
        self._files_of = cache(self._language_files)
        self._names_in = cache(names_in)
        self._languages_in = cache(folders_within)

    @property
    def passed_over(self) -> dict[Path, Reason]:
        reasons = self._passed_over.items()
        return {path: reason for path, reason in reasons if real_path(path) not in self._taken}

    def add(self, path: Path, leaving_out: Collection[Path]) -> None:
        """Take a file that the user names, or search a folder."""
        if not os.path.isdir(path):
            self._add_file(path, None, None)
            return
        pending, seen = [path], set(map(real_path, leaving_out))
        while pending:
            folder = pending.pop()
            if real_path(folder) not in seen:
                seen.add(real_path(folder))
                try:
                    pending += reversed(self._search(folder, path))
                except FileError as error:
                    self.faults.append(error)
        # What `Script.load` reads is part of the story, though it is named like a backup.
        passed = self._passed_over.items()
        backups = {real_path(it): it for it, why in passed if why is Reason.BACKUP}
        with suppress(FileError):  # No story is there, or its project reports the fault.
            for file in project_at(path).files if backups else ():
                real = real_path(file)
                for backup in backups.keys() & {real, *real.parents}:
                    self._passed_over.pop(backups[backup], None)
                    self._add_story(file, path)

    def _search(self, folder: Path, top: Path) -> list[Path]:
        """Take a folder's own files. Return the folders in it that are to be searched too."""
        settings, inner = self._settings_of(folder), []
        language, is_in_base = folder_at(folder), settings.is_in_base(folder)
        for entry in entries(folder):
            if entry.name.startswith(".") or entry.name == FILE_NAME:
                continue
            if not os.path.isdir(entry):
                self._add_file(entry, language, top)
            elif settings.is_in_base(entry) and not is_in_base:
                continue  # It is no part of the mod around it.
            elif reason := _reason_against_folder(entry, language):
                self._passed_over[entry] = reason
            else:
                inner.append(entry)
        return inner

    def _add_file(self, path: Path, language: LanguageFolder | None, top: Path | None) -> None:
        """`top` is the folder that is being searched, or None for a file that is named."""
        try:
            if path.suffix.lower() in STORY_SUFFIXES and not (top and is_backup(path)):
                self._add_story(path, top)
            elif reason := self.reason_against(path, language, top is None):
                self._passed_over[path] = reason
            elif real_path(path) not in self._taken:
                self.scripts[path] = self._files_of(language.path).get(path) if language else None
                self._taken.add(real_path(path))
        except FileError as error:
            self.faults.append(error)

    def _add_story(self, path: Path, top: Path | None) -> None:
        if real_path(path) not in self._taken:
            self.story_files[path] = top
        self._taken.add(real_path(path))

    def reason_against(
        self, path: Path, language: LanguageFolder | None, is_named: bool, text: str | None = None
    ) -> Reason | None:
        """Say why a file is no SetText script, or would be none if it held a `text`."""
        if is_named and not os.path.isfile(path):
            return None  # A pipe can be read only once, and opening says what else is wrong.
        # Writing follows links, so the name at their end counts as well.
        names = (path, real_path(path))
        if any(map(is_backup, names)):
            return Reason.BACKUP
        settings = self._settings_of(path.parent)
        listed_as = settings.patterns_for(path)
        has_own_ending = any(Path(each).suffix == path.suffix.lower() != "" for each in listed_as)
        is_listed_in_full = any(Path(each).name == path.name.lower() for each in listed_as)
        if is_listed_in_full:
            return None
        is_fitting = has_script_name(path.with_suffix(".txt") if has_own_ending else path)
        if not is_fitting or not (has_own_ending or has_script_name(names[1])):
            return Reason.OTHER_KIND
        key = path.stem.lower()
        if key in game_files() and path.suffix.lower() != ".toml":
            return None
        text = glimpse(path) if text is None else text
        declared = map(str.lower, settings.options.get("commands", ()))
        commands = {*COMMANDS, *RICH_COMMANDS, *declared}
        if text is None:
            return None if is_named and path.suffix else Reason.OTHER_KIND
        if is_other_text(path, text, commands):
            return Reason.OTHER_KIND
        is_known = (
            is_named
            or listed_as
            or key in self._known_names
            or holds_commands(text, commands)
            or (path.suffix.lower() == ".toml" and _START_LINE.search(text))
            or (settings.base and key in self._names_in(settings.base))
            or (language and self._has_namesake(path, language, commands))
        )
        return None if is_known else Reason.NO_COMMANDS

    def _has_namesake(self, path: Path, language: LanguageFolder, commands: Container[str]) -> bool:
        """Say whether this map holds commands in another language."""
        name, data_folder = language.map_key(path), real_path(language.path).parent
        with suppress(FileError):  # Nobody asked for those files.
            return language.slot is not None and any(
                name in each.maps and holds_commands(glimpse(each.maps[name]) or "", commands)
                for each in self._languages_in(data_folder)
            )
        return False

    def _language_files(self, path: Path) -> dict[Path, FolderMember]:
        folder = LanguageFolder(path, self._settings_of(path).base)
        return {file: (folder, key) for file, key in keys_in(folder).items()}


def _reason_against_folder(folder: Path, language: LanguageFolder | None) -> Reason | None:
    if is_backup(folder):
        return Reason.BACKUP
    if holds_packages(folder):
        return Reason.OTHER_KIND
    if is_game_folder_name(folder.name):
        return None
    # Only `Maps` shares the language of the folder around it. Others would be taken for English.
    is_stray = language is not None and language.slot and language.path == folder.parent
    return Reason.OUTLYING_FOLDER if is_stray or folder.is_symlink() else None


def is_in_use(path: Path, settings: Settings) -> bool:
    """Say whether a file serves the scripts, as definitions, a theme, an asset or a clip."""
    is_theme = settings.theme is not None and real_path(path) == real_path(Path(settings.theme))
    is_asset = path.suffix.lower() in _ASSETS and (settings.theme or settings.voice)
    return bool(is_theme or is_asset) or path.name.endswith(".ysls.json")


def doubtful(passed_over: Mapping[Path, Reason], named: Collection[Path]) -> dict[Path, Reason]:
    """Leave out what nobody would take for dialogue: backups, pictures, code and the like."""
    return {
        path: reason
        for path, reason in passed_over.items()
        if path in named
        or reason in (Reason.NO_COMMANDS, Reason.OUTLYING_FOLDER)
        or (reason is Reason.OTHER_KIND and path.suffix.lower() == ".txt" and has_script_name(path))
    }


def passed_over_notes(reasons: Mapping[Path, Reason]) -> list[str]:
    return [
        f"passed over {first_few(names)} ({explanation})"
        for reason, explanation in _EXPLANATIONS.items()
        if (names := [str(path) for path, each in reasons.items() if each is reason])
    ]


def no_script_error(reasons: Iterable[Reason], path: str) -> FileError:
    if not (found := set(reasons)):
        cause = "there are no scripts in this folder"
    elif found == {Reason.BACKUP}:
        cause = "this is no script, but a backup; rename it if it is the one in use"
    else:
        cause = f"nothing here is known to be a script; list yours under 'scripts' in {FILE_NAME}"
    return FileError(cause, Place(path), plain="no dialogue was found in it")
