"""What keys and the mouse mean, for every front end, through one dialogue after another.

`Controls` turns actions and time into calls of a `Dialogue`. It keeps what outlasts one: the pace,
the backlog and the set of what was read. What starts with an underscore is for the painter and
the front ends of this package, and is no part of the API.
"""

import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from typing import Any, Literal, Unpack, cast, get_args

from settext.core.errors import UsageError, of_type, refusal, require
from settext.core.source import Key
from settext.core.state import State
from settext.layout.passage import Passage
from settext.markup.events import Event
from settext.markup.marks import BACKTRACK_LOCK
from settext.markup.setup import Setup
from settext.runtime import sound
from settext.runtime.backlog import DEFAULT_SIZE, Backlog
from settext.runtime.barks import Bark, Barks
from settext.runtime.checkpoint import events_in
from settext.runtime.dialogue import Dialogue, checked_choice_time
from settext.runtime.options import SHARED, DialogueOptions, changed_options, start_of
from settext.runtime.pacing import Pacing
from settext.runtime.prompts import PromptInput, writable
from settext.runtime.read_set import ReadSet
from settext.runtime.rollback import back_passes_answer
from settext.runtime.voice import PlayClip, Voice

Action = Literal[
    "confirm",
    "skip",
    "back",
    "forward",
    "up",
    "down",
    "erase",
    "backlog",
    "auto",
    "skip_read",
    "oldest",
    "newest",
]

ACTIONS: tuple[Action, ...] = get_args(Action)

_DIRECTIONS = {"up": -1, "down": 1}
_HURRYING = "confirm", "skip"
_LINES_PER_NOTCH = 3
_ALL_LINES = 10**9

_QUIET_SECONDS = 0.4
"""Presses closer than this are one flurry. The slowest mashing is about four a second."""
_NOTICE_SECONDS = 0.3
"""A press this soon after a prompt appears was decided on before it."""
_DELAY_SECONDS = 0.4
_STEP_SECONDS = 0.07
_LONGEST_FRAME = 0.1  # A stall must not throw the cursor down the list.

_NO_PROMPT = PromptInput()
_NEED_A_SCRIPT = {"commands": Mapping, "handles": Iterable, "reversible": Iterable}
_CHANGEABLE = "width", "height", "font", "language", "catalog", "breaking", "hyphenate"


def forwarded(path: str, check: Callable[[str, Any], object] | None = None) -> Any:
    """Make an attribute that a part holds, such as `_pacing.auto_speed`."""
    part, name = path.split(".")

    def change(whole: object, value: object) -> None:
        if check:
            check(name, value)
        setattr(getattr(whole, part), name, value)

    return property(attrgetter(path), change)


def _above_zero(name: str, value: float) -> None:
    require(name, value, isinstance(value, int | float) and value > 0, "a number above 0")


def _option(name: str) -> Any:
    """Make `box.font = x` mean `box.configure(font=x)`, where it would else be ignored."""

    def change(controls: "Controls", value: object) -> None:
        if value is None and name != "catalog":
            raise UsageError(f"{name} cannot be set to None; give the value to use")
        controls.configure(**{name: False if value is None else value})

    return property(lambda controls: controls._options.get(name), change)


