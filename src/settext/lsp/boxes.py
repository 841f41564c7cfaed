"""Shows where text will break: as marks in the editor's line, and as boxes under the pointer."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from lsprotocol import types

from settext.core.errors import SetTextError, printable
from settext.core.source import Place, Span
from settext.draw.pictures import ImagePainter
from settext.layout.box import Box
from settext.lsp.completion import help_at
from settext.lsp.server import cursor, document, feature, on_change, range_at, server
from settext.markup.setup import Setup
from settext.project.document.interface import Document, fitted
from settext.project.project import heading
from settext.project.words import readable

_LINE_MARK, _BOX_MARK = "↵", "▼"
_painter = lru_cache(maxsize=4)(ImagePainter.load)


def _changed(edited: object) -> None:
    """An editor asks again after a key, but knows nothing of a new theme or width."""
    if edited is None:
        _painter.cache_clear()
        can = server.client_capabilities.workspace
        if can and can.inlay_hint and can.inlay_hint.refresh_support:
            server.workspace_inlay_hint_refresh(None)


on_change.append(_changed)


def _setup(script: Document) -> Setup:
    """The marks go by the same rules as the findings."""
    return fitted(script.guarding, _painter(script.settings.theme))


@feature(types.TEXT_DOCUMENT_INLAY_HINT)
def break_marks(params: types.InlayHintParams) -> list[types.InlayHint]:
    if not (script := document(params.text_document.uri)):
        return []
    rows = range(params.range.start.line + 1, params.range.end.line + 2)
    marks, seen = dict[Place, str](), defaultdict[object, set[int]](set)
    for boxes in script.boxes_in(rows, _setup(script)):
        # Where several ways lead into the same words, only the first one's breaks are marked.
        for span, mark in _breaks(boxes):
            if span.start not in seen[span.source.position]:
                marks[Place(*span.place[:3])] = mark
        for text, _, span, *_ in (run for box in boxes for it in box.lines for run in it.runs):
            seen[span.source.position].update(range(span.start, span.shifted(len(text)).start))
    shown = sorted(it for it in marks if it.path == script.path and it.line in rows)
    return [types.InlayHint(range_at(it).start, marks[it]) for it in shown]


def _breaks(boxes: list[Box]) -> Iterator[tuple[Span, str]]:
    """Yield the first letter of each line that the rules begin. The writer's own breaks show."""
    lines = [(line, box) for box in boxes for line in box.lines]
    for (above, box_above), (line, box) in pairwise(lines):
        is_written = "\n" in line.passage.content[above.start : line.start]
        if line.text and (box is not box_above or not is_written):
            first = next(line.passage.runs_between(line.start, line.end))
            yield first.span, _LINE_MARK if box is box_above else _BOX_MARK


@feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    if not (at := cursor(params.text_document.uri, params.position)):
        return None
    parts = [text] if (text := help_at(at)) else []
    if row := at.place.line:
        with suppress(SetTextError):  # The help needs no theme or font.
            passages = at.document.boxes_in(range(row, row + 1), setup := _setup(at.document))
            if boxes := [box for each in passages for box in each if not box.is_empty]:
                parts.append(f"{_markdown(boxes)}\n\n{heading(setup)}")
    content = types.MarkupContent(types.MarkupKind.Markdown, "\n\n---\n\n".join(parts))
    return types.Hover(content) if parts else None


def _markdown(boxes: list[Box]) -> str:
    """Editors leave no gap between fences, so there is one, longer than any in the text."""
    rows = []
    for box in boxes:
        rows += ["", f"{box.look.speaker_name}:"] if box.look.speaker_name else [""]
        for line in box.lines:
            wide = "  ← too wide" if box.excess_width(line) else ""
            tall = "  ← below the box" if box.excess_height(line) else ""
            rows.append(f"│ {line.text}{wide}{tall}")
    text = printable(readable("\n".join(rows[1:])))
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}text\n{text}\n{fence}"
