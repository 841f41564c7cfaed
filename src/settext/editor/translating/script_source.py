"""Line files, game folders and TOML scripts as the source of a catalogue."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from settext.bugfables.folders import folder_around
from settext.check.comparing.built import OVERFLOWS
from settext.check.comparing.entries import name_findings, unit_findings
from settext.check.config import read_config
from settext.check.findings import Finding
from settext.check.recheck import Leads, Line, Surroundings
from settext.check.survey import Shown
from settext.core.errors import SetTextError
from settext.core.source import Source, Span, as_key
from settext.draw.view import View
from settext.editor.translating.source import (
    Fit,
    Item,
    Opening,
    Placeholder,
    Told,
    Tried,
    UnitSource,
    given_options,
)
from settext.layout.box import Box
from settext.layout.passage import Look
from settext.markup.interpreter import begin
from settext.markup.tokens import Command
from settext.markup.values import Role
from settext.runtime.bubbles_and_prompts import Bubble, Prompt
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import Options, options_for
from settext.runtime.reading import read_through
from settext.runtime.setup import Setup
from settext.runtime.state import Pending, State
from settext.runtime.stub_host import state_from
from settext.runtime.waits import PromptKind
from settext.script.links import calls_in
from settext.script.script import ScriptLine
from settext.script.texts import shown_texts
from settext.translation.applying import TranslatedLine
from settext.translation.build.builder import unit_extents
from settext.translation.build.notes import label_room, placeholders, room_for
from settext.translation.build.target import File, names_shown, trial_target
from settext.translation.build.trial import Trial, is_inserted_table
from settext.translation.catalog import NAME_PREFIX, Catalog, Entry, is_name_id
from settext.translation.errors import wording
from settext.translation.pairing import PairedCatalog, Partner, Texts, paired, partners
from settext.translation.units import NAME_AREA, Part, Unit, part_of, units_of

_OUT_OF_PARAMETER = str.maketrans("{}", "|,")


def views_of(unit: Unit, trial: Trial, state: State, like: Setup) -> list[View]:
    """Of the ways to a unit, take one on which it overflows, or else the first."""
    found = [
        (offsets, shown, main)
        for shown, main in _with_main_boxes(trial.shown(unit, state, like))
        if shown.pages and (offsets := trial.offsets_in(shown.pages[0], unit))
    ]
    found.sort(key=lambda each: not each[1].pages[0].overflows)
    chosen: dict[int, list[View]] = {}
    covered: set[int] = set()
    for offsets, shown, main in found:
        if covered.isdisjoint(offsets):
            covered |= offsets
            chosen[min(offsets)] = [_view(box, shown.role, main, like) for box in shown.pages]
    return [view for at in sorted(chosen) for view in chosen[at]] or _alone(
        unit, trial, state, like
    )


def _with_main_boxes(boxes: Iterable[Shown]) -> Iterator[tuple[Shown, list[Shown]]]:
    """Give each option the others of its prompt, and last the box that asks."""
    waiting: list[Shown] = []
    for shown in boxes:
        if shown.reading is None and shown.role is Role.LABEL:
            waiting.append(shown)
            continue
        theirs = [each for each in waiting if any(each.pages[0] is it for it in shown.beside)]
        for each in waiting:
            yield each, [*theirs, shown] if any(each is it for it in theirs) else []
        waiting = []
        yield shown, []
    yield from ((each, []) for each in waiting)


def _view(box: Box, role: Role, prompt: list[Shown], like: Setup) -> View:
    nothing = Box((), like.area, look=Look(None, hidden=True))
    if role is Role.BUBBLE:
        return View(nothing, [Bubble(box, 0, None)])
    if role is not Role.LABEL:
        return View(box)
    labels = [each.pages[0] for each in prompt[:-1]] or [box]
    selected = next(at for at, each in enumerate(labels) if each is box)
    asking = prompt[-1].pages[-1] if prompt and prompt[-1].pages else nothing
    return View(asking, (), Prompt(PromptKind.CHOICE, tuple(labels)), selected)


def _alone(unit: Unit, trial: Trial, state: State, like: Setup) -> list[View]:
    """Show words that no walk comes to: those of unknown room, a caption, or those after an end."""
    file = trial.files[unit.line.path]
    applied = file.applied[file.source.script.id_of(unit.line)]
    extent = unit_extents(applied).get(unit.id)
    text = applied.text[slice(*extent)] if extent else unit.line.text[slice(*unit.extent)]
    text = text.translate(_OUT_OF_PARAMETER) if unit.depth else _style_before(unit, like) + text
    has_role = unit.role is not Role.CALL and (unit.depth or unit.shown_in.has_room)
    role = unit.role if has_role else Role.BOX
    setup = file.shown._replace(area=like.area, script=file.shown.script.trusting())
    placing = setup.placing(role)
    stage = begin(Source(text), setup, placing, Pending(state), 0)
    return [_view(box, role, [], like) for box in read_through(stage, placing.area).boxes]


def _style_before(unit: Unit, setup: Setup) -> str:
    """Return the style commands of a unit's page that stand before it."""
    before = unit.line.text[unit.shown_in.source.column - unit.line.column : unit.extent[0]]
    for page_end in {"{", "}"} & set(unit.reserved):
        before = before.rpartition(page_end)[2]
    styles = []
    with suppress(SetTextError):
        for token in setup.binder.tokenize(before):
            if isinstance(token, Command) and "line" not in token.name:
                styles += [token.text] * (part_of(setup.binder.bind(token)) is Part.STYLE)
    return "".join(styles)


