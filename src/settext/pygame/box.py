"""The dialogue box: hand it events and time, and let it draw."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Unpack

import pygame
from PIL import Image

from settext.core.errors import UsageError, of_type, refusal, require
from settext.core.source import Key, Place
from settext.draw.painter import Painter, Speakers
from settext.draw.theme import Theme
from settext.markup.events import Event
from settext.pygame.events import Events
from settext.pygame.input import Bindings
from settext.pygame.viewport import Viewport
from settext.runtime.backlog import DEFAULT_SIZE, Backlog
from settext.runtime.controls import Controls, Forwarded, with_options_as_attributes
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import Options
from settext.runtime.state import State


class Sounds:
    def __init__(self) -> None:
        self._loaded: dict[tuple[str, object], pygame.mixer.Sound] = {}

    def play(self, path: str) -> None:
        """With no mixer, as on a machine without speakers, do nothing."""
        mixer = pygame.mixer.get_init() if pygame.mixer else None
        if not mixer:
            return
        if (path, mixer) not in self._loaded:
            try:
                self._loaded[path, mixer] = pygame.mixer.Sound(path)
            except (OSError, pygame.error) as error:
                raise UsageError(f"cannot load this bleep: {error}", Place(path)) from None
        self._loaded[path, mixer].play()


RectLike = pygame.Rect | pygame.FRect | Sequence[float] | Sequence[Sequence[float]]

_LARGE_PICTURE = 20_000


@with_options_as_attributes
class DialogueBox:
    """Shows one dialogue at a time, at the bottom of the screen unless given a `rect`.

    Attributes named as the keywords can be changed at any time.
    """

    state = Forwarded[State]("_controls")
    theme = Forwarded[Theme | None]("_painter", "_controls")
    text_size = Forwarded[float | None]("_painter")
    scale = Forwarded[float | None]("_painter")
    position = Forwarded[tuple[int, int] | None]("_painter")
    speakers = Forwarded[Speakers]("_painter")
    speaker_x = Forwarded[int | None]("_painter")
    reduced_motion = Forwarded[bool]("_painter")
    hidden = Forwarded[bool]("_controls")
    text_speed = Forwarded[float]("_controls")
    auto_advance = Forwarded[bool]("_controls")
    auto_speed = Forwarded[float]("_controls")
    skipping = Forwarded[bool]("_controls")
    skip_unread = Forwarded[bool]("_controls")
    read = Forwarded[set[str]]("_controls")
    backlog_size = Forwarded[int]("_controls")
    on_bleep = Forwarded[Callable[[Key | None], object] | None]("_controls")
    on_text = Forwarded[Callable[[str], object] | None]("_controls")

    def __init__(
        self,
        dialogue: Dialogue | str | None = None,
        *,
        state: State | None = None,
        rect: RectLike | None = None,
        text_size: float | None = None,
        scale: float | None = None,
        position: tuple[int, int] | None = None,
        viewport: RectLike | None = None,
        theme: Theme | None = None,
        speakers: Speakers | None = None,
        hidden: bool = False,
        text_speed: float = 1.0,
        auto_advance: bool = False,
        auto_speed: float = 1.0,
        skip_unread: bool = True,
        read: Iterable[str] | None = None,
        backlog_size: int = DEFAULT_SIZE,
        reduced_motion: bool = False,
        bindings: Bindings | None = None,
        on_bleep: Callable[[Key | None], object] | None = None,
        on_text: Callable[[str], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._controls = controls = Controls(
            state=state,
            theme=theme,
            text_speed=text_speed,
            auto_advance=auto_advance,
            auto_speed=auto_speed,
            skip_unread=skip_unread,
            read=read,
            backlog_size=backlog_size,
            on_bleep=on_bleep,
            on_text=on_text,
            **options,
        )
        self._painter = Painter(
            _surface,
            theme=theme,
            text_size=text_size,
            scale=scale,
            position=position,
            speakers=speakers,
            reduced_motion=reduced_motion,
        )
        self._viewport = Viewport()
        self._events = Events(controls, self._option_at)
        self.bindings = bindings
        self._screen_size: tuple[int, int] | None = None
        self._rect, self._rect_as_told = pygame.Rect(0, 0, 0, 0), pygame.Rect(0, 0, 0, 0)
        self.rect, self.viewport, self.hidden = rect, viewport, hidden
        controls._before_typing, controls.play_file = self._fit, Sounds().play
        if dialogue is not None:
            self.show(dialogue)

    def show(self, dialogue: Dialogue | str) -> Dialogue:
        """Start a dialogue. A line gets this box's state and options; a save brings its state."""
        return self._controls.show(dialogue)

    def configure(self, **changes: Any) -> None:
        """As `Dialogue.configure`, for the dialogue that shows and for those to come.

        It takes the box's own attributes too, so that an options menu needs one call.
        """
        own = {name: changes.pop(name) for name in list(changes) if name in _ATTRIBUTES}
        if changes:
            self._controls.configure(**changes)
        for name, value in own.items():
            setattr(self, name, value)

    @property
    def _options(self) -> Mapping[str, Any]:
        """The keywords that the next line will be played with."""
        return self._controls._options

    @property
    def bindings(self) -> Bindings:
        return self._bindings

    @bindings.setter
    def bindings(self, bindings: Bindings | None) -> None:
        of_type(("bindings",), bindings, Bindings | None, "a Bindings")
        self._bindings = bindings or Bindings()
        self._events.bind(self._bindings)

    @property
    def dialogue(self) -> Dialogue | None:
        dialogue: Dialogue | None = self._controls.dialogue
        return dialogue

    @property
    def active(self) -> bool:
        """Whether a dialogue is under way, or the backlog is open."""
        return self._controls.active

    @property
    def backlog(self) -> Backlog:
        return self._controls.backlog

    @property
    def text(self) -> str:
        """What shows, as plain text for a screen reader: speaker, words, bubbles and option."""
        return self._controls.text

    @property
    def rect(self) -> pygame.Rect:
        """Where the box was last drawn. Assign to it, or change it in place, to place the box."""
        return self._rect

    @rect.setter
    def rect(self, rect: RectLike | None) -> None:
        placed = _as_rect("rect", rect)
        self._painter.rect = placed and tuple(placed)
        if placed:
            self._tell_rect(placed)

    @property
    def viewport(self) -> pygame.Rect | None:
        """The rectangle of the window that the surface goes to. None has the box find it."""
        return self._viewport.given

    @viewport.setter
    def viewport(self, rect: RectLike | None) -> None:
        self._viewport.given = _as_rect("viewport", rect)

    def handle_event(self, event: pygame.event.Event) -> bool:
        """React to a pygame event. Return whether it was meant for the box."""
        return self._events.handle(event)

    def handle_events(self, events: Iterable[pygame.event.Event]) -> list[pygame.event.Event]:
        """Handle a frame's events. Return those that are left for the game."""
        return [event for event in events if not self.handle_event(event)]

    def update(self, seconds: float) -> list[Event]:
        """Let time pass. Return the dialogue's events for the game."""
        events = self._controls.update(seconds)
        self._events.end_frame()
        if self._controls._input.composition:
            self._viewport.look()
        return events

    def draw(self, screen: pygame.Surface) -> None:
        if not isinstance(screen, pygame.Surface):
            raise refusal(("what the box draws on",), "a pygame.Surface", screen)
        controls, painter = self._controls, self._painter
        self._screen_size = screen.get_size()
        self._events.text_input.follow_prompt()
        if controls.hidden or not controls.active:
            return
        self._follow_rect()
        screen.fblits(painter.draw(controls, self._screen_size))
        if painter.drawn_rect.width:
            self._tell_rect(pygame.Rect(painter.drawn_rect))
        dialogue = self.dialogue
        prompt = dialogue and dialogue.prompt and (dialogue, dialogue._player.prompts_asked)
        self._viewport.note(screen, self._rect, prompt)
        if controls.takes_entry:
            entry = pygame.Rect(painter.entry_rect or self._rect)
            self._events.text_input.place(self._viewport.to_window(entry))

    def _option_at(self, position: tuple[int, int]) -> int | None:
        return self._painter.option_at(*self._viewport.to_surface(position))

    def _fit(self, controls: Controls) -> None:
        self._follow_rect()
        display = None if self._screen_size else pygame.display.get_surface()
        self._painter.fit(controls, display.get_size() if display else self._screen_size)

    def _tell_rect(self, rect: pygame.Rect) -> None:
        self._rect.update(rect)
        self._rect_as_told.update(rect)

    def _follow_rect(self) -> None:
        """Place the box, if the game has changed `rect` in place."""
        rect, told, painter = self._rect, self._rect_as_told, self._painter
        if rect == told:
            return
        if rect.size != told.size:
            self.rect = rect
        elif painter.rect:  # The box may be smaller than its rectangle, and must stay so.
            painter.rect = tuple(pygame.Rect(*painter.rect).move(rect.x - told.x, rect.y - told.y))
        else:
            painter.position = rect.topleft
        told.update(rect)


_ATTRIBUTES = {name for name, each in vars(DialogueBox).items() if isinstance(each, Forwarded)}
_ATTRIBUTES |= {"rect", "viewport", "bindings"}


def _as_rect(name: str, given: Any) -> pygame.Rect | None:
    if given is None:
        return None
    try:
        rect = pygame.Rect(given)
    except TypeError:
        rect = pygame.Rect(0, 0, 0, 0)
    wanted = "(x, y, width, height), with a width and a height above 0"
    require(name, given, rect.width > 0 and rect.height > 0, wanted)
    return rect


def _surface(image: Image.Image) -> pygame.Surface:
    # BGRA is the layout of the usual display surface, which pygame blends fastest.
    surface = pygame.image.frombytes(image.tobytes("raw", "BGRA"), image.size, "BGRA")
    if image.width * image.height > _LARGE_PICTURE:
        # A frame is nearly all opaque or clear, which run-length encoding copies or passes over.
        surface.set_alpha(255, pygame.RLEACCEL)
    return surface
