"""All that a command can act on, and where the interpreter stands in its text."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from settext.bugfables.names import word
from settext.core import limits
from settext.core.chain import Chain
from settext.core.errors import BadArgumentError, RunawayError
from settext.core.source import Key, Source, new_tuple
from settext.core.state import Change, Pending
from settext.layout.passage import Look, Style
from settext.markup.binding import BoundCommand
from settext.markup.marks import Question, StopPoint, Wait
from settext.markup.setup import NO_HISTORY, History, Setup
from settext.markup.tokens import CommandToken, Text, Token
from settext.markup.values import MAIN_BOX_ROLES, LineRef, Nested, Role, VariableRef, Word
from settext.markup.writer import PassageDraft, Writer

Level = tuple[list[Token], int]
"""A string's tokens, which never change, and the index of the next to run."""

_Passed = Chain[tuple[list[Token], int, int]]
"""Stretches of tokens, each with its start and end."""
_NO_ITEMS: Chain[Any] = Chain()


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
        self._passed: _Passed = _NO_ITEMS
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
        self._passed, self._start = _NO_ITEMS, 0

    def replace_rest(self, tokens: list[Token]) -> None:
        """Go on in the same line, with these tokens for what is left of it."""
        passed = self._passed_up_to(self.index)
        self.replace(tokens)
        self._passed = passed

    def _passed_up_to(self, end: int) -> _Passed:
        stretch = self.tokens, self._start, end
        return self._passed.plus(stretch) if end > self._start else self._passed

    def rest(self) -> list[Token]:
        return [token for tokens, index in reversed(self.levels) for token in tokens[index:]]

    def passed_backwards(self) -> Iterator[Token]:
        """Yield what has run of the current line, with inserted text in place of its command."""
        for tokens, start, end in reversed(self._passed_up_to(self.index)):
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


Handler = Callable[..., None]

_NO_COMMAND = CommandToken("||", Source(""))
_NOTHING: Mapping[Any, Any] = {}


_Use = Literal["save", "check"]


def _not_for(*uses: _Use, default: Any) -> Any:
    return field(default=default, metadata=dict.fromkeys(uses, False))


@dataclass(slots=True)
class Memory:
    """What commands leave for later ones. Its values are replaced, never changed.

    Unless it says otherwise, a field is saved, and makes `check` follow a line once for each of
    its values. Saves go by its name and leave out its default, so neither may change.
    """

    wrap_limit: float | None = None
    """What the game breaks lines at; None is nowhere."""
    seed: int | None = None
    option: int | None = _not_for("check", default=None)
    """The position of the last option or item taken."""
    names: tuple[tuple[Key, int], ...] = _not_for("check", default=())
    """The characters that `define` has named."""
    open_bubbles: tuple[tuple[int, bool], ...] = _not_for("check", default=())
    """The number of each, and whether it is held open."""
    random_draws: int = _not_for("check", default=0)
    commands_to_ignore: int = 0
    bubbles_shown: int = _not_for("check", default=0)
    trail: int = _not_for("check", default=0)
    """A sum over the lines that were entered, the same in every language. See `Journal`."""
    size_locked: bool = False
    skips_closing_wait: bool = False
    testing: bool = False
    quest_prompt: bool = _not_for("check", default=False)
    entered: Chain[Source] = _not_for("save", "check", default=_NO_ITEMS)  # noqa: RUF009

    @classmethod
    def fields_for(cls, use: _Use) -> dict[str, Any]:
        """Return the name and the default of each field that counts there."""
        return {each.name: each.default for each in fields(cls) if each.metadata.get(use, True)}

    def __copy__(self) -> "Memory":
        return Memory(*_all_fields(self))  # The usual way takes ten times as long.

    def lines_entered(self) -> list[Source]:
        """Return each once, the latest first."""
        return list(dict.fromkeys(reversed(self.entered)))


_all_fields = attrgetter(*[each.name for each in fields(Memory)])


class Guide:
    """Decides which way the interpreter goes. This one follows the state; `check` has another."""

    handlers: Mapping[str, Handler] = _NOTHING
    """By action, those to use in place of the usual ones."""
    enters_asides = False
    """Whether it guides the text of bubbles and labels too."""
    has_host = True
    """Whether anything listens for events, whose classes take time to make."""

    def draw(self, drawn: int, count: int) -> int:
        """Return which of so many lines a random jump takes."""
        return drawn

    def branch(self, stage: "Stage", taken: bool, action: Callable[["Stage"], None]) -> bool:
        """Do `action` if a check says so, and return whether it was done."""
        if taken:
            action(stage)
        return taken

    def enters(self, stage: "Stage", tokens: list[Token], clear: bool) -> bool:
        """Say whether to go on in another line, as opposed to ending here."""
        return True

    def line(self, stage: "Stage", line: LineRef) -> list[Token]:
        return self.tokens(stage, stage.setup.script.target(line))

    def tokens(self, stage: "Stage", source: Source) -> list[Token]:
        return stage.setup.binder.tokens_of(source)

    def value(self, stage: "Stage", variable: VariableRef) -> Key:
        if variable.slot is None:
            return stage.state.money
        if variable.may_hold_name:
            value: Key = stage.state.vars.get(variable.slot, 0)
            return value
        return stage.number_in(variable.slot)


