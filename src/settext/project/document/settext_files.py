"""A line file, a table or a TOML script as a `Document`.

A line's boxes depend on the lines that lead into it, so only those are checked with it.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import chain, repeat
from pathlib import Path
from typing import Self

from settext.bugfables.tables import FIELD_NAMES
from settext.check.checker import read_config
from settext.check.findings import Finding
from settext.check.fix.fixer import Obstacle, fixed_line
from settext.check.recheck import FileCheck, comparison_of, line_findings, shown_lines
from settext.check.rules.display import MENDED_BY_BREAKS
from settext.check.rules.faults import faults_of_markup
from settext.core.errors import FileError, MissingLineError
from settext.core.files import read_text
from settext.core.matching import MatchItem
from settext.core.source import Place, Source, as_key
from settext.layout.box import Box
from settext.markup.commands import binder_for
from settext.markup.kinds import PROMPT_SOURCES, is_name
from settext.markup.setup import Setup
from settext.markup.tokens import COMMAND
from settext.markup.values import FIT_DIALECT
from settext.project.document.highlighting import pieces_in_line
from settext.project.document.hints import hints_in_line
from settext.project.document.interface import (
    Document,
    DocumentScope,
    EntryFinding,
    EntryLink,
    Outline,
    Playable,
    RowField,
    nul_objection,
)
from settext.project.link_labels import ways_from
from settext.project.originals import inconsistencies
from settext.project.picking import Pick, PickedLines
from settext.project.project import Project
from settext.project.symbols import LINE, Symbol, symbols_in_lines
from settext.project.words import Words, words_in_markup
from settext.runtime.options import make_setup
from settext.script.editing import file_with, with_strings
from settext.script.links import BANKS, link_graph
from settext.script.outline import masked
from settext.script.script import Script
from settext.script.texts import ScriptText, field_uses, file_key, is_settext
from settext.script.toml import named_lines

_LINE_BREAK = re.compile("[\r\n]")
_OWN_LINE = re.compile(r"start$|words\.")
_NO_NAME = re.compile(r"(?i:money|v(ar)?\d+)")
_STATEMENT = re.compile(
    r"[^#=\r\n]*=[ \t]*(\"{3}|'{3})(?:(?!\1|\r?\n(?:[\w.-]+ *=|\[[\w.-]+\]\s))[\s\S])*[^\r\n]*"
    r"|[^\r\n]+"
)
"""A row of TOML, or a string of several rows. One that is not closed ends before the next key."""


class SetTextDocument(Document):
    syntax, entry_kind, can_compare = "settext", LINE, True
    pieces, hints = staticmethod(pieces_in_line), hints_in_line

    def __init__(self, script: Script, scope: DocumentScope, edits: Mapping[str, str] = {}) -> None:
        """The `edits` are in the script already, but for their line breaks."""
        self._script, self.scope, self._edits = script, scope, edits
        self.path, self.settings = script.path, script.settings
        self.renamable_kinds = [*BANKS.values(), *([LINE] if script.is_toml else [])]
        self._check: FileCheck | None = None

    @property
    def script(self) -> Script:
        return self._script

    @property
    def multiline(self) -> bool:
        return self.script.is_toml or not os.path.isfile(self.path)

    @cached_property
    def entries(self) -> Mapping[str, Source]:
        entries = {str(key): self.script.source(key) for key in self.script}
        return entries | {id: entries[id]._replace(text=text) for id, text in self._edits.items()}

    @cached_property
    def _has_fields(self) -> bool:
        return bool(field_uses(self.script))

    def fields(self, id: str) -> list[RowField]:
        if not self._has_fields:
            return []
        names, row = FIELD_NAMES[file_key(self.path)], Source(self.texts[id], column=0)
        labels = chain(map(str.capitalize, names), repeat(""))
        return [
            RowField(name or f"Field {number}", it.column, it.column + len(it.text))
            for number, (it, name) in enumerate(zip(row.fields(), labels, strict=False), 1)
        ]

    def words(self, text: str) -> Words:
        return words_in_markup(text, self._has_fields)

    def within(self, scope: DocumentScope) -> Self:
        return type(self)(self.script, scope, self._edits)

    def text_with(self, edits: Mapping[str, str]) -> str:
        script = self.script
        if script.is_toml:
            changes = {script.source(as_key(id)): text for id, text in edits.items()}
            return with_strings(read_text(self.path, script.encoding), changes)
        # With a space for each line break, the rest can be judged, and no offset moves.
        texts = {**self.texts, **{id: _LINE_BREAK.sub(" ", text) for id, text in edits.items()}}
        return "".join(f"{text}\n" for text in texts.values())

    def as_typed(self, saved: Self, edits: Mapping[str, str]) -> Self:
        return type(self)(self.script, self.scope, edits)

    def bytes_with(self, edits: Mapping[str, str]) -> bytes:
        return file_with(self.script, {as_key(id): text for id, text in edits.items()})

    def objection(self, id: str, text: str) -> str | None:
        if not self.multiline and _LINE_BREAK.search(text):
            cause = "a line break here would shift the id of every later line in the file"
            return f"{cause}; write |line| or |next| instead"
        return None if self.script.is_toml else nul_objection(text)

    def _lasting_ids(self, old: Outline) -> set[str]:
        return {*old, *self.texts} if self.script.is_toml else set()

    def _matcher_item(self, text: str) -> MatchItem:
        text = masked(text, binder_for(FIT_DIALECT))
        return MatchItem(text, words=text, shape=tuple(COMMAND.findall(text)))

    @cached_property
    def _scripts(self) -> list[Script]:
        """The scope's files of SetText, with this one among them."""
        others = (each for each in self.scope.documents() if isinstance(each, SetTextDocument))
        return list(({it.path: it.script for it in others} | {self.path: self.script}).values())

    @property
    def checked_under(self) -> str:
        return f"{self.guarding.rules.name} rules"

    def findings(self, id: str) -> Iterator[EntryFinding]:
        source_of = cache(self.scope.original_of)
        found = line_findings(self.guarding, as_key(id), self._scripts, source_of)
        for finding, offset, start in found:
            advised = finding._replace(tool_advice=self._advice(id, finding))
            yield EntryFinding(advised, offset, start and self._link("", start))
        if original := source_of(self.script):
            compare = partial(comparison_of, binder=self.guarding.binder)
            files, codes = [compare(self.script, original)], read_config(self.settings).codes
            for finding in inconsistencies(files, self.guarding, codes, compare):
                if (at := self.script.source(as_key(id)).offset_of(finding.place)) is not None:
                    yield EntryFinding(finding, at)

    def all_findings(self, earlier: Document | None = None) -> list[Finding]:
        before = earlier._check if isinstance(earlier, SetTextDocument) else None
        self._check = self._check or FileCheck(self.guarding, self._scripts, before)
        return self._check.findings

    def _advice(self, id: str, finding: Finding) -> str:
        """An overflow's own advice is to run `fix`, which may be of no use."""
        advice, place = finding.advice, finding.place._replace(line_id=None)
        if finding.rule.code not in MENDED_BY_BREAKS:
            return advice
        fixed, obstacles = self._fix(id)
        why = obstacles.get(place) or obstacles.get(place._replace(column=None))
        if why in (None, Obstacle.OTHER_FILE):  # Only this line was tried.
            return advice
        if fixed != self.texts[id]:
            return f"{advice} It cannot mend all of this line: {why}."
        return f"'settext fix' adds no break here: {why}."

    def fixed(self, id: str) -> str | None:
        fixed, _ = self._fix(id)
        return fixed if fixed != self.texts[id] else None

    @cached_property
    def _fix(self) -> Callable[[str], tuple[str, dict[Place, str]]]:
        return cache(self._with_breaks)

    def _with_breaks(self, id: str) -> tuple[str, dict[Place, str]]:
        """Return a line with the breaks that it needs, and why none is added elsewhere."""
        if self.script.is_toml or _LINE_BREAK.search(self.texts[id]):
            return self.texts[id], {}
        return fixed_line(self.guarding, int(id), self._scripts)

    def links_from(self, id: str) -> Iterator[EntryLink]:
        ways = ways_from(self.script.source(as_key(id)), self.script, self.setup.binder)
        return filter(None, (self._link(*way) for way in ways))

    def links_to(self, id: str) -> Iterator[EntryLink]:
        own, binder = self.entries[id], self.setup.binder
        by_path = {each.path: each for each in self._scripts}
        for script in self._scripts if self.script.folder else [self.script]:
            before = (link.line for link in link_graph(script, binder).into(own))
            for line in dict.fromkeys(each for each in before if each.path == script.path):
                ways = ways_from(line, script.beside(by_path), binder)
                label = next((label for label, to in ways if to.position == own.position), "")
                if link := self._link("Goes on here" if label == "Goes on to" else label, line):
                    yield link

    def _link(self, label: str, line: Source) -> EntryLink | None:
        if not (document := self._document_at(line.path)):
            return None
        id = str(document.script.id_of(line))
        return EntryLink(label, document, id) if id in document.entries else None

    @cached_property
    def symbols(self) -> Sequence[Symbol]:
        return symbols_in_lines(self.script, self.guarding.binder)

    def spelt_symbols(self, row_at: Callable[[Place], str]) -> Iterator[Symbol]:
        """A TOML line's name is spelt by its key, without that of its table."""
        for it in self.symbols:
            if self.script.is_toml and it.declares(LINE):
                entry, key = self.entries[str(it.place.line_id)], re.escape(it.respelt(it.word))
                row = it.place._replace(line=entry.line)
                found = re.search(rf"({key})[\"']?\s*=\s*$", row_at(row)[: entry.column - 1])
                columns = found.span(1) if found else (0, 0)
                start, end = (row._replace(column=at + 1) for at in columns)
                it = it._replace(place=start, end=end, is_implied=not found)
            yield it

    def _syntax_faults(self, id: str) -> Iterator[Place]:
        line = self.entries[id]
        for fault in faults_of_markup(line, self.guarding):
            if fault.place and not isinstance(fault, MissingLineError) and is_settext(self.script):
                yield fault.place

    def related(self, kind: str = "") -> Iterator[Document]:
        """They are its language's folder with any base, or else the loose files of its project."""
        script = self.script
        # Loose files share their state, but each has its own lines.
        near = [script] if kind == LINE else self._scripts
        loose = (it for it in near if not it.folder and it.settings.path == self.settings.path)
        for other in script.neighbours() if script.folder else loose:
            yield self if other.path == self.path else SetTextDocument(other, self.scope)

    def counterpart(self, id: str) -> tuple[Document, str, bool] | None:
        if not (original := self.scope.original_of(self.script)):
            return None
        comparison = comparison_of(self.script, original, self.guarding.binder)
        if (key := comparison.id_at(as_key(id))) is None or key not in original:
            return None
        scope = DocumentScope({**self.scope.options, "language": None, "slot": None})
        document = SetTextDocument(_on_base_of(self.script, original), scope)
        return document, str(key), comparison.is_guess(as_key(id))

    def why_name_is_fixed(self, symbol: Symbol) -> str | None:
        cause = "settext finds this line, or its voice clips, by this name"
        is_sought = symbol.kind == LINE and (self.settings.voice or _OWN_LINE.match(symbol.word))
        return super().why_name_is_fixed(symbol) or (cause if is_sought else None)

    def is_valid_name(self, word: str, uses: Sequence[Symbol]) -> bool:
        if uses[0].kind == LINE:  # It must be a bare key, and no table's name or form of `prompt`.
            is_bare = re.fullmatch(r"[\w-]+", word.removeprefix(uses[0].table), re.ASCII)
            is_table = any(it.startswith(f"{word}.") for it in self.entries)
            if is_table or word in PROMPT_SOURCES or _OWN_LINE.match(word) or not is_bare:
                return False
        forms = (form for spec in self.setup.binder.commands.values() for form in spec.forms)
        is_keyword = any(word.lower() in each.keywords for form in forms for each in form)
        return is_name(word) and not (is_keyword or _NO_NAME.fullmatch(word))

    def playables(self, id: str, state: Sequence[str]) -> list[Playable]:
        picked = PickedLines(self.script, self.scope.options, Pick(id, state, seed=0))

        def field_name(text: ScriptText) -> str:
            offset = text.source.column - self.entries[id].column
            return next((each.name for each in self.fields(id) if offset <= each.end), "")

        return [Playable(field_name(it), partial(picked.dialogue, it)) for it in picked.texts()]

    def boxes_in(self, rows: range, setup: Setup) -> Iterator[list[Box]]:
        above = (it for it in self.entries.values() if it.line < rows.stop)
        within = (it for it in above if it.line + it.quoted.count("\n") >= rows.start)
        return shown_lines(setup, list(map(self.script.id_of, within)))


def readable_toml(text: str) -> str:
    """Close each open string, and blank what else is faulty. Nothing that stays is moved."""
    table, seen = "", set[tuple[object, ...]]()

    def readable(statement: re.Match[str]) -> str:
        nonlocal table
        for closed in (statement[0] + it for it in ("", '"', "'", '"""', "'''")):
            with suppress(FileError):
                names = named_lines(closed, "")
                table = closed if closed.lstrip().startswith("[") else table
                if not names or (table, *names) not in seen:
                    seen.add((table, *names))
                    return closed
        return re.sub(r"[^\r\n]+", "", statement[0])

    return _STATEMENT.sub(readable, text)


def _on_base_of(script: Script, original: Script) -> Script:
    """Lend a mod's base to its source, unless that would put the source in another language."""
    if not script.settings.base or original.settings.base:
        return original
    project = Project(encoding=original.encoding, base=str(script.settings.base))
    based = project.script(Path(original.path))
    languages = {make_setup(script=each).area.language for each in (original, based)}
    return based if len(languages) == 1 else original
