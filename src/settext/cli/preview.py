"""Edit and play dialogue in the browser. With no path, open a playground. No file is written."""

import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from settext.cli.extras import require
from settext.cli.options import add_layout_arguments, layout_options
from settext.cli.output import say
from settext.engine.setup import Setup


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", type=Path, metavar="PATH", help="a file or folder")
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

    path, against, options = arguments.path, arguments.against, layout_options(arguments)
    # Bad options and an unreadable file are better said here than in the page.
    Setup.of(**options)
    if path and not path.is_dir():
        Workspace(path, against, arguments.encoding, options).script(path.name, "")
    preview = Preview(lambda: Workspace(path, against, arguments.encoding, options))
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
    sys.stdout.flush()
    if sys.stdout.isatty() and not arguments.no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    try:
        server.serve_forever()
    finally:
        stop.set()
        for watcher in watchers:
            watcher.join()
    return 0
