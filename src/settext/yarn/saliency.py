"""Picks one line of a line group, or one node of a node group, of those that may run."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple

from settext.markup.errors import UsageError
from settext.yarn import tree


class Strategy(NamedTuple):
    """What is preferred, in this order. The first in the file wins a tie that is left."""

    least_seen: bool
    most_specific: bool
    by_chance: bool

    def pick(self, ranks: Sequence[tuple[float, int]], chance: Callable[[], Random]) -> int:
        """Return an index, given how often each candidate was seen and how specific it is."""
        keys = [(seen * self.least_seen, -score * self.most_specific) for seen, score in ranks]
        best = min(keys)
        tied = [index for index, key in enumerate(keys) if key == best]
        return chance().choice(tied) if self.by_chance and len(tied) > 1 else tied[0]


DEFAULT = "random_best_least_recently_seen"
STRATEGIES = {
    "first": Strategy(False, False, False),
    "best": Strategy(False, True, False),
    "best_least_recently_seen": Strategy(True, True, False),
    DEFAULT: Strategy(True, True, True),
}


def strategy_named(name: str | None) -> Strategy:
    if name is not None and name not in tuple(STRATEGIES):
        raise UsageError(f"saliency must be one of {', '.join(STRATEGIES)}; not {name!r}")
    return STRATEGIES[name or DEFAULT]


def specificity(conditions: Iterable[tree.Condition | None]) -> int:
    """Count each `once`, and each part of a test that `and`, `or` or `xor` joins."""
    return sum(
        (each.once is not None) + (0 if each.test is None else 1 + _joins_in(each.test))
        for each in conditions
        if each is not None
    )


def _joins_in(expression: tree.Expression) -> int:
    match expression:
        case tree.Binary():
            is_join = expression.operator in ("and", "or", "xor")
            return is_join + _joins_in(expression.left) + _joins_in(expression.right)
        case tree.Unary():
            return _joins_in(expression.operand)
        case tree.Call():
            return sum(map(_joins_in, expression.arguments))
    return 0
