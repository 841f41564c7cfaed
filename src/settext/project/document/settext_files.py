"""Line files, tables and TOML scripts as a `Document`, and as the source of a catalog.

A line's boxes depend on the lines that lead into it. So to look at one line or unit, only those are
checked or built with it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Self

from settext.bugfables.folders import folder_around
from settext.bugfables.names import menu_format
from settext.bugfables.tables import FIELD_NAMES
from settext.check.checker import read_config
from settext.check.comparing.entries import changed, gone, name_findings
from settext.check.findings import Finding
from settext.check.fix.fixer import Obstacle, fixed_line
from settext.check.outcome import Outcome
from settext.check.recheck import (
    AffectedLines,
    FileCheck,
    LanguageLinks,
    Line,
    comparison_of,
    line_findings,
    shown_lines,
    starts_to_fix,
)
from settext.check.rules.faults import faults_of_markup
from settext.core.errors import MissingLineError, SetTextError, first_few
from settext.core.files import read_text, real_path
from settext.core.matching import MatchItem
from settext.core.source import Place, Source, Span, as_key
from settext.core.state import State
from settext.draw.context import View
from settext.layout.box import Box
from settext.markup.binding import BoundCommand
from settext.markup.commands import binder_for
from settext.markup.setup import Setup
from settext.markup.tokens import CommandToken
from settext.markup.values import FIT_DIALECT, Role
from settext.project.building import File, Progress, names_shown, target_of
from settext.project.context import LineContext, named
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
    RowField,
    SourceRequest,
    given_options,
    nul_objection,
)
from settext.project.link_labels import ways_from
from settext.project.originals import inconsistencies
from settext.project.project import guarding_setup
from settext.project.symbols import Symbol, symbols_in_lines
from settext.project.trial import (
    CODES,
    OVERFLOWS,
    Trial,
    is_inserted_table,
    views_of,
)
from settext.project.words import Words, words_in_markup
from settext.runtime.assignments import state_from, why_inapplicable, why_unread
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import DialogueOptions, make_setup, options_for
from settext.runtime.reading import Reading
from settext.runtime.typist import Bubble
from settext.runtime.wrap import read
from settext.script.editing import file_with, with_strings
from settext.script.links import StateKey, calls_in, line_from_map, link_graph
from settext.script.outline import commands_in, masked
from settext.script.script import Script, ScriptLine
from settext.script.texts import (
    ScriptText,
    field_uses,
    file_key,
    is_settext,
    shown_texts,
    worst_place,
)
from settext.translation.applying import OUT_OF_PARAMETER, wording
from settext.translation.catalog import NAME_PREFIX, Catalog, Entry, TranslatorNotes, is_name_id
from settext.translation.pairing import (
    PairedCatalog,
    Partner,
    Texts,
    file_of,
    files_of,
    paired,
    partners,
)
from settext.translation.units import (
    NAME_AREA,
    Unit,
    file_name,
    placeholders,
    role_area,
    unit_area,
    units_of,
)

_LINE_BREAK = re.compile("[\r\n]")
_NOTHING = PairedCatalog(Catalog([]), {})
_ALIAS = re.compile(r"Another name for `(\w+)`\.")


class SetTextDocument(Document):
    kind, can_compare = "script", True

    def __init__(self, script: Script, scope: DocumentScope, edits: Mapping[str, str] = {}) -> None:
        """The `edits` are in the script already, but for their line breaks."""
        self._script, self.scope, self._edits = script, scope, edits
        self.path, self.settings = script.path, script.settings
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
        names, fields, start = FIELD_NAMES[file_key(self.path)], [], 0
        for index, text in enumerate(self.texts[id].split("@")):
            name = names[index].capitalize() if index < len(names) else ""
            fields.append(RowField(name or f"Field {index + 1}", start, start + len(text)))
            start += len(text) + 1
        return fields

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
        return MatchItem(text, words=text, shape=tuple(commands_in(text)))

    @cached_property
    def _guarding(self) -> Setup:
        return guarding_setup(self.script, self.scope.options)

    @cached_property
    def _scripts(self) -> list[Script]:
        """The scope's files of SetText, with this one among them."""
        others = (each for each in self.scope.documents() if isinstance(each, SetTextDocument))
        return list(({it.path: it.script for it in others} | {self.path: self.script}).values())

    @property
    def checked_under(self) -> str:
        return f"{self._guarding.rules.name} rules"

    def findings(self, id: str) -> Iterator[EntryFinding]:
        source_of = cache(self.scope.original_of)
        found = line_findings(self._guarding, as_key(id), self._scripts, source_of)
        for finding, offset, start in found:
            advised = finding._replace(tool_advice=self._advice(id, finding))
            yield EntryFinding(advised, offset, start and self._link("", start))
        if original := source_of(self.script):
            compare = partial(comparison_of, binder=self._guarding.binder)
            files, codes = [compare(self.script, original)], read_config(self.settings).codes
            for finding in inconsistencies(files, self._guarding, codes, compare):
                if (at := self.script.source(as_key(id)).offset_of(finding.place)) is not None:
                    yield EntryFinding(finding, at)

    def all_findings(self, earlier: Document | None = None) -> list[Finding]:
        before = earlier._check if isinstance(earlier, SetTextDocument) else None
        self._check = self._check or FileCheck(self._guarding, self._scripts, before)
        return self._check.findings

    def _advice(self, id: str, finding: Finding) -> str:
        """An overflow's own advice is to run `fix`, which may be of no use."""
        advice, place = finding.advice, finding.place._replace(line_id=None)
        if finding.rule.code not in ("too-wide", "too-tall"):
            return advice
        fixed, obstacles = self._fix(id)
        why = obstacles.get(place) or obstacles.get(place._replace(column=None))
        why = Obstacle.TOML if self.script.is_toml else why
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
        setup, key, text = self._guarding, as_key(id), self.texts[id]
        is_plain = not (self.script.is_toml or _LINE_BREAK.search(text))
        # The fixer is too slow to run at every key, or from every line of the file.
        if is_plain and (starts := starts_to_fix(setup, key, self._scripts)):
            return fixed_line(setup, int(key), starts)
        return text, {}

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
                label = next((label for label, target in ways if target[1:4] == own[1:4]), "")
                if link := self._link("Goes on here" if label == "Goes on to" else label, line):
                    yield link

    def _link(self, label: str, line: Source) -> EntryLink | None:
        is_by_name = line.path.lower().endswith(".toml") or line.path.startswith("<")
        id = str(line.line_id if is_by_name and line.line_id is not None else line.line - 1)
        document = self._document_at(line.path)
        return EntryLink(label, document, id) if document and id in document.entries else None

    @cached_property
    def symbols(self) -> Sequence[Symbol]:
        return symbols_in_lines(self.script, self._guarding.binder)

    def _syntax_faults(self, id: str) -> Iterator[Place]:
        line = self.entries[id]
        for fault in faults_of_markup(line.text, Span(line), self._guarding):
            if fault.place and not isinstance(fault, MissingLineError) and is_settext(self.script):
                yield fault.place

    def related(self) -> Iterator[Document]:
        """They are its language's folder with any base, or else the loose files of its project."""
        script = self.script
        loose = (
            it for it in self._scripts if not it.folder and it.settings.path == self.settings.path
        )
        for other in script.neighbours() if script.folder else loose:
            yield self if other.path == self.path else SetTextDocument(other, self.scope)

    def counterpart(self, id: str) -> tuple[Document, str, bool] | None:
        if not (original := self.scope.original_of(self.script)):
            return None
        comparison = comparison_of(self.script, original, self._guarding.binder)
        if (key := comparison.id_at(as_key(id))) is None or key not in original:
            return None
        scope = DocumentScope({**self.scope.options, "language": None, "slot": None})
        document = SetTextDocument(_on_base_of(self.script, original), scope)
        return document, str(key), comparison.is_guess(as_key(id))

    def playables(self, id: str, state: Sequence[str]) -> list[Playable]:
        script, options, values = self.script, self.scope.options, state_from(state)

        def reading_of(text: ScriptText) -> Reading:
            line = ScriptLine.of(text.source, script)
            return read(line, values.copy(), 0, text.role, options_for(text, options))

        def start(shown: ScriptText) -> Dialogue:
            text = worst_place(shown, lambda each: reading_of(each).boxes)
            line, chosen = ScriptLine.of(text.source, script), options_for(text, options)
            return Dialogue(line, state=values.copy(), seed=0, role=text.role, **chosen)

        def field_name(text: ScriptText) -> str:
            offset = text.source.column - script.source(as_key(id)).column
            return next((each.name for each in self.fields(id) if offset <= each.end), "")

        texts = shown_texts(script, self.setup.binder, as_key(id))
        return [Playable(field_name(text), partial(start, text)) for text in texts]

    def boxes_in(self, rows: range, setup: Setup) -> Iterator[list[Box]]:
        above = (it for it in self.entries.values() if it.line < rows.stop)
        within = (it for it in above if it.line + it.quoted.count("\n") >= rows.start)
        return shown_lines(setup, list(map(self.script.id_of, within)))

    def require_state(self, state: Sequence[str]) -> None:
        state_from(state)

    def why_inapplicable(self, assignment: str) -> str | None:
        return why_inapplicable(assignment, self.setup.rules)

    def why_unread(self, assignment: str) -> str | None:
        scripts = chain(self._scripts, self.script.neighbours())
        return why_unread(assignment, scripts, self.setup.binder)


