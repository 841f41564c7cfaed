"""Boxes to pixels. Pictures and pygame both show what `Painter` lists, so they agree."""

from settext.draw.context import View
from settext.draw.painter import Painter
from settext.draw.pictures import picture
from settext.draw.theme import (
    Character,
    Frame,
    Theme,
    UnknownColorWarning,
    UnknownExpressionWarning,
    UnknownFrameWarning,
)

__all__ = [
    "Character",
    "Frame",
    "Painter",
    "Theme",
    "UnknownColorWarning",
    "UnknownExpressionWarning",
    "UnknownFrameWarning",
    "View",
    "picture",
]
