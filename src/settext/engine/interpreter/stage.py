"""All that a command can act on."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from settext.commands.binding import Call
from settext.commands.values import LineRef, Nested, Role, Variable, Word
from settext.engine.history import NO_HISTORY, History
from settext.engine.interpreter.reader import Reader
from settext.engine.interpreter.writer import Draft, Writer
from settext.engine.state import Change, Pending
from settext.engine.waits import Question, Stop, Wait
from settext.layout.passage import Look, Style
from settext.markup.errors import BadArgumentError
from settext.markup.source import Key, Source, Span, new_tuple
from settext.markup.tokens import Command, Text, Token
from settext.script.words import word

if TYPE_CHECKING:
    from settext.engine.setup import Setup

Handler = Callable[..., None]

_Entered: TypeAlias = "tuple[_Entered, Source] | None"
"""A chain of lines, so that the copies in bookmarks can share it."""

_NO_COMMAND = Command("||", Span(Source("")))
_NOTHING: Mapping[Any, Any] = {}


@dataclass(slots=True)
class Memory:
    """What commands leave for later ones. Its mappings are replaced, never changed."""

    wrap_limit: float | None = None
    """What the game breaks lines at; None is nowhere."""
    seed: int | None = None
    random_draws: int = 0
    size_locked: bool = False
    skips_closing_wait: bool = False
    commands_to_ignore: int = 0
    testing: bool = False
    quest_prompt: bool = False
    option: int | None = None
    """The position of the last option or item taken."""
    bubbles_shown: int = 0
    names: tuple[tuple[Key, int], ...] = ()
    """The characters that `define` has named."""
    open_bubbles: tuple[tuple[int, bool], ...] = ()
    """The number of each, and whether it is held open."""
    trail: int = 0
    """A sum over the lines that were entered, the same in every language. See `journal`."""
    entered: "_Entered" = None

    def enter(self, line: Source) -> None:
        self.entered = self.entered, line

    def lines_entered(self) -> list[Source]:
        """Return each once, the latest first."""
        lines, link = dict[Source, None](), self.entered
        while link:
            link, line = link
            lines[line] = None
        return list(lines)


class Guide:
    """Decides which way the interpreter goes. This one follows the state; `check` has another."""

    handlers: Mapping[str, Handler] = _NOTHING
    """By action, those to use in place of the usual ones."""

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
        return stage.setup.binder.tokenize(source.text, new_tuple(Span, (source, 0, False)))

    def value(self, stage: "Stage", variable: Variable) -> Key:
        if variable.slot is None:
            return stage.state.money
        if variable.may_hold_name:
            value: Key = stage.state.vars.get(variable.slot, 0)
            return value
        return stage.number_in(variable.slot)


BY_STATE = Guide()


class Bookmark(NamedTuple):
    """The interpreter between two commands, as far as it must be known to go on from there."""

    reader: Reader
    style: Style
    look: Look
    unread: bool
    memory: Memory
    stop: Stop | None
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
        *("call", "guide", "history", "in_box", "keeps_bookmarks", "memory", "reader", "role"),
        *("has_decided", "setup", "state", "stop", "token", "writer"),
    )

    call: Call
    """The running command, bound."""

    def __init__(
        self,
        setup: "Setup",
        role: Role,
        state: Pending,
        reader: Reader,
        writer: Writer,
        memory: Memory,
    ) -> None:
        self.setup, self.role, self.state = setup, role, state
        self.reader, self.writer, self.memory = reader, writer, memory
        self.in_box = role is Role.BOX or role.is_main_box
        """Whether this is dialogue mode, as opposed to a bubble, a label or a box of history."""
        self.history: History = NO_HISTORY
        self.guide = BY_STATE
        self.keeps_bookmarks = False
        self.has_decided = False
        """Whether a check or an insert has run, which might go otherwise if it ran again."""
        self.token = _NO_COMMAND
        """The running command, as written."""
        self.stop: Stop | None = None

    @classmethod
    def at(
        cls, bookmark: Bookmark, setup: "Setup", role: Role, state: Pending, draft: Draft
    ) -> "Stage":
        """Return a stage that goes on from a bookmark, and writes into `draft`."""
        writer = Writer(bookmark.style, bookmark.look, draft)
        stage = cls(setup, role, state, copy(bookmark.reader), writer, copy(bookmark.memory))
        writer.unread, stage.stop = bookmark.unread, bookmark.stop
        stage.token = (bookmark.stop and bookmark.stop.command) or _NO_COMMAND
        return stage

    def bookmark(self) -> Bookmark:
        writer, draft = self.writer, self.writer.draft
        pen = writer.style, writer.look, writer.unread
        rest = copy(self.memory), self.stop, self.history.checkpoint()
        return Bookmark(
            copy(self.reader), *pen, *rest, draft.length, len(draft.runs), len(draft.marks)
        )

    def wait(self, wait: Wait, question: Question | None = None) -> None:
        self.stop = new_tuple(Stop, (wait, self.token, question, None))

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
        return [Text(text, self.token.span.pin())] if text else []