def _on_base_of(script: Script, original: Script) -> Script:
    """Lend a mod's base to its source, unless that would put the source in another language."""
    if not script.settings.base or original.settings.base:
        return original
    based = Script.load(original.path, encoding=original.encoding, base=script.settings.base)
    languages = {make_setup(script=each).area.language for each in (original, based)}
    return based if len(languages) == 1 else original


class SetTextSource(CatalogSource):
    syntax, needs_build = "settext", True

    def __init__(
        self,
        named: Iterable[tuple[str, File]],
        options: DialogueOptions,
        copies: Mapping[Path, Path] = {},
    ) -> None:
        """Each file comes after its name in the catalog. A build would also make the `copies`."""
        self._copies = copies
        self._file_names, self._files = dict[str, str](), dict[str, File]()
        for name, file in named:
            path = file.source.script.path
            self._file_names[path], self._files[path] = name, file
        self._all = files = list(self._files.values())
        self._originals = {path: it._replace(shown=it.source) for path, it in self._files.items()}
        self.original, self.shown = files[0].source, files[0].shown
        self.all_shown = [each.shown for each in files]
        self._names = names_shown((each.source for each in files), options)
        units = [unit for _, setup, _ in files for unit in units_of(setup.script, setup.binder)]
        self._units, name_of = {unit.id: unit for unit in units}, self._file_names
        self._context = LineContext([each.source for each in files], units)
        self._speakers = said = {it.id: self._context.speaker(it) for it in units}
        self.units = [
            CatalogUnit(id, text, text, name_of[place.path], place.line or 0)
            for id, text, place in self._names.values()
        ]
        self.units += (
            CatalogUnit(id, it.text, it.text, name_of[it.line.path], it.line.line, said[id][0])
            for id, it in self._units.items()
        )
        self._is_refused = cache(self._has_errors)
        self._role_area = cache(lambda path, role: role_area(role, self._files[path].shown))
        self._trial = lru_cache(maxsize=2)(self._build_around)
        self._around = lru_cache(maxsize=8)(lambda line: self._links.affected_by(line))

    @classmethod
    def as_built(cls, request: SourceRequest, catalog: Catalog) -> "SetTextSource":
        """Open the files that `build` would take, named from their language's folder."""
        source, options, encoding, base = request
        # Nothing is written. The settings are those of a build that goes beside the catalog.
        is_inside = real_path(source) in real_path(Path(catalog.path)).parents
        out = Path(f"{real_path(source) if is_inside else catalog.path}.built{source.suffix}")
        target, named = target_of(source, out, options, catalog, encoding, base), []
        for file in target.files:
            folder = folder_around(path := Path(file.source.script.path))
            root = folder.path if folder else source if os.path.isdir(source) else source.parent
            named.append((Path(os.path.relpath(path, root)).as_posix(), file))
        return cls(named, options, target.copies)

    @cached_property
    def _links(self) -> LanguageLinks:
        return LanguageLinks(each.source for each in self._all)

    def read_ahead(self) -> None:
        _ = self._links

    @cached_property
    def _ids_in(self) -> dict[Line, list[str]]:
        ids = defaultdict(list)
        for unit in self._units.values():
            ids[self._line_of(unit)].append(unit.id)
        return ids

    def paired(self, catalog: Catalog) -> PairedCatalog:
        return paired(
            catalog, [each[:2] for each in self.units], self.original.script, self.original.binder
        )

    def is_faulty(self, id: str, entry: Entry, catalog: PairedCatalog) -> bool:
        return self._is_refused(id, entry.translation)

    def _has_errors(self, id: str, translation: str) -> bool:
        if (unit := self._units.get(id)) is None:
            return "|" in translation
        binder = self._file_of(unit).source.binder
        return translation != unit.text and bool(wording(unit, translation, binder).errors)

    def overflowing(self, ids: Sequence[str], catalog: PairedCatalog) -> set[str]:
        codes = OVERFLOWS.intersection(read_config(self.shown.script.settings).codes)
        if not codes or not (lines := self._lines_of(ids)):
            return set()
        try:
            found = Trial.around(self._files, self._links.affected_by(*lines), catalog).findings()
        except SetTextError:  # That unit's own page says why. The others can still be measured.
            parts = [[id] for id in ids] if len(ids) > 1 else []
            return {id for part in parts for id in self.overflowing(part, catalog)}
        return {str(each.place.line_id) for each in found if each.rule.code in codes} & {*ids}

    def sharing_boxes(self, ids: Sequence[str]) -> list[str]:
        sharers = {each for line in self._lines_of(ids) for each in self._around(line).sharers}
        return [id for line in sharers for id in self._ids_in.get(line, ())]

    def may_show_anywhere(self, id: str) -> bool:
        unit = self._units.get(id)
        return unit is not None and is_inserted_table(self._file_of(unit).source.script)

    def _lines_of(self, ids: Sequence[str]) -> set[Line]:
        return {self._line_of(self._units[id]) for id in ids if id in self._units}

    def partners(self, catalog: Catalog, units: Texts) -> dict[str, Partner]:
        return partners(catalog, units)

    def notes(self, id: str) -> TranslatorNotes:
        if (unit := self._units.get(id)) is None:
            place = self._names[id].place
            who = named(
                id.removeprefix(NAME_PREFIX), self._files[place.path].source.script.settings
            )
            return TranslatorNotes(
                str(who) * bool(who.notes), NAME_AREA, self._file_names[place.path], place.line or 0
            )
        path, line = unit.line.path, unit.place.line or 0
        area = unit_area(unit, partial(self._role_area, path))
        kept = placeholders(unit, self._files[path].source.binder)
        return TranslatorNotes(
            *(self._speakers[id][1], area, self._file_names[path], line, kept),
            before=self._context.before(unit),
            meanings=tuple(it[:2] for it in self.placeholders(id) if it.is_needed) if kept else (),
        )

    def placeholders(self, id: str) -> list[Placeholder]:
        unit = self._units.get(id)
        return list(_placeholders(unit, self._file_of(unit).source, self._context)) if unit else []

    def importable(self) -> list[Setup]:
        return [each.source for each in self._all]

    @cached_property
    def _id_prefixes(self) -> set[str]:
        return {file_name(each.source.script).lower() for each in self._all}

    def is_source_of(self, catalog: PairedCatalog) -> bool:
        return not files_of(catalog).isdisjoint(self._id_prefixes) or catalog.is_related

    def check(
        self, catalog: PairedCatalog, codes: Collection[str], outcome: Outcome, progress: Progress
    ) -> Iterator[Finding]:
        trial = Trial(progress(self._all, "reading"), catalog)
        yield from trial.entry_findings(trial.units)
        outcome.themes[catalog.path] = self.shown.script.settings.theme
        yield from name_findings(self._names.values(), catalog, self.shown)
        for units in (self._units, self._names):
            yield from (it for unit in units.values() for it in changed(unit, catalog))
        # The catalog's other files would have their speakers too.
        is_whole = files_of(catalog) <= self._id_prefixes
        for entry in catalog.unused().values():
            if is_whole if is_name_id(entry.id) else file_of(entry.id) in self._id_prefixes:
                yield gone(entry, catalog)
            elif not is_name_id(entry.id):
                outcome.of_other_files += 1
        if not CODES.isdisjoint(codes):
            yield from trial.check_all(self._copies, outcome, progress)

    def require_state(self, state: Sequence[str]) -> None:
        state_from(state)

    def _build_around(self, id: str, catalog: PairedCatalog | None) -> Trial:
        unit = self._unit_for(id)
        around = self._around(self._line_of(unit)) if unit else AffectedLines([], set())
        if catalog is None:
            return Trial.around(self._originals, around, _NOTHING, fix=False)
        return Trial.around(self._files, around, catalog, unit)

    def findings(self, id: str, catalog: PairedCatalog) -> Iterator[Finding]:
        yield from self.inconsistencies(catalog, id=id)
        if name := self._names.get(id):
            yield from name_findings([name], catalog, self.shown)
            return
        unit, trial = self._units[id], self._trial(id, catalog)
        yield from trial.entry_findings([unit])
        if (entry := catalog.entry_for(unit)) and not trial.errors(unit):
            yield from (each for each in trial.findings() if each.place.line_id == entry.id)

    def views(
        self, id: str, catalog: PairedCatalog | None, state: Sequence[str], fit: Fit
    ) -> list[View]:
        unit, trial = self._unit_for(id), self._trial(id, catalog)
        _, source, shown = self._file_of(unit) if unit else self._all[0]
        like = fit(shown._replace(catalog=self._names_of(catalog)) if catalog else source)
        views = views_of(unit, trial, self._widest(state), like) if unit else []
        if id not in self._names:
            return views
        speaker = as_key(id.removeprefix(NAME_PREFIX))
        view = views[0] if views else View(Box((), like.area))
        box = view.bubbles[0].box if view.bubbles else view.box
        name = like.catalog.names.get(str(speaker)) if like.catalog else None
        look = box.look._replace(
            speaker=speaker, hidden=False, speaker_name=name or self._names[id].text
        )
        box = box._replace(look=look._replace(is_name_translated=True))
        return [view._replace(bubbles=[Bubble(box, 0, None)]) if view.bubbles else View(box)]

    def dialogue(self, id: str, catalog: PairedCatalog, state: Sequence[str]) -> Dialogue:
        line = self._first_line(id)
        path, line_id = line
        trial = Trial.around(self._files, self._links.onwards(line), catalog)
        setup, unit = trial.setup(path), self._units.get(id)
        text = shown_texts(setup.script, setup.binder, line_id)[0]
        if unit and "@" in unit.reserved:
            field = unit.line.text.count("@", 0, unit.extent[0])
            role = unit.role if unit.shown_in.has_text_area else Role.BOX
            source = setup.script.source(line_id)
            fields = source.text.split("@")
            column = source.column + sum(len(each) + 1 for each in fields[:field])
            own = source._replace(text=fields[field], column=column)
            text = unit.shown_in._replace(source=own, role=role)
        options: DialogueOptions = {**given_options(setup), "catalog": self._names_of(catalog)}
        return Dialogue(
            ScriptLine.of(text.source, setup.script),
            state=state_from(state),
            seed=0,
            role=Role.BOX if text.role is Role.CALL else text.role,
            **options_for(text, options),
        )

    def _first_line(self, id: str) -> Line:
        """A line that is only an option, a bubble or an insert plays from one that uses it."""
        unit = self._unit_for(id)
        if unit is None:
            place = self._names[id].place
            assert place.line_id is not None
            return place.path, place.line_id
        line = self._line_of(unit)
        if unit.shown_in.role in (Role.LABEL, Role.BUBBLE, Role.CALL):
            return next((it for it in self._links.before(line) if it[0] in self._files), line)
        return line

    def _unit_for(self, id: str) -> Unit | None:
        """A name shows with the first words that follow it."""
        if (name := self._names.get(id)) is None:
            return self._units[id]
        units = (each for each in self._units.values() if each.line.path == name.place.path)
        later = (each for each in units if each.role is not Role.LABEL)
        return next((each for each in later if each.place[1:3] >= name.place[1:3]), None)

    def _names_of(self, catalog: PairedCatalog) -> Catalog | None:
        if not self._names:
            return None
        return Catalog(each for each in catalog.entries if is_name_id(each.id))

    def _widest(self, assignments: Sequence[str]) -> State:
        """Return the values that `check` measures with, apart from those that are set."""
        settings, state = self.shown.script.settings, state_from(assignments)
        check = dict(settings.check)
        for bank, values in (("vars", state.vars), ("strings", state.strings)):
            check[bank] = {**check.get(bank, {}), **{str(key): it for key, it in values.items()}}
        return read_config(settings._replace(check=check)).worst_case

    def _file_of(self, unit: Unit) -> File:
        return self._files[unit.line.path]

    def _line_of(self, unit: Unit) -> Line:
        return unit.line.path, self._file_of(unit).source.script.id_of(unit.line)


