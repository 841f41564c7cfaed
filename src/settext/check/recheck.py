"""Checks again only what an edit can affect, as the link graph tells it.

What a line shows depends on the lines from which play can come to it, and on nothing else but the
tables that commands take words from. `CheckedProject` keeps all findings of a project up to date,
`line_findings` gives those of one line, and `LanguageLinks` says what to build for a trial of one
translated line.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from settext.check.checker import Checker, in_reading_order, unexplained
from settext.check.comparing.files import Comparison
from settext.check.config import read_config
from settext.check.findings import Finding
from settext.check.fix.plans import excess
from settext.check.rules import RULES
from settext.check.rules.faults import MISSING_LINE
from settext.check.rules.files import MOVED_ID
from settext.check.survey import Shown, Survey
from settext.core.source import Key, Place, Source
from settext.markup.binding import Binder
from settext.project.project import Project
from settext.runtime.setup import Setup
from settext.script.links import LinkGraph
from settext.script.script import COMMON, Script
from settext.script.texts import ScriptText, file_key, texts_of

Line = tuple[str, Key]
"""A file's path, and an id in it."""

SourceOf = Callable[[Script], Script | None]
"""Gives the file that a script translates."""

_LESSER_ARRIVALS = 32
"""Many, since one that is lesser in the source's words can be the worst in translation."""


class _FileFindings(NamedTuple):
    setup: Setup
    codes: frozenset[str]
    in_play: list[Finding]
    """All that checking from this file's lines brings out, in whichever file."""
    in_file: list[Finding]


