"""Finds Yarn's own words that were misspelt, and so would go to the host."""

from collections.abc import Container, Iterator

from settext.check.findings import Problem
from settext.markup.errors import excerpt
from settext.yarn import tree
from settext.yarn.links import ABOUT_NODES
from settext.yarn.spelling import Speller

_BEFORE_TITLE = Speller(["jump", "detour"])
_BEFORE_VARIABLE = Speller(["set", "declare", "if", "elseif"])
_ABOUT_NODES = Speller(ABOUT_NODES)


def slips_in(
    statement: tree.Statement, story: tree.Story, declared: Container[str]
) -> Iterator[Problem]:
    """A near name is no proof, since a game may have `<<bump>>`. What follows it must fit too."""
    if isinstance(statement, tree.Command):
        text = "".join(part if isinstance(part, str) else "{}" for part in statement.parts)
        name, first, *_ = [*text.split(maxsplit=1), "", ""]
        meant = None
        if first.strip() in story.titles:
            meant = _BEFORE_TITLE.nearest(name)
        elif first.startswith("$"):
            meant = _BEFORE_VARIABLE.nearest(name)
        if meant and name.lower() not in declared:
            yield Problem(statement.span.place, _message("command", name, meant))
    for expression in tree.expressions_in(statement):
        for term, _depth in tree.terms_in(expression):
            match term:
                case tree.Call(name, (tree.Literal(str(title)),)) if title in story.titles:
                    if name in story.functions and (meant := _ABOUT_NODES.nearest(name)):
                        yield Problem(term.span.place, _message("function", name, meant))


def _message(kind: str, name: str, meant: str) -> str:
    return f"'{excerpt(name)}' is taken as a {kind} of your game; did you mean '{meant}'?"
