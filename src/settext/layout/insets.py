"""Lays a passage out in the room that its speaker's portrait leaves.

A box shows one portrait. So where the room changes with the speaker, a further box begins.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from settext.layout.box import AS_WRITTEN, Area, Box, Line
from settext.layout.passage import Passage, Run

_INK = re.compile(r"\S")


class _Part(NamedTuple):
    """A range of a passage that has one room."""

    start: int
    end: int
    left: float
    right: float

    def room(self, area: Area) -> Area:
        width = area.width - self.left - self.right
        return area._replace(width=width, box_width=width, insets=())


def beside_portraits(passage: Passage, area: Area, shown: Sequence[Box]) -> list[Box]:
    """As `layout`. Each part is set as a passage of its own, and its lines are then moved."""
    parts = _parts(passage, area)
    earlier: list[Box] = []
    begun: list[Box] = []
    kept: dict[int, Line] = {}
    """By the identity of their moved copies, the lines that show already."""
    if shown and shown[-1].lines:
        *earlier, box = shown
        pen = box.lines[-1].start
        parts = [part for part in parts[:-1] if part.end > pen] + parts[-1:]
        parts[0] = parts[0]._replace(start=0)
        begun = [box._replace(lines=tuple(_moved(it, -parts[0].left) for it in box.lines))]
        kept = dict(zip(map(id, begun[0].lines), box.lines, strict=True))

    runs: list[Run] = []
    laid_out: list[tuple[_Part, Box]] = []
    for part in parts:
        words = passage if part.end - part.start == len(passage.content) else _cut(passage, part)
        boxes = area.typesetter.lay_out(words, part.room(area), () if laid_out else begun)
        laid_out += [(part, box) for box in boxes]
        # The typesetter may have brought sizes down.
        fresh = (line.passage for box in boxes for line in box.lines if id(line) not in kept)
        runs += next(fresh, words).runs
    whole = passage if tuple(runs) == passage.runs else passage._replace(runs=tuple(runs))

    def placed(part: _Part, box: Box) -> Box:
        lines = tuple(
            kept.get(id(line)) or _moved(line, part.left, part.start)._replace(passage=whole)
            for line in box.lines
        )
        end = lines[-1].start + len(lines[-1].text) if lines else part.end
        return Box(lines, area, passage.look_before(end))

    return [*earlier, *(placed(*each) for each in laid_out)]


def _parts(passage: Passage, area: Area) -> list[_Part]:
    text, parts = passage.content, list[_Part]()
    for change, look in (*passage.earlier_looks, (len(text), passage.look)):
        # No box starts with the space between two speakers' words.
        end = ink.start() if (ink := _INK.search(text, change)) else len(text)
        left, right = area.sides_for(look.speaker)
        if parts and ((parts[-1].left, parts[-1].right) == (left, right) or parts[-1].end == end):
            parts[-1] = parts[-1]._replace(end=end)
        else:
            parts.append(_Part(parts[-1].end if parts else 0, end, left, right))
    return parts


def _cut(passage: Passage, part: _Part) -> Passage:
    return Passage.of(*passage.runs_between(part.start, part.end))


def _moved(line: Line, across: float, letters: int = 0) -> Line:
    finish = line.finish
    if finish is not AS_WRITTEN:
        finish = finish._replace(omitted=tuple(each + letters for each in finish.omitted))
    start, end = line.start + letters, line.end + letters
    return line._replace(start=start, end=end, x=line.x + across, finish=finish)
