"""A story as it was read: nodes of statements, all immutable, each with its place in a file.

A variable's name has no `$` here, and a line's id has no `line:`. The source of a span is one line
of a file, without its line end.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from settext.core.source import Source, Span

_Kind = TypeVar("_Kind")

Value = bool | float | str
"""Every number is a float, and an enum's case is its raw value."""

BOOL, NUMBER, STRING = "Bool", "Number", "String"
"""The names of the types. An enum's type is its own name."""


@dataclass(frozen=True, slots=True)
class Literal:
    value: Value
    span: Span


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    span: Span


@dataclass(frozen=True, slots=True)
class Member:
    """`Food.Apple`, or `.Apple` with no `enum`. `Story.members` has its value."""

    enum: str | None
    case: str
    span: Span


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    arguments: tuple[Expression, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Unary:
    operator: str
    """`-` or `not`."""
    operand: Expression
    span: Span


@dataclass(frozen=True, slots=True)
class Binary:
    operator: str
    """One of `+ - * / % == != < <= > >= and or xor`, however it was spelt."""
    left: Expression
    right: Expression
    span: Span
    """Of the operator."""


Expression = Literal | Variable | Member | Call | Unary | Binary
"""Never so deep that recursion over it fails."""


@dataclass(frozen=True, slots=True)
class Condition:
    """`if X`, `once` or `once if X`. With neither part, it is a node's `when: always`."""

    test: Expression | None
    once: str | None
    """For `once`, a key to remember it by: unique in the story. `once.py` follows edits."""
    span: Span


@dataclass(frozen=True, slots=True)
class Line:
    """Something said, or the words of an option."""

    id: str
    """Its `#line:` tag, or else eight hex digits made from its node's title and its text."""
    text: str
    r"""With speaker and markup, and `{0}`, `{1}` for `values`.

    The escapes `\\ \{ \} \[ \] \:` are still in it, and no other backslash or brace is.
    """
    values: tuple[Expression, ...]
    condition: Condition | None
    tags: tuple[str, ...]
    """Without `#`, and without `line:` and `shadow:` tags."""
    tagged: bool
    """Whether the file gives its id."""
    shadow: str | None
    """The id of the line whose words, and translations, it shares."""
    node: str
    """Its node's `name`."""
    comment: str
    span: Span
    end: Span
    """Just after its text, condition and tags: where a further tag would go."""
    anchors: tuple[tuple[int, int], ...] = ()
    """Offsets in `text` from which it is out of step with the file, each with the one in `span`."""

    def tag(self, name: str) -> str | None:
        """Return what follows the colon in its last tag of this name."""
        values = [tag.partition(":")[2] for tag in self.tags if tag.startswith(f"{name}:")]
        return values[-1] if values else None


@dataclass(frozen=True, slots=True)
class Item:
    """One `->` or `=>`, and what is indented under it."""

    line: Line
    body: Block


@dataclass(frozen=True, slots=True)
class Options:
    items: tuple[Item, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class LineGroup:
    items: tuple[Item, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Clause:
    condition: Condition | None
    """None for `else`."""
    body: Block


@dataclass(frozen=True, slots=True)
class If:
    """Runs the first clause that holds. `<<once>>` is one whose first condition has `once`."""

    clauses: tuple[Clause, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Set:
    variable: Variable
    operator: str | None
    """The `+` of `+=`, and so on. None for `=` and `to`."""
    value: Expression
    span: Span

    @property
    def step(self) -> tuple[str, Expression] | None:
        """The sign and the amount of `$a += 1`, `$a to $a - 1` or the like."""
        match self.operator, self.value:
            case "+" | "-" as sign, amount:
                return sign, amount
            case None, Binary("+" | "-" as sign, Variable(self.variable.name), amount):
                return sign, amount
            case None, Binary("+", amount, Variable(self.variable.name)):
                return "+", amount
        return None


@dataclass(frozen=True, slots=True)
class Jump:
    target: Expression
    """A title that is written bare is a `Literal`."""
    detour: bool
    span: Span

    @property
    def title(self) -> str | None:
        """None if it is worked out in play."""
        return title if isinstance(title := constant_of(self.target), str) else None


@dataclass(frozen=True, slots=True)
class Return:
    span: Span


@dataclass(frozen=True, slots=True)
class Stop:
    span: Span


@dataclass(frozen=True, slots=True)
class Wait:
    seconds: Expression
    span: Span


@dataclass(frozen=True, slots=True)
class Evaluate:
    """`<<call f()>>`, which drops the result."""

    call: Call
    span: Span


@dataclass(frozen=True, slots=True)
class Command:
    """One for the host."""

    parts: tuple[str | Expression, ...]
    """Plain text and expressions, to be joined."""
    tags: tuple[str, ...]
    span: Span

    @property
    def name(self) -> str | None:
        """None if it is worked out in play."""
        first, *others = self.parts
        if not isinstance(first, str):
            return None
        name = first.split()[0]
        return None if others and name == first else name


Statement = Line | Options | LineGroup | If | Set | Jump | Return | Stop | Wait | Evaluate | Command
Block = tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Node:
    title: str
    name: str
    """Unique in the story: its title, or in a node group `Title.subtitle` or `Title.1a2b3c4d`."""
    headers: tuple[tuple[str, str], ...]
    when: tuple[Condition, ...]
    """All must hold. A node that has any is in a node group."""
    tracking: str | None
    """`always` or `never`."""
    body: Block
    span: Span
    """Of its title."""

    @property
    def source(self) -> Source:
        """The node as a script's line, whose text and id are its title."""
        return Source(self.title, self.span.source.path, self.span.source.line, 1, self.title)


@dataclass(frozen=True, slots=True)
class Declaration:
    """A variable, whether it is declared or only used."""

    name: str
    type: str | None
    """None if the story does not show it. It is then that of the bank that holds the variable."""
    default: Value
    formula: Expression | None
    """A smart variable is worked out from this whenever it is read, and is never stored."""
    declared: bool
    span: Span


@dataclass(frozen=True, slots=True)
class Enum:
    name: str
    cases: Mapping[str, Value]
    span: Span


@dataclass(frozen=True, slots=True)
class Signature:
    """A function's types. None stands for any."""

    parameters: tuple[str | None, ...]
    result: str | None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Story:
    """Everything in a project's files, in their order."""

    nodes: Mapping[str, Node]
    """By `name`."""
    titles: Mapping[str, tuple[Node, ...]]
    """What a jump can name: one node with no `when`, or the nodes of a group."""
    declarations: Mapping[str, Declaration]
    """Every variable that the story names."""
    enums: Mapping[str, Enum]
    lines: Mapping[str, Line]
    """Every line and option by id, shadows too."""
    functions: Mapping[str, Signature]
    """Those that the host must give, as the story uses them."""
    members: Mapping[Member, Value]
    paths: tuple[str, ...]
    language: str | None = None
    """The `baseLanguage` of a `.yarnproject`."""

    def jumps(self) -> Iterator[tuple[Node, str, Jump]]:
        """Yield each node, a title that it names in a jump, and that jump."""
        for node in self.nodes.values():
            for jump in all_of(Jump, [node]):
                if jump.title is not None:
                    yield node, jump.title, jump

    def variables(self) -> Iterator[tuple[Source, Variable, bool, bool]]:
        """Yield a node, a variable in it, whether that is set, and whether it is read to be set."""
        # A smart variable's formula belongs to no node, so its own row of the file stands for one.
        for declaration in self.declarations.values():
            for variable in variables_in(declaration.formula):
                yield declaration.span.source, variable, False, False
        for node in self.nodes.values():
            source = node.source
            for variable in variables_in(*(condition.test for condition in node.when)):
                yield source, variable, False, False
            for statement in walk(node.body):
                if target := variable_set_by(statement):
                    yield source, target, True, False
                if isinstance(statement, Set) and statement.operator:
                    yield source, statement.variable, False, True
                for variable in variables_in(*expressions_in(statement)):
                    yield source, variable, False, False


def variable_set_by(statement: Statement) -> Variable | None:
    """Return what a `<<set>>` changes, or what a line's `#input:` asks for."""
    if isinstance(statement, Line):
        if not ((name := statement.tag("input")) and name.isidentifier()):
            return None
        source, end, _ = statement.end
        start = source.text.rfind(f"input:{name}", 0, end) + len("input:")
        return Variable(name, Span(source, start))
    return statement.variable if isinstance(statement, Set) else None


def branches_of(statement: Statement) -> tuple[Item | Clause, ...]:
    if isinstance(statement, Options | LineGroup):
        return statement.items
    return statement.clauses if isinstance(statement, If) else ()


def walk(block: Block) -> Iterator[Statement]:
    """Yield every statement at any depth in the file's order, and each item's line among them."""
    for statement in block:
        yield statement
        for branch in branches_of(statement):
            if isinstance(branch, Item):
                yield branch.line
            yield from walk(branch.body)


def statements_of(nodes: Iterable[Node]) -> Iterator[Statement]:
    return (statement for node in nodes for statement in walk(node.body))


def all_of(kind: type[_Kind], nodes: Iterable[Node]) -> Iterator[_Kind]:
    return (statement for statement in statements_of(nodes) if isinstance(statement, kind))


def expressions_of(node: Node) -> Iterator[Expression]:
    yield from (condition.test for condition in node.when if condition.test)
    for statement in walk(node.body):
        yield from expressions_in(statement)


def expressions_in(statement: Statement) -> list[Expression]:
    """Return the expressions that a statement itself works out, without those of its blocks."""
    match statement:
        case Line(values=values, condition=condition):
            return [*values, condition.test] if condition and condition.test else [*values]
        case If(clauses):
            return [it.condition.test for it in clauses if it.condition and it.condition.test]
        case Command(parts):
            return [part for part in parts if not isinstance(part, str)]
        case Set(value=value) | Jump(value) | Wait(value) | Evaluate(value):
            return [value]
    return []


def constant_of(expression: Expression) -> Value | None:
    match expression:
        case Literal(value):
            return value
        case Unary("-", Literal(float(number))):
            return 0 - number
    return None


def terms_in(*expressions: Expression | None) -> Iterator[Expression]:
    return (term for each in expressions if each for term, _ in term_depths(each))


def variables_in(*expressions: Expression | None) -> Iterator[Variable]:
    return (term for term in terms_in(*expressions) if isinstance(term, Variable))


def term_depths(expression: Expression) -> Iterator[tuple[Expression, int]]:
    """Yield an expression and all inside it from left to right, each with how deep it lies."""
    waiting = [(expression, 0)]
    while waiting:
        term, depth = waiting.pop()
        yield term, depth
        match term:
            case Unary(operand=operand):
                waiting.append((operand, depth + 1))
            case Binary(left=left, right=right):
                waiting += (right, depth + 1), (left, depth + 1)
            case Call(arguments=arguments):
                waiting += ((argument, depth + 1) for argument in reversed(arguments))


def option_ids(story: Story) -> set[str]:
    return {item.line.id for it in all_of(Options, story.nodes.values()) for item in it.items}
