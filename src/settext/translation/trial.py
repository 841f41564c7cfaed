"""Builds in memory: a few lines, to look at one unit while it is typed, or all, to check them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from settext.check.checker import CheckRun
from settext.check.comparing.entries import place_in
from settext.check.findings import Finding
from settext.check.outcome import Outcome, id_at
from settext.check.recheck import AffectedLines
from settext.check.survey import Shown, Survey
from settext.core.errors import SetTextError
from settext.core.files import decode
from settext.core.source import Key, Place, Source, split_lines
from settext.core.state import Pending, State
from settext.draw.context import View
from settext.layout.box import Box
from settext.layout.passage import Look
from settext.markup.interpreter import begin
from settext.markup.marks import PromptKind
from settext.markup.setup import Setup
from settext.markup.tokens import Command
from settext.markup.values import Role
from settext.runtime.prompts import Prompt
from settext.runtime.reading import read_through
from settext.runtime.typist import Bubble
from settext.script.links import with_roles_of
from settext.script.script import COMMON, Script
from settext.script.texts import file_key, texts_of
from settext.script.toml import named_lines
from settext.translation.applying import Applied, TextOrigin, TranslatedLine, apply_translations
from settext.translation.building import (
    File,
    Progress,
    applied_script,
    build,
    unit_extents,
    with_breaks,
)
from settext.translation.live import TranslatedScript
from settext.translation.pairing import PairedCatalog
from settext.translation.units import Part, Unit, file_name, part_of, units_in_line

OVERFLOWS = frozenset(("too-wide", "too-tall", "too-many-letters"))
CODES = OVERFLOWS | {"unknown-color"}
"""All else that a built line could suffer from is a translation error, or the source's own."""

_ADDED = re.compile(r"\|(?:line|next|color,[^|]*)\||\{line\{")
_SHORTEN = "Shorten it, or make it smaller with |size|. The build's own breaks cannot mend it."
_source_faults: WeakKeyDictionary[Script, set[tuple[str, Place]]] = WeakKeyDictionary()


class BuiltFile(NamedTuple):
    source: Setup
    applied: Mapping[Key, Applied]
    shown: Setup
    """Its script has the translations and the breaks."""


class BuiltLines:
    def __init__(self, files: Mapping[str, BuiltFile], catalog: PairedCatalog) -> None:
        self._files, self._catalog = files, catalog

    def broken_boxes(self) -> int:
        """Return how many translated units get a break."""
        units = (
            applied.origin_of(offset).unit
            for file in self._files.values()
            for line_id, applied in file.applied.items()
            for offset, _ in _additions(applied.text, file.shown.script.source(line_id).text)
        )
        return len({unit.id for unit in units if unit})

    def findings(self, checks: CheckRun) -> Iterator[tuple[Finding, Box | None]]:
        """Yield those findings of a run over the built files in which a translation has a hand."""
        boxes = checks.boxes()
        for finding in checks.findings():
            origin, box = self.origin(finding.place), boxes.get(finding)
            if origin is None:
                continue
            if origin.unit is None:
                # Translated words can push the source's own out of a box that they share.
                first = box and self._first_translated(box)
                if not first or self._is_in_source(finding, origin.offset):
                    continue
                origin = first
            if origin.unit and (entry := self._catalog.entry_for(origin.unit)):
                is_overflow = finding.rule.code != "unknown-color"
                command = entry.translation[origin.offset + 1 :].partition("|")[0]
                if is_overflow or f"|{command}|" not in entry.source:
                    place = place_in(self._catalog, entry, origin.offset)
                    advice, length = _SHORTEN * is_overflow, self._length(finding, origin)
                    moved = Finding(place, finding.rule, finding.message, tool_advice=advice)
                    yield moved._replace(length=length), box

    def origin(self, place: Place) -> TextOrigin | None:
        file = self._files.get(place.path)
        if not file or (line_id := id_at(file.shown.script, place)) is None:
            return None
        built, applied = file.shown.script.source(line_id), file.applied[line_id]
        offset = built.offset_of(place) or 0
        for at, length in _additions(applied.text, built.text):
            if at < offset:
                offset = max(at, offset - length)
        return applied.origin_of(offset)

    def _length(self, finding: Finding, first: TextOrigin) -> int | None:
        """Return how much of a translation is at fault, without the breaks that were added."""
        if not finding.length:
            return None
        column = (finding.place.column or 1) + finding.length - 1
        last = self.origin(finding.place._replace(column=column))
        return last.offset - first.offset + 1 if last and last.unit == first.unit else None

    def _first_translated(self, box: Box) -> TextOrigin | None:
        origins = (self.origin(run.span.place) for line in box.lines for run in line.runs)
        return next((each for each in origins if each and each.unit), None)

    def _is_in_source(self, finding: Finding, offset: int) -> bool:
        setup = self._files[finding.place.path].source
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


def _additions(plain: str, broken: str) -> Iterator[tuple[int, int]]:
    """Yield the offset in a line, and the length, of each command that was added to break it."""
    shift = position = 0
    while shift < len(broken) - len(plain) and (found := _ADDED.search(broken, position)):
        if plain.startswith(found[0], found.start() - shift):
            position = found.start() + 1
        else:
            yield found.start() - shift, len(found[0])
            shift, position = shift + len(found[0]), found.end()


OUT_OF_PARAMETER = str.maketrans("{}", "|,")

Lines = dict[Path, list[TranslatedLine]]
"""By the path of their built file."""


