"""Keeps a story's keys in the state with their texts when the story is edited.

The key of a `once`, or of a count of what was seen or visited, is made from a title, a text and an
order. So an edit can change it, or hand it to a twin. Beside such keys, the state therefore keeps
an outline of their nodes (`remember`). When play starts in another version, the outline is matched
with today's nodes. That gives a list of moves, which are all made at once (`follow_edits`).
"""

import json
import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from settext.core.errors import UsageError
from settext.core.matching import Match, Verdict
from settext.yarn import outline, tree
from settext.yarn.library import visits_asked_for
from settext.yarn.outline import CLAUSE, EFFECT, Outline, Row, digest, outlines_of, parts_of
from settext.yarn.values import ONCE, OUTLINE, SEEN, VISITS, Variables, unset

_NODE = -1
"""Stands for the node itself, among the indexes of its rows."""
_SIGN = ONCE + "in:"

_NodeKeys = dict[int, dict[str, str]]
"""By row, and then by what each is for: `once`, `seen`, `visits` or `title`."""


class OnceWarning(UserWarning):
    """An edit has made it uncertain which `once` was used up, so each candidate counts as used."""


class _Move(NamedTuple):
    """The value of a key goes to some of today's."""

    key: str
    to: Sequence[str]
    is_cleared: bool
    doubted: str = ""
    """The name of the node to warn of."""


def remember(story: tree.Story, variables: Variables, key: str) -> None:
    """Keep what is needed to follow a key that has been set."""
    keys = _keys_of(story)
    if key in keys.titles:
        name, text = keys.stored(keys.titles[key])
        if variables.get(name, "") != text:
            variables.set(name, text)


def follow_edits(story: tree.Story, variables: Variables) -> None:
    """Move what the state holds of an earlier version of the story to today's keys."""
    keys, banks = _keys_of(story), variables.banks
    current, stale = set(), []
    for key, text in banks.strings.items():
        if str(key).startswith(OUTLINE) and text:
            title = str(key).rpartition(":")[2]
            if title in story.titles and keys.stored(title) == (key, text):
                current.add(title)
            else:
                stale.append((str(key), str(text)))
    plan = _plan(story, tuple(stale), frozenset(current if stale else ()))
    moves = [*plan.moves, *_moves_from_signs(keys, variables)]
    used = [(it, value) for it in moves if (value := variables.get(it.key, unset(it.key)))]
    today = {move.key: unset(move.key) for move, _ in used if move.is_cleared}
    for move, value in used:
        today |= {key: max(value, today.get(key, value)) for key in move.to}
    for key, value in (today | dict.fromkeys(plan.outdated, "")).items():
        variables.set(key, value)
    for key in sorted(keys.titles.keys() & banks.flags | keys.titles.keys() & banks.vars):
        if keys.titles[key] not in current:
            remember(story, variables, key)
    for node in map(story.nodes.get, dict.fromkeys(move.doubted for move, _ in used)):
        if node:
            cause = f"an edit has made it uncertain which `once` of node {node.title!r} was used up"
            message = f"{node.span.place}: {cause}, so each that may have been counts as used"
            warnings.warn(message, OnceWarning, stacklevel=2)


class _StoryKeys:
    """The keys that today's story can set."""

    def __init__(self, story: tree.Story) -> None:
        self.story = story
        self.by_node = {name: _keys_in(node) for name, node in story.nodes.items()}
        tags = [f"line:{line.id}" for line in story.lines.values() if line.tagged]
        self.tagged = {prefix + tag for tag in tags for prefix in (ONCE, SEEN)}
        asked = {VISITS + name for name in visits_asked_for(story)}
        self.titles = {
            key: story.nodes[name].title
            for name, rows in self.by_node.items()
            for keys in rows.values()
            for key in keys.values()
            if key in asked or not (key in self.tagged or key.startswith(VISITS))
        }
        """For each key that an edit might change."""
        self.files = {it: "/".join(Path(os.path.abspath(it)).parts[-2:]) for it in story.paths}
        self.stored = cache(self._stored)

    def _stored(self, title: str) -> tuple[str, str]:
        """Return the key and the text under which a state keeps the nodes of a title."""
        nodes, data = self.story.titles[title], []
        for node in nodes:
            own, keys = outlines_of(self.story)[node.name], self.by_node[node.name]
            # A block of one line has nothing else to be known by, once that is reworded.
            worded = {at + step for at in keys for step in (0, 1) if at != _NODE}
            texts = [[at, row.text] for at, row in enumerate(own.rows) if at in worded]
            data.append(outline.written(own) | {"keys": [*keys.items()], "texts": texts})
        key = f"{OUTLINE}{self.files[nodes[0].span.source.path]}:{title}"
        return key, json.dumps(data, separators=(",", ":"), ensure_ascii=False)

    @cached_property
    def by_sign(self) -> dict[str, str]:
        """An older state knows a block or node by signs: the lines in it, or else its digest."""
        story, found = self.story, defaultdict(list)
        texts = Counter((story.nodes[it.node].title, it.text) for it in story.lines.values())
        for node in story.nodes.values():
            clauses = (it for _, it in parts_of(node.body) if isinstance(it, tree.Clause))
            blocks = [(it.condition, it.body) for it in clauses]
            for condition, body in blocks + [(when, node.body) for when in node.when]:
                if condition and condition.once:
                    lines = outline.lines_of(body)
                    ids = [it.id for it in lines if it.tagged or texts[node.title, it.text] == 1]
                    for sign in ids or [digest((node.title, body))]:
                        found[_SIGN + sign].append(ONCE + condition.once)
        return {sign: keys[0] for sign, keys in found.items() if len(set(keys)) == 1}