class CheckedProject:
    """Checks a project's SetText files once, and then any unsaved versions of them quickly."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._paths = set(map(str, project.script_files))
        self._saved = {path: self._check(project.setup(path)) for path in project.script_files}

    def findings(self, unsaved: Mapping[Path, bytes]) -> list[Finding]:
        """Return what `check` would find if these files had these bytes."""
        edited, files = self._project.with_unsaved(unsaved), dict(self._saved)
        changed: list[Source] = []
        whole: set[Path] = set()
        for path in unsaved:
            if path not in files:  # Such as the base's, which any of them may read.
                whole.update(files)
                continue
            before, after = files[path].setup, edited.setup(path)
            lines = [*{*_lines(before.script)} ^ {*_lines(after.script)}]
            changed += lines
            if _links(before, lines) != _links(after, lines):  # So roles may change from there on.
                changed += (
                    it for each in (before, after) for it in _graph(each).reached_from(lines)
                )
            if after.script.is_table and file_key(path.name) != COMMON.lower():
                whole.update(files)
            elif any(str(line.line_id).startswith("words.") for line in lines):
                whole.add(path)
            elif list(before.script) != list(after.script):
                lacking = (
                    it for it in files if MISSING_LINE in (f.rule for f in files[it].in_play)
                )
                whole.update([path, *lacking])
        for path, saved in self._saved.items():
            if path in whole:
                files[path] = self._check(edited.setup(path))
            elif any(it.path == str(path) for it in _graph(saved.setup).reaching(changed)):
                files[path] = self._check_again(saved, edited.setup(path), changed)
        return _merged(list(files.values()))

    def _check(self, setup: Setup, starts: Iterable[Key] | None = None) -> _FileFindings:
        checker = Checker(read_config(setup.script.settings))
        checker.check(setup, None if starts is None else _texts(setup, starts))
        in_play = [
            finding
            for finding in checker.findings()
            if finding.place.path in self._paths or finding in checker.caused_elsewhere
        ]
        rules = (RULES[code].in_file for code in checker.codes)
        return _FileFindings(
            setup, checker.codes, in_play, [it for find in rules if find for it in find(setup)]
        )

    def _check_again(
        self, saved: _FileFindings, setup: Setup, changed: list[Source]
    ) -> _FileFindings:
        """A changed line can share a box with any that follows one of the lines that lead to it."""
        graphs, script = (_graph(saved.setup), _graph(setup)), setup.script
        lines = [it for graph in graphs for it in graph.reached_from(graph.reaching(changed))]
        affected = {_line_at(line.place()) for line in lines}
        starts = _lines_reaching(lines, script, setup.binder)
        new = self._check(setup, filter(script.__contains__, starts))
        kept = [it for it in saved.in_play if _line_at(it.place) not in affected]
        return new._replace(
            in_play=kept + [it for it in new.in_play if _line_at(it.place) in affected]
        )


def _lines(script: Script) -> Iterator[Source]:
    return map(script.source, script)


def _texts(setup: Setup, line_ids: Iterable[Key]) -> Iterator[ScriptText]:
    return (text for each in line_ids for text in texts_of(setup.script, setup.binder, each))


def _graph(setup: Setup) -> LinkGraph:
    return LinkGraph([setup.script], setup.binder)


def _lines_reaching(targets: Iterable[Source], script: Script, binder: Binder) -> list[Key]:
    """Return the ids in a script from which play can reach any of some lines, in any steps."""
    lines = LinkGraph([script], binder).reaching(targets)
    return list(dict.fromkeys(script.id_of(it) for it in lines if it.path == script.path))


def _links(setup: Setup, lines: list[Source]) -> list[object]:
    return [
        (it.line.line, it.target[1:4], it.role)
        for line in lines
        for it in _graph(setup).out_of(line)
    ]


def _line_at(place: Place) -> object:
    """A TOML string can have many rows, and a common line has another id in each map."""
    return place.path, place.line_id if place.path.lower().endswith(".toml") else place.line


def _merged(files: list[_FileFindings]) -> list[Finding]:
    firsts: dict[object, Finding] = {}
    for finding in (it for file in files for it in file.in_play):
        firsts.setdefault(finding.identity, finding)
    found = [*firsts.values(), *(it for file in files for it in file.in_file)]
    setups = [file.setup for file in files]
    for rule in RULES.values():
        if rule.in_files:
            wanted = [file.setup for file in files if rule.code in file.codes]
            found += (finding for _, finding in rule.in_files(wanted, setups))
    return in_reading_order(found)


# One line, for the editor


@lru_cache(maxsize=64)
def comparison_of(script: Script, original: Script, binder: Binder) -> Comparison:
    return Comparison(script, original, binder)


def line_findings(
    setup: Setup, line_id: Key, scripts: Sequence[Script], source_of: SourceOf
) -> Iterator[tuple[Finding, int, Source | None]]:
    """Yield each finding with its offset, and any other line in which its box begins.

    `scripts` are all that are checked together, in their order, with the setup's own among them.
    """
    script, binder, config = setup.script, setup.binder, read_config(setup.script.settings)
    line, compared = script.source(line_id), list[Finding]()
    paired: Key | None = line_id
    if original := source_of(script):
        comparison = comparison_of(script, original, binder)
        paired = comparison.id_at(line_id)
        compared += comparison.mismatches(line_id if paired is None else paired)
        compared += comparison.untranslated(paired)[0] if paired is not None else ()
        compared = [each for each in compared if each.rule.code in config.codes]
    rules = [it for it in RULES.values() if it.code in config.codes]
    together = [setup._replace(script=each) for each in scripts]
    for rule in rules:
        if rule.in_file and not (original and rule is MOVED_ID):
            compared += rule.in_file(setup)
        if rule.in_files:
            compared += (finding for _, finding in rule.in_files([setup], together))

    checker = Checker(config, keep_boxes=True)
    # A line too many has no id by which play could come to it.
    for aligned, starts in () if paired is None else _starts(setup, paired, scripts, source_of):
        other = setup._replace(script=aligned)
        checker.check(other, _texts(other, starts))

    for finding in in_reading_order([*unexplained(checker.findings(), compared), *compared]):
        if (offset := _offset(finding.place, line, script)) is not None:
            yield finding, offset, _box_start(checker, finding, line)


def leads_to_overflow(setup: Setup, line_id: Key, scripts: Sequence[Script]) -> bool:
    """Say whether any box overflows on the ways through a line. If not, it needs no fix."""
    survey = Survey(read_config(setup.script.settings).worst_case, goes_back=False)
    return any(
        excess(shown)
        for script, starts in _starts(setup, line_id, scripts, lambda _: None)
        for start in starts
        for shown in walk(survey, setup._replace(script=script), start)
    )


def starts_reaching(setup: Setup, line_id: Key, scripts: Sequence[Script]) -> set[tuple[str, Key]]:
    ways = _starts(setup, line_id, scripts, lambda _: None)
    return {(script.path, start) for script, starts in ways for start in starts}


def _starts(
    setup: Setup, line_id: Key, scripts: Sequence[Script], source_of: SourceOf
) -> Iterator[tuple[Script, list[Key]]]:
    """Yield the lines from which play can reach one. A translation's have their source's ids."""
    script, binder = setup.script, setup.binder

    def align(each: Script) -> Script:
        original = source_of(each)
        return comparison_of(each, original, binder).aligned if original else each

    tables = (each for each in scripts if each.is_table and script.folder)
    shifted = {each.path: aligned for each in tables if (aligned := align(each)) is not each}
    by_path = {each.path: each for each in scripts} | shifted
    own = align(script).beside(shifted) if shifted else align(script)
    if script.path in shifted:  # The maps say in which roles its lines are shown.
        own = own.beside({path: each.beside(shifted) for path, each in by_path.items()})
    target = own.source(line_id)
    near = _lines_reaching([target], own, binder)
    # Another file names them by the same ids, whether it is aligned and reads the drafts or not.
    named = [script.source(each) for each in near if each in script]
    for other in scripts:
        if other is script:
            yield own, near
        elif script.folder and (len(named) < len(near) or _lines_reaching(named, other, binder)):
            joined = align(other).beside(by_path)
            yield joined, _lines_reaching([target], joined, binder)


def _offset(place: Place, line: Source, script: Script) -> int | None:
    # What the translation lacks has no text of its own, so it shows at the end of the one above.
    if place.path == script.path and place.line and script.is_toml:
        if place.line_id is not None and place.line_id not in script:
            is_first = place.line == 1 and line.line_id == next(iter(script))
            is_above = line.place(len(line.text)).line == place.line - 1
            return len(line.text) if is_first or is_above else None
    elif place.path == script.path and (place.line or 0) > len(script) == line.line:
        return len(line.text)
    # Text that has grown in the editor can reach the places of the strings after it.
    is_elsewhere = script.is_toml and place.line_id != line.line_id
    return None if is_elsewhere else line.offset_of(place)


def _box_start(checker: Checker, finding: Finding, line: Source) -> Source | None:
    box = checker.boxes.get(finding)
    runs = box.lines[0].passage.runs if box and box.lines else ()
    start = next((run.span.source for run in runs if run.text), None)
    return start if start and start[1:3] != line[1:3] else None


# One translated line, for a trial build


class AffectedLines(NamedTuple):
    starts: list[Line]
    """From these, play shows all the boxes of the `sharers`. In the order of the files."""
    sharers: set[Line]
    """The line, those whose words share a box with it or stand beside it, and so on."""


class LanguageLinks:
    """Finds the lines that have a hand in one line's boxes, among the files of one language."""

    def __init__(self, setups: Iterable[Setup]) -> None:
        self.setups = {each.script.path: each for each in setups}
        for setup in list(self.setups.values()):
            # Once open, these are shared by the script's edited copies.
            for other in setup.script.neighbours():
                self.setups.setdefault(other.path, setup._replace(script=other))
        self._ranks = {path: rank for rank, path in enumerate(self.setups)}
        self._graphs = list(map(_graph, self.setups.values()))

    def before(self, line: Line) -> list[Line]:
        """Return the lines that name one."""
        source = self._source(line)
        return self._lines(link.line for graph in self._graphs for link in graph.into(source))

    def _source(self, line: Line) -> Source:
        return self.setups[line[0]].script.source(line[1])

    def _lines(self, sources: Iterable[Source]) -> list[Line]:
        return list(dict.fromkeys(filter(None, map(self.line_of, sources))))

    def line_of(self, source: Source) -> Line | None:
        setup = self.setups.get(source.path)
        return (source.path, setup.script.id_of(source)) if setup else None

    def affected_by(self, *own: Line) -> AffectedLines:
        sources = list(map(self._source, own))
        reaching = self._lines(it for graph in self._graphs for it in graph.reaching(sources))
        shown = self._boxes({*reaching})
        together: dict[Line, set[Line]] = defaultdict(set)
        for _, lines in shown:
            for each in lines:
                together[each] |= lines
        sharers = _reached({*own}, together)
        starts = {start for start, lines in shown if not sharers.isdisjoint(lines)}
        return AffectedLines(self._in_order({*own, *starts}), sharers)

    def onwards(self, line: Line) -> AffectedLines:
        """Return all that can follow a line in play."""
        start = [self._source(line)]
        lines = {*self._lines(it for graph in self._graphs for it in graph.reached_from(start))}
        return AffectedLines(self._in_order(lines | {*self.affected_by(line).starts}), lines)

    def _boxes(self, starts: set[Line]) -> list[tuple[Line, set[Line]]]:
        """Return, for each box, the start that shows it and the lines that it has words of."""
        settings = next(iter(self.setups.values())).script.settings
        survey = Survey(read_config(settings).worst_case, _LESSER_ARRIVALS, goes_back=False)
        return [
            (start, self._lines_in(shown))
            for start in self._in_order(starts)
            for shown in walk(survey, self.setups[start[0]], start[1])
        ]

    def _lines_in(self, shown: Shown) -> set[Line]:
        passages = [shown.passage, *(box.lines[0].passage for box in shown.beside if box.lines)]
        sources = {run.span.source for passage in passages for run in passage.runs if run.text}
        return set(filter(None, map(self.line_of, sources)))

    def _in_order(self, lines: Iterable[Line]) -> list[Line]:
        def order(line: Line) -> tuple[int, int]:
            return self._ranks[line[0]], self._source(line).line

        return sorted(lines, key=order)


def walk(survey: Survey, setup: Setup, line_id: Key) -> Iterator[Shown]:
    for text in texts_of(setup.script, setup.binder, line_id):
        yield from survey.walk(text, setup)


def _reached(lines: set[Line], ways: Mapping[Line, Iterable[Line]]) -> set[Line]:
    reached, pending = set(lines), list(lines)
    while pending:
        further = set(ways.get(pending.pop(), ())) - reached
        reached |= further
        pending += further
    return reached
