"""Checks again only what an edit can affect, as the link graph tells it.

What a line shows depends on the lines from which play can come to it, and on nothing else but the
tables that commands take words from. `line_findings` gives the findings of one line, and
`FileCheck` those of a file. `LanguageLinks` says what to build for a trial of one translated line.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from settext.check.checker import Checker, file_findings, in_reading_order, read_config, unexplained
from settext.check.comparing.translated_files import Comparison
from settext.check.findings import Finding
from settext.check.fix.fixer import excess
from settext.check.outcome import id_at
from settext.check.rules import RULES
from settext.check.survey import Shown, Survey
from settext.core.source import Key, Place, Source
from settext.layout.box import Box
from settext.markup.binding import Binder
from settext.markup.setup import Setup
from settext.script.links import is_led_to, link_graph
from settext.script.script import COMMON, Script
from settext.script.texts import texts_of

Line = tuple[str, Key]
"""A file's path, and an id in it."""

SourceOf = Callable[[Script], Script | None]
"""Gives the file that a script translates."""

_LESSER_ARRIVALS = 32
"""Many, since one that is lesser in the source's words can be the worst in translation."""


def _lines_reaching(targets: Iterable[Source], script: Script, binder: Binder) -> list[Key]:
    """Return the ids in a script from which play can reach any of some lines, in any steps."""
    lines = link_graph(script, binder).reaching(targets)
    return list(dict.fromkeys(script.id_of(it) for it in lines if it.path == script.path))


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
    compared += _of_whole_file(setup, scripts, is_compared=bool(original))

    checker = Checker(config, keep_boxes=True)
    # A line too many has no id by which play could come to it.
    for aligned, starts in () if paired is None else _starts(setup, [paired], scripts, source_of):
        other = setup._replace(script=aligned)
        checker.check(other, (text for it in starts for text in texts_of(aligned, binder, it)))

    for finding in in_reading_order([*unexplained(checker.findings(), compared), *compared]):
        if (offset := _offset(finding.place, line, script)) is not None:
            yield finding, offset, _box_start(checker, finding, line)


def _of_whole_file(setup: Setup, scripts: Sequence[Script], *, is_compared: bool) -> list[Finding]:
    codes = read_config(setup.script.settings).codes
    together = [setup._replace(script=each) for each in scripts]
    rules = (it.in_files for it in RULES.values() if it.in_files and it.code in codes)
    among = (finding for in_files in rules for _, finding in in_files([setup], together))
    return [*file_findings(setup, codes, is_compared=is_compared), *among]


def starts_to_fix(setup: Setup, line_id: Key, scripts: Sequence[Script]) -> set[Line]:
    """Return the lines from which play can reach one; none if no box on those ways overflows."""
    survey = Survey(read_config(setup.script.settings).worst_case, goes_back=False)
    ways = _starts(setup, [line_id], scripts)
    starts = [(setup._replace(script=script), start) for script, ids in ways for start in ids]
    if any(excess(shown) for each, start in starts for shown in survey.walk_line(start, each)):
        return {(each.script.path, start) for each, start in starts}
    return set()


def _starts(
    setup: Setup,
    ids: Iterable[Key],
    scripts: Sequence[Script],
    source_of: SourceOf = lambda _: None,
) -> Iterator[tuple[Script, list[Key]]]:
    """Yield the lines from which play can reach some. A translation's have their source's ids."""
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
    targets = list(map(own.source, ids))
    near = _lines_reaching(targets, own, binder)
    # Another file names them by the same ids, whether it is aligned and reads the drafts or not.
    named = [script.source(each) for each in near if each in script]
    for other in scripts:
        if other is script:
            yield own, near
        elif script.folder and (len(named) < len(near) or _lines_reaching(named, other, binder)):
            joined = align(other).beside(by_path)
            yield joined, _lines_reaching(targets, joined, binder)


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


# One file, for the language server


class FileCheck:
    """All that `check` finds in one file among `scripts`. It keeps what holds of `earlier`."""

    def __init__(
        self, setup: Setup, scripts: Sequence[Script], earlier: "FileCheck | None" = None
    ) -> None:
        script, binder, config = setup.script, setup.binder, read_config(setup.script.settings)
        self._scripts = {it.path: it for it in scripts if script.folder or it is script}
        self._lines = {path: _lines_of(it) for path, it in self._scripts.items()}
        stale = self._affected(setup, earlier) if earlier else None
        ids = [it for it in script if stale is None or it in stale]
        checker = Checker(config)
        for other, starts in _starts(setup, ids, scripts) if ids else ():
            texts = (text for it in starts for text in texts_of(other, binder, it))
            checker.check(setup._replace(script=other), texts)
        fresh = [it for it in checker.findings() if it.place.path == script.path]
        if earlier and stale is not None:
            fresh = [it for it in fresh if id_at(script, it.place) in stale]
            fresh += (it for it in earlier._in_lines if id_at(script, it.place) not in stale)
        self._in_lines: list[Finding] = fresh
        whole = _of_whole_file(setup, scripts, is_compared=False)
        self.findings = in_reading_order([*unexplained(fresh, whole), *whole])

    def _affected(self, setup: Setup, earlier: "FileCheck") -> set[Key | None] | None:
        """Return the ids that an edited line leads to, or follows; None if it may be any."""
        script, before, changed = setup.script, earlier._lines, set[Source]()
        if before.keys() != self._lines.keys():
            return None
        for path, lines in self._lines.items():
            if lines is not before[path]:
                other = self._scripts[path]
                # Commands take words from the other tables, and no link says so.
                if path != script.path and other.is_table and other is not other.table(COMMON):
                    return None
                changed |= lines ^ before[path]
        near = set(changed)
        for scripts in (earlier._scripts, self._scripts) if changed else ():
            for path in scripts if script.is_table else {script.path, *(it.path for it in changed)}:
                graph = link_graph(scripts[path], setup.binder)
                near.update(graph.reached_from(graph.reaching(changed)))
        return {id_at(script, it.place()) for it in near if it.path == script.path}


