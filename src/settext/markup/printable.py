"""Keeps users' text from acting on a terminal."""

_CONTROLS = {code: chr(0x2400 + code) for code in range(0x20) if code != ord("\n")}
_CONTROLS |= dict.fromkeys(range(0x7F, 0xA0), "\ufffd")


def printable(text: str) -> str:
    """Return text with each control character but the line feed as a one-cell picture."""
    return text.translate(_CONTROLS)
