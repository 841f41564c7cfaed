"""The live terminal player: its clock, its keys, and leaving the terminal as it was."""

import math
import signal
import sys
import time
from collections import deque

from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from rich.console import Console
from rich.live import Live

from settext.cli.output import event_text
from settext.cli.screen import screen
from settext.draw.theme import Theme
from settext.runtime.controls import Action, Controls
from settext.runtime.dialogue import Dialogue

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
        may_hurry = press.key in (*_CONFIRM, Keys.Escape) and not controls._input.is_noticed
        if not (is_again and is_at_prompt and may_hurry):
            self._act(press)
        elif doubted or controls._quick_presses:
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
            self.notice = f"No backlog: {dialogue._player.progress.locked_by} forbids it."


_FRAME_SECONDS = 1 / 30
_EVENTS_SHOWN = 5
_FRAME_CELLS = 6
_FEWEST_CELLS = 8


def play_in_terminal(dialogue: Dialogue, heading: str, trace: bool, theme_path: str | None) -> None:
    theme = Theme.load(theme_path) if theme_path else Theme()
    # Leaving by an exception lets the `with` below restore the terminal.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    controls = Controls(dialogue)
    keys, console, keyboard = create_input(), Console(), Keyboard(controls)
    events: deque[str] = deque(maxlen=_EVENTS_SHOWN)
    drawn, columns, widest = None, 0, dialogue._player.setup.area.width
    with keys.raw_mode(), Live(console=console, screen=True, auto_refresh=False) as live:
        before = time.monotonic()
        while not (dialogue.finished or keyboard.has_quit or keys.closed):
            if columns != console.width and dialogue._player.setup.rules.adapts_to_screen:
                columns = console.width
                dialogue.configure(width=min(widest, max(columns - _FRAME_CELLS, _FEWEST_CELLS)))
            now = time.monotonic()
            keyboard.pass_time(now - before)
            events += (f"* {event_text(event)}" for event in controls.update(now - before))
            before = now
            fields = [f"{name} = {value!r}" for name, value in dialogue.trace.items()]
            view = screen(
                controls,
                heading,
                keyboard.notice,
                [*fields, *events] * trace,
                theme,
                console.height,
            )
            if (frame := (console.size, list(console.render(view)))) != drawn:
                drawn = frame
                live.update(view, refresh=True)
            time.sleep(_FRAME_SECONDS)
            # Escape starts other keys' codes too, so it counts only after a frame of silence.
            for press in keys.read_keys() or keys.flush_keys():
                keyboard.press(press)
