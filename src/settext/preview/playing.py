"""A dialogue that a page plays. The page sends time and keys, and gets pictures to put in place."""

from collections.abc import Mapping
from itertools import count
from typing import Any, NamedTuple

from PIL import Image

from settext.draw.painter import Painter
from settext.draw.theme import Theme
from settext.draw.view import View
from settext.engine.controls import Controls
from settext.engine.dialogue import Dialogue
from settext.layout.passage import SPRITE_LETTER
from settext.markup.errors import UsageError
from settext.markup.numbers import read_decimal, read_integer
from settext.preview.images import data_url

_LONGEST_FRAME = 0.25
_LARGEST_STAGE = 4000


class _Stamp(NamedTuple):
    number: int
    image: Image.Image


class Playing:
    def __init__(self, dialogue: Dialogue, reduced_motion: bool, theme: Theme) -> None:
        self._controls = Controls(dialogue)
        numbers = count()
        self._painter = Painter(
            lambda image: _Stamp(next(numbers), image),
            theme=theme,
            scale=1,
            reduced_motion=reduced_motion,
        )
        self._painter.fit(self._controls)
        self._sent: set[int] = set()

    def step(self, request: Mapping[str, str]) -> dict[str, Any]:
        dialogue = self._controls.dialogue
        if key := request.get("key"):
            self._press(key, request.get("value", ""))
        seconds = read_decimal(request.get("seconds", "")) or 0.0
        events = dialogue.update(min(max(seconds, 0), _LONGEST_FRAME))

        view = View.of(self._controls)
        size, edge = self._painter.size(view.box), round(self._painter.em)
        blits = self._painter.paint(view, (edge, edge))
        width, height = (side + 2 * edge for side in size)
        new = {}
        for (number, image), (x, y) in blits:
            width, height = max(width, x + image.width), max(height, y + image.height)
            if number not in self._sent:
                self._sent.add(number)
                new[number] = data_url(image)
        prompt = dialogue.prompt
        return {
            "size": [min(width, _LARGEST_STAGE), min(height, _LARGEST_STAGE)],
            "stamps": new,
            "blits": [[stamp.number, x, y] for stamp, (x, y) in blits],
            "text": view.box.text,
            "wait": dialogue.wait,
            "history": dialogue.history_position,
            "why_not_back": dialogue.why_not_back,
            "options": [it.replace(SPRITE_LETTER, "◆") for it in prompt.options] if prompt else [],
            "enabled": prompt.enabled if prompt else [],
            "selected": self._controls.selected,
            "takes_entry": self._controls.takes_entry,
            "can_cancel": bool(prompt and prompt.can_cancel),
            "events": [event.command for event in events],
        }

    def _press(self, key: str, value: str) -> None:
        controls = self._controls
        number = read_integer(value) or 0
        actions = {
            "confirm": controls.accept,
            "cancel": controls.cancel,
            "back": controls.dialogue.back,
            "move": lambda: controls.move(number),
            "choose": lambda: controls.dialogue.choose(number),
            "type": lambda: controls.type(value[:100]),
            "erase": controls.erase,
        }
        if key not in actions:
            raise UsageError("that is not a key")
        actions[key]()
