"""Going to definitions and references, the outline, and renaming, all from `Document.symbols`.

A rename changes every use that a script is known to make, or is refused with the reason.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from settext.core.errors import FileError, excerpt
from settext.core.files import read_text
from settext.core.source import Place
from settext.lsp.server import (
    cursor,
    document,
    feature,
    range_at,
    range_in,
    row_at,
    server,
    uri_of,
    workspace,
)
from settext.project.document.interface import Document
from settext.project.symbols import COMPUTED, LINE, NODE, Symbol, SymbolUse
from settext.script.links import BANKS
from settext.script.settings import Settings


class _At(Protocol):
    text_document: types.TextDocumentIdentifier
    position: types.Position


def _symbol_at(params: _At, *, or_entry: bool = False) -> tuple[Document, Symbol] | None:
    """A line has no name in its text, so `or_entry` lets any place in it stand for it."""
    if not (at := cursor(params.text_document.uri, params.position)):
        return None
    file, here = at.document, at.place[:3]
    named = (it for it in file.spelt_symbols(row_at) if not it.is_implied)
    found = [it for it in named if it.place[:3] <= here <= it.end[:3] != it.place[:3]]
    if not found and or_entry and (entry := file.entry_at(at.place)):
        lines = (it for it in file.symbols if it.declares(file.entry_kind) and it.place == it.end)
        found = [it for it in lines if str(it.place.line_id) == entry[0]]
    return (file, found[-1]) if found else None


def _is_same(one: Symbol, other: Symbol) -> bool:
    return one.kind == other.kind and one.name == other.name


def _uses(file: Document, symbol: Symbol) -> list[Symbol]:
    symbols = (it for each in file.related(symbol.kind) for it in each.spelt_symbols(row_at))
    return list(dict.fromkeys(it for it in symbols if _is_same(it, symbol)))


def _range(symbol: Symbol) -> types.Range:
    return types.Range(range_at(symbol.place).start, range_at(symbol.end).start)


def _locations(symbols: list[Symbol]) -> list[types.Location]:
    once = {it.place: it for it in symbols}.values()
    return [types.Location(uri_of(it.place.path), _range(it)) for it in once]


@feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> list[types.Location]:
    """What is not declared is defined wherever it is set."""
    uses = _uses(*found) if (found := _symbol_at(params)) else []
    declared = [it for it in uses if it.use is SymbolUse.DECLARED]
    return _locations(declared or [it for it in uses if it.use is SymbolUse.SET])


@feature(types.TEXT_DOCUMENT_REFERENCES)
def references(params: types.ReferenceParams) -> list[types.Location]:
    uses = _uses(*found) if (found := _symbol_at(params, or_entry=True)) else []
    is_all = params.context.include_declaration
    return _locations([it for it in uses if is_all or it.use is not SymbolUse.DECLARED])


@feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def highlights(params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
    if not (found := _symbol_at(params)):
        return []
    (file, symbol), kind = found, types.DocumentHighlightKind
    kinds = dict.fromkeys((SymbolUse.DECLARED, SymbolUse.SET), kind.Write)
    same = (it for it in file.spelt_symbols(row_at) if _is_same(it, symbol))
    own = (it for it in same if it.place.path == file.path)
    return [types.DocumentHighlight(_range(it), kinds.get(it.use, kind.Read)) for it in own]


@feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    if not (file := document(params.text_document.uri)):
        return []
    kind = {NODE: types.SymbolKind.Function, LINE: types.SymbolKind.String}[file.entry_kind]
    titles = {it.place.line_id: it for it in file.symbols if it.declares(NODE)}
    items = []
    for id, entry in file.entries.items():
        if entry.text.strip():
            whole = range_in(entry, 0, len(entry.text))
            name = _range(titles[id]) if id in titles else range_at(entry.place())
            start = file.words(entry.text).start
            items.append(types.DocumentSymbol(id.strip() or '""', kind, whole, name, start))
    return items


def _refusal(cause: str, place: Place | None = None) -> JsonRpcException:
    where = f" ({place._replace(path=Path(place.path).name)})" if place else ""
    return JsonRpcException(f"Cannot rename: {cause}{where}.", types.LSPErrorCodes.RequestFailed)


def _renamable(params: _At) -> tuple[Document, Symbol, list[Symbol]]:
    """Return the symbol at the cursor with all its uses, or refuse if there may be more."""
    if not (found := _symbol_at(params)) or found[1].kind not in found[0].renamable_kinds:
        raise _refusal("this is no node, named line, variable or flag")
    file, symbol = found
    if cause := file.why_name_is_fixed(symbol):
        raise _refusal(cause)
    try:
        for path in workspace.project(own := Path(file.path)).files:
            if path.suffix == own.suffix:
                workspace.document(path)
    except FileError as error:
        raise _refusal("a file that may use it cannot be read", error.place) from None
    for other in file.related():
        for place in other.unread(symbol.word):
            raise _refusal("a fault may hide a use of it; mend that first", place)
    uses = _uses(file, symbol)
    for it in (*uses, *_uses(file, symbol._replace(name=COMPUTED))):
        if it.is_implied:
            raise _refusal(f"only play can tell whether this means {symbol.name}", it.place)
    for place in _left_out(file, symbol, uses):
        raise _refusal("a file beside this story uses it too; open them as one project", place)
    return file, symbol, uses


def _left_out(file: Document, symbol: Symbol, uses: list[Symbol]) -> Iterator[Place]:
    """A file that is opened with no folder is read only with those that it needs."""
    own, taken = Path(file.path), {Path(it.path) for it in file.related()}
    for path in sorted({*own.parent.glob(f"*{own.suffix}")} - taken):
        with suppress(FileError):  # It may be no script.
            if symbol.word in read_text(path, file.settings.encoding):
                others = sorted({*_uses(workspace.document(path), symbol)} - {*uses})
                if all(it.use is not SymbolUse.DECLARED for it in others):
                    yield from (it.place for it in others)


@feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.Range:
    return _range(_renamable(params)[1])


@feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit:
    file, old, uses = _renamable(params)
    prefix = old.name.removesuffix(old.word)
    word = old.table + params.new_name.strip().removeprefix(prefix).removeprefix(old.table)
    if not file.is_valid_name(word, uses):
        advice = "use letters, digits and _, with no digit first, and no keyword"
        raise _refusal(f"'{excerpt(word)}' cannot be its name; {advice}")
    new = old._replace(name=prefix + word)
    for it in _uses(file, new) if word != old.word else ():
        if it.kind != NODE or it.use is SymbolUse.DECLARED:
            raise _refusal(f"{new.name} is taken", it.place)
    for setting in sorted(_listing(file.settings, old) - _listing(file.settings, new)):
        cause = f"your game knows {old.name}; add {new.name} to {setting} first"
        raise _refusal(cause, file.settings.place(f"check.{setting}"))

    edits = defaultdict(list)
    for it in uses:
        edits[uri_of(it.place.path)].append(types.TextEdit(_range(it), it.respelt(word)))
    for other in file.related() if old.kind == NODE else ():
        # Catalogs and saves find a line again by its words, but a clip is named after its id.
        for place, tag in other.pinned_ids(old.name) if file.settings.voice else ():
            edits[uri_of(place.path)].append(types.TextEdit(range_at(place), tag))
        for text in other.doubtful_uses(old.name):
            server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, text))
    return types.WorkspaceEdit(dict(edits))


def _listing(settings: Settings, symbol: Symbol) -> set[str]:
    """Return the keys of `[check]` that speak of a name. A Yarn variable may be in any bank."""
    check, word = settings.check, symbol.word
    if symbol.kind == NODE:
        return {"entry_nodes"} if settings.is_entry_node(word) else set()
    banks = [it for it in BANKS if symbol.name.startswith(("$", f"{it}."))]
    names = symbol.name, *(f"{it}.{word}" for it in banks)
    keys = {f"{it}s" for it in banks if word in check.get(f"{it}s", ())}
    return keys | {"host_sets" for it in names if settings.is_set_by_host(it)}
