"""A position as plain data for a save, and finding it again in a story that was edited since.

A save holds an outline of each node that the dialogue has played. Finding takes four steps:

1. The matcher finds each node, and in it the statement that ran last. Play goes on after that.
2. If that statement was removed, play goes on after the one that stood before it.
3. What had run, and now stands further on in the node, is marked as done.
4. If an effect would now run twice or never, the place is lost.

For that last step, a save sorts the digests of all the story's commands and `set` statements into
*sides*, by how often play has gone by them. An effect may move within its side, but to no other.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from settext.core.errors import LostPlaceError, UsageError, excerpt
from settext.core.graphs import reachable
from settext.core.matching import Sides, Verdict, has_crossed
from settext.yarn import outline, tree
from settext.yarn.machine import CallFrame, Position
from settext.yarn.outline import CHOICE, EFFECT, ITEM, LINE, Outline, Path, digest, outlines_of

_SHORT = 6
"""The digits kept of a digest, where there is one for each effect or node of the story."""
_ANY_TITLE = ""

_Blocks = dict[tuple[str, Path], str]
"""A name for each block that was played, by its node and its path."""


class Found(NamedTuple):
    position: Position
    """If the statement that ran last was removed, `statement_at` gives None for it."""
    left: Counter[str]
    ids: dict[str, str | None]
    """Today's id of each untagged line that was shown. None if it is gone or not certain."""


def describe(
    story: tree.Story, position: Position, left: Mapping[str, int], shown: Sequence[str]
) -> dict[str, Any]:
    """Return a position as data that JSON can hold.

    `left` counts how often each node has ended. `shown` has the ids of the lines that a save holds,
    with that of the line in the box first.
    """
    untagged = {it for it in shown if it in story.lines and not story.lines[it].tagged}
    running = [frame.node for frame in position.frames]
    ended = dict.fromkeys([*left, *(story.lines[it].node for it in shown if it in untagged)])
    names = [*running, *(name for name in ended if name not in running)]
    nodes, blocks = [], _Blocks()
    for number, name in enumerate(names):
        node = outlines_of(story)[name]
        lines = [
            [at, part.id, node.rows[at].text if part.id == shown[0] else ""]
            for at, part in enumerate(node.parts)
            if isinstance(part, tree.Line) and part.id in untagged
        ]
        nodes.append(outline.written(node) | {"left": left.get(name, 0), "lines": lines})
        blocks |= _block_names(number, node, {at: at for at in range(len(node.rows))})
    for data, frame in zip(nodes, position.frames, strict=False):
        node = outlines_of(story)[frame.node]
        data["path"], data["done"] = list(frame.path), [list(path) for path in sorted(frame.done)]
        data["between"] = frame.between
        data["text"] = "" if (at := _line_at(node, frame)) is None else node.rows[at].text
    prints = _fingerprints(story)
    sides = _sides_of(story, position.frames, left, blocks) if running else {}
    return position._asdict() | {
        "frames": nodes[: len(running)],
        "played": nodes[len(running) :],
        "others": " ".join(sorted({*prints.values()} - {prints[name] for name in names})),
        "effects": _write_sides(sides),
    }


def find(story: tree.Story, data: Any, in_box: str = "", its_frame: Any = None) -> Found:
    """Return what `describe` wrote down, in today's story, or raise `LostPlaceError`.

    A save of format 2 has no ids. There, `in_box` is the id of the line at `its_frame`, or else
    at the last frame.
    """
    try:
        running = [*map(_SavedNode, data["frames"])]
        saved = [*running, *map(_SavedNode, data.get("played", ()))]
        saved += [_SavedNode(its_frame)] if its_frame else []
        others, then = set(data.get("others", "").split()), _read_sides(data.get("effects", {}))
        entering = None if data["entering"] is None else str(data["entering"])
        seed, draws = int(data["seed"]), int(data["draws"])
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise UsageError("the saved place in the story is damaged") from None
    if entering is not None and entering not in story.titles:
        raise LostPlaceError(f"the dialogue was to begin at node {entering!r}, which is gone")
    is_format_2 = "effects" not in data
    if is_format_2 and saved and saved[-1].line is not None:
        saved[-1].ids[saved[-1].line] = in_box

    unplayed = {name for name, mark in _fingerprints(story).items() if mark in others}
    nodes = outline.match_nodes([*{it.old.name: it.old for it in saved}.values()], story, unplayed)
    frames, blocks, left, ids = [], _Blocks(), Counter[str](), dict[str, str | None]()
    for number, node in enumerate(saved):
        verdict, new = nodes[node.old.name]
        holder = node.holder_of_tag(story)
        has_moved = holder is not None and holder is not new
        if new:  # If the line has moved out of it, play has left it.
            left[new.name] = node.left + has_moved
        if has_moved:
            verdict, new = Verdict.SAME, holder
        ids |= dict.fromkeys(node.ids.values())
        if number < len(running) and verdict is not Verdict.SAME:
            raise node.lost("that node is gone")
        if new:
            edited = _EditedNode(node, new)
            blocks |= _block_names(number, new, edited.pairs)
            ids |= edited.ids() if verdict is Verdict.SAME else {}
            frames += [edited.frame()] if number < len(running) else []
    if frames:
        now = _sides_of(story, frames, +left, blocks)
        if is_format_2:
            then, now = _sides_in_format_2(story, [(it.old, it.frame) for it in running], frames)
        if has_crossed(then, now):
            raise running[-1].lost("a command or a `set` has moved across that place")
    return Found(Position(tuple(frames), entering, seed, draws), +left, ids)


