"""Where words may be hyphenated, by dictionary."""

import re
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

from settext.markup.errors import UsageError
from settext.markup.frozen import how_to_get

_WORD = re.compile(r"(?<![\w\u00ad])[^\W\d_]{6,60}(?![\w\u00ad])")
"""A word with a soft hyphen has had its author's say."""


@lru_cache(maxsize=16)
def dictionary(language: str) -> Any:
    """Return the language's dictionary, or None if its words are not hyphenated."""
    if find_spec("pyphen") is None:
        raise UsageError(f"hyphenate needs settext[hyphenate]; {how_to_get('hyphenate', 'pyphen')}")
    import pyphen

    name = pyphen.language_fallback("en_US" if language == "en" else language)
    return pyphen.Pyphen(lang=name, left=2, right=3) if name else None


def hyphen_points(text: str, language: str) -> Iterator[int]:
    if (patterns := dictionary(language)) is None:
        return
    for word in _WORD.finditer(text):
        if len(word[0].lower()) == len(word[0]):
            # A point with `data` would change the spelling, as in Hungarian and old German.
            yield from (word.start() + at for at in patterns.positions(word[0]) if not at.data)
