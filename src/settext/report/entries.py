"""One entry of the report: what is wrong at one place, with its text, its source and its box."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from settext.check.findings import Finding, Rule, Severity
from settext.check.outcome import Outcome
from settext.check.rules import missing_glyph
from settext.check.rules.translation import MISMATCH, OUTDATED, Undone
from settext.markup.source import Source
from settext.report.names import Names
from settext.report.pictures import Pictures
from settext.report.quotes import (
    Range,
    changed_words,
    markup_lacking,
    narrowed,
    piece_at,
    prose_html,
    quote_html,
)
from settext.report.words import sentence, text
from settext.translation.catalog import is_sheet

_REACH = 70
_REACH_BESIDE_SOURCE = 200
_OF_COMMANDS = frozenset(("unknown-color", "open-effect"))
"""Lesser findings than errors that are about a command."""


class Entry(NamedTuple):
    """Findings of one kind that are about the same text, and the same box."""

    findings: list[Finding]

    @property
    def rule(self) -> Rule:
        return self.findings[0].rule

    @property
    def problems(self) -> int:
        """The letters that one text needs count as one."""
        return 1 if self.rule.code == missing_glyph.RULE.code else len(self.findings)

    @property
    def is_brief(self) -> bool:
        """Whether it is of a kind that comes by the hundred, and gets one row of a list."""
        return bool(self.findings[0].group) and self.rule.code != MISMATCH.code


def entries_of(findings: Iterable[Finding], outcome: Outcome) -> list[Entry]:
    alike: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        path, line, _, line_id = finding.place
        box = outcome.boxes.get(finding)
        alike[path, line, line_id, finding.rule.code, finding.original, id(box)].append(finding)
    return [Entry(each) for each in alike.values()]


class EntryWriter:
    def __init__(self, outcome: Outcome, names: Names) -> None:
        self._outcome, self._excerpts, self._names = outcome, outcome.excerpts, names
        self.pictures = Pictures(outcome.themes)

    def row(self, entry: Entry) -> str:
        first = entry.findings[0]
        if entry.rule.code == missing_glyph.RULE.code:
            letters = dict.fromkeys(each.item for each in entry.findings)
            said = text(", ".join(f"{each} (U+{ord(each):04X})" for each in letters))
        else:
            said = " ".join(map(self._message, entry.findings))
        return f"<li>{self._where(first)} <bdi>{said}</bdi></li>"

    def article(self, entry: Entry) -> str:
        first, rule = entry.findings[0], entry.rule
        messages = dict.fromkeys(map(self._message, entry.findings))
        hints = dict.fromkeys(prose_html(each.hint) for each in entry.findings if each.hint)
        box = self._outcome.boxes.get(first)
        return "".join(
            [
                f'<article><header>{self._where(first)} <a href="#{rule.code}">',
                f"{text(rule.plain.title)}</a></header><div>",
                *(f"<p>{each}</p>" for each in messages),
                self._texts(entry),
                *(f"<p><b>What to do:</b> {each}</p>" for each in hints),
                "</div>",
                self.pictures.html(box, first.place.path) if box else "",
                "</article>",
            ]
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

    def _texts(self, entry: Entry) -> str:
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

    def _panes(self, entry: Entry, line: str) -> Iterator[tuple[str, str, list[Range]]]:
        """Yield each text to show, with its label and its marks."""
        first = entry.findings[0]
        marks = [piece_at(line, (it.place.column or 1) - 1, it.length) for it in entry.findings]
        unit = self._excerpts.entry(first.place)
        if unit and entry.rule.code == OUTDATED.code:
            now = first.original.text if first.original else ""
            removed, added = changed_words(unit.source, now) if now else ([], [])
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
            yield from _beside_source(entry, line, marks)
        elif source := self._source_to_mend_by(first):
            yield f"Source, line {source.line}", source.text, [*markup_lacking(source.text, line)]
            yield "Translation", line, marks
        elif unit and entry.rule.code in _OF_COMMANDS:
            yield "Source", unit.source, [*markup_lacking(unit.source, line)]
            yield "Translation", line, marks
        else:
            yield "", line, marks

    def _source_to_mend_by(self, finding: Finding) -> Source | None:
        """A broken command is mended by copying the source's, unless that is the same."""
        if finding.rule.severity is not Severity.ERROR and finding.rule.code not in _OF_COMMANDS:
            return None
        source = self._excerpts.original(finding.place)
        return source if source and source.text != self._excerpts.line(finding.place) else None


def _beside_source(
    entry: Entry, line: str, marks: list[Range]
) -> Iterator[tuple[str, str, list[Range]]]:
    source = entry.findings[0].original
    assert source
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
