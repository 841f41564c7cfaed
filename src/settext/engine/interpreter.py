"""Runs markup from one stop to the next, and says what is to be shown and done on the way.

Invariants:
- The real `State` is never written. Changes go to a pending view, and out as steps.
- Each stretch starts from the real state, so it sees what the host changed at the last stop.
- A command that stops is kept in the cursor, and finished by its resumer when the stop is over.
- All work is charged to the budgets in `limits`, which only a wait for input refills.
"""

from collections.abc import Callable
from typing import Any, Self

from settext.commands.binding import Call
from settext.commands.events import Event
from settext.commands.values import Entity, LineRef, Nested, Role, Variable, Word
from settext.engine.crashes import refuse_crash
from settext.engine.cursor import Cursor, Frame
from settext.engine.history import NOTED_ON_READING, History, ReadHistory
from settext.engine.setup import Setup
from settext.engine.single import with_one_color_a_line
from settext.engine.state import Change, Pending, State
from settext.engine.steps import Pause, Prompt, Signal, Step, Stop, Wait, split_at_clears
from settext.fonts.font import Sprite
from settext.layout.box import SPRITE_LETTER, Box, Run, Style
from settext.layout.page import boxes_of
from settext.layout.setting import Feed
from settext.markup import limits
from settext.markup.errors import BadArgumentError, RunawayError, SetTextError
from settext.markup.source import Key, Source, Span
from settext.markup.tokens import Bar, Command, Text, Token, tokenize, untokenize
from settext.script.words import word

Handler = Callable[..., None]

HANDLERS: dict[str, Handler] = {}
"""By action. `settext.engine.handlers` fills this and `RESUMERS` as it is imported."""
RESUMERS: dict[str, Handler] = {}

_TEST_MODE_COMMANDS = {
    *("next", "blank", "speed", "icon", "menu", "color", "shaky", "faketail", "rainbow"),
    *("glitchy", "wavy", "goto", "call", "minibubble", "breakend"),
}


