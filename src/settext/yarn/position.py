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

    @property
    def anchor(self) -> Path:
        """The path of the statement, item or clause that ran last. Empty at the top of the node."""
        return self.path[:-1] if self.path[-1] == -1 else self.path

    def is_past(self, path: Path) -> bool:
        return self._distance(path) < 0

    def is_ahead(self, path: Path) -> bool:
        """What lies in a branch that was not taken is neither ahead nor past."""
        return self._distance(path) > 0

    def has_run(self, path: Path) -> bool:
        """Of what is past: one that lies in a branch that is over may have run, or not."""
        return path[:-1] == self.path[: len(path) - 1] or path in self.done

    def _distance(self, path: Path) -> int:
        if any(path[:depth] in self.done for depth in range(1, len(path) + 1, 2)):
            return -1
        for depth, (own, current) in enumerate(zip(path, self.path, strict=False)):
            if own != current:
                return 0 if depth % 2 else own - current
        return 1 if len(path) > len(self.path) and not self.between else -1


class Position(NamedTuple):
    """`Position(entering="Start", seed=7)` begins a story."""

    frames: tuple[CallFrame, ...] = ()
    """Each node that waits for a detour to return, and then the one that is running."""
    entering: str | None = None
    """The title to begin at, until the story has begun."""
    seed: int = 0
    draws: int = 0


def _block_at(node: tree.Node, path: Path) -> tree.Block:
    """Return the block that the last index of a path counts in."""
    block = node.body
    for depth in range(0, len(path) - 1, 2):
        block = tree.branches_of(block[path[depth]])[path[depth + 1]].body
    return block


def following(node: tree.Node, frame: CallFrame) -> tuple[Path, tree.Statement] | None:
    """Return the statement that runs next, and its path. None at the node's end."""
    path = frame.path
    while path:
        block, path = _block_at(node, path), (*path[:-1], path[-1] + 1)
        if path[-1] >= len(block):
            path = path[:-2]
        elif path not in frame.done:
            return path, block[path[-1]]
    return None


def statement_at(story: tree.Story, position: Position) -> tree.Statement | None:
    """Return what ran last. At the top of an option or of a group's item, that is its line."""
    if not position.frames or (frame := position.frames[-1]).between:
        return None
    node, path = story.nodes[frame.node], frame.path
    if path[-1] >= 0:
        return _block_at(node, path)[path[-1]]
    owner = _block_at(node, path[:-2])[path[-3]] if len(path) > 1 else None
    return owner.items[path[-2]].line if isinstance(owner, tree.Options | tree.LineGroup) else None
