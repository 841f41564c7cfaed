"""The part of a dialogue that a host reads. Nothing here moves it on."""

import math

from settext.commands.events import Event
from settext.commands.values import Role
from settext.engine.beside import Bubble, Prompt
from settext.engine.listening import Recount, Said
from settext.engine.playback import Playback
from settext.engine.setup import Setup
from settext.engine.waits import Wait
from settext.layout.box import Box
from settext.layout.passage import Passage
from settext.markup.source import Place


class Showing:
    _playback: Playback
    _past_box: Box | None = None

    @property
    def setup(self) -> Setup:
        return self._playback.producer.setup

    @property
    def box(self) -> Box:
        producer, typist = self._playback.producer, self._playback.typist
        self._past_box = self._past_box or producer.history.shown(
            producer.setup, producer.writer.look
        )
        # A wait that `fit` adds is for reading the box, whatever has been done to its frame since.
        return self._past_box or (typist.box_as_read if self.wait is Wait.PAGE else typist.box)

    @property
    def box_as_read(self) -> Box:
        """The live box, with the speaker and frame that it had at its last letter."""
        return self._playback.typist.box_as_read

    @property
    def passage(self) -> Passage | None:
        """What is being said, whole and unbroken; None if nothing is."""
        return None if self.finished else self._playback.live_passage

    @property
    def history(self) -> list[Passage]:
        """The earlier passages, oldest first."""
        last = self._playback.live_passage if self.finished else None
        return self._playback.producer.history.earlier(self.setup, last)

    def recount(self, noted: Recount | None = None) -> Recount:
        """Return what was said and answered, in today's words.

        `noted` is what a listener has collected. It stands in where they cannot be worked out.
        """
        if noted is None:
            language = self.setup.area.language
            history = self._playback.producer.history.earlier(self.setup, None)
            noted = Recount([Said("said", each, language) for each in history], [])
        return self._playback.producer.recount(self._playback, noted)

    @property
    def wait(self) -> Wait | None:
        """What the dialogue stands still for; None while it types."""
        return self._playback.wait

    @property
    def waiting_since(self) -> float:
        """The `time` at which typing came to this wait."""
        return self._playback.typist.progress.due

    @property
    def finished(self) -> bool:
        return self.wait is Wait.FINISHED

    @property
    def prompt(self) -> Prompt | None:
        return self._playback.prompt if self.wait is Wait.PROMPT and not self.in_history else None

    @property
    def prompts_asked(self) -> int:
        """When it rises, the prompt is a new one, even if it looks the same."""
        return self._playback.prompts_asked

    @property
    def held(self) -> Event | None:
        """The event that waits for `resume`."""
        stop = self._playback.producer.stop
        return stop.event if stop and self.wait is Wait.HOST else None

    @property
    def bubbles(self) -> list[Bubble]:
        return self._playback.typist.bubbles(self._playback.text_speed)

    @property
    def can_back(self) -> bool:
        return self.why_not_back is None

    @property
    def why_not_back(self) -> str | None:
        """Why `back` would do nothing, in words for the player; None if it would work."""
        wait = self.wait or (Wait.PAGE if self.in_history else None)
        if wait is None or wait in (Wait.HOST, Wait.FINISHED):
            return "the dialogue is not waiting"
        if self.history_lock:
            return f"{self.history_lock} forbids it"
        return self._playback.producer.history.why_not_back(wait)

    @property
    def history_lock(self) -> str | None:
        """The command that has forbidden going back, if any."""
        return self._playback.typist.progress.locked_by

    @property
    def in_history(self) -> bool:
        return self.history_position is not None

    @property
    def history_position(self) -> tuple[int, int] | None:
        """Which box of how many shows, such as (2, 5); None outside the history."""
        return self._playback.producer.history.position

    @property
    def trace(self) -> dict[str, object]:
        """Under `game`, the four fields of the game's backtracking."""
        return self._playback.producer.history.trace()

    @property
    def role(self) -> Role:
        return self._playback.producer.role

    @property
    def seed(self) -> int:
        return self._playback.producer.seed

    @property
    def time(self) -> float:
        """The seconds that `update` was given so far, for driving effects."""
        return self._playback.typist.progress.now

    @property
    def letters_typed(self) -> int:
        """How many letters have appeared one by one. When it rises, play a bleep."""
        return self._playback.typist.progress.letters_typed

    def letter_age(self, index: int) -> float:
        """Return the seconds since the grapheme at this offset, through all runs, was typed."""
        return math.inf if self.in_history else self._playback.typist.letter_age(index)

    @property
    def place(self) -> Place:
        """Where the last command that ran stands."""
        return self._playback.producer.place

    @property
    def situation(self) -> tuple[object, ...]:
        """A value that is equal for two visits to the same wait with equal state."""
        return self._playback.situation
