"""All anchors of a preview, the drafts that some of them have, and the folder that keeps those.

Drafts and the last selections outlive the server in the user's state folder. Each is one JSON file,
so several previews share the folder and need no lock. It names the version of its file, which is
written once, so a keystroke costs the same in a file of any size.
"""

import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from settext.core.errors import FileError
from settext.core.files import file_errors, read_stream, write_atomically
from settext.editor.anchors import Anchor, Draft, Location, Origin, Version
from settext.editor.units import hash_of
from settext.editor.workspace import PLAYGROUND, OpenFile, Snapshots
from settext.project.watch import Identity, identity_of

VERSION = 2

_SELECTIONS_KEPT = 50
_ANCHORS_KEPT = 2000
_DISPLACED = "Another unsaved edit is now in this one's place."
_DAMAGE = (OSError, FileError, ValueError, LookupError, TypeError, RecursionError)
_NAME = re.compile(r"[0-9a-f]{16}\.json")
_VERSION_NAMED = re.compile(rb'"of": "(\w+)"')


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


class DraftFolder:
    def __init__(self, path: Path, opened: str) -> None:
        self._path, self._selections, self._opened = path, path.with_name("selections"), opened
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
        self._selected, folder = (anchor.token, anchor.origin), self._selections
        with suppress(OSError, FileError):  # No work is lost with it.
            self._write(folder / f"{anchor.token}.json", anchor)
            for file in sorted(folder.glob("*.json"), key=os.path.getmtime)[:-_SELECTIONS_KEPT]:
                file.unlink()

    def selection(self, token: str) -> Anchor | None:
        if _NAME.fullmatch(name := f"{token}.json"):
            with suppress(*_DAMAGE):
                file = self._selections / name
                return replace(_anchor_in(file, json.loads(file.read_bytes())), draft=None)
        return None

    def _write(self, file: Path, anchor: Anchor) -> None:
        version = anchor.origin.version
        if version and not os.path.exists(stored := _version_path(file, version.name)):
            self._drop_unused(stored.parent)
            write_privately(stored, json.dumps([version.outline, version.paths]).encode())
        write_privately(file, json.dumps(_record(anchor, self._opened), indent=1).encode())

    def _drop_unused(self, versions: Path) -> None:
        with suppress(OSError):
            users = [*self._path.glob("*.json"), *self._selections.glob("*.json")]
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

    def news(self) -> Iterator[tuple[str, Anchor | None]]:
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

    def _read(self, file: Path) -> Anchor | None:
        try:
            with open(file, "rb") as stream:
                record = json.loads(read_stream(stream, str(file)))
            if record["version"] > VERSION:
                self._unread.append(f"{file} is a draft of a newer settext, and is left alone.")
                return None
            return _anchor_in(file, record)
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
        "identity": list(anchor.identity),
        "id": origin.id,
        "is_guess": origin.is_guess,
        "was_unclear": origin.was_unclear,
        "saved": origin.text,
        "context": origin.context,
        "of": origin.version.name if origin.version else "",
        "outline": " ".join(origin.hashes),
    }


def _anchor_in(file: Path, record: dict[str, Any]) -> Anchor:
    record = {"context": "", "of": "", **record}
    blank = _record(Anchor(Origin("", "", ""), OpenFile("", "")), "")
    is_sound = all(isinstance(record[key], type(value)) for key, value in blank.items())
    if not is_sound or not all(isinstance(each, str) for each in record["others"]):
        raise ValueError("a value is of the wrong type")
    version, context, hashes = None, record["context"], record["outline"].split()
    with suppress(*_DAMAGE):  # Without it, the draft goes by its own text.
        version = _read_version(_version_path(file, record["of"]))
    # A unit of version 1: the hash of its mark and notes, a count, and some `id,source`.
    for id, _, source in (each.partition(",") for each in hashes[2:] if "," in each):
        context = f"{hashes[0]} {unquote(source)}" if unquote(id) == record["id"] else context
    origin = Origin(record["path"], record["id"], record["saved"], context, version, hashes=hashes)
    return Anchor(
        origin._replace(is_guess=record["is_guess"], was_unclear=record["was_unclear"]),
        OpenFile(record["language"], record["file"]),
        Draft(record["started_from"], record["text"], record["tab"], record["others"]),
        file.stem,
        tuple(record["identity"]),
        record["former_path"],
        record["opened"],
    )


