"""Finds a text again in a later version of its file, and says whether that is certain."""

import hashlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain, groupby, islice, pairwise, takewhile
from typing import NamedTuple

_DEEPEST = 8
_LEAST_LIKENESS = 0.6
_MOST_COMPARED = 50
_LETTERS_COMPARED = 500

Outline = tuple[str, ...]
"""What is kept of a version: a mark for each line, or for each id where ids are names."""

_Pair = tuple[int, int]


class Found(NamedTuple):
    id: str
    is_certain: bool


def mark(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


_EMPTY = mark("")


def outline_of(texts: Mapping[str, str], positional: bool) -> Outline:
    return tuple(map(mark, texts.values() if positional else texts))


def follow_line(
    old: Outline, index: int, text: str, new: Outline, texts: Mapping[str, str]
) -> Found | None:
    """Return where a line is now. It may have been reworded."""
    aligned = _aligned(old, new)
    if index in aligned.certain:
        return Found(str(aligned.certain[index]), True)
    if index in aligned.likely:
        return Found(str(aligned.likely[index]), False)
    return _most_alike(text, map(str, aligned.candidates.get(index, ())), texts)


def follow_name(old: Outline, id: str, text: str, texts: Mapping[str, str]) -> Found | None:
    """Return what a named text is called now."""
    if texts.get(id) == text:
        return Found(id, True)
    # The nodes of a group are numbered in their order, so one may have taken another's id.
    group, known = id.partition(" (")[0], set(old)
    equal = [each for each, other in texts.items() if other == text]
    if moved := [each for each in equal if each.partition(" (")[0] == group]:
        return Found(moved[0], len(moved) == 1)
    if id in texts:
        return Found(id, True)
    if not text.strip():
        return None
    if renamed := [each for each in equal if mark(each) not in known]:
        # If more ids went than came, the new one may be that of another with the same text.
        return Found(renamed[0], len(renamed) == 1 and len(known) <= len(texts))
    return _most_alike(text, (each for each in texts if mark(each) not in known), texts)


def find_unfollowed(id: str, text: str, texts: Mapping[str, str], positional: bool) -> Found | None:
    """Return where a text is, when no earlier version of the file is known."""
    if id in texts and not positional:
        return Found(id, True)
    equal = [each for each, other in texts.items() if other == text]
    if len(equal) == 1 and (text.strip() or equal == [id]):
        return Found(equal[0], positional)
    return Found(id, False) if id in texts else None


def _most_alike(text: str, ids: Iterable[str], texts: Mapping[str, str]) -> Found | None:
    def likeness(id: str) -> float:
        pair = text[:_LETTERS_COMPARED], texts[id][:_LETTERS_COMPARED]
        return SequenceMatcher(None, *pair, autojunk=False).ratio()

    best = max(islice(ids, _MOST_COMPARED), key=likeness, default=None)
    return Found(best, False) if best is not None and likeness(best) >= _LEAST_LIKENESS else None


class _Alignment:
    """Lines that are unique in both versions are landmarks, and the rest go by the nearest."""

    def __init__(self, old: Outline, new: Outline) -> None:
        self._old, self._new = old, new
        self.certain: dict[int, int] = {}
        self.likely: dict[int, int] = {}
        self.candidates: dict[int, list[int]] = {}
        """For a line whose text is gone, the new lines around its place."""
        olds, news = range(len(old)), range(len(new))
        unique = [pair for pair in self._unique(olds, news) if old[pair[0]] != _EMPTY]
        landmarks = _in_order(unique)
        moved = self._with_lines_between(sorted(set(unique) - set(landmarks)), landmarks)
        self.certain |= landmarks
        arrived = set(moved.values())
        for before, after in _between(landmarks, olds, news):
            stayed = [at for at in before if at not in moved]
            rest = [at for at in after if at not in arrived]
            self._match(stayed, rest, 0)
            # With something new in its place, a line may have been copied and then reworded.
            is_replaced = len(rest) > len(stayed)
            left = {at: moved[at] for at in before if at in moved}
            (self.likely if is_replaced else self.certain).update(left)
        taken = {*self.certain.values(), *self.likely.values()}
        strays = {new[at]: at for at in news if at not in taken and new[at] != _EMPTY}
        self.likely |= {at: strays[old[at]] for at in self.candidates if old[at] in strays}

    def _unique(self, olds: Sequence[int], news: Sequence[int]) -> list[_Pair]:
        old, new = self._old, self._new
        before, after = Counter(old[at] for at in olds), Counter(new[at] for at in news)
        places = {new[at]: at for at in news}
        return [(at, places[old[at]]) for at in olds if before[old[at]] == after[old[at]] == 1]

    def _with_lines_between(self, moved: list[_Pair], landmarks: list[_Pair]) -> dict[int, int]:
        """A block that moved takes the repeated lines inside it along."""
        found, is_moved = dict(moved), set(moved)
        for first, last in pairwise(sorted([*moved, *landmarks])):
            olds, news = range(first[0], last[0]), range(first[1], last[1])
            is_block = {first, last} <= is_moved and len(olds) == len(news)
            if is_block and self._old[first[0] : last[0]] == self._new[first[1] : last[1]]:
                found.update(zip(olds, news, strict=True))
        return found

    def _match(self, olds: Sequence[int], news: Sequence[int], depth: int) -> None:
        old, new = [self._old[at] for at in olds], [self._new[at] for at in news]
        known = set(old)
        is_in_place = len(old) == len(new) and all(
            was == now or now not in known for was, now in zip(old, new, strict=True)
        )
        if is_in_place:
            self.certain.update(zip(olds, news, strict=True))
            return
        unique = self._unique(olds, news)
        if len(landmarks := _in_order(unique)) < len(unique):
            landmarks = []  # Which of them moved is anybody's guess.
        if depth < _DEEPEST and (landmarks := landmarks or _common_ends(olds, old, news, new)):
            self.certain.update(landmarks)
            for before, after in _between(landmarks, olds, news):
                self._match(before, after, depth + 1)
            return
        equal = defaultdict(list)
        for at in reversed(news):
            equal[self._new[at]].append(at)
        fresh = [at for at in news if self._new[at] not in known]
        for at, text in zip(olds, old, strict=True):
            if places := equal[text]:
                self.likely[at] = places.pop() if len(places) > 1 else places[0]
            else:
                self.candidates[at] = fresh


_aligned = lru_cache(maxsize=16)(_Alignment)


def _in_order(pairs: list[_Pair]) -> list[_Pair]:
    """Return the most pairs that are in the same order in both versions."""
    tails: list[_Pair] = []
    before: dict[_Pair, _Pair | None] = {}
    for pair in pairs:
        length = bisect_left(tails, pair[1], key=lambda it: it[1])
        before[pair] = tails[length - 1] if length else None
        tails[length : length + 1] = [pair]
    longest = tails[-1:]
    while longest and (earlier := before[longest[-1]]):
        longest.append(earlier)
    return longest[::-1]


def _between(
    landmarks: list[_Pair], olds: Sequence[int], news: Sequence[int]
) -> Iterable[tuple[Sequence[int], Sequence[int]]]:
    old_start = new_start = 0
    for old, new in landmarks:
        old_end, new_end = bisect_left(olds, old), bisect_left(news, new)
        if old_end > old_start:
            yield olds[old_start:old_end], news[new_start:new_end]
        old_start, new_start = old_end + 1, new_end + 1
    yield olds[old_start:], news[new_start:]


def _common_ends(
    olds: Sequence[int], old: list[str], news: Sequence[int], new: list[str]
) -> list[_Pair]:
    """Pair the whole runs of equal lines at either end, as far as only one end can claim them."""
    runs = [[(text, len(list(run))) for text, run in groupby(each)] for each in (old, new)]

    def agreeing(*sides: Iterable[tuple[str, int]]) -> list[int]:
        same = takewhile(lambda pair: pair[0] == pair[1], zip(*sides, strict=False))
        return [length for (_, length), _ in same]

    front, back, most = agreeing(*runs), agreeing(*map(reversed, runs)), min(map(len, runs))
    first, last = sum(front[: most - len(back)]), sum(back[: most - len(front)])
    return [(olds[at], news[at]) for at in chain(range(first), range(-last, 0))]
