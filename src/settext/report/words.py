"""Text on its way into the page."""

from html import escape

from settext.markup.printable import printable

SENDER = "whoever sent you this report"


def text(words: object) -> str:
    return escape(printable(str(words)))


def sentence(message: str) -> str:
    """Give a message a capital and a full stop, unless it starts with a name such as a file's."""
    is_word = message.partition(" ")[0].isalpha()
    start = message[:1].upper() if is_word else message[:1]
    return start + message[1:] + "." * (not message.endswith((".", "?", "'")))
