"""A position as plain data for a save, and finding it again in a story that was edited since.

A save holds an outline of each node that the dialogue has played. The matcher finds the statement
that ran last, and play goes on after it. What had run, and now stands further on in the node, is
passed over. The save also sorts the story's effects by how often play has gone by them. If one has
moved to where that differs, it would run twice or never, so the place is lost.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from settext.core.errors import LostPlaceError, UsageError, excerpt
from settext.core.matching import Match, Verdict, has_crossed
from settext.yarn import outline, tree
from settext.yarn.outline import CHOICE, EFFECT, ITEM, LINE, Outline, Row, digest, parts_of
from settext.yarn.position import CallFrame, Path, Position

_PAST, _AHEAD, _ASIDE = "past", "ahead", "aside"
_SHORT = 6
"""The digits kept of a digest, where there is one for each effect or node of the story."""
_ANY_TITLE = ""

_Sides = dict[str, Counter[str]]


class Found(NamedTuple):
    position: Position
    """If the statement that ran last was removed, `statement_at` gives None for it."""
    left: Counter[str]
    ids: dict[str, str | None]
    """Today's id of each untagged line that was shown. None if it is gone or not certain."""


class _Saved(NamedTuple):
    outline: Outline
    frame: CallFrame
    left: int
    ids: dict[int, str]
    text: str
    """The start of the line that it is at, if it is at one."""

    def lost(self, why: str) -> LostPlaceError:
        at = f" at {excerpt(self.text)!r}" if self.text else ""
        return LostPlaceError(
            f"the dialogue was saved{at} in node {self.outline.title!r}, but {why}"
        )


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
    nodes, branches = [], {}
    for number, name in enumerate(names):
        own = outline.outline_of(story.nodes[name])
        lines = [
            [at, part.id, own.entries[at].text if part.id == shown[0] else ""]
            for at, (_, part) in enumerate(parts_of(story.nodes[name].body))
            if isinstance(part, tree.Line) and part.id in untagged
        ]
        nodes.append(outline.written(own) | {"left": left.get(name, 0), "lines": lines})
        branches[name] = _branches(number, own.entries, {at: at for at in range(len(own.entries))})
        for frame in position.frames[number : number + 1]:
            texts = (it.text for it in own.entries if _is_line_at(it, frame))
            done = [list(path) for path in sorted(frame.done)]
            nodes[-1] |= {"path": list(frame.path), "done": done, "between": frame.between}
            nodes[-1]["text"] = next(texts, "")
    prints = _fingerprints(story)
    sides = _sides(story, position.frames, left, branches) if running else {}
    return position._asdict() | {
        "frames": nodes[: len(running)],
        "played": nodes[len(running) :],
        "others": " ".join(sorted({*prints.values()} - {prints[name] for name in names})),
        "effects": {
            side: " ".join(it if count == 1 else f"{it}*{count}" for it, count in effects.items())
            for side, effects in sides.items()
        },
    }


def find(story: tree.Story, data: Any, in_box: str = "", its_frame: Any = None) -> Found:
    """Return what `describe` wrote down, in today's story, or raise `LostPlaceError`.

    A save of format 2 has no ids. There, `in_box` is the id of the line at `its_frame`, or else
    at the last frame.
    """
    try:
        saved = [_read(each) for each in (*data["frames"], *data.get("played", ()))]
        running, others = len(data["frames"]), set(data.get("others", "").split())
        then = {side: _counted(each) for side, each in data.get("effects", {}).items()}
        entering = None if data["entering"] is None else str(data["entering"])
        seed, draws = int(data["seed"]), int(data["draws"])
        saved += [_read(its_frame)] if its_frame else []
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise UsageError("the saved place in the story is damaged") from None
    if entering is not None and entering not in story.titles:
        raise LostPlaceError(f"the dialogue was to begin at node {entering!r}, which is gone")
    for each in saved[-1:] if "effects" not in data else ():
        entries = enumerate(each.outline.entries)
        each.ids.update((at, in_box) for at, it in entries if _is_line_at(it, each.frame))

    olds = {each.outline.name: each.outline for each in saved}
    unplayed = {name for name, mark in _fingerprints(story).items() if mark in others}
    nodes = outline.match_nodes([*olds.values()], story, unplayed)
    frames, branches, left, ids = [], {}, Counter[str](), dict[str, str | None]()
    for number, each in enumerate(saved):
        verdict, new = nodes[each.outline.name]
        if new:
            left[new.name] = each.left
        if (node := _node_by_tag(story, each)) and not (new and new.name == node.name):
            left.update([new.name] if new else [])
            verdict, new = Verdict.SAME, outline.outline_of(node)
        found = outline.match_entries(each.outline.entries, new.entries) if new else []
        pairs = {
            at: to for at, (it, to) in enumerate(found) if it is Verdict.SAME and to is not None
        }
        ids |= dict.fromkeys(each.ids.values())
        if new:
            branches[new.name] = _branches(number, new.entries, pairs)
        if new and verdict is Verdict.SAME:
            parts = [part for _, part in parts_of(story.nodes[new.name].body)]
            for at in each.ids.keys() & pairs:
                line = parts[pairs[at]]
                ids[each.ids[at]] = line.id if isinstance(line, tree.Line) else None
            if number < running:
                frame = _frame_in(new, each, found, pairs)
                frames.append(_without_repeats(each, frame, new.entries, pairs))
        elif number < running:
            raise each.lost("that node is gone")
    if frames:
        now = _sides(story, frames, +left, branches)
        if "effects" not in data:
            then, now = _sides_of_format_2(story, saved[:running], frames)
        if _has_changed_sides(then, now):
            raise saved[running - 1].lost("a command or a `set` has moved across that place")
    return Found(Position(tuple(frames), entering, seed, draws), +left, ids)


