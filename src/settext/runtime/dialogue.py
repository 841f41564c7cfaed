"""A dialogue as a host sees it: feed it time and keys, read its box, collect its events."""

import math
import os
from collections.abc import Mapping
from itertools import count
from typing import Self, Unpack

from settext.core.errors import UsageError, excerpt
from settext.core.source import Key, Place, as_key
from settext.fonts.loading import FontChoice
from settext.fonts.segments import graphemes
from settext.layout.box import Box, Framing
from settext.layout.passage import Passage
from settext.markup.events import Event
from settext.markup.values import Dialect, Role
from settext.runtime.bubbles_and_prompts import Bubble, Prompt
from settext.runtime.catalogs import CatalogChoice
from settext.runtime.listening import Listener, Recount, Said
from settext.runtime.options import FRAMING, Options, changed_options, start_of
from settext.runtime.playback import Playback, Producer
from settext.runtime.settext_player import Interpreter
from settext.runtime.setup import Setup
from settext.runtime.state import State
from settext.runtime.typist import Log, Progress
from settext.runtime.waits import CONFIRMABLE, PromptKind, Wait


def chosen(prompt: Prompt, index: int) -> object:
    if not prompt.labels:
        raise UsageError(f"a {prompt.kind} prompt has no options; it takes an entry")
    if not isinstance(index, int) or not 0 <= index < len(prompt.labels):
        raise UsageError(
            f"there is no option {index}; the options are 0 to {len(prompt.labels) - 1}"
        )
    if index in prompt.disabled:
        label = excerpt(prompt.options[index])
        raise UsageError(f"option {index}, '{label}', is not enabled, so it cannot be chosen")
    if prompt.kind is PromptKind.CHOICE:
        return index
    # An empty list shows one option, which says so and cancels.
    return (index, prompt.items[index]) if prompt.items else None


def entered(prompt: Prompt, value: Key, dialect: Dialect) -> object:
    if prompt.kind is PromptKind.CHOICE:
        raise UsageError("a choice takes no entry; choose one of its options")
    if prompt.kind is PromptKind.ITEM:
        item = as_key(value)
        if not (dialect.holds(item) if isinstance(item, int) else dialect.names):
            raise UsageError(f"'{excerpt(str(item))}' cannot be the id of an item")
        return prompt.items.index(item) if item in prompt.items else None, item
    text = str(value)  # A plain string: what a player types is never `Markup`.
    if len(graphemes(text)) > prompt.max_length:
        raise UsageError(f"'{excerpt(text)}' is longer than the {prompt.max_length} allowed")
    if prompt.kind is PromptKind.NUMBER:
        if text and not (text.isascii() and text.isdigit()):
            raise UsageError(f"'{text}' is not a number of plain digits")
    elif not text:
        raise UsageError("a letter prompt needs at least one letter")
    elif "|" in text and not dialect.literal_bars:
        raise UsageError("the game's letter prompt has no bar")
    return text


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


HELD_SKIP_SECONDS = 16 / 60
"""How long each box stays while the skip key is held."""

_revisions = count()


