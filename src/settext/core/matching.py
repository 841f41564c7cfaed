"""Says which text of an old version is which of a new one: the same, doubtful, or gone.

Catalogs, saves, drafts, `once` and `read` all outlive edits of the script, and all ask `match`.
A pair is the same only if no other reading of the edit is as simple. The evidence, strongest first:

1. A name that the author gave, such as a tag.
2. A text that stands once in each version. These are the anchors.
3. For a repeated text, its place among the anchors, if that leaves one reading.
4. For a reworded text, similar words in the same gap, or else the place alone.

Whatever is left, but has a candidate, is doubtful. The caller decides what doubt means.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

_SIMILAR = 0.5
_NEARLY_EQUAL = 0.75
_MARGIN = 0.15
"""How far the most similar text must be ahead of the next."""
_COMPARED = 8
"""How many texts a reworded one is compared with: by its place, and again by its rare words."""
_LARGEST_GAP = 400_000_000
"""Old times new repeated texts between two anchors. In a larger gap, all are doubtful."""

Pair = tuple[int, int]
Sides = Mapping[str, Counter[str]]
"""A script's effects, grouped by where they stand from a saved place, such as behind or ahead."""
_Gap = tuple[list[int], list[int]]


class MatchItem(NamedTuple):
    key: Hashable
    """The text, or a digest of it."""
    name: Hashable = None
    """Items of one name are the same, whatever they say. With two, only equal texts can be."""
    words: str | frozenset[Hashable] = ""
    """To know it by when it is reworded: its text, or the set of its parts. Empty if not kept."""
    kind: Hashable = None
    """Only items of one kind pair."""
    shape: Hashable = None
    """What rewording leaves alone, such as its commands."""


class Verdict(Enum):
    SAME = auto()
    """It may have been reworded, which its key shows."""
    DOUBTFUL = auto()
    GONE = auto()


class Match(NamedTuple):
    verdict: Verdict
    index: int | None = None  # type: ignore[assignment]
    """The likeliest place in the new version. Doubtful items may share one."""


class _Unknown:
    """Equals only itself."""


def unknown() -> MatchItem:
    """Return an item for text that was not kept, and may well be unchanged."""
    return MatchItem(_Unknown(), shape=_Unknown())


def match(old: Sequence[MatchItem], new: Sequence[MatchItem]) -> list[Match]:
    """Return what has become of each old item."""
    matcher = _Matcher(old, new)
    matcher.pair_equal()
    if len(matcher.same) < min(len(old), len(new)):
        matcher.pair_changed()
    found = [Match(Verdict.GONE)] * len(old)
    for verdict, pairs in ((Verdict.DOUBTFUL, matcher.doubtful), (Verdict.SAME, matcher.same)):
        for at, to in pairs.items():
            found[at] = Match(verdict, to)
    return found


def has_crossed(then: Sides, now: Sides) -> bool:
    """Say whether an effect has changed sides, so that it would run twice or never."""

    def only_in(one: Sides, other: Sides) -> set[str]:
        return {effect for side in one for effect in one[side] - other.get(side, Counter())}

    return not only_in(then, now).isdisjoint(only_in(now, then))


def in_order(pairs: Sequence[Pair]) -> list[Pair]:
    """Of sorted pairs, return the most whose second halves rise too."""
    lasts: list[int] = []
    lengths = []
    for _, to in pairs:
        length = bisect_left(lasts, to)
        lasts[length : length + 1] = [to]
        lengths.append(length)
    kept: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lasts) - len(kept) - 1:
            kept.append(pair)
    return kept[::-1]


