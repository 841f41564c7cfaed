"""Makes a translation's files: the source's logic, the catalog's words, and breaks that fit."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from settext.bugfables.folders import folder_at, is_game_folder_name, languages_under, slot_around
from settext.bugfables.names import slot_number
from settext.check.fix.fixer import Fixed, fixed_scripts
from settext.check.fix.uses import Extents
from settext.core.errors import FileError, UsageError
from settext.core.files import as_unicode, read_bytes
from settext.core.source import Key, Place
from settext.markup.setup import Setup
from settext.project.discovery import Reason
from settext.project.project import Project, slot_of_build, translation_setups
from settext.runtime.options import Options, make_setup
from settext.script.editing import changed_lines, file_with
from settext.script.links import with_roles_of
from settext.script.script import Script
from settext.script.settings import find_settings
from settext.translation.applying import Applied, translated_lines
from settext.translation.catalog import Catalog, Entry, is_name_id
from settext.translation.destination import Destination
from settext.translation.pairing import PairedCatalog, paired
from settext.translation.units import Name, names_in, units_of


class File(NamedTuple):
    path: Path
    """Where its translation goes."""
    source: Setup
    shown: Setup
    """The same script, as its translation will be shown."""


class Target(NamedTuple):
    files: list[File]
    copies: dict[Path, Path]
    """By where it goes, each text file that is not known to be a script. A game may read it."""
    passed_over: dict[Path, Reason]
    destination: Destination

    def paired(self, catalog: Catalog, options: Options) -> PairedCatalog:
        sources = [each.source for each in self.files]
        units = [each[:2] for each in names_shown(sources, options).values()]
        units += (unit[:2] for each in sources for unit in units_of(each.script, each.binder))
        return paired(catalog, units, sources[0].script, sources[0].binder)


def target_of(
    source: Path,
    out: Path,
    options: Options,
    catalog: Catalog,
    encoding: str | None,
    base: str | None,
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

    project = Project([root], None, encoding, base)
    project.require_scripts()
    language = options.get("language") or catalog.language
    chosen: Options = {**options, "language": language, "slot": slot}
    # All are opened first, so that each knows the tables that it takes words from.
    scripts = {path: project.script(path) for path in project.script_files}
    files = [
        File(place(path), *translation_setups(it, chosen, settings)) for path, it in scripts.items()
    ]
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


def names_shown(sources: Iterable[Setup], options: Options) -> dict[str, Name]:
    """Return the speakers' names. They go by the rules that a script plays under, not a check's."""
    return names_in(
        (each.script, each.binder)
        for each in sources
        if not each.script.folder
        and make_setup(script=each.script, rules=options.get("rules")).rules.shows_names
    )


Progress = Callable[[Sequence[Any], str], Iterable[Any]]


class BuildStatus(StrEnum):
    """What became of a unit. All but the first keep the source's words."""

    TRANSLATED = "translated"
    EMPTY = "empty"
    FOR_REVIEW = "for review"
    FAULTY = "faulty"


class Built(NamedTuple):
    files: dict[Path, bytes]
    counts: Counter[BuildStatus]
    faults: list[tuple[str, FileError]]
    """The id of each faulty unit, and the first thing that is wrong with it."""
    unused: int
    """Translations of words that the source does not have."""
    fixed_lines: int
    overflows: int
    """Those that no break mends."""


def build(
    sources: Sequence[File],
    copies: Mapping[Path, Path],
    catalog: PairedCatalog,
    progress: Progress,
    *,
    fix: bool,
    only_changed: bool,
) -> Built:
    scripts: dict[str, Script] = {}
    extents: dict[str, Extents] = {}
    counts, faults, fixed_lines, overflows = Counter[BuildStatus](), [], 0, 0
    for file in progress(sources, "translating"):
        script, lines = file.source.script, {}
        for line_id, units, applied in translated_lines(script, catalog, file.source.binder):
            lines[line_id] = applied
            for unit in filter(catalog.needs, units):
                entry, errors = catalog.entry_for(unit), applied.errors.get(unit.id)
                counts[_status(entry, bool(errors))] += 1
                if entry and errors:
                    place = entry.place or Place(catalog.path)
                    faults.append((unit.id, FileError(errors[0].message, place)))
        scripts[script.path], extents[script.path] = applied_script(file, lines)
    if fix:
        fixed, _, overflows = with_breaks(
            sources, scripts, extents, progress, only_changed=only_changed
        )
        fixed_lines = sum(len(changed_lines(scripts[path], fixed[path])) for path in fixed)
        scripts = scripts | fixed
    encoding = sources[0].source.script.encoding
    copied = () if only_changed else copies.items()
    files = {path: as_unicode(read_bytes(it), str(it), encoding) for path, it in copied}
    for path, source, _ in sources:
        changes = changed_lines(source.script, scripts[source.script.path])
        if changes or not only_changed:
            files[path] = file_with(source.script, changes, in_unicode=True)
    unused = sum(not is_name_id(each.id) for each in catalog.unused().values())
    return Built(files, counts, faults, unused, fixed_lines, overflows)


def _status(entry: Entry | None, has_errors: bool) -> BuildStatus:
    if not entry or not entry.translation.strip():
        return BuildStatus.EMPTY
    if entry.needs_review:
        return BuildStatus.FOR_REVIEW
    return BuildStatus.FAULTY if has_errors else BuildStatus.TRANSLATED


def applied_script(file: File, lines: Mapping[Key, Applied]) -> tuple[Script, Extents]:
    """Return a file's script with these lines, and where their translated words stand."""
    script = file.source.script
    texts = {key: lines[key].text if key in lines else script.source(key).text for key in script}
    if script.is_toml:
        named = {key: script.source(key)._replace(text=text) for key, text in texts.items()}
        translated = script.with_lines(named)
    else:
        translated = script.with_lines(list(texts.values()))
    translated.settings = file.shown.script.settings
    extents = ((at, unit_extents(lines[key])) for at, key in enumerate(script) if key in lines)
    return with_roles_of(script, translated), {at: [*it.values()] for at, it in extents if it}


def unit_extents(applied: Applied) -> dict[str, tuple[int, int]]:
    """Return where each translation starts and ends, with the numbered commands inside it."""
    found: dict[str, tuple[int, int]] = {}
    for origin, following in pairwise(applied.origins):
        if origin.unit:
            start, _ = found.get(origin.unit.id, (origin.start, 0))
            found[origin.unit.id] = start, following.start
    return found


def with_breaks(
    files: Iterable[File],
    scripts: Mapping[str, Script],
    extents: Mapping[str, Extents],
    progress: Progress = lambda each, doing: each,
    *,
    only_changed: bool = False,
    starts: Collection[tuple[str, Key]] | None = None,
) -> Fixed:
    """In its own slot, the source's text stays as its authors left it. In another, all may move."""
    Script.join(scripts)
    setups, only = [], {}
    for _, source, shown in files:
        path = source.script.path
        # Breaks alone would ship a file of the source's words over the slot's own.
        is_shipped = not only_changed or extents[path]
        is_moved = is_shipped and source.script.folder and shown.game.slot != source.game.slot
        if not is_moved:
            only[path] = extents[path]
        if shown.area.typesetter.can_overflow and (is_moved or only[path]):
            setups.append(shown._replace(script=scripts[path]))

    def fail(error: FileError) -> None:
        raise error

    return fixed_scripts(
        setups, fail, lambda each: progress(each, "adding breaks"), only, starts, wrap_rest=True
    )
