"""A node in brief, as a save or a state keeps it, and what has become of it in today's story.

An outline has a row of digests for each statement, item and clause, in the file's order.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import lru_cache
from hashlib import blake2s
from typing import Any, NamedTuple, cast

from settext.core.matching import Match, MatchItem, Verdict, match
from settext.core.source import Span
from settext.yarn import tree

LINE, ITEM, CHOICE, IF, CLAUSE, EFFECT = KINDS = "line", "item", "choice", "if", "clause", "effect"
_TEXT_KEPT = 200

Path = tuple[int, ...]
"""The index of a statement. Inside one, the index of its item or clause follows, and so on."""
Part = tree.Statement | tree.Clause
"""An option, or an item of a line group, is its line."""


class Row(NamedTuple):
    """A statement, or one of its items or clauses."""

    path: Path
    kind: str
    mark: str
    """A digest of what it says or does."""
    name: str = ""
    """A digest of a line's tag, or of the variable, function or command that an effect is about."""
    text: str = ""
    """The start of a line or clause. It is stored only for those that must be found again."""


class Outline(NamedTuple):
    name: str
    title: str
    rows: list[Row]
    parts: Sequence[Part] = ()
    """What each row stands for. An outline that was stored has none."""


def parts_of(block: tree.Block, above: Path = ()) -> Iterator[tuple[Path, Part]]:
    for index, statement in enumerate(block):
        yield (path := (*above, index)), statement
        for at, branch in enumerate(tree.branches_of(statement)):
            yield (*path, at), branch.line if isinstance(branch, tree.Item) else branch
            yield from parts_of(branch.body, (*path, at))


class _NodeOutlines(dict[str, Outline]):
    def __init__(self, story: tree.Story) -> None:
        self._nodes = story.nodes

    def __missing__(self, name: str) -> Outline:
        node = self._nodes[name]
        parts = dict(parts_of(node.body))
        self[name] = Outline(name, node.title, [_row(it, parts) for it in parts], [*parts.values()])
        return self[name]


outlines_of = lru_cache(maxsize=16)(_NodeOutlines)
"""A story's outlines by the nodes' names. Each is made when it is first asked for."""


def _row(path: Path, parts: Mapping[Path, Part]) -> Row:
    def test_at(*clause_path: int) -> tree.Expression | None:
        condition = cast(tree.Clause, parts[clause_path]).condition
        return condition.test if condition else None

    match part := parts[path]:
        case tree.Line():
            mark, tag = digest((part.text, part.values)), digest(part.id) if part.tagged else ""
            return Row(path, LINE if len(path) % 2 else ITEM, mark, tag, part.text[:_TEXT_KEPT])
        case tree.Options() | tree.LineGroup():
            return Row(path, CHOICE, digest(tuple(item.line.text for item in part.items)))
        case tree.If():
            return Row(path, IF, digest(test_at(*path, 0)))
        case tree.Clause():
            mark = digest((test_at(*path[:-1], 0), test_at(*path), not path[-1]))
            text = " ".join(line.text for line in lines_of(part.body)) or digest(part.body)
            return Row(path, CLAUSE, mark, "", text[:_TEXT_KEPT])
    return Row(path, EFFECT, digest(part), digest(subject(part)))


def lines_of(block: tree.Block) -> Iterator[tree.Line]:
    """Yield a block's own lines and options, without those of the blocks in it."""
    for statement in block:
        if isinstance(statement, tree.Line):
            yield statement
        elif isinstance(statement, tree.Options | tree.LineGroup):
            yield from (item.line for item in statement.items)


def subject(effect: Part) -> object:
    match effect:
        case tree.Set():
            return effect.variable
        case tree.Evaluate():
            return effect.call.function
        case tree.Command(parts=(str(first), *_)):
            return first.split()[:1]
    return type(effect).__name__


def digest(thing: object) -> str:
    return blake2s(ascii(_without_places(thing)).encode(), digest_size=5).hexdigest()


def _without_places(thing: object) -> object:
    if is_dataclass(thing):
        parts = tuple(getattr(thing, each.name) for each in fields(thing))
        return type(thing).__name__, _without_places(parts)
    if isinstance(thing, tuple):
        return [_without_places(each) for each in thing if not isinstance(each, Span)]
    return thing


