"""An engine and toolkit for game dialogue: line breaking, typing, choices and going back."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from settext.bugfables.rules import organise_lines
from settext.core.errors import LostPlaceError, SetTextError
from settext.core.source import Markup
from settext.core.state import State
from settext.fonts.font import Cells, WidthTable
from settext.layout.box import Box, Line
from settext.layout.passage import Passage
from settext.markup.events import Event
from settext.markup.marks import PromptKind, Wait
from settext.runtime.prompts import Prompt
from settext.runtime.typist import Bubble
from settext.runtime.wrap import wrap
from settext.script.script import Script

if TYPE_CHECKING:
    from settext.exploration.explorer import explore
    from settext.runtime.controls import Controls
    from settext.runtime.dialogue import Dialogue

__version__ = "0.2.0"

__all__ = [
    "Box",
    "Bubble",
    "Cells",
    "Controls",
    "Dialogue",
    "Event",
    "Line",
    "LostPlaceError",
    "Markup",
    "Passage",
    "Prompt",
    "PromptKind",
    "Script",
    "SetTextError",
    "State",
    "Wait",
    "WidthTable",
    "explore",
    "organise_lines",
    "wrap",
]


_PLAYERS = {
    "Controls": "settext.runtime.controls",
    "Dialogue": "settext.runtime.dialogue",
    "explore": "settext.exploration.explorer",
}


def __getattr__(name: str) -> Any:
    """The tools that play nothing start without these."""
    if name not in _PLAYERS:
        raise AttributeError(f"module 'settext' has no attribute '{name}'")
    return getattr(import_module(_PLAYERS[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_PLAYERS})
