"""Checks translated files, each with its lines under the ids that they have in the source."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from settext.check.comparing.files import Comparison, missing_file
from settext.check.originals import Originals
from settext.check.rules.translation import UNTRANSLATED
from settext.check.run import CheckRun
from settext.commands.binding import Binder
from settext.engine.setup import Setup
from settext.markup.errors import FileError
from settext.script.script import Script


class TranslatedFiles:
    """So a line too many is one finding, and the jumps that it misleads are none."""

    def __init__(
        self, checks: CheckRun, originals: Originals, is_checked: Callable[[Path], bool]
    ) -> None:
        self._checks, self._originals, self._is_checked = checks, originals, is_checked
        self._comparisons: dict[str, Comparison] = {}
        self._shifted: dict[str, Script] = {}
        self._opened: dict[Path, Script] = {}
        self._folders: set[Path] = set()
        self.untranslated = self.texts = 0
        self.without_source: list[str] = []

    def check(self, setup: Setup) -> None:
        script, checks = setup.script, self._checks
        self._opened[Path(script.path)] = script
        self._compare_tables(script, setup.binder)
        try:
            comparison = self._comparison(script, setup.binder)
        except FileError:
            checks.check(setup)
            raise
        aligned = comparison.aligned if comparison else script
        checks.check(
            setup._replace(script=aligned.beside(self._shifted) if self._shifted else aligned)
        )
        if comparison:
            checks.add(script, comparison.mismatches())
        else:
            self.without_source.append(script.path)
        if comparison and UNTRANSLATED.code in checks.codes_for(script):
            notes, total = comparison.untranslated()
            checks.add(script, notes)
            self.untranslated += len(notes)
            self.texts += total

    def note_missing_files(self, paths: Iterable[Path]) -> None:
        for path in paths:
            for file, original, neighbour in self._originals.missing_from(path, self._opened):
                if not self._is_checked(file):
                    self._checks.add(neighbour, [missing_file(file, original)])

    def _compare_tables(self, script: Script, binder: Binder) -> None:
        """Maps lead into tables, so those come first."""
        if script.folder and script.folder.path not in self._folders:
            self._folders.add(script.folder.path)
            for name, path in script.folder.tables.items():
                with suppress(FileError):  # It is reported in its turn.
                    if self._is_checked(path) and (table := script.table(name)):
                        self._comparison(table, binder)

    def _comparison(self, script: Script, binder: Binder) -> Comparison | None:
        if script.path not in self._comparisons:
            if not (original := self._originals.of(Path(script.path))):
                return None
            self._checks.excerpts.add(script)
            comparison = self._comparisons[script.path] = Comparison(script, original(), binder)
            self._checks.excerpts.add_originals(script.path, comparison.original_of)
            if comparison.aligned is not script:
                self._shifted[script.path] = comparison.aligned
        return self._comparisons[script.path]
