"""A dialogue as a host sees it: feed it time and keys, read its box, collect its events.

The work is done by a player, for SetText or for Yarn. `configure` and `load` put a new player in
its place, which resumes from a checkpoint. What starts with an underscore is for `Controls` and
the front ends of this package, and is no part of the API.
"""

import math
import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any, Self, Unpack

from settext.core.errors import LostPlaceError, UsageError, require
from settext.core.source import Key
from settext.core.state import State
from settext.fonts.loading import FontChoice
from settext.layout.box import Box, Framing
from settext.layout.passage import Passage
from settext.markup.events import Event
from settext.markup.marks import CONFIRMABLE, Timeout, Wait
from settext.markup.values import Role
from settext.runtime import rollback
from settext.runtime.checkpoint import Differences, events_in
from settext.runtime.options import (
    FRAMING,
    CatalogChoice,
    DialogueOptions,
    changed_options,
    start_of,
)
from settext.runtime.player import Player, Said
from settext.runtime.prompts import Prompt, PromptInput, chosen, entered
from settext.runtime.saves import save_file
from settext.runtime.settext_player import SetTextPlayer
from settext.runtime.typist import EARLY, INSTANT, Bubble, Log

HELD_SKIP_SECONDS = 16 / 60
"""How long each box stays while the skip key is held."""

_UNSEEN_SECONDS = 0.05

_revisions = count()


def checked_choice_time(factor: float) -> float:
    is_right = type(factor) in (int, float) and 0 <= factor < math.inf
    require("choice_time", factor, is_right, "a number above 0, or 0 for no time limit")
    return factor


class Listener:
    """Hears of each as it happens, whoever drives the dialogue. By itself it does nothing."""

    def box_cleared(self, box: Box) -> None: ...

    def answered(self, answer: Said) -> None: ...

    def reworded(self) -> None:
        """The catalog or the language has changed."""

    def rolled_back(self) -> None: ...


