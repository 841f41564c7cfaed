"""A position as plain data for a save, and finding it again in a story that was edited since.

A save holds an outline of each node that is running. The statement that ran last is found by its
tag, its text or its neighbours, and play goes on after it. What had run, and now stands further on,
is passed over. Where an effect might run twice or be missed, the place is lost.
"""

from collections import Counter
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from settext.markup.errors import LostPlaceError, UsageError, excerpt
from settext.yarn import outline, tree
from settext.yarn.outline import CHOICE, EFFECT, ITEM, LINE, Entry, Matching, outline_of
from settext.yarn.position import Frame, Path, Position, last_run

_PAST, _AHEAD, _ASIDE = "past", "ahead", "aside"
_TEXT_KEPT = 200
_SIMILAR = 0.6


class _Saved(NamedTuple):
    name: str
    title: str
    entries: list[Entry]
    frame: Frame
    text: str
    """The start of the line that it is at, if it is at one."""

    def lost(self, why: str) -> LostPlaceError:
        at = f" at {excerpt(self.text)!r}" if self.text else ""
        return LostPlaceError(f"the dialogue was saved{at} in node {self.title!r}, but {why}")


def describe(story: tree.Story, position: Position) -> dict[str, Any]:
    """Return a position as data that JSON can hold."""
    frames = [_described(story.nodes[frame.node], frame) for frame in position.frames]
    return position._asdict() | {"frames": frames}


def _described(node: tree.Node, frame: Frame) -> dict[str, Any]:
    return {
        "node": node.name,
        "title": node.title,
        "outline": outline.written(outline_of(node)),
        "path": list(frame.path),
        "done": [list(path) for path in sorted(frame.done)],
        "between": frame.between,
        "text": _text_at(node, frame),
    }


def _text_at(node: tree.Node, frame: Frame) -> str:
    line = last_run(node, frame)
    return line.text[:_TEXT_KEPT] if isinstance(line, tree.Line) else ""


def find(story: tree.Story, data: Any) -> Position:
    """Return the position that `describe` wrote down, or raise `LostPlaceError`.

    If the statement that ran last was removed, `statement_at` gives None for the result.
    """
    try:
        saved = [_read(each) for each in data["frames"]]
        entering = None if data["entering"] is None else str(data["entering"])
        seed, draws = int(data["seed"]), int(data["draws"])
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise UsageError("the saved place in the story is damaged") from None
    if entering is not None and entering not in story.titles:
        raise LostPlaceError(f"the dialogue was to begin at node {entering!r}, which is gone")
    return Position(tuple(_found(story, each) for each in saved), entering, seed, draws)


def describe_line(story: tree.Story, line: tree.Line) -> dict[str, Any]:
    """Return what `find_line` needs to know a line again once its id has changed."""
    node = story.nodes[line.node]
    frames = (
        Frame(node.name, path if len(path) % 2 else (*path, -1))
        for path, kind, *_ in outline_of(node)
        if kind in (LINE, ITEM)
    )
    return _described(node, next(it for it in frames if last_run(node, it) is line))


def find_line(story: tree.Story, data: Any) -> tree.Line | None:
    """Return the line that `describe_line` wrote down, unless it is gone or not certain."""
    try:
        saved = _read(data)
        node = _node_of(story, saved)
        new = outline_of(node)
        line = last_run(node, _frame_in(node, saved, new, Matching(saved.entries, new)))
    except LostPlaceError:
        return None
    return line if isinstance(line, tree.Line) else None


def _read(data: Any) -> _Saved:
    entries = outline.read(data["outline"])
    done = frozenset(tuple(map(int, path)) for path in data["done"])
    frame = Frame(str(data["node"]), tuple(map(int, data["path"])), done, bool(data["between"]))
    paths = {(), *(entry.path for entry in entries)}
    if len(frame.path) % 2 == 0 or not {_anchor(frame), *done} <= paths:
        raise ValueError(frame)
    if any((len(it.path) % 2 == 0) != (it.kind in (ITEM, outline.CLAUSE)) for it in entries):
        raise ValueError(entries)
    return _Saved(frame.node, str(data["title"]), entries, frame, str(data["text"]))


def _anchor(frame: Frame) -> Path:
    """Return the path of the entry that ran last, which is empty at the top of the node."""
    return frame.path[:-1] if frame.path[-1] == -1 else frame.path


def _found(story: tree.Story, saved: _Saved) -> Frame:
    if (node := story.nodes.get(saved.name)) and outline_of(node) == saved.entries:
        return saved.frame
    node = _node_of(story, saved)
    new = outline_of(node)
    matching = Matching(saved.entries, new)
    frame = _frame_in(node, saved, new, matching)
    return _without_repeats(saved, frame, new, matching.pairs)


