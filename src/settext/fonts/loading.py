"""Turns what a user gives as `font=` or `--font` into a `Font`."""

import os
from collections.abc import Iterable, Mapping, Sequence

from settext.fonts.cells import Cells
from settext.fonts.font import Font
from settext.fonts.table import GAME_FONT_SIZE, WidthTable, game_table
from settext.markup.errors import FileError, UsageError
from settext.markup.files import read_text
from settext.markup.source import Place

FontPath = str | os.PathLike[str]
FontChoice = Font | FontPath | Sequence[FontPath]
"""A font, `"cells"`, the path of a width table or font file, or a fallback chain of font files."""


def default_font(language: str) -> Font:
    """Return the font that `fit` uses when none is given: Nunito, then the system's fonts."""
    from settext.fonts.shaped import shaped_font

    return shaped_font((), language)


def game_font(slot: str, imported: Mapping[str, tuple[str, int]]) -> Font:
    """Return the font that `game` uses when none is given: the game's own, else our table."""
    has_own_font = slot in ("ja", "ko", "ru")
    found = imported.get(slot) or (None if has_own_font else imported.get("default"))
    return load_font(found[0], slot, found[1]) if found else game_table(slot)


def load_font(choice: FontChoice, language: str = "en", font_size: int | None = None) -> Font:
    """Return the chosen font. `font_size` is the game's size for a font file, in pixels."""
    if isinstance(choice, Font):
        return choice
    if not isinstance(choice, str | os.PathLike | Iterable):
        raise UsageError(f"font must be a path, a list of paths or a Font, not {choice!r}")
    paths = tuple(map(str, [choice] if isinstance(choice, str | os.PathLike) else choice))
    if paths == ("cells",):
        return Cells()
    if not any(path.lower().endswith(".json") for path in paths):
        from settext.fonts.shaped import shaped_font

        return shaped_font(paths, language, font_size or GAME_FONT_SIZE)
    if len(paths) > 1:
        raise UsageError("a width table cannot be part of a fallback chain; give it alone")
    return _read_table(paths[0])


def _read_table(path: str) -> WidthTable:
    import json

    shape = 'a width table is {"widths": {"a": 0.32}, "default": 0.3}'
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise FileError(f"{error.msg}; {shape}", Place(path, error.lineno, error.colno)) from None
    except (ValueError, RecursionError):
        data = None  # A number too long, or nesting too deep, to be read.
    widths = data.get("widths") if isinstance(data, dict) else None
    if not isinstance(widths, dict):
        raise FileError(f"no widths here; {shape}", Place(path))
    default = data.get("default", 0.3)
    for letter, width in [*widths.items(), ("default", default)]:
        if not isinstance(width, int | float) or not abs(width) < 1e6:
            raise FileError(f"the width of '{letter}' is not a number; {shape}", Place(path))
    return WidthTable(widths, default, name=os.path.basename(path))
