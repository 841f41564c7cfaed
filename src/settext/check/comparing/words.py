"""Small judgements about words, which hold for files and catalogues alike."""

import re
from itertools import zip_longest

from settext.core.errors import excerpt

_NO_WORDS = re.compile(r"\|[^|]*\||\s")


def bare_words(text: str) -> str:
    """Return a text without its commands and spaces."""
    return _NO_WORDS.sub("", text)


def needs_translating(text: str) -> bool:
    """Dots, numbers and single letters read the same in most languages."""
    return sum(map(str.isalpha, bare_words(text))) > 1


def from_difference(ours: str, theirs: str) -> tuple[str, str]:
    """Shorten two texts for a message. Long ones are shown from where they differ."""
    alike = next((at for at, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b), 0)
    if max(len(ours), len(theirs)) > 60 and (start := alike - 20) > 15:
        ours, theirs = (f"{each[:12]}...{each[start:]}" for each in (ours, theirs))
    return excerpt(ours), excerpt(theirs)
