"""Pairs a translation's texts with its source's, though some were lost, added, cut or joined.

The words cannot be compared, so texts go by their marks, length and punctuation, much as in Gale
and Church's alignment of sentences. A cost says how unlikely something is, roughly as a logarithm,
and the cheapest alignment wins. A pair is doubtful if another alignment, nearly as cheap, lacks it,
or if it stands among pairs that fit badly, as where texts have changed places.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from math import inf, log, log1p
from typing import NamedTuple
from unicodedata import normalize

from settext.core.matching import Pair, Verdict, in_order

_LOST = (1, 0)
_STEPS = {(1, 1): 0.0, _LOST: 6.0, (0, 1): 6.5, (1, 2): 6.0, (1, 3): 10.0, (2, 1): 6.5}
"""How many texts of the source may become how many of the translation, and at what cost."""
_LOST_TOO = 4.0
"""How much cheaper it is to lose the text after a lost one."""
_MOST_UNLIKE = 8.0
"""So low that a damaged text is never taken for a lost one and an added one."""
_MARGIN = 6.5
_RUN, _BAD_FIT = 6, 12.0
"""If so many pairs in a row cost so much, they are doubtful, and as many on either side."""
_SWAP = 3.0
"""Two neighbours are doubtful if they would be so much cheaper the other way round."""
_SLACK = 2
"""How far the search strays from the ways between two anchors."""
_LARGEST_GAP = 20_000
"""Texts times surplus between two anchors. A larger gap pairs in order, and is doubtful."""

_Ways = dict[tuple[int, int, bool], dict[Pair, float]]
"""For how far each side has come, and whether by a loss: the cost of finishing by each step."""


class Piece(NamedTuple):
    words: str
    marks: frozenset[str] = frozenset()
    """What translating leaves alone, such as commands."""


class Link(NamedTuple):
    """The indexes of texts that belong together. One side may have none."""

    source: range
    translated: range
    verdict: Verdict = Verdict.SAME


def align(
    source: Sequence[str], translated: Sequence[str], read: Callable[[str], Piece] = Piece
) -> list[Link]:
    """Return links for all texts of both sides, in order."""
    read, rivals = cache(read), set[Link]()
    pieces = [*map(read, source)], [*map(read, translated)]
    distance = partial(_distance, _growth(*pieces), _punctuation(*pieces))
    corners = _anchors(*pieces)
    for (i, j), (k, m) in pairwise(corners.copy()):
        shorter, longer = sorted((k - i, m - j))
        if shorter * (longer - shorter - _SLACK) > _LARGEST_GAP:
            corners.append((i + shorter, j + shorter))
            rivals.add(Link(range(i, k), range(j, m)))

    def cost(i: int, j: int, a: int, b: int) -> float:
        if a == b:
            return distance(pieces[0][i], pieces[1][j])
        ours, theirs = source[i : i + a], translated[j : j + b]
        # An empty text is no part of its neighbour, and an accident seldom cuts at a full stop.
        if not all(each.strip() for each in (ours[0], ours[-1], theirs[0], theirs[-1])):
            return inf
        stops = sum(bool(_ending(each.words[-1:])) for each in pieces[1][j : j + b - 1])
        return distance(read("".join(ours)), read("".join(theirs))) + 2.0 * stops

    links, near = _cheapest(_ways(sorted(corners), cost))
    rivals |= near - {*links}
    paired = [each for each in links if each.source and any(translated[j] for j in each.translated)]
    fits = [cost(a.start, b.start, len(a), len(b)) for a, b, _ in paired]
    for at, (one, other) in enumerate(pairwise(paired)):
        if sum(fits[at : at + _RUN]) > _BAD_FIT:
            rivals.update(paired[max(at - _RUN, 0) : at + 2 * _RUN])
        crossed = ((one, other), (other, one))
        swapped = sum(cost(a.source[0], b.translated[0], 1, 1) for a, b in crossed)
        if swapped + _SWAP < fits[at] + fits[at + 1]:
            rivals.update((one, other))
    if any(source[each.source[0]].strip() for each in links if not each.translated):
        rivals.update(each for each in links if not each.source)  # It may be the lost one.
    ours = {at for each in rivals for at in each.source}
    theirs = {at for each in rivals for at in each.translated}
    return [
        Link(a, b) if ours.isdisjoint(a) and theirs.isdisjoint(b) else Link(a, b, Verdict.DOUBTFUL)
        for a, b, _ in links
    ]


def _anchors(source: list[Piece], translated: list[Piece]) -> list[Pair]:
    """Return both ends, and between them the texts that alone have some mark or words."""

    def unique(pieces: list[Piece]) -> dict[str, int]:
        keys = [(key, at) for at, each in enumerate(pieces) for key in (each.words, *each.marks)]
        counts = Counter(key for key, _ in keys)
        return {key: at for key, at in keys if counts[key] == 1}

    theirs = unique(translated)
    found = {at: theirs[key] for key, at in sorted(unique(source).items()) if key in theirs}
    pairs = [(0, 0), *in_order(sorted(found.items())), (len(source), len(translated))]
    # One that is out of step with both its neighbours may be chance.
    steps = [(a, b) for a, b in pairwise(pairs) if abs(a[0] - a[1] - b[0] + b[1]) <= _SLACK]
    return [pairs[0], *sorted({each for step in steps for each in step}), pairs[-1]]


def _places(corners: list[Pair]) -> Iterator[Pair]:
    """Yield how far both sides may have come, wherever between two corners the surplus is."""
    for (i, j), (k, m) in pairwise(corners):
        for at in range(i, k + 1):
            low, high = sorted((min(j + at - i, m), max(m + at - k, j)))
            last = min(high + _SLACK, corners[-1][1])
            yield from ((at, to) for to in range(max(low - _SLACK, 0), last + 1))


def _ways(corners: list[Pair], cost: Callable[[int, int, int, int], float]) -> _Ways:
    ways: _Ways = {}
    least = {(*corners[-1], False): 0.0, (*corners[-1], True): 0.0}
    for i, j in sorted({*_places(corners)}, reverse=True)[1:]:
        best, totals = inf, {}
        for step, total in _STEPS.items():
            total += least.get((i + step[0], j + step[1], step == _LOST), inf)
            if all(step) and total < best + _MARGIN:
                total += cost(i, j, *step)
            totals[step], best = total, min(best, total)
        ways[i, j, False], least[i, j, False] = totals, best
        ways[i, j, True] = {**totals, _LOST: totals[_LOST] - _LOST_TOO}
        least[i, j, True] = min(best, totals[_LOST] - _LOST_TOO)
    return ways


def _cheapest(ways: _Ways) -> tuple[list[Link], set[Link]]:
    """Return the links of the cheapest way, and of all that are nearly as cheap."""
    links, near = [], set[Link]()
    place, excesses = (0, 0, False), {(0, 0, False): 0.0}
    for start in filter(excesses.__contains__, reversed(ways)):
        (i, j, _), totals = start, ways[start]
        best = min(totals, key=totals.__getitem__)
        for (a, b), total in totals.items():
            if (excess := excesses[start] + total - totals[best]) < _MARGIN:
                link, to = Link(range(i, i + a), range(j, j + b)), (i + a, j + b, (a, b) == _LOST)
                excesses[to] = min(excess, excesses.get(to, inf))
                near.add(link)
                if (start, (a, b)) == (place, best):
                    links.append(link)
                    place = to
    return links, near


def _growth(source: list[Piece], translated: list[Piece]) -> float:
    """Return how much longer the translation's language runs. A few texts say little of that."""
    sides = [[each.words for each in side if each.words] for side in (source, translated)]
    copies = {*sides[0]} & {*sides[1]}
    ours, theirs = ([len(words) for words in side if words not in copies] for side in sides)
    if not (ours and theirs):
        return 1.0
    ratio = sum(theirs) / sum(ours) / min(len(theirs) / len(ours), 1)
    return float(ratio ** (len(ours) / (len(ours) + 2)))