_keys_of = lru_cache(maxsize=16)(_StoryKeys)


def _keys_in(node: tree.Node) -> _NodeKeys:
    def once_in(*conditions: tree.Condition | None) -> dict[str, str]:
        return next(({"once": ONCE + it.once} for it in conditions if it and it.once), {})

    in_group = {"visits": VISITS + node.name, "seen": SEEN + node.name} if node.when else {}
    rows = {_NODE: {"title": VISITS + node.title} | in_group | once_in(*node.when)}
    parts = dict(parts_of(node.body))
    for at, (path, part) in enumerate(parts.items()):
        keys = once_in(part.condition) if isinstance(part, tree.Line | tree.Clause) else {}
        if isinstance(part, tree.Line) and isinstance(parts.get(path[:-1]), tree.LineGroup):
            keys["seen"] = f"{SEEN}line:{part.id}"
        if keys:
            rows[at] = keys
    return rows


def _moves_from_signs(keys: _StoryKeys, variables: Variables) -> Iterator[_Move]:
    """Use up an older state's signs. A key holds only if none of those noted under it is left."""
    if any(value and str(key).startswith(_SIGN) for key, value in variables.banks.flags.items()):
        yield from (_Move(sign, [key], True) for sign, key in keys.by_sign.items())
        for key in keys.titles:
            if key.startswith(ONCE) and (noted := str(variables.get(key, "")).split()):
                variables.set(key, "")
                yield _Move(key, [], any(ONCE + sign in keys.by_sign for sign in noted))


class _Home(IntEnum):
    """Where a stored outline is from. Other stories may share the state."""

    ELSEWHERE = 0
    SAME_FILE_NAME = 1
    THIS_STORY = 2


