"""The box as it fills up, letter by letter."""

from dataclasses import dataclass, field

from settext.layout.box import Area, Box, Line, Look, Run
from settext.layout.setting import Placement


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
        for run in line.runs:
            self.placed += len(run.text)

    def box(self, area: Area, look: Look) -> Box:
        lines = [
            line if len(line.runs) == len(runs) else line._replace(runs=tuple(runs))
            for line, runs in zip(self.lines, self.runs, strict=True)
        ]
        if self.typed < self.placed:
            lines[-1] = lines[-1]._replace(untyped=self.placed - self.typed)
        return Box(tuple(lines), area, look)
