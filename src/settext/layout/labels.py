"""Short texts that are not markup, such as a speaker's name."""

from functools import lru_cache

from settext.core.errors import excerpt
from settext.core.source import Source, Span
from settext.layout.box import NO_LINE, Area, Line, layout
from settext.layout.letters import outline_font
from settext.layout.passage import Passage, Run, Style
from settext.layout.typesetter import FIT_SETTER

_ROOM = 1000.0


@lru_cache(maxsize=256)
def plain_line(text: str, like: Area, size: float) -> tuple[Line, Area]:
    """Lay text out on one line from x = 0, in the font that draws `like`."""
    font = outline_font(like.font, like.language)
    area = Area(
        FIT_SETTER, font, like.language, _ROOM, _ROOM, 1, like.leading if font.grid else 1.3
    )
    run = Run(
        excerpt(text.replace("\n", " "), 80), Style(size_x=size, size_y=size), Span(Source(text))
    )
    lines = layout(Passage.of(run), area)[0].lines
    return (lines[0]._replace(x=0.0) if lines else NO_LINE), area
