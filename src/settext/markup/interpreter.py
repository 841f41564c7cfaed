"""Runs markup from one stop to the next.

A command that stops is kept in the `Stop`, and finished by its resumer when the wait is over. So
there are no callbacks, and a dialogue can be copied or saved between any two commands. All work is
charged to the budgets in `limits`, which only a wait for input refills.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from settext.bugfables.crashes import refuse_crash
from settext.bugfables.organise_lines import FEED
from settext.core import limits
from settext.core.errors import RunawayError, SetTextError
from settext.core.source import Source, Span, new_tuple
from settext.layout.passage import Feed
from settext.markup.binding import Binder, Call
from settext.markup.events import Event
from settext.markup.jumps import organised
from settext.markup.stage import Memory, Reader, Stage, past_limit, too_deep
from settext.markup.tokens import Command, Text, Token
from settext.markup.values import Entity, Role, Variable
from settext.runtime.catalogs import with_translated_name
from settext.runtime.history import NOTED_ON_READING
from settext.runtime.state import Change, Pending
from settext.runtime.waits import WITHIN_PASSAGE, Stop, Wait
from settext.runtime.writer import Draft, Writer

if TYPE_CHECKING:
    from settext.runtime.setup import Placing, Setup

_TEST_MODE_COMMANDS = {
    *("next", "blank", "speed", "icon", "menu", "color", "shaky", "faketail", "rainbow"),
    *("glitchy", "wavy", "goto", "call", "minibubble", "breakend"),
}
_COMMANDS_KEPT = 4096
_LONGEST_RUNAWAY_SHOWN = 1000
_BREAKERS_FEED = Feed()
_CLOSE, _FINISHED = Stop(Wait.CLOSE), Stop(Wait.FINISHED)
_HOST = Wait.HOST


def begin(
    source: Source, setup: "Setup", placing: "Placing", state: Pending, seed: int | None
) -> Stage:
    """Return a stage that stands at the start of a string."""
    span = new_tuple(Span, (source, 0, False))
    reader = Reader(setup.binder.tokenize(source.text, span))
    stage = Stage(
        setup, placing.role, state, reader, Writer(placing.style), Memory(placing.limit, seed)
    )
    stage.token = new_tuple(Command, ("||", span))
    if setup.catalog:
        stage.writer.look = with_translated_name(stage.writer.look, setup.catalog)
    if setup.rules.breaks_ahead:
        reader.tokens = organised(stage, reader.tokens)
    if placing.opening:
        reader.tokens = stage.markup(placing.opening) + reader.tokens
    return stage


def interpret(stage: Stage, answer: object = None) -> Stop:
    """Finish what stopped, given the answer to it, and run to the next stop."""
    reader, writer, history = stage.reader, stage.writer, stage.history
    prepared = _prepared_for(stage.setup.binder)
    stopped, stage.stop = stage.stop, None
    if stopped:
        if stopped.wait is not _HOST:
            reader.commands = reader.characters = 0
            writer.unread = False
        if stopped.command is None:
            stage.stop = _FINISHED
        else:
            if stopped.wait in WITHIN_PASSAGE:
                writer.mark(stopped.wait)
            _perform(stage, stopped.command, prepared, answer)
        if stage.keeps_bookmarks:
            writer.draft.bookmarks.append(stage.bookmark())

    while stage.stop is None:
        index = reader.index
        if index == len(reader.tokens):
            if not reader.leave():
                _close(stage)
            continue
        token = reader.tokens[index]
        reader.index = index + 1
        if type(token) is Command:
            reader.commands += 1
            if reader.commands > limits.COMMANDS:
                raise past_limit(f"{limits.COMMANDS:,} commands").at(token.span.place)
            if stage.keeps_bookmarks:
                _perform_and_bookmark(stage, token, prepared)
            else:
                _perform(stage, token, prepared)
        elif token is FEED:
            writer.feed(_BREAKERS_FEED, token.span, "")
        elif text := token.text.replace("\r", "") if type(token) is Text else "|":
            writer.write(text, token.span)
            history.record_letters(text, writer.style)
    return stage.stop


def run_stretch(stage: Stage, answer: object) -> SetTextError | None:
    """As `interpret`, but a fault ends the dialogue, and is returned for when typing gets there."""
    draft = stage.writer.draft
    before = draft.length, len(draft.runs), len(draft.marks), len(draft.bookmarks)
    try:
        interpret(stage, answer)
    except SetTextError as fault:
        stage.stop = Stop(Wait.FINISHED)
        steps = sum(1 + len(each.runs) + len(each.marks) for each in draft.and_following())
        if isinstance(fault, RunawayError) and steps - sum(before[1:3]) > _LONGEST_RUNAWAY_SHOWN:
            draft.length, runs, marks, bookmarks = before
            del draft.runs[runs:], draft.marks[marks:], draft.bookmarks[bookmarks:]
            draft.following, stage.writer.draft = None, draft
        return fault
    return None


def _close(stage: Stage) -> None:
    if not stage.memory.skips_closing_wait:
        stage.stop = _CLOSE
    else:
        stage.stop = _FINISHED
        if stage.setup.rules.waits_before_clearing:
            stage.writer.keep_reading_time()
    if stage.keeps_bookmarks:
        stage.writer.draft.bookmarks.append(stage.bookmark())


class _Prepared(NamedTuple):
    """What running a command needs, worked out once for each way that it is written."""

    call: Call
    action: str
    keywords: dict[str, Any]
    variables: tuple[str, ...]
    """The keywords whose values are known only when it runs."""
    is_noted: bool


@lru_cache(maxsize=16)
def _prepared_for(binder: Binder) -> dict[str, _Prepared]:
    return {}


def _prepare(token: Command, binder: Binder, prepared: dict[str, _Prepared]) -> _Prepared:
    call = binder.bind(token)
    keywords = {
        name: value.name if type(value) is Entity and value.name != "this" else value
        for name, value in call.arguments.items()
    }
    variables = tuple([name for name, each in keywords.items() if type(each) in (Variable, Entity)])
    keywords.update(call.spec.presets)
    if len(prepared) >= _COMMANDS_KEPT:
        prepared.clear()
    is_noted = call.spec.name in NOTED_ON_READING
    found = prepared[token.text] = _Prepared(call, call.spec.action, keywords, variables, is_noted)
    return found


_STARTING = object()


def _perform(
    stage: Stage, token: Command, prepared: dict[str, _Prepared], answer: object = _STARTING
) -> None:
    memory = stage.memory
    is_watched = answer is _STARTING and (memory.commands_to_ignore > 0 or memory.testing)
    if is_watched and _passes_over(stage, token):
        return
    stage.token, setup = token, stage.setup
    stage.call, action, keywords, variables, is_noted = prepared.get(token.text) or _prepare(
        token, setup.binder, prepared
    )
    try:
        if setup.rules.dialect.has_game_limits:
            refuse_crash(stage.call, setup.script, stage.role)
        if variables:
            keywords = keywords | {name: _resolved(stage, keywords[name]) for name in variables}
        if answer is not _STARTING:
            stage.call.spec.resume(stage, answer, **keywords)
            return
        if is_noted:
            stage.history.record(token.text)
        (stage.guide.handlers.get(action) or stage.call.spec.run)(stage, **keywords)
    except SetTextError as error:
        raise error.at(token.span.place) from None


def _perform_and_bookmark(stage: Stage, token: Command, prepared: dict[str, _Prepared]) -> None:
    """Leave a bookmark after each command that must not run twice."""
    draft, marks = stage.writer.draft, len(stage.writer.draft.marks)
    stage.has_decided = False
    _perform(stage, token, prepared)
    if stage.stop or stage.has_decided or draft.following or len(draft.marks) > marks:
        stage.writer.draft.bookmarks.append(stage.bookmark())


def _passes_over(stage: Stage, token: Command) -> bool:
    memory, name = stage.memory, token.name
    if memory.commands_to_ignore > 0:
        memory.commands_to_ignore -= 1
    elif "line" in name or name.lower() in _TEST_MODE_COMMANDS:
        return False
    if name.strip().lower() in NOTED_ON_READING:
        stage.history.record(token.text)
    return True


def _resolved(stage: Stage, value: Variable | Entity) -> object:
    if isinstance(value, Variable):
        return stage.guide.value(stage, value)
    speaker = stage.writer.look.speaker
    return value.name if speaker is None else speaker


def perform(stage: Stage, token: Command) -> None:
    """Run one command, from outside the loop."""
    _perform(stage, token, _prepared_for(stage.setup.binder))


def run_beside(stage: Stage, tokens: list[Token], role: Role) -> tuple[list[Draft], Memory]:
    """Run a bubble's or label's text to its end. Its effects on the world become the stage's.

    Return the passages that have letters, or else an empty one, and what its commands noted.
    """
    outer, placing = stage.reader, stage.setup.placing(role)
    reader = Reader(tokens, depth=outer.depth + len(outer.outer) + 2)
    if reader.depth > limits.NESTING:
        raise too_deep()
    outer.charge_for(tokens)
    reader.commands, reader.characters = outer.commands, outer.characters
    memory = Memory(placing.limit, stage.memory.seed)
    inner = Stage(stage.setup, role, stage.state, reader, Writer(placing.style), memory)
    inner.token, first = stage.token, inner.writer.draft
    reader.tokens = organised(inner, tokens)
    interpret(inner)
    outer.commands, outer.characters = reader.commands, reader.characters
    drafts = list(first.and_following())
    for _, mark in (each for draft in drafts for each in draft.marks):
        if isinstance(mark, Change | Event):
            stage.writer.mark(mark)
    return [draft for draft in drafts if draft.look] or drafts[:1], memory
