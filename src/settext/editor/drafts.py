"""All anchors of a preview, and the drafts that some of them have."""

import os
from pathlib import Path

from settext.editor.anchors import Anchor, Draft, Location, Origin
from settext.editor.draft_folder import DraftFolder, Kept
from settext.editor.workspace import PLAYGROUND, OpenFile, Snapshots
from settext.project.watch import identity_of

_ANCHORS_KEPT = 2000
_DISPLACED = "Another unsaved edit is now in this one's place."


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
        self._elsewhere: dict[str, Kept] = {}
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
                self._anchors[token] = self._drafted[token] = kept.anchor
                self.number += 1

    def _is_ours(self, kept: Kept) -> bool:
        path, files = kept.anchor.origin.path, self._snapshots.files
        if kept.opened == self._opened or path in files:
            return True
        return not os.path.lexists(path) and (
            any(map(Path(path).is_relative_to, self._snapshots.last.homes[:1]))
            or any(identity_of(each) == kept.anchor.identity != () for each in files)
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
            if not (kept := self.folder.selection(token)):
                return None
            (anchor := kept.anchor).follow(self._snapshots)
            if not (anchor.location or self._is_ours(kept)):
                return None
        self._anchors[token] = anchor = self._drafted.get(anchor.token, anchor)
        anchor.follow(self._snapshots)
        is_free = anchor.location and anchor.location.is_certain and not anchor.draft
        return (anchor.location and is_free and self._drafted_at(anchor.location)) or anchor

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
        if anchor.as_typed is not None and was.strip() == anchor.origin.text:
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
