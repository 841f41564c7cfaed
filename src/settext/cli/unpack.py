"""Unpack the dialogue and fonts of a Unity bundle, or of your installed game, into a new folder."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from settext.bugfables.names import slot_named, slot_number
from settext.bugfables.unity import unpack
from settext.cli.options import one_path
from settext.cli.output import note, require, say
from settext.core.errors import FileError, UsageError, count, first_few
from settext.core.files import real_path, write_together
from settext.core.languages import GAME_LANGUAGES
from settext.core.source import Place


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="BUNDLE_OR_GAME_FOLDER")
    parser.add_argument("out", type=Path, metavar="OUT", help="nothing in it is overwritten")
    parser.add_argument(
        "--language", default="en", help="of texts that are in no Dialogues folder (default en)"
    )


def run(arguments: Namespace) -> int:
    require("UnityPy", "unity", "import")
    if not (slot := slot_named(arguments.language)):
        known = f"give a number, or one of {', '.join(GAME_LANGUAGES)}"
        raise UsageError(f"the game has no language '{arguments.language}'; {known}")
    language = slot_number(slot)
    files, assumed, passed_over = unpack(Path(one_path(arguments.source)), language)
    out: Path = arguments.out
    for relative in files:
        target = out / relative
        if os.path.lexists(target):
            cause = "it exists already, so nothing was written; name a new folder"
            raise FileError(cause, Place(str(target)))
        if not real_path(target).is_relative_to(real_path(out)):
            cause = f"a link leads out of {out}, so nothing was written"
            raise FileError(cause, Place(str(target)))
    # Half an import would block the next try.
    write_together({out / path: data for path, data in files.items()}, makes_folders=True)
    fonts = sum(relative.suffix in (".ttf", ".otf") for relative in files)
    texts = sum(relative.suffix == ".txt" for relative in files)
    say(f"wrote {count(texts, 'text file')} and {count(fonts, 'font')} to {out}")
    if assumed:
        texts_in = f"{count(assumed, 'text')} in no language folder"
        note(f"put {texts_in} under Dialogues{language}; --language picks another")
    if passed_over:
        note(f"passed over {first_few(passed_over)} (not among the game's maps and tables)")
    return 0
