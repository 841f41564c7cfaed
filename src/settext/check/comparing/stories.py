"""What is wrong with the entries of a story's catalogue."""

import re
from collections.abc import Iterator
from functools import partial

from settext.check.comparing.entries import STALE, how_undone, place_in
from settext.check.comparing.words import from_difference
from settext.check.findings import Finding, Problem
from settext.check.rules import missing_glyph
from settext.check.rules.translation import MISMATCH, OUTDATED, UNTRANSLATED
from settext.engine.setup import Setup
from settext.markup.errors import excerpt
from settext.markup.source import Source
from settext.script.texts import ScriptText
from settext.translation.catalog import Catalog, Entry
from settext.yarn.translating import Translation
from settext.yarn.units import StoryUnit

_SLIP = "Correct the translation. Until then, this unit plays in the source's words."
_NO_WORDS = re.compile(r"\[[^\[\]]*\]|\{[0-9]+\}")


def story_findings(translation: Translation, catalog: Catalog, shown: Setup) -> Iterator[Finding]:
    taken = set()
    for unit in translation.units.values():
        entry = translation.entry_for(unit)
        taken.add(entry)
        yield from entry_findings(unit, entry, translation, catalog, shown)
    for entry in catalog.entries:
        if entry not in taken and not entry.is_obsolete and entry.translation.strip():
            if changed := translation.units.get(entry.id):
                now, then = from_difference(changed.text, entry.source)
                message = f"this translates '{then}', and the source now has '{now}'"
            else:
                message = "the source no longer has these words under this id"
            original = Source(changed.text) if changed else None
            yield Finding(place_in(catalog, entry), OUTDATED, message, original=original)


def entry_findings(
    unit: StoryUnit, entry: Entry | None, translation: Translation, catalog: Catalog, shown: Setup
) -> Iterator[Finding]:
    place = place_in(catalog, entry or Entry(unit.id, unit.text))
    if undone := how_undone(entry, unit.text, partial(_has_words, is_name=unit.is_name)):
        message = f"the translation of '{excerpt(unit.text)}' is {undone}"
        yield Finding(place, UNTRANSLATED, message, undone)
    elif entry:
        start = max(entry.translation.find(translation.words(entry, unit)), 0)
        for offset, message in translation.slips(entry, unit):
            problem = Problem(place_in(catalog, entry, start + offset), message, tool_advice=_SLIP)
            yield MISMATCH.finding(problem)
        if not translation.is_current(entry, unit):
            message = f"this translates other words; the source now has '{excerpt(unit.text)}'"
            yield OUTDATED.finding(
                Problem(place, message, tool_advice=STALE, original=Source(unit.text))
            )
        yield from _missing_letters(entry, unit, catalog, shown)


def _has_words(text: str, *, is_name: bool) -> bool:
    return not is_name and sum(map(str.isalpha, _NO_WORDS.sub("", text))) > 1


def _missing_letters(
    entry: Entry, unit: StoryUnit, catalog: Catalog, shown: Setup
) -> Iterator[Finding]:
    text = Source(entry.translation.replace("|", " "))  # To that rule, a bar starts a command.
    for problem in missing_glyph.find(ScriptText(text), shown):
        if problem.item not in unit.text:
            place = place_in(catalog, entry, text.offset_of(problem.place) or 0)
            yield missing_glyph.RULE.finding(problem._replace(place=place))
