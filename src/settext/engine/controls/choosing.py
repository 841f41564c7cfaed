"""The cursor in a prompt, and telling an answer from a press that was meant to hurry the text."""

import math
from bisect import bisect_left

from settext.commands.values import Dialect
from settext.engine.beside import Prompt
from settext.engine.controls.entry import Entry

QUIET_SECONDS = 0.4
"""Presses closer than this are one flurry. The slowest mashing is about four a second."""
NOTICE_SECONDS = 0.3
"""A press this soon after a prompt appears was decided on before it."""

_LONGEST_SHORT_LIST = 5
_NOT_YET = -1


class Choosing:
    """All that the player has done at one prompt."""

    def __init__(self, prompt: Prompt, dialect: Dialect) -> None:
        self.selected = prompt.first_enabled
        self.entry = None if prompt.labels else Entry(prompt, dialect)
        self.is_noticed = False
        """Whether the player has moved the cursor or typed, and so has seen the prompt."""
        self._stops = [index for index, is_enabled in enumerate(prompt.enabled) if is_enabled]
        self._pointed_at: int | None = _NOT_YET

    @property
    def is_long(self) -> bool:
        return len(self._stops) > _LONGEST_SHORT_LIST

    def select(self, index: int) -> None:
        position = bisect_left(self._stops, index)
        if self._stops[position : position + 1] == [index]:
            self.selected = index

    def move(self, down: int, *, wraps: bool = True) -> None:
        self.is_noticed = True
        if self.entry:
            self.entry.turn(down)
            return
        position, count = bisect_left(self._stops, self.selected) + down, len(self._stops)
        self.selected = self._stops[position % count if wraps else min(max(position, 0), count - 1)]

    def point(self, index: int | None) -> None:
        if index is not None:
            self.select(index)
            # An option may have appeared under a mouse that was already there.
            self.is_noticed |= self._pointed_at not in (_NOT_YET, index)
        self._pointed_at = index


class Flurry:
    """The run of quick presses that the last one belongs to."""

    def __init__(self) -> None:
        self._last_press = -math.inf
        self._presses = 0

    def length(self, now: float) -> int:
        """Return how many presses it has had, or 0 if it is over."""
        return self._presses if now - self._last_press < QUIET_SECONDS else 0

    def note_press(self, now: float) -> None:
        self._presses, self._last_press = self.length(now) + 1, now
