"""What `check` finds in one line, worked out from only the lines that can bear on it."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from weakref import WeakKeyDictionary

from settext.check.checker import Checker
from settext.check.comparing.files import Comparison
from settext.check.config import CheckConfig, read_config
from settext.check.findings import Finding
from settext.check.fix.plans import excess
from settext.check.rules import moved_id
from settext.check.rules.never_set import RULE, NeverSet, SlotUses
from settext.check.survey import Survey
from settext.commands.binding import Binder
from settext.engine.setup import Setup
from settext.markup.source import Key, Place, Source
from settext.preview.leads import lines_reaching
from settext.script.script import Script
from settext.script.texts import texts_of

SourceOf = Callable[[Script], Script | None]
"""Gives the file that a script translates."""

_slot_uses: WeakKeyDictionary[Script, dict[Binder, SlotUses]] = WeakKeyDictionary()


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
    elif moved_id.RULE.code in config.codes:
        compared += moved_id.findings(script, binder)

    checker = Checker(config, keep_boxes=True)
    # A line too many has no id by which play could come to it.
    for aligned, starts in () if paired is None else _starts(setup, paired, scripts, source_of):
        texts = (texts_of(aligned, binder, each) for each in starts)
        checker.check(setup._replace(script=aligned), chain.from_iterable(texts))

    explained = {(each.explains, "bad-argument") for each in compared}
    found = [each for each in checker.findings() if (each.place, each.rule.code) not in explained]
    found += chain(compared, _never_set(setup, line_id, scripts, config))
    for finding in sorted(found, key=lambda each: each.reading_order):
        if (offset := _offset(finding.place, line, script)) is not None:
            yield finding, offset, _box_start(checker, finding, line)


def leads_to_overflow(setup: Setup, line_id: Key, scripts: Sequence[Script]) -> bool:
    """Say whether any box overflows on the ways through a line. If not, it needs no fix."""
    survey = Survey(read_config(setup.script.settings).worst_case, goes_back=False)
    return any(
        excess(shown)
        for script, starts in _starts(setup, line_id, scripts, lambda _: None)
        for start in starts
        for text in texts_of(script, setup.binder, start)
        for shown in survey.walk(text, setup._replace(script=script))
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
    near = lines_reaching([target], own, binder)
    # Another file names them by the same ids, whether it is aligned and reads the drafts or not.
    named = [script.source(each) for each in near if each in script]
    for other in scripts:
        if other is script:
            yield own, near
        elif script.folder and (len(named) < len(near) or lines_reaching(named, other, binder)):
            joined = align(other).beside(by_path)
            yield joined, lines_reaching([target], joined, binder)


def _never_set(
    setup: Setup, line_id: Key, scripts: Sequence[Script], config: CheckConfig
) -> Iterator[Finding]:
    binder = setup.binder
    in_line = SlotUses.of(setup.script, binder, line_id)
    if in_line.reads and RULE.code in config.codes:
        for script in scripts:
            if binder not in (known := _slot_uses.setdefault(script, {})):
                known[binder] = SlotUses.of(script, binder)
        everywhere = NeverSet(_slot_uses[script][binder] for script in scripts)
        yield from everywhere.findings(in_line, config.host_sets)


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
