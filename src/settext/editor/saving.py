"""Writes drafts into their files, or says why not."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from settext.core.errors import SetTextError
from settext.core.files import real_path, write_atomically
from settext.editor.anchors import Anchor, Location
from settext.editor.drafts import Drafts
from settext.editor.workspace import Editable, Snapshots, Workspace

_Amender = Callable[[Mapping[str, str]], bytes]
_SURROGATE = re.compile("[\ud800-\udfff]")


class Refusal(NamedTuple):
    reason: str
    """`conflict` and `fields` can be overruled; `other` cannot."""
    message: str


class SaveRequest(NamedTuple):
    overwrite: str | None = None
    """The disk's text, which the user has seen and gives up."""
    fields: bool = False
    """Whether a row may get another number of fields."""
    carets: Mapping[Anchor, int] = {}
    bytes_with: _Amender | None = None
    """Stands in for the file's own method, to write more than the texts."""


def objection(location: Location, text: str) -> str | None:
    """Say why a text would damage its file."""
    if found := _SURROGATE.search(text):
        return f"U+{ord(found[0]):04X} is only half of a letter, which no file can hold; remove it"
    return location.file.objection(location.id, text)


def drawable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def why_unwritable(workspace: Workspace, file: Editable) -> str | None:
    if not os.path.isfile(file.path):
        return "The playground has no file to save into; copy your text, or open a file."
    path = real_path(file.path)
    if workspace.settings.is_in_base(path) or file.settings.is_in_base(path):
        return "This file is the base's, which is never written to; copy it into the mod."
    if workspace.originals and path.is_relative_to(real_path(workspace.originals.root)):
        return "This file is the source that --against names, which is never written to."
    if not any(map(path.is_relative_to, workspace.homes)):
        return f"This file is really {path}, outside what was opened; open that to save it."
    return None


def save(
    anchors: Iterable[Anchor], request: SaveRequest, drafts: Drafts, snapshots: Snapshots
) -> dict[Anchor, Refusal]:
    """Write each file once, with those of its texts that can be saved. Return the others."""
    refused = {}
    by_file: dict[Editable, dict[str, Anchor]] = defaultdict(dict)
    for anchor in anchors:
        if refusal := _refusal(anchor, request, snapshots.last):
            refused[anchor] = refusal
        elif anchor.location:
            by_file[anchor.location.file][anchor.id] = anchor
    written: dict[Anchor, tuple[Location, str | None]] = {}
    for file, ready in by_file.items():
        changes = {id: anchor.text for id, anchor in ready.items()}
        path = next(iter(ready.values())).path
        present = drafts.of_file(path)
        errors = _write(Path(path), request.bytes_with or file.bytes_with, changes)
        refused |= {ready[id]: Refusal("other", error) for id, error in errors.items()}
        for anchor in present if len(errors) < len(changes) else ():
            if location := anchor.location:
                text = None if location.id in errors else changes.get(location.id)
                written[anchor] = location, text
    if written:
        snapshots.refresh(was_written=True)
    saved = {anchor for ready in by_file.values() for anchor in ready.values()} - refused.keys()
    for anchor, (location, text) in written.items():
        _carry_over(anchor, location, text, anchor in saved, snapshots, request.carets.get(anchor))
        if anchor in saved:
            anchor.end_draft()
        if anchor.draft or anchor in saved:
            drafts.changed(anchor)
    return refused


def _refusal(anchor: Anchor, request: SaveRequest, workspace: Workspace) -> Refusal | None:
    if not (location := anchor.location):
        return Refusal("other", anchor.why_lost)
    if why := why_unwritable(workspace, location.file):
        return Refusal("other", why)
    is_conflict = anchor.status == "conflict" if anchor.draft else not anchor.is_unchanged
    if is_conflict and request.overwrite != location.saved:
        return Refusal("conflict", anchor.why or "")
    if why := objection(location, anchor.text):
        return Refusal("other", why)
    old, new = len(location.file.fields(location.id)), anchor.text.count("@") + 1
    if request.fields or old in (0, new):
        return None
    return Refusal("fields", f"the row's fields, which @ separates, would go from {old} to {new}")


def _write(path: Path, bytes_with: _Amender, changes: Mapping[str, str]) -> dict[str, str]:
    """Write what the file can hold, and return by id why the rest was left out."""
    errors = {}
    try:
        try:
            data = bytes_with(changes)
        except SetTextError:
            for id, text in changes.items():
                try:
                    bytes_with({id: text})
                except SetTextError as error:
                    errors[id] = f"{path.name}: {error.cause}"
            if len(errors) == len(changes):
                return errors
            data = bytes_with({id: text for id, text in changes.items() if id not in errors})
        write_atomically(path, data)
    except SetTextError as error:
        return dict.fromkeys(changes, f"{path.name}: {error.cause}") | errors
    return errors


def _carry_over(
    anchor: Anchor,
    old: Location,
    written: str | None,
    is_saved: bool,
    snapshots: Snapshots,
    caret: int | None,
) -> None:
    """After a save of our own we know where each text is, and need not follow it."""
    if is_saved:
        anchor.origin, anchor.former_path = anchor.origin._replace(text=written or ""), ""
    if written is not None:  # Another anchor of the same text may have saved it.
        anchor.source_then = None
    if old.path not in snapshots.files:
        return
    with suppress(SetTextError, LookupError):
        file = snapshots.last.editable(old.path)
        texts, id = file.texts, old.id
        if file.trims:  # So the text there may not be the one that was written.
            if written is None or id not in texts:
                return  # It is followed from where it last was for certain.
        elif texts.get(id) != (old.saved if written is None else written):
            if not file.has_titles or written is None:
                return
            # The edit has renamed its node, or made several of it.
            starts = {each: written.find(text) for each, text in texts.items() if text in written}
            if caret is not None:
                begun = [each for each, start in starts.items() if start <= caret]
                id = max(begun, key=starts.__getitem__, default=id)
            id = id if id in starts else next(iter(starts), id)
            before, _, after = written.partition(texts[id])
            anchor.split_off = before, after
        anchor.settle(Location(old.path, id, file, old.is_certain or is_saved), snapshots)
