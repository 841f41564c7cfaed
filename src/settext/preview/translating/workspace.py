"""A snapshot of a catalogue and its source. What has not changed is kept from the last one."""

import os
from pathlib import Path

from settext.building.stories import names_story
from settext.languages import language_fault
from settext.markup.errors import FileError
from settext.markup.files import note_read, read_bytes, real_path
from settext.markup.source import Place
from settext.preview.translating.overflows import Overflows
from settext.preview.translating.source import Opening, UnitSource
from settext.preview.translating.units import Units
from settext.preview.watch import Watch
from settext.preview.workspace import Workspace
from settext.translation.catalog_file import CatalogFile


class Opener:
    """Opens a catalogue's snapshots. A save reads neither the catalogue nor its source again."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self._file: CatalogFile | None = None
        self._source: tuple[object, Watch, tuple[UnitSource, Overflows]] | None = None

    def __call__(self) -> Workspace:
        return CatalogWorkspace(self, self.opening.catalog)

    def units(self, path: Path) -> Units:
        data, file = read_bytes(path), self._file
        if not file or (file.path, file.data) != (str(path), data):
            file = self._file = CatalogFile.of(str(path), data)
        language = None if self.opening.options.get("language") else file.catalog.language
        if fault := language and language_fault(language):
            raise FileError(fault, Place(file.path))
        source, overflows = self._source_of(file)
        is_whole = os.path.isdir(self.opening.source) or not source.needs_build
        units = Units(file, source, overflows, self._keep, is_whole=is_whole)
        self._require_related(units)
        return units

    def _keep(self, file: CatalogFile) -> None:
        self._file = file

    def _source_of(self, file: CatalogFile) -> tuple[UnitSource, Overflows]:
        causes = file.path, file.catalog.language, file.is_table, {it.file for it in file.records}
        if self._source and self._source[0] == causes and not self._source[1].changes():
            for path in self._source[1].paths:
                note_read(path)
            return self._source[2]
        self._source, watch = None, Watch()
        try:
            with watch.listening():
                source = _open_source(self.opening, file)
        finally:
            for path in watch.paths:
                note_read(path)
        self._source = causes, watch, (source, Overflows(source))
        return self._source[2]

    def _require_related(self, units: Units) -> None:
        live = [each for each in units.file.records if not each.is_obsolete]
        if not units.source.items:
            raise FileError("it has no words to translate", Place(str(self.opening.source)))
        if not units.catalog.is_related:
            files = ", ".join([*dict.fromkeys(each.file for each in live if each.file)][:3])
            cause = (
                f"none of its entries is of words in {self.opening.source}. Name what it was "
                f"extracted from{f', which has {files}' if files else ''}: "
                f"settext preview {Path(units.file.path).name} --against SOURCE"
            )
            raise FileError(cause, Place(units.file.path))


def _open_source(opening: Opening, file: CatalogFile) -> UnitSource:
    note_read(opening.source)
    if names_story(opening.source, opening.base):
        from settext.preview.translating.story_source import StorySource

        return StorySource(opening, file)
    from settext.preview.translating.script_source import ScriptSource

    return ScriptSource(opening, file.catalog)


class CatalogWorkspace(Workspace):
    def __init__(self, opener: Opener, path: Path) -> None:
        self._opener = opener
        super().__init__(path, None, None, {})

    def _open_file(self, path: Path) -> None:
        units = self._opener.units(path)
        language = units.source.shown.area.language
        self.by_language[language], self.paths[language] = {}, {path.name: str(real_path(path))}
        self.catalogs[path.name] = lambda: units

    def at(self, path: Path) -> Workspace:
        return CatalogWorkspace(self._opener, path)
