"""Numbers and lists in sentences."""

from collections.abc import Sequence

_NAMES_SHOWN = 5
_WORDS = "no one two three four five six seven eight nine ten eleven twelve"


def count(number: int, noun: str) -> str:
    return f"{number} {_plural(number, noun)}"


def spelt(number: int, noun: str) -> str:
    """Return "three letters", but "40 letters"."""
    words = _WORDS.split()
    return f"{words[number] if number < len(words) else number} {_plural(number, noun)}"


def first_few(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)


def _plural(number: int, noun: str) -> str:
    return noun if number == 1 else f"{noun}s"
