"""A frame as parts, of which only some depend on the time."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TypeVar

Surface = TypeVar("Surface")
Blits = list[tuple[Surface, tuple[int, int]]]

Part = Blits[Surface] | Callable[[float], Blits[Surface]]
"""Pictures that stand still, or a function that lists them for a time."""

Parts = list[Part[Surface]]
Poses = list[tuple[tuple[Surface, tuple[int, int]], ...]]


def at_time(parts: Sequence[Part[Surface]], time: float) -> Blits[Surface]:
    blits: Blits[Surface] = []
    for part in parts:
        blits += part(time) if callable(part) else part
    return blits


def blinking(blits: Blits[Surface], share: float, since: float = 0.0) -> Part[Surface]:
    """Show pictures for the first share of each second."""
    return lambda time: blits if (time - since) % 1 < share else []


class Path:
    """Offsets that letters go round and round, each `lead` steps ahead of the one before."""

    def __init__(self, offsets: Sequence[tuple[int, int]], lead: int) -> None:
        self._stops, self._lead = sorted(set(offsets)), lead
        self._in_order = itemgetter(*map(self._stops.index, offsets))

    def poses(self, letters: Blits[Surface], turns: Sequence[int]) -> Poses[Surface]:
        """Return where the letters are at each step. Those with equal `turns` move as one."""
        rounds = []
        for turn, (surface, (x, y)) in zip(turns, letters, strict=True):
            steps = self._in_order([(surface, (x + dx, y + dy)) for dx, dy in self._stops])
            ahead = self._lead * turn % len(steps)
            rounds.append(steps[ahead:] + steps[:ahead])
        return list(zip(*rounds, strict=True))
