"""What a whole check found, and what it did not look at."""

from collections.abc import Collection, Container
from dataclasses import dataclass, field
from pathlib import Path

from settext.check.excerpts import Excerpts
from settext.check.findings import Finding, Rule
from settext.check.gathering import gathered
from settext.check.rules import RULES
from settext.check.targets import Reason
from settext.layout.box import Box
from settext.markup.errors import SetTextError


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    singly: Container[str] = ()
    """The codes whose findings are told one by one, though they could be gathered."""
    excerpts: Excerpts = field(default_factory=Excerpts)
    boxes: dict[Finding, Box] = field(default_factory=dict)
    themes: dict[str, str | None] = field(default_factory=dict)
    """By the path of a file, that of its project's theme."""
    remarks: list[str] = field(default_factory=list)
    """For the terminal, such as the rules in force."""
    noun: str = "file"
    checked: list[str] = field(default_factory=list)
    """The paths that were checked to their end."""
    untranslated: int = 0
    texts: int = 0

    failures: dict[str, SetTextError] = field(default_factory=dict)
    """By path, what could not be read."""
    stopped: dict[str, str] = field(default_factory=dict)
    """By the path of a sound file, that of the failure which cut its check short."""
    passed_over: dict[Path, Reason] = field(default_factory=dict)
    """Only what may be dialogue after all."""
    without_source: list[str] = field(default_factory=list)
    of_other_files: int = 0
    """How many of a catalogue's translations are of files that were not given."""
    accepted: int = 0
    """How many findings a baseline hid."""
    left_out: set[str] = field(default_factory=set)
    """The codes that were not looked for, in some files or all."""

    def told(self) -> list[Finding]:
        return gathered(self.findings, self.singly)

    def note_codes(self, looked_for: Collection[str]) -> None:
        self.left_out |= RULES.keys() - looked_for

    def kinds_to_name(self) -> tuple[bool, list[Rule]]:
        """Return True and the rules that were kept if those are fewer, else those left out."""
        is_kept = len(RULES) / 2 < len(self.left_out) < len(RULES)
        return is_kept, [it for it in RULES.values() if (it.code in self.left_out) != is_kept]
