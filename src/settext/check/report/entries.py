"""One entry of the report: what is wrong at one place, with its text, its source and its box."""

import base64
import io
import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from settext.check.findings import Finding, Rule, Severity
from settext.check.outcome import Outcome
from settext.check.report.names import FileNames, sentence, text
from settext.check.rules.display import MISSING_GLYPH
from settext.check.rules.translation import MISMATCH, OUTDATED, Undone
from settext.core.errors import FileError, UsageError, excerpt
from settext.core.source import Source
from settext.draw.pictures import ImagePainter, draw_view
from settext.draw.theme import Theme
from settext.draw.view import View
from settext.layout.box import Box
from settext.translation.files import is_sheet

Range = tuple[int, int]
"""An empty one marks where something is missing."""

_MARKUP = re.compile(r"\|[^|]{0,2000}\||@[A-Z0-9_]+@|\{[0-9]+\}|\[[^\[\]]{1,200}\]")
_PIECE = re.compile(rf"{_MARKUP.pattern}|\{{[^{{|]{{1,200}}\{{|<<.{{0,200}}?>>|[$#\w]{{1,60}}|.")
_TAG = re.compile(r"((?<!\\)\[/?[A-Za-z]\w*(?:(?: \w+)?=[^\[\]]{0,200}| ?/)?\])")
_PARAMETER = re.compile(r"[^,|]+")
_WORD = re.compile(r"\w+|\S")
_MOST_COMPARED = 400
_MOST_MARKED = 600


def piece_at(line: str, start: int, length: int | None) -> Range:
    """With no length, take the command, marker or word that starts there."""
    if length is None:
        length = len(found[0]) if (found := _PIECE.match(line, start)) else 0
    return min(start, len(line)), min(start + length, len(line))


def markup_lacking(line: str, other: str) -> Iterator[Range]:
    """Yield the commands and values that another text does not have. Line breaks are free."""
    left = Counter(_MARKUP.findall(other))
    for found in _MARKUP.finditer(line):
        left[found[0]] -= 1
        if left[found[0]] < 0 and not found[0].endswith("line|"):
            yield found.span()


def narrowed(ours: str, here: Range, theirs: str, there: Range) -> tuple[list[Range], list[Range]]:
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


def quote_html(line: str, marks: Iterable[Range], reach: int) -> str:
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
    parts.append(_shortened(line, at, len(line), reach * (1 + is_first), 0))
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


MOST_PICTURE_BYTES = 4_500_000
"""With the page's text, and the third that mail adds, this stays under a limit of 10 MB."""

_SCALE = 0.6
_COLORS = 32
_COLORS_OF_A_THEME = 128
_REACH = 70
_REACH_BESIDE_SOURCE = 200
_OF_COMMANDS = frozenset(("unknown-color", "open-effect"))
"""Lesser findings than errors that are about a command."""


class ReportEntry(NamedTuple):
    """Findings of one kind that are about the same text, and the same box."""

    findings: list[Finding]

    @property
    def rule(self) -> Rule:
        return self.findings[0].rule

    @property
    def problems(self) -> int:
        """The letters that one text needs count as one."""
        return 1 if self.rule.code == MISSING_GLYPH.code else len(self.findings)

    @property
    def is_brief(self) -> bool:
        """Whether it is of a kind that comes by the hundred, and gets one row of a list."""
        return bool(self.findings[0].group) and self.rule.code != MISMATCH.code


def entries_of(outcome: Outcome) -> list[ReportEntry]:
    alike: dict[object, list[Finding]] = defaultdict(list)
    for finding in outcome.findings:
        path, line, _, line_id = finding.place
        box = outcome.boxes.get(finding)
        alike[path, line, line_id, finding.rule.code, finding.original, id(box)].append(finding)
    return [ReportEntry(each) for each in alike.values()]


