"""Bytes to text, for every file that a user gives us."""

import codecs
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


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file's bytes all at once, so that a failure leaves the old ones."""
    import shutil

    target = os.path.realpath(path)
    draft = f"{target}.{os.urandom(4).hex()}.part"
    try:
        try:
            with open(draft, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if os.path.exists(target):
                shutil.copymode(target, draft)
            os.replace(draft, target)
        finally:
            if os.path.exists(draft):
                os.remove(draft)
    except OSError as error:
        raise FileError(f"cannot write it: {error.strerror}", Place(os.fspath(path))) from None


def read_stream(file: BinaryIO, path: str) -> bytes:
    data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise FileError(f"it is over the limit of {limits.FILE_BYTES >> 20} MB", Place(path))
    return data


def encode_like(original: bytes, text: str, path: str, encoding: str | None = None) -> bytes:
    """Encode `text` as `original` is encoded, mark and all."""
    import webencodings

    old_text, found = webencodings.decode(original, encoding or "utf-8", errors="strict")
    body = found.codec_info.encode(old_text)[0]
    if not original.endswith(body) or len(original) - len(body) > len(codecs.BOM_UTF8):
        cause = f"{found.name} would not keep its other bytes as they are; save it as UTF-8 first"
        raise FileError(cause, Place(path))
    return original[: len(original) - len(body)] + bytes(found.codec_info.encode(text)[0])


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
