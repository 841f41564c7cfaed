"""What a whole check found, what it did not look at, and the baselines that accept findings.

A baseline lets a mod see only what it adds. It knows a finding by its file's name, its code and its
line's text. So that stays accepted in a copy of the folder and when lines are added above it, and
comes back when its line is edited.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from settext.check.findings import Finding, Rule
from settext.check.rules import RULES
from settext.check.rules.translation import MISMATCH
from settext.core.errors import FileError, SetTextError
from settext.core.files import read_text, write_atomically
from settext.core.lists import grouped
from settext.core.source import Key, Place, Source, split_lines, split_rows
from settext.layout.box import Box
from settext.markup.setup import Setup
from settext.script.recognition import Reason
from settext.script.script import Script, StoryScript
from settext.script.texts import file_key

if TYPE_CHECKING:
    from settext.translation.catalog import Catalog, Entry


EACH = " Add --each to see them one by one."
_BEFORE, _AFTER = 45, 35
_LINE_ENDS = str.maketrans("\n\r", "\u240a\u240d")


def id_at(script: Script, place: Place) -> Key | None:
    """Return the file's own id for a place. A common line has another when a map leads to it."""
    if not place.line:
        return None
    return place.line_id if script.is_toml else place.line - 1


class Excerpts:
    def __init__(self) -> None:
        self._scripts: dict[str, Script] = {}
        self._rows: dict[str, list[str]] = {}
        """Of the Yarn and TOML files, in which a row is no entry of its own."""
        self._entries: dict[str, dict[Key | None, Entry]] = {}
        self._originals: dict[str, Callable[[Key], Source | None]] = {}

    def add_catalog(self, catalog: "Catalog") -> None:
        live = (each for each in catalog.entries if not each.is_obsolete)
        self._entries[catalog.path] = {each.id: each for each in live}

    def add_originals(self, path: str, original_of: Callable[[Key], Source | None]) -> None:
        self._originals[path] = original_of

    def original(self, place: Place) -> Source | None:
        """Return the source's text for a place in a translated file."""
        original_of, script = self._originals.get(place.path), self._scripts.get(place.path)
        line_id = None if script is None else id_at(script, place)
        return original_of(line_id) if original_of and line_id is not None else None

    def is_unit(self, place: Place) -> bool:
        return place.path in self._entries

    def entry(self, place: Place) -> "Entry | None":
        """Return the catalog's entry at a place. A unit that the catalog lacks has none."""
        return self._entries.get(place.path, {}).get(place.line_id)

    def add(self, script: Script) -> None:
        """Keep the first script for a path: a later one may have its lines put in order."""
        if isinstance(script, StoryScript):
            self._rows |= {file.path: split_rows(file.text) for file in script.sources}
        else:
            self._scripts.setdefault(script.path, script)

    def line(self, place: Place) -> str:
        """Return the line of the file on which a place is, or in a catalog the translation."""
        if self.is_unit(place):
            return entry.translation if (entry := self.entry(place)) else ""
        script, index = self._scripts.get(place.path), (place.line or 0) - 1
        if script is not None and not script.is_toml:
            return script.source(index).text if 0 <= index < len(script) else ""
        if script is not None and place.path not in self._rows:
            self._rows[place.path] = split_lines(read_text(place.path, script.encoding))
        return "".join(self._rows.get(place.path, [])[index : index + 1])

    def guessed_line(self, place: Place) -> str:
        """Return the line of a TOML file by which the first release's baselines know a place.

        It counted line feeds in the value from the string's start, and found no inline table.
        """
        script, line_id = self._scripts.get(place.path), place.line_id
        if script is None or not script.is_toml or line_id is None or line_id not in script:
            return self.line(place)
        source = script.source(line_id)
        is_inline = "{" in self.line(place._replace(line=source.line))[: source.column - 1]
        first = 1 if is_inline else source.line + source.quoted.startswith(("\n", "\r\n"), 3)
        feeds = source.text.count("\n", 0, source.offset_of(place))
        return self.line(place._replace(line=first + feeds))

    def around(self, place: Place) -> tuple[str, str]:
        """Return a little of what stands before a place, and of what stands from there on."""
        line, offset = self.line(place).translate(_LINE_ENDS), (place.column or 1) - 1
        before, after = line[max(offset - _BEFORE, 0) : offset], line[offset : offset + _AFTER]
        return "..." * (offset > _BEFORE) + before, after + "..." * (len(line) > offset + _AFTER)


