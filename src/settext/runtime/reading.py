"""Reads a dialogue straight through, with no player, no clock and no history."""

from typing import NamedTuple

from settext.core import limits
from settext.core.errors import RunawayError, SetTextError
from settext.core.source import new_tuple
from settext.layout.box import Area, Box, layout
from settext.markup.interpreter import interpret
from settext.markup.marks import Question, Wait
from settext.markup.stage import Guide, Stage
from settext.markup.writer import PassageDraft

LETTERS_PER_BOX = 500
"""A box of the game can hold any amount, so a huge one counts as many towards the limit."""

_ENDS = (Wait.CLOSE, Wait.FINISHED, Wait.PROMPT)


class _Unhosted(Guide):
    has_host = False


_UNHOSTED = _Unhosted()


class Reading(NamedTuple):
    boxes: list[Box]
    """Those with letters, up to the end, the first prompt, or a fault."""
    question: Question | None
    fault: SetTextError | None


def read_through(stage: Stage, area: Area) -> Reading:
    """Stop also on coming to the same wait again with equal state."""
    writer, reader, state = stage.writer, stage.reader, stage.state
    stage.guide = _UNHOSTED
    draft: PassageDraft | None = writer.draft
    seen: dict[object, PassageDraft] = {}
    waits = letters = 0
    question = fault = unread = None
    try:
        while (stop := interpret(stage)).wait not in _ENDS:
            outer = tuple([tokens[at - 1] for tokens, at in reader.outer]) if reader.outer else ()
            visit = stage.token, len(reader.tokens) - reader.index, outer, state.digest()
            first, waits = seen.setdefault(visit, writer.draft), waits + 1
            if len(seen) < waits:
                unread = None if first is writer.draft else writer.draft
                break
            letters += reader.characters
            if waits + letters // LETTERS_PER_BOX > limits.BOXES:
                raise too_many_boxes().at(stage.token.span.place)
        question = stop.question
    except RunawayError as runaway:
        return Reading([], None, runaway)
    except SetTextError as error:
        fault = error

    boxes: list[Box] = []
    lay_out = layout if area.insets or area.frames else area.typesetter.lay_out
    while draft and draft is not unread:
        if draft.look:
            boxes += lay_out(draft.passage(), area, ())
            if len(boxes) > limits.BOXES:
                return Reading([], None, too_many_boxes().at(stage.token.span.place))
        draft = draft.following
    return new_tuple(Reading, ([box for box in boxes if box.lines], question, fault))


def too_many_boxes() -> RunawayError:
    return RunawayError(
        f"with no person playing, this runs past the limit of {limits.BOXES:,} boxes"
    )
