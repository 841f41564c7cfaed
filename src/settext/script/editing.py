"""Gives the bytes of a script's file with other lines. Every other byte stays as it is."""

import os
from collections.abc import Mapping
from itertools import accumulate

from settext.core.errors import FileError
from settext.core.files import as_unicode, decode, encode_like, read_bytes
from settext.core.source import Key, Place, Source
from settext.script.formats import named_lines, split_lines, with_lines_replaced
from settext.script.script import Script
from settext.script.toml import spelt_like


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
        text = _with_strings(text, {script.source(key): new for key, new in changes.items()})
    else:
        lines = [changes.get(at, it.text) for at, it in enumerate(old)]
        text = with_lines_replaced(text, lines)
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


def _with_strings(text: str, changes: Mapping[Source, str]) -> str:
    margins = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    line_end = "\r\n" if "\r\n" in text else "\n"
    parts, position = [], 0
    for old in sorted(changes, key=lambda it: (it.line, it.column)):
        start = margins[old.line - 1] + old.column - 1
        parts += [text[position:start], spelt_like(old, changes[old], line_end)]
        position = start + len(old.quoted)
    return "".join([*parts, text[position:]])
