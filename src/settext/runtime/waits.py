"""Why a dialogue stands still, and what it asks the player meanwhile."""

from enum import StrEnum
from typing import NamedTuple

from settext.core.source import Key
from settext.layout.passage import Passage
from settext.markup.events import Event
from settext.markup.tokens import Command


class Wait(StrEnum):
    """Why a dialogue stands still."""

    NEXT = "next"
    BREAK = "break"
    PAGE = "page"
    """`fit` has more text than the box holds, or is about to clear unread text."""
    CLOSE = "close"
    PROMPT = "prompt"
    HOST = "host"
    FINISHED = "finished"


CONFIRMABLE = (Wait.NEXT, Wait.BREAK, Wait.PAGE, Wait.CLOSE)
"""The waits that the confirm key alone ends."""

WITHIN_PASSAGE = (Wait.BREAK, Wait.HOST)
"""The waits after which the same box goes on."""


class PromptKind(StrEnum):
    CHOICE = "choice"
    NUMBER = "number"
    LETTERS = "letters"
    ITEM = "item"


class Question(NamedTuple):
    """A prompt before it is laid out. `Prompt` explains the fields."""

    kind: PromptKind
    labels: tuple[Passage, ...] = ()
    can_cancel: bool = False
    items: tuple[Key, ...] = ()
    max_length: int = 0
    entry: str = ""
    caption: Passage | None = None
    disabled: frozenset[int] = frozenset()


class Stop(NamedTuple):
    """Where the interpreter has stopped."""

    wait: Wait
    command: Command | None = None
    """What stopped it, and goes on once the wait is over."""
    question: Question | None = None
    event: Event | None = None