class _SavedNode:
    def __init__(self, data: Any) -> None:
        done = frozenset(tuple(map(int, path)) for path in data.get("done", ()))
        path, lines = tuple(map(int, data.get("path", (-1,)))), data.get("lines", ())
        self.frame = CallFrame(str(data["node"]), path, done, bool(data.get("between")))
        self.old = outline.read(data, {at: text for at, _, text in lines})
        paths = {(), *(row.path for row in self.old.rows)}
        if len(path) % 2 == 0 or not {self.frame.anchor, *done} <= paths:
            raise ValueError(path)
        self.left, self.text = int(data.get("left", 0)), str(data.get("text", ""))
        self.ids = {int(at): str(id) for at, id, _ in lines}
        self.line = _line_at(self.old, self.frame)
        if self.line is not None:
            self.old.rows[self.line] = self.old.rows[self.line]._replace(text=self.text)

    def holder_of_tag(self, story: tree.Story) -> Outline | None:
        """Return the node that has the saved line today, if that line has a tag."""
        tag = "" if self.line is None else self.old.rows[self.line].name
        lines = (it for it in story.lines.values() if it.tagged and digest(it.id) == tag)
        return outlines_of(story)[line.node] if tag and (line := next(lines, None)) else None

    def lost(self, why: str) -> LostPlaceError:
        at = f" at {excerpt(self.text)!r}" if self.text else ""
        return LostPlaceError(f"the dialogue was saved{at} in node {self.old.title!r}, but {why}")


class _EditedNode:
    """A saved node beside today's. `at` is an index of the old rows, and `to` one of the new."""

    def __init__(self, saved: _SavedNode, new: Outline) -> None:
        self._saved, self._old, self._new = saved, saved.old.rows, new
        self._matches = outline.match_rows(self._old, new.rows)
        self.pairs = {
            at: to
            for at, (verdict, to) in enumerate(self._matches)
            if verdict is Verdict.SAME and to is not None
        }

    def ids(self) -> dict[str, str | None]:
        parts = {id: self.pairs[at] for at, id in self._saved.ids.items() if at in self.pairs}
        return {id: getattr(self._new.parts[to], "id", None) for id, to in parts.items()}

    def frame(self) -> CallFrame:
        """Return where play goes on, with what has run and now stands ahead marked as done."""
        path, between = self._anchor()
        then = self._saved.frame
        now = CallFrame(self._new.name, path if len(path) % 2 else (*path, -1), between=between)
        moves = [(*self._old[at][:2], self._new.rows[to].path) for at, to in self.pairs.items()]
        over = (
            new
            for old, kind, new in moves
            if then.is_past(old) and now.is_ahead(new)
            if kind in (LINE, CHOICE) or (kind == EFFECT and then.has_run(old))
        )
        now = now._replace(done=frozenset(over))
        for old, kind, new in moves:
            if kind in (EFFECT, CHOICE) and then.is_ahead(old) and not now.is_ahead(new):
                why = "something that was still to run has been moved out of its way"
                raise self._saved.lost(why)
            if kind == EFFECT and then.is_past(old) and now.is_ahead(new):
                why = "something that may have run already has been moved after it"
                raise self._saved.lost(why)
        return now

    def _anchor(self) -> tuple[Path, bool]:
        """Return today's path of what ran last, and whether another stands in for that."""
        anchor, rows = self._saved.frame.anchor, self._new.rows
        paths = {(): ()} | {self._old[at].path: rows[to].path for at, to in self.pairs.items()}
        if anchor in paths:
            return paths[anchor], self._saved.frame.between
        at = [row.path for row in self._old].index(anchor)
        if self._matches[at].verdict is Verdict.DOUBTFUL:
            raise self._saved.lost("too much has changed around it to tell where that is now")
        if self._old[at].kind not in (LINE, EFFECT) or (block := paths.get(anchor[:-1])) is None:
            raise self._saved.lost("that part of it is gone")
        # It was removed, so play goes on after what stood before it, and skips nothing later.
        kept = [(was, now) for was, now in paths.items() if was and now[:-1] == block]
        limit = min((now for was, now in kept if was > anchor), default=(*block, len(rows)))
        return max([block, *(now for was, now in kept if was < anchor and now < limit)]), True


