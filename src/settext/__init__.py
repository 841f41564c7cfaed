"""An engine and toolkit for game dialogue: line breaking, typing, choices and going back."""

from settext.commands.events import Event
from settext.engine.api import organise_lines, wrap
from settext.engine.dialogue import Dialogue
from settext.engine.state import State
from settext.engine.steps import Bubble, Prompt, PromptKind, Wait
from settext.fonts.cells import Cells
from settext.fonts.table import WidthTable
from settext.layout.box import Box, Line
from settext.markup.errors import SetTextError
from settext.markup.source import Markup
from settext.script.script import Script

__version__ = "0.1.0"

__all__ = [
    "Box",
    "Bubble",
    "Cells",
    "Dialogue",
    "Event",
    "Line",
    "Markup",
    "Prompt",
    "PromptKind",
    "Script",
    "SetTextError",
    "State",
    "Wait",
    "WidthTable",
    "organise_lines",
    "wrap",
]
