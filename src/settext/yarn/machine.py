"""Runs a story, one step that the player or the host can notice at a time.

A machine is cheap, and is made anew from a `Position` after each wait for input. The limits on
what may run between two waits hold for its whole life.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple, TypeVar

from settext.core import limits
from settext.core.errors import (
    MissingLineError,
    RunawayError,
    SetTextError,
    UsageError,
    excerpt,
    suggestion,
)
from settext.yarn import once, tree
from settext.yarn.library import FUNCTIONS, Function, Needs
from settext.yarn.outline import Path
from settext.yarn.tags import tags_of
from settext.yarn.tree import Value
from settext.yarn.values import (
    ONCE,
    SEEN,
    VISITS,
    Variables,
    as_value,
    default_of,
    operate,
    plain,
    text_of,
    type_of,
)

_T = TypeVar("_T")
_R = TypeVar("_R")
Functions = Mapping[str, Callable[..., Any]]
Conditions = Sequence[tree.Condition | None]
"""Of one option, or one member of a group. All must hold."""
_UNREAD_FILE = "if it is in a file that was not read, name the story's folder or project"


class Evaluator:
    def __init__(
        self, story: tree.Story, variables: Variables, functions: Functions, seed: int, draws: int
    ) -> None:
        self._story, self._variables, self._functions = story, variables, functions
        self.seed, self.draws = seed, draws
        self.commands = self.characters = 0
        self._depth = 0
        self.answer: Callable[[Value], Value] = lambda value: value
        """May replace what chance or a function of the host has given."""

    def spend(self, commands: int = 0, characters: int = 0) -> None:
        self.commands += commands
        self.characters += characters
        if self.commands > limits.COMMANDS:
            raise RunawayError(f"more than {limits.COMMANDS:,} commands ran with no wait for input")
        if self.characters > limits.CHARACTERS:
            made = f"more than {limits.CHARACTERS:,} characters were worked out"
            raise RunawayError(f"{made} with no wait for input")

    def chance(self) -> Random:
        """Return the source of the next draw, which depends on the seed and its number alone."""
        self.draws += 1
        return Random(f"{self.seed} {self.draws}")

    def holds(self, condition: tree.Condition | None) -> bool:
        if condition is None:
            return True
        if condition.once and self._variables.get(ONCE + condition.once, False):
            return False
        return condition.test is None or bool(self.value(condition.test))

    def which_hold(self, members: Sequence[Conditions]) -> list[int]:
        self.spend(characters=len(members))
        return [index for index, own in enumerate(members) if all(map(self.holds, own))]

    def value(self, expression: tree.Expression) -> Value:
        try:
            self.spend(characters=1)
            return self._value(expression)
        except SetTextError as error:
            error.at(expression.span.place)
            raise
        except RecursionError:
            raise RunawayError("smart variables and conditions nest too deeply here") from None

    def combine(self, sign: str, left: Value, right: Value) -> Value:
        result = operate(sign, left, right)
        self.spend(characters=len(result) if isinstance(result, str) else 0)
        return result

    def _value(self, expression: tree.Expression) -> Value:
        match expression:
            case tree.Literal():
                return expression.value
            case tree.Variable():
                declared = self._story.declarations[expression.name]
                if declared.formula:
                    return self._nested(self.value, declared.formula)
                if declared.type is None:
                    return self._variables.get_untyped(declared.name)
                return self._variables.get(declared.name, declared.default)
            case tree.Member():
                return self._story.members[expression]
            case tree.Unary(operator="not"):
                return not self.value(expression.operand)
            case tree.Unary():
                return self.combine("-", 0.0, self.value(expression.operand))
            case tree.Binary(operator="and"):
                return bool(self.value(expression.left) and self.value(expression.right))
            case tree.Binary(operator="or"):
                return bool(self.value(expression.left) or self.value(expression.right))
            case tree.Binary():
                left, right = self.value(expression.left), self.value(expression.right)
                return self.combine(expression.operator, left, right)
            case tree.Call():
                arguments = [self.value(each) for each in expression.arguments]
                result = self._checked(expression.function, self.call(expression, arguments))
                name = expression.function
                if name in self._functions or FUNCTIONS[name].needs is Needs.CHANCE:
                    result = self.answer(result)
                self.spend(characters=len(result) if isinstance(result, str) else 0)
                return result

    def call(self, call: tree.Call, arguments: Sequence[Value]) -> object:
        """Return whatever a function does. The host's come before the standard ones."""
        name = call.function
        if name in self._functions:
            try:
                return self._functions[name](*map(plain, arguments))
            except Exception as error:
                raise SetTextError(f"{name}() raised {type(error).__name__}: {error}") from error
        if name not in FUNCTIONS:
            known = *self._functions, *FUNCTIONS
            hint = suggestion(name, known, "the game must give it in functions=", "{}()")
            raise SetTextError(f"there is no function {name}(){hint}", call.span.place)
        return FUNCTIONS[name].run(*self._given(FUNCTIONS[name], arguments))

    def _given(self, function: Function, arguments: Sequence[Value]) -> Sequence[object]:
        match function.needs:
            case Needs.CHANCE:
                return [self.chance(), *arguments]
            case Needs.VISITS:
                return [self._variables.count(f"{VISITS}{arguments[0]}")]
            case Needs.OPEN_NODES:
                nodes = self._story.titles.get(str(arguments[0]), ())
                return [self._nested(self.which_hold, [node.when for node in nodes])]
        return arguments

    def _checked(self, name: str, result: object) -> Value:
        """Return a function's result as a value of the type that the story uses it as."""
        signature, value = self._story.functions.get(name), as_value(result)
        kind = signature.result if signature else None
        wanted = kind and type_of(default_of(kind, self._story.enums))
        if value is None or wanted not in (None, type_of(value)):
            need = f"the story needs a {wanted or 'Bool, Number or String'}"
            raise SetTextError(f"{name}() returned {excerpt(repr(result))}, but {need}")
        return value

    def _nested(self, work: Callable[[_T], _R], argument: _T) -> _R:
        if self._depth >= limits.NESTING:
            raise RunawayError(f"smart variables and conditions nest over {limits.NESTING} deep")
        self._depth += 1
        try:
            return work(argument)
        finally:
            self._depth -= 1