def _lines_of(script: Script) -> frozenset[Source]:
    return script.derived(_lines_of, lambda: frozenset(map(script.source, script)))


def shown_lines(setup: Setup, ids: Sequence[Key]) -> Iterator[list[Box]]:
    """Yield the boxes that have words of some lines, on the first way into each that play takes."""
    script, binder = setup.script, setup.binder
    survey = Survey(read_config(script.settings).worst_case, goes_back=False)
    survey.walks.carries_text = True
    starts, wanted = _lines_reaching(map(script.source, ids), script, binder), set(ids)
    seen = set[object]()
    for start in sorted(starts, key=lambda it: is_led_to(script.source(it), script, binder)):
        for shown in survey.walk_line(start, setup):
            spans = (it.span for it in shown.passage.runs if it.text and not it.span.pinned)
            own = (it for it in spans if it.source.path == script.path)
            words = {it.place[:3] for it in own if script.id_of(it.source) in wanted}
            if words - seen:
                seen |= words
                yield shown.pages


# One translated line, for a trial build


class AffectedLines(NamedTuple):
    starts: list[Line]
    """From these, play shows all the boxes of the `sharers`. In the order of the files."""
    sharers: set[Line]
    """The line, those whose words share a box with it or stand beside it, and so on."""


class LanguageLinks:
    """Finds the lines that have a hand in one line's boxes, among the files of one language."""

    def __init__(self, setups: Iterable[Setup]) -> None:
        self._setups = {each.script.path: each for each in setups}
        for setup in list(self._setups.values()):
            # Once open, these are shared by the script's edited copies.
            for other in setup.script.neighbours():
                self._setups.setdefault(other.path, setup._replace(script=other))
        self._ranks = {path: rank for rank, path in enumerate(self._setups)}
        self._graphs = [link_graph(it.script, it.binder) for it in self._setups.values()]

    def before(self, line: Line) -> list[Line]:
        """Return the lines that name one."""
        source = self._source(line)
        return self._lines(link.line for graph in self._graphs for link in graph.into(source))

    def _source(self, line: Line) -> Source:
        return self._setups[line[0]].script.source(line[1])

    def _lines(self, sources: Iterable[Source]) -> list[Line]:
        known = (it for it in sources if it.path in self._setups)
        return [*dict.fromkeys((it.path, self._setups[it.path].script.id_of(it)) for it in known)]

    def affected_by(self, *own: Line) -> AffectedLines:
        sources = list(map(self._source, own))
        reaching = self._lines(it for graph in self._graphs for it in graph.reaching(sources))
        shown = self._boxes({*reaching})
        together: dict[Line, set[Line]] = defaultdict(set)
        for _, lines in shown:
            for each in lines:
                together[each] |= lines
        sharers, pending = set(own), list(own)
        while pending:
            further = together[pending.pop()] - sharers
            sharers |= further
            pending += further
        starts = {start for start, lines in shown if not sharers.isdisjoint(lines)}
        return AffectedLines(self._in_order({*own, *starts}), sharers)

    def onwards(self, line: Line) -> AffectedLines:
        """Return all that can follow a line in play."""
        start = [self._source(line)]
        lines = {*self._lines(it for graph in self._graphs for it in graph.reached_from(start))}
        return AffectedLines(self._in_order(lines | {*self.affected_by(line).starts}), lines)

    def _boxes(self, starts: set[Line]) -> list[tuple[Line, set[Line]]]:
        """Return, for each box, the start that shows it and the lines that it has words of."""
        settings = next(iter(self._setups.values())).script.settings
        survey = Survey(read_config(settings).worst_case, _LESSER_ARRIVALS, goes_back=False)
        return [
            (start, self._lines_in(shown))
            for start in self._in_order(starts)
            for shown in survey.walk_line(start[1], self._setups[start[0]])
        ]

    def _lines_in(self, shown: Shown) -> set[Line]:
        passages = [shown.passage, *(box.lines[0].passage for box in shown.beside if box.lines)]
        sources = {run.span.source for passage in passages for run in passage.runs if run.text}
        return set(self._lines(sources))

    def _in_order(self, lines: Iterable[Line]) -> list[Line]:
        return sorted(lines, key=lambda it: (self._ranks[it[0]], self._source(it).line))
