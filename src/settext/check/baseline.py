"""A record of findings that are accepted, so that a mod sees only what it adds.

A finding is known by its file's name, its code and its line's text. So it stays accepted in a copy
of the folder and when lines are added above it, and comes back when its line is edited.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby

from settext.check.findings import Finding
from settext.check.outcome import Excerpts
from settext.check.rules.translation import MISMATCH
from settext.core.errors import FileError
from settext.core.files import read_text, write_atomically
from settext.core.source import Place
from settext.script.texts import file_key

FORMAT = "settext baseline"
VERSION = 1


def _fingerprint(finding: Finding, line: str) -> str:
    digest = hashlib.sha256(line.encode()).hexdigest()[:16]
    return f"{file_key(finding.place.path)} {finding.rule.code} {digest}"


def _entry(finding: Finding) -> object:
    """Return what shares one entry: all of a line's differences from its source do."""
    path, line, _, line_id = finding.place
    return (path, line, line_id) if finding.rule.code == MISMATCH.code else id(finding)


def write_baseline(path: str, findings: Iterable[Finding], excerpts: Excerpts) -> None:
    entries = {_entry(each): each for each in findings}.values()
    accepted = sorted(_fingerprint(each, excerpts.line(each.place)) for each in entries)
    content = {"format": FORMAT, "version": VERSION, "accepted": accepted}
    write_atomically(path, (json.dumps(content, indent=1) + "\n").encode())


def read_baseline(path: str) -> Counter[str]:
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise FileError(
            f"this is no baseline: it is not whole JSON ({error})", Place(path)
        ) from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise FileError("this is no baseline; make one with --write-baseline", Place(path))
    if data.get("version") != VERSION:
        cause = f"this baseline has version {data.get('version')}, and this settext reads {VERSION}"
        raise FileError(f"{cause}; upgrade settext", Place(path))
    accepted = data.get("accepted")
    if not isinstance(accepted, list) or not all(isinstance(each, str) for each in accepted):
        raise FileError(
            "this baseline is damaged: 'accepted' is not a list of strings", Place(path)
        )
    return Counter(accepted)


def new_findings(
    findings: Iterable[Finding], accepted: Counter[str], excerpts: Excerpts
) -> list[Finding]:
    findings = list(findings)
    # A baseline does not say whether its places in TOML were guessed, so take the way that fits.
    ways = (excerpts.line, excerpts.guessed_line)
    return min((_not_accepted(findings, accepted, line_of) for line_of in ways), key=len)


def _not_accepted(
    findings: list[Finding], accepted: Counter[str], line_of: Callable[[Place], str]
) -> list[Finding]:
    left = accepted.copy()
    is_new: dict[object, bool] = {}
    are_accepted: dict[int, bool] = {}
    for finding in findings:
        if _entry(finding) not in is_new:
            fingerprint = _fingerprint(finding, line_of(finding.place))
            left[fingerprint] -= 1
            is_new[_entry(finding)] = left[fingerprint] < 0
        if (places := finding.stands_for) and id(places) not in are_accepted:
            needed = Counter(_fingerprint(finding, line_of(place)) for place in places)
            are_accepted[id(places)] = not needed - accepted
    guesses = (each for each in findings if each.may_be_at and is_new[_entry(each)])
    for places, group in groupby(guesses, lambda each: each.may_be_at):
        untried = iter(places)
        for finding in group:
            fingerprints = (_fingerprint(finding, line_of(place)) for place in untried)
            if spare := next((each for each in fingerprints if left[each] > 0), None):
                left[spare] -= 1
                is_new[_entry(finding)] = False
    return [
        each
        for each in findings
        if is_new[_entry(each)] and not are_accepted.get(id(each.stands_for))
    ]
