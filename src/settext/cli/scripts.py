"""Opens the paths that `check` and `fix` are given."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Container, Iterator
from pathlib import Path

from settext.bugfables.folders import LanguageFolder, folders_within
from settext.check.findings import count
from settext.cli.options import add_layout_arguments, layout_options, matching_paths, wanted_folder
from settext.cli.output import progress, report
from settext.cli.passed_over import note_passed_over
from settext.cli.sources import heading, loose_script, open_script
from settext.core.errors import FileError, UsageError
from settext.core.languages import language_fault, language_tag
from settext.project.discovery import Opener, Targets, guarding_setup, no_script_error
from settext.runtime.setup import Setup
from settext.script.texts import file_key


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


class Scripts:
    """Yields a setup for each script. An unreadable file is reported, and stops no other."""

    def __init__(self, arguments: Namespace, doing: str, known_names: Container[str] = ()) -> None:
        if not arguments.paths and arguments.text is None:
            raise UsageError("name a file or folder, give --text, or use - for standard input")
        self._arguments, self._doing = arguments, doing
        self.headings: dict[str, None] = {}
        self.failures: dict[str, FileError] = {}
        """By path, what could not be read or written."""
        self.stopped: dict[str, str] = {}
        """By the path of a sound file, that of the failure which kept it from being done."""
        self._bases: dict[Path, LanguageFolder] = {}
        self.paths: list[Path] = []
        """As named, with wildcards expanded."""
        targets = Targets(arguments.encoding, known_names, arguments.base)
        for pattern in arguments.paths:
            try:
                self.paths += map(Path, matching_paths(pattern) if pattern != "-" else ())
            except FileError as error:
                self.fail(error)
        for path in self.paths:
            try:
                targets.add(path, leaving_out=self._other_languages(path))
            except FileError as error:
                self.fail(error)
        for fault in targets.faults:
            self.fail(fault)
        self.story_files = targets.story_files
        self.passed_over = targets.passed_over
        note_passed_over(self.passed_over)

        self._openers: dict[Path, Opener] = targets.openers
        if "-" in arguments.paths:
            self._openers[Path("<stdin>")] = lambda: open_script("-", arguments)
        if arguments.text is not None:
            self._openers[Path("<text>")] = lambda: loose_script(
                [arguments.text], "<text>", arguments.base
            )
        if not (self._openers or self.story_files or self.failures):
            raise no_script_error(self.passed_over.values(), arguments.paths[0])

    def _other_languages(self, path: Path) -> list[Path]:
        """In a data folder, the language picks a folder; it would make no sense for the rest."""
        wanted = wanted_folder(self._arguments)
        folders = folders_within(path) if wanted and os.path.isdir(path) else []
        if len(folders) < 2:
            return []
        others = [each.path for each in folders if each.slot != language_tag(wanted)]
        if len(others) == len(folders):
            cause = f"{path} has no folder for the language '{wanted}'; name a slot"
            raise UsageError(language_fault(language_tag(wanted)) or cause)
        return others

    def __iter__(self) -> Iterator[Setup]:
        for path, opener in progress(list(self._openers.items()), self._doing, into_logs=False):
            try:
                script = opener()
            except FileError as error:
                self.fail(error, path)
                continue
            if script.folder and script.folder.base:
                self._bases[script.folder.path] = script.folder.base
            setup = guarding_setup(script, layout_options(self._arguments))
            self.headings[
                heading(setup, offer_other=not (script.folder or self._arguments.rules))
            ] = None
            yield setup

    def includes(self, file: Path) -> bool:
        """Say whether a file of this name was asked for, readable or not, or is in the base."""
        for folder, base in self._bases.items():
            supplied = (*base.tables.values(), *base.maps.values())
            if file.is_relative_to(folder) and file_key(str(file)) in map(
                file_key, map(str, supplied)
            ):
                return True
        return any(
            each.parent == file.parent and file_key(str(each)) == file_key(str(file))
            for each in (*self._openers, *map(Path, self.failures))
        )

    def fail(self, error: FileError, *stopped: str | Path) -> None:
        """`stopped` are the files that were being worked on."""
        path = error.place.path if error.place else ""
        self.stopped |= {str(each): path for each in stopped if Path(each) != Path(path)}
        if self.failures.setdefault(path, error) is error:
            report(error)

    def failure_summary(self, doing: str) -> str:
        """Return what to add to a closing line, so that it does not read as a success."""
        return f"; {count(len(self.failures), 'path')} could not be {doing}" * bool(self.failures)
