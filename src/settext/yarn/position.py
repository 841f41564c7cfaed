"""Where a story has got to: small, immutable, and made of plain values."""

from typing import NamedTuple

from settext.yarn import tree

Path = tuple[int, ...]
"""The index of a statement. Inside one, the index of its item or clause follows, and so on.

It names what ran last, and ends in -1 at the top of a block.
"""


class CallFrame(NamedTuple):
    node: str
    path: Path = (-1,)
    done: frozenset[Path] = frozenset()
    """Statements that had run when the story was saved, and have since been moved further on."""
    between: bool = False
    """Whether the statement that ran last has been removed, so that `path` is the one before it."""

    def at(self, path: Path) -> "CallFrame":
        return CallFrame(self.node, path, self.done)


class Position(NamedTuple):
    """`Position(entering="Start", seed=7)` begins a story."""

    frames: tuple[CallFrame, ...] = ()
    """Each node that waits for a detour to return, and then the one that is running."""
    entering: str | None = None
    """The title to begin at, until the story has begun."""
    seed: int = 0
    draws: int = 0


def body_of(statement: tree.Statement, branch: int) -> tree.Block:
    if isinstance(statement, tree.If):
        return statement.clauses[branch].body
    assert isinstance(statement, tree.Options | tree.LineGroup)
    return statement.items[branch].body


def block_at(node: tree.Node, path: Path) -> tree.Block:
    """Return the block that the last index of a path counts in."""
    block = node.body
    for depth in range(0, len(path) - 1, 2):
        block = body_of(block[path[depth]], path[depth + 1])
    return block


def following(node: tree.Node, frame: CallFrame) -> tuple[Path, tree.Statement] | None:
    """Return the statement that runs next, and its path. None at the node's end."""
    path = frame.path
    while path:
        block, path = block_at(node, path), (*path[:-1], path[-1] + 1)
        if path[-1] >= len(block):
            path = path[:-2]
        elif path not in frame.done:
            return path, block[path[-1]]
    return None


def last_run(node: tree.Node, frame: CallFrame) -> tree.Statement | None:
    """Return what ran last. At the top of an option or of a group's item, that is its line."""
    path = frame.path
    if frame.between:
        return None
    if path[-1] >= 0:
        return block_at(node, path)[path[-1]]
    owner = block_at(node, path[:-2])[path[-3]] if len(path) > 1 else None
    return owner.items[path[-2]].line if isinstance(owner, tree.Options | tree.LineGroup) else None


def statement_at(story: tree.Story, position: Position) -> tree.Statement | None:
    """Return what ran last in the node that is running."""
    frames = position.frames
    return last_run(story.nodes[frames[-1].node], frames[-1]) if frames else None
