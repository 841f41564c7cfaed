"""Tells a dialogue which keys are bound, so that its key caps show them."""

import pygame

from settext.fonts.font import ACTION_KEYS
from settext.markup.keys import BOUND_KEYS
from settext.pygame.input import Bindings
from settext.runtime.dialogue import Dialogue

Labels = tuple[tuple[str, str], ...]

_LABELS = {"Return": "Enter", **{way: f"{way}Arrow" for way in ("Up", "Down", "Left", "Right")}}


def labels_of(bindings: Bindings) -> Labels:
    """Return each action whose first key is not the usual one. With none, its cap names it."""
    labels = {}
    for action in ACTION_KEYS:
        key = next(iter(getattr(bindings, action)), None)
        name = (
            action.replace("_", " ").capitalize() if key is None else pygame.key.name(key).title()
        )
        labels[action] = _LABELS.get(name, name.removeprefix("Left ").strip("[]") or name)
    return tuple(each for each in labels.items() if each not in ACTION_KEYS.items())


def tell_labels(dialogue: Dialogue | None, labels: Labels) -> None:
    if dialogue and dialogue._player.setup.given.get(BOUND_KEYS, ()) != labels:
        dialogue._configure({BOUND_KEYS: labels})
