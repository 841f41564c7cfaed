"""Decides which arrivals at a line are worth following.

A jump that keeps the box brings text along, and the ways to a line can be exponentially many. But
what follows can only overflow sooner if the pen stands lower or further right, or more letters
show. So after the first few, an arrival is followed only if it is the worst yet in one of those.
"""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from settext.markup.source import Place, Source

MOST_ARRIVALS = 200
"""At one line. Real scripts have up to a dozen."""

_LETTERS_THAT_MATTER = 500


class Fill(NamedTuple):
    """How much of a box is used up."""

    down: float = 0.0
    across: float = 0.0
    """Where the pen stands, as shares of the box's height and width."""
    letters: int = 0
    overflows: bool = False

    @property
    def is_overgrown(self) -> bool:
        """Whether it is so far past full that carrying the text on would only cost time."""
        return self.down > 2 or self.across > 2 or self.letters > _LETTERS_THAT_MATTER


class Arrivals:
    def __init__(self, lesser: int) -> None:
        """`lesser` arrivals at a line are followed even after a worse one, for their own faults."""
        self._lesser = lesser
        self._followed: set[Hashable] = set()
        self._worst: dict[Hashable, tuple[float, ...]] = {}
        self._counts: Counter[Hashable] = Counter()
        self.unfollowed: dict[Place, None] = {}
        """The lines at which `MOST_ARRIVALS` was reached."""

    def admit(self, line: Source, route: Hashable, condition: Hashable, fill: Fill) -> bool:
        """Say whether to follow an arrival, and remember it if so.

        Arrivals compare only if they are equal in `condition`. Each `route` has its own limit.
        """
        # A box that overflows already must not hide one that is about to.
        key = line, route, condition, fill.overflows, fill.across > 1
        measures = min(fill.down, 1), min(fill.across, 1), 0 if fill.overflows else fill.letters
        worst = self._worst.get(key)
        raised = measures if worst is None else tuple(map(max, worst, measures))
        is_wanted = fill == Fill() or self._counts[line, route] < self._lesser
        if (key, fill) in self._followed or (raised == worst and not is_wanted):
            return False
        if self._counts[line, route] >= MOST_ARRIVALS:
            self.unfollowed[line.place()] = None
            return False
        self._counts[line, route] += 1
        self._worst[key] = raised
        self._followed.add((key, fill))
        return True
