"""A story's lines in a catalogue's words."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from settext.translation.catalog import NAME_PREFIX, Catalog, Entry
from settext.translation.retyping import is_retyped
from settext.translation.string_table import StringTable, lock_of
from settext.yarn.markup_syntax import RawText
from settext.yarn.slips import Slip, slips_in
from settext.yarn.tree import Line, Story
from settext.yarn.units import StoryUnit, as_in_table, from_table, unescaped, units_of

_COLON = re.compile(r"\\.|:")


def translated(
    line: Line,
    story: Story,
    catalog: Catalog | None,
    language: str = "en",
    source_language: str | None = None,
) -> RawText:
    """Return the text to give to `mark_up`, with the line's own values.

    A line whose translation is absent, for review or refused keeps the story's words. Their plurals
    then follow `source_language`, or else the project's, or else English.
    """
    own = RawText.of(line)
    if catalog is None:
        return own
    own = own._replace(language=source_language or story.language or "en")
    text = translation_of(story, catalog, language).text_of(line)
    return own if text is None else RawText(text, line.span.pin(), original=own)


class Translation:
    def __init__(
        self, story: Story, catalog: Catalog, language: str, names: Mapping[str, str] = {}
    ) -> None:
        """`names` are the theme's, which only a check of the entries' sources needs."""
        self._story, self._language = story, language
        self.is_table = isinstance(catalog, StringTable)
        self.units = _units_of(story, not self.is_table, tuple(names.items()))
        self._names = {unescaped(it.id): it for it in self.units.values() if it.is_name}
        self._by_id = {each.id: each for each in catalog.entries if not each.is_obsolete}
        self._by_source: dict[str, dict[tuple[str, bool], Entry]] = defaultdict(dict)
        for entry in self._by_id.values():
            self._by_source[entry.source][entry.translation, entry.needs_review] = entry

    def is_current(self, entry: Entry, unit: StoryUnit) -> bool:
        """Say whether an entry was made from the words that a unit has now."""
        if self.is_table:
            return entry.source in ("", lock_of(as_in_table(unit.text)))
        return is_retyped(unit.text, entry.source)

    def entry_for(self, unit: StoryUnit) -> Entry | None:
        """Go by the id, and else by the words, which outlast the ids of untagged lines."""
        entry = self._by_id.get(unit.id)
        # Yarn Spinner plays a table's row whatever its lock says.
        # A name may have been extracted as a theme has it.
        if entry and (self.is_table or unit.is_name or self.is_current(entry, unit)):
            return entry
        source = lock_of(as_in_table(unit.text)) if self.is_table else unit.text
        alike = self._by_source.get(source, {})
        return next(iter(alike.values())) if len(alike) == 1 else None

    def words(self, entry: Entry, unit: StoryUnit) -> str:
        """Return a translation, escaped as a line is."""
        text = entry.translation.replace("\t", " ").strip()
        if self.is_table:
            return from_table(text, unit.line)
        return text.removeprefix(f"{unit.speaker}:").lstrip() if unit.speaker else text

    def slips(self, entry: Entry, unit: StoryUnit) -> list[Slip]:
        return slips_in(self.words(entry, unit), unit, self._story, self._language)

    def text_of(self, line: Line) -> str | None:
        unit = self.units.get(f"line:{line.shadow or line.id}")
        if unit is None or (words := self._sound_words(unit)) is None:
            return None
        if not unit.speaker:
            return words
        name = self._sound_words(self.units[NAME_PREFIX + unit.speaker]) or unit.speaker
        name = _COLON.sub(lambda found: "\\:" if found[0] == ":" else found[0], name)
        return f"{name}: {words}"

    def name_of(self, speaker: str) -> str | None:
        unit = self._names.get(NAME_PREFIX + speaker)
        words = self._sound_words(unit) if unit else None
        return words and unescaped(words)

    def _sound_words(self, unit: StoryUnit) -> str | None:
        entry = self.entry_for(unit)
        if not entry or entry.needs_review or not (words := self.words(entry, unit)):
            return None
        return None if self.slips(entry, unit) else words


@lru_cache(maxsize=4)
def _units_of(
    story: Story, splits_speakers: bool, names: tuple[tuple[str, str], ...]
) -> dict[str, StoryUnit]:
    """An editor makes a translation of one story at each keystroke."""
    return units_of(story, splits_speakers=splits_speakers, names=dict(names))


@lru_cache(maxsize=16)
def translation_of(story: Story, catalog: Catalog, language: str) -> Translation:
    return Translation(story, catalog, language)
