"""The events that a dialogue sends its host: one frozen class for each world command.

The classes are made on first use from the command table. `events.pyi` lists them.
"""

from settext.markup.commands import COMMANDS
from settext.markup.events import Event, StoryCall, StoryCommand, class_name, event_class
from settext.markup.spec import Delivery

_SPECS = {
    class_name(spec.name): spec for spec in COMMANDS.values() if spec.delivery is not Delivery.NONE
}

__all__ = ["Event", "StoryCall", "StoryCommand", *_SPECS]


def __getattr__(name: str) -> type[Event]:
    if name not in _SPECS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return event_class(_SPECS[name])
