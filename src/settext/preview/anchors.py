"""An anchor follows one text through changes on disk. A draft is what was typed over that text."""

import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from settext.markup.errors import SetTextError
from settext.preview.editable import Editable, SelfFollowing
from settext.preview.following import (
    Found,
    Outline,
    find_unfollowed,
    follow_line,
    follow_name,
    mark,
    outline_of,
)
from settext.preview.panes import told
from settext.preview.snapshots import Identity, OpenFile, Snapshots, identity_of


class Origin(NamedTuple):
    """Where a text last was for certain. Following starts here, so a conflict can undo itself."""

    path: str
    id: str
    text: str
    outline: Outline = ()
    is_guess: bool = False
    """The id was a guess when a save of ours made the older version useless."""
    was_unclear: bool = False
    """It has since been seen reworded, doubled or gone."""


class Spot(NamedTuple):
    """Where a text is in the current snapshot."""

    path: str
    id: str
    file: Editable
    is_certain: bool = True

    @property
    def saved(self) -> str:
        return self.file.texts()[self.id]


@dataclass
class Draft:
    started_from: str
    text: str
    tab: str = ""
    """Which page typed it last."""
    others: list[str] = field(default_factory=list)
    """What other pages had typed here, unseen by this one."""


@dataclass(eq=False)
class Anchor:
    origin: Origin
    shown_in: OpenFile
    draft: Draft | None = None
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    identity: Identity = ()
    former_path: str = ""
    """The file's path before it was renamed."""
    spot: Spot | None = None
    why_lost: str = ""
    snapshot: int = -1
    """The one that `spot` is of."""
    split_off: tuple[str, str] = ("", "")
    """What a save made into other nodes, before and after this one. A page may still hold it."""

    @property
    def status(self) -> str:
        if not self.spot:
            return "stranded"
        if not self.draft:
            return "saved"
        is_safe = self.spot.is_certain and self.spot.saved == self.draft.started_from
        return "edited" if is_safe else "conflict"

    @property
    def why(self) -> str | None:
        if not self.spot:
            return self.why_lost
        if self.status != "conflict":
            return None
        if self.draft and self.spot.saved != self.draft.started_from:
            return "This text has changed on disk since you began to edit it."
        return "The file has changed on disk, and this may not be the one that you began to edit."

    @property
    def id(self) -> str:
        return self.spot.id if self.spot else self.origin.id

    def settle(self, spot: Spot, snapshots: Snapshots) -> None:
        """Take a spot as the one to follow from."""
        file = spot.file
        outline = file.outline_at(spot.id) if isinstance(file, SelfFollowing) else _outline(file)
        self.origin = Origin(spot.path, spot.id, spot.saved, outline, not spot.is_certain)
        self.spot, self.snapshot, self.identity = spot, snapshots.number, identity_of(spot.path)

    def follow(self, snapshots: Snapshots) -> None:
        if self.snapshot == snapshots.number:
            return
        self.snapshot, self.spot = snapshots.number, None
        if snapshots.fault:
            self.why_lost = f"The files cannot be opened: {snapshots.fault}"
            return
        if not (path := self._path_in(snapshots)):
            is_there = os.path.lexists(self.origin.path)
            fate = "is not open here; preview that file to save this" if is_there else "is gone"
            self.why_lost = f"{self.shown_in.name} {fate}."
            return
        if path != self.origin.path:
            self.former_path = "" if path == self.former_path else self.origin.path
            self.origin = self.origin._replace(path=path)
        self.identity, names = identity_of(path), snapshots.files[path]
        in_language = (each for each in names if each.language == self.shown_in.language)
        self.shown_in = next(in_language, names[0])
        try:
            file = _editable(snapshots, path)
        except SetTextError as error:
            self.why_lost = f"The file cannot be read: {told(error)}"
            return
        found = self._found_in(file)
        if found and found.is_certain and file.texts()[found.id] == self.origin.text:
            if self._is_beyond_doubt(file):
                self.settle(Spot(path, found.id, file, not self.origin.is_guess), snapshots)
                return
            found = found._replace(is_certain=False)
        if file.positional and file.texts():  # An editor empties a file before it writes it.
            self.origin = self.origin._replace(was_unclear=True)
        if found:
            self.spot = Spot(path, found.id, file, found.is_certain and not self.origin.is_guess)
        else:
            self.why_lost = f"This text is no longer in {self.shown_in.name}."

    def _is_beyond_doubt(self, file: Editable) -> bool:
        """A line that was once unclear is not cleared by a further change among its equals."""
        old, new, own = self.origin.outline, _outline(file), mark(self.origin.text)
        is_unique = self.origin.text.strip() and old.count(own) == new.count(own) == 1
        return not self.origin.was_unclear or old == new or bool(is_unique)

    def _found_in(self, file: Editable) -> Found | None:
        id, text, outline = self.origin[1:4]
        if isinstance(file, SelfFollowing):
            return file.find(id, outline)
        if not outline or (file.positional and not id.isdecimal()):
            return find_unfollowed(id, text, file.texts(), file.positional)
        if file.positional:
            return follow_line(outline, int(id), text, _outline(file), file.texts())
        return follow_name(outline, id, text, file.texts())

    def _path_in(self, snapshots: Snapshots) -> str | None:
        path, files = self.origin.path, snapshots.files
        if not path:
            return snapshots.last.paths.get(self.shown_in.language, {}).get(self.shown_in.name)
        # Some editors rename the old file away, and only then write the new one.
        if self.former_path in files and (
            path not in files or self.origin.text in _texts(snapshots, self.former_path).values()
        ):
            return self.former_path
        if path in files or os.path.lexists(path):
            return path if path in files else None
        renamed = [each for each in files if identity_of(each) == self.identity != ()] or [
            each for each in snapshots.new_paths if self._has_same_lines(snapshots, each)
        ]
        return renamed[0] if len(renamed) == 1 else None

    def _has_same_lines(self, snapshots: Snapshots, path: str) -> bool:
        is_there = _texts(snapshots, path).get(self.origin.id) == self.origin.text
        return is_there and _outline(_editable(snapshots, path)) == self.origin.outline


def _editable(snapshots: Snapshots, path: str) -> Editable:
    language, name = snapshots.files[path][0]
    return snapshots.last.editable(name, language)


def _texts(snapshots: Snapshots, path: str) -> Mapping[str, str]:
    try:
        return _editable(snapshots, path).texts()
    except SetTextError:
        return {}


_outlines: WeakKeyDictionary[Editable, Outline] = WeakKeyDictionary()


def _outline(file: Editable) -> Outline:
    if file not in _outlines:
        _outlines[file] = outline_of(file.texts(), file.positional)
    return _outlines[file]
