"""What the nodes of a story jump to, read and set, for the link graph of `script/links.py`."""

from collections.abc import Iterable, Iterator

from settext.core.source import Source
from settext.yarn import tree

_VariableUse = tuple[Source, tree.Variable, bool, bool]
"""A node, a variable in it, whether that is set, and whether it is only read in order to be set."""


def jumps_in(story: tree.Story) -> Iterator[tuple[Source, Source, tree.Jump]]:
    """Yield each node with a target and the jump. One to a node group leads to all its nodes."""
    for node in story.nodes.values():
        for jump in tree.walk(node.body):
            if isinstance(jump, tree.Jump) and isinstance(jump.target, tree.Literal):
                for target in story.titles.get(str(jump.target.value), ()):
                    yield _source(node), _source(target), jump


def variables_in(story: tree.Story) -> Iterator[_VariableUse]:
    """A smart variable's formula belongs to no node, so its own row of the file stands for one."""
    for declaration in story.declarations.values():
        yield from _reads(declaration.span.source, [declaration.formula])
    for node in story.nodes.values():
        source = _source(node)
        yield from _reads(source, [condition.test for condition in node.when])
        for statement in tree.walk(node.body):
            if isinstance(statement, tree.Set):
                yield source, statement.variable, True, False
                if statement.operator:
                    yield source, statement.variable, False, True
            yield from _reads(source, tree.expressions_in(statement))


def _reads(node: Source, expressions: Iterable[tree.Expression | None]) -> Iterator[_VariableUse]:
    terms = (term for each in expressions if each for term, _ in tree.terms_in(each))
    return ((node, term, False, False) for term in terms if isinstance(term, tree.Variable))


def _source(node: tree.Node) -> Source:
    """Return a node as its story's script gives it."""
    return Source(node.title, node.span.source.path, node.span.source.line, 1, node.title)
