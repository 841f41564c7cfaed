"""Types passages, and the bubbles beside them, against time. Where it has come to is an offset.

Time is only ever handed in. Each letter and mark falls due a fixed time after the one before, so
the result does not depend on how time is sliced into frames.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from settext.core.state import Change
from settext.fonts.font import boundaries, graphemes
from settext.layout.box import AS_WRITTEN, Area, Box, layout, on_page
from settext.layout.passage import Look, Passage
from settext.markup.events import Event
from settext.markup.marks import (
    BACKTRACK_LOCK,
    BUBBLES_KEPT,
    SECONDS_PER_BUBBLE_LETTER,
    CloseBubbles,
    HistoryLock,
    Mark,
    OpenBubble,
    Pause,
    SkipRule,
    effect_name,
)
from settext.markup.setup import History
from settext.markup.writer import PassageDraft

PUNCTUATION_PAUSE = 0.15

INSTANT = 1e-9
EARLY = 1e-6  # More than an instant and any rounding.
_LONGEST_GRAPHEME = 32
_TAKES_NO_TIME = frozenset(" \n\u2028\u2029\u00ad\u200b")
_RESTARTED = "<restarted>"
"""Among a passage's effects, if letters of it had shown when it started again in other words."""
_TRAILING_SPACES = re.compile(r"(?<! ) +(?=\n)")


class Bubble(NamedTuple):
    """A small box beside the main one, or a story's line in place of it."""

    box: Box
    number: int = 0
    seconds: float | None = None
    """How long it stays. None is until `destroyminibubble`, or as long as the line."""
    x: float | None = None
    y: float | None = None
    """Where the script wants it, in game units from the middle of the screen."""
    earlier: tuple[tuple[Box, float], ...] = ()
    """What it shows before `box`, if its text has a `blank`, each until so many seconds in."""
    typed_to: int | None = None
    """The offset in its passage that typing has come to. None is all of it."""

    @property
    def typed(self) -> Box:
        """As much of `box` as is typed. Every line is there, in its place, even before it shows."""
        if (offset := self.typed_to) is None:
            return self.box
        lines = (line.typed_up_to(max(offset, line.start)) for line in self.box.lines)
        return self.box._replace(lines=tuple(lines))

    @classmethod
    def of(cls, mark: OpenBubble, area: Area) -> "Bubble":
        """The area grows with its text, so each passage has one box."""
        *earlier, (box, _) = [(layout(it, area)[0], until) for it, until in mark.passages]
        return cls(box, mark.number, mark.seconds, mark.x, mark.y, tuple(earlier))

    @property
    def boxes(self) -> list[Box]:
        return [*(box for box, _ in self.earlier), self.box]

    def at(self, seconds: float, speed: float | None = None) -> "Bubble":
        """Return the bubble as it is this long after opening: typed at a speed, or else whole."""
        box = next((box for box, until in self.earlier if seconds < until), self.box)
        offset = None
        if speed is not None and box.lines:
            since = max((until for _, until in self.earlier if until <= seconds), default=0.0)
            offset = _typed_to(box.lines[0].passage, seconds - since, speed)
        return self._replace(box=box, earlier=(), typed_to=offset)


def _typed_to(passage: Passage, seconds: float, speed: float) -> int | None:
    """Return the offset that typing has come to after so long; None once all shows.

    A bubble closes at its time, so a speed below 1 does not slow it.
    """
    times, starts = _schedule(passage, max(speed, 1.0))
    count = bisect_right(times, seconds + INSTANT)
    return starts[count] if count < len(starts) else None


@lru_cache(maxsize=32)
def _schedule(passage: Passage, speed: float) -> tuple[list[float], list[int]]:
    """Return when each grapheme shows, and where it starts."""
    text = passage.content.rstrip()
    pauses = [(at, mark.seconds) for at, mark in reversed(passage.marks) if type(mark) is Pause]
    # The bubble's duration does not count these.
    free = {at for found in _TRAILING_SPACES.finditer(text) for at in range(*found.span())}
    times, starts, due = [], [], 0.0
    for start, end in pairwise([0, *boundaries(text, "Character")]):
        while pauses and pauses[-1][0] <= start:
            due += pauses.pop()[1]
        run, run_end = passage.run_and_end_at(start)
        if not run.ruby or start == run_end - len(run.text):  # A word comes with its reading.
            times.append(due)
            starts.append(start)
        due += 0 if start in free else (end - start) * SECONDS_PER_BUBBLE_LETTER / speed
    return times, starts


