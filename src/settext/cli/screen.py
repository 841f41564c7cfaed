"""What the live terminal shows."""

from rich import box as frames
from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.text import Text

from settext.cli.output import box_text, line_text, run_text
from settext.core.errors import excerpt, printable
from settext.draw.theme import Theme
from settext.fonts.segments import graphemes
from settext.fonts.table import Cells
from settext.layout.box import ANY_HEIGHT, Box, Line, layout
from settext.layout.passage import Style
from settext.runtime.bubbles_and_prompts import Bubble, Prompt
from settext.runtime.controls import Controls
from settext.runtime.dialogue import Dialogue
from settext.runtime.waits import Wait

# The terminal's own colours stay readable on its background, dark or light.
_COLORS = (
    *("", "red", "green", "bright_blue", "bright_white"),
    *("cyan", "yellow", "bright_black", "green", "dark_orange"),
)
_RAINBOW = ("red", "dark_orange", "yellow", "green", "cyan", "bright_blue", "magenta")
_FRAMES = {1: frames.HEAVY, 2: frames.HEAVY, 3: frames.DOUBLE, 4: frames.SQUARE, 5: frames.DOUBLE}
_FRAME_CELLS = 4
_OPTIONS_SHOWN = 8
_ROWS_BESIDE_BACKLOG = 3
_BACKLOG_KEYS = "Up/Down scroll   Left/Right page   L or Enter close"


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
    if not dialogue.in_history:
        parts += [
            _bubble(bubble, dialogue._player.progress.now, theme)
            for bubble in dialogue.bubbles[-3:]
        ]
    parts += [
        Text(_key_help(controls), "dim"),
        Text(printable(notice or _unknown_color(dialogue, theme))),
    ]
    parts += [Text(printable(line), "dim") for line in trace]
    return Padding(Group(*parts), (0, 1))


def _main_box(dialogue: Dialogue, theme: Theme, mode: str) -> Panel:
    box, position = dialogue.box, dialogue.history_position
    in_cells = isinstance(box.area.font, Cells)
    cells = round(box.area.box_width) if in_cells else Cells.default_width
    rows = []
    for line in box.lines:
        text = Text(" " * round(max(line.x, 0) * cells / box.area.box_width))
        text += _styled(line, dialogue._player.progress.now, theme)
        if box.excess_width(line) or box.excess_height(line):
            text.append(" <- outside", "reverse")
        rows.append(text)
    rows += [Text()] * (min(box.area.height, 12) - len(rows))
    is_waiting = dialogue.wait not in (None, Wait.PROMPT)
    mark = f"history {position[0]} / {position[1]}" if position else mode or "more" * is_waiting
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
        boxes = layout(entry.passage, area._replace(height=ANY_HEIGHT))
        lines = [_styled(line, 0, theme) for box in boxes for line in box.lines]
        if entry.kind != "said":
            lines = [Text("> ", "bold") + line for line in lines]
        elif name := _title(boxes[0], theme):
            lines.insert(0, name)
        rows += [Text()] * bool(rows) + lines[::-1]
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
        "underline": style.glitchy,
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
        blanks = "_" * min(prompt.max_length - len(controls._input.entry), 20)
        return Text(printable(f"  {caption}> {controls._input.entry}{blanks}"), "bold")
    first = max(
        min(controls._input.selected - _OPTIONS_SHOWN // 2, len(prompt.labels) - _OPTIONS_SHOWN), 0
    )
    rows = []
    for index, label in enumerate(prompt.labels[first : first + _OPTIONS_SHOWN], first):
        is_selected = index == controls._input.selected
        row = Text("  > " if is_selected else "    ", "bold" if is_selected else "")
        row += Text(" ").join(_styled(line, 0, theme) for line in label.lines)
        rows.append(Text(row.plain, "dim strike") if index in prompt.disabled else row)
    return Text("\n").join(rows)


def _key_help(controls: Controls) -> str:
    prompt = controls.dialogue.prompt
    if prompt is None:
        return "Enter confirm  X skip  B or Left back  F fast-forward  L log  U auto  Q quit"
    cancel = "Esc cancel   " * prompt.can_cancel
    if prompt.labels:
        return f"Up/Down choose   Enter confirm   {cancel}B or Left back   L log   Q quit"
    return f"Type, then Enter to confirm   {cancel}Left back   Ctrl-C quit"
