"""Finds which lines of a translated file belong to which of the source, though some have shifted.

The words cannot be compared, so lines are matched by shape: commands, length and punctuation.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

_GAP = 2.5
_STEPS = {
    (1, 1): 0.0,
    (1, 0): _GAP,
    (0, 1): _GAP,
    (2, 1): _GAP + 0.05,
    (3, 1): _GAP * 1.5,
    (1, 2): _GAP + 0.3,
}
"""How many lines of the translation may stand for how many of the source, and at what cost."""
_SLACK = 3
"""How much further lines may have shifted than the difference in their numbers shows."""
_MOST_CELLS = 300_000
"""Past this much work, lines pair by position."""
_FREE = re.compile(r"(next|blank|break)$|\w*line|\w*size|color|wavy|shaky|rainbow|f?wait")
_WORDING = re.compile(r",@.*")


class Pair(NamedTuple):
    """The positions of lines that belong together. One side may have none."""

    ours: range
    theirs: range


class _Shape(NamedTuple):
    commands: frozenset[str]
    words: str
    is_empty: bool
    has_stray_bar: bool
    fields: int
    ending: str
    """The closing punctuation, if any."""

    @classmethod
    def of(cls, line: str) -> "_Shape":
        pieces = line.split("|")
        commands = (_WORDING.sub("", each).replace(" ", "").lower() for each in pieces[1::2])
        words = "".join(pieces[::2]).strip()
        last = unicodedata.normalize("NFKC", words[-1:]).replace("\u3002", ".")[-1:]
        return cls(
            frozenset(each for each in commands if not _FREE.match(each)),
            words,
            not line.strip(),
            len(pieces) % 2 == 0,
            words.count("@"),
            last if last in ".!?" else "",
        )


def pair_lines(ours: Sequence[str], theirs: Sequence[str]) -> list[Pair]:
    """Return the cheapest pairing, in order. Empty lines at a file's end are in no pair."""
    ours, theirs = _trimmed(ours), _trimmed(theirs)
    shape = cache(_Shape.of)
    unlike = sum(
        shape(a).commands != shape(b).commands or shape(a).is_empty != shape(b).is_empty
        for a, b in zip(ours, theirs, strict=False)
        if a != b
    )
    surplus = len(ours) - len(theirs)
    cells = min(len(ours), len(theirs)) * (abs(surplus) + 2 * _SLACK)
    if (not surplus and unlike < 2) or not 0 < cells <= _MOST_CELLS:
        return by_position(len(ours), len(theirs))

    means = [sum(len(shape(it).words) + 1 for it in side) / len(side) for side in (ours, theirs)]
    # A few lines say little about how much longer the language runs.
    ratio = (means[0] / means[1]) ** (len(theirs) / (len(theirs) + 5))
    best: dict[tuple[int, int], tuple[float, int, int]] = {(0, 0): (0.0, 0, 0)}
    for i in range(len(ours) + 1):
        low, high = i - max(surplus, 0) - _SLACK, i - min(surplus, 0) + _SLACK
        for j in range(max(low, 0), min(high, len(theirs)) + 1):
            for (a, b), cost in _STEPS.items():
                if (before := best.get((i - a, j - b))) is None:
                    continue
                if not a and i == len(ours) and surplus < -1:
                    cost /= 2  # A file that was cut short is one slip, not many.
                if a + b > 2 and not (_has_ends(ours[i - a : i]) and _has_ends(theirs[j - b : j])):
                    continue
                total, least = before[0] + cost, best.get((i, j), (math.inf,))[0]
                if a and b and total < least:
                    mine, wanted = "".join(ours[i - a : i]), "".join(theirs[j - b : j])
                    total += _distance(shape(mine), shape(wanted), ratio)
                    # Sentences seldom end where a line was cut or joined by accident.
                    parts = [*ours[i - a : i - 1], *theirs[j - b : j - 1]]
                    total += 0.4 * sum(bool(shape(each).ending) for each in parts)
                if total < least:
                    best[i, j] = total, a, b
    pairs, i, j = [], len(ours), len(theirs)
    while i or j:
        _, a, b = best[i, j]
        pairs.append(Pair(range(i - a, i), range(j - b, j)))
        i, j = i - a, j - b
    return pairs[::-1]


def by_position(ours: int, theirs: int) -> list[Pair]:
    return [
        Pair(range(min(at, ours), min(at + 1, ours)), range(min(at, theirs), min(at + 1, theirs)))
        for at in range(max(ours, theirs))
    ]


def _has_ends(lines: Sequence[str]) -> bool:
    """An empty line beside another is one too many or too few, and no part of it."""
    return bool(lines[0].strip() and lines[-1].strip())


def _trimmed(lines: Sequence[str]) -> Sequence[str]:
    return lines[: max((at for at, line in enumerate(lines, 1) if line.strip()), default=0)]


def _distance(ours: _Shape, theirs: _Shape, ratio: float) -> float:
    if ours == theirs:
        return 0.0
    if ours.is_empty != theirs.is_empty:
        return 4.0
    differing = len(ours.commands ^ theirs.commands)
    lengths = (len(ours.words) + 8) / (len(theirs.words) * ratio + 8)
    return (
        3 * differing / (len(ours.commands | theirs.commands) + 0.5)
        + min(1.5 * abs(math.log(lengths)), 1.5)
        + 0.6 * (ours.ending != theirs.ending)
        + 0.6 * (ours.words[:1].islower() != theirs.words[:1].islower())
        + 1.0 * (ours.has_stray_bar != theirs.has_stray_bar)
        + 1.0 * (ours.fields != theirs.fields)
    )
