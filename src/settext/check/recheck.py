"""Checks again only what an edit can affect, as the link graph tells it.

`line_findings` gives the findings of one line, and `FileCheck` those of a file.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from settext.check.checker import Checker, file_findings, in_reading_order, read_config, unexplained
from settext.check.comparing.translated_files import Comparison
from settext.check.findings import Finding
from settext.check.linked import LinkedFiles, ids_reaching
from settext.check.outcome import id_at
from settext.check.rules import RULES
from settext.check.survey import Survey
from settext.core.source import Key, Place, Source
from settext.layout.box import Box
from settext.markup.binding import Binder
from settext.markup.setup import Setup
from settext.script.links import is_led_to, link_graph
from settext.script.script import COMMON, Script

SourceOf = Callable[[Script], Script | None]
"""Gives the file that a script translates."""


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
    if paired is not None:
        _check_ways_to([paired], checker, setup, scripts, source_of)

    for finding in in_reading_order([*unexplained(checker.findings(), compared), *compared]):
        if (offset := _offset(finding.place, line, script)) is not None:
            yield finding, offset, _box_start(checker, finding, line)


def _of_whole_file(setup: Setup, scripts: Sequence[Script], *, is_compared: bool) -> list[Finding]:
    codes = read_config(setup.script.settings).codes
    together = [setup._replace(script=each) for each in scripts]
    rules = (it.in_files for it in RULES.values() if it.in_files and it.code in codes)
    among = (finding for in_files in rules for _, finding in in_files([setup], together))
    return [*file_findings(setup, codes, is_compared=is_compared), *among]


def _check_ways_to(
    ids: Iterable[Key],
    checker: Checker,
    setup: Setup,
    scripts: Sequence[Script],
    source_of: SourceOf = lambda _: None,
) -> None:
    """Check the lines from which play can reach some. A translation's have their source's ids."""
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
    near = ids_reaching(targets, own, binder)
    # Another file names them by the same ids, whether it is aligned and reads the drafts or not.
    named = [script.source(each) for each in near if each in script]
    setups = [
        setup._replace(script=own if other is script else align(other).beside(by_path))
        for other in scripts
        if other is script
        or (script.folder and (len(named) < len(near) or ids_reaching(named, other, binder)))
    ]
    files = LinkedFiles(setups)
    files.check(files.reaching(targets), checker)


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
        script, config = setup.script, read_config(setup.script.settings)
        self._scripts = {it.path: it for it in scripts if script.folder or it is script}
        self._lines = {path: _lines_of(it) for path, it in self._scripts.items()}
        stale = self._affected(setup, earlier) if earlier else None
        ids = [it for it in script if stale is None or it in stale]
        checker = Checker(config)
        if ids:
            _check_ways_to(ids, checker, setup, scripts)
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
    starts, wanted = ids_reaching(map(script.source, ids), script, binder), set(ids)
    seen = set[object]()
    for start in sorted(starts, key=lambda it: is_led_to(script.source(it), script, binder)):
        for shown in survey.walk_line(start, setup):
            spans = (it.span for it in shown.passage.runs if it.text and not it.span.pinned)
            own = (it for it in spans if it.source.path == script.path)
            words = {it.place[:3] for it in own if script.id_of(it.source) in wanted}
            if words - seen:
                seen |= words
                yield shown.pages
