"""Keeps drafts and the last selections in the user's state folder, so that they outlive the server.

Each is one JSON file, so several previews share the folder and need no lock. It names the version
of its file, which is written once, so a keystroke costs the same in a file of any size.
"""

import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from settext.core.errors import FileError
from settext.core.files import file_errors, read_stream, write_atomically
from settext.editor.anchors import Anchor, Draft, Origin, Version
from settext.editor.units import hash_of
from settext.editor.workspace import OpenFile
from settext.project.watch import Identity, identity_of

VERSION = 2

_SELECTIONS_KEPT = 50
_DAMAGE = (OSError, FileError, ValueError, LookupError, TypeError, RecursionError)
_NAME = re.compile(r"[0-9a-f]{16}\.json")
_VERSION_NAMED = re.compile(rb'"of": "(\w+)"')
_STRINGS = ("opened", "path", "former_path", "language", "file", "id", "saved")
_FORM: dict[str, type] = {
    **dict.fromkeys((*_STRINGS, "started_from", "text", "tab", "outline", "context", "of"), str),
    "is_guess": bool,
    "was_unclear": bool,
    "others": list,
    "identity": list,
}


def state_folder() -> Path:
    given = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(os.path.abspath(given or os.path.expanduser("~/.local/state")), "settext")


def write_privately(path: Path, data: bytes) -> None:
    with file_errors(path.parent, "write there"):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.chmod(0o700)
        write_atomically(path, data)
        path.chmod(0o600)


def lasting_secret(folder: Path) -> bytes:
    """Return the user's secret, or one for this run alone if it cannot be kept."""
    path, new = folder / "secret", secrets.token_bytes(32)
    try:
        if not os.path.isfile(path) or os.path.getsize(path) != len(new):
            write_privately(path, new)
        return path.read_bytes()
    except (OSError, FileError):
        return new


class Kept(NamedTuple):
    anchor: Anchor
    opened: str
    """The path that its preview was opened with."""


class DraftFolder:
    def __init__(self, path: Path, opened: str) -> None:
        self._path, self._opened = path, opened
        self._stamps: dict[str, Identity] = {}
        self._unwritten: dict[str, tuple[Anchor, str]] = {}
        self._unread: list[str] = []
        self._selected: tuple[str, Origin] | None = None

    @property
    def notices(self) -> list[str]:
        cause = next((cause for _, cause in self._unwritten.values()), None)
        warning = f"Unsaved edits will not outlive this server: {cause}"
        return [warning, *self._unread] if cause else list(self._unread)

    def keep(self, anchor: Anchor) -> None:
        """Write an anchor's draft, or remove the one that it no longer has."""
        file = self._path / f"{anchor.token}.json"
        self._unwritten.pop(anchor.token, None)
        try:
            if anchor.draft:
                self._write(file, anchor)
                self._stamps[anchor.token] = identity_of(file)
            elif anchor.token in self._stamps:
                with file_errors(file, "remove it"):
                    file.unlink(missing_ok=True)
                del self._stamps[anchor.token]
        except FileError as error:
            self._unwritten[anchor.token] = anchor, str(error)

    def keep_selection(self, anchor: Anchor) -> None:
        if anchor.draft or self._selected == (anchor.token, anchor.origin):
            return
        self._selected, folder = (anchor.token, anchor.origin), self._path.with_name("selections")
        with suppress(OSError, FileError):  # No work is lost with it.
            self._write(folder / f"{anchor.token}.json", anchor)
            for file in sorted(folder.glob("*.json"), key=os.path.getmtime)[:-_SELECTIONS_KEPT]:
                file.unlink()

    def selection(self, token: str) -> Kept | None:
        if _NAME.fullmatch(name := f"{token}.json"):
            with suppress(*_DAMAGE):
                file = self._path.with_name("selections") / name
                kept = _kept(file, json.loads(file.read_bytes()))
                kept.anchor.draft = None
                return kept
        return None

    def _write(self, file: Path, anchor: Anchor) -> None:
        version = anchor.origin.version
        if version and not os.path.exists(stored := _version_path(file, version.name)):
            self._drop_unused(stored.parent)
            write_privately(stored, json.dumps([version.outline, version.paths]).encode())
        write_privately(file, json.dumps(_record(anchor, self._opened), indent=1).encode())

    def _drop_unused(self, versions: Path) -> None:
        with suppress(OSError):
            users = [*self._path.glob("*.json"), *versions.with_name("selections").glob("*.json")]
            used = {it for each in users for it in _VERSION_NAMED.findall(each.read_bytes())}
            for file in versions.glob("*.json"):
                if os.fsencode(file.stem) not in used:
                    file.unlink()

    def retry(self) -> None:
        for anchor, _ in list(self._unwritten.values()):
            self.keep(anchor)
            if anchor.token in self._unwritten:
                break

    def has(self, anchor: Anchor) -> bool:
        return anchor.token in self._stamps or anchor.token in self._unwritten

    def news(self) -> Iterator[tuple[str, Kept | None]]:
        """Yield by token the drafts that others have written, and None for those they removed."""
        try:
            names = set(filter(_NAME.fullmatch, os.listdir(self._path)))
        except OSError:
            self._stamps.clear()  # No preview removes the folder, so no draft has ended.
            return
        for token in [each for each in self._stamps if f"{each}.json" not in names]:
            del self._stamps[token]
            if token not in self._unwritten:
                yield token, None
        for name in sorted(names):
            token, stamp = name.removesuffix(".json"), identity_of(f"{self._path}/{name}")
            if stamp and stamp != self._stamps.get(token) and token not in self._unwritten:
                self._stamps[token] = stamp
                if kept := self._read(self._path / name):
                    yield token, kept

    def _read(self, file: Path) -> Kept | None:
        try:
            with open(file, "rb") as stream:
                record = json.loads(read_stream(stream, str(file)))
            if record["version"] > VERSION:
                self._unread.append(f"{file} is a draft of a newer settext, and is left alone.")
                return None
            return _kept(file, record)
        except FileNotFoundError:
            return None
        except _DAMAGE:
            aside = file.with_suffix(f".{secrets.token_hex(2)}.damaged")
            try:
                os.rename(file, aside)
                del self._stamps[file.stem]
            except OSError:
                aside = file
            self._unread.append(f"A draft could not be read. What is left of it is in {aside}.")
            return None


