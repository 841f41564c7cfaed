"""Gives the bytes of a script's file with other lines. Every other byte stays as it is."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import accumulate, takewhile

from settext.core.errors import FileError
from settext.core.files import as_unicode, decode, encode_like, read_bytes
from settext.core.source import IRREGULAR, Key, Place, Source, split_lines
from settext.script.script import Script
from settext.script.toml import named_lines

_ID_END = re.compile(r"\r*\n|\r\Z")
"""The game splits a line file at line feeds alone."""


def changed_lines(script: Script, edited: Script) -> dict[Key, str]:
    texts = ((line_id, edited.source(line_id).text) for line_id in script)
    return {line_id: text for line_id, text in texts if text != script.source(line_id).text}


def file_with(script: Script, changes: Mapping[Key, str], *, in_unicode: bool = False) -> bytes:
    """Return the script's file with these lines. `in_unicode` gives up a legacy encoding."""
    path = script.path
    if not os.path.isfile(path):  # A second read of a pipe could wait for ever.
        raise FileError("cannot write it: it is no ordinary file", Place(path))
    data = read_bytes(path)
    data = as_unicode(data, path, script.encoding) if in_unicode else data
    text = decode(data, path, script.encoding)
    old = [script.source(line_id) for line_id in script]
    if script.is_toml:
        is_same = list(named_lines(text, path).values()) == old
    else:
        is_same = split_lines(text) == [line.text for line in old]
    if not is_same:
        raise FileError("it changed after it was read; run this again", Place(path))
    if not changes:
        return data
    if script.is_toml:
        text = with_strings(text, {script.source(key): new for key, new in changes.items()})
    else:
        lines = [changes.get(at, it.text) for at, it in enumerate(old)]
        ends = [*_ID_END.findall(text), ""]
        text = "".join(line + end for line, end in zip(lines, ends, strict=False))
        if split_lines(text) != lines:
            cause = "this would change the number of its lines, and so their ids"
            raise FileError(f"{cause}; an emptied line needs a line end of its own", Place(path))
    return encoded_exactly(data, text, path, script.encoding)


def encoded_exactly(original: bytes, text: str, path: str, encoding: str | None) -> bytes:
    """Encode a file's new text as it was encoded, if it then reads back the same."""
    data = encode_like(original, text, path, encoding)
    # cp932 writes a yen sign as a backslash, and a first U+FEFF is taken for a byte order mark.
    if (read := decode(data, path, encoding)) != text:
        at = next((at for at, it in enumerate(text) if read[at : at + 1] != it), len(text))
        cause = f"{text[at : at + 1]!r} would read back as something else; use another letter"
        raise FileError(cause, Place(path, text.count("\n", 0, at) + 1))
    return data


def with_strings(text: str, changes: Mapping[Source, str]) -> str:
    margins = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    line_end = "\r\n" if "\r\n" in text else "\n"
    parts, position = [], 0
    for old in sorted(changes, key=lambda it: (it.line, it.column)):
        start = margins[old.line - 1] + old.column - 1
        parts += [text[position:start], spelt_like(old, changes[old], line_end)]
        position = start + len(old.quoted)
    return "".join([*parts, text[position:]])


# Spelling an edited TOML string as the file did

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
