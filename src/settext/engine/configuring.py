"""Changes the options of a dialogue that is under way."""

from collections.abc import Mapping
from typing import Any

from settext.engine.playback import Playback
from settext.engine.setup import Setup
from settext.engine.starting import changed_options, start_of
from settext.engine.state import State


def configured(playback: Playback, changes: Mapping[str, Any]) -> Playback:
    old = playback.stage.setup
    options = changed_options(old.given, changes)
    setup = start_of("", playback.stage.role, options)[1]
    if setup.catalog is old.catalog:
        return playback.with_setup(setup)
    standing = playback.standing()
    retold = standing and Playback.retold(standing, setup, playback.state)
    return (retold or _as_after_an_edit(playback, setup)).succeeding(playback)


def _as_after_an_edit(playback: Playback, setup: Setup) -> Playback:
    """With no journal to go by, find the place by its commands. The history stays as it is."""
    from settext.engine.saves.loading import resumed
    from settext.engine.saves.writing import dump

    saved = dump(playback.snapshot(), None, playback.stage.setup, State())
    return resumed(saved, setup, playback.state)
