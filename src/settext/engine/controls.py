"""What a player's keys mean, prompts included. Every face maps its own keys to these."""

from bisect import bisect_left
from contextlib import suppress

from settext.engine import answers
from settext.engine.beside import Prompt
from settext.engine.dialogue import Dialogue
from settext.engine.waits import PromptKind
from settext.fonts.segments import graphemes
from settext.markup.errors import UsageError

_ENTRY_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 -.'"


class Controls:
    """Keeps the cursor in a list of options, and what has been typed into an entry."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self._prompts_asked = -1
        self._selected = 0
        self._entry = ""

    def _current(self) -> Prompt | None:
        prompt = self.dialogue.prompt
        if prompt is not None and self.dialogue.prompts_asked != self._prompts_asked:
            self._prompts_asked, self._selected = self.dialogue.prompts_asked, prompt.first_enabled
            self._entry = "".join(graphemes(prompt.entry)[: prompt.max_length])
        return prompt

    @property
    def selected(self) -> int:
        self._current()
        return self._selected

    @property
    def entry(self) -> str:
        self._current()
        return self._entry

    @property
    def takes_entry(self) -> bool:
        prompt = self._current()
        return prompt is not None and not prompt.labels

    def accept(self) -> None:
        prompt = self._current()
        if prompt is None:
            self.dialogue.confirm()
        elif prompt.labels:
            self.dialogue.choose(self._selected)
        elif self._allows(prompt, self._entry):
            self.dialogue.enter(self._entry)

    def cancel(self) -> None:
        """Back out of a prompt; elsewhere, skip the typing."""
        if self._current():
            self.dialogue.cancel()
        else:
            self.dialogue.skip()

    def select(self, index: int) -> None:
        """Put the cursor on an option, unless that is not enabled."""
        prompt = self._current()
        if prompt and prompt.labels and index % len(prompt.labels) not in prompt.disabled:
            self._selected = index % len(prompt.labels)

    def move(self, down: int) -> None:
        """Move through the options or, for players with no keyboard, turn an entry like a dial."""
        prompt = self._current()
        if prompt is None:
            return
        if prompt.labels:
            stops = [index for index, is_enabled in enumerate(prompt.enabled) if is_enabled]
            self._selected = stops[(bisect_left(stops, self._selected) + down) % len(stops)]
        elif prompt.kind is PromptKind.NUMBER:
            self._entry = str((int(self._entry or 0) - down) % 10**prompt.max_length)
        else:
            position = _ENTRY_LETTERS.find(self._entry[-1]) + down if self._entry else 0
            self._entry = self._entry[:-1] + _ENTRY_LETTERS[position % len(_ENTRY_LETTERS)]

    def type(self, text: str) -> None:
        """Add to the entry what the prompt allows."""
        prompt = self._current()
        for letter in text:
            if prompt and letter.isprintable() and self._allows(prompt, self._entry + letter):
                self._entry += letter

    def erase(self) -> None:
        self._entry = "".join(graphemes(self.entry)[:-1])

    def _allows(self, prompt: Prompt, entry: str) -> bool:
        with suppress(UsageError):
            answers.entered(prompt, entry, self.dialogue.setup.rules.dialect)
            return not prompt.labels
        return False
