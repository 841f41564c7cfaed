"""Keeps a story's keys in the state with their texts when the story is edited.

The key of a `once`, or of a count of what was seen or visited, is made from a title, a text and an
order. So an edit can change it, or hand it to a twin. Beside such keys, the state therefore keeps
an outline of their nodes. When play starts in another version, the values move to today's keys.
"""

import json
import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from settext.core.errors import UsageError
from settext.core.matching import Verdict
from settext.yarn import outline, tree
from settext.yarn.outline import CLAUSE, Outline, Row, digest, parts_of
from settext.yarn.storage import ONCE, OUTLINE, SEEN, VISITS, Variables
from settext.yarn.tree import Value

_NODE = -1
"""Stands for the node itself, among the indexes of its outline."""

_Text = tuple[str, ...]
_Keys = dict[str, str]
"""Those of one line, block or node, by what each is for."""


class OnceWarning(UserWarning):
    """An edit has made it uncertain which `once` was used up, so each candidate counts as used."""


class _Move(NamedTuple):
    key: str
    to: list[str]
    is_cleared: bool
    doubted: tree.Node | None


class _Index:
    """What is worked out once for a story."""

    def __init__(self, story: tree.Story) -> None:
        self.story, self.signs = story, _signs_in(story)
        self.keys = {name: dict(_keys_in(node)) for name, node in story.nodes.items()}
        self.files = {it: "/".join(PurePath(os.path.abspath(it)).parts[-2:]) for it in story.paths}
        tags = [f"line:{line.id}" for line in story.lines.values() if line.tagged]
        self.tagged = {prefix + tag for tag in tags for prefix in (ONCE, SEEN)}
        asked = {VISITS + name for name in visits_asked_for(story)}
        self.titles = {
            each: story.nodes[name].title
            for name, own in self.keys.items()
            for keys in own.values()
            for key in keys.values()
            if key in asked or not (key in self.tagged or key.startswith(VISITS))
            for each in (key, *(ONCE + sign for sign in self.signs.get(key, ())))
        }
        """For each key that an edit might change."""
        self._stored: dict[str, tuple[str, str]] = {}

    def stored(self, title: str) -> tuple[str, str]:
        """Return the key and the text under which a state keeps the nodes of a title."""
        if title not in self._stored:
            nodes, data = self.story.titles[title], []
            for own in map(outline.outline_of, nodes):
                keys = self.keys[own.name]
                # A block of one line has nothing else to be known by, once that is reworded.
                worded = {at + step for at in keys for step in (0, 1) if at != _NODE}
                texts = [[at, it.text] for at, it in enumerate(own.entries) if at in worded]
                data.append(outline.written(own) | {"keys": [*keys.items()], "texts": texts})
            key = f"{OUTLINE}{self.files[nodes[0].span.source.path]}:{title}"
            self._stored[title] = key, json.dumps(data, separators=(",", ":"), ensure_ascii=False)
        return self._stored[title]


_index_of = lru_cache(maxsize=16)(_Index)


def _keys_in(node: tree.Node) -> Iterator[tuple[int, _Keys]]:
    keys = {"title": VISITS + node.title}
    if node.when:
        keys |= {"visits": VISITS + node.name, "seen": SEEN + node.name}
    yield _NODE, keys | _once_in(*node.when)
    parts = dict(parts_of(node.body))
    for at, (path, part) in enumerate(parts.items()):
        if isinstance(part, tree.Line | tree.Clause):
            keys = _once_in(part.condition)
            if isinstance(part, tree.Line) and isinstance(parts.get(path[:-1]), tree.LineGroup):
                keys["seen"] = f"{SEEN}line:{part.id}"
            if keys:
                yield at, keys


def _once_in(*conditions: tree.Condition | None) -> _Keys:
    return next(({"once": ONCE + it.once} for it in conditions if it and it.once), {})


@lru_cache(maxsize=16)
def visits_asked_for(story: tree.Story) -> frozenset[str]:
    """Return the names whose visits the story reads: all of them, if it works one out."""
    nodes = story.nodes.values()
    statements = (each for node in nodes for each in tree.walk(node.body))
    expressions = [
        *(each for statement in statements for each in tree.expressions_in(statement)),
        *(when.test for node in nodes for when in node.when),
        *(variable.formula for variable in story.declarations.values()),
    ]
    names = [
        name
        for expression in filter(None, expressions)
        for term, _ in tree.terms_in(expression)
        if isinstance(term, tree.Call) and term.function in ("visited", "visited_count")
        for name in term.arguments
    ]
    written = [str(it.value) for it in names if isinstance(it, tree.Literal)]
    return frozenset(written if len(written) == len(names) else [*story.nodes, *story.titles])


