"""Settles what a build reads, where each file goes, and the slot and language that it is for."""

import os
from pathlib import Path
from typing import NamedTuple

from settext.building.destination import Destination
from settext.check.targets import guarding_setup
from settext.engine.setup import Options, Setup
from settext.languages import GAME_LANGUAGES, language_tag, slot_named, slot_number
from settext.markup.errors import FileError, UsageError
from settext.markup.files import real_path
from settext.markup.source import Place
from settext.script.folders import LanguageFolder, folders_within, slot_around
from settext.script.script import Script
from settext.script.settings import Settings, find_settings


class Target(NamedTuple):
    files: dict[Path, Script]
    """The source's, by where their translations go."""
    destination: Destination
    source_setup: Setup
    setup: Setup
    """As the built files will be shown. Its script is the first of the source."""


def target_of(
    source: Path,
    out: Path,
    options: Options,
    *,
    language: str | None = None,
    encoding: str | None = None,
    base: str | None = None,
) -> Target:
    """`language` is the catalogue's. The options outrank it, and it outranks the settings."""
    is_folder = os.path.isdir(source)
    if is_folder:
        folder, scripts = _open_folder(source, encoding, base)
    else:
        scripts = [Script.load(source, encoding=encoding, base=base)]
        out = out / source.name if os.path.isdir(out) else out
        if (out.suffix.lower() == ".toml") != scripts[0].is_toml:
            raise UsageError(f"{source.name} is built in its own format, so -o must end like it")
    first = scripts[0]
    own_slot = first.folder.slot if first.folder else None
    settings = _settings(first.settings, find_settings(out if is_folder else out.parent, base))
    language = str(options.get("language") or language or settings.options.get("language", ""))
    slot = _named_slot(options, out, settings)
    if is_folder and real_path(source) in real_path(folder.path).parents:  # A data folder.
        slot = slot or own_slot
        is_same = slot is None or slot == own_slot
        out /= folder.path.name if is_same else f"Dialogues{slot_number(slot or '')}"
        root = folder.path
    else:
        root = source
    if not slot and language_tag(language) not in GAME_LANGUAGES:
        slot = own_slot
    if not slot and language and first.folder:
        slot = slot_named(language)

    shown = first.beside({})
    shown.settings = settings
    setup = guarding_setup(shown, {**options, "language": language or None, "slot": slot})
    as_written: Options = {"rules": setup.rules.name, "language": own_slot}
    protected = [source, *(Path(each.path) for each in scripts)]
    protected += filter(None, (settings.base, first.settings.base))
    return Target(
        {out / Path(it.path).relative_to(root) if is_folder else out: it for it in scripts},
        Destination(out, is_folder=is_folder, protected=protected),
        guarding_setup(first, as_written),
        setup,
    )


def _open_folder(
    source: Path, encoding: str | None, base: str | None
) -> tuple[LanguageFolder, list[Script]]:
    """Return the language folder, and those of its own files that lie under `source`."""
    settings = find_settings(source, base)
    for folder in folders_within(source, settings.base)[:1]:
        home = Script.of_folder(folder, settings, encoding)
        opened = [
            open_file(name)
            for open_file, files in ((home.table, folder.tables), (home.map, folder.maps))
            for name, path in files.items()
            if path.is_relative_to(source) and not folder.is_from_base(path)
        ]
        if scripts := list(filter(None, opened)):
            return folder, scripts
    cause = "it has none of the game's files; name a language folder, a line file or a TOML script"
    raise FileError(cause, Place(str(source)))


def _settings(source: Settings, own: Settings) -> Settings:
    """Return those at the destination, over the source's. Its language is not the target's."""
    if own.path in (None, source.path):
        return source
    kept = {name: each for name, each in source.options.items() if name not in ("language", "slot")}
    commands = {**kept.get("commands", {}), **own.options.get("commands", {})}
    return own._replace(
        options={**kept, **own.options, "commands": commands},
        check=own.check or source.check,
        game_fonts={**source.game_fonts, **own.game_fonts},
    )


def _named_slot(options: Options, out: Path, settings: Settings) -> str | None:
    by_name, given = slot_around(out), options.get("slot")
    wanted = given if given is not None else by_name or settings.options.get("slot")
    if wanted is None:
        return None
    slot = Setup.of(slot=wanted, rules="game").area.slot
    if by_name and slot != by_name:
        raise UsageError(f"{out} is in slot {slot_number(by_name)}, and --slot says {given}")
    return slot
