"""Dialogues that pages play. A page sends what the player did and when, and gets a frame.

What a key means is for `Controls` to say. Inputs come late and in batches, so each is played at its
own time, and the page tells when it has put a prompt on the screen.
"""

import json
import math
import secrets
from itertools import count
from typing import Any, NamedTuple

from PIL import Image

from settext.core.errors import SetTextError, UsageError
from settext.draw.lettering import Blits
from settext.draw.painter import Painter
from settext.draw.pictures import ImagePainter, data_url
from settext.draw.theme import Theme
from settext.editor import Asked, Json
from settext.editor.panels import error_message
from settext.markup.marks import PromptKind
from settext.project.document.interface import Playable
from settext.project.words import readable
from settext.runtime.controls import Controls
from settext.runtime.dialogue import Dialogue
from settext.runtime.prompts import Prompt, visible_options

STAMPS_KEPT = 1000
PIXELS_KEPT = 8_000_000
PLAYS_KEPT = 16

_SHAPE = 9 / 16
_BOX_SHARE = 0.4
"""Of the screen's height. The rest is for options, portraits and bubbles."""
_WIDTHS = 200, 2400
_LARGEST_SIDE = 4000
_LONGEST_GAP = 0.5
"""While a page is silent, its play stands still. This is longer than any gap in a flurry."""
_LONGEST_ENTRY = 1000
_BACKLOG_READ_OUT = 20


class _Stamp(NamedTuple):
    number: int
    image: Image.Image


class Screen:
    """Lines break as in the still pictures. Pixel art keeps its size, for the page to enlarge."""

    def __init__(self, dialogue: Dialogue, theme: Theme, *, reduced_motion: bool) -> None:
        still = ImagePainter(theme)
        width, height = still.size(still.fitted(dialogue).box)
        setup, numbers = dialogue._player.setup, count()
        self._is_pixel_art = theme.pixel or bool(setup.area.font.grid)
        if self._is_pixel_art and setup.rules.adapts_to_screen:
            # Or the painter would give a pixel font all of the screen's width. It rounds up.
            unit = setup.area.font.em / still.em
            dialogue.configure(width=(math.floor(setup.area.width / unit + 1e-6) - 1e-9) * unit)
        self.painter = Painter(
            lambda image: _Stamp(next(numbers), image),
            theme=theme,
            text_size=still.em if self._is_pixel_art else None,
            scale=1,
            reduced_motion=reduced_motion,
        )
        self._width = width + 2 * still.em
        self._height = max(self._width * _SHAPE, height / _BOX_SHARE)
        """These two are at scale 1."""
        self._shown_size = self.size
        self._growth = [1.0, 1.0]
        self._kept: dict[int, int] = {}
        """The pixels of each picture that the page has, the longest unused first."""

    @property
    def size(self) -> tuple[int, int]:
        scale = self.painter.scale or 1
        return math.ceil(self._width * scale), math.ceil(self._height * scale)

    def set_width(self, pixels: float) -> None:
        """Draw for a canvas that is so many of the display's own pixels wide."""
        if not self._is_pixel_art:
            scale = min(max(pixels, _WIDTHS[0]), _WIDTHS[1]) / self._width
            self.painter.scale = min(max(scale, 0.1), _LARGEST_SIDE / self._height, 10)

    def option_at(self, across: float, down: float) -> int | None:
        """Return the option at a point, which is given in shares of the last frame's sides."""
        return self.painter.option_at(across * self._shown_size[0], down * self._shown_size[1])

    def frame(self, controls: Controls) -> Json:
        painter = self.painter
        blits = painter.draw(controls, self.size)
        if painter.drawn_rect.y < 0:  # Some boxes grow with their text.
            self._height = (painter.drawn_rect.height + 2 * painter.em) / (painter.scale or 1)
            blits = painter.draw(controls, self.size)
        self._shown_size = self._side(blits, 0), self._side(blits, 1)
        used = {stamp.number: stamp.image for stamp, _ in blits}
        new = {
            number: data_url(image) for number, image in used.items() if number not in self._kept
        }
        return {
            "size": list(self._shown_size),
            "is_pixel_art": self._is_pixel_art,
            "blits": [[stamp.number, x, y] for stamp, (x, y) in blits],
            "stamps": new,
            "forget": self._make_room(used),
        }

    def _side(self, blits: Blits, axis: int) -> int:
        """Make room for text that leaves its box, and keep it, so that the buttons stay put."""
        side = self.size[axis]
        end = max((place[axis] + stamp.image.size[axis] for stamp, place in blits), default=0)
        if end > side + self.painter.em / 2:  # Frames have clear margins.
            self._growth[axis] = max(self._growth[axis], end / side)
        return min(round(side * self._growth[axis]), _LARGEST_SIDE)

    def _make_room(self, used: dict[int, Image.Image]) -> list[int]:
        """Note the pictures of a frame, and return the older ones that the page can let go."""
        kept = self._kept
        for number, image in used.items():
            kept.pop(number, None)
            kept[number] = image.width * image.height
        pixels, forgotten = sum(kept.values()), []
        while len(kept) > len(used) and (len(kept) > STAMPS_KEPT or pixels > PIXELS_KEPT):
            forgotten.append(oldest := next(iter(kept)))
            pixels -= kept.pop(oldest)
        return forgotten


