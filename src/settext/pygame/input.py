"""Turns the events of keyboards, gamepads and the mouse into actions of the controls.

As a joystick, an Xbox pad reports its D-pad as a hat. PlayStation and Switch pads have no hat, and
number their buttons as SDL's controller mapping does: shoulders 9 and 10, the D-pad 11 to 14.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Literal

import pygame

from settext.core.errors import require
from settext.fonts.font import ACTION_KEYS
from settext.runtime.controls import Action, Controls
from settext.runtime.prompts import PromptInput

Button = int | Literal["left shoulder", "right shoulder"] | None

# Of two actions on one key the later wins, so a game's own bindings beat the rarer defaults.
_KEY_ACTIONS: tuple[Action, ...] = (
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
                is_right = isinstance(value, int | None) or value in tuple(_MAPPED_SHOULDERS)
                require(name, value, is_right, "a number, 'left shoulder' or 'right shoulder'")
            else:
                is_list = isinstance(value, tuple | list | set | frozenset)
                is_right = is_list and all(isinstance(key, int) for key in value)
                require(name, value, is_right, "a tuple of keys, such as (pygame.K_e,)")


_LABELS = {"Return": "Enter", **{way: f"{way}Arrow" for way in ("Up", "Down", "Left", "Right")}}


def key_labels(bindings: Bindings) -> tuple[tuple[str, str], ...]:
    """Return each action whose first key is not the usual one. With none, its cap names it."""
    labels = {}
    for action in ACTION_KEYS:
        names = (pygame.key.name(key).title() for key in getattr(bindings, action))
        name = next(names, action.replace("_", " ").capitalize())
        labels[action] = _LABELS.get(name, name.removeprefix("Left ").strip("[]") or name)
    return tuple(each for each in labels.items() if each not in ACTION_KEYS.items())


_Press = tuple[Action, bool]
"""An action, and whether it goes down."""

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
_PAD_EVENTS = frozenset(
    (pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP, pygame.JOYHATMOTION, pygame.JOYDEVICEREMOVED)
).union(_CONTROLLER_BUTTONS, _AXES)


@dataclass
class _Pad:
    has_d_pad_buttons: bool
    hat: tuple[int, ...] = (0, 0)
    by_hat: Action | None = None
    by_stick: Action | None = None


class _Pads:
    def __init__(self, bindings: Bindings) -> None:
        self._mapped = _buttons(bindings, _MAPPED_SHOULDERS)
        self._beside_a_hat = _buttons(bindings, _SHOULDERS_BESIDE_A_HAT)
        self._pads: dict[int, _Pad] = {}
        self._held: set[tuple[int, Action]] = set()
        self.speaks_as_controller: dict[int, bool] = {}
        """By pad, in this frame."""

    def presses(self, event: pygame.event.Event, takes_entry: bool) -> list[_Press]:
        number = getattr(event, "instance_id", -1)
        if event.type == pygame.JOYDEVICEREMOVED:
            self._pads.pop(number, None)
            return self.let_go(number)
        presses = self._presses(event, number, takes_entry)
        for action, is_down in presses:
            (self._held.add if is_down else self._held.discard)((number, action))
        return presses

    def let_go(self, number: int | None = None) -> list[_Press]:
        """Release what one pad holds, or all."""
        gone = {each for each in self._held if number in (None, each[0])}
        self._held -= gone
        return [(action, False) for _, action in gone]

    def _presses(self, event: pygame.event.Event, number: int, takes_entry: bool) -> list[_Press]:
        kind = event.type
        if number not in self._pads:
            self._pads[number] = _Pad(_has_d_pad_buttons(number))
        pad = self._pads[number]
        if kind in _AXES:
            scale = _AXIS_RANGE if kind == pygame.CONTROLLERAXISMOTION else 1
            return _stick(pad, event.value / scale) if event.axis == _STICK else []
        # A pad that is open as a controller reports each press twice, in one frame.
        is_mapped = kind in _CONTROLLER_BUTTONS
        if self.speaks_as_controller.setdefault(number, is_mapped) != is_mapped:
            return []
        if kind == pygame.JOYHATMOTION:
            pad.has_d_pad_buttons = False
            return _hat(pad, tuple(event.value), takes_entry)
        is_mapped |= pad.has_d_pad_buttons
        action = (self._mapped if is_mapped else self._beside_a_hat).get(event.button)
        if action is None and is_mapped:
            action = _direction(_D_PAD.get(event.button), takes_entry)
        is_down = kind in (pygame.JOYBUTTONDOWN, pygame.CONTROLLERBUTTONDOWN)
        return [(action, is_down)] if action else []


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


def _hat(pad: _Pad, value: tuple[int, ...], takes_entry: bool) -> list[_Press]:
    """A thumb that rolls over a diagonal and back has not pressed again."""
    before, pad.hat = pad.hat, value
    action = _direction(value, takes_entry)
    if all(value) or (all(before) and action == pad.by_hat):
        return []
    held, pad.by_hat = pad.by_hat, action
    return _change(held, action)


def _stick(pad: _Pad, value: float) -> list[_Press]:
    """A push counts once, until the stick has come back."""
    action: Action | None = "down" if value > 0 else "up"
    if abs(value) <= (_RELEASED if action == pad.by_stick else _PUSHED):
        action = None
    held, pad.by_stick = pad.by_stick, action
    return [] if held == action else _change(held, action)


def _change(old: Action | None, new: Action | None) -> list[_Press]:
    return [(each, is_down) for each, is_down in ((old, False), (new, True)) if each]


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
        self.is_open = self._was_stopped = False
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
        if self.is_open == self._controls.takes_entry or not pygame.display.get_init():
            return
        self.is_open, self._rect = not self.is_open, None
        if self.is_open:
            # pygame cannot be asked, but letter keys that gave no text tell.
            self._was_stopped = self._had_letter_key and not self._gave_text
            pygame.key.start_text_input()
        elif self._was_stopped:
            pygame.key.stop_text_input()
            self._gave_text = False

    def place(self, rect: pygame.Rect) -> None:
        """Say where in the window the entry is, for the input method's list of candidates."""
        if self.is_open and rect != self._rect:
            self._rect = rect
            pygame.key.set_text_input_rect(rect)