class CallFrame(NamedTuple):
    node: str
    path: Path = (-1,)
    """Of what ran last. It ends in -1 at the top of a block."""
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
    """Where a story has got to. `Position(entering="Start", seed=7)` begins one."""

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


def _specificity(conditions: Conditions) -> int:
    """Count each `once`, and each part of a test that `and`, `or` or `xor` joins."""
    given = [each for each in conditions if each]
    terms = tree.terms_in(*(each.test for each in given))
    joins = sum(isinstance(it, tree.Binary) and it.operator in ("and", "or", "xor") for it in terms)
    return joins + sum(bool(each.once) + bool(each.test) for each in given)


class Say(NamedTuple):
    line: tree.Line
    values: tuple[Value, ...]
    """One for each of `line.values`. `values.text_of` writes them."""


class Offer(NamedTuple):
    """Options, of which at least one is enabled. `Machine.choose` must answer it."""

    options: tuple[Say, ...]
    enabled: tuple[bool, ...]
    seconds: float | None = None


class Order(NamedTuple):
    """A command for the host, with its expressions filled in."""

    command: tree.Command
    parts: tuple[str, ...]
    """The text of each of `command.parts`."""

    @property
    def text(self) -> str:
        return "".join(self.parts).strip()


class Delay(NamedTuple):
    seconds: float


Step = Say | Offer | Order | Delay


