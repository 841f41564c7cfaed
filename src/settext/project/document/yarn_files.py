"""A Yarn file as a `Document`, and a story as the source of a catalog.

A file's entries are its nodes, and it is always judged and played with its whole story. A story
needs no build: play takes each line's translation from the catalog.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Self

from settext.check.checker import in_reading_order, read_config
from settext.check.comparing.entries import entry_findings, story_findings
from settext.check.findings import Finding
from settext.check.outcome import Outcome
from settext.check.rules.voice import missing_clips
from settext.check.story_checker import check_story
from settext.core.errors import FileError, SetTextError, UsageError, excerpt
from settext.core.files import decode, read_bytes
from settext.core.matching import MatchItem
from settext.core.source import LINE_END, Place, Source, split_rows
from settext.draw.context import View
from settext.layout.box import Box, layout
from settext.layout.passage import Look, Passage
from settext.markup.marks import PromptKind, Question
from settext.markup.setup import Setup
from settext.markup.values import Role
from settext.project.building import Progress
from settext.project.context import StoryContext, named
from settext.project.document.interface import (
    CatalogSource,
    CatalogUnit,
    Document,
    DocumentScope,
    EntryFinding,
    EntryLink,
    Fit,
    Outline,
    Placeholder,
    Playable,
    SourceRequest,
    given_options,
    nul_objection,
)
from settext.project.link_labels import jumps_from
from settext.project.project import Project, translation_setups
from settext.project.story_files import StoryFiles, name_under, with_files_named
from settext.project.symbols import Symbol, symbols_in_story
from settext.project.words import Words, start_of, words_in_node
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import DialogueOptions, make_setup
from settext.runtime.prompts import Prompt
from settext.runtime.stub_host import evaluator_for, stand_ins, story_state, why_unread_in_story
from settext.runtime.yarn_passages import passage_of
from settext.script.editing import encoded_exactly
from settext.script.script import StoryScript
from settext.script.settings import cast_of
from settext.translation.catalog import NAME_PREFIX, Catalog, CatalogFile, Entry, TranslatorNotes
from settext.translation.glossary import UNITY_TAG
from settext.translation.pairing import PairedCatalog, Partner, Texts
from settext.translation.story import (
    StoryUnit,
    Translation,
    as_in_table,
    line_area,
    partners_in,
    source_of,
    story_units,
)
from settext.translation.units import role_area
from settext.yarn import faults, tree
from settext.yarn.line_ids import tag_place
from settext.yarn.line_parser import MarkupError, RawText, Slot, pieces_of
from settext.yarn.machine import Say
from settext.yarn.markup import MarkupWarning, mark_up, speaker_in
from settext.yarn.parser import node_ranges

_KEPT = re.compile(r"\s*(===|<<\s*(declare|enum|case|endenum)\b)")
_END = re.compile(r"^[ \t]*===", re.MULTILINE)
_UNMET = "With this State its when: is false, so play would not choose this node."
_TO_KEEP = re.compile(rf"\\.|(\[[^\[\]]*\]|\{{\d+\}}|{UNITY_TAG})")
_GRAMMAR = re.compile(r"\[\s*(?:plural|ordinal|select|ruby|/ruby|br)\b|(?i:<br\b)")
_SIGNS = re.compile(r"[\[\]{}\\]")
_PLAYED = "<the unit>"
_HIDING = (faults.SYNTAX, faults.LIMIT, faults.REPEATED_TITLE, faults.DECLARATION)
"""The faults for which some of a story is left out."""


class YarnDocument(Document):
    """A node's id is its title, with a number from the second of a node group on."""

    kind, can_compare, has_titles = "yarn", False, True
    checked_under = "Yarn"

    def __init__(
        self, project: Project, path: Path, story: StoryFiles, scope: DocumentScope
    ) -> None:
        self._project, self._story, self.path, self.scope = project, story, str(path), scope
        self.settings = project.loader.settings(story.home)
        self._encoding = project.loader.encoding_under(self.settings)
        self._text = project.story_texts(story)[self.path]
        self._runnable = cache(self._without_faults)

    @cached_property
    def entries(self) -> Mapping[str, Source]:
        return _nodes_in(Source(self._text, self.path))

    @property
    def script(self) -> StoryScript:
        return self._project.story(self._story)

    def words(self, text: str) -> Words:
        return words_in_node(text)

    def summary(self, text: str) -> str:
        return start_of(text.partition("---")[2].removesuffix("==="))

    def within(self, scope: DocumentScope) -> Self:
        return self._divided_into(self.entries, scope)

    def _divided_into(self, nodes: Mapping[str, Source], scope: DocumentScope) -> Self:
        other = type(self)(self._project, Path(self.path), self._story, scope)
        other.entries = nodes
        return other

    def text_with(self, edits: Mapping[str, str]) -> str:
        rows = _rows_in(self._text)
        for id, node in self._rows_of(edits):
            rows[node] = [edits[id]]
        return "\n".join([*rows, ""])

    def _rows_of(self, ids: Iterable[str]) -> Iterator[tuple[str, slice]]:
        """Yield the last node first, so that replacing one does not move the next."""
        for id in sorted(ids, key=lambda id: -self.entries[id].line):
            start = self.entries[id].line - 1
            yield id, slice(start, start + self.texts[id].count("\n") + 1)

    def as_typed(self, saved: Self, edits: Mapping[str, str]) -> Self:
        nodes, shift = {}, 0
        for id, node in saved.entries.items():
            nodes[id] = node._replace(text=edits.get(id, node.text), line=node.line + shift)
            shift += nodes[id].text.count("\n") - node.text.count("\n")
        return self._divided_into(nodes, self.scope)

    def bytes_with(self, edits: Mapping[str, str]) -> bytes:
        data, encoding = read_bytes(self.path), self._encoding
        text = decode(data, self.path, encoding)
        if _rows_in(text) != _rows_in(self._text):
            raise FileError("it changed after it was read; save again", Place(self.path))
        ends = [*LINE_END.findall(text), ""]
        rows = list(zip(_rows_in(text), ends, strict=False))
        for id, node in self._rows_of(edits):
            rows[node] = _with_ends(LINE_END.split(edits[id]), rows[node], ends[0] or "\n")
        return encoded_exactly(data, "".join(map("".join, rows)), self.path, encoding)

    def objection(self, id: str, text: str) -> str | None:
        rows = (row.strip() for row in reversed(LINE_END.split(text)))
        last_row = next((row for row in rows if row and not row.startswith("//")), "===")
        if not last_row.startswith("===") and id != list(self.entries)[-1]:
            return "this node would run into the next one; end it with a line of ==="
        return nul_objection(text)

    def _lasting_ids(self, old: Outline) -> set[str]:
        """A title names a node unless a group shares it, in either version."""
        counts = Counter(map(title_in, old)) | Counter(map(title_in, self.entries))
        return {title for title, count in counts.items() if count == 1}

    def _matcher_item(self, text: str) -> MatchItem:
        headers, _, body = text.partition("\n---")
        return MatchItem(text, words=frozenset(body.split()) - {"==="}, shape=headers)

    def findings(self, id: str) -> Iterator[EntryFinding]:
        for finding in self.all_findings():
            if self._holds(id, finding.place):
                yield EntryFinding(finding, self.entries[id].offset_of(finding.place) or 0)

    def all_findings(self, earlier: Document | None = None) -> list[Finding]:
        script, setup, codes = self.script, self.setup, read_config(self.settings).codes
        found = script.derived(
            repr(self.scope.options),
            lambda: dict.fromkeys([*check_story(script, setup), *missing_clips(setup)]),
        )
        own = (it for it in found if it.place.path == self.path)
        return in_reading_order(it for it in own if it.rule.code in codes)

    def _holds(self, id: str, place: Place) -> bool:
        down = (place.line or 0) - self.entries[id].line
        return place.path == self.path and 0 <= down <= self.texts[id].count("\n")

    def _parsed(self, id: str) -> list[tree.Node]:
        """An entry has no node if it cannot be read, and several if more were typed into it."""
        return [it for it in self.script.story.nodes.values() if self._holds(id, it.span.place)]

    def links_from(self, id: str) -> Iterator[EntryLink]:
        jumps = dict.fromkeys(jump for node in self._parsed(id) for jump in jumps_from(node.body))
        titles = self.script.written.titles
        links = (self._link(label, it) for label, title in jumps for it in titles.get(title, ()))
        return filter(None, links)

    def links_to(self, id: str) -> Iterator[EntryLink]:
        titles = {node.title for node in self._parsed(id)}
        for node in self.script.written.nodes.values():
            label = next((label for label, title in jumps_from(node.body) if title in titles), None)
            if label and (link := self._link(label.replace("on to", "on here"), node)):
                yield link

    def _link(self, label: str, node: tree.Node) -> EntryLink | None:
        """A node's id is not always its title: not in a group, nor while that is being retyped."""
        document = self._document_at(node.span.place.path)
        if not (document and (found := document.entry_at(node.span.place))):
            return None
        id, start = found
        text = document.texts[id]
        if not _END.search(text, 0, start) and title_in(id) == node.title:
            return EntryLink(label, document, id)
        return EntryLink(label, document, id, (node.title, start, _END.split(text[start:])[0]))

    @cached_property
    def symbols(self) -> Sequence[Symbol]:
        return symbols_in_story(self.script, self.path, self.entries)

    def _syntax_faults(self, id: str) -> Iterator[Place]:
        places = (it.place for it in self.script.faults if it.code in _HIDING)
        return (place for place in places if place and self._holds(id, place))

    def pinned_ids(self, title: str) -> Iterator[tuple[Place, str]]:
        nodes = self.script.written.titles.get(title, ())
        for line in tree.statements_of(it for it in nodes if it.source.path == self.path):
            if isinstance(line, tree.Line) and not (line.tagged or line.shadow):
                yield tag_place(line).place, f" #line:{line.id}"

    def related(self) -> Iterator[Document]:
        for path in self._story.files:
            is_own = str(path) == self.path
            yield self if is_own else YarnDocument(self._project, path, self._story, self.scope)

    def playables(self, id: str, state: Sequence[str]) -> list[Playable]:
        def start() -> Dialogue:
            script = self._runnable(id)[0].playable()
            if not (nodes := self._parsed(id)):
                raise UsageError("there is no node here to play")
            options: DialogueOptions = {**self.scope.options, "functions": stand_ins(script.story)}
            values = story_state(script.story, state)
            return Dialogue(script[nodes[0].name], state=values, seed=0, **options)

        return [Playable("", start)]

    def boxes_in(self, rows: range, setup: Setup) -> Iterator[list[Box]]:
        story = self.script.story
        evaluator = evaluator_for(story, ())
        options = tree.option_ids(story)
        for line in tree.statements_of(story.nodes.values()):
            is_here = line.span.source.path == self.path and line.span.place.line in rows
            if is_here and isinstance(line, tree.Line):
                role = Role.LABEL if line.id in options else Role.BOX
                with suppress(SetTextError):  # Its findings name the fault.
                    with warnings.catch_warnings(action="ignore", category=MarkupWarning):
                        said = Say(line, tuple(map(evaluator.value, line.values)))
                        passage = passage_of(said, setup, role)
                    yield layout(passage, setup.area_for(role))

    def remark_on_play(self, id: str, state: Sequence[str]) -> str | None:
        script, emptied = self._runnable(id)
        if emptied:
            names = excerpt(", ".join(emptied))
            return f"Played as if empty, until a fault there is mended: {names}."
        with suppress(SetTextError):  # The findings name a fault in it.
            evaluator = evaluator_for(script.playable().story, state)
            if not all(evaluator.holds(it) for node in self._parsed(id)[:1] for it in node.when):
                return _UNMET
        return None

    def _without_faults(self, id: str) -> tuple[StoryScript, list[str]]:
        """Return the story to play a node in, and the others that were emptied for their faults."""
        errors = (each for each in self.script.faults if each.is_fatal)
        places = [each.place for each in errors if each.place]
        if not places or any(self._holds(id, place) for place in places):
            return self.script, []
        edited, emptied = {}, list[str]()
        for path in dict.fromkeys(place.path for place in places):
            if file := self._document_at(path):
                rows = {place.line for place in places if place.path == path}
                texts = {
                    it: text for it in file.entries if (text := _emptied(file.entries[it], rows))
                }
                edited[Path(path)] = file.text_with(texts)
                emptied += texts
        script = self._project.with_unsaved(edited).story(self._story)
        is_sound = not any(each.is_fatal for each in script.faults)
        return (script, emptied) if is_sound else (self.script, [])

    def require_state(self, state: Sequence[str]) -> None:
        story_state(self.script.story, state)

    def why_unread(self, assignment: str) -> str | None:
        return why_unread_in_story(assignment, self.script)


