"""A script that reads as its translation. Each line is translated when it is first asked for."""

from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from settext.core.errors import SetTextError
from settext.core.source import Key, Place, Source
from settext.markup.binding import Binder
from settext.script.script import Script
from settext.translation.applying import Applied, Replacer, apply_translations, wording
from settext.translation.catalog import Catalog
from settext.translation.pairing import PairedCatalog, files_of, paired
from settext.translation.units import Unit, file_name, units_in_line, units_of


class TranslatedSource(Source):
    """A string in other words. Its places are those of the original, which is what a file has."""

    original: Source
    _applied: Applied

    @classmethod
    def of(cls, original: Source, applied: Applied) -> Source:
        if applied.text == original.text:
            return original
        source = cls(applied.text, *original[1:5])
        source.original, source._applied = original, applied
        return source

    def _replace(self, /, **changes: Any) -> Source:  # type: ignore[override]
        if "text" in changes:
            return Source(*self)._replace(**changes)
        return self.of(self.original._replace(**changes), self._applied)

    def place(self, offset: int = 0) -> Place:
        _, unit, at = self._applied.origin_of(offset)
        return self.original.place(unit.extent[0] if unit else at)


class TranslatedScript(Script):
    def __init__(
        self, original: Script, catalog: Catalog, binder: Binder, replacer: Replacer | None = None
    ) -> None:
        vars(self).update(vars(original), _derived={})
        self.original, self._catalog, self._binder = original, catalog, binder
        self._name, self._replacer = file_name(original), replacer
        self._translated: dict[Source, Source] = {}

    def source(self, line_id: Key) -> Source:
        line = super().source(line_id)
        if line_id not in self:  # A common line, which its own file has translated.
            return line
        if line not in self._translated:
            self._translated[line] = TranslatedSource.of(line, self._applied(line_id, 0, line.text))
        return self._translated[line]

    def _applied(self, line_id: Key, start: int, text: str) -> Applied:
        """Translate a line, or the field of it that starts at an offset."""
        units = [
            unit._replace(
                extent=(unit.extent[0] - start, unit.extent[1] - start),
                numbered=tuple((first - start, last - start) for first, last in unit.numbered),
            )
            for unit in units_in_line(self.original, line_id, self._binder, self._name)
            if start <= unit.extent[0] and unit.extent[1] <= start + len(text)
            if not unit.separator or text == unit.line.text
        ]
        return apply_translations(
            text, units, self._translation_of, self._binder, None, self._replacer
        )

    @cached_property
    def _paired(self) -> list[PairedCatalog]:
        """Of several catalogs, those that have this file. With none, it may have been renamed."""
        if isinstance(self._catalog, PairedCatalog):
            return [self._catalog]
        parts = self._catalog.parts or [self._catalog]
        own = [each for each in parts if self._name.lower() in files_of(each)]
        if not (own or self._name):
            return []
        units = [each[:2] for each in units_of(self.original, self._binder)]
        return [paired(each, units, self.original, self._binder) for each in own or parts]

    def _translation_of(self, unit: Unit) -> str | None:
        if not self._paired:
            return self._catalog.translation_of_words(unit.text)
        *first, last = (each.translation_at(unit.id) for each in self._paired)
        sound = (it for it in first if it and not wording(unit, it, self._binder).errors)
        return next(sound, last)

    def neighbour(self, key: str) -> Script | None:
        other = self.original.neighbour(key)
        return other and translated_script(other, self._catalog, self._binder)

    def part(self, source: Source) -> Source | None:
        """Translate a string, if it is one of this file's lines or a field of one."""
        if source.line_id is None:  # A plain string may be a copy of a line.
            copies = (each for each in self if self.original.source(each).text == source.text)
            line_id, start = next(copies, None), 0
            if line_id is None:
                return None
        else:
            with suppress(SetTextError):
                if self.original.source(source.line_id) == source:
                    return self.source(source.line_id)
            line_id = source.line_id
            if line_id not in self:
                return None
            line = self.original.source(line_id)
            start = source.column - line.column
            if line.path != source.path or not line.text.startswith(source.text, start):
                return None
        return TranslatedSource.of(source, self._applied(line_id, start, source.text))


@lru_cache(maxsize=512)
def translated_script(script: Script, catalog: Catalog, binder: Binder) -> TranslatedScript:
    return TranslatedScript(script, catalog, binder)


def translated(source: Source, script: Script, catalog: Catalog, binder: Binder) -> Source:
    """Return any string in a catalog's words. One that is no line is known by its words alone."""
    if found := translated_script(script, catalog, binder).part(source):
        return found
    units = units_in_line(Script([source.text]), 0, binder, "")
    applied = apply_translations(
        source.text, units, lambda it: catalog.translation_of_words(it.text), binder
    )
    return TranslatedSource.of(source, applied)
