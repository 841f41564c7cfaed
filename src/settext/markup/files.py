"""Bytes to text, for every file that a user gives us."""

import os
from typing import BinaryIO

from settext.markup import limits
from settext.markup.errors import FileError, UsageError
from settext.markup.source import Place

_ADVICE = "save it as UTF-8, or name its encoding with --encoding (such as {})"


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    return decode(read_bytes(path), os.fspath(path), encoding)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            return read_stream(file, os.fspath(path))
    except OSError as error:
        raise FileError(f"cannot read it: {error.strerror}", Place(os.fspath(path))) from None


def read_stream(file: BinaryIO, path: str) -> bytes:
    data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise FileError(f"it is over the limit of {limits.FILE_BYTES >> 20} MB", Place(path))
    return data


def decode(data: bytes, path: str, encoding: str | None = None) -> str:
    """Decode by the byte order mark, else by `encoding`, else as UTF-8. Never guess."""
    import webencodings

    try:
        text: str = webencodings.decode(data, encoding or "utf-8", errors="strict")[0]
    except LookupError:
        raise UsageError(f"'{encoding}' is no known encoding; try cp1252 or shift_jis") from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(
            error.encoding.replace("charmap", "latin-1"), "replace"
        )
        place = Place(path, before.count("\n") + 1, len(before) - before.rfind("\n"))
        cause = (
            f"byte 0x{error.object[error.start]:02X} is not {encoding or error.encoding.upper()}"
        )
        raise FileError(f"{cause}; {_ADVICE.format('cp1252 or shift_jis')}", place) from None
    if "\0" in text:
        cause = "it has NUL characters, so it is binary, UTF-32, or UTF-16 without a mark"
        raise FileError(f"{cause}; {_ADVICE.format('utf-16le')}", Place(path))
    return text