class _Plan:
    """The moves that some stored outlines call for, and the keys of those that they use up."""

    def __init__(
        self, story: tree.Story, stale: tuple[tuple[str, str], ...], current: frozenset[str]
    ) -> None:
        self._keys, self._outlines = _keys_of(story), outlines_of(story)
        self.moves: list[_Move] = []
        self.outdated: list[str] = []
        self._astray: list[tuple[_Move, tuple[str, ...]]] = []
        nearest: dict[str, tuple[_Home, str, str]] = {}
        for key, text in stale:
            file, _, title = key.removeprefix(OUTLINE).rpartition(":")
            home = self._home_of(file)
            is_wanted = title not in current and (home or title in story.titles)
            if is_wanted and home >= nearest.get(title, (0,))[0]:
                nearest[title] = home, key, text
        olds = [(home, key, *it) for home, key, text in nearest.values() for it in _read(key, text)]
        unchanged = {node.name for title in current for node in story.titles[title]}
        nodes = outline.match_nodes([old for _, _, old, _ in olds], story, unchanged)
        for home, key, old, keys in olds:
            verdict, new = nodes[old.name]
            # One from another file may be ours under another name, if its file or title agrees.
            is_ours = new and verdict is Verdict.SAME and (home or new.title == old.title)
            if is_ours or home is _Home.THIS_STORY:
                self.outdated += [key] if home else []
                self._follow_node(old, keys, verdict, new, home is _Home.THIS_STORY)
        if self._astray:
            self._follow_to_other_nodes([name for name in story.nodes if name not in unchanged])

    def _home_of(self, file: str) -> _Home:
        folder, _, name = file.rpartition("/")
        files = self._keys.files
        folders = {it.name: it for it in (Path(path).absolute().parent for path in files)}
        is_renamed = folder in folders and not os.path.lexists(folders[folder] / name)
        if is_renamed or file in files.values():
            return _Home.THIS_STORY
        return _Home(any(each.rpartition("/")[2] == name for each in files.values()))

    def _follow_node(
        self, old: Outline, keys: _NodeKeys, verdict: Verdict, new: Outline | None, is_own: bool
    ) -> None:
        """A place alone makes a doubtful pair if the outline `is_own`, and else none."""
        rows, today = (new.rows, self._keys.by_node[new.name]) if new else ([], {})
        found = outline.match_rows(old.rows, rows, by_place=False)
        free = today.keys() - {_NODE, *(to for it, to in found if it is Verdict.SAME)}
        for at, own in keys.items():
            if self._keys.tagged.issuperset(own.values()) and old.rows[at].name:
                continue
            sureness, to = (verdict, _NODE) if at == _NODE else found[at]
            places = [] if to is None else [to]
            if sureness is Verdict.DOUBTFUL and to is not None and at != _NODE:
                is_reworded = old.rows[at].mark != rows[to].mark
                if is_reworded and (not is_own or _has_lost_its_body(old.rows, at, found)):
                    continue
                places += (it for it in free if _is_rival(rows[it], rows[to]))
            for role, key in own.items():
                reached = places if role == "once" else places[:1]
                now = [today[it][role] for it in reached if role in today.get(it, ())]
                # A key that nothing has taken stays, in case its text comes back.
                is_cleared = is_own + bool(now) + (key in self._keys.titles) > 1
                is_doubtful = role == "once" and now and Verdict.DOUBTFUL in (verdict, sureness)
                doubted = new.name if new and is_doubtful else ""
                move = _Move(key, now, is_cleared and not key.startswith(VISITS), doubted)
                self.moves.append(move)
                if is_own and role == "once" and at != _NODE and (doubted or not now):
                    self._astray.append((move, _marks_at(old.rows, at)))

    def _follow_to_other_nodes(self, names: list[str]) -> None:
        """What its own node lacks may stand in another, though it may have stood there before."""
        claimed = {key for move in self.moves if not move.doubted for key in move.to}
        holders = defaultdict(list)
        for name in names:
            for at, keys in self._keys.by_node[name].items():
                if at != _NODE and "once" in keys and keys["once"] not in claimed:
                    holders[_marks_at(self._outlines[name].rows, at)].append((keys["once"], name))
        for move, marks in self._astray:
            others = ((key, name) for key, name in holders[marks] if name != move.doubted)
            self.moves += (_Move(move.key, [key], False, name) for key, name in others)


_plan = lru_cache(maxsize=16)(_Plan)


def _read(key: str, text: str) -> Iterator[tuple[Outline, _NodeKeys]]:
    try:
        for data in json.loads(text):
            own = outline.read(data, dict(data["texts"]))
            keys = {at: {role: str(key) for role, key in it.items()} for at, it in data["keys"]}
            if not keys.keys() <= {*range(_NODE, len(own.rows))}:
                raise ValueError(keys)
            yield own, keys
    except (LookupError, TypeError, ValueError, AttributeError):
        raise UsageError(f"state.strings[{key!r}] is damaged; the story keeps it") from None


def _is_rival(row: Row, likeliest: Row) -> bool:
    if row.kind == CLAUSE:  # Of two equal blocks, either may be the one that ran.
        return likeliest.kind == CLAUSE and row.text != likeliest.text
    is_near = row.mark == likeliest.mark or row.path[:-1] == likeliest.path[:-1]
    return row.kind == likeliest.kind and is_near


def _has_lost_its_body(rows: list[Row], at: int, found: list[Match]) -> bool:
    """An option with other words and nothing of its body is another option."""
    depth = len(rows[at].path)
    body = [*takewhile(lambda it: len(rows[it].path) > depth, range(at + 1, len(rows)))]
    return bool(body) and not any(
        found[it].verdict is Verdict.SAME
        or (found[it].index is not None and rows[it].kind == EFFECT)
        for it in body
    )


def _marks_at(rows: list[Row], at: int) -> tuple[str, ...]:
    """Return the digests of a row, and of the first that it holds."""
    depth = len(rows[at].path)
    return rows[at].mark, *(it.mark for it in rows[at + 1 : at + 2] if len(it.path) > depth)
