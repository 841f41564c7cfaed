"""Takes a SetText dialogue apart, and goes on from the parts with other options or from a save."""

from settext.runtime.checkpoint import Snapshot, restore, take
from settext.runtime.listening import Recount, Said
from settext.runtime.playback import Playback
from settext.runtime.replay import Rerun, Standing, retell
from settext.runtime.settext_player import Interpreter
from settext.runtime.setup import Setup
from settext.runtime.state import State
from settext.runtime.waits import Wait


def snapshot_of(interpreter: Interpreter, playback: Playback) -> Snapshot:
    stage, typist = interpreter.stage, playback.typist
    place, passages, opening, history = take(stage, typist)
    typing = typist.progress, history, stage.stop is not None, playback.is_waiting
    rest = playback.uncollected, playback.text_speed, interpreter.journal
    return Snapshot(stage.role, place, passages, opening, *typing, *rest)


def standing_of(interpreter: Interpreter, playback: Playback) -> Standing | None:
    stage, journal = interpreter.stage, interpreter.journal
    wait = playback.wait_to_keep
    where = stage.memory.trail, stage.stop is not None, wait, playback.typist.progress
    rest = stage.history, playback.uncollected, playback.text_speed
    return Standing(journal, stage.role, *where, *rest) if journal else None


def retold(standing: Standing, setup: Setup, state: State) -> Playback | None:
    """Go on in other words. None says that the journal does not fit today's script."""
    retelling = retell(standing, setup, state)
    if retelling is None:
        return None
    stage, live, progress, fault = retelling
    playback = Playback(Interpreter(stage, standing.journal), state, live, progress)
    playback.text_speed, playback.log = standing.text_speed, list(standing.events)
    playback.fault = None if standing.wait is Wait.FINISHED else fault
    playback.go_on_in_other_words(standing.wait)
    return playback


def resume(
    snapshot: Snapshot, setup: Setup, state: State, has_new_area: bool, is_edited: bool
) -> Playback:
    breaks_anew = (has_new_area or is_edited) and setup.rules.breaks_ahead
    stage, live, progress = restore(
        snapshot, setup, state, breaks_anew=breaks_anew, is_edited=is_edited
    )
    stage.history = snapshot.history
    if has_new_area:
        stage.history = stage.history.broken_anew(setup, stage.memory.wrap_limit)
    stage.writer.draft.bookmarks.append(stage.bookmark())
    interpreter = Interpreter(stage, snapshot.journal)
    playback = Playback(interpreter, state, live, progress)
    playback.text_speed, playback.log = snapshot.text_speed, list(snapshot.events)
    if snapshot.has_begun and stage.stop is None:
        playback.fault = interpreter.run(state, None, progress.clearings)
    playback.go_on_at_same_letter(was_waiting=snapshot.is_waiting)
    return playback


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