@lru_cache(maxsize=256)
def _nodes_in(file: Source) -> Mapping[str, Source]:
    rows, nodes, seen = _rows_in(file.text), {}, Counter[str]()
    # A file with no node has an empty one, to be typed in.
    for title, first, last in [*node_ranges(file)] or [("", 1, 1)]:
        seen[title := title or "(no title)"] += 1
        id = title if seen[title] == 1 else f"{title} ({seen[title]})"
        nodes[id] = Source("\n".join(rows[first - 1 : last]), file.path, first, 1, id)
    return nodes


def title_in(id: str) -> str:
    return id.partition(" (")[0]


def _rows_in(text: str) -> list[str]:
    return split_rows(text) or [""]


def _with_ends(new: list[str], old: list[tuple[str, str]], usual: str) -> list[tuple[str, str]]:
    """Give each row that stays its own line end, and the last row that of the old last."""
    ends = [old[0][1] or usual] * len(new)
    for was, now, count in SequenceMatcher(None, [it for it, _ in old], new).get_matching_blocks():
        ends[now : now + count] = [end or usual for _, end in old[was : was + count]]
    return list(zip(new, [*ends[:-1], old[-1][1]], strict=True))


def _emptied(node: Source, faulty_rows: Container[int | None]) -> str | None:
    """Return a node with only its headers and sound declarations, or None if it has no fault."""
    rows = dict(enumerate(node.text.split("\n"), node.line))
    if not any(number in faulty_rows for number in rows):
        return None
    kept, is_in_body = [], "---" not in map(str.strip, rows.values())
    for number, row in rows.items():
        is_sound = _KEPT.match(row) and number not in faulty_rows
        kept.append(row if is_sound or not is_in_body or number == node.line else "")
        # An unsaved edit may hold several nodes.
        is_in_body = not row.lstrip().startswith("===") if is_in_body else row.strip() == "---"
    return "\n".join(kept)


