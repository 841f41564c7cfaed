"""Runs markup from one stop to the next.

A command that stops is kept in the `StopPoint`, and finished by its resumer when the wait is over.
So there are no callbacks, and a dialogue can be copied or saved between any two commands. All work
is charged to the budgets in `limits`, which only a wait for input refills.
"""

from functools import lru_cache

from settext.bugfables.limits import refuse_crash
from settext.core import limits
from settext.core.errors import RunawayError, SetTextError
from settext.core.source import Source, Span, new_tuple
from settext.core.state import Change, Pending
from settext.layout.passage import Feed, Run, Style
from settext.markup.binding import BoundCommand
from settext.markup.events import Event
from settext.markup.jumps import organised
from settext.markup.marks import WITHIN_PASSAGE, StopPoint, Wait
from settext.markup.setup import Placing, Setup
from settext.markup.stage import Memory, Reader, Stage, past_limit, too_deep
from settext.markup.tokens import FEED, CommandToken, Text, Token
from settext.markup.values import Role, VariableRef
from settext.markup.writer import PassageDraft, Writer

_TEST_MODE_COMMANDS = {
    *("next", "blank", "speed", "icon", "menu", "color", "shaky", "faketail", "rainbow"),
    *("glitchy", "wavy", "goto", "call", "minibubble", "breakend"),
}
_LONGEST_RUNAWAY_SHOWN = 1000
_CLOSE, _FINISHED = StopPoint(Wait.CLOSE), StopPoint(Wait.FINISHED)
_HOST = Wait.HOST
_STARTING = object()


def begin(
    source: Source, setup: Setup, placing: Placing, state: Pending, seed: int | None
) -> Stage:
    """Return a stage that stands at the start of a string."""
    reader = Reader(setup.binder.tokens_of(source))
    stage = Stage(
        setup, placing.role, state, reader, Writer(placing.style), Memory(placing.limit, seed)
    )
    stage.token = new_tuple(CommandToken, ("||", source, 0, False))
    if setup.catalog:
        stage.writer.look = setup.with_translated_name(stage.writer.look)
    if setup.rules.breaks_ahead:
        reader.tokens = organised(stage, reader.tokens)
    if placing.opening:
        reader.tokens = stage.markup(placing.opening) + reader.tokens
    return stage


def interpret(stage: Stage, answer: object = None) -> StopPoint:
    """Finish what stopped, given the answer to it, and run to the next stop."""
    reader, writer, history = stage.reader, stage.writer, stage.history
    stopped, stage.stop = stage.stop, None
    if stopped:
        if stopped.wait is not _HOST:
            stage.hear_player()
        if stopped.command is None:
            stage.stop = _FINISHED
        else:
            if stopped.wait in WITHIN_PASSAGE:
                writer.mark(stopped.wait)
            perform(stage, stopped.command, answer)
        if stage.keeps_checkpoints:
            writer.draft.checkpoints.append(stage.checkpoint())

    while stage.stop is None:
        index = reader.index
        if index == len(reader.tokens):
            if not reader.leave():
                _close(stage)
            continue
        token = reader.tokens[index]
        reader.index = index + 1
        if type(token) is CommandToken:
            reader.commands += 1
            if reader.commands > limits.COMMANDS:
                raise past_limit(f"{limits.COMMANDS:,} commands").at(token.span.place)
            if stage.keeps_checkpoints:
                _perform_and_checkpoint(stage, token)
            else:
                perform(stage, token)
        elif token is FEED:
            writer.draft.runs.append(_breakers_feed(writer.style))
        elif text := token.text.replace("\r", "") if type(token) is Text else "|":
            writer.write(text, new_tuple(Span, token[1:]))  # Quicker than `token.span`.
            history.record_letters(text, writer.style)
    return stage.stop


@lru_cache(maxsize=64)  # Shared, since a long string has thousands for the collector to visit.
def _breakers_feed(style: Style) -> Run:
    return Run("", style, FEED.span, feed=Feed())


