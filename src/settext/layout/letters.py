"""Where each letter of a line stands, left to right, and what to draw there."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from settext.fonts.faces import BOLD
from settext.fonts.font import Font, Sprite
from settext.fonts.segments import graphemes
from settext.fonts.shaped import Cluster, Glyph, ShapedFont
from settext.layout import fit_breaker, game_setter
from settext.layout.box import Area, Line, Style
from settext.layout.placeholders import PLACEHOLDER

_MOST_STRETCH = 1.1


class Letter(NamedTuple):
    """A grapheme, or several that a font draws as one."""

    offset: int
    """Of its first code point, through the line's runs."""
    text: str
    x: float
    width: float
    style: Style
    sprite: Sprite | None = None
    glyphs: tuple[Glyph, ...] | None = ()
    """None for a letter that no font has."""
    squeeze: float = 1.0
    """How much the glyphs are narrowed, to stand in for a font of which we have only widths."""
    natural_width: float = 0.0
    """Of the glyphs as drawn. They are centred in `width`."""
    rise: float = 0.0
    """How many ems above the line's baseline it stands, as ruby does."""


def place_letters(line: Line, area: Area) -> list[Letter]:
    """Return a line's letters in reading order, each at its place on screen."""
    text = "".join(run.text for run in line.runs).rstrip(" ")
    if line.direction:
        advances = fit_breaker.advances(line.runs, area.font)
    else:
        advances = [
            x for run in line.runs for x in game_setter.advances(run, area.font, area.language)
        ]
    edges = list(accumulate(advances, initial=0.0))
    starts = list(accumulate((len(run.text) for run in line.runs), initial=0))
    outlines = outline_font(area.font, area.language)

    # Under the game's rules a placeholder has only the room of its value.
    placeholders = () if line.direction else PLACEHOLDER.finditer(text)
    narrowed = {offset for found in placeholders for offset in range(*found.span())}

    letters = []
    clusters = [cluster for cluster in _clusters(line, outlines) if cluster.start < len(text)]
    for cluster, after in pairwise([*clusters, Cluster(len(text), 0, ())]):
        start, end = cluster.start, after.start
        run = line.runs[bisect_right(starts, start) - 1]
        width = edges[end] - edges[start]
        natural = cluster.advance * area.font.em * abs(run.style.size_x)
        squeeze = 1.0
        if (outlines is not area.font or start in narrowed) and natural and width:
            squeeze = min(abs(width) / natural, _MOST_STRETCH)
        where = line.x + edges[start], width
        drawn = natural * squeeze if width else 0.0
        letters.append(
            Letter(
                start,
                text[start:end],
                *where,
                run.style,
                run.sprite,
                cluster.glyphs,
                squeeze,
                drawn,
            )
        )
    if line.direction and (line.direction == "rtl" or not text.isascii()):
        return _reordered(letters, text, line, outlines)
    return letters


def outline_font(font: Font, language: str) -> ShapedFont:
    """Return the font to draw with: this one or, if it is only widths, Nunito Bold."""
    return font if isinstance(font, ShapedFont) else _stand_in(language)


@lru_cache(maxsize=8)
def _stand_in(language: str) -> ShapedFont:
    return ShapedFont((), language, weight=BOLD)


def _clusters(line: Line, outlines: ShapedFont) -> Iterator[Cluster]:
    start = 0
    for (_, sprite), group in groupby(line.runs, lambda run: (run.style.size_x, run.sprite)):
        text = "".join(run.text for run in group)
        if sprite:
            yield from (Cluster(start + index, 0, ()) for index in range(len(text)))
            start += len(text)
            continue
        # The game draws each letter on its own, so scripts that join or reorder do not.
        for piece in [text] if line.direction else graphemes(text):
            yield from (
                each._replace(start=start + each.start) for each in outlines.clusters(piece)
            )
            start += len(piece)


def _reordered(letters: list[Letter], text: str, line: Line, outlines: ShapedFont) -> list[Letter]:
    """Apply Unicode's bidirectional algorithm."""
    import icu

    bidi = icu.Bidi()
    bidi.setPara(icu.UnicodeString(text), int(line.direction == "rtl"))
    units = list(accumulate((1 + (each > "\uffff") for each in text), initial=0))
    visual_order, levels = bidi.getLogicalMap(), bidi.getLevels()
    x = line.x
    placed = []
    for letter in sorted(letters, key=lambda each: visual_order[units[each.offset]]):
        glyphs = letter.glyphs
        if levels[units[letter.offset]] % 2 and unicodedata.mirrored(letter.text[0]):
            glyphs = outlines.word_clusters(icu.Char.charMirror(letter.text[0]))[0].glyphs
        placed.append(letter._replace(x=x, glyphs=glyphs))
        x += letter.width
    return sorted(placed, key=lambda each: each.offset)
