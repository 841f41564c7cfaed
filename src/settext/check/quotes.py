"""Quotes a text in the HTML report, beside its source, with marks on what is at fault in each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from html import escape

from settext.check.findings import Finding, Severity
from settext.check.outcome import Excerpts
from settext.check.rules.translation import MISMATCH, OUTDATED
from settext.core.errors import printable
from settext.core.lists import unmatched
from settext.core.source import Source
from settext.markup.commands import LINE_BREAKS
from settext.markup.tokens import command_name

Range = tuple[int, int]
"""An empty one marks where something is missing."""
_Pane = tuple[str, str, list[Range]]
"""A label, a text and its marks."""

_MARKUP = re.compile(r"\|[^|]{0,2000}\||@[A-Z0-9_]+@|\{[0-9]+\}|\[[^\[\]]{1,200}\]")
_PIECE = re.compile(rf"{_MARKUP.pattern}|\{{[^{{|]{{1,200}}\{{|<<.{{0,200}}?>>|[$#\w]{{1,60}}|.")
_TAG = re.compile(r"((?<!\\)\[/?[A-Za-z]\w*(?:(?: \w+)?=[^\[\]]{0,200}| ?/)?\])")
_PARAMETER = re.compile(r"[^,|]+")
_WORD = re.compile(r"\w+|\S")
_MOST_COMPARED = 400
_MOST_MARKED = 600
_REACH = 70
_REACH_BESIDE_SOURCE = 200
_OF_COMMANDS = {
    "open-effect",
    *(f"unknown-{it}" for it in ("color", "icon", "frame", "expression")),
}
"""Lesser findings than errors that are about a command."""


def text(words: object) -> str:
    return escape(printable(str(words)))


def quotes_html(findings: Sequence[Finding], excerpts: Excerpts) -> str:
    """Quote the text that some findings of one kind are about."""
    if not findings[0].place.line:
        return ""
    sides = []
    for label, line, marks in _panes(findings, excerpts):
        if not label:
            return _quote_html(line, marks, _REACH)
        quote = _quote_html(line, marks, _REACH_BESIDE_SOURCE)
        sides.append(f"<div><small>{label}</small>{quote}</div>")
    return f'<div class="sides">{"".join(sides)}</div>'


def _panes(findings: Sequence[Finding], excerpts: Excerpts) -> Iterator[_Pane]:
    first, line = findings[0], excerpts.line(findings[0].place)
    marks = [piece_at(line, (it.place.column or 1) - 1, it.length) for it in findings]
    unit, source = excerpts.entry(first.place), excerpts.original(first.place)
    # A broken command is mended by copying the source's, unless that is the same.
    is_of_command = first.rule.severity is Severity.ERROR or first.rule.code in _OF_COMMANDS
    if unit and first.rule.code == OUTDATED.code:
        now = first.original.text if first.original else ""
        words = ([*_WORD.finditer(each)] for each in (unit.source, now))
        removed, added = _differing(*words) if now else ([], [])
        yield "The source as you got it", unit.source, removed
        if now:
            yield "The source now", now, added
        yield "Translation", line, []
    elif unit and first.rule.code == MISMATCH.code:
        # What a translation lacks has no place in it, and is told at its start.
        marks = [each for each in marks if each[0]]
        yield "Source", unit.source, _markup_lacking(unit.source, line)
        yield "Translation", line, [*marks, *_markup_lacking(line, unit.source)]
    elif first.original:
        yield from _beside_source(findings, first.original, line, marks)
    elif is_of_command and source and source.text != line:
        yield f"Source, line {source.line}", source.text, _markup_lacking(source.text, line)
        yield "Translation", line, marks
    elif unit and first.rule.code in _OF_COMMANDS:
        yield "Source", unit.source, _markup_lacking(unit.source, line)
        yield "Translation", line, marks
    else:
        yield "", line, marks


def _beside_source(
    findings: Sequence[Finding], source: Source, line: str, marks: list[Range]
) -> Iterator[_Pane]:
    ours: list[Range] = []
    theirs: list[Range] = []
    for finding, here in zip(findings, marks, strict=True):
        start = source.offset_of(finding.counterpart.place) if finding.counterpart else None
        if finding.counterpart and start is not None:
            there = piece_at(source.text, start, finding.counterpart.length)
            mine, wanted = _narrowed(line, here, source.text, there)
            ours += mine
            theirs += wanted
        else:
            ours.append(here)
    yield f"Source, line {source.line}", source.text, theirs
    is_lost = ours == [(0, 0)] and theirs == [(0, len(source.text))] and line.strip()
    yield "It belongs above this line" if is_lost else "Translation", line, ours


def piece_at(line: str, start: int, length: int | None) -> Range:
    """With no length, take the command, marker or word that starts there."""
    if length is None:
        length = len(found[0]) if (found := _PIECE.match(line, start)) else 0
    return min(start, len(line)), min(start + length, len(line))


def _markup_lacking(line: str, other: str) -> list[Range]:
    """Return the commands and values that another text does not have. Line breaks are free."""
    found = unmatched(_MARKUP.finditer(line), _MARKUP.finditer(other), lambda markup: markup[0])
    return [each.span() for each in found if command_name(each[0]) not in LINE_BREAKS]


def _narrowed(ours: str, here: Range, theirs: str, there: Range) -> tuple[list[Range], list[Range]]:
    """Of two forms of one command, mark only the parameters that differ. Labels may."""
    sides = [*_PARAMETER.finditer(ours, *here)], [*_PARAMETER.finditer(theirs, *there)]
    is_command = ours.startswith("|", here[0]) and theirs.startswith("|", there[0])
    if is_command and all(sides) and sides[0][0][0] == sides[1][0][0]:
        marks = _differing(*sides)
        if any(marks):
            return marks[0] or [here], marks[1] or [there]
    return [here], [there]


def _differing(*sides: list[re.Match[str]]) -> tuple[list[Range], list[Range]]:
    ours, theirs = (
        ["@" if each[0].startswith("@") else each[0] for each in side[:_MOST_COMPARED]]
        for side in sides
    )
    marks: tuple[list[Range], list[Range]] = [], []
    for tag, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        for marked, found in zip(marks, (sides[0][a:b], sides[1][c:d]), strict=True):
            if tag != "equal" and found:
                marked.append((found[0].start(), found[-1].end()))
    return marks


def _quote_html(line: str, marks: Iterable[Range], reach: int) -> str:
    """Show the marks, and `reach` characters to each side of them."""
    parts, at, is_first = [], 0, True
    direction = _direction(line)
    if direction == "rtl":
        marks = _widened(line, marks)
    for start, end in sorted(set(marks)):
        if end < at or (end == at and start < end):
            continue
        start = max(start, at)
        parts.append(_shortened(line, at, start, 0 if is_first else reach, reach))
        if start == end:
            parts.append('<mark class="gap" title="Something is missing here"></mark>')
        else:
            parts.append(f"<mark>{_shortened(line, start, end, _MOST_MARKED, reach)}</mark>")
        at, is_first = end, False
    parts.append(_shortened(line, at, len(line), 2 * reach if is_first else reach, 0))
    quoted = "".join(parts) if line.strip() else "<i>(empty)</i>"
    return f'<p class="quote" dir="{direction}">{quoted}</p>'


def _direction(line: str) -> str:
    """That of most of the words. A browser would go by the first letter, often a command's."""
    kinds = Counter(map(unicodedata.bidirectional, _MARKUP.sub("", line)))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _widened(line: str, marks: Iterable[Range]) -> Iterator[Range]:
    """Mark whole commands, since the pieces of one would be laid out from right to left."""
    commands = [each.span() for each in _MARKUP.finditer(line)]
    for start, end in marks:
        touched = [each for each in commands if each[0] < end and start < each[1]]
        yield (min(start, touched[0][0]), max(end, touched[-1][1])) if touched else (start, end)


def _shortened(line: str, start: int, end: int, head: int, tail: int) -> str:
    if end - start <= head + tail + 10:
        return _tinted(line, start, end)
    return f"{_tinted(line, start, start + head)}<i>…</i>{_tinted(line, end - tail, end)}"


def prose_html(words: str) -> str:
    return _tinted(words, 0, len(words))


def _tinted(line: str, start: int, end: int) -> str:
    """Set commands apart from words, unless a lost bar keeps us from telling which is which."""
    if line.count("|") % 2:
        return text(line[start:end])
    is_inside = line.count("|", 0, start) % 2
    pieces = line[start:end].split("|")
    parts = []
    for index, piece in enumerate(pieces):
        if (index + is_inside) % 2:
            command = "|" * (index > 0) + piece + "|" * (index < len(pieces) - 1)
            parts.append(f"<code>{text(command)}</code>" * bool(command))
        else:
            for at, part in enumerate(_TAG.split(piece)):
                parts.append(f"<code>{text(part)}</code>" if at % 2 else text(part))
    return "".join(parts)