class Dialogue(Showing):
    """One conversation. Nothing runs until the first `update` or `settle`.

    A line from a `Script` brings that script, its settings and its place along. In a Yarn story,
    it is a node.
    """

    listener: Listener | None = None
    is_loaded = False
    """Whether it comes from a save."""

    def __init__(
        self,
        text: str,
        *,
        state: State | None = None,
        seed: int | None = None,
        role: Role | str | None = None,
        **options: Unpack[Options],
    ) -> None:
        source, setup, placing = start_of(text, role, options)
        seed = int.from_bytes(os.urandom(4)) if seed is None else seed
        state = State() if state is None else state
        producer: Producer
        if setup.script.is_story:
            from settext.runtime.yarn_player import Teller

            producer = Teller.begin(source, setup, placing.role, seed)
            producer.declare(state)
        else:
            producer = Interpreter.begin(source, setup, placing, state, seed)
        writer = producer.writer
        self._take_over(Playback(producer, state, writer.draft, Progress(look=writer.look)))

    def _take_over(self, playback: Playback) -> None:
        self._playback = playback
        self._skip_held_since: float | None = None
        self._told = 0
        """How much of the log the listener has had."""
        self._touch()

    def _touch(self) -> None:
        """Whatever may change what shows calls this."""
        self.revision = next(_revisions)
        """While it stays the same, only `time` has changed. No two dialogues share a value."""
        self._still_until = -math.inf

    @property
    def state(self) -> State:
        return self._playback.state

    @state.setter
    def state(self, state: State) -> None:
        self._playback.state = state

    @property
    def text_speed(self) -> float:
        """A factor on the pace of letters. Timed pauses keep their length."""
        return self._playback.text_speed

    @text_speed.setter
    def text_speed(self, factor: float) -> None:
        if factor != self._playback.text_speed:
            self._touch()
            self._playback.text_speed = factor

    # Time.

    def update(self, seconds: float) -> list[Event]:
        """Let time pass. Return the events that typing has reached."""
        return _events(self.update_with_log(seconds))

    def update_with_log(self, seconds: float) -> Log:
        """As `update`, but among the events are the boxes cleared and the bubbles opened."""
        if not 0 <= seconds < math.inf:
            raise UsageError(f"seconds must be 0 or more, not {seconds}")
        if self.idle(seconds):
            return []
        self._touch()
        playback = self._playback
        progress = playback.typist.progress
        progress.now += seconds
        playback.advance()
        if self._skip_held_since is not None and self.in_history:
            self._skip_held_since = progress.now
        while self._skip_held_since is not None and self.wait in CONFIRMABLE:
            passes_at = max(progress.due, self._skip_held_since) + HELD_SKIP_SECONDS
            if progress.now < passes_at:
                break
            self._pass(at=passes_at)
        log = self._take_log()
        if self._skip_held_since is None:
            self._still_until = self._playback.still_until
        return log

    def idle(self, seconds: float) -> bool:
        """Let time pass only if nothing is due in it, and return whether it did."""
        progress = self._playback.typist.progress
        if not progress.now <= (later := progress.now + seconds) < self._still_until:
            return False
        progress.now = later
        return True

    def settle(self) -> list[Event]:
        """Run, with no time passing, to the next wait. Return the events on the way."""
        return _events(self.settle_with_log())

    def settle_with_log(self) -> Log:
        """As `settle`, with the log of `update_with_log`."""
        self._touch()
        self._playback.advance(instant=True)
        return self._take_log()

    def _take_log(self) -> Log:
        self._tell_listener()
        self._told = 0
        return self._playback.take_log()

    def _tell_listener(self) -> None:
        self._touch()  # Again, since a function of the host may have looked in meanwhile.
        log = self._playback.log
        untold, self._told = log[self._told :], len(log)
        for entry in untold:
            if self.listener is not None and isinstance(entry, Box):
                self.listener.box_cleared(entry)

    def _pass(self, answer: object = None, at: float | None = None) -> None:
        self._touch()
        playback = self._playback
        stop, language = playback.producer.stop, self.setup.area.language
        question = stop.question if stop and self.wait is Wait.PROMPT else None
        said = question and Said.answering(question.labels, answer, language)
        if said and self.listener is not None:
            self.listener.answered(said)
        playback.pass_wait(answer, at, keeps_skipping=self._skip_held_since is not None)
        self._tell_listener()

    def confirm_at(self, time: float) -> None:
        """Pass a wait as of a `time` within the last update, so that no frame's rest is lost."""
        if self.wait in CONFIRMABLE and not self.in_history:
            self._pass(at=time)

    # Keys. The events that a key brings about come with the next `update` or `settle`.

    def confirm(self) -> None:
        """Show the rest of the box, or leave the history by a step, or go on."""
        self._touch()
        self._past_box = None
        if self._playback.producer.history.forward():
            return
        if self.wait is None:
            self.skip()
        elif self.wait in CONFIRMABLE:
            self._pass()

    def skip(self) -> None:
        """Show the rest of the box, unless the script forbids it."""
        self._touch()
        playback = self._playback
        playback.advance()
        if self.wait is None and not self.in_history:
            playback.typist.progress.skipping = playback.typist.progress.may_skip
            playback.advance()
        self._tell_listener()

    def hold_skip(self, held: bool) -> None:
        """Say whether the skip key is down. While it is, boxes pass by themselves."""
        if not held:
            self._skip_held_since = None
        elif self._skip_held_since is None:
            self._skip_held_since = self.time
            self.skip()

    def back(self) -> None:
        """Show the box before this one, if `can_back`."""
        if self.can_back:
            self._touch()
            producer, self._past_box = self._playback.producer, None
            producer.history.back(producer.setup, producer.writer.style, producer.wrap_limit)

    def choose(self, index: int) -> None:
        """Take one of the prompt's options, counting from 0."""
        self._answer(chosen(self._open_prompt(), index))

    def enter(self, value: Key) -> None:
        """Answer a prompt with a number, a text, or the id of an item."""
        self._answer(entered(self._open_prompt(), value, self.setup.rules.dialect))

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
        playback = self._playback
        is_asked = playback.wait_to_keep is Wait.PROMPT and not self.in_history
        if not (is_asked and playback.prompt):
            raise UsageError("no prompt is showing")
        return playback.prompt

    def _answer(self, answer: object) -> None:
        self._playback.turn_to_last_typed_box()
        self._pass(answer)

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
            self._playback.own_sizes.pop(name, None)

    def configure_for_face(
        self,
        *,
        width: float | None = None,
        height: int | None = None,
        font: FontChoice | None = None,
        framing: Framing | None = None,
    ) -> None:
        """As `configure`, but a save keeps the dialogue's own size, to open in any other box."""
        sizes, given = {"width": width, "height": height}, self.setup.given
        self._configure({**sizes, "font": font, FRAMING: framing})
        for name in (name for name in sizes if sizes[name]):
            self._playback.own_sizes.setdefault(name, given.get(name))

    def _configure(self, changes: Mapping[str, object]) -> None:
        old = self.setup
        setup = start_of("", self.role, changed_options(old.given, changes))[1]
        self._playback = self._playback.producer.configured(self._playback, setup)
        self._touch()
        self._past_box = None
        is_reworded = setup.catalog is not old.catalog or setup.area.language != old.area.language
        if is_reworded and self.listener is not None:
            self.listener.reworded()

    # Saving.

    def save(self) -> str:
        """Return the dialogue, with its history and state, as JSON for `load`."""
        return self._playback.producer.saved(self._playback)

    @classmethod
    def load(
        cls, saved: str | bytes, *, state: State | None = None, **options: Unpack[Options]
    ) -> Self:
        """Go on from what `save` gave, in today's script. Pass script, font and catalog again."""
        from settext.runtime.saves.dialogue import parse

        dialogue = cls.__new__(cls)
        dialogue._take_over(parse(saved, state, options))
        dialogue.is_loaded = True
        return dialogue


def _events(log: Log) -> list[Event]:
    return [entry for entry in log if isinstance(entry, Event)]