_NOTHING = PairedCatalog(Catalog([]), {})
_ALIAS = re.compile(r"Another name for `(\w+)`\.")


class ScriptSource(UnitSource):
    needs_build = True

    def __init__(self, opening: Opening, catalog: Catalog) -> None:
        _, source, options, encoding, base = opening
        files = trial_target(source, catalog, options, encoding, base).files
        self._files = {each.source.script.path: each for each in files}
        self._originals = {path: it._replace(shown=it.source) for path, it in self._files.items()}
        self.original, self.shown = files[0].source, files[0].shown
        self._names = names_shown((each.source for each in files), options)
        self._units = {
            unit.id: unit for _, setup, _ in files for unit in units_of(setup.script, setup.binder)
        }
        name_of = cache(lambda path: _file_name(Path(path), source))
        self.items = [
            Item(name_id, text, text, name_of(place.path), place.line or 0)
            for name_id, text, place in self._names.values()
        ]
        self.items += (
            Item(it.id, it.text, it.text, name_of(it.line.path), it.line.line, it.speaker)
            for it in self._units.values()
        )
        self._ids_in: dict[Line, list[str]] = defaultdict(list)
        for unit in self._units.values():
            self._ids_in[self._line_of(unit)].append(unit.id)
        self._is_refused = cache(self._has_slips)
        self._leads = Leads(each.source for each in files)
        self._around = lru_cache(maxsize=8)(self._leads.surroundings)

    def paired(self, catalog: Catalog) -> PairedCatalog:
        return paired(
            catalog, [each[:2] for each in self.items], self.original.script, self.original.binder
        )

    def is_faulty(self, item: Item, entry: Entry, catalog: PairedCatalog) -> bool:
        return self._is_refused(item.id, entry.translation)

    def _has_slips(self, item_id: str, translation: str) -> bool:
        if (unit := self._units.get(item_id)) is None:
            return "|" in translation
        binder = self._file_of(unit).source.binder
        return translation != unit.text and bool(wording(unit, translation, binder).errors)

    def overflowing(self, ids: Sequence[str], catalog: PairedCatalog) -> set[str]:
        codes = OVERFLOWS.intersection(read_config(self.shown.script.settings).codes)
        if not codes or not (lines := self._lines_of(ids)):
            return set()
        try:
            found = Trial(self._files, self._leads.surroundings(*lines), catalog).findings()
        except SetTextError:  # That unit's own page says why. The others can still be measured.
            parts = [[id] for id in ids] if len(ids) > 1 else []
            return {id for part in parts for id in self.overflowing(part, catalog)}
        return {str(each.place.line_id) for each in found if each.rule.code in codes} & {*ids}

    def sharing_boxes(self, ids: Sequence[str]) -> list[str]:
        sharers = {each for line in self._lines_of(ids) for each in self._around(line).sharers}
        return [id for line in sharers for id in self._ids_in.get(line, ())]

    def may_show_anywhere(self, item_id: str) -> bool:
        unit = self._units.get(item_id)
        return unit is not None and is_inserted_table(self._file_of(unit).source.script)

    def _lines_of(self, ids: Sequence[str]) -> set[Line]:
        return {self._line_of(self._units[id]) for id in ids if id in self._units}

    def _partners(self, catalog: Catalog, units: Texts) -> dict[str, Partner]:
        return partners(catalog, units)

    def told(self, item: Item) -> Told:
        if (unit := self._units.get(item.id)) is None:
            return Told(NAME_AREA, [])
        _, source, shown = self._file_of(unit)
        room = label_room(unit) if unit.role is Role.LABEL else room_for(unit.role, shown)
        return Told(room, list(_placeholders(unit, source)))

    def require_state(self, state: Sequence[str]) -> None:
        state_from(state)

    def source_views(self, item: Item, state: Sequence[str], fit: Fit) -> list[View]:
        unit = self._unit_for(item)
        trial = Trial(self._originals, self._around_unit(unit), _NOTHING, fix=False)
        setup = self._file_of(unit).source if unit else self.original
        return self._views(item, unit, trial, state, fit(setup))

    def tried(self, item: Item, catalog: PairedCatalog, state: Sequence[str]) -> Tried:
        unit = self._unit_for(item)
        trial = Trial(self._files, self._around_unit(unit), catalog, unit)
        shown = self._file_of(unit).shown if unit else self.shown
        shown = shown._replace(catalog=self._names_of(catalog))
        codes = read_config(self.shown.script.settings).codes
        found = [each for each in self._findings(item, trial, catalog) if each.rule.code in codes]
        return Tried(lambda fit: self._views(item, unit, trial, state, fit(shown)), found)

    def _around_unit(self, unit: Unit | None) -> Surroundings:
        return self._around(self._line_of(unit)) if unit else Surroundings([], set())

    def _findings(self, item: Item, trial: Trial, catalog: PairedCatalog) -> Iterator[Finding]:
        if name := self._names.get(item.id):
            yield from name_findings([name], catalog, self.shown)
            return
        unit = self._units[item.id]
        path, line_id = self._line_of(unit)
        applied, entry = trial.files[path].applied[line_id], catalog.entry_for(unit)
        yield from unit_findings(
            TranslatedLine(line_id, [unit], applied), catalog, self._files[path].shown
        )
        if entry and unit.id not in applied.errors:
            yield from (each for each in trial.findings() if each.place.line_id == entry.id)

    def _views(
        self, item: Item, unit: Unit | None, trial: Trial, state: Sequence[str], like: Setup
    ) -> list[View]:
        views = views_of(unit, trial, self._widest(state), like) if unit else []
        if item.id not in self._names:
            return views
        speaker = as_key(item.id.removeprefix(NAME_PREFIX))
        view = views[0] if views else View(Box((), like.area))
        box = view.bubbles[0].box if view.bubbles else view.box
        name = like.catalog.names.get(str(speaker)) if like.catalog else None
        look = box.look._replace(speaker=speaker, hidden=False, speaker_name=name or item.text)
        box = box._replace(look=look._replace(is_name_translated=True))
        return [view._replace(bubbles=[Bubble(box, 0, None)]) if view.bubbles else View(box)]

    def dialogue(self, item: Item, catalog: PairedCatalog, state: Sequence[str]) -> Dialogue:
        line = self._first_line(item)
        path, line_id = line
        trial = Trial(self._files, self._leads.onwards(line), catalog)
        setup, unit = trial.files[path].shown, self._units.get(item.id)
        texts = shown_texts(setup.script, setup.binder, line_id)
        text = texts[0]
        if unit and "@" in unit.reserved:
            field = unit.line.text.count("@", 0, unit.extent[0])
            role = unit.role if unit.shown_in.has_room else Role.BOX
            source = setup.script.source(line_id)
            fields = source.text.split("@")
            column = source.column + sum(len(each) + 1 for each in fields[:field])
            own = source._replace(text=fields[field], column=column)
            text = unit.shown_in._replace(source=own, role=role)
        options: Options = {**given_options(setup), "catalog": self._names_of(catalog)}
        return Dialogue(
            ScriptLine.of(text.source, setup.script),
            state=state_from(state),
            seed=0,
            role=Role.BOX if text.role is Role.CALL else text.role,
            **options_for(text, options),
        )

    def _first_line(self, item: Item) -> Line:
        """A line that is only an option, a bubble or an insert plays from one that uses it."""
        unit = self._unit_for(item)
        if unit is None:
            place = self._names[item.id].place
            assert place.line_id is not None
            return place.path, place.line_id
        line = self._line_of(unit)
        if unit.shown_in.role in (Role.LABEL, Role.BUBBLE, Role.CALL):
            return next((it for it in self._leads.before(line) if it[0] in self._files), line)
        return line

    def _unit_for(self, item: Item) -> Unit | None:
        """A name shows with the first words that follow it."""
        if (name := self._names.get(item.id)) is None:
            return self._units[item.id]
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


