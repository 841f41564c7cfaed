"""Plays laid-out cues against time: letters, pauses, skips, and the effects between them.

Time is only ever handed in. Each cue falls due a fixed time after the one before, so the result
does not depend on how time is sliced into frames.
"""

import unicodedata
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from settext.commands.events import Event
from settext.engine.state import Change
from settext.engine.steps import Bubble, CloseBubbles, Cue, HistoryLock, Pause, Signal
from settext.fonts.segments import graphemes
from settext.layout.box import Area, Box, Look, Run
from settext.layout.page import Page
from settext.layout.setting import PageTurn, Placement

PUNCTUATION_PAUSE = 0.15

Log = list[Event | Box | Bubble]
"""What typing has passed: events, the boxes that it cleared, the bubbles that it opened."""

_NO_PAUSE_AFTER = frozenset("\\|)¿¡'/")
_INSTANT = 1e-9
_LONGEST_GRAPHEME = 32
_BUBBLES_KEPT = 100


def _pauses(letter: str) -> bool:
    return unicodedata.category(letter[0]).startswith("P") and letter not in _NO_PAUSE_AFTER


@dataclass
class Typist:
    area: Area
    cues: deque[Cue] = field(default_factory=deque)
    run_offset: int = 0
    """How much of the first cue is typed, if that is a run."""
    page: Page = field(default_factory=Page)
    look: Look = field(default_factory=Look)
    look_when_typed: Look = field(default_factory=Look)
    """As at the last letter: a speaker named after it belongs to the next box."""
    now: float = 0.0
    due: float = 0.0
    delay_is_forced: bool = False
    skipping: bool = False
    may_skip: bool = True
    unread: bool = False
    is_last_stretch: bool = False
    locked_by: str | None = None
    letters_typed: int = 0
    bubbles: dict[int, tuple[Bubble, float]] = field(default_factory=dict)
    """By number, each with the time at which it opened."""

    @property
    def box(self) -> Box:
        return self.page.box(self.area, self.look)

    def play(
        self, apply: Callable[[Change], None], log: Log, speed: float, *, instant: bool
    ) -> bool:
        """Play the cues that are due, adding to the log. Return whether typing has come to rest.

        It rests when the cues run out, or at a page turn, which is then left first in line.
        """
        cues = self.cues
        while True:
            hurries = instant or (self.skipping and not self.delay_is_forced)
            if hurries:
                self.due = min(self.due, self.now)
            elif self.due > self.now + _INSTANT:
                return False
            self.delay_is_forced = False
            if not cues or (isinstance(cues[0], PageTurn) and self.unread):
                return True
            cue = cues.popleft()
            if isinstance(cue, Run):
                self._type(cue, speed, at_once=instant or self.skipping)
            elif isinstance(cue, Placement):
                self.page.place(cue)
            elif isinstance(cue, PageTurn) or cue is Signal.CLEAR:
                self._clear(log)
            elif isinstance(cue, Change):
                apply(cue)
            elif isinstance(cue, Event):
                log.append(cue)
            elif isinstance(cue, Bubble):
                self.bubbles[cue.number] = cue, self.due
                self.bubbles.pop(cue.number - _BUBBLES_KEPT, None)
                log.append(cue)
            else:
                self._take_note(cue)

    def _take_note(self, cue: Signal | Pause | Look | HistoryLock | CloseBubbles) -> None:
        if isinstance(cue, Look):
            self.look = cue
        elif isinstance(cue, Pause):
            self.due += cue.seconds
            self.delay_is_forced = cue.forced
        elif isinstance(cue, Signal):
            self.skipping = False
            self.may_skip &= cue is not Signal.NO_SKIP
        elif isinstance(cue, HistoryLock):
            self.locked_by = self.locked_by or cue.reason
        elif cue.wait:
            opened = [self.bubbles[number] for number in cue.numbers if number in self.bubbles]
            self.due = max([self.due, *(since + (each.seconds or 0) for each, since in opened)])
            self.delay_is_forced = True
            self.cues.appendleft(CloseBubbles(cue.numbers))
        else:
            for number in cue.numbers:
                self.bubbles.pop(number, None)

    def _type(self, run: Run, speed: float, at_once: bool) -> None:
        """Type a run's next grapheme, or all that is left of it."""
        seconds = 0.0 if run.style.single else run.style.seconds_per_letter
        start = self.run_offset
        if at_once or not seconds:
            letters = run.text[start:]
        else:
            letters = graphemes(run.text[start : start + _LONGEST_GRAPHEME])[0]
            if letters != " ":
                self.page.typed_at[self.page.typed] = self.due
                self.letters_typed += 1
                # The game leaves out the pause on the last two letters of the string.
                is_at_end = self.is_last_stretch and not self.cues and start + 2 >= len(run.text)
                pause = PUNCTUATION_PAUSE if _pauses(letters) and not is_at_end else 0
                self.due += (seconds + pause) / speed
        self.page.typed += len(letters)
        if not letters.isspace():
            self.unread, self.look_when_typed = True, self.look
        self.run_offset = (start + len(letters)) % len(run.text)
        if self.run_offset:
            self.cues.appendleft(run)

    def _clear(self, log: Log) -> None:
        if not (box := self.last_box()).is_empty:
            log.append(box)
        self.page, self.unread = Page(), False

    def last_box(self) -> Box:
        """Return the box as the player read it."""
        return self.page.box(self.area, self.look_when_typed)

    def pass_wait(self) -> None:
        self.unread = self.skipping = False
        self.bubbles = {
            number: opened for number, opened in self.bubbles.items() if opened[0].seconds is None
        }
