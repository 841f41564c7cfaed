"""Where each letter of a line stands, left to right, and what to draw there."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from settext.core.source import new_tuple
from settext.fonts.faces import BOLD
from settext.fonts.font import RUBY_SIZE, Font, Sprite, graphemes
from settext.fonts.grid import GridFont
from settext.fonts.shaped import Cluster, Glyph, ShapedFont
from settext.layout.box import Area, Line
from settext.layout.measure import overhang_in, shaping_key
from settext.layout.passage import Run, Style
from settext.layout.typesetter import RIGHT_TO_LEFT

_MOST_STRETCH = 1.1
_RUBY_RISE = 0.95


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
    runs, shapes_words = line.runs, area.typesetter.shapes_words
    # Under `fit`, no kind of space at a line's end has been measured.
    text = "".join(run.text for run in runs).rstrip(None if shapes_words else " ")
    edges = list(accumulate(area.typesetter.advances(line, area), initial=0.0))
    starts = list(accumulate((len(run.text) for run in runs), initial=0))
    outlines = outline_font(area.font, area.language)

    words = area.typesetter.narrowed.finditer(text) if area.typesetter.narrowed else ()
    narrowed = {offset for found in words for offset in range(*found.span())}

    letters = []
    clusters = [
        cluster for cluster in _clusters(runs, outlines, shapes_words) if cluster.start < len(text)
    ]
    em, is_stand_in, run_end = area.font.em, outlines is not area.font, 0
    ends = [*(cluster.start for cluster in clusters[1:]), len(text)]
    for (start, advance, glyphs), end in zip(clusters, ends, strict=False):
        if start >= run_end:
            after = bisect_right(starts, start)
            run_end, style, sprite = starts[after], runs[after - 1].style, runs[after - 1].sprite
        width = edges[end] - edges[start]
        natural = advance * em * abs(style.size_x)
        squeeze = 1.0
        if (is_stand_in or start in narrowed) and natural and width:
            squeeze = min(abs(width) / natural, _MOST_STRETCH)
        x, natural = line.x + edges[start], natural * squeeze if width else 0.0
        letter = start, text[start:end], x, width, style, sprite, glyphs, squeeze, natural, 0.0
        letters.append(new_tuple(Letter, letter))
    if shapes_words and (line.direction == "rtl" or RIGHT_TO_LEFT.search(text)):
        letters = _reordered(letters, line, outlines)
    readings = [
        letter
        for run, start, end in zip(runs, starts, starts[1:], strict=False)
        if run.ruby and area.font.scalable
        for letter in _ruby(run, [it for it in letters if start <= it.offset < end], line, area)
    ]
    return sorted(letters + readings, key=lambda letter: letter.offset) if readings else letters


def _ruby(run: Run, base: list[Letter], line: Line, area: Area) -> Iterator[Letter]:
    """Yield a reading's letters, centred over their base. They appear with its last letter."""
    if not base:
        return
    whole, end = line.passage.run_and_end_at(line.offsets[base[0].offset])
    start = end - len(whole.text)
    before, after = (side * run.style.size_x for side in overhang_in(line, start, area.font))
    left = min(letter.x for letter in base) - before
    room = before + sum(letter.width for letter in base) + after
    font, style = area.font, run.style
    if isinstance(font, GridFont):
        outlines: ShapedFont = font.small
        share = font.small.grid / font.grid
        rise = font.ruby_place(run.text, run.ruby)[0] / font.grid
    else:
        outlines = outline_font(font, area.language).variant(style.bold, style.italic)
        share, rise = RUBY_SIZE, _RUBY_RISE
    small = style._replace(size_x=style.size_x * share, size_y=style.size_y * share)
    clusters = list(outlines.clusters(run.ruby))
    naturals = [cluster.advance * font.em * small.size_x for cluster in clusters]
    squeeze, spare = min(room / (sum(naturals) or 1), 1), max(room - sum(naturals), 0)
    x = left + (
        font.pixels(spare) // 2 * font.em / font.grid if isinstance(font, GridFont) else spare / 2
    )
    for cluster, natural in zip(clusters, naturals, strict=True):
        width = natural * squeeze
        place = base[-1].offset, run.ruby[cluster.start], x, width
        drawn = cluster.glyphs, 1.0 if font.grid else squeeze, width, rise * style.size_y
        yield Letter(*place, small, None, *drawn)
        x += width


