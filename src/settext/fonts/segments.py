"""ICU's boundaries, as offsets into Python strings."""

import threading
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

_LINE_RULES = {"ja": "ja@lb=strict", "ko": "ko@lw=phrase"}
_ITERATORS_KEPT = 32

Unit = Literal["Character", "Word", "Line", "Sentence"]


class _Iterators(threading.local):
    """ICU's iterators hold their text, so each thread has its own."""

    def __init__(self) -> None:
        self.made: dict[tuple[Unit, str], Any] = {}

    def get(self, unit: Unit, language: str) -> Any:
        iterator = self.made.get((unit, language))
        if iterator is None:
            import icu

            if len(self.made) >= _ITERATORS_KEPT:
                self.made.clear()
            # `ss` keeps "Mr." from ending a sentence.
            locale = f"{language}@ss=standard" if unit == "Sentence" else language
            create = getattr(icu.BreakIterator, f"create{unit}Instance")
            iterator = self.made[unit, language] = create(
                icu.Locale(_LINE_RULES.get(locale, locale))
            )
        return iterator


_iterators = _Iterators()


def boundaries(text: str, unit: Unit, language: str = "en") -> list[int]:
    """Return where each unit of `text` ends, in rising order."""
    iterator = _iterators.get(unit, language)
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
