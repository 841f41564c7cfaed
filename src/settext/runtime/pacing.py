"""Boxes that pass by themselves: auto-advance, the held skip key, and skipping what was read."""

import math
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from settext.layout.box import Box
from settext.markup.marks import CONFIRMABLE, WITHIN_PASSAGE, Wait
from settext.runtime.dialogue import Dialogue
from settext.runtime.read_set import ReadSet
from settext.runtime.typist import ends_passage

_HOLD_AFTER_SECONDS = 0.35
_SKIPPED_BOX_SECONDS = 0.1
_GLANCE_SECONDS = 1.0
_BREATH_SECONDS = 0.4
_LISTEN_SECONDS = 0.1
_LETTER_SECONDS = 0.045
_WIDE_LETTER_SECONDS = 0.13  # A kanji or a kana says as much as about three Latin letters.


class Pacing:
    def __init__(self, is_speaking: Callable[[], bool]) -> None:
        self._is_speaking, self._spoke_at = is_speaking, -math.inf
        self.read = ReadSet(set())
        self.auto_advance = False
        self.text_speed = self.auto_speed = 1.0
        self.skipping = False
        self.skip_unread = True
        self._held_for: float | None = None
        self._since = -math.inf
        """The dialogue's time from which the box has had the player's eyes, in this mode."""
        self._mode: object = None
        self._had_time_for = ""
        self._next_due = -math.inf
        self._due_for: object = None

    def is_idle_at(self, time: float) -> bool:
        """Whether no box will have passed by itself at this time, if the dialogue stands still."""
        if self.skipping or self._held_for is not None:
            return False
        return time < self._next_due and self._due_for == (self.auto_advance, self.auto_speed)

    @property
    def is_hurrying(self) -> bool:
        return self.skipping or self._is_skip_held

    @property
    def _is_skip_held(self) -> bool:
        # A tap shows the rest of the box; only a real hold passes boxes by.
        return self._held_for is not None and self._held_for > _HOLD_AFTER_SECONDS

    def hold_skip(self, dialogue: Dialogue) -> None:
        if self.skip_unread or self._has_read(dialogue):
            self._held_for = self._held_for or 0.0

    def release_skip(self, dialogue: Dialogue | None) -> None:
        if dialogue and self._held_for is not None:
            dialogue.hold_skip(False)
        self._held_for = None

    def interrupt(self) -> None:
        """The box gets its whole time again."""
        self._mode, self._next_due, self._spoke_at = None, -math.inf, -math.inf

    def before_typing(self, dialogue: Dialogue, seconds: float) -> None:
        if self._held_for is not None:
            self._held_for += seconds
            dialogue.hold_skip(self.skip_unread and self._is_skip_held)
        mode = self.auto_advance, self.is_hurrying, dialogue.in_history, dialogue._player.setup.area
        if mode != self._mode:
            self._mode, self._since = mode, dialogue._player.progress.now

    def after_typing(self, dialogue: Dialogue) -> None:
        """Pass each box whose time has come, as of that time, so that frames make no difference."""
        # A hurry may end at any moment, and the box then gets its whole time.
        was_hurrying, next_due = self.is_hurrying, math.inf
        while not dialogue.in_history:
            skips = self._skips_read_text(dialogue)
            if skips and dialogue.wait is None:
                dialogue.skip()
                if dialogue.wait is not None:
                    continue
            if dialogue.wait not in CONFIRMABLE or not (skips or self.auto_advance):
                break
            seconds = _SKIPPED_BOX_SECONDS if skips else self.reading_seconds(dialogue)
            due = max(dialogue._player.progress.due, self._since) + seconds
            now = dialogue._player.progress.now
            # A clip goes on through the boxes of its passage, so only the last one waits for it.
            if not skips and self._is_speaking() and ends_passage(dialogue.box):
                self._spoke_at, next_due = now, now + _LISTEN_SECONDS
                break
            if (due := due if skips else max(due, self._spoke_at + _BREATH_SECONDS)) > now:
                next_due = due
                break
            self._had_time_for = dialogue.box.prose() if dialogue.wait is Wait.BREAK else ""
            dialogue._pass(at=due)
        self._next_due = -math.inf if was_hurrying else next_due
        self._due_for = self.auto_advance, self.auto_speed
        if passage := dialogue.passage:  # So that the host finds today's ids in the set.
            self.read.meet(passage, dialogue._player.setup)
        self.note_wait(dialogue)

    def _skips_read_text(self, dialogue: Dialogue) -> bool:
        """Skipping ends for good where it stops, since that passage will soon count as read."""
        is_by_skip_key = self._held_for is not None and not self.skip_unread
        if not (self.skipping or is_by_skip_key):
            return False
        if dialogue.wait not in (Wait.PROMPT, Wait.FINISHED) and self._has_read(dialogue):
            return self.is_hurrying
        self.skipping = False
        if is_by_skip_key:
            self._held_for = None
        return False

    def reading_seconds(self, dialogue: Dialogue) -> float:
        text = dialogue.box.prose().removeprefix(self._had_time_for)
        text += "".join([bubble.box.text for bubble in dialogue.bubbles])
        return _seconds_to_read(text) / self.auto_speed

    def _has_read(self, dialogue: Dialogue) -> bool:
        passage = dialogue.passage
        return passage is None or self.read.has(passage, dialogue._player.setup)

    def note_wait(self, dialogue: Dialogue) -> None:
        if dialogue.wait is not None and dialogue.wait not in WITHIN_PASSAGE:
            self.note_shown(dialogue._player.typist.box_as_read, dialogue)

    def note_shown(self, box: Box, dialogue: Dialogue) -> None:
        if ends_passage(box):
            self.read.add(box.lines[-1].passage, dialogue._player.setup)


@lru_cache(maxsize=4)
def _seconds_to_read(text: str) -> float:
    letters = [each for each in text if unicodedata.category(each) not in ("Mn", "Cf")]
    wide = sum(unicodedata.east_asian_width(each) in "WF" for each in letters)
    return _GLANCE_SECONDS + wide * _WIDE_LETTER_SECONDS + (len(letters) - wide) * _LETTER_SECONDS
