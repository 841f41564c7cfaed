"""The live terminal player: its clock, its keys, and leaving the terminal as it was."""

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
from settext.engine.controls import Controls
from settext.engine.dialogue import Dialogue

_FRAME_SECONDS = 1 / 30
_EVENTS_SHOWN = 5
_FRAME_CELLS = 6
_FEWEST_CELLS = 8
_CONFIRM = (Keys.Enter, Keys.ControlJ, " ", "z")


class _Player:
    def __init__(self, dialogue: Dialogue) -> None:
        self.controls = Controls(dialogue)
        self.notice = ""
        self.is_fast = False
        self.has_quit = False

    def press(self, press: KeyPress) -> None:
        controls, dialogue = self.controls, self.controls.dialogue
        is_letter = not isinstance(press.key, Keys)
        name = press.key.lower() if is_letter else press.key
        self.notice = ""
        if name == Keys.ControlC:
            raise KeyboardInterrupt
        if controls.takes_entry and is_letter:
            controls.type(press.data)
        elif controls.takes_entry and name == Keys.Backspace:
            controls.erase()
        elif name in _CONFIRM or (name == Keys.Right and not dialogue.prompt):
            controls.accept()
        elif name in (Keys.Left, Keys.Backspace, "b"):
            self.notice = f"No going back: {dialogue.why_not_back}." * (not dialogue.can_back)
            dialogue.back()
        elif name in (Keys.Up, Keys.Down):
            controls.move(1 if name == Keys.Down else -1)
        elif name == Keys.Escape:
            controls.cancel()
        elif name in ("x", "s"):
            dialogue.skip()
        elif name == "f":
            # A terminal does not report a key's release, so the held skip is a toggle here.
            self.is_fast = not self.is_fast
            dialogue.hold_skip(self.is_fast)
            self.notice = "Fast-forward is on." * self.is_fast
        elif name == "q":
            self.has_quit = True


def play_in_terminal(dialogue: Dialogue, heading: str, trace: bool, theme_path: str | None) -> None:
    theme = Theme.load(theme_path) if theme_path else Theme()
    # Leaving by an exception lets the `with` below restore the terminal.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    keyboard, console, player = create_input(), Console(), _Player(dialogue)
    events: deque[str] = deque(maxlen=_EVENTS_SHOWN)
    drawn, columns, widest = None, 0, dialogue.setup.area.width
    with keyboard.raw_mode(), Live(console=console, screen=True, auto_refresh=False) as live:
        before = time.monotonic()
        while not (dialogue.finished or player.has_quit or keyboard.closed):
            if columns != console.width and dialogue.setup.rules.adapts_to_screen:
                columns = console.width
                dialogue.configure(width=min(widest, max(columns - _FRAME_CELLS, _FEWEST_CELLS)))
            now = time.monotonic()
            events += (f"* {event_text(event)}" for event in dialogue.update(now - before))
            before = now
            fields = [f"{name} = {value!r}" for name, value in dialogue.trace.items()]
            view = screen(
                player.controls, heading, player.notice, [*fields, *events] * trace, theme
            )
            if (frame := (console.size, list(console.render(view)))) != drawn:
                drawn = frame
                live.update(view, refresh=True)
            time.sleep(_FRAME_SECONDS)
            # Escape starts other keys' codes too, so it counts only after a frame of silence.
            for press in keyboard.read_keys() or keyboard.flush_keys():
                player.press(press)