class Interpreter:
    def __init__(
        self, setup: Setup, state: State | Pending, cursor: Cursor, history: History, depth: int = 0
    ) -> None:
        self.setup, self.real_state, self.cursor, self.history = setup, state, cursor, history
        self.depth = depth
        """How many strings enclose this one, when it is a bubble or a label."""
        self.state = Pending(state)
        self.steps: list[Step] = []
        self.token = Command("||", Span(Source("")))
        """The command that is running."""
        self.recolors_lines = False
        """Whether a colour was set in single rendering, where it takes the whole line."""

    @classmethod
    def begin(
        cls, source: Source, setup: Setup, state: State, role: Role = Role.BOX, seed: int = 0
    ) -> Self:
        """Return an interpreter that stands at the start of a string."""
        run = cls(setup, state, new_cursor(setup, role, seed), setup.rules.new_history())
        run.start(source)
        return run

    def start(self, source: Source) -> None:
        self.token = Command("||", Span(source))
        self.history.restart(self.style)
        opening = self.setup.opening_for(self.cursor.role)
        self.cursor.frames = [Frame(self.markup(opening) + self.organise(self.tokens_of(source)))]

    @property
    def style(self) -> Style:
        return self.cursor.style

    def restyle(self, **changes: Any) -> None:
        self.cursor.style = self.cursor.style._replace(**changes)

    @property
    def in_box(self) -> bool:
        """Whether this is dialogue mode, as opposed to a bubble, a label or a box of history."""
        return self.cursor.role.is_main_box

    def run(self, answer: object = None) -> Stop:
        """Finish what stopped, given the answer to it, and run to the next stop.

        The steps are in `self.steps`, also those before a fault.
        """
        try:
            return self._run_to_stop(answer)
        finally:
            if self.recolors_lines:
                self.steps = with_one_color_a_line(self.steps)

    def _run_to_stop(self, answer: object) -> Stop:
        cursor = self.cursor
        stopped, cursor.stop = cursor.stop, None
        self.steps, self.state = [], Pending(self.real_state)
        if stopped and stopped.wait is not Wait.HOST:
            cursor.commands_run = cursor.characters_entered = 0
            cursor.unread = False
        if stopped and stopped.wait in (Wait.CLOSE, Wait.FINISHED):
            cursor.stop = Stop(Wait.FINISHED)
        elif stopped and stopped.command:
            self._dispatch(stopped.command, RESUMERS, answer)

        while cursor.stop is None:
            if not cursor.frames:
                if cursor.skips_closing_wait:
                    self.keep_reading_time()
                cursor.stop = Stop(Wait.FINISHED if cursor.skips_closing_wait else Wait.CLOSE)
                break
            frame = cursor.frames[-1]
            if frame.index == len(frame.tokens):
                cursor.frames.pop()
                continue
            token = frame.tokens[frame.index]
            frame.index += 1
            cursor.passed.append(token)
            if isinstance(token, Command):
                self.perform(token)
            else:
                self._text(token)
        return cursor.stop

    def _text(self, token: Text | Bar) -> None:
        text, span = ("|", token.span) if isinstance(token, Bar) else token
        offset = 0
        for index, letters in enumerate(text.split("\n")):
            if index:
                self.steps.append(Feed(self.style.size_y))
            if shown := letters.replace("\r", ""):
                self.steps.append(Run(shown, self.style, span.shifted(offset)))
                self.history.record(" " * shown.count(" ") if self.style.single else shown)
                self.cursor.unread |= not shown.isspace()
            offset += len(letters) + 1

    def perform(self, token: Command) -> None:
        cursor = self.cursor
        cursor.commands_run += 1
        if cursor.commands_run > limits.COMMANDS:
            raise _runaway(f"{limits.COMMANDS:,} commands").at(token.span.place)
        if token.name.strip().lower() in NOTED_ON_READING:
            self.history.record(token.text)
        if cursor.commands_to_ignore > 0:
            cursor.commands_to_ignore -= 1
        elif (
            not cursor.testing or "line" in token.name or token.name.lower() in _TEST_MODE_COMMANDS
        ):
            self._dispatch(token, HANDLERS)

    def _dispatch(self, token: Command, handlers: dict[str, Handler], *answer: object) -> None:
        self.token = token
        call = self.call
        try:
            if self.setup.rules.dialect.has_game_limits:
                refuse_crash(call, self.setup.script, self.cursor.role)
            arguments = {name: self.resolve(value) for name, value in call.arguments.items()}
            handlers[call.spec.action](self, *answer, **arguments, **call.spec.presets)
        except SetTextError as error:
            raise error.at(token.span.place) from None

    @property
    def call(self) -> Call:
        return self.setup.binder.bind(self.token)

    def resolve(self, value: object) -> object:
        if type(value) is Variable:
            if value.slot is None:
                return self.state.money
            return (
                self.state.vars.get(value.slot, 0)
                if value.may_hold_name
                else self.number_in(value.slot)
            )
        if type(value) is Entity:
            speaker = self.cursor.look.speaker
            return speaker if value.name == "this" and speaker is not None else value.name
        return value

    def number_in(self, slot: Key) -> int:
        number = self.state.vars.get(slot, 0)
        if not isinstance(number, int):
            raise BadArgumentError(
                f"variable {slot} holds {number!r}, and a whole number is needed"
            )
        return number

    # What handlers do with the box and the state.

    def show(self, sprite: Sprite, count: int = 1) -> None:
        self.charge(max(count, 0))
        if count > 0:
            self.steps.append(Run(SPRITE_LETTER * count, self.style, self.token.span.pin(), sprite))
            self.cursor.unread = True

    def dress(self, **changes: Any) -> None:
        self.cursor.look = self.cursor.look._replace(**changes)
        self.steps.append(self.cursor.look)

    def reveal(self) -> None:
        if self.cursor.look.hidden:
            self.dress(hidden=False)

    def change(self, change: Change) -> None:
        self.state.apply(change)
        self.steps.append(change)

    def set(self, bank: str, key: Key, value: object) -> None:
        self.change(Change("set", bank, key, value))

    def wait(self, wait: Wait, prompt: Prompt | None = None) -> None:
        self.cursor.stop = Stop(wait, self.token, prompt)

    def keep_reading_time(self) -> None:
        """Before the box goes, make the pause after its last letter hold even if skipped."""
        if not self.setup.rules.waits_before_clearing:
            return
        for index in reversed(range(len(self.steps))):
            step = self.steps[index]
            if isinstance(step, Pause):
                self.steps[index : index + 1] = Signal.STOP_SKIP, step._replace(forced=True)
                return
            if step is Signal.CLEAR or (isinstance(step, Run) and not step.text.isspace()):
                return

    def afford(self, characters: int) -> None:
        """Refuse text that the budget has no room for, before it is made."""
        if self.cursor.characters_entered + characters > limits.CHARACTERS:
            raise _runaway(f"{limits.CHARACTERS:,} characters")

    def charge(self, characters: int) -> None:
        self.afford(characters)
        self.cursor.characters_entered += characters

    # Where tokens come from.

    def markup(self, text: str) -> list[Token]:
        """Return tokens for markup that the running command stands for."""
        return self.setup.binder.tokenize(text, self.token.span.pin())

    def tokens_of(self, text: Source | LineRef | Nested | Word) -> list[Token]:
        if isinstance(text, Word):
            return self.markup(word(self.setup.script, text.name).text)
        source = self.setup.script.target(text) if isinstance(text, LineRef) else text
        span = (
            self.token.span.shifted(source.offset) if isinstance(source, Nested) else Span(source)
        )
        return self.setup.binder.tokenize(source.text, span)

    def value(self, value: object) -> list[Token]:
        """Return tokens for a value from the state, whose commands run only if the rules say so."""
        text = value if isinstance(value, str) else str(value)
        if self.setup.rules.is_markup(text):
            return self.markup(text)
        return [Text(text, self.token.span.pin())] if text else []

    def organise(self, tokens: list[Token], limit: float | None = None) -> list[Token]:
        """Break lines ahead of running them, if the rules do."""
        limit = limit or self.cursor.wrap_limit
        if limit is None or self.setup.rules.break_ahead is None:
            return tokens
        setup, size = self.setup, self.style.size_x
        area, strings = setup.area, self.state.strings
        return self.setup.rules.break_ahead(
            tokens, limit, size, area.font, area.language, setup.context, strings, setup.script
        )

    # How handlers steer.

    def insert(self, tokens: list[Token]) -> None:
        """Run these tokens in place of the running command."""
        cursor = self.cursor
        if self.depth + len(cursor.frames) > limits.NESTING:
            raise _too_deep()
        self.charge(sum(len(token.text) for token in tokens))
        if cursor.passed and cursor.passed[-1] is self.token:
            cursor.passed.pop()
        cursor.frames.append(Frame(tokens))

    def break_anew(self, limit: float | None = None) -> None:
        """Break the current line again, with what was inserted, and go on from the same place."""
        if self.setup.rules.break_ahead is None:
            return
        cursor = self.cursor
        rest = [token for each in reversed(cursor.frames) for token in each.tokens[each.index :]]
        # To the breaker an unknown command has no width, so it can mark the place.
        bookmark = Command("|here|", self.token.span)
        whole = [*cursor.passed, bookmark, *rest]
        self.charge(sum(len(token.text) for token in whole))
        broken = self.organise(whole, limit)
        resume = next(index for index, token in enumerate(broken) if token is bookmark)
        cursor.frames = [Frame(broken, resume + 1)]

    def redirect(self, tokens: list[Token], *, clear: bool) -> None:
        """Go on with another string in place of the current one."""
        tokens = self.organise(tokens)
        self.charge(sum(len(token.text) for token in tokens))
        self.cursor.frames = [Frame(self.markup("|blank|") + tokens if clear else tokens)]
        self.cursor.passed = []

    def jump(self, line: LineRef, *, clear: bool) -> None:
        self.redirect(self.tokens_of(line), clear=clear)
        self.steps.append(Signal.STOP_SKIP)

    def goto(self, line: LineRef, *, clear: bool = True, then: tuple[Nested, ...] = ()) -> None:
        """Jump as `goto` does, which also ends a textbox of the game's history."""
        appended = [token for command in then for token in self.tokens_of(command)]
        self.redirect(self.tokens_of(line) + appended, clear=clear)
        self.history.store(self)

    def branch(self, taken: bool, action: Callable[["Interpreter"], None]) -> bool:
        """Do `action` if a check says so, and return whether it was done.

        Every check goes through here, so that a tool can follow both sides.
        """
        if taken:
            action(self)
        return taken

    # Text outside the main box.

    def aside(self, tokens: list[Token], role: Role) -> "Interpreter":
        """Run a bubble's or label's text to its end. Its effects on the world become ours."""
        depth = self.depth + len(self.cursor.frames) + 1
        if depth > limits.NESTING:
            raise _too_deep()
        self.charge(sum(len(token.text) for token in tokens))
        cursor = new_cursor(self.setup, role, self.cursor.seed)
        cursor.commands_run = self.cursor.commands_run
        cursor.characters_entered = self.cursor.characters_entered
        inner = Interpreter(self.setup, self.state, cursor, ReadHistory(), depth)
        inner.token = self.token
        cursor.frames = [Frame(inner.organise(tokens))]
        inner.run()
        self.cursor.commands_run = cursor.commands_run
        self.cursor.characters_entered = cursor.characters_entered
        for step in inner.steps:
            if isinstance(step, Change):
                self.change(step)
            elif isinstance(step, Event):
                self.steps.append(step)
        return inner

    def finished_boxes(self) -> list[tuple[Box, float]]:
        """Return each box of the last stretch, laid out, with the seconds of its pauses."""
        area = self.setup.area_for(self.cursor.role)
        boxes = []
        for steps in split_at_clears(self.steps):
            pages = boxes_of(steps, self.setup.rules.typeset, area, self.cursor.look)
            box = pages[0]._replace(lines=tuple(line for page in pages for line in page.lines))
            boxes.append((box, sum(step.seconds for step in steps if isinstance(step, Pause))))
        return [each for each in boxes if not each[0].is_empty] or boxes[:1]

    def break_entry(self, markup: str) -> str:
        return untokenize(self.organise(self.markup(markup)))

    def print_entry(self, markup: str) -> Box:
        cursor = Cursor(Role.LABEL, Style(), None, look=self.cursor.look)
        cursor.frames = [Frame(tokenize(markup, Span(Source(markup, "<history>"))))]
        inner = Interpreter(self.setup, self.real_state, cursor, ReadHistory())
        inner.run()
        return inner.finished_boxes()[-1][0]._replace(area=self.setup.area)


def new_cursor(setup: Setup, role: Role, seed: int) -> Cursor:
    limit = None if role in (Role.LABEL, Role.DESCRIPTION) else setup.area_for(role).width
    return Cursor(role, setup.style_for(role), limit, seed)


def _runaway(budget: str) -> RunawayError:
    return RunawayError(
        f"the script runs past the limit of {budget} without waiting for the player"
    )


def _too_deep() -> RunawayError:
    cause = f"inserted text, bubbles and labels nest past the limit of {limits.NESTING}"
    return RunawayError(f"{cause}; does one contain itself?")


def handles(*actions: str) -> Callable[[Handler], Handler]:
    """Make a function the behaviour of these actions. It gets the interpreter and the arguments."""
    return _registrar(HANDLERS, actions)


def resumes(*actions: str) -> Callable[[Handler], Handler]:
    """Make a function finish these actions after their stop. It gets the answer too."""
    return _registrar(RESUMERS, actions)


def _registrar(table: dict[str, Handler], actions: tuple[str, ...]) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        table.update(dict.fromkeys(actions, handler))
        return handler

    return register
