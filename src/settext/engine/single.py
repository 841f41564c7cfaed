"""Colour in the game's single rendering, where a whole line is one object with one colour."""

from settext.engine.steps import Signal, Step
from settext.layout.box import Run
from settext.layout.setting import Feed


def with_one_color_a_line(steps: list[Step]) -> list[Step]:
    """Give each line the last colour set on it. `color` leaves an empty run, which goes here."""
    result: list[Step] = []
    color = None
    for step in reversed(steps):
        if isinstance(step, Feed) or step is Signal.CLEAR:
            color = None
        if not isinstance(step, Run) or not step.style.single or step.sprite:
            result.append(step)
            continue
        color = step.style.color if color is None else color
        if step.text:
            result.append(step._replace(style=step.style._replace(color=color)))
    return result[::-1]
