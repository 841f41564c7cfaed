"""Barks: lines that play by themselves in bubbles, beside whatever the box shows.

Each is a dialogue of its own that shares only the state, so no save, rollback or backlog has it.
"""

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
from settext.runtime.backlog import ends_passage
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import DialogueOptions, start_of
from settext.runtime.pacing import Pacing
from settext.runtime.player import Said
from settext.runtime.sound import Bleeper
from settext.runtime.typist import Bubble
from settext.runtime.voice import Voice
from settext.script.script import ScriptLine

_AGAIN_SECONDS = 0.25
"""Calls for one bark that are closer than this are one call, made in every frame."""

_NAMELESS = None, Look().speaker


def _options_for(text: str, options: DialogueOptions) -> DialogueOptions:
    """Plain markup would refuse the commands that the box lists for a story."""
    if isinstance(text, ScriptLine) or options.get("script"):
        return options
    names = [str(getattr(each, "command", each)) for each in options.get("handles") or ()]
    handles = [name for name in names if f"|{name}".lower() in text.lower()]
    return {**options, "handles": handles, "reversible": None}


class Bark:
    """One node or line that plays. What starts with an underscore is for the painter."""

    def __init__(
        self, text: str, speaker: Key | None, state: State, options: DialogueOptions
    ) -> None:
        options = _options_for(text, options)
        self._dialogue = dialogue = Dialogue(text, state=state, role=Role.BOX, **options)
        self._text, self._given_speaker, self._own_setup = text, speaker, dialogue._player.setup
        self._voice, self._bleeper, self._settled = Voice(), Bleeper(), -1
        self._pacing = Pacing(self._voice.is_speaking)
        self._pacing.auto_advance, dialogue._listener = True, self
        self._voice.follow(dialogue, resumes=False)
        self._asked_at, self.finished = 0.0, False
        self.speaker = speaker
        """Who speaks, or spoke last."""

    @property
    def bubbles(self) -> list[Bubble]:
        """What shows: the line, and any bubbles that its markup has opened."""
        player = self._dialogue._player
        if self.finished:
            return []
        line, others = player.typist.line_bubble, player.typist.bubbles(player.text_speed)
        # A story's line that is passed stays in the box until the next one comes.
        is_passed = player.progress.confirmed >= len(player.typist.passage.content.rstrip())
        if (
            (is_passed and not player.progress.unread)
            or line.box.hidden
            or player.typist.box.is_empty
        ):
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

    def _look(self, look: Look) -> Look:
        if look.speaker in _NAMELESS and self._given_speaker is not None:
            look = look._replace(speaker=self._given_speaker)
        return self._dialogue._player.setup.with_translated_name(look)._replace(in_bubble=True)

    def _whole(self, passage: Passage) -> Box:
        line, area = Line(passage, 0, len(passage.content)), self._own_setup.area
        return Box((line,), area, self._look(passage.look))

    def _update(self, seconds: float, events: list[Event]) -> bool:
        """Return whether more has happened than letters."""
        dialogue, pacing = self._dialogue, self._pacing
        is_idle = pacing.is_idle_at(dialogue._player.progress.now + seconds)
        if is_idle and self._settled == dialogue._revision and dialogue._idle(seconds):
            return False
        pacing.before_typing(dialogue, seconds)
        events += dialogue.update(seconds)
        pacing.after_typing(dialogue)
        events += dialogue.update(0)
        if dialogue.wait in (Wait.PROMPT, Wait.HOST):
            events[:] = [each for each in events if each is not dialogue.held]
            what = f"wait for '{held.command}'" if (held := dialogue.held) else "ask anything"
            cause = f"a bark takes no input, so it cannot {what}; play this with show()"
            raise UsageError(cause, dialogue._player.place)
        progress, clip = dialogue._player.progress, self._voice.clip
        if not (dialogue.finished and clip):
            self._voice.speak(is_skipped=False)
        if self.bubbles:
            self.speaker = self._look(progress.look).speaker
        if not dialogue.finished:
            self._settled = dialogue._revision
        elif not (clip and clip.playing):  # `end` does not wait for its words to be read.
            is_read = progress.now >= progress.due + pacing.reading_seconds(dialogue)
            if is_read or not self.bubbles:
                self.stop()
        return True

    # It listens to its dialogue, for the voice.

    def box_cleared(self, box: Box) -> None:
        self._voice.box_cleared(box.lines[-1].passage, ends_passage(box))

    def answered(self, answer: Said) -> None: ...
    def reworded(self) -> None: ...
    def rolled_back(self) -> None: ...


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
            self._all.pop(key, None)
            bark = self._all[key] = Bark(text, speaker, state, options)
        bark._asked_at = self._now
        return bark

    def _is_forgotten(self, bark: Bark) -> bool:
        return bark.finished and self._now - bark._asked_at > _AGAIN_SECONDS

    def _configure(self, changes: Mapping[str, Any], options: DialogueOptions) -> None:
        for bark in self:
            bark._dialogue.configure(**changes)
            bark._own_setup = start_of(bark._text, Role.BOX, _options_for(bark._text, options))[1]

    def _pause(self, is_paused: bool) -> None:
        for bark in self if is_paused != self._is_paused else ():
            if clip := bark._voice.clip:
                (clip.pause if is_paused else clip.resume)()
        self._is_paused = is_paused

    def _update(
        self, seconds: float, text_speed: float, auto_speed: float, voice: Voice
    ) -> list[Bark]:
        """Let time pass. Return those that the host may have to hear of."""
        self._now += seconds
        news = []
        for key, bark in list(self._all.items()):
            if not bark.finished:
                bark._dialogue.text_speed, bark._pacing.auto_speed = text_speed, auto_speed
                bark._voice.set_like(voice)
                try:
                    has_changed = bark._update(seconds, self._events)
                except Exception:
                    bark.stop()
                    raise
                if has_changed:
                    self._interrupt(bark)
                news.append(bark)
            elif self._is_forgotten(bark):
                self._all.pop(key, None)
        return news

    def _interrupt(self, bark: Bark) -> None:
        """A speaker says one thing at a time: that of the later bark."""
        rivals = [each for each in self if each.speaker == bark.speaker]
        for each in [each for each in rivals if each.bubbles][:-1] if rivals[1:] else ():
            each.stop()
