"""Find what would overflow, crash or go wrong in a script. Exit 1 for errors or warnings."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from settext.check.checker import CheckRun, in_reading_order, known_codes, read_config
from settext.check.findings import Finding, Severity
from settext.check.outcome import Outcome, new_findings, read_baseline, write_baseline
from settext.check.rules import RULES
from settext.check.rules.display import with_slot_advice
from settext.check.rules.translation import UNTRANSLATED, Undone
from settext.check.rules.voice import missing_clips
from settext.cli.findings import (
    Batch,
    add_path_arguments,
    annotate_gaps,
    incomplete,
    print_annotation,
    print_finding,
    record_failure,
    summary,
)
from settext.cli.options import distinct_paths, layout_options, matching_paths, one_path
from settext.cli.output import progress, say, say_json
from settext.core.errors import FileError, SetTextError, UsageError, count
from settext.core.files import read_bytes, real_path, write_atomically
from settext.core.source import Place
from settext.project.discovery import doubtful
from settext.project.project import heading
from settext.script.script import Script
from settext.translation.catalog import CatalogFile
from settext.translation.files import in_pages, names_catalog, open_file

_WIDEN = "If it should have those files too, run 'settext extract' on the whole source."


def _codes(text: str) -> list[str]:
    return [code.strip() for code in text.split(",") if code.strip()]


def add_arguments(parser: ArgumentParser) -> None:
    add_path_arguments(parser)
    parser.add_argument(
        "--against", metavar="SOURCE", help="what PATH, files or a catalog, translates"
    )
    for flag, meaning in (("--select", "report only these"), ("--ignore", "leave these out")):
        parser.add_argument(
            flag, type=_codes, action="extend", default=[], metavar="CODE,...", help=meaning
        )
    parser.add_argument(
        "--each", action="store_true", help="name each missing letter, file and translation"
    )
    parser.add_argument("--baseline", metavar="FILE", help="leave out the findings recorded there")
    parser.add_argument("--write-baseline", metavar="FILE", help="record the findings as accepted")
    parser.add_argument("--format", choices=("text", "json", "github"), default="text")
    parser.add_argument(
        "--html", metavar="FILE", help="also write a report to send to a writer or translator"
    )


def run(arguments: Namespace) -> int:
    if arguments.html and not arguments.html.lower().endswith((".html", ".htm")):
        raise UsageError(f"the report's name must end in .html, and {arguments.html} does not")
    if arguments.write_baseline and (arguments.html or arguments.baseline):
        raise UsageError(
            "--write-baseline records all findings and reports none; run it on its own"
        )
    style = "json" if arguments.json else arguments.format
    try:
        outcome = _check(arguments)
    except SetTextError as error:
        # An older report, or a run with no annotations, would pass for this run's result.
        outcome = Outcome(failures={error.place.path if error.place else "": error})
        if style == "github":
            annotate_gaps(outcome)
        with suppress(FileError):  # The first fault is the one to tell.
            _write_report(outcome, arguments)
        raise
    if arguments.write_baseline:
        write_baseline(arguments.write_baseline, outcome.findings, outcome.excerpts)
        recorded = f"recorded {count(len(outcome.findings), 'finding')}"
        lead = f"{incomplete(outcome)}; " if outcome.failures else ""
        say(f"{lead}{recorded} in {arguments.write_baseline}")
        return 2 if outcome.failures else 0
    _write_report(outcome, arguments)
    _print(outcome, style)
    if outcome.failures:
        return 2
    return int(any(finding.rule.severity is not Severity.NOTE for finding in outcome.findings))


def _check(arguments: Namespace) -> Outcome:
    known_codes([*arguments.select, *arguments.ignore])
    if arguments.write_baseline and os.path.exists(arguments.write_baseline):
        read_baseline(arguments.write_baseline)  # Refuses to overwrite any other kind of file.
    accepted = read_baseline(arguments.baseline) if arguments.baseline else None
    # Whoever asks for the untranslated texts wants more than their number.
    singly = RULES.keys() if arguments.each else {UNTRANSLATED.code} & {*arguments.select}
    outcome = Outcome(singly=singly)
    if catalogs := _catalogs(arguments):
        _check_catalogs(catalogs, arguments, outcome)
    else:
        _check_scripts(arguments, outcome)
    if accepted is not None:
        new = new_findings(outcome.findings, accepted, outcome.excerpts)
        outcome.findings, outcome.accepted = new, len(outcome.findings) - len(new)
    outcome.findings = list(with_slot_advice(outcome.findings, outcome.shown))
    return outcome


def _write_report(outcome: Outcome, arguments: Namespace) -> None:
    if arguments.html:
        from settext.check.report import FileNames, report_html

        names = FileNames(_expanded(arguments.paths), _expanded([arguments.against]))
        write_atomically(arguments.html, report_html(outcome, names).encode("utf-8", "replace"))


def _expanded(patterns: list[str | None]) -> list[str]:
    paths = []
    for pattern in (each for each in patterns if each and each != "-"):
        try:
            paths += matching_paths(pattern)
        except FileError:
            paths.append(pattern)
    return paths


def _print(outcome: Outcome, style: str) -> None:
    if style == "json":
        # With no catalog read, an empty list would say that they are sound.
        if outcome.checked or outcome.noun == "file":
            say_json([finding.as_json() for finding in outcome.told()])
    elif style == "github":
        annotate_gaps(outcome)
        for finding in outcome.told():
            print_annotation(finding)
    else:
        for finding in outcome.told():
            print_finding(finding, outcome.excerpts)
        say("\n".join([*outcome.remarks, summary(outcome)]))


def _catalogs(arguments: Namespace) -> list[str]:
    """Return the catalogs that are named, unless the settings list such files as scripts."""
    patterns = [each for each in arguments.paths if names_catalog(each)]
    if patterns and (len(patterns) < len(arguments.paths) or arguments.text is not None):
        raise UsageError(f"{patterns[0]} is a catalog; check it apart from scripts")
    return distinct_paths(patterns)


def _check_scripts(arguments: Namespace, outcome: Outcome) -> None:
    against = arguments.against and one_path(arguments.against)
    if against and names_catalog(against):
        raise UsageError(f"the catalog comes first: settext check {against} --against SOURCE")
    originals = None
    if against:
        from settext.project.originals import TranslatedFiles, TranslationSource

        originals = TranslationSource(Path(against), arguments.encoding)
    batch = Batch(arguments, outcome, originals.names if originals else ())
    checks = CheckRun(arguments.select, arguments.ignore, keep_boxes=bool(arguments.html))
    translated = TranslatedFiles(checks, originals, batch.includes) if originals else None
    for setup in batch.setups("checking"):
        script = setup.script
        outcome.themes[script.path] = script.settings.theme
        try:
            original = originals.original_of(Path(script.path)) if originals else None
            outcome.shown.append((setup, _texts(script, original)))
            is_source = originals and real_path(script.path) in originals.paths
            comparer = None if is_source else translated
            (comparer or checks).check(setup)
            outcome.checked.append(script.path)
        except FileError as error:
            batch.fail(error, script.path)
    if batch.project.story_files and originals and not outcome.checked:
        raise UsageError("a story is translated in a catalog; check that with --against")
    outcome.checked += batch.for_stories(checks.check)
    if translated:
        translated.note_missing_files(batch.project.paths)
        translated.note_inconsistencies()
        outcome.untranslated, outcome.texts = translated.untranslated, translated.texts
        outcome.without_source = translated.without_source
    outcome.findings, outcome.boxes = checks.findings(), checks.boxes()
    outcome.excerpts = checks.excerpts
    for codes in checks.codes():
        outcome.note_codes(codes)
    outcome.remarks += batch.headings
    outcome.passed_over = doubtful(batch.passed_over, batch.project.paths)


def _texts(script: Script, original: Script | None) -> Iterator[tuple[str, str]]:
    """They are joined only when they are asked for, which is when a letter is missing."""
    source = "".join(original.source(it).text for it in original) if original else ""
    yield "".join(script.source(it).text for it in script), source


def _check_catalogs(paths: list[str], arguments: Namespace, outcome: Outcome) -> None:
    """Build each in memory, and write nothing."""
    if not arguments.against or names_catalog(arguments.against):
        raise UsageError(
            "a catalog is checked against the files that it was extracted from: "
            f"settext check {paths[0]} --against SOURCE"
        )
    outcome.noun = "catalog"
    source = Path(one_path(arguments.against))
    for path in paths:
        try:
            _check_catalog(open_file(path, read_bytes(path)), source, arguments, outcome)
            outcome.checked.append(path)
        except FileError as error:
            record_failure(outcome, error, path)


def _check_catalog(
    file: CatalogFile, against: Path, arguments: Namespace, outcome: Outcome
) -> None:
    from settext.check.comparing.entries import source_changes  # These are slow to load.
    from settext.project.document import source_of_catalog
    from settext.project.document.interface import SourceRequest, part_notes

    request = SourceRequest(against, layout_options(arguments), arguments.encoding, arguments.base)
    source = source_of_catalog(request, file)
    catalog = source.paired(file.catalog_of(in_pages(file.entries)))
    if not source.is_source_of(catalog):
        cause = f"none of its entries is of words in {arguments.against}; is that its source?"
        plain = "none of its texts is in the source that it was compared with"
        raise FileError(cause, Place(catalog.path), plain=plain)
    codes = read_config(source.shown.script.settings, arguments.select, arguments.ignore).codes
    outcome.remarks = [*dict.fromkeys((*outcome.remarks, *map(heading, source.all_shown)))]
    found = list(source.check(catalog, codes, outcome, partial(progress, into_logs=False)))
    found += source_changes(source.units, source.outdated(catalog).values(), catalog)
    found += source.inconsistencies(catalog, codes)
    for setup in source.all_shown:
        if unvoiced := list(missing_clips(setup._replace(catalog=catalog))):
            found += unvoiced
            outcome.excerpts.add(setup.script)  # They stand in the source.
    if UNTRANSLATED.code in codes:
        outside = source.left_out(catalog)
        units = [it for it in source.units if it.id not in outside]
        found = [it for it in found if it.group != Undone.ABSENT or it.place.line_id not in outside]
        for message in part_notes(outside.values()):
            found.append(Finding(Place(catalog.path, 1, 1), UNTRANSLATED, message, hint=_WIDEN))
        undone = {it.place.line_id for it in found if it.rule.code == UNTRANSLATED.code}
        left = [it for it in units if (catalog.entry_at(it.id) or it).id in undone]
        outcome.untranslated += len(left)
        outcome.texts += len(units)
        outcome.untranslated_words += sum(source.word_counts[it.id] for it in left)
        outcome.words += sum(source.word_counts[it.id] for it in units)
    outcome.note_codes(codes)
    outcome.excerpts.add_catalog(catalog)
    texts = ((it.translation, it.source) for it in catalog.entries if not it.is_obsolete)
    outcome.shown.append((source.shown, texts))
    wanted = dict.fromkeys(each for each in found if each.rule.code in codes)
    outcome.findings += in_reading_order(wanted)
