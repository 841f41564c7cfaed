"""Tells whether an edit has moved a command or a `set` across the place of a save.

A save sorts all of a story's effects into *sides*, by how often play has gone by them. An effect
may move within its side. If it has moved to another, it would run twice or never.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from settext.core.matching import has_crossed
from settext.yarn import tree
from settext.yarn.outline import EFFECT, Outline, digest, outlines_of, parts_of, subject
from settext.yarn.position import CallFrame, Path

SHORT = 6
"""The digits kept of a digest, where there is one for each effect or node of the story."""
_ANY_TITLE = ""

Sides = dict[str, Counter[str]]
"""The digests of the effects on each side."""
Blocks = dict[tuple[str, Path], str]
"""A name for each block that was played, by its node and its path."""


def written(sides: Sides) -> dict[str, str]:
    return {
        side: " ".join(mark if count == 1 else f"{mark}*{count}" for mark, count in marks.items())
        for side, marks in sides.items()
    }


def read(data: Mapping[str, str]) -> Sides:
    return {
        side: Counter({it[:SHORT]: int(it[SHORT + 1 :] or 1) for it in text.split()})
        for side, text in data.items()
    }


class _Effect(NamedTuple):
    path: Path
    marks: tuple[str, ...]
    """Its digest, and its subject's, which still tells if it is changed as well as moved."""
    is_certain: bool
    """Whether it runs each time that its node does."""
    target: str | None
    """The title that it leads to. Jumps count as effects, since they set the order of the rest."""
    is_detour: bool


@lru_cache(maxsize=4)
def _effects_of(story: tree.Story) -> dict[str, list[_Effect]]:
    effects: dict[str, list[_Effect]] = {name: [] for name in story.nodes}
    marks: tuple[str, ...]
    for name, node in story.nodes.items():
        may_have_left = False
        for path, part in parts_of(node.body):
            is_certain = len(path) == 1 and not may_have_left
            if isinstance(part, tree.Set | tree.Command | tree.Evaluate):
                marks = digest(part)[:SHORT], digest(subject(part))[:SHORT]
                effects[name].append(_Effect(path, marks, is_certain, None, False))
            elif isinstance(part, tree.Jump):
                to = str(part.target.value) if isinstance(part.target, tree.Literal) else _ANY_TITLE
                marks = (digest(part)[:SHORT],)
                effects[name].append(_Effect(path, marks, is_certain, to, part.detour))
                may_have_left |= not part.detour
            may_have_left |= isinstance(part, tree.Return | tree.Stop)
    return effects


def _reached(story: tree.Story, jumps: Iterable[_Effect]) -> set[str]:
    """Return the nodes that play can come to by way of some jumps."""
    effects, waiting = _effects_of(story), [it.target for it in jumps]
    titles, names = set[str](), set[str]()
    while waiting:
        if (title := waiting.pop()) == _ANY_TITLE:
            return set(story.nodes)
        if title is not None and title not in titles:
            titles.add(title)
            for node in story.titles.get(title, ()):
                names.add(node.name)
                waiting += (it.target for it in effects[node.name])
    return names


def _ahead(story: tree.Story, frames: Sequence[CallFrame]) -> set[str]:
    """Return the nodes that play may yet enter."""
    effects = ((it, frame) for frame in frames for it in _effects_of(story)[frame.node])
    return _reached(story, (it for it, frame in effects if frame.is_ahead(it.path)))


def sides_of(
    story: tree.Story,
    frames: Sequence[CallFrame],
    left: Mapping[str, int],
    blocks: Blocks,
) -> Sides:
    """Sort all effects, given how often each node has ended.

    Those that play has left behind for good are on side 1. For the others, the side is how often
    they have run. Where only their own block could tell that, it is a side of its own.
    """
    effects, ahead = _effects_of(story), _ahead(story, frames)
    played = {*left, *(frame.node for frame in frames)}
    within = played | _reached(story, (it for name in played for it in effects[name]))
    behind = [it for name in left for it in effects[name]]
    behind += (it for frame in frames for it in effects[frame.node] if frame.is_past(it.path))
    called = {it.target for it in behind if it.is_detour}
    sides: Sides = defaultdict(Counter)
    for name, own in effects.items():
        ended, running = left.get(name, 0), [frame for frame in frames if frame.node == name]
        for path, marks, is_certain, *_ in own:
            passed = [frame for frame in running if frame.is_past(path)]
            if name not in ahead and not any(frame.is_ahead(path) for frame in running):
                side = "1" if name in within else "0"
            elif name not in played:
                side = "called" if story.nodes[name].title in called else "0"
            elif (is_certain or not ended) and all(frame.has_run(path) for frame in passed):
                side = str(ended + len(passed))
            else:
                side = blocks.get((name, path[:-1]), "new")
            sides[side].update(marks)
    return sides


def has_changed_sides(then: Sides, now: Sides) -> bool:
    totals = [Counter(it for own in each.values() for it in own.elements()) for each in (then, now)]
    for side in then:
        old, new = then[side], now.get(side, Counter())
        rest = [Counter({it: total[it] for it in old}) for total in totals]
        if has_crossed((old, rest[0] - old), (new, rest[1] - new)):
            return True
    return False


def sides_in_format_2(
    story: tree.Story, saved: Sequence[tuple[Outline, CallFrame]], frames: Sequence[CallFrame]
) -> tuple[Sides, Sides]:
    """Return those of a save that knows only the running nodes, and today's. Assume the worst."""

    def sides(running: Iterable[tuple[Outline, CallFrame]]) -> Sides:
        found: Sides = {"past": Counter(), "ahead": Counter()}
        for outline, frame in running:
            for row in (each for each in outline.rows if each.kind == EFFECT):
                side = "past" if frame.is_past(row.path) else "ahead"
                found[side].update((row.mark[:SHORT], row.name[:SHORT]))
        return found

    effects, running = _effects_of(story), {frame.node for frame in frames}
    then, now = sides(saved), sides((outlines_of(story)[frame.node], frame) for frame in frames)
    now["other"] = Counter(it.marks[0] for name in effects.keys() - running for it in effects[name])
    if _ahead(story, frames):  # What is new behind the place may have come from a later node.
        subjects = {mark for name in running for it in effects[name] for mark in it.marks[1:]}
        gained = now["past"] - then["past"]
        then["ahead"].update({mark: gained[mark] for mark in subjects})
    return then, now
