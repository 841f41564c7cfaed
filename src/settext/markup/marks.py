"""What the interpreter leaves for typing: the marks in a passage, and the wait that ends it.

A mark is one of these, a `Look`, a `Change` of state, an `Event`, or a `Wait` that keeps the box.
"""

from enum import Enum, StrEnum
from typing import NamedTuple

from settext.core.source import Key
from settext.core.state import Change
from settext.layout.passage import Look, Passage
from settext.markup.events import Event
from settext.markup.tokens import CommandToken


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


class Timeout(NamedTuple):
    seconds: float
    option: int | None
    """The one to take at the end. None is the one under the cursor."""
    shown: int
    """The options after so many are hidden while the clock runs."""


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
    names: tuple[str, ...] = ()
    """What stands before each label, and is not drawn."""
    timeout: Timeout | None = None


class StopPoint(NamedTuple):
    """Where the interpreter has stopped."""

    wait: Wait
    command: CommandToken | None = None
    """What stopped it, and goes on once the wait is over."""
    question: Question | None = None
    event: Event | None = None


class SkipRule(Enum):
    STOP_SKIP = "stop skip"
    NO_SKIP = "no skip"


class Pause(NamedTuple):
    seconds: float
    forced: bool = False
    """Whether it holds even while the player skips."""
    stops_skip: bool = False


class HistoryLock(NamedTuple):
    reason: str


BACKTRACK_LOCK = HistoryLock("|lockbacktrack|")
"""It forbids the backlog and rollback too. The lock of `end` hides nothing."""


class OpenBubble(NamedTuple):
    passages: tuple[tuple[Passage, float], ...]
    """What it says, each until so many seconds in. There are several if its text has a `blank`."""
    number: int
    seconds: float | None
    """How long it stays. None is until `destroyminibubble`."""
    x: float | None = None
    y: float | None = None


class CloseBubbles(NamedTuple):
    numbers: tuple[int, ...]
    wait: bool = False
    """Whether they close in their own time, and typing waits for that."""


SECONDS_PER_BUBBLE_LETTER = 1 / 60

BUBBLES_KEPT = 100
"""When one more opens, the oldest closes."""

Mark = SkipRule | Pause | HistoryLock | Look | Change | Event | OpenBubble | CloseBubbles | Wait


def effect_name(mark: Mark) -> str | None:
    """Name a mark that must not happen twice, by what it is in every language."""
    if isinstance(mark, Look | Pause | Wait):
        return None
    if isinstance(mark, Change):
        return repr(mark[:3] if mark.bank == "strings" else mark[:])
    if isinstance(mark, OpenBubble):
        return "bubble"
    if isinstance(mark, Event):
        return mark.command if mark.command == "minibubble" else f"{mark.command} {vars(mark)}"
    return type(mark).__name__