class Dialogue:
    """One conversation. Nothing runs until the first `update` or `settle`.

    A line from a `Script` brings that script, its settings and its place along. In a Yarn story,
    it is a node.
    """

    def __init__(
        self,
        text: str,
        *,
        state: State | None = None,
        seed: int | None = None,
        role: Role | str | None = None,
        **options: Unpack[DialogueOptions],
    ) -> None:
        source, setup, placing = start_of(text, role, options)
        seed = int.from_bytes(os.urandom(4)) if seed is None else seed
        state = State() if state is None else state
        kind: type[Player[Any]] = SetTextPlayer
        if setup.script.is_story:
            from settext.runtime.yarn_player import YarnPlayer

            kind = YarnPlayer
        self._start(kind.begin(source, setup, placing, state, seed), is_loaded=False)

    def _start(self, player: Player[Any], *, is_loaded: bool) -> None:
        self._player, self._is_loaded = player, is_loaded
        self._listener = Listener()
        self._told = 0
        """How much of the log the listener has had."""
        self._past_box: Box | None = None
        self._skip_held_since: float | None = None
        self._choice_time = 1.0
        pending, player.progress.pending_answer = player.progress.pending_answer, None
        self._input = PromptInput(player.prompt, player.setup.rules.dialect, pending)
        """What has been done at the open prompt, for a save and for when the time runs out."""
        self._own_sizes: dict[str, object] = {}
        """The options that a front end has replaced, as they were given, or None."""
        self._touch()

    def _touch(self) -> None:
        """Whatever may change what shows calls this."""
        self._revision = next(_revisions)
        """While it stays the same, only time has passed, in which the box's last line may have
        got more letters. No two dialogues share a value."""
        self._still_until, self._line_end = -math.inf, -1
        self._clock_rate = 0.0
        """How fast a timed choice uses its time, until `_still_until`."""

    # What shows.

    @property
    def box(self) -> Box:
        if (box := self._box_or_bubble).look.in_bubble:
            return Box((), self._player.setup.area, box.look._replace(hidden=True))
        return box

    @property
    def _box_or_bubble(self) -> Box:
        player, typist = self._player, self._player.typist
        self._past_box = self._past_box or player.history.shown(player.setup, player.writer.look)
        # A wait that `fit` adds is for reading the box, whatever has been done to its frame since.
        return self._past_box or (typist.box_as_read if player.wait is Wait.PAGE else typist.box)

    @property
    def bubbles(self) -> list[Bubble]:
        player = self._player
        if self.in_history:
            if (box := self._box_or_bubble).look.in_bubble:
                return [Bubble(box)]
        elif player.progress.look.in_bubble and not self.finished:
            return [player.typist.line_bubble]
        return player.typist.bubbles(player.text_speed)

    @property
    def _shown_bubbles(self) -> list[Bubble]:
        """Those beside the live box make way for the history."""
        return [each for each in self.bubbles if each.box.look.in_bubble or not self.in_history]

    @property
    def passage(self) -> Passage | None:
        """What is being said, whole and unbroken; None if nothing is."""
        return None if self.finished else self._player.live_passage

    @property
    def wait(self) -> Wait | None:
        """What the dialogue stands still for; None while it types."""
        return self._player.wait

    @property
    def finished(self) -> bool:
        return self._player.wait is Wait.FINISHED

    @property
    def prompt(self) -> Prompt | None:
        return self._asked if self.wait is Wait.PROMPT and not self.in_history else None

    @property
    def _asked(self) -> Prompt | None:
        prompt, timeout = self._player.prompt, self._timeout
        if prompt and timeout:
            return prompt.timed(timeout, self._player.progress.time_used, self._choice_time)
        return prompt

    @property
    def _timeout(self) -> Timeout | None:
        stop = self._player.stop
        return stop.question.timeout if stop and stop.question and self._choice_time else None

    def _new_input(self, prompt: Prompt) -> PromptInput:
        return PromptInput(prompt, self._player.setup.rules.dialect, self._input.pending)

    @property
    def headers(self) -> dict[str, str]:
        """Those of the story's node that is running."""
        return self._player.headers

    @property
    def held(self) -> Event | None:
        """The event that waits for `resume`."""
        stop = self._player.stop
        return stop.event if stop and self.wait is Wait.HOST else None

    @property
    def state(self) -> State:
        return self._player.state

    @state.setter
    def state(self, state: State) -> None:
        self._player.state = state

    @property
    def seed(self) -> int:
        return self._player.seed

    @property
    def role(self) -> Role:
        return self._player.role

    # The history.

    @property
    def history(self) -> list[Passage]:
        """The earlier passages, oldest first."""
        player = self._player
        return player.history.earlier(player.setup, player.live_passage if self.finished else None)

    @property
    def can_back(self) -> bool:
        return self.why_not_back is None

    @property
    def why_not_back(self) -> str | None:
        """Why `back` would do nothing, in words for the player; None if it would work."""
        wait = self.wait or (Wait.PAGE if self.in_history else None)
        if wait is None or wait in (Wait.HOST, Wait.FINISHED):
            return "the dialogue is not waiting"
        if lock := self._player.progress.locked_by:
            return f"{lock} forbids it"
        return self._player.history.why_not_back(wait)

    @property
    def in_history(self) -> bool:
        return self.history_position is not None

    @property
    def history_position(self) -> tuple[int, int] | None:
        """Which box of how many shows, such as (2, 5); None outside the history."""
        return self._player.history.position

    @property
    def trace(self) -> dict[str, object]:
        """Under `game`, the four fields of the game's backtracking."""
        return self._player.history.trace()

    # Time.

    @property
    def text_speed(self) -> float:
        """A factor on the pace of letters. Timed pauses keep their length."""
        return self._player.text_speed

    @text_speed.setter
    def text_speed(self, factor: float) -> None:
        if factor != self._player.text_speed:
            self._touch()
            self._player.text_speed = factor

    @property
    def choice_time(self) -> float:
        """A factor on the time that a timed choice allows. 0 turns the clock off."""
        return self._choice_time

    @choice_time.setter
    def choice_time(self, factor: float) -> None:
        if factor != self._choice_time:
            had_clock = self._timeout
            self._choice_time = checked_choice_time(factor)
            self._player.prompts_asked += had_clock != self._timeout  # Its options may change.
            self._touch()

    def update(self, seconds: float) -> list[Event]:
        """Let time pass. Return the events that typing has reached."""
        return events_in(self._update_with_log(seconds))

    def _update_with_log(self, seconds: float, seen: int | None = None) -> Log:
        """As `update`, but among the events are the boxes cleared and the bubbles opened.

        With the number of the prompt last `seen`, any other loses next to none of its time.
        """
        if not 0 <= seconds < math.inf:
            raise UsageError(f"seconds must be 0 or more, not {seconds}")
        if self._idle(seconds):
            return []
        self._touch()
        player = self._player
        progress = player.progress
        progress.now += seconds
        player.advance()
        if self._skip_held_since is not None and self.in_history:
            self._skip_held_since = progress.now
        while True:
            if self._skip_held_since is not None and self.wait in CONFIRMABLE:
                passes_at = max(progress.due, self._skip_held_since) + HELD_SKIP_SECONDS
                if progress.now < passes_at:
                    break
                self._pass(at=passes_at)
            elif (timeout := self._timeout) and self.prompt:
                most = seconds if seen in (None, player.prompts_asked) else _UNSEEN_SECONDS
                used = min(seconds, most, progress.now - progress.due)
                progress.time_used += used / self._choice_time
                if (over := progress.time_used - timeout.seconds) < -INSTANT:
                    break
                self._time_out(at=progress.now - max(over, 0.0) * self._choice_time)
            else:
                break
        log = self._take_log()
        if self._skip_held_since is None:
            self._still_until = player.still_until
            if not (player.wait or player.history.position):
                self._line_end = player.typist.plain_line_end
            elif self._timeout and (prompt := self.prompt):
                runs_out = progress.now + (prompt.seconds_left or 0.0) - EARLY
                self._still_until = min(self._still_until, runs_out)
                self._clock_rate = 1 / self._choice_time
        return log

    def _time_out(self, at: float | None = None) -> None:
        prompt, timeout = self._open_prompt(), self._timeout
        if timeout is None:
            raise UsageError("this prompt has no time limit")
        self._player.progress.time_used = timeout.seconds
        option = self._new_input(prompt).selected if timeout.option is None else timeout.option
        self._answer(option, at)

    def _idle(self, seconds: float) -> bool:
        """Let time pass only if nothing is due in it but letters of the box's last line.

        Return whether it did. If not, a whole update must follow.
        """
        player = self._player
        later = player.progress.now + seconds
        is_still = later < self._still_until
        if not (is_still or player.typist.type_line(self._line_end, later, player.text_speed)):
            return False
        player.progress.now = later
        player.progress.time_used += seconds * self._clock_rate
        return True

    def settle(self) -> list[Event]:
        """Run, with no time passing, to the next wait. Return the events on the way."""
        return events_in(self._settle_with_log())

    def _settle_with_log(self) -> Log:
        """As `settle`, with the log of `_update_with_log`."""
        self._touch()
        self._player.advance(instant=True)
        return self._take_log()

    def _take_log(self) -> Log:
        self._tell_listener()
        self._told = 0
        log, self._player.log = self._player.log, []
        return log

    def _tell_listener(self) -> None:
        self._touch()  # Again, since a function of the host may have looked in meanwhile.
        log = self._player.log
        untold, self._told = log[self._told :], len(log)
        for entry in untold:
            if isinstance(entry, Box):
                self._listener.box_cleared(entry)

    def _pass(self, answer: object = None, at: float | None = None) -> None:
        """End the wait. `at` is a time within the last update, so that no frame's rest is lost."""
        self._touch()
        player = self._player
        stop, language, prompt = player.stop, player.setup.area.language, self.prompt
        if stop and stop.question and prompt:
            shown = stop.question.labels[: len(prompt.labels)]
            if said := Said.answering(shown, answer, language):
                self._listener.answered(said)
        player.pass_wait(answer, at, keeps_skipping=self._skip_held_since is not None)
        self._tell_listener()

    # Keys. The events that a key brings about come with the next `update` or `settle`.

    def confirm(self) -> None:
        """Show the rest of the box, or leave the history by a step, or go on."""
        self._touch()
        self._past_box = None
        if self._player.history.forward():
            return
        if self.wait is None:
            self.skip()
        elif self.wait in CONFIRMABLE:
            self._pass()

    def skip(self) -> None:
        """Show the rest of the box, unless the script forbids it."""
        self._touch()
        player = self._player
        player.advance()
        if self.wait is None and not self.in_history:
            player.progress.skipping = player.progress.may_skip
            player.advance()
        self._tell_listener()

    def hold_skip(self, held: bool) -> None:
        """Say whether the skip key is down. While it is, boxes pass by themselves."""
        if not held:
            self._skip_held_since = None
        elif self._skip_held_since is None:
            self._skip_held_since = self._player.progress.now
            self.skip()

    def back(self) -> None:
        """Show the box before this one, if `can_back`."""
        if self.can_back:
            self._touch()
            player, self._past_box = self._player, None
            player.history.back(player.setup, player.writer.style, player.wrap_limit)

    def choose(self, index: int) -> None:
        """Take one of the prompt's options, counting from 0."""
        self._answer(chosen(self._open_prompt(), index))

    def enter(self, value: Key) -> None:
        """Answer a prompt with a number, a text, or the id of an item."""
        dialect = self._player.setup.rules.dialect
        self._answer(entered(self._open_prompt(), self._trimmed(value), dialect))

    def _trimmed(self, entry: Key) -> Key:
        return str(entry).strip() if self._player.setup.script.is_story else entry

    def cancel(self) -> None:
        """Back out of the prompt, if it allows that."""
        if self._open_prompt().can_cancel:
            self._answer(None)

    def resume(self, answer: bool | None = None) -> None:
        """Go on after the `held` event. A question takes its answer here; None is its default."""
        if self.wait is not Wait.HOST:
            raise UsageError("the dialogue is not held, so there is nothing to resume")
        self._pass(answer)

    def _open_prompt(self) -> Prompt:
        """A host may answer a prompt that has made way for the pages of a smaller box."""
        is_asked = self._player.wait_to_keep is Wait.PROMPT and not self.in_history
        if not (is_asked and (prompt := self._asked)):
            raise UsageError("no prompt is showing")
        return prompt

    def _answer(self, answer: object, at: float | None = None) -> None:
        self._player.turn_to_last_page()
        rollback.keep_answer(self._player, answer)
        self._input = PromptInput()
        self._pass(answer, at)

    # Rollback.

    @property
    def can_rollback(self) -> bool:
        return rollback.is_possible(self._player)

    def rollback(self) -> list[Event]:
        """Return to the last prompt that was answered, if `can_rollback`.

        Return the reversible commands that the host has had since, the latest first.
        """
        if not self.can_rollback:
            return []
        self._player, undone = rollback.take_back(self._player)
        self._touch()
        self._past_box, self._input, self._told = None, PromptInput(), len(self._player.log)
        self._listener.rolled_back()
        return undone

    def _without_host(self) -> Self:
        """Let it roll back past any command. What its writer forbids stays forbidden."""
        self._player.answers.has_host = False
        return self

    # Checkpoints.

    def configure(
        self,
        *,
        width: float | None = None,
        height: int | None = None,
        font: FontChoice | None = None,
        language: str | int | None = None,
        catalog: "CatalogChoice | None" = None,
        breaking: str | None = None,
        hyphenate: bool | None = None,
    ) -> None:
        """Change these options, and lay all out again at the same letter. Nothing replays.

        What the player has not confirmed, and no longer fits, comes in further boxes.
        With another `catalog`, or False for the source's words, the live passage starts again.
        """
        sizes = {"width": width, "height": height}
        words = {"font": font, "language": language, "catalog": catalog}
        self._configure({**sizes, **words, "breaking": breaking, "hyphenate": hyphenate})
        for name in (name for name in sizes if sizes[name]):
            self._own_sizes.pop(name, None)

    def _configure_for_front_end(
        self,
        *,
        width: float | None = None,
        height: int | None = None,
        font: FontChoice | None = None,
        framing: Framing | None = None,
    ) -> None:
        """As `configure`, but a save keeps the dialogue's own size, to open in any other box."""
        sizes, given = {"width": width, "height": height}, self._player.setup.given
        self._configure({**sizes, "font": font, FRAMING: framing})
        for name in (name for name in sizes if sizes[name]):
            self._own_sizes.setdefault(name, given.get(name))

    def _configure(self, changes: Mapping[str, object]) -> None:
        old = self._player
        setup = start_of("", old.role, changed_options(old.setup.given, changes))[1]
        changed = Differences.between(old.setup, setup)
        is_reworded = changed.words or setup.area.language != old.setup.area.language
        if any(changed):
            checkpoint, strings = old.checkpoint(), dict(old.state.strings)
            try:
                self._player = new = old.resume(checkpoint, setup, old.state, changed)
            except LostPlaceError as lost:
                raise checkpoint.lost(lost, old.state) from None
            new.answers = old.answers
            if changed.words:
                new.answers.note_rewording(strings, old.state.strings)
            # The prompt that is open stays the same one.
            new.prompts_asked += old.prompts_asked - bool(old.prompt)
        else:
            old.setup = setup
        self._touch()
        self._past_box = None
        if is_reworded:
            self._listener.reworded()

    def save(self) -> str:
        """Return the dialogue, with its history and state, as JSON for `load`."""
        checkpoint = self._player.checkpoint()
        checkpoint.progress.pending_answer = self._input.pending
        given = {**checkpoint.setup.given, **self._own_sizes}
        setup = checkpoint.setup._replace(
            given={name: value for name, value in given.items() if value is not None}
        )
        return save_file.dump(replace(checkpoint, setup=setup), self.state, self._player.answers)

    @classmethod
    def load(
        cls, saved: str | bytes, *, state: State | None = None, **options: Unpack[DialogueOptions]
    ) -> Self:
        """Go on from what `save` gave, in today's script. Pass script, font and catalog again."""
        dialogue = cls.__new__(cls)
        dialogue._start(save_file.load(saved, state, options), is_loaded=True)
        return dialogue
