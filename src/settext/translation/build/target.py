"""Settles what a build reads, where each file goes, and the slot and language that it is for."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from settext.bugfables.folders import (
    folder_at,
    is_game_folder_name,
    languages_under,
    slot_around,
)
from settext.bugfables.names import slot_number
from settext.core.errors import UsageError
from settext.project.discovery import Reason
from settext.project.project import Project, slot_of_build, translation_setups
from settext.runtime.options import Options, make_setup
from settext.runtime.setup import Setup
from settext.script.settings import find_settings
from settext.translation.build.destination import Destination
from settext.translation.catalog import Catalog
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
