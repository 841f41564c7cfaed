"""Works out which language, file and text a request means."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from settext.markup.errors import SetTextError, excerpt
from settext.preview.anchors import Anchor, Spot
from settext.preview.drafts import Drafts
from settext.preview.editable import Editable
from settext.preview.panes import told
from settext.preview.snapshots import OpenFile, Snapshots


@dataclass
class Selection:
    """As much of a selection as exists."""

    language: str
    name: str = ""
    file: Editable | None = None
    anchor: Anchor | None = None
    errors: dict[str, str] = field(default_factory=dict)


def language_label(language: str) -> str:
    import icu

    if language.isdigit():
        return f"Dialogues{language}"
    return f"{icu.Locale(language).getDisplayLanguage(icu.Locale('en'))} ({language})"


def selection_asked(asked: Mapping[str, str], snapshots: Snapshots, drafts: Drafts) -> Selection:
    workspace, anchor = snapshots.last, drafts.find(asked.get("anchor", ""))
    language = asked.get("language", "")
    if language not in workspace.paths or not language:
        is_open = anchor and anchor.shown_in.language in workspace.paths
        language = anchor.shown_in.language if anchor and is_open else workspace.default_language
    selection = Selection(language)
    if snapshots.fault:
        selection.anchor = anchor if anchor and anchor.draft else None
        selection.errors["file"] = told(snapshots.fault)
        return selection
    name, id, blamed = asked.get("file", ""), asked.get("id", ""), "file"
    if anchor:
        here = (it for it in snapshots.files.get(anchor.path, ()) if it.language == language)
        own, was_in = next(here, None), anchor.shown_in.language
        if own or was_in == language or was_in not in workspace.paths:
            return _at_anchor(selection, own and own.name, anchor, snapshots, drafts)
        name, id, blamed = anchor.shown_in.name, anchor.id, "language"
    paths = workspace.paths[language]
    if not (found := _namesake(name, paths) if name else next(iter(paths))):
        is_elsewhere = any(_namesake(name, each) for each in workspace.paths.values())
        if is_elsewhere:
            selection.errors["language"] = f"{language_label(language)} has no {excerpt(name)}."
        else:
            selection.errors["file"] = f"'{excerpt(name)}' is not one of the open files."
        return selection
    if not (file := _open(selection, found, snapshots)):
        return selection
    if (id := id or next(iter(file.texts()), "")) in file.texts():
        selection.anchor = drafts.at(Spot(paths[found], id, file), OpenFile(language, found))
    elif not id:
        selection.errors["file"] = f"{found} is empty."
    else:
        where = f" in {language_label(language)}" if len(workspace.paths) > 1 else ""
        selection.errors[blamed] = f"{found} has no id {excerpt(id)}{where}."
    return selection


def _at_anchor(
    selection: Selection, name: str | None, anchor: Anchor, snapshots: Snapshots, drafts: Drafts
) -> Selection:
    if name:
        _open(selection, name, snapshots)
    spot = anchor.spot
    if anchor.draft:
        selection.anchor = anchor
    elif spot and name:
        # The old anchor stays as it is, for keystrokes that are still on their way.
        seen, shown_in = spot._replace(is_certain=True), OpenFile(selection.language, name)
        selection.anchor = anchor if anchor.is_unchanged else drafts.at(seen, shown_in)
    else:
        selection.errors.setdefault("file", anchor.why_lost)
    return selection


def _open(selection: Selection, name: str, snapshots: Snapshots) -> Editable | None:
    selection.name = name
    try:
        selection.file = snapshots.last.editable(name, selection.language)
    except SetTextError as error:
        selection.errors["file"] = told(error)
    return selection.file


def _namesake(name: str, names: Mapping[str, str]) -> str | None:
    """To the game, the letter case and the ending of a file's name do not matter."""

    def key(each: str) -> str:
        stem, ending = os.path.splitext(each.lower())
        return stem if ending in (".txt", ".bytes") else stem + ending

    return name if name in names else next((it for it in names if key(it) == key(name)), None)
