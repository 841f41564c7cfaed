"""Tells by `stat` whether anything that was read has changed since."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from settext.markup import limits
from settext.markup.files import read_listener

# FAT keeps times to two seconds.
_LONGEST_TICK_NS = 3 * 10**9
_SCRATCH = re.compile(r"^[.#~]|(~|\.(tmp|part|sw.|bak)|___jb_\w+)$", re.IGNORECASE)


class _Seen(NamedTuple):
    stamp: tuple[int, ...] | None
    """None if nothing is there."""
    is_folder: bool = False
    is_recent: bool = False
    """Changed so lately that a further change might leave the same stamp."""
    content: object = None
    """Of folders and recent files."""


class Watch:
    def __init__(self) -> None:
        self._seen: dict[str, _Seen] = {}

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Watch whatever is read or listed in this block."""
        token = read_listener.set(self._add)
        try:
            yield
        finally:
            read_listener.reset(token)

    @property
    def paths(self) -> list[str]:
        return list(self._seen)

    def _add(self, path: str) -> None:
        if path not in self._seen:
            seen = _stat(path)
            is_needed = seen.is_folder or seen.is_recent
            self._seen[path] = seen._replace(content=_content(path)) if is_needed else seen

    def changes(self) -> list[str]:
        """Return the paths that have changed since they were read, or since the last call."""
        changed = []
        for path, old in self._seen.items():
            new = _stat(path)
            if new.stamp == old.stamp and not old.is_recent:
                continue
            self._seen[path] = new = new._replace(content=_content(path))
            # An editor's scratch file changes a folder's stamp, and nothing that we listed.
            is_restamped = new.stamp != old.stamp and not (new.is_folder and old.is_folder)
            if is_restamped or new.content != old.content:
                changed.append(path)
        return changed


def is_scratch(name: str) -> bool:
    return bool(_SCRATCH.search(name))


def _stat(path: str) -> _Seen:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return _Seen(None)
    stamp = found.st_ino, found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    now = time.time_ns()
    is_recent = min(abs(now - found.st_mtime_ns), abs(now - found.st_ctime_ns)) < _LONGEST_TICK_NS
    return _Seen(stamp, stat.S_ISDIR(found.st_mode), is_recent)


def _content(path: str) -> object:
    try:
        if os.path.isdir(path):
            names = frozenset(name for name in os.listdir(path) if not is_scratch(name))
            return os.stat(path).st_ino, os.stat(path).st_mode, names
        if os.path.isfile(path) and os.path.getsize(path) <= limits.FILE_BYTES:
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        pass  # Whoever reads it says why.
    return None
