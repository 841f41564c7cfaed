"""The dialogue box: hand it events and time, and let it draw."""

from collections.abc import Callable, Iterable
from typing import Any, Unpack

import pygame
from PIL import Image

from settext.commands.events import Event
from settext.draw.painter import EM_PIXELS, Painter
from settext.draw.theme import Theme
from settext.draw.view import View
from settext.engine.controls import Controls
from settext.engine.dialogue import Dialogue
from settext.engine.setup import Options
from settext.engine.starting import changed_options
from settext.engine.state import State
from settext.engine.typist import Log
from settext.layout.box import Box
from settext.layout.passage import Run
from settext.markup.source import Key
from settext.pygame.input import Action, Bindings, Input

_SHARE_OF_SCREEN = 0.9, 0.3
_LEAST_ROOM_EMS = 5.1  # Even a box of one line must leave the screen room for a prompt.
_LARGE_PICTURE = 20_000
_HOLD_AFTER_SECONDS = 0.35


class DialogueBox:
    """Shows one dialogue at a time, at the bottom of the screen unless given a `position`.

    Attributes named as the keywords can be changed at any time.
    """

    def __init__(
        self,
        dialogue: Dialogue | str | None = None,
        *,
        state: State | None = None,
        scale: float | None = None,
        position: tuple[int, int] | None = None,
        theme: Theme | None = None,
        text_speed: float = 1.0,
        reduced_motion: bool = False,
        bindings: Bindings | None = None,
        on_bleep: Callable[[Key | None], object] | None = None,
        on_text: Callable[[str], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.state = State() if state is None else state
        self.scale, self.position, self.theme = scale, position, theme
        self.text_speed, self.reduced_motion = text_speed, reduced_motion
        self.on_bleep, self.on_text = on_bleep, on_text
        self.speaker_x: int | None = None
        """Where on screen the tail points."""
        self.rect = pygame.Rect(0, 0, 0, 0)
        """Where the box was last drawn."""
        self._options = options
        self._input = Input(bindings or Bindings())
        self._controls: Controls | None = None
        self._painter: Painter[pygame.Surface] | None = None
        self._painter_settings: object = None
        self._skip_held_for: float | None = None
        self._letters_bleeped = 0
        self._announced: tuple[object, str] = None, ""
        if dialogue is not None:
            self.show(dialogue)

    def show(self, dialogue: Dialogue | str) -> Dialogue:
        """Start a dialogue. Markup gets this box's state and the options that it was made with."""
        if isinstance(dialogue, str):
            dialogue = Dialogue(dialogue, state=self.state, **self._options)
        elif dialogue.text_speed != 1:  # As from a save.
            self.text_speed = dialogue.text_speed
        self._controls = Controls(dialogue)
        self._letters_bleeped, self._announced, self._skip_held_for = (
            dialogue.letters_typed,
            (None, ""),
            None,
        )
        return dialogue

    def configure(self, **changes: Any) -> None:
        """As `Dialogue.configure`, for the dialogue that shows and for those to come."""
        options = changed_options(self._options, changes)
        dialogue = self.dialogue
        had_said_all = (
            dialogue and dialogue.finished and self._announced[0] == _identity(dialogue.box_as_read)
        )
        (dialogue or Dialogue("", **self._options)).configure(**changes)
        self._options = options
        if dialogue and had_said_all:  # Its last box has changed, but shows no more.
            self._announced = _identity(dialogue.box_as_read), ""

    @property
    def dialogue(self) -> Dialogue | None:
        return self._controls.dialogue if self._controls else None

    @property
    def active(self) -> bool:
        return self.dialogue is not None and not self.dialogue.finished

    def handle_event(self, event: pygame.event.Event) -> bool:
        """React to a pygame event. Return whether it was meant for the box."""
        controls = self._controls
        if controls is None or not self.active:
            return False
        if event.type == pygame.TEXTINPUT and controls.takes_entry:
            controls.type(event.text)
            return True
        action = self._mouse_action(event, controls) or self._input.action(
            event, controls.takes_entry
        )
        if action:
            self._act(action, controls)
        return action is not None and event.type != pygame.WINDOWFOCUSLOST

    def handle_events(self, events: Iterable[pygame.event.Event]) -> list[pygame.event.Event]:
        """Handle a frame's events. Return those that are left for the game."""
        return [event for event in events if not self.handle_event(event)]

    def _mouse_action(self, event: pygame.event.Event, controls: Controls) -> Action | None:
        dialogue = controls.dialogue
        if event.type == pygame.MOUSEWHEEL and event.y:
            if dialogue.prompt:
                return "up" if event.y > 0 else "down"
            return "back" if event.y > 0 else "confirm" if dialogue.in_history else None
        if event.type not in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            return None
        rects = self._painter.option_rects if self._painter and dialogue.prompt else {}
        pointed_at = [
            index for index, rect in rects.items() if pygame.Rect(rect).collidepoint(event.pos)
        ]
        if pointed_at:
            controls.select(pointed_at[0])
        if event.type == pygame.MOUSEMOTION:
            return None
        if event.button == pygame.BUTTON_LEFT and (pointed_at or not dialogue.prompt):
            return "confirm"
        return "back" if event.button == pygame.BUTTON_RIGHT else None

    def _act(self, action: Action, controls: Controls) -> None:
        dialogue = controls.dialogue
        if action == "confirm":
            controls.accept()
        elif action == "skip":
            self._skip_held_for = None if dialogue.prompt else self._skip_held_for or 0.0
            controls.cancel()
        elif action == "release skip":
            self._skip_held_for = None
            dialogue.hold_skip(False)
        elif action == "back":
            dialogue.back()
        elif action == "erase":
            controls.erase()
        elif action == "add":
            controls.type("a")
        else:
            controls.move(1 if action == "down" else -1)

    def update(self, seconds: float) -> list[Event]:
        """Let time pass. Return the dialogue's events for the game."""
        dialogue = self.dialogue
        if dialogue is None:
            return []
        if self._skip_held_for is not None:
            # A tap shows the rest of the box; only a real hold passes boxes by.
            self._skip_held_for += seconds
            dialogue.hold_skip(self._skip_held_for > _HOLD_AFTER_SECONDS)
        dialogue.text_speed = self.text_speed
        log = dialogue.update_with_log(seconds)
        if self.on_bleep and dialogue.letters_typed > self._letters_bleeped + 1:
            self._letters_bleeped = dialogue.letters_typed
            self.on_bleep(dialogue.box.speaker)
        if self.on_text:
            self._announce(dialogue, log, self.on_text)
        return [entry for entry in log if isinstance(entry, Event)]

    def _announce(self, dialogue: Dialogue, log: Log, say: Callable[[str], object]) -> None:
        """Say each box once it is whole, also one that passes without a wait."""
        gone = [entry for entry in log if isinstance(entry, Box)]
        for box in [*gone, dialogue.box_as_read] if dialogue.finished else gone:
            if _identity(box) != self._announced[0] and not box.is_empty:
                self._announced = _identity(box), ""
                say(self._spoken(box))
        showing = _identity(dialogue.box), self.text
        if dialogue.wait and showing[1] and showing != self._announced:
            self._announced = showing
            say(showing[1])

    @property
    def text(self) -> str:
        """What shows, as plain text for a screen reader: speaker, words, bubbles and option."""
        if self._controls is None or not self.active:
            return ""
        view = View.of(self._controls)
        parts = [self._spoken(view.box), *(self._spoken(bubble.box) for bubble in view.bubbles)]
        if view.prompt and view.prompt.labels:
            labels = view.prompt.labels
            parts.append(
                f"{self._spoken(labels[view.selected])} ({view.selected + 1} / {len(labels)})"
            )
        elif view.prompt:
            parts.append(
                f"{view.prompt.caption.text if view.prompt.caption else ''} {view.entry}".strip()
            )
        return "\n".join(filter(None, parts))

    def _spoken(self, box: Box) -> str:
        words, name = box.prose(_spoken_run), (self.theme or Theme()).name(box.look)
        return f"{name}: {words}" if name and words else words

    def draw(self, screen: pygame.Surface) -> None:
        if self._controls is None or not self.active:
            return
        view = View.of(self._controls)
        painter = self._painter_for(view.box, screen)
        self.rect.size = painter.size(view.box)
        if self.position is None:
            self.rect.midbottom = (
                screen.get_width() // 2,
                screen.get_height() - round(0.6 * painter.em),
            )
        else:
            self.rect.topleft = self.position
        painter.upwards = self.rect.centery > screen.get_height() // 2
        painter.reduced_motion = self.reduced_motion
        tail_x = None if self.speaker_x is None else self.speaker_x - self.rect.x
        screen.fblits(painter.paint(view, self.rect.topleft, tail_x))

    def _painter_for(self, box: Box, screen: pygame.Surface) -> Painter[pygame.Surface]:
        settings = self.scale, self.theme, screen.get_size(), box.area
        if self._painter is None or settings != self._painter_settings:
            scale = self.scale
            if scale is None:
                width, height = Painter(_surface).size(box)
                natural = width, max(height, _LEAST_ROOM_EMS * EM_PIXELS)
                room = zip(screen.get_size(), _SHARE_OF_SCREEN, natural, strict=True)
                scale = min(pixels * share / size for pixels, share, size in room)
            self._painter = Painter(_surface, theme=self.theme, scale=max(scale, 2 / EM_PIXELS))
            self._painter_settings = settings
        return self._painter


def _spoken_run(run: Run) -> str:
    return f"[{run.sprite.name or run.sprite.kind}]" * len(run.text) if run.sprite else run.text


def _surface(image: Image.Image) -> pygame.Surface:
    # BGRA is the layout of the usual display surface, which pygame blends fastest.
    surface = pygame.image.frombytes(image.tobytes("raw", "BGRA"), image.size, "BGRA")
    if image.width * image.height > _LARGE_PICTURE:
        # A frame is nearly all opaque or clear, which run-length encoding copies or passes over.
        surface.set_alpha(255, pygame.RLEACCEL)
    return surface


def _identity(box: Box) -> tuple[object, ...]:
    """Tell apart boxes that say the same in two places of the script."""
    return tuple((line.passage.origin, line.start, line.text) for line in box.lines)
