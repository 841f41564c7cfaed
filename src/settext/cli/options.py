"""The arguments that several subcommands share: layout options, paths, and the lines to show."""

import glob
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import cast

from settext.bugfables.options import SCREENS
from settext.cli.output import note, report
from settext.core.errors import FileError, SetTextError, UsageError
from settext.core.files import decode, read_stream, real_path
from settext.core.languages import language_fault, language_tag
from settext.core.source import Place, split_lines
from settext.layout.typesetter import BREAKINGS
from settext.markup.values import Role
from settext.project.discovery import passed_over_notes
from settext.project.picking import Pick, PickedLines, picked_at
from settext.project.project import Project
from settext.runtime.options import DialogueOptions
from settext.script.recognition import Reason
from settext.script.script import Script, demo_script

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


def layout_flags(arguments: Namespace) -> Iterator[str]:
    """Spell the layout arguments again, for a further command."""
    for name in (*_KEYWORDS, "base", "encoding"):
        flag, value = "--" + name.replace("_", "-"), getattr(arguments, name)
        if value is True:
            yield flag
        elif name == "font":
            yield from (f"{flag}={each}" for each in value or ())
        elif value is not None:
            yield f"{flag}={','.join(value) if isinstance(value, list) else value}"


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


def distinct_paths(patterns: Iterable[str]) -> list[str]:
    return list({real_path(it): it for each in patterns for it in matching_paths(each)}.values())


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


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        metavar="FILE_OR_FOLDER",
        help="a line file, a TOML script, a Yarn story, a folder, or - for standard input",
    )
    parser.add_argument(
        "--id",
        "--line",
        dest="line",
        metavar="ID",
        help="one text, by its id: 3 (ids count from 0), shop, -1 (common) or Map:3; or a node",
    )
    parser.add_argument("--text", help="this markup; with a file, its jumps lead there")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="state, such as flag.5=true, var.0=25, string.0=Mira, money=40 or items=1,2; "
        "in Yarn, gold=12",
    )
    parser.add_argument("--catalog", metavar="FILE", help="show the words of this translation")
    parser.add_argument("--seed", type=int, help="for random jumps and moving letters")
    parser.add_argument(
        "--role",
        choices=[role.value for role in Role if role is not Role.CALL],
        help="what to show the line as (default: as the script uses it)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_layout_arguments(parser)


def pick_lines(arguments: Namespace) -> PickedLines:
    """They come from a file, a folder, `--text`, standard input, or the demo."""
    if arguments.text is not None and arguments.line is not None:
        raise UsageError("give --text or --id, not both")
    source = arguments.source = arguments.source and one_path(arguments.source)
    options: DialogueOptions = {**layout_options(arguments), "catalog": arguments.catalog}
    project = Project((), options, arguments.encoding, arguments.base)
    pick = Pick._make(getattr(arguments, name) for name in Pick._fields)
    if source == "-":
        picked = PickedLines(standard_input(project), options, pick)
    elif source:
        from settext.translation.files import names_catalog  # Plain markup need not wait for it.

        if names_catalog(source):
            raise UsageError(f"{source} is a catalog; name its script, and add --catalog {source}")
        picked = picked_at(Path(source), project, pick)
    else:
        script = demo_script() if pick.text is None else project.loader.loose([], "<script>")
        picked = PickedLines(script, options, pick)
    for remark, severity in picked.remarks():
        report(SetTextError(remark), severity)
    return picked
