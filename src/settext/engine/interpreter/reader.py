"""Where the interpreter stands in its text, and how much work it may still do."""

from collections.abc import Iterator
from typing import TypeAlias

from settext.markup import limits
from settext.markup.errors import RunawayError
from settext.markup.tokens import Token

Level = tuple[list[Token], int]
"""A string's tokens, which never change, and the index of the next to run."""

_Passed: TypeAlias = "tuple[_Passed, list[Token], int, int] | None"
"""A chain of stretches of tokens, the last first, so that copies can share it."""


class Reader:
    __slots__ = ("_passed", "_start", "characters", "commands", "depth", "index", "outer", "tokens")

    def __init__(self, tokens: list[Token], outer: tuple[Level, ...] = (), depth: int = 0) -> None:
        self.tokens, self.index = tokens, 0
        self.outer = outer
        """The strings that this one was inserted into, the current line first."""
        self.depth = depth
        """How many strings enclose those, if they are a bubble's or a label's."""
        self.commands = self.characters = 0
        """Run and entered since the last wait for input."""
        self._passed: _Passed = None
        self._start = 0

    @property
    def levels(self) -> tuple[Level, ...]:
        return (*self.outer, (self.tokens, self.index))

    def insert(self, tokens: list[Token]) -> None:
        """Run these tokens in place of the command that was just read."""
        if self.depth + len(self.outer) >= limits.NESTING:
            raise too_deep()
        self.charge_for(tokens)
        self._passed = self._passed_up_to(self.index - 1)
        self.outer = self.levels
        self.tokens, self.index, self._start = tokens, 0, 0

    def leave(self) -> bool:
        """Go on in the string around this one. Return whether there is one."""
        if not self.outer:
            return False
        self._passed = self._passed_up_to(self.index)
        self.tokens, self.index = self.outer[-1]
        self.outer, self._start = self.outer[:-1], self.index
        return True

    def replace(self, tokens: list[Token]) -> None:
        """Go on with another line, and drop what is left of this one."""
        self.tokens, self.index, self.outer = tokens, 0, ()
        self._passed, self._start = None, 0

    def replace_rest(self, tokens: list[Token]) -> None:
        """Go on in the same line, with these tokens for what is left of it."""
        passed = self._passed_up_to(self.index)
        self.replace(tokens)
        self._passed = passed

    def _passed_up_to(self, end: int) -> _Passed:
        return (self._passed, self.tokens, self._start, end) if end > self._start else self._passed

    def rest(self) -> list[Token]:
        return [token for tokens, index in reversed(self.levels) for token in tokens[index:]]

    def passed_backwards(self) -> Iterator[Token]:
        """Yield what has run of the current line, with inserted text in place of its command."""
        passed = self._passed_up_to(self.index)
        while passed:
            passed, tokens, start, end = passed
            yield from (tokens[index] for index in range(end - 1, start - 1, -1))

    def check_room(self, characters: int) -> None:
        """Refuse text that the budget has no room for, before it is made."""
        if self.characters + characters > limits.CHARACTERS:
            raise past_limit(f"{limits.CHARACTERS:,} characters")

    def charge(self, characters: int) -> None:
        self.check_room(characters)
        self.characters += characters

    def charge_for(self, tokens: list[Token]) -> None:
        self.charge(sum([len(token.text) for token in tokens]))


def past_limit(budget: str) -> RunawayError:
    return RunawayError(
        f"the script runs past the limit of {budget} without waiting for the player"
    )


def too_deep() -> RunawayError:
    cause = f"inserted text, bubbles and labels nest past the limit of {limits.NESTING}"
    return RunawayError(f"{cause}; does one contain itself?")
