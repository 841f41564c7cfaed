"""Lays a dialogue out without playing it."""

import os
from typing import Unpack

from settext.core.state import Pending, State
from settext.layout.box import Box
from settext.markup.interpreter import begin
from settext.markup.values import Role
from settext.runtime.options import DialogueOptions, start_of
from settext.runtime.reading import Reading, read_through

_NO_STATE = State()


def wrap(
    text: str,
    *,
    state: State | None = None,
    seed: int | None = None,
    role: Role | str | None = None,
    **options: Unpack[DialogueOptions],
) -> list[Box]:
    """Return every box up to the end or the first prompt, fully typed. `state` stays as it is."""
    boxes, _, fault = read(text, state, seed, role, options)
    if fault:
        raise fault
    return boxes


def read(
    text: str,
    state: State | None,
    seed: int | None,
    role: Role | str | None,
    options: DialogueOptions,
) -> Reading:
    """As `wrap`, but with the prompt that it stops at, and the boxes before a fault."""
    source, setup, placing = start_of(text, role, options)
    if setup.script.is_story:
        from settext.runtime.yarn_player import read_story

        seed = int.from_bytes(os.urandom(4)) if seed is None else seed
        return read_story(source, setup, placing, state or _NO_STATE, seed)
    stage = begin(source, setup, placing, Pending(state or _NO_STATE), seed)
    return read_through(stage, placing.area)
