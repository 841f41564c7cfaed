"""Short texts that are not markup, such as a speaker's name."""

from functools import lru_cache

from settext.layout import fit_setter
from settext.layout.box import Area, Line, Run, Style
from settext.layout.letters import outline_font
from settext.layout.setting import Pen, Placement
from settext.markup.errors import excerpt
from settext.markup.source import Source, Span

_ROOM = 1000.0


@lru_cache(maxsize=256)
def plain_line(text: str, like: Area, size: float) -> tuple[Line, Area]:
    """Lay text out on one line from x = 0, in the font that draws `like`."""
    area = Area(outline_font(like.font, like.language), like.language, _ROOM, _ROOM, 1, 1.3)
    run = Run(
        excerpt(text.replace("\n", " "), 80), Style(size_x=size, size_y=size), Span(Source(text))
    )
    cues: list[object] = [*fit_setter.typeset([run], Pen(), area)]
    line = next((cue.line for cue in cues if isinstance(cue, Placement)), Line())
    return line._replace(x=0.0), area
