"""Plays a dialogue with no person: by a list of keys, or by confirming to the end."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import SetTextError, UsageError, excerpt
from settext.core.source import read_integer
from settext.layout.box import Box
from settext.markup.marks import Wait
from settext.runtime.dialogue import Dialogue
from settext.runtime.reading import LETTERS_PER_BOX, too_many_boxes
from settext.runtime.typist import Log
from settext.runtime.unhosted import roll_back

KEY_NAMES = "confirm, back, skip, choose:N, enter:TEXT, cancel, timeout and rollback"


class KeyPress(NamedTuple):
    name: str
    value: str = ""

    def __str__(self) -> str:
        return f"{self.name}:{self.value}" if self.value else self.name

    @property
    def is_answer(self) -> bool:
        return self.name in ("choose", "enter", "cancel", "timeout")


CONFIRM = KeyPress("confirm")


def parse_keys(text: str) -> list[KeyPress]:
    """Read a list such as `confirm,back,choose:1`."""
    keys = []
    for part in text.split(",") if text.strip() else ():
        name, _, value = part.partition(":")
        key = KeyPress(name.strip().lower(), value)
        is_plain = (
            key.name in ("confirm", "back", "skip", "cancel", "timeout", "rollback") and not value
        )
        if not (
            is_plain
            or key.name == "enter"
            or (key.name == "choose" and read_integer(value) is not None)
        ):
            raise UsageError(f"'{excerpt(part)}' is not a key; the keys are {KEY_NAMES}")
        keys.append(key)
    return keys


def press(dialogue: Dialogue, key: KeyPress) -> None:
    """Press a key. At a list of options, confirm takes the one that the cursor starts at."""
    if key == CONFIRM and dialogue.prompt:
        dialogue.choose(dialogue.prompt.first_enabled)
    elif key.name == "choose":
        dialogue.choose(int(key.value or 0))
    elif key.name == "enter":
        dialogue.enter(key.value)
    elif key.name == "timeout":
        dialogue._time_out()
    elif key.name == "rollback":
        roll_back(dialogue)
    else:
        getattr(dialogue, key.name)()


class Moment(NamedTuple):
    """A wait that play has come to. The dialogue stands at it until the next is asked for."""

    key: KeyPress | None
    """What was pressed to get here."""
    log: Log
    is_repeat: bool = False
    """Whether play was here before with equal state, and so ends here."""


def confirms_by_itself(keys: Sequence[KeyPress] | None) -> bool:
    """Keys that are all answers are kept for the prompts. Others are pressed as they come."""
    return keys is None or (bool(keys) and all(key.is_answer for key in keys))


def autoplay(
    dialogue: Dialogue,
    keys: Sequence[KeyPress] | None = None,
    advance: Callable[[Dialogue], Log] = Dialogue._settle_with_log,
    before_key: Callable[[KeyPress], object] = lambda key: None,
) -> Iterator[Moment]:
    """Yield each wait and the end, until a key is needed and none is left.

    A fault ends the dialogue, so what was typed before it is yielded, and then it is raised.
    """
    left, confirms = deque(keys or ()), confirms_by_itself(keys)
    seen: set[object] = set()
    boxes = 0
    key = None
    while True:
        try:
            if dialogue.wait is Wait.HOST:
                dialogue.resume()
            elif key:
                before_key(key)
                press(dialogue, key)
            log = advance(dialogue)
        except SetTextError:
            if dialogue.finished:
                yield Moment(key, dialogue._settle_with_log())
            raise
        boxes += max(sum(_weight(entry) for entry in log if isinstance(entry, Box)), 1)
        if boxes > limits.BOXES:
            raise too_many_boxes().at(dialogue._player.place)
        visit = dialogue._player.situation, len(left)
        is_repeat = confirms and not dialogue.finished and visit in seen
        seen.add(visit)
        yield Moment(key, log, is_repeat)

        if dialogue.finished or is_repeat:
            return
        if dialogue.wait is Wait.HOST:
            key = None
        elif confirms and not dialogue.prompt:
            key = CONFIRM
        elif left:
            key = left.popleft()
        else:
            return


def _weight(box: Box) -> int:
    return 1 + sum(line.length + 1 for line in box.lines) // LETTERS_PER_BOX
