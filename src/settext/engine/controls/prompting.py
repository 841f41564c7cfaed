"""The part of the controls that works a prompt. Nothing here is timed or guarded."""

from typing import Any

from settext.engine.controls.choosing import Choosing
from settext.engine.controls.entry import writable
from settext.engine.dialogue import Dialogue


class Prompting:
    # `Any` stands for None, as in typeshed: who passes a dialogue need not check for one.
    dialogue: Dialogue | Any = None
    """The one that shows, or showed last. None before the first."""

    _choosing: Choosing | None = None
    _choosing_for: tuple[Dialogue, int] | None = None
    _found: tuple[int, Choosing | None] = -1, None
    """The current prompt's, as of a revision of the dialogue."""
    _composition = ""
    _has_just_composed = False

    def _current(self) -> Choosing | None:
        dialogue = self.dialogue
        if dialogue is None:
            return None
        if dialogue.revision != self._found[0]:
            self._found = dialogue.revision, self._find(dialogue)
        return self._found[1]

    def _find(self, dialogue: Dialogue) -> Choosing | None:
        if (prompt := dialogue.prompt) is None:
            self._look_away()
            return None
        if self._choosing_for != (dialogue, dialogue.prompts_asked):
            self._choosing_for, self._composition = (dialogue, dialogue.prompts_asked), ""
            self._choosing = Choosing(prompt, dialogue.setup.rules.dialect)
        return self._choosing

    def _look_away(self) -> None:
        """A prompt that comes back into view must be noticed anew."""
        if self._choosing:
            self._choosing.is_noticed = False

    @property
    def selected(self) -> int:
        """The option under the cursor."""
        choosing = self._current()
        return choosing.selected if choosing else 0

    @property
    def entry(self) -> str:
        """What has been typed into the prompt."""
        choosing = self._current()
        return choosing.entry.text if choosing and choosing.entry else ""

    @property
    def composition(self) -> str:
        """What an input method is still putting together, to show after `entry`."""
        return self._composition if self._current() else ""

    @property
    def has_noticed_prompt(self) -> bool:
        """Whether the player has moved this prompt's cursor, or typed into it."""
        choosing = self._current()
        return choosing is not None and choosing.is_noticed

    @property
    def _is_listening(self) -> bool:
        return True

    @property
    def takes_entry(self) -> bool:
        """Whether letter keys are for typing now."""
        choosing = self._current()
        return choosing is not None and choosing.entry is not None and self._is_listening

    def type(self, text: str) -> None:
        """Add to the entry what the prompt allows."""
        choosing = self._current()
        if choosing and choosing.entry and self._is_listening:
            self.compose("")
            before = choosing.entry.text
            choosing.entry.type(text)
            choosing.is_noticed |= choosing.entry.text != before

    def compose(self, text: str) -> None:
        """Show an input method's unfinished text. While there is any, the keys are its own."""
        if self.takes_entry:
            # The key that ends a composition may be reported after the end.
            self._has_just_composed |= bool(self._composition) and not text
            self._composition = writable(text)

    def point(self, index: int | None) -> None:
        """Say which option the mouse has moved onto, or None for none."""
        if self._is_listening and (choosing := self._current()):
            choosing.point(index)

    def select(self, index: int) -> None:
        """Put the cursor on an option, unless that is not enabled."""
        choosing, prompt = self._current(), self.dialogue and self.dialogue.prompt
        if choosing and prompt and prompt.labels:
            choosing.select(index % len(prompt.labels))

    def move(self, down: int, *, wraps: bool = True) -> None:
        """Move through the options, or turn an entry like a dial."""
        if choosing := self._current():
            choosing.move(down, wraps=wraps)

    def erase(self) -> None:
        if (choosing := self._current()) and choosing.entry:
            choosing.entry.erase()
            choosing.is_noticed = True

    def accept(self) -> None:
        """Confirm, or answer the prompt at once."""
        choosing, dialogue = self._current(), self.dialogue
        if dialogue is None:
            return
        if choosing is None:
            dialogue.confirm()
        elif choosing.entry is None:
            dialogue.choose(choosing.selected)
        elif choosing.entry.is_complete:
            dialogue.enter(choosing.entry.text)

    def cancel(self) -> None:
        """Back out of a prompt at once; elsewhere, skip the typing."""
        if self.dialogue and self.dialogue.prompt:
            self.dialogue.cancel()
        elif self.dialogue:
            self.dialogue.skip()
