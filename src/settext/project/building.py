"""Makes a translation's files: the source's logic, the catalog's words, and breaks that fit.

A `Target` says what is read, where each file goes, and which slot and language it is for. A `Build`
makes those files in memory, and a `Destination` writes them.
"""

import os
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, partial
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from settext.bugfables.folders import folder_at, is_game_folder_name, languages_under, slot_around
from settext.bugfables.names import slot_number
from settext.check.fix.fixer import fixed_scripts
from settext.check.linked import Line, LinkedFiles
from settext.check.rules.display import replacements
from settext.core.errors import FileError, UsageError
from settext.core.files import as_unicode, read_bytes
from settext.core.source import Key, Place
from settext.markup.setup import Setup
from settext.project.destination import Destination
from settext.project.project import Project, slot_of_build, translation_setups
from settext.runtime.options import DialogueOptions, make_setup
from settext.script.editing import changed_lines, file_with
from settext.script.links import with_roles_of
from settext.script.recognition import Reason
from settext.script.script import Script
from settext.script.settings import find_settings
from settext.translation.applying import Applied, Replacer, TranslationError, apply_translations
from settext.translation.catalog import Catalog, is_name_id
from settext.translation.pairing import PairedCatalog, paired, stems_of
from settext.translation.units import Name, Unit, by_file_name, file_name, names_in, units_in_line


@dataclass
class File:
    path: Path
    """Where its translation goes."""
    source: Setup
    shown: Setup
    """The same script, as its translation will be shown."""

    @cached_property
    def units(self) -> dict[Key, list[Unit]]:
        """By the id of their line."""
        script, name = self.source.script, file_name(self.source.script)
        return {key: units_in_line(script, key, self.source.binder, name) for key in script}

    @property
    def replacer(self) -> Replacer | None:
        is_chosen = self.shown.script.settings.nearest_letters
        return partial(replacements, self.shown) if is_chosen else None


class Target(NamedTuple):
    files: list[File]
    copies: dict[Path, Path]
    """By where it goes, each text file that is not known to be a script. A game may read it."""
    passed_over: dict[Path, Reason]
    destination: Destination

    def paired(self, catalog: Catalog, options: DialogueOptions) -> PairedCatalog:
        sources = [each.source for each in self.files]
        units = [each[:2] for each in names_shown(sources, options).values()]
        units += (it[:2] for each in self.files for line in each.units.values() for it in line)
        return paired(catalog, units, sources[0].script, sources[0].binder)


def target_of(
    source: Path,
    out: Path,
    options: DialogueOptions,
    catalog: Catalog,
    encoding: str | None,
    base: str | None,
    nearest_letters: bool | None = None,
) -> Target:
    """The catalog gives the language, and the settings if there are none around `out`."""
    is_folder, root = os.path.isdir(source), source
    out = _place_of_part(source, out)
    if not is_folder:
        out = out / source.name if os.path.isdir(out) else out
        if (out.suffix.lower() == ".toml") != (source.suffix.lower() == ".toml"):
            raise UsageError(f"{source.name} is built in its own format, so -o must end like it")
    settings = find_settings(out if is_folder else out.parent, base)
    settings = settings if settings.path else find_settings(Path(catalog.path).parent, base)
    slot = slot_of_build(options, out, settings)
    for folder in languages_under(source)[:1]:
        root, slot = folder.path, slot or folder.slot
        if not slot_around(out):  # Else it names the language's folder already.
            out /= f"Dialogues{slot_number(slot)}" if slot and slot != folder.slot else root.name

    def place(file: Path) -> Path:
        return out / file.relative_to(root) if is_folder else out

    stems = stems_of(catalog, *catalog.parts)
    project = Project([root], None, encoding, base, known_names=stems)
    project.require_scripts()
    language = options.get("language") or catalog.language
    chosen: DialogueOptions = {**options, "language": language, "slot": slot}
    # All are opened first, so that each knows the tables that it takes words from.
    scripts = {path: project.script(path) for path in project.script_files}
    by_file_name(it for path, it in scripts.items() if path.stem.lower() in stems)
    files = [
        File(place(path), *translation_setups(it, chosen, settings)) for path, it in scripts.items()
    ]
    for script in (each.shown.script for each in files if nearest_letters is not None):
        script.settings = script.settings._replace(nearest_letters=nearest_letters)
    others = project.passed_over
    copies = {place(path): path for path in others if others[path] is Reason.NO_COMMANDS}
    bases = filter(None, (settings.base, files[0].source.script.settings.base))
    destination = Destination(out, root, protected=[source, *scripts, *bases])
    return Target(files, copies, others, destination)


def _place_of_part(source: Path, out: Path) -> Path:
    """Return where a part of a language goes, if `out` is the folder of a whole one."""
    language = os.path.exists(source) and folder_at(source)
    is_named = is_game_folder_name(out.name) and out.name.lower() != "maps"
    if language and (is_named or os.path.isdir(out / "Maps")):
        part = Path(os.path.relpath(source, language.path))
        return out if ".." in part.parts else out / part  # A link may lead into it.
    return out


def names_shown(sources: Iterable[Setup], options: DialogueOptions) -> dict[str, Name]:
    """Return the speakers' names. They go by the rules that a script plays under, not a check's."""
    return names_in(
        (each.script, each.binder)
        for each in sources
        if not each.script.folder
        and make_setup(script=each.script, rules=options.get("rules")).rules.shows_names
    )


def replaced(letters: Mapping[str, str | None]) -> str:
    """List those of `Build.missing_letters` that are replaced."""
    pairs = ((it, near) for it, near in letters.items() if near is not None)
    return ", ".join(f"{near} for {it}" if near else f"nothing for {it!a}" for it, near in pairs)


