"""What the interpreter produces: steps for typing to pass through, and the stop that ends them."""

from enum import Enum, StrEnum
from itertools import pairwise
from typing import NamedTuple

from settext.commands.events import Event
from settext.engine.state import Change
from settext.layout.box import Box, Look, Run
from settext.layout.setting import Feed, PageTurn, Placement
from settext.markup.source import Key
from settext.markup.tokens import Command


class Signal(Enum):
    CLEAR = "clear"
    STOP_SKIP = "stop skip"
    NO_SKIP = "no skip"


class Pause(NamedTuple):
    seconds: float
    forced: bool = False
    """Whether it holds even while the player skips."""


class HistoryLock(NamedTuple):
    reason: str


class Bubble(NamedTuple):
    """A small box beside the main one."""

    box: Box
    number: int
    seconds: float | None
    """How long it stays. None is until `destroyminibubble`."""
    x: float | None = None
    y: float | None = None
    """Where the script wants it, in game units from the middle of the screen."""
    earlier: tuple[tuple[Box, float], ...] = ()
    """What it shows before `box`, if its text has a `blank`, each until so many seconds in."""

    @property
    def boxes(self) -> list[Box]:
        return [*(box for box, _ in self.earlier), self.box]

    def at(self, seconds: float) -> "Bubble":
        """Return the bubble as it is this long after opening."""
        box = next((box for box, until in self.earlier if seconds < until), self.box)
        return self._replace(box=box, earlier=())


class CloseBubbles(NamedTuple):
    numbers: tuple[int, ...]
    wait: bool = False
    """Whether they close in their own time, and typing waits for that."""


class PromptKind(StrEnum):
    CHOICE = "choice"
    NUMBER = "number"
    LETTERS = "letters"
    ITEM = "item"


class Prompt(NamedTuple):
    """A question to the player. Choices and items have options; the others take an entry."""

    kind: PromptKind
    labels: tuple[Box, ...] = ()
    """The options, laid out."""
    can_cancel: bool = False
    items: tuple[Key, ...] = ()
    """The ids behind the options of an item prompt."""
    max_length: int = 0
    entry: str = ""
    """What a letter prompt starts with."""
    caption: Box | None = None

    @property
    def options(self) -> list[str]:
        return [label.prose() for label in self.labels]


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


class Stop(NamedTuple):
    wait: Wait
    command: Command | None = None
    """What stopped, and goes on once the wait is over."""
    prompt: Prompt | None = None
    event: Event | None = None


Effect = Signal | Pause | HistoryLock | Look | Change | Event | Bubble | CloseBubbles
"""A step that layout passes through."""

Step = Run | Feed | Effect
Cue = Run | Placement | PageTurn | Effect
"""A step once laid out."""


def split_at_clears(steps: list[Step]) -> list[list[Step]]:
    """Return the steps of each box. There is one more box than there are clears."""
    clears = [index for index, step in enumerate(steps) if step is Signal.CLEAR]
    return [steps[start + 1 : end] for start, end in pairwise([-1, *clears, len(steps)])]
