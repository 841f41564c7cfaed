"""A view: all that a frame of the screen depends on, whether of a game or of a still picture."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from settext.layout.box import Box
from settext.runtime.autoplay import KeyPress, autoplay
from settext.runtime.controls import Controls
from settext.runtime.dialogue import Dialogue
from settext.runtime.prompts import Prompt
from settext.runtime.typist import Bubble
from settext.runtime.waits import CONFIRMABLE, Wait


class View(NamedTuple):
    box: Box
    bubbles: Sequence[Bubble] = ()
    prompt: Prompt | None = None
    selected: int = 0
    entry: str = ""
    history_position: tuple[int, int] | None = None
    has_more: bool = False
    time: float = 0.0
    seed: int = 0
    letter_age: Callable[[int], float] = lambda offset: math.inf
    composition: str = ""
    """What an input method is composing, after the entry."""
    arrows: int = 0
    """One says that boxes pass by themselves, and two that they are skipped."""
    typed_since: Callable[[], int] | None = None
    """Tells how many more code points the last line has by now, for a view that is kept."""

    @classmethod
    def of(cls, controls: Controls) -> "View":
        dialogue = controls.dialogue
        position, wait = dialogue.history_position, dialogue.wait
        prompt = dialogue.prompt if wait is Wait.PROMPT else None
        takes_entry = prompt is not None and not prompt.labels
        return cls(
            dialogue.box,
            () if position else dialogue.bubbles,
            prompt,
            controls._input.selected,
            controls._input.entry if takes_entry else "",
            position,
            wait in CONFIRMABLE,
            dialogue._player.progress.now,
            dialogue.seed,
            dialogue._player.letter_age,
            controls._input.composition if takes_entry else "",
            2 if controls.skipping else int(controls.auto_advance),
        )


def still_views(dialogue: Dialogue, keys: Sequence[KeyPress] | None = None) -> Iterator[View]:
    """Yield each box once, fully typed, with the bubbles and the prompt that came with it."""
    bubbles: list[Bubble] = []
    prompt = None
    is_repeat = False
    for moment in autoplay(dialogue, keys):
        for entry in moment.log:
            if isinstance(entry, Bubble):
                bubbles += [entry._replace(box=box) for box in entry.boxes]
            elif isinstance(entry, Box):
                yield _still(entry, bubbles, prompt, dialogue)
                bubbles, prompt = [], None
        prompt, is_repeat = dialogue.prompt, moment.is_repeat
        if dialogue.finished:
            last = dialogue._player.typist.box_as_read
            if bubbles or not last.is_empty:
                yield _still(last, bubbles, None, dialogue)
    if not dialogue.finished and not is_repeat:
        yield _still(dialogue._player.typist.box_as_read, bubbles, prompt, dialogue)


def _still(box: Box, bubbles: list[Bubble], prompt: Prompt | None, dialogue: Dialogue) -> View:
    shown = box._replace(look=box.look._replace(hidden=box.is_empty and box.look.hidden))
    selected, entry = (prompt.first_enabled, prompt.entry) if prompt else (0, "")
    return View(shown, bubbles, prompt, selected, entry=entry, seed=dialogue.seed)