Progress = Callable[[Sequence[Any], str], Iterable[Any]]


class BuildStatus(StrEnum):
    """What became of a unit. All but the first keep the source's words."""

    TRANSLATED = "translated"
    EMPTY = "empty"
    FOR_REVIEW = "for review"
    FAULTY = "faulty"


class Build:
    """Some files with a catalog's words in their lines. Everything is by the source's path."""

    def __init__(
        self,
        files: Iterable[File],
        catalog: PairedCatalog,
        only: Container[Line] | None = None,
        unfinished: Unit | None = None,
    ) -> None:
        """`only` names the lines to translate. An `unfinished` unit goes in despite its errors."""
        self.catalog, self.files = catalog, dict[str, File]()
        self.units: list[Unit] = []
        self.applied: dict[str, dict[Key, Applied]] = {}
        scripts: dict[str, Script] = {}
        self.fixed_lines = self.overflows = 0
        """How many lines got breaks, and how many overflows no break mends."""
        for file in files:
            script, binder = file.source.script, file.source.binder
            path, lines = script.path, {key: script.source(key) for key in script}
            self.files[path], self.applied[path] = file, {}
            for key in (it for it in script if only is None or (path, it) in only):
                self.units += (units := file.units[key])
                self.applied[path][key] = applied = apply_translations(
                    lines[key].text,
                    units,
                    lambda unit: catalog.translation_at(unit.id),
                    binder,
                    unfinished,
                    file.replacer,
                )
                lines[key] = lines[key]._replace(text=applied.text)
            texts = lines if script.is_toml else [each.text for each in lines.values()]
            scripts[path] = with_roles_of(script, file.shown.script.with_lines(texts))
        self.built = LinkedFiles(each.shown for each in self.files.values()).edited(scripts)
        """The files as they show, with their translations and their breaks."""

    def line_of(self, unit: Unit) -> Applied:
        path = unit.line.path
        return self.applied[path][self.files[path].source.script.id_of(unit.line)]

    def errors(self, unit: Unit) -> list[TranslationError]:
        return self.line_of(unit).errors.get(unit.id, [])

    def add_breaks(
        self,
        progress: Progress = lambda each, doing: each,
        *,
        only_changed: bool = False,
        starts: Set[Line] | None = None,
    ) -> None:
        """In its own slot, the source's text stays as it was written. In another, all may move."""
        setups, only = [], {}
        for path, lines in (each for each in self.applied.items() if each[1]):
            source, shown = self.files[path].source, self.files[path].shown
            found = {key: [*each.extents().values()] for key, each in lines.items()}
            extents = {at: found[key] for at, key in enumerate(source.script) if found.get(key)}
            # Breaks alone would ship a file of the source's words over the slot's own.
            is_shipped = not only_changed or extents
            is_moved = is_shipped and source.script.folder and shown.game.slot != source.game.slot
            if not is_moved:
                only[path] = extents
            if shown.area.typesetter.can_overflow and (is_moved or extents):
                setups.append(self.built.setup(path))

        def fail(error: FileError) -> None:
            raise error

        fixed, obstacles = fixed_scripts(
            setups, fail, lambda each: progress(each, "adding breaks"), only, starts, wrap_rest=True
        )
        self.overflows = sum(bool(place.column) for place in obstacles)
        self.fixed_lines = sum(len(changed_lines(self.built.edits[it], fixed[it])) for it in fixed)
        self.built = self.built.edited(fixed)

    def contents(
        self, copies: Mapping[Path, Path], *, only_changed: bool = False
    ) -> dict[Path, bytes]:
        """Return each file's bytes, by where it goes."""
        encoding = next(iter(self.built.edits.values())).encoding
        copied = () if only_changed else copies.items()
        contents = {path: as_unicode(read_bytes(it), str(it), encoding) for path, it in copied}
        for path, file in self.files.items():
            changes = changed_lines(file.source.script, self.built.edits[path])
            if changes or not only_changed:
                contents[file.path] = file_with(file.source.script, changes, in_unicode=True)
        return contents

    def missing_letters(self, *units: Unit) -> dict[str, str | None]:
        """Return the letters that the font lacks, and what replaces each. By default, all built."""
        found: dict[str, str | None] = {}
        for unit in units or filterfalse(self.errors, self.units):
            file, words = self.files[unit.line.path], self.catalog.translation_at(unit.id)
            if words and words != unit.text:
                for _, letter, near in replacements(file.shown, words):
                    if file.replacer and near is not None:
                        found[letter] = near
                    elif letter not in unit.text:  # As in a check, the source's own do not count.
                        found[letter] = None
        return dict(sorted(found.items()))

    @cached_property
    def counts(self) -> Counter[BuildStatus]:
        return Counter(map(self.status, filter(self.catalog.needs, self.units)))

    def status(self, unit: Unit) -> BuildStatus:
        entry = self.catalog.entry_at(unit.id)
        if not entry or not entry.translation.strip():
            return BuildStatus.EMPTY
        if entry.needs_review:
            return BuildStatus.FOR_REVIEW
        return BuildStatus.FAULTY if self.errors(unit) else BuildStatus.TRANSLATED

    @cached_property
    def faults(self) -> list[tuple[str, FileError]]:
        """The id of each faulty unit, and the first thing that is wrong with it."""
        return [
            (unit.id, FileError(errors[0].message, entry.place or Place(self.catalog.path)))
            for unit in self.units
            if (errors := self.errors(unit)) and (entry := self.catalog.entry_at(unit.id))
        ]

    @cached_property
    def unused(self) -> int:
        """How many translations are of words that the source does not have."""
        return sum(not is_name_id(each.id) for each in self.catalog.unused().values())
