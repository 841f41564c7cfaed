"""Line files, tables and TOML scripts as the source of a catalog.

A unit's boxes depend on the lines that lead into it, so only those are built with it.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from settext.bugfables.folders import folder_around
from settext.bugfables.names import menu_format
from settext.check.checker import read_config
from settext.check.comparing.entries import name_findings
from settext.check.findings import Finding
from settext.check.linked import Line, LinkedFiles
from settext.check.outcome import Outcome
from settext.core.errors import SetTextError, first_few
from settext.core.files import real_path
from settext.core.lists import grouped
from settext.core.source import Source, Span, as_key
from settext.core.state import State
from settext.draw.context import View
from settext.layout.box import Box
from settext.markup.binding import BoundCommand
from settext.markup.kinds import OUT_OF_PARAMETER
from settext.markup.setup import Setup
from settext.markup.tokens import CommandToken
from settext.markup.values import Role
from settext.project.building import File, Progress, names_shown, target_of
from settext.project.context import LineContext, named
from settext.project.document.interface import (
    CatalogSource,
    CatalogUnit,
    Fit,
    Placeholder,
    SourceRequest,
    given_options,
)
from settext.project.story_files import root_of_names
from settext.project.trial import (
    CODES,
    OVERFLOWS,
    AffectedLines,
    Trial,
    is_inserted_table,
    views_of,
)
from settext.project.words import words_in_markup
from settext.runtime.assignments import state_from
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import DialogueOptions, options_for
from settext.runtime.typist import Bubble
from settext.script.links import StateKey, calls_in, line_from_map
from settext.script.script import ScriptLine
from settext.script.texts import shown_texts
from settext.translation.applying import wording
from settext.translation.catalog import NAME_PREFIX, Catalog, Entry, TranslatorNotes, is_name_id
from settext.translation.pairing import PairedCatalog, file_of, files_of, paired, partners
from settext.translation.units import (
    NAME_AREA,
    Unit,
    file_name,
    placeholders,
    role_area,
    unit_area,
)

_NOTHING = PairedCatalog(Catalog([]), {})
_ALIAS = re.compile(r"Another name for `(\w+)`\.")


class SetTextSource(CatalogSource):
    syntax, needs_build = "settext", True
    partners = staticmethod(partners)
    _is_whole = False
    """Whether a file that it lacks is gone, and not only elsewhere."""

    def __init__(
        self, files: list[File], options: DialogueOptions, copies: Mapping[Path, Path] = {}
    ) -> None:
        """A file's path is its name in the catalog. A build would also make the `copies`."""
        self._all, self._copies = files, copies
        self._files = {each.source.script.path: each for each in files}
        self._originals = {path: replace(it, shown=it.source) for path, it in self._files.items()}
        self.original, self.shown = files[0].source, files[0].shown
        self.all_shown = [each.shown for each in files]
        self._names = names_shown((each.source for each in files), options)
        units = [unit for file in files for line in file.units.values() for unit in line]
        self._units = {unit.id: unit for unit in units}
        self._file_names = name_of = {at: it.path.as_posix() for at, it in self._files.items()}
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
        self._around = lru_cache(maxsize=8)(lambda line: AffectedLines.by(self._links, line))

    @classmethod
    def as_built(cls, request: SourceRequest, catalog: Catalog) -> "SetTextSource":
        """Open the files that `build` would take, named from their language's folder."""
        source, options, encoding, base = request
        # Nothing is written. The settings are those of a build that goes beside the catalog.
        is_inside = real_path(source) in real_path(Path(catalog.path)).parents
        out = Path(f"{real_path(source) if is_inside else catalog.path}.built{source.suffix}")
        target = target_of(source, out, options, catalog, encoding, base)
        for file in target.files:
            folder = folder_around(path := Path(file.source.script.path))
            root = folder.path if folder else source if os.path.isdir(source) else source.parent
            file.path = Path(os.path.relpath(path, root))
        opened, home = cls(target.files, options, target.copies), real_path(source)
        names, paths = [it.file for it in catalog.entries], [*map(Path, opened._files)]
        root = real_path(folder.path) if folder else root_of_names(names, paths, home)
        is_known = bool(folder) or any(names)  # Some tools drop a catalog's references.
        opened._is_whole = is_known and os.path.isdir(home) and root not in home.parents
        return opened

    @cached_property
    def _links(self) -> LinkedFiles:
        return LinkedFiles.around([each.source for each in self._all])

    def read_ahead(self) -> None:
        self._links.reaching([])  # This reads the links of every file.

    @cached_property
    def _ids_in(self) -> dict[Line, list[str]]:
        return grouped(self._units, lambda id: self._line_of(self._units[id]))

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
            affected = AffectedLines.by(self._links, *lines)
            found = Trial.around(self._files, affected, catalog).findings()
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

    def notes(self, id: str) -> TranslatorNotes:
        if (unit := self._units.get(id)) is None:
            place = self._names[id].place
            settings = self._files[place.path].source.script.settings
            who, file = named(id.removeprefix(NAME_PREFIX), settings), self._file_names[place.path]
            return TranslatorNotes(str(who) if who.notes else "", NAME_AREA, file, place.line or 0)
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
        return catalog.is_related or not files_of(catalog).isdisjoint(self._id_prefixes)

    def outdated(self, catalog: PairedCatalog) -> dict[int, Entry]:
        unused, ours = catalog.unused(), self._id_prefixes
        if self._is_whole or not unused or files_of(catalog) <= ours:
            return unused
        # The catalog's other files would have their speakers too.
        boxes = ((at, it) for at, it in unused.items() if not is_name_id(it.id))
        return {at: it for at, it in boxes if file_of(it.id) in ours}

    def check(
        self, catalog: PairedCatalog, codes: Collection[str], outcome: Outcome, progress: Progress
    ) -> Iterator[Finding]:
        trial = Trial(progress(self._all, "reading"), catalog)
        yield from trial.entry_findings(trial.units)
        outcome.themes[catalog.path] = self.shown.script.settings.theme
        yield from name_findings(self._names.values(), catalog, self.shown)
        unused = catalog.unused()
        others = unused.keys() - self.outdated(catalog).keys()
        outcome.of_other_files += sum(not is_name_id(unused[at].id) for at in others)
        if not CODES.isdisjoint(codes):
            yield from trial.check_all(self._copies, outcome, progress)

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
        if (entry := catalog.entry_at(unit.id)) and not trial.errors(unit):
            yield from (each for each in trial.findings() if each.place.line_id == entry.id)

    def views(
        self, id: str, catalog: PairedCatalog | None, state: Sequence[str], fit: Fit
    ) -> list[View]:
        unit, trial = self._unit_for(id), self._trial(id, catalog)
        file = self._file_of(unit) if unit else self._all[0]
        like = fit(file.shown._replace(catalog=self._names_of(catalog)) if catalog else file.source)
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
        trial = Trial.around(self._files, AffectedLines.onwards(self._links, line), catalog)
        setup, unit = trial.built.setup(path), self._units.get(id)
        text = shown_texts(setup.script, setup.binder, line_id)[0]
        if unit and "@" in unit.reserved:
            field = unit.line.text.count("@", 0, unit.extent[0])
            role = unit.role if unit.shown_in.has_text_area else Role.BOX
            own = setup.script.source(line_id).fields()[field]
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
        if line := given["line"] if action in ("call", "menu") else line_from_map(call):
            words = words_in_markup(script.target(line).text).start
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