def written(outline: Outline) -> dict[str, Any]:
    rows = [f"{len(it.path)} {it.kind} {it.mark} {it.name}".rstrip() for it in outline.rows]
    return {"node": outline.name, "title": outline.title, "outline": rows}


def read(data: Any, texts: Mapping[int, str]) -> Outline:
    """Undo `written`. Raise `ValueError` for rows that it cannot have made."""
    rows: list[Row] = []
    path: Path = ()
    for at, text in enumerate(data["outline"]):
        digits, kind, mark, name = (*text.split(), "")[:4]
        depth = int(digits)
        is_in_place = kind in KINDS and (depth % 2 == 0) == (kind in (ITEM, CLAUSE))
        if not is_in_place or not 0 < depth <= min(len(path) + 1, 1000):
            raise ValueError(text)
        path = (*path, 0) if depth > len(path) else (*path[: depth - 1], path[depth - 1] + 1)
        rows.append(Row(path, kind, mark, name, str(texts.get(at, ""))))
    return Outline(str(data["node"]), str(data["title"]), rows)


def is_named(node: tree.Node) -> bool:
    """Say whether the author gave its name. In a group it is made up, unless it has a subtitle."""
    return not node.when or any(key == "subtitle" for key, _ in node.headers)


def match_nodes(
    old: Sequence[Outline], story: tree.Story, others: Container[str] = ()
) -> dict[str, tuple[Verdict, Outline | None]]:
    """Find some nodes of a story's old version. `others` names today's that are none of them."""
    titles, names = {it.title for it in old}, {it.name for it in old}
    is_renamed = not titles <= story.titles.keys()
    nodes = [it for it in story.nodes.values() if is_renamed or it.title in titles]
    new = [outlines_of(story)[it.name] for it in nodes if it.name not in others]
    kept = {it.name for it in nodes if it.name in names and is_named(it)}

    def item(outline: Outline) -> MatchItem:
        marks = tuple(it.mark for it in outline.rows if it.kind != CHOICE)
        name = outline.name if outline.name in kept else None
        return MatchItem((outline.name, marks), name, frozenset(marks), shape=outline.name)

    # The order of nodes says nothing, so those that have kept their names are put out of the way.
    olds, news = (sorted(side, key=lambda it: it.name * (it.name in kept)) for side in (old, new))
    found = zip(olds, match([*map(item, olds)], [*map(item, news)]), strict=True)
    return {it.name: (verdict, None if to is None else news[to]) for it, (verdict, to) in found}


def match_rows(old: Sequence[Row], new: Sequence[Row], by_place: bool = True) -> list[Match]:
    """Without `by_place`, a row that was rewritten whole is never the same."""

    def item(row: Row) -> MatchItem:
        shape = len(row.path) if by_place else object()
        if row.kind == EFFECT:
            return MatchItem(row.mark, kind=row.name, shape=shape)
        # A speaker's name is no sign that two lines are one.
        words = row.text.split(": ", 1)[-1]
        return MatchItem(row.mark, row.name or None, words, row.kind, shape)

    found = match([*map(item, old)], [*map(item, new)])
    # What holds a block goes where that block's contents went, which tells twins apart.
    places = {row.path: to for to, row in enumerate(new)}
    claims = {it.index: at for at, it in enumerate(found) if it.verdict is Verdict.SAME}
    holders: defaultdict[Path, set[int]] = defaultdict(set)
    for at, row in reversed(list(enumerate(old))):
        tos = [to for to in holders[row.path] if new[to].kind == row.kind]
        tos = [to for to in tos if row.kind == CHOICE or new[to].mark == row.mark]
        if len(tos) == 1 and not row.name:
            rival = claims.get(tos[0], at)
            if rival != at and found[rival].index == tos[0] and not old[rival].name:
                found[rival] = Match(Verdict.DOUBTFUL, tos[0])
            found[at], claims[tos[0]] = Match(Verdict.SAME, tos[0]), at
        verdict, to = found[at]
        if verdict is Verdict.SAME and to is not None and len(new[to].path) > 1:
            holders[row.path[:-1]].add(places[new[to].path[:-1]])
    return found