def _node_of(story: tree.Story, saved: _Saved) -> tree.Node:
    """Follow the line's tag. Else take the node with that title, or the one most like it."""
    anchor = next((it for it in saved.entries if it.path == _anchor(saved.frame)), None)
    if anchor and anchor.kind in (LINE, ITEM) and anchor.name and not saved.frame.between:
        for line in story.lines.values():
            if line.tagged and outline.digest(line.id) == anchor.name:
                return story.nodes[line.node]
    titled = story.titles.get(saved.title, ())
    if len(titled) == 1 and titled[0].name == saved.title:
        return titled[0]
    scored = []
    for node in titled or story.nodes.values():
        new = outline_of(node)
        keys = Counter(outline.keys_of(new, saved.entries))
        shared = (keys & Counter(outline.keys_of(saved.entries, new))).total()
        scored.append((shared, node))
    most = max((shared for shared, _ in scored), default=0)
    best = [node for shared, node in scored if shared == most]
    named = [node for node in best if node.name == saved.name]
    if named and (most or len(best) == 1 or any(key == "subtitle" for key, _ in named[0].headers)):
        return named[0]
    if len(best) == 1 and most * 2 > len(saved.entries):
        return best[0]
    raise saved.lost("that node is gone")


def _frame_in(node: tree.Node, saved: _Saved, new: list[Entry], matching: Matching) -> Frame:
    old, anchor, pairs = saved.entries, _anchor(saved.frame), matching.pairs

    def after(path: Path, between: bool = False) -> Frame:
        return Frame(node.name, path if len(path) % 2 else (*path, -1), between=between)

    if not anchor:
        return after((), saved.frame.between)
    index = {entry.path: at for at, entry in enumerate(old)}
    at = index[anchor]
    if at in pairs:
        return after(new[pairs[at]].path, saved.frame.between)
    gone, come = next(gap for gap in matching.gaps if at in gap[0])
    if rivals := [new[each] for each in come if outline.may_be_reworded(old[at], new[each])]:
        alike = [it for it in rivals if _is_alike(saved.text, _text_at(node, after(it.path)))]
        if old[at].kind == EFFECT and sum(old[each].name == old[at].name for each in gone) == 1:
            alike = rivals
        if old[at].kind == CHOICE and sum(old[each].kind == CHOICE for each in gone) == 1:
            alike = [
                it for it in rivals if isinstance(last_run(node, after(it.path)), tree.Options)
            ]
        if len(alike) != 1:
            raise saved.lost("too much has changed around it to tell where that is now")
        pairs[at] = new.index(alike[0])
        return after(alike[0].path)
    if len(anchor) % 2 and old[at].kind != CHOICE:
        # It was removed, so play goes on after what stood before it in its block.
        above = anchor[:-1]
        if not above or index[above] in pairs:
            block = new[pairs[index[above]]].path if above else ()
            earlier = (pairs.get(index[(*above, each)]) for each in range(anchor[-1]))
            paths = [new[each].path for each in earlier if each in matching.in_place]
            return after(max([block, *(it for it in paths if it[:-1] == block)]), between=True)
    raise saved.lost("that part of it is gone")


def _is_alike(old: str, new: str) -> bool:
    # A speaker's name is no sign that two lines are one.
    old, new = (text.split(": ", 1)[-1] for text in (old, new))
    return bool(old) and SequenceMatcher(None, old, new, autojunk=False).ratio() >= _SIMILAR


def _standing(path: Path, frame: Frame) -> str:
    """Say whether play has gone by a path, may yet come to it, or took another branch."""
    if any(path[:depth] in frame.done for depth in range(1, len(path) + 1, 2)):
        return _PAST
    for depth, (own, current) in enumerate(zip(path, frame.path, strict=False)):
        if own != current:
            return _ASIDE if depth % 2 else _PAST if own < current else _AHEAD
    return _AHEAD if len(path) > len(frame.path) and not frame.between else _PAST


def _without_repeats(saved: _Saved, frame: Frame, new: list[Entry], pairs: dict[int, int]) -> Frame:
    """Mark what has run and now stands ahead as done, and make sure of every effect."""
    old, anchor = saved.entries, _anchor(saved.frame)
    were = [_standing(entry.path, saved.frame) for entry in old]
    done = set()
    for at, to in pairs.items():
        path, kind = old[at][:2]
        if were[at] == _PAST and _standing(new[to].path, frame) == _AHEAD:
            # One that lay in a branch that is over may have run, or not.
            has_run = path[:-1] == anchor[: len(path) - 1] or path in saved.frame.done
            if kind in (LINE, CHOICE) or (kind == EFFECT and has_run):
                done.add(new[to].path)
    frame = frame._replace(done=frozenset(done))
    are = [_standing(entry.path, frame) for entry in new]
    for at, to in pairs.items():
        if old[at].kind in (EFFECT, CHOICE) and were[at] == _AHEAD != are[to]:
            raise saved.lost("something that was still to run has been moved out of its way")
        if old[at].kind == EFFECT and were[at] == _PAST and are[to] == _AHEAD:
            raise saved.lost("something that may have run already has been moved after it")
    # An effect that is repeated, or was changed as well as moved, has no pair to tell by.
    taken = set(pairs.values())
    gone = {
        (it.name, were[at]) for at, it in enumerate(old) if it.kind == EFFECT and at not in pairs
    }
    for to, entry in enumerate(new):
        crossed = (entry.name, _PAST if are[to] == _AHEAD else _AHEAD) in gone
        if entry.kind == EFFECT and to not in taken and crossed:
            raise saved.lost("the commands around it have changed places")
    return frame
