"""Changes the options of a SetText dialogue that is under way."""

from settext.runtime.checkpoint import with_wrap_limit
from settext.runtime.playback import Playback
from settext.runtime.resuming import resume, retold, snapshot_of, standing_of
from settext.runtime.settext_player import Interpreter
from settext.runtime.setup import Setup
from settext.runtime.state import State


def configured(interpreter: Interpreter, playback: Playback, setup: Setup) -> Playback:
    if setup.catalog is interpreter.setup.catalog:
        return _in_another_area(interpreter, playback, setup)
    standing = standing_of(interpreter, playback)
    anew = standing and retold(standing, setup, playback.state)
    return (anew or _as_after_an_edit(interpreter, playback, setup)).succeeding(playback)


def _in_another_area(interpreter: Interpreter, playback: Playback, setup: Setup) -> Playback:
    """Go on at the same letter."""
    old, role = interpreter.setup, interpreter.role
    if setup.area == old.area:
        interpreter.stage.setup = setup
        return playback
    limits = old.placing(role).limit, setup.placing(role).limit
    snapshot = with_wrap_limit(snapshot_of(interpreter, playback), *limits)
    return resume(snapshot, setup, playback.state, True, False).succeeding(playback)


def _as_after_an_edit(interpreter: Interpreter, playback: Playback, setup: Setup) -> Playback:
    """With no journal to go by, find the place by its commands. The history stays as it is."""
    from settext.runtime.saves.dialogue import dump, resumed

    saved = dump(snapshot_of(interpreter, playback), None, interpreter.setup, State())
    return resumed(saved, setup, playback.state)
