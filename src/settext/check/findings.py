"""Rules, and what they find."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple

from settext.check.survey import Shown
from settext.engine.setup import Setup
from settext.markup.source import Place
from settext.script.texts import ScriptText


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Problem(NamedTuple):
    place: Place
    message: str
    subject: object = None
    """What it is about, if the same thing can show up at several places."""
    advice: str = ""
    """In place of its rule's."""
    group: str = ""
    item: str = ""
    explains: Place | None = None


class Rule(NamedTuple):
    code: str
    severity: Severity
    explanation: str
    advice: str
    example: str
    """Markup that the rule finds fault with."""
    in_text: Callable[[ScriptText, Setup], Iterable[Problem]] | None = None
    in_box: Callable[[Shown], Iterable[Problem]] | None = None

    def finding(self, problem: Problem) -> "Finding":
        rule = self._replace(advice=problem.advice) if problem.advice else self
        place, message, _, _, group, item, explains = problem
        return Finding(place, rule, message, group, item, explains=explains)


class Finding(NamedTuple):
    place: Place
    rule: Rule
    message: str
    group: str = ""
    """Findings of one rule and group, such as a font, are reported as one."""
    item: str = ""
    """What it adds to its group's list, such as a letter."""
    stands_for: tuple[Place, ...] = ()
    """The mismatches that follow from it. A baseline that accepts them all accepts it too."""
    explains: Place | None = None
    """A command that it makes invalid, which then needs no `bad-argument` of its own."""

    @property
    def reading_order(self) -> tuple[str, int, int, str]:
        return self.place.path, self.place.line or 0, self.place.column or 0, self.rule.code

    def as_json(self) -> dict[str, object]:
        return {
            "path": self.place.path,
            "line": self.place.line or 1,
            "column": self.place.column or 1,
            "id": self.place.line_id,
            "code": self.rule.code,
            "severity": self.rule.severity,
            "message": self.message,
            "advice": self.rule.advice,
        }
