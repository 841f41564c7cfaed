"""Opens a catalogue by its file's ending. Each format's library is imported only for its files."""

import hashlib
import os
from collections.abc import Iterable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path, PurePath

from settext.core.errors import FileError, UsageError, refusal
from settext.core.files import how_to_get, located, read_bytes
from settext.core.languages import language_tag
from settext.core.source import Place
from settext.script.settings import find_settings
from settext.translation.catalog import Catalog
from settext.translation.records import Document, Record
from settext.translation.updating import in_pages

ENDINGS = (".po", ".csv", ".xlsx")


def is_catalog(path: str | os.PathLike[str]) -> bool:
    """Say whether a path is named as a catalogue. It need not exist."""
    return _ending(path) in ENDINGS and not os.path.isdir(path)


def names_catalog(path: str) -> bool:
    """As `is_catalog`, unless the settings list such files as scripts."""
    if not is_catalog(path):
        return False
    patterns = find_settings(Path(path).parent).patterns_for(Path(path))
    return all(PurePath(each).suffix != _ending(path) for each in patterns)


def is_string_table(document: Document) -> bool:
    from settext.translation.string_table import StringTableDocument

    return isinstance(document, StringTableDocument)


def read_catalog(path: str | os.PathLike[str]) -> Catalog:
    document = open_document(os.fspath(path), read_bytes(path))
    return catalog_of(os.fspath(path), document, in_pages(document.records))


def catalog_of(path: str, document: Document, records: Iterable[Record]) -> Catalog:
    language = language_tag(document.language) if document.language else None
    entries = (each.entry for each in records)
    return Catalog(entries, language, path, is_table=is_string_table(document))


def open_document(path: str, data: bytes | None) -> Document:
    """Return a file's document, or with no data a new one."""
    if _ending(path) == ".po":
        from settext.translation.po import PoDocument

        return PoDocument(path, data)
    if _ending(path) == ".csv":
        from settext.translation.csv_file import CsvDocument
        from settext.translation.string_table import StringTableDocument, starts_as_table

        if data and starts_as_table(data):
            return StringTableDocument(path, data)
        return CsvDocument(path, data)
    if _ending(path) == ".xlsx":
        if find_spec("openpyxl") is None:
            advice = how_to_get("xlsx", "openpyxl")
            plain = 'the computer that checked it cannot open workbooks; save it as "CSV UTF-8"'
            raise FileError(f"a workbook needs settext[xlsx]; {advice}", Place(path), plain=plain)
        from settext.translation.workbook import WorkbookDocument

        return WorkbookDocument(path, data)
    raise FileError("a catalogue's name must end in .po, .csv or .xlsx", Place(path))


def _ending(path: str | os.PathLike[str]) -> str:
    return PurePath(path).suffix.lower()


def open_catalog(choice: object) -> Catalog:
    if isinstance(choice, Catalog):
        return choice
    if isinstance(choice, list | tuple) and choice:
        return _joined(tuple(map(open_catalog, choice)))
    if not isinstance(choice, str | os.PathLike) or not choice:
        wanted = "a file's path, a Catalog, a list of those, or False"
        raise refusal(("catalog",), wanted, choice)
    choice = located(choice)
    try:
        file = os.stat(choice)
    except (OSError, ValueError):
        return _read.__wrapped__(os.fspath(choice), ())  # Reading it says what is wrong.
    version = file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns
    return _read(os.fspath(choice), version)


@lru_cache(maxsize=16)
def _read(path: str, version: tuple[int, ...]) -> Catalog:

    return read_catalog(path)


@lru_cache(maxsize=16)
def _joined(catalogs: tuple[Catalog, ...]) -> Catalog:
    """Return one catalogue for a game of several scripts. It goes by the first one's name."""
    language = next(filter(None, (each.language for each in catalogs)), None)
    for each in catalogs:
        if each.is_table != catalogs[0].is_table:
            cause = "Yarn Spinner's string tables cannot be in one list with other catalogues"
            raise UsageError(cause, Place(each.path))
        if language and each.language and language_tag(each.language) != language_tag(language):
            cause = f"it is in {each.language}, and an earlier catalogue of the list in {language}"
            raise UsageError(cause, Place(each.path))
    # Scripts share their speakers. Of equal entries the last counts, so the usable ones go there.
    entries = [entry for each in reversed(catalogs) for entry in each.entries]
    entries.sort(key=lambda entry: bool(entry.translation) and not entry.needs_review)
    return Catalog(
        entries, language, catalogs[0].path, is_table=catalogs[0].is_table, parts=catalogs
    )


@lru_cache(maxsize=16)
def digest_of(catalog: Catalog) -> str:
    """Return what is equal for two catalogues that give the same words."""
    words = sorted(
        (each.id, each.source, each.translation, each.needs_review)
        for each in catalog.entries
        if not each.is_obsolete
    )
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:16]
