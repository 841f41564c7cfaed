"""Opens a catalogue by its file's ending. Each format's library is imported only for its files."""

import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path, PurePath

from settext.languages import language_tag
from settext.markup.errors import FileError
from settext.markup.files import read_bytes
from settext.markup.frozen import how_to_get
from settext.markup.source import Place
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
