"""Boxes to pixels. Pictures and pygame both show what `Painter` lists, so they agree."""

from settext.draw.pictures import picture
from settext.draw.theme import Frame, Theme, UnknownColorWarning
from settext.draw.view import View

__all__ = ["Frame", "Theme", "UnknownColorWarning", "View", "picture"]