class YarnSource(CatalogSource):
    syntax, needs_build = "yarn", False

    def __init__(
        self, request: SourceRequest, file: CatalogFile, story: StoryFiles | None = None
    ) -> None:
        """Read the whole story that the path is part of, with the files that the catalog names."""
        project = Project((), request.options, request.encoding, request.base)
        names, loader = (each.file for each in file.entries if each.file), project.loader
        story, root = with_files_named(story or project.files_of_story(request.path), names)
        script = story.read(loader).playable()
        options: DialogueOptions = {"rules": "fit", **request.options}
        _, self.shown = translation_setups(script, options, loader.settings(Path(file.path).parent))
        self.all_shown = [self.shown]
        self._story, settings = script.story, loader.settings_at(request.path)
        own = StoryScript(self._story, str(request.path), settings)
        self.original = make_setup(script=own, rules="fit")
        self._names, self._is_table = tuple(cast_of(settings).names.items()), file.is_table
        self._units = story_units(self._story, not file.is_table, self._names)
        self._name_of = cache(lambda path: name_under(root, Path(path)))
        self.asked = {self._name_of(str(each)) for each in story.asked}
        self.units = [*map(self._catalog_unit, self._units.values())]
        self._last: tuple[Catalog, Translation] | None = None
        self._refused: dict[tuple[str, str], bool] = {}

    def _catalog_unit(self, unit: StoryUnit) -> CatalogUnit:
        source, key = unit.line.span.source, source_of(unit, self._is_table)
        text = as_in_table(unit.text) if self._is_table else unit.text
        file = self._name_of(source.path)
        return CatalogUnit(unit.id, text, key, file, source.line, unit.speaker)

    def _translation(self, catalog: Catalog) -> Translation:
        if not self._last or self._last[0] is not catalog:
            language = self.shown.area.language
            self._last = catalog, Translation(self._story, catalog, language, self._names)
        return self._last[1]

    def paired(self, catalog: Catalog) -> PairedCatalog:
        return self._translation(catalog).catalog

    def is_faulty(self, id: str, entry: Entry, catalog: PairedCatalog) -> bool:
        if (key := (id, entry.translation)) not in self._refused:
            self._refused[key] = bool(self._translation(catalog).errors(entry, self._units[id]))
        return self._refused[key]

    def partners(self, catalog: Catalog, units: Texts) -> dict[str, Partner]:
        return partners_in(self._story, catalog, units)

    def notes(self, id: str) -> TranslatorNotes:
        unit = self._units[id]
        line, source = unit.line, unit.line.span.source
        area = line_area(unit, self._story, self._box_area)
        comments = [] if unit.is_name else [*(f"#{tag}" for tag in line.tags), line.comment]
        return TranslatorNotes(
            speaker=self._speaker(unit),
            text_area=area,
            file=self._name_of(source.path),
            line=source.line,
            node=self._story.nodes[line.node].title,
            words=as_in_table(unit.text),
            comment="; ".join(filter(None, comments)),
            before=() if unit.is_name else self._context.before(line, unit.is_option),
            meanings=tuple((it, _meaning(it, value)) for it, value in _values(unit).items()),
        )

    @cached_property
    def _context(self) -> StoryContext:
        return StoryContext(self._story)

    def _speaker(self, unit: StoryUnit) -> str:
        name = unit.speaker or unit.id.removeprefix(NAME_PREFIX) * unit.is_name
        if not (name or unit.is_option):
            values = [_spelt(value) or text for text, value in _values(unit).items()]
            with suppress(SetTextError):
                name = speaker_in(RawText.of(unit.line), values) or ""
        who = named(name, self.original.script.settings)
        return str(who) if who.notes or not unit.is_name else ""

    @cached_property
    def _box_area(self) -> Callable[[bool], str]:
        return cache(lambda in_bubble: role_area(Role.BOX, self.shown, in_bubble=in_bubble))

    def fresh_entries(self) -> list[Entry]:
        return [*map(self._with_values, super().fresh_entries())]

    def _with_values(self, entry: Entry) -> Entry:
        """List a line's values. Bad markup is raised, since none could translate it."""
        unit, notes = self._units[entry.id], entry.for_translator
        if unit.is_name:
            return entry
        slots = (each for each in pieces_of(RawText.of(unit.line)) if isinstance(each, Slot))
        notes = notes._replace(placeholders=tuple(f"{{{slot.number}}}" for slot in slots))
        return entry._replace(for_translator=notes)

    def importable(self) -> list[Setup]:
        raise UsageError("--from takes SetText files or catalogs, and for a story only catalogs")

    def check(
        self, catalog: PairedCatalog, codes: Collection[str], outcome: Outcome, progress: Progress
    ) -> Iterable[Finding]:
        return story_findings(self._translation(catalog), self.shown)

    def placeholders(self, id: str) -> list[Placeholder]:
        unit = self._units[id]
        values = _values(unit)
        found = dict.fromkeys(filter(None, () if unit.is_name else _TO_KEEP.findall(unit.text)))
        return [
            Placeholder(it, _meaning(it, values.get(it)), not _GRAMMAR.match(it)) for it in found
        ]

    def require_state(self, state: Sequence[str]) -> None:
        story_state(self._story, state)

    def findings(self, id: str, catalog: PairedCatalog) -> Iterable[Finding]:
        yield from entry_findings(self._units[id], self._translation(catalog), self.shown)
        yield from self.inconsistencies(catalog, id=id)

    def _refused_words(self, unit: StoryUnit, catalog: PairedCatalog) -> str:
        """Return a translation that play would not take. It is drawn all the same."""
        entry, translation = catalog.entry_for(unit), self._translation(catalog)
        is_refused = entry and not unit.is_name and translation.errors(entry, unit)
        return translation.words(entry, unit) if entry and is_refused else ""

    def views(
        self, id: str, catalog: PairedCatalog | None, state: Sequence[str], fit: Fit
    ) -> list[View]:
        unit = self._units[id]
        setup = fit(self.shown._replace(catalog=catalog) if catalog else self.original)
        unfinished = self._refused_words(unit, catalog) if catalog else ""
        evaluator = evaluator_for(self._story, state)

        def passage(line: tree.Line, role: Role) -> Passage:
            values = tuple(map(evaluator.value, line.values))
            with warnings.catch_warnings(action="ignore", category=MarkupWarning):
                said = passage_of(Say(line, values), setup, role)
            # Markup that cannot be read is drawn as letters, so that the box keeps up with typing.
            attempts = unfinished, _SIGNS.sub(r"\\\g<0>", unfinished)
            for words in attempts if unfinished and line.id == unit.line.id else ():
                with suppress(MarkupError, SetTextError, IndexError):
                    raw, style = RawText(words, line.span.pin()), setup.style_for(role)
                    has_speaker = role is Role.BOX and not unit.speaker
                    typed = mark_up(raw, values, setup.area.language, style, has_speaker)
                    return Passage(typed.text, typed.runs, said.look)
            return said

        if not unit.is_option:
            boxes = layout(passage(unit.line, Role.BOX), setup.area_for(Role.BOX))
            return [View(box) for box in (boxes[:1] if unit.is_name else boxes)]
        first, *rest = self._rest_from(unit.line)
        options = rest[0] if isinstance(first, tree.Line) else first
        assert isinstance(options, tree.Options)
        lines = [each.line for each in options.items]
        question = Question(PromptKind.CHOICE, tuple(passage(it, Role.LABEL) for it in lines))
        box = Box((), setup.area, look=Look(None, hidden=True))
        if isinstance(first, tree.Line):  # It asks the question.
            box = layout(passage(first, Role.BOX), setup.area_for(Role.BOX))[-1]
        prompt = Prompt.of(question, setup.area_for(Role.LABEL))
        return [View(box, (), prompt, [each.id for each in lines].index(unit.line.id))]

    def _rest_from(self, line: tree.Line) -> tree.Block:
        rest = _rest_from(line, self._story.nodes[line.node].body)
        assert rest is not None
        return rest

    def dialogue(self, id: str, catalog: PairedCatalog, state: Sequence[str]) -> Dialogue:
        """Start at the line, whichever branch it is on, as a node of its own."""
        story, line = self._story, self._units[id].line
        node = replace(story.nodes[line.node], title=_PLAYED, name=_PLAYED, when=())
        node = replace(node, body=self._rest_from(line))
        nodes, titles = {**story.nodes, _PLAYED: node}, {**story.titles, _PLAYED: (node,)}
        shown = self.shown.script
        script = StoryScript(replace(story, nodes=nodes, titles=titles), shown.path, shown.settings)
        options: DialogueOptions = {
            **given_options(self.shown),
            "script": script,
            "catalog": catalog,
        }
        options |= {"functions": stand_ins(story), "source_language": self.original.area.language}
        return Dialogue(script[_PLAYED], state=story_state(story, state), seed=0, **options)


