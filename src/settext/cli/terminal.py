"""The live terminal player: its keys, its clock, and what it shows."""

import math
import signal
import sys
import time
from collections import deque

from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from rich import box as frames
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.panel import Panel
from rich.text import Text

from settext.cli.output import box_text, event_text, line_text, run_text
from settext.core.errors import excerpt, printable
from settext.core.source import Key
from settext.draw.theme import Theme
from settext.fonts.font import Cells, graphemes
from settext.layout.box import ANY_HEIGHT, Box, Line, layout
from settext.layout.passage import Style
from settext.markup.marks import Wait
from settext.runtime.controls import Action, Controls
from settext.runtime.dialogue import Dialogue
from settext.runtime.prompts import Prompt, visible_options
from settext.runtime.typist import Bubble

_FRAME_SECONDS = 1 / 30
_EVENTS_SHOWN = 5
_FEWEST_CELLS, _ANY_WIDTH = 8, 100_000
# The terminal's own colours stay readable on its background, dark or light.
_COLORS = (
    *("", "red", "green", "bright_blue", "bright_white"),
    *("cyan", "yellow", "bright_black", "green", "dark_orange"),
)
_RAINBOW = ("red", "dark_orange", "yellow", "green", "cyan", "bright_blue", "magenta")
_FRAMES: dict[Key, frames.Box] = {
    1: frames.HEAVY,
    2: frames.HEAVY,
    3: frames.DOUBLE,
    4: frames.SQUARE,
    5: frames.DOUBLE,
}
_FRAME_CELLS = 4
_MARGIN_CELLS = _FRAME_CELLS + 2
_OPTIONS_SHOWN = 8
_TIMER_CELLS = 20
_ROWS_BESIDE_BACKLOG = 3
_BACKLOG_KEYS = "Up/Down scroll   Left/Right page   L or Enter close"

_HURRYING: dict[str, Action] = {
    **dict.fromkeys((Keys.Enter, Keys.ControlJ, " ", "z", Keys.Right), "confirm"),
    **dict.fromkeys((Keys.Escape, "x", "s"), "skip"),
}
"""Right and S do so only where they have no list or backlog to move in."""
_ACTIONS: dict[str, Action] = {
    **_HURRYING,
    **dict.fromkeys((Keys.Left, Keys.Backspace, Keys.PageUp, "b"), "back"),
    **dict.fromkeys((Keys.Up, "w"), "up"),
    **dict.fromkeys((Keys.Down, "s"), "down"),
    **dict.fromkeys((Keys.Right, Keys.PageDown), "forward"),
    Keys.Home: "oldest",
    Keys.End: "newest",
    "l": "backlog",
    "u": "auto",
}
_LONGEST_REPEAT_DELAY = 0.8
_LONGEST_REPEAT_STEP = 0.15


def play_in_terminal(
    dialogue: Dialogue, heading: str, trace: bool, theme_path: str | None, rollback: bool
) -> None:
    theme = Theme.load(theme_path) if theme_path else Theme()
    # Leaving by an exception lets the `with` below restore the terminal.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    controls = Controls(dialogue, rollback=rollback, choice_time=dialogue.choice_time)
    keys, console, keyboard = create_input(), Console(), Keyboard(controls)
    events: deque[str] = deque(maxlen=_EVENTS_SHOWN)
    drawn, columns, widest = None, 0, dialogue._player.setup.area.width
    with keys.raw_mode(), Live(console=console, screen=True, auto_refresh=False) as live:
        before = time.monotonic()
        while not (dialogue.finished or keyboard.has_quit or keys.closed):
            if columns != console.width and dialogue._player.setup.rules.adapts_to_screen:
                columns = console.width
                dialogue.configure(width=min(widest, max(columns - _MARGIN_CELLS, _FEWEST_CELLS)))
            now = time.monotonic()
            keyboard.pass_time(now - before)
            events += (f"* {event_text(event)}" for event in controls.update(now - before))
            before = now
            fields = [f"{name} = {value!r}" for name, value in dialogue.trace.items()]
            traced = [*fields, *events] if trace else []
            view = screen(controls, heading, keyboard.notice, traced, theme, console.height)
            if (frame := (console.size, list(console.render(view)))) != drawn:
                drawn = frame
                live.update(view, refresh=True)
            time.sleep(_FRAME_SECONDS)
            # Escape starts other keys' codes too, so it counts only after a frame of silence.
            for press in keys.read_keys() or keys.flush_keys():
                keyboard.press(press)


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
        may_hurry = press.key.lower() in _HURRYING and not controls._input.is_noticed
        if not (is_again and is_at_prompt and may_hurry):
            self._act(press)
        elif doubted or controls._quick_presses:
            controls.press("confirm", repeat=True)
        else:
            self._doubted = press

    def _act(self, press: KeyPress) -> None:
        controls, dialogue = self._controls, self._controls.dialogue
        is_letter, in_backlog = not isinstance(press.key, Keys), controls.backlog.is_open
        name = press.key.lower()
        action = _ACTIONS.get(name)
        self.notice = ""
        if name == Keys.ControlC:
            raise KeyboardInterrupt
        if controls.takes_entry and is_letter:
            controls.type(press.data)
            return
        if controls.takes_entry and name == Keys.Backspace:
            action = "erase"
        elif name in _HURRYING and not (dialogue.prompt or in_backlog):
            action = _HURRYING[name]
        elif action == "forward" and not in_backlog:
            action = None
        elif action == "back" and not in_backlog and (reason := controls._why_not_back):
            self.notice = f"No going back: {reason}."
        elif name == "f":
            self._is_fast = not self._is_fast
            self.notice = "Fast-forward is on." if self._is_fast else ""
        elif name == "q":
            self.has_quit = True
        if action:
            controls.press(action)
            controls.release(action)
        if action == "backlog" and not (in_backlog or controls.backlog.is_open):
            self.notice = f"No backlog: {dialogue._player.progress.locked_by} forbids it."


