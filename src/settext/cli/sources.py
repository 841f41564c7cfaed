"""Where the text comes from: a file, a folder, `--text`, standard input, or the demo."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

from settext.cli.options import add_layout_arguments, layout_options
from settext.commands.values import Role
from settext.engine.assignments import state_from
from settext.engine.dialogue import Dialogue
from settext.engine.setup import Options, Setup
from settext.markup.errors import FileError, UsageError
from settext.markup.files import decode, read_stream
from settext.markup.source import Place
from settext.script.demo import demo_script
from settext.script.formats import split_lines
from settext.script.script import Script, ScriptLine
from settext.script.settings import find_settings


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        metavar="FILE_OR_FOLDER",
        help="a line file, a TOML script, a game folder, or - for standard input",
    )
    parser.add_argument("--line", metavar="ID", help="one line: 3, shop, -1 (common) or Map:3")
    parser.add_argument("--text", help="this markup; with a file, its jumps lead there")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="state, such as flag.5=true, var.0=25, string.0=Mira, money=40 or items=1,2",
    )
    parser.add_argument("--seed", type=int, help="for random jumps and moving letters")
    parser.add_argument(
        "--role",
        choices=[role.value for role in Role if role is not Role.CALL],
        help="what to show the line as (default: as the script uses it)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_layout_arguments(parser)


def loose_script(lines: list[str], name: str) -> Script:
    """Return a script that is in no file, under the settings of the working folder."""
    script = Script(lines)
    script.path, script.settings = name, find_settings(Path.cwd())
    return script


def open_script(source: str, arguments: Namespace) -> Script:
    if source != "-":
        return Script.load(source, encoding=arguments.encoding, language=arguments.language)
    encoding = arguments.encoding or find_settings(Path.cwd()).encoding
    text = decode(read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>", encoding)
    return loose_script(split_lines(text), "<stdin>")


class Selection:
    """The lines that the arguments pick, and dialogues for them."""

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        if arguments.text is not None and arguments.line is not None:
            raise UsageError("give --text or --line, not both")
        if arguments.source:
            self.script = open_script(arguments.source, arguments)
        elif arguments.text is not None:
            self.script = loose_script([], "<script>")
        else:
            self.script = demo_script()
        self.options: Options = {**layout_options(arguments), "script": self.script}
        self.setup = Setup.of(**self.options)
        self.state = state_from(arguments.set)

    @property
    def is_one_line(self) -> bool:
        return self.arguments.text is not None or self.arguments.line is not None

    def first(self) -> str:
        """Return the line to play: the one asked for, else `start`, else the first."""
        if self.is_one_line:
            return next(self.lines())
        if not len(self.script):
            raise FileError("it has no lines; pick one with --line", Place(self.script.path))
        return self.script["start" if "start" in self.script else next(iter(self.script))]

    def lines(self) -> Iterator[str]:
        """Yield the line asked for, or else every line that is not empty."""
        if self.is_one_line:
            text = self.arguments.text
            yield self.script[self.arguments.line] if text is None else text
            return
        scripts = [self.script]
        if self.script.folder and Path(self.arguments.source).is_dir():
            scripts += [self.script.map(name) for name in self.script.folder.maps]
        for script in scripts:
            yield from (line for line_id in script if (line := script[line_id]))

    def dialogue(self, line: str, **overrides: Unpack[Options]) -> Dialogue:
        options: Options = {**self.options, **overrides}
        if isinstance(line, ScriptLine) and not line.script.is_table:
            options["script"] = line.script
        arguments = self.arguments
        state = self.state.copy()
        return Dialogue(line, state=state, seed=arguments.seed, role=arguments.role, **options)

    def heading(self) -> str:
        is_loose = self.arguments.source and not self.script.folder and not self.arguments.rules
        return heading(self.setup, offer_other=bool(is_loose))


def heading(setup: Setup, *, offer_other: bool) -> str:
    """Name the rules and language in force."""
    text = f"rules: {setup.rules.name}, language: {setup.area.language}"
    other = {"fit": "game predicts Bug Fables", "game": "fit is for your own game"}
    return f"{text} (--rules {other[setup.rules.name]})" if offer_other else text


def line_name(line: str) -> str:
    if not isinstance(line, ScriptLine):
        return "text"
    return f"{Path(line.source.path).name} line {line.source.line_id}"