def _read(data: Any) -> _Saved:
    done = frozenset(tuple(map(int, path)) for path in data.get("done", ()))
    path = tuple(map(int, data.get("path", (-1,))))
    frame = CallFrame(str(data["node"]), path, done, bool(data.get("between")))
    lines, text = data.get("lines", ()), str(data.get("text", ""))
    own = outline.read(data, {at: words for at, _, words in lines})
    if len(path) % 2 == 0 or not {_anchor(frame), *done} <= {(), *(it.path for it in own.entries)}:
        raise ValueError(frame)
    own.entries[:] = [
        it._replace(text=text) if _is_line_at(it, frame) else it for it in own.entries
    ]
    return _Saved(
        own, frame, int(data.get("left", 0)), {int(it[0]): str(it[1]) for it in lines}, text
    )


def _counted(text: str) -> Counter[str]:
    return Counter({it[:_SHORT]: int(it[_SHORT + 1 :] or 1) for it in text.split()})


def _anchor(frame: CallFrame) -> Path:
    """Return the path of the entry that ran last, which is empty at the top of the node."""
    return frame.path[:-1] if frame.path[-1] == -1 else frame.path


def _is_line_at(entry: Row, frame: CallFrame) -> bool:
    return entry.path == _anchor(frame) and entry.kind in (LINE, ITEM) and not frame.between


@lru_cache(maxsize=4)
def _fingerprints(story: tree.Story) -> dict[str, str]:
    """Return what each node is known by. A made-up name may pass to another node."""
    return {
        name: digest(name if outline.is_named(node) else (node.title, node.body))[:_SHORT]
        for name, node in story.nodes.items()
    }


def _node_by_tag(story: tree.Story, saved: _Saved) -> tree.Node | None:
    tag = next((it.name for it in saved.outline.entries if _is_line_at(it, saved.frame)), "")
    lines = story.lines.values() if tag else ()
    return next((story.nodes[it.node] for it in lines if it.tagged and digest(it.id) == tag), None)


def _frame_in(node: Outline, saved: _Saved, found: list[Match], pairs: dict[int, int]) -> CallFrame:
    old, anchor = saved.outline.entries, _anchor(saved.frame)
    paths = {(): ()} | {old[at].path: node.entries[to].path for at, to in pairs.items()}

    def after(path: Path, between: bool) -> CallFrame:
        return CallFrame(node.name, path if len(path) % 2 else (*path, -1), between=between)

    if anchor in paths:
        return after(paths[anchor], saved.frame.between)
    at = [entry.path for entry in old].index(anchor)
    if found[at].verdict is Verdict.DOUBTFUL:
        raise saved.lost("too much has changed around it to tell where that is now")
    if old[at].kind not in (LINE, EFFECT) or (block := paths.get(anchor[:-1])) is None:
        raise saved.lost("that part of it is gone")
    # It was removed, so play goes on after what stood before it, and skips nothing that followed.
    kept = [(was, now) for was, now in paths.items() if was and now[:-1] == block]
    limit = min((now for was, now in kept if was > anchor), default=(*block, len(node.entries)))
    return after(max([block, *(now for was, now in kept if was < anchor and now < limit)]), True)


def _standing(path: Path, frame: CallFrame) -> str:
    """Say whether play has gone by a path, may yet come to it, or took another branch."""
    if any(path[:depth] in frame.done for depth in range(1, len(path) + 1, 2)):
        return _PAST
    for depth, (own, current) in enumerate(zip(path, frame.path, strict=False)):
        if own != current:
            return _ASIDE if depth % 2 else _PAST if own < current else _AHEAD
    return _AHEAD if len(path) > len(frame.path) and not frame.between else _PAST


def _has_run(path: Path, frame: CallFrame) -> bool:
    """Of what is past: one that lies in a branch that is over may have run, or not."""
    return path[:-1] == frame.path[: len(path) - 1] or path in frame.done


