"""Plays a dialogue with no person: by a list of keys, or by confirming to the end."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import SetTextError, UsageError, excerpt
from settext.core.source import read_decimal, read_integer
from settext.layout.box import Box
from settext.markup.marks import Wait
from settext.runtime.assignments import word_for
from settext.runtime.dialogue import Dialogue
from settext.runtime.reading import LETTERS_PER_BOX, too_many_boxes
from settext.runtime.typist import Log

KEY_NAMES = (
    "confirm, back, skip, choose:N, enter:TEXT, cancel, timeout and rollback; "
    "and for the game's part, start:NODE, set:NAME=VALUE, answer:VALUE, resume:BOOL and next:N"
)
_OF_THE_HOST = ("set", "answer", "resume", "next")


class KeyPress(NamedTuple):
    name: str
    value: str = ""

    def __str__(self) -> str:
        return f"{self.name}:{self.value}" if self.value else self.name

    @property
    def is_reply(self) -> bool:
        return self.name in ("choose", "enter", "cancel", "timeout")

    @property
    def is_answer(self) -> bool:
        return self.is_reply or self.name in ("start", *_OF_THE_HOST)


CONFIRM, NEXT = KeyPress("confirm"), KeyPress("next")


def parse_keys(text: str) -> list[KeyPress]:
    """Read a list such as `confirm,back,choose:1`. Two commas stand for one within a key."""
    keys = []
    for part in re.findall(r"((?:[^,]|,,)*),", text + " ,") if text.strip() else ():
        name, _, value = part.replace(",,", ",").partition(":")
        keys.append(KeyPress(name.strip().lower(), value))
    if keys:  # The space kept the comma that was added from pairing with one of the text's.
        keys[-1] = keys[-1]._replace(value=keys[-1].value[:-1])
    return [each for key in keys for each in _checked(key)]


def _checked(key: KeyPress) -> list[KeyPress]:
    name, value = key
    number = read_integer(value)
    if name == "next" and (not value or number in range(1, limits.BOXES)):
        return [NEXT] * (number or 1)
    if not (
        (name in ("confirm", "back", "skip", "cancel", "timeout", "rollback") and not value)
        or name in ("enter", "answer")
        or (name in ("start", "set") and value)
        or (name == "choose" and number is not None)
        or (name == "resume" and value in ("true", "false"))
    ):
        raise UsageError(f"'{excerpt(str(key))}' is not a key; the keys are {KEY_NAMES}")
    return [key]


def write_keys(keys: Sequence[KeyPress]) -> str:
    words = []
    for key, run in groupby(keys):
        count = len(list(run))
        words += [f"next:{count}"] if key == NEXT else [str(key).replace(",", ",,")] * count
    return ",".join(words)


def conversations(keys: list[KeyPress] | None) -> list[tuple[str | None, list[KeyPress] | None]]:
    """Part keys at each `start`, and return its line with the keys that follow, if any."""
    if not any(key.name == "start" for key in keys or ()):
        return [(None, keys)]
    parts: list[tuple[str | None, list[KeyPress]]] = []
    for key in keys or ():
        while key.name == "start" and parts and parts[-1][1][-1:] == [NEXT]:
            parts[-1][1].pop()  # It plays on to the end anyway.
        if key.name == "start" or not parts:
            parts.append((key.value if key.name == "start" else None, []))
        parts[-1][1].extend([] if key.name == "start" else [key])
    return [(line, own or None) for line, own in parts]


class _Host:
    """Acts on the `set` and `answer` keys that follow a key, just before that is pressed."""

    def __init__(self, dialogue: Dialogue, left: deque[KeyPress]) -> None:
        self._dialogue, self._left, self.answers = dialogue, left, deque[str]()
        if any(key.name in _OF_THE_HOST for key in left):
            dialogue._player.take_answers(self._answer)
        self.act()

    def act(self) -> None:
        while self._left and self._left[0].name in ("set", "answer"):
            name, value = self._left.popleft()
            (self._dialogue._player.assign if name == "set" else self.answers.append)(value)

    def _answer(self, usual: object) -> object:
        if not self.answers:
            return usual
        word = self.answers.popleft()
        value: object = word
        if isinstance(usual, bool):
            value = {"true": True, "false": False}.get(word)
        elif isinstance(usual, int | float):
            value = read_integer(word) if isinstance(usual, int) else read_decimal(word)
        if value is None:
            raise UsageError(f"answer:{excerpt(word)} is not a value such as {word_for(usual)}")
        return value


def press(dialogue: Dialogue, key: KeyPress) -> None:
    """Press a key. At a list of options, confirm takes the one that the cursor starts at."""
    if key == CONFIRM and dialogue.prompt:
        dialogue.choose(dialogue.prompt.first_selected)
    elif key.name == "choose":
        dialogue.choose(int(key.value or 0))
    elif key.name == "enter":
        dialogue.enter(key.value)
    elif key.name == "timeout":
        dialogue._time_out()
    elif key.name == "rollback" and not dialogue.can_rollback:
        # If it were passed over, the keys that follow would answer another prompt.
        reason = "no answer is left to take back, or the script forbids it"
        is_game = dialogue._player.setup.rules.is_game
        raise UsageError(f"cannot roll back: {'the game rules have none' if is_game else reason}")
    elif key.name == "resume":
        dialogue.resume(key.value == "true")
    elif key.name in ("start", "next"):
        raise UsageError(f"the key {key.name} cannot be pressed here")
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
    boxes, key, ends_with_next = 0, None, bool(left) and left[-1] == NEXT
    host = _Host(dialogue, left)
    while True:
        try:
            if key:
                before_key(key)
                press(dialogue, key)
            elif dialogue.wait is Wait.HOST:
                dialogue.resume()
            log = advance(dialogue)
        except SetTextError:
            if dialogue.finished:
                yield Moment(key, dialogue._settle_with_log())
            raise
        boxes += max(sum(_weight(entry) for entry in log if isinstance(entry, Box)), 1)
        if boxes > limits.BOXES:
            raise too_many_boxes().at(dialogue._player.place)
        visit = dialogue._player.situation, len(left), len(host.answers)
        is_repeat = confirms and not dialogue.finished and visit in seen
        seen.add(visit)
        yield Moment(key, log, is_repeat)

        # Keys that end with `next` say how far to go, since a trap may have no prompt to stop at.
        is_far_enough = ends_with_next and (not left or (dialogue.prompt and set(left) == {NEXT}))
        if dialogue.finished or is_repeat or is_far_enough:
            return
        is_held = dialogue.wait is Wait.HOST
        # A page that the layout has added is no stop of the script's.
        is_stop = is_held or dialogue._player.typist.has_caught_up
        if left and left[0] == NEXT and not dialogue.prompt:
            key = None if is_held else CONFIRM
            if is_stop:
                left.popleft()
                host.act()
        elif is_held and not (left and left[0].name == "resume"):
            key = None
        elif confirms and not (dialogue.prompt or is_held):
            key = CONFIRM
        elif left:
            key = left.popleft()
            host.act()
        else:
            return


def _weight(box: Box) -> int:
    return 1 + sum(line.length + 1 for line in box.lines) // LETTERS_PER_BOX
