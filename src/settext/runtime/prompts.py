"""A prompt as it is laid out, the answers that it takes, and what the keys do at it."""

import unicodedata
from bisect import bisect_left
from itertools import repeat
from typing import Any, NamedTuple

from settext.core.errors import UsageError, excerpt
from settext.core.source import Key, as_key
from settext.fonts.font import graphemes
from settext.layout.box import Area, Box, layout
from settext.layout.passage import SPRITE_LETTER
from settext.markup.marks import PromptKind, Question, Timeout
from settext.markup.values import FIT_DIALECT, Dialect

_DIAL = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 -.'"
_JOINERS = "\u200c\u200d\u180e"
_LONGEST_SHORT_LIST = 5
_NOT_YET = -1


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
    previous: int | None = None
    """After a rollback, the option that had been chosen."""
    ids: tuple[str, ...] = ()
    """The id of each option's line."""
    names: tuple[str, ...] = ()
    """For each option of a story, a leading `You: ` that its label leaves out."""
    seconds: float | None = None
    seconds_left: float | None = None
    """Of a timed choice, as the player's setting stretches it."""

    @classmethod
    def of(cls, question: Question, area: Area, answer: int | str | None = None) -> "Prompt":
        """`answer` is one that a rollback has taken back."""
        labels, caption = question.labels, question.caption
        return cls(
            question.kind,
            tuple(layout(label, area)[0] for label in labels),  # The area grows with its text.
            question.can_cancel,
            question.items,
            question.max_length,
            answer if isinstance(answer, str) else question.entry,
            caption and layout(caption, area)[0],
            question.disabled,
            tuple(label.tags for label in labels),
            answer if isinstance(answer, int) and answer < len(labels) else None,
            tuple(label.id for label in labels),
            question.names,
        )

    def timed(self, timeout: Timeout, used: float, stretch: float) -> "Prompt":
        shown = timeout.shown
        return self._replace(
            labels=self.labels[:shown],
            disabled=frozenset(at for at in self.disabled if at < shown),
            tags=self.tags[:shown],
            previous=self.previous if (self.previous or 0) < shown else None,
            ids=self.ids[:shown],
            seconds=timeout.seconds * stretch,
            seconds_left=max(timeout.seconds - used, 0.0) * stretch,
        )

    @property
    def options(self) -> list[str]:
        names = self.names or repeat("")
        return [name + label.prose() for name, label in zip(names, self.labels, strict=False)]

    @property
    def enabled(self) -> list[bool]:
        """For each option, whether it can be chosen."""
        return [index not in self.disabled for index in range(len(self.labels))]

    @property
    def first_selected(self) -> int:
        """Where the cursor starts."""
        if self.previous is not None and self.previous not in self.disabled:
            return self.previous
        return self.enabled.index(True) if self.disabled else 0


def visible_options(prompt: Prompt, theme: Any) -> list[int]:
    """Return the options that the player sees under a theme, or under none."""
    hidden = prompt.disabled if theme and theme.disabled_options == "hide" else ()
    return [index for index in range(len(prompt.labels)) if index not in hidden]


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
        if not (text or prompt.can_cancel):
            raise UsageError("this prompt needs a number")
        if text and not (text.isascii() and text.isdigit()):
            raise UsageError(f"'{text}' is not a number of plain digits")
    elif not text:
        raise UsageError("a letter prompt needs at least one letter")
    elif "|" in text and not dialect.literal_bars:
        raise UsageError("the game's letter prompt has no bar")
    return text


class PromptInput:
    """All that has been done at one prompt. With no prompt, it is false and takes nothing."""

    def __init__(
        self, prompt: Prompt | None = None, dialect: Dialect = FIT_DIALECT, pending: object = None
    ) -> None:
        self._prompt, self._dialect = prompt, dialect
        self.takes_entry = prompt is not None and not prompt.labels
        self.selected = prompt.first_selected if prompt else 0
        """The option under the cursor."""
        self.entry = "".join(graphemes(prompt.entry)[: prompt.max_length]) if prompt else ""
        """What has been typed."""
        self.composition = ""
        """What an input method is still putting together, to show after `entry`."""
        self._stops = [at for at, is_on in enumerate(prompt.enabled if prompt else ()) if is_on]
        self._pointed_at: int | None = _NOT_YET
        if isinstance(pending, int):  # The script may have changed, so it is tried as input.
            self.select(pending)
        elif isinstance(pending, str) and self.takes_entry:
            self.entry = ""
            self.type(pending)
        self.is_noticed: bool = False
        """Whether the cursor was moved or something typed, so that the prompt has been seen."""

    def __bool__(self) -> bool:
        return self._prompt is not None

    @property
    def pending(self) -> int | str | None:
        """The entry or the cursor's option, unless it is that with which the prompt starts."""
        if (prompt := self._prompt) and self.takes_entry:
            return None if self.entry == prompt.entry else self.entry
        return self.selected if prompt and self.selected != prompt.first_selected else None

    @property
    def is_long(self) -> bool:
        return len(self._stops) > _LONGEST_SHORT_LIST

    def select(self, index: int) -> None:
        """Put the cursor on an option, unless that is not enabled."""
        if index in self._stops:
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
