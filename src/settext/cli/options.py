"""The arguments that mean the same in every subcommand: layout options, and paths."""

import glob
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from settext.bugfables.names import slot_number
from settext.bugfables.options import SCREENS
from settext.cli.output import note
from settext.core.errors import FileError, UsageError
from settext.core.files import decode, read_stream
from settext.core.languages import language_fault, language_tag
from settext.core.source import Place, split_lines
from settext.layout.typesetter import BREAKINGS
from settext.markup.setup import Setup
from settext.project.discovery import passed_over_notes
from settext.project.project import Project
from settext.runtime.options import DialogueOptions
from settext.script.recognition import Reason
from settext.script.script import Script

STDIN = Path("<stdin>")
_KEYWORDS = (
    *("rules", "language", "slot", "width", "box_width", "height", "font", "font_size"),
    *("breaking", "hyphenate"),
    *("english_break_fix", "paused", "shop", "battle", "screen", "key_labels"),
)


def add_layout_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("layout (settext.toml can set these too)")
    group.add_argument(
        "--rules",
        choices=("fit", "game"),
        help="fit: text always fits; game: what Bug Fables does, faults included",
    )
    group.add_argument("--language", help="a tag such as de, or the game's number for it")
    group.add_argument(
        "--slot",
        metavar="N",
        help="the game's DialoguesN, which decides breaker, width and font (default: the folder's)",
    )
    group.add_argument("--base", metavar="FOLDER", help="the game's files that a mod leaves out")
    group.add_argument("--width", type=float, help="the wrap limit, in the font's units")
    group.add_argument("--height", type=int, help="the lines of a box (default 3)")
    group.add_argument(
        "--breaking",
        choices=BREAKINGS,
        help="under fit: best weighs a whole passage (default); greedy fills each line",
    )
    group.add_argument(
        "--hyphenate", action="store_true", default=None, help="under fit: by dictionary"
    )
    group.add_argument("--box-width", type=float, help="the game's box (default 11)")
    group.add_argument(
        "--font",
        action="append",
        help="a font or BMFont file, a JSON width table, or 'cells'; repeat for a fallback chain",
    )
    group.add_argument(
        "--font-size", type=int, help="the game's size for a font file (default 100)"
    )
    group.add_argument("--encoding", help="of files that are neither UTF-8 nor UTF-16")

    group = parser.add_argument_group("what the game is doing")
    for flag, meaning in {
        "--english-break-fix": "the map has the fix to English line breaking",
        "--paused": "the game is paused",
        "--shop": "the player is at a shop",
        "--battle": "a battle is on",
    }.items():
        group.add_argument(flag, action="store_true", default=None, help=meaning)
    group.add_argument("--screen", choices=SCREENS[1:], help="the menu that is open")
    group.add_argument(
        "--key-labels",
        type=lambda text: text.split(","),
        metavar="A,B,...",
        help="the ten buttons' keys; nine bare commas are a controller",
    )


def layout_options(arguments: Namespace) -> DialogueOptions:
    # A number may name a folder that a mod adds, which is known once the script is open.
    tag = language_tag(arguments.language or "en")
    if not tag.isdigit() and (fault := language_fault(tag)):
        raise UsageError(fault)
    given = vars(arguments)
    return cast(
        DialogueOptions, {name: given[name] for name in _KEYWORDS if given[name] is not None}
    )


def heading(setup: Setup, *, offer_other: bool) -> str:
    """Name the rules and language in force."""
    text = f"rules: {setup.rules.name}, language: {setup.area.language}"
    if setup.game.slot != setup.area.language:
        text += f", slot: Dialogues{slot_number(setup.game.slot)}"
    other = {"fit": "game predicts Bug Fables", "game": "fit is for your own game"}
    return f"{text} (--rules {other[setup.rules.name]})" if offer_other else text


def matching_paths(pattern: str) -> list[str]:
    """Return the paths that an argument stands for. A file of that very name comes first."""
    if not pattern:  # As from a shell variable that is not set. `Path` would read it as ".".
        raise UsageError("a path is empty; write . for the working folder")
    if os.path.lexists(pattern) or not {"*", "?"} & set(pattern):
        return [pattern]
    # Brackets are common in the names of folders, and no wildcard on Windows.
    found = sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True))
    if not found:
        raise FileError("no file matches this", Place(pattern))
    return found


def one_path(pattern: str) -> str:
    first, *others = matching_paths(pattern)
    if others:
        raise FileError(f"{len(others) + 1} files match this; name one", Place(pattern))
    return first


def note_passed_over(reasons: Mapping[Path, Reason]) -> None:
    for each in passed_over_notes(reasons):
        note(each)


def standard_input(project: Project) -> Script:
    encoding = project.loader.encoding_under(project.settings(Path()))
    text = decode(read_stream(sys.stdin.buffer, STDIN.name), STDIN.name, encoding)
    return project.loader.loose(split_lines(text), STDIN.name)
