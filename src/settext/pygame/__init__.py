"""A dialogue box for pygame."""

from importlib.util import find_spec

if find_spec("pygame") is None:
    raise ImportError(
        'settext.pygame needs settext[pygame]; in settext\'s folder, run: pip install ".[pygame]"'
    )

from settext.pygame.box import DialogueBox
from settext.pygame.input import Bindings

__all__ = ["Bindings", "DialogueBox"]