class _Matcher:
    """`at` is an index of the old version throughout, and `to` one of the new."""

    def __init__(self, old: Sequence[MatchItem], new: Sequence[MatchItem]) -> None:
        self._old, self._new = old, new
        self._old_keys = [(item.kind, item.key) for item in old]
        self._new_keys = [(item.kind, item.key) for item in new]
        self.same: dict[int, int] = {}
        self.doubtful: dict[int, int] = {}

    def pair_equal(self) -> None:
        old_names, new_names = (
            [None if item.name is None else (item.kind, item.name) for item in side]
            for side in (self._old, self._new)
        )
        named = _unique_pairs(old_names, new_names)
        taken = set(named.values())
        unique = _unique_pairs(self._old_keys, self._new_keys).items()
        self.same = {at: to for at, to in unique if to not in taken} | named
        self._carry_repeats()
        self._pair_repeats()
        if not any(isinstance(item.key, _Unknown) for item in self._old):
            for at, _ in _replaced(self._with_ends(sorted(self.same.items()))):
                if at not in named:
                    del self.same[at]

    def _pair_repeats(self) -> None:
        for olds, news in self._gaps():
            found = _certain_pairs(
                [self._old_keys[at] for at in olds], [self._new_keys[to] for to in news]
            )
            self.same.update((olds[at], news[to]) for at, to in found)

    def _with_ends(self, pairs: list[Pair]) -> list[Pair]:
        return [(-1, -1), *pairs, (len(self._old), len(self._new))]

    def _free(self) -> _Gap:
        taken = {*self.same.values(), *self.doubtful.values()}
        olds = [at for at in range(len(self._old)) if not (at in self.same or at in self.doubtful)]
        return olds, [to for to in range(len(self._new)) if to not in taken]

    def _gaps(self) -> list[_Gap]:
        """Return what is unpaired between neighbouring pairs, in a moved block or in order."""
        pairs = sorted(self.same.items())
        ranks = {to: rank for rank, to in enumerate([-1, *sorted(self.same.values())])}
        ranks[len(self._new)] = len(ranks)
        neighbours = pairwise(self._with_ends(pairs))
        steps = [(one, other) for one, other in neighbours if ranks[other[1]] == ranks[one[1]] + 1]
        steps += pairwise(self._with_ends(in_order(pairs)))
        free_olds, free_news = map(set, self._free())
        gaps = []
        for first, last in steps:
            olds = [at for at in range(first[0] + 1, last[0]) if at in free_olds]
            news = [to for to in range(first[1] + 1, last[1]) if to in free_news]
            free_olds.difference_update(olds)
            free_news.difference_update(news)
            if olds and news:
                gaps.append((olds, news))
        return gaps

    def _carry_repeats(self) -> None:
        """A moved anchor takes the repeated texts beside it along, unless others claim them too."""
        pairs = sorted(self.same.items())
        moved, taken = set(pairs).difference(in_order(pairs)), set(self.same.values())
        claims: dict[Pair, set[Pair]] = defaultdict(set)  # Between (0, at) and (1, to).
        carried = set()
        for anchor in self._with_ends(pairs) if moved else ():
            for step in (1, -1):
                at, to = anchor[0] + step, anchor[1] + step
                while 0 <= at < len(self._old) and 0 <= to < len(self._new):
                    if at in self.same or to in taken or self._old_keys[at] != self._new_keys[to]:
                        break
                    claims[0, at].add((1, to))
                    claims[1, to].add((0, at))
                    if anchor in moved:
                        carried.add((0, at))
                    at, to = at + step, to + step
        # An item has a claim from each side at most, so rival claims form a chain. Only a chain
        # of an even number of items can be paired off in just one way.
        seen: set[Pair] = set()
        for end in [each for each, others in claims.items() if len(others) == 1]:
            chain, following = [], {end}
            while following := following - seen:
                chain.append(following.pop())
                seen.add(chain[-1])
                following = claims[chain[-1]]
            if len(chain) % 2 == 0 and not carried.isdisjoint(chain):
                for link in zip(chain[::2], chain[1::2], strict=True):
                    self.same[min(link)[1]] = max(link)[1]

    def pair_changed(self) -> None:
        self._note_twins()
        if self._twins:  # A reworded text can be the anchor that tells them apart.
            self._pair_similar(self._gaps(), is_in_place=True)
            self.doubtful.clear()
            self._pair_repeats()
            self._note_twins()
        for gap in self._gaps():
            self._doubt_equal(*gap)
        self._pair_similar(self._gaps(), is_in_place=True)
        self._doubt_equal(*self._free())
        self._pair_similar([self._free()], is_in_place=False)
        for olds, news in _by_kind(self._gaps(), self._old, self._new):
            for rank, at in enumerate(olds):
                to = news[min(rank, len(news) - 1)]
                if not self._are_named_apart(at, to):
                    is_alike = self._old[at].shape == self._new[to].shape
                    self._pair(at, to, is_alike and len(olds) == len(news))

    def _note_twins(self) -> None:
        """A text that is unpaired in both versions may have moved, so no other is surely it."""
        olds, news = self._free()
        self._twins = {self._old_keys[at] for at in olds} & {self._new_keys[to] for to in news}

    def _are_named_apart(self, at: int, to: int) -> bool:
        return self._old[at].name is not None and self._new[to].name is not None

    def _pair(self, at: int, to: int, is_clear: bool) -> None:
        has_twin = self._old_keys[at] in self._twins or self._new_keys[to] in self._twins
        is_same = is_clear and not has_twin and not self._are_named_apart(at, to)
        (self.same if is_same else self.doubtful)[at] = to

    def _doubt_equal(self, olds: list[int], news: list[int]) -> None:
        equal = defaultdict(list)
        for to in reversed(news):
            equal[self._new_keys[to]].append(to)
        for at in olds:
            if places := equal.get(self._old_keys[at]):
                self.doubtful[at] = places.pop() if len(places) > 1 else places[0]

    def _pair_similar(self, gaps: list[_Gap], *, is_in_place: bool) -> None:
        for olds, news in _by_kind(gaps, self._old, self._new):
            scores = _similarities([self._old[at] for at in olds], [self._new[to] for to in news])
            rivals: dict[Pair, list[float]] = defaultdict(list)
            for score, ours, theirs in scores:
                rivals[0, ours].append(score)
                rivals[1, theirs].append(score)
            # A changed text whose words were not kept may be more similar still.
            wordless = [self._old[at].key for at in olds if not self._old[at].words]
            is_known = all(isinstance(key, _Unknown) for key in wordless)
            is_even, taken = is_in_place and len(olds) == len(news), set()
            for score, ours, theirs in scores:
                at, to = olds[ours], news[theirs]
                if score < _SIMILAR or at in self.same or at in self.doubtful or to in taken:
                    continue
                taken.add(to)
                second = max([*rivals[0, ours][1:2], *rivals[1, theirs][1:2]], default=0)
                is_ahead = is_known and score - second >= _MARGIN
                is_clear = is_ahead and ((is_in_place and not wordless) or score >= _NEARLY_EQUAL)
                self._pair(at, to, is_clear or (is_even and ours == theirs))


