"""Findings as a compiler would print them, as GitHub annotations, and in one closing line."""

import os
import sys
from collections import Counter

from settext.check.findings import Finding, Severity
from settext.check.outcome import Excerpts, Outcome
from settext.cli.output import say
from settext.core.errors import count, first_few, printable
from settext.core.source import Place
from settext.fonts.table import Cells

_ANNOTATIONS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def print_finding(finding: Finding, excerpts: Excerpts, advice: str | None = None) -> None:
    """Print it with its advice, unless another is given."""
    place, rule = finding.place, finding.rule
    say(f"{place}: {rule.severity}: {rule.code}: {_with_id(finding)}".replace("\n", "\u240a"))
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
        parts = [incomplete(outcome), f"{others} checked", *[f"{tally} so far"] * bool(tally)]
    else:
        clean = "no new findings" if outcome.accepted else "no findings"
        parts = [f"{count(checked, outcome.noun)} checked: {tally or clean}"]
    if outcome.untranslated:
        parts.append(f"{outcome.untranslated:,} of {outcome.texts:,} untranslated")
    return "; ".join([*parts, *_caveats(outcome)]).replace("\n", "\u240a")


def incomplete(outcome: Outcome) -> str:
    failed = first_few([os.path.basename(path) or path for path in outcome.failures])
    stopped = f", which stopped the check of {count(len(outcome.stopped), outcome.noun)}"
    lead = f"incomplete: {count(len(outcome.failures), 'path')} could not be read ({failed})"
    return lead + stopped * bool(outcome.stopped)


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
