"""Makes texts equal that differ only in case, spaces, quotes or Unicode's normal form."""

import re
import unicodedata
from functools import lru_cache

from settext.preview.spoken import PICTURE

_ALIKE = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u201a\u201b\u2039\u203a\u02bc", "'"),
        **dict.fromkeys("“”„‟«»", '"'),
        "\u2010": "-",
        # Nobody types these: a soft hyphen, spaces of no width, marks of direction, a picture.
        **dict.fromkeys(f"\xad\u200b\u2060\ufeff\u200e\u200f{PICTURE}"),
    }
)
_SPACES = re.compile(r"\s+")


def folded(text: str) -> str:
    return _SPACES.sub(" ", _letters_folded(text))


def unfolded_range(text: str, start: int, end: int) -> tuple[int, int]:
    """Return where a stretch of `folded(text)` stands in `text`."""
    origins, is_after_space = [], False
    for offset, letter in enumerate(text):
        for part in _letter_folded(letter):
            if not (part.isspace() and is_after_space):
                origins.append(offset)
            is_after_space = part.isspace()
        if len(origins) >= end:
            break
    last = origins[end - 1] + 1
    while last < len(text) and unicodedata.combining(text[last]):
        last += 1
    return origins[start], last


def _letters_folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFKD", decomposed).translate(_ALIKE)


_letter_folded = lru_cache(maxsize=4096)(_letters_folded)
