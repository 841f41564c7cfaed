"""ICU's boundaries, as offsets into Python strings."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from threading import get_ident
from typing import Any, Literal

_LINE_RULES = {"ja": "ja@lb=strict", "ko": "ko@lw=phrase"}

Unit = Literal["Character", "Word", "Line", "Sentence"]


@lru_cache(maxsize=64)
def _iterator(unit: Unit, language: str, thread: int) -> Any:
    """ICU's iterators hold their text, so each thread has its own."""
    import icu

    # `ss` keeps "Mr." from ending a sentence.
    locale = f"{language}@ss=standard" if unit == "Sentence" else language
    create = getattr(icu.BreakIterator, f"create{unit}Instance")
    return create(icu.Locale(_LINE_RULES.get(locale, locale)))


def boundaries(text: str, unit: Unit, language: str = "en") -> list[int]:
    """Return where each unit of `text` ends, in rising order."""
    iterator = _iterator(unit, language, get_ident())
    iterator.setText(text)
    ends: list[int] = list(iterator)
    if not ends or ends[-1] == len(text):
        return ends
    # ICU counts in UTF-16, where a letter beyond U+FFFF takes two places.
    offsets = [index for index, letter in enumerate(text) for _ in range(1 + (letter > "\uffff"))]
    offsets.append(len(text))
    return [offsets[end] for end in ends]


def graphemes(text: str) -> Sequence[str]:
    """Split text into what readers see as letters."""
    if text.isascii():
        return text
    return [text[start:end] for start, end in pairwise([0, *boundaries(text, "Character")])]
