"""What makes one set of breaks worse than another. `best` and `settext fix` both go by this."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from settext.fonts.segments import boundaries
from settext.layout.clauses import endings
from settext.markup.source import new_tuple

ONE_WORD_BOX = 1000.0
"""A cut leaves a box with a single word."""
CUT_IN_CLAUSE = 200.0
"""The player must press a key in mid-thought. Dearer than a further box that avoids it."""
FURTHER_BOX = 100.0
CUT_AT_COMMA = 50.0
"""A cut at a sentence's end costs nothing beyond the box."""
SHORT_LAST_LINE = 25.0
"""A box or paragraph ends in a line of one word, under `SHORT` of the width."""
STRANDED_LETTER = 25.0
"""A one-letter word ends a line, in a language that frowns on it."""
RAGGED = 20.0
"""Times the square of the share of a line that is left empty. A last line is free."""
INSIDE_WORD = 15.0
"""A line ends inside a Japanese or Chinese word."""
BEFORE_PARTICLE = 3.0
"""A line starts with the kana that end a Japanese phrase."""
HYPHEN = 2.0
"""Worth it where it fills a line that would be a third empty."""
CUT_IN_WORD = 20.0
"""A cut pays this many times what a line's end would at the same place."""

SHORT = 0.25

_FROWN_ON_ONE_LETTER = ("be", "bg", "cs", "hr", "pl", "ru", "sk", "sl", "sr", "uk")
_ONE_LETTER_WORD = re.compile(r"(?<![^\s(«„“\"])[^\W\d_] +")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef]")


class Prices(NamedTuple):
    """What each of a text's breaks costs, by its number."""

    words: Sequence[int]
    """How many words have ended by then."""
    line_ends: Mapping[int, float]
    """Beyond raggedness, for those that cost anything."""
    cuts: Callable[[], Sequence[float]]
    """Beyond the further box. Worked out on demand, since most passages need no cut."""


def prices(text: str, language: str, ends: Sequence[int], hyphens: Mapping[int, object]) -> Prices:
    """Price the breaks at these offsets, the first of which is the start of the text."""
    line_ends = dict.fromkeys(hyphens, HYPHEN) if hyphens else {}
    words: Sequence[int]
    if not text.isascii() and _UNSPACED.search(text):
        word_ends = set(boundaries(text, "Word", language))
        inside = {
            number: BEFORE_PARTICLE if end in word_ends else INSIDE_WORD
            for number, end in enumerate(ends[1:-1], 1)
            if end not in word_ends or ("ぁ" <= text[end] <= "ゖ" and text[end - 1].isalnum())
        }
        line_ends = inside | line_ends
        words = list(accumulate([number not in inside for number in range(len(ends))]))
    elif len(ends) == text.count(" ") + 2 and "-" not in text and not hyphens:
        words = range(len(ends))
    else:
        is_apart = [text[end - 1].isspace() or text[end].isspace() for end in ends[1:-1]]
        words = list(accumulate([0, *is_apart, 1]))
    if language[:2] in _FROWN_ON_ONE_LETTER:
        stranded = {found.end() for found in _ONE_LETTER_WORD.finditer(text)}
        line_ends |= {number: STRANDED_LETTER for number, end in enumerate(ends) if end in stranded}

    def cuts() -> list[float]:
        at_marks = {
            offset: 0.0 if each.is_sentence else CUT_AT_COMMA
            for each in endings(text, language)
            for offset in range(each.end, each.next + 1)
        }
        return [
            at_marks.get(end, CUT_IN_CLAUSE + CUT_IN_WORD * line_ends.get(number, 0))
            for number, end in enumerate(ends)
        ]

    return new_tuple(Prices, (words, line_ends, cuts))
