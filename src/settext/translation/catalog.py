"""A translation's entries, whichever kind of file holds them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self

from settext.markup.source import Place
from settext.translation.units import Unit

NAME_PREFIX = "speaker:"
"""A speaker's name has this and the speaker's key as its id."""


class Entry(NamedTuple):
    id: str
    source: str
    translation: str = ""
    needs_review: bool = False
    is_obsolete: bool = False
    notes: str = ""
    """The translators' own."""
    place: Place | None = None
    """Of the translation in the catalogue's file."""


class Catalog:
    def __init__(
        self, entries: Iterable[Entry], language: str | None = None, path: str = ""
    ) -> None:
        self.entries, self.language, self.path = list(map(_composed, entries)), language, path
        self._by_source: dict[str, dict[str, Entry]] = defaultdict(dict)
        for entry in self.entries:
            if not entry.is_obsolete:
                self._by_source[entry.source][entry.id] = entry

    def with_entries(self, entries: Iterable[Entry]) -> Self:
        """Return this with further entries, which count in place of those with their ids."""
        other = type(self)(entries, self.language, self.path)
        added = other._by_source.items()
        merged = {source: self._by_source.get(source, {}) | alike for source, alike in added}
        other.entries, other._by_source = self.entries + other.entries, self._by_source | merged
        return other

    def entry_for(self, unit: Unit) -> Entry | None:
        """Return the entry that was made from these words. An id alone may have moved since."""
        alike = self._by_source.get(unit.text, {})
        if unit.id in alike:
            return alike[unit.id]
        agreed = len({(each.translation, each.needs_review) for each in alike.values()}) == 1
        return next(iter(alike.values())) if agreed else None

    @cached_property
    def names(self) -> dict[str, str]:
        """By speaker. Only the id counts, since the source may be a name in the game's theme."""
        return {
            entry.id.removeprefix(NAME_PREFIX): " ".join(entry.translation.strip().splitlines())
            for entry in self.entries
            if entry.id.startswith(NAME_PREFIX) and not (entry.is_obsolete or entry.needs_review)
        }

    def translation_of(self, unit: Unit) -> str | None:
        """Return a unit's translation, unless it is empty or marked for review."""
        entry = self.entry_for(unit)
        return entry.translation or None if entry and not entry.needs_review else None


def _composed(entry: Entry) -> Entry:
    """Join letters and their accents, since the game draws each code point alone."""
    if entry.translation == entry.source or unicodedata.is_normalized("NFC", entry.translation):
        return entry
    # Pair by pair, since NFC would also swap single letters, such as the kanji of some names.
    letters: list[str] = []
    for letter in entry.translation:
        if letters and len(pair := unicodedata.normalize("NFC", letters[-1] + letter)) == 1:
            letters[-1] = pair
        else:
            letters.append(letter)
    return entry._replace(translation="".join(letters))
