"""Opens the paths that `check` and `fix` are given."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from settext.check.targets import Opener, guarding_setup, openers
from settext.cli.options import add_layout_arguments, layout_options
from settext.cli.output import report
from settext.cli.progress import progress
from settext.cli.sources import heading, loose_script, open_script
from settext.engine.setup import Setup
from settext.languages import language_tag
from settext.markup.errors import FileError, UsageError
from settext.script.folders import folders_within
from settext.script.texts import file_key


def add_path_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files, language folders or a data folder; - is standard input",
    )
    parser.add_argument("--text", help="this markup instead")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_layout_arguments(parser)


class Scripts:
    """Yields a setup for each script. Files that cannot be read are reported and passed over."""

    def __init__(self, arguments: Namespace, doing: str) -> None:
        self._arguments, self._doing = arguments, doing
        self.headings: dict[str, None] = {}
        self.opened = self.unreadable = 0
        self._openers: dict[Path, Opener] = {}
        seen: set[Path] = set()
        for path in arguments.paths:
            for file, opener in self._under(path).items():
                if file.resolve() not in seen:
                    seen.add(file.resolve())
                    self._openers[file] = opener
        if arguments.text is not None:
            self._openers[Path("<text>")] = lambda: loose_script([arguments.text], "<text>")
        if not self._openers:
            raise UsageError("name a file or folder, give --text, or use - for standard input")

    def _under(self, path: str) -> dict[Path, Opener]:
        arguments = self._arguments
        if path == "-":
            return {Path("<stdin>"): lambda: open_script("-", arguments)}
        folders = folders_within(Path(path)) if Path(path).is_dir() else []
        if len(folders) > 1 and arguments.language:
            # In a data folder, the language picks a folder; it would make no sense for the rest.
            picked = [each for each in folders if each.language == language_tag(arguments.language)]
            if not picked:
                raise UsageError(f"{path} has no folder for the language '{arguments.language}'")
            return openers(picked[0].path, arguments.encoding)
        return openers(Path(path), arguments.encoding)

    def __iter__(self) -> Iterator[Setup]:
        for opener in progress(list(self._openers.values()), self._doing, into_logs=False):
            try:
                script = opener()
            except FileError as error:
                self.pass_over(error)
                continue
            setup = guarding_setup(script, layout_options(self._arguments))
            self.headings[
                heading(setup, offer_other=not (script.folder or self._arguments.rules))
            ] = None
            self.opened += 1
            yield setup

    def includes(self, file: Path) -> bool:
        """Say whether a file of this name was asked for, readable or not."""
        return any(
            each.parent == file.parent and file_key(str(each)) == file_key(str(file))
            for each in self._openers
        )

    def pass_over(self, error: FileError) -> None:
        report(error)
        self.unreadable += 1
