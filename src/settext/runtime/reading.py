"""Reads a dialogue straight through, with no player, no clock and no history."""

from collections.abc import Mapping
from operator import attrgetter
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import RunawayError, SetTextError
from settext.core.source import Key, new_tuple
from settext.layout.box import Area, Box, layout
from settext.markup.commands.flow import blank
from settext.markup.interpreter import interpret
from settext.markup.marks import Question, Wait
from settext.markup.stage import Guide, Handler, Stage
from settext.markup.writer import PassageDraft

LETTERS_PER_BOX = 500
"""A box of the game can hold any amount, so a huge one counts as many towards the limit."""

_lines_of = attrgetter("lines")
_ENDS = (Wait.CLOSE, Wait.FINISHED, Wait.PROMPT)


class Reading(NamedTuple):
    boxes: list[Box]
    """Those with letters, up to the end, the first prompt, or a fault."""
    question: Question | None
    fault: SetTextError | None


def _next(stage: Stage, speaker: Key | None, animation: Key | None) -> None:
    """Most waits are these, so they are passed without stopping the interpreter."""
    assert isinstance(stage.guide, _Confirming)
    if stage.in_box:
        if not stage.guide.passes(stage):
            stage.wait(Wait.FINISHED)
            return
        stage.hear_player()
    blank(stage, speaker, animation)


class _Confirming(Guide):
    """Passes every wait, until it comes to the same one again with equal state."""

    handlers: Mapping[str, Handler] = {"next": _next}
    has_host = False

    def __init__(self) -> None:
        self._seen: dict[object, PassageDraft] = {}
        self._letters = 0
        self.repeated: PassageDraft | None = None
        """The passage that it ended in, if that was read before."""

    def passes(self, stage: Stage) -> bool:
        reader, draft, seen = stage.reader, stage.writer.draft, self._seen
        outer = tuple([tokens[at - 1] for tokens, at in reader.outer]) if reader.outer else ()
        visit = stage.token, len(reader.tokens) - reader.index, outer, stage.state.digest()
        waits, first = len(seen), seen.setdefault(visit, draft)
        if len(seen) == waits:
            self.repeated = None if first is draft else draft
            return False
        self._letters += reader.characters
        if waits + self._letters // LETTERS_PER_BOX >= limits.BOXES:
            raise too_many_boxes().at(stage.token.span.place)
        return True


def read_through(stage: Stage, area: Area) -> Reading:
    stage.guide = guide = _Confirming()
    draft: PassageDraft | None = stage.writer.draft
    question = fault = None
    try:
        while (stop := interpret(stage)).wait not in _ENDS and guide.passes(stage):
            pass
        question = stop.question
    except RunawayError as runaway:
        return Reading([], None, runaway)
    except SetTextError as error:
        fault = error

    stage.reader.replace([])  # The garbage collector need not visit a long string's tokens.
    boxes: list[Box] = []
    lay_out = layout if area.insets or area.frames else area.typesetter.lay_out
    while draft and draft is not guide.repeated:
        if draft.look:
            boxes += lay_out(draft.passage(), area, ())
            if len(boxes) > limits.BOXES:
                return Reading([], None, too_many_boxes().at(stage.token.span.place))
        draft = draft.following
    return new_tuple(Reading, ([*filter(_lines_of, boxes)], question, fault))


def too_many_boxes() -> RunawayError:
    return RunawayError(
        f"with no person playing, this runs past the limit of {limits.BOXES:,} boxes"
    )