def remember(story: tree.Story, variables: Variables, key: str) -> None:
    """Keep what is needed to follow a key that has been set."""
    index = _index_of(story)
    if key in index.titles:
        name, text = index.stored(index.titles[key])
        if variables.get(name, "") != text:
            variables.set(name, text)


def follow_edits(story: tree.Story, variables: Variables) -> None:
    """Move what the state holds of an earlier version of the story to today's keys."""
    index, banks = _index_of(story), variables.banks
    current, stale = set(), []
    for key, text in banks.strings.items():
        if str(key).startswith(OUTLINE) and text:
            title = key.rpartition(":")[2]
            if title in story.titles and index.stored(title) == (key, text):
                current.add(title)
            else:
                stale.append((key, str(text)))
    moves, outdated, followed = _plan(story, tuple(stale), frozenset(current if stale else ()))
    used = [(it, value) for it in moves if (value := variables.get(it.key, _unset(it.key)))]
    today = {move.key: _unset(move.key) for move, _ in used if move.is_cleared}
    for move, value in used:
        today |= {key: max(value, today.get(key, value)) for key in move.to}
    for key, value in (today | dict.fromkeys(outdated, "")).items():
        variables.set(key, value)
    held = (key for bank in (banks.flags, banks.vars) for key in index.titles.keys() & bank.keys())
    unkept = sorted(key for key in held if index.titles[key] not in current)
    for title, key in {index.titles[key]: key for key in unkept}.items():
        if title not in followed:
            _read_signs(index, variables, title)
        remember(story, variables, key)
    for node in {it.doubted.name: it.doubted for it, _ in used if it.doubted}.values():
        cause = f"an edit has made it uncertain which `once` of node {node.title!r} was used up"
        message = f"{node.span.place}: {cause}, so each that may have been counts as used"
        warnings.warn(message, OnceWarning, stacklevel=2)


def _unset(key: str) -> Value:
    return False if key.startswith(ONCE) else 0.0


@lru_cache(maxsize=16)
def _plan(
    story: tree.Story, stale: tuple[tuple[str, str], ...], current: frozenset[str]
) -> tuple[list[_Move], list[str], set[str]]:
    """Return the moves, the keys of the outlines that they use up, and the titles that they reach.

    An outline from another file may be of this story under another name, or of a story that shares
    the state. So it must have the same title or file name, and only words can make a pair.
    """
    index, files = _index_of(story), {*_index_of(story).files.values()}
    names = {file.rpartition("/")[2] for file in files}
    homes = {home.name: home for home in (Path(it).absolute().parent for it in story.paths)}
    nearest: dict[str, tuple[int, str, str]] = {}
    for key, text in stale:
        file, _, title = key.removeprefix(OUTLINE).rpartition(":")
        folder, _, name = file.rpartition("/")
        is_renamed = folder in homes and not os.path.lexists(homes[folder] / name)
        nearness = 2 if file in files or is_renamed else int(name in names)
        is_wanted = title not in current and (nearness or title in story.titles)
        if is_wanted and nearness >= nearest.get(title, (0,))[0]:
            nearest[title] = nearness, key, text
    olds = [(near, key, *it) for near, key, text in nearest.values() for it in _read(key, text)]
    others = {node.name for title in current for node in story.titles[title]}
    nodes = outline.match_nodes([old for _, _, old, _ in olds], story, others)
    moves, astray, outdated, followed = [], [], [], set[str]()
    for nearness, stored, old, keys in olds:
        is_own, (verdict, new) = nearness == 2, nodes[old.name]
        if is_own or (new and verdict is Verdict.SAME and (nearness or new.title == old.title)):
            outdated += [stored] if nearness else []
            followed.update([new.title] if new else [])
            for at, move in _moves(index, old, keys, verdict, new, is_own):
                moves.append(move)
                is_astray = move.doubted or not move.to
                if is_own and is_astray and at != _NODE and move.key.startswith(ONCE):
                    astray.append((move, _text_at(old.entries, at)))
    claimed = {key for move in moves if not move.doubted for key in move.to}
    return [*moves, *_moves_between_nodes(index, astray, claimed, others)], outdated, followed


