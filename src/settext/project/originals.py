"""Pairs the files of a translation with those of its source."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from settext.bugfables.folders import folders_within
from settext.core.files import real_path
from settext.project.discovery import Opener, Reason, Targets
from settext.script.script import Script
from settext.script.texts import file_key, is_settext


class Originals:
    """A source: one file, which stands against any file, or a folder, whose files pair by name."""

    def __init__(self, path: str, encoding: str | None) -> None:
        self._is_one_file = not os.path.isdir(path)
        self.root = Path(path)
        """The file, or the folder that has the files."""
        if self._is_one_file:
            script = Script.load(path, encoding=encoding)
            found: dict[Path, Opener] = {Path(path): lambda: script}
            unsure: dict[Path, Opener] = {}
        else:
            folders, targets = folders_within(Path(path)), Targets(encoding)
            self.root = folders[0].path if len(folders) > 1 else Path(path)
            targets.add(self.root)
            # Plain text may be the source of a script, but is not missed where it has no partner.
            unsure = {
                file: partial(Script.load, file, encoding=encoding)
                for file, reason in targets.passed_over.items()
                if reason is Reason.NO_COMMANDS
            }
            if targets.faults or not unsure:
                targets.require_any(Path(path))
            found = targets.openers
        self._files = {_name(file): (file, opener) for file, opener in found.items()}
        self._partners = {_name(file): opener for file, opener in {**unsure, **found}.items()}
        self.paths = set(map(real_path, {**unsure, **found}))
        self.names = {stem for _, stem in self._files}
        """Whatever has the name of a source's script is a script too."""

    def of(self, file: Path) -> Opener | None:
        if self._is_one_file:
            return next(iter(self._files.values()))[1]
        is_map, stem = _name(file)
        return self._partners.get((is_map, stem)) or self._partners.get((not is_map, stem))

    def missing_from(
        self, path: Path, opened: Mapping[Path, Script]
    ) -> Iterator[tuple[Path, Script, Script]]:
        """Yield where each file that a folder lacks should be, its source, and one that it has."""
        if self._is_one_file or not os.path.isdir(path):
            return
        only_maps = path.name.lower() == "maps"
        languages = [] if only_maps else [each.path for each in folders_within(path)]
        if languages and real_path(languages[0]) in real_path(path).parents:
            return  # A folder under `Maps` is only a part of the translation.
        for folder in languages or [path]:
            present = {
                _name(file): each for file, each in opened.items() if file.is_relative_to(folder)
            }
            for (is_map, stem), (file, opener) in self._files.items():
                if not present or (is_map, stem) in present or (only_maps and not is_map):
                    continue
                if is_settext(script := opener()) and len(script):
                    home = folder / "Maps" if is_map and not only_maps else folder
                    yield home / file.name, script, next(iter(present.values()))


def _name(file: Path) -> tuple[bool, str]:
    return file.parent.name.lower() == "maps", file_key(str(file))
