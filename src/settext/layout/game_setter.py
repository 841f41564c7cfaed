"""Places letters as the game does: where the pen stands, whether or not that is in the box."""

from collections.abc import Sequence

from settext.fonts.font import GAME_SPACE, Font
from settext.layout.box import Area, Line, Run
from settext.layout.placeholders import WORST_VALUE, fitted
from settext.layout.setting import Feed, Other, PageTurn, Pen, Placement

_JAPANESE_FEED = 1.25
_RUSSIAN_SINGLE_WIDTH = 0.9


def typeset(
    steps: Sequence[Run | Feed | Other], pen: Pen, area: Area
) -> list[Run | Placement | PageTurn | Other]:
    placed: list[Run | Placement | PageTurn | Other] = []
    centered = False
    for step in steps:
        if isinstance(step, Feed) and step.to_top:
            pen.top, pen.x, pen.open_line, pen.blank_lines = 0.0, 0.0, None, 0
        elif isinstance(step, Feed):
            default = _JAPANESE_FEED if area.language == "ja" else 1.0
            _feed(pen, step.size_y * (default if step.spacing is None else step.spacing), area)
        elif isinstance(step, Run):
            placed += _place(step, pen, area)
            placed.append(step)
            centered |= step.style.centered
            if step.sprite and step.sprite.kind == "icon" and pen.x >= area.width:
                _feed(pen, step.style.size_y, area)
        else:
            placed.append(step)
    return _center(placed, area) if centered else placed


def advances(run: Run, font: Font, language: str) -> list[float]:
    """Return how far the game moves on after each letter of a run."""
    scale = run.style.size_x
    if run.sprite:
        return [font.sprite_width(run.sprite) * scale] * len(run.text)
    if run.style.single and language == "ru":
        scale *= _RUSSIAN_SINGLE_WIDTH
    letter_width, space = font.letter_width, font.single_space if run.style.single else GAME_SPACE
    widths = [(space if each == " " else letter_width(each)) * scale for each in run.text]
    if "@" in run.text:
        return fitted(widths, run.text, sum(map(letter_width, WORST_VALUE)) * scale)
    return widths


def _feed(pen: Pen, ems: float, area: Area) -> None:
    pen.blank_lines += pen.open_line is None
    # A box for small print counts in its own, closer lines.
    pen.top += ems / area.leading
    pen.x, pen.open_line = 0.0, None


def _place(run: Run, pen: Pen, area: Area) -> list[Placement]:
    # Letters stand on the line's bottom and grow upwards, so their size does not move it.
    bottom = round(pen.top + 1, 6)
    placements = [Placement(Line(bottom=bottom, height=0.0))] * pen.blank_lines
    widths = advances(run, area.font, area.language)
    inked = len(run.text.rstrip(" "))
    before = pen.open_line or Line(height=0.0)
    width = round(pen.x + sum(widths[:inked]), 6) if inked else before.width
    line = Line((run,), width, before.x, bottom, max(before.height, run.style.size_y))
    placements.append(Placement(line, extends=pen.open_line is not None))
    pen.x += sum(widths)
    pen.open_line, pen.blank_lines = line, 0
    return placements


def _center(
    placed: list[Run | Placement | PageTurn | Other], area: Area
) -> list[Run | Placement | PageTurn | Other]:
    """Centre the text as one block, by its widest line."""
    widest = max(step.line.width for step in placed if isinstance(step, Placement))
    x = (area.box_width - widest) / 2
    return [
        step._replace(line=step.line._replace(x=x)) if isinstance(step, Placement) else step
        for step in placed
    ]
