"""What a player's keys mean. Every face maps its own keys to these actions."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Unpack, get_args

from settext.commands.events import Event
from settext.engine.controls import aloud, bleeps, checking
from settext.engine.controls.backlog import DEFAULT_SIZE, Backlog
from settext.engine.controls.choosing import NOTICE_SECONDS, Flurry
from settext.engine.controls.forwarding import Forwarded
from settext.engine.controls.pacing import Pacing
from settext.engine.controls.prompting import Prompting
from settext.engine.controls.repeating import Repeater
from settext.engine.dialogue import Dialogue
from settext.engine.listening import Said
from settext.engine.setup import Options, Setup
from settext.engine.starting import changed_options
from settext.engine.state import State
from settext.layout.box import Box
from settext.markup.source import Key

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
_BACKLOG_LOCK = "|lockbacktrack|"  # `end` forbids going back too, but hides nothing.


class Controls(Prompting):
    """Plays one dialogue after another. Hand it actions and time; a `Painter` draws it.

    Attributes named as the keywords can be changed at any time.
    """

    def __init__(
        self,
        dialogue: Dialogue | str | None = None,
        *,
        state: State | None = None,
        theme: aloud.Cast | None = None,
        text_speed: float = 1.0,
        auto_advance: bool = False,
        auto_speed: float = 1.0,
        skip_unread: bool = True,
        read: Iterable[str] | None = None,
        backlog_size: int = DEFAULT_SIZE,
        on_bleep: Callable[[Key | None], object] | None = None,
        on_text: Callable[[str], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        checking.require("state", state, isinstance(state, State | None), "a State")
        checking.require("theme", theme, theme is None or hasattr(theme, "bleep_of"), "a Theme")
        for name, each in ("on_bleep", on_bleep), ("on_text", on_text):
            checking.require(name, each, each is None or callable(each), "a function")
        for name, switch in ("auto_advance", auto_advance), ("skip_unread", skip_unread):
            checking.require(name, switch, switch in (True, False), "True or False")
        if options:
            checking.setup_without_script(options)
        self.state = State() if state is None else state
        self.theme, self.on_bleep, self.on_text = theme, on_bleep, on_text
        self.text_speed = checking.factor("text_speed", text_speed)
        self.backlog = Backlog(backlog_size)
        self.hidden = False
        """While it is, nothing is drawn, no key counts, and the dialogue stands still."""
        self.before_typing: Callable[[Controls], object] | None = None
        """Called before any letter can appear: `Painter.fit` belongs here."""
        self.play_file: bleeps.SoundPlayer | None = None
        """Plays a bleep that a theme gives as a path."""
        self._options: Options = options
        self._pacing, self._flurry, self._repeater = Pacing(), Flurry(), Repeater()
        self._bleeper, self._announcer = bleeps.Bleeper(), aloud.Announcer()
        self._now = self._in_view_since = 0.0
        self.auto_advance, self.auto_speed = auto_advance, auto_speed
        self.skip_unread, self.read = skip_unread, checking.read_ids(read)
        if dialogue is not None:
            self.show(dialogue)

    # Dialogues.

    def show(self, dialogue: Dialogue | str) -> Dialogue:
        """Start a dialogue. A line gets this state and these options; a save brings its state."""
        wanted = "markup, a script's line or a Dialogue"
        checking.require("dialogue", dialogue, isinstance(dialogue, Dialogue | str), wanted)
        if isinstance(dialogue, str):
            dialogue = Dialogue(dialogue, state=self.state, **self._options)
            _point_to_text_size(dialogue.setup)
        elif dialogue is self.dialogue:
            return dialogue
        elif dialogue.text_speed != 1:  # As from a save.
            self.text_speed = dialogue.text_speed
        if dialogue.is_loaded:
            self.state = dialogue.state
        self._let_go()
        if self.dialogue:
            self._pacing.note_wait(self.dialogue)
            self.dialogue.listener = None
        self.backlog.follow(dialogue)
        self.dialogue, dialogue.listener = dialogue, _Recorder(self.backlog, self._pacing)
        self._bleeper, self._announcer = bleeps.Bleeper(dialogue.letters_typed), aloud.Announcer()
        self._prepare()
        return dialogue

    def configure(self, **changes: Any) -> None:
        """As `Dialogue.configure`, for the dialogue that shows and for those to come."""
        options = changed_options(self._options, changes)
        if self.dialogue:
            self.dialogue.configure(**changes)
        else:
            checking.setup_without_script(options)
        self._options = options
        self._prepare()

    @property
    def options(self) -> Mapping[str, Any]:
        """The keywords that the next line will be played with."""
        return self._options

    @property
    def setup(self) -> Setup:
        """The options in force, settled, also before the first dialogue."""
        dialogue = self.dialogue
        return dialogue.setup if dialogue else checking.setup_without_script(self._options)

    @property
    def active(self) -> bool:
        """Whether a dialogue is under way, or the backlog is open."""
        return self.backlog.is_open or (self.dialogue is not None and not self.dialogue.finished)

    @property
    def text(self) -> str:
        """What shows, as plain text for a screen reader: speaker, words, bubbles and option."""
        dialogue = self.dialogue
        return aloud.text_of(self, dialogue) if dialogue and not dialogue.finished else ""

    # Pace.

    auto_advance = Forwarded[bool]("_pacing")
    """Whether boxes pass by themselves, after time enough to read them."""

    @property
    def auto_speed(self) -> float:
        """A factor on the pace of auto-advance."""
        return self._pacing.auto_speed

    @auto_speed.setter
    def auto_speed(self, factor: float) -> None:
        self._pacing.auto_speed = checking.factor("auto_speed", factor)

    skipping = Forwarded[bool]("_pacing")
    """Whether read text is being skipped. It ends at unread text, a prompt, or the end."""

    skip_unread = Forwarded[bool]("_pacing")
    """Whether the held skip key passes unread text too."""

    @property
    def read(self) -> set[str]:
        """The passages that the player has seen to their end. Store `sorted(read)`."""
        return self._pacing.read

    @read.setter
    def read(self, ids: Iterable[str]) -> None:
        self._pacing.read = checking.read_ids(ids)

    @property
    def backlog_size(self) -> int:
        """How many entries the backlog keeps. With 0, the player cannot open it."""
        return self.backlog.size

    @backlog_size.setter
    def backlog_size(self, size: int) -> None:
        self.backlog.size = size

    # Keys.

    @property
    def _is_listening(self) -> bool:
        return not (self.hidden or self.backlog.is_open)

    @property
    def quick_presses(self) -> int:
        """How many times in a row the player has just hit confirm or skip; 0 after a quiet."""
        return self._flurry.length(self._now)

    def press(self, action: Action, *, repeat: bool = False) -> bool:
        """Act on a key that went down, and return whether it was meant for the dialogue.

        `repeat` says that it is only the system's echo of a held key.
        """
        _check(action)
        if self.hidden or not self.active:
            return False
        is_hasty = self.quick_presses > 0
        if action in _HURRYING:
            self._flurry.note_press(self._now)
        if self.composition or self._has_just_composed:
            return True
        if repeat and (action in ("backlog", "auto", "skip_read") or self._repeater.direction):
            return True
        self._repeater.hold(0)
        if self.backlog.is_open:
            self._press_in_backlog(action)
            return True
        assert self.dialogue
        self._prepare()
        if action in _HURRYING and (choosing := self._current()):
            is_meant = choosing.is_noticed or not (is_hasty or self._is_prompt_new)
            if repeat or not is_meant:
                return True
        return self._press_in_dialogue(action, self.dialogue)

    def release(self, action: Action) -> None:
        """Hear that a key came up. Skip, skip_read, up and down go on until then."""
        _check(action)
        if action == "skip":
            self._pacing.release_skip(self.dialogue)
        elif action == "skip_read":
            self.skipping = False
        elif _DIRECTIONS.get(action) == self._repeater.direction:
            self._repeater.hold(0)

    def release_all(self) -> None:
        """Let go of every key, as when the window loses the focus."""
        for action in ACTIONS:
            self.release(action)

    def click(self, option: int | None) -> bool:
        """Confirm, unless a prompt shows and the click is beside its options. Return as `press`."""
        self.point(option)
        is_beside = option is None and self._is_listening and self._current() is not None
        return not is_beside and self.press("confirm")

    def scroll(self, down: int) -> bool:
        """Turn a wheel: through the backlog, the options or the history. Return as `press`."""
        dialogue = self.dialogue
        if self.hidden or not self.active or not down:
            return False
        if self.backlog.is_open:
            self.backlog.scroll_by(-down * _LINES_PER_NOTCH)
        elif self._current():
            self.move(down, wraps=False)
        elif down < 0:
            return self.press("back")
        else:
            return dialogue is not None and dialogue.in_history and self.press("confirm")
        return True

    @property
    def _is_prompt_new(self) -> bool:
        assert self.dialogue
        waited = self.dialogue.time - self.dialogue.waiting_since
        return min(waited, self._now - self._in_view_since) < NOTICE_SECONDS

    def _press_in_dialogue(self, action: Action, dialogue: Dialogue) -> bool:
        choosing = self._current()
        match action:
            case "confirm":
                self.accept()
                self._pacing.note_wait(dialogue)  # A game may update no more once it is over.
            case "skip":
                if choosing:
                    self._pacing.release_skip(dialogue)
                else:
                    self._pacing.hold_skip(dialogue)
                self.cancel()
            case "back":
                dialogue.back()
            case "forward":
                self.type("a")
                return self.takes_entry
            case "erase":
                self.erase()
            case "up" | "down":
                self.move(_DIRECTIONS[action])
                if choosing and choosing.is_long:
                    self._repeater.hold(_DIRECTIONS[action])
            case "backlog":
                if dialogue.history_lock != _BACKLOG_LOCK and self.backlog.size:
                    self.backlog.open()
            case "auto":
                self.auto_advance = not self.auto_advance
            case "skip_read":
                self.skipping = choosing is None
                return self.skipping
            case _:
                return False
        return True

    def _press_in_backlog(self, action: Action) -> None:
        backlog = self.backlog
        self._look_away()
        if action in _DIRECTIONS:
            backlog.scroll_by(-_DIRECTIONS[action])
            self._repeater.hold(_DIRECTIONS[action])
        elif action in ("back", "forward"):
            backlog.scroll_by(max(backlog.page - 1, 1) * (1 if action == "back" else -1))
        elif action in ("oldest", "newest"):
            backlog.scroll_by(_ALL_LINES if action == "oldest" else -backlog.scroll)
        elif action in ("confirm", "skip", "backlog"):
            backlog.close()

    def _let_go(self) -> None:
        """Something else has had the player's eyes."""
        self._pacing.release_skip(self.dialogue)
        self._pacing.interrupt()
        self._look_away()
        self._in_view_since, self._composition = self._now, ""

    def _prepare(self) -> None:
        if self.before_typing:
            self.before_typing(self)

    # Time.

    def update(self, seconds: float) -> list[Event]:
        """Let time pass. Return the dialogue's events for the game."""
        checking.seconds(seconds)
        self._now, self._has_just_composed = self._now + seconds, False
        self._repeat(seconds)
        if not self._is_listening:
            self._let_go()
            return []
        dialogue = self.dialogue
        if dialogue is None:
            return []
        dialogue.text_speed = self.text_speed
        if not dialogue.finished:
            self._prepare()
            self._pacing.before_typing(dialogue, seconds)
        was_finished, was_hurrying = dialogue.finished, self._pacing.is_hurrying
        log = dialogue.update_with_log(seconds)
        if was_finished:
            self._pacing.note_wait(dialogue)
        else:
            self._pacing.after_typing(dialogue)
            log += dialogue.update_with_log(0)
        is_bleep_due = self._bleeper.is_due(dialogue) and not was_hurrying
        # The host's functions come last, since one of them may show another dialogue.
        say, announcer = self.on_text, self._announcer
        news = announcer.news(dialogue, log, self.theme, lambda: self.text) if say else []
        if is_bleep_due:
            self._bleep(dialogue.box.speaker)
        for text in news:
            assert say
            say(text)
        return [entry for entry in log if isinstance(entry, Event)]

    def _repeat(self, seconds: float) -> None:
        if not self._repeater.direction:
            return
        steps, choosing = self._repeater.steps(seconds), self._current()
        if self.hidden or not (self.backlog.is_open or (choosing and choosing.is_noticed)):
            self._repeater.hold(0)
        elif self.backlog.is_open:
            self.backlog.scroll_by(-steps)
        elif steps:
            self.move(steps, wraps=False)

    def _bleep(self, speaker: Key | None) -> None:
        if self.theme:
            bleeps.play(self.theme.bleep_of(speaker), self.play_file)
        if self.on_bleep:
            self.on_bleep(speaker)


class _Recorder:
    """Listens to the dialogue, so that what the host does with it directly is recorded too."""

    def __init__(self, backlog: Backlog, pacing: Pacing) -> None:
        self._backlog, self._pacing = backlog, pacing

    def box_cleared(self, box: Box) -> None:
        self._backlog.box_cleared(box)
        self._pacing.note_shown(box)

    def answered(self, answer: Said) -> None:
        self._backlog.answered(answer)

    def reworded(self) -> None:
        self._backlog.reworded()


def _check(action: Action) -> None:
    if action not in ACTIONS:
        checking.require("an action", action, False, f"one of {', '.join(ACTIONS)}")


def _point_to_text_size(setup: Setup) -> None:
    if "font_size" in setup.given and setup.rules.adapts_to_screen:
        cause = "font_size is the size at which Bug Fables measures a font file"
        warnings.warn(f"{cause}; for letters of so many pixels, pass text_size", stacklevel=4)
