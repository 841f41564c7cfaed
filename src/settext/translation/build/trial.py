"""A build of a few lines, in memory, for looking at one unit while it is typed."""

from collections.abc import Iterator, Mapping

from settext.check.checker import CheckRun
from settext.check.comparing.built import CODES, BuiltFile, BuiltLines
from settext.check.findings import Finding
from settext.check.recheck import Surroundings, walk
from settext.check.survey import Shown, Survey
from settext.core.source import Key
from settext.layout.box import Box
from settext.runtime.setup import Setup
from settext.runtime.state import State
from settext.script.links import with_roles_of
from settext.script.script import COMMON, Script
from settext.script.texts import file_key, texts_of
from settext.translation.applying import Applied, TextOrigin, apply_translations
from settext.translation.build.builder import applied_script, with_breaks
from settext.translation.build.target import File
from settext.translation.live import TranslatedScript
from settext.translation.pairing import PairedCatalog
from settext.translation.units import Unit, file_name, units_in_line


class _AppliedLines(dict[Key, Applied]):
    """Lines that are left out are the source's."""

    def __init__(self, script: Script) -> None:
        super().__init__()
        self._script = script

    def __missing__(self, line_id: Key) -> Applied:
        return Applied(self._script.source(line_id).text, [TextOrigin(0, None, 0)], {})


class Trial:
    def __init__(
        self,
        files: Mapping[str, File],
        around: Surroundings,
        catalog: PairedCatalog,
        unfinished: Unit | None = None,
        *,
        fix: bool = True,
    ) -> None:
        """`files` are a target's, by the paths of their sources."""
        self._starts = [line for line in around.starts if line[0] in files]
        paths = {path for path, _ in (*around.starts, *around.sharers)}
        tables = _inserted_tables(files, catalog)
        files = {path: file for path, file in files.items() if path in paths}
        applied = {path: _AppliedLines(file.source.script) for path, file in files.items()}
        for path, line_id in (line for line in around.sharers if line[0] in files):
            script, binder = files[path].source.script, files[path].source.binder
            units = units_in_line(script, line_id, binder, file_name(script))
            text = script.source(line_id).text
            applied[path][line_id] = apply_translations(
                text, units, catalog.translation_of, binder, unfinished
            )
        made = {path: applied_script(file, applied[path]) for path, file in files.items()}
        scripts = tables | {path: script for path, (script, _) in made.items()}
        if fix:
            extents = {path: each for path, (_, each) in made.items()}
            shared = (file for path, file in files.items() if applied[path])
            scripts |= with_breaks(shared, scripts, extents, starts=set(around.starts)).scripts
        Script.join(scripts)
        self.files = {
            path: BuiltFile(file.source, applied[path], file.shown._replace(script=scripts[path]))
            for path, file in files.items()
        }
        self._lines = BuiltLines(self.files, catalog)

    def findings(self) -> list[Finding]:
        checks = CheckRun(CODES, keep_boxes=True)
        for path, line_id in self._starts:
            setup = self.files[path].shown
            checks.check(setup, texts_of(setup.script, setup.binder, line_id))
        return [finding for finding, _ in self._lines.findings(checks)]

    def shown(self, unit: Unit, state: State, like: Setup) -> Iterator[Shown]:
        """Yield all that play shows from the starts, in the area and with the names of `like`."""
        survey = Survey(state, goes_back=False)
        # A line has its speaker and style from those that lead to it.
        own = unit.line.path, unit.line.line_id
        for path, line_id in sorted(self._starts, key=lambda line: line == own):
            setup = self.files[path].shown._replace(area=like.area, catalog=like.catalog)
            yield from walk(survey, setup, line_id)

    def offsets_in(self, box: Box, unit: Unit) -> set[int]:
        """Return where in the built line each of a box's runs of a unit's own words starts."""
        offsets = set()
        for run in box.lines[0].passage.runs if box.lines else ():
            if run.span.source[1:3] != unit.line[1:3] or not run.text.strip():
                continue
            spaces = 0 if run.span.pinned else len(run.text) - len(run.text.lstrip())
            place = run.span.shifted(spaces).place
            if (origin := self._lines.origin(place)) and _is_of(origin, unit):
                offsets.add(run.span.source.column - unit.line.column + run.span.start)
        return offsets


def _inserted_tables(files: Mapping[str, File], catalog: PairedCatalog) -> dict[str, Script]:
    """Return those from which commands take words, such as the currency's, translated on demand."""
    return {
        path: with_roles_of(setup.script, TranslatedScript(setup.script, catalog, setup.binder))
        for path, (_, setup, _) in files.items()
        if is_inserted_table(setup.script)
    }


def is_inserted_table(script: Script) -> bool:
    return script.is_table and file_key(script.path) != COMMON.lower()


def _is_of(origin: TextOrigin, unit: Unit) -> bool:
    if origin.unit:
        return origin.unit.id == unit.id
    is_inside = unit.extent[0] <= origin.offset < unit.extent[1]
    return is_inside and not any(start <= origin.offset < end for start, end in unit.numbered)
