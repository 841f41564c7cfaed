"""Pairs the files of a translation with those of its source."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from settext.bugfables.folders import folders_within
from settext.core.files import real_path
from settext.project.discovery import Reason, no_script_error
from settext.project.project import Project
from settext.script.script import Script
from settext.script.texts import file_key, is_settext


class TranslationSource:
    """What `--against` names: one file, which stands against any, or a folder of namesakes."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self._is_one_file = not os.path.isdir(path)
        folders = [] if self._is_one_file else folders_within(path)
        self.root = folders[0].path if len(folders) > 1 else path
        """The file, or the folder that has the files."""
        self._project = project = Project([] if self._is_one_file else [self.root], None, encoding)
        # Plain text may be the source of a script, but is not missed where it has no partner.
        unsure = [file for file, why in project.passed_over.items() if why is Reason.NO_COMMANDS]
        found = [path] if self._is_one_file else project.script_files
        if project.faults:
            raise project.faults[0]
        if not (found or unsure):
            raise no_script_error(project.passed_over.values(), str(path))
        if self._is_one_file:
            project.script(path)  # Says now if it cannot be read.
        self._files = {_name(file): file for file in found}
        self._partners = {_name(file): file for file in (*unsure, *found)}
        self.paths = set(map(real_path, (*unsure, *found)))
        self.names = {stem for _, stem in self._files}
        """Whatever has the name of a source's script is a script too."""

    def original_of(self, file: Path) -> Script | None:
        is_map, stem = _name(file)
        partner = self._partners.get((is_map, stem)) or self._partners.get((not is_map, stem))
        partner = self.root if self._is_one_file else partner
        return self._project.script(partner) if partner else None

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
            for (is_map, stem), file in self._files.items():
                if not present or (is_map, stem) in present or (only_maps and not is_map):
                    continue
                if is_settext(script := self._project.script(file)) and len(script):
                    home = folder / "Maps" if is_map and not only_maps else folder
                    yield home / file.name, script, next(iter(present.values()))


def _name(file: Path) -> tuple[bool, str]:
    return file.parent.name.lower() == "maps", file_key(str(file))
