"""Typing into a prompt: which of SDL's text is meant for it, and the input method."""

import sys

import pygame

from settext.engine.controls import Controls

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
        is_plain = not getattr(event, "mod", 0) & pygame.KMOD_SHIFT and not controls.composition
        # Any prompt is reached by one press, and after Enter a name may well start with a Z.
        least_presses = 1 if event.key in (pygame.K_SPACE, self._last_key) else 2
        is_hasty = controls.quick_presses >= least_presses or controls.is_prompt_new
        is_mashed, self._last_key = hurries and is_plain and is_hasty, event.key
        if is_for_prompt and not (is_mashed and not controls.has_noticed_prompt):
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
        if controls.composition or text.lower() not in self._stale:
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
