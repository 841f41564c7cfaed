"""What shows beside the main box, laid out: prompts and bubbles."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from settext.core.errors import UsageError, excerpt
from settext.core.source import Key, as_key
from settext.fonts.segments import boundaries, graphemes
from settext.layout.box import Area, Box, layout
from settext.layout.passage import Passage
from settext.markup.values import Dialect
from settext.runtime.marks import SECONDS_PER_BUBBLE_LETTER, OpenBubble, Pause
from settext.runtime.waits import PromptKind, Question


def _whole(passage: Passage, area: Area) -> Box:
    """These areas grow with their text, so there is one box."""
    return layout(passage, area)[0]


class Prompt(NamedTuple):
    """A question to the player. Choices and items have options; the others take an entry."""

    kind: PromptKind
    labels: tuple[Box, ...] = ()
    """The options, laid out."""
    can_cancel: bool = False
    items: tuple[Key, ...] = ()
    """The ids behind the options of an item prompt."""
    max_length: int = 0
    entry: str = ""
    """What a letter prompt starts with."""
    caption: Box | None = None
    disabled: frozenset[int] = frozenset()
    """The positions of the options that show, and cannot be chosen. Never all of them."""
    tags: tuple[tuple[str, ...], ...] = ()
    """The hashtags of each option."""

    @classmethod
    def of(cls, question: Question, area: Area) -> "Prompt":
        kind, labels, can_cancel, items, max_length, entry, caption, disabled = question
        boxes = tuple(_whole(label, area) for label in labels)
        above = caption and _whole(caption, area)
        tags = tuple(label.tags for label in labels)
        return cls(kind, boxes, can_cancel, items, max_length, entry, above, disabled, tags)

    @property
    def options(self) -> list[str]:
        return [label.prose() for label in self.labels]

    @property
    def enabled(self) -> list[bool]:
        """For each option, whether it can be chosen."""
        return [index not in self.disabled for index in range(len(self.labels))]

    @property
    def first_enabled(self) -> int:
        """Where the cursor starts."""
        return self.enabled.index(True) if self.disabled else 0


def chosen(prompt: Prompt, index: int) -> object:
    """Return the answer that an option gives, or refuse it."""
    if not prompt.labels:
        raise UsageError(f"a {prompt.kind} prompt has no options; it takes an entry")
    if not isinstance(index, int) or not 0 <= index < len(prompt.labels):
        raise UsageError(
            f"there is no option {index}; the options are 0 to {len(prompt.labels) - 1}"
        )
    if index in prompt.disabled:
        label = excerpt(prompt.options[index])
        raise UsageError(f"option {index}, '{label}', is not enabled, so it cannot be chosen")
    if prompt.kind is PromptKind.CHOICE:
        return index
    # An empty list shows one option, which says so and cancels.
    return (index, prompt.items[index]) if prompt.items else None


def entered(prompt: Prompt, value: Key, dialect: Dialect) -> object:
    """Return the answer that an entry gives, or refuse it."""
    if prompt.kind is PromptKind.CHOICE:
        raise UsageError("a choice takes no entry; choose one of its options")
    if prompt.kind is PromptKind.ITEM:
        item = as_key(value)
        if not (dialect.holds(item) if isinstance(item, int) else dialect.names):
            raise UsageError(f"'{excerpt(str(item))}' cannot be the id of an item")
        return prompt.items.index(item) if item in prompt.items else None, item
    text = str(value)  # A plain string: what a player types is never `Markup`.
    if len(graphemes(text)) > prompt.max_length:
        raise UsageError(f"'{excerpt(text)}' is longer than the {prompt.max_length} allowed")
    if prompt.kind is PromptKind.NUMBER:
        if text and not (text.isascii() and text.isdigit()):
            raise UsageError(f"'{text}' is not a number of plain digits")
    elif not text:
        raise UsageError("a letter prompt needs at least one letter")
    elif "|" in text and not dialect.literal_bars:
        raise UsageError("the game's letter prompt has no bar")
    return text


class Bubble(NamedTuple):
    """A small box beside the main one."""

    box: Box
    number: int
    seconds: float | None
    """How long it stays. None is until `destroyminibubble`."""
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
        *earlier, (box, _) = [(_whole(passage, area), until) for passage, until in mark.passages]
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
            offset = typed_to(box.lines[0].passage, seconds - since, speed)
        return self._replace(box=box, earlier=(), typed_to=offset)


_INSTANT = 1e-9
_TRAILING_SPACES = re.compile(r"(?<! ) +(?=\n)")


def typed_to(passage: Passage, seconds: float, speed: float) -> int | None:
    """Return the offset that typing has come to after so long; None once all shows.

    A bubble closes at its time, so a speed below 1 does not slow it.
    """
    times, starts = _schedule(passage, max(speed, 1.0))
    count = bisect_right(times, seconds + _INSTANT)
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
