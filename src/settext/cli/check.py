"""Find what would overflow, crash or go wrong in a script. Exit 1 for errors or warnings."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from settext.check.baseline import new_findings, read_baseline, write_baseline
from settext.check.checker import Checker
from settext.check.config import known_codes, read_config
from settext.check.excerpts import Excerpts
from settext.check.findings import Finding, Severity
from settext.check.originals import Originals
from settext.cli.findings_output import count, print_annotation, print_finding, tally
from settext.cli.output import say, say_json
from settext.cli.scripts import Scripts, add_path_arguments
from settext.markup.errors import FileError, UsageError
from settext.markup.files import write_atomically
from settext.markup.source import Place
from settext.script.settings import Settings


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
    accepted = read_baseline(arguments.baseline) if arguments.baseline else None
    scripts, excerpts = Scripts(arguments, "checking"), Excerpts()
    checkers = _check(scripts, excerpts, arguments)
    findings = [
        finding
        for checker in checkers
        for finding in checker.findings()
        if excerpts.has(finding.place.path) or finding.place.line is None
    ]
    if arguments.write_baseline:
        write_baseline(arguments.write_baseline, findings, excerpts)
        say(f"recorded {count(len(findings), 'finding')} in {arguments.write_baseline}")
        return 2 if scripts.unreadable else 0
    if accepted is not None:
        findings = new_findings(findings, accepted, excerpts)

    summary = f"{count(scripts.opened, 'file')} checked: {tally(findings)}"
    if arguments.html:
        from settext.preview.report import report_html

        boxes = {finding: box for checker in checkers for finding, box in checker.boxes.items()}
        page = report_html(findings, boxes, excerpts, [summary, *scripts.headings])
        write_atomically(arguments.html, page.encode("utf-8", "replace"))
    _print(
        findings,
        excerpts,
        "json" if arguments.json else arguments.format,
        [*scripts.headings, summary],
    )
    if scripts.unreadable:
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


def _check(scripts: Scripts, excerpts: Excerpts, arguments: Namespace) -> list[Checker]:
    originals = Originals(arguments.against, arguments.encoding) if arguments.against else None
    checkers: dict[object, Checker] = {}
    for setup in scripts:
        script = setup.script
        group = script.folder.path.resolve() if script.folder else script.path
        if group not in checkers:
            config = read_config(script.settings, arguments.select, arguments.ignore)
            checkers[group] = Checker(config, keep_boxes=bool(arguments.html))
        excerpts.add(script)
        try:
            checkers[group].check(setup)
            if originals and (original := originals.of(Path(script.path))):
                checkers[group].compare(setup, original())
        except FileError as error:
            scripts.pass_over(error)
    if originals:
        lacking = checkers["missing files"] = Checker(
            read_config(Settings(), arguments.select, arguments.ignore)
        )
        for path in arguments.paths:
            for file in originals.missing_from(Path(path), scripts.openers):
                lacking.note_missing_file(Place(str(file)))
    return list(checkers.values())