def _unique_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    old_counts, new_counts = Counter(old), Counter(new)
    places = {key: to for to, key in enumerate(new) if key is not None and new_counts[key] == 1}
    return {at: places[key] for at, key in enumerate(old) if old_counts[key] == 1 and key in places}


def _flipped(pairs: Iterable[Pair]) -> list[Pair]:
    return sorted((to, at) for at, to in pairs)


def _replaced(pairs: list[Pair]) -> set[Pair]:
    """Return the pairs that moved alone, and in whose old place something new stands."""
    ranks = {to: rank for rank, (to, _) in enumerate(_flipped(pairs))}
    return {
        pair
        for before, pair, after in zip(pairs, pairs[1:], pairs[2:], strict=False)
        if ranks[after[1]] - ranks[before[1]] == 1 and after[1] - before[1] == after[0] - before[0]
    }


def _by_kind(
    gaps: list[_Gap], old: Sequence[MatchItem], new: Sequence[MatchItem]
) -> Iterator[_Gap]:
    for olds, news in gaps:
        kinds: dict[Hashable, _Gap] = defaultdict(lambda: ([], []))
        for at in olds:
            kinds[old[at].kind][0].append(at)
        for to in news:
            kinds[new[to].kind][1].append(to)
        yield from filter(all, kinds.values())


def _certain_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterable[Pair]:
    """Pair the equal texts on which all the simplest readings of an edit agree."""
    if len(old) == len(new):
        changed = [at for at in range(len(old)) if old[at] != new[at]]
        gone, come = {old[at] for at in changed}, {new[at] for at in changed}
        if len(changed) < 2 or gone.isdisjoint(new) or come.isdisjoint(old):
            return [(at, at) for at in range(len(old)) if old[at] == new[at]]
    if len(old) * len(new) > _LARGEST_GAP:
        return ()
    # Every longest common subsequence lies between these two.
    return set(_common_subsequence(old, new)).intersection(_flipped(_common_subsequence(new, old)))


def _common_subsequence(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Pair]:
    """Yield a longest one, as early in `new` as it can be. A row of the table is one integer."""
    places: dict[Hashable, int] = dict.fromkeys(old, 0)
    for to, key in enumerate(new):
        if key in places:
            places[key] |= 1 << to
    # A bit is 0 where one more item of `new` makes the subsequence longer.
    rows = [full := (1 << len(new)) - 1]
    for key in old:
        found = rows[-1] & places[key]
        rows.append((rows[-1] + found | rows[-1] - found) & full)
    at, to = len(old) - 1, len(new) - 1
    while at >= 0 and to >= 0:
        if rows[at + 1] >> to & 1:
            to -= 1
        elif old[at] == new[to]:
            yield at, to
            at, to = at - 1, to - 1
        else:
            at -= 1


def _similarities(
    old: Sequence[MatchItem], new: Sequence[MatchItem]
) -> list[tuple[float, int, int]]:
    """Return the share of their parts that likely pairs have in common, the highest first."""
    if not any(item.words for item in old):
        return []
    parts = [_parts(item) for item in new]
    having = defaultdict(list)
    for to, each in enumerate(parts):
        for part in each:
            having[part].append(to)
    scores = []
    for at, own in enumerate(map(_parts, old)):
        holders = (having.get(part, ()) for part in own)
        shared = Counter(to for each in holders if len(each) <= _COMPARED for to in each)
        start = max(at * len(new) // len(old) - _COMPARED // 2, 0)
        near = range(len(new))[start : start + _COMPARED]
        for to in {*near, *sorted(shared, key=lambda to: (-shared[to], to))[:_COMPARED]}:
            if score := _share(own, parts[to]):
                scores.append((score, at, to))
    return sorted(scores, key=lambda it: (-it[0], abs(it[1] - it[2]), it[1], it[2]))


def likeness(one: str, other: str) -> float:
    """Return how similar two texts are, up to 1. It is 0 if neither passes for a rewording."""
    score = _share(*(_parts(MatchItem(it, words=it)) for it in (one, other)))
    return score if score >= _SIMILAR else 0


def _share(one: frozenset[Hashable], other: frozenset[Hashable]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _parts(item: MatchItem) -> frozenset[Hashable]:
    """Every three letters in a row, which works where words have no spaces too."""
    if not isinstance(item.words, str):
        return item.words
    text = f"  {item.words.lower()} " if item.words else ""
    return frozenset(text[at : at + 3] for at in range(len(text) - 2))
