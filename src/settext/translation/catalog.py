"""A translation's entries, whichever kind of file holds them."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from settext.core.source import Place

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
    file: str = ""
    line: int = 0
    """Where the source had it when the catalog was written."""


def is_sheet(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith((".csv", ".xlsx"))


def is_name_id(entry_id: str) -> bool:
    """A box of a file that is called `speaker` has a number."""
    return entry_id.startswith(NAME_PREFIX) and "#" not in entry_id


class Catalog:
    def __init__(
        self,
        entries: Iterable[Entry],
        language: str | None = None,
        path: str = "",
        *,
        is_table: bool = False,
        parts: Sequence["Catalog"] = (),
    ) -> None:
        self.entries, self.language, self.path = list(map(_composed, entries)), language, path
        self.is_table = is_table
        """Whether it is Yarn Spinner's string table, which has locks in place of sources."""
        self.parts = parts
        """The catalogs that it was joined from, if any. Each is paired with the source alone."""

    @cached_property
    def names(self) -> dict[str, str]:
        """By speaker. Only the id counts, since the source may be a name in the game's theme."""
        return {
            entry.id.removeprefix(NAME_PREFIX): " ".join(entry.translation.strip().splitlines())
            for entry in self.entries
            if entry.id.startswith(NAME_PREFIX) and not (entry.is_obsolete or entry.needs_review)
        }

    @cached_property
    def _by_source(self) -> dict[str, set[str]]:
        translations = defaultdict(set)
        for entry in self.entries:
            if entry.translation and not (entry.is_obsolete or is_name_id(entry.id)):
                translations[entry.source].add("" if entry.needs_review else entry.translation)
        return translations

    def translation_of_words(self, words: str) -> str | None:
        """For text that is in no file: the translation that all entries of these words agree on."""
        found = self._by_source.get(words, ())
        return next(iter(found)) or None if len(found) == 1 else None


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
