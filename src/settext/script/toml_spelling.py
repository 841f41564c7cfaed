"""Spells an edited TOML string as its file did, so that a diff shows only the edit."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import accumulate, takewhile

from settext.markup.quoted import IRREGULAR
from settext.markup.source import Source

_OPENING = re.compile(r"""(?:\"{3}|'{3})(?:\r?\n)?|["']""")
_BASIC_LETTER = re.compile(f"{IRREGULAR.pattern}|.")
_LITERAL_LETTER = re.compile(r"\r?\n|.")
_WORD = re.compile("[A-Za-z]+|.", re.DOTALL)
_MOST_COMPARISONS = 1_000_000


class _Fold(str):
    """A backslash at a line's end, and the white space that it drops."""

    __slots__ = ()


def spelt_like(old: Source, value: str, line_end: str) -> str:
    """Keep the quotes, and the escapes and folds of what stays, if they can hold `value`."""
    import tomllib

    opening = next(_OPENING.finditer(old.quoted))[0]
    quotes = opening.rstrip()
    body, is_long = old.quoted[len(opening) : -len(quotes)], len(quotes) == 3
    if is_long and opening == quotes and value.startswith("\n"):
        opening += line_end  # TOML drops the first.

    def escaped(letter: str) -> str:
        if letter == "\n" and is_long:
            return line_end
        return json.dumps(letter, ensure_ascii=False)[1:-1].replace("\x7f", r"\u007f")

    def bare(letter: str) -> str:
        if letter == "\n":
            return line_end
        return letter if quotes[0] == "'" or letter == '"' else escaped(letter)

    pattern = _BASIC_LETTER if quotes[0] == '"' else _LITERAL_LETTER
    spelling = [_Fold(it[0]) if it.lastgroup else it[0] for it in pattern.finditer(body)]
    for spell in (bare, escaped):
        quoted = opening + _joined(_edited(spelling, old.text, value, spell)) + quotes
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(f"it = {quoted}") == {"it": value}:
                return quoted
    return opening.replace("'", '"') + "".join(map(escaped, value)) + '"' * len(quotes)


def _edited(spelling: list[str], old: str, new: str, spell: Callable[[str], str]) -> Iterator[str]:
    letters, folds = list[str](), {}
    for piece in spelling:
        if isinstance(piece, _Fold):
            folds[len(letters)] = piece
        else:
            letters.append(piece)
    yield folds.pop(0, "")
    for start, end, replacement in _changes(old, new):
        if replacement is None:
            for at in range(start, end):
                yield from (folds.get(at, ""), letters[at])
        else:
            yield folds.get(start, "") if start < end else ""
            yield from map(spell, replacement)
            yield next((folds[at] for at in range(start + 1, end) if at in folds), "")
    yield folds.get(len(letters), "")


def _changes(old: str, new: str) -> Iterator[tuple[int, int, str | None]]:
    """Cut `old` into ranges, each with the text that replaces it, or None if it stays."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    before, after = (_WORD.findall(it, head, len(it) - tail) for it in (old, new))
    yield 0, head, None
    if len(before) * len(after) > _MOST_COMPARISONS:
        before, after = ["".join(before)], ["".join(after)]
    starts = list(accumulate(map(len, before), initial=head))
    for change, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        yield starts[start], starts[end], None if change == "equal" else "".join(after[first:last])
    yield len(old) - tail, len(old), None


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _joined(pieces: Iterator[str]) -> str:
    """A fold would swallow white space after it, so it waits for the next word."""
    parts, fold = list[str](), ""
    for piece in pieces:
        if isinstance(piece, _Fold):
            fold = piece
        elif piece.strip(" \t\r\n"):
            parts += [fold, piece]
            fold = ""
        else:
            parts.append(piece)
    return "".join([*parts, fold])
