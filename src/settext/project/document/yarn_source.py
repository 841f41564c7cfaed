"""A Yarn story as the source of a catalog.

A story needs no build: play takes each line's translation from the catalog.
"""

import re
import warnings
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from settext.check.comparing.entries import entry_findings
from settext.check.findings import Finding
from settext.check.outcome import Outcome
from settext.core.errors import SetTextError, UsageError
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
    Fit,
    Placeholder,
    given_options,
)
from settext.project.project import Project, translation_setups
from settext.project.story_files import StoryFiles, name_under, with_files_named
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import make_setup
from settext.runtime.prompts import Prompt
from settext.runtime.stub_host import evaluator_for, stand_ins, story_state
from settext.runtime.yarn_passages import passage_of
from settext.script.script import StoryScript
from settext.script.settings import cast_of
from settext.translation.catalog import NAME_PREFIX, Catalog, CatalogFile, Entry, TranslatorNotes
from settext.translation.glossary import markup_name
from settext.translation.pairing import PairedCatalog, Partner, Texts
from settext.translation.story import (
    FREE_MARKUP,
    StoryUnit,
    Translation,
    as_in_table,
    as_letters,
    line_area,
    partners_in,
    source_of,
    story_units,
)
from settext.translation.units import role_area
from settext.yarn import tree
from settext.yarn.line_parser import MARKUP, MarkupError, RawText, Slot, pieces_of
from settext.yarn.machine import Say
from settext.yarn.markup import MarkupWarning, mark_up, speaker_in

_TO_KEEP = re.compile(rf"\\.|({MARKUP})")
_PLAYED = "<the unit>"


class YarnSource(CatalogSource):
    syntax, needs_build = "yarn", False

    def __init__(self, project: Project, path: Path, story: StoryFiles, file: CatalogFile) -> None:
        """Read the whole story that the path is part of, with the files that the catalog names."""
        story, root = with_files_named(story, (each.file for each in file.entries if each.file))
        script, beside_catalog = project.story(story).playable(), project.settings(Path(file.path))
        _, self.shown = translation_setups(
            script, {"rules": "fit", **project.options}, beside_catalog
        )
        self.all_shown = [self.shown]
        self._story, settings = script.story, project.settings(path)
        own = StoryScript(self._story, str(path), settings)
        self.original = make_setup(script=own, rules="fit")
        self._names, self._is_table = tuple(cast_of(settings).names.items()), file.is_table
        self._units = story_units(self._story, not file.is_table, self._names)
        self._name_of = cache(lambda path: name_under(root, Path(path)))
        self.asked = {self._name_of(str(each)) for each in story.asked}
        self.units = [*map(self._catalog_unit, self._units.values())]
        self._translation = lru_cache(maxsize=1)(self._translated)
        self._box_area = cache(lambda bubble: role_area(Role.BOX, self.shown, in_bubble=bubble))
        self._refused: dict[tuple[str, str], bool] = {}

    def _catalog_unit(self, unit: StoryUnit) -> CatalogUnit:
        source, key = unit.line.span.source, source_of(unit, self._is_table)
        text = as_in_table(unit.text) if self._is_table else unit.text
        file = self._name_of(source.path)
        return CatalogUnit(unit.id, text, key, file, source.line, unit.speaker)

    def _translated(self, catalog: Catalog) -> Translation:
        return Translation(self._story, catalog, self.shown.area.language, self._names)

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
        name = unit.speaker or (unit.id.removeprefix(NAME_PREFIX) if unit.is_name else "")
        if not (name or unit.is_option):
            values = [_spelt(value) or text for text, value in _values(unit).items()]
            with suppress(SetTextError):
                name = speaker_in(RawText.of(unit.line), values) or ""
        who = named(name, self.original.script.settings)
        return str(who) if who.notes or not unit.is_name else ""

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
        translation, units = self._translation(catalog), self._units.values()
        return (it for unit in units for it in entry_findings(unit, translation, self.shown))

    def placeholders(self, id: str) -> list[Placeholder]:
        unit = self._units[id]
        values = _values(unit)
        found = dict.fromkeys(
            it for it, _ in _TO_KEEP.findall(unit.text) if it and not unit.is_name
        )
        return [
            Placeholder(it, _meaning(it, values.get(it)), markup_name(it) not in FREE_MARKUP)
            for it in found
        ]

    def findings(self, id: str, catalog: PairedCatalog) -> Iterable[Finding]:
        yield from entry_findings(self._units[id], self._translation(catalog), self.shown)
        yield from self.inconsistencies(catalog, id=id)

    def _refused_words(self, unit: StoryUnit, catalog: PairedCatalog) -> str:
        """Return a translation that play would not take. It is drawn all the same."""
        entry, translation = catalog.entry_at(unit.id), self._translation(catalog)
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
            attempts = unfinished, as_letters(unfinished)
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
        options = given_options(self.shown._replace(script=script))
        options |= {"catalog": catalog, "source_language": self.original.area.language}
        options["functions"] = stand_ins(story)
        return Dialogue(script[_PLAYED], state=story_state(story, state), seed=0, **options)


def _rest_from(line: tree.Line, block: tree.Block) -> tree.Block | None:
    """Return what runs from a line on, without its condition. An option brings its question."""
    free = replace(line, condition=None)
    for at, statement in enumerate(block):
        after = block[at + 1 :]
        if statement is line:
            return (free, *after)
        parts: Sequence[tree.Item | tree.Clause] = ()
        if isinstance(statement, tree.Options | tree.LineGroup):
            parts = statement.items
            for item in (each for each in statement.items if each.line is line):
                if isinstance(statement, tree.LineGroup):
                    return (free, *item.body, *after)
                freed = replace(item, line=free)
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
