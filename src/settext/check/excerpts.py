"""The text around a finding."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from settext.markup.files import read_text
from settext.markup.source import Key, Place, Source
from settext.script.formats import LINE_END, split_lines
from settext.script.script import Script

if TYPE_CHECKING:
    from settext.translation.catalog import Catalog, Entry

_BEFORE, _AFTER = 45, 35
_LINE_ENDS = str.maketrans("\n\r", "\u240a\u240d")


class Excerpts:
    def __init__(self) -> None:
        self._scripts: dict[str, Script] = {}
        self._toml_lines: dict[str, list[str]] = {}
        self._story_lines: dict[str, list[str]] = {}
        self._entries: dict[str, dict[Key | None, Entry]] = {}
        self._originals: dict[str, Callable[[Key], Source | None]] = {}

    def add_catalog(self, catalog: "Catalog") -> None:
        live = (each for each in catalog.entries if not each.is_obsolete)
        self._entries[catalog.path] = {each.id: each for each in live}

    def add_story_file(self, file: Source) -> None:
        self._story_lines[file.path] = split_lines(file.text, LINE_END)

    def add_originals(self, path: str, original_of: Callable[[Key], Source | None]) -> None:
        self._originals[path] = original_of

    def original(self, place: Place) -> Source | None:
        """Return the source's text for a place in a translated file."""
        original_of, script = self._originals.get(place.path), self._scripts.get(place.path)
        if not original_of or script is None or not place.line:
            return None
        # A common line has another id when a map leads to it.
        line_id = place.line_id if script.is_toml else place.line - 1
        return None if line_id is None else original_of(line_id)

    def is_unit(self, place: Place) -> bool:
        return place.path in self._entries

    def entry(self, place: Place) -> "Entry | None":
        """Return the catalogue's entry at a place. A unit that the catalogue lacks has none."""
        return self._entries.get(place.path, {}).get(place.line_id)

    def add(self, script: Script) -> None:
        """Keep the first script for a path: a later one may have its lines put in order."""
        self._scripts.setdefault(script.path, script)

    def line(self, place: Place) -> str:
        """Return the line of the file on which a place is, or in a catalogue the translation."""
        if self.is_unit(place):
            return entry.translation if (entry := self.entry(place)) else ""
        script, index = self._scripts.get(place.path), (place.line or 0) - 1
        if place.path in self._story_lines:
            return "".join(self._story_lines[place.path][index : index + 1])
        if script is None:
            return ""
        if not script.is_toml:
            return script.source(index).text if 0 <= index < len(script) else ""
        if place.path not in self._toml_lines:
            self._toml_lines[place.path] = split_lines(read_text(place.path, script.encoding))
        return "".join(self._toml_lines[place.path][index : index + 1])

    def guessed_line(self, place: Place) -> str:
        """Return the line of a TOML file by which the first release's baselines know a place.

        It counted line feeds in the value from the string's start, and found no inline table.
        """
        script, line_id = self._scripts.get(place.path), place.line_id
        if script is None or not script.is_toml or line_id is None or line_id not in script:
            return self.line(place)
        source = script.source(line_id)
        is_inline = "{" in self.line(place._replace(line=source.line))[: source.column - 1]
        first = 1 if is_inline else source.line + source.quoted.startswith(("\n", "\r\n"), 3)
        feeds = source.text.count("\n", 0, source.offset_of(place))
        return self.line(place._replace(line=first + feeds))

    def around(self, place: Place) -> tuple[str, str]:
        """Return a little of what stands before a place, and of what stands from there on."""
        line, offset = self.line(place).translate(_LINE_ENDS), (place.column or 1) - 1
        before, after = line[max(offset - _BEFORE, 0) : offset], line[offset : offset + _AFTER]
        return "..." * (offset > _BEFORE) + before, after + "..." * (len(line) > offset + _AFTER)
