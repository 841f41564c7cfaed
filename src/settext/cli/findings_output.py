"""Findings as a compiler would print them, and as GitHub annotations."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from settext.check.counting import count
from settext.check.excerpts import Excerpts
from settext.check.findings import Finding, Severity
from settext.cli.output import say
from settext.fonts.cells import Cells
from settext.layout.box import Box
from settext.markup.printable import printable

_ANNOTATIONS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


class Report(NamedTuple):
    """What a check found, before the baseline has had its say."""

    findings: list[Finding]
    excerpts: Excerpts
    boxes: dict[Finding, Box]
    checked: str
    """Such as "3 files"."""
    remarks: list[str]
    """The lines above the summary."""
    tails: list[str]
    """What the summary ends with."""
    has_failed: bool = False

    @classmethod
    def empty(cls) -> "Report":
        return cls([], Excerpts(), {}, "", [], [])


def print_finding(finding: Finding, excerpts: Excerpts, advice: str | None = None) -> None:
    """Print it with its rule's advice, unless another is given."""
    place, rule = finding.place, finding.rule
    say(f"{place}: {rule.severity}: {rule.code}: {_with_id(finding)}".replace("\n", "\u240a"))
    before, after = excerpts.around(place)
    if before or after:
        # The gutter keeps a script's text from starting a line, where CI would obey it.
        say(f"  > {before}{after}")
        encoding = sys.stdout.encoding or "utf-8"
        as_printed = printable(before).encode(encoding, "backslashreplace").decode(encoding)
        say(f"    {' ' * int(sum(Cells().advances(as_printed)))}^")
    if advice := rule.advice if advice is None else advice:
        say(f"    {advice}")
    say()


def _with_id(finding: Finding) -> str:
    line_id = finding.place.line_id
    return finding.message if line_id is None else f"{finding.message} (id {line_id})"


def print_annotation(finding: Finding) -> None:
    fields = finding.as_json()
    properties = {
        "file": fields["path"],
        "line": fields["line"],
        "col": fields["column"],
        "title": fields["code"],
    }
    where = ",".join(
        f"{name}={str(value).translate(_PROPERTY_ESCAPES)}" for name, value in properties.items()
    )
    message = f"{_with_id(finding)}. {finding.rule.advice}".translate(_MESSAGE_ESCAPES)
    say(f"::{_ANNOTATIONS[finding.rule.severity]} {where}::{message}")


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.rule.severity for finding in findings)
    return (
        ", ".join(count(counts[each], each) for each in Severity if counts[each]) or "no findings"
    )
