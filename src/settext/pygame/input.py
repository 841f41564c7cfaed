"""Turns the events of keyboards and gamepads into what the player means.

As a joystick, an Xbox pad reports its D-pad as a hat. PlayStation and Switch pads have no hat, and
number their buttons as SDL's controller mapping does: shoulders 9 and 10, the D-pad 11 to 14.
"""

from dataclasses import dataclass, fields
from typing import Literal, NamedTuple

import pygame

from settext.core.errors import require
from settext.runtime.controls import Action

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


_PUSHED, _RELEASED = 0.6, 0.3
_AXIS_RANGE = 32767
_STICK = pygame.CONTROLLER_AXIS_LEFTY
_BUTTON_ACTIONS: tuple[Action, ...] = "backlog", "auto", "skip_read", "confirm", "skip", "back"

_HAT: dict[object, Action] = {(0, 1): "up", (0, -1): "down", (-1, 0): "back", (1, 0): "forward"}
_D_PAD = {
    pygame.CONTROLLER_BUTTON_DPAD_UP: (0, 1),
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: (0, -1),
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: (-1, 0),
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: (1, 0),
}
_MAPPED_SHOULDERS = {
    "left shoulder": pygame.CONTROLLER_BUTTON_LEFTSHOULDER,
    "right shoulder": pygame.CONTROLLER_BUTTON_RIGHTSHOULDER,
}
_SHOULDERS_BESIDE_A_HAT = {"left shoulder": 4, "right shoulder": 5}

_CONTROLLER_BUTTONS = pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP
_AXES = pygame.JOYAXISMOTION, pygame.CONTROLLERAXISMOTION
PAD_EVENTS = frozenset(
    (pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP, pygame.JOYHATMOTION, pygame.JOYDEVICEREMOVED)
).union(_CONTROLLER_BUTTONS, _AXES)


@dataclass
class _Pad:
    has_d_pad_buttons: bool
    hat: tuple[int, ...] = (0, 0)
    by_hat: Action | None = None
    by_stick: Action | None = None


class Pads:
    def __init__(self, bindings: Bindings) -> None:
        self._mapped = _buttons(bindings, _MAPPED_SHOULDERS)
        self._beside_a_hat = _buttons(bindings, _SHOULDERS_BESIDE_A_HAT)
        self._pads: dict[int, _Pad] = {}
        self._held: set[tuple[int, Action]] = set()
        self._speaks_as_controller: dict[int, bool] = {}

    def end_frame(self) -> None:
        self._speaks_as_controller.clear()

    def signals(self, event: pygame.event.Event, takes_entry: bool) -> list[Signal]:
        number = getattr(event, "instance_id", -1)
        if event.type == pygame.JOYDEVICEREMOVED:
            self._pads.pop(number, None)
            return self.let_go(number)
        signals = self._signals(event, number, takes_entry)
        for action, is_down, _ in signals:
            (self._held.add if is_down else self._held.discard)((number, action))
        return signals

    def let_go(self, number: int | None = None) -> list[Signal]:
        """Release what one pad holds, or all."""
        gone = {each for each in self._held if number in (None, each[0])}
        self._held -= gone
        return [Signal(action, is_down=False) for _, action in gone]

    def _signals(self, event: pygame.event.Event, number: int, takes_entry: bool) -> list[Signal]:
        kind = event.type
        if number not in self._pads:
            self._pads[number] = _Pad(_has_d_pad_buttons(number))
        pad = self._pads[number]
        if kind in _AXES:
            scale = _AXIS_RANGE if kind == pygame.CONTROLLERAXISMOTION else 1
            return _stick(pad, event.value / scale) if event.axis == _STICK else []
        # A pad that is open as a controller reports each press twice, in one frame.
        is_mapped = kind in _CONTROLLER_BUTTONS
        if self._speaks_as_controller.setdefault(number, is_mapped) != is_mapped:
            return []
        if kind == pygame.JOYHATMOTION:
            pad.has_d_pad_buttons = False
            return _hat(pad, tuple(event.value), takes_entry)
        is_mapped |= pad.has_d_pad_buttons
        action = (self._mapped if is_mapped else self._beside_a_hat).get(event.button)
        if action is None and is_mapped:
            action = _direction(_D_PAD.get(event.button), takes_entry)
        is_down = kind in (pygame.JOYBUTTONDOWN, pygame.CONTROLLERBUTTONDOWN)
        return [Signal(action, is_down)] if action else []


def _buttons(bindings: Bindings, shoulders: dict[str, int]) -> dict[int, Action]:
    bound = ((getattr(bindings, f"{action}_button"), action) for action in _BUTTON_ACTIONS)
    return {shoulders.get(button, button): action for button, action in bound if button is not None}


def _has_d_pad_buttons(number: int) -> bool:
    for index in range(pygame.joystick.get_count() if pygame.joystick.get_init() else 0):
        try:
            joystick = pygame.Joystick(index)
        except pygame.error:  # Another device, which the player may not open.
            continue
        if joystick.get_instance_id() == number:
            return not joystick.get_numhats() and joystick.get_numbuttons() > max(_D_PAD)
    return True


def _direction(value: object, takes_entry: bool) -> Action | None:
    action = _HAT.get(value)
    return "erase" if action == "back" and takes_entry else action


def _hat(pad: _Pad, value: tuple[int, ...], takes_entry: bool) -> list[Signal]:
    """A thumb that rolls over a diagonal and back has not pressed again."""
    before, pad.hat = pad.hat, value
    action = _direction(value, takes_entry)
    if all(value) or (all(before) and action == pad.by_hat):
        return []
    held, pad.by_hat = pad.by_hat, action
    return _change(held, action)


def _stick(pad: _Pad, value: float) -> list[Signal]:
    """A push counts once, until the stick has come back."""
    action: Action | None = "down" if value > 0 else "up"
    if abs(value) <= (_RELEASED if action == pad.by_stick else _PUSHED):
        action = None
    held, pad.by_stick = pad.by_stick, action
    return [] if held == action else _change(held, action)


def _change(old: Action | None, new: Action | None) -> list[Signal]:
    return [Signal(each, is_down) for each, is_down in ((old, False), (new, True)) if each]
