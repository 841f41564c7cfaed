"""The live terminal player: its clock, its keys, and leaving the terminal as it was."""

import signal
import sys
import time
from collections import deque

from blessed import Terminal
from blessed.keyboard import Keystroke
from rich.console import Console
from rich.live import Live

from settext.cli.output import event_text
from settext.cli.screen import screen
from settext.engine.controls import Controls
from settext.engine.dialogue import Dialogue

_FRAME_SECONDS = 1 / 30
_EVENTS_SHOWN = 5


class _Player:
    def __init__(self, dialogue: Dialogue) -> None:
        self.controls = Controls(dialogue)
        self.notice = ""
        self.is_fast = False
        self.has_quit = False

    def press(self, key: Keystroke) -> None:
        controls, dialogue = self.controls, self.controls.dialogue
        name = key.name if key.is_sequence else str(key).lower()
        self.notice = ""
        if controls.takes_entry and not key.is_sequence:
            controls.type(str(key))
        elif controls.takes_entry and name in ("KEY_BACKSPACE", "KEY_DELETE"):
            controls.erase()
        elif name in ("KEY_ENTER", " ", "z") or (name == "KEY_RIGHT" and not dialogue.prompt):
            controls.accept()
        elif name in ("KEY_LEFT", "KEY_BACKSPACE", "b"):
            self.notice = f"No going back: {dialogue.why_not_back}." * (not dialogue.can_back)
            dialogue.back()
        elif name in ("KEY_UP", "KEY_DOWN"):
            controls.move(1 if name == "KEY_DOWN" else -1)
        elif name == "KEY_ESCAPE":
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


def play_in_terminal(dialogue: Dialogue, heading: str, trace: bool) -> None:
    # Leaving by an exception lets the `with` below restore the terminal.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    terminal, console, player = Terminal(), Console(), _Player(dialogue)
    events: deque[str] = deque(maxlen=_EVENTS_SHOWN)
    drawn = None
    with terminal.cbreak(), Live(console=console, screen=True, auto_refresh=False) as live:
        before = time.monotonic()
        while not (dialogue.finished or player.has_quit):
            now = time.monotonic()
            events += (f"* {event_text(event)}" for event in dialogue.update(now - before))
            before = now
            fields = [f"{name} = {value!r}" for name, value in dialogue.trace.items()]
            view = screen(player.controls, heading, player.notice, [*fields, *events] * trace)
            if (frame := (console.size, list(console.render(view)))) != drawn:
                drawn = frame
                live.update(view, refresh=True)
            if key := terminal.inkey(_FRAME_SECONDS, esc_delay=0.05):
                player.press(key)
