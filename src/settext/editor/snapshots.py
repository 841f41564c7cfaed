"""The editor's current snapshot of the disk, or the reason why there is none.

Whatever is read while a request is answered is watched. The next request compares those paths with
the disk, and opens a new workspace if one has changed.
"""

import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from settext.core import limits
from settext.core.errors import SetTextError
from settext.core.files import Stamp, file_errors, read_listener, stamp_of
from settext.editor.editable import Editable
from settext.editor.workspace import Workspace
from settext.fonts.loading import forget_fonts
from settext.script.recognition import LINE_FILE_ENDINGS, is_backup
from settext.translation.files import FORMATS

_SCRATCH = re.compile(r"^[.#~]|(~|\.(tmp|part|sw.|bak)|___jb_\w+)$", re.IGNORECASE)


class Watch:
    """Says which of the files and folders that were read have changed."""

    def __init__(self) -> None:
        self.seen: dict[str, tuple[Stamp | None, object]] = {}
        """Each path's stamp, and the content of folders and recent files."""

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Watch whatever is read or listed in this block."""
        token = read_listener.set(self._add)
        try:
            yield
        finally:
            read_listener.reset(token)

    def _add(self, path: str) -> None:
        if path not in self.seen:
            stamp = stamp_of(path)
            is_needed = stamp and (stamp.is_folder or stamp.is_recent)
            self.seen[path] = stamp, _content(path) if is_needed else None

    def changes(self) -> list[str]:
        """Return the paths that have changed since they were read, or since the last call."""
        changed = []
        for path, (old, content) in self.seen.items():
            new = stamp_of(path)
            is_same = (new and new.version) == (old and old.version)
            if is_same and not (old and old.is_recent):
                continue
            self.seen[path] = _, now = new, _content(path)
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


_RENAME_SECONDS = 0.05
_NOT_FONTS = (*LINE_FILE_ENDINGS, ".toml", ".yarn", *FORMATS)

Identity = tuple[int, ...]
"""What a file keeps when it is renamed. An inode alone is soon given to another file."""


def identity_of(path: str | Path) -> Identity:
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns


class OpenFile(NamedTuple):
    language: str
    name: str


class Snapshots:
    def __init__(self, open_workspace: Callable[[], Workspace]) -> None:
        self._open, self.watch = open_workspace, Watch()
        forget_fonts()  # Only a font that is read from now on is watched.
        with self.watch.listening():
            self.last = open_workspace()
            """The last that could be opened."""
        self.opened = self.last.path
        self.fault: SetTextError | None = None
        """Why the files cannot be opened now."""
        self.number = 0
        self.files: dict[str, list[OpenFile]] = {}
        """By real path. A script beside the language folders is a file of each language."""
        self._identity: Identity = ()
        self._index()

    def refresh(self) -> None:
        """Take a new snapshot if the disk has changed. Call it while the watch listens."""
        if not (changed := self.watch.changes()):
            return
        if not all(map(os.path.exists, changed)):
            time.sleep(_RENAME_SECONDS)  # An editor may be about to put the new file there.
            changed += self.watch.changes()
        if any(Path(path).suffix.lower() not in _NOT_FONTS for path in changed):
            forget_fonts()
        self.retake()

    def retake(self) -> None:
        self.number += 1
        self.files = {}
        try:
            with file_errors(self.opened or ""):  # A file may vanish while it is being opened.
                renamed = self._new_name()
                self.last, self.fault = self.last.at(renamed) if renamed else self._open(), None
        except SetTextError as error:
            self.fault = error
        else:
            self._index()

    def editable(self, path: str) -> Editable:
        language, name = self.files[path][0]
        return self.last.editable(name, language)

    def _index(self) -> None:
        for language, paths in self.last.paths.items():
            for name, path in paths.items():
                self.files.setdefault(path, []).append(OpenFile(language, name))
        self._identity = identity_of(self.last.path or "") or self._identity

    def _new_name(self) -> Path | None:
        """Return what a file that was opened alone is called now, if it has been renamed."""
        path = self.last.path
        if not path or self.last.is_folder or os.path.exists(self.opened or ""):
            return None
        if os.path.exists(path):
            return path
        with suppress(OSError), os.scandir(path.parent) as entries:
            for entry in entries:
                if (entry.inode(),) == self._identity[:1] and not _SCRATCH.search(entry.name):
                    found = Path(entry.path)
                    if identity_of(found) == self._identity and not is_backup(found):
                        return found
        return None
