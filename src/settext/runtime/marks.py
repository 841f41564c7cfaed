"""The marks in a passage: what happens when typing reaches an offset.

A mark is one of these, a `Look`, a `Change` of state, an `Event`, or a `Wait` that keeps the box.
"""

from enum import Enum
from typing import NamedTuple

from settext.layout.passage import Look, Passage
from settext.markup.events import Event
from settext.runtime.state import Change
from settext.runtime.waits import Wait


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
