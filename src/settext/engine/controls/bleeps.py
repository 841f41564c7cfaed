"""The sound of letters appearing."""

import os
from collections.abc import Callable
from typing import Any

from settext.engine.dialogue import Dialogue
from settext.markup.frozen import located
from settext.markup.refusals import refusal

SoundPlayer = Callable[[str], object]


class Bleeper:
    def __init__(self, letters_typed: int = 0) -> None:
        self._bleeped_at = letters_typed

    def is_due(self, dialogue: Dialogue) -> bool:
        """Say yes at every other letter, and once a frame at most."""
        if dialogue.letters_typed <= self._bleeped_at + 1:
            return False
        self._bleeped_at = dialogue.letters_typed
        return True


def play(bleep: Any, play_file: SoundPlayer | None) -> None:
    if isinstance(bleep, str | os.PathLike):
        if play_file:
            play_file(os.fspath(located(bleep)))
    elif hasattr(bleep, "play"):
        bleep.play()
    elif callable(bleep):
        bleep()
    elif bleep is not None and bleep is not False:
        wanted = "a sound's path, a function, or something with play()"
        raise refusal(("a bleep",), wanted, bleep)
