"""What the tools give a Yarn story in place of a game: its variables and its functions."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from settext.core.errors import UsageError, excerpt
from settext.core.source import read_decimal
from settext.core.state import State
from settext.markup.commands import binder_for
from settext.markup.values import FIT_DIALECT
from settext.runtime.assignments import string_in, truth_of, word_for, wrong_value
from settext.script.links import accesses
from settext.script.script import Script
from settext.yarn import tree
from settext.yarn.faults import Speller
from settext.yarn.machine import Evaluator
from settext.yarn.tree import BOOL, NUMBER, STRING, Story, Value
from settext.yarn.values import Variables, default_of

_HasBody = TypeVar("_HasBody", tree.Node, tree.Item, tree.Clause)
_BANKS = {"flag": BOOL, "var": NUMBER, "string": STRING}


def stand_ins(story: Story) -> dict[str, Callable[..., Value]]:
    """For each function of the host, make one that gives false, 0, "" or an enum's first case."""

    def giving(kind: str | None) -> Callable[..., Value]:
        return lambda *arguments: default_of(kind, story.enums)

    return {name: giving(signature.result) for name, signature in story.functions.items()}


def evaluator_for(story: Story, assignments: Iterable[str]) -> Evaluator:
    return Evaluator(story, Variables(story_state(story, assignments)), stand_ins(story), 0, 0)


def with_members_titled(story: Story) -> Story:
    """Let each node of a group be started by its `name`, whatever its conditions."""
    members = {name: (replace(node, when=()),) for name, node in story.nodes.items() if node.when}
    return replace(story, titles={**story.titles, **members})


def without_jumps(story: Story) -> Story:
    """Stop at each jump, so that showing every node does not show those after it again."""

    def cut(statement: tree.Statement) -> tree.Statement:
        match statement:
            case tree.Jump(detour=False):
                return tree.Stop(statement.span)
            case tree.Jump(tree.Literal(title)) if title not in story.titles:
                return tree.If((), statement.span)  # What follows an unwritten detour still shows.
            case tree.Options(items) | tree.LineGroup(items):
                return replace(statement, items=tuple(map(with_cuts, items)))
            case tree.If(clauses):
                return replace(statement, clauses=tuple(map(with_cuts, clauses)))
        return statement

    def with_cuts(holder: _HasBody) -> _HasBody:
        return replace(holder, body=tuple(map(cut, holder.body)))

    nodes = {name: with_cuts(node) for name, node in story.nodes.items()}
    titles = {
        title: tuple(replace(node, body=nodes[node.name].body) for node in group)
        for title, group in story.titles.items()
    }
    return replace(story, nodes=nodes, titles=titles)


def story_state(story: Story, assignments: Iterable[str], state: State | None = None) -> State:
    """Read `gold=12`, `$gold=12` or `var.gold=12`. The story knows each variable's type.

    One that only a game could give a type and a value shows as its name, unless it is set here.
    """
    state = state or State()
    for assignment in assignments:
        name = _variable_of(assignment)
        where = f"in '{excerpt(assignment)}'"
        if "=" not in assignment:
            raise UsageError(f"'{excerpt(assignment)}' sets nothing; write it as gold=12")
        if (variable := story.declarations.get(name)) is None:
            hint = Speller(story.declarations).hint(name)
            raise UsageError(f"{where}, the story has no variable ${excerpt(name)}{hint}")
        if variable.formula:
            raise UsageError(f"{where}, ${name} is worked out from others; set those")
        kind = variable.type or _BANKS.get(assignment.partition(".")[0].strip())
        Variables(state).set(name, _value(assignment, kind, story))
    for name, variable in story.declarations.items():
        if not (variable.type or name in state.flags or name in state.vars or variable.formula):
            state.strings.setdefault(name, f"${name}")
    return state


def assignment_of(story: Story, name: str, value: Value) -> str:
    """Return what `story_state` reads as that value."""
    if enum := story.enums.get(story.declarations[name].type or ""):
        return f"{name}={next(case for case, it in enum.cases.items() if it == value)}"
    if isinstance(value, str):
        escaped = value.replace("\\", "\\\\").replace('"', '\\"')
        return f'{name}="{escaped}"'
    return f"{name}={word_for(value)}"


def _variable_of(assignment: str) -> str:
    name = assignment.partition("=")[0].strip().removeprefix("$")
    bank, point, rest = name.partition(".")
    return rest if point and bank in _BANKS else name


def _value(assignment: str, kind: str | None, story: Story) -> Value:
    """A variable of no type takes the first that fits."""
    word = string_in(assignment)
    if enum := story.enums.get(kind or ""):
        if (case := word.rpartition(".")[2]) not in enum.cases:
            raise wrong_value(assignment, f"one of {', '.join(enum.cases)}")
        return enum.cases[case]
    if kind == BOOL or (kind is None and word.lower() in ("true", "false")):
        return truth_of(word, assignment)
    if kind != STRING and (number := read_decimal(word)) is not None:
        return float(number)
    if kind == NUMBER:
        raise wrong_value(assignment, "a number")
    return word


def why_unread_in_story(assignment: str, story: Script) -> str | None:
    name = _variable_of(assignment)
    found = accesses(story, binder_for(FIT_DIALECT))
    if any(it.subject.key == name and not (it.sets or it.is_implied) for it in found):
        return None
    return f"no node reads ${excerpt(name)}"
