"""Builds in memory: a few lines, to look at one unit while it is typed, or all, to check them.

A built line is checked like any other. Each finding is then taken back, past the added breaks, to
its place in the translation that has a hand in it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

from settext.check.checker import CheckRun, read_config
from settext.check.comparing.entries import place_in, unit_findings
from settext.check.findings import Finding
from settext.check.linked import Line, LinkedFiles, thorough_survey
from settext.check.outcome import Outcome, id_at
from settext.check.rules.display import MISSING_GLYPH
from settext.check.survey import Shown, Survey
from settext.core.errors import SetTextError
from settext.core.graphs import connected
from settext.core.source import Place, Source
from settext.core.state import Pending, State
from settext.draw.context import View
from settext.layout.box import Box
from settext.layout.passage import Look
from settext.markup.interpreter import begin
from settext.markup.kinds import OUT_OF_PARAMETER
from settext.markup.marks import PromptKind
from settext.markup.setup import Setup
from settext.markup.values import Role
from settext.project.building import Build, File, Progress, replaced
from settext.runtime.prompts import Prompt
from settext.runtime.reading import read_through
from settext.runtime.typist import Bubble
from settext.script.links import with_roles_of
from settext.script.script import COMMON, Script
from settext.script.texts import file_key
from settext.translation.applying import TextOrigin
from settext.translation.live import TranslatedScript
from settext.translation.pairing import PairedCatalog
from settext.translation.units import Unit, unit_commands

OVERFLOWS = frozenset(("too-wide", "too-tall", "too-many-letters"))
CODES = OVERFLOWS | {"unknown-color"}
"""All else that a built line could suffer from is a translation error, or the source's own."""

_ADDED = re.compile(r"\|(?:line|next|color,[^|]*)\||\{line\{")
_SHORTEN = "Shorten it, or make it smaller with |size|. The build's own breaks cannot mend it."
_source_faults: WeakKeyDictionary[Script, set[tuple[str, Place]]] = WeakKeyDictionary()


class AffectedLines(NamedTuple):
    starts: list[Line]
    """From these, play shows all the boxes of the `sharers`. In the order of the files."""
    sharers: set[Line]
    """The lines to build."""

    @classmethod
    def by(cls, files: LinkedFiles, *own: Line) -> Self:
        """Take some lines, those whose words share a box with one or stand beside it, and so on."""
        survey = thorough_survey(read_config(files.setups[own[0][0]].script.settings).worst_case)
        walks = files.walk(files.reaching([*map(files.source, own)]), survey)
        boxes = [(walk.start, _sources_in(each)) for walk in walks for each in walk.boxes]
        lines = [own, *(files.lines(sources) for _, sources in boxes)]
        _, *shared = next(connected(lines))
        starts = {*own, *(boxes[at - 1][0] for at in shared)}
        return cls(files.in_order(starts), {*own, *(it for at in shared for it in lines[at])})

    @classmethod
    def onwards(cls, files: LinkedFiles, line: Line) -> Self:
        """Take all that can follow a line in play."""
        lines = {*files.onwards(line)}
        return cls(files.in_order(lines.union(cls.by(files, line).starts)), lines)


def _sources_in(shown: Shown) -> set[Source]:
    passages = [shown.passage, *(box.lines[0].passage for box in shown.beside if box.lines)]
    return {run.span.source for passage in passages for run in passage.runs if run.text}


