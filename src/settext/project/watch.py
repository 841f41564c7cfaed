"""Notices that the disk has changed under a `Project`, or under anything else that read from it.

Every reader of files calls `note_read`. A `Watch` that listens keeps the stamp of each such path,
and compares those with the disk when it is asked. It needs no thread and no help from the system.
"""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from settext.core import limits
from settext.core.files import Stamp, note_read, read_listener, stamp_of
from settext.fonts.loading import forget_fonts
from settext.script.recognition import LINE_FILE_ENDINGS, is_backup
from settext.translation.files import FORMATS

_SCRATCH = re.compile(r"^(\.|~\$)|([~#]|\.(tmp|part|sw.|bak)|___jb_\w+)$", re.IGNORECASE)
_RENAME_SECONDS = 0.05
_NOT_FONTS = (*LINE_FILE_ENDINGS, ".toml", ".yarn", *FORMATS)


class Watch:
    def __init__(self) -> None:
        self._seen: dict[str, tuple[Stamp | None, object]] = {}
        """Each path's stamp, and the content of folders and recent files."""

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Watch whatever is read or listed in this block. A watch around it hears of all too."""
        token = read_listener.set(self._add)
        try:
            yield
        finally:
            read_listener.reset(token)
            for path in self._seen if read_listener.get() else ():
                note_read(path)

    def _add(self, path: str) -> None:
        if path not in self._seen:
            stamp = stamp_of(path)
            is_needed = stamp and (stamp.is_folder or stamp.is_recent)
            self._seen[path] = stamp, _content(path) if is_needed else None

    def has_changed(self) -> bool:
        """Say whether anything that was read has changed since, or since the last call.

        If a file is gone, wait a moment: an editor may be about to put the new one there.
        """
        changed = self._changes()
        if not all(map(os.path.exists, changed)):
            time.sleep(_RENAME_SECONDS)
            changed += self._changes()
        if any(Path(path).suffix.lower() not in _NOT_FONTS for path in changed):
            forget_fonts()
        return bool(changed)

    def _changes(self) -> list[str]:
        changed = []
        for path, (old, content) in self._seen.items():
            new = stamp_of(path)
            is_same = (new and new.version) == (old and old.version)
            if is_same and not (old and old.is_recent):
                continue
            self._seen[path] = _, now = new, _content(path)
            # An editor's scratch file changes a folder's stamp, and nothing that we listed.
            stays_folder = new and old and new.is_folder and old.is_folder
            if now != content or not (is_same or stays_folder):
                changed.append(path)
        return changed


def _content(path: str) -> object:
    try:
        if os.path.isdir(path):
            names = frozenset(name for name in os.listdir(path) if not _SCRATCH.search(name))
            return os.stat(path).st_ino, os.stat(path).st_mode, names
        if os.path.isfile(path) and os.path.getsize(path) <= limits.FILE_BYTES:
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        pass  # Whoever reads it says why.
    return None


Identity = tuple[int, ...]
"""What a file keeps when it is renamed. An inode alone is soon given to another file."""


def identity_of(path: str | Path) -> Identity:
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns


def new_name(path: Path, identity: Identity) -> Path | None:
    """Return what a file is called now, if it was renamed within its folder."""
    with suppress(OSError), os.scandir(path.parent) as entries:
        for entry in entries:
            if (entry.inode(),) == identity[:1] and not _SCRATCH.search(entry.name):
                found = Path(entry.path)
                if identity_of(found) == identity and not is_backup(found):
                    return found
    return None
