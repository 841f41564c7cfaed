"""Barks: lines that play by themselves in bubbles, beside whatever the box shows.

Each is a dialogue of its own that shares only the state, so no save, rollback or backlog has it.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from settext.core.errors import UsageError
from settext.core.source import Key
from settext.core.state import State
from settext.layout.box import Box, Line
from settext.layout.passage import Look, Passage
from settext.markup.events import Event
from settext.markup.marks import Wait
from settext.markup.values import Role
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import DialogueOptions, changed_options, start_of
from settext.runtime.pacing import Pacing
from settext.runtime.sound import Bleeper
from settext.runtime.typist import Bubble
from settext.runtime.voice import Voice

_AGAIN_SECONDS = 0.25
"""Calls for one bark that are closer than this are one call, made in every frame."""


class Bark:
    """One node or line that plays. What starts with an underscore is for the painter."""

    def __init__(self, dialogue: Dialogue, speaker: Key | None) -> None:
        self._dialogue, self._own_setup = dialogue, dialogue._player.setup
        self._voice, self._bleeper, self._settled = Voice(), Bleeper(), -1
        self._pacing = Pacing(self._voice.is_speaking)
        self._pacing.auto_advance, dialogue._listener = True, self._voice
        self._voice.follow(dialogue, resumes=False)
        self._settings: object = None
        self._asked_at, self._speaks, self.finished = 0.0, False, False
        self.speaker = self._given_speaker = speaker
        """Who speaks, or spoke last."""
        self._part = None if speaker is None else dialogue._player.only_speaker
        """The name in the script for which the given speaker stands."""

    @property
    def bubbles(self) -> list[Bubble]:
        """What shows: the line, and any bubbles that its markup has opened."""
        if self.finished:
            return []
        player = self._dialogue._player
        line, others = player.typist.line_bubble, player.typist.bubbles(player.text_speed)
        is_gone = line.box.hidden or player.typist.box.is_empty
        if is_gone or (player.typist.is_confirmed and not player.progress.unread):
            return others
        return [line._replace(box=line.box._replace(look=self._look(line.box.look))), *others]

    @property
    def text(self) -> str:
        """The words in its bubbles, typed or not."""
        return "\n".join(bubble.box.prose() for bubble in self.bubbles)

    def stop(self) -> None:
        """End it now. What it has not come to does not run."""
        self.finished = True
        self._voice.stop()

    def _who(self, name: Key | None) -> Key | None:
        return self._given_speaker if self._part and name == self._part else name

    def _look(self, look: Look) -> Look:
        if look.speaker in (None, Look().speaker) and self._given_speaker is not None:
            look = look._replace(speaker=self._given_speaker)
        return self._dialogue._player.setup.with_translated_name(look)._replace(in_bubble=True)

    def _whole(self, passage: Passage) -> Box:
        line, area = Line(passage, 0, len(passage.content)), self._own_setup.area
        return Box((line,), area, self._look(passage.look))

    def _update(self, seconds: float, events: list[Event]) -> bool:
        """Return whether it may have said something."""
        dialogue, pacing = self._dialogue, self._pacing
        progress = dialogue._player.progress
        is_idle, letters = pacing.is_idle_at(progress.now + seconds), progress.letters_typed
        if is_idle and self._settled == dialogue._revision and dialogue._idle(seconds):
            return progress.letters_typed != letters
        pacing.before_typing(dialogue, seconds)
        events += dialogue.update(seconds)
        pacing.after_typing(dialogue)
        events += dialogue.update(0)
        if dialogue.wait in (Wait.PROMPT, Wait.HOST):
            events[:] = [each for each in events if each is not dialogue.held]
            what = f"wait for '{held.command}'" if (held := dialogue.held) else "ask anything"
            cause = f"a bark takes no input, so it cannot {what}; play this with show()"
            raise UsageError(cause, dialogue._player.place)
        clip = self._voice.clip
        if not (dialogue.finished and clip):
            self._voice.speak(is_skipped=False)
        self._speaks = bool(self.bubbles)
        if self._speaks:
            self.speaker = self._who(self._look(progress.look).speaker)
        if not dialogue.finished:
            self._settled = dialogue._revision
        elif not (clip and clip.playing):  # `end` does not wait for its words to be read.
            is_read = progress.now >= progress.due + pacing.reading_seconds(dialogue)
            if is_read or not self._speaks:
                self.stop()
        return True


class Barks:
    """Those that play, oldest first."""

    def __init__(self) -> None:
        self._all: dict[object, Bark] = {}
        """By what was asked for. One that is over stays for as long as it is asked for."""
        self._events: list[Event] = []
        self._now, self._is_paused = 0.0, False

    def __iter__(self) -> Iterator[Bark]:
        return iter([bark for bark in self._all.values() if not bark.finished])

    def __len__(self) -> int:
        return sum(not bark.finished for bark in self._all.values())

    def clear(self) -> None:
        """End them all, as for a change of scene."""
        for bark in self:
            bark.stop()
        self._all = {}

    def _ask(self, text: str, speaker: Key | None, state: State, options: DialogueOptions) -> Bark:
        key = text, getattr(text, "script", None), speaker
        if (bark := self._all.get(key)) is None or self._is_forgotten(bark):
            dialogue = Dialogue(text, state=state, role=Role.BOX, **options)
            self._all.pop(key, None)
            bark = self._all[key] = Bark(dialogue, speaker)
            bark._asked_at = self._now
        else:
            bark._asked_at = math.inf  # It is asked for until this frame's end, however late.
        return bark

    def _is_forgotten(self, bark: Bark) -> bool:
        return bark.finished and self._now - bark._asked_at > _AGAIN_SECONDS

    def _interrupt(self, speaker: Key | None) -> None:
        for bark in (it for it in self if it.speaker == speaker not in (None, Look().speaker)):
            bark.stop()

    def _configure(self, changes: Mapping[str, Any]) -> None:
        for bark in self:
            bark._dialogue.configure(**changes)
            bark._own_setup = start_of("", None, changed_options(bark._own_setup.given, changes))[1]

    def _pause(self, is_paused: bool) -> None:
        for bark in self if is_paused != self._is_paused else ():
            bark._voice.pause(is_paused)
        self._is_paused = is_paused

    def _update(self, seconds: float, pacing: Pacing, voice: Voice) -> list[Bark]:
        """Let time pass, with the box's settings. Return those that may have said something."""
        self._now = now = self._now + seconds
        settings = (
            pacing.text_speed,
            pacing.auto_speed,
            voice.pattern,
            voice.volume,
            voice.play_clip,
        )
        heard = []
        speaking: dict[Key | None, Bark] = {}
        for key, bark in list(self._all.items()):
            if bark._asked_at > now:
                bark._asked_at = now
            if bark.finished:
                if self._is_forgotten(bark):
                    del self._all[key]
                continue
            if bark._settings != settings:
                bark._settings, own = settings, bark._voice
                bark._dialogue.text_speed, bark._pacing.auto_speed = settings[:2]
                own.pattern, own.volume, own.play_clip = settings[2:]
            try:
                if bark._update(seconds, self._events):
                    heard.append(bark)
            except Exception:
                bark.stop()
                raise
            if bark._speaks and not bark.finished:  # A speaker says one thing: the later one.
                if bark.speaker in speaking:
                    speaking[bark.speaker].stop()
                speaking[bark.speaker] = bark
        return heard
