"""What arguments become once bound, beyond plain numbers and strings."""

from enum import StrEnum
from typing import NamedTuple

from settext.markup.source import Key


class Dialect(NamedTuple):
    """The syntax and ranges that a rule set accepts."""

    names: bool
    """Whether lines and slots may have names, and keywords any case. If not, slots have ranges."""
    literal_bars: bool
    integer_bits: int

    def keyword(self, text: str) -> str:
        return text.strip().lower() if self.names else text

    def holds(self, number: int) -> bool:
        return -(1 << self.integer_bits - 1) <= number < 1 << self.integer_bits - 1


GAME_DIALECT = Dialect(names=False, literal_bars=False, integer_bits=32)
FIT_DIALECT = Dialect(names=True, literal_bars=True, integer_bits=64)


class Role(StrEnum):
    """What a string is shown as."""

    BOX = "box"
    BUBBLE = "bubble"
    LABEL = "label"
    CALL = "call"
    """Inserted into another string, whose role it takes."""


class Argument(NamedTuple):
    """One parameter as written, and how far from the command's opening bar it starts."""

    text: str
    offset: int


class LineRef(NamedTuple):
    """A line that a command names: one of the dialogue, or a row of the named table."""

    id: Key
    role: Role = Role.BOX
    table: str | None = None


class Nested(NamedTuple):
    """Markup inside a parameter, with `{` and `}` turned back into bars and commas."""

    text: str
    offset: int
    role: Role


class Word(NamedTuple):
    """One of the few words that commands say by themselves, such as "yes"."""

    name: str


class Variable(NamedTuple):
    """A number to be read when the command runs: from a variable or, with no slot, the money."""

    slot: Key | None


class Entity(NamedTuple):
    """A character as written, to be looked up among the defined names when the command runs."""

    name: Key


class FlagTest(NamedTuple):
    slot: Key
    wanted: bool


class Options(NamedTuple):
    """The options of a `prompt`: where each leads, what it says, and which one cancels."""

    lines: tuple[LineRef, ...]
    labels: tuple[LineRef | Nested | Word, ...]
    cancel: int | None
