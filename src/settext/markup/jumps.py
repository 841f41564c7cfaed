"""How commands steer: inserting text, and going on in another line."""

from collections.abc import Callable

from settext.bugfables.organise_lines import organise
from settext.core.source import new_tuple
from settext.markup.marks import SkipRule
from settext.markup.stage import Stage
from settext.markup.tokens import CommandToken, Token
from settext.markup.values import LineRef, Nested


def organised(stage: Stage, tokens: list[Token], limit: float | None = None) -> list[Token]:
    """Break lines ahead of running them, if the rules do."""
    limit, setup = limit or stage.memory.wrap_limit, stage.setup
    if limit is None or not setup.rules.breaks_ahead:
        return tokens
    size, area, strings = stage.writer.style.size_x, setup.area, stage.state.strings
    return organise(tokens, limit, size, area.font, setup.game, strings, setup.script)


def insert(stage: Stage, tokens: list[Token]) -> None:
    """Run these tokens in place of the running command."""
    draft = stage.writer.draft
    draft.origin = draft.origin or stage.token.span
    stage.reader.insert(tokens)
    # A called line keeps its own spans, and is the same whatever the state.
    stage.has_decided = not tokens or tokens[0].pinned


def break_anew(stage: Stage, limit: float | None = None) -> None:
    """Break the current line again, with what was inserted, and go on from the same place."""
    if not stage.setup.rules.breaks_ahead:
        return
    reader = stage.reader
    # To the breaker an unknown command has no width, so it can mark the place.
    here = CommandToken("|here|", *stage.token.span)
    whole = [*reversed([*reader.passed_backwards()]), here, *reader.rest()]
    reader.charge_for(whole)
    broken = organised(stage, whole, limit)
    place = next(index for index, token in enumerate(broken) if token is here)
    reader.replace_rest(broken[place + 1 :])


def redirect(stage: Stage, tokens: list[Token], *, clear: bool) -> None:
    """Go on with another string in place of the current one."""
    if not stage.guide.enters(stage, tokens, clear):
        stage.reader.replace([])
        stage.memory.skips_closing_wait = True
        return
    tokens = organised(stage, tokens)
    stage.reader.charge_for(tokens)
    if clear:
        tokens = [new_tuple(CommandToken, ("|blank|", *stage.token.span.pin())), *tokens]
    stage.reader.replace(tokens)


def jump(stage: Stage, line: LineRef, *, clear: bool) -> None:
    redirect(stage, stage.tokens_of(line), clear=clear)
    stage.writer.mark(SkipRule.STOP_SKIP)


def goto(stage: Stage, line: LineRef, *, clear: bool = True, then: tuple[Nested, ...] = ()) -> None:
    """Jump as `goto` does, which also ends a textbox of the game's history."""
    appended = [token for command in then for token in stage.tokens_of(command)]
    redirect(stage, stage.tokens_of(line) + appended, clear=clear)
    stage.history.store(stage.setup, stage.writer.style, stage.memory.wrap_limit)


def branch(stage: Stage, taken: bool, action: Callable[[Stage], None]) -> bool:
    """Every check goes through here, so that a tool can follow both sides."""
    stage.has_decided = True
    return stage.guide.branch(stage, taken, action)


def jump_if(stage: Stage, taken: bool, line: LineRef, *, clear: bool) -> None:
    branch(stage, taken, lambda stage: jump(stage, line, clear=clear))
