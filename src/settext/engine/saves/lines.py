"""The save's table of lines: where each stood, and which line of today's script it is."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from settext.engine.catalogs import untranslated, untranslated_script
from settext.engine.journal import trace_of
from settext.engine.saves import schema
from settext.engine.saves.envelope import Data
from settext.engine.saves.finding import File, target
from settext.engine.saves.pieces import read_source, write_source
from settext.engine.setup import NO_SCRIPT, Setup
from settext.markup.errors import MissingLineError, excerpt
from settext.markup.source import Key, Place, Source
from settext.script.outline import Reference, references_in, with_ids
from settext.script.script import COMMON, Script


class LostError(Exception):
    """A saved line, or the place in it, is not in today's script for certain."""

    def __init__(self, line: Source, why: str) -> None:
        file = "the script" if line.path.startswith("<") else line.path
        name = "the line" if line.line_id is None else f"id {line.line_id!r}"
        self.cause = f"{name} of {file}, {excerpt(line.text)!r}, {why}"
        self.place = Place(line.path, line_id=line.line_id)


class LineWriter:
    def __init__(self, setup: Setup) -> None:
        self.rows: list[Data] = []
        self.targets: dict[Reference, Data] = {}
        self._script, self._binder = setup.script, setup.binder
        self._numbers: dict[Source, int] = {}

    def number(self, source: Source) -> int:
        if source not in self._numbers:
            self._numbers[source] = len(self.rows)
            row, original = write_source(source) | self._home(source), untranslated(source)
            if original is not source:
                is_own = "loose" in row or self._script is NO_SCRIPT
                row["original"] = original.text if is_own else trace_of(source, self._binder)
            self.rows.append(row)
        return self._numbers[source]

    def note_targets(self, command: str) -> None:
        """Keep the lines that a command names, since no edit of the script will renumber it."""
        for *_, reference in references_in(command, self._binder):
            with suppress(MissingLineError):
                file, line_id = target(self._script, reference)
                line = self.number(file.source(line_id))
                self.targets[reference] = schema.filled(reference._asdict()) | {"line": line}

    def _home(self, source: Source) -> Data:
        script, source = untranslated_script(self._script), untranslated(source)
        if script is NO_SCRIPT:
            return {"loose": True} if source.line_id is None else {}
        for where, line_id in self._possible_homes(source):
            with suppress(MissingLineError):
                file, own_id = target(script, Reference(line_id, **where))
                if own_id in file and (found := file.source(own_id)).text == source.text:
                    if source.line_id is not None and found.path != source.path:
                        continue
                    clues = File(file, script, self._binder).clues(own_id)
                    return {**where, "id": line_id, "clues": clues}
        return {"loose": True}

    def _possible_homes(self, source: Source) -> Iterator[tuple[Data, Key]]:
        script, line_id = untranslated_script(self._script), source.line_id
        if line_id is None:  # A plain string may be a copy of one of the lines.
            yield from (({}, each) for each in script if script.source(each).text == source.text)
            return
        yield {}, line_id
        for table in (_stem(source.path), COMMON, "MenuText"):
            yield {"table": table}, line_id
        if script.folder:
            yield {"map": script.folder.map_key(Path(source.path))}, line_id


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].strip("<>")


class LineReader:
    def __init__(self, document: Data, setup: Setup) -> None:
        self._rows: list[Data] = document.get("lines", [])
        self._script, self._binder = setup.script, setup.binder
        self._targets = {
            Reference(each["id"], each.get("table"), each.get("map")): each["line"]
            for each in document.get("targets", ())
        }
        self._found: dict[int, Source] = {}
        self._translated = setup.translated

    def saved(self, number: int) -> Source:
        row = self._rows[number]
        source = read_source(row)
        return source if "file" in row else source._replace(line_id=None)

    def is_loose(self, number: int) -> bool:
        return bool(self._rows[number].get("loose"))

    def today(self, number: int) -> Source:
        """Return a line as it is now. With no script at hand, that is as it was saved."""
        row, saved = self._rows[number], self.saved(number)
        if self._script is NO_SCRIPT or self.is_loose(number):
            if isinstance(original := row.get("original", saved.text), str):
                return self._translated(saved._replace(text=original))
            return saved
        if number not in self._found:
            found = self._find(row)
            if found is None and "id" in row:
                raise LostError(read_source(row), "is gone, or too changed to be known for certain")
            if found is None:
                found = self._translated(saved)
            elif "file" not in row and self._is_same(row, found):
                found = self._translated(saved._replace(text=untranslated(found).text))
            self._found[number] = found
        return self._found[number]

    def _is_same(self, row: Data, line: Source) -> bool:
        """Whether a line is the saved one, in whichever words."""
        if "original" in row:
            return bool(row["original"] == trace_of(line, self._binder))
        return bool(row["text"] == untranslated(line).text)

    def _find_in(self, file: Script, line_id: Key | None, row: Data) -> Key | None:
        """Look among the source's own words if they are known, and else among the translation's."""
        text, script = row["text"], self._script
        originals = untranslated_script(file)
        if "original" in row:
            lines = map(originals.source, originals)
            text = next((each.text for each in lines if self._is_same(row, each)), None)
        if text is None:
            lines_now = File(file, script, self._binder)
            return lines_now.find(line_id, row["text"], row.get("clues", {}))
        sources = File(originals, untranslated_script(script), self._binder)
        return sources.find(line_id, text, row.get("clues", {}))

    def _find(self, row: Data) -> Source | None:
        script, line_id = self._script, row.get("id")
        where = Reference(0 if line_id is None else line_id, row.get("table"), row.get("map"))
        if "clues" not in row and "file" in row:
            where = self._by_file_name(where, row["file"])
        with suppress(MissingLineError):
            file, own_id = target(script, where)
            found = self._find_in(file, None if line_id is None else own_id, row)
            if found is not None:
                is_common = own_id != where.id and isinstance(found, int)
                return script.source(-int(found) - 1) if is_common else file.source(found)
        return None

    def _by_file_name(self, where: Reference, name: str) -> Reference:
        """Tell which file a line is from, if the save has only that file's name."""
        script, stem = self._script, _stem(name)
        if stem == _stem(script.path) or (isinstance(where.id, int) and where.id < 0):
            return where
        if script.table(stem):
            return where._replace(table=stem)
        maps = script.folder.maps if script.folder else ()
        return where._replace(
            map=next((each for each in maps if _stem(each) == stem.lower()), None)
        )

    def renumbered(self, command: str) -> str:
        """Return a command that stands in no line, naming the same lines by today's ids."""
        ids = []
        for start, end, reference in references_in(command, self._binder):
            if (number := self._targets.get(reference)) is not None:
                then, now = self.saved(number).line_id, self.today(number).line_id
                if now is not None and now != then:
                    # A common line is counted down from -1 by a map.
                    is_common = then != reference.id and isinstance(now, int)
                    ids.append((start, end, -int(now) - 1 if is_common else now))
        return with_ids(command, ids)
