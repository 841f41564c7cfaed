"""Pairs the files of a translation with those of its source, and checks each beside its partner."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from settext.bugfables.folders import folder_around, folders_within
from settext.check.checker import CheckRun
from settext.check.comparing.consistency import CODES, Consistency
from settext.check.comparing.strings import is_copy
from settext.check.comparing.translated_files import Comparison, missing_file
from settext.check.findings import Finding
from settext.check.rules.translation import UNTRANSLATED
from settext.core.errors import FileError
from settext.core.files import real_path
from settext.core.lists import grouped
from settext.core.source import Place
from settext.markup.binding import Binder
from settext.markup.setup import Setup
from settext.project.context import LineContext
from settext.project.discovery import no_script_error
from settext.project.project import Project, guarding_setup
from settext.script.recognition import Reason
from settext.script.script import Script
from settext.script.texts import file_key, is_settext
from settext.translation.glossary import TERM_FIELDS, Glossary, kind_of, plain_settext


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
        self._files = found
        tails = ((tail, file) for file in (*found, *unsure) for tail in _tails(file))
        self._namesakes = grouped(tails, lambda it: it[0])
        self.paths = set(map(real_path, (*unsure, *found)))
        self.names = {file_key(str(file)) for file in found}
        """Whatever has the name of a source's script is a script too."""

    def original_of(self, file: Path) -> Script | None:
        return self._project.script(partner) if (partner := self._partner(file)) else None

    def _partner(self, file: Path) -> Path | None:
        """The namesake with the most inner folders named alike. Of equals, the shallowest."""
        if self._is_one_file:
            return self.root
        alike = (it for _, it in next(filter(None, map(self._namesakes.get, _tails(file))), ()))
        return min(alike, key=lambda it: (len(it.parts), it.suffix != file.suffix), default=None)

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
            own = [file for file in opened if file.is_relative_to(folder)]
            # The game does not find a map that lies among the tables.
            present = {(self._partner(it), _place_in(folder, it)[0]) for it in own}
            for file in self._files if own else ():
                is_map, name = _place_in(self.root, file)
                if (file, is_map) in present or (only_maps and not is_map):
                    continue
                if is_settext(script := self._project.script(file)) and len(script):
                    home = folder / "Maps" if is_map and not only_maps else folder
                    yield home / name, script, opened[own[0]]


def _tails(file: Path) -> list[tuple[str, ...]]:
    """Return a file's key after all its folders, then after ever fewer of the innermost."""
    parts = *Path(os.path.abspath(file).lower()).parent.parts, file_key(str(file))
    return [parts[at:] for at in range(len(parts))]


def _place_in(top: Path, file: Path) -> tuple[bool, Path]:
    """Say if a file is a map, and give its path from `Maps`, its language's folder or `top`."""
    top = language.path if (language := folder_around(file)) else top
    parts = top.name, *Path(os.path.relpath(file, top)).parts
    maps = [at for at, name in enumerate(parts[:-1]) if name.lower() == "maps"]
    return bool(maps), Path(*parts[min(maps, default=0) + 1 :])


class TranslatedFiles:
    """So a line too many is one finding, and the jumps that it misleads are none."""

    def __init__(
        self, checks: CheckRun, originals: TranslationSource, is_checked: Callable[[Path], bool]
    ) -> None:
        self._checks, self._originals, self._is_checked = checks, originals, is_checked
        self._comparisons: dict[str, Comparison] = {}
        self._shifted: dict[str, Script] = {}
        self._opened: dict[Path, Script] = {}
        self._folders: set[Path] = set()
        self._languages: dict[Path, list[Setup]] = {}
        self.untranslated = self.texts = 0
        self.without_source: list[str] = []

    def check(self, setup: Setup) -> None:
        script, checks = setup.script, self._checks
        self._opened[Path(script.path)] = script
        self._compare_tables(script, setup.binder)
        try:
            comparison = self._comparison(script, setup.binder)
        except FileError:
            checks.check(setup, is_compared=True)
            raise
        aligned = comparison.aligned if comparison else script
        aligned = aligned.beside(self._shifted) if self._shifted else aligned
        checks.check(setup._replace(script=aligned), is_compared=bool(comparison))
        if comparison:
            checks.add(script, comparison.mismatches())
            home = script.folder.path if script.folder else Path(script.path).parent
            self._languages.setdefault(home, []).append(setup)
        else:
            self.without_source.append(script.path)
        if comparison and UNTRANSLATED.code in checks.codes_for(script):
            notes, total = comparison.untranslated()
            checks.add(script, notes)
            self.untranslated += len(notes)
            self.texts += total

    def note_inconsistencies(self) -> None:
        for setups in self._languages.values():
            first, files = setups[0], [self._comparisons[it.script.path] for it in setups]

            def compare(table: Script, source: Script, binder: Binder = first.binder) -> Comparison:
                return self._comparisons.get(table.path) or Comparison(table, source, binder)

            found = inconsistencies(files, first, self._checks.codes_for(first.script), compare)
            self._checks.add(first.script, found)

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
            if not (original := self._originals.original_of(Path(script.path))):
                return None
            self._checks.excerpts.add(script)
            comparison = self._comparisons[script.path] = Comparison(script, original, binder)
            self._checks.excerpts.add_originals(script.path, comparison.original_of)
            if comparison.aligned is not script:
                self._shifted[script.path] = comparison.aligned
        return self._comparisons[script.path]


def inconsistencies(
    files: Sequence[Comparison],
    setup: Setup,
    codes: Collection[str],
    compare: Callable[[Script, Script], Comparison],
) -> Iterator[Finding]:
    """Judge some files of one translation together. `setup` is that of the first.

    The tables beside them give the terms. `compare` sets one of those beside its source.
    """
    if CODES.isdisjoint(codes):
        return iter(())
    original, tables = files[0].original, []
    for name in (field.partition(".")[0] for field in TERM_FIELDS):
        with suppress(FileError):  # Whoever checks that file is told.
            if (table := setup.script.table(name)) and (source := original.table(name)):
                tables.append(compare(table, source))
    pairs = {it[1].id: it for each in tables for it in each.paired_units if kind_of(it[1].id)}
    speakers = {}
    for each in files:
        context = _context_of(each.original)
        for ours, theirs in each.paired_units:
            pairs[theirs.id] = ours, theirs
            if ours.text != theirs.text:
                speakers[theirs.id] = context.speaker(theirs)[0]
    own = {**original.settings.terms, **setup.script.settings.terms}
    units = ((id, theirs.text, speakers.get(id, "")) for id, (_, theirs) in pairs.items())
    glossary = Glossary(units, plain_settext, own, setup.area.language)

    def translation_of(id: str) -> str | None:
        """A name that is as in the source was kept on purpose only if its row is translated."""
        ours, theirs = pairs[id]
        return None if kind_of(id) and is_copy(ours.line, theirs.line) else ours.text

    def place_of(id: str, offset: int) -> Place:
        unit = pairs[id][0]
        is_in_step = unit.line.text.startswith(unit.text[:offset], unit.extent[0])
        return unit.line.place(unit.extent[0] + offset * is_in_step)

    return Consistency(glossary, translation_of, place_of).findings(speakers, codes)


@lru_cache(maxsize=16)  # An editor asks at each keystroke.
def _context_of(original: Script) -> LineContext:
    return LineContext([guarding_setup(original, {})], ())
