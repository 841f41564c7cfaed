"""The number or name that a player is putting together."""

import unicodedata

from settext.commands.values import Dialect
from settext.engine import answers
from settext.engine.beside import Prompt
from settext.engine.waits import PromptKind
from settext.fonts.segments import graphemes
from settext.layout.passage import SPRITE_LETTER
from settext.markup.errors import UsageError

_DIAL = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 -.'"
_JOINERS = "\u200c\u200d\u180e"


class Entry:
    def __init__(self, prompt: Prompt, dialect: Dialect) -> None:
        self._prompt, self._dialect = prompt, dialect
        self.text = "".join(graphemes(prompt.entry)[: prompt.max_length])

    @property
    def is_complete(self) -> bool:
        return self._allows(self.text)

    def type(self, text: str) -> None:
        """Add what the prompt allows."""
        for letter in writable(text):
            if self._prompt.kind is PromptKind.NUMBER and letter.isdecimal():
                letter = str(int(letter))  # Japanese and Arabic keyboards have their own digits.
            if self._allows(self.text + letter):
                self.text += letter

    def erase(self) -> None:
        self.text = "".join(graphemes(self.text)[:-1])

    def turn(self, down: int) -> None:
        """Turn the number or the last letter like a dial, for players with no keyboard."""
        if self._prompt.kind is PromptKind.NUMBER:
            self.text = str((int(self.text or 0) - down) % 10**self._prompt.max_length)
        else:
            position = _DIAL.find(self.text[-1]) + down if self.text else 0
            self.text = self.text[:-1] + _DIAL[position % len(_DIAL)]

    def _allows(self, text: str) -> bool:
        try:
            answers.entered(self._prompt, text, self._dialect)
        except UsageError:
            return False
        return True


def writable(text: str) -> str:
    """Drop what steers a layout. Spaces of any width, marks and joiners are spelling."""
    return "".join(filter(_is_writable, text))


def _is_writable(letter: str) -> bool:
    category = unicodedata.category(letter)
    if category == "Cf":
        return letter in _JOINERS or "\U000e0020" <= letter <= "\U000e007f"  # Tags spell flags.
    return category not in ("Cc", "Cs", "Zl", "Zp") and letter != SPRITE_LETTER
