"""Bytes to text, for every file that a user gives us, and the one way that files are written."""

import codecs
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

from settext.core import limits
from settext.core.errors import FileError, UsageError
from settext.core.source import Place

AnyPath = TypeVar("AnyPath", bound=str | os.PathLike[str])


def bundle_folder() -> str | None:
    """Return the folder that holds a frozen game's files; None for a game that is not frozen."""
    return getattr(sys, "_MEIPASS", None)


def located(path: AnyPath) -> AnyPath | str:
    """Return the frozen game's own copy of a relative path that leads to nothing from here."""
    folder = bundle_folder()
    if folder is None or os.path.exists(path):
        return path
    shipped = os.path.join(folder, path)
    return shipped if os.path.exists(shipped) else path


def how_to_get(extra: str, module: str) -> str:
    """Say how to get one of our extras. Whoever runs a frozen game has no pip."""
    if bundle_folder():
        return f"the game was frozen without it; its maker can add --hidden-import {module}"
    return f'in settext\'s folder, run: pip install ".[{extra}]"'


def how_to_ship(path: str) -> str:
    """Return what to add to the message about a file that is not there."""
    folder = bundle_folder()
    if folder is None:
        return ""
    name = os.path.normpath(path).removeprefix(os.path.join(folder, ""))
    if os.path.isabs(name):
        return ""
    option = f'--add-data "{name}:{os.path.dirname(name) or "."}"'
    return f"; the game was frozen without it, and its maker can add {option}"


_Result = TypeVar("_Result")
# A file system's clock moves in ticks of some milliseconds, but FAT's in two whole seconds.
_TICK_NS, _FAT_TICK_NS = 5 * 10**7, 3 * 10**9
_GLIMPSE_BYTES = 1 << 20
_ADVICE = "save it as UTF-8, or name its encoding with --encoding (such as {})"
_SAVE_AS = 'open it in your editor, choose "Save as", and pick the encoding {}'

read_listener: ContextVar[Callable[[str], None] | None] = ContextVar("read_listener", default=None)
"""Whoever must know when what was read goes stale sets this."""


def note_read(path: str | os.PathLike[str]) -> None:
    """Say that a file is about to be read or looked for, or a folder listed."""
    if listener := read_listener.get():
        listener(os.fspath(path))


class Stamp(NamedTuple):
    """What `stat` tells of the version of a file, or of a folder's list of names."""

    version: tuple[int, ...]
    is_folder: bool
    is_recent: bool
    """Changed so lately that a further change might leave the same version."""


def stamp_of(path: str | os.PathLike[str]) -> Stamp | None:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    times, now = (found.st_mtime_ns, found.st_ctime_ns), time.time_ns()
    is_recent = any(abs(now - it) < (_TICK_NS if it % 10**9 else _FAT_TICK_NS) for it in times)
    version = found.st_dev, found.st_ino, found.st_mode, found.st_size, *times
    return Stamp(version, stat.S_ISDIR(found.st_mode), is_recent)


def until_changed(read: Callable[..., _Result], notes: bool = True) -> Callable[..., _Result]:
    """Keep what a function makes of a file or folder, its first argument, until that changes."""
    kept = lru_cache(maxsize=32)(lambda stamp, *arguments: read(*arguments))

    @wraps(read)
    def current(path: Path, *others: object) -> _Result:
        if notes:
            note_read(path)
        stamp = stamp_of(path)
        is_sure = stamp and not stamp.is_recent and (stamp.is_folder or os.path.isfile(path))
        return kept(stamp, path, *others) if is_sure else read(path, *others)

    return current


@contextmanager
def file_errors(path: str | os.PathLike[str], doing: str = "read it") -> Iterator[None]:
    """Turn what the system says against a path into an error that names it."""
    place = Place(os.fspath(path))
    if "\0" in place.path:
        raise FileError(f"cannot {doing}: its name has a NUL character", place)
    try:
        yield
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError) and doing.startswith("read")
        advice = how_to_ship(place.path) if is_missing else ""
        raise FileError(f"cannot {doing}: {error.strerror or error}{advice}", place) from None


def real_path(path: str | os.PathLike[str]) -> Path:
    """Follow a path's links. Unlike `Path.resolve`, leave a loop for the reader to report."""
    with file_errors(path):
        return Path(os.path.realpath(path))


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    return decode(read_bytes(path), os.fspath(path), encoding)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    note_read(path)
    with file_errors(path), open(path, "rb") as file:
        return read_stream(file, os.fspath(path))


def glimpse(path: str | os.PathLike[str]) -> str | None:
    """Return the ASCII of a file's start, in whatever encoding. None if it is no text file."""
    note_read(path)
    with file_errors(path):
        if not stat.S_ISREG(os.stat(path).st_mode):
            return None
        with open(path, "rb") as file:
            data = file.read(_GLIMPSE_BYTES)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Half of "ż" is a bar.
        data = data.decode("utf-16", "ignore").encode()
    # UTF-16 and UTF-32 pad ASCII with NULs, but only binary files have runs of them.
    return None if bytes(6) in data else data.replace(b"\0", b"").decode("ascii", "ignore")


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file's bytes all at once, so that a failure leaves the old ones."""
    write_together({Path(path): data})


