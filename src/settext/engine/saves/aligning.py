"""Finds a place in a line again after the line was edited, by matching its boxes and tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from enum import Enum, auto
from itertools import accumulate

from settext.commands.binding import Binder
from settext.core.matching import Item, Verdict, match
from settext.engine.saves.links import item_of
from settext.script.outline import masked

_TOKEN = re.compile(r"\|[^|]*\|?|[^|]+")
_WORD = re.compile(r"\|[^|]*\|?| ?[^|\s]+|\s")

Parts = list[tuple[str, Item]]


class Standing(Enum):
    """What the dialogue was doing at a place."""

    READING = auto()
    """Typing what follows."""
    STOPPED = auto()
    """Waiting at the command before it."""
    BOX_OVER = auto()
    """Waiting at `next` or at the end of the line, either of which can become the other."""


def align(old: str, new: str, offset: int, standing: Standing, binder: Binder) -> int | None:
    """Return the offset in today's line for one in the saved line, or None if it is uncertain."""
    starts, boxes = _matched(old, new, _boxes, binder)
    if standing is Standing.BOX_OVER:
        at = bisect_left(starts, offset, lo=1) - 1
        # If the box that was read is gone, play can still go on with the one after it.
        return boxes[at][1] if at in boxes else boxes.get(at + 1, (0, 0))[0] or None
    at = bisect_right(starts, offset, hi=len(starts) - 1) - 1
    if standing is Standing.READING and at in boxes:
        start, end = boxes[at]
        if offset == starts[at]:
            return start
        edges, words = _matched(old[starts[at] : starts[at + 1]], new[start:end], _words, binder)
        after = bisect_right(edges, offset - starts[at]) - 1
        # The place is after a command. If that is gone, the word on either side of it tells.
        for word, edge in ((after - 1, 1), (after, 0), (after - 2, 1)):
            if word in words:
                return start + words[word][edge]
    edges, tokens = _matched(old, new, _tokens, binder)
    command = tokens.get(bisect_right(edges, offset) - 2) if offset else (0, 0)
    return command[1] if command else None


def _matched(
    old: str, new: str, split: Callable[[str, Binder], Parts], binder: Binder
) -> tuple[list[int], dict[int, tuple[int, int]]]:
    """Return the edges of the old parts, and where those that are certain start and end today."""
    sides = split(old, binder), split(new, binder)
    then, now = (list(accumulate([len(text) for text, _ in it], initial=0)) for it in sides)
    matches = match(*([item for _, item in it] for it in sides))
    same = {at: it.index for at, it in enumerate(matches) if it.verdict is Verdict.SAME}
    return then, {at: (now[to], now[to + 1]) for at, to in same.items() if to is not None}


def name_of(markup: str) -> str | None:
    return markup.strip("|").split(",")[0].strip().lower() if markup.startswith("|") else None


def _boxes(line: str, binder: Binder) -> Parts:
    boxes, said = [], ""
    for token in _TOKEN.findall(line):
        if name_of(token) == "next":
            boxes.append((said + token, item_of(said, binder)))
        said = "" if name_of(token) == "next" else said + token
    return [*boxes, (said, item_of(said, binder))]


def _tokens(text: str, binder: Binder, pattern: re.Pattern[str] = _TOKEN) -> Parts:
    parts = [(each, masked(each, binder)) for each in pattern.findall(text)]
    return [(each, Item(words, words=words, kind=name_of(each))) for each, words in parts]


def _words(text: str, binder: Binder) -> Parts:
    return _tokens(text, binder, _WORD)