def screen(
    controls: Controls, heading: str, notice: str, trace: list[str], theme: Theme, rows: int = 24
) -> RenderableType:
    dialogue = controls.dialogue
    if controls.backlog.is_open:
        panel = _backlog(controls, theme, max(rows - _ROWS_BESIDE_BACKLOG, 1))
        return Padding(Group(panel, Text(_BACKLOG_KEYS, "dim", no_wrap=True)), (0, 1))
    parts: list[RenderableType] = [
        Text(printable(heading), "dim"),
        Text(),
        _main_box(dialogue, theme, "auto" if controls.auto_advance else ""),
    ]
    if dialogue.prompt:
        parts.append(_prompt(dialogue.prompt, controls, theme))
    beside = [bubble for bubble in dialogue._shown_bubbles if not bubble.box.look.in_bubble]
    parts += [_bubble(bubble, dialogue._player.progress.now, theme) for bubble in beside[-3:]]
    parts += [
        Text(_key_help(controls), "dim"),
        Text(printable(notice or _unknown_color(dialogue, theme))),
    ]
    parts += [Text(printable(line), "dim") for line in trace]
    return Padding(Group(*parts), (0, 1))


def _main_box(dialogue: Dialogue, theme: Theme, mode: str) -> Panel:
    """A terminal has no speaker to stand by, so a line in a bubble takes the box's place."""
    box, position = dialogue._box_or_bubble, dialogue.history_position
    in_cells = isinstance(box.area.font, Cells)
    cells = round(box.area.box_width) if in_cells else Cells.default_width
    rows = []
    for line in box.lines:
        text = Text(" " * round(max(line.x, 0) * cells / box.area.box_width))
        text += _styled(line, dialogue._player.progress.now, theme)
        if box.excess_width(line) or box.excess_height(line):
            text.append(" <- outside", "reverse")
        rows.append(text)
    rows += [Text()] * ((1 if box.look.in_bubble else min(box.area.height, 12)) - len(rows))
    mark = f"history {position[0]} / {position[1]}" if position else mode
    if not mark and dialogue.wait not in (None, Wait.PROMPT):
        mark = "more"
    return Panel(
        Text("\n").join(rows),
        _FRAMES.get(box.look.frame, frames.ROUNDED),
        title=_title(box, theme),
        title_align="left",
        subtitle=Text(mark) if mark else None,
        subtitle_align="right",
        style="dim" if position or box.look.hidden else "none",
        width=int(max([cells, *(row.cell_len for row in rows)])) + _FRAME_CELLS,
    )


def _backlog(controls: Controls, theme: Theme, page: int) -> Panel:
    """Lay out only as far up as the player has scrolled."""
    backlog, area = controls.backlog, controls.dialogue.box.area
    rows: list[Text] = []
    for entry in reversed(backlog):
        if len(rows) >= backlog.scroll + page:
            break
        mark = "" if entry.kind == "said" else "> "
        width = area.width - len(mark) * isinstance(area.font, Cells)
        boxes = layout(entry.passage, area._replace(width=width, height=ANY_HEIGHT))
        styled = (_styled(line, 0, theme) for box in boxes for line in box.lines)
        lines = [Text.assemble((mark, "bold"), each) for each in styled]
        if not mark and (name := _title(boxes[0], theme)):
            lines.insert(0, name)
        rows += [Text(), *lines[::-1]] if rows else lines[::-1]
    backlog.page = page
    backlog.stop_at(len(rows) - page)
    text = Text("\n", no_wrap=True).join(rows[backlog.scroll :][:page][::-1])
    return Panel(text, title="backlog", title_align="left", height=page + 2)


