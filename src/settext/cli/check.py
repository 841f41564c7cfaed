"""Find what would overflow, crash or go wrong in a script. Exit 1 for errors or warnings."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from settext.check.baseline import new_findings, read_baseline, write_baseline
from settext.check.config import known_codes
from settext.check.counting import count
from settext.check.excerpts import Excerpts
from settext.check.findings import Finding, Severity
from settext.check.gathering import gathered
from settext.check.originals import Originals
from settext.check.rules import RULES
from settext.check.rules.translation import UNTRANSLATED
from settext.check.run import CheckRun
from settext.cli.findings_output import Report, print_annotation, print_finding, tally
from settext.cli.output import say, say_json
from settext.cli.scripts import Scripts, add_path_arguments
from settext.cli.wildcards import matching_paths, one_path
from settext.markup.errors import FileError, UsageError
from settext.markup.files import write_atomically
from settext.script.settings import find_settings
from settext.translation.files import is_catalog


def _codes(text: str) -> list[str]:
    return [code.strip() for code in text.split(",") if code.strip()]


def add_arguments(parser: ArgumentParser) -> None:
    add_path_arguments(parser)
    parser.add_argument(
        "--against", metavar="SOURCE", help="what PATH, files or a catalogue, translates"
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
    parser.add_argument("--html", metavar="FILE", help="also write a report with pictures")


def run(arguments: Namespace) -> int:
    known_codes([*arguments.select, *arguments.ignore])
    if arguments.write_baseline and os.path.exists(arguments.write_baseline):
        read_baseline(arguments.write_baseline)  # Refuses to overwrite any other kind of file.
    if arguments.html and not arguments.html.lower().endswith((".html", ".htm")):
        raise UsageError(f"the report's name must end in .html, and {arguments.html} does not")
    if arguments.write_baseline and (arguments.html or arguments.baseline):
        raise UsageError(
            "--write-baseline records all findings and reports none; run it on its own"
        )
    accepted = read_baseline(arguments.baseline) if arguments.baseline else None
    if catalogs := _catalogs(arguments):
        from settext.cli.check_catalogs import check_catalogs

        report = check_catalogs(catalogs, arguments)
    else:
        report = _check_scripts(arguments)
    findings, excerpts = report.findings, report.excerpts
    if arguments.write_baseline:
        write_baseline(arguments.write_baseline, findings, excerpts)
        say(f"recorded {count(len(findings), 'finding')} in {arguments.write_baseline}")
        return 2 if report.has_failed else 0
    if accepted is not None:
        findings = new_findings(findings, accepted, excerpts)
    # Whoever asks for the untranslated texts wants more than their number.
    singly = RULES.keys() if arguments.each else {UNTRANSLATED.code} & {*arguments.select}
    findings = gathered(findings, singly)

    summary = f"{report.checked} checked: {tally(findings)}{''.join(report.tails)}"
    if arguments.html:
        from settext.preview.report import report_html

        page = report_html(findings, report.boxes, excerpts, [summary, *report.remarks])
        write_atomically(arguments.html, page.encode("utf-8", "replace"))
    style = "json" if arguments.json else arguments.format
    _print(findings, excerpts, style, [*report.remarks, summary])
    if report.has_failed:
        return 2
    return int(any(finding.rule.severity is not Severity.NOTE for finding in findings))


def _print(findings: list[Finding], excerpts: Excerpts, style: str, closing: list[str]) -> None:
    if style == "json":
        say_json([finding.as_json() for finding in findings])
        return
    for finding in findings:
        if style == "github":
            print_annotation(finding)
        else:
            print_finding(finding, excerpts)
    if style == "text":
        say("\n".join(closing))


def _catalogs(arguments: Namespace) -> list[str]:
    """Return the catalogues that are named, unless the settings list such files as scripts."""
    patterns = [
        each
        for each in arguments.paths
        if is_catalog(each) and not _is_listed_as_script(Path(each))
    ]
    if patterns and (len(patterns) < len(arguments.paths) or arguments.text is not None):
        raise UsageError(f"{patterns[0]} is a catalogue; check it apart from scripts")
    return [path for pattern in patterns for path in matching_paths(pattern)]


def _is_listed_as_script(path: Path) -> bool:
    patterns = find_settings(path.parent).patterns_for(path)
    return any(Path(each).suffix == path.suffix.lower() for each in patterns)


def _check_scripts(arguments: Namespace) -> Report:
    against = arguments.against and one_path(arguments.against)
    if against and is_catalog(against) and not _is_listed_as_script(Path(against)):
        raise UsageError(f"the catalogue comes first: settext check {against} --against SOURCE")
    originals = Originals(against, arguments.encoding) if against else None
    scripts = Scripts(arguments, "checking", originals.names if originals else ())
    checks = CheckRun(arguments.select, arguments.ignore, keep_boxes=bool(arguments.html))
    translated = None
    if originals:
        from settext.check.comparing.run import TranslatedFiles

        translated = TranslatedFiles(checks, originals, scripts.includes)
    checked = 0
    for setup in scripts:
        try:
            (translated or checks).check(setup)
            checked += 1
        except FileError as error:
            scripts.fail(error)
    in_stories: list[Finding] = []
    if scripts.story_files:
        if originals and not checked:
            raise UsageError("a story is translated in a catalogue; check that with --against")
        from settext.cli.check_stories import check_stories

        in_stories, files = check_stories(scripts, arguments, checks.excerpts)
        checked += files
    tails = [scripts.failure_summary("read")]
    if translated:
        translated.note_missing_files(scripts.paths)
        if translated.untranslated:
            tails.insert(0, f"; {translated.untranslated:,} of {translated.texts:,} untranslated")
    found = [*checks.findings(), *in_stories], checks.excerpts, checks.boxes()
    return Report(
        *found, count(checked, "file"), [*scripts.headings], tails, bool(scripts.failures)
    )
