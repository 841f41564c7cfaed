"""What shows beside the main box, laid out: prompts and bubbles."""

from typing import NamedTuple

from settext.engine.marks import OpenBubble
from settext.engine.waits import PromptKind, Question
from settext.layout.box import Area, Box, layout
from settext.layout.passage import Passage
from settext.markup.source import Key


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
            from settext.engine.bubble_typing import typed_to

            since = max((until for _, until in self.earlier if until <= seconds), default=0.0)
            offset = typed_to(box.lines[0].passage, seconds - since, speed)
        return self._replace(box=box, earlier=(), typed_to=offset)