def _record(anchor: Anchor, opened: str) -> dict[str, Any]:
    origin, draft = anchor.origin, anchor.draft or Draft("", "")
    return {
        "version": VERSION,
        "text": draft.text,
        "started_from": draft.started_from,
        "others": draft.others,
        "tab": draft.tab,
        "opened": opened,
        "language": anchor.shown_in.language,
        "file": anchor.shown_in.name,
        "path": origin.path,
        "former_path": anchor.former_path,
        "identity": anchor.identity,
        "id": origin.id,
        "is_guess": origin.is_guess,
        "was_unclear": origin.was_unclear,
        "saved": origin.text,
        "context": origin.context,
        "of": origin.version.name if origin.version else "",
        "outline": " ".join(origin.hashes),
    }


def _kept(file: Path, record: dict[str, Any]) -> Kept:
    record = {"context": "", "of": "", **record}
    is_sound = all(isinstance(record[key], kind) for key, kind in _FORM.items())
    if not is_sound or not all(isinstance(each, str) for each in record["others"]):
        raise ValueError("a value is of the wrong type")
    version, context, hashes = None, record["context"], record["outline"].split()
    with suppress(*_DAMAGE):  # Without it, the draft goes by its own text.
        version = _read_version(_version_path(file, record["of"]))
    # A unit of version 1: the hash of its mark and notes, a count, and some `id,source`.
    for id, _, source in (each.partition(",") for each in hashes[2:] if "," in each):
        context = f"{hashes[0]} {unquote(source)}" if unquote(id) == record["id"] else context
    place = record["path"], record["id"], record["saved"]
    anchor = Anchor(
        Origin(*place, context, version, record["is_guess"], record["was_unclear"], hashes),
        OpenFile(record["language"], record["file"]),
        Draft(record["started_from"], record["text"], record["tab"], record["others"]),
        file.stem,
        tuple(record["identity"]),
        record["former_path"],
    )
    return Kept(anchor, record["opened"])


def _version_path(user: Path, name: str) -> Path:
    return user.parent.with_name("versions") / f"{name}.json"


@lru_cache(maxsize=16)
def _read_version(file: Path) -> Version:
    outline, paths = json.loads(text := file.read_text("ascii"))
    if hash_of(text) != file.stem:
        raise ValueError("it is not as it was written")
    return Version(file.stem, outline, paths)
