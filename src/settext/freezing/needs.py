"""Which of settext's large optional parts a game uses."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import CodeType
from typing import Any

from settext.core.errors import SetTextError
from settext.core.files import read_text
from settext.fonts.bmfont import read_description
from settext.fonts.faces import faces_in
from settext.freezing.files import BITMAP_FONTS, OUTLINE_FONTS, WORDED
from settext.script.settings import FILE_NAME, read_settings
from settext.translation.files import is_catalog, read_catalog

_CJK_PACKAGE = "noto_cjk_sans_jp_regular"


def extra_modules(strings: Collection[str], files: Collection[Path], has_xlsx: bool) -> list[str]:
    """Return the modules to add, of those that are installed."""
    modules = []
    settings = (read_settings(file) for file in files if file.name == FILE_NAME)
    hyphenates = "hyphenate" in strings or any(each.options.get("hyphenate") for each in settings)
    if hyphenates and find_spec("pyphen"):
        modules.append("pyphen")
    names = (*strings, *(file.name for file in files))
    uses_workbooks = has_xlsx or any(name.lower().endswith(".xlsx") for name in names)
    if uses_workbooks and find_spec("openpyxl"):
        modules.append("settext.translation.workbook")
    if find_spec(_CJK_PACKAGE) and _lacks_cjk_letters(strings, files):
        modules.append(_CJK_PACKAGE)
    return modules


def _lacks_cjk_letters(strings: Collection[str], files: Collection[Path]) -> bool:
    letters = {letter for text in (*strings, *_texts(files)) for letter in text if _is_cjk(letter)}
    for file in files:
        if file.suffix.lower() in BITMAP_FONTS:
            with suppress(SetTextError):
                drawn = read_description(str(file)).chars
                letters = {letter for letter in letters if ord(letter) not in drawn}
    faces = faces_in(str(file) for file in files if file.suffix.lower() in OUTLINE_FONTS)
    return not all(any(face.has(letter) for face in faces) for letter in letters)


def _is_cjk(letter: str) -> bool:
    """Emoji are wide too, but no letters."""
    return letter.isalpha() and unicodedata.east_asian_width(letter) in ("W", "F", "H")


def _texts(files: Collection[Path]) -> Iterator[str]:
    for file in files:
        try:
            if is_catalog(file):
                yield from (entry.translation for entry in read_catalog(file).entries)
            elif file.suffix.lower() in WORDED:
                yield read_text(file)
        except SetTextError:
            yield "字"  # In some other encoding, it may well hold such letters.


def _constants(value: object) -> Iterator[object]:
    yield value
    if isinstance(value, CodeType | tuple | frozenset):
        for part in value.co_consts if isinstance(value, CodeType) else value:
            yield from _constants(part)


def strings_in(modules: Iterable[CodeType]) -> set[str]:
    """Return the literals, the fixed parts of f-strings, and the keywords of calls."""
    return {each for each in _constants(tuple(modules)) if isinstance(each, str)}


def names_in(module: CodeType) -> set[str]:
    """Return the globals, attributes and imports."""
    functions = (each for each in _constants(module) if isinstance(each, CodeType))
    return {part for each in functions for name in each.co_names for part in name.split(".")}


# These import numpy where it happens to be installed, and work without it.
_WORK_WITHOUT_NUMPY = ("pygame", "PIL")
_PYGAME_ARRAYS = {"surfarray", "sndarray"}


def _package(node: Any) -> str:
    return str(node.identifier).partition(".")[0]


def is_imported(graph: Any, module: str) -> bool:
    return graph.find_node(module) is not None


def font_packages(graph: Any) -> set[str]:
    """Return those that the game imports of the family that our default font comes in."""
    return {name for name in map(_package, graph.nodes()) if name.startswith("fontpkg_")}


def game_code(graph: Any, folders: Sequence[str]) -> list[CodeType]:
    """Return the scripts, and the modules that are imported from the game's own folders."""

    def is_own(node: Any) -> bool:
        homes = (Path(folder, _package(node)) for folder in folders)
        file = Path(re.sub(r"\.pyw?$", "", node.filename))
        return type(node).__name__ == "Script" or any(map(file.is_relative_to, homes))

    return [node.code for node in graph.nodes() if node.code and is_own(node)]


def drop_unused_numpy(graph: Any) -> None:
    """numpy is 40 MB. It stays if any other module imports it, or uses pygame's arrays."""
    nodes = list(graph.nodes())
    others = (node for node in nodes if _package(node) not in ("pygame", "numpy"))
    if any(node.code and names_in(node.code) & _PYGAME_ARRAYS for node in others):
        return
    for node in nodes:
        if _package(node) in _WORK_WITHOUT_NUMPY:
            for imported in list(graph.outgoing(node)):
                if imported and _package(imported) == "numpy":
                    graph.removeReference(node, imported)