class Trial(Build):
    _starts: Sequence[Line] = ()

    @classmethod
    def around(
        cls,
        files: Mapping[str, File],
        lines: AffectedLines,
        catalog: PairedCatalog,
        unfinished: Unit | None = None,
        *,
        fix: bool = True,
    ) -> Self:
        """Build only some lines of a target's files."""
        paths = {path for path, _ in (*lines.starts, *lines.sharers)}
        trial = cls((files[it] for it in files if it in paths), catalog, lines.sharers, unfinished)
        trial._starts = [line for line in lines.starts if line[0] in files]
        trial.built = trial.built.edited(_inserted_tables(files, catalog) | trial.built.edits)
        if fix:
            trial.add_breaks(starts=set(lines.starts))
        return trial

    def entry_findings(self, units: Iterable[Unit]) -> Iterator[Finding]:
        for unit in filter(self.catalog.needs, units):
            file = self.files[unit.line.path]
            letters = self.missing_letters(unit) if file.replacer else {}
            gone = {part for it, near in letters.items() if near is not None for part in it}
            found = unit_findings(unit, self.catalog, file.shown, self.errors(unit))
            yield from (it for it in found if not (it.rule is MISSING_GLYPH and it.item in gone))

    def findings(self) -> list[Finding]:
        """Check the boxes that play shows from the starts."""
        checks = CheckRun(CODES, keep_boxes=True)
        self.built.check(self._starts, checks)
        return [finding for finding, _ in self._in_catalog(checks)]

    def check_all(
        self, copies: Mapping[Path, Path], outcome: Outcome, progress: Progress
    ) -> list[Finding]:
        """Finish the build, and check all of its boxes."""
        self.add_breaks(progress)
        self.contents(copies)  # What would stop the build stops the check.
        checks = CheckRun(CODES, keep_boxes=True)
        for path in progress(list(self.files), "checking"):
            checks.check(self.built.setup(path))
        units = (
            applied.origin_of(offset).unit
            for path, lines in self.applied.items()
            for line_id, applied in lines.items()
            for offset, _ in _additions(applied.text, self.built.edits[path].source(line_id).text)
        )
        if broken := len({unit.id for unit in units if unit}):
            boxes = f"{broken:,} box{'es' * (broken > 1)}"
            outcome.remarks.append(f"the build will add breaks to {boxes}")
        if any(each.replacer for each in self.files.values()):
            letters = replaced(self.missing_letters())
            outcome.remarks += [f"the build will write {letters}"] * bool(letters)
        found = dict(self._in_catalog(checks))
        outcome.boxes.update({finding: box for finding, box in found.items() if box})
        return list(found)

    def _in_catalog(self, checks: CheckRun) -> Iterator[tuple[Finding, Box | None]]:
        """Yield those findings of a run over the built files in which a translation has a hand."""
        boxes = checks.boxes()
        for finding in checks.findings():
            origin, box = self._origin(finding.place), boxes.get(finding)
            if origin and box and not origin.unit:
                # Translated words can push the source's own out of a box that they share.
                first = self._first_translated(box)
                origin = None if not first or self._is_in_source(finding, origin.offset) else first
            if origin and origin.unit and (entry := self.catalog.entry_at(origin.unit.id)):
                is_overflow = finding.rule.code != "unknown-color"
                command = entry.translation[origin.offset + 1 :].partition("|")[0]
                if is_overflow or f"|{command}|" not in entry.source:
                    place = place_in(self.catalog, entry, origin.offset)
                    advice, length = _SHORTEN * is_overflow, self._length(finding, origin)
                    moved = Finding(place, finding.rule, finding.message, tool_advice=advice)
                    yield moved._replace(length=length), box

    def _origin(self, place: Place, further: int = 0) -> TextOrigin | None:
        """Say where the character at a place of a built file, or a `further` one, comes from."""
        script = self.built.edits[place.path] if place.path in self.files else None
        if not script or (line_id := id_at(script, place)) is None:
            return None
        built = script.source(line_id)
        offset = (built.offset_of(place) or 0) + further
        if (applied := self.applied[place.path].get(line_id)) is None:
            return TextOrigin(offset, None, offset)
        for at, length in _additions(applied.text, built.text):
            if at < offset:
                offset = max(at, offset - length)
        return applied.origin_of(offset)

    def _length(self, finding: Finding, first: TextOrigin) -> int | None:
        """Return how much of a translation is at fault, without the breaks that were added."""
        last = self._origin(finding.place, finding.length - 1) if finding.length else None
        return last.offset - first.offset + 1 if last and last.unit == first.unit else None

    def _first_translated(self, box: Box) -> TextOrigin | None:
        origins = (self._origin(run.span.place) for line in box.lines for run in line.runs)
        return next((each for each in origins if each and each.unit), None)

    def _is_in_source(self, finding: Finding, offset: int) -> bool:
        setup = self.files[finding.place.path].source
        source, line_id = setup.script, id_at(setup.script, finding.place)
        assert line_id is not None  # The finding has an origin.
        if source not in _source_faults:
            checks = CheckRun(CODES)
            checks.check(setup)
            _source_faults[source] = {
                (each.rule.code, each.place._replace(column=None)) for each in checks.findings()
            }
        place = source.source(line_id).place(offset)._replace(column=None)
        return (finding.rule.code, place) in _source_faults[source]

    def shown(self, unit: Unit, state: State, like: Setup) -> Iterator[Shown]:
        """Yield all that play shows from the starts, in the area and with the names of `like`."""
        setups = (self.built.setup(path) for path in {path for path, _ in self._starts})
        files = LinkedFiles(it._replace(area=like.area, catalog=like.catalog) for it in setups)
        # A line has its speaker and style from those that lead to it.
        starts = sorted(self._starts, key=lambda line: line == (unit.line.path, unit.line.line_id))
        for walk in files.walk(starts, Survey(state, goes_back=False)):
            yield from walk.boxes

    def offsets_in(self, box: Box, unit: Unit) -> set[int]:
        """Return where in the built line each of a box's runs of a unit's own words starts."""
        offsets = set()
        for run in box.lines[0].passage.runs if box.lines else ():
            if run.span.source[1:3] != unit.line[1:3] or not run.text.strip():
                continue
            spaces = 0 if run.span.pinned else len(run.text) - len(run.text.lstrip())
            place = run.span.shifted(spaces).place
            if (origin := self._origin(place)) and _is_of(origin, unit):
                offsets.add(run.span.source.column - unit.line.column + run.span.start)
        return offsets


