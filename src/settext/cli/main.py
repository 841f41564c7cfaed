"""The `settext` command. Only the subcommand that is asked for gets imported."""

import argparse
import gc
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from settext import __version__
from settext.cli.output import guarded_streams, report, require_output, show_warning
from settext.core.errors import FileError, SetTextError
from settext.core.source import Place

SUBCOMMANDS = {
    "play": "play a dialogue in the terminal or a window",
    "wrap": "print each box with its lines and their widths",
    "render": "draw boxes as a PNG, or a conversation as a GIF",
    "check": "find overflows, crashes and broken translations",
    "uses": "list where a flag, variable, node, line or speaker is used",
    "explore": "play every choice, and find unreached lines, traps and errors",
    "fix": "add line breaks so that text fits in the game",
    "build": "write a translation's files from the source and a catalog",
    "explain": "say what one of check's codes means",
    "extract": "write the words to a PO file or spreadsheet for translators",
    "tag": "add the #line: tags that a Yarn story lacks",
    "preview": "edit and play dialogue in the browser",
    "lsp": "give your text editor findings, completion and line breaks",
    "import": "unpack the text and fonts of your copy of the game",
}

USAGE_ERROR = 2
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_MODULES = {"import": "unpack"}


def program() -> int:
    """Run as a process of our own, where frequent garbage collection would find nothing."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if sys.argv[1:2] in (["build"], ["check"]):  # They leave hardly any circles behind.
        gc.disable()
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    warnings.showwarning = show_warning
    with guarded_streams():
        return _status_of(sys.argv[1:] if argv is None else argv)


def _status_of(argv: Sequence[str]) -> int:
    try:
        status = 0
        try:
            status = _run(argv)
        except SystemExit as leaving:
            if leaving.code:  # Else it follows --help, whose text may yet fail to be written.
                raise
        require_output()
        return status
    except SetTextError as error:
        report(error)
    except OSError as error:
        place = Place(str(error.filename)) if error.filename else None
        report(FileError(error.strerror or str(error), place))
    except KeyboardInterrupt:
        return _INTERRUPTED
    return USAGE_ERROR


def _run(argv: Sequence[str]) -> int:
    if not argv or argv[0] not in SUBCOMMANDS:
        overview = argparse.ArgumentParser(
            "settext",
            description="Line breaking, typing, choices and going back for game dialogue.",
            epilog="Start with 'settext play'. Each command has its own --help.",
        )
        overview.add_argument("--version", action="version", version=f"settext {__version__}")
        commands = overview.add_subparsers(title="commands", metavar="COMMAND")
        for name, summary in SUBCOMMANDS.items():
            commands.add_parser(name, help=summary)
        overview.parse_args(argv)
        overview.print_help()
        return 0

    name = argv[0]
    module = import_module(f"settext.cli.{_MODULES.get(name, name)}")
    parser = argparse.ArgumentParser(f"settext {name}", description=module.__doc__)
    module.add_arguments(parser)
    status: int = module.run(parser.parse_intermixed_args(argv[1:]))
    return status
