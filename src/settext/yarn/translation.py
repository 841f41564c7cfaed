"""A story's lines in a catalogue's words."""

import re
from collections.abc import Mapping
from functools import lru_cache

from settext.translation.catalog import NAME_PREFIX, Catalog, Entry, is_name_id
from settext.translation.formats.string_table import lock_of
from settext.translation.pairing import PairedCatalog, Partner, Texts, story_partners
from settext.yarn.line_ids import lasting_ids
from settext.yarn.line_parser import RawText
from settext.yarn.translation_errors import Slip, slips_in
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
        self.is_table = catalog.is_table
        self.units = _units_of(story, not self.is_table, tuple(names.items()))
        self._names = {unescaped(it.id): it for it in self.units.values() if it.is_name}
        parts = catalog.parts or [catalog]
        ids = self.units.keys() - {each.id for each in self._names.values()}
        own = [it for it in parts if any(each.id in ids for each in it.entries)] or parts
        # The catalog of another story has nothing for this one but names.
        others = (Catalog(it for it in each.entries if is_name_id(it.id)) for each in parts)
        self._catalogs = [*map(self._paired, [*own, *(others if catalog.parts else ())])]
        self.catalog = self._catalogs[0]

    def _paired(self, catalog: Catalog) -> PairedCatalog:
        if isinstance(catalog, PairedCatalog):
            return catalog
        units = [(each.id, source_of(each, self.is_table)) for each in self.units.values()]
        return PairedCatalog(catalog, partners_in(self._story, catalog, units))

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
        for entry in filter(None, (each.entry_for(unit) for each in self._catalogs)):
            words = "" if entry.needs_review else self.words(entry, unit)
            if words and not self.slips(entry, unit):
                return words
        return None


def source_of(unit: StoryUnit, is_table: bool) -> str:
    """Return what a catalog holds of a unit's words."""
    return lock_of(as_in_table(unit.text)) if is_table else unit.text


def partners_in(story: Story, catalog: Catalog, units: Texts) -> dict[str, Partner]:
    """Return the entry for each of a story's units that has one."""
    live = (each for each in catalog.entries if not each.is_obsolete)
    lasting = lasting_ids(story, {each.id.removeprefix("line:") for each in live})
    return story_partners(catalog, units, {f"line:{each}" for each in lasting})


@lru_cache(maxsize=4)
def _units_of(
    story: Story, splits_speakers: bool, names: tuple[tuple[str, str], ...]
) -> dict[str, StoryUnit]:
    """An editor makes a translation of one story at each keystroke."""
    return units_of(story, splits_speakers=splits_speakers, names=dict(names))


@lru_cache(maxsize=16)
def translation_of(story: Story, catalog: Catalog, language: str) -> Translation:
    return Translation(story, catalog, language)