def _line_at(node: Outline, frame: CallFrame) -> int | None:
    """Return the index of the row that ran last, if it is a line."""
    lines = {row.path: at for at, row in enumerate(node.rows) if row.kind in (LINE, ITEM)}
    return None if frame.between else lines.get(frame.anchor)


def _block_names(number: int, node: Outline, pairs: dict[int, int]) -> _Blocks:
    """Name a played node's blocks by where they stand in the save."""
    inner = {(node.name, node.rows[to].path): f"{number}.{at}" for at, to in pairs.items()}
    return {(node.name, ()): f"{number}."} | inner


@lru_cache(maxsize=4)
def _fingerprints(story: tree.Story) -> dict[str, str]:
    """Return what each node is known by. A made-up name may pass to another node."""
    return {
        name: digest(name if outline.is_named(node) else (node.title, node.body))[:_SHORT]
        for name, node in story.nodes.items()
    }


# Effects, and their sides.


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
        for path, part in outline.parts_of(node.body):
            is_certain = len(path) == 1 and not may_have_left
            if isinstance(part, tree.Set | tree.Command | tree.Evaluate):
                marks = digest(part)[:_SHORT], digest(outline.subject(part))[:_SHORT]
                effects[name].append(_Effect(path, marks, is_certain, None, False))
            elif isinstance(part, tree.Jump):
                marks, title = (digest(part)[:_SHORT],), part.title or _ANY_TITLE
                effects[name].append(_Effect(path, marks, is_certain, title, part.detour))
                may_have_left |= not part.detour
            may_have_left |= isinstance(part, tree.Return | tree.Stop)
    return effects


def _reached(story: tree.Story, jumps: Iterable[_Effect]) -> set[str]:
    """Return the nodes that play can come to by way of some jumps."""
    effects = _effects_of(story)

    def onwards(title: str | None) -> Iterator[str | None]:
        nodes = story.titles.get(title or "", ())
        return (it.target for node in nodes for it in effects[node.name])

    titles = reachable((it.target for it in jumps), onwards)
    return {it.name for it in story.nodes.values() if it.title in titles or _ANY_TITLE in titles}


def _ahead(story: tree.Story, frames: Sequence[CallFrame]) -> set[str]:
    """Return the nodes that play may yet enter."""
    effects = ((it, frame) for frame in frames for it in _effects_of(story)[frame.node])
    return _reached(story, (it for it, frame in effects if frame.is_ahead(it.path)))


def _sides_of(
    story: tree.Story, frames: Sequence[CallFrame], left: Mapping[str, int], blocks: _Blocks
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
    sides: dict[str, Counter[str]] = defaultdict(Counter)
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


def _sides_in_format_2(
    story: tree.Story, saved: Sequence[tuple[Outline, CallFrame]], frames: Sequence[CallFrame]
) -> tuple[Sides, Sides]:
    """Return those of a save that knows only the running nodes, and today's. Assume the worst."""

    def sides(running: Iterable[tuple[Outline, CallFrame]]) -> dict[str, Counter[str]]:
        found = {"past": Counter[str](), "ahead": Counter[str]()}
        for node, frame in running:
            for row in (each for each in node.rows if each.kind == EFFECT):
                side = "past" if frame.is_past(row.path) else "ahead"
                found[side].update((row.mark[:_SHORT], row.name[:_SHORT]))
        return found

    effects, running = _effects_of(story), {frame.node for frame in frames}
    then, now = sides(saved), sides((outlines_of(story)[frame.node], frame) for frame in frames)
    now["other"] = Counter(it.marks[0] for name in effects.keys() - running for it in effects[name])
    if _ahead(story, frames):  # What is new behind the place may have come from a later node.
        subjects = {mark for name in running for it in effects[name] for mark in it.marks[1:]}
        gained = now["past"] - then["past"]
        then["ahead"].update({mark: gained[mark] for mark in subjects})
    return then, now


def _write_sides(sides: Sides) -> dict[str, str]:
    return {
        side: " ".join(mark if count == 1 else f"{mark}*{count}" for mark, count in marks.items())
        for side, marks in sides.items()
    }


def _read_sides(data: Mapping[str, str]) -> Sides:
    return {
        side: Counter({it[:_SHORT]: int(it[_SHORT + 1 :] or 1) for it in text.split()})
        for side, text in data.items()
    }
