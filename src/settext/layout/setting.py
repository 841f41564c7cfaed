"""What the two typesetters share.

A typesetter takes what goes into one box between two waits: runs, feeds, and steps that mean
nothing to it. It returns them in order with the feeds gone, and with a `Placement` ahead of the
runs that it holds. The `Pen` says where the last call left off.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from settext.layout.box import Area, Line, Run

Other = TypeVar("Other")


class Feed(NamedTuple):
    """A forced line break."""

    size_y: float
    spacing: float | None = None
    """In lines. None is a line feed in the text, as opposed to a command."""
    to_top: bool = False
    """Whether it leads back to the first line, over what stands there. Only `game` sends this."""


class Placement(NamedTuple):
    """Adds a line to the box or, if it `extends`, adds its runs to the last line."""

    line: Line
    extends: bool = False


class PageTurn(NamedTuple):
    """The box is full: wait for the player, then go on in an empty one."""


@dataclass(slots=True)
class Pen:
    top: float = 0.0
    """Of the line that the pen is on."""
    floor: float = 0.0
    """The bottom of the lowest line with letters."""
    x: float = 0.0
    lines: int = 0
    """How many the box holds, under `fit`."""
    open_line: Line | None = None
    """The pen's line, once it is in the box."""
    indent: tuple[Run, ...] = ()
    """Spaces that wait for a letter to follow them, under `fit`."""
    stretches: int = 0
    """How many calls have added to the pen's line, under `fit`."""
    blank_lines: int = 0
    """Lines passed over since the last one in the box, under `game`."""


class Typesetter(Protocol):
    def __call__(
        self, steps: Sequence[Run | Feed | Other], pen: Pen, area: Area
    ) -> list[Run | Placement | PageTurn | Other]: ...
