"""Add |line| and |next| to the boxes that overflow in the game. Show a diff; write with --write."""

from argparse import ArgumentParser, Namespace
from functools import partial

from settext.check.checker import CheckRun
from settext.check.findings import Finding
from settext.check.fix.fixer import Obstacle, fixed_scripts
from settext.check.linked import LinkedFiles
from settext.check.outcome import Outcome
from settext.check.rules import faults
from settext.check.rules.display import MENDED_BY_BREAKS
from settext.cli.findings import Batch, add_path_arguments, print_finding
from settext.cli.output import note, progress, say, say_diff, say_json
from settext.core.errors import FileError, UsageError, count, first_few
from settext.core.files import write_atomically
from settext.core.source import Place
from settext.script.editing import changed_lines, file_with
from settext.script.script import Script

_IN_BASE = "this file is the base's, which is never written to; copy it into the mod, and fix that"


def add_arguments(parser: ArgumentParser) -> None:
    add_path_arguments(parser)
    parser.add_argument("--write", action="store_true", help="change the files")


def run(arguments: Namespace) -> int:
    if arguments.write and (arguments.text is not None or "-" in arguments.paths):
        raise UsageError("--write needs files; with --text or standard input, copy from the diff")
    batch = Batch(arguments, Outcome())
    if stories := list(map(str, batch.project.story_files)):
        note(f"left {first_few(stories)} alone (a Yarn story always fits its box)")
    changes: list[dict[str, object]] = []
    setups = list(batch.setups("reading"))
    # A base may have settings of its own, which do not say that it is one.
    projects = {each.script.settings.base: each.script.settings for each in setups}.values()
    for script in (setup.script for setup in setups if arguments.write):
        if any(settings.is_in_base(script.path) for settings in projects):
            raise UsageError(_IN_BASE, Place(script.path))
    shown_progress = partial(progress, doing="fixing", into_logs=False)
    fixed, obstacles = fixed_scripts(setups, batch.fail, shown_progress)
    for script in (each.script for each in setups if each.script.path in fixed):
        try:
            changes += _change(script, fixed[script.path], arguments)
        except FileError as error:
            batch.fail(error)
            del fixed[script.path]
    # Text after an error cannot be laid out, so errors are part of what is left.
    checks = CheckRun([*MENDED_BY_BREAKS, *(rule.code for rule in faults.FAULTS)])
    files = LinkedFiles(setups).edited(fixed)
    for path in files.setups:
        try:
            checks.check(files.setup(path))
        except FileError as error:
            batch.fail(error)
    left = checks.findings()
    toml_paths = {setup.script.path for setup in setups if setup.script.is_toml}

    def reason(finding: Finding) -> str | None:
        if finding.rule.code not in MENDED_BY_BREAKS:
            return None
        if finding.place.path in batch.failures:
            return Obstacle.FILE_ERROR
        if finding.place.path in toml_paths:
            return Obstacle.TOML
        path, line, column, _ = finding.place
        return obstacles.get(Place(path, line, column)) or obstacles.get(Place(path, line))

    if arguments.json:
        unfixed = [finding.as_json() | {"reason": reason(finding)} for finding in left]
        reasons = batch.project.passed_over.items()
        passed_over = [{"path": str(path), "reason": str(reason)} for path, reason in reasons]
        passed_over += [{"path": path, "reason": "story"} for path in stories]
        failed = [{"path": path, "message": each.cause} for path, each in batch.failures.items()]
        outcomes = {"unfixed": unfixed, "passed_over": passed_over, "failed": failed}
        say_json({"written": arguments.write, "changes": changes, **outcomes})
    else:
        if any(finding.rule.code in MENDED_BY_BREAKS for finding in left):
            say("\nThese are left. Shorten what overflows, or make it smaller with |size|.\n")
        for finding in left:
            why = reason(finding)
            advice = None if finding.rule.code not in MENDED_BY_BREAKS else ""
            print_finding(finding, checks.excerpts, f"Not fixed: {why}." if why else advice)
        outcome = "changed" if arguments.write else "would change (add --write)"
        for heading in batch.headings:
            say(heading)
        summary = f"{count(len(changes), 'line')} {outcome}; {count(len(left), 'finding')} left"
        if batch.failures:
            doing = "read or written" if arguments.write else "read"
            summary += f"; {count(len(batch.failures), 'path')} could not be {doing}"
        say(summary)
    return 2 if batch.failures else int(bool(left))


def _change(script: Script, fixed: Script, arguments: Namespace) -> list[dict[str, object]]:
    """Write or show what differs in one file, and return it."""
    changes = changed_lines(script, fixed)
    if arguments.write:
        write_atomically(script.path, file_with(script, changes))
    lines = [(script.source(line_id), new) for line_id, new in changes.items()]
    if not arguments.json:
        say_diff(script.path, ((old.line, old.text, new) for old, new in lines))
    return [
        {"path": script.path, "line": old.line, "before": old.text, "after": new}
        for old, new in lines
    ]
