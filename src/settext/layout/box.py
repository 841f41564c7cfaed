"""Laid-out text, the area that it is laid out in, and `layout`. Everything here is immutable.

Across, lengths are in the font's units from the box's left edge. Down, they are in lines from
its top: a first line at size 1 has its `bottom` at 1.
"""

import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

from settext.core.source import Key
from settext.fonts.font import Font
from settext.layout.passage import Look, Passage, Run, Style

TOLERANCE = 1e-7

ANY_HEIGHT = 1_000_000
"""The height of an area that grows with its text."""

NO_SLACK = 0.0, 0.0

BUBBLE_SIZE = 16, 4
"""The most that a line's bubble holds: ems across, and lines."""

_INK = re.compile(r"\S")

Direction = Literal["ltr", "rtl"]


class Finish(NamedTuple):
    """How what a line shows differs from its range of the passage. Usually it does not."""

    omitted: tuple[int, ...] = ()
    """The offsets of soft hyphens and zero-width spaces."""
    hyphen: str = ""
    """Added at the end."""
    squeeze: float = 1.0
    """Narrows a letter that is wider than the box."""


AS_WRITTEN = Finish()


class Line(NamedTuple):
    """A range of a passage, and its place. It is placed whole, so no letter moves as it types."""

    passage: Passage
    start: int
    end: int
    width: float = 0.0
    """Of the whole line, without trailing spaces."""
    x: float = 0.0
    bottom: float = 1.0
    height: float = 1.0
    direction: Direction = "ltr"
    untyped: int = 0
    """How many code points at the end do not show yet."""
    finish: Finish = AS_WRITTEN

    @property
    def text(self) -> str:
        """What shows so far, without trailing spaces. A picture is U+FFFC."""
        passage, start, end, _, _, _, _, _, untyped, finish = self
        if finish is AS_WRITTEN:
            return passage.content[start : end - untyped].rstrip(" ")
        return "".join([run.text for run in self.typed_runs]).rstrip(" ")

    @property
    def text_end(self) -> int:
        """Where in the passage that ends."""
        shown = len(self.text)
        return self.offsets[shown - 1] + 1 if shown else self.start

    @property
    def length(self) -> int:
        """The code points of all runs, typed or not."""
        return self.end - self.start - len(self.finish.omitted) + len(self.finish.hyphen)

    @property
    def offsets(self) -> Sequence[int]:
        """Where in the passage each of those is."""
        if self.finish is AS_WRITTEN:
            return range(self.start, self.end)
        omitted, hyphen, _ = self.finish
        kept = sorted(set(range(self.start, self.end)).difference(omitted))
        return kept + kept[-1:] * len(hyphen)

    @property
    def runs(self) -> tuple[Run, ...]:
        omitted, hyphen, squeeze = self.finish
        runs = [
            run
            for before, end in pairwise([self.start - 1, *omitted, self.end])
            for run in self.passage.runs_between(before + 1, end)
        ]
        if hyphen:
            runs.append(Run(hyphen, runs[-1].style, runs[-1].span.pin()))
        if squeeze != 1:
            styles = (run.style._replace(size_x=run.style.size_x * squeeze) for run in runs)
            runs = [run._replace(style=style) for run, style in zip(runs, styles, strict=True)]
        return tuple(runs)

    @property
    def typed_runs(self) -> list[Run]:
        left = self.length - self.untyped
        typed = []
        for run in self.runs:
            if left > 0:
                typed.append(run.cut(0, left))
            left -= len(run.text)
        return typed

    def typed_up_to(self, offset: int) -> "Line":
        if offset >= self.end:
            return self
        omitted, hyphen, _ = self.finish
        untyped = self.end - offset + len(hyphen) - sum(each >= offset for each in omitted)
        return self._replace(untyped=max(untyped, self.untyped))

    def __eq__(self, other: object) -> bool:
        """Lines are equal if they look the same, whatever the rest of their passages."""
        if not isinstance(other, Line) or self[3:9] != other[3:9]:
            return False
        if self.passage is other.passage and self[1:] == other[1:]:
            return True
        return _appearance(self) == _appearance(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self[3:9])

    def __repr__(self) -> str:
        return f"<Line {self.text!r}>"


def _appearance(line: Line) -> list[object]:
    """Return the text in each style, however it is cut into runs."""
    runs = groupby(filter(attrgetter("text"), line.runs), attrgetter("style", "sprite", "ruby"))
    return [(look, "".join([run.text for run in alike])) for look, alike in runs]


NO_LINE = Line(Passage.of(), 0, 0)


