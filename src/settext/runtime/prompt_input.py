"""A player's work on a prompt: the cursor among options, and the number or name being typed."""

import math
import unicodedata
from bisect import bisect_left

from settext.core.errors import UsageError
from settext.fonts.segments import graphemes
from settext.layout.passage import SPRITE_LETTER
from settext.markup.values import Dialect
from settext.runtime.bubbles_and_prompts import Prompt, entered
from settext.runtime.waits import PromptKind

_DIAL = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 -.'"
_JOINERS = "\u200c\u200d\u180e"


class Entry:
    def __init__(self, prompt: Prompt, dialect: Dialect) -> None:
        self._prompt, self._dialect = prompt, dialect
        self.text = "".join(graphemes(prompt.entry)[: prompt.max_length])

    @property
    def is_complete(self) -> bool:
        return self._allows(self.text)

    def type(self, text: str) -> None:
        """Add what the prompt allows."""
        for letter in writable(text):
            if self._prompt.kind is PromptKind.NUMBER and letter.isdecimal():
                letter = str(int(letter))  # Japanese and Arabic keyboards have their own digits.
            if self._allows(self.text + letter):
                self.text += letter

    def erase(self) -> None:
        self.text = "".join(graphemes(self.text)[:-1])

    def turn(self, down: int) -> None:
        """Turn the number or the last letter like a dial, for players with no keyboard."""
        if self._prompt.kind is PromptKind.NUMBER:
            self.text = str((int(self.text or 0) - down) % 10**self._prompt.max_length)
        else:
            position = _DIAL.find(self.text[-1]) + down if self.text else 0
            self.text = self.text[:-1] + _DIAL[position % len(_DIAL)]

    def _allows(self, text: str) -> bool:
        try:
            entered(self._prompt, text, self._dialect)
        except UsageError:
            return False
        return True


def writable(text: str) -> str:
    """Drop what steers a layout. Spaces of any width, marks and joiners are spelling."""
    return "".join(filter(_is_writable, text))


def _is_writable(letter: str) -> bool:
    category = unicodedata.category(letter)
    if category == "Cf":
        return letter in _JOINERS or "\U000e0020" <= letter <= "\U000e007f"  # Tags spell flags.
    return category not in ("Cc", "Cs", "Zl", "Zp") and letter != SPRITE_LETTER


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
