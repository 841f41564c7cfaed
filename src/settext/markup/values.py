"""What arguments become once bound, beyond plain numbers and strings."""

from enum import StrEnum
from typing import NamedTuple

from settext.core.source import Key


class Dialect(NamedTuple):
    """The syntax and ranges that a rule set accepts."""

    names: bool
    """Whether lines and slots may have names, and keywords any case."""
    literal_bars: bool
    has_game_limits: bool
    """Whether slots, ids and names must be ones that the game has."""
    ignores_unknown_words: bool
    """Whether an option that is none of its words counts as left out, as opposed to an error."""
    integer_bits: int
    integers_wrap: bool
    has_rich_text: bool
    """Whether it has bold, italic, ruby, any colour, and plurals by the language's rules."""

    def keyword(self, text: str) -> str:
        return text.strip().lower() if self.names else text

    def holds(self, number: int) -> bool:
        return number >> self.integer_bits - 1 in (0, -1)


FIT_DIALECT = Dialect(
    names=True,
    literal_bars=True,
    has_game_limits=False,
    ignores_unknown_words=False,
    integer_bits=64,
    integers_wrap=False,
    has_rich_text=True,
)


class Role(StrEnum):
    """What a string is shown as."""

    BOX = "box"
    BUBBLE = "bubble"
    LABEL = "label"
    DESCRIPTION = "description"
    """The small print under an item that is given or found."""
    SHOP = "shop"
    """The same under an item on a shop's display."""
    LIST = "list"
    """The small print beside a list of items or medals, outside battle and the pause menu."""
    BATTLE_LIST = "battle-list"
    PAUSE_LIST = "pause-list"
    HELP = "help"
    """How to perform an action command."""
    QUEST = "quest"
    """A quest's description on the board."""
    CALL = "call"
    """Inserted into another string, whose role it takes."""

    @property
    def is_main_box(self) -> bool:
        return self in MAIN_BOX_ROLES


MAIN_BOX_ROLES = Role.BOX, Role.CALL
"""A called line that is played by itself goes in the main box too."""


class Argument(NamedTuple):
    """One parameter as written, and how far from the command's opening bar it starts."""

    text: str
    offset: int


class LineRef(NamedTuple):
    """A line that a command names: one of the dialogue, of the named table, or of another map."""

    id: Key
    role: Role = Role.BOX
    table: str | None = None
    map: Key | None = None


class Nested(NamedTuple):
    """Markup inside a parameter, with `{` and `}` turned back into bars and commas."""

    text: str
    offset: int
    role: Role


class Letters(NamedTuple):
    """A parameter that is shown as text, and how far from the opening bar it starts."""

    text: str
    offset: int


class Word(NamedTuple):
    """One of the few words that commands say by themselves, such as "yes"."""

    name: str


class VariableRef(NamedTuple):
    """A number to be read when the command runs: from a variable or, with no slot, the money."""

    slot: Key | None
    may_hold_name: bool = False
    """Whether it stands for an item, which under `fit` can be a name."""


class Entity(NamedTuple):
    """A character as written, to be looked up among the defined names when the command runs."""

    name: Key


class FlagTest(NamedTuple):
    slot: Key
    wanted: bool


class Choices(NamedTuple):
    """The options of a `prompt`: where each leads, what it says, and which one cancels."""

    lines: tuple[LineRef, ...]
    labels: tuple[LineRef | Nested | Word, ...]
    cancel: int | None
    first: int = 0
    """How many arguments stand before the first id. Labels that are ids follow the last."""