class Input(NamedTuple):
    """One thing that happened in the page. `Playing._apply` lists the kinds."""

    kind: str
    at: float
    """In seconds from the start of the play."""
    action: Any = None
    repeat: bool = False
    """The key is held, or the mouse has not moved since its last click."""
    x: float = -1.0
    y: float = -1.0
    number: int = 0
    text: str = ""
    composing: str = ""

    @classmethod
    def list_from(cls, text: str) -> list["Input"]:
        try:
            inputs = [cls(**each) for each in json.loads(text or "[]")]
            is_sound = all(each._is_sound() for each in inputs)
        except (ValueError, TypeError, OverflowError):
            is_sound = False
        if not is_sound:
            raise UsageError("the player's inputs cannot be read; reload the page")
        return inputs

    @property
    def is_hurrying(self) -> bool:
        return self.kind == "click" or (self.kind == "press" and self.action in ("confirm", "skip"))

    def _is_sound(self) -> bool:
        has_texts = all(isinstance(each, str) for each in (self.kind, self.text, self.composing))
        has_numbers = all(map(math.isfinite, (self.at, self.x, self.y)))
        return has_texts and has_numbers and isinstance(self.number, int)


class Playing(Controls):
    """The front end for one page's play, as `DialogueBox` is for a game."""

    def __init__(self, dialogue: Dialogue, theme: Theme, *, reduced_motion: bool = False) -> None:
        self.screen = Screen(dialogue, theme, reduced_motion=reduced_motion)
        self._read_out: list[str] = []
        self._commands_run: list[str] = []
        super().__init__(theme=theme, on_text=self._read_out.append, rollback=True)
        self.screen.painter.fit(self, self.screen.size)
        self.show(dialogue._without_host())
        self._page_time = 0.0
        self._prompt_seen = 0
        """The `_prompt_in_view` of the frame that the page had up at `_page_time`."""

    def step(self, inputs: list[Input]) -> Json:
        for each in inputs:
            self._run_until(each.at)
            self._apply(each)
        self._run_until(self._page_time)
        return {**self.screen.frame(self), **self._beside_the_picture()}

    def _run_until(self, time: float) -> None:
        seconds = min(max(time - self._page_time, 0), _LONGEST_GAP)
        self._page_time = max(time, self._page_time)
        self._commands_run += [event.command for event in self.update(seconds)]

    @property
    def _prompt_in_view(self) -> int:
        """Tells one prompt from the next; 0 if none shows."""
        is_shown = self.dialogue.prompt and not self.backlog.is_open
        return self.dialogue._player.prompts_asked if is_shown else 0

    def _apply(self, given: Input) -> None:
        match given.kind:
            case "time":
                pass
            case "resize":
                self.screen.set_width(given.x)
            case "shown":
                self._prompt_seen = given.number
                # A prompt is new for a moment after the box was last out of sight.
                self.hidden = bool(given.number)
                self._run_until(self._page_time)
                self.hidden = False
            case "release" if given.action == "rollback":
                pass
            case "release":
                self.release(given.action)
            case "release_all":
                self.release_all()
            case _ if self._prompt_seen == self._prompt_in_view:
                self._act(given)
            case _ if self._prompt_in_view and given.is_hurrying:
                self.press("confirm", repeat=True)  # The flurry goes on, and answers nothing.

    def _act(self, given: Input) -> None:
        """Do what was meant for the very prompt that shows, or for none."""
        match given.kind:
            case "press" if given.action == "rollback":
                if not (given.repeat or self.backlog.is_open):
                    self._let_go()
                    self.dialogue.rollback()
            case "press":
                self.press(given.action, repeat=bool(given.repeat))
            case "point":
                self.point(self.screen.option_at(given.x, given.y))
            case "click":
                self.click(self.screen.option_at(given.x, given.y))
            case "scroll":
                self.scroll(given.number)
            case "choose" if self._prompt_in_view:
                self._input.select(given.number)
                if self._input.selected != given.number or self.takes_entry:
                    return
                if given.repeat:
                    self.press("confirm")
                else:
                    self._accept()  # Who has gone to the option's button has seen it.
            case "enter" if self.takes_entry:
                # The page's own field does the editing, so this is all of its text.
                while self._input.entry:
                    self._input.erase()
                self.type(given.text[:_LONGEST_ENTRY])
                self.compose(given.composing[:_LONGEST_ENTRY])

    def _beside_the_picture(self) -> Json:
        said, events, prompt = list(self._read_out), self._commands_run, self.dialogue.prompt
        self._read_out.clear()
        self._commands_run = []
        return {
            "said": said,
            "events": events,
            "wait": self.dialogue.wait,
            "history": self.dialogue.history_position,
            "why_not_back": self._why_not_back,
            "can_rollback": self.dialogue.can_rollback and not self.backlog.is_open,
            "auto": self.auto_advance,
            "backlog": self._log() if self.backlog.is_open else None,
            "prompt": self._prompt(prompt) if prompt and self._prompt_in_view else None,
        }

    def _log(self) -> list[str]:
        newest = range(len(self.backlog))[-_BACKLOG_READ_OUT:]
        return [readable(self.backlog[index].text) for index in newest]

    def _prompt(self, prompt: Prompt) -> Json:
        shown = visible_options(prompt, self.theme)
        is_new = self._prompt_seen != self._prompt_in_view or self._is_prompt_new
        return {
            "number": self._prompt_in_view,
            "options": [
                {"index": index, "label": readable(label), "enabled": index not in prompt.disabled}
                for index, label in enumerate(prompt.options)
                if index in shown
            ],
            "selected": self._input.selected,
            "previous": prompt.previous,
            "seconds_left": prompt.seconds_left,
            "can_cancel": prompt.can_cancel,
            "entry": self._input.entry if self.takes_entry else None,
            "is_number": prompt.kind is PromptKind.NUMBER,
            "caption": readable(prompt.caption.prose()) if prompt.caption else "",
            "is_hasty": (is_new or self._quick_presses > 0) and not self._input.is_noticed,
        }


class Plays:
    """The plays of all tabs, by token. The one that has been silent for longest makes room."""

    def __init__(self) -> None:
        self._plays: dict[str, Playing] = {}

    def start(self, playables: list[Playable], theme: Theme, asked: Asked) -> Json:
        """Play the `field` of that name, or the first."""
        playable = next((it for it in playables if asked.get("field", "") in ("", it.name)), None)
        if playable is None:
            raise UsageError("there is nothing here to play")
        token = secrets.token_hex(8)
        self._plays[token] = Playing(
            playable.start(), theme, reduced_motion=bool(asked.get("still"))
        )
        if len(self._plays) > PLAYS_KEPT:
            del self._plays[next(iter(self._plays))]
        return {"play": token}

    def step(self, asked: Asked) -> Json:
        """Return the next frame, or `lost` for a play that is gone, or the `fault` that ends it."""
        token = asked.get("play", "")
        if (playing := self._plays.pop(token, None)) is None or asked.get("end"):
            return {"lost": True}
        try:
            frame = playing.step(Input.list_from(asked.get("inputs", "")))
        except SetTextError as error:
            return {"fault": error_message(error)}
        if playing.active:
            self._plays[token] = playing
        return frame
