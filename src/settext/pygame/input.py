"""Turns pygame's events into what the player means."""

from dataclasses import dataclass
from typing import Literal

import pygame

Action = Literal["confirm", "skip", "release skip", "back", "up", "down", "erase", "add"]

_PUSHED, _RELEASED = 0.6, 0.3


@dataclass(frozen=True)
class Bindings:
    """Keys, and buttons as a joystick numbers them. The skip key also cancels a prompt."""

    confirm: tuple[int, ...] = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE, pygame.K_z)
    skip: tuple[int, ...] = (pygame.K_x, pygame.K_ESCAPE)
    back: tuple[int, ...] = (pygame.K_LEFT, pygame.K_BACKSPACE, pygame.K_b, pygame.K_PAGEUP)
    up: tuple[int, ...] = (pygame.K_UP, pygame.K_w)
    down: tuple[int, ...] = (pygame.K_DOWN, pygame.K_s)
    confirm_button: int = 0
    skip_button: int = 1
    back_button: int = 2


class Input:
    def __init__(self, bindings: Bindings) -> None:
        self._keys: dict[int, Action] = {}
        for action in ("confirm", "skip", "back", "up", "down"):
            self._keys |= dict.fromkeys(getattr(bindings, action), action)
        self._buttons: dict[int, Action] = {
            bindings.confirm_button: "confirm",
            bindings.skip_button: "skip",
            bindings.back_button: "back",
        }
        self._stick_is_pushed = False

    def action(self, event: pygame.event.Event, is_typing_entry: bool) -> Action | None:
        kind = event.type
        if kind in (pygame.KEYUP, pygame.JOYBUTTONUP):
            held = (
                self._keys.get(event.key)
                if kind == pygame.KEYUP
                else self._buttons.get(event.button)
            )
            return "release skip" if held == "skip" else None
        if kind == pygame.WINDOWFOCUSLOST:
            return "release skip"
        if kind == pygame.KEYDOWN:
            if is_typing_entry and event.key == pygame.K_BACKSPACE:
                return "erase"
            is_letter = pygame.K_SPACE <= event.key < pygame.K_DELETE
            return None if is_typing_entry and is_letter else self._keys.get(event.key)
        if kind == pygame.JOYBUTTONDOWN:
            return self._buttons.get(event.button)
        if kind == pygame.JOYHATMOTION:
            left: Action = "erase" if is_typing_entry else "back"
            by_direction: dict[object, Action] = {
                (0, 1): "up",
                (0, -1): "down",
                (-1, 0): left,
                (1, 0): "add",
            }
            return by_direction.get(tuple(event.value))
        if kind == pygame.JOYAXISMOTION and event.axis == 1:
            return self._stick(event.value)
        return None

    def _stick(self, value: float) -> Action | None:
        """A push counts once, until the stick has come back."""
        was_pushed = self._stick_is_pushed
        self._stick_is_pushed = abs(value) > (_RELEASED if was_pushed else _PUSHED)
        if was_pushed or not self._stick_is_pushed:
            return None
        return "down" if value > 0 else "up"
