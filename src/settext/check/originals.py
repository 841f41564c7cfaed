"""Pairs the files of a translation with those of its source."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from settext.check.targets import Opener, openers
from settext.script.folders import folders_within
from settext.script.script import Script
from settext.script.texts import file_key, is_settext


class Originals:
    """A source: one file, which stands against any file, or a folder, whose files pair by name."""

    def __init__(self, path: str, encoding: str | None) -> None:
        self._is_one_file = not Path(path).is_dir()
        folders = [] if self._is_one_file else folders_within(Path(path))
        found = openers(folders[0].path if len(folders) > 1 else Path(path), encoding)
        if self._is_one_file:
            found[Path(path)]()  # Says at once if it cannot be read.
        self._files = {_name(file): (file, opener) for file, opener in found.items()}

    def of(self, file: Path) -> Opener | None:
        if self._is_one_file:
            return next(iter(self._files.values()))[1]
        is_map, stem = _name(file)
        found = self._files.get((is_map, stem)) or self._files.get((not is_map, stem))
        return found[1] if found else None

    def missing_from(
        self, path: Path, opened: Mapping[Path, Script]
    ) -> Iterator[tuple[Path, Script]]:
        """Yield where each file that a translated folder lacks should be, and one that it has."""
        if self._is_one_file or not path.is_dir():
            return
        only_maps = path.name.lower() == "maps"
        languages = [] if only_maps else [each.path for each in folders_within(path)]
        for folder in languages or [path]:
            present = {
                _name(file): each for file, each in opened.items() if file.is_relative_to(folder)
            }
            for (is_map, stem), (file, opener) in self._files.items():
                if not present or (is_map, stem) in present or (only_maps and not is_map):
                    continue
                if is_settext(script := opener()) and len(script):
                    home = folder / "Maps" if is_map and not only_maps else folder
                    yield home / file.name, next(iter(present.values()))


def _name(file: Path) -> tuple[bool, str]:
    return file.parent.name.lower() == "maps", file_key(str(file))
