"""The passage: what is said between two clearings of the box, before any line is broken.

It is the one thing that the stages hand on. The interpreter writes it, layout reads it, typing is
an offset into it, and history is a list of them. Everything here is immutable.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from settext.core.source import NAME, Key, Source, Span, new_tuple, read_integer
from settext.fonts.font import Sprite

SPRITE_LETTER = "\ufffc"
LINE_FEEDS = "\n\u2028\u2029"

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

_HEX_COLOR = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_CLEARING = re.compile(r"\|\s*(?:next|blank)\s*[|,]", re.IGNORECASE)


@lru_cache(maxsize=16)
def _clearings(markup: str) -> list[int]:
    return [found.end() for found in _CLEARING.finditer(markup)]


def box_number(span: Span) -> int:
    """Return which box of its line a place is in, from 1."""
    return bisect_right(_clearings(span.source.text), span.start) + 1


def line_name(source: Source) -> str:
    """Return what ids call a line: `Mill:3`."""
    file = os.path.splitext(os.path.basename(source.path))[0]
    line = source.line_id
    if isinstance(line, int) and line < 0:  # A common line, as a map names it.
        line = -line - 1
    return f"{'' if file.startswith('<') else file + ':'}{'' if line is None else line}"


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
    underline: bool = False
    strike: bool = False


class Feed(NamedTuple):
    """A line break that a command or the game's breaker asks for."""

    spacing: float | None = None
    """In lines. None is as far as a line feed in the text goes."""
    to_top: bool = False
    """Whether the pen goes back to the first line instead."""


class Run(NamedTuple):
    """Letters in one style from one place. With a `sprite`, each letter is that picture."""

    text: str
    style: Style
    span: Span
    sprite: Sprite | None = None
    ruby: str = ""
    """A reading, shown small above the letters."""
    feed: Feed | None = None
    """An author's break has a line feed as its text. One that the game's breaker made has none."""

    def cut(self, start: int, end: int) -> "Run":
        text, style, span, sprite, ruby, feed = self
        return new_tuple(Run, (text[start:end], style, span.shifted(start), sprite, ruby, feed))


class Look(NamedTuple):
    """Who speaks, and what is drawn around the text."""

    speaker: Key | None = "caller"
    frame: Key = 0
    """The `boxstyle`, which is 0 to 7 or -1 for none, or the name of a theme's frame."""
    hidden: bool = False
    backdrop: int | None = None
    """The colour of a `backbox`."""
    speaker_name: str | None = None
    """What to call the speaker on screen, if the script says."""
    expression: str | None = None
    """Which of the speaker's portraits shows. None is the usual one."""
    is_name_translated: bool = False
    """Whether `speaker_name` comes from the catalog, and so goes before a theme's name."""
    in_bubble: bool = False
    """Whether a story's line shows at its speaker, in place of the box."""


class StoryLine(NamedTuple):
    """What a passage keeps of the line of a Yarn story that it says."""

    id: str
    tags: tuple[str, ...] = ()
    attributes: tuple[Any, ...] = ()
    values: tuple[tuple[str, bool | float | str], ...] = ()
    """A digest of each expression in it, and what that gave: enough to say it in other words."""


class _PassageFields(NamedTuple):
    content: str
    """The runs' text, joined. All offsets count its code points."""
    runs: tuple[Run, ...]
    look: Look = Look()
    """As at the last letter."""
    earlier_looks: tuple[tuple[int, Look], ...] = ()
    """Where the look changed midway: an offset, and the look of the letters before it."""
    marks: tuple[tuple[int, Any], ...] = ()
    """What happens when typing reaches each offset: pauses, waits, changes of state, events."""
    origin: Span | StoryLine | str = ""
    """Where it starts in the script, its line of a story, or its id if it comes from a save."""


class Passage(_PassageFields):
    @classmethod
    def of(cls, *runs: Run) -> "Passage":
        return cls("".join([run.text for run in runs]), runs)

    @property
    def text(self) -> str:
        """All of it, with only the author's own breaks. A picture is U+FFFC."""
        return self.content.strip(LINE_FEEDS)

    @property
    def speaker(self) -> Key | None:
        return self.look.speaker

    @property
    def tags(self) -> tuple[str, ...]:
        """The hashtags of a story's line, without `#`."""
        return self.origin.tags if isinstance(self.origin, StoryLine) else ()

    @property
    def attributes(self) -> tuple[Any, ...]:
        """The markup of a story's line: each has `name`, `start`, `end` and `properties`."""
        return self.origin.attributes if isinstance(self.origin, StoryLine) else ()

    @cached_property
    def id(self) -> str:
        """Its file, its line, and which box of that line it is: `Mill:3#2`. Or a story's own id."""
        if isinstance(self.origin, StoryLine):
            return self.origin.id
        if isinstance(self.origin, str):
            return self.origin
        return f"{line_name(self.origin.source)}#{box_number(self.origin)}"

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each run, and then the end."""
        return list(accumulate([len(run.text) for run in self.runs], initial=0))

    def run_at(self, offset: int) -> Run:
        return self.runs[bisect_right(self.starts, offset) - 1]

    def run_and_end_at(self, offset: int) -> tuple[Run, int]:
        after = bisect_right(self.starts, offset)
        return self.runs[after - 1], self.starts[after]

    def runs_between(self, start: int, end: int) -> Iterator[Run]:
        starts = self.starts
        index = bisect_right(starts, start) - 1
        while start < end:
            run, offset = self.runs[index], starts[index]
            if run.text:
                is_whole = start == offset and end >= starts[index + 1]
                yield run if is_whole else run.cut(start - offset, end - offset)
            index += 1
            start = starts[index]

    def look_before(self, offset: int) -> Look:
        """Return the look of the last letter before an offset."""
        looks = self.earlier_looks
        index = bisect_right(looks, offset - 1, key=lambda each: each[0]) if looks else 0
        return looks[index][1] if index < len(looks) else self.look

    def __hash__(self) -> int:
        return hash(self.content)

    def __repr__(self) -> str:
        return f"<Passage {self.id} {self.text!r}>"


def read_color(text: str) -> int | str | None:
    """Return a style's colour: a number of the palette, a code in full, or a name."""
    if _HEX_COLOR.fullmatch(code := text.lower()):
        return code if len(code) > len("#rgba") else "#" + "".join(each * 2 for each in code[1:])
    if (number := read_integer(text)) in range(len(PALETTE)):
        return number
    return text if NAME.fullmatch(text) else None
