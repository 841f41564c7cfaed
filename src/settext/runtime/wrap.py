"""The functions that need no `Dialogue`."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Unpack

from settext.bugfables.context import Context
from settext.bugfables.organise import organise
from settext.bugfables.typesetter import game_font
from settext.core.errors import UsageError
from settext.core.languages import language_tag
from settext.core.source import Source, Span, new_tuple
from settext.fonts.loading import FontChoice, load_font
from settext.layout.box import Box
from settext.markup.commands import binder_for
from settext.markup.interpreter import begin
from settext.markup.tokens import untokenize
from settext.markup.values import GAME_DIALECT, Role
from settext.runtime.reading import Reading, read_through
from settext.runtime.setup import Options, as_script, context_of, start_of
from settext.runtime.state import Pending, State
from settext.script.script import Lines, Script, ScriptLine

_NO_STATE = State()


def wrap(
    text: str,
    *,
    state: State | None = None,
    seed: int | None = None,
    role: Role | str | None = None,
    **options: Unpack[Options],
) -> list[Box]:
    """Return every box up to the end or the first prompt, fully typed. `state` stays as it is."""
    boxes, _, fault = read(text, state, seed, role, options)
    if fault:
        raise fault
    return boxes


def read(
    text: str, state: State | None, seed: int | None, role: Role | str | None, options: Options
) -> Reading:
    """As `wrap`, but with the prompt that it stops at, and the boxes before a fault."""
    source, setup, placing = start_of(text, role, options)
    if setup.script.is_story:
        from settext.runtime.yarn_player import read_story

        seed = int.from_bytes(os.urandom(4)) if seed is None else seed
        return read_story(source, setup, placing, state or _NO_STATE, seed)
    stage = begin(source, setup, placing, Pending(state or _NO_STATE), seed)
    return read_through(stage, placing.area)


@lru_cache(maxsize=32)
def _context(**given: Any) -> Context:
    return context_of(given)


def organise_lines(
    text: str,
    max_offset: float,
    *,
    size: float = 1.0,
    font: FontChoice | None = None,
    font_size: int | None = None,
    language: str | int = "en",
    english_break_fix: bool = False,
    paused: bool = False,
    shop: bool = False,
    key_labels: Sequence[str] | None = None,
    state: State | None = None,
    script: Script | Lines | None = None,
) -> str:
    """Return `text` with the line breaks that the game's OrganiseLines would put in."""
    language = language_tag(language)
    if language == "ja":  # Before tokenizing, so that even a stray bar passes, as in the game.
        return text
    if not abs(max_offset) < 1e30 or not abs(size) < 1e30:
        raise UsageError(f"max_offset and size must be finite, not {max_offset} and {size}")
    source = new_tuple(Source, (text, "<text>", 1, 1, None, ""))
    if isinstance(text, ScriptLine):
        source, script = text.source, script or text.script
    script = as_script(script)
    labels = key_labels and tuple(key_labels)
    tokens = organise(
        binder_for(GAME_DIALECT).tokenize(text, new_tuple(Span, (source, 0, False))),
        max_offset,
        size,
        game_font(language, script.settings.game_fonts)
        if font is None
        else load_font(font, language, font_size),
        language,
        _context(paused=paused, shop=shop, english_break_fix=english_break_fix, key_labels=labels),
        state.strings if state else {},
        script,
    )
    return untokenize(tokens)
