"""Turns what a user gives as `font=` or `--font` into a `Font`."""

import io
import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from settext.core.errors import FileError, UsageError
from settext.core.files import located, read_text
from settext.core.source import Place
from settext.fonts.font import GAME_FONT_SIZE, GAME_SPACE, Cells, Font, WidthTable

FontPath = str | os.PathLike[str]
FontChoice = Font | FontPath | Sequence[FontPath]
"""A font, `"cells"`, the path of a width table or font file, or a fallback chain of font files."""

TABLE_ENDING, BITMAP_ENDINGS = ".json", (".fnt", ".xml")


def default_font(language: str) -> Font:
    """Return the font that `fit` uses when none is given: Nunito, then the system's fonts."""
    return _shaped_font((), language, GAME_FONT_SIZE)


def load_font(choice: FontChoice, language: str = "en", font_size: int | None = None) -> Font:
    """Return the chosen font. `font_size` is the game's size for a font file, in pixels."""
    if isinstance(choice, Font):
        return choice.in_language(language)
    paths = _paths(choice)
    if paths == ("cells",):
        return Cells()
    paths = tuple(map(located, paths))
    if not any(path.lower().endswith(TABLE_ENDING) for path in paths):
        return _shaped_font(
            tuple(map(os.path.abspath, paths)), language, font_size or GAME_FONT_SIZE
        )
    if len(paths) > 1:
        raise UsageError("a width table cannot be part of a fallback chain; give it alone")
    return _read_table(paths[0])


@lru_cache(maxsize=16)
def _shaped_font(paths: tuple[str, ...], language: str, font_size: int) -> Font:
    """Equal requests share a font, and so its cache of words."""
    # HarfBuzz is loaded only for a font file, and Pillow only for a bitmap font.
    from settext.fonts.faces import Face
    from settext.fonts.shaped import ShapedFont

    bitmaps = [path for path in paths if path.lower().endswith(BITMAP_ENDINGS)]
    if not bitmaps:
        return ShapedFont([Face(path) for path in paths], language, font_size)
    from settext.fonts.bmfont import BitmapFace
    from settext.fonts.grid import on_grid

    faces = [BitmapFace(path) if path in bitmaps else Face(path) for path in paths]
    return on_grid(ShapedFont(faces, language, font_size), None)


def forget_fonts() -> None:
    """Have font files read again, because one has changed."""
    _shaped_font.cache_clear()


def _paths(choice: object) -> tuple[str, ...]:
    is_one = isinstance(choice, str | bytes | bytearray | memoryview | io.IOBase)
    chain: list[Any] = [choice] if is_one or not isinstance(choice, Iterable) else list(choice)
    for each in chain:
        if not isinstance(each, str | os.PathLike):
            raise UsageError(_wrong_type(each, each is not choice))
    return tuple(map(os.fsdecode, chain))


def _wrong_type(given: object, is_in_list: bool) -> str:
    kind = type(given)
    library = kind.__module__.partition(".")[0]
    name = kind.__name__ if library == "builtins" else f"{kind.__module__}.{kind.__name__}"
    hint = ""
    if isinstance(given, io.IOBase):
        name, hint = "an open file", "; pass its path"
    elif library in ("pygame", "PIL", "pyglet"):
        hint = "; pass the path that you made it from, and set the size with the box's text_size"
    elif isinstance(given, bytes | bytearray | memoryview):
        hint = "; write a font's data to a file, and pass its path as a str"
    elif isinstance(given, int | float):
        name, hint = repr(given), "; the size is the box's text_size"
    wanted = "font must be the path of a .ttf, .otf or .fnt file, or a list of such paths"
    wanted = "each font of a list must be a path" if is_in_list else wanted
    return f"{wanted}, not {name}{hint}"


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
    default = data.get("default", GAME_SPACE)
    for letter, width in [*widths.items(), ("default", default)]:
        if not isinstance(width, int | float) or not abs(width) < 1e6:
            raise FileError(f"the width of '{letter}' is not a number; {shape}", Place(path))
    return WidthTable(widths, default, name=os.path.basename(path))
