"""The live terminal player: its clock, its keys, and leaving the terminal as it was."""

import signal
import sys
import time
from collections import deque

from prompt_toolkit.input import create_input
from rich.console import Console
from rich.live import Live

from settext.cli.keyboard import Keyboard
from settext.cli.output import event_text
from settext.cli.screen import screen
from settext.draw.theme import Theme
from settext.engine.controls import Controls
from settext.engine.dialogue import Dialogue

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
    drawn, columns, widest = None, 0, dialogue.setup.area.width
    with keys.raw_mode(), Live(console=console, screen=True, auto_refresh=False) as live:
        before = time.monotonic()
        while not (dialogue.finished or keyboard.has_quit or keys.closed):
            if columns != console.width and dialogue.setup.rules.adapts_to_screen:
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
