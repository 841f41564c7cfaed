"""Numbers as the game reads and writes them: ASCII digits, with spaces allowed around."""

import re

_INTEGER = re.compile(r"\s*[+-]?\d{1,30}\s*", re.ASCII)
_DECIMAL = re.compile(r"\s*[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?\s*", re.ASCII)
_LARGEST_DECIMAL = 3.4e38


def read_integer(text: str) -> int | None:
    return int(text) if _INTEGER.fullmatch(text) else None


def read_decimal(text: str) -> float | None:
    if _DECIMAL.fullmatch(text) and abs(number := float(text)) <= _LARGEST_DECIMAL:
        return number
    return None


def write_decimal(number: float) -> str:
    return f"{number:.7g}"
