"""What a dialogue tells whoever keeps a record of it, such as a backlog."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from settext.core.source import Source, Span
from settext.layout.box import Box
from settext.layout.passage import Look, Passage, Run, Style


class Said(NamedTuple):
    """A passage, the label of an option that the player chose, or what they entered."""

    kind: Literal["said", "chosen", "entered"]
    passage: Passage
    language: str

    @property
    def text(self) -> str:
        return self.passage.text

    @classmethod
    def answering(cls, labels: Sequence[Passage], answer: object, language: str) -> "Said | None":
        """Return what a producer's answer says to a prompt, unless it backs out."""
        answer = answer[0] if isinstance(answer, tuple) else answer
        if isinstance(answer, int):
            return cls("chosen", labels[answer], language)
        if isinstance(answer, str) and answer:
            run = Run(answer, Style(), Span(Source(answer, "<entry>")))
            return cls("entered", Passage(answer, (run,), Look(None)), language)
        return None


class Recount(NamedTuple):
    """A conversation so far, without its live passage."""

    earlier: list[Said]
    answers: list[Said]
    """Those given while the live passage showed."""


class Listener(Protocol):
    """Hears of each as it happens, whoever drives the dialogue."""

    def box_cleared(self, box: Box) -> None: ...

    def answered(self, answer: Said) -> None: ...

    def reworded(self) -> None:
        """The catalogue or the language has changed."""
