"""Which letters must move as one, since their strokes join."""

import re
from collections.abc import Sequence
from itertools import groupby

from settext.layout.letters import Letter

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