@dataclass(frozen=True, eq=False)
class Typesetter:
    """How one rule set turns passages into boxes."""

    lay_out: Callable[[Passage, "Area", Sequence["Box"]], list["Box"]]
    advances: Callable[[Line, "Area"], list[float]]
    """How far the pen moves after each code point of a line."""
    pauses: Callable[[Passage, str], Container[int]]
    """The offsets at which typing stops for a moment. Takes the language too."""
    shapes_words: bool
    """Whether letters join, reorder and grow their line, or are each drawn alone on one grid."""
    can_overflow: bool
    narrowed: re.Pattern[str] | None = None
    """Finds the words whose letters are drawn narrower, to fit advances that are not theirs."""


class Inset(NamedTuple):
    """The width that a speaker's portrait takes from each side of an area."""

    speaker: Key
    left: float
    right: float


class OwnFrame(NamedTuple):
    """A theme's frame that has a text area of its own."""

    key: Key
    keeps_lines: bool
    rect: tuple[int, ...] | None = None
    text_size: float | None = None
    """These two are the pixels that its area was worked out for, unless it is the main box's."""


class Framing(NamedTuple):
    """Those fields of an area that only whatever draws the box can know. No save holds them."""

    leading: float
    insets: tuple[Inset, ...] = ()
    slack: tuple[float, float] = NO_SLACK
    icon_widths: tuple[tuple[Key, float], ...] = ()
    frames: "tuple[tuple[Key, Area | None], ...]" = ()
    bubble_size: tuple[int, int] = BUBBLE_SIZE


class Area(NamedTuple):
    """A text area's size, and all else that layout depends on."""

    typesetter: Typesetter
    font: Font
    language: str
    width: float
    """The wrap limit."""
    box_width: float
    """What lies beyond this is outside the box."""
    height: int
    """In lines."""
    leading: float = 1.0
    """How far apart lines are drawn, in ems."""
    breaking: str = "best"
    hyphenate: bool = False
    insets: tuple[Inset, ...] = ()
    slack: tuple[float, float] = NO_SLACK
    """The parts of a line that are free above and below `height`, for taller lines to use."""
    icon_widths: tuple[tuple[Key, float], ...] = ()
    """By name, the width of icons that need more than the font gives."""
    frames: "tuple[tuple[Key, Area | None], ...]" = ()
    """If any frame has an area of its own, that of each frame. None stands for this one."""
    bubble_size: tuple[int, int] = BUBBLE_SIZE
    own_frame: OwnFrame | None = None
    """Set in the areas of `frames`."""

    @property
    def tallest(self) -> float:
        """How tall a box's lines may be together."""
        return self.height + self.slack[0] + self.slack[1]

    @property
    def framing(self) -> Framing:
        return Framing(*[getattr(self, name) for name in Framing._fields])

    def for_look(self, look: Look) -> "Area":
        """Return the area that words with this look go in. An unknown frame is frame 0."""
        if look.in_bubble and self.height < ANY_HEIGHT:
            ems, lines = self.bubble_size
            width = min(self.width, ems * self.font.em)
            return self.unframed._replace(width=width, box_width=width, height=lines)
        if not self.frames:
            return self
        areas = dict(self.frames)
        return areas.get(look.frame, areas[0]) or self

    @property
    def unframed(self) -> "Area":
        """Without what only the main box has."""
        return self._replace(insets=(), slack=NO_SLACK, frames=())

    def hyphen_width(self, style: Style) -> float:
        return self.font.variant(style.bold, style.italic).ink_widths["-"] * style.size_x

    def sides_for(self, speaker: Key | None) -> tuple[float, float]:
        """Return how much is taken at the left and at the right while this one speaks."""
        return next((each[1:] for each in self.insets if each.speaker == speaker), (0.0, 0.0))


