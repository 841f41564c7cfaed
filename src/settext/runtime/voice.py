"""Follows each passage from its first letter until it is passed, and has its clip played.

A front end does the playing. It gives `Controls` a `play_clip`, which starts a file and returns a
`Clip`, or None if there is nothing to play it on.
"""

import os
from collections import deque
from collections.abc import Callable
from typing import Protocol

from settext.core.errors import require
from settext.core.languages import standard_tag
from settext.layout.box import Box
from settext.layout.passage import Passage
from settext.runtime.dialogue import Dialogue, Listener
from settext.runtime.player import Said
from settext.runtime.typist import ends_passage
from settext.script.clips import PATTERN, clip_id, find_clip, is_pattern


class Clip(Protocol):
    @property
    def playing(self) -> bool: ...

    def pause(self) -> object: ...

    def resume(self) -> object: ...

    def stop(self) -> object: ...

    def set_volume(self, volume: float, /) -> object: ...


PlayClip = Callable[[str, float], Clip | None]
"""Takes a path and a volume from 0 to 1."""


class Voice(Listener):
    _dialogue: Dialogue

    def __init__(self) -> None:
        self._pattern: str | None = None
        self.play_clip: PlayClip | None = None
        self._volume = 1.0
        self.clip: Clip | None = None
        """It stays when it has played to its end, until its line is passed."""
        self.begun: deque[Passage] = deque()
        """The passages that the host has yet to hear of."""
        self._has_begun = self._is_live = self._is_replay = False
        self._said_in: str | None = None
        """The language in which the live passage has had its turn."""

    @property
    def pattern(self) -> str | None:
        return self._pattern

    @pattern.setter
    def pattern(self, given: str | os.PathLike[str] | None) -> None:
        pattern = os.fspath(given) if isinstance(given, os.PathLike) else given
        is_right = pattern is None or (isinstance(pattern, str) and is_pattern(pattern))
        require("voice", given, is_right, PATTERN)
        if pattern != self._pattern:
            self.stop()
        self._pattern = pattern

    @property
    def volume(self) -> float:
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        is_right = isinstance(volume, int | float) and 0 <= volume <= 1
        require("voice_volume", volume, is_right, "a number from 0 to 1")
        if self.clip and volume != self._volume:
            self.clip.set_volume(volume)
        self._volume = volume

    def follow(self, dialogue: Dialogue, *, resumes: bool) -> None:
        """If it `resumes`, from a save or a rollback, what has shown began earlier."""
        self.stop()
        self._dialogue, player = dialogue, dialogue._player
        self._has_begun = self._is_live = resumes and player.typist.has_begun
        self._said_in = player.setup.locale

    def box_cleared(self, box: Box) -> None:
        if not self._has_begun:
            self._begin(box.lines[-1].passage)
        if ends_passage(box):
            self._has_begun = self._is_live = False
            self.stop()

    def _begin(self, passage: Passage) -> None:
        self.begun.append(passage)
        self._has_begun, self._is_live, self._said_in = True, True, None

    def catch_up(self) -> None:
        player = self._dialogue._player
        if not (passage := player.live_passage):
            return
        if not (self._has_begun or player.typist.box.is_empty):
            self._begin(passage)
        if self._is_live and player.typist.is_confirmed:
            self._is_live = False
            self.stop()

    def speak(self, *, is_skipped: bool) -> None:
        """Start the live passage's clip, if that passage or the language is new."""
        self.catch_up()
        if said := self._unsaid():
            self._said_in = said.language
            self.play(None if is_skipped else self.path_of(said))

    def is_speaking(self) -> bool:
        """Whether a clip plays, or is about to."""
        self.catch_up()
        said = self._unsaid()
        return bool(self.path_of(said) if said else self.clip and self.clip.playing)

    def _unsaid(self) -> Said | None:
        if not (self.pattern and self._is_live and (passage := self._dialogue.passage)):
            return None
        language = self._dialogue._player.setup.locale
        return None if language == self._said_in else Said("said", passage, language)

    def path_of(self, said: Said) -> str | None:
        if not (self.pattern and self.play_clip and said.kind == "said"):
            return None
        setup = self._dialogue._player.setup
        tag = setup.locale if said.language == setup.area.language else said.language
        return find_clip(self.pattern, clip_id(said.passage), standard_tag(tag))

    def play(self, path: str | None, *, is_replay: bool = False) -> None:
        self.stop()
        if path and self.play_clip:
            self.clip, self._is_replay = self.play_clip(path, self.volume), is_replay

    def end_replay(self) -> None:
        if self._is_replay:
            self.stop()

    def pause(self, is_paused: bool) -> None:
        if self.clip:
            (self.clip.pause if is_paused else self.clip.resume)()

    def stop(self) -> None:
        if self.clip:
            self.clip.stop()
        self.clip = None
