"""The part of `check` that takes catalogues. It builds each in memory, and writes nothing."""

from argparse import Namespace
from collections.abc import Collection
from functools import partial
from pathlib import Path

from settext.check.checker import CheckRun
from settext.check.comparing import entries
from settext.check.comparing.built import CODES, BuiltFile, BuiltLines
from settext.check.config import read_config
from settext.check.findings import Finding
from settext.check.outcome import Outcome
from settext.check.rules.translation import UNTRANSLATED
from settext.cli.options import heading, layout_options
from settext.cli.output import progress, report
from settext.cli.paths import one_path
from settext.core.errors import FileError, UsageError
from settext.core.files import decode, read_bytes
from settext.core.languages import language_fault
from settext.core.source import Place
from settext.script.cast import cast_of
from settext.script.formats import named_lines, split_lines
from settext.script.links import with_roles_of
from settext.script.script import Script
from settext.translation.applying import TranslatedLine, translated_lines
from settext.translation.build.builder import build
from settext.translation.build.target import (
    Target,
    names_shown,
    names_story,
    settings_at,
    story_and_setup,
    trial_target,
)
from settext.translation.catalog import Catalog, is_name_id
from settext.translation.files import is_catalog, open_file, read_catalog
from settext.translation.pairing import PairedCatalog, file_of, files_of
from settext.translation.units import file_name

_Lines = dict[Path, list[TranslatedLine]]
"""By the path of their built file."""
_progress = partial(progress, into_logs=False)


def check_catalogs(paths: list[str], arguments: Namespace, outcome: Outcome) -> None:
    if not arguments.against or is_catalog(arguments.against):
        raise UsageError(
            "a catalogue is checked against the files that it was extracted from: "
            f"settext check {paths[0]} --against SOURCE"
        )
    outcome.noun = "catalogue"
    check = (
        _check_story if names_story(Path(one_path(arguments.against)), arguments.base) else _check
    )
    for path in paths:
        try:
            catalog = read_catalog(path)
            language = None if arguments.language else catalog.language
            if fault := language and language_fault(language):
                raise FileError(fault, Place(catalog.path))
            check(catalog, arguments, outcome)
            outcome.checked.append(path)
        except FileError as error:
            failed = error.place.path if error.place else path
            if outcome.failures.setdefault(failed, error) is error:
                report(error)
            if failed != path:
                outcome.stopped[path] = failed


def _check_story(catalog: Catalog, arguments: Namespace, outcome: Outcome) -> None:
    from settext.check.comparing.entries import story_findings
    from settext.translation.story import Translation

    options = layout_options(arguments)
    options["language"] = options.get("language") or catalog.language
    source = Path(one_path(arguments.against))
    document = open_file(catalog.path, read_bytes(catalog.path))
    story, _, shown = story_and_setup(
        source, catalog.path, document, options, arguments.encoding, arguments.base
    )
    names = cast_of(settings_at(source, arguments.base)).names
    translation = Translation(story, catalog, shown.area.language, names)
    units = translation.units
    if not translation.catalog.is_related:
        raise _stranger(catalog, arguments)
    outcome.remarks.append(heading(shown, offer_other=False))
    codes = read_config(shown.script.settings, arguments.select, arguments.ignore).codes
    _add(list(story_findings(translation, shown)), len(units), codes, catalog, outcome)


def _stranger(catalog: Catalog, arguments: Namespace) -> FileError:
    cause = f"none of its entries is of words in {arguments.against}; is that its source?"
    plain = "none of its texts is in the source that it was compared with"
    return FileError(cause, Place(catalog.path), plain=plain)


def _check(read: Catalog, arguments: Namespace, outcome: Outcome) -> None:
    against, options = Path(one_path(arguments.against)), layout_options(arguments)
    target = trial_target(against, read, options, arguments.encoding, arguments.base)
    catalog, settings = target.paired(read, options), target.files[0].shown.script.settings
    codes = read_config(settings, arguments.select, arguments.ignore).codes
    lines: _Lines = {}
    found: list[Finding] = []
    for path, source, shown in _progress(target.files, "reading"):
        lines[path] = list(translated_lines(source.script, catalog, source.binder))
        found += (it for line in lines[path] for it in entries.unit_findings(line, catalog, shown))
    units = [unit for each in lines.values() for line in each for unit in line.units]
    names, files = {file_name(each.source.script).lower() for each in target.files}, files_of(read)
    if files.isdisjoint(names) and not catalog.is_related:
        raise _stranger(catalog, arguments)

    outcome.themes[catalog.path] = settings.theme
    speakers = names_shown((each.source for each in target.files), options).values()
    found += entries.name_findings(speakers, catalog, target.files[0].shown)
    found += (
        it for each in (units, speakers) for unit in each for it in entries.changed(unit, catalog)
    )
    for entry in catalog.unused().values():
        # The catalog's other files would have their speakers too.
        if files <= names if is_name_id(entry.id) else file_of(entry.id) in names:
            found.append(entries.gone(entry, catalog))
        elif not is_name_id(entry.id):
            outcome.of_other_files += 1
    outcome.remarks.extend({heading(it.shown, offer_other=False): None for it in target.files})
    if codes & CODES:
        found += _in_boxes(target, catalog, lines, outcome)
    _add(found, len(units) + len(speakers), codes, catalog, outcome)


def _add(
    found: list[Finding], units: int, codes: Collection[str], catalog: Catalog, outcome: Outcome
) -> None:
    undone = sum(each.rule.code == UNTRANSLATED.code for each in found)
    if UNTRANSLATED.code in codes:
        outcome.untranslated += undone
        outcome.texts += units
    outcome.note_codes(codes)
    outcome.excerpts.add_catalog(catalog)
    wanted = dict.fromkeys(each for each in found if each.rule.code in codes)
    outcome.findings.extend(sorted(wanted, key=lambda finding: finding.reading_order))


def _in_boxes(
    target: Target, catalog: PairedCatalog, lines: _Lines, outcome: Outcome
) -> list[Finding]:
    files = _built_files(target, catalog, lines)
    Script.join({path: each.shown.script for path, each in files.items()})
    checks = CheckRun(CODES, keep_boxes=True)
    for file in _progress(list(files.values()), "checking"):
        checks.check(file.shown)
    built = BuiltLines(files, catalog)
    if broken := built.broken_boxes():
        outcome.remarks.append(f"the build will add breaks to {broken:,} box{'es' * (broken > 1)}")
    found = dict(built.findings(checks))
    outcome.boxes.update({finding: box for finding, box in found.items() if box})
    return list(found)


def _built_files(target: Target, catalog: PairedCatalog, lines: _Lines) -> dict[str, BuiltFile]:
    written = build(target, catalog, _progress, fix=True, only_changed=False).files
    files = {}
    for path, source, shown in target.files:
        original = source.script
        text = decode(written[path], original.path, original.encoding)
        script = shown.script.with_lines(
            named_lines(text, original.path) if original.is_toml else split_lines(text)
        )
        applied = {line.id: line.applied for line in lines[path]}
        built = shown._replace(script=with_roles_of(original, script))
        files[original.path] = BuiltFile(source, applied, built)
    return files
