"""Reads a story straight through, with no player, no clock and no history."""

from settext.engine.reading import LETTERS_PER_BOX, Reading, too_many_boxes
from settext.engine.setup import Placing, Setup
from settext.engine.state import State
from settext.engine.stories.teller import Teller
from settext.engine.waits import Wait
from settext.layout.box import Box, layout
from settext.markup import limits
from settext.markup.errors import RunawayError
from settext.markup.source import Source


def read_story(title: Source, setup: Setup, placing: Placing, state: State, seed: int) -> Reading:
    """Stop at the end, a prompt or a fault, or on coming to a place again with equal state."""
    teller = Teller.begin(title, setup, placing.role, seed)
    # The state's own class is left behind, since setting one of its fields may change the game.
    state = State(dict(state.flags), dict(state.vars), dict(state.strings))
    boxes: list[Box] = []
    seen: set[object] = set()
    weight = 0
    while True:
        draft = teller.writer.draft
        fault = teller.run(state, None, 0)
        if isinstance(fault, RunawayError):
            return Reading([], None, fault)
        draft.marks.clear()
        if (visit := teller.whereabouts) in seen:
            return Reading(boxes, None, None)
        seen.add(visit)
        if line := draft.following:
            laid_out = layout(line.passage(), placing.area) if line.look else []
            boxes += laid_out
            weight += max(len(laid_out), 1 + line.length // LETTERS_PER_BOX)
            if weight > limits.BOXES:
                return Reading([], None, too_many_boxes().at(teller.place))
        assert teller.stop
        if teller.stop.wait in (Wait.FINISHED, Wait.PROMPT):
            return Reading(boxes, teller.stop.question, fault)