class EntryWriter:
    def __init__(self, outcome: Outcome, names: FileNames) -> None:
        self._outcome, self._excerpts, self._names = outcome, outcome.excerpts, names
        self._painters: dict[str | None, ImagePainter] = {}
        self._picture_bytes = self.pictures_left_out = 0

    def row(self, entry: ReportEntry) -> str:
        first = entry.findings[0]
        if entry.rule.code == MISSING_GLYPH.code:
            letters = dict.fromkeys(each.item for each in entry.findings)
            said = text(", ".join(f"{each} (U+{ord(each):04X})" for each in letters))
        else:
            said = " ".join(map(self._message, entry.findings))
        return f"<li>{self._where(first)} <bdi>{said}</bdi></li>"

    def article(self, entry: ReportEntry) -> str:
        first, rule = entry.findings[0], entry.rule
        messages = dict.fromkeys(map(self._message, entry.findings))
        hints = dict.fromkeys(prose_html(each.hint) for each in entry.findings if each.hint)
        box = self._outcome.boxes.get(first)
        return "".join(
            [
                f'<article><header>{self._where(first)} <a href="#{rule.code}">',
                f"{text(rule.title)}</a></header><div>",
                *(f"<p>{each}</p>" for each in messages),
                self._texts(entry),
                *(f"<p><b>What to do:</b> {each}</p>" for each in hints),
                "</div>",
                self._picture(box, first.place.path) if box else "",
                "</article>",
            ]
        )

    def _picture(self, box: Box, path: str) -> str:
        if self._picture_bytes >= MOST_PICTURE_BYTES:
            self.pictures_left_out += 1
            return ""
        # A common file that only a map leads to has the theme of the files around it.
        themes = self._outcome.themes
        theme = themes.get(path, next(iter(themes.values()), None))
        try:
            image = self._draw(box, theme)
        except UsageError:
            return '<p class="quiet">This box is too large to draw.</p>'
        self._picture_bytes += len(image)
        return image

    def _draw(self, box: Box, theme: str | None) -> str:
        try:
            if theme not in self._painters:
                self._painters[theme] = ImagePainter(Theme.load(theme) if theme else None, _SCALE)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Unknown colours and portraits are findings.
                image = draw_view(View(box), self._painters[theme])
        except FileError as error:
            if not theme:
                raise
            warnings.warn(f"{error}; the report's pictures have no theme", stacklevel=1)
            self._painters[theme] = ImagePainter(None, _SCALE)
            return self._draw(box, theme)
        buffer = io.BytesIO()
        colors = _COLORS_OF_A_THEME if theme else _COLORS
        image.convert("RGB").quantize(colors).save(buffer, "PNG")
        data = base64.b64encode(buffer.getvalue()).decode("ascii")
        return (
            f'<img alt="{text(excerpt(box.text, 300))}" width="{image.width}" '
            f'height="{image.height}" src="data:image/png;base64,{data}">'
        )

    def _message(self, finding: Finding) -> str:
        return prose_html(sentence(self._names.within(finding.message, finding.place.path)))

    def _where(self, finding: Finding) -> str:
        path, line, _, line_id = place = finding.place
        parts = []
        if line and finding.group != Undone.ABSENT:
            noun = "Row" if self._excerpts.is_unit(place) and is_sheet(path) else "Line"
            parts.append(f"<b>{noun} {line}</b>")
        if line_id is not None:
            parts.append(f"id {text(line_id)}")
        return f'<span class="where">{", ".join(parts) or "<b>The whole file</b>"}</span>'

    def _texts(self, entry: ReportEntry) -> str:
        first = entry.findings[0]
        if not first.place.line:
            return ""
        panes = list(self._panes(entry, self._excerpts.line(first.place)))
        if not panes[0][0]:
            return quote_html(*panes[0][1:], _REACH)
        return '<div class="sides">{}</div>'.format(
            "".join(
                f"<div><small>{label}</small>{quote_html(line, marks, _REACH_BESIDE_SOURCE)}</div>"
                for label, line, marks in panes
            )
        )

    def _panes(self, entry: ReportEntry, line: str) -> Iterator[tuple[str, str, list[Range]]]:
        """Yield each text to show, with its label and its marks."""
        first = entry.findings[0]
        marks = [piece_at(line, (it.place.column or 1) - 1, it.length) for it in entry.findings]
        unit, source = self._excerpts.entry(first.place), self._excerpts.original(first.place)
        # A broken command is mended by copying the source's, unless that is the same.
        is_of_command = entry.rule.severity is Severity.ERROR or entry.rule.code in _OF_COMMANDS
        if unit and entry.rule.code == OUTDATED.code:
            now = first.original.text if first.original else ""
            words = ([*_WORD.finditer(each)] for each in (unit.source, now))
            removed, added = _differing(*words) if now else ([], [])
            yield "The source as you got it", unit.source, removed
            if now:
                yield "The source now", now, added
            yield "Translation", line, []
        elif unit and entry.rule.code == MISMATCH.code:
            # What a translation lacks has no place in it, and is told at its start.
            marks = [each for each in marks if each[0]]
            yield "Source", unit.source, [*markup_lacking(unit.source, line)]
            yield "Translation", line, [*marks, *markup_lacking(line, unit.source)]
        elif first.original:
            yield from _beside_source(entry, first.original, line, marks)
        elif is_of_command and source and source.text != line:
            yield f"Source, line {source.line}", source.text, [*markup_lacking(source.text, line)]
            yield "Translation", line, marks
        elif unit and entry.rule.code in _OF_COMMANDS:
            yield "Source", unit.source, [*markup_lacking(unit.source, line)]
            yield "Translation", line, marks
        else:
            yield "", line, marks


def _beside_source(
    entry: ReportEntry, source: Source, line: str, marks: list[Range]
) -> Iterator[tuple[str, str, list[Range]]]:
    ours: list[Range] = []
    theirs: list[Range] = []
    for finding, here in zip(entry.findings, marks, strict=True):
        start = source.offset_of(finding.counterpart.place) if finding.counterpart else None
        if finding.counterpart and start is not None:
            there = piece_at(source.text, start, finding.counterpart.length)
            mine, wanted = narrowed(line, here, source.text, there)
            ours += mine
            theirs += wanted
        else:
            ours.append(here)
    yield f"Source, line {source.line}", source.text, theirs
    is_lost = ours == [(0, 0)] and theirs == [(0, len(source.text))] and line.strip()
    yield "It belongs above this line" if is_lost else "Translation", line, ours
