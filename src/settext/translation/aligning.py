"""Pairs a source's lines or boxes with a translation's, of which there may be more or fewer."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

_WIDEST_SEARCH = 60
"""Where the counts differ by more, pieces are paired in order. It keeps the cost linear."""
_SLACK = 3
_MOST_JOINED = 3
_OTHER_LOGIC, _UNPAIRED, _JOINED = 3.0, 2.5, 1.0


class Piece(NamedTuple):
    text: str
    logic: tuple[str, ...] = ()
    """What a translator must not change."""


class Link(NamedTuple):
    source: int | None
    translated: range
    is_certain: bool = False


def links(source: Sequence[Piece], translated: Sequence[Piece]) -> Iterator[Link]:
    """Yield links for every piece of both sides. Only those in step with anchors are certain."""
    anchors = [(-1, -1), *_anchors(source, translated), (len(source), len(translated))]
    # A stray line end may have cut an anchor in two, so those beside an uneven gap are in doubt.
    doubted = {
        each
        for one, other in pairwise(anchors)
        if other[0] - one[0] != other[1] - one[1]
        for each in (one, other)
    }
    kept = [anchors[0], *(each for each in anchors[1:-1] if each not in doubted), anchors[-1]]
    for (left, right), (left_end, right_end) in pairwise(kept):
        if left >= 0:
            yield Link(left, range(right, right + 1), True)
        ours, theirs = source[left + 1 : left_end], translated[right + 1 : right_end]
        is_even = len(ours) == len(theirs)
        found = likeliest_links(ours, theirs)
        strays = [at for at, link in enumerate(found) if len(link.translated) != 1]
        is_in_step = is_even and not strays
        for at, span, _ in found:
            moved = range(span.start + right + 1, span.stop + right + 1)
            yield Link(None if at is None else at + left + 1, moved, is_in_step)


def _anchors(source: Sequence[Piece], translated: Sequence[Piece]) -> list[tuple[int, int]]:
    """Return the longest chain, in order on both sides, of pieces that have one match only."""

    def unique(pieces: Sequence[Piece]) -> dict[Hashable, int]:
        keys = [(key, at) for at, piece in enumerate(pieces) for key in piece if key]
        counts = Counter(key for key, _ in keys)
        return {key: at for key, at in keys if counts[key] == 1}

    theirs = unique(translated)
    matches = {at: theirs[key] for key, at in unique(source).items() if key in theirs}
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for at in sorted(matches):
        length = bisect_left(ends, matches[at], key=matches.__getitem__)
        before[at] = ends[length - 1] if length else None
        ends[length : length + 1] = [at]
    chain, last = [], ends[-1] if ends else None
    while last is not None:
        chain.append((last, matches[last]))
        last = before[last]
    return chain[::-1]


def likeliest_links(source: Sequence[Piece], translated: Sequence[Piece]) -> list[Link]:
    """Pair pieces by their logic and their lengths. A source's piece may get several, or none."""
    surplus = len(translated) - len(source)
    unlike = sum(a.logic != b.logic for a, b in zip(source, translated, strict=False))
    if abs(surplus) > _WIDEST_SEARCH or (not surplus and unlike < 2):
        paired = [Link(at, range(at, min(at + 1, len(translated)))) for at in range(len(source))]
        return paired + [
            Link(None, range(at, at + 1)) for at in range(len(source), len(translated))
        ]

    growth = _length(translated) / _length(source)
    best: dict[tuple[int, int], tuple[float, int, int]] = {(0, 0): (0.0, 0, 0)}
    for left in range(len(source) + 1):
        lowest, highest = left + min(surplus, 0) - _SLACK, left + max(surplus, 0) + _SLACK
        for right in range(max(lowest, 0), min(highest, len(translated)) + 1):
            steps = [(0, 1), *((1, count) for count in range(_MOST_JOINED + 1))]
            options = [
                (
                    best[left - ours, right - theirs][0]
                    + _cost(source[left - ours : left], translated[right - theirs : right], growth),
                    ours,
                    theirs,
                )
                for ours, theirs in steps
                if (left - ours, right - theirs) in best
            ]
            if options:
                best[left, right] = min(options)
    found, left, right = [], len(source), len(translated)
    while left or right:
        _, ours, theirs = best[left, right]
        found.append(Link(left - 1 if ours else None, range(right - theirs, right)))
        left, right = left - ours, right - theirs
    return found[::-1]


def _length(pieces: Sequence[Piece]) -> int:
    return 3 + sum(len(piece.text) for piece in pieces)


def _cost(source: Sequence[Piece], translated: Sequence[Piece], growth: float) -> float:
    if not source or not translated:
        return _UNPAIRED if any(piece.text for piece in (*source, *translated)) else _JOINED / 2
    if len(translated) == 1 and not translated[0].text.strip():
        return 0.0  # Not translated yet.
    logic = tuple(each for piece in translated for each in piece.logic)
    return (
        _OTHER_LOGIC * (logic != source[0].logic)
        + _JOINED * (len(translated) - 1)
        + 2 * abs(log(_length(translated) / _length(source) / growth))
    )
