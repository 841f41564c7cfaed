"""Unpack the dialogue and fonts of a Unity bundle, or of your installed game, into a new folder."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from settext.bugfables.unity import unpack
from settext.cli.options import one_path
from settext.cli.output import note, require, say
from settext.core.errors import FileError, UsageError, count, first_few
from settext.core.files import file_errors, real_path
from settext.core.languages import GAME_LANGUAGES, language_tag
from settext.core.source import Place


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="BUNDLE_OR_GAME_FOLDER")
    parser.add_argument("out", type=Path, metavar="OUT", help="nothing in it is overwritten")
    parser.add_argument(
        "--language", default="en", help="of texts that are in no Dialogues folder (default en)"
    )


def run(arguments: Namespace) -> int:
    require("UnityPy", "unity", "import")
    language = _language_number(arguments.language)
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
    with ExitStack() as undo:  # Half an import would block the next try.
        for relative, data in files.items():
            target = out / relative
            with file_errors(target.parent, "write it"):
                target.parent.mkdir(parents=True, exist_ok=True)
            with file_errors(target, "write it"), target.open("xb") as file:
                undo.callback(target.unlink)
                file.write(data)
        undo.pop_all()
    fonts = sum(relative.suffix in (".ttf", ".otf") for relative in files)
    texts = sum(relative.suffix == ".txt" for relative in files)
    say(f"wrote {count(texts, 'text file')} and {count(fonts, 'font')} to {out}")
    if assumed:
        texts_in = f"{count(assumed, 'text')} in no language folder"
        note(f"put {texts_in} under Dialogues{language}; --language picks another")
    if passed_over:
        note(f"passed over {first_few(passed_over)} (not among the game's maps and tables)")
    return 0


def _language_number(language: str) -> int:
    tag = language_tag(language)
    if tag in GAME_LANGUAGES:
        return GAME_LANGUAGES.index(tag)
    if tag.isdecimal() and len(tag) <= 3:
        return int(tag)
    known = ", ".join(GAME_LANGUAGES)
    raise UsageError(f"the game has no language '{language}'; give a number, or one of {known}")
