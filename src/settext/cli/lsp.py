"""Serve an editor over the Language Server Protocol, on standard input and output."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from typing import BinaryIO

from settext.cli.output import require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default, which editors may name")


def run(arguments: Namespace) -> int:
    require("pygls", "lsp", "the language server")
    with open(sys.stdout.fileno(), "wb", closefd=False) as output, redirect_stdout(sys.stderr):
        serve(sys.stdin.buffer, output)
    return 0


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    # Each of these registers its requests when it is imported.
    from settext.lsp import boxes, completion, diagnostics, navigation, server  # noqa: F401

    server.server.start_io(requests, answers)
