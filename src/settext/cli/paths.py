"""From the paths on a command line to a project: wildcards, standard input and unreadable files."""

import glob
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Container, Iterator, Mapping
from pathlib import Path

from settext.bugfables.folders import LanguageFolder
from settext.cli.options import add_layout_arguments, heading, layout_options
from settext.cli.output import note, progress, report
from settext.core.errors import FileError, UsageError, count
from settext.core.files import decode, read_stream
from settext.core.source import Place
from settext.project.discovery import Reason, no_script_error, passed_over_notes
from settext.project.project import Project
from settext.project.setups import guarding_setup
from settext.runtime.setup import Setup
from settext.script.formats import split_lines
from settext.script.script import Script
from settext.script.texts import file_key

_STDIN, _TEXT = Path("<stdin>"), Path("<text>")


def matching_paths(pattern: str) -> list[str]:
    """Return the paths that an argument stands for. A file of that very name comes first."""
    if not pattern:  # As from a shell variable that is not set. `Path` would read it as ".".
        raise UsageError("a path is empty; write . for the working folder")
    if os.path.lexists(pattern) or not {"*", "?"} & set(pattern):
        return [pattern]
    # Brackets are common in the names of folders, and no wildcard on Windows.
    found = sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True))
    if not found:
        raise FileError("no file matches this", Place(pattern))
    return found


def one_path(pattern: str) -> str:
    first, *others = matching_paths(pattern)
    if others:
        raise FileError(f"{len(others) + 1} files match this; name one", Place(pattern))
    return first


def note_passed_over(reasons: Mapping[Path, Reason]) -> None:
    for each in passed_over_notes(reasons):
        note(each)


def standard_input(project: Project) -> Script:
    encoding = project.loader.encoding_under(project.settings(Path()))
    text = decode(read_stream(sys.stdin.buffer, _STDIN.name), _STDIN.name, encoding)
    return project.loader.loose(split_lines(text), _STDIN.name)


def add_path_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files, folders or wildcards; - is standard input",
    )
    parser.add_argument("--text", help="this markup instead")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_layout_arguments(parser)


class Batch:
    """Goes through the scripts of `check` or `fix`. A failure is reported, and stops no other."""

    def __init__(self, arguments: Namespace, known_names: Container[str] = ()) -> None:
        if not arguments.paths and arguments.text is None:
            raise UsageError("name a file or folder, give --text, or use - for standard input")
        self._text = arguments.text
        self.headings: dict[str, None] = {}
        self.failures: dict[str, FileError] = {}
        """By path, what could not be read or written."""
        self.stopped: dict[str, str] = {}
        """By the path of a sound file, that of the failure which kept it from being done."""
        self._bases: dict[Path, LanguageFolder] = {}
        paths: list[Path] = []
        for pattern in arguments.paths:
            try:
                paths += map(Path, matching_paths(pattern) if pattern != "-" else ())
            except FileError as error:
                self.fail(error)
        options, encoding, base = layout_options(arguments), arguments.encoding, arguments.base
        self.project = project = Project(paths, options, encoding, base, known_names=known_names)
        for fault in project.faults:
            self.fail(fault)
        note_passed_over(project.passed_over)
        self._files = [*project.script_files]
        self._files += [_STDIN] * ("-" in arguments.paths) + [_TEXT] * (self._text is not None)
        if not (self._files or project.story_files or self.failures):
            raise no_script_error(project.passed_over.values(), arguments.paths[0])

    def setups(self, doing: str) -> Iterator[Setup]:
        """Yield one for each SetText script that can be read."""
        options = self.project.options
        for path in progress(self._files, doing, into_logs=False):
            try:
                script = self._script(path)
            except FileError as error:
                self.fail(error, path)
                continue
            if script.folder and script.folder.base:
                self._bases[script.folder.path] = script.folder.base
            setup = guarding_setup(script, options)
            self.headings[heading(setup, offer_other=not (script.folder or "rules" in options))] = (
                None
            )
            yield setup

    def _script(self, path: Path) -> Script:
        if path is _TEXT:
            return self.project.loader.loose([self._text], _TEXT.name)
        return standard_input(self.project) if path is _STDIN else self.project.script(path)

    def includes(self, file: Path) -> bool:
        """Say whether a file of this name was asked for, readable or not, or is in the base."""
        files = [it for it in (*self._files, *map(Path, self.failures)) if it.parent == file.parent]
        for folder, base in self._bases.items():
            if file.is_relative_to(folder):
                files += [*base.tables.values(), *base.maps.values()]
        return any(file_key(str(each)) == file_key(str(file)) for each in files)

    def fail(self, error: FileError, *stopped: str | Path) -> None:
        """`stopped` are the files that were being worked on."""
        path = error.place.path if error.place else ""
        self.stopped |= {str(each): path for each in stopped if Path(each) != Path(path)}
        if path not in self.failures:
            self.failures[path] = error
            report(error)

    def failure_summary(self, doing: str) -> str:
        """Return what to add to a closing line, so that it does not read as a success."""
        return f"; {count(len(self.failures), 'path')} could not be {doing}" * bool(self.failures)
