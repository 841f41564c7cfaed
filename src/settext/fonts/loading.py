"""Turns what a user gives as `font=` or `--font` into a `Font`."""

import os
from collections.abc import Sequence

from settext.fonts.cells import Cells
from settext.fonts.font import Font
from settext.fonts.table import WidthTable, game_table
from settext.markup.errors import FileError
from settext.markup.files import read_text
from settext.markup.source import Place

FontPath = str | os.PathLike[str]
FontChoice = Font | FontPath | Sequence[FontPath]
"""A font, `"cells"`, the path of a width table or font file, or a fallback chain of font files."""


def default_font(language: str) -> Font:
    """Return the font that `fit` uses when none is given."""
    return game_table(language)


def load_font(choice: FontChoice, language: str = "en", font_size: int | None = None) -> Font:
    """Return the chosen font. `font_size` is the game's size for a font file, in pixels."""
    if isinstance(choice, Font):
        return choice
    paths = [choice] if isinstance(choice, str | os.PathLike) else choice
    path = os.fspath(paths[0])
    return Cells() if path == "cells" else _read_table(path)


def _read_table(path: str) -> WidthTable:
    import json

    shape = 'a width table is {"widths": {"a": 0.32}, "default": 0.3}'
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise FileError(f"{error.msg}; {shape}", Place(path, error.lineno, error.colno)) from None
    widths = data.get("widths") if isinstance(data, dict) else None
    if not isinstance(widths, dict):
        raise FileError(f"no widths here; {shape}", Place(path))
    default = data.get("default", 0.3)
    for letter, width in [*widths.items(), ("default", default)]:
        if not isinstance(width, int | float) or not abs(width) < 1e6:
            raise FileError(f"the width of '{letter}' is not a number; {shape}", Place(path))
    return WidthTable(widths, default, name=os.path.basename(path))
