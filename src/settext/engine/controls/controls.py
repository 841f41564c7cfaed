"""Plays one dialogue after another: time, pace, the backlog, bleeps and the screen reader."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Unpack

from settext.commands.events import Event
from settext.engine.controls import aloud, bleeps, checking
from settext.engine.controls.backlog import DEFAULT_SIZE, Backlog
from settext.engine.controls.forwarding import Forwarded, with_options_as_attributes
from settext.engine.controls.keys import Keys
from settext.engine.controls.pacing import Pacing
from settext.engine.controls.read_set import ReadSet
from settext.engine.dialogue import Dialogue
from settext.engine.listening import Said
from settext.engine.setup import Options, Setup
from settext.engine.starting import changed_options
from settext.engine.state import State
from settext.layout.box import Box
from settext.markup.refusals import of_type, require
from settext.markup.source import Key


@with_options_as_attributes
class Controls(Keys):
    """Plays one dialogue after another. Hand it actions and time; a `Painter` draws it.

    Attributes named as the keywords can be changed at any time.
    """

    def __init__(
        self,
        dialogue: Dialogue | str | None = None,
        *,
        state: State | None = None,
        theme: aloud.ThemeLike | None = None,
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
        of_type(("state",), state, State | None, "a State")
        require("theme", theme, theme is None or hasattr(theme, "bleep_of"), "a Theme")
        for name, each in ("on_bleep", on_bleep), ("on_text", on_text):
            require(name, each, each is None or callable(each), "a function")
        for name, switch in ("auto_advance", auto_advance), ("skip_unread", skip_unread):
            require(name, switch, switch in (True, False), "True or False")
        if options:
            checking.setup_without_script(options)
        self.state = State() if state is None else state
        self.theme, self.on_bleep, self.on_text = theme, on_bleep, on_text
        self.text_speed = text_speed
        super().__init__(Backlog(backlog_size))
        self.before_typing: Callable[[Controls], object] | None = None
        """Called before any letter can appear: `Painter.fit` belongs here."""
        self.play_file: bleeps.SoundPlayer | None = None
        """Plays a bleep that a theme gives as a path."""
        self._options: Options = options
        self._bleeper, self._announcer = bleeps.Bleeper(), aloud.Announcer()
        self._settled_for: object = None
        """What the last whole update left."""
        self.auto_advance, self.auto_speed = auto_advance, auto_speed
        self.skip_unread, self.read = skip_unread, checking.read_ids(read)
        if dialogue is not None:
            self.show(dialogue)

    # Dialogues.

    def show(self, dialogue: Dialogue | str) -> Dialogue:
        """Start a dialogue. A line gets this state and these options; a save brings its state."""
        wanted = "markup, a script's line or a Dialogue"
        of_type(("dialogue",), dialogue, Dialogue | str, wanted)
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
        record = dialogue.recount()
        self.backlog.follow(dialogue, record)
        for kind, passage, _ in record.earlier if dialogue.is_loaded else ():
            if kind == "said" and not isinstance(passage.origin, str):  # Else its line is unknown.
                self._pacing.read.add(passage, dialogue.setup)
        self.dialogue, dialogue.listener = dialogue, _Recorder(self.backlog, self._pacing, dialogue)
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
    def text(self) -> str:
        """What shows, as plain text for a screen reader: speaker, words, bubbles and option."""
        dialogue = self.dialogue
        return aloud.text_of(self, dialogue) if dialogue and not dialogue.finished else ""

    @property
    def revision(self) -> object:
        """A value that stays equal while only the time changes in a `View` of these controls."""
        dialogue, pacing, choosing = self.dialogue, self._pacing, self._current()
        answer = choosing and (choosing.selected, choosing.entry and choosing.entry.text)
        modes = self.hidden, self.backlog.is_open, pacing.skipping, pacing.auto_advance
        return dialogue and dialogue.revision, answer, self._composition, modes

    # Pace.

    @property
    def text_speed(self) -> float:
        """A factor on the pace of typing."""
        return self._text_speed

    @text_speed.setter
    def text_speed(self, factor: float) -> None:
        self._text_speed = checking.factor("text_speed", factor)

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
        return self._pacing.read.strings

    @read.setter
    def read(self, ids: Iterable[str]) -> None:
        self._pacing.read, self._settled_for = ReadSet(checking.read_ids(ids)), None

    @property
    def backlog_size(self) -> int:
        """How many entries the backlog keeps. With 0, the player cannot open it."""
        return self.backlog.size

    @backlog_size.setter
    def backlog_size(self, size: int) -> None:
        self.backlog.size = size

    # Time.

    def _prepare(self) -> None:
        if self.before_typing:
            self.before_typing(self)

    def update(self, seconds: float) -> list[Event]:
        """Let time pass. Return the dialogue's events for the game."""
        checking.seconds(seconds)
        self._now, self._has_just_composed = self._now + seconds, False
        if self._repeater.direction:
            self._repeat(seconds)
        if not self._is_listening:
            self._let_go()
            return []
        dialogue = self.dialogue
        if dialogue is None:
            return []
        dialogue.text_speed = self._text_speed
        if not (is_over := dialogue.finished):
            self._prepare()
        is_idle = is_over or self._pacing.is_idle_at(dialogue.time + seconds)
        if is_idle and self._settled_for == self._causes() and dialogue.idle(seconds):
            return []
        if not is_over:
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
        self._settled_for = self._causes()
        if is_bleep_due:
            self._bleep(dialogue.box.speaker)
        for text in news:
            assert say
            say(text)
        return [entry for entry in log if isinstance(entry, Event)]

    def _causes(self) -> object:
        """Return all that an update depends on, apart from the time and the pace."""
        return (self.revision, self.theme) if self.on_text else self.dialogue.revision

    def _bleep(self, speaker: Key | None) -> None:
        if self.theme:
            bleeps.play(self.theme.bleep_of(speaker), self.play_file)
        if self.on_bleep:
            self.on_bleep(speaker)


class _Recorder:
    """Listens to the dialogue, so that what the host does with it directly is recorded too."""

    def __init__(self, backlog: Backlog, pacing: Pacing, dialogue: Dialogue) -> None:
        self._backlog, self._pacing, self._dialogue = backlog, pacing, dialogue

    def box_cleared(self, box: Box) -> None:
        self._backlog.box_cleared(box)
        self._pacing.note_shown(box, self._dialogue)

    def answered(self, answer: Said) -> None:
        self._backlog.answered(answer)

    def reworded(self) -> None:
        self._backlog.reworded()


def _point_to_text_size(setup: Setup) -> None:
    if "font_size" in setup.given and setup.rules.adapts_to_screen:
        cause = "font_size is the size at which Bug Fables measures a font file"
        warnings.warn(f"{cause}; for letters of so many pixels, pass text_size", stacklevel=4)
