"""Completion, help and colours, in the protocol's terms."""

import re
from collections.abc import Iterable

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Icon

from settext.lsp.server import Caret, cursor, document, feature, range_at, range_in, server
from settext.project.document.highlighting import highlights
from settext.project.document.interface import Form, Hint, Hints

_ICONS = {
    **dict.fromkeys(("command", "function"), Icon.Function),
    **dict.fromkeys(("node", "line"), Icon.Reference),
    **dict.fromkeys(("marker", "tag"), Icon.Property),
    "keyword": Icon.Keyword,
    "variable": Icon.Variable,
    "speaker": Icon.Class,
    "enum": Icon.Enum,
    "case": Icon.EnumMember,
}
_COLORS = {
    **{kind: kind for kind in ("keyword", "comment", "string", "number", "variable", "function")},
    "command": "macro",
    "marker": "function",
    "tag": "comment",
    "sign": "operator",
    "case": "enumMember",
    "node": "namespace",
    "speaker": "class",
}
_LEGEND = sorted(set(_COLORS.values()))
_PARAMETER = re.compile(r"[^\s,\[\]|<>()]+")


def _hints(at: Caret | None) -> Hints:
    return at.document.hints(at.document.texts[at.id][: at.offset]) if at and at.id else Hints()


def _markdown(text: str) -> str:
    """Keep code between backticks, and let nothing else in a writer's text be markup."""
    return re.sub(r"(`[^`\n]+`)|[\\`*_~\[\]<>#&]", lambda it: it[1] or f"\\{it[0]}", text)


def _help(hint: Hint, first_form: int = 0) -> str:
    forms = "".join(f"    {' '.join(it.label.split())}\n" for it in hint.forms[first_form:])
    noted = (it for form in hint.forms for it in _parameters(form) if it[1])
    notes = dict.fromkeys(f"- {_markdown(name[0])}: {_markdown(note)}\n" for name, note in noted)
    parts = forms, hint.help and _markdown(hint.help) + "\n", "".join(notes)
    return "\n".join(filter(None, parts))


def _content(markdown: str) -> types.MarkupContent | None:
    return types.MarkupContent(types.MarkupKind.Markdown, markdown) if markdown else None


def _parameters(form: Form) -> Iterable[tuple[re.Match[str], str]]:
    """Return where each stands in the label, with its note."""
    return zip(list(_PARAMETER.finditer(form.label))[1:], form.notes, strict=False)


def _written(at: Caret, typed: str, choices: Iterable[Hint]) -> Hint | None:
    """Return the choice that stands whole around the cursor."""
    text, found = at.document.texts[str(at.id)][at.offset - len(typed) :], []
    for it in choices:
        word, after = text[: len(it.name)], text[len(it.name) :][:1]
        is_spelt = word == it.name or (it.kind == "command" and word.lower() == it.name)
        if is_spelt and len(word) >= len(typed) and not re.fullmatch(r"\w\w", word[-1:] + after):
            found.append(it)
    return max(found, key=lambda it: len(it.name), default=None)


def help_at(at: Caret) -> str | None:
    """Return Markdown about the name at the cursor, or else about the call that it is in."""
    hints = _hints(at)
    hint = _written(at, hints.typed, hints.choices) if at.id else None
    return (hint and _help(hint)) or (hints.call and _help(hints.call)) or None


@feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([*'|,<[#:=$."{/@']))
def _complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    hints = _hints(at := cursor(params.text_document.uri, params.position))
    choices: dict[str, Hint] = {}
    for hint in hints.choices:
        choices.setdefault(hint.name, hint)
    if not (at and at.id and choices):
        return []
    # Other letters after the cursor are the words before which something is being typed.
    start, whole = at.offset - len(hints.typed), _written(at, hints.typed, choices.values())
    end = start + len(whole.name) if whole else at.offset
    replaced = range_in(at.document.entries[at.id], start, end)
    return [
        types.CompletionItem(
            it.name,
            kind=_ICONS.get(it.kind, Icon.Value),
            detail=it.forms[0].label if it.forms else it.help or None,
            documentation=_content(_help(it, first_form=1)) if it.forms else None,
            sort_text=f"{index:05}",
            text_edit=types.TextEdit(replaced, it.name),
        )
        for index, it in enumerate(choices.values())
    ]


@feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions([*",( "], [*"|>)"]))
def _signature(params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    _, _, call, arguments = _hints(cursor(params.text_document.uri, params.position))
    if not call or not call.forms:
        return None
    units, signatures = server.workspace.position_codec.client_num_units, []
    for form in call.forms:
        parameters = []
        for it, note in _parameters(form):
            span = units(form.label[: it.start()]), units(form.label[: it.end()])
            parameters.append(types.ParameterInformation(span, _content(_markdown(note))))
        help, active = _content(_markdown(call.help)), form.slot(len(arguments) - 1)
        signatures.append(types.SignatureInformation(form.label, help, parameters, active))
    best = call.forms.index([*call.forms_for(arguments), call.forms[0]][0])
    return types.SignatureHelp(signatures, best, signatures[best].active_parameter)


@feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(_LEGEND, []))
def _colors(params: types.SemanticTokensParams) -> types.SemanticTokens | None:
    if not (found := document(params.text_document.uri)):
        return None
    ranges = ((range_at(place, length), kind) for place, length, kind in highlights(found))
    data, line, column = list[int](), 0, 0
    for it, kind in sorted(ranges, key=lambda it: it[0].start):
        down, left = it.start.line - line, it.start.character
        color = _LEGEND.index(_COLORS[kind])
        data += down, left if down else left - column, it.end.character - left, color, 0
        line, column = it.start.line, left
    return types.SemanticTokens(data)