def gathered(
    findings: Sequence[Finding], singly: Container[str] = (), advice: str = ""
) -> list[Finding]:
    """Make one finding of each group that has one cure, except for the codes in `singly`.

    It stands where the group's first stood. Baselines know them singly, so this comes after those.
    """
    alike = (each for each in findings if each.group and each.rule.code not in singly)
    groups = grouped(alike, lambda each: (each.rule.code, each.group))
    summaries = {key: it[0].rule.summary(it) for key, it in groups.items() if it[0].rule.summary}
    result = []
    for finding in findings:
        if not (summary := summaries.get(key := (finding.rule.code, finding.group))):
            result.append(finding)
        elif finding is groups[key][0]:
            result.append(finding._replace(message=summary, tool_advice=finding.advice + advice))
    return result


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    singly: Container[str] = ()
    """The codes whose findings are told one by one, though they could be gathered."""
    excerpts: Excerpts = field(default_factory=Excerpts)
    boxes: dict[Finding, Box] = field(default_factory=dict)
    themes: dict[str, str | None] = field(default_factory=dict)
    """By the path of a file, that of its project's theme."""
    shown: list[tuple[Setup, Iterable[tuple[str, str]]]] = field(default_factory=list)
    """How each file or catalog is shown, and its texts."""
    remarks: list[str] = field(default_factory=list)
    """For the terminal, such as the rules in force."""
    noun: str = "file"
    checked: list[str] = field(default_factory=list)
    """The paths that were checked to their end."""
    untranslated: int = 0
    texts: int = 0
    untranslated_words: int = 0
    words: int = 0
    """Of the source, where a catalog was checked."""

    failures: dict[str, SetTextError] = field(default_factory=dict)
    """By path, what could not be read."""
    stopped: dict[str, str] = field(default_factory=dict)
    """By the path of a sound file, that of the failure which cut its check short."""
    passed_over: dict[Path, Reason] = field(default_factory=dict)
    """Only what may be dialogue after all."""
    without_source: list[str] = field(default_factory=list)
    of_other_files: int = 0
    """How many of a catalog's translations are of files that were not given."""
    accepted: int = 0
    """How many findings a baseline hid."""
    left_out: set[str] = field(default_factory=set)
    """The codes that were not looked for, in some files or all."""

    @property
    def words_left(self) -> str:
        return f" ({self.untranslated_words:,} of {self.words:,} words)" if self.words else ""

    def told(self) -> list[Finding]:
        return gathered(self.findings, self.singly, EACH)

    def note_codes(self, looked_for: Collection[str]) -> None:
        self.left_out |= RULES.keys() - looked_for

    def kinds_to_name(self) -> tuple[bool, list[Rule]]:
        """Return True and the rules that were kept if those are fewer, else those left out."""
        is_kept = len(RULES) / 2 < len(self.left_out) < len(RULES)
        return is_kept, [it for it in RULES.values() if (it.code in self.left_out) != is_kept]


_BASELINE_FORMAT = "settext baseline"
_BASELINE_VERSION = 1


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
    content = {"format": _BASELINE_FORMAT, "version": _BASELINE_VERSION, "accepted": accepted}
    write_atomically(path, (json.dumps(content, indent=1) + "\n").encode())


def read_baseline(path: str) -> Counter[str]:
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        cause = f"this is no baseline: it is not whole JSON ({error})"
        raise FileError(cause, Place(path)) from None
    if not isinstance(data, dict) or data.get("format") != _BASELINE_FORMAT:
        raise FileError("this is no baseline; make one with --write-baseline", Place(path))
    if data.get("version") != _BASELINE_VERSION:
        cause = f"this baseline has version {data.get('version')}, and this settext reads"
        raise FileError(f"{cause} {_BASELINE_VERSION}; upgrade settext", Place(path))
    accepted = data.get("accepted")
    if not isinstance(accepted, list) or not all(isinstance(each, str) for each in accepted):
        cause = "this baseline is damaged: 'accepted' is not a list of strings"
        raise FileError(cause, Place(path))
    return Counter(accepted)


def new_findings(
    findings: list[Finding], accepted: Counter[str], excerpts: Excerpts
) -> list[Finding]:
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
