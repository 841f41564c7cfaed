"""What a player's keys mean. Every face maps its own keys to these actions."""

from abc import ABC, abstractmethod
from typing import Literal, get_args

from settext.engine.controls.backlog import Backlog
from settext.engine.controls.choosing import NOTICE_SECONDS, Flurry
from settext.engine.controls.pacing import Pacing
from settext.engine.controls.prompting import Prompting
from settext.engine.controls.repeating import Repeater
from settext.engine.dialogue import Dialogue
from settext.markup.refusals import refusal

Action = Literal[
    "confirm",
    "skip",
    "back",
    "forward",
    "up",
    "down",
    "erase",
    "backlog",
    "auto",
    "skip_read",
    "oldest",
    "newest",
]

ACTIONS: tuple[Action, ...] = get_args(Action)

_DIRECTIONS = {"up": -1, "down": 1}
_HURRYING = "confirm", "skip"
_LINES_PER_NOTCH = 3
_ALL_LINES = 10**9
_BACKLOG_LOCK = "|lockbacktrack|"  # `end` forbids going back too, but hides nothing.


class Keys(Prompting, ABC):
    def __init__(self, backlog: Backlog) -> None:
        self.backlog = backlog
        self.hidden = False
        """While it is, nothing is drawn, no key counts, and the dialogue stands still."""
        self._pacing, self._flurry, self._repeater = Pacing(), Flurry(), Repeater()
        self._now = self._in_view_since = 0.0

    @abstractmethod
    def _prepare(self) -> None:
        """A letter may be about to appear."""

    @property
    def active(self) -> bool:
        """Whether a dialogue is under way, or the backlog is open."""
        return self.backlog.is_open or (self.dialogue is not None and not self.dialogue.finished)

    @property
    def _is_listening(self) -> bool:
        return not (self.hidden or self.backlog.is_open)

    @property
    def quick_presses(self) -> int:
        """How many times in a row the player has just hit confirm or skip; 0 after a quiet."""
        return self._flurry.length(self._now)

    def press(self, action: Action, *, repeat: bool = False) -> bool:
        """Act on a key that went down, and return whether it was meant for the dialogue.

        `repeat` says that it is only the system's echo of a held key.
        """
        _check(action)
        if self.hidden or not self.active:
            return False
        is_hasty = self.quick_presses > 0
        if action in _HURRYING:
            self._flurry.note_press(self._now)
        if self.composition or self._has_just_composed:
            return True
        if repeat and (action in ("backlog", "auto", "skip_read") or self._repeater.direction):
            return True
        self._repeater.hold(0)
        if self.backlog.is_open:
            self._press_in_backlog(action)
            return True
        assert self.dialogue
        self._prepare()
        if action in _HURRYING and (choosing := self._current()):
            is_meant = choosing.is_noticed or not (is_hasty or self.is_prompt_new)
            if repeat or not is_meant:
                return True
        return self._press_in_dialogue(action, self.dialogue)

    def release(self, action: Action) -> None:
        """Hear that a key came up. Skip, skip_read, up and down go on until then."""
        _check(action)
        if action == "skip":
            self._pacing.release_skip(self.dialogue)
        elif action == "skip_read":
            self._pacing.skipping = False
        elif _DIRECTIONS.get(action) == self._repeater.direction:
            self._repeater.hold(0)

    def release_all(self) -> None:
        """Let go of every key, as when the window loses the focus."""
        for action in ACTIONS:
            self.release(action)

    def click(self, option: int | None) -> bool:
        """Confirm, unless a prompt shows and the click is beside its options. Return as `press`."""
        self.point(option)
        is_beside = option is None and self._is_listening and self._current() is not None
        return not is_beside and self.press("confirm")

    def scroll(self, down: int) -> bool:
        """Turn a wheel: through the backlog, the options or the history. Return as `press`."""
        dialogue = self.dialogue
        if self.hidden or not self.active or not down:
            return False
        if self.backlog.is_open:
            self.backlog.scroll_by(-down * _LINES_PER_NOTCH)
        elif self._current():
            self.move(down, wraps=False)
        elif down < 0:
            return self.press("back")
        else:
            return dialogue is not None and dialogue.in_history and self.press("confirm")
        return True

    @property
    def is_prompt_new(self) -> bool:
        """Whether a prompt has come into view too lately for the player to have seen it."""
        if not self._current():
            return False
        waited = self.dialogue.time - self.dialogue.waiting_since
        return min(waited, self._now - self._in_view_since) < NOTICE_SECONDS

    def _press_in_dialogue(self, action: Action, dialogue: Dialogue) -> bool:
        choosing = self._current()
        match action:
            case "confirm":
                self.accept()
                self._pacing.note_wait(dialogue)  # A game may update no more once it is over.
            case "skip":
                if choosing:
                    self._pacing.release_skip(dialogue)
                else:
                    self._pacing.hold_skip(dialogue)
                self.cancel()
            case "back":
                dialogue.back()
            case "forward":
                self.type("a")
                return self.takes_entry
            case "erase":
                self.erase()
            case "up" | "down":
                self.move(_DIRECTIONS[action])
                if choosing and choosing.is_long:
                    self._repeater.hold(_DIRECTIONS[action])
            case "backlog":
                if dialogue.history_lock != _BACKLOG_LOCK and self.backlog.size:
                    self.backlog.open()
            case "auto":
                self._pacing.auto_advance = not self._pacing.auto_advance
            case "skip_read":
                self._pacing.skipping = choosing is None
                return self._pacing.skipping
            case _:
                return False
        return True

    def _press_in_backlog(self, action: Action) -> None:
        backlog = self.backlog
        self._look_away()
        if action in _DIRECTIONS:
            backlog.scroll_by(-_DIRECTIONS[action])
            self._repeater.hold(_DIRECTIONS[action])
        elif action in ("back", "forward"):
            backlog.scroll_by(max(backlog.page - 1, 1) * (1 if action == "back" else -1))
        elif action in ("oldest", "newest"):
            backlog.scroll_by(_ALL_LINES if action == "oldest" else -backlog.scroll)
        elif action in ("confirm", "skip", "backlog"):
            backlog.close()

    def _let_go(self) -> None:
        """Something else has had the player's eyes."""
        self._pacing.release_skip(self.dialogue)
        self._pacing.interrupt()
        self._look_away()
        self._in_view_since, self._composition = self._now, ""

    def _repeat(self, seconds: float) -> None:
        steps, choosing = self._repeater.steps(seconds), self._current()
        if self.hidden or not (self.backlog.is_open or (choosing and choosing.is_noticed)):
            self._repeater.hold(0)
        elif self.backlog.is_open:
            self.backlog.scroll_by(-steps)
        elif steps:
            self.move(steps, wraps=False)


def _check(action: Action) -> None:
    if action not in ACTIONS:
        raise refusal(("an action",), f"one of {', '.join(ACTIONS)}", action)
