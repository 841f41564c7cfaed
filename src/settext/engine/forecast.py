"""Looks past the waits inside a passage, so that it can be laid out whole before it is typed."""

from contextlib import suppress

from settext.engine.interpreter.loop import interpret
from settext.engine.interpreter.stage import Stage
from settext.engine.interpreter.writer import Draft
from settext.engine.state import Pending
from settext.engine.waits import WITHIN_PASSAGE
from settext.layout.passage import Passage
from settext.markup.errors import SetTextError

HORIZON = 2000
"""How many letters and marks to look ahead at least. A passage may have no end."""

_SHORT_HORIZON = 300
"""How many after a forecast has proved wrong, since the next may too. It is a few boxes."""


def forecast(stage: Stage, *, was_wrong: bool) -> Passage:
    """Return the stage's passage as it will be if the host changes nothing and answers nothing."""
    draft = Draft.of(stage.writer.draft.passage())
    written = draft.length + len(draft.marks)
    # Looking as far again as the passage is long keeps the cost of an endless one linear.
    horizon = written + (_SHORT_HORIZON if was_wrong else written + HORIZON)
    run_through(
        Stage.at(stage.bookmark(), stage.setup, stage.role, Pending(stage.state), draft), horizon
    )
    return draft.passage()


def run_through(stage: Stage, horizon: int) -> None:
    """Run to the end of the passage, or until it has this many letters and marks."""
    draft = stage.writer.draft
    # A fault is raised when the dialogue really gets there.
    with suppress(SetTextError):
        while not draft.following and draft.length + len(draft.marks) <= horizon:
            if stage.stop and stage.stop.wait not in WITHIN_PASSAGE:
                return
            interpret(stage)
