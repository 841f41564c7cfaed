"""Edit and play dialogue in the browser. With no path, open a playground. No file is written."""

import os
import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from settext.cli.extras import require
from settext.cli.options import add_layout_arguments, layout_options
from settext.cli.output import report, say
from settext.cli.passed_over import note_passed_over
from settext.cli.streams import require_output
from settext.cli.wildcards import one_path
from settext.engine.setup import Setup


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a file or folder")
    parser.add_argument(
        "--against", metavar="SOURCE", help="the file or folder that was translated"
    )
    parser.add_argument("--port", type=int, default=0, help="default: any that is free")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    add_layout_arguments(parser)


def run(arguments: Namespace) -> int:
    require("flask", "preview", "preview")
    require("watchfiles", "preview", "preview")
    from settext.preview.server import Preview, listen
    from settext.preview.workspace import Workspace, watched_paths

    path = Path(one_path(arguments.path)) if arguments.path else None
    against, options = arguments.against and one_path(arguments.against), layout_options(arguments)
    # Bad options and an unreadable file are better said here than in the page.
    Setup.of(**options)
    open_workspace = partial(
        Workspace, path, against, arguments.encoding, options, set(), arguments.base
    )
    workspace = open_workspace()
    if path and not os.path.isdir(path):
        workspace.script(next(iter(workspace.files(""))), "")
    note_passed_over(workspace.passed_over)
    for fault in {str(each): each for each in workspace.faults}.values():
        report(fault, "warning")
    preview = Preview(open_workspace)
    server = listen(preview, arguments.port)
    stop = threading.Event()
    watchers = [
        threading.Thread(target=preview.watch, args=(folder, recursive, stop), daemon=True)
        for folder, recursive in watched_paths(path, against)
    ]
    for watcher in watchers:
        watcher.start()
    address = f"http://127.0.0.1:{server.port}/"
    say(f"The preview is at {address} (Ctrl-C stops it)")
    require_output()
    if sys.stdout.isatty() and not arguments.no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    try:
        server.serve_forever()
    finally:
        stop.set()
        for watcher in watchers:
            watcher.join()
    return 0