class _AppliedLines(dict[Key, Applied]):
    """Lines that are left out are the source's."""

    def __init__(self, script: Script) -> None:
        super().__init__()
        self._script = script

    def __missing__(self, line_id: Key) -> Applied:
        return Applied(self._script.source(line_id).text, [TextOrigin(0, None, 0)], {})


class Trial:
    def __init__(
        self,
        files: Mapping[str, File],
        around: AffectedLines,
        catalog: PairedCatalog,
        unfinished: Unit | None = None,
        *,
        fix: bool = True,
    ) -> None:
        """`files` are a target's, by the paths of their sources."""
        self._starts = [line for line in around.starts if line[0] in files]
        paths = {path for path, _ in (*around.starts, *around.sharers)}
        tables = _inserted_tables(files, catalog)
        files = {path: file for path, file in files.items() if path in paths}
        applied = {path: _AppliedLines(file.source.script) for path, file in files.items()}
        for path, line_id in (line for line in around.sharers if line[0] in files):
            script, binder = files[path].source.script, files[path].source.binder
            units = units_in_line(script, line_id, binder, file_name(script))
            text = script.source(line_id).text
            applied[path][line_id] = apply_translations(
                text, units, catalog.translation_of, binder, unfinished
            )
        made = {path: applied_script(file, applied[path]) for path, file in files.items()}
        scripts = tables | {path: script for path, (script, _) in made.items()}
        if fix:
            extents = {path: each for path, (_, each) in made.items()}
            shared = (file for path, file in files.items() if applied[path])
            scripts |= with_breaks(shared, scripts, extents, starts=set(around.starts)).scripts
        Script.join(scripts)
        self.files = {
            path: BuiltFile(file.source, applied[path], file.shown._replace(script=scripts[path]))
            for path, file in files.items()
        }
        self._lines = BuiltLines(self.files, catalog)

    def findings(self) -> list[Finding]:
        checks = CheckRun(CODES, keep_boxes=True)
        for path, line_id in self._starts:
            setup = self.files[path].shown
            checks.check(setup, texts_of(setup.script, setup.binder, line_id))
        return [finding for finding, _ in self._lines.findings(checks)]

    def shown(self, unit: Unit, state: State, like: Setup) -> Iterator[Shown]:
        """Yield all that play shows from the starts, in the area and with the names of `like`."""
        survey = Survey(state, goes_back=False)
        # A line has its speaker and style from those that lead to it.
        own = unit.line.path, unit.line.line_id
        for path, line_id in sorted(self._starts, key=lambda line: line == own):
            setup = self.files[path].shown._replace(area=like.area, catalog=like.catalog)
            yield from survey.walk_line(line_id, setup)

    def offsets_in(self, box: Box, unit: Unit) -> set[int]:
        """Return where in the built line each of a box's runs of a unit's own words starts."""
        offsets = set()
        for run in box.lines[0].passage.runs if box.lines else ():
            if run.span.source[1:3] != unit.line[1:3] or not run.text.strip():
                continue
            spaces = 0 if run.span.pinned else len(run.text) - len(run.text.lstrip())
            place = run.span.shifted(spaces).place
            if (origin := self._lines.origin(place)) and _is_of(origin, unit):
                offsets.add(run.span.source.column - unit.line.column + run.span.start)
        return offsets


def _inserted_tables(files: Mapping[str, File], catalog: PairedCatalog) -> dict[str, Script]:
    """Return those from which commands take words, such as the currency's, translated on demand."""
    return {
        path: with_roles_of(setup.script, TranslatedScript(setup.script, catalog, setup.binder))
        for path, (_, setup, _) in files.items()
        if is_inserted_table(setup.script)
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
    file = trial.files[unit.line.path]
    applied = file.applied[file.source.script.id_of(unit.line)]
    extent = unit_extents(applied).get(unit.id)
    text = applied.text[slice(*extent)] if extent else unit.line.text[slice(*unit.extent)]
    text = text.translate(OUT_OF_PARAMETER) if unit.depth else _style_before(unit, like) + text
    has_role = unit.role is not Role.CALL and (unit.depth or unit.shown_in.has_text_area)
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


def build_findings(
    sources: Sequence[File],
    copies: Mapping[Path, Path],
    catalog: PairedCatalog,
    lines: Lines,
    outcome: Outcome,
    progress: Progress,
) -> list[Finding]:
    """Build all files, and check their boxes."""
    written = build(sources, copies, catalog, progress, fix=True, only_changed=False).files
    files = {}
    for path, source, shown in sources:
        original = source.script
        text = decode(written[path], original.path, original.encoding)
        script = shown.script.with_lines(
            named_lines(text, original.path) if original.is_toml else split_lines(text)
        )
        applied = {line.id: line.applied for line in lines[path]}
        built = shown._replace(script=with_roles_of(original, script))
        files[original.path] = BuiltFile(source, applied, built)
    Script.join({path: each.shown.script for path, each in files.items()})
    checks = CheckRun(CODES, keep_boxes=True)
    for file in progress(list(files.values()), "checking"):
        checks.check(file.shown)
    checked = BuiltLines(files, catalog)
    if broken := checked.broken_boxes():
        outcome.remarks.append(f"the build will add breaks to {broken:,} box{'es' * (broken > 1)}")
    found = dict(checked.findings(checks))
    outcome.boxes.update({finding: box for finding, box in found.items() if box})
    return list(found)
