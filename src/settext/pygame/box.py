"""The dialogue box: hand it events and time, and let it draw.

It is `Controls` that pygame's events are passed to, with a `Painter` whose pictures are surfaces.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Unpack

import pygame
from PIL import Image

from settext.core.errors import of_type, refusal, require
from settext.core.source import Key
from settext.core.state import State
from settext.draw.painter import Painter, Speakers
from settext.draw.theme import Theme
from settext.layout.passage import Passage
from settext.markup.events import Event
from settext.markup.setup import BOUND_KEYS
from settext.pygame.clips import load_sound, play_clip
from settext.pygame.input import Bindings, EventHandler, key_labels
from settext.runtime.controls import Controls, forwarded
from settext.runtime.dialogue import Dialogue
from settext.runtime.options import DialogueOptions

Size = tuple[int, int]
_Sample = tuple[float, float, pygame.Color]

_BOX_GRID, _SURFACE_GRID = (31, 11), (13, 7)
_CLEARLY_BETTER = 0.8
_MISS = 3 * 255


class Viewport:
    """Where in the window the surface that the box is drawn on ends up, for the mouse to point.

    A game does not say whether it stretches that surface, centres it, or copies it as it is. But
    the window shows it: a few of the surface's pixels are looked for in each of the usual places.
    """

    def __init__(self) -> None:
        self.given: pygame.Rect | None = None
        self._size: Size = 1, 1
        self._whole, self._inner = (1, 1), (0, 0)
        """The size of the surface that it is a part of, and its place in that."""
        self._is_direct = True
        """Whether that one is the display, or as large."""
        self._samples: list[_Sample] = []
        self._sampled_for: object = None
        self._found: tuple[Size, pygame.Rect] | None = None

    def note(self, surface: pygame.Surface, box: pygame.Rect, prompt: object) -> None:
        """Look at the surface just drawn on, once for each prompt."""
        display, parent = pygame.display.get_surface(), surface.get_abs_parent()
        self._size = max(surface.get_width(), 1), max(surface.get_height(), 1)
        self._whole, self._inner = parent.get_size(), surface.get_abs_offset()
        self._is_direct = display is None or self._whole == display.get_size()
        key = prompt, self._size, self._whole, self._inner
        if not self._is_direct and self.given is None and key != self._sampled_for:
            self._sampled_for, self._found = key, None
            around = box.inflate(box.height // 2, box.height // 2).move(self._inner)
            self._samples = [
                *_samples(parent, around.clip(parent.get_rect()), _BOX_GRID),
                *_samples(parent, parent.get_rect(), _SURFACE_GRID),
            ]

    def to_surface(self, position: tuple[float, float]) -> tuple[float, float]:
        x, y, width, height = self._place()
        return (position[0] - x) * self._size[0] / width, (position[1] - y) * self._size[1] / height

    def to_window(self, rect: pygame.Rect) -> pygame.Rect:
        x, y, width, height = self._place(looks=False)
        across, down = width / self._size[0], height / self._size[1]
        return pygame.Rect(x + rect.x * across, y + rect.y * down, rect.w * across, rect.h * down)

    def look(self) -> None:
        """Find the surface in the window. Call it between frames, when the window has one."""
        self._place()

    def _place(self, *, looks: bool = True) -> tuple[float, float, float, float]:
        display = pygame.display.get_surface()
        if self.given:
            return self.given.x, self.given.y, self.given.width, self.given.height
        if self._is_direct or display is None:
            return *(self._inner if self._is_direct else (0, 0)), *self._size
        window = display.get_size()
        if looks and not (self._found and self._found[0] == window):
            self._found = window, self._best_place(display)
        whole = self._found[1] if self._found else next(_usual_places(self._whole, window))
        across, down = whole.width / self._whole[0], whole.height / self._whole[1]
        x, y = whole.x + self._inner[0] * across, whole.y + self._inner[1] * down
        return x, y, self._size[0] * across, self._size[1] * down

    def _best_place(self, display: pygame.Surface) -> pygame.Rect:
        places = list(_usual_places(self._whole, display.get_size()))
        if display.get_flags() & pygame.OPENGL:  # Its pixels cannot be read.
            return places[0]
        differences = [_difference(self._samples, display, place) for place in places]
        least = min(differences)
        return places[differences.index(least) if least < differences[0] * _CLEARLY_BETTER else 0]


def _usual_places(size: Size, window: Size) -> Iterator[pygame.Rect]:
    """The likeliest comes first."""
    whole = pygame.Rect((0, 0), window)
    factor = min(window[0] / size[0], window[1] / size[1])
    for each in factor, *range(int(factor), 0, -1):
        place = pygame.Rect(0, 0, max(round(size[0] * each), 1), max(round(size[1] * each), 1))
        yield place.move((window[0] - place.width) // 2, (window[1] - place.height) // 2)
    yield whole
    yield pygame.Rect((0, 0), size)


def _samples(surface: pygame.Surface, rect: pygame.Rect, grid: Size) -> Iterator[_Sample]:
    """Give opaque pixels, each with its middle as a share of the surface's size."""
    width, height = surface.get_size()
    for column in range(grid[0] if rect else 0):
        for row in range(grid[1]):
            x = rect.x + int((column + 0.5) * rect.width / grid[0])
            y = rect.y + int((row + 0.5) * rect.height / grid[1])
            color = surface.get_at((x, y))
            if color.a == 255 and tuple(color) != surface.get_colorkey():
                yield (x + 0.5) / width, (y + 0.5) / height, color


