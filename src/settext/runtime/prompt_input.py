"""What the keys do at a prompt: the cursor among options, and the number or name being typed."""

import unicodedata
from bisect import bisect_left

from settext.core.errors import UsageError
from settext.fonts.segments import graphemes
from settext.layout.passage import SPRITE_LETTER
from settext.markup.values import FIT_DIALECT, Dialect
from settext.runtime.bubbles_and_prompts import Prompt, entered
from settext.runtime.waits import PromptKind

_DIAL = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 -.'"
_JOINERS = "\u200c\u200d\u180e"
_LONGEST_SHORT_LIST = 5
_NOT_YET = -1


class PromptInput:
    """All that has been done at one prompt. With no prompt, it is false and takes nothing."""

    def __init__(self, prompt: Prompt | None = None, dialect: Dialect = FIT_DIALECT) -> None:
        self._prompt, self._dialect = prompt, dialect
        self.takes_entry = prompt is not None and not prompt.labels
        self.selected = prompt.first_enabled if prompt else 0
        """The option under the cursor."""
        self.entry = "".join(graphemes(prompt.entry)[: prompt.max_length]) if prompt else ""
        """What has been typed."""
        self.composition = ""
        """What an input method is still putting together, to show after `entry`."""
        self.is_noticed = False
        """Whether the cursor was moved or something typed, so that the prompt has been seen."""
        self._stops = [at for at, is_on in enumerate(prompt.enabled if prompt else ()) if is_on]
        self._pointed_at: int | None = _NOT_YET

    def __bool__(self) -> bool:
        return self._prompt is not None

    @property
    def is_long(self) -> bool:
        return len(self._stops) > _LONGEST_SHORT_LIST

    def select(self, index: int) -> None:
        """Put the cursor on an option, unless that is not enabled."""
        position = bisect_left(self._stops, index)
        if self._stops[position : position + 1] == [index]:
            self.selected = index

    def point(self, index: int | None) -> None:
        if self and index is not None:
            self.select(index)
            # An option may have appeared under a mouse that was already there.
            self.is_noticed |= self._pointed_at not in (_NOT_YET, index)
        self._pointed_at = index

    def move(self, down: int, *, wraps: bool = True) -> None:
        """Move through the options, or turn the entry like a dial, for those with no keyboard."""
        if (prompt := self._prompt) is None:
            return
        self.is_noticed = True
        if prompt.labels:
            at, count = bisect_left(self._stops, self.selected) + down, len(self._stops)
            self.selected = self._stops[at % count if wraps else min(max(at, 0), count - 1)]
        elif prompt.kind is PromptKind.NUMBER:
            self.entry = str((int(self.entry or 0) - down) % 10**prompt.max_length)
        else:
            at = _DIAL.find(self.entry[-1]) + down if self.entry else 0
            self.entry = self.entry[:-1] + _DIAL[at % len(_DIAL)]

    def type(self, text: str) -> None:
        """Add to the entry what the prompt allows."""
        is_number = self._prompt is not None and self._prompt.kind is PromptKind.NUMBER
        for letter in writable(text):
            if is_number and letter.isdecimal():
                letter = str(int(letter))  # Japanese and Arabic keyboards have their own digits.
            if self.allows(self.entry + letter):
                self.entry, self.is_noticed = self.entry + letter, True

    def erase(self) -> None:
        if self.takes_entry:
            self.entry, self.is_noticed = "".join(graphemes(self.entry)[:-1]), True

    def allows(self, entry: str) -> bool:
        assert self._prompt
        try:
            entered(self._prompt, entry, self._dialect)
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
