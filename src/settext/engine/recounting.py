"""Lists all that a SetText dialogue has said and was answered, by running its journal again."""

from settext.engine.listening import Recount, Said
from settext.engine.retelling import Rerun, Standing
from settext.engine.setup import Setup
from settext.engine.state import State


def recount(standing: Standing, setup: Setup, state: State) -> Recount | None:
    """Return None if the journal does not fit today's script."""
    run, language = Rerun(standing, setup, state), setup.area.language
    draft = run.draft
    if not run.arrives():
        return None
    answers: dict[int, list[Said]] = {}
    for clearings, question, answer in run.answers:
        if said := Said.answering(question.labels, answer, language):
            answers.setdefault(clearings, []).append(said)
    earlier, clearings = [], 0
    while draft is not run.draft and draft.following:
        if (passage := draft.passage()).content.strip():
            earlier.append(Said("said", passage, language))
        earlier += answers.get(clearings, ())
        draft, clearings = draft.following, clearings + 1
    return Recount(earlier, answers.get(clearings, []))
