"""Which of a string's places in the game to show to its author."""

from collections.abc import Callable
from contextlib import suppress

from settext.core.errors import SetTextError
from settext.runtime.reading import Reading
from settext.script.texts import ScriptText, other_places


def worst_place(text: ScriptText, read: Callable[[ScriptText], Reading]) -> ScriptText:
    """Return a string in the first place where it overflows, or else as it is."""
    if others := other_places(text):
        # Whoever plays the string meets its fault again, and reports it.
        with suppress(SetTextError):
            for each in (text, *others):
                if any(box.overflows for box in read(each).boxes):
                    return each
    return text
