"""What `check` and `fix` share: going through many scripts, and printing what was found.

Findings come as a compiler would print them, or as GitHub annotations, and then one closing line.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Container, Iterator
from functools import partial
from pathlib import Path

from settext.bugfables.folders import LanguageFolder
from settext.check.findings import Finding, Severity
from settext.check.outcome import Excerpts, Outcome
from settext.cli.options import (
    STDIN,
    add_layout_arguments,
    layout_options,
    matching_paths,
    note_passed_over,
    standard_input,
)
from settext.cli.output import on_one_line, progress, report, say
from settext.core.errors import FileError, UsageError, count, first_few, printable
from settext.core.source import Place
from settext.fonts.font import Cells
from settext.markup.setup import Setup
from settext.project.discovery import is_in_use, no_script_error
from settext.project.project import Project, guarding_setup, heading
from settext.script.script import Script
from settext.script.texts import file_key

_TEXT = Path("<text>")
_UNSUITABLE = "the check was set up in a way that does not suit a story"
_ANNOTATIONS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def add_path_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files, folders or wildcards; - is standard input",
    )
    parser.add_argument("--text", help="this markup instead")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_layout_arguments(parser)


class Batch:
    """Goes through the scripts of `check` or `fix`. A failure is reported, and stops no other."""

    def __init__(
        self, arguments: Namespace, outcome: Outcome, known_names: Container[str] = ()
    ) -> None:
        if not arguments.paths and arguments.text is None:
            raise UsageError("name a file or folder, give --text, or use - for standard input")
        self._text = arguments.text
        self.headings: dict[str, None] = {}
        self.failures, self.fail = outcome.failures, partial(record_failure, outcome)
        self._bases: dict[Path, LanguageFolder] = {}
        paths: list[Path] = []
        for pattern in arguments.paths:
            try:
                paths += map(Path, matching_paths(pattern) if pattern != "-" else ())
            except FileError as error:
                self.fail(error)
        options, encoding, base = layout_options(arguments), arguments.encoding, arguments.base
        self.project = project = Project(paths, options, encoding, base, known_names=known_names)
        for fault in project.faults:
            self.fail(fault)
        left, settings = project.passed_over.items(), project.loader.settings
        self.passed_over = {it: why for it, why in left if not is_in_use(it, settings(it.parent))}
        note_passed_over(self.passed_over)
        self._files = [*project.script_files]
        if "-" in arguments.paths:
            self._files.append(STDIN)
        if self._text is not None:
            self._files.append(_TEXT)
        if not (self._files or project.story_files or self.failures):
            raise no_script_error(project.passed_over.values(), arguments.paths[0])

    def setups(self, doing: str) -> Iterator[Setup]:
        """Yield one for each SetText script that can be read."""
        options = self.project.options
        for path in progress(self._files, doing, into_logs=False):
            try:
                script = self._script(path)
            except FileError as error:
                self.fail(error, path)
                continue
            if script.folder and script.folder.base:
                self._bases[script.folder.path] = script.folder.base
            setup = guarding_setup(script, options)
            is_guess = not (script.folder or "rules" in options)
            self.headings[heading(setup, offer_other=is_guess)] = None
            yield setup

    def for_stories(self, work: Callable[[Setup], object]) -> list[str]:
        """Work on each story, and return the files that were asked for and did not fail."""
        project, stories, done = self.project, self.project.stories, set[str]()
        for fault in project.faults:  # Grouping the files may have added some.
            self.fail(fault)
        for files in stories:
            try:
                work(setup := guarding_setup(project.story(files), project.options))
                self.headings[heading(setup)] = None
                done.update(map(str, files.asked))
            except (FileError, UsageError) as error:  # Such as options that suit only other files.
                plain = error.plain if isinstance(error, FileError) else _UNSUITABLE
                place = error.place or Place(str(files.asked[0]))
                self.fail(FileError(error.cause, place, plain=plain), *files.asked)
        return sorted(done)

    def _script(self, path: Path) -> Script:
        if path is _TEXT:
            return self.project.loader.loose([self._text], _TEXT.name)
        return standard_input(self.project) if path is STDIN else self.project.script(path)

    def includes(self, file: Path) -> bool:
        """Say whether a file of this name was asked for, readable or not, or is in the base."""
        files = [it for it in (*self._files, *map(Path, self.failures)) if it.parent == file.parent]
        for folder, base in self._bases.items():
            if file.is_relative_to(folder):
                files += [*base.tables.values(), *base.maps.values()]
        return any(file_key(str(each)) == file_key(str(file)) for each in files)


def record_failure(outcome: Outcome, error: FileError, *stopped: str | Path) -> None:
    """Report it once. `stopped` are the files that were being worked on."""
    path = error.place.path if error.place else ""
    if path not in outcome.failures:
        outcome.failures[path] = error
        outcome.stopped.pop(path, None)
        report(error)
    others = (str(each) for each in stopped if Path(each) != Path(path))
    outcome.stopped |= {each: path for each in others if each not in outcome.failures}


def print_finding(finding: Finding, excerpts: Excerpts, advice: str | None = None) -> None:
    """Print it with its advice, unless another is given."""
    place, rule = finding.place, finding.rule
    say(on_one_line(f"{place}: {rule.severity}: {rule.code}: {_with_id(finding)}"))
    before, after = excerpts.around(place)
    if before or after:
        # The gutter keeps a script's text from starting a line, where CI would obey it.
        say(f"  > {before}{after}")
        encoding = sys.stdout.encoding or "utf-8"
        as_printed = printable(before).encode(encoding, "backslashreplace").decode(encoding)
        say(f"    {' ' * int(sum(Cells().advances(as_printed)))}^")
    if advice := finding.advice if advice is None else advice:
        say(f"    {advice}")
    say()


def _with_id(finding: Finding) -> str:
    line_id = finding.place.line_id
    return finding.message if line_id is None else f"{finding.message} (id {line_id})"


def print_annotation(finding: Finding) -> None:
    rule, place = finding.rule, finding.place
    place = place._replace(line=place.line or 1, column=place.column or 1)
    _annotate(rule.severity, place, rule.code, f"{_with_id(finding)}. {finding.advice}")


def annotate_gaps(outcome: Outcome) -> None:
    """Annotate what was not checked, since a run with no annotations looks clean."""
    for error in outcome.failures.values():
        _annotate(Severity.ERROR, error.place, "not checked", error.cause)
    for path, failed in outcome.stopped.items():
        _annotate(Severity.ERROR, Place(path), "not checked", f"{failed} could not be read")
    if _caveats(outcome):
        _annotate(Severity.NOTE, None, "settext check", summary(outcome))


def _annotate(severity: Severity, place: Place | None, title: str, message: str) -> None:
    properties = zip(("file", "line", "col"), place or (), strict=False)
    where = ",".join(
        f"{name}={str(value).translate(_PROPERTY_ESCAPES)}"
        for name, value in (*properties, ("title", title))
        if value is not None
    )
    say(f"::{_ANNOTATIONS[severity]} {where}::{message.translate(_MESSAGE_ESCAPES)}")


def summary(outcome: Outcome) -> str:
    """Return the closing line. It says "no findings", and no more, only if that is all."""
    counts = Counter(finding.rule.severity for finding in outcome.told())
    tally = ", ".join(count(counts[each], each) for each in Severity if counts[each])
    checked = len(outcome.checked)
    if outcome.failures:
        others = count(checked, f"other {outcome.noun}") if checked else "nothing"
        parts = [incomplete(outcome), f"{others} checked"]
        if tally:
            parts.append(f"{tally} so far")
    else:
        clean = "no new findings" if outcome.accepted else "no findings"
        parts = [f"{count(checked, outcome.noun)} checked: {tally or clean}"]
    if outcome.untranslated:
        parts.append(
            f"{outcome.untranslated:,} of {outcome.texts:,} untranslated{outcome.words_left}"
        )
    return on_one_line("; ".join([*parts, *_caveats(outcome)]))


def incomplete(outcome: Outcome) -> str:
    failed = first_few([os.path.basename(path) or path for path in outcome.failures])
    stopped = f", which stopped the check of {count(len(outcome.stopped), outcome.noun)}"
    lead = f"incomplete: {count(len(outcome.failures), 'path')} could not be read ({failed})"
    return lead + stopped if outcome.stopped else lead


def _caveats(outcome: Outcome) -> list[str]:
    caveats = []
    if outcome.passed_over:
        caveats.append(f"{count(len(outcome.passed_over), 'path')} passed over")
    if outcome.without_source:
        names = first_few([os.path.basename(path) for path in outcome.without_source])
        caveats.append(f"no source to compare with: {names}")
    if outcome.of_other_files:
        others = count(outcome.of_other_files, "translation")
        caveats.append(f"not checked: {others} of other files")
    if outcome.accepted:
        caveats.append(f"{outcome.accepted:,} accepted by the baseline")
    if outcome.left_out:
        is_kept, rules = outcome.kinds_to_name()
        lead = "looked only for" if is_kept else "did not look for"
        caveats.append(f"{lead} {', '.join(rule.code for rule in rules)}")
    return caveats
