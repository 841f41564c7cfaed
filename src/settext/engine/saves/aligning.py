"""Finds a place in a line again after the line was edited.

A place is just after a command, its anchor. It is found among today's commands of that name by
the words on either side. It is certain only if no effect has moved across it.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from enum import Enum, auto
from itertools import accumulate, takewhile
from operator import eq

from settext.commands.binding import Binder
from settext.engine.saves.likeness import grams, has_effect, likeness
from settext.markup.source import Source, Span
from settext.markup.tokens import Command
from settext.script.outline import masked

_EDGES = ("next", "blank")
_WINDOW = 300
_LEAST_LIKENESS = 0.5
_MARGIN = 0.08


class Standing(Enum):
    """What the dialogue was doing at a place."""

    READING = auto()
    """Typing what follows."""
    STOPPED = auto()
    """Waiting at the command before it."""
    BOX_OVER = auto()
    """Waiting at `next` or at the end of the line, either of which can become the other."""


class _Line:
    """Places are counted in tokens here: place n is after the first n."""

    def __init__(self, source: Source, binder: Binder) -> None:
        self.text, tokens = source.text, binder.tokenize(source.text, Span(source))
        self.offsets = list(accumulate([len(token.text) for token in tokens], initial=0))
        self.shapes = [masked(token.text, binder) for token in tokens]
        self.names = [""] + [
            token.name.strip().lower() if type(token) is Command else "" for token in tokens
        ]
        self.end = len(tokens)
        self.edges = [0, *(at for at, name in enumerate(self.names) if name in _EDGES)]
        self.effects = [
            (self.offsets[at + 1], self.shapes[at])
            for at, token in enumerate(tokens)
            if type(token) is Command and has_effect(token, binder)
        ]
        self._shape = "".join(self.shapes)
        self._starts = list(accumulate(map(len, self.shapes), initial=0))

    def places_after(self, name: str) -> list[int]:
        return [at for at, each in enumerate(self.names) if each == name]

    def box_ends(self) -> list[int]:
        return sorted({self.end, *self.places_after("next")})

    def box_around(self, place: int) -> tuple[int, int]:
        """Return the places at which the box that goes on from here starts and ends."""
        later = bisect_right(self.edges, place)
        return self.edges[later - 1], self.edges[later] - 1 if later < len(self.edges) else self.end

    def sides(self, place: int) -> tuple[str, str]:
        """Return what stands before and after a place, each as far as its box goes."""
        last = place - (self.names[place] in _EDGES)
        start, stop = self._starts[self.box_around(last)[0]], self._starts[last]
        before = self._shape[max(start, stop - _WINDOW) : stop]
        start, stop = self._starts[place], self._starts[self.box_around(place)[1]]
        return before, self._shape[start : min(stop, start + _WINDOW)]

    def frame(self) -> list[str]:
        effects = {offset for offset, _ in self.effects}
        places = zip(self.offsets, self.names, strict=True)
        return [name for offset, name in places if name in _EDGES or offset in effects]


def align(old: Source, new: Source, offset: int, standing: Standing, binder: Binder) -> int | None:
    """Return the offset in today's line for one in the saved line, or None if it is uncertain."""
    then, now = _Line(old, binder), _Line(new, binder)
    place = bisect_left(then.offsets, offset)
    is_anchored = then.offsets[place] == offset
    if is_anchored and then.shapes == now.shapes:
        return now.offsets[place]
    found = _by_anchor(then, now, place, standing) if is_anchored else None
    guesses = [] if found is None else [now.offsets[found]]
    if standing is Standing.READING:
        guesses += _within_box(then, now, offset, place - (not is_anchored))
        guesses += [0] * (offset == 0)
    return next((each for each in guesses if not _moves_an_effect(then, now, offset, each)), None)


def _by_anchor(then: _Line, now: _Line, place: int, standing: Standing) -> int | None:
    name, weight_before = then.names[place], 1 / 2
    if standing is Standing.BOX_OVER:
        own, candidates, weight_before = then.box_ends(), now.box_ends(), 2 / 3
    elif standing is Standing.READING and place in then.edges:
        own, candidates, weight_before = then.edges, now.edges, 1 / 3
    elif name:
        own, candidates = then.places_after(name), now.places_after(name)
    else:
        return None
    if not candidates:
        return None
    in_turn = candidates[own.index(place)] if len(own) == len(candidates) else None
    same_start = sum(takewhile(bool, map(eq, then.shapes, now.shapes)))
    same_end = sum(takewhile(bool, map(eq, reversed(then.shapes), reversed(now.shapes))))
    before, after = map(grams, then.sides(place))
    ranked = [(-1.0, 0.0, 0)]
    for at in candidates:
        left, right = map(likeness, (before, after), map(grams, now.sides(at)))
        score = weight_before * left + (1 - weight_before) * right
        score += 0.1 * (at == in_turn) + 0.2 * (at == place and 0 < place <= same_start)
        score += 0.1 * (0 < now.end - at == then.end - place <= same_end)
        score += 0.3 * (name not in ("", *_EDGES) and now.shapes[at - 1] == then.shapes[place - 1])
        ranked.append((score, max(left, right), at))
    (first, evidence, best), (second, *_), *_ = sorted(ranked, reverse=True)
    if first - second >= _MARGIN and evidence >= _LEAST_LIKENESS:
        return best
    # Where all the words are new, as in a translation, the commands alone tell.
    return in_turn if then.frame() == now.frame() else None


def _within_box(then: _Line, now: _Line, offset: int, place: int) -> list[int]:
    """With its anchor gone, a place is still known if one side of its box is as it was."""
    start, end = then.box_around(place)
    if (found := _by_anchor(then, now, start, Standing.READING)) is None:
        return []
    first, last = now.offsets[found], now.offsets[now.box_around(found)[1]]
    box, rest = now.text[first:last], then.text[offset : then.offsets[end]]
    anchor = then.offsets[place - 1] if then.names[place] and place > start else offset
    head = then.text[then.offsets[start] : min(anchor, offset)]
    guesses = [last - len(rest)] * box.endswith(rest) + [first + len(head)] * box.startswith(head)
    return [each for each in guesses if now.text.count("|", 0, each) % 2 == 0]


def _moves_an_effect(then: _Line, now: _Line, old: int, new: int) -> bool:
    """Whether an effect that has run is now ahead, or one that was ahead is now behind."""

    def sides(line: _Line, offset: int) -> tuple[Counter[str], Counter[str]]:
        done = Counter(shape for end, shape in line.effects if end <= offset)
        return done, Counter(shape for _, shape in line.effects) - done

    def kinds(effects: Counter[str]) -> set[str]:
        # Without the last parameter, since an amount may have been changed on the way.
        return {shape.rsplit(",", 1)[0] for shape in effects}

    (done, ahead), (done_now, ahead_now) = sides(then, old), sides(now, new)
    runs_twice = kinds(done - done_now) & kinds(ahead_now - ahead)
    is_skipped = kinds(ahead - ahead_now) & kinds(done_now - done)
    return bool(runs_twice or is_skipped)
