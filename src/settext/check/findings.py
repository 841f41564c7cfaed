"""Rules, and what they find."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from settext.check.survey import Shown
from settext.core.errors import excerpt
from settext.core.source import Place, Source
from settext.runtime.setup import Setup
from settext.script.texts import ScriptText


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Plain(NamedTuple):
    """A rule in words for someone who has only a text editor or a catalogue, and no settext."""

    title: str
    meaning: str
    remedy: str
    remedy_in_catalog: str = ""
    """If it is another."""


class Stretch(NamedTuple):
    place: Place
    length: int


class Problem(NamedTuple):
    place: Place
    message: str
    subject: object = None
    """What it is about, if the same thing can show up at several places."""
    advice: str = ""
    """In place of its rule's. The report shows it, so it names no flag, tool or path."""
    group: str = ""
    item: str = ""
    explains: Place | None = None
    tool_advice: str = ""
    """In place of that, for someone who has settext."""
    length: int | None = None
    original: Source | None = None
    counterpart: Stretch | None = None


class Rule(NamedTuple):
    code: str
    severity: Severity
    explanation: str
    advice: str
    example: str
    """Markup that the rule finds fault with."""
    plain: Plain
    in_text: Callable[[ScriptText, Setup], Iterable[Problem]] | None = None
    in_box: Callable[[Shown], Iterable[Problem]] | None = None

    def finding(self, problem: Problem) -> "Finding":
        advice = problem.tool_advice or problem.advice
        return Finding(
            problem.place,
            self._replace(advice=advice) if advice else self,
            problem.message,
            problem.group,
            problem.item,
            explains=problem.explains,
            hint=problem.advice,
            length=problem.length,
            original=problem.original,
            counterpart=problem.counterpart,
        )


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
    may_be_at: tuple[Place, ...] = ()
    """If its place is a guess, the lines at which a baseline may have accepted it instead."""
    explains: Place | None = None
    """A command that it makes invalid, which then needs no `bad-argument` of its own."""
    hint: str = ""
    """What anyone can do about it, beyond its rule's plain remedy."""
    length: int | None = None
    """Of the text at fault. 0 where something is missing; None for the command or word there."""
    original: Source | None = None
    """The source's text, where a translation differs from it."""
    counterpart: Stretch | None = None
    """The part of that text that the translation has lost or changed."""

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


_NAMES_SHOWN = 5
_WORDS = "no one two three four five six seven eight nine ten eleven twelve"


def count(number: int, noun: str) -> str:
    return f"{number} {_plural(number, noun)}"


def spelt(number: int, noun: str) -> str:
    """Return "three letters", but "40 letters"."""
    words = _WORDS.split()
    return f"{words[number] if number < len(words) else number} {_plural(number, noun)}"


def first_few(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)


def _plural(number: int, noun: str) -> str:
    return noun if number == 1 else f"{noun}s"


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return the end of a message that offers the nearest known name, if one is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(name[:80], known, n=1)
    return f"; did you mean '{excerpt(nearest[0], 40)}'?" if nearest else ""
