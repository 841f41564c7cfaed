"""The part of `preview` that takes a catalogue."""

import os
from argparse import Namespace
from pathlib import Path

from settext.cli.options import layout_options
from settext.cli.output import command_line
from settext.cli.wildcards import one_path
from settext.languages import slot_number
from settext.markup.errors import FileError, UsageError
from settext.markup.files import real_path
from settext.markup.source import Place
from settext.preview.draft_folder import state_folder
from settext.preview.translating.answers import Translating
from settext.preview.translating.source import Opening, UnitSource
from settext.preview.translating.workspace import Opener
from settext.translation.files import names_catalog


def translating(arguments: Namespace) -> Translating:
    catalog, source = map(one_path, _catalog_and_source(arguments))
    if not os.path.isfile(catalog):
        advice = command_line("extract", source, "-o", catalog)
        raise FileError(f"there is no such catalogue; make it with: {advice}", Place(catalog))
    base = arguments.base and os.path.abspath(arguments.base)
    paths = Path(catalog).absolute(), Path(source).absolute()
    opener = Opener(Opening(*paths, layout_options(arguments), arguments.encoding, base))
    commands = _commands(catalog, source, opener.units(paths[0]).source, arguments)
    return Translating(opener, commands, state_folder() / "drafts", arguments.read_only)


def _catalog_and_source(arguments: Namespace) -> tuple[str, str]:
    path, against, catalog = arguments.path, arguments.against, arguments.catalog
    sources = [each for each in (path, against) if each and not names_catalog(each)]
    catalogs = [each for each in (catalog, path, against) if each and each not in sources]
    command = command_line("preview", catalogs[0], "--against", (sources or ["SOURCE"])[0])
    if len(catalogs) > 1 or len(sources) > 1:
        raise UsageError(f"name one catalogue and one source: {command}")
    if not sources:
        raise UsageError(f"a catalogue opens with the files that it was extracted from: {command}")
    return catalogs[0], sources[0]


def _commands(
    catalog: str, source: str, opened: UnitSource, arguments: Namespace
) -> dict[str, str]:
    """Spell what to run next, with the options under which the page shows the boxes."""
    given = {**layout_options(arguments), "encoding": arguments.encoding, "base": arguments.base}
    flags = []
    for name, value in (each for each in given.items() if each[1] is not None):
        value = ",".join(arguments.key_labels) if name == "key_labels" else value
        for each in value if isinstance(value, list) else [value]:
            flags += [f"--{name.replace('_', '-')}", *[str(each)] * (each is not True)]
    output = _output(Path(catalog), Path(source), opened)
    is_language_folder = os.path.isdir(source) and opened.shown.script.folder is not None
    build = ["-o", str(output), *["--changed"] * is_language_folder]
    return {
        "extract": command_line("extract", source, "-o", catalog, *flags),
        "check": command_line("check", catalog, "--against", source, *flags),
        "build": command_line("build", source, catalog, *build, *flags),
        "play": command_line("play", source, "--catalog", catalog, *flags),
        "argument": f"catalog={catalog!r}",
    }


def _output(catalog: Path, source: Path, opened: UnitSource) -> Path:
    """Suggest a folder beside the catalogue, or beside the source if the catalogue is in that."""
    is_inside = real_path(source) in real_path(catalog).parents
    folder = (real_path(source) if is_inside else catalog).with_name(f"{catalog.stem}-built")
    if not os.path.isdir(source):
        return folder / source.name
    is_language = (
        real_path(source).name.lower().startswith("dialogues") and opened.shown.rules.has_slots
    )
    return folder / f"Dialogues{slot_number(opened.shown.area.slot)}" if is_language else folder
