"""Serve an editor over the Language Server Protocol, on standard input and output."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from importlib import import_module
from typing import BinaryIO

from settext.cli.output import require

_FEATURES: tuple[str, ...] = ("boxes", "diagnostics", "completion", "navigation")
"""Each of these modules of `settext.lsp` registers its requests when it is imported."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default, which editors may name")


def run(arguments: Namespace) -> int:
    require("pygls", "lsp", "the language server")
    with open(sys.stdout.fileno(), "wb", closefd=False) as output, redirect_stdout(sys.stderr):
        serve(sys.stdin.buffer, output)
    return 0


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    from settext.lsp.server import server

    for name in _FEATURES:
        import_module(f"settext.lsp.{name}")
    server.start_io(requests, answers)
