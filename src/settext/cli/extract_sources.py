"""Opens the files that `extract` reads. If one fails all do, or its entries would look removed."""

import os
from argparse import Namespace
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

from settext.check.counting import first_few
from settext.check.targets import Reason, Targets
from settext.cli.options import wanted_folder
from settext.cli.output import note
from settext.cli.passed_over import note_passed_over
from settext.cli.progress import progress
from settext.engine.setup import Setup
from settext.languages import language_tag
from settext.markup.errors import FileError, UsageError
from settext.markup.files import real_path
from settext.markup.source import Place
from settext.script.folders import entries, folder_around, folders_within
from settext.script.script import Script
from settext.translation.units import file_name


class Sources:
    def __init__(self, path: Path, arguments: Namespace) -> None:
        folders = folders_within(path) if os.path.isdir(path) else []
        if folders and real_path(path) in real_path(folders[0].path).parents:
            path = folders[0].path
            if len(folders) > 1:
                note(f"the source is {path}; name another language's folder to translate that")
        self._path, self._arguments = path, arguments
        language = folder_around(path / "any file" if os.path.isdir(path) else path)
        self._language = language and language.path
        self._root = self._language or (path if os.path.isdir(path) else path.parent)
        targets = Targets(arguments.encoding, base=arguments.base)
        targets.add(path)
        targets.require_any(path)
        catalog = real_path(arguments.output)
        note_passed_over({k: v for k, v in targets.passed_over.items() if real_path(k) != catalog})
        self._openers = targets.openers

    def add_neighbours(self, names: Collection[str]) -> None:
        """Add the files beside the source that the catalogue has, so that they stay in it."""
        stems = {name.rpartition("/")[2] for name in names}
        missing = stems - {file.stem.lower() for file in self._openers}
        if not missing or (os.path.isdir(self._path) and not self._language):
            return
        targets = Targets(self._arguments.encoding, missing, self._arguments.base)
        beside = (each for each in entries(self._root) if each.suffix == self._path.suffix)
        for each in [self._language] if self._language else beside:
            targets.add(each)
        if targets.faults:
            raise targets.faults[0]
        named = {real_path(file): opener for file, opener in self._openers.items()}
        self._openers = {
            file: named.pop(real_path(file), opener)
            for file, opener in targets.openers.items()
            if real_path(file) in named or file.stem.lower() in missing
        } | named

    def opened(self) -> Iterator[tuple[str, Script]]:
        """Yield each script, after its path from the language's folder."""
        taken: dict[str, Path] = {}
        for file, opener in progress(list(self._openers.items()), "extracting"):
            script = opener()
            _claim(taken, script, file)
            folder, root = (
                (file.parent, self._root)
                if file.is_relative_to(self._root)
                else (real_path(file.parent), real_path(self._root))
            )
            yield Path(os.path.relpath(folder / file.name, root)).as_posix(), script


def _claim(taken: dict[str, Path], script: Script, file: Path) -> str:
    name = file_name(script).lower()
    if taken.setdefault(name, file) != file:
        cause = f"it would get the same ids as {taken[name]}; rename one, or name a narrower folder"
        raise FileError(cause, Place(str(file)))
    return name


def translated_scripts(
    path: Path, sources: Sequence[Setup], arguments: Namespace
) -> list[tuple[Setup, Script]]:
    """Pair a translation's files with the source's, by name. One file stands for any one."""
    load = partial(Script.load, encoding=arguments.encoding)
    if len(sources) == 1 and not os.path.isdir(path):
        return [(sources[0], load(path))]
    by_name = {file_name(setup.script).lower(): setup for setup in sources}
    stems = {name.rpartition("/")[2] for name in by_name}
    targets = Targets(arguments.encoding, stems)
    targets.add(_one_language(path, wanted_folder(arguments)))
    targets.require_any(path)
    note_passed_over({k: v for k, v in targets.passed_over.items() if v is not Reason.OTHER_KIND})
    pairs, strays, taken = [], [], dict[str, Path]()
    for file, opener in targets.openers.items():
        script = opener()
        if setup := by_name.get(_claim(taken, script, file)):
            pairs.append((setup, script))
        else:
            strays.append(str(file))
    if not pairs:
        raise FileError("none of its files is named like one of the source's", Place(str(path)))
    if strays:
        note(f"not taken over, since the source has no such file: {first_few(strays)}")
    return pairs


def _one_language(path: Path, wanted: str | None) -> Path:
    folders = folders_within(path) if os.path.isdir(path) else []
    if len(folders) < 2:
        return path
    for folder in folders:
        if wanted and folder.slot == language_tag(wanted):
            return folder.path
    raise UsageError(f"{path} holds several languages; name one, such as {folders[-1].path}")
