"""What is wrong with a catalog's entries, as far as it shows without laying them out."""

from collections.abc import Callable, Iterable, Iterator

from settext.check.comparing.strings import from_difference, needs_translating
from settext.check.findings import Finding
from settext.check.rules.display import missing_glyphs
from settext.check.rules.translation import MISMATCH, OUTDATED, UNTRANSLATED, Undone
from settext.core.errors import excerpt
from settext.core.source import Place, Source
from settext.markup.setup import Setup
from settext.script.texts import ScriptText
from settext.translation.catalog import Catalog, Entry, is_name_id
from settext.translation.formats.string_table import is_kept
from settext.translation.glossary import plain_settext, plain_yarn
from settext.translation.pairing import AnyUnit, PairedCatalog
from settext.translation.story import StoryUnit, Translation
from settext.translation.units import Name

_STALE = "Run 'settext extract' again. It marks the translation for review."
_BARS = "Remove them. A name shows as it is written."
_IN_BUILD = "Correct the translation. Until then, the build keeps the source's words for this unit."
_IN_PLAY = "Correct the translation. Until then, this unit plays in the source's words."


def place_in(catalog: Catalog, entry: Entry, offset: int = 0) -> Place:
    """Return an entry's line or row, with a column that counts in its translation."""
    return Place(catalog.path, entry.place.line if entry.place else 1, offset + 1, entry.id)


def unit_findings(
    unit: AnyUnit, catalog: PairedCatalog, setup: Setup, errors: Iterable[tuple[int, str]] = ()
) -> Iterator[Finding]:
    """`errors` keep its translation out of use. Each comes after its offset."""
    is_story = setup.script.is_story
    if undone := _undone(unit, catalog, plain_yarn if is_story else plain_settext):
        yield undone
    elif entry := catalog.entry_at(unit.id):
        for offset, message in errors:
            place, advice = place_in(catalog, entry, offset), _IN_PLAY if is_story else _IN_BUILD
            yield Finding(place, MISMATCH, message, tool_advice=advice)
        # To that rule, a bar starts a command.
        text = Source(entry.translation.replace("|", " ") if is_story else entry.translation)
        for finding in missing_glyphs(ScriptText(text), setup):
            if finding.item not in unit.text:
                offset = text.offset_of(finding.place) or 0
                yield finding._replace(place=place_in(catalog, entry, offset))


def name_findings(names: Iterable[Name], catalog: PairedCatalog, setup: Setup) -> Iterator[Finding]:
    for name in names:
        if (entry := catalog.entry_at(name.id)) and "|" in (catalog.translation_at(name.id) or ""):
            place = place_in(catalog, entry, entry.translation.index("|"))
            yield Finding(place, MISMATCH, "a name takes no commands", hint=_BARS)
        else:
            yield from unit_findings(name, catalog, setup)


def _undone(unit: AnyUnit, catalog: PairedCatalog, plain: Callable[[str], str]) -> Finding | None:
    """`plain` takes the markup out of a text. A name may stay as it is in the source."""
    if (entry := catalog.entry_at(unit.id)) is None:
        entry, how = Entry(unit.id, unit.text), Undone.ABSENT
    elif not entry.translation.strip():
        how = Undone.EMPTY
    elif entry.needs_review:
        how = Undone.FOR_REVIEW
    elif entry.translation.strip() != unit.text or is_name_id(unit.id) or is_kept(entry):
        return None
    elif needs_translating(plain(unit.text)):
        how = Undone.SAME
    else:
        return None
    message = f"the translation of '{excerpt(unit.text)}' is {how}"
    return Finding(place_in(catalog, entry), UNTRANSLATED, message, how)


def source_changes(
    units: Iterable[AnyUnit], outdated: Iterable[Entry], catalog: PairedCatalog
) -> Iterator[Finding]:
    """Yield a finding for each translation that `extract` would mark for review, or as obsolete."""
    for unit in units:
        if not (partner := catalog.partners.get(unit.id)) or not partner.needs_review:
            continue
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
            yield Finding(place, OUTDATED, message, tool_advice=_STALE, original=Source(unit.text))
    for entry in outdated:
        words = "these words" if catalog.is_table else f"'{excerpt(entry.source)}'"
        what = f"the speaker {words}" if is_name_id(entry.id) else f"{words} here"
        yield Finding(place_in(catalog, entry), OUTDATED, f"the source no longer has {what}")


def entry_findings(unit: StoryUnit, translation: Translation, shown: Setup) -> Iterator[Finding]:
    entry = translation.catalog.entry_at(unit.id) or Entry(unit.id, unit.text)
    start = max(entry.translation.find(translation.words(entry, unit)), 0)
    found = translation.errors(entry, unit) if entry.translation else []
    return unit_findings(unit, translation.catalog, shown, [(start + at, it) for at, it in found])