class EventHandler:
    def __init__(
        self, controls: Controls, option_at: Callable[[tuple[int, int]], int | None]
    ) -> None:
        self.text_input = TextInput(controls)
        self._controls, self._option_at = controls, option_at
        self._mouse: tuple[int, int] | None = None

    def bind(self, bindings: Bindings) -> None:
        self._controls.release_all()
        self._keys = {key: action for action in _KEY_ACTIONS for key in getattr(bindings, action)}
        self._down_at: dict[int, int] = {}
        self._pads = _Pads(bindings)

    def end_frame(self, given: PromptInput) -> None:
        self._pads.speaks_as_controller.clear()
        if given.takes_entry or self.text_input.is_open:
            self.text_input.follow_prompt()

    def handle(self, event: pygame.event.Event) -> bool:
        """Return whether the event was meant for the box. Held keys are followed regardless."""
        controls = self._controls
        match event.type:
            case pygame.KEYDOWN:
                return self._key_down(event)
            case pygame.KEYUP:
                self.text_input.key_up(event.key)
                return self._keys_up([event.key])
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
                self._keys_up(list(self._down_at))  # The window will hear of none coming up.
                self._send(self._pads.let_go())
                controls.compose("")
            case kind if kind in _PAD_EVENTS:
                is_used = self._send(self._pads.presses(event, controls.takes_entry))
                return is_used and kind != pygame.JOYDEVICEREMOVED
        return False

    def _send(self, presses: list[_Press]) -> bool:
        controls, is_used = self._controls, False
        for action, is_down in presses:
            if is_down:
                is_used |= controls.press(action)
            else:
                controls.release(action)
                # The game must hear of its own walking keys coming up.
                is_used |= action == "skip" and controls.active and not controls.hidden
        return is_used

    def _keys_up(self, keys: list[int]) -> bool:
        for key in keys:
            self._down_at.pop(key, None)
        return self._send([(self._keys[key], False) for key in keys if key in self._keys])

    def _is_repeat(self, key: int) -> bool:
        """Note a KEYDOWN, and return whether it is only the repeat of a held key."""
        # Unless the game has asked for repeats, pygame sends none. It may keep a KEYUP from us.
        delay, interval = pygame.key.get_repeat() if pygame.display.get_init() else (0, 0)
        now, before = pygame.time.get_ticks(), self._down_at.get(key)
        self._down_at[key] = now
        longest = max(delay, interval) + _REPEAT_SLACK_MS
        return delay > 0 and before is not None and now - before < longest

    def _key_down(self, event: pygame.event.Event) -> bool:
        controls, action = self._controls, self._keys.get(event.key)
        is_repeat = self._is_repeat(event.key)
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
        has_prompt, backlog = controls.dialogue and controls.dialogue.prompt, controls.backlog
        if not (backlog._voiced if backlog.is_open else has_prompt):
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