def _additions(plain: str, broken: str) -> Iterator[tuple[int, int]]:
    """Yield the offset in a line, and the length, of each command that was added to break it."""
    shift = position = 0
    while shift < len(broken) - len(plain) and (found := _ADDED.search(broken, position)):
        if plain.startswith(found[0], found.start() - shift):
            position = found.start() + 1
        else:
            yield found.start() - shift, len(found[0])
            shift, position = shift + len(found[0]), found.end()


def _inserted_tables(files: Mapping[str, File], catalog: PairedCatalog) -> dict[str, Script]:
    """Return those from which commands take words, such as the currency's, translated on demand."""
    return {
        path: with_roles_of(
            script, TranslatedScript(script, catalog, it.source.binder, it.replacer)
        )
        for path, it in files.items()
        if is_inserted_table(script := it.source.script)
    }


def is_inserted_table(script: Script) -> bool:
    return script.is_table and file_key(script.path) != COMMON.lower()


def _is_of(origin: TextOrigin, unit: Unit) -> bool:
    if origin.unit:
        return origin.unit.id == unit.id
    is_inside = unit.extent[0] <= origin.offset < unit.extent[1]
    return is_inside and not any(start <= origin.offset < end for start, end in unit.numbered)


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
    views = [view for at in sorted(chosen) for view in chosen[at]]
    return views or _alone(unit, trial, state, like)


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
    """Show words that no walk comes to: a caption, or those of no known area or after an end."""
    applied, setup = trial.line_of(unit), trial.built.setup(unit.line.path)
    extent = applied.extents().get(unit.id)
    text = applied.text[slice(*extent)] if extent else unit.line.text[slice(*unit.extent)]
    text = text.translate(OUT_OF_PARAMETER) if unit.depth else _style_before(unit, like) + text
    has_role = unit.role is not Role.CALL and (unit.depth or unit.shown_in.has_text_area)
    role = unit.role if has_role else Role.BOX
    setup = setup._replace(area=like.area, script=setup.script.trusting())
    placing = setup.placing(role)
    stage = begin(Source(text), setup, placing, Pending(state), 0)
    return [_view(box, role, [], like) for box in read_through(stage, placing.area).boxes]


def _style_before(unit: Unit, setup: Setup) -> str:
    """Return the style commands of a unit's page that stand before it."""
    before = unit.line.text[unit.shown_in.source.column - unit.line.column : unit.extent[0]]
    for page_end in {"{", "}"} & set(unit.reserved):
        before = before.rpartition(page_end)[2]
    with suppress(SetTextError):
        commands = unit_commands(before, setup.binder)
        return "".join(it.text for it in commands if it.is_lasting_style)
    return ""
