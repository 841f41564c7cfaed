"""A box of laid-out text. Everything here is immutable.

Across, lengths are in the font's units from the box's left edge. Down, they are in lines from
its top: a first line at size 1 has its `bottom` at 1.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from settext.fonts.font import Font, Sprite
from settext.markup.source import Key, Span

SPRITE_LETTER = "\ufffc"
TOLERANCE = 1e-7

PALETTE = (
    (0x00, 0x00, 0x00, 255),
    (0xEE, 0x0B, 0x0B, 255),
    (0x00, 0xE7, 0x00, 255),
    (0x00, 0x00, 0xFF, 255),
    (0xFF, 0xFF, 0xFF, 255),
    (0xA9, 0xF1, 0xFF, 255),
    (0xFF, 0xD5, 0x00, 255),
    (0x7C, 0x7C, 0x7C, 214),
    (0x00, 0xCC, 0x01, 255),
    (0xFF, 0xA4, 0x00, 255),
)
"""The game's ten text colours, as RGBA."""

# Thai, Lao, Myanmar, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED_SCRIPTS = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef]"
)

_PARTY: dict[Key, str] = {
    -1: "Leader",
    -2: "Second",
    -3: "Third",
    -4: "Vi",
    -5: "Kabbu",
    -6: "Leif",
}


class Style(NamedTuple):
    color: int | str = 0
    """A number of the palette, `#rrggbb`, `#rrggbbaa`, or a name for the theme to look up."""
    size_x: float = 1.0
    size_y: float = 1.0
    wavy: bool = False
    shaky: bool = False
    rainbow: bool = False
    glitchy: int = 0
    """0 is off, 2 is the stronger kind."""
    fade: bool = False
    shadow: tuple[float, float] | None = None
    """Right and up, in game units."""
    centered: bool = False
    single: bool = False
    seconds_per_letter: float = 0.0
    bold: bool = False
    italic: bool = False


class Run(NamedTuple):
    """Letters in one style from one place. With a `sprite`, each letter is that picture."""

    text: str
    style: Style
    span: Span
    sprite: Sprite | None = None
    ruby: str = ""
    """A reading, shown small above the letters."""

    def cut(self, start: int, end: int) -> "Run":
        return self._replace(text=self.text[start:end], span=self.span.shifted(start))


class Line(NamedTuple):
    """One line, whole, even while it is being typed: no letter moves once it shows."""

    runs: tuple[Run, ...] = ()
    width: float = 0.0
    """Of the whole line, without trailing spaces."""
    x: float = 0.0
    bottom: float = 1.0
    height: float = 1.0
    direction: Literal["ltr", "rtl"] | None = None
    """The paragraph's direction. None is the game's way: letter by letter, with no shaping."""
    untyped: int = 0
    """How many code points at the end do not show yet."""

    @property
    def text(self) -> str:
        """What shows so far, without trailing spaces. A picture is U+FFFC."""
        runs = self.runs
        whole = runs[0].text if len(runs) == 1 else "".join([run.text for run in runs])
        return (whole[: -self.untyped] if self.untyped else whole).rstrip(" ")

    @property
    def length(self) -> int:
        """The code points of all runs, typed or not."""
        return sum([len(run.text) for run in self.runs])

    @property
    def typed_runs(self) -> list[Run]:
        left = self.length - self.untyped
        typed = []
        for run in self.runs:
            if left > 0:
                typed.append(run.cut(0, left))
            left -= len(run.text)
        return typed


class Area(NamedTuple):
    """The room that text is laid out in, and what measures it."""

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


class Look(NamedTuple):
    """How a box is dressed."""

    speaker: Key | None = "caller"
    frame: int = 0
    """The `boxstyle`: 0 to 7, or -1 for none."""
    hidden: bool = False
    backdrop: int | None = None
    """The colour of a `backbox`."""

    @property
    def speaker_name(self) -> str | None:
        """What to call the speaker on screen. The caller has no name that a script could show."""
        if self.speaker in (None, "caller", "parent"):
            return None
        return (
            self.speaker
            if isinstance(self.speaker, str)
            else _PARTY.get(self.speaker or 0, f"#{self.speaker}")
        )


def _joins_without_space(before: str, after: str) -> bool:
    return before in "-/\u2013\u2014" or bool(_UNSPACED_SCRIPTS.search(before + after))


class Box(NamedTuple):
    lines: tuple[Line, ...]
    area: Area
    look: Look = Look()

    @property
    def text(self) -> str:
        return "\n".join([line.text for line in self.lines])

    def prose(self, spell: Callable[[Run], str] = lambda run: run.text) -> str:
        """Return what shows as running text, with its lines joined again."""
        text = ""
        for line in self.lines:
            piece = "".join(map(spell, line.typed_runs))
            text += piece if _joins_without_space(text[-1:], piece[:1]) else " " + piece
        return re.sub(" +", " ", text).strip(" ")

    @property
    def speaker(self) -> Key | None:
        return self.look.speaker

    @property
    def is_empty(self) -> bool:
        return not any(line.text for line in self.lines)

    def excess_width(self, line: Line) -> float:
        """Return how far a line sticks out at the side, or 0."""
        excess = round(line.width - self.area.box_width, 6)
        return excess if excess > 0 else 0.0

    def excess_height(self, line: Line) -> float:
        """Return by how many lines a line's letters stick out below, or 0."""
        excess = round(line.bottom - self.area.height, 6)
        return excess if excess > 0 and line.text else 0.0

    @property
    def overflows(self) -> bool:
        return any(self.excess_width(line) or self.excess_height(line) for line in self.lines)

    def __repr__(self) -> str:
        return f"<Box {[line.text for line in self.lines]!r}>"
