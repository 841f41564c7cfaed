"""Turns pygame's key events into what the player means."""

from dataclasses import dataclass, fields
from typing import Literal, NamedTuple

import pygame

from settext.engine.controls import Action
from settext.markup.refusals import require

Button = int | Literal["left shoulder", "right shoulder"] | None

# Of two actions on one key the later wins, so a game's own bindings beat the rarer defaults.
KEY_ACTIONS: tuple[Action, ...] = (
    *("forward", "oldest", "newest", "backlog", "auto", "skip_read"),
    *("confirm", "skip", "back", "up", "down"),
)
_REPEAT_SLACK_MS = 250


@dataclass(frozen=True)
class Bindings:
    """Keys, and buttons as a joystick numbers them. The skip key also cancels a prompt.

    `()` and None turn one off. Shoulders go by name, since pads number them differently.
    """

    confirm: tuple[int, ...] = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE, pygame.K_z)
    skip: tuple[int, ...] = (pygame.K_x, pygame.K_ESCAPE)
    back: tuple[int, ...] = (pygame.K_LEFT, pygame.K_BACKSPACE, pygame.K_b, pygame.K_PAGEUP)
    up: tuple[int, ...] = (pygame.K_UP, pygame.K_w)
    down: tuple[int, ...] = (pygame.K_DOWN, pygame.K_s)
    confirm_button: Button = 0
    skip_button: Button = 1
    back_button: Button = 2
    backlog: tuple[int, ...] = (pygame.K_l,)
    auto: tuple[int, ...] = (pygame.K_u,)
    skip_read: tuple[int, ...] = (pygame.K_LCTRL, pygame.K_RCTRL)
    forward: tuple[int, ...] = (pygame.K_RIGHT, pygame.K_PAGEDOWN)
    """A page down in the backlog, where `back` is a page up."""
    oldest: tuple[int, ...] = (pygame.K_HOME,)
    newest: tuple[int, ...] = (pygame.K_END,)
    backlog_button: Button = 3
    auto_button: Button = "left shoulder"
    skip_read_button: Button = "right shoulder"

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(self)):
            value = getattr(self, name)
            if name.endswith("_button"):
                is_right = isinstance(value, int | None) or value in _SHOULDERS
                require(name, value, is_right, "a number, 'left shoulder' or 'right shoulder'")
            else:
                is_list = isinstance(value, tuple | list | set | frozenset)
                is_right = is_list and all(isinstance(key, int) for key in value)
                require(name, value, is_right, "a tuple of keys, such as (pygame.K_e,)")


_SHOULDERS = "left shoulder", "right shoulder"


class Signal(NamedTuple):
    action: Action
    is_down: bool = True
    is_repeat: bool = False


class Keyboard:
    def __init__(self, bindings: Bindings) -> None:
        self.actions: dict[int, Action] = {
            key: action for action in KEY_ACTIONS for key in getattr(bindings, action)
        }
        self._down_at: dict[int, int] = {}

    def goes_down(self, key: int) -> bool:
        """Note a KEYDOWN, and return whether it is only the repeat of a held key."""
        # Unless the game has asked for repeats, pygame sends none. It may keep a KEYUP from us.
        delay, interval = pygame.key.get_repeat() if pygame.display.get_init() else (0, 0)
        now, before = pygame.time.get_ticks(), self._down_at.get(key)
        self._down_at[key] = now
        longest = max(delay, interval) + _REPEAT_SLACK_MS
        return delay > 0 and before is not None and now - before < longest

    def goes_up(self, key: int) -> list[Signal]:
        self._down_at.pop(key, None)
        return [Signal(self.actions[key], is_down=False)] if key in self.actions else []

    def let_go(self) -> list[Signal]:
        """The window will hear of no key coming up."""
        return [signal for key in list(self._down_at) for signal in self.goes_up(key)]
