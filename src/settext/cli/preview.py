"""Edit, play and save dialogue in the browser. With no path, open a playground."""

import os
import secrets
import sys
import threading
import warnings
import webbrowser
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from settext.cli.extras import require
from settext.cli.options import add_layout_arguments, layout_options
from settext.cli.output import report, say
from settext.cli.passed_over import note_passed_over
from settext.cli.streams import require_output
from settext.cli.wildcards import one_path
from settext.engine.setup import Setup
from settext.translation.files import names_catalog

if TYPE_CHECKING:
    from settext.preview.answers import Preview


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a file, a folder or a catalogue")
    parser.add_argument(
        "--against", metavar="SOURCE", help="the file or folder that was translated"
    )
    parser.add_argument("--catalog", metavar="FILE", help="translate PATH in this catalogue")
    parser.add_argument("--port", type=int, help="default: one that PATH decides, if it is free")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--read-only", action="store_true", help="save nothing into the files")
    add_layout_arguments(parser)


def run(arguments: Namespace) -> int:
    require("flask", "preview", "preview")
    from settext.draw.theme import UnknownColorWarning, UnknownExpressionWarning
    from settext.preview.draft_folder import lasting_secret, state_folder
    from settext.preview.server import Admission, listen, listen_as_before

    # The page has these as findings, and the terminal would get one for each letter typed.
    for category in (UnknownColorWarning, UnknownExpressionWarning):
        warnings.simplefilter("ignore", category)
    if arguments.catalog or any(
        map(names_catalog, filter(None, (arguments.path, arguments.against)))
    ):
        from settext.cli.preview_catalogs import translating

        preview: Preview = translating(arguments)
    else:
        preview = _of_scripts(arguments)
    if arguments.port is None:
        # Whoever takes the port between two runs is sent the key by an open tab, so it is new.
        admission = Admission(secrets.token_bytes(32))
        paths = filter(None, (arguments.path, arguments.against, arguments.catalog))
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


def _of_scripts(arguments: Namespace) -> "Preview":
    from settext.preview.answers import Preview
    from settext.preview.draft_folder import state_folder
    from settext.preview.workspace import Workspace

    path = Path(one_path(arguments.path)) if arguments.path else None
    against, options = arguments.against and one_path(arguments.against), layout_options(arguments)
    # Bad options and an unreadable file are better said here than in the page.
    Setup.of(**options)
    workspace = Workspace(path, against, arguments.encoding, options, None, arguments.base)
    if path and not os.path.isdir(path):
        language = workspace.default_language
        workspace.editable(next(iter(workspace.paths[language])), language)
    note_passed_over(workspace.passed_over)
    for fault in {str(each): each for each in workspace.faults}.values():
        report(fault, "warning")
    # The working folder itself may be replaced, and a relative path would stay with the old one.
    against, base = (each and str(Path(each).absolute()) for each in (against, arguments.base))
    if arguments.font and arguments.font != ["cells"]:
        options["font"] = [Path(each).absolute() for each in arguments.font]
    open_workspace = partial(
        Workspace, path and path.absolute(), against, arguments.encoding, options, set(), base
    )
    return Preview(open_workspace, state_folder() / "drafts", arguments.read_only)
