"""What is wrong with the entries of a story's catalogue."""

import re
from collections.abc import Iterator

from settext.check.comparing.entries import changed, gone, how_undone, place_in
from settext.check.findings import Finding, Problem
from settext.check.rules import missing_glyph
from settext.check.rules.translation import MISMATCH, UNTRANSLATED
from settext.core.errors import excerpt
from settext.core.source import Source
from settext.runtime.setup import Setup
from settext.script.texts import ScriptText
from settext.translation.catalog import Catalog, Entry
from settext.translation.formats.string_table import is_kept
from settext.translation.story import StoryUnit, Translation

_SLIP = "Correct the translation. Until then, this unit plays in the source's words."
_NO_WORDS = re.compile(r"\[[^\[\]]*\]|\{[0-9]+\}")


def story_findings(translation: Translation, shown: Setup) -> Iterator[Finding]:
    catalog = translation.catalog
    for unit in translation.units.values():
        yield from entry_findings(unit, translation, shown)
        yield from changed(unit, catalog)
    yield from (gone(entry, catalog) for entry in catalog.unused().values())


def entry_findings(unit: StoryUnit, translation: Translation, shown: Setup) -> Iterator[Finding]:
    catalog = translation.catalog
    entry = catalog.entry_for(unit)
    place = place_in(catalog, entry or Entry(unit.id, unit.text))
    may_stay = unit.is_name or bool(entry and is_kept(entry))
    if undone := how_undone(entry, unit.text, lambda text: not may_stay and _has_words(text)):
        message = f"the translation of '{excerpt(unit.text)}' is {undone}"
        yield Finding(place, UNTRANSLATED, message, undone)
    elif entry:
        start = max(entry.translation.find(translation.words(entry, unit)), 0)
        for offset, message in translation.errors(entry, unit):
            problem = Problem(place_in(catalog, entry, start + offset), message, tool_advice=_SLIP)
            yield MISMATCH.finding(problem)
        yield from _missing_letters(entry, unit, catalog, shown)


def _has_words(text: str) -> bool:
    return sum(map(str.isalpha, _NO_WORDS.sub("", text))) > 1


def _missing_letters(
    entry: Entry, unit: StoryUnit, catalog: Catalog, shown: Setup
) -> Iterator[Finding]:
    text = Source(entry.translation.replace("|", " "))  # To that rule, a bar starts a command.
    for problem in missing_glyph.find(ScriptText(text), shown):
        if problem.item not in unit.text:
            place = place_in(catalog, entry, text.offset_of(problem.place) or 0)
            yield missing_glyph.RULE.finding(problem._replace(place=place))