def _stands_for(call: BoundCommand, unit: Unit, setup: Setup, context: LineContext) -> str:
    """Give an inserted line's words, or the commands that may have set a value on the way here."""
    script, action, given = setup.script, call.spec.action, call.arguments
    if action in ("string", "var") and given.get("value") is None:
        commands = context.setters(unit, StateKey(action, given["slot"]))
        return f"It may come from {first_few(commands)}." if commands else ""
    with suppress(SetTextError):
        is_line = action in ("call", "menu")
        if line := script.target(given["line"]) if is_line else line_from_map(call, script):
            words = words_in_markup(line.text).start
            words = menu_format(words, given["option"]) if action == "menu" else words
            return f"It reads “{words}”." if words else ""
    return ""


def _placeholders(unit: Unit, setup: Setup, context: LineContext) -> Iterator[Placeholder]:
    def meaning(text: str) -> str:
        for call, _ in calls_in(text, Span(Source(text)), setup.binder):
            alias = _ALIAS.fullmatch(call.spec.summary)
            summary = (setup.binder.commands[alias[1]] if alias else call.spec).summary
            return f"{summary.replace('`', '')} {_stands_for(call, unit, setup, context)}".rstrip()
        return ""

    kept = placeholders(unit, setup.binder)
    for text, extent in zip(kept, unit.numbered, strict=False):
        command = unit.line.text[slice(*extent)]
        command = command.translate(OUT_OF_PARAMETER) if unit.depth else command
        yield Placeholder(text, f"{command} {meaning(command)}".strip())
    for text in kept[len(unit.numbered) :]:
        yield Placeholder(text, meaning(text) or "The game puts its own words here.")
    with suppress(SetTextError):
        commands = (
            it.text for it in setup.binder.tokenize(unit.text) if isinstance(it, CommandToken)
        )
        for text in (each for each in dict.fromkeys(commands) if each not in kept):
            yield Placeholder(text, meaning(text), is_needed=False)
