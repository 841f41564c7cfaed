"""Checks the lines that a build would write, and takes each finding back to its unit."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from settext.check.checker import CheckRun
from settext.check.comparing.entries import place_in
from settext.check.findings import Finding
from settext.check.outcome import id_at
from settext.core.source import Key, Place
from settext.layout.box import Box
from settext.runtime.setup import Setup
from settext.script.script import Script
from settext.translation.applying import Applied, TextOrigin
from settext.translation.pairing import PairedCatalog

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
