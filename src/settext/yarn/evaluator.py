"""Works out expressions and conditions, within the limits on what runs between two waits."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from random import Random
from typing import Any, TypeVar

from settext.core import limits
from settext.core.errors import RunawayError, SetTextError, excerpt
from settext.yarn import tree
from settext.yarn.library import FUNCTIONS, Needs
from settext.yarn.tree import Value
from settext.yarn.values import ONCE, VISITS, Variables, as_value, operate, plain, type_of

_T = TypeVar("_T")
_R = TypeVar("_R")
Functions = Mapping[str, Callable[..., Any]]


class Evaluator:
    def __init__(
        self, story: tree.Story, variables: Variables, functions: Functions, seed: int, draws: int
    ) -> None:
        self._story, self._variables, self._functions = story, variables, functions
        self.seed, self.draws = seed, draws
        self.commands = self.characters = 0
        self._depth = 0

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

    def open_nodes(self, title: str) -> list[tree.Node]:
        """Return the nodes with a title whose `when` headers all hold."""
        nodes = self._story.titles.get(title, ())
        self.spend(characters=len(nodes))
        return [node for node in nodes if all(map(self.holds, node.when))]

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
                if declared.formula is None:
                    return self._variables.get(declared.name, declared.default)
                return self._nested(self.value, declared.formula)
            case tree.Member():
                return self._story.members[expression]
            case tree.Unary(operator="not"):
                return not self.value(expression.operand)
            case tree.Unary():
                return operate("-", 0.0, self.value(expression.operand))
            case tree.Binary(operator="and"):
                return bool(self.value(expression.left) and self.value(expression.right))
            case tree.Binary(operator="or"):
                return bool(self.value(expression.left) or self.value(expression.right))
            case tree.Binary():
                left, right = self.value(expression.left), self.value(expression.right)
                return self.combine(expression.operator, left, right)
            case tree.Call():
                result = self._checked(expression.function, self.call(expression))
                self.spend(characters=len(result) if isinstance(result, str) else 0)
                return result

    def call(self, call: tree.Call) -> object:
        """Return whatever a function does. The host's come before the standard ones."""
        name, arguments = call.function, [self.value(each) for each in call.arguments]
        if name in self._functions:
            try:
                return self._functions[name](*map(plain, arguments))
            except Exception as error:
                raise SetTextError(f"{name}() raised {type(error).__name__}: {error}") from error
        if name not in FUNCTIONS:
            near = get_close_matches(name, [*self._functions, *FUNCTIONS], 1)
            hint = f"did you mean {near[0]}()?" if near else "the game must give it in functions="
            raise SetTextError(f"there is no function {name}(); {hint}", call.span.place)
        function = FUNCTIONS[name]
        match function.needs:
            case Needs.CHANCE:
                return function.run(self.chance(), *arguments)
            case Needs.VISITS:
                return function.run(self._variables.count(f"{VISITS}{arguments[0]}"))
            case Needs.OPEN_NODES:
                return function.run(self._nested(self.open_nodes, str(arguments[0])))
        return function.run(*arguments)

    def _checked(self, name: str, result: object) -> Value:
        """Return a function's result as a value of the type that the story uses it as."""
        signature, value = self._story.functions.get(name), as_value(result)
        wanted = signature.result if signature else None
        if wanted is not None and wanted in self._story.enums:
            wanted = type_of(next(iter(self._story.enums[wanted].cases.values())))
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
