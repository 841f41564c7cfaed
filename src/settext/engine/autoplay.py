"""Plays a dialogue with no person: by a list of keys, or by confirming to the end."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from settext.commands.events import Event
from settext.engine.dialogue import Dialogue
from settext.engine.state import Change
from settext.engine.steps import Wait
from settext.layout.box import Box
from settext.markup import limits
from settext.markup.errors import RunawayError, UsageError, excerpt
from settext.markup.numbers import read_integer

KEY_NAMES = "confirm, back, skip, choose:N, enter:TEXT and cancel"


class KeyPress(NamedTuple):
    name: str
    value: str = ""

    def __str__(self) -> str:
        return f"{self.name}:{self.value}" if self.value else self.name

    @property
    def is_answer(self) -> bool:
        return self.name in ("choose", "enter", "cancel")


CONFIRM = KeyPress("confirm")


def parse_keys(text: str) -> list[KeyPress]:
    """Read a list such as `confirm,back,choose:1`."""
    keys = []
    for part in text.split(",") if text.strip() else ():
        name, _, value = part.partition(":")
        key = KeyPress(name.strip().lower(), value)
        is_plain = key.name in ("confirm", "back", "skip", "cancel") and not value
        if not (
            is_plain
            or key.name == "enter"
            or (key.name == "choose" and read_integer(value) is not None)
        ):
            raise UsageError(f"'{excerpt(part)}' is not a key; the keys are {KEY_NAMES}")
        keys.append(key)
    return keys


def press(dialogue: Dialogue, key: KeyPress) -> None:
    """Press a key. At a list of options, confirm takes the first, as the cursor starts there."""
    if key.name == "choose" or (key == CONFIRM and dialogue.prompt):
        dialogue.choose(int(key.value or 0))
    elif key.name == "enter":
        dialogue.enter(key.value)
    else:
        getattr(dialogue, key.name)()


class Moment(NamedTuple):
    """A wait that play has come to. The dialogue stands at it until the next is asked for."""

    key: KeyPress | None
    log: list[Event | Box]
    """What happened since the key: events, and the boxes that were cleared."""
    is_repeat: bool = False
    """Whether play was here before with equal state, and so ends here."""


def autoplay(dialogue: Dialogue, keys: Iterable[KeyPress] | None = None) -> Iterator[Moment]:
    """Yield each wait, and the end.

    Keys that are all answers are used at the prompts, with confirming between them. Other keys
    are pressed as they come, and play stops when they run out.
    """
    left = deque(keys or ())
    confirms = keys is None or (bool(left) and all(key.is_answer for key in left))
    seen: set[object] = set()
    state_digest = boxes = 0
    key = None
    while True:
        log = dialogue.settle_with_log()
        for change in log:
            if isinstance(change, Change):
                went, came = (_digest(change, value) for value in change.value)
                state_digest += came - went
        boxes += max(sum(isinstance(entry, Box) for entry in log), 1)
        if boxes > limits.BOXES:
            cause = f"with no person playing, this runs past the limit of {limits.BOXES:,} boxes"
            raise RunawayError(cause, dialogue.place)
        visit = dialogue.waypoint, state_digest, len(left)
        is_repeat = confirms and not dialogue.finished and visit in seen
        seen.add(visit)
        yield Moment(key, [entry for entry in log if not isinstance(entry, Change)], is_repeat)

        if dialogue.finished or is_repeat:
            return
        if dialogue.wait is Wait.HOST:
            dialogue.resume()
            continue
        if confirms and not dialogue.prompt:
            key = CONFIRM
        elif left:
            key = left.popleft()
        else:
            return
        press(dialogue, key)


def _digest(change: Change, value: object) -> int:
    """A term of a sum that depends on the state alone, not on the way to it."""
    slot = None if change.operation == "remove at" else change.key
    return 0 if value is None else hash((change.bank, repr(slot), repr(value)))


def all_boxes(dialogue: Dialogue, keys: Iterable[KeyPress] | None = None) -> Iterator[Box]:
    """Yield each box with letters once, fully typed, up to the end or an unanswered prompt."""
    is_repeat = False
    for _, log, is_repeat in autoplay(dialogue, keys):  # noqa: B007
        yield from (entry for entry in log if isinstance(entry, Box))
    if not is_repeat and not dialogue.box.is_empty:
        yield dialogue.box_as_read
