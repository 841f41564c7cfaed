"""Where a build goes. A record beside the files says which of them a build may replace."""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from settext.markup.errors import FileError
from settext.markup.files import read_bytes, read_text, real_path, write_together
from settext.markup.source import Place

RECORD = ".settext-build"
_VERSION = 1


class Outcome(NamedTuple):
    written: list[Path]
    removed: list[Path]
    """Those of an earlier build that this one does not make."""
    abandoned: list[Path]
    """The same, but edited since, and so left where they are."""


class Destination:
    def __init__(self, path: Path, *, is_folder: bool, protected: Collection[Path]) -> None:
        """Nothing is written at or under the `protected` paths, by whatever link."""
        self.path = path
        self._folder = path if is_folder else path.parent
        self._record = self._folder / (RECORD if is_folder else f".{path.name}{RECORD}")
        self._protected = {real_path(each): each for each in protected}
        self._require_unprotected(path)
        if is_folder and os.path.lexists(path) and not os.path.isdir(path):
            raise FileError("it is a file, and a folder is built into a folder", Place(str(path)))
        self._digests = self._read_record()

    def _require_unprotected(self, path: Path) -> None:
        real = real_path(path)
        for each in (real, *real.parents):
            if each in self._protected:
                cause = f"a build never writes into {self._protected[each]}; give another -o"
                raise FileError(cause, Place(str(path)))

    def _read_record(self) -> dict[Path, str]:
        if not os.path.lexists(self._record):
            return {}
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            record = json.loads(read_text(self._record))
            files = {PurePosixPath(name): digest for name, digest in record["files"].items()}
            found = {self._folder / name: digest for name, digest in files.items()}
            is_inside = all(".." not in it.parts and not Path(it).anchor for it in files)
            if record["version"] == _VERSION and is_inside:
                return found
        cause = "this record of a build is unreadable; delete it and the built files"
        raise FileError(cause, Place(str(self._record)))

    def replace_with(self, files: Mapping[Path, bytes]) -> Outcome:
        """Put these in the place of the last build's files: all of them, or after an error none."""
        found: dict[Path, str] = {}
        for path in (*files, *self._digests.keys() - files.keys()):
            self._require_unprotected(path)
            if os.path.lexists(path):
                found[path] = _digest(read_bytes(path)) if os.path.isfile(path) else ""
        own = {path for path, digest in found.items() if digest == self._digests.get(path)}
        own = {path for path in own if not path.is_symlink()}  # A build makes no links.
        digests = {path: _digest(data) for path, data in files.items()}
        written = [path for path in files if found.get(path) != digests[path]]
        if in_the_way := [path for path in written if path in found and path not in own]:
            raise self._refusal(in_the_way)

        stale = sorted(found.keys() - files.keys())
        removed = [path for path in stale if path in own]
        # Somebody else's file stays theirs, even if it is what the build would write.
        claimed = {
            path.relative_to(self._folder).as_posix(): digest
            for path, digest in digests.items()
            if path in self._digests or path not in found
        }
        record = json.dumps({"version": _VERSION, "files": claimed}, indent=1, sort_keys=True)
        changes: dict[Path, bytes | None] = dict.fromkeys(removed)
        changes |= {path: files[path] for path in written}
        if claimed or os.path.lexists(self._record):
            changes[self._record] = f"{record}\n".encode() if claimed else None
        write_together(changes, makes_folders=True)
        return Outcome(written, removed, [path for path in stale if path not in own])

    def _refusal(self, paths: list[Path]) -> FileError:
        if paths[0] in self._digests:
            cause = "it was edited after the build; put the edit in the catalogue, and delete it"
        else:
            cause = "it was not written by a build; move it away, or give another -o"
        more = f" ({len(paths) - 1} more in the way)" * (len(paths) > 1)
        return FileError(f"{cause}{more}. Nothing was written", Place(str(paths[0])))


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()
