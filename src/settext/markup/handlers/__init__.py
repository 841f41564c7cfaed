"""What each command does. Importing this package gives the interpreter its handlers."""

from settext.markup.handlers import boxes, checks, flow, inserts, prompts, text, world
from settext.markup.handlers import inserts as rich
from settext.markup.handlers import state as belongings
from settext.markup.handlers import state as slots

__all__ = [
    "belongings",
    "boxes",
    "checks",
    "flow",
    "inserts",
    "prompts",
    "rich",
    "slots",
    "text",
    "world",
]
