"""Opens a catalogue by its file's ending. Each format's library is imported only for its files."""

import os
from pathlib import PurePath

from settext.languages import language_tag
from settext.markup.errors import FileError
from settext.markup.files import read_bytes
from settext.markup.source import Place
from settext.translation.catalog import Catalog
from settext.translation.records import Document

ENDINGS = (".po", ".csv", ".xlsx")


def is_catalog(path: str | os.PathLike[str]) -> bool:
    """Say whether a path is named as a catalogue. It need not exist."""
    return PurePath(path).suffix.lower() in ENDINGS and not os.path.isdir(path)


def read_catalog(path: str | os.PathLike[str]) -> Catalog:
    document = open_document(os.fspath(path), read_bytes(path))
    language = language_tag(document.language) if document.language else None
    return Catalog((each.entry for each in document.records), language, os.fspath(path))


def open_document(path: str, data: bytes | None) -> Document:
    """Return a file's document, or with no data a new one."""
    if PurePath(path).suffix.lower() == ".po":
        from settext.translation.po import PoDocument

        return PoDocument(path, data)
    raise FileError("a catalogue's name must end in .po, .csv or .xlsx", Place(path))
