"""Hands pygame's events to the controls."""

from collections.abc import Callable

import pygame

from settext.engine.controls import Controls
from settext.pygame.input import Bindings, Keyboard, Signal
from settext.pygame.pads import PAD_EVENTS, Pads
from settext.pygame.text_input import TextInput

OptionAt = Callable[[tuple[int, int]], int | None]


class Events:
    def __init__(self, controls: Controls, option_at: OptionAt) -> None:
        self.text_input = TextInput(controls)
        self._controls, self._option_at = controls, option_at
        self._mouse: tuple[int, int] | None = None

    def bind(self, bindings: Bindings) -> None:
        self._controls.release_all()
        self._keyboard, self._pads = Keyboard(bindings), Pads(bindings)

    def end_frame(self) -> None:
        self._pads.end_frame()
        self.text_input.follow_prompt()

    def handle(self, event: pygame.event.Event) -> bool:
        """Return whether the event was meant for the box. Held keys are followed regardless."""
        controls = self._controls
        match event.type:
            case pygame.KEYDOWN:
                return self._key_down(event)
            case pygame.KEYUP:
                self.text_input.key_up(event.key)
                return self._send(self._keyboard.goes_up(event.key))
            case pygame.TEXTINPUT:
                return self.text_input.text(event.text)
            case pygame.TEXTEDITING:
                controls.compose(event.text)
                return controls.takes_entry
            case pygame.MOUSEWHEEL:
                return controls.scroll((event.y < 0) - (event.y > 0))
            case pygame.MOUSEMOTION:
                self._point(event.pos)
            case pygame.MOUSEBUTTONDOWN:
                return self._click(event)
            case pygame.WINDOWFOCUSLOST:
                self._send(self._keyboard.let_go() + self._pads.let_go())
                controls.compose("")
            case kind if kind in PAD_EVENTS:
                is_used = self._send(self._pads.signals(event, controls.takes_entry))
                return is_used and kind != pygame.JOYDEVICEREMOVED
        return False

    def _send(self, signals: list[Signal]) -> bool:
        controls, is_used = self._controls, False
        for action, is_down, is_repeat in signals:
            if is_down:
                is_used |= controls.press(action, repeat=is_repeat)
            else:
                controls.release(action)
                # The game must hear of its own walking keys coming up.
                is_used |= action == "skip" and controls.active and not controls.hidden
        return is_used

    def _key_down(self, event: pygame.event.Event) -> bool:
        controls, action = self._controls, self._keyboard.actions.get(event.key)
        is_repeat = self._keyboard.goes_down(event.key)
        hurries = action in ("confirm", "skip")
        if self.text_input.key_down(event, hurries=hurries, is_repeat=is_repeat):
            return True
        if controls.takes_entry and event.key == pygame.K_BACKSPACE:
            action = "erase"
        if action is None or (action == "forward" and not controls.backlog.is_open):
            return controls.takes_entry and bool(controls.composition)
        return controls.press(action, repeat=is_repeat)

    def _point(self, position: tuple[int, int]) -> int | None:
        controls, before, self._mouse = self._controls, self._mouse, position
        if not (controls.dialogue and controls.dialogue.prompt) or controls.backlog.is_open:
            return None
        option = self._option_at(position)
        if option is not None and before is not None:
            controls.point(self._option_at(before))  # So it knows a move onto it from a tremble.
        controls.point(option)
        return option

    def _click(self, event: pygame.event.Event) -> bool:
        controls = self._controls
        if event.button == pygame.BUTTON_RIGHT:
            return controls.press("backlog" if controls.backlog.is_open else "back")
        return event.button == pygame.BUTTON_LEFT and controls.click(self._point(event.pos))
