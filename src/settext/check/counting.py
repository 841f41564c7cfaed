"""Numbers in sentences."""

_WORDS = "no one two three four five six seven eight nine ten eleven twelve"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def spelt(number: int, noun: str) -> str:
    """Return "three letters", but "40 letters"."""
    words = _WORDS.split()
    return (
        f"{words[number]} {noun}{'s' * (number != 1)}"
        if number < len(words)
        else count(number, noun)
    )
