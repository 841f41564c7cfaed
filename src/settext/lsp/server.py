"""The server that the features register on, and the one place that counts as the protocol does.

A feature is a function under `@feature(METHOD)`, in a module that `cli/lsp.py` imports. It asks for
the `cursor` or the `document` of a request, and turns places into ranges with `range_at`.
"""

import asyncio
import logging
import re
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from settext import __version__
from settext.core.errors import SetTextError
from settext.core.source import LINE_END, Place, Source
from settext.lsp.workspace import OpenFiles
from settext.project.document import ends_at_lone_return
from settext.project.document.interface import Document

_Answer = TypeVar("_Answer", bound=Callable[[Any], object])
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_POLL_SECONDS = 1
_BYTE_ORDER_MARK = "\ufeff"

# Whole texts, since pygls would apply a partial change by other line ends than the editor's.
server = LanguageServer("settext", __version__, types.TextDocumentSyncKind.Full)
workspace = OpenFiles()
on_change: list[Callable[[Path | None], None]] = []
"""Each is called with the file that was edited or closed, or with None if the disk has changed."""
_uris: dict[Path, str] = {}


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A refusal is an answer, and a request is always answered before its cancellation is read."""
    code = getattr(record.exc_info and record.exc_info[1], "code", None)
    return code != types.LSPErrorCodes.RequestFailed and not str(record.msg).startswith("Cancel")


logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_worth_logging)


class Caret(NamedTuple):
    place: Place
    document: Document
    id: str | None = None
    """The entry that the cursor is in, if any."""
    offset: int = 0
    """In that entry's text."""


def feature(method: str, options: object = None) -> Callable[[_Answer], _Answer]:
    """Answer from the disk as it is now. A fault in a script gives no answer, only its finding."""

    def register(answer: _Answer) -> _Answer:
        @wraps(answer)
        def current(params: object) -> object:
            _look_at_disk()
            with suppress(SetTextError), workspace.watch.listening():
                return answer(params)
            return None

        server.feature(method, options)(current)
        return answer

    return register


def path_of(uri: str) -> Path:
    """Return an empty path for what is no file."""
    return Path(to_fs_path(uri) or "")


def uri_of(path: str | Path) -> str:
    return _uris.get(Path(path)) or Path(path).absolute().as_uri()


def document(uri: str) -> Document | None:
    """Return an open script, unless it cannot be read."""
    with suppress(SetTextError):
        return workspace.readable(path) if (path := path_of(uri)) in workspace.texts else None
    return None


def cursor(uri: str, position: types.Position) -> Caret | None:
    if not (found := document(uri)):
        return None
    text, rows, lines = _text_of(path := path_of(uri))
    units, at = position.character, rows[min(position.line, len(rows) - 1)]
    while at < len(text) and units > 0 and text[at] not in "\r\n":
        units -= _units(text[at])
        at += 1
    line = bisect_right(lines, at := max(at, lines[0]))
    entry = found.entry_at(place := Place(str(path), line, at - lines[line - 1] + 1))
    is_inside = entry and found.entries[entry[0]].offset_of(place) is not None
    return Caret(place, found, *entry) if entry and is_inside else Caret(place, found)


def row_at(place: Place) -> str:
    text, _, lines = _text_of(Path(place.path))
    start, end, *_ = *lines[(place.line or 1) - 1 :][:2], len(text), len(text)
    return text[start:end].rstrip("\r\n")


def range_at(place: Place, length: int = 0) -> types.Range:
    """Return the range of some characters as a file spells them. It need not be open."""
    text, rows, lines = _text_of(Path(place.path))
    line = (place.line or 1) - 1
    start = lines[line] + (place.column or 1) - 1 if line < len(lines) else len(text)

    def position(at: int) -> types.Position:
        row = bisect_right(rows, at) - 1
        return types.Position(row, _units(text[rows[row] : at]))

    return types.Range(position(start), position(start + length))


def range_in(source: Source, start: int, end: int) -> types.Range:
    """Return the range between two offsets of a string, which a TOML file may spell otherwise."""
    return types.Range(range_at(source.place(start)).start, range_at(source.place(end)).start)


def _units(text: str) -> int:
    """Measure in the encoding that was agreed with the editor. pygls's own count is slow."""
    codec, size = _CODECS[server.workspace.position_encoding or "utf-16"]
    return len(text.encode(codec, "surrogatepass")) // size


def _text_of(path: Path) -> tuple[str, list[int], list[int]]:
    """Return a file's text, and where its lines start for the editor and for a `Place`."""
    if path in workspace.texts:
        text = server.workspace.get_text_document(_uris[path]).source
    else:
        loader = workspace.project(next(iter(workspace.texts), path)).loader
        text = loader.source(path, loader.settings_at(path)).text
    return text, *_line_starts(text, ends_at_lone_return(path))


@lru_cache(maxsize=16)
def _line_starts(text: str, is_return_an_end: bool) -> tuple[list[int], list[int]]:
    rows = [end.end() for end in LINE_END.finditer(text)]
    lines = rows if is_return_an_end else [end.end() for end in re.finditer("\n", text)]
    return [0, *rows], [int(text.startswith(_BYTE_ORDER_MARK)), *lines]


# Following the editor and the disk


@server.feature(types.INITIALIZED)
def _poll(params: Any = None) -> None:
    """Not every editor can watch files, and none knows which fonts and themes were read."""
    asyncio.get_running_loop().call_later(_POLL_SECONDS, _poll)
    _look_at_disk()


@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _look_at_disk(params: Any = None) -> None:
    roots = [each.uri for each in server.workspace.folders.values()] or [server.workspace.root_uri]
    if workspace.refresh([path_of(each) for each in roots if each]):
        for each in server.workspace.text_documents.values():  # New settings may list a script.
            workspace.put(path_of(each.uri), each.source.removeprefix(_BYTE_ORDER_MARK))
        for listener in on_change:
            listener(None)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _edited(params: Any) -> None:
    path, text = path_of(uri := params.text_document.uri), None
    if not isinstance(params, types.DidCloseTextDocumentParams):
        text = server.workspace.get_text_document(uri).source.removeprefix(_BYTE_ORDER_MARK)
    _uris[path] = uri
    is_script = workspace.put(path, text)
    _look_at_disk()
    for listener in on_change if is_script else ():
        listener(path)