def run_stretch(stage: Stage, answer: object) -> SetTextError | None:
    """As `interpret`, but a fault ends the dialogue, and is returned for when typing gets there."""
    draft = stage.writer.draft
    before = draft.length, len(draft.runs), len(draft.marks), len(draft.checkpoints)
    try:
        interpret(stage, answer)
    except SetTextError as fault:
        stage.stop = _FINISHED
        steps = sum(1 + len(each.runs) + len(each.marks) for each in draft.and_following())
        if isinstance(fault, RunawayError) and steps - sum(before[1:3]) > _LONGEST_RUNAWAY_SHOWN:
            draft.length, runs, marks, checkpoints = before
            del draft.runs[runs:], draft.marks[marks:], draft.checkpoints[checkpoints:]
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
    if stage.keeps_checkpoints:
        stage.writer.draft.checkpoints.append(stage.checkpoint())


def perform(stage: Stage, token: CommandToken, answer: object = _STARTING) -> None:
    """Start a command or, given the answer to its stop, finish it."""
    memory, binder = stage.memory, stage.setup.binder
    is_watched = memory.commands_to_ignore > 0 or memory.testing
    if is_watched and answer is _STARTING and _passes_over(stage, token):
        return
    stage.token = token
    stage.call = call = binder.calls.get(token.text) or binder.bind(token)
    spec, keywords = call.spec, call.keywords
    try:
        if call.rows or (not stage.in_box and binder.dialect.has_game_limits):
            refuse_crash(spec.name, call.arguments, call.rows, stage.setup.script, stage.role)
        if call.variables:
            keywords = _resolved(stage, call)
        if answer is not _STARTING:
            spec.resume(stage, answer, **keywords)
            return
        if spec.name in stage.history.recorded_commands:
            stage.history.record(token.text)
        stage.guide.handlers.get(spec.action, spec.run)(stage, **keywords)
    except SetTextError as error:
        raise error.at(token.span.place) from None


def _perform_and_checkpoint(stage: Stage, token: CommandToken) -> None:
    """Leave a checkpoint after each command that must not run twice."""
    draft, marks = stage.writer.draft, len(stage.writer.draft.marks)
    stage.has_decided = False
    perform(stage, token)
    if stage.stop or stage.has_decided or draft.following or len(draft.marks) > marks:
        stage.writer.draft.checkpoints.append(stage.checkpoint())


def _passes_over(stage: Stage, token: CommandToken) -> bool:
    memory, name = stage.memory, token.name
    if memory.commands_to_ignore > 0:
        memory.commands_to_ignore -= 1
    elif "line" in name or name.lower() in _TEST_MODE_COMMANDS:
        return False
    if name.strip().lower() in stage.history.recorded_commands:
        stage.history.record(token.text)
    return True


def _resolved(stage: Stage, call: BoundCommand) -> dict[str, object]:
    """Return a call's keywords, with the present value of each variable and of `this`."""
    keywords, speaker = dict(call.keywords), stage.writer.look.speaker
    for name in call.variables:
        if isinstance(value := keywords[name], VariableRef):
            keywords[name] = stage.guide.value(stage, value)
        else:
            keywords[name] = value.name if speaker is None else speaker
    return keywords


def run_beside(stage: Stage, tokens: list[Token], role: Role) -> tuple[list[PassageDraft], Memory]:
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
    if stage.guide.enters_asides:
        inner.guide = stage.guide
    reader.tokens = organised(inner, tokens)
    interpret(inner)
    outer.commands, outer.characters = reader.commands, reader.characters
    drafts = list(first.and_following())
    for _, mark in (each for draft in drafts for each in draft.marks):
        if isinstance(mark, Change | Event):
            stage.writer.mark(mark)
    return [draft for draft in drafts if draft.look] or drafts[:1], memory
