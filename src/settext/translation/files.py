"""Opens a catalog's file by the ending of its name. `FORMATS` is the one list of formats."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path, PurePath

from settext.core.errors import FileError, UsageError, refusal
from settext.core.files import how_to_get, located, read_bytes, stamp_of
from settext.core.languages import goes_with, language_tag
from settext.core.source import Place
from settext.markup.tokens import COMMAND
from settext.script.outline import digest
from settext.script.settings import find_settings
from settext.translation.catalog import Catalog, CatalogFile, Entry
from settext.translation.formats.po import PoFile
from settext.translation.units import NOTHING


def _open_csv(path: str, data: bytes | None) -> CatalogFile:
    # `check` need not wait for these.
    from settext.translation.formats.csv import CsvFile, CsvRows, is_table_header
    from settext.translation.formats.string_table import StringTable

    file = CsvRows(path, data)
    return StringTable(file) if is_table_header(file.headings) else CsvFile(file)


def _open_xlsx(path: str, data: bytes | None) -> CatalogFile:
    if find_spec("openpyxl") is None:
        advice = how_to_get("xlsx", "openpyxl")
        plain = 'the computer that checked it cannot open workbooks; save it as "CSV UTF-8"'
        raise FileError(f"a workbook needs settext[xlsx]; {advice}", Place(path), plain=plain)
    from settext.translation.formats.xlsx import XlsxFile

    return XlsxFile(path, data)


_SHEETS = {".csv": _open_csv, ".xlsx": _open_xlsx}
"""People edit these in a spreadsheet, which counts in rows and may retype a cell."""
FORMATS: dict[str, Callable[[str, bytes | None], CatalogFile]] = {".po": PoFile, **_SHEETS}
ENDINGS = " or ".join(", ".join(FORMATS).rsplit(", ", 1))
"""As a message lists them."""


def _ending(path: str | os.PathLike[str]) -> str:
    return PurePath(path).suffix.lower()


def is_catalog(path: str | os.PathLike[str]) -> bool:
    """Say whether a path is named as a catalog. It need not exist."""
    return _ending(path) in FORMATS and not os.path.isdir(path)


def is_sheet(path: str | os.PathLike[str]) -> bool:
    return _ending(path) in _SHEETS


def names_catalog(path: str) -> bool:
    """As `is_catalog`, unless the settings list such files as scripts."""
    if not is_catalog(path):
        return False
    patterns = find_settings(Path(path).parent).patterns_for(Path(path))
    return all(PurePath(each).suffix != _ending(path) for each in patterns)


def open_file(path: str, data: bytes | None) -> CatalogFile:
    """Read a file from its contents, or with none make a new one."""
    if _ending(path) not in FORMATS:
        raise FileError(f"a catalog's name must end in {ENDINGS}", Place(path))
    return FORMATS[_ending(path)](path, data)


def read_catalog(path: str | os.PathLike[str]) -> Catalog:
    file = open_file(os.fspath(path), read_bytes(path))
    return file.catalog_of(in_pages(file.entries))


def has_pages(entry_id: str, source: str) -> bool:
    """Say whether an entry is a whole row of `AreaDesc`, as the first release extracted it."""
    is_area = "{" in source and re.fullmatch(r"(?i)areadesc:\d+#\d{1,9}", entry_id)
    return bool(is_area) and "{" in COMMAND.sub("", source)


def in_pages(entries: Iterable[Entry]) -> Iterator[Entry]:
    for entry in entries:
        if entry.is_obsolete or not has_pages(entry.id, entry.source):
            yield entry
            continue
        stem, _, number = entry.id.partition("#")
        sources = re.split(r"\{+", entry.source.strip("{"))
        pages = re.split(r"\{+", entry.translation.strip("{"), maxsplit=len(sources) - 1)
        for at, (source, page) in enumerate(zip_longest(sources, pages, fillvalue="")):
            words = page.strip() or (NOTHING if at and entry.translation.strip() else "")
            first = Entry("", "", "", entry.needs_review, place=entry.place) if at else entry
            page_id = f"{stem}#{int(number) + at}"
            yield first._replace(id=page_id, source=source.strip(), translation=words)


def open_catalog(choice: object) -> Catalog:
    if isinstance(choice, Catalog):
        return choice
    if isinstance(choice, list | tuple) and choice:
        return _joined(tuple(map(open_catalog, choice)))
    if not isinstance(choice, str | os.PathLike) or not choice:
        wanted = "a file's path, a Catalog, a list of those, or False"
        raise refusal(("catalog",), wanted, choice)
    choice = located(choice)
    stamp = stamp_of(choice)
    return _read(os.fspath(choice), stamp and stamp.version)


@lru_cache(maxsize=16)
def _read(path: str, version: object) -> Catalog:
    """An unchanged file gives the same object, which tells a dialogue that its words stay."""
    return read_catalog(path)


@lru_cache(maxsize=16)
def _joined(catalogs: tuple[Catalog, ...]) -> Catalog:
    """Return one catalog for a game of several scripts. It goes by the first one's name."""
    locale = next(filter(None, (each.locale for each in catalogs)), None)
    language = locale and language_tag(locale)
    for each in catalogs:
        if each.is_table != catalogs[0].is_table:
            cause = "Yarn Spinner's string tables cannot be in one list with other catalogs"
            raise UsageError(cause, Place(each.path))
        if language and each.language and not goes_with(language, each.language):
            cause = f"it is in {each.language}, and an earlier catalog of the list in {language}"
            raise UsageError(cause, Place(each.path))
    # Scripts share their speakers. Of equal entries the last counts, so the usable ones go there.
    entries = [entry for each in reversed(catalogs) for entry in each.entries]
    entries.sort(key=lambda entry: bool(entry.translation) and not entry.needs_review)
    return Catalog(entries, locale, catalogs[0].path, is_table=catalogs[0].is_table, parts=catalogs)


@lru_cache(maxsize=16)
def digest_of(catalog: Catalog) -> str:
    """Return what is equal for two catalogs that give the same words."""
    words = sorted(
        (each.id, each.source, each.translation, each.needs_review)
        for each in catalog.entries
        if not each.is_obsolete
    )
    return digest(ascii(words), 16)
