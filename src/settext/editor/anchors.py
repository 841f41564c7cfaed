"""An anchor follows one text through changes on disk. A draft is what was typed over that text."""

import json
import os
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from operator import countOf
from typing import NamedTuple

from settext.core.errors import SetTextError
from settext.core.matching import MatchItem, Verdict, match
from settext.editor.panels import error_message
from settext.editor.units import hash_of
from settext.editor.workspace import Editable, OpenFile, Snapshots
from settext.project.document.interface import Followed, Outline
from settext.project.watch import Identity, identity_of


@dataclass(frozen=True)
class Version:
    """A file as it was. All the anchors that were settled in it share one."""

    name: str
    outline: Outline = field(compare=False)
    paths: Sequence[str] = field(compare=False)
    """The files that were open then, none of which can be this one renamed."""


class Origin(NamedTuple):
    """Where a text last was for certain. Following starts here, so a conflict can undo itself."""

    path: str
    id: str
    text: str
    context: str = ""
    version: Version | None = None
    is_guess: bool = False
    """The id was a guess when a save of ours made the older version useless."""
    was_unclear: bool = False
    """It has since been seen reworded, in doubt or gone."""
    hashes: Sequence[str] = ()
    """What a draft of version 1 has in place of a `version`."""


class Location(NamedTuple):
    """Where a text is in the current snapshot."""

    path: str
    id: str
    file: Editable
    is_certain: bool = True

    @property
    def saved(self) -> str:
        return self.file.texts[self.id]

    @property
    def context(self) -> str:
        return self.file.context(self.id)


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
    opened: str = ""
    """The path that its preview was opened with, if it was read from the state folder."""
    location: Location | None = None
    why_lost: str = ""
    snapshot: int = -1
    """The one that `location` is of."""
    split_off: tuple[str, str] = ("", "")
    """What a save made into other nodes, before and after this one. A page may still hold it."""
    as_typed: str | None = None
    """The text just saved, with the spaces at its end that the file drops. Typing goes on there."""
    source_then: str | None = None
    """A unit's source before it was reworded, to be shown until the unit is saved."""

    @property
    def status(self) -> str:
        if not self.location:
            return "stranded"
        if not self.draft:
            return "saved"
        return "conflict" if self.why else "edited"

    @property
    def why(self) -> str | None:
        if not self.location:
            return self.why_lost
        if not self.draft:
            return None
        if not self.location.is_certain:
            return "The file has changed, and this may not be the text that you began to edit."
        if self.location.saved != self.draft.started_from:
            return "This text has changed on disk since you began to edit it."
        if self.location.context != self.origin.context:
            return "This unit's source, mark or notes have changed since you began to edit it."
        return None

    @property
    def is_unchanged(self) -> bool:
        """Whether its text is found for certain, and as it was last seen."""
        location, then = self.location, (self.origin.text, self.origin.context)
        return (
            location is not None
            and location.is_certain
            and (location.saved, location.context) == then
        )

    @property
    def text(self) -> str:
        """What was typed, or else what is saved."""
        if self.draft:
            return self.draft.text
        return self.location.saved if self.location else self.origin.text

    @property
    def path(self) -> str:
        return self.location.path if self.location else self.origin.path

    @property
    def id(self) -> str:
        return self.location.id if self.location else self.origin.id

    def settle(self, location: Location, snapshots: Snapshots) -> None:
        """Take a location as the one to follow from."""
        path, version = location.path, _version(location.file, snapshots)
        self.origin = Origin(
            path, location.id, location.saved, location.context, version, not location.is_certain
        )
        self.location, self.snapshot, self.identity = location, snapshots.number, identity_of(path)
        if self.as_typed and self.as_typed.strip() != location.saved:
            self.as_typed = None

    def end_draft(self) -> None:
        """Note that its draft is saved. What other tabs had typed stays."""
        if draft := self.draft:
            if draft.text != self.origin.text == draft.text.strip():
                self.as_typed, self.split_off = draft.text.lstrip(), ("", "")
            draft.started_from = draft.text = self.origin.text
            self.draft = draft if draft.others else None

    def follow(self, snapshots: Snapshots) -> None:
        if self.snapshot == snapshots.number:
            return
        self.snapshot, self.location = snapshots.number, None
        if snapshots.fault:
            self.why_lost = f"The files cannot be opened: {snapshots.fault}"
            return
        is_there = os.path.lexists(self.origin.path)
        fate = "is not open here; preview that file to save this" if is_there else "is gone"
        self.why_lost = f"{self.shown_in.name} {fate}."
        path, is_same_file = self._path_in(snapshots)
        if not path:
            return
        names = snapshots.files[path]
        shown_in = next((it for it in names if it.language == self.shown_in.language), names[0])
        if is_same_file:
            if path != self.origin.path:
                self.former_path = "" if path == self.former_path else self.origin.path
                self.origin = self.origin._replace(path=path)
            self.identity, self.shown_in = identity_of(path), shown_in
            self.why_lost = f"This text is no longer in {shown_in.name}."
        try:
            file = snapshots.last.editable(path)
        except SetTextError as error:
            self.why_lost = f"The file cannot be read: {error_message(error)}"
            return
        id, is_certain = self.followed_in(file).get(self.origin.id, (None, False))
        if id is not None and (is_same_file or is_certain):
            is_certain = is_certain and is_same_file and not self._stays_in_doubt(file)
            self.location, self.shown_in = Location(path, id, file, is_certain), shown_in
        if self.location and self.is_unchanged:
            self.settle(self.location, snapshots)
        elif any(file.texts.values()) and not (
            self.location and self.location.saved == self.origin.text and is_certain
        ):
            self.origin = self.origin._replace(was_unclear=True)

    def _stays_in_doubt(self, file: Editable) -> bool:
        """The matcher sees two versions. Over several, a twin may slip into a lost text's place."""
        origin = self.origin
        if origin.was_unclear and (old := origin.version and origin.version.outline):
            new, own = file.outline, old[origin.id]
            has_twin = any(countOf(each.values(), own) > 1 for each in (old, new))
            return origin.is_guess or (has_twin and old != new)
        return origin.is_guess

    def followed_in(self, file: Editable) -> Followed:
        """Return where all the texts of the origin's version are now."""
        origin = self.origin
        if origin.version:
            return _followed(origin.version, file)
        return file.followed(file.recalled(origin.hashes, origin.id, origin.text))

    def _path_in(self, snapshots: Snapshots) -> tuple[str | None, bool]:
        """Return where the file is now, and whether that is certain."""
        path, version, files = self.origin.path, self.origin.version, snapshots.files
        paths = snapshots.last.paths.get(self.shown_in.language, {})
        if not path:
            return paths.get(self.shown_in.name), True
        # Some editors rename the old file away, and only then write the new one.
        if self.former_path in files and (
            path not in files or (version and _renamed(version, [self.former_path], snapshots)[1])
        ):
            return self.former_path, True
        if path in files or os.path.lexists(path):
            return path if path in files else None, True
        if len(moved := [each for each in files if identity_of(each) == self.identity != ()]) == 1:
            return moved[0], True
        if not version:
            return None, False
        return _renamed(version, sorted(set(paths.values()).difference(version.paths)), snapshots)


@lru_cache(maxsize=4)
def _version(file: Editable, snapshots: Snapshots) -> Version:
    outline, paths = file.outline, list(snapshots.files)
    return Version(hash_of(json.dumps([outline, paths])), outline, paths)


@lru_cache(maxsize=8)
def _followed(version: Version, file: Editable) -> Followed:
    if list(version.outline.items()) == list(file.outline.items()):
        return {id: (id, True) for id in version.outline}
    return file.followed(version.outline)


def _renamed(
    version: Version, paths: Iterable[str], snapshots: Snapshots
) -> tuple[str | None, bool]:
    """Return which of some files a version has become, and whether that is certain."""

    def item(outline: Outline) -> MatchItem:
        texts = tuple(outline.values())
        return MatchItem(texts, words=frozenset(filter(None, texts)), shape=texts)

    items = {}
    for path in paths:
        with suppress(SetTextError):
            items[path] = item(snapshots.last.editable(path).outline)
    ((verdict, index),) = match([item(version.outline)], list(items.values()))
    return None if index is None else list(items)[index], verdict is Verdict.SAME
