"""Which way a passage reads."""

import re
import unicodedata

from settext.layout.box import Direction
from settext.layout.passage import Passage

RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)

_RTL_LANGUAGE = re.compile(
    r"(?!.*-(latn|cyrl|deva))(ar|arc|ckb|dv|fa|he|iw|ks|nqo|ps|sd|syr|ug|ur|yi)\b|.*-(arab|hebr)\b"
)


def direction_of(passage: Passage, language: str) -> Direction:
    """Its language's, unless all of its own words, without inserted values, go the other way."""
    is_rtl = language != "en" and _RTL_LANGUAGE.match(language)
    if not is_rtl and (passage.content.isascii() or not RIGHT_TO_LEFT.search(passage.content)):
        return "ltr"
    own = directions_in("".join([run.text for run in passage.runs if not run.span.pinned]))
    return min(own) if len(own) == 1 else "rtl" if is_rtl else "ltr"


def directions_in(text: str) -> set[Direction]:
    classes = set(map(unicodedata.bidirectional, set(text)))
    return {"ltr" if each == "L" else "rtl" for each in classes & {"L", "R", "AL"}}