class Controls:
    """Plays one dialogue after another. Hand it actions and time; a `Painter` draws it.

    Attributes named as the keywords can be changed at any time.
    """

    # `Any` stands for None, as in typeshed: who passes a dialogue need not check for one.
    dialogue: Dialogue | Any = None
    """The one that shows, or showed last. None before the first, and after `close`."""

    width, height, font = _option("width"), _option("height"), _option("font")
    language, catalog = _option("language"), _option("catalog")
    breaking, hyphenate = _option("breaking"), _option("hyphenate")

    text_speed: float = forwarded("_pacing.text_speed", _above_zero)
    """A factor on the pace of typing."""
    auto_advance: bool = forwarded("_pacing.auto_advance")
    """Whether boxes pass by themselves, after time enough to read them."""
    auto_speed: float = forwarded("_pacing.auto_speed", _above_zero)
    """A factor on the pace of auto-advance."""
    skipping: bool = forwarded("_pacing.skipping")
    """Whether read text is being skipped. It ends at unread text, a prompt, or the end."""
    skip_unread: bool = forwarded("_pacing.skip_unread")
    """Whether the held skip key passes unread text too."""
    backlog_size: int = forwarded("backlog.size")
    """How many entries the backlog keeps. With 0, the player cannot open it."""
    voice: str | os.PathLike[str] | None = forwarded("_voice.pattern")
    """Where the clips are, such as "voice/{language}/{id}.ogg"."""
    voice_volume: float = forwarded("_voice.volume")
    play_clip: PlayClip | None = forwarded("_voice.play_clip")
    """The front end's way to play one."""

    def __init__(
        self,
        dialogue: Dialogue | str | None = None,
        *,
        state: State | None = None,
        theme: sound.ThemeLike | None = None,
        text_speed: float = 1.0,
        auto_advance: bool = False,
        auto_speed: float = 1.0,
        choice_time: float = 1.0,
        skip_unread: bool = True,
        read: Iterable[str] | None = None,
        backlog_size: int = DEFAULT_SIZE,
        rollback: bool = False,
        on_rollback: Callable[[list[Event]], object] | None = None,
        on_bleep: Callable[[Key | None], object] | None = None,
        on_text: Callable[[str], object] | None = None,
        on_passage: Callable[[Passage], object] | None = None,
        voice: str | os.PathLike[str] | None = None,
        voice_volume: float = 1.0,
        **options: Unpack[DialogueOptions],
    ) -> None:
        of_type(("state",), state, State | None, "a State")
        require("theme", theme, theme is None or hasattr(theme, "bleep_of"), "a Theme")
        callbacks = {"on_bleep": on_bleep, "on_text": on_text, "on_rollback": on_rollback}
        for name, each in (callbacks | {"on_passage": on_passage}).items():
            require(name, each, each is None or callable(each), "a function")
        switches = {"auto_advance": auto_advance, "skip_unread": skip_unread, "rollback": rollback}
        for name, switch in switches.items():
            require(name, switch, switch in (True, False), "True or False")
        if options:
            _setup_without_script(options)
        self.state = State() if state is None else state
        self.theme, self.rollback, self.on_rollback = theme, rollback, on_rollback
        self.on_bleep, self.on_text, self.on_passage = on_bleep, on_text, on_passage
        self._voice, self._hidden, self.barks = Voice(), False, Barks()
        self._pacing = Pacing(self._voice.is_speaking)
        self.backlog = Backlog(backlog_size, self._pacing.note_shown, self._voice)
        self.text_speed, self.choice_time, self.read = text_speed, choice_time, read
        self.auto_advance, self.auto_speed, self.skip_unread = auto_advance, auto_speed, skip_unread
        self.voice, self.voice_volume = voice, voice_volume
        self._held_direction, self._until_step = 0, 0.0
        self._before_typing: Callable[[Controls], object] | None = None
        """Called before any letter can appear: `Painter.fit` belongs here."""
        self.play_file: Callable[[str], object] | None = None
        """Plays a bleep that a theme gives as a path."""
        self._options: DialogueOptions = options
        """The keywords that the next line will be played with."""
        self._last_press, self._presses, self._timed_out_at = -math.inf, 0, -math.inf
        self._now = self._in_view_since = 0.0
        self._last_input = self._input_in_view = _NO_PROMPT
        self._asked: tuple[Dialogue, int] | None = None
        """Which prompt `_last_input` is for."""
        self._seen_revision = self._seen_prompt = -1
        self._has_just_composed = self._has_played_story = False
        self._bleeper, self._announcer = sound.Bleeper(), sound.Announcer()
        self._settled_for: object = None
        self._speaker: Key | None = None
        """What the last whole update left. Building the box for each bleep would be slow."""
        if dialogue is not None:
            self.show(dialogue)

    # Dialogues.

    def show(self, dialogue: Dialogue | str) -> Dialogue:
        """Start a dialogue. A line gets this state and these options; a save brings its state."""
        of_type(("dialogue",), dialogue, Dialogue | str, "markup, a script's line or a Dialogue")
        if isinstance(dialogue, str):
            dialogue = Dialogue(dialogue, state=self.state, **self._options_for(dialogue))
            _point_to_text_size(dialogue._player.setup)
        elif dialogue is self.dialogue:
            return dialogue
        elif dialogue.text_speed != 1:  # As from a save.
            self.text_speed = dialogue.text_speed
        if dialogue._is_loaded:
            self.state = dialogue.state
            self.barks.clear()
        self._leave()
        record = self.backlog.follow(dialogue)
        for kind, passage, _ in record.earlier if dialogue._is_loaded else ():
            if kind == "said" and not isinstance(passage.origin, str):  # Else its line is unknown.
                self._pacing.read.add(passage, dialogue._player.setup)
        self.dialogue, dialogue.choice_time = dialogue, self._choice_time
        self._has_played_story |= dialogue._player.setup.script.is_story
        self._bleeper = sound.Bleeper(dialogue._player.progress.letters_typed)
        self._announcer = sound.Announcer()
        self._adopt(dialogue)
        self._prepare()
        return dialogue

    def close(self) -> None:
        """End the conversation now, and close the backlog. What it has not come to does not run."""
        self._leave()
        self.backlog.close()
        self.dialogue, self._pacing.skipping = None, False

    def _leave(self) -> None:
        self._let_go()
        self._voice.stop()
        self._input_in_view, self._seen_revision, self._seen_prompt = _NO_PROMPT, -1, -1
        if self.dialogue:
            self._pacing.note_wait(self.dialogue)

    def bark(self, text: str, *, speaker: Key | None = None) -> Bark:
        """Play a node or line in bubbles that take no input. `speaker` is who says it.

        It plays once, however often it is asked for meanwhile, or in every frame afterwards.
        """
        of_type(("text",), text, str, "markup or a script's line")
        of_type(("speaker",), speaker, str | int | None, "a name or a number")
        bark = self.barks._ask(text, speaker, self.state, self._options_for(text))
        self._adopt(bark._dialogue)
        return bark

    def _adopt(self, dialogue: Dialogue) -> None:
        """A front end may have something to tell each dialogue that it plays."""

    def _options_for(self, text: str) -> DialogueOptions:
        """A game that has shown only SetText scripts is told of a misspelt command."""
        script = getattr(text, "script", None) or self._options.get("script")
        self._has_played_story |= getattr(script, "is_story", False)
        is_shared = self._has_played_story or not script
        return cast(DialogueOptions, {**self._options, SHARED: is_shared})

    def configure(self, **changes: Any) -> None:
        """As `Dialogue.configure`, for the dialogue that shows and for those to come."""
        known = _CHANGEABLE if self.dialogue or self.barks else DialogueOptions.__optional_keys__
        if fixed := changes.keys() - known:
            raise UsageError(f"configure cannot change '{min(fixed)}'; give it to a new Dialogue")
        options = changed_options(self._options, changes)
        if self.dialogue:
            self.dialogue.configure(**changes)
        else:
            _setup_without_script(options)
        self.barks._configure(changes)
        self._options = options
        self._prepare()

    @property
    def active(self) -> bool:
        """Whether a dialogue is under way, or the backlog is open."""
        return self.backlog.is_open or (self.dialogue is not None and not self.dialogue.finished)

    @property
    def hidden(self) -> bool:
        """While it is, nothing is drawn, no key counts, and dialogue and voice stand still."""
        return self._hidden

    @hidden.setter
    def hidden(self, hidden: bool) -> None:
        if hidden != self._hidden:
            self._voice.pause(hidden)
        self._hidden = hidden
        self.barks._pause(not self._is_listening)

    @property
    def text(self) -> str:
        """What shows, as plain text for a screen reader: speaker, words, bubbles and option."""
        if (dialogue := self.dialogue) is None or dialogue.finished:
            return ""
        return sound.text_of(dialogue, self._input, self.theme)

    @property
    def _setup(self) -> Setup:
        """The options in force, settled, also before the first dialogue."""
        dialogue = self.dialogue
        return dialogue._player.setup if dialogue else _setup_without_script(self._options)

    @property
    def _revision(self) -> object:
        """It stays equal while a `View` changes only in its time and its last line's letters."""
        dialogue, pacing, given = self.dialogue, self._pacing, self._input
        modes = self._hidden, self.backlog.is_open, pacing.skipping, pacing.auto_advance
        revision = dialogue and dialogue._revision
        return revision, given.selected, given.entry, given.composition, modes

    @property
    def choice_time(self) -> float:
        """A factor on the time that a timed choice allows. 0 turns the clock off."""
        return self._choice_time

    @choice_time.setter
    def choice_time(self, factor: float) -> None:
        self._choice_time = checked_choice_time(factor)
        if self.dialogue:
            self.dialogue.choice_time = factor

    @property
    def read(self) -> set[str]:
        """The passages that the player has seen to their end. Store `sorted(read)`."""
        return self._pacing.read.strings

    @read.setter
    def read(self, ids: Iterable[str] | None) -> None:
        self._pacing.read, self._settled_for = ReadSet(_read_ids(ids)), None

    # Prompts.

    @property
    def _input(self) -> PromptInput:
        """That of the prompt in view. It outlasts a look at the history, and a change of size."""
        dialogue = self.dialogue
        if dialogue is not None and dialogue._revision != self._seen_revision:
            self._seen_revision, player = dialogue._revision, dialogue._player
            if (prompt := dialogue.prompt) is None:
                self._last_input.is_noticed = False  # It must be noticed anew when it is back.
            elif self._asked != (dialogue, player.prompts_asked):
                self._asked = dialogue, player.prompts_asked
                self._last_input = dialogue._input = dialogue._new_input(prompt)
            self._input_in_view = self._last_input if prompt else _NO_PROMPT
        return self._input_in_view

    @property
    def _is_prompt_new(self) -> bool:
        """Whether a prompt has come into view too lately for the player to have seen it."""
        if not self._input:
            return False
        progress = self.dialogue._player.progress
        return min(progress.now - progress.due, self._now - self._in_view_since) < _NOTICE_SECONDS

    @property
    def takes_entry(self) -> bool:
        """Whether letter keys are for typing now."""
        return self._input.takes_entry and self._is_listening

    def type(self, text: str) -> None:
        """Add to the entry what the prompt allows."""
        if self.takes_entry:
            self.compose("")
            self._input.type(text)

    def compose(self, text: str) -> None:
        """Show an input method's unfinished text. While there is any, the keys are its own."""
        if self.takes_entry:
            # The key that ends a composition may be reported after the end.
            self._has_just_composed |= bool(self._input.composition) and not text
            self._input.composition = writable(text)

    def point(self, index: int | None) -> None:
        """Say which option, or voiced entry of the backlog, the mouse has moved onto, or None."""
        if self._is_listening:
            self._input.point(index)
        elif index in self.backlog._voiced:
            self.backlog.selected = index

    def _accept(self) -> None:
        """Confirm, or answer the prompt at once."""
        given, dialogue = self._input, self.dialogue
        if given.takes_entry:
            if given.allows(str(dialogue._trimmed(given.entry))):
                dialogue.enter(given.entry)
        elif given:
            dialogue.choose(given.selected)
        elif dialogue:
            dialogue.confirm()

    # Keys.

    @property
    def _is_listening(self) -> bool:
        return not (self._hidden or self.backlog.is_open)

    @property
    def _quick_presses(self) -> int:
        """How many times in a row the player has just hit confirm or skip; 0 after a quiet."""
        return self._presses if self._now - self._last_press < _QUIET_SECONDS else 0

    def press(self, action: Action, *, repeat: bool = False) -> bool:
        """Act on a key that went down, and return whether it was meant for the dialogue.

        `repeat` says that it is only the system's echo of a held key.
        """
        _check_action(action)
        if self.hidden or not self.active:
            return False
        is_hasty = self._quick_presses > 0
        if action in _HURRYING:
            self._presses, self._last_press = self._quick_presses + 1, self._now
        if self._input.composition or self._has_just_composed:
            return True
        if repeat and (action in ("backlog", "auto", "skip_read") or self._held_direction):
            return True
        self._hold(0)
        if self.backlog.is_open:
            self._press_in_backlog(action)
            return True
        assert self.dialogue
        self._prepare()
        if action in _HURRYING and self._now - self._timed_out_at < _NOTICE_SECONDS:
            return True  # It was meant for the choice.
        if action in _HURRYING and (given := self._input):
            is_meant = given.is_noticed or not (is_hasty or self._is_prompt_new)
            if repeat or not is_meant:
                return True
        is_used = self._press_in_dialogue(action, self.dialogue)
        self._voice.catch_up()  # A game may update no more once it is over.
        return is_used

    def release(self, action: Action) -> None:
        """Hear that a key came up. Skip, skip_read, up and down go on until then."""
        _check_action(action)
        if action == "skip":
            self._pacing.release_skip(self.dialogue)
        elif action == "skip_read":
            self._pacing.skipping = False
        elif _DIRECTIONS.get(action) == self._held_direction:
            self._hold(0)

    def release_all(self) -> None:
        """Let go of every key, as when the window loses the focus."""
        for action in ACTIONS:
            self.release(action)

    def click(self, option: int | None) -> bool:
        """Confirm, unless a prompt shows and the click is beside its options. Return as `press`."""
        self.point(option)
        if self.backlog.is_open and option not in self.backlog._voiced:
            self.backlog.selected = None
        is_beside = option is None and self._is_listening and bool(self._input)
        return not is_beside and self.press("confirm")

    def scroll(self, down: int) -> bool:
        """Turn a wheel: through the backlog, the options or the history. Return as `press`."""
        if self.hidden or not self.active or not down:
            return False
        if self.backlog.is_open:
            self.backlog.scroll_by(-down * _LINES_PER_NOTCH)
        elif self._input:
            self._input.move(down, wraps=False)
        elif down < 0:
            return self.press("back")
        else:
            return self.dialogue.in_history and self.press("confirm")
        return True

    @property
    def _back_rolls_back(self) -> bool:
        dialogue: Dialogue = self.dialogue
        return self.rollback and back_passes_answer(dialogue._player) and dialogue.can_rollback

    @property
    def _why_not_back(self) -> str | None:
        """As the dialogue's, but the back key may also roll back from the first box."""
        return None if self._back_rolls_back else self.dialogue.why_not_back

    def _press_in_dialogue(self, action: Action, dialogue: Dialogue) -> bool:
        given = self._input
        match action:
            case "confirm":
                self._accept()
                self._pacing.note_wait(dialogue)  # A game may update no more once it is over.
            case "skip":
                if given:
                    self._pacing.release_skip(dialogue)
                    dialogue.cancel()
                else:
                    self._pacing.hold_skip(dialogue)
                    dialogue.skip()
            case "back" if self._back_rolls_back:
                self._let_go()
                undone = dialogue.rollback()
                if self.on_rollback:
                    self.on_rollback(undone)
            case "back":
                dialogue.back()
            case "forward":
                self.type("a")
                return self.takes_entry
            case "erase":
                self._input.erase()
            case "up" | "down":
                self._input.move(_DIRECTIONS[action])
                if given.is_long:
                    self._hold(_DIRECTIONS[action])
            case "backlog":
                is_locked = dialogue._player.progress.locked_by == BACKTRACK_LOCK.reason
                if self.backlog.size and not is_locked:
                    self.backlog.open()
            case "auto":
                self._pacing.auto_advance = not self._pacing.auto_advance
            case "skip_read":
                self._pacing.skipping = not given
                return self._pacing.skipping
            case _:
                return False
        return True

    def _press_in_backlog(self, action: Action) -> None:
        backlog = self.backlog
        self._last_input.is_noticed = False
        if action in _DIRECTIONS:
            backlog._step(_DIRECTIONS[action])
            self._hold(_DIRECTIONS[action])
        elif action in ("back", "forward"):
            backlog.scroll_by(max(backlog.page - 1, 1) * (1 if action == "back" else -1))
        elif action in ("oldest", "newest"):
            backlog.scroll_by(_ALL_LINES if action == "oldest" else -backlog.scroll)
        elif action == "confirm" and backlog.selected is not None:
            backlog.replay(backlog.selected)
        elif action in ("confirm", "skip", "backlog"):
            backlog.close()

    def _let_go(self) -> None:
        """Something else has had the player's eyes."""
        self._pacing.release_skip(self.dialogue)
        self._pacing.interrupt()
        self._last_input.is_noticed, self._last_input.composition = False, ""
        self._in_view_since = self._now

    def _hold(self, direction: int) -> None:
        self._held_direction, self._until_step = direction, _DELAY_SECONDS

    def _repeat(self, seconds: float) -> None:
        if self.hidden or not (self.backlog.is_open or self._input.is_noticed):
            self._hold(0)
        self._until_step -= min(seconds, _LONGEST_FRAME)
        while self._until_step <= 0:
            self._until_step += _STEP_SECONDS
            if self.backlog.is_open:
                self.backlog._step(self._held_direction)
            else:
                self._input.move(self._held_direction, wraps=False)

    # Time.

    def _prepare(self) -> None:
        """A letter may be about to appear."""
        if self._before_typing:
            self._before_typing(self)

    def update(self, seconds: float) -> list[Event]:
        """Let time pass. Return the events of the dialogue and the barks, for the game."""
        if not (isinstance(seconds, (int, float)) and 0 <= seconds < math.inf):
            raise refusal(("seconds",), "0 or more", seconds)
        if not ((barks := self.barks)._all or barks._events):
            return self._update_dialogue(seconds)
        barks._pause(is_paused := not self._is_listening)
        for bark in () if is_paused else barks._update(seconds, self._pacing, self._voice):
            self._tell_of(bark)
        events, barks._events = self._update_dialogue(seconds) + barks._events, []
        return events

    def _tell_of(self, bark: Bark) -> None:
        while bark._voice.begun:
            passage = bark._voice.begun.popleft()
            if self.on_passage:
                self.on_passage(passage)
            if self.on_text:
                self.on_text(sound.spoken(bark._whole(passage), self.theme))
        if bark._bleeper.is_due(bark._dialogue) and not (bark._voice.clip or bark.finished):
            self._bleep(bark._part or bark.speaker)

    def _update_dialogue(self, seconds: float) -> list[Event]:
        self._now, self._has_just_composed = self._now + seconds, False
        if self._held_direction:
            self._repeat(seconds)
        if self._hidden or self.backlog.is_open:
            self._let_go()
            return []
        if (dialogue := self.dialogue) is None:
            return []
        if dialogue._player.text_speed != self._pacing.text_speed:
            dialogue.text_speed = self._pacing.text_speed
        self._prepare()
        later = dialogue._player.progress.now + seconds
        is_idle = self._pacing.is_idle_at(later) or dialogue.finished
        if is_idle and self._settled_for == self._causes() and dialogue._idle(seconds):
            if self._bleeper.is_due(dialogue) and not self._voice.clip:
                self._bleep(self._speaker)
            return []
        if not dialogue.finished:
            self._pacing.before_typing(dialogue, seconds)
        was_finished, was_hurrying = dialogue.finished, self._pacing.is_hurrying
        given, log = self._input, dialogue._update_with_log(seconds, self._seen_prompt)
        if given and given is not self._input:
            self._timed_out_at = self._now
        if was_finished:
            self._pacing.note_wait(dialogue)
        else:
            self._pacing.after_typing(dialogue)
            log += dialogue._update_with_log(0)
        if self._input:
            self._seen_prompt = dialogue._player.prompts_asked
        try:
            self._voice.speak(is_skipped=self._pacing.is_hurrying)
        except Exception:  # A host that goes on without the clip gets the events next time.
            dialogue._player.log += events_in(log)
            dialogue._touch()
            raise
        is_bleep_due = self._bleeper.is_due(dialogue) and not was_hurrying
        # The host's functions come last, since one of them may show another dialogue.
        say, announcer = self.on_text, self._announcer
        news = announcer.news(dialogue, log, self.theme, lambda: self.text) if say else []
        self._settled_for, self._speaker = self._causes(), dialogue.box.speaker
        while self._voice.begun:
            passage = self._voice.begun.popleft()
            self.barks._interrupt(passage.speaker)
            if self.on_passage:
                self.on_passage(passage)
        if is_bleep_due and not self._voice.clip:
            self._bleep(self._speaker)
        for text in news:
            assert say
            say(text)
        return events_in(log)

    def _causes(self) -> object:
        """Return all that an update depends on, apart from the time and the pace."""
        return (self._revision, self.theme) if self.on_text else self.dialogue._revision

    def _bleep(self, speaker: Key | None) -> None:
        if self.theme and (bleep := self.theme.bleep_of(speaker)) is not None:
            sound.play(bleep, self.play_file)
        if self.on_bleep:
            self.on_bleep(speaker)