def _version_path(user: Path, name: str) -> Path:
    return user.parent.with_name("versions") / f"{name}.json"


@lru_cache(maxsize=16)
def _read_version(file: Path) -> Version:
    outline, paths = json.loads(text := file.read_text("ascii"))
    if hash_of(text) != file.stem:
        raise ValueError("it is not as it was written")
    return Version(file.stem, outline, paths)


class Drafts:
    def __init__(self, snapshots: Snapshots, folder: Path) -> None:
        self._snapshots = snapshots
        self._opened = os.path.abspath(snapshots.opened) if snapshots.opened else PLAYGROUND
        self.folder = DraftFolder(folder, self._opened)
        self.number = 0
        """Counts the changes to drafts."""
        self._anchors: dict[str, Anchor] = {}
        """By token, the least lately used first."""
        self._drafted: dict[str, Anchor] = {}
        self._elsewhere: dict[str, Anchor] = {}
        """Drafts of files that are not open here."""
        self._snapshot = -1

    def all(self) -> list[Anchor]:
        return list(self._drafted.values())

    def refresh(self) -> None:
        """Take in what other previews have done, and follow each draft into the snapshot."""
        number, notices = self.number, self.folder.notices
        self.folder.retry()
        for token, kept in self.folder.news():
            self._elsewhere.pop(token, None)
            if kept:
                self._elsewhere[token] = kept
                self._snapshot = -1
            elif anchor := self._drafted.pop(token, None):
                anchor.draft = None
                self._snapshot, self.number = -1, number + 1
        if self._snapshot != self._snapshots.number:
            self._snapshot = self._snapshots.number
            self._adopt()
            self._follow_drafts()
        for anchor in self.all():
            if not self.folder.has(anchor):
                self.folder.keep(anchor)
        self.number += self.folder.notices != notices

    def _adopt(self) -> None:
        for token, kept in list(self._elsewhere.items()):
            if token in self._anchors or self._is_ours(kept):
                del self._elsewhere[token]
                self._anchors[token] = self._drafted[token] = kept
                self.number += 1

    def _is_ours(self, kept: Anchor) -> bool:
        path, files = kept.origin.path, self._snapshots.files
        if kept.opened == self._opened or path in files:
            return True
        return not os.path.lexists(path) and (
            any(map(Path(path).is_relative_to, self._snapshots.last.homes[:1]))
            or any(identity_of(each) == kept.identity != () for each in files)
        )

    def _follow_drafts(self) -> None:
        origins = {anchor: anchor.origin for anchor in self.all()}
        for anchor in origins:
            anchor.snapshot = -1 if anchor.why == _DISPLACED else anchor.snapshot
            anchor.follow(self._snapshots)
        taken = set()
        for anchor in sorted(origins, key=lambda it: it.status != "edited"):
            if anchor.location and anchor.location[:2] in taken:
                anchor.location, anchor.origin = None, origins[anchor]
                anchor.why_lost = _DISPLACED
            if anchor.location:
                taken.add(anchor.location[:2])
            if anchor.origin != origins[anchor] or _is_spent(anchor):
                self.changed(anchor)

    def find(self, token: str) -> Anchor | None:
        """Return an anchor as it is in the snapshot, or the one with a draft on the same text."""
        if not (anchor := self._anchors.pop(token, None) or self._drafted.get(token)):
            if not (anchor := self.folder.selection(token)):
                return None
            anchor.follow(self._snapshots)
            if not (anchor.location or self._is_ours(anchor)):
                return None
        self._anchors[token] = anchor = self._drafted.get(anchor.token, anchor)
        anchor.follow(self._snapshots)
        if anchor.location and anchor.location.is_certain and not anchor.draft:
            return self._drafted_at(anchor.location) or anchor
        return anchor

    def _drafted_at(self, location: Location) -> Anchor | None:
        return next(
            (it for it in self.all() if it.location and it.location[:2] == location[:2]), None
        )

    def at(self, location: Location, shown_in: OpenFile) -> Anchor:
        """Return the anchor of a text that the user picks, or now sees."""
        if anchor := self._drafted_at(location):
            return anchor
        for anchor in self._anchors.values():
            is_current = anchor.snapshot == self._snapshots.number and not anchor.draft
            if is_current and anchor.location == location and anchor.is_unchanged:
                return anchor
        anchor = Anchor(Origin(location.path, location.id, location.saved), shown_in)
        anchor.settle(location, self._snapshots)
        return self.remember(anchor.token, anchor)

    def forgotten(self, token: str, shown_in: OpenFile, id: str, text: str) -> Anchor:
        """Return an anchor for a text that a page selected, and of which nothing is kept."""
        path = self._snapshots.last.paths.get(shown_in.language, {}).get(shown_in.name, "")
        anchor = Anchor(Origin(path, id, text), shown_in)
        self.remember(anchor.token, anchor)
        if token:
            self.remember(token, anchor)
        return self.find(anchor.token) or anchor

    def remember(self, token: str, anchor: Anchor) -> Anchor:
        """Let a token stand for an anchor: its own, or one that a page has made up."""
        self._anchors[token] = anchor
        if len(self._anchors) > _ANCHORS_KEPT:
            del self._anchors[next(iter(self._anchors))]
        return anchor

    def of_file(self, path: str) -> list[Anchor]:
        """Return every anchor that is in a file now."""
        anchors = list(dict.fromkeys([*self.all(), *self._anchors.values()]))
        for anchor in anchors:
            if anchor.path == path:
                anchor.follow(self._snapshots)
        now = self._snapshots.number
        return [
            it for it in anchors if it.snapshot == now and it.location and it.location.path == path
        ]

    def type(self, anchor: Anchor, text: str, was: str, tab: str) -> None:
        """Take the text that a page has typed over `was`."""
        before, after = anchor.split_off
        parts = [each.removeprefix(before).removesuffix(after) for each in (text, was)]
        if [before + each + after for each in parts] == [text, was]:
            text, was = parts
        else:
            anchor.split_off = "", ""
        # A page may hold spaces that a save has dropped, even a save before this server began.
        trims = anchor.location and anchor.location.file.trims
        is_trimmed = anchor.as_typed is not None or (trims and not anchor.draft)
        if is_trimmed and was.strip() == anchor.origin.text:
            was = anchor.origin.text
        anchor.as_typed = None
        draft = anchor.draft = anchor.draft or Draft(was, was, tab)
        is_unseen = draft.text not in (was, text) and not (tab and tab == draft.tab)
        if is_unseen and draft.text not in draft.others:
            draft.others.append(draft.text)
        draft.text, draft.tab = text, tab
        self._drafted[anchor.token] = anchor
        self.changed(anchor)

    def changed(self, anchor: Anchor) -> None:
        """Keep what has changed in a draft. One that adds nothing to the disk ends."""
        if _is_spent(anchor):
            anchor.draft = None
        if not anchor.draft and anchor.token in self._drafted:
            del self._drafted[anchor.token]
            self.remember(anchor.token, anchor)
        self.folder.keep(anchor)
        self.number += 1
        self._snapshot = -1


def _is_spent(anchor: Anchor) -> bool:
    draft, location = anchor.draft, anchor.location
    if not draft or not location or draft.others or draft.text != location.saved:
        return False
    return location.is_certain or draft.text == draft.started_from