def _title(box: Box, theme: Theme) -> Text | None:
    name = theme.name(box.look, box.area.language)
    return Text(printable(name), "bold") if name else None


def _bubble(bubble: Bubble, time: float, theme: Theme) -> Padding:
    box = bubble.box
    text = Text("\n").join(_styled(line, time, theme) for line in bubble.typed.lines)
    title = _title(box, theme) or Text()
    widest = max([title.cell_len + 2, *map(cell_len, map(line_text, box.lines))])
    panel = Panel(text, title=title, title_align="left", width=widest + _FRAME_CELLS)
    return Padding(panel, (0, 0, 0, 4))


def _styled(line: Line, time: float, theme: Theme) -> Text:
    text = Text()
    for run in line.typed_runs:
        if not run.style.rainbow:
            text.append(run_text(run), _style(run.style, _color(run.style.color, theme)))
            continue
        for letter in graphemes(run_text(run)):
            hue = _RAINBOW[(len(text) - int(time * 6)) % len(_RAINBOW)]
            text.append(letter, _style(run.style, hue))
    text.rstrip()
    return text


def _style(style: Style, color: str) -> str:
    """A cell cannot move, so effects show as kinds of type."""
    kinds = {
        "bold": style.bold or style.shaky,
        "italic": style.italic or style.wavy,
        "underline": style.underline or style.glitchy,
        "strike": style.strike,
    }
    return " ".join([color, *(kind for kind, is_on in kinds.items() if is_on)]).strip()


def _color(color: int | str, theme: Theme) -> str:
    if isinstance(color, int):
        return _COLORS[color]
    return "rgb({},{},{})".format(*theme.color(color)) if theme.has_color(color) else ""


def _unknown_color(dialogue: Dialogue, theme: Theme) -> str:
    """Return a notice of the first colour on screen that the theme lacks, if any."""
    labels = dialogue.prompt.labels if dialogue.prompt else ()
    boxes = (dialogue.box, *labels, *(bubble.box for bubble in dialogue.bubbles))
    for run in (run for box in boxes for line in box.lines for run in line.runs):
        if not theme.has_color(run.style.color):
            return f"The theme has no colour '{excerpt(str(run.style.color), 40)}'."
    return ""


def _prompt(prompt: Prompt, controls: Controls, theme: Theme) -> Text:
    if not prompt.labels:
        caption = f"{box_text(prompt.caption)} " if prompt.caption else ""
        blanks = "_" * min(prompt.max_length - len(graphemes(controls._input.entry)), 20)
        return Text(printable(f"  {caption}> {controls._input.entry}{blanks}"), "bold")
    selected, shown = controls._input.selected, visible_options(prompt, theme)
    first = max(min(shown.index(selected) - _OPTIONS_SHOWN // 2, len(shown) - _OPTIONS_SHOWN), 0)
    rows = []
    for index in shown[first : first + _OPTIONS_SHOWN]:
        row = Text("  > ", "bold") if index == selected else Text("    ")
        row += Text(" ").join(_styled(line, 0, theme) for line in _unwrapped(prompt.labels[index]))
        row = Text(row.plain, "dim strike") if index in prompt.disabled else row
        note = "  (chosen before)" if index == prompt.previous else ""
        rows.append(Text.assemble(row, (note, "dim")))
    if prompt.seconds and (left := prompt.seconds_left) is not None:
        bar = "━" * math.ceil(_TIMER_CELLS * left / prompt.seconds)
        rows.append(Text(f"    {bar:·<{_TIMER_CELLS}} {math.ceil(left)} s"))
    return Text("\n").join(rows)


def _unwrapped(label: Box) -> tuple[Line, ...]:
    """Return only the lines that the author asks for. Others need not end at a space."""
    area = label.area._replace(width=_ANY_WIDTH)
    return layout(label.lines[0].passage, area)[0].lines if label.lines else ()


def _key_help(controls: Controls) -> str:
    prompt = controls.dialogue.prompt
    if prompt is None:
        return "Enter confirm  X skip  B or Left back  F fast-forward  L log  U auto  Q quit"
    cancel = "Esc cancel   " if prompt.can_cancel else ""
    if prompt.labels:
        return f"Up/Down choose   Enter confirm   {cancel}B or Left back   L log   Q quit"
    return f"Type, then Enter to confirm   {cancel}Left back   Ctrl-C quit"
