"""Where a build goes. A record beside the files says which of them a build may replace."""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from settext.core.errors import FileError
from settext.core.files import read_bytes, read_text, real_path, write_together
from settext.core.source import Place

RECORD = ".settext-build"
_VERSION = 1
_Digests = dict[Path, list[str]]


class Replacement(NamedTuple):
    written: list[Path]
    removed: list[Path]
    """Those of an earlier build that this one does not make."""
    abandoned: list[Path]
    """The same, but edited since, and so left where they are."""


class Destination:
    def __init__(self, path: Path, source: Path, *, protected: Collection[Path]) -> None:
        """Nothing is written at or under the `protected` paths, by whatever link."""
        self.path, self._source, is_folder = path, real_path(source), os.path.isdir(source)
        self._record = path / RECORD if is_folder else _record_beside(path)
        self._protected = {real_path(each): each for each in protected}
        self._require_unprotected(path)
        if is_folder and os.path.lexists(path) and not os.path.isdir(path):
            raise FileError("it is a file, and a folder is built into a folder", Place(str(path)))

    def _require_unprotected(self, path: Path) -> None:
        real = real_path(path)
        for each in (real, *real.parents):
            if each in self._protected:
                cause = f"a build never writes into {self._protected[each]}; give another -o"
                raise FileError(cause, Place(str(path)))

    def _is_of_other_part(self, path: Path) -> bool:
        """Say whether a recorded file was built from a folder around the source."""
        name = path.relative_to(self._record.parent)
        return any(os.path.isfile(each / name) for each in self._source.parents)

    def replace_with(self, files: Mapping[Path, bytes], part: Collection[Path]) -> Replacement:
        """Put these in the place of the last build's files: all of them, or after an error none.

        `part` has the place of each of the source's files, whether or not it is built this time.
        """
        # A build of a larger or a smaller part has its record elsewhere.
        places = {self._record, *map(_record_beside, part)}
        places |= {folder / RECORD for path in part for folder in path.parents}
        records = {place: _read_record(place) for place in places}
        known = {
            (path, it) for record in records.values() for path in record for it in record[path]
        }
        recorded = {path for path, _ in known}
        gone = (it for it in records[self._record].keys() - part if not self._is_of_other_part(it))
        paths = [*files, *recorded.intersection(part) - files.keys(), *gone]
        found: dict[Path, str] = {}
        for path in paths:
            self._require_unprotected(path)
            if os.path.lexists(path):
                found[path] = _digest(read_bytes(path)) if os.path.isfile(path) else ""
        own = {path for path, _ in known & found.items() if not path.is_symlink()}  # We make none.
        digests = {path: _digest(data) for path, data in files.items()}
        written = [path for path in files if found.get(path) != digests[path]]
        if in_the_way := [path for path in written if path in found and path not in own]:
            raise _refusal(in_the_way, recorded)

        stale = sorted(found.keys() - files.keys())
        removed = [path for path in stale if path in own]
        # Somebody else's file stays theirs, even if it is what the build would write.
        claimed = {it: [digests[it]] for it in files if it in recorded or it not in found}
        old = {path: [found[path]] for path in own}
        both = old | {path: [*new, *old.get(path, ())] for path, new in claimed.items()}
        # Records go first and name both versions, so that a build that is killed can be run again.
        changes = self._records_with(records, paths, both) | dict.fromkeys(removed)
        write_together(changes | {path: files[path] for path in written}, makes_folders=True)
        write_together(self._records_with(records, paths, claimed))
        _remove_leftovers({*paths, *part, *changes})
        return Replacement(written, removed, [path for path in stale if path not in own])

    def _records_with(
        self, records: Mapping[Path, _Digests], paths: list[Path], claimed: _Digests
    ) -> dict[Path, bytes | None]:
        """A file stays in the record that has it. A new one goes into this build's."""
        changes: dict[Path, bytes | None] = {}
        new, ours = set(claimed).difference(*records.values()), set(paths)
        for place, record in records.items():
            held = record.keys() | (new if place == self._record else ())
            kept = {it: claimed.get(it) if it in ours else record[it] for it in held}
            names = {it.relative_to(place.parent).as_posix(): v for it, v in kept.items() if v}
            if held & ours and (names or os.path.lexists(place)):
                files = {name: " ".join(digests) for name, digests in names.items()}
                text = json.dumps({"version": _VERSION, "files": files}, indent=1, sort_keys=True)
                changes[place] = f"{text}\n".encode() if files else None
        return changes


def _record_beside(file: Path) -> Path:
    return file.parent / f".{file.name}{RECORD}"


def _read_record(place: Path) -> _Digests:
    if not os.path.lexists(place):
        return {}
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        record = json.loads(read_text(place))
        files = {PurePosixPath(name): digests.split() for name, digests in record["files"].items()}
        is_inside = all(".." not in it.parts and not Path(it).anchor for it in files)
        if record["version"] == _VERSION and is_inside:
            return {place.parent / name: digests for name, digests in files.items()}
    cause = "this record of a build is unreadable; delete it and the built files"
    raise FileError(cause, Place(str(place)))


def _remove_leftovers(paths: set[Path]) -> None:
    """Remove the temporary files that a build which was killed left beside these."""
    for folder in {path.parent for path in paths}:
        for each in folder.glob(f"*.{'[0-9a-f]' * 8}.part"):
            if folder / each.name.rsplit(".", 2)[0] in paths:
                each.unlink()


def _refusal(paths: list[Path], recorded: Collection[Path]) -> FileError:
    if paths[0] in recorded:
        cause = "it was edited after the build; put the edit in the catalog, and delete it"
    else:
        cause = "it was not written by a build; move it away, or give another -o"
    more = f" ({len(paths) - 1} more in the way)" * (len(paths) > 1)
    return FileError(f"{cause}{more}. Nothing was written", Place(str(paths[0])))


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()
