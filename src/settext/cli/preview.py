"""Edit, play and save dialogue in the browser. With no path, open a playground."""

import os
import secrets
import sys
import threading
import warnings
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from settext.bugfables.names import slot_number
from settext.cli.options import add_layout_arguments, layout_options, note_passed_over, one_path
from settext.cli.output import command_line, report, require, require_output, say
from settext.core.errors import FileError, UsageError
from settext.core.files import real_path
from settext.core.source import Place
from settext.draw.theme import NotInThemeWarning
from settext.editor.api import Preview
from settext.editor.drafts import lasting_secret, state_folder
from settext.editor.translating import CatalogPreview
from settext.editor.units import CatalogOpener
from settext.editor.workspace import Snapshots, Workspace, WorkspaceRequest
from settext.project.document.interface import CatalogSource, SourceRequest
from settext.runtime.options import make_setup
from settext.translation.files import names_catalog


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a file, a folder or a catalog")
    parser.add_argument(
        "--against", metavar="SOURCE", help="the file or folder that was translated"
    )
    parser.add_argument("--catalog", metavar="FILE", help="translate PATH in this catalog")
    parser.add_argument("--port", type=int, help="default: one that PATH decides, if it is free")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--read-only", action="store_true", help="save nothing into the files")
    add_layout_arguments(parser)


def run(arguments: Namespace) -> int:
    require("flask", "preview", "preview")
    from settext.editor.server import Admission, listen, listen_as_before  # Needs the extra.

    # The page has these as findings, and the terminal would get one for each letter typed.
    warnings.simplefilter("ignore", NotInThemeWarning)
    paths = list(filter(None, (arguments.path, arguments.against, arguments.catalog)))
    has_catalog = arguments.catalog or any(map(names_catalog, paths))
    preview = _of_catalog(arguments) if has_catalog else _of_scripts(arguments)
    if arguments.port is None:
        # Whoever takes the port between two runs is sent the key by an open tab, so it is new.
        admission = Admission(secrets.token_bytes(32))
        opened = b"\0".join(os.fsencode(os.path.abspath(each)) for each in paths)
        server = listen_as_before(preview, opened, admission)
    else:
        admission = Admission(lasting_secret(state_folder()))
        server = listen(preview, arguments.port, admission)
    address = f"http://127.0.0.1:{server.port}/"
    say(f"The preview is at {address}?key={admission.key(server.port)} (Ctrl-C stops it)")
    require_output()
    if sys.stdout.isatty() and not arguments.no_browser:
        first_visit = f"{address}?ticket={admission.ticket}"
        threading.Thread(target=webbrowser.open, args=(first_visit,), daemon=True).start()
    server.serve_forever()
    return 0


def _of_scripts(arguments: Namespace) -> Preview:
    path = Path(one_path(arguments.path)) if arguments.path else None
    against, options = arguments.against and one_path(arguments.against), layout_options(arguments)
    # Bad options and an unreadable file are better said here than in the page.
    make_setup(**options)
    workspace = Workspace(
        path, WorkspaceRequest(options, against, arguments.encoding, arguments.base)
    )
    if path and not os.path.isdir(path):
        workspace.editable(next(iter(workspace.open_files)))
    note_passed_over(workspace.passed_over)
    for fault in {str(each): each for each in workspace.faults}.values():
        report(fault, "warning")
    # The working folder itself may be replaced, and a relative path would stay with the old one.
    against, base = (each and str(Path(each).absolute()) for each in (against, arguments.base))
    if arguments.font and arguments.font != ["cells"]:
        options["font"] = [Path(each).absolute() for each in arguments.font]
    request = WorkspaceRequest(options, against, arguments.encoding, base)
    snapshots = Snapshots(path and path.absolute(), request)
    return Preview(snapshots, state_folder() / "drafts", arguments.read_only)


def _of_catalog(arguments: Namespace) -> CatalogPreview:
    catalog, source = map(one_path, _catalog_and_source(arguments))
    if not os.path.isfile(catalog):
        advice = command_line("extract", source, "-o", catalog)
        raise FileError(f"there is no such catalog; make it with: {advice}", Place(catalog))
    base = arguments.base and os.path.abspath(arguments.base)
    options, path = layout_options(arguments), Path(catalog).absolute()
    opener = CatalogOpener(
        SourceRequest(Path(source).absolute(), options, arguments.encoding, base)
    )
    commands = _commands(catalog, source, opener.units(path).source, arguments)
    snapshots = Snapshots(path, WorkspaceRequest(catalog=opener))
    return CatalogPreview(snapshots, commands, state_folder() / "drafts", arguments.read_only)


def _catalog_and_source(arguments: Namespace) -> tuple[str, str]:
    path, against, catalog = arguments.path, arguments.against, arguments.catalog
    sources = [each for each in (path, against) if each and not names_catalog(each)]
    catalogs = [each for each in (catalog, path, against) if each and each not in sources]
    command = command_line("preview", catalogs[0], "--against", (sources or ["SOURCE"])[0])
    if len(catalogs) > 1 or len(sources) > 1:
        raise UsageError(f"name one catalog and one source: {command}")
    if not sources:
        raise UsageError(f"a catalog opens with the files that it was extracted from: {command}")
    return catalogs[0], sources[0]


def _commands(
    catalog: str, source: str, opened: CatalogSource, arguments: Namespace
) -> dict[str, str]:
    """Spell what to run next, with the options under which the page shows the boxes."""
    given = {**layout_options(arguments), "encoding": arguments.encoding, "base": arguments.base}
    flags = []
    for name, value in (each for each in given.items() if each[1] is not None):
        value = ",".join(arguments.key_labels) if name == "key_labels" else value
        for each in value if isinstance(value, list) else [value]:
            flag = f"--{name.replace('_', '-')}"
            flags += [flag] if each is True else [flag, str(each)]
    output = _output(Path(catalog), Path(source), opened)
    is_language_folder = os.path.isdir(source) and opened.shown.script.folder is not None
    build = ["-o", str(output), *(["--changed"] if is_language_folder else [])]
    return {
        "extract": command_line("extract", source, "-o", catalog, *flags),
        "build": command_line("build", source, catalog, *build, *flags),
        "play": command_line("play", source, "--catalog", catalog, *flags),
        "argument": f"catalog={catalog!r}",
    }


def _output(catalog: Path, source: Path, opened: CatalogSource) -> Path:
    """Suggest a folder beside the catalog, or beside the source if the catalog is in that."""
    is_inside = real_path(source) in real_path(catalog).parents
    folder = (real_path(source) if is_inside else catalog).with_name(f"{catalog.stem}-built")
    if not os.path.isdir(source):
        return folder / source.name
    is_language = (
        real_path(source).name.lower().startswith("dialogues") and opened.shown.rules.is_game
    )
    return folder / f"Dialogues{slot_number(opened.shown.game.slot)}" if is_language else folder
