"""A made-up language, for trying a translation without a translator."""

import re

_KEPT = re.compile(r"(\|[^|]*\||@[A-Z0-9]+@)")
_ACCENTS = str.maketrans("aeiou", "áéíóú")


def pseudo(text):
    """Accent the vowels and lengthen the longer words. Commands and placeholders stay."""
    parts = _KEPT.split(text)
    parts[::2] = [re.sub(r"[A-Za-z]{4,}", r"\g<0>en", it).translate(_ACCENTS) for it in parts[::2]]
    return "".join(parts)