class Box(NamedTuple):
    lines: tuple[Line, ...]
    area: Area
    look: Look = Look()
    kept: "tuple[Box, ...]" = ()
    """In a frame that keeps lines, the earlier passages that stand above this one."""

    @property
    def text(self) -> str:
        return "\n".join([line.text for line in self.lines])

    def prose(self, spell: Callable[[Run], str] = lambda run: run.text) -> str:
        """Return what shows as running text, with its lines joined again."""
        text = ""
        for line in self.lines:
            runs = line.typed_runs
            is_hyphenated = line.finish.hyphen and not line.untyped
            is_apart = line.passage.content[line.start - 1 : line.start].isspace()
            text += " " * is_apart + "".join(map(spell, runs[:-1] if is_hyphenated else runs))
        return re.sub(" +", " ", text).strip(" ")

    @property
    def speaker(self) -> Key | None:
        return self.look.speaker

    @property
    def first_look(self) -> Look:
        """That of its first letter."""
        first = self.lines[0] if self.lines else None
        return first.passage.look_before(first.start + 1) if first else self.look

    @property
    def bottom(self) -> float:
        """Where its last line ends, or else the last one that is kept."""
        lines = self.kept[-1].lines if self.kept and not self.lines else self.lines
        return max([line.bottom for line in lines], default=0.0)

    @property
    def hidden(self) -> bool:
        """Whether the script has put the box away."""
        return self.look.hidden

    @property
    def is_empty(self) -> bool:
        return not any(line.text for line in self.lines)

    def excess_width(self, line: Line) -> float:
        """Return how far a line sticks out at the side, or 0."""
        excess = round(line.width - self.area.box_width, 6)
        return excess if excess > 0 else 0.0

    def excess_height(self, line: Line) -> float:
        """Return by how many lines a line's letters stick out below, or 0."""
        excess = round(line.bottom - self.area.height - self.area.slack[1], 5)
        return excess if excess > 0 and line.text else 0.0

    @property
    def overflows(self) -> bool:
        return any(self.excess_width(line) or self.excess_height(line) for line in self.lines)

    def __repr__(self) -> str:
        return f"<Box {[line.text for line in self.lines]!r}>"


def layout(passage: Passage, area: Area, shown: Sequence[Box] = ()) -> list[Box]:
    """Return a passage's boxes: at least one, and more if it is too tall and the rules page.

    `shown` are the boxes as far as they were typed before the rest of the passage changed. Their
    letters stay where they are.
    """
    if area.insets or area.frames or passage.look.in_bubble:
        return _in_parts(passage, area, shown)
    return area.typesetter.lay_out(passage, area, shown)


def on_page(boxes: list[Box], before: Box | None) -> list[Box]:
    """Put a passage's first box below the box before it, if their frame keeps lines and has space.

    A row is left for the name where the speaker changes.
    """
    box, frame = boxes[0], boxes[0].area.own_frame
    if not (frame and frame.keeps_lines and before and before.area == box.area):
        return boxes
    top = before.bottom + bool(box.lines and box.first_look.speaker != before.first_look.speaker)
    goes_on = len(boxes) > 1 and boxes[1].area == box.area
    if box.lines and (goes_on or top + box.bottom > box.area.height + TOLERANCE):
        return boxes
    lines = tuple(line._replace(bottom=round(top + line.bottom, 6)) for line in box.lines)
    return [box._replace(lines=lines, kept=(*before.kept, before._replace(kept=()))), *boxes[1:]]


class _Part(NamedTuple):
    """A range of a passage that has one area and one width."""

    start: int
    end: int
    area: Area
    left: float
    right: float

    @property
    def text_area(self) -> Area:
        width = self.area.width - self.left - self.right
        return self.area._replace(width=width, box_width=width, insets=(), frames=())


def _in_parts(passage: Passage, area: Area, shown: Sequence[Box]) -> list[Box]:
    """Lay a passage out in its frame or bubble, in the width that its speaker's portrait leaves.

    A box has one frame and one portrait, so a further box begins where the area or width changes.
    Each part is set as a passage of its own, and its lines are then moved.
    """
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
        is_whole = part.end - part.start == len(passage.content)
        words = passage if is_whole else Passage.of(*passage.runs_between(part.start, part.end))
        boxes = area.typesetter.lay_out(words, part.text_area, () if laid_out else begun)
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
        return Box(lines, part.area, passage.look_before(lines[-1].text_end if lines else part.end))

    first, *rest = (placed(*each) for each in laid_out)
    return [*earlier, first._replace(kept=begun[0].kept) if begun else first, *rest]


def _parts(passage: Passage, area: Area) -> list[_Part]:
    text, parts = passage.content, list[_Part]()
    for change, look in (*passage.earlier_looks, (len(text), passage.look)):
        # No box starts with the space between two speakers' words.
        end = ink.start() if (ink := _INK.search(text, change)) else len(text)
        own = area.for_look(look)
        shape = own, *own.sides_for(look.speaker)
        if parts and (parts[-1][2:] == shape or parts[-1].end == end):
            parts[-1] = parts[-1]._replace(end=end)
        else:
            parts.append(_Part(parts[-1].end if parts else 0, end, *shape))
    return parts


def _moved(line: Line, across: float, letters: int = 0) -> Line:
    finish = line.finish
    if finish is not AS_WRITTEN:
        finish = finish._replace(omitted=tuple(each + letters for each in finish.omitted))
    start, end = line.start + letters, line.end + letters
    return line._replace(start=start, end=end, x=line.x + across, finish=finish)
