"""Going to definitions and references, the outline, and renaming, all from `Document.symbols`.

A rename changes every use that a script is known to make, or is refused with the reason.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from settext.core.errors import FileError, excerpt
from settext.core.files import read_text
from settext.core.source import Place, as_key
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
from settext.markup.kinds import PROMPT_TABLES, is_name
from settext.project.document.interface import Document
from settext.project.symbols import COMMAND, COMPUTED, LINE, NODE, Symbol, SymbolUse
from settext.script.links import BANKS
from settext.script.settings import Settings
from settext.yarn.scanner import NAME

_OWN_LINE = re.compile(r"start$|words\.")
_NO_NAME = re.compile(r"(?i:money|v(ar)?\d+)")


class _At(Protocol):
    text_document: types.TextDocumentIdentifier
    position: types.Position


def _symbols(file: Document) -> Iterator[Symbol]:
    """A TOML line's name is spelt by its key, without that of its table."""
    for it in file.symbols:
        if file.script.is_toml and it.declares(LINE):
            entry, key = file.entries[str(it.place.line_id)], re.escape(it.word.rpartition(".")[2])
            row = it.place._replace(line=entry.line)
            found = re.search(rf"({key})[\"']?\s*=\s*$", row_at(row)[: entry.column - 1])
            start, end = (at + 1 for at in (found.span(1) if found else (0, 0)))
            it = it._replace(
                place=row._replace(column=start), end=row._replace(column=end), is_implied=not found
            )
        yield it


def _symbol_at(params: _At, *, or_entry: bool = False) -> tuple[Document, Symbol] | None:
    """A line has no name in its text, so `or_entry` lets any place in it stand for it."""
    if not (at := cursor(params.text_document.uri, params.position)):
        return None
    file, here = at.document, at.place[:3]
    named = (it for it in _symbols(file) if not it.is_implied)
    found = [it for it in named if it.place[:3] <= here <= it.end[:3] != it.place[:3]]
    if not found and or_entry and (entry := file.entry_at(at.place)) and not file.has_titles:
        lines = (it for it in file.symbols if it.declares(LINE))
        found = [it for it in lines if str(it.place.line_id) == entry[0]]
    return (file, found[-1]) if found else None


def _is_same(one: Symbol, other: Symbol) -> bool:
    return one.kind == other.kind and one.name == other.name


def _uses(file: Document, symbol: Symbol) -> list[Symbol]:
    # Loose files share their state, but each has its own lines.
    is_own = symbol.kind == LINE and not (file.has_titles or file.script.folder)
    symbols = (it for each in ([file] if is_own else file.related()) for it in _symbols(each))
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
    own = (it for it in _symbols(file) if _is_same(it, symbol) and it.place.path == file.path)
    return [types.DocumentHighlight(_range(it), kinds.get(it.use, kind.Read)) for it in own]


@feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    if not (file := document(params.text_document.uri)):
        return []
    kind = types.SymbolKind.Function if file.has_titles else types.SymbolKind.String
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
    found = _symbol_at(params)
    is_named_line = found and found[1].kind == LINE and found[0].script.is_toml
    if not found or not (is_named_line or found[1].kind in (NODE, *BANKS.values())):
        raise _refusal("this is no node, named line, variable or flag")
    file, symbol = found
    if isinstance(as_key(symbol.word), int) or file.script.folder:
        raise _refusal("only names can change, and none in a game's folder")
    if symbol.kind == LINE and (file.settings.voice or _OWN_LINE.match(symbol.word)):
        raise _refusal("settext finds this line, or its voice clips, by this name")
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
    table = old.word[: old.word.rfind(".") + 1] if old.kind == LINE else ""
    word = table + (key := params.new_name.strip().removeprefix(prefix).removeprefix(table))
    if not _is_valid(word, key, file, uses):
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
        spelt = f"${word}" if _has_sign(it) else word
        text = key if it.use is SymbolUse.DECLARED and table else spelt
        edits[uri_of(it.place.path)].append(types.TextEdit(_range(it), text))
    for other in file.related() if old.kind == NODE else ():
        # Catalogs and saves find a line again by its words, but a clip is named after its id.
        for place, tag in other.pinned_ids(old.name) if file.settings.voice else ():
            edits[uri_of(place.path)].append(types.TextEdit(range_at(place), tag))
        _tell_of_commands(other, old.name)
    return types.WorkspaceEdit(dict(edits))


def _has_sign(symbol: Symbol) -> bool:
    return row_at(symbol.place).startswith("$", (symbol.place.column or 1) - 1)


def _is_valid(word: str, key: str, file: Document, uses: list[Symbol]) -> bool:
    if file.has_titles:  # `#input:` takes fewer names than an expression does.
        is_asked = any(it.kind != NODE and not _has_sign(it) for it in uses)
        return bool(NAME.fullmatch(word)) and (word.isidentifier() or not is_asked)
    if uses[0].kind == LINE:  # It must be a bare key, and no table's name or form of `prompt`.
        taken = {"yesno", "map", *PROMPT_TABLES}
        taken |= {word for it in file.entries if it.startswith(f"{word}.")}
        if word in taken or _OWN_LINE.match(word) or not re.fullmatch(r"[\w-]+", key, re.ASCII):
            return False
    forms = (form for spec in file.setup.binder.commands.values() for form in spec.forms)
    is_keyword = any(word.lower() in each.keywords for form in forms for each in form)
    return is_name(word) and not (is_keyword or _NO_NAME.fullmatch(word))


def _listing(settings: Settings, symbol: Symbol) -> set[str]:
    """Return the keys of `[check]` that speak of a name. A Yarn variable may be in any bank."""
    check, word = settings.check, symbol.word
    if symbol.kind == NODE:
        return {"entry_nodes"} if settings.is_entry_node(word) else set()
    banks = [it for it in BANKS if symbol.name.startswith(("$", f"{it}."))]
    names = symbol.name, *(f"{it}.{word}" for it in banks)
    keys = {f"{it}s" for it in banks if word in check.get(f"{it}s", ())}
    return keys | {"host_sets" for it in names if settings.is_set_by_host(it)}


def _tell_of_commands(file: Document, title: str) -> None:
    """Only the game knows whether a word that it is handed is a title."""
    for it in (each for each in file.symbols if each.kind == COMMAND):
        entry = file.entries[str(it.place.line_id)]
        if title in NAME.findall(entry.text[entry.offset_of(it.end) :].partition(">>")[0]):
            text = f"<<{it.name}>> in {it.place.line_id} still says {title}. Does it mean the node?"
            server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, text))
