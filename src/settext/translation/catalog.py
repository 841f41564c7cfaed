"""The catalog model: a translation's entries, and the file that holds them.

A `Catalog` is what playing, checking and building read. A `CatalogFile` also knows how to write
entries back, with all that people have added around them. Each format is a subclass of it.
"""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

from settext.core.errors import FileError, excerpt
from settext.core.languages import language_tag
from settext.core.source import LINE_END, Place

NAME_PREFIX = "speaker:"
"""A speaker's name has this and the speaker's key as its id."""
OPTION_FOR, REPLY_TO, PLACEHOLDER_IS = "Option for: ", "Reply to: ", "Placeholder "
NUL = "it has NUL characters, so it is damaged, binary or UTF-16; save it as UTF-8"


class TranslatorNotes(NamedTuple):
    """What a translator is told of a unit. It is written anew each time, and never read."""

    speaker: str = ""
    text_area: str = ""
    file: str = ""
    line: int = 0
    placeholders: tuple[str, ...] = ()
    """What a translation must keep."""
    node: str = ""
    words: str = ""
    """For a string table, which shows the source where a translation will go."""
    comment: str = ""
    before: tuple[str, ...] = ()
    """An option's question, or the option that leads to a reply."""
    meanings: tuple[tuple[str, str], ...] = ()
    """Each placeholder, and what it stands for."""

    @property
    def context(self) -> list[str]:
        explained = (f"{PLACEHOLDER_IS}{text}: {meaning}" for text, meaning in self.meanings)
        return [" ".join(each.split()) for each in (*self.before, *explained)]


class Entry(NamedTuple):
    id: str
    source: str
    translation: str = ""
    needs_review: bool = False
    is_obsolete: bool = False
    notes: str = ""
    """The translators' own."""
    place: Place | None = None
    """Of the translation in the catalog's file."""
    previous: str = ""
    """The source that a translation under review was made from."""
    file: str = ""
    line: int = 0
    """Where the source had it when the catalog was written."""
    position: int | None = None
    """Where its file has the rest of it, such as flags or further columns. A new one has none."""
    has_extras: bool = False
    """Whether people added to that rest."""
    for_translator: TranslatorNotes = TranslatorNotes()

    @property
    def has_work(self) -> bool:
        return bool(self.translation or self.notes or self.has_extras)


def is_name_id(entry_id: str) -> bool:
    """A box of a file that is called `speaker` has a `#` right after its line's id."""
    return entry_id.startswith(NAME_PREFIX) and not re.search(r"[^\s:]#", entry_id)


class Catalog:
    def __init__(
        self,
        entries: Iterable[Entry],
        locale: str | None = None,
        path: str = "",
        *,
        is_table: bool = False,
        parts: Sequence["Catalog"] = (),
    ) -> None:
        self.entries, self.path = list(map(_composed, entries)), path
        self.locale = locale
        """Its language as its file has it, with any region."""
        self.language = language_tag(locale) if locale else None
        self.is_table = is_table
        """Whether it is Yarn Spinner's string table, which has locks in place of sources."""
        self.parts = parts
        """The catalogs that it was joined from, if any. Each is paired with the source alone."""

    @cached_property
    def names(self) -> dict[str, str]:
        """By speaker. Only the id counts, since the source may be a name in the game's theme."""
        names = (entry for entry in self.entries if entry.id.startswith(NAME_PREFIX))
        # An obsolete entry serves a speaker who has come back, unless there is a newer one.
        by_id = {it.id: it for it in sorted(names, key=lambda it: not it.is_obsolete)}
        return {
            id.removeprefix(NAME_PREFIX): " ".join(entry.translation.strip().splitlines())
            for id, entry in by_id.items()
            if not entry.needs_review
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


class CatalogFile(ABC):
    """A format reads in `__init__`, where no data means a new file, and has two ways to write."""

    is_table = False
    counted_in = "row"

    def __init__(self, path: str, data: bytes, entries: list[Entry], language: str | None) -> None:
        self.path, self.data, self.entries, self.language = path, data, entries, language
        first: dict[str, Entry] = {}
        for entry in (each for each in entries if each.id and not each.is_obsolete):
            if (other := first.setdefault(entry.id, entry)) is not entry and other.place:
                where = f"{self.counted_in} {other.place.line}"
                cause = f"the id '{excerpt(entry.id)}' stands in {where} too; keep one of the two"
                raise FileError(cause, entry.place)

    @abstractmethod
    def updated(self, entries: Sequence[Entry], language: str | None) -> bytes:
        """Return the file's contents with these entries in place of its own."""

    @abstractmethod
    def _amend(self, changes: Sequence[tuple[Entry, Entry]]) -> None:
        """Write each new entry over its old one in `data`, and leave every other byte.

        This is a shallow copy of the file, so replace its attributes and change none in place.
        """

    def amended(self, changes: Mapping[int, Entry]) -> Self:
        """Return the file with other translations and marks at these indices. Nothing is reread."""
        file = copy(self)
        vars(file).pop("catalog", None)
        file.entries = list(self.entries)
        for index, entry in changes.items():
            file.entries[index] = _as_read(self.entries[index], entry)
        file._amend([(self.entries[index], file.entries[index]) for index in changes])
        return file

    def extras(self, entry: Entry) -> list[str]:
        """Spell what people added to an entry outside its notes, for a merge to put into notes."""
        return []

    def objection(self, translation: str) -> str | None:
        """Say why the file would not give a translation back."""
        found = re.search(r"[\x00\ud800-\udfff]", translation)
        return found and f"U+{ord(found[0]):04X} is no letter, and would damage the catalog"

    @cached_property
    def catalog(self) -> Catalog:
        return self.catalog_of(self.entries)

    def catalog_of(self, entries: Iterable[Entry]) -> Catalog:
        return Catalog(entries, self.language, self.path, is_table=self.is_table)


def _as_read(old: Entry, new: Entry) -> Entry:
    """Return an amended entry as the file will give it back."""
    text = new.translation
    if text != old.translation:
        text = LINE_END.sub("\n", text).strip()  # The spaces around it are the source's.
    is_marked = new.needs_review and bool(text)
    is_accepted = old.needs_review and not is_marked
    previous = "" if is_accepted else old.previous
    return new._replace(translation=text, needs_review=is_marked, previous=previous)


def line_number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0