def _file_name(path: Path, source: Path) -> str:
    """Name a file from its language's folder, as the catalogue does."""
    folder = folder_around(path)
    root = folder.path if folder else source if os.path.isdir(source) else source.parent
    return Path(os.path.relpath(path, root)).as_posix()


def _placeholders(unit: Unit, setup: Setup) -> Iterator[Placeholder]:
    def meaning(text: str) -> str:
        calls = calls_in(text, Span(Source(text)), setup.binder)
        summary = next((call.spec.summary for call, _ in calls), "")
        alias = _ALIAS.fullmatch(summary)
        return (setup.binder.commands[alias[1]].summary if alias else summary).replace("`", "")

    kept = placeholders(unit, setup.binder)
    for text, extent in zip(kept, unit.numbered, strict=False):
        command = unit.line.text[slice(*extent)]
        command = command.translate(str.maketrans("{}", "|,")) if unit.depth else command
        yield Placeholder(text, f"{command} {meaning(command)}".strip())
    for text in kept[len(unit.numbered) :]:
        yield Placeholder(text, meaning(text) or "The game puts its own words here.")
    with suppress(SetTextError):
        commands = (it.text for it in setup.binder.tokenize(unit.text) if isinstance(it, Command))
        for text in (each for each in dict.fromkeys(commands) if each not in kept):
            yield Placeholder(text, meaning(text), is_needed=False)