def outline_font(font: Font, language: str) -> ShapedFont:
    """Return the font to draw with: this one or, if it is only widths, Nunito Bold."""
    return font if isinstance(font, ShapedFont) else _stand_in(language)


@lru_cache(maxsize=8)
def _stand_in(language: str) -> ShapedFont:
    return ShapedFont((), language, weight=BOLD)


def _clusters(runs: Sequence[Run], outlines: ShapedFont, shapes_words: bool) -> Iterator[Cluster]:
    start = 0
    for (_, bold, italic, sprite, _), group in groupby(runs, shaping_key):
        text = "".join(run.text for run in group)
        if sprite:
            yield from (Cluster(start + index, 0, ()) for index in range(len(text)))
            start += len(text)
            continue
        # The game draws each letter on its own, so scripts that join or reorder do not.
        for piece in [text] if shapes_words else graphemes(text):
            yield from outlines.variant(bold, italic).clusters(piece, start)
            start += len(piece)


@lru_cache(maxsize=8)
def _levels(text: str, direction: str) -> list[int]:
    """Return each code point's level, by Unicode's bidirectional algorithm on a whole passage."""
    import icu

    bidi = icu.Bidi()
    # An author's line break does not start a new paragraph.
    bidi.setPara(icu.UnicodeString(text.replace("\n", "\u2028")), int(direction == "rtl"))
    levels = bidi.getLevels()
    units = accumulate((1 + (each > "\uffff") for each in text[:-1]), initial=0)
    return [levels[unit] for unit in units]


def _left_to_right(levels: list[int]) -> list[int]:
    """Order a line by Unicode's rule L2. PyICU's `reorderVisual` returns any order unchanged."""
    order = list(range(len(levels)))
    for level in range(max(levels), 0, -1):
        stretches = groupby(order, [each >= level for each in levels].__getitem__)
        order = [at for is_turned, each in stretches for at in [*each][:: -1 if is_turned else 1]]
    return order


def _reordered(letters: list[Letter], line: Line, outlines: ShapedFont) -> list[Letter]:
    if not letters:
        return letters
    import icu

    offsets, whole = line.offsets, _levels(line.passage.content, line.direction)
    levels = [whole[offsets[letter.offset]] for letter in letters]
    x = line.x
    placed = []
    for index in _left_to_right(levels):
        letter = letters[index]
        glyphs = letter.glyphs
        if levels[index] % 2 and unicodedata.mirrored(letter.text[0]):
            face = outlines.variant(letter.style.bold, letter.style.italic)
            glyphs = face.word_clusters(icu.Char.charMirror(letter.text[0]))[0].glyphs
        placed.append(letter._replace(x=x, glyphs=glyphs))
        x += letter.width
    return sorted(placed, key=lambda each: each.offset)


_JOINING = re.compile(
    "["
    "\u0600-\u077f\u0860-\u08ff\ufb50-\ufdff\ufe70-\ufefc"  # Arabic and Syriac
    "\u07c0-\u07ff\u0840-\u085f\u1800-\u18af\ua840-\ua87f"  # N'Ko, Mandaic, Mongolian, Phags-pa
    "\U00010d00-\U00010d3f\U0001e900-\U0001e95f"  # Hanifi Rohingya, Adlam
    "\u0900-\u0a7f\ua8e0-\ua8ff\ua800-\ua82f"  # Devanagari, Bengali, Gurmukhi, Syloti Nagri
    "\U00011180-\U000111df\U00011480-\U000114df\U00011600-\U0001165f"  # Sharada, Tirhuta, Modi
    "\u200d]"
)


def moved_by(letters: Sequence[Letter]) -> Sequence[int]:
    """Return for each letter the index of the one whose motion it has, which is mostly its own.

    A word of a script that joins, or hangs from a headline, goes by its first letter that moves.
    """
    movers = list(range(len(letters)))
    moving = {at for at, each in enumerate(letters) if each.style.wavy or each.style.shaky}
    on_the_line = [at for at, each in enumerate(letters) if not each.rise] if moving else []
    for joins, group in groupby(on_the_line, lambda at: bool(_JOINING.match(letters[at].text))):
        word = list(group)
        if joins and (moved := moving.intersection(word)):
            first = min(moved)
            for at in word:
                movers[at] = first
    return movers
