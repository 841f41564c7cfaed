"""Publishes what `check` finds in the open scripts, and offers their cures as quick fixes."""

import asyncio
import re
import time
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity

from settext.check.findings import Finding, Severity
from settext.check.outcome import gathered
from settext.check.quotes import piece_at
from settext.check.rules.display import MENDED_BY_BREAKS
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
_SLOW_SECONDS, _LULL_SECONDS = 0.04, 0.4
"""A check that is so slow would fall behind the keys, so it waits for a lull in the typing."""
_SEVERITIES = Severity.ERROR, Severity.WARNING, Severity.NOTE  # The protocol counts them from 1.
_QUICK_FIX = types.CodeActionKind.QuickFix
_MEANT = re.compile(r"; did you mean '?(.*?[^.'])'?\?$")
"""It leaves out a name that is cut short."""
_NAME = re.compile(r"'([^']+)'|(\$\w+)")

_checked: dict[Path, Document] = {}
_seconds: dict[Path | None, float] = {}
"""How long each file's last check after an edit took."""
_waiting: dict[Path, asyncio.TimerHandle] = {}


def _changed(edited: Path | None) -> None:
    """An edit may cause findings in any other open file. The edited one is answered first."""
    if edited is None:
        _checked.clear()
    elif edited not in workspace.texts:
        _checked.pop(edited, None)
    lull = _LULL_SECONDS if _seconds.get(edited, 0) > _SLOW_SECONDS else 0
    for path in {*workspace.texts, *([edited] if edited else [])}:
        if path in _waiting:
            _waiting[path].cancel()
        pause = lull + _PAUSE_SECONDS * (1 if path == edited else 2)
        _waiting[path] = asyncio.get_running_loop().call_later(pause, _publish, path)


on_change.append(_changed)


def _publish(path: Path) -> None:
    uri, found, version = uri_of(path), [], None
    if path in workspace.texts:
        version = server.workspace.get_text_document(uri).version
        try:
            with workspace.watch.listening():
                found = [_diagnostic(it, _checked[path]) for it in _findings(path)]
        except SetTextError as error:  # It may be in another file, such as settext.toml.
            here = error.place if error.place and error.place.path == str(path) else None
            where, message = range_at(here or Place(str(path))), error.cause if here else str(error)
            found = [types.Diagnostic(where, message, DiagnosticSeverity.Error, source="settext")]
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))


def _findings(path: Path) -> list[Finding]:
    start, earlier = time.process_time(), _checked.pop(path, None)
    document = workspace.document(path)
    found, _checked[path] = document.all_findings(earlier), document
    if earlier not in (None, document):
        _seconds[path] = time.process_time() - start
    return gathered(found)


def _diagnostic(finding: Finding, document: Document) -> types.Diagnostic:
    place, rule = finding.place, finding.rule
    start, end = piece_at(row_at(place), (place.column or 1) - 1, finding.length)
    where = range_at(place, end - start)
    source = document.entries.get(str(place.line_id))
    if source and source.quoted and (offset := source.offset_of(place)) is not None:
        where = range_in(source, *piece_at(source.text, offset, finding.length))
    message = f"{finding.message}\n{finding.advice}"
    severity = DiagnosticSeverity(_SEVERITIES.index(rule.severity) + 1)
    return types.Diagnostic(where, message, severity, rule.code, source="settext")


@feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_QUICK_FIX]))
def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, rows = params.text_document.uri, params.range
    cured: dict[str, tuple[str, types.TextEdit, list[types.Diagnostic]]] = {}
    for it in _findings(path) if (path := path_of(uri)) in workspace.texts else ():
        if rows.start.line <= range_at(it.place).start.line <= rows.end.line:
            for title, edit in _cures(it, file := _checked[path]):
                cured.setdefault(repr(edit), (title, edit, []))[2].append(_diagnostic(it, file))
    return [
        types.CodeAction(title, _QUICK_FIX, found, edit=types.WorkspaceEdit({uri: [edit]}))
        for title, edit, found in cured.values()
    ]


def _cures(finding: Finding, document: Document) -> Iterator[tuple[str, types.TextEdit]]:
    place = finding.place
    if (offer := _MEANT.search(finding.message)) and (slip := _slip(finding, meant := offer[1])):
        where = range_at(place._replace(column=slip.start() + 1), len(slip[0]))
        yield f"Change '{slip[0]}' to '{meant}'", types.TextEdit(where, meant)
    if finding.rule.code in MENDED_BY_BREAKS and (entry := document.entry_at(place)):
        source = document.entries[entry[0]]
        if fixed := document.fixed(entry[0]):
            where = range_in(source, 0, len(source.text))
            yield "Add the line breaks that it needs", types.TextEdit(where, fixed)


def _slip(finding: Finding, meant: str) -> re.Match[str] | None:
    """Find the name that a finding takes for another. Its place is that of the command or line."""
    names = {quoted or variable for quoted, variable in _NAME.findall(finding.message)} - {meant}
    name = max(names, key=lambda it: SequenceMatcher(None, it, meant).ratio(), default=None)
    pattern = re.compile(rf"(?<![\w$]){re.escape(name)}(?!\w)", re.IGNORECASE) if name else None
    row, start = row_at(finding.place), (finding.place.column or 1) - 1
    found = [*pattern.finditer(row, start)] if pattern else []
    in_tags = [it for it in found if re.search("#(frame|expression|input):$", row[: it.start()])]
    return next(iter(in_tags or found), None)