def ends_passage(box: Box) -> bool:
    """Return whether a box shows the last letter of its passage."""
    return not box.is_empty and typed_end(box) >= len(box.lines[-1].passage.content.rstrip())


def typed_end(box: Box) -> int:
    line = box.lines[-1]
    return line.offsets[line.length - line.untyped] if line.untyped else line.end


Log = list[Event | Box | Bubble]
"""What typing has passed: events, the boxes that it cleared, the bubbles that it opened."""


@dataclass
class Progress:
    """All that typing has come to, apart from its passage. No layout changes any of it."""

    offset: int = 0
    confirmed: int = 0
    """The player has asked to go on from the letters before this offset."""
    now: float = 0.0
    due: float = 0.0
    delay_is_forced: bool = False
    reading_time: float = 0.0
    """What was left of a forced delay when a smaller box put the last letters out of sight."""
    skipping: bool = False
    may_skip: bool = True
    unread: bool = False
    look: Look = field(default_factory=Look)
    locked_by: str | None = None
    letters_typed: int = 0
    bubbles: dict[int, tuple[OpenBubble, float]] = field(default_factory=dict)
    """By number, each with the time at which it opened."""
    awaited_bubbles: tuple[int, ...] = ()
    """Those that close when the current delay is over, even if `settle` cuts it short."""
    settled_bubbles: int = 0
    """Those with a lower number show whole, since `settle` has typed them."""
    clearings: int = 0
    """How many passages came before this one, empty ones too."""
    effects: dict[str, int] = field(default_factory=dict)
    """By `effect_name`, how many marks of this passage have happened."""
    previous_answer: int | str | None = None
    """What was answered at this prompt before a rollback."""
    pending_answer: int | str | None = None
    """In a save, the cursor's option, or what has been typed and not entered."""
    time_used: float = 0.0
    """Of a timed choice, in the story's seconds, which the player's setting may stretch."""

    def copy(self) -> "Progress":
        # After `vars` or `copy`, Python reads this one's attributes more slowly, in every frame.
        other = Progress(*_fields_of_progress(self))
        other.bubbles, other.effects = dict(self.bubbles), dict(self.effects)
        return other

    def restarted(self, look: Look, bubbles: dict[int, OpenBubble]) -> "Progress":
        """Return a copy at the start of the passage, with these bubbles for those that are open."""
        progress = self.copy()
        progress.bubbles = {
            number: (bubbles.get(number, bubble), since)
            for number, (bubble, since) in self.bubbles.items()
            if bubble.seconds is None or self.now < since + bubble.seconds
        }
        if self.offset and (self.unread or self.confirmed):
            progress.effects[_RESTARTED] = 1
        progress.offset = progress.confirmed = 0
        progress.unread = progress.skipping = False
        progress.look, progress.reading_time = look, 0.0
        if not self.awaited_bubbles:
            progress.due, progress.delay_is_forced = self.now, False
        return progress

    def happened_among(self, marks: Iterable[tuple[int, Mark]]) -> Iterator[int]:
        """Yield the positions of the effects that are over, among the marks of other words."""
        left = Counter(self.effects)
        for position, (_, mark) in enumerate(marks):
            if (name := effect_name(mark)) and left[name]:
                left[name] -= 1
                yield position


_fields_of_progress = attrgetter(*(each.name for each in fields(Progress)))