def _rest_from(line: tree.Line, block: tree.Block) -> tree.Block | None:
    """Return what runs from a line on, without its condition. An option brings its question."""
    for at, statement in enumerate(block):
        after = block[at + 1 :]
        if statement is line:
            return (replace(line, condition=None), *after)
        parts: Sequence[tree.Item | tree.Clause] = ()
        if isinstance(statement, tree.Options | tree.LineGroup):
            parts = statement.items
            for item in (each for each in statement.items if each.line is line):
                if isinstance(statement, tree.LineGroup):
                    return (replace(line, condition=None), *item.body, *after)
                freed = (
                    replace(item, line=replace(line, condition=None)) if line.condition else item
                )
                items = tuple(freed if each is item else each for each in statement.items)
                question = [each for each in block[:at][-1:] if isinstance(each, tree.Line)]
                return (*question, replace(statement, items=items), *after)
        elif isinstance(statement, tree.If):
            parts = statement.clauses
        for part in parts:
            if (rest := _rest_from(line, part.body)) is not None:
                return (*rest, *after)
    return None


def _values(unit: StoryUnit) -> dict[str, tree.Expression]:
    return {f"{{{at}}}": it for at, it in enumerate(() if unit.is_name else unit.line.values)}


def _spelt(value: tree.Expression | None) -> str:
    if isinstance(value, tree.Variable):
        return f"${value.name}"
    return f"{value.function}()" if isinstance(value, tree.Call) else ""


def _meaning(text: str, value: tree.Expression | None) -> str:
    if name := _spelt(value):
        return f"What {name} gives." if isinstance(value, tree.Call) else f"The value of {name}."
    return "A value that the story works out." if text.startswith("{") else ""
