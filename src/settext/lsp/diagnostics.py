"""Publishes what `check` finds in the open scripts, and offers their cures as quick fixes."""

import asyncio
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from lsprotocol import types

from settext.check.findings import Finding, Severity
from settext.check.outcome import EACH, gathered
from settext.check.quotes import piece_at
from settext.core.errors import SetTextError
from settext.core.source import Place
from settext.lsp.server import (
    feature,
    on_change,
    path_of,
    range_at,
    range_in,
    row_at,
    server,
    uri_of,
    workspace,
)
from settext.project.document.interface import Document

_PAUSE_SECONDS = 0.003
"""Long enough to read the keys that were typed during the last check, and check only once."""
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.NOTE: types.DiagnosticSeverity.Information,
}
_NAME = re.compile(r"'([^']+)'|(\$\w+)")

_checked: dict[Path, Document] = {}
_waiting: dict[Path, asyncio.TimerHandle] = {}


def _changed(edited: Path | None) -> None:
    """An edit may cause findings in any other open file. The edited one is answered first."""
    if edited is None:
        _checked.clear()
    elif edited not in workspace.texts:
        _checked.pop(edited, None)
    for path in {*workspace.texts, *([edited] if edited else [])}:
        if path in _waiting:
            _waiting[path].cancel()
        pause = _PAUSE_SECONDS * (1 if path == edited else 2)
        _waiting[path] = asyncio.get_running_loop().call_later(pause, _publish, path)


on_change.append(_changed)


def _publish(path: Path) -> None:
    uri, found, version = uri_of(path), [], None
    if path in workspace.texts:
        version = server.workspace.get_text_document(uri).version
        try:
            with workspace.watch.listening():
                found = [_diagnostic(it, _checked[path]) for it in _findings(path)]
        except SetTextError as error:
            found = [_failure(error, path)]
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))


def _findings(path: Path) -> list[Finding]:
    document = workspace.document(path)
    found = document.all_findings(_checked.pop(path, None))
    _checked[path] = document
    return gathered(found)


def _failure(error: SetTextError, path: Path) -> types.Diagnostic:
    """What stops the check may be in another file, such as settext.toml."""
    is_here = error.place and error.place.path == str(path)
    place, message = (error.place, error.cause) if is_here else (None, str(error))
    where = range_at(place or Place(str(path)))
    return types.Diagnostic(where, message, types.DiagnosticSeverity.Error, source="settext")


def _diagnostic(finding: Finding, document: Document) -> types.Diagnostic:
    place, rule = finding.place, finding.rule
    start, end = piece_at(row_at(place), (place.column or 1) - 1, finding.length)
    where = range_at(place, end - start)
    source = document.entries.get(str(place.line_id))
    if source and source.quoted and (offset := source.offset_of(place)) is not None:
        where = range_in(source, *piece_at(source.text, offset, finding.length))
    message = f"{finding.message}\n{finding.advice.removesuffix(EACH)}"
    return types.Diagnostic(where, message, _SEVERITIES[rule.severity], rule.code, source="settext")


@feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    actions: dict[str, types.CodeAction] = {}
    uri, kind = params.text_document.uri, types.CodeActionKind.QuickFix
    for finding in _findings(path) if (path := path_of(uri)) in workspace.texts else ():
        if params.range.start.line <= range_at(finding.place).start.line <= params.range.end.line:
            for title, edit in _cures(finding, _checked[path]):
                action = types.CodeAction(title, kind, [], edit=types.WorkspaceEdit({uri: [edit]}))
                action = actions.setdefault(repr(edit), action)
                action.diagnostics = [
                    *(action.diagnostics or ()),
                    _diagnostic(finding, _checked[path]),
                ]
    return list(actions.values())


def _cures(finding: Finding, document: Document) -> Iterator[tuple[str, types.TextEdit]]:
    place = finding.place
    if (meant := finding.meant) and (slip := _slip(finding, meant)):
        where = range_at(place._replace(column=slip.start() + 1), len(slip[0]))
        yield f"Change '{slip[0]}' to '{meant}'", types.TextEdit(where, meant)
    if finding.rule.code in ("too-wide", "too-tall") and (entry := document.entry_at(place)):
        source = document.entries[entry[0]]
        if fixed := document.fixed(entry[0]):
            where = range_in(source, 0, len(source.text))
            yield "Add the line breaks that it needs", types.TextEdit(where, fixed)


def _slip(finding: Finding, meant: str) -> re.Match[str] | None:
    """Find the name that a finding takes for another. Its place is that of the whole command."""
    names = {quoted or variable for quoted, variable in _NAME.findall(finding.message)} - {meant}
    name = max(names, key=lambda it: SequenceMatcher(None, it, meant).ratio(), default=None)
    pattern = re.compile(rf"(?<![\w$]){re.escape(name)}(?!\w)", re.IGNORECASE) if name else None
    return pattern and pattern.search(row_at(finding.place), (finding.place.column or 1) - 1)