def _check_action(action: Action) -> None:
    if action not in ACTIONS:
        raise refusal(("an action",), f"one of {', '.join(ACTIONS)}", action)


def _read_ids(given: Iterable[str] | None) -> set[str]:
    """A set stays the host's own. A list, as JSON gives it, becomes one."""
    wanted, is_list = "a set or list of strings", isinstance(given, Iterable | None)
    require("read", given, is_list and not isinstance(given, str), wanted)
    ids = given if isinstance(given, set) else list(given or ())
    require("read", given, all(isinstance(each, str) for each in ids), wanted)
    return ids if isinstance(ids, set) else set(ids)


def _setup_without_script(options: Mapping[str, Any]) -> Setup:
    """Settle all that can be settled before a line brings its script's commands along."""
    for name, kind in _NEED_A_SCRIPT.items():
        value = options.get(name)
        is_right = value is None or (isinstance(value, kind) and not isinstance(value, str))
        require(name, value, is_right, "a dict" if kind is Mapping else 'a list, such as ["fight"]')
    others = {name: value for name, value in options.items() if name not in _NEED_A_SCRIPT}
    return start_of("", None, cast(DialogueOptions, others))[1]


def _point_to_text_size(setup: Setup) -> None:
    if "font_size" in setup.given and setup.rules.adapts_to_screen:
        cause = "font_size is the size at which Bug Fables measures a font file"
        warnings.warn(f"{cause}; for letters of so many pixels, pass text_size", stacklevel=3)