def _moves(
    index: _Index,
    old: Outline,
    keys: dict[int, _Keys],
    verdict: Verdict,
    new: Outline | None,
    is_own: bool,
) -> Iterator[tuple[int, _Move]]:
    entries, today = (new.entries, index.keys[new.name]) if new else ([], {})
    found = outline.match_entries(old.entries, entries, is_own)
    free = today.keys() - {_NODE, *(to for it, to in found if it is Verdict.SAME)}
    for at, own in keys.items():
        if index.tagged.issuperset(own.values()) and old.entries[at].name:
            continue
        sureness, to = (verdict, _NODE) if at == _NODE else found[at]
        places = [] if to is None else [to]
        if sureness is Verdict.DOUBTFUL and to is not None and at != _NODE:
            if not is_own and old.entries[at].mark != entries[to].mark:
                continue
            places += (it for it in free if _is_rival(entries[it], entries[to]))
        for role, key in own.items():
            reached = places if role == "once" else places[:1]
            keys_now = [today[it][role] for it in reached if role in today.get(it, ())]
            # A key that nothing has taken stays, in case its text comes back.
            is_cleared = is_own + bool(keys_now) + (key in index.titles) > 1
            is_doubtful = role == "once" and keys_now and Verdict.DOUBTFUL in (verdict, sureness)
            doubted = index.story.nodes[new.name] if new and is_doubtful else None
            yield at, _Move(key, keys_now, is_cleared and not key.startswith(VISITS), doubted)


def _read(key: str, text: str) -> Iterator[tuple[Outline, dict[int, _Keys]]]:
    try:
        for data in json.loads(text):
            own = outline.read(data, dict(data["texts"]))
            keys = {at: {role: str(key) for role, key in it.items()} for at, it in data["keys"]}
            if not keys.keys() <= {*range(_NODE, len(own.entries))}:
                raise ValueError(keys)
            yield own, keys
    except (LookupError, TypeError, ValueError, AttributeError):
        raise UsageError(f"state.strings[{key!r}] is damaged; the story keeps it") from None


def _is_rival(entry: Row, likeliest: Row) -> bool:
    if entry.kind == CLAUSE:  # Of two equal blocks, either may be the one that ran.
        return likeliest.kind == CLAUSE and entry.text != likeliest.text
    is_near = entry.mark == likeliest.mark or entry.path[:-1] == likeliest.path[:-1]
    return entry.kind == likeliest.kind and is_near


def _moves_between_nodes(
    index: _Index, astray: list[tuple[_Move, _Text]], claimed: set[str], others: set[str]
) -> Iterator[_Move]:
    """What its own node lacks may stand in another, though it may have stood there before."""
    holders = defaultdict(list)
    for name in index.keys.keys() - others if astray else ():
        node, own = index.story.nodes[name], index.keys[name]
        entries = outline.outline_of(node).entries if len(own) > 1 else []
        for at, keys in own.items():
            if at != _NODE and "once" in keys and keys["once"] not in claimed:
                holders[_text_at(entries, at)].append((keys["once"], node))
    for move, text in astray:
        for key, node in holders[text]:
            if node is not move.doubted:
                yield _Move(move.key, [key], False, node)


def _text_at(entries: list[Row], at: int) -> _Text:
    """Return the digests of an entry, and of the first that it holds."""
    depth = len(entries[at].path)
    return entries[at].mark, *(it.mark for it in entries[at + 1 : at + 2] if len(it.path) > depth)


def _signs_in(story: tree.Story) -> dict[str, list[str]]:
    """An older state knows a block or node by signs: the lines in it, or else its digest."""
    texts = Counter((story.nodes[it.node].title, it.text) for it in story.lines.values())
    by_key = {}
    for node in story.nodes.values():
        blocks = [(when, node.body) for when in node.when]
        blocks += (
            (it.condition, it.body)
            for _, it in parts_of(node.body)
            if isinstance(it, tree.Clause) and it.condition
        )
        for key, body in ((ONCE + it.once, body) for it, body in blocks if it.once):
            ids = [
                it.id
                for it in outline.lines_of(body)
                if it.tagged or texts[node.title, it.text] == 1
            ]
            by_key[key] = [f"in:{each}" for each in ids or [digest((node.title, body))]]
    counts = Counter(sign for signs in by_key.values() for sign in signs)
    return {key: [it for it in signs if counts[it] == 1] for key, signs in by_key.items()}


def _read_signs(index: _Index, variables: Variables, title: str) -> None:
    """A block's key holds only if none of the signs noted under it is still in the story."""
    for node in index.story.titles[title]:
        for key in (it["once"] for it in index.keys[node.name].values() if "once" in it):
            noted = str(variables.get(key, "")).split()
            is_used = variables.get(key, False) and not any(
                ONCE + it in index.titles for it in noted
            )
            is_used = is_used or any(
                variables.get(ONCE + it, False) for it in index.signs.get(key, ())
            )
            if is_used != variables.get(key, False):
                variables.set(key, is_used)
            if noted:
                variables.set(key, "")
