"""Where each character of a TOML string stands, past its quotes, escapes and folded lines."""

import re
from functools import lru_cache
from typing import NamedTuple

_LINE_END = re.compile(r"\r?\n")
IRREGULAR = re.compile(
    r"\r?\n|(?P<fold>\\[ \t]*\r?\n[ \t\r\n]*)|\\(?:x.{2}|u.{4}|U.{8}|.)",
)


class Stretch(NamedTuple):
    """From `offset` in the value up to the next stretch, each character takes one column."""

    offset: int
    lines_down: int
    """From the opening quote."""
    columns_in: int
    """From the opening quote on its own line, and from the margin on the others."""


@lru_cache(maxsize=64)
def stretches(quoted: str) -> list[Stretch]:
    """Map a valid string, given as its file spells it, from quote to quote."""
    quotes = 3 if quoted.startswith(('"""', "'''")) else 1
    # TOML drops a line end that follows the opening quotes.
    dropped = _LINE_END.match(quoted, quotes)
    position = dropped.end() if dropped else quotes
    offset, down, columns = (0, 1, 0) if dropped else (0, 0, quotes)
    found = [Stretch(offset, down, columns)]
    for match in (IRREGULAR if quoted[0] == '"' else _LINE_END).finditer(quoted, position):
        offset += match.start() - position + (match.lastgroup != "fold")
        if "\n" in match[0]:
            down += match[0].count("\n")
            columns = len(match[0].rpartition("\n")[2])
        else:
            columns += match.end() - position
        position = match.end()
        found.append(Stretch(offset, down, columns))
    return found