def _difference(samples: list[_Sample], display: pygame.Surface, place: pygame.Rect) -> int:
    total, window = 0, display.get_rect()
    for across, down, color in samples:
        point = int(place.x + across * place.width), int(place.y + down * place.height)
        if window.collidepoint(point):
            shown = display.get_at(point)
            total += abs(shown.r - color.r) + abs(shown.g - color.g) + abs(shown.b - color.b)
        else:
            total += _MISS
    return total


RectLike = pygame.Rect | pygame.FRect | Sequence[float] | Sequence[Sequence[float]]

_LARGE_PICTURE = 20_000


class _ControlsOptions(DialogueOptions, total=False):
    """The keywords of `Controls`."""

    state: State | None
    theme: Theme | None
    text_speed: float
    auto_advance: bool
    auto_speed: float
    choice_time: float
    skip_unread: bool
    read: Iterable[str] | None
    backlog_size: int
    rollback: bool
    on_rollback: Callable[[list[Event]], object] | None
    on_bleep: Callable[[Key | None], object] | None
    on_text: Callable[[str], object] | None
    on_passage: Callable[[Passage], object] | None
    voice: str | os.PathLike[str] | None
    voice_volume: float


class DialogueBox(Controls):
    """Shows one dialogue at a time, at the bottom of the screen unless given a `rect`.

    Attributes named as the keywords can be changed at any time.
    """

    theme: Any = forwarded("_painter.theme")
    text_size: float | None = forwarded("_painter.text_size")
    scale: float | None = forwarded("_painter.scale")
    position: tuple[int, int] | None = forwarded("_painter.position")
    speakers: Speakers = forwarded("_painter.speakers")
    speaker_x: int | None = forwarded("_painter.speaker_x")
    reduced_motion: bool = forwarded("_painter.reduced_motion")

    def __init__(
        self,
        dialogue: Dialogue | str | None = None,
        *,
        rect: RectLike | None = None,
        text_size: float | None = None,
        scale: float | None = None,
        position: tuple[int, int] | None = None,
        viewport: RectLike | None = None,
        speakers: Speakers | None = None,
        hidden: bool = False,
        reduced_motion: bool = False,
        bindings: Bindings | None = None,
        **options: Unpack[_ControlsOptions],
    ) -> None:
        self._painter = Painter(
            _surface,
            text_size=text_size,
            scale=scale,
            position=position,
            speakers=speakers,
            reduced_motion=reduced_motion,
        )
        super().__init__(**options)
        self._viewport, self._events = Viewport(), EventHandler(self, self._option_at)
        self._screen_size: tuple[int, int] | None = None
        self._rect = pygame.Rect(0, 0, 0, 0)
        self._rect_as_told: Any = 0, 0, 0, 0
        self._sounds: dict[tuple[str, object], pygame.mixer.Sound] = {}
        self.bindings, self.rect, self.viewport = bindings, rect, viewport
        self.hidden, self.play_file, self.play_clip = hidden, self._play_file, play_clip
        if dialogue is not None:
            self.show(dialogue)

    def configure(self, **changes: Any) -> None:
        """As `Dialogue.configure`, for the dialogue that shows and for those to come.

        It takes the box's own attributes too, so that an options menu needs one call.
        """
        own = {name: changes.pop(name) for name in list(changes) if name in _ATTRIBUTES}
        if changes:
            super().configure(**changes)
        for name, value in own.items():
            setattr(self, name, value)

    @property
    def bindings(self) -> Bindings:
        return self._bindings

    @bindings.setter
    def bindings(self, bindings: Bindings | None) -> None:
        of_type(("bindings",), bindings, Bindings | None, "a Bindings")
        self._bindings = bindings or Bindings()
        self._events.bind(self._bindings)
        self._key_labels = key_labels(self._bindings)
        for dialogue in filter(None, [self.dialogue, *(bark._dialogue for bark in self.barks)]):
            self._adopt(dialogue)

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
        """Let time pass. Return the events of the dialogue and the barks, for the game."""
        events = super().update(seconds)
        self._events.end_frame(given := self._input)
        if given.composition:
            self._viewport.look()
        return events

    def draw(self, screen: pygame.Surface) -> None:
        if not isinstance(screen, pygame.Surface):
            raise refusal(("what the box draws on",), "a pygame.Surface", screen)
        painter, self._screen_size = self._painter, screen.get_size()
        given, text_input = self._input, self._events.text_input
        if given.takes_entry or text_input.is_open:
            text_input.follow_prompt()
        self._follow_rect()
        if not (blits := painter.draw(self, self._screen_size)) and (
            self.hidden or not self.active
        ):
            return
        screen.fblits(blits)
        if self._rect_as_told != painter.drawn_rect and painter.drawn_rect.width:
            self._tell_rect(painter.drawn_rect)
        if self.backlog.is_open and self.backlog.selected is not None:
            self._viewport.note(screen, pygame.Rect(painter.backlog.rect), self.backlog)
        elif given:  # Elsewhere it does not matter where the mouse points.
            self._viewport.note(screen, self._rect, given)
            if self.takes_entry:
                entry = pygame.Rect(painter.entry_rect or self._rect)
                text_input.place(self._viewport.to_window(entry))

    def _option_at(self, position: tuple[int, int]) -> int | None:
        return self._painter.option_at(*self._viewport.to_surface(position))

    def _prepare(self) -> None:
        self._follow_rect()
        # Once it has drawn, the painter knows the screen.
        display = None if self._screen_size else pygame.display.get_surface()
        self._painter.fit(self, display.get_size() if display else None)

    def _adopt(self, dialogue: Dialogue) -> None:
        """Have its key caps show the keys that are bound."""
        if dialogue._player.setup.given.get(BOUND_KEYS, ()) != self._key_labels:
            dialogue._configure({BOUND_KEYS: self._key_labels})

    def _play_file(self, path: str) -> None:
        """With no mixer, as on a machine without speakers, do nothing."""
        mixer = pygame.mixer.get_init() if pygame.mixer else None
        if not mixer:
            return
        if (path, mixer) not in self._sounds:
            self._sounds[path, mixer] = load_sound(path, "bleep")
        self._sounds[path, mixer].play()

    def _tell_rect(self, rect: pygame.Rect | tuple[int, int, int, int]) -> None:
        self._rect.update(rect)
        self._rect_as_told = tuple(rect)

    def _follow_rect(self) -> None:
        """Place the box, if the game has changed `rect` in place."""
        if self._rect == self._rect_as_told:
            return
        rect, told, painter = self._rect, pygame.Rect(self._rect_as_told), self._painter
        if rect.size != told.size:
            self.rect = rect
        elif painter.rect:  # The box may be smaller than its rectangle, and must stay so.
            painter.rect = tuple(pygame.Rect(*painter.rect).move(rect.x - told.x, rect.y - told.y))
        else:
            painter.position = rect.topleft
        self._tell_rect(rect)


_ATTRIBUTES = {name for name, each in vars(DialogueBox).items() if isinstance(each, property)}
_ATTRIBUTES |= _ControlsOptions.__optional_keys__ - DialogueOptions.__optional_keys__
_ATTRIBUTES |= {"hidden", "skipping"}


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
