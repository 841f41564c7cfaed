"""What the key cap of each of the player's actions says, in either language."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from settext.fonts.font import ACTION_KEYS

if TYPE_CHECKING:
    from settext.markup.setup import Setup

BOUND_KEYS = "_bound_keys"
"""The keyword under which a front end's labels travel with the options. It is not for hosts."""

_BUTTONS = "up", "down", "back", "forward", "confirm", "skip"
"""The actions that have a place in `key_labels`, in its order."""


def keys_of(setup: "Setup") -> Mapping[str, str]:
    """A host's `key_labels` come first, then what the front end has bound."""
    labels = setup.game.key_labels
    is_chosen = "key_labels" in setup.given or "key_labels" in setup.script.settings.options
    chosen = dict(zip(_BUTTONS, labels, strict=False)) if is_chosen else {}
    return ACTION_KEYS | dict(setup.given.get(BOUND_KEYS, ())) | chosen
