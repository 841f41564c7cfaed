"""What is wrong with a catalogue's entries, as far as it shows without laying them out."""

from collections.abc import Callable, Iterable, Iterator

from settext.check.comparing.words import from_difference, needs_translating
from settext.check.findings import Finding, Problem
from settext.check.rules import missing_glyph
from settext.check.rules.translation import MISMATCH, OUTDATED, UNTRANSLATED, Undone
from settext.core.errors import excerpt
from settext.core.source import Place, Source
from settext.runtime.setup import Setup
from settext.script.texts import ScriptText
from settext.translation.applying import TranslatedLine
from settext.translation.catalog import Catalog, Entry, is_name_id
from settext.translation.pairing import AnyUnit, PairedCatalog
from settext.translation.units import Name

_STALE = "Run 'settext extract' again. It marks the translation for review."
_BARS = "Remove them. A name shows as it is written."
_SLIP = "Correct the translation. Until then, the build keeps the source's words for this unit."


def place_in(catalog: Catalog, entry: Entry, offset: int = 0) -> Place:
    """Return an entry's line or row, with a column that counts in its translation."""
    return Place(catalog.path, entry.place.line if entry.place else 1, offset + 1, entry.id)


def unit_findings(line: TranslatedLine, catalog: PairedCatalog, setup: Setup) -> Iterator[Finding]:
    for unit in filter(catalog.needs, line.units):
        entry = catalog.entry_for(unit)
        place = place_in(catalog, entry or Entry(unit.id, unit.text))
        if undone := how_undone(entry, unit.text, needs_translating):
            message = f"the translation of '{excerpt(unit.text)}' is {undone}"
            yield Finding(place, UNTRANSLATED, message, undone)
        elif entry:
            for offset, message in line.applied.errors.get(unit.id, ()):
                place = place_in(catalog, entry, offset)
                yield MISMATCH.finding(Problem(place, message, tool_advice=_SLIP))
            yield from _missing_letters(entry, catalog, setup)


def name_findings(names: Iterable[Name], catalog: PairedCatalog, setup: Setup) -> Iterator[Finding]:
    for name in names:
        entry = catalog.entry_for(name)
        place = place_in(catalog, entry or Entry(name.id, name.text))
        if undone := how_undone(entry, name.text, lambda _: False):
            message = f"the translation of '{excerpt(name.text)}' is {undone}"
            yield Finding(place, UNTRANSLATED, message, undone)
        elif entry and "|" in entry.translation:
            place = place_in(catalog, entry, entry.translation.index("|"))
            yield MISMATCH.finding(Problem(place, "a name takes no commands", advice=_BARS))
        elif entry:
            yield from _missing_letters(entry, catalog, setup)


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


def changed(unit: AnyUnit, catalog: PairedCatalog) -> Iterator[Finding]:
    """Yield a finding if `extract` would mark a unit's translation for review."""
    partner = catalog.partners.get(unit.id)
    if not partner or not partner.needs_review:
        return
    entry = catalog.entries[partner.entry]
    if not partner.is_reworded:
        message = f"the source has changed, and this may be for another '{excerpt(unit.text)}'"
    elif catalog.is_table:
        message = f"this translates other words; the source now has '{excerpt(unit.text)}'"
    else:
        now, then = from_difference(unit.text, entry.source)
        message = f"this translates '{then}', and the source now has '{now}'"
    if entry.translation.strip():
        place = place_in(catalog, entry)
        yield OUTDATED.finding(
            Problem(place, message, tool_advice=_STALE, original=Source(unit.text))
        )


def gone(entry: Entry, catalog: Catalog) -> Finding:
    words = "these words" if catalog.is_table else f"'{excerpt(entry.source)}'"
    what = f"the speaker {words}" if is_name_id(entry.id) else f"{words} here"
    return Finding(place_in(catalog, entry), OUTDATED, f"the source no longer has {what}")
