"""Makes a translation's files from the source and a catalog, and adds the breaks."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from settext.check.fix.edits import Extents
from settext.check.fix.fixer import Fixed, fixed_scripts
from settext.core.errors import FileError
from settext.core.files import as_unicode, read_bytes
from settext.core.source import Key, Place
from settext.script.editing import changed_lines, file_with
from settext.script.links import with_roles_of
from settext.script.script import Script
from settext.translation.applying import Applied, translated_lines
from settext.translation.build.target import File
from settext.translation.catalog import Entry, is_name_id
from settext.translation.pairing import PairedCatalog

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


class BuildStatus(StrEnum):
    """What became of a unit. All but the first keep the source's words."""

    TRANSLATED = "translated"
    EMPTY = "empty"
    FOR_REVIEW = "for review"
    FAULTY = "faulty"


class Built(NamedTuple):
    files: dict[Path, bytes]
    counts: Counter[BuildStatus]
    faults: list[tuple[str, FileError]]
    """The id of each faulty unit, and the first thing that is wrong with it."""
    unused: int
    """Translations of words that the source does not have."""
    fixed_lines: int
    overflows: int
    """Those that no break mends."""


def build(
    sources: Sequence[File],
    copies: Mapping[Path, Path],
    catalog: PairedCatalog,
    progress: Progress,
    *,
    fix: bool,
    only_changed: bool,
) -> Built:
    scripts: dict[str, Script] = {}
    extents: dict[str, Extents] = {}
    counts, faults, fixed_lines, overflows = Counter[BuildStatus](), [], 0, 0
    for file in progress(sources, "translating"):
        script, lines = file.source.script, {}
        for line_id, units, applied in translated_lines(script, catalog, file.source.binder):
            lines[line_id] = applied
            for unit in filter(catalog.needs, units):
                entry, errors = catalog.entry_for(unit), applied.errors.get(unit.id)
                counts[_status(entry, bool(errors))] += 1
                if entry and errors:
                    place = entry.place or Place(catalog.path)
                    faults.append((unit.id, FileError(errors[0].message, place)))
        scripts[script.path], extents[script.path] = applied_script(file, lines)
    if fix:
        fixed, _, overflows = with_breaks(
            sources, scripts, extents, progress, only_changed=only_changed
        )
        fixed_lines = sum(len(changed_lines(scripts[path], fixed[path])) for path in fixed)
        scripts = scripts | fixed
    encoding = sources[0].source.script.encoding
    copied = () if only_changed else copies.items()
    files = {path: as_unicode(read_bytes(it), str(it), encoding) for path, it in copied}
    for path, source, _ in sources:
        changes = changed_lines(source.script, scripts[source.script.path])
        if changes or not only_changed:
            files[path] = file_with(source.script, changes, in_unicode=True)
    unused = sum(not is_name_id(each.id) for each in catalog.unused().values())
    return Built(files, counts, faults, unused, fixed_lines, overflows)


def _status(entry: Entry | None, has_errors: bool) -> BuildStatus:
    if not entry or not entry.translation.strip():
        return BuildStatus.EMPTY
    if entry.needs_review:
        return BuildStatus.FOR_REVIEW
    return BuildStatus.FAULTY if has_errors else BuildStatus.TRANSLATED


def applied_script(file: File, lines: Mapping[Key, Applied]) -> tuple[Script, Extents]:
    """Return a file's script with these lines, and where their translated words stand."""
    script = file.source.script
    texts = {key: lines[key].text if key in lines else script.source(key).text for key in script}
    if script.is_toml:
        named = {key: script.source(key)._replace(text=text) for key, text in texts.items()}
        translated = script.with_lines(named)
    else:
        translated = script.with_lines(list(texts.values()))
    translated.settings = file.shown.script.settings
    extents = ((at, unit_extents(lines[key])) for at, key in enumerate(script) if key in lines)
    return with_roles_of(script, translated), {at: [*it.values()] for at, it in extents if it}


def unit_extents(applied: Applied) -> dict[str, tuple[int, int]]:
    """Return where each translation starts and ends, with the numbered commands inside it."""
    found: dict[str, tuple[int, int]] = {}
    for origin, following in pairwise(applied.origins):
        if origin.unit:
            start, _ = found.get(origin.unit.id, (origin.start, 0))
            found[origin.unit.id] = start, following.start
    return found


def with_breaks(
    files: Iterable[File],
    scripts: Mapping[str, Script],
    extents: Mapping[str, Extents],
    progress: Progress = lambda each, doing: each,
    *,
    only_changed: bool = False,
    starts: Collection[tuple[str, Key]] | None = None,
) -> Fixed:
    """In its own slot, the source's text stays as its authors left it. In another, all may move."""
    Script.join(scripts)
    setups, only = [], {}
    for _, source, shown in files:
        path = source.script.path
        # Breaks alone would ship a file of the source's words over the slot's own.
        is_shipped = not only_changed or extents[path]
        is_moved = is_shipped and source.script.folder and shown.game.slot != source.game.slot
        if not is_moved:
            only[path] = extents[path]
        if shown.area.typesetter.can_overflow and (is_moved or only[path]):
            setups.append(shown._replace(script=scripts[path]))

    def fail(error: FileError) -> None:
        raise error

    return fixed_scripts(
        setups, fail, lambda each: progress(each, "adding breaks"), only, starts, wrap_rest=True
    )
