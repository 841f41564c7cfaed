"""Remembers which `once` conditions are used up, in a way that outlasts edits.

The key of a `<<once>>` block, or of a node with `when: once`, goes by its order among its like, so
a new one above it would take the key over. Hence the lines in it are remembered as well. The key
decides only when they have all been reworded or removed.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from settext.yarn import tree
from settext.yarn.outline import digest
from settext.yarn.storage import ONCE, Variables


class _Contents(NamedTuple):
    by_key: dict[str, list[str]]
    every: frozenset[str]


def is_used(story: tree.Story, variables: Variables, key: str) -> bool:
    contents = _contents_of(story)
    if any(variables.get(ONCE + sign, False) for sign in contents.by_key.get(key, ())):
        return True
    if not variables.get(ONCE + key, False):
        return False
    return contents.every.isdisjoint(str(variables.get(ONCE + key, "")).split())


def use(story: tree.Story, variables: Variables, key: str) -> None:
    signs = _contents_of(story).by_key.get(key, [])
    for name in (key, *signs):
        variables.set(ONCE + name, True)
    if signs or variables.get(ONCE + key, ""):
        variables.set(ONCE + key, " ".join(signs))


@lru_cache(maxsize=4)
def _contents_of(story: tree.Story) -> _Contents:
    texts = Counter((story.nodes[it.node].title, it.text) for it in story.lines.values())
    by_key = {}
    for node in story.nodes.values():
        for key, body in _blocks_in(node):
            # The ids of untagged lines that are alike go by their order too.
            ids = [it.id for it in _lines_of(body) if it.tagged or texts[node.title, it.text] == 1]
            by_key[key] = [f"in:{each}" for each in ids or [digest((node.title, body))]]
    counts = Counter(sign for signs in by_key.values() for sign in signs)
    by_key = {key: [it for it in signs if counts[it] == 1] for key, signs in by_key.items()}
    return _Contents(by_key, frozenset(sign for sign, count in counts.items() if count == 1))


def _blocks_in(node: tree.Node) -> Iterator[tuple[str, tree.Block]]:
    yield from ((when.once, node.body) for when in node.when if when.once)
    for statement in tree.walk(node.body):
        if isinstance(statement, tree.If):
            first = statement.clauses[0]
            if first.condition and first.condition.once:
                yield first.condition.once, first.body


def _lines_of(block: tree.Block) -> Iterator[tree.Line]:
    for statement in block:
        if isinstance(statement, tree.Line):
            yield statement
        elif isinstance(statement, tree.Options | tree.LineGroup):
            yield from (item.line for item in statement.items)
