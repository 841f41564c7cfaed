"""Find what would overflow, crash or go wrong in a script. Exit 1 for errors or warnings."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from settext.check.baseline import new_findings, read_baseline, write_baseline
from settext.check.comparing.files import missing_file
from settext.check.comparing.run import TranslatedFiles
from settext.check.config import known_codes
from settext.check.excerpts import Excerpts
from settext.check.findings import Finding, Severity
from settext.check.gathering import gathered
from settext.check.originals import Originals
from settext.check.rules import RULES
from settext.check.rules.translation import UNTRANSLATED
from settext.check.run import CheckRun
from settext.cli.findings_output import count, print_annotation, print_finding, tally
from settext.cli.output import say, say_json
from settext.cli.scripts import Scripts, add_path_arguments
from settext.cli.wildcards import one_path
from settext.markup.errors import FileError, UsageError
from settext.markup.files import write_atomically
from settext.script.script import Script


def _codes(text: str) -> list[str]:
    return [code.strip() for code in text.split(",") if code.strip()]


def add_arguments(parser: ArgumentParser) -> None:
    add_path_arguments(parser)
    parser.add_argument(
        "--against", metavar="SOURCE", help="the file or folder that was translated"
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
    against = arguments.against and one_path(arguments.against)
    originals = Originals(against, arguments.encoding) if against else None
    scripts = Scripts(arguments, "checking", originals.names if originals else ())
    checks, checked, progress = _check(scripts, originals, arguments)
    findings, excerpts = checks.findings(), checks.excerpts
    if arguments.write_baseline:
        write_baseline(arguments.write_baseline, findings, excerpts)
        say(f"recorded {count(len(findings), 'finding')} in {arguments.write_baseline}")
        return 2 if scripts.failures else 0
    if accepted is not None:
        findings = new_findings(findings, accepted, excerpts)
    # Whoever asks for the untranslated texts wants more than their number.
    singly = RULES.keys() if arguments.each else {UNTRANSLATED.code} & {*arguments.select}
    findings = gathered(findings, singly)

    summary = f"{count(checked, 'file')} checked: {tally(findings)}{progress}"
    summary += scripts.failure_summary("read")
    if arguments.html:
        from settext.preview.report import report_html

        page = report_html(findings, checks.boxes(), excerpts, [summary, *scripts.headings])
        write_atomically(arguments.html, page.encode("utf-8", "replace"))
    _print(
        findings,
        excerpts,
        "json" if arguments.json else arguments.format,
        [*scripts.headings, summary],
    )
    if scripts.failures:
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


def _check(
    scripts: Scripts, originals: Originals | None, arguments: Namespace
) -> tuple[CheckRun, int, str]:
    """Return the run, how many files it went through, and what to say of the work left."""
    checks = CheckRun(arguments.select, arguments.ignore, keep_boxes=bool(arguments.html))
    translated = originals and TranslatedFiles(checks, originals, scripts.includes)
    opened: dict[Path, Script] = {}
    checked = 0
    for setup in scripts:
        opened[Path(setup.script.path)] = setup.script
        try:
            (translated or checks).check(setup)
            checked += 1
        except FileError as error:
            scripts.fail(error)
    for path in scripts.paths:
        for file, original, neighbour in originals.missing_from(path, opened) if originals else ():
            if not scripts.includes(file):
                checks.add(neighbour, [missing_file(file, original)])
    if translated and translated.untranslated:
        return (
            checks,
            checked,
            f"; {translated.untranslated:,} of {translated.texts:,} untranslated",
        )
    return checks, checked, ""