class Typist:
    def __init__(
        self, area: Area, bubble_area: Area, progress: Progress, draft: PassageDraft
    ) -> None:
        self.progress = progress
        self.draft = draft
        """The live passage, as far as the interpreter has really come."""
        self.marks_passed = 0
        self.forecast: tuple[PassageDraft, Passage] | None = None
        """The last draft, and what it is expected to grow into."""
        self.is_last_stretch = False
        self.box_before: Box | None = None
        """The last one of the passages before, whose page the live passage may go on with."""
        self._area, self._bubble_area = area, bubble_area
        self._bubbles: dict[int, Bubble] = {}
        self._resumed_at = -1
        self._boxes: list[Box] = []
        self._index = 0
        self.lay_out()

    def lay_out(self, *, keeping_letters: bool = False) -> None:
        """Lay the live passage out, and find the first box that the player is not done with."""
        draft, offset = self.draft, self.progress.offset
        is_forecast = self.forecast and self.forecast[0] is draft
        shown = [*self.earlier_boxes, self.box] if keeping_letters and offset else []
        self.passage = self.forecast[1] if self.forecast and is_forecast else draft.passage()
        self._boxes = layout(self.passage, self._area, shown)
        if self._area.frames and not (shown and (len(shown) > 1 or shown[0].lines)):
            self._boxes = on_page(self._boxes, self.box_before)
        self._pauses: Container[int] | None = None
        if not shown:
            # At a cut, typing is in the earlier box until the player has read that.
            is_past_cut = not self.progress.unread and offset < draft.length
            starts = [box.lines[0].start for box in self._boxes[1:]]
            self._index = bisect_left(starts, offset + is_past_cut)
            unconfirmed = self.passage.content[self.progress.confirmed : offset].lstrip()
            if unconfirmed:
                self._index = min(self._index, bisect_right(starts, offset - len(unconfirmed)))
            self._typed_at: dict[int, float] = {}
        self._enter_box()

    def _enter_box(self) -> None:
        later = self._boxes[self._index + 1 : self._index + 2]
        self._next_box_at = later[0].lines[0].start if later else math.inf
        self._offsets: list[int] = []

    # What shows.

    @property
    def earlier_boxes(self) -> list[Box]:
        return self._boxes[: self._index]

    @property
    def box(self) -> Box:
        offset, whole = self.progress.offset, self._boxes[self._index]
        lines, count = whole.lines, len(whole.lines)
        while count and not lines[count - 1].start < min(offset, lines[count - 1].end):
            count -= 1
        begun = (*lines[: count - 1], lines[count - 1].typed_up_to(offset)) if count else ()
        look, own = self.progress.look, whole.look
        area = self._area.for_look(look)
        if not begun and not (lines and area == whole.area):
            return on_page([Box((), area, look)], self.box_before)[0]
        # A later speaker or frame neither takes these words over, nor stands on them.
        is_moved = area.insets and area.sides_for(own.speaker) != area.sides_for(look.speaker)
        if begun and (is_moved or self.is_behind or area != whole.area):
            look = own._replace(hidden=look.hidden)
        return Box(begun, whole.area, look, whole.kept)

    @property
    def line_bubble(self) -> Bubble:
        """The live box as a bubble, which has its whole size from the first letter on."""
        offset, lines = self.progress.offset, self._boxes[self._index].lines
        typed_to = offset if lines and offset < lines[-1].end else None
        return Bubble(self.box._replace(lines=lines), typed_to=typed_to)

    @property
    def box_as_read(self) -> Box:
        """With the look of its last letter: a speaker named after that belongs to the next box."""
        box = self.box
        if box.is_empty:
            return box
        line = next(line for line in reversed(box.lines) if line.text)
        return box._replace(look=self.passage.look_before(line.text_end))

    def bubbles(self, speed: float) -> list[Bubble]:
        now, opened = self.progress.now, self.progress.bubbles
        self._bubbles = {
            number: self._bubbles.get(number) or Bubble.of(mark, self._bubble_area)
            for number, (mark, since) in opened.items()
            if mark.seconds is None or now < since + mark.seconds
        }
        settled = self.progress.settled_bubbles
        return [
            each.at(now - opened[number][1], None if number < settled else speed)
            for number, each in self._bubbles.items()
        ]

    def still_until(self, speed: float, *, is_waiting: bool) -> float:
        """Return a time just before the next letter or mark is due, or a bubble changes."""
        progress = self.progress
        times = [math.inf if is_waiting else progress.due]
        for bubble in self.bubbles(speed) if progress.bubbles else ():
            mark, since = progress.bubbles[bubble.number]
            ends = [until for _, until in mark.passages[:-1] if progress.now - since < until]
            times += [since + end for end in (*ends, mark.seconds) if end is not None]
            if bubble.typed_to is not None:
                times.append(progress.now)
        return min(times) - EARLY

    def letter_age(self, index: int) -> float:
        if not self._offsets:
            self._offsets = [at for line in self._boxes[self._index].lines for at in line.offsets]
        typed_at = self._typed_at.get(self._offsets[index]) if index < len(self._offsets) else None
        return math.inf if typed_at is None else self.progress.now - typed_at

    # Typing.

    @property
    def is_at_box_end(self) -> bool:
        """Whether the passage goes on in a further box from here."""
        return self._next_box_at <= self.progress.offset and self._next_box_at < self.draft.length

    @property
    def is_behind(self) -> bool:
        """Whether letters that were typed lie in further boxes, since the box has shrunk."""
        return self._next_box_at < self.progress.offset

    @property
    def has_begun(self) -> bool:
        """Whether a letter of the passage has shown, in these words or in others."""
        end = None if _RESTARTED in self.progress.effects else self.progress.offset
        return bool(self.passage.content[:end].strip())

    @property
    def is_confirmed(self) -> bool:
        """Whether the player has passed it. A story's line then stays until the next one comes."""
        return self.progress.confirmed >= len(self.passage.content.rstrip())

    @property
    def shown_to(self) -> int:
        """The offset that typing has come to, without the letters that lie in further boxes."""
        return self.progress.confirmed if self.is_behind else self.progress.offset

    @property
    def has_caught_up(self) -> bool:
        """Whether all that the interpreter has written is typed, and its last box shows."""
        return self.has_typed_all and not self.is_behind

    @property
    def has_typed_all(self) -> bool:
        """Whether all that the interpreter has written is typed."""
        draft = self.draft
        is_typed = self.progress.offset >= draft.length and self.marks_passed == len(draft.marks)
        return is_typed and not draft.following

    def play(
        self,
        apply: Callable[[Change], None],
        history: History,
        log: Log,
        speed: float,
        *,
        instant: bool,
    ) -> bool:
        """Play what is due. Return whether typing has caught up, or waits at a full box."""
        progress = self.progress
        while True:
            if self.is_behind:
                self._pass_end_of_hold(apply, log)
                if progress.unread:
                    return True
                self.turn_page(history, log)
                continue
            if progress.reading_time:
                progress.due += progress.reading_time
                progress.reading_time, progress.delay_is_forced = 0.0, True
            if instant or (progress.skipping and not progress.delay_is_forced):
                progress.due = min(progress.due, progress.now)
            elif progress.due > progress.now + INSTANT:
                return False
            progress.delay_is_forced = False
            if progress.awaited_bubbles:
                self._close_bubbles(CloseBubbles(progress.awaited_bubbles))
                progress.awaited_bubbles = ()
            draft, offset = self.draft, progress.offset
            # Marks at a cut belong to the next box, unless a wait ended right there.
            if self._mark_at <= offset and (offset == self._resumed_at or not self.is_at_box_end):
                self._pass_mark(apply, log)
            elif self.is_at_box_end:
                if progress.unread:
                    return True
                self.turn_page(history, log)
            elif offset < draft.length:
                self._type(self._next_stop, speed, at_once=instant or progress.skipping)
            elif draft.following:
                self.box_before = self._put_box_away(history, log) or self.box_before
                if draft.look:
                    history.keep_passage(self.passage)
                self.draft, self.marks_passed, self._resumed_at = draft.following, 0, -1
                progress.offset, progress.confirmed, progress.effects = 0, 0, {}
                progress.clearings += 1
                self.lay_out()
            else:
                return True

    @property
    def plain_line_end(self) -> int:
        """The offset up to which typing would only add letters to the box's last line, or -1."""
        progress, lines = self.progress, self.box.lines
        if progress.look.in_bubble:
            return -1
        is_busy = progress.skipping or progress.bubbles or progress.awaited_bubbles
        if is_busy or progress.reading_time or not lines or not lines[-1].text:
            return -1
        return min(lines[-1].end, self._next_stop) if lines[-1].finish is AS_WRITTEN else -1

    def type_line(self, end: int, time: float, speed: float) -> bool:
        """Type what is due by a time, up to `plain_line_end`. Return whether that was all."""
        progress = self.progress
        while progress.due <= time + INSTANT:
            if progress.offset >= end:
                return False
            progress.delay_is_forced = False
            self._type(end, speed, False)
        return progress.offset <= end

    @property
    def _mark_at(self) -> float:
        marks = self.draft.marks
        return marks[self.marks_passed][0] if self.marks_passed < len(marks) else math.inf

    @property
    def _next_stop(self) -> int:
        """The offset of the next mark, or of the end of the box or of what is written."""
        return int(min(self._mark_at, self._next_box_at, self.draft.length))

    def _pass_end_of_hold(self, apply: Callable[[Change], None], log: Log) -> None:
        """Do now what follows a hold at once, or a save would stand before its end."""
        while self._mark_at == self._resumed_at:
            if isinstance(self.draft.marks[self.marks_passed][1], Pause | CloseBubbles):
                return
            self._pass_mark(apply, log)

    def turn_page(self, history: History, log: Log) -> None:
        progress, start = self.progress, int(self._next_box_at)
        self._put_box_away(history, log)
        self._index += 1
        self._enter_box()
        progress.confirmed = max(progress.confirmed, start)
        progress.unread = bool(self.passage.content[start : progress.offset].strip())

    def _put_box_away(self, history: History, log: Log) -> Box | None:
        self.progress.unread = False
        if (box := self.box_as_read).is_empty:
            return None
        log.append(box)
        history.keep_box(box, self._area)
        return box

    def _pass_mark(self, apply: Callable[[Change], None], log: Log) -> None:
        progress, (_, mark) = self.progress, self.draft.marks[self.marks_passed]
        self.marks_passed += 1
        if name := effect_name(mark):
            progress.effects[name] = progress.effects.get(name, 0) + 1
        if isinstance(mark, Look):
            progress.look = mark
        elif isinstance(mark, Change):
            apply(mark)
        elif isinstance(mark, Event):
            log.append(mark)
        elif isinstance(mark, Pause):
            progress.due += mark.seconds
            progress.delay_is_forced = mark.forced
            progress.skipping &= not mark.stops_skip
        elif isinstance(mark, SkipRule):
            progress.skipping = False
            progress.may_skip &= mark is not SkipRule.NO_SKIP
        elif isinstance(mark, HistoryLock):
            if not progress.locked_by or mark == BACKTRACK_LOCK:  # That one forbids the most.
                progress.locked_by = mark.reason
        elif isinstance(mark, OpenBubble):
            progress.bubbles[mark.number] = mark, progress.due
            progress.bubbles.pop(mark.number - BUBBLES_KEPT, None)
            self._bubbles[mark.number] = bubble = Bubble.of(mark, self._bubble_area)
            self._bubbles.pop(mark.number - BUBBLES_KEPT, None)
            log.append(bubble)
        elif isinstance(mark, CloseBubbles):
            self._close_bubbles(mark)

    def _close_bubbles(self, mark: CloseBubbles) -> None:
        progress = self.progress
        for number in progress.bubbles.keys() & mark.numbers:
            bubble, since = progress.bubbles[number]
            if mark.wait:
                progress.due = max(progress.due, since + (bubble.seconds or 0))
                progress.delay_is_forced, progress.awaited_bubbles = True, mark.numbers
            else:
                del progress.bubbles[number]

    def _type(self, end: int, speed: float, at_once: bool) -> None:
        """Type the next grapheme, or all up to `end`."""
        progress, passage = self.progress, self.passage
        start, text = progress.offset, passage.content
        if not at_once:
            run, run_end = passage.run_and_end_at(start)
            style, end = run.style, end if end < run_end else run_end
            seconds = 0.0 if style.single else style.seconds_per_letter
            if run.ruby:
                seconds *= end - start
            elif seconds and text[start : start + 2].isascii():
                end = start + 1
            elif seconds:
                end = start + len(graphemes(text[start : min(start + _LONGEST_GRAPHEME, end)])[0])
            if seconds and text[start:end] not in _TAKES_NO_TIME:
                if style.fade:
                    self._typed_at.update(dict.fromkeys(range(start, end), progress.due))
                progress.letters_typed += 1
                progress.due += (seconds + PUNCTUATION_PAUSE * self._pauses_at(end)) / speed
        progress.offset = end
        progress.unread = progress.unread or not text[start:end].isspace()

    def _pauses_at(self, offset: int) -> bool:
        if self._pauses is None:
            self._pauses = self._area.typesetter.pauses(self.passage, self._area.language)
        if offset not in self._pauses:
            return False
        # The game leaves out the pause on the last two letters of the string.
        draft = self.draft
        is_ending = self.is_last_stretch and self.marks_passed == len(draft.marks)
        return not (is_ending and not draft.following and offset + 1 >= draft.length)

    def resume(self, *, by_player: bool) -> None:
        """Note that a wait is over."""
        progress = self.progress
        if self.has_caught_up or not by_player:
            self._resumed_at = progress.offset
            progress.may_skip |= by_player
        if by_player:
            progress.confirmed = int(min(progress.offset, self._next_box_at))
            progress.unread = progress.skipping = False
            progress.bubbles = {
                number: each for number, each in progress.bubbles.items() if each[0].seconds is None
            }
