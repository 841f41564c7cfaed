"""The box as it fills up, letter by letter."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from settext.layout.box import Area, Box, Line, Look, Run
from settext.layout.setting import PageTurn, Pen, Placement, Typesetter


@dataclass(slots=True)
class Page:
    """Runs are kept apart from their lines, so that extending a long line copies nothing."""

    lines: list[Line] = field(default_factory=list)
    runs: list[list[Run]] = field(default_factory=list)
    placed: int = 0
    typed: int = 0
    """Code points, counted through all runs. Only the last line can lag behind."""
    typed_at: dict[int, float] = field(default_factory=dict)
    """When each code point was typed, for those that took time."""

    def place(self, placement: Placement) -> None:
        line = placement.line
        if placement.extends:
            self.lines[-1] = line
            self.runs[-1] += line.runs
        else:
            self.lines.append(line)
            self.runs.append(list(line.runs))
        self.placed += line.length

    def box(self, area: Area, look: Look) -> Box:
        lines = [
            line if len(line.runs) == len(runs) else line._replace(runs=tuple(runs))
            for line, runs in zip(self.lines, self.runs, strict=True)
        ]
        if self.typed < self.placed:
            lines[-1] = lines[-1]._replace(untyped=self.placed - self.typed)
        return Box(tuple(lines), area, look)


def boxes_of(steps: Sequence[object], typeset: Typesetter, area: Area, look: Look) -> list[Box]:
    """Lay out steps that start in an empty box, with nothing left to type."""
    pages = [Page()]
    for cue in typeset(steps, Pen(), area):
        if isinstance(cue, Placement):
            pages[-1].place(cue)
            pages[-1].typed = pages[-1].placed
        elif isinstance(cue, PageTurn):
            pages.append(Page())
    return [page.box(area, look) for page in pages]
