"""Which of settext's large optional parts a game uses."""

import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from settext.fonts.bmfont import read_description
from settext.fonts.faces import faces_in
from settext.freezing.files import BITMAP_FONTS, OUTLINE_FONTS, WORDED
from settext.markup.errors import SetTextError
from settext.markup.files import read_text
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
