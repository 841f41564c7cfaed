"""A fast way to `fit`'s boxes for prose with no commands. Tests hold it to the general way.

It works on words instead of letters, and asks ICU only where the answer is not obvious.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from settext.fonts.segments import line_breaks_backwards
from settext.layout.box import TOLERANCE, Area, Box, Line, Look, Run, Style
from settext.layout.fit_setter import last_sentence_end
from settext.markup.source import Source, Span, new_tuple

_LONGEST_TEXT = 4000

# Latin, Greek and Cyrillic with their punctuation: no bar, invisible mark or other direction.
_is_prose = re.compile("[ -{}~\xa1-\xac\xae-\u02af\u0370-\u0481\u2010-\u2027]+").fullmatch
_is_unbreakable = re.compile("“?[A-Za-z]+(?:['’][a-z]+)?[.,;:!?]*”?").fullmatch
_find_stop = re.compile("[.!?\u2024]").search
_CLOSE_WORDS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.,;:!?”")
_LOOK = Look()


def plain_boxes(source: Source, area: Area, style: Style) -> list[Box] | None:
    """Return the boxes for a text, or None if it has to take the general way."""
    text = source.text
    if len(text) > _LONGEST_TEXT or not _is_prose(text) or "" in (words := text.split(" ")):
        return None
    widths = area.font.word_widths
    space, height, count = widths[""], area.height, len(words)
    room = area.width + space + TOLERANCE
    # Where each word ends, with the space after it, were the text all on one line.
    edges = list(accumulate(map(widths.__getitem__, words)))
    # With a word's index added, this is the offset at which it ends.
    ends = list(accumulate(map(len, words)))

    boxes: list[Box] = []
    lines: list[Line] = []
    # A line starts at this offset, in this word, and this far along the edges.
    start, index, left = 0, 0, 0.0
    while True:
        over = bisect_right(edges, left + room, index)
        if over == count:
            letters, width = text[start:], edges[-1] - left - space
        elif (
            over > index
            and words[over - 1][-1] in _CLOSE_WORDS
            and (words[over].isalpha() or _is_unbreakable(words[over]))
        ):
            letters, width = text[start : ends[over - 1] + over], edges[over - 1] - left - space
        else:
            letters, width = _first_line(text, start, ends[over] + over + 1, area)
            if not letters:
                return None
            over = count if start + len(letters) == len(text) else -1
        run = new_tuple(Run, (letters, style, new_tuple(Span, (source, start, False)), None, ""))
        width = (width * 1e6 + 0.5) // 1 / 1e6  # As round(width, 6), in a fifth of the time.
        lines.append(new_tuple(Line, ((run,), width, 0.0, len(lines) + 1.0, 1.0, "ltr", 0)))
        start += len(letters)

        if over == count:
            boxes.append(new_tuple(Box, (tuple(lines), area, _LOOK)))
            return boxes
        if len(lines) == height:
            halfway = lines[(height - 1) // 2].runs[0].span.start
            if _find_stop(text, halfway, start) and (cut := _cut(text, lines, start, area)):
                start, over = cut, -1
            boxes.append(new_tuple(Box, (tuple(lines), area, _LOOK)))
            lines = []
        if over >= 0:
            index, left = over, edges[over - 1]
        else:
            index = text.count(" ", 0, start)
            left = edges[index] - widths[text[start : ends[index] + index]]


def _width(letters: str, area: Area) -> float:
    widths = area.font.word_widths
    return sum(map(widths.__getitem__, letters.rstrip(" ").split(" "))) - widths[""]


def _first_line(text: str, start: int, limit: int, area: Area) -> tuple[str, float]:
    """Return the most that fits between two offsets, and its width."""
    for end in line_breaks_backwards(text, start, limit, area.language):
        width = _width(text[start:end], area)
        if width <= area.width + TOLERANCE:
            return text[start:end], width
    return "", 0.0


def _cut(text: str, lines: list[Line], end: int, area: Area) -> int | None:
    """End a full box after its last sentence, if half of its lines stay. Return where."""
    starts = [line.runs[0].span.start for line in lines]
    cut = last_sentence_end(text, starts[0], end, area)
    kept = bisect_left(starts, cut)
    if cut == end or 2 * kept < len(lines):
        return None
    line = lines[kept - 1]
    letters, style, span, *_ = line.runs[0]
    letters = letters[: cut - span.start]
    width = round(_width(letters, area), 6)
    if width > area.width:
        return None
    lines[kept - 1 :] = [
        new_tuple(Line, ((new_tuple(Run, (letters, style, span, None, "")),), width, *line[2:]))
    ]
    return cut
