"""What the keys of the live terminal mean. A terminal reports no key's release."""

import math

from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from settext.engine.controls import Action, Controls

_CONFIRM = (Keys.Enter, Keys.ControlJ, " ", "z")
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(_CONFIRM, "confirm"),
    **dict.fromkeys((Keys.Left, Keys.Backspace, Keys.PageUp, "b"), "back"),
    **dict.fromkeys((Keys.Escape, "x", "s"), "skip"),
    Keys.Up: "up",
    Keys.Down: "down",
    Keys.Home: "oldest",
    Keys.End: "newest",
    "l": "backlog",
    "u": "auto",
}
_LONGEST_REPEAT_DELAY = 0.8
_LONGEST_REPEAT_STEP = 0.15


class Keyboard:
    def __init__(self, controls: Controls) -> None:
        self.notice = ""
        self.has_quit = False
        self._controls = controls
        self._is_fast = False
        self._last_key, self._since_last = "", math.inf
        self._doubted: KeyPress | None = None

    def pass_time(self, seconds: float) -> None:
        self._since_last += seconds
        if self._doubted and self._since_last > _LONGEST_REPEAT_STEP:
            doubted, self._doubted = self._doubted, None
            self._act(doubted)
        if not self._controls.backlog.is_open:
            self._controls.dialogue.hold_skip(self._is_fast)

    def press(self, press: KeyPress) -> None:
        """A held key's first repeat looks like an answer. Only what follows it tells them apart."""
        controls, doubted = self._controls, self._doubted
        is_again = press.key == self._last_key and self._since_last < _LONGEST_REPEAT_DELAY
        self._last_key, self._since_last, self._doubted = press.key, 0.0, None
        if doubted and not is_again:
            self._act(doubted)
        is_at_prompt = controls.dialogue.prompt and not controls.backlog.is_open
        may_hurry = press.key in (*_CONFIRM, Keys.Escape) and not controls.has_noticed_prompt
        if not (is_again and is_at_prompt and may_hurry):
            self._act(press)
        elif doubted or controls.quick_presses:
            controls.press("confirm", repeat=True)
        else:
            self._doubted = press

    def _act(self, press: KeyPress) -> None:
        controls, dialogue = self._controls, self._controls.dialogue
        is_letter, in_backlog = not isinstance(press.key, Keys), controls.backlog.is_open
        name = press.key.lower() if is_letter else press.key
        action = _ACTIONS.get(name)
        self.notice = ""
        if name == Keys.ControlC:
            raise KeyboardInterrupt
        if controls.takes_entry and is_letter:
            controls.type(press.data)
            return
        if controls.takes_entry and name == Keys.Backspace:
            action = "erase"
        elif in_backlog and name in (Keys.Right, Keys.PageDown):
            action = "forward"
        elif name == Keys.Right and not dialogue.prompt:
            action = "confirm"
        elif name in ("x", "s") and dialogue.prompt and not in_backlog:
            action = None
        elif action == "back" and not (in_backlog or dialogue.can_back):
            self.notice = f"No going back: {dialogue.why_not_back}."
        elif name == "f":
            self._is_fast = not self._is_fast
            self.notice = "Fast-forward is on." * self._is_fast
        elif name == "q":
            self.has_quit = True
        if action:
            controls.press(action)
            controls.release(action)
        if action == "backlog" and not (in_backlog or controls.backlog.is_open):
            self.notice = f"No backlog: {dialogue.history_lock} forbids it."