class Machine:
    def __init__(
        self,
        story: tree.Story,
        position: Position,
        variables: Variables,
        functions: Functions | None = None,
        saliency: str | None = None,
    ) -> None:
        self._story, self._variables = story, variables
        self.left: list[str] = []
        """The nodes that have ended, which a save needs."""
        self.calls: list[tuple[str, tuple[Value, ...]]] = []
        """The host's functions that a `<<call>>` has run, with their arguments."""
        self.seconds: float | None = None
        """The time limit that the last line has set. It is for the first options that follow."""
        self._functions = functions or {}
        self._frames, self._entering = list(position.frames), position.entering
        self._strategy = strategy_named(saliency)
        self.evaluator = Evaluator(story, variables, self._functions, position.seed, position.draws)

    @property
    def position(self) -> Position:
        """Just after the last step. After an `Offer`, it is where `choose` is called."""
        evaluator = self.evaluator
        return Position(tuple(self._frames), self._entering, evaluator.seed, evaluator.draws)

    def step(self) -> Step | None:
        """Run up to the next step, and return it. None is the end of the story."""
        if self._entering is not None:
            title, self._entering = self._entering, None
            once.follow_edits(self._story, self._variables)
            self._enter(title)
        while self._frames:
            if step := self._run_next():
                return step
        return None

    def options_after(self, line: tree.Line) -> Offer | None:
        """Step to the options just after the line that was said, if one can be chosen."""
        self.seconds = tags_of(line, self._story).seconds if line.tags else None
        frame = self._frames[-1]
        # A fault in the options comes up again, once the player has read the line.
        with suppress(SetTextError):
            if self._advance() and (offer := self.offer()):
                return offer
        self._frames[-1] = frame
        return None

    def offer(self) -> Offer | None:
        """Work out the options at the position. With none to choose, `step` falls through."""
        options = statement_at(self._story, self.position)
        if not isinstance(options, tree.Options):
            return None
        lines = [item.line for item in options.items]
        if not (indexes := set(self._open([[line.condition] for line in lines]))):
            return None
        enabled = tuple(index in indexes for index in range(len(lines)))
        return Offer(tuple(map(self._say, lines)), enabled, self.seconds)

    def choose(self, index: int) -> None:
        """Take one of the options that were offered as enabled."""
        options = statement_at(self._story, self.position)
        assert isinstance(options, tree.Options)
        self._descend(index, options.items[index].line.condition)
        self.seconds = None

    def fill_in(self, value: Value) -> None:
        """Answer the line that was said, which has an `#input:` tag."""
        line = statement_at(self._story, self.position)
        assert isinstance(line, tree.Line)
        self._variables.set(line.tag("input") or "", value)
        self.seconds = None

    def _shown(self, expression: tree.Expression) -> Value:
        """Work out a value that goes to the player or the host, and decides nothing here."""
        return self.evaluator.value(expression)

    def _open(self, members: Sequence[Conditions]) -> list[int]:
        """Return the indexes of the options, or of a group's members, that may be taken."""
        return self.evaluator.which_hold(members)

    def _say(self, line: tree.Line) -> Say:
        values = tuple(map(self._shown, line.values))
        self.evaluator.spend(characters=sum(len(text_of(value)) for value in values))
        return Say(line, values)

    def _advance(self) -> tree.Statement | None:
        frame = self._frames[-1]
        if (ahead := following(self._story.nodes[frame.node], frame)) is None:
            return None
        self._frames[-1] = frame.at(ahead[0])
        return ahead[1]

    def _run_next(self) -> Step | None:
        if (statement := self._advance()) is None:
            self._leave()
            return None
        try:
            self.evaluator.spend(commands=1)
            return self._carry_out(statement)
        except SetTextError as error:
            error.at(statement.span.place)
            raise

    def _carry_out(self, statement: tree.Statement) -> Step | None:
        evaluator = self.evaluator
        match statement:
            case tree.Line() if evaluator.holds(statement.condition):
                self._use(statement.condition)
                return self._say(statement)
            case tree.Options():
                return self.offer()
            case tree.LineGroup():
                return self._say_one_of(statement)
            case tree.If():
                for index, clause in enumerate(statement.clauses):
                    if evaluator.holds(clause.condition):
                        self._descend(index, clause.condition)
                        break
            case tree.Set():
                value = evaluator.value(statement.value)
                if statement.operator:
                    old = evaluator.value(statement.variable)
                    value = evaluator.combine(statement.operator, old, value)
                is_step = isinstance(value, float) and statement.step is not None
                self._variables.set(statement.variable.name, value, is_step=is_step)
            case tree.Jump():
                title = text_of(evaluator.value(statement.target))
                while self._frames and not statement.detour:
                    self._leave()
                self._enter(title)
            case tree.Return():
                self._leave()
            case tree.Stop():
                while self._frames:
                    self._leave()
            case tree.Wait():
                return Delay(max(float(self._shown(statement.seconds)), 0))
            case tree.Evaluate():
                call = statement.call
                arguments = tuple(map(evaluator.value, call.arguments))
                if call.function in self._functions:
                    self.calls.append((call.function, tuple(map(plain, arguments))))
                evaluator.call(call, arguments)
            case tree.Command():
                return self._order(statement)
        return None

    def _order(self, command: tree.Command) -> Order:
        parts = [it if isinstance(it, str) else text_of(self._shown(it)) for it in command.parts]
        self.evaluator.spend(characters=sum(map(len, parts)))
        return Order(command, tuple(parts))

    def _say_one_of(self, group: tree.LineGroup) -> Say | None:
        lines = [item.line for item in group.items]
        if not (indexes := self._open([[line.condition] for line in lines])):
            return None
        members = {f"line:{lines[it].id}": [lines[it].condition] for it in indexes}
        index = indexes[self._pick(members)]
        self._descend(index, lines[index].condition)
        return self._say(lines[index])

    def _pick(self, members: Mapping[str, Conditions]) -> int:
        """Take one of a group's open members, which are given by their keys. Return its index."""
        keys = list(members)
        ranks = [(self._variables.count(SEEN + key), _specificity(members[key])) for key in keys]
        key = self.evaluator.answer(keys[self._strategy.pick(ranks, self.evaluator.chance)])
        if key not in keys:
            raise UsageError(f"{excerpt(repr(key))} is not one of {excerpt(', '.join(keys))}")
        self._count_up(f"{SEEN}{key}")
        return keys.index(str(key))

    def _use(self, condition: tree.Condition | None) -> None:
        if condition is not None and condition.once is not None:
            self._variables.set(ONCE + condition.once, True)
            self._remember(ONCE + condition.once)

    def _count_up(self, key: str) -> None:
        count = self.evaluator.combine("+", self._variables.count(key), 1.0)
        self._variables.set(key, count, is_step=True)
        self._remember(key)

    def _remember(self, key: str) -> None:
        once.remember(self._story, self._variables, key)

    def _descend(self, branch: int, condition: tree.Condition | None) -> None:
        self._use(condition)
        frame = self._frames[-1]
        self._frames[-1] = frame.at((*frame.path, branch, -1))

    def _enter(self, title: str) -> None:
        """Start a node. A group in which none may run is passed over."""
        if title not in self._story.titles:
            hint = suggestion(title, self._story.titles, _UNREAD_FILE)
            raise MissingLineError(f"there is no node {excerpt(repr(title))}{hint}")
        if len(self._frames) > limits.NESTING:
            raise RunawayError(f"detours nest more than {limits.NESTING} deep")
        group = self._story.titles[title]
        if not (nodes := [group[index] for index in self._open([it.when for it in group])]):
            return
        node = nodes[self._pick({it.name: it.when for it in nodes}) if nodes[0].when else 0]
        for condition in node.when:
            self._use(condition)
        self._frames.append(CallFrame(node.name))

    def _leave(self) -> None:
        """End the running node, which is when its visit counts."""
        node = self._story.nodes[self._frames.pop().node]
        self.left.append(node.name)
        if node.tracking != "never":
            for name in dict.fromkeys((node.title, node.name)):
                self._count_up(VISITS + name)