def _punctuation(source: list[Piece], translated: list[Piece]) -> float:
    """Return how far to trust endings, from 0 to 1. Some languages do without full stops."""
    ours, theirs = (
        (sum(bool(_ending(each.words[-1:])) for each in side) + 1) / (len(side) + 1)
        for side in (source, translated)
    )
    return min(ours, theirs) / max(ours, theirs)


@cache
def _ending(letter: str) -> str:
    plain = normalize("NFKC", letter).replace("\u3002", ".")[-1:]
    return plain if plain in ".!?" else ""


def _distance(growth: float, punctuation: float, source: Piece, translated: Piece) -> float:
    (ours, our_marks), (theirs, their_marks) = source, translated
    if not (theirs or their_marks):
        return 3.0 * bool(ours or our_marks)  # It may be waiting to be translated.
    cost = 0.0 if ours or our_marks else _MOST_UNLIKE
    if our_marks != their_marks:
        cost += 1.5 + 7 * len(our_marks ^ their_marks) / (len(our_marks | their_marks) + 0.5)
    if ours != theirs:
        stretch = log((len(theirs) / growth + 8) / (len(ours) + 8))
        cost += 2.5 * log1p((stretch / 0.4) ** 2)
        cost += 1.5 * punctuation * (_ending(ours[-1:]) != _ending(theirs[-1:]))
        cost += 1.5 * (ours[:1].islower() != theirs[:1].islower())
    return min(cost, _MOST_UNLIKE)