def write_together(changes: Mapping[Path, bytes | None], *, makes_folders: bool = False) -> None:
    """Replace each file all at once, or for None remove it. A failure leaves all as they were."""
    import shutil

    with ExitStack() as undo, ExitStack() as tidy:
        ready = []
        for path, data in changes.items():
            with file_errors(path, "write it"):
                target = _replaceable(path)
                for folder in reversed(target.parents) if makes_folders else ():
                    if not os.path.lexists(folder):
                        undo.callback(_if_there, os.rmdir, folder)
                        folder.mkdir()
                draft, spare = _beside(target, tidy), None
                if data is not None:
                    with open(draft, "xb") as file:
                        file.write(data)
                        file.flush()
                        os.fsync(file.fileno())
                    if target.exists():
                        shutil.copymode(target, draft)
                if len(changes) > 1 and target.exists():
                    spare = shutil.copy2(target, _beside(target, tidy))
                ready.append((path, target, None if data is None else draft, spare))
        with ExitStack() as restore:
            for path, target, new, spare in ready:
                # The way back comes first, since Ctrl+C may strike right after the change.
                if spare:
                    restore.callback(os.replace, spare, target)
                elif len(changes) > 1:
                    restore.callback(_if_there, os.remove, target)
                with file_errors(path, "write it"):
                    os.replace(new, target) if new else os.remove(target)
            restore.pop_all()
        undo.pop_all()


def _replaceable(path: Path) -> Path:
    # Replacing asks only the folder, so it would also do away with a device or a locked file.
    target = Path(os.path.realpath(path))
    if os.path.lexists(target) and not os.path.isfile(target):
        raise OSError("it is no ordinary file")
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    return target


def _beside(target: Path, tidy: ExitStack) -> str:
    """Return a name for a file that lasts no longer than `tidy`."""
    name = f"{target}.{os.urandom(4).hex()}.part"
    for _ in range(2):  # Ctrl+C may cut one short.
        tidy.callback(_if_there, os.remove, name)
    return name


def _if_there(remove: Callable[[str], None], path: str | Path) -> None:
    if os.path.exists(path):
        remove(os.fspath(path))


def read_stream(file: BinaryIO, path: str) -> bytes:
    with file_errors(path):
        data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise FileError(f"it is over the limit of {limits.FILE_BYTES >> 20} MB", Place(path))
    return data


def encode_like(original: bytes, text: str, path: str, encoding: str | None = None) -> bytes:
    """Encode `text` as `original` is encoded, mark and all."""
    old_text, codec = _decoded(original, encoding)
    body = codec.encode(old_text)[0]
    if not original.endswith(body) or len(original) - len(body) > len(codecs.BOM_UTF8):
        cause = f"{codec.name} would not keep its other bytes as they are; save it as UTF-8 first"
        raise FileError(cause, Place(path))
    try:
        return original[: len(original) - len(body)] + codec.encode(text)[0]
    except UnicodeEncodeError as error:
        cause = f"its encoding, {encoding or codec.name}, has no {text[error.start]!r}"
        place = Place(path, text.count("\n", 0, error.start) + 1)
        raise FileError(f"{cause}; use another letter, or save it as UTF-8 first", place) from None


def as_unicode(data: bytes, path: str, encoding: str | None) -> bytes:
    """Return a file so that it reads the same whatever encoding its reader assumes."""
    has_bom = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if has_bom or codecs.lookup(encoding or "utf-8").name.startswith("utf-8"):
        return data
    return decode(data, path, encoding).encode("utf-8-sig")


def _decoded(data: bytes, encoding: str | None) -> tuple[str, codecs.CodecInfo]:
    import webencodings

    name = encoding or "utf-8"
    try:
        "a".encode(name)  # Refuses codecs that are not for text, too.
    except (LookupError, ValueError):
        raise UsageError(f"'{name}' is no known encoding; try cp1252 or cp932") from None
    given = webencodings.Encoding(name, codecs.lookup(name))
    text, found = webencodings.decode(data, given, errors="strict")
    return text, found.codec_info


def decode(data: bytes, path: str, encoding: str | None = None) -> str:
    """Decode by the byte order mark, else by `encoding`, else as UTF-8. Never guess."""
    try:
        text = _decoded(data, encoding)[0]
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        place = Place(path, before.count("\n") + 1, len(before) - before.rfind("\n"))
        cause = (
            f"byte 0x{error.object[error.start]:02X} is not {encoding or error.encoding.upper()}"
        )
        wanted = encoding or "UTF-8"
        plain = f"it has a letter that is not saved as {wanted}; {_SAVE_AS.format(wanted)}"
        cause += f"; {_ADVICE.format('cp1252 or cp932')}"
        raise FileError(cause, place, plain=plain) from None
    except UnicodeError as error:
        raise FileError(f"it is not {encoding}: {error}", Place(path)) from None
    if "\0" in text:
        cause = "it has NUL characters, so it is binary, UTF-32, or UTF-16 without a mark"
        plain = f"it is damaged, or not saved as text; {_SAVE_AS.format('UTF-8')}"
        raise FileError(f"{cause}; {_ADVICE.format('utf-16le')}", Place(path), plain=plain)
    return text


def holds_packages(folder: Path) -> bool:
    installed = ("node_modules", "site-packages", "__pycache__")
    return folder.name in installed or os.path.exists(folder / "pyvenv.cfg")
