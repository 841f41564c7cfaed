"""Play a dialogue. With no source, play the demo. With no terminal, print a transcript."""

import sys
from argparse import ArgumentParser, Namespace

from settext.cli.output import require
from settext.cli.sources import add_source_arguments, pick_lines
from settext.cli.transcript import print_json, print_transcript
from settext.fonts.table import Cells
from settext.runtime.autoplay import KEY_NAMES, parse_keys
from settext.runtime.options import Options


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("--keys", metavar="KEY,...", help=f"play without a person: {KEY_NAMES}")
    parser.add_argument(
        "--trace", action="store_true", help="show events and, under game, the backtracking fields"
    )
    parser.add_argument("--window", action="store_true", help="play in a pygame window")
    parser.add_argument("--theme", metavar="FILE", help="a TOML file of colours and pictures")


def run(arguments: Namespace) -> int:
    picked = pick_lines(arguments)
    line = picked.first()
    keys = None if arguments.keys is None else parse_keys(arguments.keys)
    theme = arguments.theme or picked.script.settings.theme
    if arguments.window:
        require("pygame", "pygame", "--window")
        from settext.pygame.window import play_in_window

        play_in_window(picked.dialogue(line), f"settext: {picked.heading()}", theme)
    elif arguments.json:
        print_json(picked.dialogue(line), keys, arguments.trace)
    elif keys is None and sys.stdin.isatty() and sys.stdout.isatty():
        from settext.cli.terminal import play_in_terminal

        # Rules that lay text out for the screen it is on get the terminal's own font.
        width = arguments.width or Cells.default_width
        in_cells: Options = {"font": Cells(scalable=False), "width": width}
        adapts = picked.setup.rules.adapts_to_screen
        dialogue = picked.dialogue(line, **(in_cells if adapts else {}))
        play_in_terminal(dialogue, picked.heading(), arguments.trace, theme)
    else:
        print_transcript(picked.dialogue(line), keys, picked.heading(), arguments.trace, theme)
    return 0