BY_STATE = Guide()


class StageCheckpoint(NamedTuple):
    """The interpreter between two commands, as far as it must be known to go on from there."""

    reader: Reader
    style: Style
    look: Look
    unread: bool
    memory: Memory
    stop: StopPoint | None
    history: object = None
    """What `History.checkpoint` gave."""
    offset: int = 0
    runs: int = 0
    marks: int = 0
    """These three say how much of its passage was written."""


class Stage:
    """Changes go to a pending view of the state, and into the passage as marks. So the real state
    changes only when typing gets there."""

    __slots__ = (
        *("call", "guide", "history", "in_box", "keeps_checkpoints", "memory", "reader", "role"),
        *("has_decided", "setup", "state", "stop", "token", "writer"),
    )

    call: BoundCommand
    """The running command, bound."""

    def __init__(
        self,
        setup: Setup,
        role: Role,
        state: Pending,
        reader: Reader,
        writer: Writer,
        memory: Memory,
    ) -> None:
        self.setup, self.role, self.state = setup, role, state
        self.reader, self.writer, self.memory = reader, writer, memory
        self.in_box = role in MAIN_BOX_ROLES
        """Whether this is dialogue mode, as opposed to a bubble, a label or a box of history."""
        self.history: History = NO_HISTORY
        self.guide = BY_STATE
        self.keeps_checkpoints = False
        self.has_decided = False
        """Whether a check or an insert has run, which might go otherwise if it ran again."""
        self.token = _NO_COMMAND
        """The running command, as written."""
        self.stop: StopPoint | None = None

    @classmethod
    def at(
        cls, place: StageCheckpoint, setup: Setup, role: Role, state: Pending, draft: PassageDraft
    ) -> "Stage":
        """Return a stage that goes on from a checkpoint, and writes into `draft`."""
        writer = Writer(place.style, place.look, draft)
        stage = cls(setup, role, state, copy(place.reader), writer, copy(place.memory))
        writer.unread, stage.stop = place.unread, place.stop
        stage.token = (place.stop and place.stop.command) or _NO_COMMAND
        return stage

    def checkpoint(self) -> StageCheckpoint:
        writer, draft = self.writer, self.writer.draft
        pen = writer.style, writer.look, writer.unread
        rest = copy(self.memory), self.stop, self.history.checkpoint()
        return StageCheckpoint(
            copy(self.reader), *pen, *rest, draft.length, len(draft.runs), len(draft.marks)
        )

    def wait(self, wait: Wait, question: Question | None = None) -> None:
        self.stop = new_tuple(StopPoint, (wait, self.token, question, None))

    def hear_player(self) -> None:
        """Note that a wait for input is over, which refills the budgets."""
        self.reader.commands = self.reader.characters = 0
        self.writer.unread = False

    def change(self, change: Change) -> None:
        self.state.apply(change)
        self.writer.mark(change)

    def set(self, bank: str, key: Key, value: object) -> None:
        self.change(Change("set", bank, key, value))

    def number_in(self, slot: Key) -> int:
        number = self.state.vars.get(slot, 0)
        if not isinstance(number, int):
            raise BadArgumentError(
                f"variable {slot} holds {number!r}, and a whole number is needed"
            )
        return number

    def markup(self, text: str) -> list[Token]:
        """Return tokens for markup that the running command stands for."""
        return self.setup.binder.tokenize(text, self.token.span.pin())

    def tokens_of(self, text: Source | LineRef | Nested | Word) -> list[Token]:
        if isinstance(text, LineRef):
            return self.guide.line(self, text)
        if isinstance(text, Word):
            return self.markup(word(self.setup.script, text.name).text)
        if isinstance(text, Nested):
            return self.setup.binder.tokenize(text.text, self.token.span.shifted(text.offset))
        return self.guide.tokens(self, text)

    def tokens_of_value(self, value: object) -> list[Token]:
        """Return tokens for a value from the state, whose commands run only if the rules say so."""
        text = value if isinstance(value, str) else str(value)
        if self.setup.rules.is_markup(text):
            return self.markup(text)
        return [Text(text, *self.token.span.pin())] if text else []
