"""Words such as `@VAR@`, which the game's events replace before the text is shown.

Those that the documentation names stand for small numbers, so each is measured as a number.
"""

import re
from collections.abc import Sequence

PLACEHOLDER = re.compile("@[A-Z][A-Z0-9]+@")
WORST_VALUE = "999"


def filled_in(text: str) -> str:
    return PLACEHOLDER.sub(WORST_VALUE, text) if "@" in text else text


def fitted(advances: Sequence[float], text: str, value_width: float) -> list[float]:
    """Return a text's advances, with the letters of each placeholder sharing its value's width."""
    result = list(advances)
    for found in PLACEHOLDER.finditer(text):
        start, end = found.span()
        if written := sum(advances[start:end]):
            result[start:end] = [each * value_width / written for each in advances[start:end]]
    return result