def _without_repeats(
    saved: _Saved, frame: CallFrame, new: list[Row], pairs: dict[int, int]
) -> CallFrame:
    """Mark what has run and now stands ahead as done."""
    old = saved.outline.entries
    were = [_standing(entry.path, saved.frame) for entry in old]
    done = set()
    for at, to in pairs.items():
        path, kind = old[at][:2]
        is_over = kind in (LINE, CHOICE) or (kind == EFFECT and _has_run(path, saved.frame))
        if is_over and were[at] == _PAST and _standing(new[to].path, frame) == _AHEAD:
            done.add(new[to].path)
    frame = frame._replace(done=frozenset(done))
    are = [_standing(entry.path, frame) for entry in new]
    for at, to in pairs.items():
        if old[at].kind in (EFFECT, CHOICE) and were[at] == _AHEAD != are[to]:
            raise saved.lost("something that was still to run has been moved out of its way")
        if old[at].kind == EFFECT and were[at] == _PAST and are[to] == _AHEAD:
            raise saved.lost("something that may have run already has been moved after it")
    return frame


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
    for name, node in story.nodes.items():
        may_have_left = False
        for path, part in parts_of(node.body):
            is_certain = len(path) == 1 and not may_have_left
            if isinstance(part, tree.Set | tree.Command | tree.Evaluate):
                marks = digest(part)[:_SHORT], digest(outline.subject(part))[:_SHORT]
                effects[name].append(_Effect(path, marks, is_certain, None, False))
            elif isinstance(part, tree.Jump):
                to = str(part.target.value) if isinstance(part.target, tree.Literal) else _ANY_TITLE
                effects[name].append(
                    _Effect(path, (digest(part)[:_SHORT],), is_certain, to, part.detour)
                )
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
    return _reached(story, (it for it, frame in effects if _standing(it.path, frame) == _AHEAD))


def _branches(number: int, entries: list[Row], pairs: dict[int, int]) -> dict[Path, str]:
    """Name a played node's blocks by where they stand in the save."""
    return {(): f"{number}."} | {entries[to].path: f"{number}.{at}" for at, to in pairs.items()}


def _sides(
    story: tree.Story,
    frames: Sequence[CallFrame],
    left: Mapping[str, int],
    branches: Mapping[str, dict[Path, str]],
) -> _Sides:
    """Sort all effects, so that one may move within its side and still run as often as it should.

    Those that play has left behind for good are on side 1. For the others, the side is how often
    they have run. Where only their own block could tell that, it is a side of its own.
    """
    effects, ahead = _effects_of(story), _ahead(story, frames)
    played = {*left, *(frame.node for frame in frames)}
    within = played | _reached(story, (it for name in played for it in effects[name]))
    behind = [it for name in left for it in effects[name]]
    behind += (it for at in frames for it in effects[at.node] if _standing(it.path, at) == _PAST)
    called = {it.target for it in behind if it.is_detour}
    sides: _Sides = defaultdict(Counter)
    for name, own in effects.items():
        ended, running = left.get(name, 0), [frame for frame in frames if frame.node == name]
        for path, marks, is_certain, *_ in own:
            standings = [_standing(path, frame) for frame in running]
            passed = [at for at, it in zip(running, standings, strict=True) if it == _PAST]
            if name not in ahead and _AHEAD not in standings:
                side = "1" if name in within else "0"
            elif name not in played:
                side = "called" if story.nodes[name].title in called else "0"
            elif (is_certain or not ended) and all(_has_run(path, at) for at in passed):
                side = str(ended + len(passed))
            else:
                side = branches.get(name, {}).get(path[:-1], "new")
            sides[side].update(marks)
    return sides


def _has_changed_sides(then: _Sides, now: _Sides) -> bool:
    totals = [Counter(it for own in each.values() for it in own.elements()) for each in (then, now)]
    for side in then:
        old, new = then[side], now.get(side, Counter())
        rest = [Counter({it: total[it] for it in old}) for total in totals]
        if has_crossed((old, rest[0] - old), (new, rest[1] - new)):
            return True
    return False


def _sides_of_format_2(
    story: tree.Story, saved: Sequence[_Saved], frames: Sequence[CallFrame]
) -> tuple[_Sides, _Sides]:
    """Such a save knows only the running nodes, so the worst is assumed of the rest."""
    then, now = (
        {_PAST: Counter[str](), _AHEAD: Counter[str]()},
        defaultdict[str, Counter[str]](Counter),
    )
    for each, frame in zip(saved, frames, strict=True):
        new = outline.outline_of(story.nodes[frame.node])
        for sides, own, at in ((then, each.outline, each.frame), (now, new, frame)):
            for path, _, mark, name, _ in (it for it in own.entries if it.kind == EFFECT):
                side = _PAST if _standing(path, at) == _PAST else _AHEAD
                sides[side].update((mark[:_SHORT], name[:_SHORT]))
    for name in story.nodes.keys() - {frame.node for frame in frames}:
        now["elsewhere"].update(it.marks[0] for it in _effects_of(story)[name])
    if _ahead(story, frames):
        subjects = {
            it.marks[1] for at in frames for it in _effects_of(story)[at.node] if it.marks[1:]
        }
        gained = now[_PAST] - then[_PAST]
        then[_AHEAD].update({it: gained[it] for it in subjects})
    return then, now
