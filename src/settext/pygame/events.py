"""Hands pygame's events to the controls."""

import sys
from collections.abc import Callable

import pygame

from settext.pygame.input import PAD_EVENTS, Bindings, Keyboard, Pads, Signal
from settext.runtime.controls import Controls

_SPACES = {" ", "\u3000"}


class TextInput:
    """SDL sends a key's letter apart from the key, and again and again while that is held."""

    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._last_key: int | None = None
        self._stale_key: int | None = None
        self._stale: set[str] = set()
        """The letters of a key that went down for something else, and is still held."""
        self._gave_text = self._had_letter_key = False
        self._is_open = self._was_stopped = False
        self._rect: pygame.Rect | None = None

    def key_down(self, event: pygame.event.Event, *, hurries: bool, is_repeat: bool) -> bool:
        """Return whether the key is a letter for the prompt."""
        controls = self._controls
        is_letter = event.key <= sys.maxunicode and chr(event.key).isprintable()
        self._had_letter_key |= is_letter
        is_for_prompt = is_letter and controls.takes_entry
        if is_repeat:
            return is_for_prompt
        is_plain = (
            not getattr(event, "mod", 0) & pygame.KMOD_SHIFT and not controls._input.composition
        )
        # Any prompt is reached by one press, and after Enter a name may well start with a Z.
        least_presses = 1 if event.key in (pygame.K_SPACE, self._last_key) else 2
        is_hasty = controls._quick_presses >= least_presses or controls._is_prompt_new
        is_mashed, self._last_key = hurries and is_plain and is_hasty, event.key
        if is_for_prompt and not (is_mashed and not controls._input.is_noticed):
            self._stale_key, self._stale = None, set()
            return True
        self._stale_key = event.key
        self._stale = (
            {chr(event.key), getattr(event, "unicode", "").lower()} if is_letter else set()
        )
        self._stale |= _SPACES if event.key == pygame.K_SPACE else set()
        if is_for_prompt:
            controls.press("confirm", repeat=True)  # It answers nothing, and the flurry goes on.
        return is_for_prompt

    def key_up(self, key: int) -> None:
        if self._stale_key in (key, None):
            self._stale_key, self._stale = None, set()

    def text(self, text: str) -> bool:
        """Return whether the text was for the prompt."""
        self._gave_text, controls = True, self._controls
        if not controls.takes_entry:
            self._stale = {text.lower()}  # The game may have kept this key's KEYDOWN to itself.
            return False
        if controls._input.composition or text.lower() not in self._stale:
            controls.type(text)
        return True

    def follow_prompt(self) -> None:
        """Have SDL send text while a prompt takes it, and leave it as the game had it."""
        if self._is_open == self._controls.takes_entry or not pygame.display.get_init():
            return
        self._is_open, self._rect = not self._is_open, None
        if self._is_open:
            # pygame cannot be asked, but letter keys that gave no text tell.
            self._was_stopped = self._had_letter_key and not self._gave_text
            pygame.key.start_text_input()
        elif self._was_stopped:
            pygame.key.stop_text_input()
            self._gave_text = False

    def place(self, rect: pygame.Rect) -> None:
        """Say where in the window the entry is, for the input method's list of candidates."""
        if self._is_open and rect != self._rect:
            self._rect = rect
            pygame.key.set_text_input_rect(rect)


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
            return controls.takes_entry and bool(controls._input.composition)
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
