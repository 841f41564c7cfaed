"""What is wrong with a catalogue's entries, as far as it shows without laying them out."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from settext.check.comparing.words import from_difference, needs_translating
from settext.check.findings import Finding, Problem
from settext.check.rules import missing_glyph
from settext.check.rules.translation import MISMATCH, OUTDATED, UNTRANSLATED, Undone
from settext.engine.setup import Setup
from settext.markup.errors import excerpt
from settext.markup.source import Place, Source
from settext.script.texts import ScriptText
from settext.translation.catalog import Catalog, Entry
from settext.translation.names import Name, is_name_id
from settext.translation.retyping import is_retyped
from settext.translation.translating import TranslatedLine
from settext.translation.units import Unit

STALE = "Run 'settext extract' again. It marks the translation for review."
_BARS = "Remove them. A name shows as it is written."
_SLIP = "Correct the translation. Until then, the build keeps the source's words for this unit."


def place_in(catalog: Catalog, entry: Entry, offset: int = 0) -> Place:
    """Return an entry's line or row, with a column that counts in its translation."""
    return Place(catalog.path, entry.place.line if entry.place else 1, offset + 1, entry.id)


def unit_findings(line: TranslatedLine, catalog: Catalog, setup: Setup) -> Iterator[Finding]:
    for unit in line.units:
        entry = catalog.entry_for(unit)
        place = place_in(catalog, entry or Entry(unit.id, unit.text))
        if undone := how_undone(entry, unit.text, needs_translating):
            message = f"the translation of '{excerpt(unit.text)}' is {undone}"
            yield Finding(place, UNTRANSLATED, message, undone)
        elif entry:
            for offset, message in line.woven.slips.get(unit.id, ()):
                place = place_in(catalog, entry, offset)
                yield MISMATCH.finding(Problem(place, message, tool_advice=_SLIP))
            yield from _missing_letters(entry, catalog, setup)


def name_findings(
    names: Mapping[str, Name], catalog: Catalog, setup: Setup, *, is_all: bool
) -> Iterator[Finding]:
    """`is_all` says that the catalogue is of no other files, whose speakers it would have too."""
    entries = {it.id: it for it in catalog.entries if is_name_id(it.id) and not it.is_obsolete}
    for name in names.values():
        entry = entries.pop(name.id, None)
        place = place_in(catalog, entry or Entry(name.id, name.text))
        if undone := how_undone(entry, name.text, lambda _: False):
            message = f"the translation of '{excerpt(name.text)}' is {undone}"
            yield Finding(place, UNTRANSLATED, message, undone)
        elif entry:
            if not is_retyped(name.text, entry.source):
                now, then = from_difference(name.text, entry.source)
                message = f"this translates '{then}', and the source now has '{now}'"
                yield OUTDATED.finding(
                    Problem(place, message, tool_advice=STALE, original=Source(name.text))
                )
            if "|" in entry.translation:
                place = place_in(catalog, entry, entry.translation.index("|"))
                yield MISMATCH.finding(Problem(place, "a name takes no commands", advice=_BARS))
            else:
                yield from _missing_letters(entry, catalog, setup)
    for entry in entries.values() if is_all else ():
        if entry.translation.strip():
            message = f"the source no longer has the speaker '{excerpt(entry.source)}'"
            yield Finding(place_in(catalog, entry), OUTDATED, message)


def how_undone(entry: Entry | None, source: str, has_words: Callable[[str], bool]) -> Undone | None:
    """A copy of the source counts only if `has_words` says that there is something to translate."""
    if entry is None:
        return Undone.ABSENT
    if not entry.translation.strip():
        return Undone.EMPTY
    if entry.needs_review:
        return Undone.FOR_REVIEW
    is_copy = entry.translation.strip() == source
    return Undone.SAME if is_copy and has_words(source) else None


def _missing_letters(entry: Entry, catalog: Catalog, setup: Setup) -> Iterator[Finding]:
    text = Source(entry.translation)
    for problem in missing_glyph.find(ScriptText(text), setup):
        if problem.item not in entry.source:
            place = place_in(catalog, entry, text.offset_of(problem.place) or 0)
            yield missing_glyph.RULE.finding(problem._replace(place=place))


def outdated(catalog: Catalog, units: Sequence[Unit], files: set[str]) -> Iterator[Finding]:
    """Yield the translations that no unit takes, among those of the files with these names."""
    taken = {catalog.entry_for(unit) for unit in units}
    by_id = {unit.id: unit for unit in units}
    for entry in catalog.entries:
        is_unused = entry not in taken and not is_name_id(entry.id)
        if not is_unused or entry.is_obsolete or not entry.translation.strip():
            continue
        place = place_in(catalog, entry)
        if (unit := by_id.get(entry.id)) and unit.text != entry.source:
            now, then = from_difference(unit.text, entry.source)
            message = f"this translates '{then}', and the source now has '{now}'"
            yield Finding(place, OUTDATED, message, original=Source(unit.text))
        elif entry.id.partition(":")[0] in files:
            message = f"the source no longer has '{excerpt(entry.source)}' here"
            yield Finding(place, OUTDATED, message)
