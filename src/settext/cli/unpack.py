"""Unpack the dialogue and fonts of a Unity bundle, or of your installed game, into a new folder."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path, PurePosixPath

from settext.cli.extras import require
from settext.cli.findings_output import count
from settext.cli.output import say
from settext.markup.errors import FileError
from settext.markup.source import Place
from settext.script.unity import unpacked_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="BUNDLE_OR_GAME_FOLDER")
    parser.add_argument("out", type=Path, metavar="OUT", help="nothing in it is overwritten")


def run(arguments: Namespace) -> int:
    require("UnityPy", "unity", "import")
    files = unpacked_files(arguments.source)
    out: Path = arguments.out
    for relative in files:
        target = out / relative
        if os.path.lexists(target):
            raise FileError(
                "it exists already, so nothing was written; name a new folder", Place(str(target))
            )
        if not target.resolve().is_relative_to(out.resolve()):
            raise FileError(
                f"a link leads out of {out}, so nothing was written", Place(str(target))
            )
    _write_all(out, files)
    fonts = sum(relative.parts[0] == "Fonts" for relative in files)
    texts = sum(relative.suffix == ".txt" for relative in files)
    say(f"wrote {count(texts, 'text file')} and {count(fonts, 'font')} to {out}")
    return 0


def _write_all(out: Path, files: dict[PurePosixPath, bytes]) -> None:
    written: list[Path] = []
    try:
        for relative, data in files.items():
            (out / relative).parent.mkdir(parents=True, exist_ok=True)
            with (out / relative).open("xb") as file:
                written.append(out / relative)
                file.write(data)
    except OSError as error:
        # Half an import would block the next try.
        for path in written:
            path.unlink()
        raise FileError(
            f"cannot write it: {error.strerror}", Place(str(error.filename or out))
        ) from None
