"""What a rule is, and what it finds. The rules themselves are in `rules/`."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from settext.check.survey import Shown
from settext.core.source import Place, Source, Span
from settext.markup.setup import Setup
from settext.script.texts import ScriptText

if TYPE_CHECKING:
    from settext.check.story_checker import CheckedStory


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class TextRange(NamedTuple):
    """Some characters of a file."""

    place: Place
    length: int


FileFinding = tuple[Setup, "Finding"]


class Rule(NamedTuple):
    """One kind of finding. The checker calls whichever of its functions it has."""

    code: str
    severity: Severity
    explanation: str
    advice: str
    title: str
    """This and the next three are the report's, for someone who has no settext."""
    meaning: str
    remedy: str
    remedy_in_catalog: str = ""
    """If it is another."""
    example: str = ""
    """Markup that the rule finds fault with."""
    in_text: Callable[[ScriptText, Setup], Iterable["Finding"]] | None = None
    """Looks at one string, whether play reaches it or not."""
    in_box: Callable[[Shown], Iterable["Finding"]] | None = None
    """Looks at one box as it is laid out, on each way into it."""
    in_file: Callable[[Setup], Iterable["Finding"]] | None = None
    in_files: Callable[[Sequence[Setup], Sequence[Setup]], Iterable[FileFinding]] | None = None
    """Judges some files by all those that are checked together."""
    in_story: Callable[["CheckedStory"], Iterable["Finding"]] | None = None
    """Looks at a whole Yarn story."""
    summary: Callable[[list["Finding"]], str | None] | None = None
    """Gives one message for the findings of a group, or None to have them told one by one."""


class Finding(NamedTuple):
    place: Place
    rule: Rule
    message: str
    group: str = ""
    """Findings of one rule and group, such as a font, are reported as one."""
    item: str = ""
    """What it adds to its group's list, such as a letter."""
    subject: object = None
    """What it is about, if the same thing can show up at several places."""
    stands_for: tuple[Place, ...] = ()
    """The mismatches that follow from it. A baseline that accepts them all accepts it too."""
    may_be_at: tuple[Place, ...] = ()
    """If its place is a guess, the lines at which a baseline may have accepted it instead."""
    explains: Place | None = None
    """A command that it makes invalid, which then needs no `bad-argument` of its own."""
    hint: str = ""
    """In place of its rule's advice. The report shows it, so it names no flag, tool or path."""
    tool_advice: str = ""
    """In place of that, for someone who has settext."""
    length: int | None = None
    """Of the text at fault. 0 where something is missing; None for the command or word there."""
    original: Source | None = None
    """The source's text, where a translation differs from it."""
    counterpart: TextRange | None = None
    """The part of that text that the translation has lost or changed."""

    @property
    def advice(self) -> str:
        return self.tool_advice or self.hint or self.rule.advice

    @property
    def identity(self) -> object:
        """Equal for one fault however it is reached, as a common line is by -1 and by 0."""
        subject = self.subject.place[:3] if isinstance(self.subject, Span) else self.subject
        return self.rule.code, self.place.path, self.place[:3] if subject is None else subject

    def as_json(self) -> dict[str, object]:
        return {
            "path": self.place.path,
            "line": self.place.line or 1,
            "column": self.place.column or 1,
            "id": self.place.line_id,
            "code": self.rule.code,
            "severity": self.rule.severity,
            "message": self.message,
            "advice": self.advice,
        }
